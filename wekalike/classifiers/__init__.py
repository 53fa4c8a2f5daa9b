"""`Classifier`, the built-in learners, the conformance checks and the bridges to scikit-learn."""

from wekalike.core.builtin import CLASSIFIERS
from wekalike.core.lazy import exports

_HOMES = {
    "Classifier": ".classifier",
    "from_sklearn": ".bridged",
    "parametrize_with_checks": ".conformance",
    "run_checks": ".conformance",
} | {name: f".{module}" for name, (module, _) in CLASSIFIERS.items()}
__all__ = sorted(_HOMES)
# SklearnEstimator stays out of __all__, so that a star import works without the extra.
__getattr__, __dir__ = exports(__name__, _HOMES | {"SklearnEstimator": ".estimator"})
