"""Bayes' rule twice: the posterior after a first batch is the prior for a second."""

from functools import cached_property

from derive.algebra.order import Role
from derive.errors import DataError, ModelError
from derive.inference.beliefs import as_pieces, in_short
from derive.inference.likelihood import likelihood_of, observe
from derive.inference.observations import own_names, renamed
from derive.inference.particular import particular
from derive.inference.parts import Parts
from derive.inference.prior import Piece
from derive.inference.scope import scope_of
from derive.inference.solution import Solution, parts_of
from derive.inference.update import Posterior, update
from derive.model.model import Model, Variable
from derive.model.values import Values
from derive.notation.build import number
from derive.notation.support import COUNT
from derive.notation.tree import Name, Node

_TWO_SAMPLES = "Write each batch as a sample of its own, such as `x_i ~ ...` and `y_j ~ ...`."


def in_two(model: Model, first: int | None) -> Model:
    """The model with two observed variables. One sample's data are cut after the `first` few."""
    if len(model.observed) == 2 and first is None:
        return model
    variable = model.observed[0]
    if len(model.observed) > 1:
        raise ModelError("The batches are the model's two samples, or else its one sample is cut.")
    if model.values.summaries or variable.event:
        raise DataError(f"Summaries and events cannot be cut in two. {_TWO_SAMPLES}")
    letters, size = _second_names(model, variable)
    later = renamed(variable, letters)._replace(size=size)
    constants = dict(model.constants) | ({size: COUNT} if size else {})
    for old in own_names(model, variable)[1:]:
        constants[letters[old]] = renamed(model.constants[old], letters)
    conditions = (*model.conditions, *renamed(model.conditions, letters))
    return model._replace(
        observed=(variable, later),
        constants=constants,
        conditions=tuple(dict.fromkeys(conditions)),
        values=_cut(model.values, variable, later, letters, first),
    )


def _second_names(model: Model, variable: Variable) -> tuple[dict[Name, Name], Name | None]:
    scope, letters = scope_of(model), {}

    def fresh(*wanted: str) -> Name:
        nonlocal scope
        name = scope.free_name(*wanted)
        scope = scope.with_name(name, Role.DATA, COUNT)
        return name

    index = fresh("j", "k", "l").name if variable.size else ""
    for old in own_names(model, variable):
        letters[old] = Name(fresh(*("yzw" if old == variable.name else "suv")).name, index)
    return letters, fresh("m", "r", "l") if variable.size else None


def _cut(
    values: Values,
    variable: Variable,
    later: Variable,
    letters: dict[Name, Name],
    first: int | None,
) -> Values:
    rows = len(values.columns.get(variable.name.name, ()))
    if not rows:
        if first is not None or values.columns:
            raise DataError(f"There are no data to cut. Give the values of {variable.name.name}.")
        return values
    first = (rows + 1) // 2 if first is None else first
    if not 0 < first < rows:
        raise DataError(f"The first batch cannot hold {first} of {rows}: each needs at least one.")
    if not (isinstance(variable.size, Name) and isinstance(later.size, Name)):
        raise ModelError(f"A sample whose size is not a letter cannot be cut. {_TWO_SAMPLES}")
    sizes: dict[str, Node] = {variable.size.name: number(first)}
    sizes[later.size.name] = number(rows - first)
    columns = {}
    for old, new in letters.items():
        if column := list(values.columns.get(old.name, ())):
            columns[old.name], columns[new.name] = column[:first], column[first:]
    inexact = [
        name.name
        for pair in letters.items()
        for name in pair
        if pair[0].name in values.statistics.columns.inexact
    ]
    return Values({**values.scalars, **sizes}, columns, inexact)


class Batches:
    def __init__(self, model: Model) -> None:
        self.solution = solution = Solution(model)
        pieces = [component.piece for component in solution.general.components]
        self.first = self._update(pieces, model.observed[0])
        known = set(solution.scope.definitions)
        between = in_short(self.first, solution.numbers)
        self.letters = [name for name in solution.scope.definitions if name not in known]
        """Those that stand for the first posterior's parameters or weights."""
        self.second = self._update(as_pieces(between), model.observed[1])

    def _update(self, pieces: list[Piece], variable: Variable) -> Posterior:
        unknown, scope = self.solution.prior.name, self.solution.scope
        likelihood = likelihood_of([observe(variable, unknown, scope)], unknown, scope)
        return update(pieces, likelihood, unknown, scope)

    def _at_values(self, posterior: Posterior) -> Parts:
        return parts_of(particular(posterior, self.solution.numbers), self.solution.numbers)

    @cached_property
    def after_first(self) -> Parts:
        return self._at_values(self.first)

    @cached_property
    def after_both(self) -> Parts:
        later = self.solution.model.observed[1]
        return self._at_values(self._update(as_pieces(self.after_first), later))
