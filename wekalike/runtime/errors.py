"""Errors, sorted by what must be fixed: the data, the options or the scheme."""

import importlib
import os
from collections.abc import Iterable
from types import ModuleType


class WekalikeError(Exception):
    """Base of every error that wekalike raises on purpose."""


class DataError(WekalikeError, ValueError):
    """A fault in a file or data set.

    ``message`` says what is wrong. ``path`` and ``line`` (from 1) say where, when that is known.
    """

    def __init__(self, message: str, path: str | os.PathLike[str] | None = None, line: int | None = None):
        super().__init__(message)
        self.message = message
        self.path = None if path is None else os.fspath(path)
        self.line = line

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.path, f"line {self.line}" if self.line else None]))
        return f"{place}: {self.message}" if place else self.message


class CapabilityError(DataError):
    """Sound data that this classifier or filter cannot take."""


class OptionError(WekalikeError, ValueError):
    """An unknown flag or scheme, or a value out of range."""


class SchemeError(WekalikeError):
    """A classifier or filter that is broken, untrained, or failed to train."""


def suggestion(word: str, known: Iterable[str], likeness: float = 0.6) -> str:
    """Return `` Did you mean 'x'?`` for the known word nearest to a misspelt one, or nothing."""
    import difflib

    by_lower = {name.lower(): name for name in known}
    near = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=likeness)
    return f" Did you mean {by_lower[near[0]]!r}?" if near else ""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise WekalikeError(
            f"This needs {module}, which could not be imported ({error}). "
            f'Install the "{extra}" extra: run pip install ".[{extra}]" in the wekalike folder.'
        ) from error
