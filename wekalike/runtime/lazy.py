"""Package exports that are imported on first use, so that a small run starts quickly."""

import importlib
import sys
from collections.abc import Callable, Collection, Mapping
from typing import Any


def exports(
    package: str,
    homes: Mapping[str, str],
    subpackages: Collection[str] = (),
    why_absent: Callable[[str], str | None] = lambda name: None,
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Return a package's ``__getattr__`` and ``__dir__``. ``homes`` maps each name to its module.

    ``why_absent`` gives the message for a name that people may well expect here, and None for any other.
    """

    def get(name: str) -> Any:
        if name in subpackages:
            return importlib.import_module(f"{package}.{name}")
        if name not in homes:
            # An import statement would replace the message of an AttributeError with its own.
            if message := why_absent(name):
                raise ImportError(message, name=package)
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value = getattr(importlib.import_module(homes[name], package), name)
        setattr(sys.modules[package], name, value)
        return value

    return get, lambda: sorted({*homes, *subpackages, *vars(sys.modules[package])})
