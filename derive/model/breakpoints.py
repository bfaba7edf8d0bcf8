"""The values of a name at which a formula may start or stop being a density."""

from collections.abc import Iterator

from sympy import S

from derive.algebra.convert import to_sympy
from derive.algebra.order import Role
from derive.algebra.rewrite import isolate, linear_in, tidy
from derive.algebra.scope import Scope
from derive.algebra.symbols import symbol_for
from derive.families.wrappers import Custom
from derive.model.linear import is_infinite
from derive.notation.build import add, div, number, sub
from derive.notation.tree import ONE, TWO, ZERO, Add, Name, Node, holds, replace, walk

_MOST_SUMS = 24


def breakpoints(density: Custom, name: Name) -> list[Node]:
    """0, 1, and the roots of each sum in the formula at a few telling places of the support."""
    symbol, found = symbol_for(name), list[Node]((ZERO, ONE))
    scope = Scope(dict.fromkeys(density.parameters, Role.PRIOR), {})
    for total in list(dict.fromkeys(_sums(density, name)))[:_MOST_SUMS]:
        expr = to_sympy(total)
        root = isolate(expr, S.Zero, symbol) if symbol in expr.free_symbols else None
        if root is not None and not root.has(S.ComplexInfinity, S.NaN, S.ImaginaryUnit, S.Infinity):
            roots = [root] if linear_in(expr, symbol) else [root, -root]
            found += [scope.tree(tidy(value)) for value in roots]
    return list(dict.fromkeys(found))


def _sums(density: Custom, name: Name) -> Iterator[Node]:
    low, high, discrete = density.support[:3]
    places = [end for end in (low, high) if not is_infinite(end)]
    if len(places) == 2:
        yield sub(high, low)
    if len(places) == 2 and not discrete:
        places.append(div(add(low, high), TWO))
    elif discrete and places:
        places += [add(places[0], number(step)) for step in (1, 2)]
    for part in walk(density.formula):
        if isinstance(part, Add) and holds(part, name):
            yield from (replace(part, {density.variable: x}) for x in places or [ZERO])
