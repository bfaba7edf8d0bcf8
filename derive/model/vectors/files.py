"""Vectors and matrices from data files: `y` from its column, and `X` from X1, X2, ..."""

import re
from collections.abc import Collection, Sequence

from derive.errors import DataError
from derive.model.data_file import DataFile
from derive.model.from_files import Files
from derive.model.headers import Header, find_header
from derive.model.sheet import Sheet, top_rows
from derive.model.vectors.model import VectorModel
from derive.notation.tree import Name


def given_by_files(data: Files, model: VectorModel, valued: Collection[str]) -> dict[str, object]:
    sources = data if isinstance(data, Sequence) and not isinstance(data, str) else [data]
    unknowns = [variable.name for variable in model.unknowns]
    ranks = {n.name: len(model.extent(n)) for n in model.domains if n not in unknowns}
    wanted = {name: rank for name, rank in ranks.items() if rank in (1, 2) and name not in valued}
    likely = [Name(name + end) for name in wanted for end in ("", "1", "_1")]
    found: dict[str, object] = {}
    for file in (each if isinstance(each, DataFile) else DataFile(each) for each in sources):
        header = find_header(top_rows(file), likely)
        groups = {name: _places(header, name, rank, ranks) for name, rank in wanted.items()}
        titles = {p: Name(header.titles[p].strip(), "i") for ps in groups.values() for p in ps}
        if not titles:
            raise DataError(
                f"No column of {file.label} is for a name in the model that lacks data:"
                f" {header.described()}. Head a vector's column with its name, and number a"
                " matrix's columns, as in X1, X2."
            )
        columns = Sheet(file, header, {name: p for p, name in titles.items()}).columns()
        for name, places in ((name, places) for name, places in groups.items() if places):
            own = [list(columns[titles[place]]) for place in places]
            found[name] = own[0] if wanted[name] == 1 else list(map(list, zip(*own, strict=True)))
    for variable in model.observed:
        if (name := variable.name.name) in wanted and name not in found:
            title = name if wanted[name] == 1 else f"{name}1`, `{name}2"
            raise DataError(f"No column of the data is for {name}. Write `{title}` as headers.")
    return found


def _places(header: Header, name: str, rank: int, others: Collection[str]) -> list[int]:
    """In the order of their numbers. Letter case counts where it tells two names apart."""
    is_alone = sum(other.lower() == name.lower() for other in others) == 1
    pattern = re.escape(name) + (r"[_.]?(\d{1,4})" if rank == 2 else "()")
    fits = (re.fullmatch(pattern, t.strip(), re.IGNORECASE * is_alone) for t in header.titles)
    numbered = sorted((int(fit[1] or 0), place) for place, fit in enumerate(fits) if fit)
    numbers = [number for number, _ in numbered]
    if numbers and (numbers[0] > 1 or numbers != list(range(numbers[0], numbers[-1] + 1))):
        raise DataError(
            f"Among the columns of {name}, one is missing or repeated: {header.described()}."
        )
    return [place for _, place in numbered]
