"""Mending any classifier's probabilities, and choosing the threshold that costs least."""

import math
from dataclasses import dataclass

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.costs import checked_costs, table_text
from wekalike.base.exhibits import Exhibit, LineChart
from wekalike.base.meta import require_members
from wekalike.base.options import Option
from wekalike.base.records import record, require, require_shape
from wekalike.base.scheme import SchemeOption
from wekalike.classifiers.label_options import positive_option, threshold_option
from wekalike.classifiers.meta.costs import CostWrapper, cheapest_labels
from wekalike.classifiers.meta.members import out_of_fold_predictions
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.evaluation.figures.calibration import log_odds, recalibration, sigmoid
from wekalike.evaluation.figures.statistics import label_position
from wekalike.evaluation.folds import inner_folds
from wekalike.runtime.arrays import Bools, Floats
from wekalike.runtime.errors import CapabilityError, OptionError


@record("sigmoid-calibration", version=1)
@dataclass(frozen=True)
class SigmoidMap:
    """Platt's scaling of one label's probability p: sigmoid(intercept + slope·log_odds(p)).

    The log odds are held within ±``limit``. A tree's pure leaves say 0 or 1, whose log odds would otherwise
    outweigh all others and flatten the slope.
    """

    intercept: float
    slope: float
    limit: float

    @classmethod
    def fit(cls, scores: Floats, is_positive: Bools, weights: Floats) -> "SigmoidMap":
        """Fit to Platt's targets, which lie just inside 0 and 1 and so keep the slope finite."""
        positives, negatives = weights @ is_positive, weights @ ~is_positive
        targets = np.where(is_positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))
        predicted = log_odds(scores)
        limit = float(abs(predicted[(scores > 0) & (scores < 1)]).max(initial=1))
        intercept, slope = recalibration(predicted.clip(-limit, limit), targets, weights)
        if slope < 0:  # The scores carry no signal. Turning them round would only learn the folds' noise.
            intercept, slope = recalibration(np.zeros(len(scores)), targets, weights)
        return cls(intercept, slope, limit)

    def apply(self, scores: Floats) -> Floats:
        """Return the calibrated probabilities."""
        return sigmoid(self.intercept + self.slope * log_odds(scores).clip(-self.limit, self.limit))

    def __str__(self) -> str:
        return f"log odds = {self.intercept:.4g} + {self.slope:.4g} × the classifier's"


@record("isotonic-calibration", version=1)
@dataclass(frozen=True)
class IsotonicMap:
    """A rising line through the points ``scores``, ``probabilities``, which is flat beyond both ends."""

    scores: Floats
    probabilities: Floats

    @classmethod
    def fit(cls, scores: Floats, is_positive: Bools, weights: Floats) -> "IsotonicMap":
        """Fit the rising step function with the least squared error, and keep the ends of its steps."""
        from scipy.optimize import isotonic_regression

        distinct, places = np.unique(scores, return_inverse=True)
        totals = np.bincount(places, weights)
        fitted = isotonic_regression(np.bincount(places, weights * is_positive) / totals, weights=totals)
        ends = np.union1d(fitted.blocks[:-1], fitted.blocks[1:] - 1)
        return cls(distinct[ends], np.clip(fitted.x[ends], 0, 1))

    def apply(self, scores: Floats) -> Floats:
        """Return the calibrated probabilities."""
        return np.asarray(np.interp(scores, self.scores, self.probabilities))

    def __str__(self) -> str:
        return f"a rising line with {len(np.unique(self.probabilities))} levels"


@record("calibrated-model", version=1)
@dataclass(frozen=True)
class CalibratedModel:
    """The trained classifier, and what the inner folds showed about it.

    ``maps`` is empty without calibration. Otherwise it has one map for the second of two labels, or one for
    each of more. ``cheapest_threshold`` is for the second of two labels, and None without costs.
    """

    classifier: Classifier
    maps: list[SigmoidMap | IsotonicMap]
    costs: Floats | None
    cheapest_threshold: float | None

    def check(self, header: Header) -> None:
        """Require a classifier of this class, and maps and costs for its labels."""
        labels = header.class_attribute.numValues()
        require_members([self.classifier], header.class_attribute)
        require(len(self.maps) in (0, 1 if labels == 2 else labels), "there is not one map for each label")
        for each in self.maps:
            if isinstance(each, IsotonicMap):
                require(each.scores.size, "a map has no points")
                require_shape(each.probabilities, each.scores.shape, "probabilities")
        if self.costs is not None:
            require_shape(self.costs, (labels, labels), "costs")


