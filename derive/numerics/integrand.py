"""A function of one variable, with what its tree tells of where it may change quickly."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, pairwise
from typing import NamedTuple

from derive.notation.build import factors_of
from derive.notation.tree import (
    Add,
    At,
    Call,
    Cases,
    Compare,
    Div,
    Mul,
    Name,
    Neg,
    Node,
    Over,
    Pow,
    children,
    map_children,
    walk,
)
from derive.numerics.evaluate import Known, bind, extended
from derive.numerics.floats import Compiler, is_indicator
from derive.numerics.precise import Point, Real, Undefined, mp

_MOST_BRANCHES = 64


class Line(NamedTuple):
    slope: Real
    intercept: Real

    @property
    def root(self) -> Real:
        return -self.intercept / self.slope


class Integrand:
    def __init__(self, body: Node, variable: Name, point: Point) -> None:
        self.variable, self.point = variable, point
        self.tree = _Folder(variable, point).fold(body, {})
        self.fast = Compiler(self.value_of).logged(self.tree)

    def value_of(self, node: Node, x: Real) -> Real:
        return extended(node, bind(self.point, self.variable, x))

    def exact(self, x: Real) -> Real:
        value = self.value_of(self.tree, x)
        if mp.isinf(value):
            raise Undefined("The integrand is infinite inside its range.")
        return value

    def alike(self, body: Node) -> "Integrand":
        return Integrand(body, self.variable, self.point)

    def narrowed(self, low: Real, high: Real) -> tuple[Real, Real]:
        """The part of a range that its indicators leave."""
        for factor in filter(is_indicator, factors_of(self.tree)):
            for condition in children(factor):
                for difference, relation in _differences(condition):
                    line = self.line(difference)
                    if line and line.slope and relation != "!=":
                        is_upper = (relation[0] == "<") == (line.slope > 0)
                        if relation == "=" or is_upper:
                            high = min(high, line.root)
                        if relation == "=" or not is_upper:
                            low = max(low, line.root)
        return low, high

    @cached_property
    def hints(self) -> list[Real]:
        """Where a linear part vanishes, as x - 3 does at the peak of 1/(1 + (x - 3)^2)."""
        lines = (self.line(part) for part in walk(self.tree) if isinstance(part, Add))
        return sorted({line.root for line in lines if line and line.slope})

    @cached_property
    def switches(self) -> list[tuple[Node, bool]]:
        """Expressions whose change of sign is a kink, or, with True, may be a jump."""
        found: list[tuple[Node, bool]] = []
        for part in walk(self.tree):
            found += [(difference, True) for difference, _ in _differences(part)]
            match part:
                case Call("abs", (inner,)):
                    found.append((inner, False))
                case Call("max" | "min", arguments) if len(arguments) < 20:
                    found += [(Add((a, Neg(b))), False) for a, b in combinations(arguments, 2)]
        return list(dict.fromkeys(found))

    @cached_property
    def branches(self) -> list["Integrand"]:
        """It with one term in place of a sum: each part of a mixture has its own peak."""
        factors = factors_of(self.tree)
        trees = [
            Mul((*factors[:place], term, *factors[place + 1 :]))
            for place, factor in enumerate(factors[:_MOST_BRANCHES])
            if isinstance(factor, Add) and not self.line(factor)
            for term in factor.terms
        ]
        return [self.alike(tree) for tree in trees[:_MOST_BRANCHES]]

    def line(self, node: Node) -> Line | None:
        match node:
            case Known(value) if mp.isfinite(value):
                return Line(mp.zero, value)
            case Name() if node == self.variable:
                return Line(mp.one, mp.zero)
            case Neg(inner):
                return self._scaled(inner, -1)
            case Mul((Known(scale), inner)):
                return self._scaled(inner, scale)
            case Add(terms):
                lines = [line for line in map(self.line, terms) if line]
                if len(lines) == len(terms):
                    return Line(*map(mp.fsum, zip(*lines, strict=True)))
        return None

    def _scaled(self, node: Node, scale: Real) -> Line | None:
        line = self.line(node)
        return line and Line(line.slope * scale, line.intercept * scale)


def _differences(node: Node) -> Iterator[tuple[Node, str]]:
    if isinstance(node, Compare):
        for (left, right), relation in zip(pairwise(node.operands), node.relations, strict=True):
            yield Add((left, Neg(right))), relation


class _Folder:
    """Works out all that is free of the variable, and writes out sums and products over data."""

    def __init__(self, variable: Name, point: Point) -> None:
        self.variable, self.point = variable, point

    def fold(self, node: Node, indices: dict[str, int]) -> Node:
        if isinstance(node, Known) or node == self.variable:
            return node
        if isinstance(node, Name) and self._is_observation(node, indices):
            return self.variable
        if isinstance(node, Name) or not self._varies(node):
            try:
                return Known(extended(node, {**self.point, **indices}))
            except Undefined:
                return _left_standing(node, indices)
        match node:
            case Call("bracket", (inner,)):
                return self.fold(inner, indices)
            case Over(_, _, _, low, high) if not (self._varies(low) or self._varies(high)):
                return self._written_out(node, indices)
            case Add() | Mul() | Div() | Neg() | Pow() | Call() | Compare() | Cases():
                return _tidied(map_children(node, lambda child: self.fold(child, indices)))
        return _left_standing(node, indices)

    def _varies(self, node: Node) -> bool:
        return any(
            isinstance(part, Name) and part.name == self.variable.name for part in walk(node)
        )

    def _is_observation(self, name: Name, indices: dict[str, int]) -> bool:
        """Whether `x_i` is here the variable `x_2`."""
        place = indices.get(name.index) or self.point.get(name.index)
        return Name(name.name, str(place)) == self.variable

    def _written_out(self, node: Over, indices: dict[str, int]) -> Node:
        low, high = (extended(end, {**self.point, **indices}) for end in (node.low, node.high))
        if not 0 <= high - low < 200_000:
            return _left_standing(node, indices)
        places = range(int(mp.ceil(low)), int(mp.floor(high)) + 1)
        parts = Counter(self.fold(node.body, indices | {node.index: k}) for k in places)
        if node.operation in ("max", "min"):
            return Call(node.operation, tuple(parts)) if len(parts) > 1 else next(iter(parts))
        if node.operation == "prod":
            factors = Counter[Node]()
            for part, times in parts.items():
                for factor in factors_of(part):
                    factors[factor] += times
            return _tidied(Mul(tuple(_repeated(*entry) for entry in factors.items())))
        share = mp.one / (len(places) if node.operation == "mean" else 1)
        return Add(tuple(_tidied(Mul((Known(share * k), part))) for part, k in parts.items()))


def _repeated(factor: Node, times: int) -> Node:
    if isinstance(factor, Known):
        return Known(factor.value**times)
    return factor if times == 1 or is_indicator(factor) else Pow(factor, Known(mp.mpf(times)))


def _left_standing(node: Node, indices: dict[str, int]) -> Node:
    for index, place in indices.items():
        node = At(node, Name(index), Known(mp.mpf(place)))
    # A bare name would be taken for the variable.
    return Call("bracket", (node,)) if isinstance(node, Name) else node


def _tidied(node: Node) -> Node:
    """A product as one constant and then its other factors, with none hidden in a fraction."""
    match node:
        case Div(top, Known(bottom)) if bottom:
            return _tidied(Mul((Known(1 / bottom), top)))
        case Div(top, bottom) if not isinstance(top, Known):
            return _tidied(Mul((top, Div(Known(mp.one), bottom))))
        case Mul():
            factors = factors_of(node)
            constant = mp.fprod(part.value for part in factors if isinstance(part, Known))
            rest = [part for part in factors if not isinstance(part, Known)]
            if not constant or not rest:
                return Known(constant)
            kept = rest if constant == 1 else [Known(constant), *rest]
            return Mul(tuple(kept)) if len(kept) > 1 else kept[0]
    return node
