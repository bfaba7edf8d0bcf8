"""Bayes' rule for a prior in pieces: a finite table, or a mixture."""

from collections.abc import Sequence

from derive.inference import moments
from derive.inference.beliefs import weight_names
from derive.inference.normalise import over_support
from derive.inference.update import Component
from derive.lesson import ingredients, square
from derive.lesson.cast import Cast
from derive.lesson.integral import integral_lines, standing
from derive.lesson.steps import Block, Section
from derive.lesson.sufficient import factorisation
from derive.lesson.writing import (
    LONGEST_TABLE,
    abridged,
    and_the_rest,
    chain,
    defined,
    equals,
    listed,
    say,
)
from derive.notation.build import add, call, compare, div, grouped, mul, power, sub
from derive.notation.tree import ONE, TWO, Name, Node, Quantity

MOST_WRITTEN_OUT = 3
"""With more values than this, each posterior probability refers to the total by name."""
_POSTERIOR_MEAN = "Under squared error loss, the Bayes estimator of {} is the posterior mean:"


def sections(cast: Cast, method: str) -> list[Section]:
    start = (*ingredients.prior(cast), *ingredients.sampling(cast))
    found = [Section("The prior and the sampling distribution", start)]
    if method == "sufficient":
        found.append(Section("A sufficient statistic", tuple(factorisation(cast))))
    is_whole = method == "marginal"
    if not cast.general.is_table:
        return found + _mixture(cast, is_whole)
    is_long = len(cast.general.components) > LONGEST_TABLE
    return found + (_long_table(cast) if is_long else _table(cast, is_whole))


def _dropping_the_common(cast: Cast) -> list[Block]:
    if cast.general.common == ONE:
        return []
    text = "The factor {} is free of {}, and cancels in Bayes' rule, so we set it aside."
    return [say(text, cast.general.common, cast.unknown)]


def _table(cast: Cast, with_marginal: bool) -> list[Section]:
    general = cast.general
    values = [component.piece.support.low for component in general.components]
    joints = [joint_at(cast, value, cast.data) for value in values]
    shares = [grouped(c.share, c.piece.weight) for c in general.components]
    total: Node = add(*shares)
    blocks: list[Block] = []
    if with_marginal:
        blocks += [
            say("The marginal distribution adds up the ways in which the data can arise:"),
            chain(cast.marginal, equals(add(*joints)), equals(mul(general.common, total))),
        ]
    blocks += _dropping_the_common(cast)
    if len(values) > MOST_WRITTEN_OUT:
        name = cast.scope.free_name("Z", "C")
        blocks += [
            say("The probabilities must add to 1, so we divide by"),
            chain(name, defined(total)),
        ]
        total = name
    blocks.append(say("By Bayes' rule,"))
    for value, joint, share in zip(values, joints, shares, strict=True):
        rule = equals(div(joint, cast.marginal))
        blocks.append(chain(cast.chance(value, *cast.data), rule, equals(div(share, total))))
    chances = [cast.chance(value, *cast.data) for value in values]
    return [
        Section("The posterior distribution", tuple(blocks)),
        _estimator(cast, chances, values, [add()] * len(values)),
    ]


def _long_table(cast: Cast) -> list[Section]:
    """Its sums are put in words, since nobody would read them."""
    general, unknown = cast.general, cast.unknown
    text = "The marginal distribution {} adds up the likelihood times the prior probability,"
    text += " over all {} values of {}. By Bayes' rule,"
    blocks: list[Block] = [say(text, cast.marginal, str(len(general.components)), unknown)]
    for piece, share, _ in abridged(general.components):
        value, joint = piece.support.low, grouped(general.common, share, piece.weight)
        lines = (
            equals(div(top, cast.marginal)) for top in (joint_at(cast, value, cast.data), joint)
        )
        blocks.append(chain(cast.chance(value, *cast.data), *lines))
    mean = (
        say(_POSTERIOR_MEAN, unknown),
        chain(cast.estimator, defined(cast.of_posterior("E"))),
        say("It adds up each value times its posterior probability."),
    )
    return [
        Section("The posterior distribution", (*blocks, *and_the_rest(general.components))),
        Section("The Bayes estimator", mean),
    ]


def joint_at(cast: Cast, value: Node, data: tuple[Node, ...]) -> Node:
    """The likelihood times the prior probability, at one value of a table."""
    head = "f" if data == cast.data else "Pr"
    return mul(Quantity(head, data, (compare(cast.unknown, "=", value),)), cast.chance(value))


def updated_weights(cast: Cast) -> list[Name]:
    return weight_names(cast.general, cast.scope)


