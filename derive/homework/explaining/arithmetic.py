"""Small changes to an expression, made as its author would make them."""

from derive.notation.build import add, div, factors_of, folded, grouped, mul, neg
from derive.notation.tree import ONE, Add, Div, Neg, Node


def inverted(node: Node) -> Node:
    return div(node.bottom, node.top) if isinstance(node, Div) else div(ONE, node)


def plus(node: Node, term: Node) -> Node:
    if isinstance(node, Add) and neg(term) in node.terms:
        place = node.terms.index(neg(term))
        return add(*node.terms[:place], *node.terms[place + 1 :])
    return folded(add(node, term))


def times(node: Node, factor: Node) -> Node:
    if isinstance(node, Neg):
        return neg(times(node.operand, factor))
    if not isinstance(node, Div):
        return mul(factor, node)
    if factor in factors_of(node.bottom):
        return div(node.top, divided(node.bottom, factor))
    return div(mul(factor, node.top), node.bottom)


def divided(node: Node, factor: Node) -> Node:
    if factor in (factors := factors_of(node)):
        place = factors.index(factor)
        return grouped(*factors[:place], *factors[place + 1 :])
    if not isinstance(node, Div):
        return div(node, factor)
    if factor in factors_of(node.top):
        return div(divided(node.top, factor), node.bottom)
    return div(node.top, mul(factor, node.bottom))
