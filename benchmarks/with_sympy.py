"""The baseline: SymPy's `integrate` and `simplify`, with the hints that an expert would find.

Without `powsimp`, `meijerg=True` and `conds="none"` the beta integrals take many times longer.
It gives the marginal, the posterior and its mean, but no family, steps or LaTeX.
"""

from collections.abc import Callable

import sympy
from problems import POSITIVE, Problem


def job(problem: Problem) -> Callable[[], object]:
    """The work to be timed, with the reading of the problem already done."""
    mu, x_bar = sympy.symbols("mu x_bar", real=True)
    theta = sympy.Symbol("theta", **{"real" if problem.is_centred else "positive": True})
    letters = [theta, x_bar, sympy.Symbol("n", positive=True, integer=True)]
    letters += sympy.symbols(POSITIVE, positive=True)
    names = {letter.name: letter for letter in letters} | {"inf": sympy.oo}
    texts = (problem.joint, problem.low, problem.high)
    written, low, high = (sympy.parse_expr(text, names) for text in texts)

    def integral(body: sympy.Expr) -> sympy.Expr:
        found = sympy.integrate(body, (theta, low, high), meijerg=True, conds="none")
        return sympy.simplify(found)

    def solve() -> tuple[sympy.Expr, ...]:
        joint = sympy.powsimp(written)
        marginal = integral(joint)
        posterior = sympy.simplify(joint / marginal)
        mean = integral(theta * posterior)
        if not problem.is_centred:
            return marginal, posterior, mean
        shift = {theta: theta - mu, x_bar: x_bar - mu}
        return marginal.xreplace(shift), posterior.xreplace(shift), mu + mean.xreplace(shift)

    return solve
