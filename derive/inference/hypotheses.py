"""The probability that the unknown lies in a set."""

from typing import NamedTuple

from derive.algebra.bounds import intersection, solved
from derive.algebra.collect import collect
from derive.algebra.order import Role
from derive.algebra.scope import Scope
from derive.errors import ModelError
from derive.inference.beliefs import density
from derive.inference.densities import support_of
from derive.inference.elementary import antiderivative, is_polynomial
from derive.inference.normalise import Normalised, over_support
from derive.inference.particular import is_empty
from derive.inference.parts import Parts, inside
from derive.inference.results import Numbers, inexact, is_inexact, numerically
from derive.model.bounds import interval, links, on_integers
from derive.model.model import Model
from derive.model.naming import with_squares
from derive.model.values import Values
from derive.notation.build import add, call, compare, div, folded, mul, sub
from derive.notation.parser import parse
from derive.notation.plain import plain
from derive.notation.support import Support
from derive.notation.tree import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Call,
    Cases,
    Compare,
    Name,
    Node,
    holds,
    names,
    walk,
)
from derive.numerics.evaluate import extended
from derive.numerics.measure import Measure

_HIGHEST_EXACT = 14


class Hypothesis(NamedTuple):
    """The ranges of the unknown in which it is true, and those in which it is false."""

    stated: Compare
    true: list[Support]
    false: list[Support]


def read_claim(text: str, model: Model) -> tuple[Compare, Model]:
    """The comparison, and the model with any new letter that it takes for a bound."""
    unknown = model.unknowns[0].name
    roots = {name.name[:-2] for name in (unknown, *model.constants) if name.name.endswith("^2")}
    claim = with_squares(parse(text), roots) if isinstance(text, str) and text.strip() else None
    if not isinstance(claim, Compare) or not holds(claim, unknown):
        raise ModelError(
            f"A hypothesis compares the unknown with a value, as in `{unknown.name} > 1/2`,"
            f" `0 < {unknown.name} < 1` or `{unknown.name} = 0`.",
            claim.span if claim else None,
        )
    new = [name for name in names(claim) if name != unknown and name not in model.constants]
    for name in new:
        is_data = any(name.name == variable.name.name for variable in model.observed)
        if is_data or name.index or name not in claim.operands or unknown not in claim.operands:
            raise ModelError(f"`{plain(name)}` is not a constant of the model.", name.span)
    own = support_of(model.unknowns[0].source)
    bounds = [side for side in claim.operands if side != unknown]
    order = [Compare(tuple(bounds), claim.relations[:1])] if new and len(bounds) == 2 else []
    constants = {**model.constants, **dict.fromkeys(new, own)}
    return claim, model._replace(constants=constants, conditions=(*model.conditions, *order))


def hypothesis_of(claim: Compare, unknown: Name, scope: Scope) -> Hypothesis:
    if claim.relations in (("=",), ("!=",)) and unknown in claim.operands:
        value = claim.operands[claim.operands[0] == unknown]
        region = Support(value, value, low_closed=True, high_closed=True)
    else:
        ranges = [_range(link, unknown, scope) for link in links([claim])]
        region = intersection(ranges, scope)
    if holds(add(region.low, region.high), unknown):
        raise ModelError(f"Keep {unknown.name} to one side of the comparison.", claim.span)
    if scope.signs.decide(compare(region.low, ">", region.high)):
        raise ModelError(f"No value of {unknown.name} satisfies this.", claim.span)
    below = Support(high=region.low, high_closed=not region.low_closed)
    above = Support(low=region.high, low_closed=not region.high_closed)
    rest = [side for side in (below, above) if side.low != side.high]
    is_denial = claim.relations == ("!=",)
    return Hypothesis(claim, rest, [region]) if is_denial else Hypothesis(claim, [region], rest)


def _range(link: Compare, unknown: Name, scope: Scope) -> Support:
    is_bound = "<" in link.relations[0]
    found = (interval(link, unknown) or solved(link, unknown, None, scope)) if is_bound else None
    if found is None:
        raise ModelError(
            f"`{plain(link)}` does not give a range of {unknown.name}. Write bounds on"
            f" {unknown.name} itself.",
            link.span,
        )
    if found.discrete:
        return found._replace(discrete=False, low_closed=True, high_closed=True)
    return found


