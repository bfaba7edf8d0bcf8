"""The likelihood ratio test."""

from derive.inference.ratio import Ratio
from derive.lesson import maximum
from derive.lesson.figures import AFTER_A_FRACTION, USUAL, is_readable, rounded
from derive.lesson.steps import Block, Line, Section
from derive.lesson.writing import chain, defined, equals, listed, say
from derive.notation.build import call, compare, div, fill, mul, neg, sub
from derive.notation.tree import INFINITY, ONE, TWO, Name, Node


def sections(test: Ratio, level: Node) -> list[Section]:
    scope, unknowns = test.scope, test.unknowns
    null = listed([compare(name, "=", value) for name, value in test.null.items()])
    best = {name: Name(f"hat({name.name})") for name in unknowns}
    kept = {name: Name(f"tilde({name.name})") for name in unknowns if name not in test.null}
    restricted: list[Block] = [say("Under the null hypothesis, {}.", null)]
    restricted += maximum.steps(test.under_null, kept, scope) or [
        say("Nothing is left to maximise.")
    ]
    found = [
        Section("The maximum over all values", tuple(maximum.steps(test.overall, best, scope))),
        Section("The maximum under the null hypothesis", tuple(restricted)),
    ]
    name = scope.free_name("lambda", "Lambda")
    statistic = neg(mul(TWO, call("log", name)))
    is_closed = all(step.value for step in (*test.overall, *test.under_null))
    at_null = dict(kept) | {unknown: fill(value, kept) for unknown, value in test.null.items()}
    ratio = chain(
        name,
        defined(div(fill(test.likelihood, at_null), fill(test.likelihood, best))),
        equals(test.ratio),
    )
    blocks: list[Block] = [
        say("The likelihood ratio {} is the second maximum over the first.", name)
    ]
    if is_closed:
        blocks += [ratio, chain(statistic, equals(test.formula), where=test.positive)]
    spare = [name for name in test.numbers.missing(test.ratio) if name in test.model.constants]
    if spare and (test.model.values.columns or test.model.values.summaries):
        text = "This takes {} as known. Give a value, or name it as a parameter if it is unknown."
        blocks.append(say(text, listed(spare)))
    found.append(Section("The test", (*blocks, *_decision(test, statistic, level))))
    if not test.numbers.missing(test.statistic):
        found.append(_numbers(test, statistic, level, is_closed))
    return found


def _decision(test: Ratio, statistic: Node, level: Node) -> list[Block]:
    if not test.is_regular:
        return [
            say(
                "Small ratios speak against the null hypothesis. The usual chi-squared law"
                " does not apply, since the model is not regular."
            )
        ]
    total, free = len(test.unknowns), len(test.unknowns) - test.degrees
    critical = rounded(test.numbers.value(test.critical_value(level)), USUAL)
    return [
        say(
            f"The model has {total} free parameter{'s' * (total > 1)} and the null hypothesis"
            f" {free}. So if it is true and the sample is"
            " large, {} has approximately the distribution {}. At level {} we reject it when {}.",
            statistic,
            test.law,
            level,
            compare(statistic, ">=", critical),
        )
    ]


def _numbers(test: Ratio, statistic: Node, level: Node, is_closed: bool) -> Section:
    numbers = test.numbers
    if test.statistic == INFINITY:
        return Section(
            "The answer at the values given",
            (say("The data are impossible under the null hypothesis, so we reject it."),),
            with_values=True,
        )
    value = rounded(numbers.value(test.statistic), USUAL)
    blocks: list[Block] = [say("Numerically, {} is about {}.", statistic, value)]
    if is_closed:
        filled = numbers.put_in(test.formula)
        is_shown = is_readable(filled) and all(map(numbers.holds, test.positive))
        blocks = [
            say("Putting in the numbers,"),
            chain(statistic, equals(filled) if is_shown else None, Line("approx", value)),
        ]
    if test.is_regular:
        rejects = numbers.value(test.p_value) <= numbers.value(level)
        tail = sub(ONE, call("cdf", test.law, statistic))
        chance = rounded(numbers.value(test.p_value), AFTER_A_FRACTION)
        blocks += (
            [say("The p-value is"), chain(tail, Line("approx", chance))]
            if is_closed
            else [say("The p-value is about {}.", chance)]
        )
        blocks.append(
            say(
                "At level {} we "
                + ("reject" if rejects else "do not reject")
                + " the null hypothesis.",
                level,
            )
        )
    return Section("The answer at the values given", tuple(blocks), with_values=True)
