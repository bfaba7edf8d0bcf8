"""One wrong line, explained when it is first asked about."""

from functools import cached_property
from typing import Any

from derive.homework.explaining.diagnosis import Diagnosis, Kind
from derive.homework.explaining.letters import Letters
from derive.homework.verdicts import Evidence, Verdict
from derive.model.model import Model
from derive.notation.tree import Quantity, names, walk
from derive.numerics.precise import Point, Real, mp, real

_MOST_SHOWN = 8
"""Of one sample's observations."""


class Mistake:
    def __init__(self, verdict: Verdict, model: Model | None, as_latex: bool) -> None:
        self._verdict, self._model, self._as_latex = verdict, model, as_latex
        self.line = verdict.written.line
        self.source = " ".join(verdict.written.source.split())

    def __repr__(self) -> str:
        return f"<mistake on line {self.line}: {self.source}>"

    @property
    def kind(self) -> str:
        """What sort of mistake it is, without the answer."""
        return str(self._found.kind if self._found else Kind.OTHER)

    @property
    def diagnosis(self) -> str:
        if self._found and self._found.words:
            return self._letters.sentence(self._found.words)
        if self._left:
            return f"This is not what the model gives for `{self._left}`."
        return "This does not follow from the expression before it."

    @property
    def corrected(self) -> str | None:
        """The line as it should be, in the work's own format. None if none was confirmed."""
        if not self._found or self._found.corrected is None:
            return None
        relation = self._found.relation or self._verdict.relation
        right = self._letters.line(relation, self._found.corrected, self._as_latex)
        return f"{self._left} {right}" if self._left else right

    @property
    def counterexample(self) -> str | None:
        evidence = self._verdict.evidence
        if evidence is None:
            return None
        found, expected = _apart(evidence.found, evidence.expected)
        point = evidence.points[0] if evidence.points else {}
        shown = self._assignments(point, _needed(evidence, point))
        if not evidence.moving:
            return (
                f"{f'At {shown}, this' if shown else 'This'} is {found}, and should be {expected}."
            )
        moving = ", ".join(map(self._letters.name, evidence.moving))
        return (
            f"At {shown}, the ratio of the two sides is {found}. "
            f"At another {moving} it is {expected}."
        )

    def data(self, hint: bool = False) -> dict[str, Any]:
        answers = ("diagnosis", "corrected", "counterexample")
        place = {"line": self.line, "source": self.source, "kind": self.kind}
        return place | {key: None if hint else getattr(self, key) for key in answers}

    @cached_property
    def _found(self) -> Diagnosis | None:
        from derive.homework.explaining.diagnosing import diagnose

        return diagnose(self._verdict, self._model)

    @cached_property
    def _letters(self) -> Letters:
        return Letters(self._verdict)

    @property
    def _left(self) -> str | None:
        """The left-hand side, if that is what the line was held against."""
        left, evidence = self._verdict.left, self._verdict.evidence
        if left and left.readings and evidence and isinstance(evidence.reference, Quantity):
            return " ".join(left.source.split())
        return None

    def _assignments(self, point: Point, keys: list[str]) -> str:
        return ", ".join(f"{self._letters.name(key)} = {_shown(point[key])}" for key in keys)


def _needed(evidence: Evidence, point: Point) -> list[str]:
    sides = (evidence.written, evidence.reference)
    used = {name.name for side in sides for name in names(side)}
    has_quantity = any(isinstance(part, Quantity) for side in sides for part in walk(side))
    return [key for key in point if has_quantity or key in used]


def _shown(value: Any) -> str:
    if not hasattr(value, "__len__"):
        return _decimal(real(value), 8)
    rest = [f"and {len(value) - _MOST_SHOWN:,} more"] if len(value) > _MOST_SHOWN else []
    return f"({', '.join([*(_shown(value[k]) for k in range(len(value))[:_MOST_SHOWN]), *rest])})"


def _apart(found: Real, expected: Real) -> tuple[str, str]:
    """Both, to enough digits that they differ."""
    pairs = [(_decimal(real(found), k), _decimal(real(expected), k)) for k in (5, 8, 12, 20)]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])


def _decimal(value: Real, digits: int) -> str:
    return str(mp.nstr(value, digits)).removesuffix(".0")
