"""What follows from predicting a label whenever its probability reaches a threshold."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from wekalike.evaluation.evaluation import Evaluation
from wekalike.evaluation.figures.statistics import Label, label_position
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import DataError


class AtThreshold(NamedTuple):
    """The weighted counts at one threshold, their rates, and the total cost of the mistakes."""

    threshold: float
    true_positives: float
    false_negatives: float
    false_positives: float
    true_negatives: float
    precision: float
    recall: float
    cost: float


class Thresholds:
    """One ``label`` of an evaluation against the rest, at every threshold.

    A miss is a row with the label whose probability is below the threshold. A false alarm is any other row
    whose probability reaches it. The methods take the cost of each.

    >>> from wekalike import workflow
    >>> result = workflow.train("NaiveBayes", "datasets/credit-g.arff")
    >>> half = Thresholds(result.evaluation, "bad").at(0.5, miss=5, false_alarm=1)
    >>> half.false_negatives, half.false_positives, half.cost
    (151.0, 95.0, 850.0)
    """

    def __init__(self, evaluation: Evaluation, label: Label):
        self.label = evaluation.header.class_attribute.labels[label_position(evaluation.header, label)]
        curve = evaluation.threshold_curve(label)
        if not len(curve):
            raise DataError("a threshold needs tested rows whose class is known")
        self._columns = {name: curve.store.column(at) for at, name in enumerate(curve.header.names)}
        # Every distinct probability, rising, and then a value above them all.
        self.thresholds: Floats = self._columns["Threshold"]

    def costs(self, miss: float = 1, false_alarm: float = 1) -> Floats:
        """Return the total cost at each threshold, given that of a ``miss`` and a ``false_alarm``."""
        return miss * self._columns["False Negatives"] + false_alarm * self._columns["False Positives"]

    def places(self, thresholds: Floats) -> Ints:
        """Return, for any thresholds, the positions in ``thresholds`` that have the same counts."""
        return np.minimum(self.thresholds.searchsorted(thresholds), len(self.thresholds) - 1)

    def at(self, threshold: float, miss: float = 1, false_alarm: float = 1) -> AtThreshold:
        """Return the counts and the cost at one threshold.

        ``miss`` and ``false_alarm`` are the costs of one mistake of each kind.
        """
        place = self.places(np.array([threshold]))[0]
        names = (
            "True Positives",
            "False Negatives",
            "False Positives",
            "True Negatives",
            "Precision",
            "Recall",
        )
        figures = [float(self._columns[name][place]) for name in names]
        return AtThreshold._make([threshold, *figures, miss * figures[1] + false_alarm * figures[2]])

    def cheapest(self, miss: float = 1, false_alarm: float = 1) -> AtThreshold:
        """Return the threshold of least cost. It is chosen on the tested rows, so that cost is too good.

        ``miss`` and ``false_alarm`` are as for `at`.
        """
        return self.at(float(self.thresholds[self.costs(miss, false_alarm).argmin()]), miss, false_alarm)
