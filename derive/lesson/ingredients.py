"""The prior and the sampling distribution, which every method starts from."""

from derive.algebra.kernel import Factored
from derive.families.wrappers import Custom, Rows
from derive.inference.densities import at_point
from derive.inference.prior import Piece
from derive.lesson import information, square
from derive.lesson.cast import Cast, Letters
from derive.lesson.integral import integral_lines, standing
from derive.lesson.steps import Block, Line
from derive.lesson.writing import abridged, and_the_rest, chain, equals, listed, proportional, say
from derive.notation.build import add, call, compare, grouped, mul
from derive.notation.support import REAL
from derive.notation.tree import Call, Node, Quantity, walk


def prior(cast: Cast) -> list[Block]:
    pieces = [component.piece for component in cast.general.components]
    points = [chain(cast.chance(p.point), equals(p.weight)) for p in pieces if p.point]
    spread = [piece for piece in pieces if not piece.point]
    if not spread:
        return [
            say("The prior distribution of {} is", cast.unknown),
            *abridged(points),
            *and_the_rest(points),
        ]
    if len(pieces) == 1:
        return [*_derived(cast), *_one_density(cast, pieces[0])]
    density = add(*(mul(piece.weight, piece_density(cast, piece)) for piece in spread))
    elsewhere = [compare(cast.unknown, "!=", piece.point) for piece in pieces if piece.point]
    blocks: list[Block] = [say("The prior is a mixture of {} parts.", str(len(pieces))), *points]
    return [*blocks, chain(cast.prior, equals(density), where=elsewhere)]


def _derived(cast: Cast) -> list[Block]:
    parts, source = cast.solution.information, cast.solution.source
    if not parts or not isinstance(source, Custom):
        return []
    return information.jeffreys(parts, source.formula, cast.unknown, cast.scope)


def piece_density(cast: Cast, piece: Piece) -> Node:
    """A part of a mixture, by name where it has one."""
    if piece.member and not piece.normalised:
        return call("pdf", piece.member.law, cast.unknown)
    return mul(piece.density, cast.indicator(piece.support))


def _one_density(cast: Cast, piece: Piece) -> list[Block]:
    where = [piece.support.condition(cast.unknown)]
    if not piece.proper:
        state = "improper" if piece.diverges else "known only up to a constant"
        return [
            say(f"The prior of {{}} is {state}:", cast.unknown),
            chain(cast.prior, proportional(piece.density), where=where),
        ]
    stated = chain(cast.prior, equals(piece.density), where=where)
    if not (found := piece.normalised) or found.route is None:
        return [say("The prior distribution of {} is", cast.unknown), stated]
    return [
        say("The prior of {} is proportional to {} on its range, where", cast.unknown, found.shown),
        chain(standing(found), *integral_lines([], found)),
        say("Dividing by this makes it a density:"),
        stated,
    ]


def sampling(cast: Letters) -> list[Block]:
    likelihood, scope = cast.sampled, cast.scope
    blocks: list[Block] = [
        say("The sampling distribution of {} given {} is", listed(cast.data), cast.unknown)
    ]
    if any(isinstance(variable.source, Rows) for variable in cast.model.observed):
        assert isinstance(cast, Cast)
        return blocks + _rows(cast)
    start, end = equals(likelihood.product), collected(cast)
    if not likelihood.completions:
        return [*blocks, chain(cast.likelihood, start, *_collecting(cast, end))]
    blocks.append(chain(cast.likelihood, start))
    for completion in likelihood.completions:
        blocks += square.over_the_sample(completion, scope)
    return [*blocks, say("So"), chain(cast.likelihood, equals(end))]


def collected(cast: Letters) -> Node:
    likelihood = cast.sampled
    return grouped(*pieces_of(likelihood.collected, cast), likelihood.indicator(cast.unknown))


def pieces_of(factored: Factored, cast: Letters) -> list[Node]:
    return [*factored.constant.factors(cast.scope), factored.kernel.tree(cast.scope)]


def _collecting(cast: Letters, end: Node) -> list[Line]:
    likelihood = cast.sampled
    is_sample = any(observation.sample for observation in likelihood.observations)
    reason = "multiply over the sample" if is_sample else "set apart the factors in {}"
    pieces = () if is_sample else (cast.unknown,)
    if _logarithms(end) and not _logarithms(likelihood.product):
        reason += ", with each power written as an exponential"
    if likelihood.bounds == REAL or not is_sample:
        return [equals(end, reason, *pieces)]
    each = [
        observation.lifted(mul(*(call("indicator", c) for c in observation.inequalities)))
        for observation in likelihood.observations
        if observation.inequalities
    ]
    return [
        equals(grouped(*pieces_of(likelihood.collected, cast), *each), reason),
        equals(end, "all the observations are in range when the most extreme are"),
    ]


def _rows(cast: Cast) -> list[Block]:
    blocks: list[Block] = []
    for piece, share, _ in abridged(cast.general.components):
        value = piece.support.low
        left = Quantity("f", cast.data, (compare(cast.unknown, "=", value),))
        product = at_point(cast.general.likelihood.product, cast.unknown, value)
        blocks.append(chain(left, equals(product), equals(mul(cast.general.common, share))))
    return [*blocks, *and_the_rest(cast.general.components)]


def _logarithms(node: Node) -> bool:
    return any(isinstance(part, Call) and part.function == "log" for part in walk(node))
