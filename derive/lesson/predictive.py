"""The prior and the posterior predictive distribution."""

from collections.abc import Sequence

from derive.algebra.scope import Scope
from derive.errors import NoAnswer
from derive.families.member import Member
from derive.inference import moments
from derive.inference.predictive import Forecast, Predictions, Predictive
from derive.lesson import numbers
from derive.lesson.building_on import after_the_posterior, for_short, law_at_values
from derive.lesson.cast import Cast
from derive.lesson.figures import figures
from derive.lesson.integrating_out import integrated, name_of, worked
from derive.lesson.steps import Block, Lesson, Prose, Section, Words
from derive.lesson.writing import chain, equals, listed, say, words
from derive.notation.build import add, compare
from derive.notation.tree import Node, Quantity

Given = tuple[Node, ...]


def predictive_lesson(found: Predictions, places: Sequence[Node]) -> Lesson:
    cast = Cast(found.solution)
    asked: list[tuple[Predictive, Given]] = []
    before: list[Block] = [_introduction(found, cast)]
    try:
        asked.append((found.prior, ()))
    except NoAnswer as reason:
        before.append(say("{}", reason.message))
    else:
        before.append(say("Before the data, average its distribution over the prior."))
        before += _derived(found.prior.general, ())
    asked.append((found.posterior, cast.data))
    after = [
        *for_short(found.letters, found.numbers.scope),
        say("Given the data, the average is over the posterior instead."),
        *(
            block
            for block in _derived(found.posterior.general, cast.data)
            if isinstance(block, Prose) or block not in before
        ),
    ]
    sections = [
        Section("The prior predictive distribution", tuple(before)),
        Section("The posterior predictive distribution", tuple(after)),
    ]
    if cast.model.values or places:
        blocks = numbers.given(cast) if cast.model.values else []
        for predictive, given in asked:
            blocks += _at_values(predictive, given, places, cast)
        sections.append(Section("Prediction with the values put in", tuple(blocks), True))
    return after_the_posterior(cast, "The predictive distributions", sections)


def prediction_posed(found: Predictions, places: Sequence[Node]) -> Words:
    asked = words(" Its density or mass is wanted at {}.", listed(places)) if places else ()
    return _introduction(found, Cast(found.solution)).words + asked


def _introduction(found: Predictions, cast: Cast) -> Prose:
    variable = found.variable
    text = "Let {} be a new observation, independent of the data given {}"
    if not isinstance(variable.source, Member):
        return say(text + ".", variable.name, cast.unknown)
    return say(
        text + ", with the distribution {}.", variable.name, cast.unknown, variable.source.law
    )


def _density(of: Node, given: Given) -> Quantity:
    return Quantity("f" if given else "m", (of,), given)


def _derived(forecast: Forecast, given: Given) -> list[Block]:
    where = [forecast.support.condition(forecast.name)]
    return [
        *integrated(_density(forecast.name, given), forecast.joint, given, where),
        *name_of(forecast, given),
        *_moment(forecast, given, "mean"),
        *_moment(forecast, given, "variance"),
    ]


def _moment(forecast: Forecast, given: Given, which: str) -> list[Block]:
    name, unknown = forecast.name, forecast.belief.variable
    left = Quantity("E" if which == "mean" else "Var", (name,), given)
    if member := forecast.member:
        known = moments.of_member(forecast.spelt_out(member), which, _with_letters_kept(forecast))
        if known is None:
            return [say(f"It has no finite {which}.")]
        reason = f"the {which} of the {member.family.name} distribution"
        where = [*forecast.joint.conditions, *known.conditions]
        return [chain(left, equals(known.value, reason), where=where)]
    try:
        found = getattr(forecast, which)
    except NoAnswer as why:
        return [say(f"We find no {which}. {{}}", why.message)]
    conditional = forecast.tower.given(forecast.variable, which)
    mean = forecast.tower.given(forecast.variable, "mean").value
    rule: Node = Quantity("E", (conditional.value,), given)
    lead = "By the tower rule, its mean is the average of its mean given {}:"
    if which == "variance":
        rule = add(rule, Quantity("Var", (mean,), given))
        lead = "Its variance is the average variance given {}, plus the variance of that mean:"
    inner = Quantity(left.head, (name,), (unknown,))
    return [
        say(lead, unknown),
        chain(inner, equals(conditional.value), where=conditional.conditions),
        chain(left, equals(rule), *worked(found), where=found.conditions),
    ]


def _at_values(
    predictive: Predictive, given: Given, places: Sequence[Node], cast: Cast
) -> list[Block]:
    forecast = predictive.particular
    name, values, blocks = forecast.name, forecast.numbers, list[Block]()
    if cast.model.values and (member := forecast.member):
        blocks.append(
            law_at_values(Quantity("", (name,), given), forecast.spelt_out(member), values)
        )
    asked = [(_density(compare(name, "=", x), given), forecast.at(x)) for x in places]
    absent: list[Block] = []
    for head, which in (("E", "mean"), ("Var", "variance")):
        try:
            moment = predictive.moment(which)
        except NoAnswer:
            absent.append(say(f"We find no finite {which}."))
        else:
            asked += [] if values.missing(moment) else [(Quantity(head, (name,), given), moment)]
    for left, formula in asked:
        lines = figures(formula, values, False) or [equals(values.put_in(formula))]
        blocks.append(chain(left, *lines))
    lead = say("Given the data," if given else "Before the data,")
    return [lead, *blocks, *absent] if blocks or absent else []


def _with_letters_kept(forecast: Forecast) -> Scope:
    scope = forecast.numbers.scope
    return Scope(scope.roles, scope.ranges, scope.order.decimals)
