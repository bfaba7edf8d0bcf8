"""Maximum likelihood: where the score vanishes, or at the end of the support that it points to."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, permutations
from typing import NamedTuple

import sympy
from sympy import Expr, S

from derive.algebra.bounds import intersection
from derive.algebra.convert import to_sympy
from derive.algebra.kernel import Kernel
from derive.algebra.rewrite import (
    isolate,
    one_fraction,
    simplest,
    tidy,
)
from derive.algebra.scope import Scope
from derive.algebra.symbols import symbol_for
from derive.algebra.terms import terms_in
from derive.errors import NoAnswer
from derive.inference.likelihood import Likelihood, Observation, likelihood_of
from derive.inference.results import Numbers, inexact
from derive.notation.build import add, call, fill, folded, number
from derive.notation.support import Support
from derive.notation.tree import INFINITY, MINUS_INFINITY, ONE, Name, Node, holds, names
from derive.numerics.evaluate import Undefined, evaluate
from derive.numerics.measure import Measure

MOST_ORDERS = 24


class Maximum(NamedTuple):
    unknown: Name
    likelihood: Likelihood
    support: Support
    value: Node | None = None
    """None where it has no closed form."""
    score: Expr | None = None
    root: Expr | None = None
    """Where the score vanishes. None if it keeps one sign, and the maximum is at an end."""
    curvature: Expr | None = None
    """The second derivative at the root."""


def maximum(observations: Sequence[Observation], unknown: Name, scope: Scope) -> Maximum:
    likelihood = likelihood_of(observations, unknown, scope)
    kernel, symbol = likelihood.collected.kernel, symbol_for(unknown)
    support = intersection([scope.ranges[unknown], likelihood.bounds], scope)
    found = Maximum(unknown, likelihood, support)
    if kernel.tree(scope) == ONE:
        raise NoAnswer(
            f"The likelihood is the same for every possible value of {unknown.name}, so the"
            " maximum likelihood estimator is not unique."
        )
    if kernel.others or kernel.log().has(sympy.gamma) or _has_kink(kernel):
        return found
    score = kernel.log().diff(symbol)
    for sign, end in ((1, support.high), (-1, support.low)):
        if end not in (INFINITY, MINUS_INFINITY) and scope.signs.positive(sign * score):
            return found._replace(value=end, score=score)
    root = None if support.discrete else _only_root(score, unknown, scope)
    if root is None:
        return found._replace(score=score)
    curvature = simplest(score.diff(symbol).xreplace({symbol: root}))
    if not scope.signs.not_negative(-curvature):
        return found._replace(score=score)
    return found._replace(
        value=_clamped(root, support, scope), score=score, root=root, curvature=curvature
    )


def _has_kink(kernel: Kernel) -> bool:
    return any(
        symbol_for(kernel.variable) in part.free_symbols for part in kernel.log().atoms(sympy.Abs)
    )


def _only_root(score: Expr, unknown: Name, scope: Scope) -> Expr | None:
    """The one root of a numerator with two terms, or the one positive root of a quadratic."""
    symbol, signs = symbol_for(unknown), scope.signs
    terms = terms_in(score.as_numer_denom()[0], unknown, scope)
    is_positive = signs.not_negative(symbol)
    if is_positive and all(basis == 1 or basis.as_base_exp()[0] == symbol for basis in terms):
        lowest = min(
            terms,
            key=lambda basis: sympy.degree(basis, symbol) if basis.is_polynomial(symbol) else 99,
        )
        terms = {basis / lowest: coefficient for basis, coefficient in terms.items()}
    if len(terms) == 2 or set(terms) == {symbol}:
        (first, a), (second, b) = [
            *sorted(terms.items(), key=lambda pair: pair[0] == 1),
            (S.One, S.Zero),
        ][:2]
        function = (first / second).powsimp()
        if function == symbol or signs.direction(function, symbol):
            root = isolate(function, simplest(-b / a), symbol)
            return None if root is None else tidy(root)
    if set(terms) == {S.One, symbol, symbol**2} and is_positive:
        a, b, c = terms[symbol**2], terms[symbol], terms[S.One]
        a, b, c = (-a, -b, -c) if signs.not_negative(-a) else (a, b, c)
        if signs.positive(a) and signs.not_negative(-c):
            return (sympy.sqrt(b**2 - 4 * a * c) - b) / (2 * a)
    return None


def _clamped(root: Expr, support: Support, scope: Scope) -> Node:
    """With one peak, the maximum over a range is the point of it nearest to the root."""
    value = scope.tree(root)
    for extreme, end, sign in (("max", support.low, 1), ("min", support.high, -1)):
        if end not in (INFINITY, MINUS_INFINITY):
            gap = sign * (root - to_sympy(end))
            if not (scope.signs.not_negative(gap) or scope.signs.not_negative(one_fraction(gap))):
                value = call(extreme, value, end)
    return value


def in_turn(
    observations: Sequence[Observation], unknowns: Sequence[Name], scope: Scope
) -> list[Maximum]:
    """Maximise over one unknown at a time, each with the earlier ones at their maxima."""
    first_try: list[Maximum] = []
    for order in islice(permutations(unknowns), MOST_ORDERS):
        found, rest = [], list(observations)
        for unknown in order:
            found.append(maximum([o for o in rest if holds(o.product, unknown)], unknown, scope))
            if (value := found[-1].value) is None:
                break
            # At its maximum the data are possible, so an unknown's bounds have done their work.
            rest = [o.without_bounds_on(unknown).filled({unknown: value}) for o in rest]
        else:
            return found
        first_try = first_try or found
    if len(unknowns) > 1:
        raise NoAnswer("The likelihood's maximum over several parameters has no closed form here.")
    return first_try


def estimates(maxima: Sequence[Maximum], numbers: Numbers) -> dict[Name, Node]:
    """Each unknown's estimate in terms of the data alone."""
    found: dict[Name, Node] = {}
    for step in reversed(maxima):
        found[step.unknown] = fill(step.value, found) if step.value else _numerically(step, numbers)
    return found


def _numerically(step: Maximum, numbers: Numbers) -> Node:
    unknown = step.unknown
    height = folded(numbers.put_in(step.likelihood.collected.kernel.tree(numbers.scope)))
    support = step.support.with_ends(numbers.put_in)
    if set(names(add(height, support.low, support.high))) - {unknown}:
        raise NoAnswer(
            f"We find no closed form for the maximum likelihood estimator of {unknown.name}."
            " With values for the data and the constants, it is found numerically."
        )
    try:
        place = Measure(height, unknown, support).mode()
    except Undefined as error:
        raise NoAnswer(f"The likelihood's maximum could not be located. {error}") from None
    if abs(place) == float("inf"):
        raise NoAnswer(
            f"The likelihood keeps rising as {unknown.name} runs off, so it has no maximum."
        )
    step_aside = 1 if support.discrete else (abs(place) + 1) * 1e-6
    with suppress(Undefined):
        top, *near = (evaluate(height, {unknown.name: place + k * step_aside}) for k in (0, -1, 1))
        if any(abs(value - top) < abs(top) * 1e-30 for value in near):
            raise NoAnswer("The likelihood is flat at its top, so the maximiser is not unique.")
    return number(int(place)) if support.discrete else inexact(place)
