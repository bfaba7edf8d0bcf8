"""How an estimator behaves over repeated samples: bias, variance and mean squared error."""

from functools import cached_property

import sympy
from sympy import Expr, S

from derive.algebra.convert import to_sympy
from derive.algebra.rewrite import simplest
from derive.algebra.symbols import hides, symbol_for
from derive.inference.normalise import is_elementary
from derive.inference.whole_sample import WholeSample
from derive.notation.tree import Name, Node


class Risk:
    """Each is None where no closed form is found."""

    def __init__(
        self, sample: WholeSample, estimator: Node | None, target: Node, is_unbiased: bool = False
    ) -> None:
        self.is_unbiased = is_unbiased
        self.sample, self.target = sample, to_sympy(target)
        is_usable = estimator is not None and is_elementary(estimator)
        self.estimator = (
            to_sympy(sample.scope.unfold(estimator)) if is_usable and estimator else None
        )

    @cached_property
    def mean(self) -> Expr | None:
        return self.target if self.is_unbiased and self.estimator is not None else self._expected(1)

    @cached_property
    def bias(self) -> Expr | None:
        return None if self.mean is None else simplest(self.mean - self.target)

    @cached_property
    def variance(self) -> Expr | None:
        second = None if self.mean is None else self._expected(2)
        return None if second is None or self.mean is None else simplest(second - self.mean**2)

    @cached_property
    def mse(self) -> Expr | None:
        if self.variance is None or self.bias is None:
            return None
        return simplest(self.variance + self.bias**2)

    def _expected(self, power: int) -> Expr | None:
        found = None if self.estimator is None else self.sample.expected(self.estimator**power)
        return None if found is None else simplest(found)

    def fades_with(self, size: Name) -> bool:
        """Whether the mean squared error is a ratio of polynomials that tends to 0."""
        symbol = symbol_for(size)
        if self.mse is None or hides(self.mse, size) or not self.mse.is_rational_function(symbol):
            return False
        top, bottom = self.mse.as_numer_denom()
        return bool(sympy.degree(top, symbol) < sympy.degree(bottom, symbol))


def where_positive(gain: Expr, unknown: Name) -> tuple[Expr, Expr] | None:
    """The roots between which a quadratic that opens downwards is positive."""
    symbol = symbol_for(unknown)
    is_polynomial = gain.free_symbols == {symbol} and gain.is_polynomial(symbol)
    if not is_polynomial or sympy.degree(gain, symbol) != 2:
        return None
    a, b, c = sympy.Poly(gain, symbol).all_coeffs()
    if not (all(k.is_comparable for k in (a, b, c)) and a < 0 and b**2 > 4 * a * c):
        return None
    low, high = ((-b + sign * sympy.sqrt(b**2 - 4 * a * c)) / (2 * a) for sign in (S.One, -S.One))
    return low, high
