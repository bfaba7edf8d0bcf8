"""Settles what `f(x | theta)`, `L(theta)`, `E[X]`, `\\hat p` and "posterior mean" stand for."""

import re
from collections.abc import Iterator

from derive.homework.judging import cues
from derive.homework.judging.families import members_of
from derive.homework.judging.glossary import CONSTANT, Glossary
from derive.homework.judging.letters import DENSITIES, letter_of, subject_of
from derive.homework.judging.resolving import Choices, NameResolver, is_too_large
from derive.notation.build import call, compare, rational, sub
from derive.notation.plain import plain
from derive.notation.tree import (
    ONE,
    TWO,
    ZERO,
    At,
    Compare,
    Div,
    Name,
    Node,
    Over,
    Pow,
    Quantity,
    Sample,
    Word,
    names,
)
from derive.numerics.precise import Undefined
from derive.verify.sources import is_discrete

_MOST_READINGS = 16
_HALF = Div(ONE, TWO)
_DATA_WORDS = ("data", "D", "obs")


def resolved(
    written: tuple[Node, ...], glossary: Glossary, words: str = "", of_unknown: bool = True
) -> list[Node]:
    """Every reasonable meaning, the likeliest first. Raises Undefined if there is none."""
    found: dict[Node, None] = {}
    trouble = Undefined("This formula cannot be read.")
    pending: list[tuple[Node, dict[object, int]]] = [(node, {}) for node in written]
    for place, (node, taken) in enumerate(pending):
        if place == _MOST_READINGS + len(written):
            break
        choices = Choices(taken)
        try:
            tree = Resolver(glossary, choices, words, of_unknown).whole_tree(node)
            if is_too_large(tree):
                raise Undefined("It is too long once its names are written out.")
            found[tree] = None
        except Undefined as error:
            trouble = error
        pending += [(node, other) for other in choices.others]
    if not found:
        raise trouble
    return list(found)


