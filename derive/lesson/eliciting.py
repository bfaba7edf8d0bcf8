"""From a prior's mean and standard deviation to its constants."""

from derive.inference.eliciting import Elicited, Wish
from derive.inference.results import Numbers
from derive.lesson.building_on import law_at_values
from derive.lesson.figures import figures
from derive.lesson.numbers import stated_values
from derive.lesson.steps import Block, Lesson, Section, Words
from derive.lesson.writing import chain, defined, distributed, equals, listed, say, words
from derive.model.model import Model
from derive.notation.build import call, compare
from derive.notation.tree import Name, Node, Quantity


def elicited_lesson(found: Elicited, model: Model) -> Lesson:
    """The model has the values that were found."""
    unknown, scope = model.unknowns[0].name, found.scope
    subject = Quantity("", (unknown,))
    moments: list[Block] = [say("The prior is"), chain(subject, distributed(found.prior.law))]
    for wish in found.wishes:
        moments += _named(wish, unknown)
    solving: list[Block] = []
    for place, step in enumerate(found.steps):
        if place:
            side = scope.tree(step.wish.side)
            solving += [
                say("Put that into the variance:"),
                chain(side, equals(found.written(step.equation))),
            ]
        text = "Solve for {}, and keep the solution that is in range:" if place else "Solve for {}:"
        solving += [
            say(text, step.constant),
            chain(step.constant, equals(found.written(step.root))),
        ]
    if len(found.steps) > 1:
        first = found.steps[0].constant
        solving += [say("and so"), chain(first, equals(found.formulas[first]))]
    worked = [stated_values(found.numbers.values), say("Then")]
    worked += [chain(c, *figures(found.formulas[c], found.numbers)) for c in found.constants]
    law = law_at_values(subject, found.prior, Numbers(model.values, scope))
    sections = (
        Section("The prior's moments", tuple(moments)),
        Section("The constants in terms of the moments", tuple(solving)),
        Section("The prior with the values put in", (*worked, say("So the prior is"), law), True),
    )
    return Lesson("A prior from its moments", sections, tuple(found.conditions))


def elicitation_posed(found: Elicited, model: Model) -> Words:
    kinds = {"mean": "mean {}", "variance": "standard deviation {}"}
    wishes = listed([words(kinds[wish.which], wish.letter) for wish in found.wishes])
    values = listed([compare(Name(k), "=", v) for k, v in found.numbers.values.scalars.items()])
    text = "The prior of {} is to be {}, with {}. We are given {}."
    return words(text, model.unknowns[0].name, found.prior.law, wishes, values)


def _named(wish: Wish, unknown: Name) -> list[Block]:
    is_mean = wish.which == "mean"

    def side(node: Node) -> Node:
        return node if is_mean else call("sqrt", node)

    moment = Quantity("E" if is_mean else "Var", (unknown,))
    where = [wish.declared.condition]
    return [
        say("Its mean is" if is_mean else "Its standard deviation is"),
        chain(wish.letter, defined(side(moment)), equals(side(wish.declared.value)), where=where),
    ]
