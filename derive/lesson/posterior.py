"""The whole derivation of a posterior, by the method asked for."""

from derive.inference.solution import Solution
from derive.lesson import estimator, marginal, numbers, pieces, proportional, sufficient
from derive.lesson.cast import Cast
from derive.lesson.opening import opening
from derive.lesson.steps import Lesson, Section

METHODS = {
    "marginal": marginal.sections,
    "proportional": proportional.sections,
    "sufficient": sufficient.sections,
}


def posterior_sections(cast: Cast, method: str, with_estimator: bool = True) -> list[Section]:
    sections = [opening(cast)]
    if updated := cast.general.only:
        sections += METHODS[method](cast, updated)
        return sections + (estimator.sections(cast, updated.normalised) if with_estimator else [])
    return sections + pieces.sections(cast, method)


def posterior_lesson(solution: Solution, method: str) -> Lesson:
    cast = Cast(solution)
    sections = posterior_sections(cast, method)
    if solution.model.values:
        sections.append(numbers.section(cast))
    provided = tuple(map(solution.scope.unfold, solution.general.conditions))
    return Lesson("The posterior distribution and the Bayes estimator", tuple(sections), provided)
