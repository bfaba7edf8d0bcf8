"""The Bayes estimator of a target under a loss."""

from decimal import Decimal

from derive.algebra.convert import to_sympy
from derive.algebra.rewrite import simplest
from derive.algebra.scope import strongest
from derive.inference import moments
from derive.inference.losses import Loss
from derive.inference.moments import Moment
from derive.inference.normalise import is_elementary, over_support
from derive.inference.parts import Parts
from derive.inference.risk import Risk, where_positive
from derive.lesson.cast import Cast
from derive.lesson.figures import AFTER_A_FRACTION, rounded
from derive.lesson.risk import squared_error
from derive.lesson.steps import Block, Chain, Section
from derive.lesson.writing import chain, defined, equals, say
from derive.notation.build import fill, mul, sub
from derive.notation.tree import Name, Node, Num, Quantity

_RULES = {
    "squared": "Squared error loss is least, on average, at the posterior mean of {}.",
    "absolute": "Absolute loss is least, on average, at the posterior median of {}.",
    "zero-one": "Zero-one loss is least, on average, at the posterior mode of {}.",
    "weighted": "The expected loss for {} has slope zero at a ratio of two posterior means.",
    "linex": "The expected loss for {} has slope zero at the logarithm of a posterior mean.",
}


def meaning(loss: Loss, target: Node, cast: Cast) -> Node | None:
    """The estimator in terms of the posterior, where there is a notation for that."""
    if loss.kind == "absolute":
        return fill(target, {cast.unknown: cast.of_posterior("quantile", Num(Decimal("0.5")))})
    if loss.kind == "zero-one":
        return cast.of_posterior("mode") if target == cast.unknown else None
    return loss.estimator([Quantity("E", (body,), cast.data) for body in loss.needs(target)])


def section(
    loss: Loss, target: Node, name: Name, formula: Node | None, parts: Parts, cast: Cast
) -> Section:
    blocks: list[Block] = [say(_RULES[loss.kind], target)]
    for body in loss.needs(target):
        blocks.append(_mean(body, parts, cast))
    rule, where = meaning(loss, target, cast), strongest(parts.conditions)
    if (
        rule
        and formula
        and rule not in [block.left for block in blocks if isinstance(block, Chain)]
    ):
        blocks += [say("Then"), chain(rule, equals(formula), where=where)]
    if value := formula or rule:
        blocks += [say("So the Bayes estimator is"), chain(name, defined(value), where=where)]
    if formula is None:
        blocks.append(say("We find no closed form for it. With values it is computed numerically."))
    return Section(
        f"The Bayes estimator under {'LINEX' if loss.kind == 'linex' else loss.kind} loss",
        tuple(blocks),
    )


def _mean(body: Node, parts: Parts, cast: Cast) -> Block:
    value, lines = parts.expectation(body), []
    if (only := parts.only) and is_elementary(value):
        lines.append(equals(over_support(mul(body, only.density), cast.unknown, only.support)))
        direct = moments.expectation(body, only, cast.scope)
        if (
            direct.formula
            and not direct.conditions
            and cast.scope.unfold(direct.formula) == direct.formula
        ):
            lines.append(equals(direct.formula, "the integrand is a known kernel"))
    return chain(
        Quantity("E", (body,), cast.data), *lines, equals(value), where=strongest(parts.conditions)
    )


def bayes_risk(
    loss: Loss, name: Name, target: Node, risk: Risk, average: Moment, cast: Cast
) -> Section:
    error = squared_error(name, target, (cast.unknown,))
    inner = Quantity("E", (mul(loss.argument, cast.scope.tree(risk.mse)),))
    where = strongest([*risk.sample.conditions, *average.conditions])
    lead = say("The Bayes risk is the mean over the prior of {}:", mul(loss.argument, error))
    return Section("The Bayes risk", (lead, chain(inner, equals(average.value), where=where)))


def against_the_mle(risk: Risk, rival: Risk, name: Name, target: Node, cast: Cast) -> Section:
    assert risk.mse is not None and rival.mse is not None
    tree, given, where = cast.scope.tree, (cast.unknown,), risk.sample.conditions
    theirs, gain = (
        squared_error(tree(rival.estimator), target, given),
        simplest(rival.mse - risk.mse),
    )
    blocks: list[Block] = [
        say(
            "The maximum likelihood estimator {} has the mean squared error", tree(rival.estimator)
        ),
        chain(theirs, equals(tree(rival.mse)), where=where),
        say("So the Bayes estimator is the better exactly where this is positive:"),
        chain(sub(theirs, squared_error(name, target, given)), equals(tree(gain)), where=where),
    ]
    if gain == 0:
        blocks[2:] = [say("That is the Bayes estimator's error too.")]
    numbers = cast.solution.numbers
    if ends := where_positive(to_sympy(numbers.put_in(tree(gain))), cast.unknown):
        low, high = (rounded(numbers.value(tree(end)), AFTER_A_FRACTION) for end in ends)
        blocks.append(
            say(
                "At the values given, that is for {} between about {} and {}.",
                cast.unknown,
                low,
                high,
            )
        )
    return Section("Against the maximum likelihood estimator", tuple(blocks))
