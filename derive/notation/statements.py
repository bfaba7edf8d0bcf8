"""Reads distributions."""

from derive.notation.lexer import tokenise
from derive.notation.parser import Parser
from derive.notation.tree import Law, Node, Word


def parse_law(text: str) -> Law:
    p = Parser(tokenise(text))
    family = p.take().text
    p.expect("(")
    arguments: list[Node] = []
    keywords = []
    while not arguments or p.accept(","):
        keyword = ""
        if p.peek(1).text == "=":
            keyword = p.take().text
            p.take()
        keywords.append(keyword)
        arguments.append(Word(p.take().text) if keyword == "counts" else p.expression())
    return Law(family, tuple(arguments), tuple(keywords))
