"""What every answer has in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING

from derive.lesson.steps import Lesson
from derive.model.model import Model
from derive.render.formats import render

if TYPE_CHECKING:
    from derive.verify.steps import Verification


class Result(ABC):
    """An answer, with the steps to it. They are written only when they are asked for."""

    model: Model
    """What the steps are verified against."""
    settles: Mapping[str, object] = {}
    """Values that it finds for the model's constants, which later questions take as given."""

    @property
    @abstractmethod
    def lesson(self) -> Lesson: ...

    def latex(self) -> str:
        """The derivation, as a fragment to `\\input`."""
        return self.render("latex")

    def render(self, format: str) -> str:
        return render(self.lesson, format)

    def _repr_markdown_(self) -> str:
        return self.render("markdown")

    def verify(self) -> "Verification":
        """Check every step numerically, by a route that shares no algebra with the engine."""
        from derive.verify.steps import verify

        return verify(self.lesson, self.model)
