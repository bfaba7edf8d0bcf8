"""A result's lesson as a teacher wants it. Each choice loads its code only when it is made."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from derive.errors import DeriveError
from derive.render.formats import format_named

if TYPE_CHECKING:
    from derive.api.result import Result
    from derive.lesson.steps import Lesson

DETAILS = ("full", "brief", "results", "none")


class Presentation(NamedTuple):
    detail: str = "full"
    exercise: bool = False
    plot: bool = False
    reveal: bool = False

    def check(self, format: str, to_a_file: bool) -> None:
        if self.detail not in DETAILS:
            raise DeriveError(
                f"There is no detail {self.detail!r}. Choose from {', '.join(DETAILS)}."
            )
        if self.detail == "none" and not self.exercise:
            raise DeriveError("With the detail `none`, only a problem is left. Add --exercise.")
        if self.reveal and format != "beamer":
            raise DeriveError("Only slides are revealed line by line. Add --format beamer.")
        if self.plot and format_named(format).picture == ".pdf" and not to_a_file:
            raise DeriveError(
                "LaTeX needs its plot in a file beside it. Name the output, with `-o FILE`"
                " or `.save(path)`."
            )

    def of(self, result: Result) -> Lesson:
        lesson = self._exercise(result) if self.exercise else result.lesson
        if self.plot and not self.exercise:
            lesson = lesson._replace(sections=(*lesson.sections, *_pictures(result).sections))
        if self.detail in ("brief", "results"):
            from derive.lesson.detail import brief, results

            return brief(lesson) if self.detail == "brief" else results(lesson)
        return lesson

    def _exercise(self, result: Result) -> Lesson:
        from derive.lesson.exercise import Topic, exercise

        topics = [Topic(p.lesson, p.givens(), p.posed, label) for label, p in result.topics]
        if self.plot:
            topics.append(Topic(_pictures(result)))
        return exercise("Exercise", topics, with_solution=self.detail != "none")


def _pictures(result: Result) -> Lesson:
    from derive.api.plotting import picture_section
    from derive.lesson.steps import Lesson

    return Lesson("", (picture_section(result),))
