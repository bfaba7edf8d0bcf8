"""A million rows through the whole command and through `values=`, beside importing SymPy.

Run `python benchmarks/large_data.py`. It needs NumPy and pandas.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from commands import DERIVE, IMPORT_SYMPY, run

_GAMMA = "a ~ Gamma(2, rate=1)"
MODELS = {
    "counts": (f"k_i ~ Poisson(a); {_GAMMA}", "k"),
    "normal-mean": ("x_i ~ Normal(a, 4); a ~ Normal(0, 1)", "x"),
    "normal-variance": ("x_i ~ Normal(1, a); a ~ InverseGamma(2, 1)", "x"),
    "exponential": (f"x_i ~ Exponential(rate=a); {_GAMMA}", "x"),
    "logarithms": (f"x_i ~ Pareto(shape=a, minimum=1); {_GAMMA}", "x"),
    "uniform-pareto": ("x_i ~ Uniform(0, a); a ~ Pareto(shape=2, minimum=1)", "x"),
    "exposures": (f"k_i ~ Poisson(x_i * a); {_GAMMA}", "kx"),
    "unequal-trials": ("k_i ~ Binomial(m_i, a); a ~ Beta(2, 1)", "km"),
    "regression": ("y_i ~ Normal(a * x_i, 4); a ~ Normal(0, 1)", "xy"),
}
"""Each with its columns: `k` and `m` are counts, and `x` and `y` are floats of 16 or 17 digits."""
CONTAINERS = ("list", "NumPy", "pandas")


def frame(rows: int, columns: str):
    import numpy
    import pandas

    draw = numpy.random.default_rng(0)
    x = 1 + draw.exponential(2, rows)
    k = draw.poisson(x)
    data = {"x": x, "k": k, "m": k + draw.poisson(5, rows), "y": draw.normal(x / 2, 2)}
    return pandas.DataFrame({name: data[name] for name in columns})


def in_process(name: str, rows: int, path: str) -> None:
    """Writes the CSV file, and prints the seconds for each container, with derive's import."""
    model, columns = MODELS[name]
    data = frame(rows, columns)
    data.to_csv(path, index=False)
    start = time.process_time()
    from derive import solve

    loading = time.process_time() - start
    for convert in (list, lambda column: column.to_numpy(), lambda column: column):
        values = {key: convert(data[key]) for key in columns}
        start = time.process_time()
        solve(model, values).latex()
        print(loading + time.process_time() - start)


def report(names: list[str], rows: int, folder: Path) -> None:
    print(f"{rows:,} rows, in processor time as a multiple of importing SymPy.\n")
    print(f"| model | CSV | peak MB | {' | '.join(CONTAINERS)} |\n| --- |{' --: |' * 5}")
    for name in names:
        path = str(folder / "data.csv")
        # In a child, since a command's peak memory starts from that of this process.
        child = [sys.executable, __file__, "--rows", str(rows), "--only", name, "--write", path]
        seconds = list(map(float, subprocess.check_output(child).split()))
        unit = min(run(IMPORT_SYMPY).processor for _ in range(3))
        whole = run([DERIVE, MODELS[name][0], "--data", path])
        cells = " | ".join(f"{taken / unit:.1f}x" for taken in seconds)
        print(f"| {name} | {whole.processor / unit:.1f}x | {whole.megabytes:.0f} | {cells} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--only", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--write", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:
        in_process(options.only[0], options.rows, options.write)
        return
    with tempfile.TemporaryDirectory() as folder:
        report(options.only, options.rows, Path(folder))


if __name__ == "__main__":
    main()
