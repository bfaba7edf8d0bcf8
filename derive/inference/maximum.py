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
from derive.notation.build import add, call, fill, folded, neg, number
from derive.notation.plain import plain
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
            "The likelihood is the same at every value with"
            f" {plain(support.condition(unknown) or unknown)}, so the maximum likelihood"
            " estimator is not unique."
        )
    if kernel.others or kernel.log().has(sympy.gamma) or _has_kink(kernel):
        return found
    score = kernel.log().diff(symbol)
    # Each base is positive, so its term in the score has the sign of this.
    pulls = [exponent * base.diff(symbol) for base, exponent in kernel.powers.items()]
    pulls.append(kernel._replace(powers={}).log().diff(symbol))
    for sign, end in ((1, support.high), (-1, support.low)):
        rises = all(pull == 0 or scope.signs.positive(sign * pull) for pull in pulls)
        if end not in (INFINITY, MINUS_INFINITY) and (rises or scope.signs.positive(sign * score)):
            return found._replace(value=end, score=score)
    root = None if support.discrete else _only_peak(score, unknown, scope)
    if root is None:
        return found._replace(score=score)
    curvature = tidy(score.diff(symbol).xreplace({symbol: root}))
    return found._replace(
        value=_clamped(root, support, scope), score=score, root=root, curvature=curvature
    )


def _has_kink(kernel: Kernel) -> bool:
    return any(
        symbol_for(kernel.variable) in part.free_symbols for part in kernel.log().atoms(sympy.Abs)
    )


def _only_peak(score: Expr, unknown: Name, scope: Scope) -> Expr | None:
    """Where the score passes from positive to negative, if it is proved to do so just once.

    Its numerator must have two terms, or be a quadratic with one positive root.
    """
    symbol, signs = symbol_for(unknown), scope.signs
    top, bottom = score.as_numer_denom()
    if not signs.not_negative(bottom):
        top, bottom = -top, -bottom
    terms = terms_in(top, unknown, scope)
    if not signs.not_negative(bottom):
        return None
    if signs.not_negative(symbol) and all(basis.is_polynomial(symbol) for basis in terms):
        lowest = min(terms, key=lambda basis: sympy.degree(basis, symbol))
        terms = {basis / lowest: coefficient for basis, coefficient in terms.items()}
    if set(terms) == {S.One, symbol, symbol**2} and signs.not_negative(symbol):
        a, b, c = -terms[symbol**2], terms[symbol], terms[S.One]
        is_peak = signs.not_negative(a) and signs.not_negative(c)
        return (b + sympy.sqrt(b**2 + 4 * a * c)) / (2 * a) if is_peak else None
    pairs = [*terms.items(), (S.One, S.Zero)][:2] if len(terms) <= 2 else []
    for (first, a), (second, b) in sorted(permutations(pairs), key=lambda way: way[0][0] == 1):
        function = (first / second).powsimp()
        direction = signs.direction(function, symbol) if signs.not_negative(second) else 0
        if direction and signs.not_negative(-a * direction):
            root = isolate(function, simplest(-b / a), symbol)
            return None if root is None else tidy(root)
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
        # Of equal peaks the least is found, so the mirror image finds the greatest.
        mirror = support._replace(low=neg(support.high), high=neg(support.low))
        other = -Measure(fill(height, {unknown: neg(unknown)}), unknown, mirror).mode()
    except Undefined as error:
        raise NoAnswer(f"The likelihood's maximum could not be located. {error}") from None
    if abs(place) == float("inf"):
        raise NoAnswer(
            f"The likelihood keeps rising as {unknown.name} runs off, so it has no maximum."
        )
    if abs(other - place) > 1e-6 * (abs(place) + abs(other)) + 1e-9:
        raise NoAnswer(
            f"The maximiser is not unique: {float(place):.6g} and {float(other):.6g} tie."
        )
    step_aside = 1 if support.discrete else (abs(place) + 1) * 1e-6
    with suppress(Undefined):
        top, *near = (evaluate(height, {unknown.name: place + k * step_aside}) for k in (0, -1, 1))
        if any(abs(value - top) < abs(top) * 1e-30 for value in near):
            raise NoAnswer("The likelihood is flat at its top, so the maximiser is not unique.")
    return number(int(place)) if support.discrete else inexact(place)
