"""The mode and the quantiles of a distribution times a weight."""

from itertools import accumulate

from derive.families.wrappers import Source
from derive.notation.build import grouped
from derive.notation.tree import ONE, Name, Node
from derive.numerics.evaluate import evaluate
from derive.numerics.lookup import bind
from derive.numerics.measure import Measure
from derive.numerics.precise import Point, Real, Undefined
from derive.verify.sources import atoms, computed, density, hull


def located(source: Source, weight: Node, variable: Name, level: Node | None) -> Node:
    """The quantile at a level, or with no level the mode."""
    body, support, listed = grouped(density(source, variable), weight), hull(source), atoms(source)
    if support and listed:
        raise Undefined("Cannot locate a distribution that is part table and part density.")

    def compute(point: Point) -> Real:
        if support:
            measure = Measure(body, variable, support, point)
            return measure.quantile(evaluate(level, point)) if level else measure.mode()
        values = sorted({evaluate(value, point) for value in listed})
        masses = [evaluate(body, bind(point, variable, value)) for value in values]
        if level is None:
            return values[masses.index(max(masses))]
        wanted = evaluate(level, point) * sum(masses) * (1 - 1e-14)
        return values[sum(below < wanted for below in accumulate(masses))]

    return computed(compute, grouped(body, level or ONE), without=(variable.name,))
