"""What a family's file declares. Formulas are text of the model language, in the letter x."""

from collections.abc import Mapping
from typing import NamedTuple

from derive.notation.support import Support


class Form(NamedTuple):
    """One way to parameterise a family."""

    parameters: Mapping[str, Support]
    """Keyword to range, in positional order."""
    density: str
    """As a lecturer writes it: the constant first, then the kernel."""
    support: str
    """`x > 0`, `0 <= x <= m`, or empty for the whole line."""
    first_form: Mapping[str, str] = {}
    """For a later form: the first form's parameters, and x if it is shifted, in its own terms."""
    option: tuple[str, str] | None = None
    """A keyword and the word that selects this form: ("counts", "trials")."""
    total: str = ""
    """The law of the sum of independent members, where only what is inside `sum()` differs."""


class Family(NamedTuple):
    """Moments and the cdf are in the first form's parameters; `... if shape > 1` limits one."""

    name: str
    forms: tuple[Form, ...]
    short_names: tuple[str, ...] = ()
    other_keywords: Mapping[str, str] = {}
    """Keywords that users also type, each to the parameter that it means."""
    discrete: bool = False
    requires: tuple[str, ...] = ()
    """Conditions among the parameters, such as `low < high`."""
    needs_keywords: bool = False
    """Books disagree on the form or on the order, so a call with no keyword is ambiguous."""
    conventions: Mapping[str, int] = {}
    """A convention's name to the index of the form that it means."""
    special_case_of: str = ""
    """A more general family, whose name a posterior takes unless the prior was of this one."""
    mean: str = ""
    """Empty where there is none, unless `no_formula` names it."""
    variance: str = ""
    mode: str = ""
    """Empty where there is no formula; it is then found numerically."""
    no_formula: tuple[str, ...] = ()
    """Those of `mean` and `variance` that exist but have no closed formula."""
    cdf: str = ""
