"""Shows densities that were given as Python functions."""

from collections.abc import Iterator, Sequence

from derive.lesson.steps import Block
from derive.lesson.writing import chain, defined, listed, say
from derive.model.functions import Written
from derive.notation.as_python import as_written, called
from derive.notation.tree import Name


def definitions(functions: Sequence[Written]) -> Iterator[Block]:
    for signature, steps, result, support, uses in functions:
        subjects = list(dict.fromkeys(use.arguments[0] for use in uses))
        text = "The distribution of {} is given by {}, where {} is the Python function"
        yield say(text, listed(subjects), listed(list(map(called, uses))), Name(signature.family))
        yield chain(called(signature), defined(as_written(result)), where=support)
        if steps:
            yield say("in which")
            yield from (chain(as_written(name), defined(as_written(node))) for name, node in steps)
