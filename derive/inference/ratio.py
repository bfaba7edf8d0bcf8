"""The likelihood ratio: the maximum under a null hypothesis over the maximum of all."""

from collections.abc import Mapping
from functools import cached_property

from sympy import Add, Expr, S, log

from derive.algebra.convert import to_sympy
from derive.algebra.kernel import merged
from derive.algebra.product import E, powers_in
from derive.algebra.rewrite import simplest, tidy
from derive.errors import ModelError, NoAnswer
from derive.families.registry import member_of
from derive.inference.information import is_regular
from derive.inference.likelihood import likelihood_of, observe
from derive.inference.maximum import estimates, in_turn
from derive.inference.results import Numbers, inexact, numerically
from derive.inference.scope import scope_of
from derive.model.model import Model
from derive.notation.build import call, compare, div, factors_of, fill, folded, grouped, number, sub
from derive.notation.tree import (
    INFINITY,
    ONE,
    ZERO,
    Call,
    Compare,
    Law,
    Name,
    Node,
    holds,
    names,
    replace,
    walk,
)
from derive.numerics.measure import Measure
from derive.numerics.precise import mp


class Ratio:
    """`null` gives each restricted unknown its value: a constant, or another unknown."""

    def __init__(self, model: Model, null: Mapping[Name, Node]) -> None:
        self.model, self.null, self.scope = model, null, scope_of(model)
        self.numbers = Numbers(model.values, self.scope)
        self.unknowns = [variable.name for variable in model.unknowns]
        self.degrees = len(null)
        for name, value in null.items():
            condition = self.scope.ranges[name].condition(value)
            if condition and self.numbers.holds(condition) is False:
                raise ModelError(f"The null hypothesis must put {name.name} inside its range.")
        observations = [observe(v, self.unknowns, self.scope) for v in model.observed]
        restricted = [observation.filled(null) for observation in observations]
        self.overall = in_turn(observations, self.unknowns, self.scope)
        self.under_null = in_turn(
            restricted, [u for u in self.unknowns if u not in null], self.scope
        )
        self.best = estimates(self.overall, self.numbers)
        best = estimates(self.under_null, self.numbers)
        self.best_under_null = best | {name: fill(value, best) for name, value in null.items()}
        self._observations = observations

    @cached_property
    def likelihood(self) -> Node:
        """Collected, and without the factors that hold no unknown, which cancel in a ratio."""
        factors = []
        for observation in self._observations:
            first = next(s.unknown for s in self.overall if holds(observation.product, s.unknown))
            found = likelihood_of([observation], first, self.scope)
            factors += [*factors_of(found.collected.tree(self.scope)), found.indicator(first)]
        return grouped(*(factor for factor in factors if set(names(factor)) & set(self.unknowns)))

    def _heights(self) -> tuple[Node, Node]:
        top, bottom = (
            self.scope.fill(self.likelihood, at) for at in (self.best_under_null, self.best)
        )
        # At the overall maximum the data are possible, so its indicators are 1.
        possible = (p for p in walk(bottom) if isinstance(p, Call) and p.function == "indicator")
        return top, folded(replace(bottom, dict.fromkeys(possible, ONE)))

    @cached_property
    def ratio(self) -> Node:
        return div(*self._heights())

    @cached_property
    def statistic(self) -> Node:
        if self.numbers.missing(self.ratio):
            return self.formula
        return inexact(max(-2 * mp.log(self.numbers.value(self.ratio)), mp.zero))

    @cached_property
    def formula(self) -> Node:
        terms: dict[Expr, Expr] = merged(
            (S.One, -2 * exponent) if base == E else (log(tidy(to_sympy(base))), -2 * exponent)
            for base, exponent in powers_in(self.ratio)
        )
        return self.scope.tree(Add(*(simplest(factor) * part for part, factor in terms.items())))

    @cached_property
    def positive(self) -> list[Compare]:
        """What the formula's logarithms need."""
        logs = (p for p in walk(self.formula) if isinstance(p, Call) and p.function == "log")
        return self.scope.in_doubt(compare(part.arguments[0], ">", ZERO) for part in logs) or []

    @property
    def is_regular(self) -> bool:
        continuous = not any(self.scope.ranges[name].discrete for name in self.unknowns)
        return continuous and all(
            is_regular(v, u) for v in self.model.observed for u in self.unknowns
        )

    @property
    def law(self) -> Law:
        return Law("ChiSquared", (number(self.degrees),), ("",))

    def _chi_squared(self, low: Node = ZERO) -> Measure:
        if not self.is_regular:
            raise NoAnswer(
                "The chi-squared approximation needs a continuous parameter and a support that"
                " is free of it, so there is no p-value from it here."
            )
        member, letter = member_of(self.law), Name("x")
        return Measure(member.density(letter), letter, member.support._replace(low=low))

    @cached_property
    def p_value(self) -> Node:
        self._chi_squared()
        if self.numbers.missing(self.statistic):
            return sub(ONE, call("cdf", self.law, self.statistic))
        with numerically("The p-value"):
            return (
                ZERO
                if self.statistic == INFINITY
                else inexact(self._chi_squared(self.statistic).total)
            )

    def critical_value(self, level: Node) -> Node:
        with numerically("The critical value"):
            return inexact(self._chi_squared().quantile(1 - self.numbers.value(level)))
