"""Bayesian derivations, step by step, from a likelihood and a prior."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from derive.errors import DeriveError

if TYPE_CHECKING:
    from derive.api import ConjugatePrior, Density, Derivation, conjugate_prior, solve
    from derive.homework.report import Report, check
    from derive.model.data_file import DataFile

__all__ = [
    "ConjugatePrior",
    "DataFile",
    "Density",
    "Derivation",
    "DeriveError",
    "Report",
    "check",
    "conjugate_prior",
    "solve",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `derive --help` never waits for SymPy.
    if name == "DataFile":
        return import_module("derive.model.data_file").DataFile
    if name in ("Report", "check"):
        return getattr(import_module("derive.homework.report"), name)
    if name in __all__:
        return getattr(import_module("derive.api"), name)
    raise AttributeError(f"module 'derive' has no attribute {name!r}")
