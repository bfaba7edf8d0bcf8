"""The distribution of one new observation: Bayes' rule again, with the posterior as the prior."""

from functools import cached_property

from sympy import Expr

from derive.algebra.collect import collect
from derive.algebra.order import Role
from derive.algebra.squares import completed
from derive.inference.densities import support_of
from derive.inference.distribution import Distribution, at_value
from derive.inference.likelihood import Observation, likelihood_of, observe
from derive.inference.normalise import normalise
from derive.inference.particular import particular
from derive.inference.parts import Part, Parts, inside
from derive.inference.prior import Piece, point_mass
from derive.inference.results import Numbers
from derive.inference.solution import Solution
from derive.inference.update import update
from derive.model.model import Variable
from derive.notation.build import fill
from derive.notation.support import REAL
from derive.notation.tree import ONE, ZERO, Compare, Name, Node, holds


def new_observation(name: Name) -> Name:
    return Name(f"tilde({name.name})")


class Predictive(Distribution):
    """Constants that change with the observation take a new name too: `tilde(t)` for `t_i`."""

    def __init__(self, solution: Solution, variable: Variable) -> None:
        self._solution, self._variable = solution, variable
        self._unknown, self._name = solution.prior.name, new_observation(variable.name)
        self._renamed: dict[Name, Node] = {}
        scope = solution.scope
        for name, allowed in solution.model.constants.items():
            if name.index and name.index == variable.name.index:
                self._renamed[name] = new_observation(name)
                scope = scope.with_name(new_observation(name), Role.LIKELIHOOD, allowed)
        own = support_of(variable.source).with_ends(lambda end: fill(end, self._renamed))
        self._support = own._replace(
            low=REAL.low if holds(own.low, self._unknown) else own.low,
            high=REAL.high if holds(own.high, self._unknown) else own.high,
        )
        self._scope = scope.with_name(self._name, Role.DATA, own)
        self._numbers = Numbers(solution.model.values, self._scope)

    def pdf(self, value: object) -> Expr:
        return at_value(value, self._density_inside, self._numbers)

    def _density_inside(self, at: Node) -> Node:
        if inside(self._support, at, ONE, self._numbers) == ZERO:
            return ZERO
        return inside(self._support, at, self._density(at), self._numbers)

    def _density(self, at: Node) -> Node:
        observation = observe(self._variable, self._unknown, self._scope, at)
        observation = Observation(
            fill(observation.density, self._renamed),
            tuple(
                Compare(tuple(fill(side, self._renamed) for side in c.operands), c.relations)
                for c in observation.inequalities
            ),
        )
        likelihood = likelihood_of([observation], self._unknown, self._scope)
        pieces = [
            point_mass(weight, what)
            if isinstance(what, Node)
            else Piece(weight, what.density, what.support, what.member)
            for weight, what in self._solution.parts.parts
        ]
        return particular(
            update(pieces, likelihood, self._unknown, self._scope), self._numbers
        ).marginal

    @cached_property
    def parts(self) -> Parts:  # type: ignore[override]
        density = self._numbers.put_in(self._density(self._name))
        support = self._support.with_ends(self._numbers.put_in)
        scope = self._scope.with_name(self._name, Role.UNKNOWN, support)
        (_, kernel), _ = completed(collect(density, self._name, scope), scope)
        return Parts(
            self._name,
            [Part(ONE, normalise(kernel, support, scope))],
            Numbers(self._numbers.values, scope),
        )

    @cached_property
    def family(self) -> str | None:  # type: ignore[override]
        member = self.parts.only.whole_member if self.parts.only else None
        return member.family.name if member else None
