"""`Filter` and the built-in filters."""

from wekalike.core.builtin import FILTERS
from wekalike.core.lazy import exports

_HOMES = {"Filter": ".filter"} | {name: f".{module}" for name, (module, _) in FILTERS.items()}
__all__ = sorted(_HOMES)
__getattr__, __dir__ = exports(__name__, _HOMES)
