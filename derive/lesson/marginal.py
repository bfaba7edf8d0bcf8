"""The posterior as the joint density over the marginal."""

from derive.inference.normalise import over_support
from derive.inference.update import Updated
from derive.lesson import conclusion, ingredients, square
from derive.lesson.cast import Cast
from derive.lesson.integral import integral_lines, standing
from derive.lesson.steps import Block, Section
from derive.lesson.writing import chain, equals, listed, say, words
from derive.notation.build import div, grouped, mul
from derive.notation.support import REAL
from derive.notation.tree import ONE, Node


def sections(cast: Cast, updated: Updated) -> list[Section]:
    start = [*ingredients.prior(cast), *ingredients.sampling(cast), *_joint(cast, updated)]
    return [
        Section("The prior, the sampling distribution and the joint", tuple(start)),
        Section("The marginal distribution", tuple(_marginal(cast, updated))),
        Section(
            "The posterior distribution",
            (*_posterior(cast, updated), *conclusion.named(cast, updated)),
        ),
    ]


def _product(cast: Cast) -> Node:
    """The joint density, or what stands for it under an improper prior."""
    piece = cast.general.components[0].piece
    return cast.joint if piece.proper else mul(cast.likelihood, piece.density)


def _joint(cast: Cast, updated: Updated) -> list[Block]:
    piece, found = cast.general.components[0].piece, updated.normalised
    is_cut = cast.general.likelihood.bounds != REAL
    own, both = (cast.indicator(s) if is_cut else ONE for s in (piece.support, found.support))
    where = [] if is_cut else [found.support.condition(cast.unknown)]
    lines = [
        equals(mul(cast.likelihood, cast.prior)) if piece.proper else None,
        equals(grouped(ingredients.collected(cast), piece.density, own))
        if piece.density != ONE or own != ONE
        else None,
        equals(
            grouped(*ingredients.pieces_of(updated.joint, cast), both),
            "collect the factors in {}" + (", and intersect the ranges" if is_cut else ""),
            cast.unknown,
        ),
    ]
    if piece.proper:
        lead = say("The joint distribution of {} and {} is", listed(cast.data), cast.unknown)
    else:
        lead = say("The likelihood times the prior is")
    is_repeat = piece.density == ONE and not is_cut
    blocks: list[Block] = [] if is_repeat else [lead, chain(_product(cast), *lines, where=where)]
    if updated.completion:
        done = grouped(*updated.constant.factors(cast.scope), found.shown, both)
        blocks += square.with_the_prior(updated.completion, cast.scope)
        blocks += [say("So"), chain(_product(cast), equals(done), where=where)]
    return blocks


def _marginal(cast: Cast, updated: Updated) -> list[Block]:
    found, front = updated.normalised, updated.constant.factors(cast.scope)
    whole = over_support(_product(cast), cast.unknown, found.support)
    reason = words("take out what is free of {}", cast.unknown) if front else ()
    lines = [
        equals(grouped(*front, standing(found)), "{}", reason),
        *integral_lines(front, found),
        equals(cast.general.marginal, "write out, and cancel") if found.route else None,
    ]
    verb = "Summing" if found.support.discrete else "Integrating"
    blocks = square.abbreviations(found.integral, updated.completion, cast.scope)
    if cast.general.has_proper_prior:
        text = verb + " out {} gives the marginal distribution of {}:"
        blocks += [
            say(text, cast.unknown, listed(cast.data)),
            chain(cast.marginal, equals(whole), *lines),
        ]
    else:
        text = (
            "Without a normalised prior we have no marginal distribution, but the same {}"
            " normalises the posterior:"
        )
        blocks += [say(text, "sum" if found.support.discrete else "integral"), chain(whole, *lines)]
    return blocks + conclusion.caveats(cast, found)


def _posterior(cast: Cast, updated: Updated) -> list[Block]:
    found, front = updated.normalised, updated.constant.factors(cast.scope)
    total: Node = cast.marginal
    if not cast.general.has_proper_prior:
        total = over_support(_product(cast), cast.unknown, found.support)
    top, bottom = grouped(*front, found.shown), grouped(*front, found.integral)
    return [
        say("By Bayes' rule,"),
        chain(
            cast.posterior,
            equals(div(_product(cast), total)),
            equals(div(top, bottom)) if front else None,
            equals(found.density, "the factors in front cancel" if front else ""),
            where=[found.support.condition(cast.unknown)],
        ),
    ]
