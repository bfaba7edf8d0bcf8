"""The distributions of a model with vectors, as users ask of them."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import sympy

from derive.errors import DataError, NoAnswer
from derive.families.vectors.family import Domain, VectorMember
from derive.inference.distribution import Distribution
from derive.inference.results import inexact
from derive.inference.vectors.displaying import displayed
from derive.inference.vectors.results import Results
from derive.model.vectors.checks import fault
from derive.model.vectors.values import bound, nested
from derive.notation.build import mul
from derive.notation.plain import plain
from derive.notation.tree import Name, Node
from derive.numerics.precise import Undefined, real


def density_at(density: Node, points: Mapping[Name, object], results: Results) -> Any:
    """At numbers, where it is 0 outside a name's domain, or at SymPy expressions."""
    model = results.model
    symbols = {n.name: v for n, v in points.items() if getattr(v, "free_symbols", None)}
    numbers = {n.name: nested(v, n.name) for n, v in points.items() if n.name not in symbols}
    kept = {name: value for name, value in model.values.items() if Name(name) not in points}
    there = Results(bound(model._replace(values=kept), numbers), results.space)
    if any(fault(there.checker.values[name], model.domains[Name(name)]) for name in numbers):
        return sympy.S.Zero
    try:
        return there.result(density, symbols)
    except Undefined:
        raise NoAnswer("The density is not finite at this point.") from None


class VectorDistribution:
    """Results are SymPy matrices or matrix expressions, and numbers for a number.

    The variance of a vector is its covariance matrix; of a matrix, the variance of each entry.
    """

    def __init__(self, member: VectorMember, variable: Name, results: Results) -> None:
        self.member, self.variable, self.results = member, variable, results
        self.family = member.name

    def __repr__(self) -> str:
        return plain(self.member.member.law)

    def _repr_latex_(self) -> str:
        return displayed({self.variable: self.member}, self.results)

    @cached_property
    def parameters(self) -> dict[str, Any]:
        return {key: self.results.result(value) for key, value in self.member.arguments.items()}

    @cached_property
    def mean(self) -> Any:
        return self._moment("mean")

    @cached_property
    def variance(self) -> Any:
        return self._moment("variance")

    @cached_property
    def mode(self) -> Any:
        return self._moment("mode")

    def _moment(self, which: str) -> Any:
        moment = self.member.moment(which)
        assert moment
        if moment.condition and self.results.holds(moment.condition) is False:
            raise NoAnswer(
                f"The {which} of {self.variable.name} does not exist: for {self!r} that needs"
                f" {plain(moment.condition)}."
            )
        return self.results.result(moment.value)

    def pdf(self, value: object) -> Any:
        """0 outside the support."""
        return density_at(self.member.density(self.variable), {self.variable: value}, self.results)

    def cdf(self, value: object) -> Any:
        return self._as_scalar.cdf(value)

    def quantile(self, level: object) -> Any:
        return self._as_scalar.quantile(level)

    @cached_property
    def _as_scalar(self) -> Distribution:
        from derive.inference.vectors.scalars import distribution_of

        if self.member.kind.domain is not Domain.POSITIVE:
            raise NoAnswer(f"{self.variable.name} is not one number, so it has no cdf or quantile.")
        if missing := self.results.missing(self.member.member.law):
            raise NoAnswer(f"This needs a value for {', '.join(name.name for name in missing)}.")
        evaluate = self.results.checker.evaluate
        numbers = {key: inexact(real(evaluate(v))) for key, v in self.member.arguments.items()}
        return distribution_of(self.member.with_arguments(numbers).member, self.variable)


class VectorJoint:
    """The posterior of several unknowns: each one's law given those after it."""

    family = None

    def __init__(self, members: Mapping[Name, VectorMember], results: Results) -> None:
        self.members, self.results = members, results

    def __repr__(self) -> str:
        return "; ".join(f"{n.name} ~ {plain(m.member.law)}" for n, m in self.members.items())

    def _repr_latex_(self) -> str:
        return displayed(self.members, self.results)

    def __getattr__(self, name: str) -> Any:
        if name not in ("mean", "variance", "mode", "cdf", "quantile"):
            raise AttributeError(name)
        choices = " or ".join(f"parameter={unknown.name!r}" for unknown in self.members)
        raise NoAnswer(f"The model has several unknowns. For the {name} of one, give {choices}.")

    def pdf(self, value: object) -> Any:
        """At a mapping from each unknown's name to its value."""
        wanted = [unknown.name for unknown in self.members]
        if not isinstance(value, Mapping) or set(value) != set(wanted):
            raise DataError(f"Give a dict with a value for each of {', '.join(wanted)}.")
        density = mul(*(member.density(name) for name, member in self.members.items()))
        return density_at(density, {name: value[name.name] for name in self.members}, self.results)
