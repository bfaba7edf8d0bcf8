"""Expectations over the data, given the unknown."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from derive.model.model import Model, Variable
from derive.notation.build import add, call, grouped, number, sub
from derive.notation.tree import (
    ONE,
    TWO,
    Add,
    At,
    Div,
    Mul,
    Name,
    Node,
    Over,
    Pow,
    names,
    replace,
    varies_with,
)
from derive.numerics.evaluate import evaluate
from derive.numerics.integrand import Integrand
from derive.numerics.lookup import bind
from derive.numerics.measure import Measure
from derive.numerics.nodes import Known
from derive.numerics.precise import Point, Real, Undefined, mp
from derive.verify.sources import atoms, computed, density, hull, integral

_MOST_NODES = 1500
_VALUE = Name("observed value")


class Slot(NamedTuple):
    """One observation. Its name is `x_2`, or `x` where there is no sample."""

    variable: Variable
    name: Name

    def mean(self, body: Node, point: Point) -> Real:
        """The expectation over this observation, with the others held where they are."""
        if self.name.index:
            body = _with_value(Integrand(body, self.name, point).tree, self.name, point)
            point = {**point, self.variable.name.index: int(self.name.index)}
        return evaluate(integral(self.variable.source, body, self.dummy), point)

    @property
    def dummy(self) -> Name:
        return _VALUE if self.name.index else self.name

    def rule(self, order: int, point: Point) -> list[tuple[Real, Real]]:
        """The Gauss rule of this observation's law, by its orthogonal polynomials."""
        before: Node = number(0)
        last: Node = ONE
        centres, norms = [], [mp.one]
        for _ in range(order):
            centres.append(self.mean(Mul((self.name, last, last)), point) / norms[-1])
            ratio = norms[-1] / norms[-2] if norms[1:] else mp.zero
            shifted = Add((self.name, Known(-centres[-1])))
            before, last = last, sub(Mul((shifted, last)), Mul((Known(ratio), before)))
            if len(centres) < order:
                norms.append(self.mean(Pow(last, TWO), point))
                if norms[-1] < 1e-16 * norms[-2] * norms[1]:
                    break
        matrix = mp.diag(centres)
        for k in range(1, len(centres)):
            matrix[k, k - 1] = matrix[k - 1, k] = mp.sqrt(norms[k] / norms[k - 1])
        nodes, vectors = mp.eigsy(matrix)
        return [(nodes[k], vectors[0, k] ** 2) for k in range(len(centres))]


def _with_value(folded: Node, name: Name, point: Point) -> Node:
    """A tree in `x_2` alone, as a tree in a plain name."""
    if all(part == name or part.name != name.name for part in names(folded)):
        return replace(folded, {name: _VALUE})
    return At(folded, name, _VALUE)


def slots(model: Model, body: Node, point: Point) -> list[Slot]:
    """The observations that a tree depends on."""
    found = []
    used = names(body)
    for variable in model.observed:
        name = variable.name
        if not any(part.name == name.name for part in used):
            continue
        if variable.size is None:
            found.append(Slot(variable, name))
            continue
        places = range(1, int(evaluate(variable.size, point)) + 1)
        if len(places) > 50:
            raise Undefined("The sample is too long for an expectation over it.")
        found += [Slot(variable, Name(name.name, str(place))) for place in places]
    return found


def is_additive(body: Node, parts: Sequence[Slot], point: Point) -> bool:
    """Whether it is a sum of functions of one observation each, tried on other values."""
    here = evaluate(body, point)
    for turn in (1, 2, 3):
        others = [_another(slot, turn + k, point) for k, slot in enumerate(parts)]
        singly = [_moved(body, [slot], [v], point) for slot, v in zip(parts, others, strict=True)]
        together = _moved(body, parts, others, point)
        size = max(map(abs, [here, together, *singly]))
        if abs(together - here - mp.fsum(value - here for value in singly)) > 1e-10 * size:
            return False
    return True


