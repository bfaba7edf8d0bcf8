"""Finds a data file's header, and the column that each of a model's names stands for."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple
from unicodedata import name as character_name
from unicodedata import normalize

from derive.errors import DataError
from derive.model.cells import is_missing, is_number
from derive.model.suggestions import listed
from derive.notation.tree import Name

_MOST_LISTED = 12


class Header(NamedTuple):
    rows_above_data: int
    titles: Sequence[str]
    """Empty where the file has no header."""

    def described(self) -> str:
        titles = [title.strip()[:30] for title in self.titles if title.strip()]
        shown = [title for title in titles if title.isprintable()][:_MOST_LISTED]
        return f"its header has {listed(shown)}" if shown else "it has no header"


def find_header(rows: Sequence[Sequence[str]], names: Collection[Name]) -> Header:
    """The row above the data that holds most of the names, or else the last row of words."""
    filled = [(k, row) for k, row in enumerate(rows) if any(map(str.strip, row))]
    best, most = None, 0
    for (k, row), (_, below) in zip(filled, [*filled[1:], (0, [])], strict=False):
        places = [p for p, title in enumerate(row) if any(_fit(title, name) for name in names)]
        heads_data = any(_is_data(below[p]) for p in places if p < len(below))
        if len(places) > most and heads_data and not any(map(is_number, row)):
            best, most = Header(k + 1, row), len(places)
        elif places and not best and not any(map(is_number, row)):
            best = Header(k + 1, row)
        elif best and most and any(map(is_number, row)):
            break
    if best:
        return best
    best = Header(0, ())
    for k, row in filled:
        if any(_is_data(cell) for cell in row if cell.strip()):
            break
        best = Header(k + 1, row)
    return best


def matched(header: Header, names: Collection[Name], label: str) -> dict[Name, int]:
    """Each name's place among the columns. Letter case counts where it tells two apart."""
    found: dict[Name, int] = {}
    for name in names:
        others = [other for other in names if other != name]
        fits = {
            place: fit
            for place, title in enumerate(header.titles)
            if (fit := _fit(title, name)) > max((_fit(title, o) for o in others), default=0)
        }
        places = [place for place, fit in fits.items() if fit == max(fits.values())]
        if places[1:]:
            raise DataError(
                f"In {label}, columns {places[0] + 1} and {places[1] + 1} are both headed as "
                f"`{name.name}`. Rename one."
            )
        if places:
            found[name] = places[0]
    return found


def _fit(title: str, name: Name) -> int:
    """2 for the name as the model spells it, 1 for a sample's in other letter case, or else 0."""
    title = re.sub(r"\s+[(\[].*[)\]]$", "", title.strip()[:200])
    title = "".join(map(_spelt_out, normalize("NFKC", re.sub(r"[\\${}]", "", title))))
    spellings = (name.name, f"{name.name}_{name.index}", f"{name.name}_i", name.name + name.index)
    if title in spellings:
        return 2
    return int(bool(name.index) and title.lower() in map(str.lower, spellings))


def _spelt_out(letter: str) -> str:
    words = character_name(letter, "").replace("LAMDA", "LAMBDA").split()
    if words[:1] != ["GREEK"]:
        return letter
    return words[-1].lower() if "SMALL" in words else words[-1].title()


def _is_data(cell: str) -> bool:
    """A mistyped or missing number is data too, or it would pass for a header and be lost."""
    is_mistyped = re.match(r"\s*[-+<>#]?[.,]?\d", cell) and not re.search(r"[^\W\d]{3}", cell)
    return is_number(cell) or is_missing(cell) or bool(is_mistyped)
