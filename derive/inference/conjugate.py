"""A conjugate prior: the likelihood's kernel, with a hyperparameter for each statistic."""

from functools import cached_property
from typing import NamedTuple

from sympy import Expr

from derive.algebra.bounds import intersection
from derive.algebra.kernel import Factored, Kernel, merged
from derive.algebra.order import Role, looks_negative
from derive.algebra.product import Product
from derive.algebra.squares import completed
from derive.algebra.symbols import names_in, symbol_for
from derive.errors import ModelError, NoAnswer
from derive.families.member import Member
from derive.families.wrappers import Custom, Flat
from derive.inference.likelihood import likelihood_of, observe
from derive.inference.normalise import Normalised, normalise
from derive.inference.prior import Piece
from derive.inference.scope import scope_of
from derive.inference.update import update
from derive.model.model import Model
from derive.notation.build import add, call
from derive.notation.plain import plain
from derive.notation.support import POSITIVE, REAL, Support
from derive.notation.tree import INFINITY, MINUS_INFINITY, ONE, Name, Node

_LETTERS = ("a", "b", "c", "d", "g", "h", "k", "r", "s")
_USUAL_LETTERS = {
    "mean": ("mu_0", "m_0"),
    "location": ("mu_0", "m_0"),
    "var": ("v_0", "w_0"),
    "concentration": ("kappa_0", "k_0"),
}


class Hyperparameter(NamedTuple):
    name: Name
    statistic: Node
    updated: Node


class Usual(NamedTuple):
    """The family in its own parameters, before the data and after."""

    meanings: dict[Name, Node]
    prior: Member
    posterior: Member | None


class Conjugate:
    def __init__(self, model: Model) -> None:
        variable, *others = model.unknowns
        if others or not isinstance(variable.source, Flat):
            raise ModelError(
                "To find a conjugate prior, give only the likelihood, and leave out the prior of "
                f"{plain(variable.name)}."
            )
        self.unknown, self.range, self.scope = (
            variable.name,
            variable.source.support,
            scope_of(model),
        )
        observations = [observe(v, self.unknown, self.scope) for v in model.observed]
        self.likelihood = likelihood_of(observations, self.unknown, self.scope)
        self.hyperparameters: list[Hyperparameter] = []
        self.kernel = self._with_hyperparameters(self._terms(model))
        self.support = self._with_free_ends()
        self.normalised = self._normalised()
        prior = Custom(self.kernel.tree(self.scope), self.unknown, self.support, normalised=False)
        added = {name: self.scope.ranges[name] for name, *_ in self.hyperparameters}
        self.model = model._replace(
            unknowns=(variable._replace(source=prior),), constants={**model.constants, **added}
        )

    def _terms(self, model: Model) -> Kernel:
        """The likelihood's kernel with its squares opened, if the data are only in coefficients."""
        kernel = self.likelihood.collected.kernel
        terms = list(kernel.exponent.items())
        for weight, target, slope, basis in kernel.squares:
            terms += [(basis, weight * target * slope), (basis**2, -weight * slope**2 / 2)]
        data = {variable.name for variable in model.observed}
        functions = [*kernel.powers, *(basis for basis, _ in terms)]
        mixed = [f for f in functions if any(data & names_in(s) for s in f.free_symbols)]
        if stuck := [*kernel.others, *map(self.scope.tree, mixed)]:
            raise NoAnswer(
                f"derive finds no sufficient statistic of fixed size for {plain(self.unknown)}:"
                f" `{plain(stuck[0])}` does not split into functions of the data and of"
                f" {plain(self.unknown)}. So it finds no conjugate family with finitely many"
                " hyperparameters. Any prior can still be used, with a numerical posterior."
            )
        return Kernel(self.unknown, kernel.powers, merged(terms))

    def _with_hyperparameters(self, kernel: Kernel) -> Kernel:
        symbol = symbol_for(self.unknown)
        powers = sorted(kernel.powers.items(), key=lambda pair: pair[0] != symbol)
        squared = [square.basis**2 for square in self.likelihood.collected.kernel.squares]
        return Kernel(
            self.unknown,
            {base: self._in_place_of(exponent) for base, exponent in powers},
            {b: self._in_place_of(value, b in squared) for b, value in kernel.exponent.items()},
        )

    def _in_place_of(self, coefficient: Expr, is_weight: bool = False) -> Expr:
        signs = self.scope.signs
        is_negative = signs.not_negative(-coefficient) or (
            looks_negative(coefficient) and not signs.not_negative(coefficient)
        )
        sign = -1 if is_negative else 1
        name = self._new(_LETTERS, POSITIVE if is_weight else REAL)
        statistic = self.scope.tree(sign * coefficient)
        self.hyperparameters.append(Hyperparameter(name, statistic, add(name, statistic)))
        return sign * symbol_for(name)

    def _with_free_ends(self) -> Support:
        """A hyperparameter for each end that the data set."""
        bounds, ends = self.likelihood.bounds, list[Node]()
        inside = self.range._replace(low_closed=False, high_closed=False)
        for end, extreme in ((bounds.low, "max"), (bounds.high, "min")):
            if end in (INFINITY, MINUS_INFINITY):
                ends.append(end)
                continue
            ends.append(name := self._new(_LETTERS, inside))
            self.hyperparameters.append(Hyperparameter(name, end, call(extreme, name, end)))
        self.bounds = bounds._replace(low=ends[0], high=ends[1])
        return intersection([self.bounds, self.range], self.scope)

    def _new(self, letters: tuple[str, ...], allowed: Support) -> Name:
        name = self.scope.free_name(*letters)
        self.scope = self.scope.with_name(name, Role.PRIOR, allowed)
        return name

    def _normalised(self) -> Normalised:
        scope = self.scope.with_name(self.unknown, Role.UNKNOWN, self.support)
        kernel = completed(Factored(Product.of([]), self.kernel), scope)[0].kernel
        self.scope = scope.with_name(self.unknown, Role.UNKNOWN, self.range)
        return normalise(kernel, self.support, scope)

    @property
    def conditions(self) -> list[Node]:
        """What the hyperparameters must satisfy for the family to be the one named."""
        own = (self.scope.ranges[name].condition(name) for name, *_ in self.hyperparameters)
        return [*filter(None, own), *map(self.scope.unfold, self.normalised.conditions)]

    @cached_property
    def usual(self) -> Usual | None:
        if not (member := self.normalised.whole_member):
            return None
        letters = {
            key: self._new(_USUAL_LETTERS.get(key, ("alpha", "beta", "gamma", "delta")), allowed)
            for key, allowed in member.form.parameters.items()
        }
        prior = member._replace(arguments=letters)
        piece = Piece(ONE, prior.density(self.unknown), prior.support, prior)
        scope = self.scope.with_name(self.unknown, Role.UNKNOWN, prior.support)
        updated = update([piece], self.likelihood, self.unknown, scope).only
        meanings = {letters[key]: scope.unfold(value) for key, value in member.arguments.items()}
        return Usual(meanings, prior, updated.normalised.whole_member if updated else None)
