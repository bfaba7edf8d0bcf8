"""Where a result goes, and in which format."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from derive.errors import DeriveError
from derive.render.formats import DEFAULT_FORMAT, FORMATS, render

if TYPE_CHECKING:
    from derive.api.result import Result


class Destination(NamedTuple):
    path: str | None
    format: str
    verify: bool

    def deliver(self, result: Result) -> None:
        lesson = result.lesson
        if self.verify:
            from derive.cli.verifying import vouched

            lesson = vouched(lesson, result.verify())
        text = render(lesson, self.format)
        if self.path is None:
            to_standard_output(text)
        else:
            write_file(self.path, text.encode())


def add_output_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=tuple(FORMATS),
        metavar="NAME",
        help=f"{', '.join(FORMATS)} (default: {DEFAULT_FORMAT})",
    )
    parser.add_argument(
        "-o", dest="output", metavar="FILE", help="write to a file; its suffix picks the format"
    )
    parser.add_argument("--verify", action="store_true", help="check every step numerically")


def destination(options: Namespace, inputs: Sequence[str]) -> Destination:
    """Settled before any work is done, so that a slip here is reported at once."""
    path = options.output
    if path in (None, "-"):
        return Destination(None, options.format or DEFAULT_FORMAT, options.verify)
    if os.path.realpath(path) in map(os.path.realpath, inputs):
        raise DeriveError(
            f"Writing `{path}` would replace the model or its data. Choose another name."
        )
    return Destination(path, options.format or _format_of(path), options.verify)


def _format_of(path: str) -> str:
    formats = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes}
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in formats:
        raise DeriveError(
            f"The name `{path}` does not tell which format to write. "
            f"End it in {' or '.join(formats)}, or give --format."
        )
    return formats[suffix]


def to_standard_output(text: str) -> None:
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DeriveError(f"Cannot write to standard output: {error.strerror}.") from None


def write_file(path: str, content: bytes) -> None:
    """All of it or none: an existing file is replaced only by a whole new one."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as device:
                device.write(content)
        else:
            _replace(os.path.realpath(path), content)
    except OSError as error:
        raise DeriveError(f"Cannot write `{path}`: {error.strerror}.") from None


def _replace(path: str, content: bytes) -> None:
    draft = os.path.join(os.path.dirname(path), f".derive-{os.urandom(6).hex()}")
    try:
        with open(draft, "xb") as file:
            file.write(content)
        with suppress(FileNotFoundError):
            os.chmod(draft, os.stat(path).st_mode)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.remove(draft)