class Resolver(NameResolver):
    def __init__(self, glossary: Glossary, choices: Choices, words: str, of_unknown: bool) -> None:
        super().__init__(glossary.letters, glossary.definitions, choices, of_unknown)
        self.glossary, self.words = glossary, words
        self.is_lone_name = False

    def whole_tree(self, node: Node) -> Node:
        self.is_lone_name = bool(letter_of(node))
        return self.tree(node)

    @property
    def unknown(self) -> Name:
        if len(self.letters.unknowns) != 1:
            raise Undefined("Only a model with one unknown gives this a meaning.")
        return self.letters.unknowns[0]

    @property
    def data(self) -> tuple[Node, ...]:
        return tuple(variable.whole for variable in self.letters.data.values())

    def tree(self, node: Node) -> Node:
        if isinstance(node, Quantity):
            return self.quantity(node)
        if isinstance(node, Word) and node != CONSTANT and node.text not in ("trials", "failures"):
            return self.word(node.text)
        return super().tree(node)

    def name(self, written: Name) -> Node:
        name = self.variable(written)
        found = re.fullmatch(r"hat\((.+)\)_?(.*)", name.name)
        if not found or Name(found[1]) not in self.letters.unknowns:
            return super().name(written)
        kind = cues.estimator_in(found[2] or name.index) or cues.estimator_in(self.words)
        own = self.glossary.estimators.get(name.name, [])
        if own and not self.is_lone_name:
            return self.choose(name, own[::-1])
        if kind == "other" and not own:
            return name
        kinds = [] if kind == "other" else [kind] if kind else ["mean", "mle"]
        usual = [self.estimator(each, Name(found[1])) for each in kinds]
        roots = [self.glossary.root] if self.glossary.root and kind != "mean" else []
        return self.choose(name, [*usual, *roots, *own[::-1]] if kind else [*own[::-1], *usual, *roots])

    def observation(self, name: Name) -> Node:
        aside = Name(f"another {name.name}")
        if not name.index and self.glossary.has_law(aside) and self.choose("aside", [0, 1]):
            return aside
        return super().observation(name)

    def estimator(self, kind: str, unknown: Name) -> Node:
        if kind == "median":
            return Quantity("quantile", (unknown, _HALF), self.data)
        return Quantity({"mean": "E", "mle": "MLE"}.get(kind, kind), (unknown,), self.data)

    def word(self, text: str) -> Node:
        """A label in words."""
        if not self.letters.model:
            raise Undefined(f"With no model, {text} has no value.")
        words, unknown, data = re.findall(r"[a-z]+", text), self.unknown, self.data
        given = () if "prior" in words else data
        heads = {"mean": "E", "expectation": "E", "variance": "Var", "var": "Var", "sd": "SD"}
        heads |= {"deviation": "SD", "mode": "mode", "median": "median", "map": "mode"}
        if {"bias", "mse"} & {*words}:
            head = "Bias" if "bias" in words else "MSE"
            return self.error(head, self.choose("estimator", self.estimators()))
        if {"sample", "predictive", "odds", "ratio"} & {*words}:
            raise Undefined(f"The model does not define {text}.")
        if "precision" in words and {"prior", "posterior"} & {*words}:
            return Div(ONE, self.moment("Var", unknown, given))
        if head := next((heads[word] for word in words if word in heads), ""):
            is_clear = {"prior", "posterior", "map"} & {*words}
            return self.moment(head, unknown, given if is_clear else self.choose(text, [data, ()]))
        meanings = {
            "mle": self.estimator("mle", unknown),
            "bayes": self.estimator("mean", unknown),
            "marginal": Quantity("f", data),
            "evidence": Quantity("f", data),
            "joint": Quantity("f", (*data, unknown)),
            "posterior": Quantity("f", (unknown,), data),
            "likelihood": Quantity("L", data, (unknown,)),
            "prior": Quantity("f", (unknown,)),
        }
        for word, meaning in meanings.items():
            if word in words:
                is_kernel = {"kernel", "unnormalized", "unnormalised"} & {*words}
                meaning = self.glossary.loosely(meaning) if is_kernel else meaning
                return call("log", meaning) if "log" in words else meaning
        raise Undefined(f"The model does not define {text}.")

    def estimators(self) -> list[Node]:
        """What a bias with no argument may be the bias of."""
        own = [tree for trees in self.glossary.estimators.values() for tree in trees]
        return [*own[::-1], self.glossary.formula(self.estimator("mean", self.unknown))]

    def error(self, head: str, estimator: Node) -> Node:
        unknown, estimator = self.unknown, self.glossary.formula(estimator)
        if head == "Bias":
            return sub(Quantity("E", (estimator,), (unknown,)), unknown)
        return Quantity("E", (Pow(sub(estimator, unknown), TWO),), (unknown,))

    def quantity(self, node: Quantity) -> Node:
        head = "f" if node.head in DENSITIES or node.head.startswith("f_") else node.head
        if head in ("L", "l", "I"):
            return self.likelihood(node)
        given = tuple(dict.fromkeys(part for item in node.given for part in self.given(item)))
        if head in ("f", "Pr"):
            of = tuple(part for item in node.of for part in self.items(item, head))
            return self.density(node.head, of, given)
        if head in ("Bias", "MSE"):
            return self.error(head, self.tree(node.of[0]))
        if head == "Cov" and len(node.of) == 2:
            first, second = map(self.tree, node.of)
            parts = (first, second, sub(first, second))
            one, other, apart = (self.moment("Var", part, given) for part in parts)
            return Div(sub(other, sub(apart, one)), TWO)
        if head not in ("E", "Var", "SD", "mode", "median") or len(node.of) != 1:
            raise Undefined(f"The model does not define {plain(node)}.")
        body = self.tree(node.of[0])
        return self.moment(head, body, given or self.implied(body))

    def implied(self, body: Node) -> tuple[Node, ...]:
        """What an expectation with no bar holds fixed."""
        unknowns = tuple(self.letters.unknowns)
        if any(name.name in self.letters.data for name in names(body)) or self.is_estimator(body):
            return self.choose("held", [unknowns, ()])
        is_posterior = "posterior" in self.words and "prior" not in self.words
        return self.choose("given", [self.data, ()]) if is_posterior else ()

    def is_estimator(self, body: Node) -> bool:
        return isinstance(body, Quantity) and body.given == self.data

    def moment(self, head: str, body: Node, given: tuple[Node, ...]) -> Node:
        if head == "SD":
            return call("sqrt", self.moment("Var", body, given))
        body = self.glossary.formula(body)
        found = Quantity("quantile", (body, _HALF), given) if head == "median" else None
        return self.glossary.stated(found or Quantity(head, (body,), given), self.choose)

    def likelihood(self, node: Quantity) -> Node:
        at = [self.tree(item) for item in node.of if self.letters.spelt(letter_of(item)) not in self.letters.data]
        if not self.letters.model:
            found = self.glossary.stated(Quantity(node.head, tuple(at)), self.choose)
            return found
        unknowns = tuple(self.letters.unknowns)
        if node.head == "I":
            whole = Quantity("I", (self.unknown,))
            return self.choose("information", [whole, Div(whole, self.letters.size(ONE))])
        found = Quantity("L", self.data, unknowns)
        if node.head == "l":
            found = self.choose("logarithm", [call("log", found), found])
        at = [value for value in at if value not in self.letters.constants.values()]
        if not at or set(at) <= set(unknowns) or at == [call("sqrt", unknowns[0])]:
            return found
        if isinstance(at[0], Compare):
            return At(found, self.unknown, at[0].operands[-1])
        return At(found, self.unknown, at[0])

    def given(self, item: Node) -> Iterator[Node]:
        is_spare = isinstance(item, Name) and not self.letters.is_known(item.name)
        text = item.text if isinstance(item, Word) else letter_of(item) if is_spare else ""
        if text in _DATA_WORDS and self.letters.model:
            yield from self.data
            return
        for part in self.items(item, ""):
            if isinstance(part, Sample) or part not in self.letters.constants.values():
                if subject_of(part) not in self.letters.constants.values():
                    yield part

    def items(self, item: Node, head: str) -> Iterator[Node]:
        """One side of a bar names a variable, or an event."""
        letters = self.letters
        if event := self.event(item):
            yield event
        elif isinstance(item, Compare):
            yield self.comparison(item, head)
        elif isinstance(item, Name | Sample) and letters.spelt(item.name) in letters.constants:
            yield letters.constants[letters.spelt(item.name)]
        elif isinstance(item, Sample) or (isinstance(item, Name) and not item.index):
            yield self.whole(item, head)
        else:
            yield self.tree(item)

    def whole(self, item: Name | Sample, head: str) -> Node:
        name = self.letters.spelt(item.name)
        variable = self.letters.sample(name)
        if name in self.bound:
            return Name(name)
        if variable is None:
            return self.tree(item)
        if self.index and isinstance(item, Name) and head:
            return Name(name, self.index)
        if isinstance(item, Sample) or not head:
            return variable.whole
        one = self.observation(Name(name, variable.name.index))
        aside = [Name(f"another {name}")] * self.glossary.has_law(Name(f"another {name}"))
        return self.choose("whole", [variable.whole, one, *aside])

    def comparison(self, item: Compare, head: str) -> Node:
        left, right = item.operands[0], item.operands[-1]
        is_equation = item.relations == ("=",)
        if letter_of(left) and letter_of(left).lower() == letter_of(right).lower():
            if not is_equation:
                raise Undefined("A distribution function has no check.")
            subject = next(self.items(left, head))
            return subject if self.tree(left) == self.tree(right) else next(self.items(right, head))
        operands = tuple(map(self.tree, item.operands))
        model = self.letters.model
        if is_equation and model and rational(operands[1]) is not None:
            is_observed = any(operands[0] == whole for whole in self.data)
            if is_observed and model.values.value(operands[0]) == rational(operands[1]):
                return operands[0]
        return operands[0] if is_equation and operands[0] == operands[1] else Compare(operands, item.relations)

    def event(self, item: Node) -> Node | None:
        """`D` and its complement, for a variable that is 0 or 1 and has a capital letter."""
        match item:
            case Pow(Name(name), Name("c" | "C") | Word("const")) | Over("mean", Name(name)):
                value = ZERO
            case Name(name, "") if name.endswith(("'", "_c")):
                name, value = name.removesuffix("'").removesuffix("_c"), ZERO
            case Name(name, ""):
                value = ONE
            case _:
                return None
        source = self.source(Name(name))
        if not source or not name.isupper() or self.letters.sample(name) or not is_discrete(source):
            return None
        if not any(member.family.name == "Bernoulli" for member in members_of(source)):
            return None
        return self.comparison(compare(Name(name), "=", value), "")

    def density(self, head: str, of: tuple[Node, ...], given: tuple[Node, ...]) -> Node:
        letters = self.letters
        if len(letters.unknowns) == 1 and len(letters.data) == 1:
            of, given = self.with_subjects(head, of, given)
        is_event = head == "Pr" and any(isinstance(item, Compare) for item in of)
        if not given and letters.model and head != "m":
            is_of_data = all(
                any(name.name in letters.data for name in names(item)) or item in self.data
                for item in of
            )
            if is_of_data and not any(isinstance(item, Sample) for item in of):
                given = self.choose("held", [(), tuple(letters.unknowns)])
        found = Quantity("Pr" if is_event else "f", of, given)
        return self.glossary.stated(found, self.choose)

    def with_subjects(
        self, head: str, of: tuple[Node, ...], given: tuple[Node, ...]
    ) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
        """`pi(0.5 | 3)` is the density at theta = 0.5, given x = 3."""
        unknown, (variable,) = self.unknown, self.letters.data.values()

        def valued(items: tuple[Node, ...], subject: Node) -> tuple[Node, ...]:
            return tuple(
                item if rational(item) is None else compare(subject, "=", item) for item in items
            )

        is_of_unknown = head == "pi" or any(subject_of(item) == unknown for item in of)
        if is_of_unknown or any(item in self.data for item in given):
            return valued(of, unknown), valued(given, variable.name)
        return valued(of, variable.name), valued(given, unknown)
