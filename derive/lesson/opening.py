"""States the model, and each name's role as it was read."""

from derive.families.member import Member
from derive.families.wrappers import Custom, Flat, Rows
from derive.inference.conditional import parents
from derive.inference.densities import support_of
from derive.lesson.cast import Letters
from derive.lesson.steps import Block, Prose, Section, Words
from derive.lesson.writing import chain, distributed, equals, listed, words
from derive.model.model import Variable
from derive.notation.build import compare
from derive.notation.plain import plain
from derive.notation.tree import Name, Node, Quantity


def opening(cast: Letters) -> Section:
    model = cast.model
    unknowns = [variable.name for variable in model.unknowns]
    roles = words("We observe {}.", listed([_described(variable) for variable in model.observed]))
    roles += words(
        " The unknowns are {}." if unknowns[1:] else " The unknown is {}.", listed(unknowns)
    )
    free = (v for v in model.unknowns if isinstance(v.source, Flat))
    if ranges := [c for v in free if (c := support_of(v.source).condition(v.name))]:
        roles += words(" We take {}.", listed(ranges))
    if model.observed[1:] or model.observed[0].size:
        roles += words(" Given {}, the observations are independent.", listed(unknowns))
    sizes = [variable.size for variable in model.observed]
    if constants := [name for name in model.constants if name not in sizes]:
        verb = "constants {} are" if len(constants) > 1 else "constant {} is"
        roles += words(f" The {verb} known.", listed(constants))
    statements = [
        block
        for variable in (*model.observed, *model.unknowns)
        for block in _stated(
            variable, tuple(name for name in parents(variable) if name in unknowns)
        )
    ]
    if model.functions:
        from derive.lesson.functions import definitions

        statements = [*definitions(model.functions), *statements]
    return Section("The model", (Prose(roles), *map(Prose, model.notes), *statements))


def _described(variable: Variable) -> Words:
    if variable.event and (event := variable.event.condition(variable.name)):
        return words("only that {}", event)
    if variable.size is None:
        return words("one value {}", variable.name)
    first, last = (Name(variable.name.name, index) for index in ("1", plain(variable.size)))
    return words("a sample {}, …, {}", first, last)


def _stated(variable: Variable, given: tuple[Node, ...]) -> list[Block]:
    """A distribution that has a name. Any other is stated by its density, further on."""
    source = variable.source
    if isinstance(source, Rows):
        rows = zip(source.values, source.rows, strict=True)
        conditions = ((compare(source.unknown, "=", value), row) for value, row in rows)
        return [b for c, row in conditions for b in _stated(variable._replace(source=row), (c,))]
    if isinstance(source, Custom) and source.normalised and given and not variable.event:
        density = Quantity("f", (variable.name,), given)
        return [
            chain(density, equals(source.formula), where=[source.support.condition(variable.name)])
        ]
    if isinstance(source, Member):
        return [chain(Quantity("", (variable.name,), given), distributed(source.law))]
    return []
