"""A result's posteriors as pictures."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from math import floor, log10
from typing import Any

from derive.api.result import Result
from derive.errors import NoAnswer
from derive.inference.curves import chart
from derive.inference.several import Marginal
from derive.lesson.steps import Figure, Section
from derive.lesson.writing import words
from derive.notation.build import number
from derive.notation.plain import plain
from derive.notation.tree import Node
from derive.numerics.chart import Chart
from derive.render.extras import require
from derive.render.plot import as_pdf, as_svg, drawn


def figure_of(result: Result) -> Any:
    return drawn([found for _, found in _charts(result)])


def picture_section(result: Result) -> Section:
    figures = tuple(_figure(label, found) for label, found in _charts(result))
    return Section("A picture of the posterior", figures, with_values=True)


def _charts(result: Result) -> Iterator[tuple[str, Chart]]:
    require("matplotlib", "plot", "A plot")
    seen: list[Chart] = []
    levels = [part.credible_level for _, part in result.topics if part.credible_level]
    for label, part in result.topics:
        for solution in part.posteriors():
            level = part.credible_level or next(iter(levels), 0.95)
            found = chart(solution, level, isinstance(solution, Marginal))
            if found not in seen:
                seen.append(found)
                yield label, found
    if not seen:
        raise NoAnswer(
            "A plot shows the posterior of a number, and this question has none."
            " Leave out the plot, or ask for the posterior of such a model."
        )


def _figure(label: str, found: Chart) -> Figure:
    *others, _ = found.series
    shown = "The prior, the likelihood and the posterior" if others else "The marginal posterior"
    caption = words(f"{label}{shown} of {{}}.", found.variable)
    if others:
        caption += (" The likelihood is scaled to the height of the posterior.",)
    if any(series.spikes for series in found.series):
        caption += (" A spike is the probability of one point, read on the right.",)
    caption += words(
        f" The central {100 * found.level:g}% credible interval, from {{}} to {{}}, is shaded.",
        *_ends(found),
    )
    alternative = "".join(piece if isinstance(piece, str) else plain(piece) for piece in caption)
    figure = cache(lambda: drawn([found]))
    return Figure(caption, alternative, lambda: as_svg(figure()), lambda: as_pdf(figure()))


def _ends(found: Chart) -> list[Node]:
    """With digits enough to tell them apart, and whole numbers in full."""
    low, high = found.interval
    more = floor(log10(max(abs(low), abs(high)) / (high - low))) if high > low else 0
    digits = 12 if found.is_discrete else 4 + max(more, 0)
    return [number(Decimal(f"{end:.{digits}g}")) for end in found.interval]
