"""The method of moments, the Cramér-Rao bound and the best unbiased estimator."""

from derive.algebra.scope import Scope
from derive.algebra.symbols import symbol_for
from derive.inference.cramer_rao import Bound
from derive.inference.densities import density_of
from derive.inference.matching_moments import ByMoments
from derive.inference.unbiased import Corrected, Shifted, Shifts
from derive.inference.whole_sample import WholeSample
from derive.lesson import information, sufficient
from derive.lesson.cast import Letters
from derive.lesson.steps import Block, Section
from derive.lesson.writing import chain, defined, equals, listed, say
from derive.notation.build import call, compare, div, fill, grouped, mul, power, sub
from derive.notation.tree import ONE, TWO, Derivative, Name, Node, Quantity, holds


def by_moments(found: ByMoments, names: dict[Name, Name], scope: Scope) -> Section:
    tree, given = scope.tree, tuple(found.estimates)
    lead = "One observation has"
    if found.equations[0].function.is_Pow:
        lead = "The first moment is free of the parameter, so we use the second:"
    blocks: list[Block] = [say(lead)]
    for equation in found.equations:
        moment = Quantity("E", (tree(equation.function),), given)
        blocks.append(chain(moment, equals(tree(equation.expected)), where=found.conditions))
    matched = [compare(tree(e.averaged), "=", tree(e.observed)) for e in found.equations]
    blocks.append(say("Matching the sample means solving {}, which gives", listed(matched)))
    blocks += [chain(names[name], defined(tree(value))) for name, value in found.estimates.items()]
    blocks.append(say("Indeed,"))
    for equation in found.equations:
        left = fill(tree(equation.averaged), names)
        blocks.append(chain(left, equals(tree(equation.observed))))
    blocks.append(
        say(
            "The method does not keep an estimate inside the range that the model and the data"
            " allow."
        )
    )
    return Section("The method of moments", tuple(blocks))


def bound(found: Bound | None, target: Node, cast: Letters) -> list[Section]:
    unknown, scope, tree = cast.unknown, cast.scope, cast.scope.tree
    if found is None:
        cause = (
            "takes only whole values"
            if scope.ranges[unknown].discrete
            else "sets the range of the data"
        )
        text = (
            f"The bound's proof differentiates under the integral sign. Here {{}} {cause}, so that"
            " step fails and there is no bound: an unbiased estimator may do better than the"
            " formula."
        )
        return [Section("The Cramér-Rao bound", (say(text, unknown),))]
    name = scope.free_name("I", "J")
    slope = power(Derivative(target, unknown), TWO) if target != unknown else ONE
    blocks: list[Block] = [
        say(
            "The support is free of {}, so no unbiased estimator of {} has a variance below",
            unknown,
            target,
        ),
        chain(
            div(slope, name),
            equals(div(power(tree(found.slope), TWO), found.information)),
            equals(found.value),
        ),
        *_attainment(found, target, cast),
    ]
    fisher = information.of_the_data(found.parts, name, unknown, scope)
    return [
        Section("The Fisher information", tuple(fisher)),
        Section("The Cramér-Rao bound", tuple(blocks)),
    ]


def _attainment(found: Bound, target: Node, cast: Letters) -> list[Block]:
    tree, unknown = cast.scope.tree, cast.unknown
    rule = "The bound is attained only when the score is a multiple of an estimator's error."
    if found.linear is None:
        return [say(rule + " We find no such form for this score.")]
    factor, statistic, mean = map(tree, found.linear)
    score = Derivative(call("log", cast.likelihood), unknown)
    blocks: list[Block] = [
        say(rule + " Here"),
        chain(score, equals(mul(factor, sub(statistic, mean)))),
        say(
            "So it is attained for {} and its linear functions, and for no other target.",
            tree(found.linear.mean.as_independent(symbol_for(unknown), as_Add=False)[1]),
        ),
    ]
    if found.estimator is None:
        return [
            *blocks,
            say("As {} is not one of them, no unbiased estimator attains its bound.", target),
        ]
    variance = Quantity("Var", (tree(found.estimator),), (unknown,))
    return [
        *blocks,
        say(
            "For {} it is attained by {}, which is therefore the best unbiased estimator:",
            target,
            tree(found.estimator),
        ),
        chain(Quantity("E", (tree(found.estimator),), (unknown,)), equals(target)),
        chain(variance, equals(found.value)),
    ]


