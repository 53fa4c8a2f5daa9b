"""Weka's evaluation statistics, under Weka's names."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TypeAlias

import numpy as np

from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.evaluation.batches import Batch
from wekalike.evaluation.figures import calibration
from wekalike.evaluation.figures.curves import Curve, ratio
from wekalike.evaluation.figures.pooled import Confusions, PooledPredictions, share
from wekalike.evaluation.predictions import Predictions
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import DataError, OptionError, suggestion

# A class label, or its position from 0.
Label: TypeAlias = int | str


def label_position(header: Header, label: Label) -> int:
    """Return the position of a class label, or say which labels there are."""
    target = header.class_attribute
    position = target.indexOfValue(label) if isinstance(label, str) else label
    if not 0 <= position < target.numValues():
        hint = suggestion(label, target.labels) if isinstance(label, str) else ""
        raise DataError(f"the class {target!r} has no label {label!r}.{hint}")
    return int(position)


class Statistics:
    """Weighted statistics of all predictions recorded so far. One that is undefined is NaN."""

    def __init__(self, header: Header, costs: Floats | None):
        self.header, self.costs = header, costs
        self.recorded: list[Batch] = []
        self._groups: Ints | None = None  # of each row of the data, if the folds kept groups together

    def record(self, predictions: Batch) -> None:
        """Add one model's predictions to those that the statistics cover."""
        self.recorded.append(predictions)
        vars(self).pop("_pooled", None)

    @property
    def batches(self) -> list[Predictions]:
        """The predictions of each fold or test, in memory."""
        return [batch.loaded() for batch in self.recorded]

    @cached_property
    def _pooled(self) -> PooledPredictions:
        return PooledPredictions(self.recorded, self.header.class_attribute.numValues())

    @property
    def _nominal(self) -> PooledPredictions:
        if not self._pooled.labels:
            name = self.header.class_attribute.name()
            raise DataError(f"this statistic needs a nominal class, but {name!r} is numeric")
        return self._pooled

    def _of(self, name: str, label: Label) -> float:
        return float(self._nominal.per_class[name][label_position(self.header, label)])

    def _weighted(self, name: str) -> float:
        return self._nominal.average(self._nominal.per_class[name])

    def has_priors(self) -> bool:
        """Tell whether the training data is known, as the relative errors and entropies need."""
        return self._pooled.has_priors

    def numInstances(self) -> float:
        """Return the weight of the rows that have a class."""
        return self._pooled.total

    def missingClass(self) -> float:
        """Return the weight of the rows that have no class, which every statistic leaves out."""
        return self._pooled.missing_class

    def correct(self) -> float:
        """Return the weight predicted rightly."""
        return float(self._nominal.per_class["tp"].sum())

    def incorrect(self) -> float:
        """Return the weight predicted wrongly."""
        return float(self._nominal.per_class["fn"].sum())

    def unclassified(self) -> float:
        """Return the weight of the rows with no prediction."""
        return self._pooled.unclassified

    def pctCorrect(self) -> float:
        """Return the percentage predicted rightly."""
        return share(100 * self.correct(), self.numInstances())

    def pctIncorrect(self) -> float:
        """Return the percentage predicted wrongly."""
        return share(100 * self.incorrect(), self.numInstances())

    def pctUnclassified(self) -> float:
        """Return the percentage with no prediction."""
        return share(100 * self.unclassified(), self.numInstances())

    def errorRate(self) -> float:
        """Return the share predicted wrongly; the mean cost if there are costs; the RMSE of a number."""
        if not self._pooled.labels:
            return self.rootMeanSquaredError()
        return share(self.incorrect(), self.numInstances()) if self.costs is None else self.avgCost()

    def confusionMatrix(self) -> Floats:
        """Return the weights of the classified rows, as actual × predicted."""
        actual, predicted, weights = self.confusions()
        matrix = np.zeros((self._nominal.labels,) * 2)
        matrix[actual, predicted] = weights
        return matrix

    def confusions(self) -> Confusions:
        """Return the cells of the confusion matrix that are not 0, which is cheap with many labels too."""
        return self._nominal.confusions

    def kappa(self) -> float:
        """Return Cohen's kappa."""
        return self._nominal.kappa

    def totalCost(self) -> float:
        """Return the cost of the predictions; without a cost matrix, 0."""
        return 0.0 if self.costs is None else self._nominal.cost(self.costs)

    def avgCost(self) -> float:
        """Return the cost per unit of weight."""
        return share(self.totalCost(), self.numInstances())

    def correlationCoefficient(self) -> float:
        """Return the correlation of a numeric class with its predictions."""
        if self._pooled.labels:
            raise DataError("the correlation coefficient needs a numeric class")
        return self._pooled.correlation

    def meanAbsoluteError(self) -> float:
        """Return the mean absolute error of the probabilities, or of a numeric prediction."""
        return self._pooled.errors[0]

    def rootMeanSquaredError(self) -> float:
        """Return the root mean squared error of the probabilities, or of a numeric prediction."""
        return self._pooled.errors[1]

    def meanPriorAbsoluteError(self) -> float:
        """Return ZeroR's mean absolute error."""
        return self._pooled.prior_errors[0]

    def rootMeanPriorSquaredError(self) -> float:
        """Return ZeroR's root mean squared error."""
        return self._pooled.prior_errors[1]

    def relativeAbsoluteError(self) -> float:
        """Return the mean absolute error as a percentage of ZeroR's."""
        return share(100 * self.meanAbsoluteError(), self.meanPriorAbsoluteError())

    def rootRelativeSquaredError(self) -> float:
        """Return the root mean squared error as a percentage of ZeroR's."""
        return share(100 * self.rootMeanSquaredError(), self.rootMeanPriorSquaredError())

    def SFPriorEntropy(self) -> float:
        """Return the bits needed to encode the classes, given ZeroR's distribution."""
        return self._nominal.information[0]

    def SFSchemeEntropy(self) -> float:
        """Return the bits needed to encode the classes, given the predicted distributions."""
        return self._nominal.information[1]

    def SFEntropyGain(self) -> float:
        """Return the bits saved over ZeroR."""
        return self.SFPriorEntropy() - self.SFSchemeEntropy()

    def SFMeanPriorEntropy(self) -> float:
        """Return ZeroR's bits per row."""
        return share(self.SFPriorEntropy(), self.numInstances())

    def SFMeanSchemeEntropy(self) -> float:
        """Return the bits per classified row: the log loss, in base 2."""
        return share(self.SFSchemeEntropy(), self._pooled.classified)

    def SFMeanEntropyGain(self) -> float:
        """Return the bits saved per classified row."""
        return share(self.SFEntropyGain(), self._pooled.classified)

    def KBInformation(self) -> float:
        """Return Kononenko and Bratko's information score, in bits."""
        return self._nominal.information[2]

    def KBMeanInformation(self) -> float:
        """Return the information score per classified row."""
        return share(self.KBInformation(), self._pooled.classified)

    def KBRelativeInformation(self) -> float:
        """Return the information score as a percentage of the prior entropy."""
        return share(100 * self.KBMeanInformation(), self.SFMeanPriorEntropy())

    def coverageOfTestCasesByPredictedRegions(self) -> float:
        """Return the percentage of rows whose class is among the likeliest labels that add up to 0.95."""
        return share(100 * self._nominal.regions[0], self.numInstances())

    def sizeOfPredictedRegions(self) -> float:
        """Return the mean number of those labels, as a percentage of all labels."""
        return share(100 * self._nominal.regions[1], self.numInstances())

    def numTruePositives(self, label: Label) -> float:
        """Return the weight of this label's rows that were given it."""
        return self._of("tp", label)

    def numFalsePositives(self, label: Label) -> float:
        """Return the weight of other rows that were given this label."""
        return self._of("fp", label)

    def numTrueNegatives(self, label: Label) -> float:
        """Return the weight of other rows that were not given this label."""
        return self._of("tn", label)

    def numFalseNegatives(self, label: Label) -> float:
        """Return the weight of this label's rows that were given another."""
        return self._of("fn", label)

    def truePositiveRate(self, label: Label) -> float:
        """Return TP / (TP + FN)."""
        return self._of("tp_rate", label)

    def falsePositiveRate(self, label: Label) -> float:
        """Return FP / (FP + TN)."""
        return self._of("fp_rate", label)

    def trueNegativeRate(self, label: Label) -> float:
        """Return TN / (FP + TN)."""
        return self._of("tn_rate", label)

    def falseNegativeRate(self, label: Label) -> float:
        """Return FN / (TP + FN)."""
        return self._of("fn_rate", label)

    def precision(self, label: Label) -> float:
        """Return TP / (TP + FP)."""
        return self._of("precision", label)

    recall = truePositiveRate

    def fMeasure(self, label: Label) -> float:
        """Return the harmonic mean of precision and recall."""
        return self._of("f_measure", label)

    def matthewsCorrelationCoefficient(self, label: Label) -> float:
        """Return the correlation between having this label and being given it."""
        return self._of("mcc", label)

    def areaUnderROC(self, label: Label) -> float:
        """Return the chance that a row of this label outranks another row. Folds are pooled."""
        return float(self._nominal.areas[0, label_position(self.header, label)])

    def areaUnderPRC(self, label: Label) -> float:
        """Return the average precision of this label. Folds are pooled."""
        return float(self._nominal.areas[1, label_position(self.header, label)])

    def weightedTruePositiveRate(self) -> float:
        """Return the true positive rate, averaged over the labels by their weight."""
        return self._weighted("tp_rate")

    def weightedFalsePositiveRate(self) -> float:
        """Return the false positive rate, averaged over the labels by their weight."""
        return self._weighted("fp_rate")

    def weightedTrueNegativeRate(self) -> float:
        """Return the true negative rate, averaged over the labels by their weight."""
        return self._weighted("tn_rate")

    def weightedFalseNegativeRate(self) -> float:
        """Return the false negative rate, averaged over the labels by their weight."""
        return self._weighted("fn_rate")

    def weightedPrecision(self) -> float:
        """Return the precision, averaged over the labels by their weight."""
        return self._weighted("precision")

    weightedRecall = weightedTruePositiveRate

    def weightedFMeasure(self) -> float:
        """Return the F-measure, averaged over the labels by their weight."""
        return self._weighted("f_measure")

    def weightedMatthewsCorrelation(self) -> float:
        """Return the Matthews correlation, averaged over the labels by their weight."""
        return self._weighted("mcc")

    def weightedAreaUnderROC(self) -> float:
        """Return the ROC area, averaged over the labels by their weight."""
        return self._nominal.average(self._nominal.areas[0])

    def weightedAreaUnderPRC(self) -> float:
        """Return the average precision, averaged over the labels by their weight."""
        return self._nominal.average(self._nominal.areas[1])

    def unweightedMacroFmeasure(self) -> float:
        """Return the plain mean F-measure of the labels that have classified rows."""
        measures = self._nominal.per_class["f_measure"][self._nominal.class_weights > 0]
        return share(measures.sum(), len(measures))

    def unweightedMicroFmeasure(self) -> float:
        """Return the F-measure of the counts summed over the labels."""
        return share(self.correct(), self._pooled.classified)

    def margin_distribution(self) -> tuple[Floats, Floats]:
        """Return margins from −1 to 1 in steps of 0.004, and the percentage of the weight up to each."""
        counts = self._nominal.summed(lambda rows: rows.margin_counts(500))
        return np.arange(501) / 250 - 1, ratio(100 * counts.cumsum(), self.numInstances())

    def roc_curve(self, label: Label = 0) -> Curve:
        """Return the false positive rates, the true positive rates and their thresholds."""
        return self._nominal.ranked(label_position(self.header, label)).roc()

    def precision_recall_curve(self, label: Label = 0) -> Curve:
        """Return the recalls, the precisions and their thresholds."""
        return self._nominal.ranked(label_position(self.header, label)).precision_recall()

    def threshold_curve(self, label: Label = 0) -> Instances:
        """Return Weka's table of counts and rates at each threshold."""
        return self._nominal.ranked(label_position(self.header, label)).table()

    def calibration_curve(self, label: Label = 0, bins: int = 10) -> calibration.Calibration:
        """Compare the predicted probabilities of a ``label`` with how often they came true.

        The rows are grouped into ``bins`` by probability. The result has each bin's mean probability, the
        share of it that has the label, and its weight.
        """
        rows, position = self._nominal.all_rows, label_position(self.header, label)
        return calibration.calibration(
            rows.distributions[:, position], rows.actual == position, rows.weights, bins
        )

    def lift_curve(self, label: Label = 0) -> Curve:
        """Return shares of the rows, taken from the likeliest on; the lift of each; and their thresholds.

        The lift says how many times more common the label is in that share than in all rows.
        """
        return self._nominal.ranked(label_position(self.header, label)).lift()

    def brier_score(self, label: Label | None = None) -> float:
        """Return the mean of (probability − outcome)², where the outcome is 1 for a row with the label.

        Without a label, this is the score of either of two labels, or the sum of the scores of more.
        """
        if label is None:
            labels = self._nominal.labels
            return self.rootMeanSquaredError() ** 2 * (labels if labels > 2 else 1)
        scores, is_positive, weights = self._nominal.all_rows.of_label(label_position(self.header, label))
        return share(float(weights @ np.square(scores - is_positive)), weights.sum())

    def calibration_slope(self, label: Label = 1) -> float:
        """Return the factor that the label's log odds should have had. Below 1, they were too extreme."""
        return calibration.calibration_slope(
            *self._nominal.all_rows.of_label(label_position(self.header, label))
        )

    def calibration_intercept(self, label: Label = 1) -> float:
        """Return what should have been added to the label's log odds. Below 0, they were too high."""
        return calibration.calibration_intercept(
            *self._nominal.all_rows.of_label(label_position(self.header, label))
        )

    def roc_interval(self, label: Label = 1, level: float = 0.95) -> tuple[float, float]:
        """Return the lower and upper confidence limit of the label's ROC area, by DeLong's method.

        ``level`` is the confidence level: 0.95 gives a 95% interval.
        """
        from statistics import NormalDist

        if not 0 < level < 1:
            raise OptionError(f"level must lie between 0 and 1, not {level}")
        error = self._nominal.roc_standard_error(label_position(self.header, label), self._groups)
        if math.isnan(error):
            return math.nan, math.nan
        area, margin = self.areaUnderROC(label), NormalDist().inv_cdf((1 + level) / 2) * error
        return max(area - margin, 0.0), min(area + margin, 1.0)
