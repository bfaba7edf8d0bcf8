"""The time, in process and with the LaTeX, of exercises from outside the conjugate table.

Run `python benchmarks/exercises.py`. The aims are 0.5 s for a closed form and 2 s by quadrature.
"""

import json
import sys
from functools import partial
from pathlib import Path

from commands import IMPORT_SYMPY, run
from run import seconds

import derive


def main() -> None:
    exercises = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))
    unit = min(run(IMPORT_SYMPY).seconds for _ in range(5))
    print("| exercise | kind | ms | against importing SymPy |\n| --- | --- | --: | --: |")
    for exercise in exercises:
        try:
            taken = seconds(partial(latex, exercise), runs=1)
        except derive.DeriveError as error:
            print(f"{exercise['name']}: {error.message}", file=sys.stderr)
            continue
        cells = exercise["name"], exercise["kind"], f"{taken * 1000:.0f}", f"{taken / unit:.2f}x"
        print(f"| {' | '.join(cells)} |", flush=True)


def latex(exercise: dict) -> str:
    return derive.solve(exercise["model"], exercise["values"]).latex()


if __name__ == "__main__":
    main()
