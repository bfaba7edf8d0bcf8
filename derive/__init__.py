"""Bayesian derivations, step by step, from a likelihood and a prior."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from derive.errors import DeriveError as DeriveError

if TYPE_CHECKING:
    from derive.api.bounds import cramer_rao as cramer_rao
    from derive.api.conditionals import conditionals as conditionals
    from derive.api.conjugate import conjugate_prior as conjugate_prior
    from derive.api.estimating import estimate as estimate
    from derive.api.posterior import solve as solve
    from derive.api.tests import likelihood_ratio as likelihood_ratio
    from derive.homework.report import check as check
    from derive.model.data_file import DataFile as DataFile
    from derive.model.functions import Density as Density

_HOMES = {
    "DataFile": "model.data_file",
    "Density": "model.functions",
    "check": "homework.report",
    "conjugate_prior": "api.conjugate",
    "conditionals": "api.conditionals",
    "cramer_rao": "api.bounds",
    "estimate": "api.estimating",
    "likelihood_ratio": "api.tests",
    "solve": "api.posterior",
}
__all__ = ["DeriveError", *_HOMES]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `derive --help` never waits for SymPy.
    if name in _HOMES:
        return getattr(import_module(f"derive.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'derive' has no attribute {name!r}")
