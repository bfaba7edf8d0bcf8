"""Finds the member of a family that a written law means, and never guesses between books."""

from collections.abc import Sequence
from itertools import permutations

from derive.errors import HasVectors, ModelError, NotationError
from derive.families.family import Family, Form
from derive.families.member import Member, declared
from derive.families.registry import all_families, plain_spelling, spellings
from derive.model.linear import order
from derive.model.suggestions import listed, nearest, suggestion
from derive.notation.data import NO_VECTORS
from derive.notation.plain import plain
from derive.notation.statements import Distributed
from derive.notation.tree import Law, Name, Node, Word

VECTOR_FAMILIES = (
    *("categorical", "multinomial", "dirichlet", "multivariatenormal", "wishart", "inversewishart"),
    *("cat", "mult", "multi", "dir", "mvn", "mvnormal", "iw", "invwishart"),
    *("multinom", "multinormal", "multivariategaussian", "wish", "invertedwishart"),
    *("multivariatestudentt", "multivariatet", "mvt"),
)
SPREAD_LETTERS = ("sigma", "tau", "s", "sd")
"""As the second argument of a normal law, these do not look like a variance."""


def convention_named(name: str) -> str:
    known = sorted({key for family in all_families() for key in family.conventions})
    for key in known:
        if plain_spelling(key) == plain_spelling(name):
            return key
    raise ModelError(f"There is no convention `{name}`. The conventions are {listed(known)}.")


def readings(law: Law, convention: str | None, family: Family | None = None) -> list[Member]:
    """The members that the law may mean: more than one where books disagree."""
    family = family or _family(law)
    keyed, positional, option = _arguments(law, family)
    forms = [
        form
        for form in family.forms
        if option in (None, form.option)
        and keyed.keys() <= form.parameters.keys()
        and len(keyed) + len(positional) == len(form.parameters)
    ]
    if not forms:
        raise _misfit(law, family, list(keyed))
    members = [_member(family, form, keyed, positional) for form in forms]
    books = [family.forms[k] for name, k in family.conventions.items() if name == convention]
    if settled := [member for member in members if member.form in books]:
        return settled
    if len(family.forms) == 1 and family.needs_keywords and not keyed:
        members = [_member(family, forms[0], {}, way) for way in permutations(positional)]
    elif not family.needs_keywords and not _has_bare_spread(members):
        return members[:1]
    return members[:1] if all(_agree(members[0], other) for other in members[1:]) else members


def _family(law: Law) -> Family:
    spelling = plain_spelling(law.family)
    if spelling in spellings():
        return spellings()[spelling]
    if spelling in VECTOR_FAMILIES:
        raise HasVectors(NO_VECTORS, law.span)
    known = {key: family.name for key, family in spellings().items() if len(key) > 2}
    known |= {word.lower(): word for word in ("Flat", "Jeffreys", "Point", "pdf", "pmf", "kernel")}
    close = nearest(spelling, known)
    mend = f"Did you mean `{known[close]}`?" if close else "`derive list` shows the families."
    place = law.span and law.span._replace(end=law.span.start + len(law.span.text.split("(")[0]))
    raise ModelError(f"There is no family `{law.family}`. {mend}", place)


def _arguments(
    law: Law, family: Family
) -> tuple[dict[str, Node], list[Node], tuple[str, str] | None]:
    """Those with a keyword, those without, and the option."""
    own = {key: key for form in family.forms for key in form.parameters}
    known = {key.lower(): meant for key, meant in (dict(family.other_keywords) | own).items()}
    keyed: dict[str, Node] = {}
    positional, option = [], None
    for keyword, argument in zip(law.keywords, law.arguments, strict=True):
        key = own.get(keyword) or family.other_keywords.get(keyword) or known.get(keyword.lower())
        if isinstance(argument, Word):
            option = (keyword.lower(), argument.text)
        elif not keyword:
            positional.append(argument)
        elif key is None:
            raise ModelError(
                f"{family.name} has no keyword `{keyword}`.{suggestion(keyword, own)} "
                f"Write {_usage(family)}.",
                law.span,
            )
        elif key in keyed:
            raise ModelError(f"The {key} of {family.name} is given twice.", law.span)
        else:
            keyed[key] = argument
    return keyed, positional, option


def _member(family: Family, form: Form, keyed: dict[str, Node], rest: Sequence[Node]) -> Member:
    left = iter(rest)
    return Member(family, form, {key: keyed.get(key) or next(left) for key in form.parameters})


def _usage(family: Family) -> str:
    members = (Member(family, f, {key: Name(key) for key in f.parameters}) for f in family.forms)
    return listed((_respelt(member) for member in members), "or")


def _misfit(law: Law, family: Family, keys: list[str]) -> ModelError:
    count = len(family.forms[0].parameters)
    given = sum(not isinstance(argument, Word) for argument in law.arguments)
    if not any(set(keys) <= form.parameters.keys() for form in family.forms):
        rivals = [key for key in keys if any(key not in f.parameters for f in family.forms)]
        cause = f"takes only one of {listed(rivals)}"
    elif given != count:
        cause = f"takes {count} argument{'s' * (count > 1)}, not {given}"
    else:
        cause = "has no such option"
    return ModelError(f"{family.name} {cause}. Write {_usage(family)}.", law.span)


def _has_bare_spread(members: list[Member]) -> bool:
    variance = members[0].arguments.get("var")
    return isinstance(variance, Name) and variance.name.rstrip("_0123456789") in SPREAD_LETTERS


def _agree(one: Member, other: Member) -> bool:
    def first_form(member: Member, key: str) -> Node:
        return member.fill(declared(member.form.first_form.get(key, key)))

    keys = ("x", *one.family.forms[0].parameters)
    return all(order(first_form(one, key), first_form(other, key)) == 0 for key in keys)


def _respelt(member: Member) -> str:
    """With a keyword on every argument that the family's forms do not share."""
    law, forms = member.law, member.family.forms
    keys = [key if any(key not in f.parameters for f in forms) else "" for key in member.arguments]
    keywords = [old or new for old, new in zip(law.keywords, [*keys, ""], strict=False)]
    texts = [part.text if isinstance(part, Word) else plain(part) for part in law.arguments]
    parts = zip(keywords, texts, strict=True)
    return f"{law.family}({', '.join(f'{key}={text}' if key else text for key, text in parts)})"


def ambiguity(places: Sequence[tuple[Distributed, Law, list[Member]]]) -> NotationError:
    """One message for all the ambiguous places, with each statement respelt each way."""
    lines = ["Books disagree on what these arguments mean, so the model is ambiguous."]
    for span in dict.fromkeys(statement.span for statement, _, _ in places):
        here = {law.span: ways for s, law, ways in places if s.span == span and law.span}
        lines += ["", f"For `{span.text}`, write one of:"]
        for way in range(max(map(len, here.values()))):
            text, done = "", span.start
            for place, members in here.items():
                text += span.source[done : place.start] + _respelt(members[way % len(members)])
                done = place.end
            lines.append(f"  {text}{span.source[done : span.end]}")
    settling = sorted({key for _, _, ways in places for key in ways[0].family.conventions})
    if settling:
        lines += [
            "",
            f"Or follow a book: add {listed((f'convention {c}' for c in settling), 'or')}.",
        ]
    return NotationError("\n".join(lines))
