"""Judging a subset by how well a classifier does with it (Kohavi and John, 1997)."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.lookup import registry
from wekalike.base.options import Option
from wekalike.base.scheme import SchemeOption, from_spec
from wekalike.data.instances import Instances
from wekalike.data.statistics.moments import per_weight
from wekalike.evaluation.figures.statistics import Statistics, label_position
from wekalike.evaluation.fold_result import run_fold
from wekalike.evaluation.folds import Fold, inner_folds
from wekalike.evaluation.workers import run_tasks
from wekalike.java.random import Random
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import OptionError, WekalikeError
from wekalike.runtime.text import printable
from wekalike.selection.evaluator import SubsetEvaluator, changed

_MOST_REPEATS = 5


class _Measure(NamedTuple):
    """A figure of a cross-validation, its words in the report, and the kinds of class that it suits."""

    title: str
    overall: Callable[[Statistics], float]
    of_label: Callable[[Statistics, int], float] | None = None
    is_error: bool = False
    classes: tuple[str, ...] = ("nominal",)


_NUMBERS = ("numeric", "date")
_MEASURES = {
    "acc": _Measure("classification accuracy", Statistics.errorRate, is_error=True),
    "rmse": _Measure("RMSE", Statistics.rootMeanSquaredError, is_error=True, classes=("nominal", *_NUMBERS)),
    "mae": _Measure("MAE", Statistics.meanAbsoluteError, is_error=True, classes=("nominal", *_NUMBERS)),
    "f-meas": _Measure("F-measure ", Statistics.weightedFMeasure, Statistics.fMeasure),
    "auc": _Measure("area under the ROC curve ", Statistics.weightedAreaUnderROC, Statistics.areaUnderROC),
    "auprc": _Measure(
        "area under the precision-recall curve ", Statistics.weightedAreaUnderPRC, Statistics.areaUnderPRC
    ),
    "corr-coeff": _Measure("correlation coefficient", Statistics.correlationCoefficient, classes=_NUMBERS),
}


class _MeasureOption(Option[str]):
    """Takes a measure's name in either letter case, since Weka writes it in capitals."""

    def convert(self, value: Any) -> str:
        """Store the name in small letters."""
        return super().convert(value.lower() if isinstance(value, str) else value)


