"""`Classifier`, the built-in learners in Weka's families, and the bridges to scikit-learn."""

from typing import TYPE_CHECKING

from wekalike.base.lookup import registry
from wekalike.base.lookup.lacking import why_lacking
from wekalike.runtime.lazy import exports

if TYPE_CHECKING:  # For editors and type checkers. At run time, each name is imported on first use.
    from wekalike.base.classifier import Classifier as Classifier
    from wekalike.base.meta import MetaClassifier as MetaClassifier
    from wekalike.classifiers.bayes.multinomial import NaiveBayesMultinomial as NaiveBayesMultinomial
    from wekalike.classifiers.bayes.naive_bayes import NaiveBayes as NaiveBayes
    from wekalike.classifiers.bayes.updateable import NaiveBayesUpdateable as NaiveBayesUpdateable
    from wekalike.classifiers.functions.logistic.gradient_descent import (
        GradientDescentLogistic as GradientDescentLogistic,
    )
    from wekalike.classifiers.functions.logistic.sgd import (
        LogisticRegressionWithSGD as LogisticRegressionWithSGD,
    )
    from wekalike.classifiers.functions.logistic.weka_logistic import Logistic as Logistic
    from wekalike.classifiers.functions.regression.linear_regression import (
        LinearRegression as LinearRegression,
    )
    from wekalike.classifiers.functions.simple_logistic.learner import SimpleLogistic as SimpleLogistic
    from wekalike.classifiers.functions.svm.smo import SMO as SMO
    from wekalike.classifiers.lazy.ibk import IBk as IBk
    from wekalike.classifiers.meta.attribute_selected import (
        AttributeSelectedClassifier as AttributeSelectedClassifier,
    )
    from wekalike.classifiers.meta.calibrated import CalibratedClassifier as CalibratedClassifier
    from wekalike.classifiers.meta.cost_sensitive import CostSensitiveClassifier as CostSensitiveClassifier
    from wekalike.classifiers.meta.ensembles.ada_boost import AdaBoostM1 as AdaBoostM1
    from wekalike.classifiers.meta.ensembles.bagging import Bagging as Bagging
    from wekalike.classifiers.meta.ensembles.stacking import Stacking as Stacking
    from wekalike.classifiers.meta.ensembles.vote import Vote as Vote
    from wekalike.classifiers.meta.filtered import FilteredClassifier as FilteredClassifier
    from wekalike.classifiers.meta.reductions.multi_class import MultiClassClassifier as MultiClassClassifier
    from wekalike.classifiers.meta.reductions.via_regression import (
        ClassificationViaRegression as ClassificationViaRegression,
    )
    from wekalike.classifiers.meta.tuning.selection import CVParameterSelection as CVParameterSelection
    from wekalike.classifiers.rules.one_r import OneR as OneR
    from wekalike.classifiers.rules.part import PART as PART
    from wekalike.classifiers.rules.zero_r import ZeroR as ZeroR
    from wekalike.classifiers.sklearn.bridged import from_sklearn as from_sklearn
    from wekalike.classifiers.trees.decision_stump import DecisionStump as DecisionStump
    from wekalike.classifiers.trees.j48 import J48 as J48
    from wekalike.classifiers.trees.random_forest import RandomForest as RandomForest
    from wekalike.classifiers.trees.random_tree import RandomTree as RandomTree
    from wekalike.classifiers.trees.rep_tree import REPTree as REPTree

# class name: (module in this package, Weka's name under weka.classifiers or None)
_BUILT_IN: dict[str, tuple[str, str | None]] = {
    "AdaBoostM1": ("meta.ensembles.ada_boost", "meta.AdaBoostM1"),
    "AttributeSelectedClassifier": ("meta.attribute_selected", "meta.AttributeSelectedClassifier"),
    "Bagging": ("meta.ensembles.bagging", "meta.Bagging"),
    "CVParameterSelection": ("meta.tuning.selection", "meta.CVParameterSelection"),
    "CalibratedClassifier": ("meta.calibrated", None),
    "ClassificationViaRegression": ("meta.reductions.via_regression", "meta.ClassificationViaRegression"),
    "CostSensitiveClassifier": ("meta.cost_sensitive", "meta.CostSensitiveClassifier"),
    "DecisionStump": ("trees.decision_stump", "trees.DecisionStump"),
    "FilteredClassifier": ("meta.filtered", "meta.FilteredClassifier"),
    "GradientDescentLogistic": ("functions.logistic.gradient_descent", None),
    "IBk": ("lazy.ibk", "lazy.IBk"),
    "J48": ("trees.j48", "trees.J48"),
    "LinearRegression": ("functions.regression.linear_regression", "functions.LinearRegression"),
    "Logistic": ("functions.logistic.weka_logistic", "functions.Logistic"),
    "LogisticRegressionWithSGD": ("functions.logistic.sgd", None),
    "MultiClassClassifier": ("meta.reductions.multi_class", "meta.MultiClassClassifier"),
    "NaiveBayes": ("bayes.naive_bayes", "bayes.NaiveBayes"),
    "NaiveBayesMultinomial": ("bayes.multinomial", "bayes.NaiveBayesMultinomial"),
    "NaiveBayesUpdateable": ("bayes.updateable", "bayes.NaiveBayesUpdateable"),
    "OneR": ("rules.one_r", "rules.OneR"),
    "PART": ("rules.part", "rules.PART"),
    "REPTree": ("trees.rep_tree", "trees.REPTree"),
    "RandomForest": ("trees.random_forest", "trees.RandomForest"),
    "RandomTree": ("trees.random_tree", "trees.RandomTree"),
    "SMO": ("functions.svm.smo", "functions.SMO"),
    "SimpleLogistic": ("functions.simple_logistic.learner", "functions.SimpleLogistic"),
    "Stacking": ("meta.ensembles.stacking", "meta.Stacking"),
    "Vote": ("meta.ensembles.vote", "meta.Vote"),
    "ZeroR": ("rules.zero_r", "rules.ZeroR"),
}


def _bridge(estimator_class: type) -> type:
    from wekalike.classifiers.sklearn.bridged import bridge

    return bridge(estimator_class)


registry.register_bridge(_bridge)

HOMES = {
    "Classifier": "wekalike.base.classifier",
    "MetaClassifier": "wekalike.base.meta",
    "from_sklearn": ".sklearn.bridged",
    **registry.register(__name__, "classifier", "weka.classifiers", _BUILT_IN),
}
__all__ = sorted(HOMES)
# These stay out of __all__, so that a star import works without the extra.
HOMES["SklearnEstimator"] = HOMES["SklearnRegressor"] = ".sklearn.estimator"
__getattr__, __dir__ = exports(__name__, HOMES, why_absent=why_lacking)
