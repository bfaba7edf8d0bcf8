"""Checks every line of a lesson numerically, by a route that shares no algebra with the engine."""

import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from derive.lesson.steps import Chain, Lesson
from derive.model.model import Model
from derive.notation.build import compare, number
from derive.notation.tree import Name
from derive.numerics.budget import OutOfTime, budget
from derive.numerics.precise import Point, Real, Undefined, mp, real
from derive.verify.chains import ChainReader
from derive.verify.comparing import BothDiverge, Mismatch
from derive.verify.learning import learn
from derive.verify.meaning import Meaning
from derive.verify.trials import Trials

_POINTS = 4
_FEWEST_POINTS = 3
_LONG_SAMPLE = number(8)
_SECONDS_A_LINE = 8.0
_SECONDS_A_LESSON = 60.0


class Failure(NamedTuple):
    section: str
    line: str
    expected: Real
    found: Real
    point: Point

    def __str__(self) -> str:
        place = ", ".join(f"{name} = {_shown(value)}" for name, value in self.point.items())
        numbers = f"gives {_shown(self.found)}, not {_shown(self.expected)}"
        return f"{self.section}: {self.line} {numbers}, at {place}"


class Unchecked(NamedTuple):
    section: str
    line: str
    reason: str

    def __str__(self) -> str:
        return f"{self.section}: {self.line} was not checked. {self.reason}"


class Verification(NamedTuple):
    steps: int
    """The lines that were checked, rightly or wrongly. A definition is not a claim."""
    points: int
    """The fewest points at which a line that holds for all values was checked."""
    failures: tuple[Failure, ...]
    unchecked: tuple[Unchecked, ...]


def verify(lesson: Lesson, model: Model, seconds: float = _SECONDS_A_LESSON) -> Verification:
    """Lines that the processor time does not suffice for are listed as unchecked."""
    deadline = time.process_time() + seconds
    meaning = Meaning(model)
    trials = {flag: Trials(model, flag) for flag in (False, True)}
    steps, fewest = 0, _POINTS
    failures: list[Failure] = []
    unchecked: list[Unchecked] = []
    for section in lesson.sections:
        for chain in (block for block in section.blocks if isinstance(block, Chain)):
            # Values that break the general conditions are worked from the numbers.
            provided = () if section.with_values else lesson.provided
            reader = ChainReader(chain, meaning, trials[section.with_values], provided)
            faults = len(failures) + len(unchecked)
            for place in reader.claims():
                allowed = min(_SECONDS_A_LINE, deadline - time.process_time())
                try:
                    mismatch, used = tried(reader, place, allowed)
                except Undefined as error:
                    unchecked.append(Unchecked(section.title, reader.text(place), error.message))
                    continue
                steps += 1
                if mismatch:
                    failures.append(Failure(section.title, reader.text(place), *mismatch))
                else:
                    fewest = min(fewest, used)
            if len(failures) + len(unchecked) == faults:
                learn(reader, min(_SECONDS_A_LINE, deadline - time.process_time()))
    return Verification(steps, fewest if steps else 0, tuple(failures), tuple(unchecked))


def combined(verifications: Iterable[Verification]) -> Verification:
    parts = list(verifications)
    return Verification(
        sum(part.steps for part in parts),
        min((part.points for part in parts if part.steps), default=0),
        tuple(failure for part in parts for failure in part.failures),
        tuple(line for part in parts for line in part.unchecked),
    )


def tried(reader: ChainReader, place: int, seconds: float) -> tuple[Mismatch | None, int]:
    """A line's first mismatch, and the number of points at which it could be tested."""
    used = 0
    refusals: list[Undefined] = []
    try:
        with budget(seconds):
            test = reader.test(place)
            for point in _points(reader, refusals):
                try:
                    mismatch = test(point)
                except Undefined as error:
                    refusals.append(error)
                else:
                    used += 1
                    if mismatch:
                        return mismatch, used
                if used == _POINTS or len(refusals) > 2 + 2 * used:
                    break
    except OutOfTime as error:
        refusals.insert(0, error)
    if used < _FEWEST_POINTS:
        raise refusals[0] if refusals else Undefined("Too few points satisfy its conditions.")
    return None, used


def _points(reader: ChainReader, refusals: list[Undefined]) -> Iterator[Point]:
    """Under an improper prior, a moment may be finite only if the samples are longer."""
    for point in reader.points():
        yield point
        if refusals and isinstance(refusals[-1], BothDiverge) and not reader.trials.with_values:
            sizes = [v.size for v in reader.model.observed if isinstance(v.size, Name)]
            if sizes:
                yield from reader.points(*(compare(size, "=", _LONG_SAMPLE) for size in sizes))


def _shown(value: Real | list[Real]) -> str:
    if isinstance(value, list):
        return f"({', '.join(map(_shown, value[:8]))}{', ...' if value[8:] else ''})"
    return str(mp.nstr(real(value), 12)).removesuffix(".0")
