"""From text to a Model."""

from collections.abc import Collection, Mapping, Sequence

from derive.model import naming, roles
from derive.model.assumed import guesses, on_allowed_range, with_guesses
from derive.model.bounds import links
from derive.model.coverage import check_priors, end_needs
from derive.model.events import as_observed, by_variable
from derive.model.model import Model, Variable
from derive.model.needs import (
    Need,
    check_numbers,
    densities_in,
    ends_needs,
    needs_from,
    needs_of,
)
from derive.model.ranges import Fact, facts, leftover, range_of
from derive.model.script import read_script
from derive.model.settling import settled_names
from derive.model.sources import laws_in, members_in, source_of
from derive.model.values import Values, bind
from derive.notation.statements import Distributed
from derive.notation.support import COUNT
from derive.notation.tree import Compare, Name, Node, holds, names


def read_model(
    text: str, values: Mapping[str, object] | None = None, convention: str | None = None
) -> Model:
    """The model that statements, or a named model and further statements, describe."""
    script, sizes, notes = settled_names(
        read_script(text, {} if values is None else values, convention)
    )
    members = members_in(script.distributed, script.convention)
    groups = _grouped(script.distributed)
    sources = {name: source_of(rows, members) for name, rows in groups.items()}
    roles.check_cycles(groups)
    roles.check_after_bars(groups)
    appearing = _in_order(script.distributed, sizes)
    known = {name.name for name in appearing}
    given = [roles.tidy_target(item, known) for item in script.given]
    valued = {name.name for item in given for name in names(item.target)}
    observed = roles.observed_names(groups, valued | {f"{name}^2" for name in valued})
    bounds, conditions = by_variable(script.conditions, groups, observed, known)

    variables = {}
    for name, rows in groups.items():
        variable = Variable(name, sources[name], sizes.get(name.index))
        if name in observed:
            variable = as_observed(variable, bounds[name], rows[0], name.name in valued)
        elif bounds[name]:
            cut = [row._replace(conditions=(*row.conditions, *bounds[name])) for row in rows]
            variable = variable._replace(source=source_of(cut, members))
        variables[name] = variable

    constants = [name for name in appearing if name not in groups]
    model, needs, assumed = _with_ranges(variables, observed, constants, groups, conditions)
    model = model._replace(notes=tuple(notes))
    model = with_guesses(bind(model, given), assumed)
    check_priors(model, needs, {name: rows[0].span for name, rows in groups.items()})
    return model


def _with_ranges(
    variables: Mapping[Name, Variable],
    observed: Sequence[Name],
    constants: Sequence[Name],
    groups: roles.Groups,
    conditions: Sequence[Compare],
) -> tuple[Model, list[Need], list[Fact]]:
    """The model with no values yet, what it requires, and the ranges that it only suggests."""
    needs = _needs(variables.values(), groups, conditions)
    densities = [density for v in variables.values() for density in densities_in(v.source)]
    assumed = guesses(needs, densities, groups)
    unknowns = [
        on_allowed_range(variable, needs, assumed, constants, groups[name][0])
        for name, variable in variables.items()
        if name not in observed
    ]
    needs += list(end_needs(needs, unknowns))
    forced = [fact for need in needs for fact in facts(need.node, need.allowed)]
    model = Model(
        observed=tuple(variables[name] for name in observed),
        unknowns=tuple(unknowns),
        constants={name: range_of(name, forced) for name in constants},
        conditions=leftover(needs, constants),
        values=Values(),
    )
    return model, needs, assumed


def _grouped(statements: Sequence[Distributed]) -> dict[Name, list[Distributed]]:
    groups: dict[Name, list[Distributed]] = {}
    for statement in statements:
        groups.setdefault(statement.subject, []).append(statement)
    return groups


def _in_order(statements: Sequence[Distributed], sizes: Mapping[str, Node]) -> list[Name]:
    nodes = ((s.subject, sizes.get(s.subject.index), s.law, *s.conditions) for s in statements)
    return naming.names_in(node for group in nodes for node in group if node)


def _needs(
    variables: Collection[Variable], groups: roles.Groups, conditions: Sequence[Compare]
) -> list[Need]:
    needs = list(needs_from(conditions, "the model", None))
    for name, source, size, event in variables:
        span = groups[name][0].span
        needs += [Need(size, COUNT, "the size of a sample", span)] if size else []
        needs += needs_of(source, span)
        needs += ends_needs(event, "the event", span) if event else []
        for row in groups[name]:
            inside = [part for law in laws_in(row.law) for part in law.arguments]
            stated = links(c for c in (*row.conditions, *inside) if isinstance(c, Compare))
            needs += needs_from([c for c in stated if not holds(c, name)], "the model", span)
    check_numbers(needs)
    return needs
