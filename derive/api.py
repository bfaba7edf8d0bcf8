"""What users call."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from sympy import Expr

from derive.algebra.export import export
from derive.errors import DeriveError, NoAnswer
from derive.inference.distribution import Distribution
from derive.inference.results import Numbers
from derive.inference.solution import Solution
from derive.inference.totals import with_densities_checked
from derive.lesson.posterior import METHODS, posterior_lesson
from derive.lesson.steps import Lesson
from derive.model.functions import Densities
from derive.model.functions import Density as Density
from derive.model.model import Model
from derive.model.read import read_model
from derive.render.formats import render

if TYPE_CHECKING:
    from derive.model.from_files import Files
    from derive.verify.steps import Verification


class Result(ABC):
    """An answer, with the steps to it. They are written only when they are asked for."""

    model: Model
    """What the steps are verified against."""

    @property
    @abstractmethod
    def lesson(self) -> Lesson: ...

    def latex(self) -> str:
        """The derivation, as a fragment to `\\input`."""
        return self.render("latex")

    def render(self, format: str) -> str:
        return render(self.lesson, format)

    def verify(self) -> "Verification":
        """Check every step numerically, by a route that shares no algebra with the engine."""
        from derive.verify.steps import verify

        return verify(self.lesson, self.model)


class Derivation(Result):
    """A solved model."""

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


class ConjugatePrior(Result):
    """The family of priors that a likelihood leaves in the same form."""

    def __init__(self, likelihood: Model) -> None:
        from derive.inference.conjugate import Conjugate

        self._likelihood, self._found = likelihood, Conjugate(likelihood)
        self.model = self._found.model

    def __repr__(self) -> str:
        return f"<conjugate prior {self.family or self.kernel}>"

    @property
    def family(self) -> str | None:
        member = self._found.normalised.whole_member
        return member.family.name if member else None

    @property
    def kernel(self) -> Expr:
        """The prior up to a constant, on its support."""
        return export(self._found.kernel.tree(self._found.scope))

    @property
    def support(self) -> tuple[Expr, Expr]:
        return export(self._found.support.low), export(self._found.support.high)

    @property
    def updates(self) -> dict[str, Expr]:
        """What each hyperparameter of the kernel becomes, given the data."""
        numbers = Numbers(self.model.values, self._found.scope)
        return {name.name: numbers.result(new) for name, _, new in self._found.hyperparameters}

    @cached_property
    def lesson(self) -> Lesson:
        from derive.lesson.conjugate import conjugate_lesson

        return conjugate_lesson(self._found, self._likelihood)


def solve(
    model: str,
    values: Mapping[str, object] | None = None,
    *,
    data: "Files | None" = None,
    method: str = "marginal",
    parameter: str | None = None,
    convention: str | None = None,
    densities: Densities | None = None,
) -> Derivation:
    """Derive the posterior of a model, given as statements or by name."""
    if method not in METHODS:
        raise DeriveError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    read = read_model(model, values, convention, densities=densities, data=data)
    return Derivation(with_densities_checked(read), method)


def conjugate_prior(
    model: str,
    parameter: str | None = None,
    *,
    values: Mapping[str, object] | None = None,
    convention: str | None = None,
    densities: Densities | None = None,
) -> ConjugatePrior:
    """Derive the conjugate family of a likelihood, which is given with no prior."""
    named = () if parameter is None else (parameter,)
    read = read_model(model, values, convention, named, needs_prior=False, densities=densities)
    return ConjugatePrior(with_densities_checked(read))
