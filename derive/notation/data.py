"""Reads what stands on the right of an `=`: one expression, or a list of data."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal, InvalidOperation
from itertools import pairwise

from derive.errors import NotationError, Span
from derive.notation import limits
from derive.notation.lexer import Token
from derive.notation.stream import BRACKETS, CLOSERS, outermost, span_of
from derive.notation.tree import Node

Data = list[Decimal | Node]
NO_VECTORS = (
    "Vectors and matrices are not supported here. They need a family such as MultivariateNormal or"
    " Dirichlet, and a question about the posterior or the full conditionals."
)


def read_value(tokens: Sequence[Token], read: Callable[[Sequence[Token]], Node]) -> Node | Data:
    """`read` parses one expression."""
    inside, is_list = _unwrapped(tokens)
    if not inside and is_list:
        return []
    if not inside:
        raise NotationError("There are no values in this list.", span_of(tokens))
    if len(inside) == 1 and inside[0].kind == "numbers":
        return _long_list(inside[0])
    items = _items(inside)
    if len(items) == 1 and not is_list and _unwrapped(items[0]) == (items[0], False):
        return read(tokens)
    _refuse_commas_in_numbers(span_of(inside).text, span_of(inside))
    return [_item(item, read) for item in items]


def _unwrapped(tokens: Sequence[Token]) -> tuple[Sequence[Token], bool]:
    """What is inside `[...]` or `c(...)`, and whether such a bracket makes it a list."""
    from_r = [token.text for token in tokens[:2]] == ["c", "("]
    outside = [token.text for token in outermost(tokens[from_r:])]
    if len(outside) == 2 and BRACKETS.get(outside[0]) == outside[1] == tokens[-1].text:
        return tokens[from_r + 1 : -1], from_r or outside[0] == "["
    return tokens, False


def _items(tokens: Sequence[Token]) -> list[list[Token]]:
    items: list[list[Token]] = [[]]
    depth = 0
    for token, after in pairwise([*tokens, None]):
        assert token
        if token.text == "...":
            raise NotationError("Dots cannot stand for data: write every value out.", token.span)
        if depth == 0 and token.text == ",":
            if not items[-1]:
                raise NotationError("A value is missing before this comma.", token.span)
            items.append([])
            continue
        if depth == 0 and items[-1] and _starts_item(items[-1][-1], token, after):
            items.append([])
        items[-1].append(token)
        depth += (token.text in BRACKETS) - (token.text in CLOSERS)
    return [item for item in items if item]


def _starts_item(before: Token, token: Token, after: Token | None) -> bool:
    """`3 1` and `3 -1` are two values, and `3 - 1` is one."""
    if before.span.end == token.span.start or before.kind not in ("number", "numbers"):
        return False
    is_sign = token.text in ("-", "+") and after and after.span.start == token.span.end
    return token.kind == "number" or bool(is_sign)


def _item(tokens: list[Token], read: Callable[[Sequence[Token]], Node]) -> Decimal | Node:
    *signs, last = tokens
    if last.kind == "number" and [sign.text for sign in signs] in ([], ["-"], ["+"]):
        return limits.exact_number("".join(token.text for token in tokens), span_of(tokens))
    inside, is_list = _unwrapped(tokens)
    if is_list or any(token.text == "," for token in outermost(inside)):
        raise NotationError(NO_VECTORS, span_of(tokens))
    if last.text.lower() in ("na", "nan", "none", "null"):
        raise NotationError("A value is missing here: leave it out of the list.", last.span)
    return read(tokens)


def _long_list(token: Token) -> Data:
    """Plain numbers, read without a token for each."""
    text = token.text.rstrip().rstrip(",.")
    if gap := re.search(r",\s*,", text):
        place = token.span._replace(start=token.span.start + gap.end() - 1)
        raise NotationError(
            "A value is missing before this comma.", place._replace(end=place.start)
        )
    _refuse_commas_in_numbers(text, token.span)
    words = text.replace(",", " ").split()
    if "e" not in text.lower() and max(map(len, words)) <= limits.MAX_WORD:
        try:
            return list(map(Decimal, words))
        except InvalidOperation:
            pass  # The slower way below names the value at fault.
    return [limits.exact_number(word, token.span) for word in words]


def _refuse_commas_in_numbers(text: str, span: Span) -> None:
    """`1,5 2,5`, `1,5, 2,5` and `1,000` may be numbers with commas in them."""
    tight = re.search(r",(?<=\d,)\d", text)
    if tight and re.search(r"\d +[-+]?\d|,0\d|\A\s*-?\d+,\d+(?:, +-?\d+,\d+)++\Z", text):
        raise NotationError(
            "These commas are ambiguous. Write decimals with a point and thousands with no "
            "separator, and put a comma and a space between values.",
            span,
        )
