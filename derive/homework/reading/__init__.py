"""Finds the mathematics in a student's work, and reads it as claims."""

import re

from derive.errors import NotationError
from derive.homework.claims import Claim, Move, Vocabulary, Written
from derive.notation.parser import parse


def read_work(text: str, vocabulary: Vocabulary, kind: str | None = None) -> list[Claim]:
    claims = []
    for number, line in enumerate(text.split("\n"), 1):
        left, *rest = re.split(r"(=|propto)", line)
        moves = [Move(r, _read(s, number)) for r, s in zip(rest[::2], rest[1::2], strict=True)]
        if moves:
            claims.append(Claim(_read(left, number) if left.strip() else None, tuple(moves)))
    return claims


def _read(source: str, line: int) -> Written:
    try:
        return Written((parse(source),), line, source.strip())
    except NotationError as error:
        return Written((), line, source.strip(), error.message)
