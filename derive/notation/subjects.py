"""What may stand on the left of a `~`."""

from decimal import Decimal

from derive.errors import NotationError, Span
from derive.notation.tree import TWO, Name, Node, Num, Pow


def subject_of(node: Node) -> tuple[Name, bool]:
    match node:
        case Name():
            return node, False
        case Pow(Name() as name, exponent) if exponent == TWO:
            return name, True
    raise NotationError(
        "Only a name, or a square such as `sigma^2`, can stand before `~`. "
        "Give this quantity a name of its own, and write the model in that name.",
        node.span,
    )


def listed_sample(found: list[Node], span: Span) -> tuple[Name, bool, Node]:
    """`X_1, ..., X_n`, or `X1, ..., Xn` as it comes from a PDF."""
    names = [node.name + node.index if isinstance(node, Name) else "" for node in found]
    stem = names[0].removesuffix("1").removesuffix("_")
    ends = [name.removeprefix(stem).removeprefix("_") for name in names]
    in_order = ends[:-1] == [str(k) for k in range(1, len(ends))] and len(ends) > 1
    if not (stem and in_order and ends[-1].isalnum() and all(n.startswith(stem) for n in names)):
        raise NotationError("Write a sample as `X_1, ..., X_n`, or as `X_i`.", span)
    size = Num(Decimal(ends[-1])) if ends[-1].isdigit() else Name(ends[-1])
    return Name(stem, span=span), False, size
