"""The mathematical functions of the notation, in high precision."""

from collections.abc import Callable, Iterator
from itertools import count, islice

from derive.numerics.budget import check_budget
from derive.numerics.precise import NotReal, Real, Undefined, floor, is_rounding, mp, whole

_MOST_BITS = 20_000
_MOST_TERMS = 300_000


def _bounded(number: Real) -> Real:
    if number and mp.mag(number) > _MOST_BITS and mp.isfinite(number):
        raise Undefined("A number is too large to work with.")
    return number


def exp(power: Real) -> Real:
    return mp.zero if power < 0 and mp.mag(power) > _MOST_BITS else mp.exp(_bounded(power))


def power(base: Real, exponent: Real) -> Real:
    if not exponent:
        return mp.one
    if base < 0:
        times = whole(exponent)
        if times is None:
            raise NotReal("A negative number has no real fractional power.")
        return power(-base, exponent) * (-1 if times % 2 else 1)
    if not base:
        return base if exponent > 0 else 1 / base
    return base**exponent if mp.mag(exponent) < 40 else exp(exponent * mp.log(base))


def _gamma(z: Real) -> Real:
    return mp.gamma(_bounded(z))


def _binomial(n: Real, k: Real) -> Real:
    top = whole(n)
    if top is not None and top >= 0 and not 0 <= k <= top:
        return mp.zero
    return mp.binomial(_bounded(n), _bounded(k))


def _normal_cdf(z: Real) -> Real:
    return mp.ncdf(z) if abs(z) < 1e100 else mp.mpf(z > 0)


def _continued_fraction(first: Real, terms: Iterator[tuple[Real, Real]]) -> Real:
    """first + a1/(b1 + a2/(b2 + ...)), by Lentz's method."""
    tiny = mp.eps**2
    value = upper = first or tiny
    lower = mp.zero
    for a, b in islice(terms, _MOST_TERMS):
        check_budget()
        lower = 1 / (b + a * lower or tiny)
        upper = b + a / upper or tiny
        value *= upper * lower
        if is_rounding(upper * lower - 1, mp.one):
            return value
    raise Undefined("The shape is too large for its distribution function to be found.")


def _gamma_cdf(shape: Real, z: Real) -> Real:
    if shape <= 0:
        raise Undefined("A gamma shape must be positive.")
    if z <= 0 or mp.isinf(z):
        return mp.mpf(z > 0)
    front = exp(shape * mp.log(z) - z - mp.loggamma(shape))
    if z > shape + 1:
        above = ((k * (shape - k), z - shape + 2 * k + 1) for k in count(1))
        return 1 - front / _continued_fraction(z - shape + 1, above)
    below = (((-(shape + k // 2) if k % 2 else k // 2) * z, shape + k) for k in count(1))
    return front / _continued_fraction(shape, below)


def _beta_cdf(a: Real, b: Real, z: Real) -> Real:
    if a <= 0 or b <= 0:
        raise Undefined("Beta shapes must be positive.")
    if z <= 0 or z >= 1:
        return mp.mpf(z > 0)
    if z > (a + 1) / (a + b + 2):
        return 1 - _beta_lower_tail(b, a, 1 - z)
    return _beta_lower_tail(a, b, z)


def _beta_lower_tail(a: Real, b: Real, z: Real) -> Real:
    def term(k: int) -> tuple[Real, Real]:
        m = k // 2
        top = -(a + m) * (a + b + m) if k % 2 else m * (b - m)
        return top * z / ((a + k - 1) * (a + k)), mp.one

    front = power(z, a) * power(1 - z, b) / (a * mp.beta(a, b))
    return front / _continued_fraction(mp.one, map(term, count(1)))


FUNCTIONS: dict[str, Callable[..., Real]] = {
    "exp": exp,
    "log": lambda z: mp.log(z),
    "sqrt": mp.sqrt,
    "abs": abs,
    "sin": lambda z: mp.sin(_bounded(z)),
    "cos": lambda z: mp.cos(_bounded(z)),
    "atan": mp.atan,
    "atan2": mp.atan2,
    "floor": floor,
    "factorial": lambda z: _gamma(z + 1),
    "binomial": _binomial,
    "Gamma": _gamma,
    "B": lambda a, b: mp.beta(_bounded(a), _bounded(b)),
    "digamma": mp.digamma,
    "trigamma": lambda z: mp.psi(1, z),
    "max": lambda *values: max(values),
    "min": lambda *values: min(values),
    "besseli": lambda order, z: mp.besseli(order, _bounded(z)),
    "Phi": _normal_cdf,
    "gamma_cdf": _gamma_cdf,
    "beta_cdf": _beta_cdf,
    "bracket": lambda z: z,
}
