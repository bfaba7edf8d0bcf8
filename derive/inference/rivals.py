"""Two priors on the same data, and the Bayes factor between them."""

from copy import copy

from derive.errors import DataError, NoAnswer
from derive.inference.beliefs import prior_parts
from derive.inference.solution import Solution
from derive.inference.update import Posterior
from derive.model.model import Model
from derive.model.values import with_scalars
from derive.notation.build import add, div, mul
from derive.notation.tree import ONE, Node


class Rivals:
    def __init__(self, first: Solution, second: Solution) -> None:
        self.solutions = first, second
        one, other = first.model, second.model
        scalars = {k: v for k, v in one.values.scalars.items() if other.values.scalars.get(k) == v}
        self._own = [
            {k: v for k, v in model.values.scalars.items() if k not in scalars}
            for model in (one, other)
        ]
        self._require_the_same_data()
        values = copy(one.values)
        values.scalars = scalars
        self.model: Model = one._replace(
            constants={**other.constants, **one.constants},
            conditions=(*one.conditions, *other.conditions),
            values=values,
        )
        """With the constants of both, and the values that they share."""

    def _require_the_same_data(self) -> None:
        first, second = (
            (
                s.prior.name,
                [v.name for v in s.model.observed],
                self.written(k, s.general.likelihood.product),
                s.model.values.columns,
                s.model.values.summaries,
            )
            for k, s in enumerate(self.solutions)
        )
        if first != second:
            raise DataError(
                "The two priors must have the same unknown, likelihood and data. Put those in the"
                " model, and give each prior only its own statement and constants."
            )

    def written(self, side: int, formula: Node) -> Node:
        """With the values that only this side has, since the other may use the same letters."""
        return with_scalars(self.solutions[side].scope.unfold(formula), self._own[side])

    def require_proper_priors(self) -> None:
        for place, solution in zip(("first", "second"), self.solutions, strict=True):
            try:
                prior_parts(solution.general, solution.numbers)
            except NoAnswer as reason:
                raise NoAnswer(
                    f"There is no Bayes factor, because of the {place} prior. {reason.message} Any"
                    " multiple of it gives the same posterior, but multiplies the factor too."
                ) from None

    def common(self, at_values: bool = False) -> Node:
        """The factor of m(x) in the data alone, if both sides have set apart the same one."""
        first, second = (self.written(k, self._posterior(k, at_values).common) for k in (0, 1))
        return first if first == second else ONE

    def evidence(self, side: int, at_values: bool = False) -> Node:
        """m(x) without the common factor, which summaries may not fix."""
        self.require_proper_priors()
        own = self._posterior(side, at_values)
        rest = own.common if self.common(at_values) == ONE else ONE
        return self.written(side, mul(rest, add(*own.shares)))

    def _posterior(self, side: int, at_values: bool) -> Posterior:
        return self.solutions[side].particular if at_values else self.solutions[side].general

    @property
    def factor(self) -> Node:
        return div(self.evidence(0, at_values=True), self.evidence(1, at_values=True))