def event(region: Support, unknown: Name) -> Node:
    if region.low == region.high:
        return compare(unknown, "=", region.low)
    return region.condition(unknown) or ONE


def formula(belief: Parts, regions: list[Support]) -> Node:
    """By a named distribution's cdf, and otherwise as an integral or a sum."""
    numbers = Numbers(Values(), belief.numbers.scope)
    return add(
        *(
            mul(weight, _of_point(what, region, numbers))
            if isinstance(what, Node)
            else mul(weight, _of_density(what, region, numbers.scope))
            for region in regions
            for weight, what in belief.parts
        )
    )


def _of_point(point: Node, region: Support, numbers: Numbers) -> Node:
    found = inside(region, point, ONE, numbers)
    return call("indicator", *found.conditions) if isinstance(found, Cases) else found


def _of_density(found: Normalised, region: Support, scope: Scope) -> Node:
    own, member = found.support, found.whole_member
    if region.low == region.high and not own.discrete:
        return ZERO
    region = on_integers(region) if own.discrete else region
    both = intersection([own, region], scope)
    order = compare(both.low, "<=", both.high)
    is_endless = bool({INFINITY, MINUS_INFINITY} & set(both[:2]))
    is_filled = is_endless or scope.signs.decide(order)
    if is_filled is False:
        return ZERO
    if member and not own.discrete:

        def cdf(at: Node) -> Node:
            written = member.cdf(at)
            is_tabled = written is None or any(
                isinstance(part, Call) and part.function.endswith("_cdf") for part in walk(written)
            )
            return call("cdf", member.law, at) if is_tabled or written is None else written

        top = ONE if both.high == own.high else cdf(both.high)
        total = top if both.low == own.low else sub(top, cdf(both.low))
    else:
        total = over_support(density(found), found.kernel.variable, both)
    return mul(total, ONE if is_filled else call("indicator", order))


def chance(belief: Parts, regions: list[Support]) -> Node:
    """At the values given. Each range is integrated by itself, so a far tail keeps its digits."""
    numbers, terms = belief.numbers, []
    if numbers.missing(general := formula(belief, regions)):
        return general
    for region in (region.with_ends(numbers.put_in) for region in regions):
        terms += [mul(w, _of_point(point, region, numbers)) for w, point in belief.points]
        terms += [mul(w, _share(belief, found, region)) for w, found in belief.densities]
    return numbers.worked_out(add(*terms))


def _share(belief: Parts, found: Normalised, region: Support) -> Node:
    numbers = belief.numbers
    own = found.support.with_ends(numbers.put_in)
    region = on_integers(region) if own.discrete else region
    low, high = max(own.low, region.low, key=extended), min(own.high, region.high, key=extended)
    both = Support(low, high, own.discrete)
    if is_empty(both, numbers):
        return ZERO
    if both[:2] == own[:2]:
        return ONE
    shown = numbers.put_in(found.shown)
    if exact := _exact_share(shown, belief, both, own):
        return exact
    with numerically("The probability"):
        return inexact(Measure(shown, belief.variable, both).total / belief.measure(found).total)


def _exact_share(shown: Node, belief: Parts, part: Support, whole: Support) -> Node | None:
    """A fraction, where the density is a polynomial."""
    if whole.discrete or is_inexact(shown) or {INFINITY, MINUS_INFINITY} & set(whole[:2]):
        return None
    scope = belief.numbers.scope.with_name(belief.variable, Role.UNKNOWN, whole)
    kernel = collect(folded(shown), belief.variable, scope).kernel
    if not is_polynomial(kernel) or sum(kernel.powers.values()) > _HIGHEST_EXACT:
        return None
    top, bottom = (antiderivative(kernel, region, scope) for region in (part, whole))
    return belief.numbers.exact(div(top.integral, bottom.integral)) if top and bottom else None
