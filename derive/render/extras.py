"""The libraries that only some outputs need."""

from importlib import import_module
from types import ModuleType

from derive.errors import DeriveError


def require(module: str, extra: str, subject: str) -> ModuleType:
    """`subject` begins a sentence about what needs it."""
    try:
        return import_module(module)
    except ImportError:
        raise DeriveError(
            f"{subject} needs {module.partition('.')[0]}, which is not installed. In the"
            f' project\'s folder, run: pip install ".[{extra}]"'
        ) from None
