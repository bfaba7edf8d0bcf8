"""Expectations over one observation, with the unknown held fixed."""

from collections.abc import Mapping
from functools import cached_property

import sympy
from sympy import Add, Expr, S

from derive.algebra.collect import collect
from derive.algebra.convert import to_sympy
from derive.algebra.order import Role
from derive.algebra.scope import Scope
from derive.algebra.symbols import symbol_for
from derive.algebra.terms import terms_in
from derive.families.member import Member
from derive.families.wrappers import Table
from derive.inference import moments
from derive.inference.densities import density_of, support_of
from derive.inference.normalise import Normalised, is_elementary, normalise
from derive.model.model import Variable
from derive.notation.build import power
from derive.notation.support import POSITIVE
from derive.notation.tree import Compare


class Sampling:
    """One observed variable's distribution. `conditions` gathers what its moments need."""

    def __init__(self, variable: Variable, scope: Scope) -> None:
        self.variable, self.support = variable, support_of(variable.source)
        self.letter = scope.free_name("z")
        self.scope = scope.with_name(self.letter, Role.DATA, self.support)
        self.conditions: list[Compare] = []

    def terms(self, expr: Expr) -> dict[Expr, Expr]:
        """Each function of the observation in an expression, to its coefficient."""
        renamed = expr.xreplace({symbol_for(self.variable.name): symbol_for(self.letter)})
        return terms_in(renamed, self.letter, self.scope)

    def expected(self, expr: Expr, known: Mapping[Expr, Expr] = {}) -> Expr | None:
        """None where no closed form is found. `known` holds some functions' expectations."""
        source = self.variable.source
        if isinstance(source, Table):
            symbol = symbol_for(self.variable.name)
            pairs = zip(source.values, source.probabilities, strict=True)
            return Add(*(expr.xreplace({symbol: to_sympy(v)}) * to_sympy(p) for v, p in pairs))
        total = S.Zero
        for basis, coefficient in self.terms(expr).items():
            mean = known[basis] if basis in known else self._of_function(basis)
            if mean is None:
                return None
            total += coefficient * mean
        return total

    def _of_function(self, basis: Expr) -> Expr | None:
        symbol, source = symbol_for(self.letter), self.variable.source
        if basis == 1:
            return S.One
        if basis in (symbol, symbol**2) and isinstance(source, Member):
            mean = self._value(moments.of_member(source, "mean", self.scope))
            if basis == symbol or mean is None:
                return mean
            variance = self._value(moments.of_member(source, "variance", self.scope))
            return None if variance is None else variance + mean**2
        if self._density.route is None:
            return None
        base, order = basis.as_base_exp()
        if isinstance(base, sympy.log) and order in (1, 2):
            return self._of_logarithm(base.args[0], order)
        return self._value(moments.expectation(self.scope.tree(basis), self._density, self.scope))

    def _of_logarithm(self, inside: Expr, order: int) -> Expr | None:
        """E[(log b)^k] is the kth derivative of E[b^s] at s = 0."""
        letter = self.scope.free_name("s'")
        scope = self.scope.with_name(letter, Role.PRIOR, POSITIVE)
        moment = moments.expectation(power(scope.tree(inside), letter), self._density, scope)
        value = self._value(moment._replace(conditions=()))
        if value is None or any(letter in getattr(s, "names", ()) for s in value.free_symbols):
            return None
        return value.diff(symbol_for(letter), order).xreplace({symbol_for(letter): S.Zero})

    def _value(self, moment: moments.Moment | None) -> Expr | None:
        if moment is None or not is_elementary(moment.value):
            return None
        self.conditions += moment.conditions
        return to_sympy(self.scope.unfold(moment.value))

    @cached_property
    def _density(self) -> Normalised:
        density = density_of(self.variable.source, self.letter, self.scope)
        return normalise(collect(density, self.letter, self.scope).kernel, self.support, self.scope)
