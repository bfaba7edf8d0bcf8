"""Hands the law of a variance to the engine for numbers, which has its cdf and quantiles."""

from derive.algebra.collect import collect
from derive.algebra.order import Role
from derive.algebra.scope import Scope
from derive.families.member import Member
from derive.inference.distribution import Distribution
from derive.inference.normalise import normalise
from derive.inference.parts import Part, Parts
from derive.inference.results import Numbers
from derive.model.values import Values
from derive.notation.support import POSITIVE
from derive.notation.tree import ONE, Name


def distribution_of(member: Member, variable: Name) -> Distribution:
    """The member's arguments are numbers."""
    letters = {key: Name(f"{key}#") for key in member.arguments}
    roles = dict.fromkeys(letters.values(), Role.PRIOR) | {variable: Role.UNKNOWN}
    scope = Scope(roles, dict.fromkeys(roles, POSITIVE))
    kernel = collect(member._replace(arguments=letters).density(variable), variable, scope).kernel
    values = Values({letters[key].name: value for key, value in member.arguments.items()})
    parts = Parts(variable, [Part(ONE, normalise(kernel, POSITIVE, scope))], Numbers(values, scope))
    return Distribution(parts, member.family.name)
