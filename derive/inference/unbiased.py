"""The best unbiased estimator, as a function of a complete sufficient statistic."""

from typing import NamedTuple

import sympy
from sympy import Add, Expr, S

from derive.algebra.cancel import cancelled
from derive.algebra.collect import collect
from derive.algebra.convert import to_sympy
from derive.algebra.equations import solve_in_turn
from derive.algebra.order import Role
from derive.algebra.rewrite import multiply_out, simplest
from derive.algebra.scope import Scope, strongest
from derive.algebra.symbols import depends, symbol_for
from derive.algebra.terms import terms_in
from derive.inference.cramer_rao import linear_score
from derive.inference.densities import density_of
from derive.inference.shrinkage import score, statistics_in
from derive.inference.whole_sample import WholeSample
from derive.notation.build import add, call, compare, div, fill, mul, rational, sub
from derive.notation.support import Support
from derive.notation.tree import INFINITY, MINUS_INFINITY, ONE, ZERO, Compare, Name, Node, holds

MOST_CORRECTIONS = 6


class Corrected(NamedTuple):
    """Powers of the statistic, each with its expectation, and the combination that is unbiased."""

    moments: dict[Expr, Expr]
    function: Expr
    conditions: tuple[Compare, ...]


class Shifted(NamedTuple):
    """target * other(t) = function(t) * f(t), where `other` is a density inside f's support."""

    target: Node

    other: Node
    support: Support
    function: Node
    conditions: tuple[Compare, ...]
    event: tuple[Node, Node] | None
    """Where the target is a multiple of Pr(x_1 = k): k and the multiple."""
    cut: Compare | None
    """Where `other` is not zero, if that is less than the statistic's whole support."""

    @property
    def whole(self) -> Node:
        return mul(self.function, call("indicator", self.cut) if self.cut else ONE)


class Shifts(NamedTuple):
    terms: tuple[Shifted, ...]

    @property
    def whole(self) -> Node:
        return add(*(term.whole for term in self.terms))

    @property
    def conditions(self) -> tuple[Compare, ...]:
        return tuple(strongest(c for term in self.terms for c in term.conditions))


def is_complete(sample: WholeSample, unknown: Name) -> bool:
    """Whether the unknown fills an interval, and the statistic has a known law that shows it."""
    if sample.statistic is None or sample.scope.ranges[unknown].discrete:
        return False
    # With a moving limit, the proof differentiates in it, and needs it to reach every value.
    fixed = [end for end in sample.statistic.support[:2] if not holds(end, unknown)]
    own = sample.scope.ranges[unknown][:2]
    if not any(variable.size for variable in sample.model.observed) and len(fixed) == 2:
        linear = linear_score(sample.likelihood, unknown, sample.scope)
        return linear is not None and linear.statistic == to_sympy(sample.statistic.definition)
    if len(fixed) == 2:
        return sample.statistic.member is not None
    is_one_sided = len(fixed) == 1 and not statistics_in(
        score(sample.likelihood.collected.kernel), sample.scope
    )
    return (
        is_one_sided
        and not sample.likelihood.collected.kernel.others
        and all(end in (INFINITY, MINUS_INFINITY, *fixed, ZERO) for end in own)
    )


def in_the_data(way: Corrected | Shifts, sample: WholeSample) -> Node:
    assert sample.statistic
    scope = sample.of_statistic.scope
    function = scope.tree(way.function) if isinstance(way, Corrected) else way.whole
    return fill(function, {sample.letter: scope.tree(sample.statistic.value(scope))})


def by_correcting(target: Expr, sample: WholeSample, unknown: Name) -> Corrected | None:
    """Cancel the target's highest power with a power of the statistic, until nothing is left."""
    letter, symbol, scope = symbol_for(sample.letter), symbol_for(unknown), sample.scope
    mean = sample.of_statistic.expected(letter)
    if mean is None or not (leading := _leading(mean, unknown, scope)):
        return None
    moments: dict[Expr, Expr] = {}
    function, rest = S.Zero, target
    for _ in range(MOST_CORRECTIONS):
        if symbol not in (rest := simplest(rest)).free_symbols:
            function = sympy.factor(function + rest)
            below = (part.as_base_exp()[0] for part in sympy.Mul.make_args(sympy.denom(function)))
            needs = (
                compare(scope.tree(part), "!=", ZERO) for part in below if not part.has(letter)
            )
            doubts = scope.in_doubt(needs)
            return (
                None
                if doubts is None
                else Corrected(moments, function, (*sample.conditions, *doubts))
            )
        wanted = _leading(rest, unknown, scope)
        guess = letter ** (wanted[0] / leading[0]) if wanted else None
        expected = (
            None if guess is None or guess in moments else sample.of_statistic.expected(guess)
        )
        got = None if expected is None else _leading(expected, unknown, scope)
        if not wanted or not got or got[0] != wanted[0]:
            return None
        moments[guess] = simplest(expected)
        function, rest = function + wanted[1] / got[1] * guess, rest - wanted[1] / got[1] * expected
    return None


