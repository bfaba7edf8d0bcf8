"""Reads the model and the numbers of a question that needs a prior."""

from collections.abc import Mapping

from derive.api.asking import Reading
from derive.api.joint import JointDerivation
from derive.errors import DataError, ModelError
from derive.inference.results import numerically
from derive.inference.solution import Solution
from derive.inference.totals import with_densities_checked
from derive.model.model import Model
from derive.model.parameters import spelt
from derive.model.raw_values import as_item
from derive.model.read import read_model
from derive.notation.build import number
from derive.notation.tree import Compare, Node, names
from derive.numerics.evaluate import evaluate


def with_a_prior(text: str, values: Mapping[str, object] | None, reading: Reading) -> Model:
    return with_densities_checked(read_model(text, values, **reading))


def one_number(value: object, subject: str) -> Node:
    """`subject` begins a sentence about it."""
    item = as_item(value, subject, None)
    node = item if isinstance(item, Node) else number(item)
    if names(node) or isinstance(node, Compare):
        raise DataError(f"{subject} must be a number, but is `{value}`.")
    with numerically(subject):
        evaluate(node)
    return node


def solution_for(model: Model, parameter: str | None) -> Solution:
    """The posterior of the one unknown, or the marginal of the one that is named."""
    if parameter is None and model.unknowns[1:]:
        choices = ", ".join(variable.name.name for variable in model.unknowns)
        raise ModelError(f"Say which unknown is meant, by `parameter`: {choices}.")
    if parameter is None or [spelt(parameter)] == [v.name.name for v in model.unknowns]:
        return Solution(model)
    return JointDerivation(model, None).marginal_of(parameter)
