"""What `check` hands back."""

from derive.homework.judging import mark
from derive.homework.verdicts import Marking, Status
from derive.model.read import read_model


class Report:
    def __init__(self, marking: Marking) -> None:
        self.marking = marking

    def _lines(self, status: Status) -> list[int]:
        return sorted({v.written.line for v in self.marking.verdicts if v.status == status})

    @property
    def first_error(self) -> int | None:
        return next(iter(self._lines(Status.WRONG)), None)

    @property
    def unchecked(self) -> list[int]:
        return self._lines(Status.UNCHECKED)


def check(work: str, model: str | None = None) -> Report:
    """Mark a student's work, against a model if one is given."""
    return Report(mark(work, None if model is None else read_model(model, needs_prior=False)))
