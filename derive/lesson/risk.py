"""An estimator's bias, variance and mean squared error."""

from derive.inference.results import Numbers
from derive.inference.risk import Risk
from derive.lesson.figures import figures
from derive.lesson.steps import Block, Section
from derive.lesson.writing import chain, defined, distributed, equals, say
from derive.model.model import Model
from derive.notation.build import add, power, sub
from derive.notation.tree import INFINITY, TWO, ZERO, Limit, Name, Node, Quantity


def squared_error(name: Node, target: Node, given: tuple[Node, ...]) -> Quantity:
    return Quantity("E", (power(sub(name, target), TWO),), given)


def section(risk: Risk, name: Name, target: Node, model: Model, title: str) -> Section:
    tree, given = risk.sample.scope.tree, tuple(variable.name for variable in model.unknowns)
    mean, variance = Quantity("E", (name,), given), Quantity("Var", (name,), given)
    if risk.mean is None or risk.bias is None:
        return Section(title, (say("We find no closed form for the expectation of {}.", name),))
    where = risk.sample.conditions
    blocks: list[Block] = [
        *_statistic(risk, given),
        say("Averaging over the data,"),
        chain(mean, equals(tree(risk.mean)), where=where),
    ]
    if risk.bias == 0:
        blocks.append(say("so {} is unbiased for {}.", name, target))
    else:
        blocks += [
            say("so the bias is"),
            chain(sub(mean, target), equals(tree(risk.bias)), where=where),
        ]
    if risk.variance is None or risk.mse is None:
        return Section(title, (*blocks, say("We find no closed form for its variance.")))
    where, error = risk.sample.conditions, squared_error(name, target, given)
    split = add(variance, power(sub(mean, target), TWO))
    blocks += [
        say("Its variance and its mean squared error are"),
        chain(variance, equals(tree(risk.variance)), where=where),
        chain(
            error, equals(split, "variance plus squared bias"), equals(tree(risk.mse)), where=where
        ),
    ]
    size = model.observed[0].size
    if isinstance(size, Name) and risk.fades_with(size):
        blocks += [
            say("The error vanishes as the sample grows, so {} is consistent:", name),
            chain(Limit(tree(risk.mse), size, INFINITY), equals(ZERO)),
        ]
    return Section(title, tuple(blocks))


def _statistic(risk: Risk, given: tuple[Node, ...]) -> list[Block]:
    """The law that the moments come from, unless the estimator's own derivation has given it."""
    sample, _ = risk.sample, risk.variance
    statistic = sample.statistic if sample.used_the_law and not risk.is_unbiased else None
    if statistic is None or not (statistic.member and statistic.terms):
        return []
    capital = Name(sample.letter.name.upper())
    return [
        say("The estimator is a function of a statistic whose distribution is known:"),
        chain(capital, defined(sample.scope.tree(statistic.value(sample.scope)))),
        chain(Quantity("", (capital,), given), distributed(statistic.member.law)),
    ]


def at_the_values(results: list[tuple[Node, Node]], numbers: Numbers) -> list[Section]:
    """Each result that the values turn into a number."""
    known = [(left, formula) for left, formula in results if not numbers.missing(formula)]
    blocks = [chain(left, *figures(formula, numbers)) for left, formula in known]
    if not numbers.values or not blocks:
        return []
    return [
        Section(
            "The answer at the values given",
            (say("Putting in the numbers,"), *blocks),
            with_values=True,
        )
    ]
