"""The laws of vectors as one formula, for a notebook to show."""

from collections.abc import Mapping

import sympy

from derive.families.vectors.family import VectorMember
from derive.inference.displaying import formula, statement
from derive.inference.vectors.results import Results
from derive.notation.latex import latex
from derive.notation.matrices import entry
from derive.notation.tree import Call, Name, Node, Over, Quantity, map_children, names, replace


def displayed(members: Mapping[Name, VectorMember], results: Results) -> str:
    """Each law given the later unknowns, and then what its made-up letters stand for."""
    unknowns, laws = tuple(members), [each.member.law for each in members.values()]
    statements = [
        statement(Quantity("", (unknown,), unknowns[place:]), "~", law)
        for place, (unknown, law) in enumerate(zip(unknowns, laws, strict=True), 1)
    ]
    definitions = results.space.scope.definitions
    letters = list(dict.fromkeys(name for law in laws for name in names(law)))
    for letter in letters:
        if letter in definitions and results.missing(letter):
            statements.append(_defining(letter, definitions[letter]))
            letters += [name for name in names(definitions[letter]) if name not in letters]
        elif letter in definitions:
            statements.append(f"{latex(letter)} = {sympy.latex(results.result(letter))}")
    return formula(statements)


def _defining(letter: Name, value: Node) -> str:
    if isinstance(value, Over) and value.operation == "vector":
        return statement(entry(letter, value.index), "=", value.body)
    return statement(letter, "=", value)


def by_components(node: Node) -> Node:
    """With each entry of a vector that is given by its components written out."""
    match node := map_children(node, by_components):
        case Call("entry", (Over("vector", body, index), place)):
            return replace(body, {Name(index): place})
    return node