def _another(slot: Slot, turn: int, point: Point) -> Real:
    """A possible value, other than the present one where there is a choice."""
    source, at = slot.variable.source, point
    if slot.name.index:
        at = {**point, slot.variable.name.index: int(slot.name.index)}
    choices = [evaluate(value, at) for value in atoms(source)]
    if support := hull(source):
        law = Measure(density(source, _VALUE), _VALUE, support, at)
        choices = [law.quantile(level) for level in (0.02, 0.6, 0.98)]
    others = [value for value in choices if value != evaluate(slot.name, point)] or choices
    return others[turn % len(others)]


def _moved(body: Node, parts: Sequence[Slot], values: Sequence[Real], point: Point) -> Real:
    for slot, value in zip(parts, values, strict=True):
        point = bind(point, slot.name, value)
    return evaluate(body, point)


def over_data(model: Model, body: Node) -> Node:
    """The expectation of a tree over the data, at the point's value of the unknown."""
    data = tuple(variable.name.name for variable in model.observed)
    if not any(name.name in data for name in names(body)):
        return body
    laws = [
        Over("prod", density(v.source, v.name), v.name.index, ONE, v.size)
        if v.size
        else density(v.source, v.name)
        for v in model.observed
    ]
    return computed(lambda point: _mean(model, body, point), Mul((body, *laws)), without=data)


def _mean(model: Model, body: Node, point: Point) -> Real:
    parts = slots(model, body, point)
    if not parts:
        return evaluate(body, point)
    if len(parts) == 1:
        return parts[0].mean(body, point)
    if is_additive(body, parts, point):
        return _additive_mean(body, parts, point)
    match body:
        case Pow(base, exponent) if exponent == TWO and is_additive(base, parts, point):
            centred = (Add((base, Known(-slot.mean(base, point)))) for slot in parts)
            spreads = map(lambda slot, part: slot.mean(Pow(part, TWO), point), parts, centred)
            return mp.fsum(spreads) + _additive_mean(base, parts, point) ** 2
        case Add(terms):
            return _net([_mean(model, term, point) for term in terms])
    coarse, fine = (_by_tensor_rule(body, parts, order, point) for order in (3, 4))
    if abs(fine - coarse) > 1e-9 * abs(fine):
        raise Undefined("The expectation over the sample cannot be found closely enough.")
    return fine


def _additive_mean(body: Node, parts: Sequence[Slot], point: Point) -> Real:
    surplus = (len(parts) - 1) * evaluate(body, point)
    return _net([*(slot.mean(body, point) for slot in parts), -surplus])


def _net(terms: list[Real]) -> Real:
    total = mp.fsum(terms)
    return total if abs(total) > 1e-11 * max(map(abs, terms)) else mp.zero


def _by_tensor_rule(body: Node, parts: Sequence[Slot], order: int, point: Point) -> Real:
    if order ** len(parts) > _MOST_NODES:
        raise Undefined("The sample is too long for an expectation over it.")
    grid = product(*(slot.rule(order, point) for slot in parts))
    return mp.fsum(
        mp.fprod(weight for _, weight in nodes) * _moved(body, parts, [x for x, _ in nodes], point)
        for nodes in grid
    )


def transform(statistic: Node, parts: Sequence[Slot], s: Real, point: Point) -> Real:
    """E exp(-s T) for an additive T, which is a product over the observations."""
    here = evaluate(statistic, point)
    tilt = call("exp", Mul((Known(-s), Add((statistic, Known(-here))))))
    return mp.exp(-s * here) * mp.fprod(slot.mean(tilt, point) for slot in parts)


def information(model: Model, unknown: Name) -> Node:
    """Fisher's, from a score by central differences."""
    step = Mul((Known(mp.mpf(2) ** -11), call("abs", unknown)))
    terms: list[Node] = []
    for variable in model.observed:
        log = call("log", density(variable.source, _VALUE))
        differences = [
            Mul((number(weight), replace(log, {unknown: Add((unknown, Mul((number(k), step))))})))
            for k, weight in ((-2, 1), (-1, -8), (1, 8), (2, -1))
        ]
        score = Div(Add(tuple(differences)), Mul((number(12), step)))
        one = integral(variable.source, Pow(score, TWO), _VALUE)
        index, size = variable.name.index, variable.size
        if size is None or not varies_with(one, index):
            terms.append(grouped(size or ONE, one))
        else:
            terms.append(Over("sum", one, index, ONE, size))
    return add(*terms)
