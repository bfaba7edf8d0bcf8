"""Sharing a section's rows out among frames."""

from collections.abc import Sequence

_FRAME_COST, _UNEVENNESS = 10.0, 3.0


def frame_starts(heights: Sequence[float], costs: Sequence[float], room: float) -> list[int]:
    """The rows that start the frames of the cheapest sharing. A cost is that of starting one."""
    best = {len(heights): (0.0, 0)}
    for start in reversed(range(len(heights))):
        left = room
        options: list[tuple[float, int]] = []
        for last in range(start, len(heights)):
            left -= heights[last]
            if options and left < 0:
                break
            options.append((best[last + 1][0] + _UNEVENNESS * (left / room) ** 2, last + 1))
        cost, stop = min(options)
        best[start] = (cost + _FRAME_COST + costs[start], stop)
    starts = [0]
    while (following := best[starts[-1]][1]) < len(heights):
        starts.append(following)
    return starts
