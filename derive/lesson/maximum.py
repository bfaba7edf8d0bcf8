"""The steps to a maximum likelihood estimator."""

from collections.abc import Mapping, Sequence

from derive.algebra.scope import Scope
from derive.algebra.symbols import symbol_for
from derive.inference.maximum import Maximum
from derive.lesson.steps import Block
from derive.lesson.writing import chain, defined, equals, say
from derive.notation.build import call, fill, grouped
from derive.notation.tree import ZERO, At, Derivative, Name, Node


def steps(maxima: Sequence[Maximum], names: Mapping[Name, Name], scope: Scope) -> list[Block]:
    """Defines each of `names` as its unknown's estimate."""
    blocks: list[Block] = []
    for step in maxima:
        if len(maxima) > 1:
            blocks.append(
                say("Maximise over {}, with any earlier parameter at its maximum.", step.unknown)
            )
        blocks += _one(step, scope)
    found: dict[Name, Node] = {}
    for step in reversed(maxima):
        if step.value is not None:
            found[step.unknown] = fill(step.value, found)
    if found:
        blocks.append(say("So the likelihood is largest at"))
    return blocks + [
        chain(names[s.unknown], defined(found[s.unknown])) for s in maxima if s.unknown in found
    ]


def _one(step: Maximum, scope: Scope) -> list[Block]:
    likelihood, unknown = step.likelihood, step.unknown
    constant, kernel = likelihood.collected
    whole = grouped(*constant.factors(scope), kernel.tree(scope))
    blocks: list[Block] = [
        say("As a function of {}, the likelihood is", unknown),
        chain(likelihood.product, equals(grouped(whole, likelihood.indicator(unknown)))),
    ]
    if step.score is None:
        return [
            *blocks,
            say(
                "Its maximum has no closed form that we can find. With values it is found"
                " numerically."
            ),
        ]
    log, where = call("log", whole), [likelihood.bounds.condition(unknown)]
    score = scope.tree(step.score)
    blocks += [
        say("Its logarithm has the slope"),
        chain(
            Derivative(log, unknown),
            equals(Derivative(scope.tree(kernel.log()), unknown), "constants drop out"),
            equals(score),
            where=where,
        ),
    ]
    if step.value is None:
        return [
            *blocks,
            say(
                "We cannot solve for where this is zero. With values the maximum is found"
                " numerically."
            ),
        ]
    if step.root is None or step.curvature is None:
        is_rising = step.value == step.support.high
        text = "This is always {}, so the maximum is at the {} value of {} that is possible."
        return [
            *blocks,
            say(
                text, *(("positive", "largest") if is_rising else ("negative", "smallest")), unknown
            ),
        ]
    root, second = scope.tree(step.root), scope.tree(step.score.diff(symbol_for(unknown)))
    where = [step.support._replace(low_closed=False, high_closed=False).condition(root)]
    blocks += [
        say("The slope vanishes at just one point:"),
        chain(At(score, unknown, root), equals(ZERO), where=where),
        say("It passes there from positive to negative, so this is the maximum. As a check,"),
        chain(Derivative(score, unknown), equals(second)),
        chain(At(second, unknown, root), equals(scope.tree(step.curvature)), where=where),
    ]
    if step.value == root and any(where) and scope.in_doubt(filter(None, where)):
        blocks.append(
            say(
                "If that point is an end of the range, the slope keeps one sign, and the"
                " maximum is at that end."
            )
        )
    if step.value != root:
        blocks.append(
            say(
                "If that point is out of range, the nearest end of the range is the best that"
                " can be done."
            )
        )
    return blocks