def complete_statistic(sample: WholeSample, cast: Letters) -> Section:
    assert sample.statistic
    capital = Name(sample.letter.name.upper())
    blocks = [*sufficient.factorisation(cast), *sufficient.law(cast, sample.statistic, capital)]
    if not any(holds(end, cast.unknown) for end in sample.statistic.support[:2]):
        why = (
            "Its distributions form an exponential family whose natural parameter fills an"
            " interval, so {} is complete."
        )
    else:
        why = (
            "If a function of {} had mean zero for every value of the parameter, differentiating"
            " that integral in its limit would show the function to be zero. So it is complete."
        )
    return Section("A complete sufficient statistic", (*blocks, say(why, capital)))


def unbiased(
    way: Corrected | Shifts,
    name: Name,
    target: Node,
    formula: Node,
    sample: WholeSample,
    cast: Letters,
) -> Section:
    letter, given = sample.letter, (cast.unknown,)
    capital = Name(letter.name.upper())

    def in_capital(node: Node) -> Node:
        return fill(node, {letter: capital})

    if isinstance(way, Corrected):
        tree = sample.of_statistic.scope.tree
        blocks: list[Block] = [say("Try powers of {}:", capital)]
        blocks += [
            chain(
                Quantity("E", (in_capital(tree(guess)),), given),
                equals(tree(mean)),
                where=sample.conditions,
            )
            for guess, mean in way.moments.items()
        ]
        blocks.append(say("Correcting these so that the mean is {} gives", target))
        function, where = tree(way.function), list(way.conditions)
    else:
        blocks = [
            say("Write {} for a value of {}:", letter, capital),
            chain(letter, defined(capital)),
        ]
        blocks += [block for term in way.terms for block in _by_shifting(term, sample, cast)]
        blocks.append(say("So take"))
        function, where = way.whole, list(way.conditions)
    return Section(
        "The best unbiased estimator",
        (
            *blocks,
            chain(name, defined(in_capital(function)), equals(formula), where=where),
            chain(Quantity("E", (name,), given), equals(target), where=where),
            say(
                "It is unbiased and a function of a complete sufficient statistic, so by the"
                " Lehmann-Scheffé theorem it is the best unbiased estimator."
            ),
        ),
    )


def _by_shifting(way: Shifted, sample: WholeSample, cast: Letters) -> list[Block]:
    assert sample.statistic
    letter, variable, target = sample.letter, cast.model.observed[0], way.target
    capital, density = Name(letter.name.upper()), sample.statistic.density
    where = [way.support.condition(letter), *way.conditions]
    if way.event is None:
        return [
            say(
                "This function, times the density of {}, is {} times another density:",
                capital,
                target,
            ),
            chain(
                grouped(call("bracket", way.function), density),
                equals(grouped(target, way.other)),
                where=where,
            ),
            say("That density has a total of 1, so on its range the function has mean {}.", target),
        ]
    point, multiple = way.event
    first = compare(Name(variable.name.name, "1"), "=", point)
    chance = density_of(variable.source, point, cast.scope)
    simple = mul(multiple, call("indicator", first))
    return [
        say("A simple unbiased estimator of {} uses the first observation alone:", target),
        chain(Quantity("E", (simple,), (cast.unknown,)), equals(target)),
        say(
            "Given {}, the event {} leaves the rest of the total to the other observations. So"
            " that estimator's conditional mean is",
            compare(capital, "=", letter),
            first,
        ),
        chain(
            div(grouped(multiple, chance, way.other), density),
            equals(way.function, "the parameter cancels"),
            where=where,
        ),
    ]
