"""Fisher information."""

from typing import NamedTuple

import sympy
from sympy import Expr, S

from derive.algebra.collect import collect
from derive.algebra.convert import to_sympy
from derive.algebra.rewrite import simplest
from derive.algebra.scope import Scope
from derive.algebra.sums import Index, total
from derive.algebra.symbols import symbol_for
from derive.errors import NoAnswer
from derive.families.member import Member
from derive.families.wrappers import Rows
from derive.inference.densities import density_of, support_of
from derive.inference.normalise import over_support
from derive.inference.sampling import Sampling
from derive.model.model import Variable
from derive.notation.build import add, call, div, fill, mul, power
from derive.notation.support import POSITIVE, REAL
from derive.notation.tree import ONE, TWO, ZERO, At, Derivative, Name, Node, holds


class Information(NamedTuple):
    """Of one observation of a variable."""

    variable: Variable
    value: Node
    log: Node | None = None
    """The log density without its constant, and its first two derivatives, where they are used."""
    score: Node | None = None
    curvature: Node | None = None
    invariance: str = ""
    """`location` or `scale`, where that gave the information's form."""


def is_regular(variable: Variable, unknown: Name) -> bool:
    """Whether the support is free of the unknown, so that derivatives pass under the integral."""
    ends = support_of(variable.source)[:2]
    return not isinstance(variable.source, Rows) and not any(holds(end, unknown) for end in ends)


def information(variable: Variable, unknown: Name, scope: Scope) -> Information:
    if not is_regular(variable, unknown):
        raise NoAnswer(
            f"The support of {variable.name.name} depends on {unknown.name}, so the Fisher"
            " information is not defined."
        )
    kernel = collect(density_of(variable.source, variable.name, scope), unknown, scope).kernel
    log, symbol, sampling = kernel.log(), symbol_for(unknown), Sampling(variable, scope)
    has_kink = any(symbol in part.free_symbols for part in log.atoms(sympy.Abs))
    if not (kernel.others or has_kink):
        score, curvature = log.diff(symbol), log.diff(symbol, 2)
        mean = sampling.expected(-curvature, _fixed_by_the_score(score, sampling))
        if mean is not None:
            tree = scope.tree
            return Information(
                variable, tree(simplest(mean)), tree(log), tree(score), tree(curvature)
            )
    return _as_an_integral(variable, unknown, sampling)


def _fixed_by_the_score(score: Expr, sampling: Sampling) -> dict[Expr, Expr]:
    """The score has mean zero, which fixes the mean of its function of the data if it has one."""
    terms = sampling.terms(score)
    constant = terms.pop(S.One, S.Zero)
    return {basis: -constant / slope for basis, slope in terms.items() if len(terms) == 1}


def _as_an_integral(variable: Variable, unknown: Name, sampling: Sampling) -> Information:
    """The mean squared score, which for a location or a scale is a constant times a power."""
    scope, letter, source = sampling.scope, sampling.letter, variable.source
    density = density_of(source, letter, scope)
    slope = Derivative(call("log", density), unknown)
    value = over_support(mul(power(slope, TWO), density), letter, sampling.support)
    centre = source.arguments.get("location", ZERO) if isinstance(source, Member) else ZERO
    moves = {
        "location": (add(letter, unknown), ONE, sampling.support[:3] == REAL[:3]),
        "scale": (
            add(centre, mul(unknown, letter)),
            unknown,
            sampling.support[:3] in (REAL[:3], POSITIVE[:3])
            and scope.signs.positive(symbol_for(unknown)),
        ),
    }
    for kind, (moved, stretch, may_move) in moves.items():
        standard = scope.tidied(mul(fill(density, {letter: moved}), stretch))
        if may_move and collect(standard, unknown, scope).kernel.tree(scope) == ONE:
            constant = At(value, unknown, ZERO if kind == "location" else ONE)
            return Information(variable, div(constant, power(stretch, TWO)), invariance=kind)
    return Information(variable, value)


def in_all(parts: list[Information], scope: Scope) -> Node:
    """The information of all the data, which adds over independent observations."""
    totals = []
    for part in parts:
        name, _, size, _ = part.variable
        each = to_sympy(part.value)
        totals.append(total(each, Index(name.index, size), scope.order) if size else each)
    return scope.tree(simplest(sympy.Add(*totals)))
