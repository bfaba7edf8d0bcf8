"""Goes through the work, claim by claim."""

from derive.homework.claims import Vocabulary
from derive.homework.reading import read_work
from derive.homework.verdicts import Marking, Status, Verdict
from derive.model.model import Model


def mark(text: str, model: Model | None, kind: str | None = None) -> Marking:
    verdicts = (
        Verdict(Status.UNCHECKED, claim.left, move.relation, move.right, "It has no check.")
        for claim in read_work(text, Vocabulary(), kind)
        for move in claim.moves
    )
    return Marking(tuple(verdicts), model)
