"""Where a line is tried: in the model, in the model as the work has it, or with no model."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from derive.families.member import Member
from derive.families.wrappers import Custom, Flat, Jeffreys, Source
from derive.homework.judging.drawing import USUAL_TURNS, FreeNames
from derive.homework.judging.generic import generic
from derive.homework.judging.glossary import CONSTANT
from derive.homework.judging.jeffreys import as_powers
from derive.homework.judging.letters import subject_of
from derive.model.model import Model
from derive.model.points import holds_throughout
from derive.model.values import Values
from derive.notation.build import grouped, sub
from derive.notation.support import POSITIVE
from derive.notation.tree import (
    ONE,
    Compare,
    Div,
    Name,
    Node,
    Quantity,
    map_children,
    names,
    replace,
)
from derive.numerics.precise import Point, Undefined
from derive.verify.locating import located
from derive.verify.meaning import Meaning
from derive.verify.sampling import holds_data, information
from derive.verify.sources import density, hull, integral, remembered
from derive.verify.trials import Trials

_NO_MODEL = Model((), (), {}, (), Values())
_VARIANTS = 3


class Beliefs(NamedTuple):
    """The work's own versions of what it got wrong."""

    likelihood: Node | None = None
    prior: Source | None = None
    quantities: Mapping[Node, Node] = {}


class WorkMeaning(Meaning):
    def __init__(self, model: Model, beliefs: Beliefs, statistics: dict[Node, Node]) -> None:
        super().__init__(model)
        self.beliefs, self.statistics, self._prior = beliefs, statistics, beliefs.prior

    def rewritten(self, node: Node) -> Node:
        match node:
            case Quantity() if node in self.beliefs.quantities:
                return self.beliefs.quantities[node]
            case Quantity("MLE", _, data):
                support = hull(self.prior)
                if support is None or names(grouped(support.low, support.high)):
                    support = POSITIVE
                likelihood = self.rewritten(Quantity("f", data, (self.unknown,)))
                return located(Flat(support), likelihood, self.unknown, None)
            case Quantity("E" | "Var") if formula := self._declared_moment(node):
                return formula
            case Quantity("I"):
                return remembered(information(self.model, self.unknown))
            case Quantity("f" | "E" | "Var") if len(self.model.unknowns) > 1:
                return self._among_several(node)
        return super().rewritten(node)

    def _declared_moment(self, moment: Quantity) -> Node | None:
        """That of one observation, from its family's formula."""
        for name, source, _, _ in self.model.observed:
            is_own = moment.of == (name,) and len(moment.given) == len(self.model.unknowns)
            if is_own and all(map(self.is_unknown, moment.given)) and isinstance(source, Member):
                formula = source.moment("mean" if moment.head == "E" else "variance")
                return formula.value if formula and not formula.condition else None
        return None

    def lacks_law(self, item: Node) -> bool:
        """Whether it is a statistic that the work has not given a distribution."""
        is_plain = isinstance(item, Name | Compare) or item in self.statistics
        return not is_plain and holds_data(self.model, item)

    def _weight(self, item: Node, subject: Node, value: Node, head: str) -> Node:
        wholes = [variable.whole for variable in self.model.observed]
        own = self.beliefs.likelihood
        if self.lacks_law(item) or (self.lacks_law(subject) and head != "Pr"):
            return grouped(*(self._weight(whole, whole, whole, head) for whole in wholes))
        if own is not None and item in wholes:
            return own if item == wholes[0] else ONE
        return super()._weight(item, subject, value, head)

    def _among_several(self, quantity: Quantity) -> Node:
        """A ratio of two margins of the joint density."""
        head, of, given = quantity.head, quantity.of, quantity.given
        if head == "f":
            top = self._margin([*of, *given])
            return Div(top, remembered(self._margin(given))) if given else top
        first, second = (self._margin(given, grouped(*of * power)) for power in (1, 2))
        mean, square = (remembered(Div(part, self._margin(given))) for part in (first, second))
        return mean if head == "E" else sub(square, grouped(mean, mean))

    def _margin(self, items: Sequence[Node], weight: Node = ONE) -> Node:
        data = [item for item in items if not self.is_unknown(item)]
        if any(self.is_unknown(subject_of(item)) for item in data):
            raise Undefined("With several unknowns, this has no check.")
        body = grouped(weight, *(self._weight(item, item, item, "") for item in data))
        waiting = list(self.model.unknowns)
        while waiting:
            last = next(
                v for v in waiting if not any(self._rests_on(u.source, v.name) for u in waiting)
            )
            waiting.remove(last)
            if last.name in items:
                body = grouped(body, density(last.source, last.name))
            elif last.name in names(body):
                body = integral(last.source, body, last.name)
        return body

    def _rests_on(self, source: Source, name: Name) -> bool:
        return name in names(density(source, Name("any value")))


