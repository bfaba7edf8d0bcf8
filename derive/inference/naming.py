"""Chooses a kernel's name: the prior's family where it fits, else the most general."""

from collections.abc import Iterator
from typing import NamedTuple

from derive.algebra.kernel import Kernel
from derive.algebra.scope import Scope
from derive.families.family import Family, Form
from derive.families.member import Member
from derive.families.registry import all_families
from derive.inference.matching import Match, match
from derive.notation.support import Support
from derive.notation.tree import walk


class Preference(NamedTuple):
    """The prior, whose family and parameterisation a posterior keeps where it can."""

    member: Member | None
    kernel: Kernel
    support: Support


def in_own_family(
    kernel: Kernel, support: Support, prior: Preference | None, scope: Scope
) -> Match | None:
    if prior is None or prior.member is None:
        return None
    return match(kernel, support, prior.member.family, prior.member.form, scope)


def in_any_family(
    kernel: Kernel, support: Support, prior: Preference | None, scope: Scope
) -> Iterator[Match]:
    is_constant = not (kernel.powers or kernel.exponent or kernel.squares)

    def generality(family: Family) -> tuple[bool, bool]:
        is_flat = family.name.endswith("Uniform")
        return is_flat != is_constant, bool(family.special_case_of)

    for family in sorted(all_families(), key=generality):
        if found := match(kernel, support, family, family.forms[0], scope):
            form = _priors_form(family, prior, scope)
            yield (
                form is not family.forms[0] and match(kernel, support, family, form, scope)
            ) or found
        else:
            shifted = (form for form in family.forms if "x" in form.first_form)
            yield from filter(None, (match(kernel, support, family, f, scope) for f in shifted))


def _priors_form(family: Family, prior: Preference | None, scope: Scope) -> Form:
    """The form in which the prior is simplest: scale, for an exponential given by its mean."""
    if prior is None or len(family.forms) == 1:
        return family.forms[0]

    def length(form: Form) -> int:
        found = match(prior.kernel, prior.support, family, form, scope)
        return sum(1 for _ in walk(found.member.law)) if found else 1000

    return min(family.forms, key=length)
