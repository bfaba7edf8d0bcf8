"""The classical estimators: maximum likelihood, moments, and the best unbiased."""

from functools import cached_property

from derive.algebra.convert import to_sympy
from derive.api.asking import Asked
from derive.api.estimates import Estimate
from derive.errors import NoAnswer
from derive.inference import unbiased
from derive.inference.cramer_rao import bound
from derive.inference.matching_moments import by_moments
from derive.inference.maximum import estimates, in_turn
from derive.lesson import classical, maximum
from derive.lesson.steps import Block, Section
from derive.lesson.writing import chain, defined, equals, say
from derive.notation.build import fill
from derive.notation.plain import plain
from derive.notation.tree import Name, Node


class _PluggedIn(Estimate):
    """The target at the unknowns' own estimates."""

    @property
    def hats(self) -> dict[Name, Name]:
        return {unknown: self.hat(unknown) for unknown in self.unknowns}

    def _plugging_in(self, reason: str) -> list[Block]:
        if self.target in self.unknowns or self.formula is None:
            return []
        lines = defined(fill(self.target, self.hats)), equals(self.formula)
        return [say(reason, self.target), chain(self.name, *lines)]


class MaximumLikelihood(_PluggedIn):
    title, mark = "maximum likelihood estimator", "MLE"

    def __init__(self, question: Asked, target: Node) -> None:
        super().__init__(question, target)
        self._maxima = in_turn(self.observations, self.unknowns, self.scope)

    @cached_property
    def formula(self) -> Node | None:
        return self.scope.tidied(self.at_the_data) if all(s.value for s in self._maxima) else None

    @cached_property
    def at_the_data(self) -> Node:
        return self.scope.fill(self.target, estimates(self._maxima, self.numbers))

    def sections(self) -> list[Section]:
        blocks = maximum.steps(self._maxima, self.hats, self.scope)
        if self.formula is None:
            blocks.append(
                chain(
                    self.name, defined(fill(self.target, {self.unknowns[0]: self.cast.most_likely}))
                )
            )
        blocks += self._plugging_in("By invariance, the maximum likelihood estimator of {} is")
        return [Section("Maximum likelihood", tuple(blocks))]


class Moments(_PluggedIn):
    title, mark = "method of moments estimator", "MM"

    def __init__(self, question: Asked, target: Node) -> None:
        super().__init__(question, target)
        self._found = by_moments(self.model, self.scope)

    @cached_property
    def formula(self) -> Node:
        found = {name: self.scope.tree(value) for name, value in self._found.estimates.items()}
        return self.scope.tidied(fill(self.target, found))

    @property
    def at_the_data(self) -> Node:
        return self.formula

    def sections(self) -> list[Section]:
        section = classical.by_moments(self._found, self.hats, self.scope)
        more = self._plugging_in("Putting this into {} gives")
        return [section._replace(blocks=(*section.blocks, *more))]


class BestUnbiased(Estimate):
    title, mark = "best unbiased estimator", "U"
    is_unbiased = True

    def __init__(self, question: Asked, target: Node) -> None:
        super().__init__(question, target)
        if len(self.unknowns) > 1:
            raise NoAnswer("The best unbiased estimator is derived for one unknown at a time.")
        aim, unknown = to_sympy(target), self.unknowns[0]
        self._bound = bound(self.model, self.cast.sampled, aim, self.scope)
        self._way: unbiased.Corrected | unbiased.Shifts | None = None
        if unbiased.is_complete(self.sample, unknown):
            self._way = unbiased.by_correcting(aim, self.sample, unknown)
            self._way = self._way or unbiased.by_shifting(aim, self.sample, unknown)
        self.provided = self._way.conditions if self._way else ()

    @cached_property
    def formula(self) -> Node | None:
        if self._bound and self._bound.estimator is not None:
            return self.scope.tree(self._bound.estimator)
        return unbiased.in_the_data(self._way, self.sample) if self._way else None

    @property
    def at_the_data(self) -> Node:
        if self.formula is None:
            raise NoAnswer(
                f"We find no best unbiased estimator of {plain(self.target)}. There may be none."
            )
        needs = (
            self._way.conditions
            if self._way and not (self._bound and self._bound.estimator)
            else ()
        )
        for condition in needs:
            if self.numbers.holds(condition) is False:
                raise NoAnswer(f"This estimator needs {plain(condition)}.")
        return self.formula

    def sections(self) -> list[Section]:
        found = classical.bound(self._bound, self.target, self.cast)
        if self._way and self.formula:
            found.append(classical.complete_statistic(self.sample, self.cast))
            return [
                *found,
                classical.unbiased(
                    self._way, self.name, self.target, self.formula, self.sample, self.cast
                ),
            ]
        blocks: list[Block] = [
            say(
                "We find no unbiased function of a complete sufficient statistic for {}. There"
                " may be none.",
                self.target,
            )
        ]
        if self.formula:
            blocks = [
                say("Since it attains the bound, the estimator is"),
                chain(self.name, defined(self.formula)),
            ]
        return [*found, Section("The best unbiased estimator", tuple(blocks))]