def _mixture(cast: Cast, with_marginal: bool) -> list[Section]:
    general, scope = cast.general, cast.scope
    count = range(1, len(general.components) + 1)
    totals = [scope.free_name(f"m_{k}", f"c_{k}", f"Z_{k}") for k in count]
    weights = updated_weights(cast)
    blocks = _dropping_the_common(cast)
    for k, component, name in zip(count, general.components, totals, strict=True):
        blocks += _component(cast, component, k, name)
    shares = [mul(c.piece.weight, name) for c, name in zip(general.components, totals, strict=True)]
    whole: list[Block] = []
    if with_marginal:
        marginal = chain(cast.marginal, equals(mul(general.common, add(*shares))))
        whole += [say("The marginal distribution is the same mixture of these:"), marginal]
    whole.append(say("Each weight is updated by how well its part predicted the data:"))
    whole += [chain(w, defined(div(s, add(*shares)))) for w, s in zip(weights, shares, strict=True)]
    whole += _mixed_posterior(cast, weights)
    if conditions := general.conditions:
        whole.append(say("This holds provided that {}.", listed(conditions)))
    return [
        Section("Each part of the prior", tuple(blocks)),
        Section("The posterior distribution", tuple(whole)),
        *_mixed_estimator(cast, weights),
    ]


def _component(cast: Cast, component: Component, number: int, name: Name) -> list[Block]:
    piece, share, updated = component
    if updated is None:
        text = "Part {} is the point {}, where the likelihood's kernel is"
        return [
            say(text, str(number), compare(cast.unknown, "=", piece.support.low)),
            chain(name, defined(share)),
        ]
    scope, found = cast.scope, updated.normalised
    kernel = cast.general.likelihood.collected.kernel.tree(scope)
    front = updated.own.factors(scope)
    blocks: list[Block] = [
        say("For part {}, multiply the likelihood's kernel by the part's density.", str(number))
    ]
    if updated.completion:
        blocks += square.with_the_prior(updated.completion, scope)
    blocks += square.abbreviations(found.integral, updated.completion, scope)
    whole = over_support(grouped(kernel, piece.density), cast.unknown, found.support)
    collected = equals(grouped(*front, standing(found)), "collect the factors in {}", cast.unknown)
    return [*blocks, chain(name, defined(whole), collected, *integral_lines(front, found))]


def _mixed_posterior(cast: Cast, weights: list[Name]) -> list[Block]:
    terms, points, elsewhere = [], [], []
    for (piece, _, updated), weight in zip(cast.general.components, weights, strict=True):
        if updated is None:
            points.append(chain(cast.chance(piece.support.low, *cast.data), equals(weight)))
            elsewhere.append(compare(cast.unknown, "!=", piece.support.low))
        elif member := updated.normalised.whole_member:
            terms.append(mul(weight, call("pdf", member.law, cast.unknown)))
        else:
            found = updated.normalised
            terms.append(mul(weight, found.density, cast.indicator(found.support)))
    lead = say("The posterior is the mixture of the updated parts, with the updated weights:")
    return [lead, *points, chain(cast.posterior, equals(add(*terms)), where=elsewhere)]


def _mixed_estimator(cast: Cast, weights: list[Name]) -> list[Section]:
    means, variances, conditions = [], [], []
    for piece, _, updated in cast.general.components:
        if updated is None:
            means.append(piece.support.low)
            variances.append(add())
            continue
        found = updated.normalised
        if moments.lacks(found, "mean", cast.scope) or moments.lacks(found, "variance", cast.scope):
            return []
        mean, variance = moments.mean(found, cast.scope), moments.variance(found, cast.scope)
        means.append(mean.value)
        variances.append(variance.value)
        conditions += [*mean.conditions, *variance.conditions]
    return [_estimator(cast, list(weights), means, variances, conditions)]


def _estimator(
    cast: Cast,
    weights: Sequence[Node],
    means: list[Node],
    variances: list[Node],
    where: Sequence[Node] = (),
) -> Section:
    where = list(dict.fromkeys(where))
    squares = (add(v, power(m, TWO)) for m, v in zip(means, variances, strict=True))
    second = Quantity("E", (power(cast.unknown, TWO),), cast.data)
    first = power(cast.estimator, TWO)
    return Section(
        "The Bayes estimator",
        (
            say(_POSTERIOR_MEAN, cast.unknown),
            chain(
                cast.estimator,
                defined(cast.of_posterior("E")),
                equals(add(*map(mul, means, weights))),
                where=where,
            ),
            say("The posterior variance is"),
            chain(
                cast.of_posterior("Var"),
                equals(sub(second, first)),
                equals(sub(add(*map(mul, squares, weights)), first)),
                where=where,
            ),
        ),
    )