class CalibratedClassifier(CostWrapper):
    """Corrects another classifier's probabilities and, given costs, chooses the threshold that costs least.

    The classifier is cross-validated on the training rows. A map from its probabilities to the observed
    frequencies, and then the threshold, are fitted to those held-out predictions. Last, the classifier is
    trained on all rows. With more than two labels, each is calibrated against the rest, and the label of
    least expected cost is predicted. Weka has no such scheme.

    >>> import wekalike
    >>> model = CalibratedClassifier(classifier="NaiveBayes", cost_matrix="[good: 0 1; bad: 5 0]")
    >>> model.buildClassifier(wekalike.read("datasets/credit-g.arff"))
    >>> 0.1 < model.threshold_in_use() < 0.3  # for 'bad'
    True
    """

    capabilities = Capabilities(minimum_rows=2)
    skipped_checks = (("weights", "repeated rows fall into other inner folds"),)

    method = Option(
        "sigmoid",
        "-method",
        "The map: sigmoid; isotonic, which bends freely and needs about 1,000 rows; or none.",
        choices=["sigmoid", "isotonic", "none"],
    )
    folds = Option(5, "-X", "The number of inner folds.", minimum=2)
    seed = Option(1, "-S", "The seed of the inner folds.")
    threshold = threshold_option(
        "Predict the positive label when its calibrated probability is above this. Default: from the costs."
    )
    positive = positive_option("The label that the threshold is for. Default: the second of two.")
    classifier = SchemeOption[Classifier](
        "NaiveBayes", "-W", "The classifier.", role="classifier", takes_rest=True
    )

    learned: CalibratedModel

    def buildClassifier(self, data: Instances) -> None:
        """Fit the maps and the threshold to held-out predictions, and train the classifier on all rows."""
        given = self._given_costs(data.relationName())
        costs = None if given is None else checked_costs(given, data.header)
        self._positive_position(data.header)
        data = data.labelled()
        scores, rows = self._held_out(data)
        classes, labels = rows.class_values(), data.numClasses()
        maps: list[SigmoidMap | IsotonicMap] = []
        if self.method != "none":
            kind = SigmoidMap if self.method == "sigmoid" else IsotonicMap
            calibrated_labels = [1] if labels == 2 else range(labels)
            maps = [kind.fit(scores[:, label], classes == label, rows.weights) for label in calibrated_labels]
        threshold = None
        if costs is not None and labels == 2:
            threshold = cheapest_threshold(_calibrated(scores, maps)[:, 1], classes == 1, rows.weights, costs)
        self.learned = CalibratedModel(self.train_child(self.classifier, data), maps, costs, threshold)

    def _held_out(self, data: Instances) -> tuple[Floats, Instances]:
        """Return rows × labels probabilities from models that had not seen the rows, and those rows."""
        folds = list(inner_folds(data, self.folds, self.seed, self.classifier.order_matters))
        scores, tested = out_of_fold_predictions(self, [self.classifier], data, folds, "Calibrating")
        counts = scores.any(axis=1) & (data.weights[tested] > 0)
        if not counts.any():
            raise CapabilityError(
                f"{self.title()} has nothing to calibrate on: {self.classifier.title()} predicted no row of "
                "the inner folds that has a weight above 0"
            )
        return scores[counts], data.select([data.classIndex()]).take(tested[counts])

    def trained_classifier(self) -> Classifier:
        """Return the classifier that was trained on all rows."""
        return self.learned.classifier

    def why_other_probabilities(self) -> str | None:
        """Calibration changes them."""
        return "its probabilities are calibrated" if self.learned.maps else None

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Ask the classifier, and calibrate what it says."""
        return _calibrated(self.model.distributionsForInstances(data), self.learned.maps)

    def _positive_position(self, header: Header) -> int:
        if header.class_attribute.numValues() != 2 and (self.threshold, self.positive) != (None, None):
            raise OptionError(
                f"{self.title()}: a threshold needs two labels, but {header.class_attribute.name()!r} has "
                f"{header.class_attribute.numValues()}. Give costs instead."
            )
        return 1 if self.positive is None else label_position(header, self.positive)

    def threshold_in_use(self) -> float | None:
        """Return the positive label's threshold: the option's, or else the cheapest one, or else None."""
        positive, cheapest = self._positive_position(self.trained_header()), self.learned.cheapest_threshold
        if self.threshold is not None or cheapest is None:
            return self.threshold
        return cheapest if positive == 1 else 1 - cheapest

    def decide(self, distributions: Floats) -> Floats:
        """Choose by the threshold, or else by the costs, or else the likeliest label."""
        if (threshold := self.threshold_in_use()) is not None:
            positive = self._positive_position(self.trained_header())
            chosen = np.where(distributions[:, positive] > threshold, positive, 1 - positive)
        elif self.learned.costs is not None:
            chosen = cheapest_labels(distributions, self.learned.costs)
        else:
            chosen = distributions.argmax(axis=1)
        return np.where(distributions.any(axis=1), chosen, math.nan)

    def exhibits(self) -> list[Exhibit]:
        """Return those of the classifier and, for two labels, the map."""
        if len(self.learned.maps) != 1:
            return super().exhibits()
        scores, label = np.linspace(0, 1, 201), self.trained_header().class_attribute.value(1)
        calibrated = self.learned.maps[0].apply(scores)
        chart = LineChart(
            "Calibration map", scores, calibrated, "Before", "After", f"The probability of {label!r}."
        )
        return [*super().exhibits(), chart]

    def toString(self) -> str:
        """Show the maps, the threshold, the costs and the inner model."""
        header, learned = self.trained_header(), self.learned
        labels = header.class_attribute.labels
        lines = [f"CalibratedClassifier using {self.model.spec()}", ""]
        calibrated_labels = labels[-len(learned.maps) :]
        lines += [f"{label!r}: {each}" for label, each in zip(calibrated_labels, learned.maps, strict=False)]
        if (threshold := self.threshold_in_use()) is not None:
            reason = ", which cost least in the inner folds" * (self.threshold is None)
            label = labels[self._positive_position(header)]
            lines.append(f"Predicts {label!r} when its probability is above {threshold:.4g}{reason}.")
        if learned.costs is not None:
            lines += ["", "Cost Matrix", table_text(learned.costs).rstrip("\n")]
        return "\n".join([*lines, "", "Classifier Model", str(self.model)])


def _calibrated(distributions: Floats, maps: list[SigmoidMap | IsotonicMap]) -> Floats:
    """Apply the maps to rows × labels probabilities. A row without a prediction stays all zeros."""
    if not maps:
        return distributions
    if distributions.shape[1] == 2:
        second = maps[0].apply(distributions[:, 1])
        mapped = np.column_stack([1 - second, second])
    else:
        mapped = np.column_stack(
            [each.apply(scores) for each, scores in zip(maps, distributions.T, strict=True)]
        )
        totals = mapped.sum(axis=1, keepdims=True)
        mapped = np.divide(mapped, totals, out=distributions.copy(), where=totals > 0)
    return np.asarray(mapped * distributions.any(axis=1, keepdims=True))


def cheapest_threshold(scores: Floats, is_positive: Bools, weights: Floats, costs: Floats) -> float:
    """Return the threshold with the least total cost, if the rows with higher ``scores`` are called positive.

    ``costs`` is actual × predicted, with the positive label second. Every threshold between two neighbouring
    scores costs the same. Of all the cheapest, this is the one nearest to the threshold that would be right
    for perfect probabilities.
    """
    distinct, places = np.unique(scores, return_inverse=True)
    row_costs = costs[is_positive.astype(np.intp)] * weights[:, None]  # rows × (called negative, positive)
    # Entry k is the extra cost of calling the rows with the k lowest scores negative.
    extra = np.append(0, np.bincount(places, row_costs[:, 0] - row_costs[:, 1]).cumsum())
    cheapest = np.flatnonzero(extra <= extra.min() + 1e-12 * abs(row_costs).sum())
    false_alarm, miss = costs[0, 1] - costs[0, 0], costs[1, 0] - costs[1, 1]
    ideal = false_alarm / (false_alarm + miss) if false_alarm + miss > 0 else 0.5
    edges = np.concatenate([[0], distinct, [1]])
    low, high = edges[cheapest], edges[cheapest + 1]
    candidates = np.where((low <= ideal) & (ideal < high), ideal, (low + high) / 2)
    return float(candidates[abs(candidates - ideal).argmin()])
