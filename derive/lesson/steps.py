"""A derivation as data. What is printed and what is verified are these same objects."""

from typing import NamedTuple, TypeAlias

from derive.notation.tree import Node

Words: TypeAlias = tuple[str | Node, ...]
"""Plain text with inline mathematics. Pieces are joined as they are, spaces included."""


class Line(NamedTuple):
    """One move. The relation is `=`, `propto`, `approx`, `~`, or `:=`, which defines a name."""

    relation: str
    expression: Node
    reason: Words = ()


class Chain(NamedTuple):
    """A display: each line stands in its relation to the expression before it."""

    left: Node
    lines: tuple[Line, ...]
    where: tuple[Node, ...] = ()
    """The conditions under which it holds, printed after the last line: `0 < p < 1`."""


class Prose(NamedTuple):
    """A paragraph. Its mathematics mentions things; claims belong in a chain."""

    words: Words


Block: TypeAlias = Chain | Prose


class Section(NamedTuple):
    title: str
    blocks: tuple[Block, ...]
    with_values: bool = False
    """Whether its chains hold at the user's values, rather than for all values."""


class Lesson(NamedTuple):
    title: str
    sections: tuple[Section, ...]
    provided: tuple[Node, ...] = ()
    """Conditions, stated in the text, under which the whole derivation holds."""
