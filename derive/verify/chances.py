"""The probability of a range, from the distribution function that a family declares."""

from derive.families.member import Member
from derive.notation.build import add, call, compare, neg, sub, terms_of
from derive.notation.support import Support
from derive.notation.tree import INFINITY, MINUS_INFINITY, ONE, ZERO, Call, Cases, Neg, Node


def declared_chance(member: Member, region: Support) -> Node | None:
    """None where the family has no such formula."""
    own = member.support
    after, last = _ends(region, own.discrete)
    lower, upper = member.cdf(after), member.cdf(last)
    if lower is None or upper is None:
        return None
    # The formula holds only inside the support, so an end outside it is a case of its own.
    tops = [(upper, compare(last, "<", own.high))] if region.high != INFINITY else []
    bottoms = [(lower, compare(after, ">=", own.low))] if region.low != MINUS_INFINITY else []
    empty = [compare(last, "<", own.low), compare(after, ">=", call("min", last, own.high))]
    cases: list[tuple[Node, Node]] = [(ZERO, condition) for condition in empty]
    cases += [
        (_difference(top, bottom), call("indicator", below, above))
        for top, below in (*tops, (ONE, ONE))
        for bottom, above in (*bottoms, (ZERO, ONE))
    ]
    return Cases(*zip(*cases, strict=True))


def _ends(region: Support, discrete: bool) -> tuple[Node, Node]:
    """The ends of the same values as a range that is open below and closed above."""
    low, high = region.low, region.high
    if not discrete:
        return low, high
    has_low, has_high = region.low_closed or region.discrete, region.high_closed or region.discrete
    return _floor(low, strictly=has_low), _floor(high, strictly=not has_high)


def _floor(node: Node, strictly: bool) -> Node:
    if node in (INFINITY, MINUS_INFINITY):
        return node
    return sub(Neg(call("floor", Neg(node))), ONE) if strictly else call("floor", node)


def _difference(upper: Node, lower: Node) -> Node:
    """With equal terms struck out, so that a far tail is not the small rest of 1 - 1."""
    match upper, lower:
        case _, Call("Phi", (z,)) if upper == ONE:
            return call("Phi", neg(z))
    kept = list(terms_of(upper))
    for term in terms_of(lower):
        if term in kept:
            kept.remove(term)
        else:
            kept.append(term if term == ZERO else neg(term))
    return add(*kept)
