"""A lesson as one web page, with MathML, no script and nothing to fetch."""

from base64 import b64encode
from html import escape
from importlib.resources import files

from derive.lesson.steps import Block, Chain, Figure, Lesson, Prose, Section, Words
from derive.notation.latex_boxes import TEXT
from derive.notation.mathml import mathml
from derive.notation.tree import Node
from derive.render import own_spelling
from derive.render.layout import Display, Step
from derive.render.width import width

_WIDTHS = {"wide": 40.0, "narrow": 21.5}
"""In ems. Browsers do not break formulas, so a long one is written for each, and the style sheet
shows one."""
_LONGEST_INLINE = 14.0

_HEAD = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">"""


def as_html(lesson: Lesson) -> str:
    title, style = escape(lesson.title), (files(__package__) / "page.css").read_text("utf-8")
    body, ending = [f"<h1>{title}</h1>"], []
    for section in lesson.sections:
        if section.starts_solution:
            body.append("<details>\n<summary>Show the solution</summary>")
            ending.append("</details>")
        body.append(_section(section))
    head = [_HEAD, f"<title>{title}</title>", f"<style>\n{style}</style>", "</head>"]
    return "\n".join([*head, "<body>\n<main>", *body, *ending, "</main>\n</body>\n</html>\n"])


def _section(section: Section) -> str:
    heading = [f"<h2>{escape(section.title)}</h2>"] if section.title else []
    return "\n".join(["<section>", *heading, *map(_block, section.blocks), "</section>"])


def _block(block: Block) -> str:
    if isinstance(block, Prose):
        return f"<p>{_words(block.words)}</p>"
    return _figure(block) if isinstance(block, Figure) else _chain(block)


def _figure(figure: Figure) -> str:
    """As an image, so that its styles and ids stay its own."""
    source = f"data:image/svg+xml;base64,{b64encode(figure.svg().encode()).decode()}"
    image = f'<img alt="{escape(figure.alternative)}" src="{source}">'
    return f"<figure>{image}<figcaption>{_words(figure.caption)}</figcaption></figure>"


def _words(words: Words) -> str:
    return "".join(escape(piece) if isinstance(piece, str) else _inline(piece) for piece in words)


def _inline(node: Node) -> str:
    tex = own_spelling.inline(node)
    is_long = width(tex, TEXT) > _LONGEST_INLINE
    return f'<span class="long">{mathml(tex)}</span>' if is_long else mathml(tex)


def _chain(chain: Chain) -> str:
    shown = {name: _display(own_spelling.display(chain, room)) for name, room in _WIDTHS.items()}
    if shown["wide"] == shown["narrow"]:
        return f'<div class="chain">{shown["wide"]}</div>'
    return "\n".join(f'<div class="chain {name}">{body}</div>' for name, body in shown.items())


def _display(display: Display) -> str:
    left = mathml(display.left, display=True) if display.left else ""
    return f"<div>{left}</div>" + "".join(map(_step, display.steps))


def _step(step: Step) -> str:
    *upper, last = (mathml(tex, display=True) for tex in step.rows)
    reason = f'<span class="reason">({_words(step.reason)})</span>' if step.reason else ""
    return "".join(f'\n<div class="row">{row}</div>' for row in (*upper, last + reason))
