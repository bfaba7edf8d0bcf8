"""A model, with every name's role settled."""

from collections.abc import Mapping
from typing import NamedTuple

from derive.families.wrappers import Source
from derive.model.functions import Written
from derive.model.values import Values
from derive.notation.support import Support
from derive.notation.tree import Compare, Name, Node, whole_of


class Variable(NamedTuple):
    """The subject of a `~`."""

    name: Name
    """With its index, for a sample."""
    source: Source
    size: Node | None = None
    """The number of observations in a sample."""
    event: Support | None = None
    """All that was observed of it, where that is an event such as `y <= 2`."""

    @property
    def whole(self) -> Node:
        """How it stands in `f(x | theta)`."""
        return whole_of(self.name)


class Model(NamedTuple):
    """Formulas keep every constant symbolic; numbers given for them are in `values`."""

    observed: tuple[Variable, ...]
    unknowns: tuple[Variable, ...]
    constants: Mapping[Name, Support]
    """Each known constant's range, in order of appearance: sizes and `t_i` too."""
    conditions: tuple[Compare, ...]
    """What constants and parameters must satisfy beyond their own ranges, such as `low < high`."""
    values: Values
    notes: tuple[tuple[str | Node, ...], ...] = ()
    """Choices made in reading that the derivation must state, as sentences with mathematics."""
    functions: tuple[Written, ...] = ()
    """The Python functions that some of its densities were read from."""
    without_prior: tuple[Name, ...] = ()
    """The unknowns whose `Flat` only stands in for a prior that was not given."""
