"""The posterior up to a constant: drop what is free of the unknown, and recognise the kernel."""

from collections.abc import Sequence

from derive.inference.update import Updated
from derive.lesson import conclusion, ingredients, square
from derive.lesson.cast import Cast
from derive.lesson.integral import integral_lines, standing
from derive.lesson.steps import Block, Line, Section
from derive.lesson.writing import chain, equals, listed, proportional, say
from derive.notation.build import div, grouped, mul
from derive.notation.tree import Node, size


def sections(cast: Cast, updated: Updated) -> list[Section]:
    start = [*ingredients.prior(cast), *ingredients.sampling(cast)]
    piece, scope = cast.general.components[0].piece, cast.scope
    likelihood = cast.general.likelihood.collected
    dropped = updated.joint.constant.factors(scope)
    lines = [
        *bayes_rule(cast),
        equals(grouped(likelihood.tree(scope), piece.density)),
        dropping(
            dropped, grouped(likelihood.kernel.tree(scope), updated.prior.kernel.tree(scope)), cast
        ),
        equals(updated.joint.kernel.tree(scope), "collect the factors in {}", cast.unknown),
    ]
    where = [updated.normalised.support.condition(cast.unknown)]
    lead = say(
        "A factor that is free of {} changes only the normalising constant, so it can be dropped:",
        cast.unknown,
    )
    return [
        Section("The prior and the sampling distribution", tuple(start)),
        Section(
            "The posterior distribution",
            (lead, chain(cast.posterior, *lines, where=where), *from_the_kernel(cast, updated)),
        ),
    ]


def bayes_rule(cast: Cast) -> list[Line]:
    product = mul(cast.likelihood, cast.prior)
    if not cast.general.has_proper_prior:
        return [proportional(mul(cast.likelihood, cast.general.components[0].piece.density))]
    return [
        equals(div(product, cast.marginal), "Bayes' rule"),
        proportional(product, "{} is free of {}", cast.marginal, cast.unknown),
    ]


def dropping(constants: Sequence[Node], kernel: Node, cast: Cast) -> Line:
    if not constants:
        return equals(kernel)
    return proportional(kernel, "drop {}, free of {}", listed(constants), cast.unknown)


def from_the_kernel(cast: Cast, updated: Updated, with_conjugacy: bool = True) -> list[Block]:
    """From the collected kernel to the posterior's density and its name."""
    found, blocks = updated.normalised, []
    where = [found.support.condition(cast.unknown)]
    if updated.completion:
        blocks += square.with_the_prior(updated.completion, cast.scope)
        blocks.append(say("Only the square holds {}, so", cast.unknown))
        blocks.append(chain(cast.posterior, proportional(found.shown), where=where))
    blocks += square.abbreviations(found.integral, updated.completion, cast.scope)
    if member := found.whole_member:
        text = "This is the kernel of the {} family, and only one constant makes it a density:"
        blocks.append(say(text, member.family.name))
    elif found.route:
        blocks += [
            say("The constant follows from"),
            chain(standing(found), *integral_lines([], found)),
        ]
        blocks.append(say("Dividing by this,"))
    else:
        blocks.append(say("Dividing by its total makes this a distribution:"))
    density = found.density
    if member and size(found.constant) > size(member.density(cast.unknown)):
        density = cast.scope.fill(member.density(cast.unknown), {})
    blocks.append(chain(cast.posterior, equals(density), where=where))
    blocks += conclusion.caveats(cast, found)
    if with_conjugacy:
        return blocks + conclusion.named(cast, updated)
    return blocks + conclusion.described(found, cast.given_data, cast.scope)
