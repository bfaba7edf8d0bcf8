"""The Bayes estimator of a function of the unknown, under each loss."""

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from sympy import S, log

from derive.algebra.convert import to_sympy
from derive.algebra.rewrite import isolate, simplest
from derive.algebra.symbols import hides, symbol_for
from derive.algebra.terms import split_logarithm
from derive.errors import NoAnswer
from derive.inference import locating
from derive.inference.changes import changed
from derive.inference.likelihood import likelihood_of
from derive.inference.moments import Moment
from derive.inference.normalise import is_elementary, normalise
from derive.inference.parts import Part, Parts
from derive.inference.results import Numbers
from derive.inference.solution import Solution, parts_of
from derive.inference.update import update
from derive.model.values import Values
from derive.notation.build import call, div, fill, mul, neg, number
from derive.notation.tree import ONE, Call, Node

HALF = number(Fraction(1, 2))


class Loss(NamedTuple):
    """`squared`, `absolute`, `zero-one`, or `weighted` or `linex` with its argument."""

    kind: str
    argument: Node = ONE

    def needs(self, target: Node) -> list[Node]:
        """The functions whose posterior means give the estimator."""
        if self.kind == "weighted":
            return [mul(self.argument, target), self.argument]
        if self.kind == "linex":
            return [call("exp", neg(mul(self.argument, target)))]
        return [target] if self.kind == "squared" else []

    def estimator(self, means: list[Node]) -> Node:
        if self.kind == "linex":
            return neg(div(call("log", means[0]), self.argument))
        return div(means[0], means[1]) if self.kind == "weighted" else means[0]


def bayes_estimator(parts: Parts, target: Node, loss: Loss) -> Node:
    if loss.kind == "absolute":
        return fill(target, {parts.variable: _median(parts, target)})
    if loss.kind == "zero-one":
        return locating.mode(parts if target == parts.variable else _of_the_target(parts, target))
    scope = parts.numbers.scope
    formula = loss.estimator([parts.expectation(body) for body in loss.needs(target)])
    if loss.kind == "squared" or not parts.numbers.missing(formula) or not is_elementary(formula):
        return formula
    value = to_sympy(scope.unfold(formula))
    opened = {part: split_logarithm(part.args[0], scope) for part in value.atoms(log)}
    return scope.tree(simplest(value.xreplace(opened)))


def _median(parts: Parts, target: Node) -> Node:
    """A monotone function of the median is the median of that function."""
    scope, symbol = parts.numbers.scope, symbol_for(parts.variable)
    if target != parts.variable and not scope.signs.direction(to_sympy(target), symbol):
        raise NoAnswer("Under absolute loss the target must be a monotone function of the unknown.")
    member = parts.only.whole_member if parts.only else None
    cdf = member.cdf(parts.variable) if member and not member.family.discrete else None
    if cdf is not None:
        left, right = to_sympy(cdf), S.Half
        if isinstance(cdf, Call) and cdf.function == "Phi":
            left, right = to_sympy(cdf.arguments[0]), S.Zero
        if not hides(left, parts.variable) and (root := isolate(left, right, symbol)) is not None:
            return scope.tidied(scope.unfold(scope.tree(root)))
    try:
        return locating.quantile(parts, HALF)
    except NoAnswer as error:
        raise NoAnswer(
            f"We find no closed form for the posterior median. {error.message}"
        ) from None


def _of_the_target(parts: Parts, target: Node) -> Parts:
    """The mode of a density moves under a change of variable."""
    scope, only = parts.numbers.scope, parts.only
    change = changed(only.kernel, only.support, to_sympy(target), scope) if only else None
    if change is None or change.support.discrete:
        raise NoAnswer(
            "Under zero-one loss the target must be the unknown, or a monotone function of a"
            " continuous one."
        )
    found = normalise(change.density.kernel, change.support, change.scope)
    return Parts(change.letter, [Part(ONE, found)], Numbers(parts.numbers.values, change.scope))


def over_the_prior(body: Node, solution: Solution) -> Moment | None:
    """None where the mean has no closed form, or its conditions fail at the values."""
    nothing = likelihood_of([], solution.prior.name, solution.scope)
    pieces = [component.piece for component in solution.general.components]
    prior = update(pieces, nothing, solution.prior.name, solution.scope)
    parts = parts_of(prior, Numbers(Values(), solution.scope))
    with suppress(NoAnswer):
        mean = parts.expectation(body)
        holds = all(solution.numbers.holds(c) is not False for c in parts.conditions)
        if holds and is_elementary(mean):
            return Moment(
                solution.scope.tree(simplest(to_sympy(mean))), None, tuple(parts.conditions)
            )
    return None
