"""Two observations of a sample under the marginal distribution, where they share the unknown."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from derive.errors import NoAnswer
from derive.inference.beliefs import apart, prior_parts
from derive.inference.moments import Moment
from derive.inference.observations import one_more, own_names, renamed
from derive.inference.particular import particular
from derive.inference.parts import inside
from derive.inference.predictive import Forecast, density_in, joint
from derive.inference.results import Numbers
from derive.inference.scope import scope_of
from derive.inference.solution import Solution
from derive.model.model import Model, Variable
from derive.model.points import random_points
from derive.model.values import Values
from derive.notation.build import div, mul
from derive.notation.support import COUNT
from derive.notation.tree import ONE, TWO, ZERO, Name, Node, names
from derive.numerics.evaluate import Undefined, evaluate
from derive.numerics.precise import Real

_DISTINCT = 1e-7
"""A relative difference that quadrature cannot have made."""


def before_the_data(model: Model, variable: Variable) -> Model:
    """The model of one sample, with only the values of the constants that its members share."""
    constants = dict(model.constants)
    if variable.size is None:
        size = scope_of(model).free_name("n", "N")
        variable = renamed(variable, {variable.name: Name(variable.name.name, "i")})
        variable, constants[size] = variable._replace(size=size), COUNT
    sizes = {name for v in (variable, *model.observed) for name in names(v.size or ONE)}
    scalars = {k: v for k, v in model.values.scalars.items() if Name(k) in constants.keys() - sizes}
    index = variable.name.index
    kept = {name: allowed for name, allowed in constants.items() if name.index in ("", index)}
    return model._replace(
        observed=(variable._replace(event=None),), constants=kept, values=Values(scalars)
    )


class Pair:
    def __init__(self, model: Model) -> None:
        self.solution = solution = Solution(model)
        (variable,), scope = model.observed, apart(solution.scope)
        own = own_names(model, variable)
        self.are_alike = len(own) == 1
        self.variables = [
            one_more(variable, {name: Name(name.name, k) for name in own}, scope) for k in "12"
        ]
        self.numbers = Numbers(model.values, apart(scope))
        try:
            self.belief = prior_parts(solution.general, self.numbers)
        except NoAnswer as reason:
            raise NoAnswer(f"{reason.message} So there is no marginal distribution.") from None
        self.first, self.second = (Forecast(self.belief, v) for v in self.variables)
        self.joint = joint(self.belief, self.variables, [v.name for v in self.variables])

    @cached_property
    def density(self) -> Node:
        return density_in(self.joint)

    @cached_property
    def covariance(self) -> Moment:
        tower = self.first.tower
        means = [tower.given(variable, "mean") for variable in self.variables]
        found = tower.covariance(means[0].value, means[1].value)
        return tower.finished(found.value, *means, found)

    def at(self, value: Node) -> tuple[Node, Node]:
        """Where both have one value: their joint density, and the product of their own."""
        found = particular(joint(self.belief, self.variables, [value, value]), self.numbers)
        both = inside(self.first.support, value, found.marginal, self.numbers)
        return both, mul(self.first.at(value), self.second.at(value))

    @cached_property
    def witness(self) -> Node | None:
        """A simple value at which the numbers given show the two to be dependent."""
        if set(self.numbers.missing(self.density)) - {v.name for v in self.variables}:
            return None
        for value in (ONE, ZERO, TWO, div(ONE, TWO)):
            try:
                if _differ(*map(self.numbers.value, self.at(value))):
                    return value
            except (NoAnswer, Undefined):
                continue
        return None

    @cached_property
    def are_independent(self) -> bool | None:
        """None where no point tried tells them apart from independent ones."""
        if len(self.belief.points) == len(self.belief.parts) == 1:
            return True
        return False if self.witness or any(self._trials()) else None

    def _trials(self) -> Iterator[bool]:
        model = self.solution.model
        sides = [self.joint.marginal, mul(self.first.joint.marginal, self.second.joint.marginal)]
        for point in islice(random_points(model, kept=model.values.point()), 3):
            try:
                yield _differ(*(evaluate(self.numbers.put_in(side), point) for side in sides))
            except Undefined:
                continue


def _differ(one: Real, other: Real) -> bool:
    return bool(abs(one - other) > _DISTINCT * abs(other))
