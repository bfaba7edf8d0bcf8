"""What every estimator has: a formula, its errors, and the steps to both."""

from abc import abstractmethod
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from sympy import Expr

from derive.api.asking import Asked, with_constants
from derive.api.result import Result
from derive.errors import NoAnswer
from derive.inference.likelihood import likelihood_of, observe
from derive.inference.results import Numbers
from derive.inference.risk import Risk
from derive.inference.scope import scope_of
from derive.inference.whole_sample import WholeSample
from derive.lesson import risk
from derive.lesson.cast import Letters
from derive.lesson.opening import opening
from derive.lesson.steps import Block, Lesson, Section, Words
from derive.lesson.writing import say, words
from derive.notation.plain import plain
from derive.notation.tree import Name, Node

if TYPE_CHECKING:
    from derive.verify.steps import Verification


class AboutATarget(Result):
    has_prior = False

    def __init__(self, question: Asked, target: Node) -> None:
        self.model, self.target = with_constants(question.model, target), target
        self.scope = scope_of(self.model)
        self.numbers = Numbers(self.model.values, self.scope)
        self.at_the_unknown = Numbers(question.values, self.scope)
        self.unknowns = [variable.name for variable in self.model.unknowns]
        self.observations = [observe(v, self.unknowns, self.scope) for v in self.model.observed]

    @cached_property
    def cast(self) -> Letters:
        likelihood = likelihood_of(self.observations, self.unknowns[0], self.scope)
        return Letters(self.model, self.scope, likelihood)

    @property
    def posed(self) -> Words:
        return words("We wish to estimate {}.", self.target)

    def givens(self) -> list[Block]:
        from derive.lesson.givens import givens

        return givens(self.model._replace(values=self.at_the_unknown.values), self.has_prior)

    def verify(self) -> "Verification":
        from derive.verify.steps import verify

        return verify(self.lesson, self.model._replace(values=self.at_the_unknown.values))


class Estimate(AboutATarget):
    title: str
    mark: str
    """The subscript on the estimator's hat."""
    provided: tuple[Node, ...] = ()
    is_unbiased = False

    def __repr__(self) -> str:
        return f"<{self.title} of {plain(self.target)}>"

    @property
    @abstractmethod
    def formula(self) -> Node | None:
        """The estimator for any data; None if it has no closed form."""

    @property
    @abstractmethod
    def at_the_data(self) -> Node: ...

    @abstractmethod
    def sections(self) -> list[Section]:
        """The steps, which define `name`."""

    def hat(self, node: Node) -> Name:
        letter = node if isinstance(node, Name) else self.scope.free_name("tau", "psi", "eta")
        return Name(f"hat({letter.name})_{self.mark}")

    @property
    def name(self) -> Name:
        return self.hat(self.target)

    @cached_property
    def estimator(self) -> Expr:
        return self.numbers.result(self.at_the_data)

    @cached_property
    def sample(self) -> WholeSample:
        return WholeSample(self.model, self.cast.sampled, self.scope)

    @cached_property
    def risk(self) -> Risk:
        return Risk(self.sample, self.formula, self.target, self.is_unbiased)

    @property
    def bias(self) -> Expr:
        return self._result(self.risk.bias, "bias")

    @property
    def variance(self) -> Expr:
        return self._result(self.risk.variance, "variance")

    @property
    def mse(self) -> Expr:
        return self._result(self.risk.mse, "mean squared error")

    @property
    def bayes_risk(self) -> Expr:
        raise NoAnswer('The Bayes risk averages over a prior. Give one, and use method="bayes".')

    def _result(self, value: Expr | None, what: str) -> Expr:
        if value is None:
            raise NoAnswer(
                f"We find no closed form for this estimator's {what}; it may be infinite."
            )
        for condition in self.sample.conditions:
            if self.at_the_unknown.holds(condition) is False:
                raise NoAnswer(f"The formula for this estimator's {what} needs {plain(condition)}.")
        return self.at_the_unknown.result(self.scope.tree(value))

    def risk_sections(self) -> list[Section]:
        if self.formula is None:
            return []
        title = f"The error of the {self.title}"
        return [risk.section(self.risk, self.name, self.target, self.model, title)]

    def figures(self) -> list[tuple[Node, Node]]:
        """What the closing section works out."""
        found: list[tuple[Node, Node]] = []
        with suppress(NoAnswer):
            found.append((self.name, self.at_the_data))
        if self.risk.mse is not None and all(
            map(self.at_the_unknown.holds, self.sample.conditions)
        ):
            error = risk.squared_error(self.name, self.target, tuple(self.unknowns))
            found.append((error, self.scope.tree(self.risk.mse)))
        return found

    def _no_figure(self) -> list[Section]:
        try:
            _ = self.at_the_data
        except NoAnswer as reason:
            if self.model.values:
                return [Section("At the values given", (say("{}", reason.message),))]
        return []

    def first_sections(self) -> list[Section]:
        return [opening(self.cast)]

    @cached_property
    def lesson(self) -> Lesson:
        sections = [*self.first_sections(), *self.sections(), *self.risk_sections()]
        sections += risk.at_the_values(self.figures(), self.at_the_unknown) or self._no_figure()
        return Lesson(f"The {self.title}", tuple(sections), self.provided)
