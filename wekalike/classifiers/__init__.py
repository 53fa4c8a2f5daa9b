"""`Classifier` and the built-in learners."""

from wekalike.core.builtin import CLASSIFIERS
from wekalike.core.lazy import exports

_HOMES = {"Classifier": ".classifier"} | {name: f".{module}" for name, (module, _) in CLASSIFIERS.items()}
__all__ = sorted(_HOMES)
__getattr__, __dir__ = exports(__name__, _HOMES)
