"""Finding classifiers and filters by name."""

import importlib
from typing import Any

from wekalike.core.builtin import CLASSIFIERS, FILTERS
from wekalike.core.errors import OptionError, suggestion

_TABLES = {"classifier": CLASSIFIERS, "filter": FILTERS}


def create(name: str, role: str | None = None) -> Any:
    """Return a new scheme with default options."""
    for table_role, table in _TABLES.items():
        for short, (module, weka) in table.items():
            if role in (None, table_role) and name in (short, f"weka.{table_role}s.{weka}"):
                return getattr(importlib.import_module(f"wekalike.{table_role}s.{module}"), short)()
    raise OptionError(f"there is no {role or 'scheme'} {name!r}.{suggestion(name, [*CLASSIFIERS, *FILTERS])}")


def full_name(scheme: type) -> str:
    """Return the name that `create` finds this class by: Weka's, where it has one."""
    for role, table in _TABLES.items():
        module, weka = table.get(scheme.__name__, (None, None))
        if scheme.__module__ == f"wekalike.{role}s.{module}":
            return f"weka.{role}s.{weka}" if weka else scheme.__name__
    return f"{scheme.__module__}:{scheme.__qualname__}"