def _leading(expr: Expr, unknown: Name, scope: Scope) -> tuple[Expr, Expr] | None:
    """The exponent and coefficient of the power of the unknown that is furthest from 0."""
    symbol = symbol_for(unknown)
    terms = terms_in(multiply_out(expr), unknown, scope)
    powers = {basis.as_base_exp(): factor for basis, factor in terms.items() if basis != 1}
    if not powers or any(base != symbol or symbol in k.free_symbols for base, k in powers):
        return None
    if len(powers) > 1 and not all(k.is_number for _, k in powers):
        return None
    top = max(powers, key=lambda pair: abs(pair[1]) if pair[1].is_number else 0)
    return top[1], powers[top]


def by_shifting(target: Expr, sample: WholeSample, unknown: Name) -> Shifts | None:
    """The whole target at once, or else each of its terms."""
    for terms in ([target], Add.make_args(multiply_out(target))):
        found = [_multiple(term, sample, unknown) for term in terms]
        if all(found):
            return Shifts(tuple(filter(None, found)))
    return None


def _multiple(target: Expr, sample: WholeSample, unknown: Name) -> Shifted | None:
    """A sign or a number in front plays no part in the shift."""
    multiple, rest = target.as_coeff_Mul()
    found = _shifted(rest, sample, unknown)
    if found is None or multiple == 1:
        return found
    factor = sample.scope.tree(multiple)
    event = found.event and (found.event[0], mul(factor, found.event[1]))
    return found._replace(
        target=mul(factor, found.target), function=mul(factor, found.function), event=event
    )


def _shifted(target: Expr, sample: WholeSample, unknown: Name) -> Shifted | None:
    """Absorb the target into the statistic's density, by moving it and shortening the sample."""
    statistic, letter, (variable, *more) = sample.statistic, sample.letter, sample.model.observed
    assert statistic
    shift, fewer = Name("k#"), Name("j#")
    size = variable.size if isinstance(variable.size, Name) and not more else None
    scope = sample.scope.with_name(letter, Role.DATA, statistic.support)
    own = collect(div(statistic.density, scope.tree(target)), unknown, scope).kernel.log()
    moved = {symbol_for(letter): symbol_for(letter) - symbol_for(shift)}
    moved |= {symbol_for(size): symbol_for(size) - symbol_for(fewer)} if size else {}
    gap = collect(statistic.density, unknown, scope).kernel.log().xreplace(moved) - own
    terms = terms_in(gap, unknown, scope)
    equations = [(multiply_out(c), S.Zero) for basis, c in terms.items() if basis != 1]
    found = solve_in_turn(equations, [symbol_for(shift), symbol_for(fewer)], scope)
    if found is None or any(depends(value, letter) for value in found.values()):
        return None
    by, less = (scope.tree(found.get(symbol_for(name), S.Zero)) for name in (shift, fewer))
    shorter = {size: sub(size, less)} if size else {}
    other = scope.fill(statistic.density, {letter: sub(letter, by)} | shorter)
    support = statistic.support.with_ends(
        lambda end: (
            end if end in (INFINITY, MINUS_INFINITY) else scope.tidied(add(fill(end, shorter), by))
        )
    )
    needs = [
        compare(support.low, ">=", statistic.support.low),
        compare(support.high, "<=", statistic.support.high),
    ]
    if not statistic.member or (support.discrete and not scope.signs.whole(to_sympy(by))):
        return None
    if size:
        needs += [
            _compare(scope.fill(c, shorter)) for c in statistic.member.conditions if holds(c, size)
        ]
    needs += [compare(size, ">=", less)] if size else []
    doubts = scope.in_doubt(needs)
    if size and (rational(less) or 0) > 1:
        scope = scope.with_name(size, Role.SIZE, scope.ranges[size]._replace(low=less))
    scope = scope.with_name(letter, Role.DATA, support)
    function = cancelled(div(mul(scope.tree(target), other), statistic.density), scope)
    doubts = None if doubts is None else [c for c in doubts if not holds(c, unknown)]
    if doubts is None or holds(function, unknown):
        return None
    event = None
    if (
        support.discrete
        and less == ONE
        and statistic.terms
        and statistic.terms[0].function == variable.name
    ):
        multiple = cancelled(div(scope.tree(target), density_of(variable.source, by, scope)), scope)
        event = None if holds(multiple, unknown) else (by, multiple)
    cut = None if support[:2] == statistic.support[:2] else support.condition(letter)
    return Shifted(scope.tree(target), other, support, function, tuple(doubts), event, cut)


def _compare(node: Node) -> Compare:
    assert isinstance(node, Compare)
    return node
