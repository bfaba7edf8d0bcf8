"""A lesson for pdflatex and amsmath: a fragment to `\\input`, or a whole document."""

from itertools import groupby

from derive.lesson.steps import Chain, Figure, Lesson, Prose, Section
from derive.render.layout import Display, Step, lay_out
from derive.render.width import width
from derive.render.words import sentence, wrapped

FRAGMENT_WIDTH = 32.4
"""In ems: the narrowest that the standard classes set their text, at any of their sizes."""
DOCUMENT_WIDTH = 39.6
"""In ems: the document's text, less the indent of its displays."""

_PREAMBLE = r"""\documentclass[11pt,fleqn]{article}
\usepackage{amsmath}
\setlength{\textwidth}{6.3in}
\setlength{\oddsidemargin}{0.05in}
\setlength{\textheight}{9.1in}
\setlength{\topmargin}{-0.55in}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\setlength{\mathindent}{1.5em}
\raggedbottom
"""
_SETTINGS = r"""\allowdisplaybreaks
\setlength{\jot}{5pt}
\setlength{\emergencystretch}{\linewidth}"""

_REASON_SCALE = 0.87
_REASON_DISTANCE = 2.5
_MOST_ROWS_KEPT_TOGETHER = 8


def fragment(lesson: Lesson) -> str:
    title = rf"\section*{{{_heading(lesson.title)}}}"
    body = _body(lesson, FRAGMENT_WIDTH)
    packages = "amsmath and graphicx packages" if lesson.figures else "amsmath package"
    opening = f"% Needs the {packages}.\n\\begingroup\n{_SETTINGS}"
    return f"{opening}\n{title}\n\n{body}\n\\par\\endgroup\n"


def document(lesson: Lesson) -> str:
    title = f"\\begin{{center}}\n\\LARGE {_heading(lesson.title)}\n\\end{{center}}"
    body = _body(lesson, DOCUMENT_WIDTH)
    preamble = _PREAMBLE + ("\\usepackage{graphicx}\n" if lesson.figures else "")
    return f"{preamble}{_SETTINGS}\n\\begin{{document}}\n{title}\n\n{body}\n\\end{{document}}\n"


def _heading(title: str) -> str:
    return sentence((title,), FRAGMENT_WIDTH)


def _body(lesson: Lesson, room: float) -> str:
    return "\n\n".join(_section(section, room) for section in lesson.sections)


def _section(section: Section, room: float) -> str:
    lines = [rf"\subsection*{{{_heading(section.title)}}}"] if section.title else []
    if section.starts_solution:
        lines.insert(0, "\\clearpage\n\\section*{Solution}")
    for kind, run in groupby(section.blocks, key=type):
        if kind is Chain:
            lines += _displays([lay_out(block, room) for block in run if isinstance(block, Chain)])
        else:
            lines.append("\n\n".join(paragraph(b, room) for b in run if not isinstance(b, Chain)))
    return "\n".join(lines)


def paragraph(block: Prose | Figure, room: float, size: str = r"width=0.85\linewidth") -> str:
    if isinstance(block, Prose):
        return sentence(block.words, room)
    picture = rf"\includegraphics[{size}]{{{block.file}}}\\*" if block.file else ""
    caption = sentence(block.caption, room)
    return f"\\begin{{center}}\n{picture}\n{{\\footnotesize {caption}\\par}}\n\\end{{center}}"


def _displays(run: list[Display]) -> list[str]:
    """Neighbouring chains of one row each, such as a model's statements, share a display."""
    room = min(display.room for display in run)
    if all(d.left and d.height == 1 and width("{}" + d.steps[0].rows[0]) <= room for d in run):
        return [_align(run, room)]
    return [_align([display], display.room) for display in run]


def _align(run: list[Display], room: float) -> str:
    rows = []
    for left, steps, _ in run:
        first, *rest = ((f"&{tex}", ending) for step in steps for tex, ending in _rows(step, room))
        rows += [(f"{left} {first[0]}".lstrip(), first[1]), *rest]
    body = "".join(f"{tex} {ending}\n  " for tex, ending in rows[:-1]) + rows[-1][0]
    return f"\\begin{{align*}}\n  {body}\n\\end{{align*}}"


def _rows(step: Step, room: float) -> list[tuple[str, str]]:
    """Each row with what ends it. A page never parts a line from its reason."""
    within = r"\\*" if len(step.rows) <= _MOST_ROWS_KEPT_TOGETHER else r"\\"
    *upper, last = step.rows
    rows = [(tex, within) for tex in upper]
    if not step.reason:
        return [*rows, (last, r"\\")]
    reason = wrapped(("(", *step.reason, ")"), (room - _REASON_DISTANCE) / _REASON_SCALE)
    text, size = reason[0]
    if len(reason) == 1 and width("{}" + last) + _REASON_DISTANCE + size * _REASON_SCALE <= room:
        return [*rows, (rf"{last} \tag*{{\footnotesize {text}}}", r"\\")]
    below = [last, *(rf"\qquad \mbox{{\footnotesize {text}}}" for text, _ in reason)]
    return [*rows, *((tex, r"\\*[-4pt]") for tex in below[:-1]), (below[-1], r"\\[3pt]")]
