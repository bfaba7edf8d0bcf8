"""The numbers in chosen columns of a data file, each with the row that it came from."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from operator import itemgetter

from derive.errors import DataError
from derive.model.cells import Cell, decimal_mark, is_number, numbers
from derive.model.data_file import TOP_ROWS, DataFile
from derive.model.headers import Header
from derive.model.raw_values import DecimalColumn
from derive.notation.tree import Name

_BATCH = 500
_LAST_ROWS = 8
_SUMMARY = r"(?i)\W*((grand |sub-?)?totals?|sum|summe|gesamt|somme|mean|average|median|sd)\W*"
_FEWEST_IN_A_SUM = 5
"""With fewer values, the last equals the sum of the others too often by chance."""


def top_rows(file: DataFile) -> list[list[str]]:
    return next(_batches(file, 0, TOP_ROWS), [])


def _batches(file: DataFile, done: int, size: int) -> Iterator[list[list[str]]]:
    rows = islice(file.rows(), done, None)
    while True:
        batch: list[list[str]] = []
        try:
            batch.extend(islice(rows, size))
        except csv.Error:
            raise DataError(
                f"In row {done + len(batch) + 1} of {file.label}, a quotation mark is unmatched or "
                "a cell is too long. Correct it, or save the file again as CSV."
            ) from None
        if not batch:
            return
        yield batch
        done += len(batch)


class Sheet:
    def __init__(self, file: DataFile, header: Header, places: Mapping[Name, int]) -> None:
        self.file, self.header, self.places = file, header, places
        self._width = max(len(header.titles), max(places.values()) + 1)
        self._texts: dict[Name, list[str]] = {name: [] for name in places}
        self._empty_rows: list[int] = []
        self._last: list[list[str]] = []
        self._read()
        self._drop_notes()
        if not self._last:
            raise DataError(f"There are no data below the header of {file.label}.")
        self._refuse_summary_rows()
        self._trim()

    def columns(self) -> dict[Name, DecimalColumn]:
        mark = self.file.decimal_mark or decimal_mark(
            list(chain(*self._texts.values())), self.file.separator, self._cell_among_all
        )
        found = {}
        for name, texts in self._texts.items():
            column = DecimalColumn(numbers(texts, mark, partial(self._cell, name)))
            column.place = partial(_place, self.file.label, self.header, self._empty_rows)
            self._refuse_total(name, column)
            found[name] = column
        return found

    def _read(self) -> None:
        done = self.header.rows_above_data
        for batch in _batches(self.file, done, _BATCH):
            count, first = len(batch), itemgetter(next(iter(self.places.values())))
            is_even = set(map(len, batch)) == {self._width}
            if not (is_even and all(map(str.strip, map(first, batch)))):
                batch = list(self._evened(batch, done))
            for name, place in self.places.items():
                self._texts[name] += map(itemgetter(place), batch)
            self._last = (self._last + batch[-_LAST_ROWS:])[-_LAST_ROWS:]
            done += count

    def _evened(self, batch: list[list[str]], done: int) -> Iterator[list[str]]:
        for number, row in enumerate(batch, done + 1):
            # A lone pair of quotation marks is how an empty cell is told from an empty row.
            if not any(map(str.strip, row)) and not self.file.is_quoted_blank(row, number):
                self._empty_rows.append(number)
            elif any(map(is_number, row[self._width :])):
                raise self._too_wide(row, number)
            else:
                yield (row + [""] * self._width)[: self._width]

    def _too_wide(self, row: Sequence[str], number: int) -> DataError:
        cell = Cell(self.file.separator.join(row), f"row {number} of {self.file.label}")
        mend = "Give every column a header."
        if self.file.separator == ",":
            mend += (
                " If these are decimal commas, give --decimal comma."
                if self._width == 1
                else " If a number has a comma in it, put it in quotation marks."
            )
        return cell.refused(f"has more cells than the header. {mend}")

    def _drop_notes(self) -> None:
        """Sentences under the table, after an empty row."""
        notes = 0
        while notes + 1 < len(self._last) and _is_note(self._last[-1 - notes]):
            notes += 1
        while notes and not self._follows_gap(self._length - notes):
            notes -= 1
        if notes:
            del self._last[-notes:]
            for texts in self._texts.values():
                del texts[-notes:]

    def _refuse_summary_rows(self) -> None:
        for position, row in enumerate(self._last, self._length - len(self._last)):
            for place, text in enumerate(row):
                is_label = sum(other[place] == text for other in self._last) == 1
                if is_label and re.fullmatch(_SUMMARY, text):
                    raise Cell(text, self._place(position)).refused(
                        "looks like a summary of the data, and not an observation. Delete the row."
                    )

    def _trim(self) -> None:
        """One sample may end before another, but its own columns end together."""
        lengths: dict[str, int] = {}
        for name, texts in self._texts.items():
            blank = next((k for k, text in enumerate(reversed(texts)) if text.strip()), None)
            length = 1 if blank is None else len(texts) - blank
            lengths[name.index] = max(length, lengths.get(name.index, 0))
        if max(lengths.values()) == self._length or len(lengths) > 1:
            for name, texts in self._texts.items():
                del texts[lengths[name.index] :]

    def _refuse_total(self, name: Name, column: Sequence[Decimal]) -> None:
        last, position = column[-1], len(column) - 1
        if position < 2 or not last or abs(last) < max(map(abs, column[:100])):
            return
        above, row = self._last[-2:]
        has_gaps = any(a.strip() and not b.strip() for a, b in zip(above, row, strict=True))
        stands_apart = self._follows_gap(position) or (has_gaps and len(self.places) == 1)
        is_long = len(list(islice(filter(None, column), _FEWEST_IN_A_SUM + 1))) > _FEWEST_IN_A_SUM
        if (stands_apart or is_long) and sum(column) == 2 * last:
            raise self._cell(name, position).refused(
                "is the sum of the values above it. If it is a total, delete the row; "
                "if it is an observation, move the row higher up."
            )

    @property
    def _length(self) -> int:
        return max(map(len, self._texts.values()))

    def _follows_gap(self, position: int) -> bool:
        return _row(self.header, self._empty_rows, position) - 1 in self._empty_rows

    def _place(self, position: int) -> str:
        return _place(self.file.label, self.header, self._empty_rows, position)

    def _cell(self, name: Name, position: int) -> Cell:
        return Cell(self._texts[name][position], f"{self._place(position)}, column `{name.name}`")

    def _cell_among_all(self, position: int) -> Cell:
        for name, texts in self._texts.items():
            if position < len(texts):
                return self._cell(name, position)
            position -= len(texts)
        raise IndexError(position)


def _is_note(row: Sequence[str]) -> bool:
    return not any(map(is_number, row)) and bool(re.search(r"[^\W\d]{3}.* |^#", row[0].strip()))


def _row(header: Header, empty_rows: Sequence[int], position: int) -> int:
    number = header.rows_above_data + position + 1
    for empty in empty_rows:
        number += empty <= number
    return number


def _place(label: str, header: Header, empty_rows: Sequence[int], position: int) -> str:
    return f"row {_row(header, empty_rows, position)} of {label}"
