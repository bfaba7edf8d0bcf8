"""The time and memory of whole commands, beside those of importing SymPy."""

import os
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

IMPORT_SYMPY = [sys.executable, "-c", "import sympy"]
DERIVE = str(Path(sys.executable).with_name("derive"))
_REFERENCE = 'python -c "import sympy"'
_COMMANDS = {
    _REFERENCE: IMPORT_SYMPY,
    "derive beta-binomial": [DERIVE, "beta-binomial"],
    "derive --help": [DERIVE, "--help"],
    "derive list": [DERIVE, "list"],
}


class Cost(NamedTuple):
    seconds: float
    processor: float
    megabytes: float
    """At the peak, as Linux counts them."""


def run(command: list[str]) -> Cost:
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status, usage = os.wait4(
        os.posix_spawn(command[0], command, os.environ, file_actions=quiet), 0
    )
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return Cost(
        time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    )


def report(runs: int) -> None:
    # The commands take turns, so that a busy moment costs each alike. The first round warms up.
    rounds = [{name: run(argv) for name, argv in _COMMANDS.items()} for _ in range(runs + 1)][1:]
    seconds = {name: median(found[name].seconds for found in rounds) for name in _COMMANDS}
    print("| command | ms | against importing SymPy | peak MB |\n| --- | --: | --: | --: |")
    for name, taken in seconds.items():
        memory = max(found[name].megabytes for found in rounds)
        print(
            f"| `{name}` | {taken * 1000:.0f} | {taken / seconds[_REFERENCE]:.2f}x | {memory:.0f} |"
        )


if __name__ == "__main__":
    report(runs=15)
