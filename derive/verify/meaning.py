"""Rewrites what a model defines, such as m(x) or E[theta | x], as trees that can be evaluated."""

from collections.abc import Sequence
from typing import NamedTuple

from derive.families.wrappers import Custom, Jeffreys, Source
from derive.model.model import Model, Variable
from derive.model.points import new_observation
from derive.notation.build import call, grouped, sub
from derive.notation.plain import plain
from derive.notation.tree import (
    ONE,
    TWO,
    At,
    Call,
    Compare,
    Div,
    Limit,
    Name,
    Node,
    Over,
    Pow,
    Quantity,
    map_children,
    names,
    replace,
    walk,
)
from derive.numerics.precise import Undefined
from derive.verify.definitions import MOMENTS, expand
from derive.verify.locating import located
from derive.verify.sampling import information, over_data
from derive.verify.sources import (
    cdf,
    density,
    hull,
    indicator,
    integral,
    is_normalised,
    remembered,
    source_of,
)

_DENSITIES = ("", "f", "p", "pi", "m", "Pr")


class Facts(NamedTuple):
    """What one side of a bar says."""

    unknown: Node | None
    """The unknown's value, if it says that."""
    weight: Node
    """The probability or density of all the rest, given the unknown."""


class Meaning:
    """A lesson adds to it as it goes: definitions, statistics' laws, an improper prior's scale."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.definitions: dict[Node, Node] = {}
        self.statistics: dict[Node, Node] = {}
        """A statistic's value, such as t, to its density given the unknown."""
        self._prior: Source | None = None
        self._means: dict[tuple[Node, Facts], Node] = {}

    @property
    def unknown(self) -> Name:
        if len(self.model.unknowns) != 1:
            raise Undefined("Only a model with one unknown gives this a meaning.")
        return self.model.unknowns[0].name

    @property
    def prior(self) -> Source:
        if self._prior is None:
            unknown, source = self.unknown, self.model.unknowns[0].source
            if isinstance(source, Jeffreys):
                root = call("sqrt", remembered(information(self.model, unknown)))
                source = Custom(root, unknown, source.support, False)
            self._prior = source
        return self._prior

    def rescale_prior(self, formula: Node) -> None:
        """Takes the lesson's multiple of a prior that is known only up to a constant."""
        if support := hull(self.prior):
            self._prior = Custom(self.plain(formula), self.unknown, support, False)
            self._means.clear()

    def is_unknown(self, node: Node) -> bool:
        return any(node == variable.name for variable in self.model.unknowns)

    def expanded(self, node: Node) -> Node:
        return expand(node, self.definitions)

    def plain(self, node: Node) -> Node:
        """The tree with no defined name, Quantity or Law. Raises Undefined if it cannot be."""
        return self.rewritten(self.expanded(node))

    def rewritten(self, node: Node) -> Node:
        """As `plain`, for a tree whose definitions are written out."""
        match node:
            case Quantity(head):
                if head in MOMENTS:
                    return self._moment(node)
                if head in _DENSITIES or head.startswith(("f_", "m_", "pi_")):
                    return self._density(node)
                raise Undefined(f"The model does not define {plain(node)}.")
            case Call("pdf" | "cdf" as function, (law, at)):
                source = source_of(map_children(law, self.rewritten))
                return (density if function == "pdf" else cdf)(source, self.rewritten(at))
            case At(_, Name() as size) | Limit(_, Name() as size):
                return _with_means_held(map_children(node, self.rewritten), size)
        return map_children(node, self.rewritten)

    def observation(self, node: Node) -> Variable | None:
        """The one observation that a name stands for: x, x_i, x_1, or a new one."""
        for variable in self.model.observed:
            if isinstance(node, Name) and node.name == variable.name.name:
                return variable if bool(node.index) == bool(variable.name.index) else None
            if node == new_observation(variable.name):
                return variable
        return None

    def _over_prior(self, *factors: Node) -> Node:
        return remembered(integral(self.prior, grouped(*factors), self.unknown))

    def _density(self, quantity: Quantity) -> Node:
        of, given = self._facts(quantity.of, quantity.head), self._facts(quantity.given)
        if given.unknown is not None:
            if given.weight != ONE and not all(map(self._is_new, quantity.of)):
                raise Undefined(f"Cannot work out {plain(quantity)}.")
            return self._at(of.weight, given.unknown)
        both = grouped(of.weight, given.weight)
        if of.unknown is None:
            joint = self._over_prior(both)
        else:
            joint = self._at(grouped(density(self.prior, self.unknown), both), of.unknown)
        is_chance = quantity.head == "Pr" and not is_normalised(self.prior)
        return Div(joint, self._over_prior(given.weight)) if quantity.given or is_chance else joint

    def _is_new(self, node: Node) -> bool:
        return any(new_observation(v.name) in names(node) for v in self.model.observed)

    def _at(self, body: Node, value: Node) -> Node:
        return body if self.is_unknown(value) else At(body, self.unknown, value)

    def _facts(self, items: Sequence[Node], head: str = "") -> Facts:
        unknown, factors = None, []
        for item in items:
            subject, value = item, item
            if isinstance(item, Compare) and item.relations == ("=",):
                subject, value = item.operands[0], self.plain(item.operands[1])
            if subject in self.model.constants:
                continue
            if self.is_unknown(subject) and (head != "Pr" or item is subject):
                unknown = value
            else:
                factors.append(self._weight(item, subject, value, head))
        return Facts(unknown, grouped(*factors))

    def _weight(self, item: Node, subject: Node, value: Node, head: str) -> Node:
        """The probability or density of one item, given the unknown."""
        for variable in self.model.observed:
            if item == variable.whole:
                return _likelihood(variable)
        if isinstance(subject, Name) and (observed := self.observation(subject)):
            return replace(
                _as_for(density(observed.source, _SLOT), observed, subject), {_SLOT: value}
            )
        for statistic in (subject, item.operands[-1] if isinstance(item, Compare) else subject):
            if statistic in self.statistics:
                return self.statistics[statistic]
        if subject in self.definitions and not head:
            # With no law for it, a statistic stands for the data: a formula in it alone that
            # equals their posterior shows it to be sufficient.
            return grouped(*map(_likelihood, self.model.observed))
        if isinstance(item, Compare):
            return self._given_unknown(indicator(self.plain(item)), with_data=True)
        raise Undefined(f"The model gives {plain(item)} no distribution.")

    def _given_unknown(self, body: Node, with_data: bool) -> Node:
        """The expectation over any new observation, and perhaps over the data."""
        for variable in self.model.observed:
            new = new_observation(variable.name)
            if new in names(body):
                mean = integral(variable.source, replace(body, {new: _SLOT}), _SLOT)
                body = _as_for(mean, variable, new)
        return over_data(self.model, body) if with_data else body

    def _moment(self, quantity: Quantity) -> Node:
        given, body = self._facts(quantity.given), self.rewritten(quantity.of[0])
        if quantity.head in ("mode", "quantile"):
            if given.unknown is not None or body != self.unknown:
                raise Undefined(f"Cannot work out {plain(quantity)}.")
            level = self.rewritten(quantity.of[1]) if quantity.of[1:] else None
            return located(self.prior, given.weight, self.unknown, level)
        mean = self._expectation(body, given)
        return mean if quantity.head == "E" else self._expectation(Pow(sub(body, mean), TWO), given)

    def _expectation(self, body: Node, given: Facts) -> Node:
        if (body, given) not in self._means:
            inner = self._given_unknown(body, with_data=given.weight == ONE)
            if given.unknown is not None or not self.model.unknowns:
                mean = inner if given.unknown is None else self._at(inner, given.unknown)
            else:
                mean = Div(self._over_prior(given.weight, inner), self._over_prior(given.weight))
            self._means[body, given] = mean
        return self._means[body, given]


_SLOT = Name("this observation")


def _likelihood(variable: Variable) -> Node:
    name, source = variable.name, variable.source
    one = density(source, name)
    if variable.event:
        one = integral(source, indicator(variable.event.condition(name)), name)
    return Over("prod", one, name.index, ONE, variable.size) if variable.size else one


def _as_for(tree: Node, variable: Variable, observation: Name) -> Node:
    """A tree about `x_i`, with its constants `t_i` changed to those of another observation."""
    index = variable.name.index
    own = [name for name in names(tree) if index and name.index == index]
    if observation.index:
        return replace(tree, {name: Name(name.name, observation.index) for name in own})
    return replace(tree, {name: new_observation(name) for name in own})


def _with_means_held(node: Node, size: Name) -> Node:
    """As a sample size moves to 0 or to infinity, a sample mean stays what it is."""
    means = [
        part
        for part in dict.fromkeys(walk(node))
        if isinstance(part, Over) and part.operation == "mean" and part.high == size
    ]
    held = {mean: Name(f"mean {place}") for place, mean in enumerate(means)}
    node = replace(node, dict(held.items())) if held else node
    for mean, name in held.items():
        node = At(node, name, mean)
    return node
