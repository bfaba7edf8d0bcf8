"""The numbers given for a model's constants and data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from derive.errors import Span
from derive.notation.tree import Node, Over

if TYPE_CHECKING:
    from derive.model.model import Model


class Given(NamedTuple):
    target: Node
    value: object
    span: Span | None = None


class Values:
    def __init__(self) -> None:
        self.scalars: Mapping[str, Node] = {}
        self.columns: Mapping[str, Sequence[Decimal | Fraction]] = {}
        self.summaries: tuple[tuple[Node, Node], ...] = ()

    def __bool__(self) -> bool:
        return False

    def statistic(self, over: Over) -> Node | None:
        return None

    def is_exact(self, over: Over) -> bool:
        return False

    def put_in(self, node: Node, exact: bool = False) -> Node:
        return node

    def point(self) -> dict[str, object]:
        return {}


def bind(model: Model, given: Sequence[Given]) -> Model:
    if given:
        raise NotImplementedError
    return model
