"""The quantities that a derivation speaks of, in one model's letters."""

from derive.inference.solution import Solution
from derive.notation.build import call, compare
from derive.notation.support import Support
from derive.notation.tree import ONE, Name, Node, Quantity


class Cast:
    def __init__(self, solution: Solution) -> None:
        self.solution, self.model = solution, solution.model
        self.scope, self.general = solution.scope, solution.general
        self.unknown = unknown = solution.prior.name
        self.data = data = tuple(variable.whole for variable in self.model.observed)
        self.prior = Quantity("pi", (unknown,))
        self.likelihood = Quantity("f", data, (unknown,))
        self.joint = Quantity("f", (*data, unknown))
        self.marginal = Quantity("m", data)
        self.posterior = Quantity("pi", (unknown,), data)
        self.given_data = Quantity("", (unknown,), data)
        self.estimator = Name(f"hat({unknown.name})")

    def of_posterior(self, head: str, *more: Node) -> Quantity:
        """E, Var, mode or quantile, given the data."""
        return Quantity(head, (self.unknown, *more), self.data)

    def chance(self, value: Node, *given: Node) -> Quantity:
        return Quantity("Pr", (compare(self.unknown, "=", value),), given)

    def indicator(self, support: Support) -> Node:
        condition = support.condition(self.unknown)
        return call("indicator", condition) if condition else ONE
