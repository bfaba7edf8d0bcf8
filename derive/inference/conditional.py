"""A full conditional is the posterior of a smaller model, in which all else is known."""

from collections.abc import Mapping
from typing import Any

from derive.families.member import Member
from derive.inference.densities import support_of
from derive.inference.scope import formulas
from derive.model.model import Model, Variable
from derive.model.values import Values
from derive.notation.build import number
from derive.notation.tree import Name, Node, names, replace


def parents(variable: Variable) -> list[Name]:
    found = (name for node in formulas(variable.source) for name in names(node))
    return [name for name in dict.fromkeys(found) if name != variable.name]


def given_the_rest(model: Model, unknown: Variable, place: int | None = None) -> Model:
    """The unknown, its children as observations, and what their distributions use as constants.

    One of a sequence, `theta_i`, sees only its own observation: the one at `place`, if given.
    """
    variables = (*model.observed, *model.unknowns)
    children = [variable for variable in variables if unknown.name in parents(variable)]
    used = {name for variable in (unknown, *children) for name in parents(variable)}
    used |= {name for variable in children if variable.size for name in names(variable.size)}
    ranges = dict(model.constants)
    ranges |= {v.name: support_of(v.source) for v in variables if v.name in used}
    own = {unknown.name, *(child.name for child in children)}
    constants = {name: allowed for name, allowed in ranges.items() if name in used - own}
    values = model.values.only({name.name for name in used | own} - {unknown.name.name})
    conditions = tuple(c for c in model.conditions if set(names(c)) <= set(constants))
    small = Model(tuple(children), (unknown,), constants, conditions, values)
    return _for_one(small, unknown.name.index, place) if unknown.name.index else small


def _for_one(model: Model, index: str, place: int | None) -> Model:
    everything = [*model.constants, *(v.name for v in (*model.observed, *model.unknowns))]
    single: dict[Node, Node] = {
        name: Name(f"{name.name}_{place or index}") for name in everything if name.index == index
    }
    scalars = dict(model.values.scalars)
    for old, new in single.items():
        if (
            place
            and isinstance(old, Name)
            and isinstance(new, Name)
            and old.name in model.values.columns
        ):
            scalars[new.name] = number(model.values.columns[old.name][place - 1])
    sizes = {name for v in model.observed if v.size for name in names(v.size)}

    def alone(variable: Variable) -> Variable:
        return _renamed(variable._replace(size=None), single)

    return Model(
        tuple(map(alone, model.observed)),
        tuple(map(alone, model.unknowns)),
        {
            _renamed(n, single): _renamed(r, single)
            for n, r in model.constants.items()
            if n not in sizes
        },
        _renamed(model.conditions, single),
        Values({name: value for name, value in scalars.items() if Name(name) not in sizes}),
    )


def _renamed(part: Any, single: Mapping[Node, Node]) -> Any:
    if isinstance(part, Node):
        return replace(part, single)
    if isinstance(part, Member):
        return part._replace(arguments={k: replace(v, single) for k, v in part.arguments.items()})
    if isinstance(part, tuple):
        parts = [_renamed(inner, single) for inner in part]
        return type(part)(*parts) if hasattr(part, "_fields") else tuple(parts)
    return part
