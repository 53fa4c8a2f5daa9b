"""`Classifier`, the built-in learners, the conformance checks and the bridges to scikit-learn."""

from typing import TYPE_CHECKING

from wekalike.core.builtin import CLASSIFIERS
from wekalike.core.lazy import exports

if TYPE_CHECKING:  # For editors and type checkers. At run time, each name is imported on first use.
    from wekalike.classifiers.bridged import from_sklearn as from_sklearn
    from wekalike.classifiers.classifier import Classifier as Classifier
    from wekalike.classifiers.conformance import parametrize_with_checks as parametrize_with_checks
    from wekalike.classifiers.conformance import run_checks as run_checks
    from wekalike.classifiers.cost_sensitive import CostSensitiveClassifier as CostSensitiveClassifier
    from wekalike.classifiers.filtered import FilteredClassifier as FilteredClassifier
    from wekalike.classifiers.logistic.gradient_descent import (
        GradientDescentLogistic as GradientDescentLogistic,
    )
    from wekalike.classifiers.logistic.sgd import LogisticRegressionWithSGD as LogisticRegressionWithSGD
    from wekalike.classifiers.logistic.weka_logistic import Logistic as Logistic
    from wekalike.classifiers.naive_bayes import NaiveBayes as NaiveBayes
    from wekalike.classifiers.one_r import OneR as OneR
    from wekalike.classifiers.zero_r import ZeroR as ZeroR

_HOMES = {
    "Classifier": ".classifier",
    "from_sklearn": ".bridged",
    "parametrize_with_checks": ".conformance",
    "run_checks": ".conformance",
} | {name: f".{module}" for name, (module, _) in CLASSIFIERS.items()}
__all__ = sorted(_HOMES)
# SklearnEstimator stays out of __all__, so that a star import works without the extra.
__getattr__, __dir__ = exports(__name__, _HOMES | {"SklearnEstimator": ".estimator"})
