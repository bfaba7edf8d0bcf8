"""The Cramér-Rao bound, and the estimator that attains it."""

from typing import NamedTuple

from sympy import Abs, Add, Expr, S

from derive.algebra.convert import to_sympy
from derive.algebra.rewrite import linear_in, simplest, tidy
from derive.algebra.scope import Scope
from derive.algebra.symbols import depends, symbol_for
from derive.inference.information import Information, in_all, information, is_regular
from derive.inference.likelihood import Likelihood
from derive.inference.shrinkage import score, statistics_in
from derive.model.model import Model
from derive.notation.tree import Name, Node


class Bound(NamedTuple):
    parts: list[Information]
    information: Node
    slope: Expr
    value: Node
    linear: "Linear | None"
    estimator: Expr | None
    """The unbiased estimator whose variance is the bound, if there is one."""


class Linear(NamedTuple):
    """The score is factor * (statistic - mean), and the statistic is free of the unknown."""

    factor: Expr
    statistic: Expr
    mean: Expr


def bound(model: Model, likelihood: Likelihood, target: Expr, scope: Scope) -> Bound | None:
    """None where regularity fails."""
    unknown = model.unknowns[0].name
    if scope.ranges[unknown].discrete or not all(is_regular(v, unknown) for v in model.observed):
        return None
    parts = [information(variable, unknown, scope) for variable in model.observed]
    whole, slope = in_all(parts, scope), target.diff(symbol_for(unknown))
    value = scope.tree(simplest(slope**2 / to_sympy(whole)))
    linear = linear_score(likelihood, unknown, scope)
    ratio = simplest(slope / linear.mean.diff(symbol_for(unknown))) if linear else None
    if linear is None or ratio is None or depends(ratio, unknown):
        return Bound(parts, whole, slope, value, linear, None)
    estimator = tidy(ratio * linear.statistic + simplest(target - ratio * linear.mean))
    return Bound(parts, whole, slope, value, linear, estimator)


def linear_score(likelihood: Likelihood, unknown: Name, scope: Scope) -> Linear | None:
    kernel = likelihood.collected.kernel
    if kernel.others or any(depends(part, unknown) for part in kernel.log().atoms(Abs)):
        return None
    slope = score(kernel)
    statistics = statistics_in(slope, scope)
    line = linear_in(slope, statistics[0]) if statistics else None
    if line is None or statistics_in(line[0], scope):
        return None
    factor = simplest(line[0])
    ratios = {other: simplest(slope.diff(other) / factor) for other in statistics}
    if any(depends(ratio, unknown) or statistics_in(ratio, scope) for ratio in ratios.values()):
        return None
    rest = slope.xreplace(dict.fromkeys(statistics, S.Zero))
    return Linear(
        factor, Add(*(ratio * other for other, ratio in ratios.items())), simplest(-rest / factor)
    )
