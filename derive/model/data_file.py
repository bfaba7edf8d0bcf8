"""A CSV file as rows of text, with its separator settled."""

import csv
import os
import re
import sys
from collections.abc import Iterator
from itertools import islice
from typing import TypeAlias

from derive.errors import DataError
from derive.model.raw_values import MAX_ROWS

MAX_CHARACTERS = 500_000_000
TOP_ROWS = 200
"""The header and the first numbers are looked for in so many rows."""

Path: TypeAlias = str | os.PathLike[str]
_MARKS = {None: None, "point": ".", "comma": ","}
_DECIMAL_COMMA = r"\s*[-+]?[\d.]+,\d+(?:[eE][-+]?\d+)?\s*"


class DataFile:
    """`-` is standard input. `decimal` is "point" or "comma", where the numbers do not show it."""

    def __init__(self, path: Path, decimal: str | None = None) -> None:
        if not isinstance(path, str | os.PathLike):
            raise DataError("`data=` takes the paths of CSV files. Give columns in `values=`.")
        if decimal not in _MARKS:
            raise DataError(f'The decimal mark is "point" or "comma", not {decimal!r}.')
        self.label = "standard input" if path == "-" else f"`{path}`"
        self.decimal_mark = _MARKS[decimal]
        self._lines = _text(path, self.label).split("\n")
        stated = re.fullmatch(r'"?sep=(.)"?[,;\t ]*', self._lines[0], re.IGNORECASE)
        if stated and stated[1] != '"':
            self._lines[0] = ""
        self.separator = stated[1] if stated and stated[1] != '"' else self._separator()

    def rows(self) -> Iterator[list[str]]:
        """Raises csv.Error."""
        return csv.reader(self._lines, delimiter=self.separator, skipinitialspace=True, strict=True)

    def is_quoted_blank(self, row: list[str], number: int) -> bool:
        return row == [""] and self._lines[number - 1].strip() == '""'

    def _separator(self) -> str:
        """Commas come last, since beside any other separator they belong to the numbers."""
        lines = list(islice(filter(str.strip, self._lines), TOP_ROWS))
        numeric = [re.sub(r'"[^"]*"', "", line) for line in lines if re.search(r"\d", line)]
        lower = numeric[len(numeric) // 2 :] or lines[-1:]
        for separator in "\t;|":
            pattern = rf"\S *[{separator}] *\S"
            is_inside = any(re.search(pattern, line) for line in lines)
            with_it = sum(separator in line for line in lower)
            if 2 * with_it > len(lower) and (is_inside or separator != "\t"):
                return separator
        is_lone = all(re.fullmatch(_DECIMAL_COMMA, line) for line in lower if "," in line)
        return ";" if is_lone and self.decimal_mark == "," else ","


def _text(path: Path, label: str) -> str:
    try:
        source = sys.stdin.fileno() if path == "-" else path
        if os.stat(source).st_size > MAX_CHARACTERS:
            raise DataError(_too_long(label))
        # Digits are the same in every code page, so a stray accent in a label does no harm.
        with open(source, encoding="utf-8-sig", errors="replace", closefd=path != "-") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise DataError(f"Cannot read {label}: {error.strerror}.") from None
    if len(text) > MAX_CHARACTERS:
        raise DataError(_too_long(label))
    if text.count("\n") > MAX_ROWS + TOP_ROWS:
        raise DataError(f"The data in {label} are past the limit of {MAX_ROWS:,} rows.")
    if "\0" in text:
        raise DataError(f"Cannot read {label}: it is not UTF-8 text. Save it as CSV UTF-8.")
    return text


def _too_long(label: str) -> str:
    return f"The data in {label} are past the limit of {MAX_CHARACTERS:,} characters."
