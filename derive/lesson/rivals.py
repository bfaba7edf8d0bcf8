"""Two priors side by side: what each leads to, and the Bayes factor."""

from contextlib import suppress
from fractions import Fraction

from derive.errors import NoAnswer
from derive.inference import locating
from derive.inference.densities import at_point
from derive.inference.normalise import over_support
from derive.inference.results import Numbers
from derive.inference.rivals import Rivals
from derive.inference.scope import scope_of
from derive.inference.solution import Solution
from derive.lesson.cast import Cast
from derive.lesson.figures import AFTER_A_FRACTION, figures, is_readable, rounded
from derive.lesson.steps import Block, Lesson, Section, Words
from derive.lesson.writing import chain, defined, equals, listed, say, words
from derive.notation.build import add, div, grouped, mul, number
from derive.notation.tree import ONE, Node, Quantity

_TAILS = (Fraction(1, 40), Fraction(39, 40))


def rivals_lesson(rivals: Rivals) -> Lesson:
    """What follows the two derivations."""
    summaries = [_summary(s, place) for s, place in zip(rivals.solutions, "12", strict=True)]
    sections = [Section("The two side by side", tuple(summaries))]
    try:
        sections += _factor(rivals)
    except NoAnswer as reason:
        sections.append(Section("The Bayes factor", (say("{}", reason.message),)))
    return Lesson("Two priors side by side", tuple(sections))


def _summary(solution: Solution, place: str) -> Block:
    cast, parts, facts = Cast(solution), solution.parts, list[Words]()
    numbers = parts.numbers

    def shown(node: Node) -> Node:
        if numbers.missing(node):
            return solution.scope.tidied(numbers.put_in(node))
        value = numbers.value(node)
        return number(int(value)) if value == int(value) else rounded(value, AFTER_A_FRACTION)

    try:
        if not numbers.missing(parts.mean) or is_readable(numbers.put_in(parts.mean)):
            facts.append(words("the Bayes estimate of {} is {}", cast.unknown, shown(parts.mean)))
    except NoAnswer:
        facts.append(words("the posterior has no mean"))
    with suppress(NoAnswer):
        if solution.general.is_table:
            facts.append(words("the most probable value is {}", locating.mode(parts)))
        else:
            ends = [shown(locating.quantile(parts, number(tail))) for tail in _TAILS]
            facts.append(words("the central 95% interval runs from {} to {}", *ends))
    return say("Under prior {}, {}.", place, listed(facts or ["the estimator is as derived above"]))


def _factor(rivals: Rivals) -> list[Section]:
    rivals.require_proper_priors()
    scope, cast = scope_of(rivals.model), Cast(rivals.solutions[0])
    totals = [scope.free_name(f"c_{k}", f"Z_{k}") for k in "12"]
    factor = scope.free_name("B_12", "K_12")
    marginals = [Quantity(f"m_{k}", cast.data) for k in "12"]
    blocks: list[Block] = [
        say(
            "The Bayes factor {} compares how well the two priors predicted the data.",
            div(*marginals),
        )
    ]
    if (common := rivals.common()) != ONE:
        text = "Both marginals hold the factor {}, which cancels. What remains of each is"
        blocks.append(say(text, common))
    for side, name in enumerate(totals):
        where = [rivals.written(side, c) for c in rivals.solutions[side].general.conditions]
        lines = defined(_total(rivals, side)), equals(rivals.evidence(side))
        blocks.append(chain(name, *lines, where=where))
    blocks += [say("So the Bayes factor is"), chain(factor, defined(div(*totals)))]
    sections = [Section("The Bayes factor", tuple(blocks))]
    numbers = Numbers(rivals.model.values, scope)
    if not numbers.missing(rivals.factor):
        excess = numbers.value(rivals.factor) - 1
        favoured = "neither prior" if abs(excess) < 1e-8 else f"prior {1 if excess > 0 else 2}"
        worked = chain(factor, *figures(rivals.factor, numbers))
        lead = say("The data favour {}:", favoured)
        sections.append(Section("The Bayes factor with the values put in", (lead, worked), True))
    return sections


def _total(rivals: Rivals, side: int) -> Node:
    general = rivals.solutions[side].general
    unknown, likelihood = general.unknown, general.likelihood
    kernel = grouped(
        general.common if rivals.common() == ONE else ONE,
        likelihood.collected.kernel.tree(general.scope),
        likelihood.indicator(unknown),
    )
    terms = [
        mul(piece.weight, at_point(kernel, unknown, piece.point))
        if piece.point
        else mul(piece.weight, over_support(grouped(kernel, piece.density), unknown, piece.support))
        for piece, _, _ in general.components
    ]
    return rivals.written(side, add(*terms))
