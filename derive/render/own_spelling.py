"""Formulas without another printer's LaTeX, for the formats that know only our own commands."""

from derive.lesson.steps import Chain
from derive.notation.latex import typeset
from derive.notation.latex_boxes import TEXT
from derive.notation.tree import Node, Typeset, map_children
from derive.render.layout import Display, lay_out


def inline(node: Node) -> str:
    return typeset(_own(node), TEXT).tex


def display(chain: Chain, room: float) -> Display:
    lines = tuple(line._replace(expression=_own(line.expression)) for line in chain.lines)
    return lay_out(chain._replace(left=_own(chain.left), lines=lines), room)


def _own(node: Node) -> Node:
    return _own(node.body) if isinstance(node, Typeset) else map_children(node, _own)
