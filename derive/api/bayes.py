"""The Bayes estimator under a loss, its Bayes risk, and where it beats the MLE."""

import re
from contextlib import suppress
from functools import cached_property

from sympy import Expr

from derive.algebra.convert import to_sympy
from derive.api.asking import Asked, formula, with_constants
from derive.api.estimates import Estimate
from derive.errors import DeriveError, NoAnswer
from derive.inference.losses import Loss, bayes_estimator, over_the_prior
from derive.inference.maximum import maximum
from derive.inference.moments import Moment
from derive.inference.results import Numbers
from derive.inference.risk import Risk
from derive.inference.solution import Solution, parts_of
from derive.lesson import losses
from derive.lesson.cast import Cast
from derive.lesson.posterior import posterior_sections
from derive.lesson.steps import Section, Words
from derive.lesson.writing import words
from derive.model.values import Values
from derive.notation.build import fill, mul
from derive.notation.tree import ZERO, Node, names

_LOSSES = "squared, absolute, zero-one, weighted(w) or linex(c)"


def _loss(text: str, question: Asked) -> Loss:
    found = re.fullmatch(r"\s*([\w -]+?)\s*(?:\((.+)\))?\s*", str(text))
    kind = found[1].lower().replace("_", "-") if found else ""
    kind = {"0-1": "zero-one", "quadratic": "squared"}.get(kind, kind)
    if found and found[2] is None and kind in ("squared", "absolute", "zero-one"):
        return Loss(kind)
    if not (found and found[2] and kind in ("weighted", "linex")):
        raise DeriveError(f"There is no loss `{text}`. Choose from {_LOSSES}.")
    argument, model = formula(found[2], question.model), question.model
    barred = model.observed + (model.unknowns if kind == "linex" else ())
    if argument == ZERO or {v.name.name for v in barred} & {n.name for n in names(argument)}:
        need = (
            "a constant other than 0" if kind == "linex" else "a positive function of the unknown"
        )
        raise DeriveError(f"The argument of {kind} must be {need}.", argument.span)
    return Loss(kind, argument)


class Bayes(Estimate):
    title, mark = "Bayes estimator", "B"
    has_prior = True

    def __init__(self, question: Asked, target: Node, loss: str) -> None:
        self.loss = _loss(loss, question)
        super().__init__(
            question._replace(model=with_constants(question.model, self.loss.argument)), target
        )
        self._solution = Solution(self.model)
        self.scope, self.numbers = self._solution.scope, self._solution.numbers
        self.at_the_unknown = Numbers(question.values, self.scope)
        self._general = parts_of(self._solution.general, Numbers(Values(), self.scope))
        self.provided = tuple(map(self.scope.unfold, self._solution.general.conditions))
        if self.loss.kind == "weighted" and not self.scope.signs.not_negative(
            to_sympy(self.loss.argument)
        ):
            raise DeriveError(
                "The weight must be positive wherever the prior is.", self.loss.argument.span
            )

    @property
    def posed(self) -> Words:
        roles = {
            "weighted": " The loss is the squared error times {}.",
            "linex": " The LINEX loss has the constant {}.",
        }
        role = roles.get(self.loss.kind)
        return super().posed + (words(role, self.loss.argument) if role else ())

    @cached_property
    def cast(self) -> Cast:
        return Cast(self._solution)

    @cached_property
    def formula(self) -> Node | None:
        with suppress(NoAnswer):
            return bayes_estimator(self._general, self.target, self.loss)
        return None

    @cached_property
    def at_the_data(self) -> Node:
        return bayes_estimator(self._solution.parts, self.target, self.loss)

    @cached_property
    def _average_loss(self) -> Moment | None:
        if self.risk.mse is None or self.loss.kind not in ("squared", "weighted"):
            return None
        return over_the_prior(
            mul(self.loss.argument, self.scope.tree(self.risk.mse)), self._solution
        )

    @property
    def bayes_risk(self) -> Expr:
        """The expected loss, over the data and the prior."""
        if not self._solution.general.has_proper_prior:
            raise NoAnswer("The Bayes risk needs a proper prior.")
        if self._average_loss is None:
            raise NoAnswer(
                "We find no closed form for the Bayes risk under this loss; it may be infinite."
            )
        return self.numbers.result(self._average_loss.value)

    def first_sections(self) -> list[Section]:
        return posterior_sections(self.cast, "marginal", with_estimator=False)

    def sections(self) -> list[Section]:
        return [
            losses.section(
                self.loss, self.target, self.name, self.formula, self._general, self.cast
            )
        ]

    def risk_sections(self) -> list[Section]:
        found = super().risk_sections()
        if (
            self._solution.general.has_proper_prior
            and self._average_loss
            and self.risk.mse is not None
        ):
            found.append(
                losses.bayes_risk(
                    self.loss, self.name, self.target, self.risk, self._average_loss, self.cast
                )
            )
        if (rival := self._rival) and rival.mse is not None and self.risk.mse is not None:
            found.append(
                losses.against_the_mle(self.risk, rival, self.name, self.target, self.cast)
            )
        return found

    @cached_property
    def _rival(self) -> Risk | None:
        if self.risk.mse is None or self._solution.general.is_table:
            return None
        with suppress(NoAnswer):
            best = maximum(self.observations, self.unknowns[0], self.scope)
            if best.root is not None and best.value == self.scope.tree(best.root):
                return Risk(self.sample, fill(self.target, {best.unknown: best.value}), self.target)
        return None
