"""How tall TeX will set a row of a display, in ems, erring a little on the tall side."""

import re

_LINE = 1.25
_TALL = {r"\frac": 2.35, r"\binom": 2.45, r"\int": 2.6, r"\sum": 2.3, r"\bigg": 2.45, r"\lim": 1.7}
_WITH_LIMITS = 3.1
_GRID_ROW = 1.5


def height(tex: str) -> float:
    plain = max([_LINE, *(size for sign, size in _TALL.items() if sign in tex)])
    stacked = _WITH_LIMITS if re.search(r"\\(?:sum|prod)_", tex) else 0.0
    grids = re.findall(r"\\begin.*?\\end", tex)
    grid = max((_GRID_ROW * (each.count(r"\\") + 1) for each in grids), default=0.0)
    nested = 0.45 * max(_fraction_depth(tex) - 1, 0)
    grown = 0.3 if r"\left" in tex or r"\sqrt" in tex else 0.0
    return max(plain + nested, stacked, grid) + grown + (0.15 if "^" in tex else 0.0)


def _fraction_depth(tex: str) -> int:
    opened: list[bool] = []
    deepest = 0
    for token in re.findall(r"\\frac\{|\\.|\}\{|[{}]", tex):
        if token in (r"\frac{", "{"):
            opened.append(token != "{")
        elif token == "}":
            opened.pop()
        deepest = max(deepest, sum(opened))
    return deepest