class WrapperSubsetEval(SubsetEvaluator):
    """Judges a subset by cross-validating a classifier on just those attributes.

    The cross-validation is repeated two to five times, until its results agree to within -T. The merit is
    their mean; that of an error is negative. Folds follow -group and -time. ZeroR stands in for the
    classifier where there is no attribute. Unlike in Weka, a figure that is undefined counts as 0, so that
    a search by F-measure can get started.

    >>> import wekalike
    >>> evaluator = WrapperSubsetEval(classifier="OneR -B 3")
    >>> evaluator.buildEvaluator(wekalike.read("datasets/iris.arff"))
    >>> round(evaluator.evaluateSubset([3]), 3)
    0.953
    """

    skipped_checks = (("weights", "repeated rows are shuffled into other folds than weighted ones"),)

    classifier = SchemeOption[Classifier](
        "ZeroR", "-B", "The classifier.", role="classifier", takes_rest=True
    )
    folds = Option(5, "-F", "The number of folds.", minimum=2)
    threshold = Option(
        0.01,
        "-T",
        "Repeat while the results' deviation is over this share of their mean; if negative, never.",
    )
    seed = Option(1, "-R", "The seed of the folds.")
    measure = _MeasureOption(
        "default",
        "-E",
        "The figure to improve. The default is acc, or rmse for a numeric class.",
        choices=("default", *_MEASURES),
    )
    label = Option[str | None](
        None,
        "-IRclass",
        "The class label, or its number from 1, for f-meas, auc and auprc. Default: their weighted mean.",
        metavar="LABEL",
    )

    def getCapabilities(self) -> Capabilities:
        """Take the data that the classifier takes, and that two folds can be cut from."""
        inner = self.classifier.getCapabilities()
        return dataclasses.replace(inner, missing_class=True, minimum_rows=max(2, inner.minimum_rows))

    def prepared(self, data: Instances) -> Instances:
        """Let the classifier look at the whole data."""
        return self.classifier.prepared(data)

    def buildEvaluator(self, data: Instances) -> None:
        """Keep the data. All subsets are tested on the same folds."""
        target = data.classAttribute()
        usual = "acc" if target.isNominal() else "rmse"
        self._measure_name = usual if self.measure == "default" else self.measure
        if target.kind not in _MEASURES[self._measure_name].classes:
            raise OptionError(
                f"WrapperSubsetEval: -E {self.measure} does not suit the {target.kind} class "
                f"{target.name()!r}. Leave -E out to use {usual}."
            )
        self._label = self._label_position(data)
        if self.classifier.title() == "ZeroR":
            trust.warn(
                "wrapper of ZeroR",
                "WrapperSubsetEval tests ZeroR, which ignores every attribute, so the selection means "
                "nothing. Name a classifier with -B.",
            )
        self._data = data if self.classifier.getCapabilities().missing_class else data.labelled()
        self._random = Random(self.seed)
        self._folds: list[list[Fold]] = []
        self._merits: dict[tuple[int, ...], float] = {}

    def _label_position(self, data: Instances) -> int | None:
        if self.label is None or _MEASURES[self._measure_name].of_label is None:
            return None
        labels = data.classAttribute().labels
        if self.label not in labels and self.label.isdecimal() and 1 <= int(self.label) <= len(labels):
            return int(self.label) - 1
        return label_position(data.header, self.label)

    def _folds_of_repeat(self, repeat: int) -> list[Fold]:
        """Return the folds of one repeat. One generator goes on through all of them."""
        while len(self._folds) <= repeat:
            shuffles = self.classifier.order_matters
            self._folds.append(list(inner_folds(self._data, self.folds, self._random, shuffles)))
        return self._folds[repeat]

    def evaluateSubset(self, subset: Sequence[int]) -> float:
        """Return the mean figure of the repeated cross-validations."""
        key = tuple(sorted(map(self.trained_header().position, subset)))
        if key not in self._merits:
            self._merits[key] = self._merit_of(key)
        return self._merits[key]

    def evaluate_neighbours(self, subset: Sequence[int], changes: Ints) -> Floats:
        """Test the new subsets, in several processes once that pays."""
        keys = [tuple(changed(subset, column)) for column in changes.tolist()]
        for key, merit in run_tasks(self._merit_of, [key for key in keys if key not in self._merits]):
            if isinstance(merit, WekalikeError):
                raise merit
            self._merits[key] = merit
        return np.array([self._merits[key] for key in keys])

    def _merit_of(self, subset: tuple[int, ...]) -> float:
        data = self._data.select([*subset, self._data.classIndex()])
        classifier = self.classifier if subset else _zero_r()
        figures: list[float] = []
        while not self._is_settled(figures):
            statistics = Statistics(data.header, None)
            for fold in self._folds_of_repeat(len(figures)):
                statistics.record(run_fold(classifier, data, fold).predictions)
            figures.append(self._figure(statistics))
        mean = sum(figures) / len(figures)
        if self._measure_name == "acc":
            return 1 - mean
        return -mean if _MEASURES[self._measure_name].is_error else mean

    def _figure(self, statistics: Statistics) -> float:
        measure = _MEASURES[self._measure_name]
        if measure.is_error:
            return measure.overall(statistics)
        if measure.of_label is not None and self._label is not None:
            return float(np.nan_to_num(measure.of_label(statistics, self._label)))
        figure = measure.overall(statistics)
        if np.isnan(figure) and measure.of_label is not None:  # A label was never predicted.
            weights = statistics.confusionMatrix().sum(axis=1)
            by_label = [measure.of_label(statistics, label) for label in range(len(weights))]
            figure = per_weight(np.nan_to_num(by_label), weights.sum(keepdims=True)) @ weights
        return float(np.nan_to_num(figure))

    def _is_settled(self, figures: list[float]) -> bool:
        if len(figures) < 2:
            return len(figures) == 1 and self.threshold < 0
        mean = np.mean(figures)
        return len(figures) == _MOST_REPEATS or not (mean and np.std(figures) / mean > self.threshold)

    def toString(self) -> str:
        """Name the classifier and the figure."""
        target = self.trained_header().class_attribute
        title = _MEASURES[self._measure_name].title
        if self._measure_name in ("rmse", "mae") and target.isNominal():
            title += " (probability estimates)"
        if self._label is not None:
            title += f"(class value: {printable(target.labels[self._label])})"
        options = "".join(f"{printable(token)} " for token in self.classifier.getOptions())
        return (
            f"\tWrapper Subset Evaluator\n\tLearning scheme: {registry.full_name(type(self.classifier))}\n"
            f"\tScheme options: {options}\n\tSubset evaluation: {title}\n"
            f"\tNumber of folds for accuracy estimation: {self.folds}\n"
        )


@functools.cache
def _zero_r() -> Classifier:
    baseline: Classifier = from_spec("ZeroR")
    return baseline
