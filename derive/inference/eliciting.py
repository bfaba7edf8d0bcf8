"""A prior's constants from its mean and standard deviation, by its family's declared moments."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol

from derive.algebra.convert import to_sympy
from derive.algebra.order import Role
from derive.algebra.rewrite import isolate, simplest
from derive.algebra.scope import Scope
from derive.errors import ModelError, NoAnswer
from derive.families.member import Formula, Member
from derive.inference.results import Numbers
from derive.inference.scope import scope_of
from derive.model.model import Model
from derive.model.values import Values
from derive.notation.build import add
from derive.notation.plain import plain
from derive.notation.support import POSITIVE, REAL, Support
from derive.notation.tree import Name, Node, names

_SPOKEN = {"mean": "mean", "variance": "standard deviation"}


class Wish(NamedTuple):
    which: str
    """`mean` or `variance`."""
    letter: Name
    """For the mean, or for the standard deviation."""
    declared: Formula

    @property
    def side(self) -> Expr:
        return Symbol(self.letter.name) ** (1 if self.which == "mean" else 2)


class Step(NamedTuple):
    """An equation, with earlier steps put in, and its solution for one constant."""

    wish: Wish
    equation: Expr
    constant: Name
    root: Expr


class Elicited:
    def __init__(self, model: Model, wanted: Mapping[str, Node]) -> None:
        unknown, prior = model.unknowns[0][:2]
        if not isinstance(prior, Member):
            raise ModelError(
                f"Give {unknown.name} a prior of a named family, with letters for its constants."
            )
        self.prior, self.scope = prior, scope_of(model)
        self.wishes = [self._wish(which) for which in wanted]
        self.constants = [
            name
            for name in names(add(*prior.arguments.values()))
            if name.name not in model.values.scalars
        ]
        if len(self.constants) != len(wanted):
            listed = ", ".join(name.name for name in self.constants) or "none"
            raise ModelError(
                f"The constants of {plain(prior.law)} that have no value are: {listed}. Give one"
                " of the mean and the standard deviation for each, and values for any others."
            )
        given = {wish.letter.name: wanted[wish.which] for wish in self.wishes}
        self.numbers = Numbers(Values({**model.values.scalars, **given}), self.scope)
        self.conditions = [
            *prior.conditions,
            *filter(None, (model.constants[name].condition(name) for name in self.constants)),
            *filter(None, (wish.declared.condition for wish in self.wishes)),
        ]
        self.steps, self.formulas, self.values = self._solution()

    def written(self, expr: Expr) -> Node:
        return self.scope.tree(_turned(expr, self.scope))

    def _wish(self, which: str) -> Wish:
        declared = self.prior.moment(which)
        if declared is None:
            raise NoAnswer(f"The {self.prior.family.name} family has no formula for its {which}.")
        letter = self.scope.free_name(*(("m", "m_0") if which == "mean" else ("s", "s_0")))
        low, high = self.prior.support[:2]
        allowed = (
            POSITIVE if which != "mean" else REAL if names(add(low, high)) else Support(low, high)
        )
        self.scope = self.scope.with_name(letter, Role.LIKELIHOOD, allowed)
        return Wish(which, letter, declared)

    def _solution(self) -> tuple[list[Step], dict[Name, Node], dict[Name, Node]]:
        was_solved = False
        for steps in self._ways(self.wishes, self.constants, {}):
            was_solved, roots = True, dict[Symbol, Expr]()
            for step in reversed(steps):
                roots[Symbol(step.constant.name)] = simplest(step.root.xreplace(roots))
            formulas = {Name(s.name): self.written(root) for s, root in roots.items()}
            if values := self._in_range(formulas):
                return steps, formulas, values
        what = " and ".join(_SPOKEN[wish.which] for wish in self.wishes)
        if not was_solved:
            raise NoAnswer(f"derive cannot solve for the constants of this family from its {what}.")
        needs = ", ".join(dict.fromkeys(map(plain, self.conditions)))
        raise NoAnswer(
            f"No {plain(self.prior.law)} has this {what}: no solution satisfies {needs}."
            " Check that the mean is in range, and try another standard deviation."
        )

    def _ways(
        self, wishes: Sequence[Wish], open_: Sequence[Name], known: Mapping[Symbol, Expr]
    ) -> Iterator[list[Step]]:
        if not wishes:
            yield []
            return
        equation = to_sympy(wishes[0].declared.value)
        if known:
            equation = simplest(sympy.factor(sympy.powsimp(equation.xreplace(known))))
        for constant in open_:
            symbol, rest = Symbol(constant.name), [name for name in open_ if name != constant]
            for root in _roots(equation, wishes[0].side, symbol):
                for later in self._ways(wishes[1:], rest, {symbol: root}):
                    yield [Step(wishes[0], equation, constant, root), *later]

    def _in_range(self, formulas: Mapping[Name, Node]) -> dict[Name, Node] | None:
        """The constants' values, if they are allowed and do give the moments asked for."""
        numbers = self.numbers
        try:
            for formula in formulas.values():
                numbers.value(formula)
            values = {c: numbers.exact(f) or numbers.put_in(f) for c, f in formulas.items()}
            scalars = {**numbers.values.scalars, **{c.name: v for c, v in values.items()}}
            filled = Numbers(Values(scalars), self.scope)
            if not all(map(filled.holds, self.conditions)):
                return None
            pairs = [(w.declared.value, self.scope.tree(w.side)) for w in self.wishes]
            sides = [(filled.value(found), filled.value(wanted)) for found, wanted in pairs]
        except NoAnswer:
            return None
        counts = [v for c, v in values.items() if self.scope.ranges[c].discrete]
        is_whole = all(numbers.value(count) % 1 == 0 for count in counts)
        is_met = all(abs(a - b) <= 1e-20 * (abs(b) or 1) for a, b in sides)
        return values if is_whole and is_met else None


def _turned(expr: Expr, scope: Scope) -> Expr:
    """With 1 - m for m - 1, where that is the positive one, and no minus sign before a product."""
    if expr.is_Atom or not (expr.is_Mul or expr.is_Pow):
        return expr.func(*(_turned(part, scope) for part in expr.args)) if expr.args else expr
    sign, factors = expr.as_coeff_mul()
    pairs = [(base, k) for base, k in (factor.as_base_exp() for factor in factors)]
    turned = []
    for base, k in sorted(pairs, key=lambda pair: not scope.signs.not_negative(-pair[0])):
        is_wrong = scope.signs.not_negative(-base) or (
            sign < 0 and k.is_odd and not scope.signs.not_negative(base)
        )
        if base.is_Add and k.is_Integer and is_wrong:
            sign, base = sign * (-1) ** k, -base
        turned.append((_turned(base, scope) if base.is_Add else base) ** k)
    return sympy.Mul(sign, *turned)


def _roots(left: Expr, right: Expr, symbol: Symbol) -> Iterator[Expr]:
    if symbol not in left.free_symbols:
        return
    if (root := isolate(left, right, symbol)) is not None:
        yield simplest(
            root.xreplace({sympy.sqrt(right): right.as_base_exp()[0]} if right.is_Pow else {})
        )
    top = (left - right).as_numer_denom()[0]
    if top.is_polynomial(symbol) and sympy.degree(top, symbol) == 2:
        yield from map(simplest, sympy.roots(top, symbol))