def lowered(node: Node) -> Node:
    """With 1 for any constant, and the sampling density for the likelihood."""
    if node == CONSTANT:
        return ONE
    if isinstance(node, Quantity) and node.head == "L" and node.given:
        return Quantity("f", node.of, node.given)
    return map_children(node, lowered)


class World:
    def __init__(
        self,
        model: Model | None,
        statistics: dict[Node, Node],
        beliefs: Beliefs | None = None,
        trials: Trials | None = None,
    ) -> None:
        self.model, self.beliefs = model, beliefs or Beliefs()
        self.meaning = WorkMeaning(model or _NO_MODEL, self.beliefs, statistics)
        self.trials = trials or Trials(model or _NO_MODEL, with_values=True)
        unknowns = model.unknowns if model and not beliefs else ()
        if len(unknowns) == 1 and isinstance(unknowns[0].source, Jeffreys):
            self.beliefs = Beliefs(prior=as_powers(self.meaning.prior, self.trials))
            self.meaning = WorkMeaning(self.meaning.model, self.beliefs, statistics)
        self.values: Mapping[Node, Node] = {}
        """With no model, the numbers that the work has stated."""

    def believing(self, beliefs: Beliefs) -> "World":
        return World(self.model, self.meaning.statistics, beliefs, self.trials)

    def plain(self, node: Node) -> Node:
        node = lowered(node)
        if self.model:
            return self.meaning.rewritten(self.trials.prepared(node))
        return self.meaning.rewritten(generic(replace(node, self.values)))

    def with_prior(self, formula: Node) -> "World":
        support = hull(self.meaning.prior)
        if support is None:
            raise Undefined("A table has no formula.")
        prior = Custom(formula, self.meaning.unknown, support, False)
        return self.believing(self.beliefs._replace(prior=prior))

    def groups(
        self, free: FreeNames, moving: Sequence[str], conditions: Sequence[Node]
    ) -> Iterator[list[Point]]:
        """In each group the points differ only in the moving names."""
        own = self._own_names()
        inner = [c for c in conditions if own and all(name.name in own for name in names(c))]
        model_moving = [name for name in moving if name in own]
        bases = self.trials.points(inner) if self.model else iter([{}] * (5 * USUAL_TURNS))
        for turn, base in enumerate(bases):
            if model_moving:
                variants = self.trials.variants(base, model_moving, inner)
                group = (free.added(point, turn) for point in variants)
            else:
                steps = range(4 * _VARIANTS if moving else 1)
                group = (free.added(base, turn, moving, step) for step in steps)
            kept = (point for point in group if self._satisfies(conditions, point))
            if found := list(islice(kept, _VARIANTS)):
                yield found

    def _own_names(self) -> set[str]:
        model = self.meaning.model
        variables = [variable.name.name for variable in (*model.observed, *model.unknowns)]
        new = [f"tilde({variable.name.name})" for variable in model.observed]
        return {*variables, *new, *(name.name for name in model.constants)}

    def _satisfies(self, conditions: Sequence[Node], point: Point) -> bool:
        try:
            return all(holds_throughout(c, self.meaning.model, point) for c in conditions)
        except Undefined:
            return False
