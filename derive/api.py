"""What users call."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from sympy import Expr

from derive.errors import DeriveError, NoAnswer
from derive.inference.distribution import Distribution
from derive.inference.solution import Solution
from derive.lesson.posterior import METHODS, posterior_lesson
from derive.lesson.steps import Lesson
from derive.model.model import Model
from derive.model.read import read_model
from derive.render.formats import render

if TYPE_CHECKING:
    from derive.verify.steps import Verification


class Derivation:
    """A solved model. Its steps are written only when they are asked for."""

    def __init__(self, model: Model, method: str) -> None:
        self.model, self.method = model, method
        self._solution = Solution(model)

    def __repr__(self) -> str:
        return f"<derivation of {self.posterior!r}>"

    @property
    def posterior(self) -> Distribution:
        return self._solution.posterior

    @cached_property
    def marginal(self) -> Expr:
        """m(x), the density of the data with the unknown integrated out."""
        return self._solution.numbers.result(self._solution.marginal)

    @cached_property
    def predictive(self) -> Distribution:
        """The distribution of one new observation."""
        first, *more = self.model.observed
        if more:
            raise NoAnswer(
                "The model has several observed variables. Say which the new observation is of:"
                f" predictive_of({first.name.name!r})."
            )
        return self.predictive_of(first.name.name)

    def predictive_of(self, name: str) -> Distribution:
        from derive.inference.predictive import Predictive

        observed = {variable.name.name: variable for variable in self.model.observed}
        if name not in observed:
            raise NoAnswer(f"{name} is not observed. Choose from {', '.join(observed)}.")
        return Predictive(self._solution, observed[name])

    @cached_property
    def lesson(self) -> Lesson:
        return posterior_lesson(self._solution, self.method)

    def latex(self) -> str:
        """The derivation, as a fragment to `\\input`."""
        return self.render("latex")

    def render(self, format: str) -> str:
        return render(self.lesson, format)

    def verify(self) -> "Verification":
        """Check every step numerically, by a route that shares no algebra with the engine."""
        from derive.verify.steps import verify

        return verify(self.lesson, self.model)


def solve(
    model: str,
    values: Mapping[str, object] | None = None,
    *,
    method: str = "marginal",
    parameter: str | None = None,
    convention: str | None = None,
) -> Derivation:
    """Derive the posterior of a model, given as statements or by name."""
    if method not in METHODS:
        raise DeriveError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    return Derivation(read_model(model, values, convention), method)
