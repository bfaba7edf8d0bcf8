"""The output formats. Each one's code is loaded only when it is asked for."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from derive.errors import DeriveError

if TYPE_CHECKING:
    from derive.lesson.steps import Lesson


class Format(NamedTuple):
    module: str
    function: str
    suffixes: tuple[str, ...] = ()
    """The endings of a file name that choose it."""


FORMATS: Mapping[str, Format] = {
    "latex": Format("tex", "fragment"),
    "document": Format("tex", "document", (".tex",)),
    "markdown": Format("markdown", "as_markdown", (".md", ".qmd")),
    "html": Format("page", "as_html", (".html",)),
    "text": Format("text", "as_text", (".txt",)),
    "json": Format("data", "as_json", (".json",)),
}
DEFAULT_FORMAT = "latex"


def render(lesson: Lesson, format: str = DEFAULT_FORMAT) -> str:
    if format not in FORMATS:
        raise DeriveError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    chosen = FORMATS[format]
    return getattr(import_module(f"derive.render.{chosen.module}"), chosen.function)(lesson)
