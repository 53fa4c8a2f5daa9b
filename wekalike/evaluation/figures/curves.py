"""How well the probabilities of one label rank its rows above the others."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Bools, Floats
from wekalike.runtime.parallel.threads import row_blocks


class Curve(NamedTuple):
    """Points, and the threshold that gives each. A row is called positive from the threshold up."""

    x: Floats
    y: Floats
    thresholds: Floats


def ratio(top: Floats, bottom: Floats | float) -> Floats:
    """Divide, giving NaN where the divisor is 0."""
    return top / np.where(bottom == 0, math.nan, bottom)


class _Scores:
    """Some rows' ``scores``, which are sorted in place. ``weights`` is None when all are 1."""

    def __init__(self, scores: Floats, weights: Floats | None):
        self.scores, self.weights = scores, weights
        self._from: Floats | None = None
        if weights is None:
            scores.sort()
        else:
            order = scores.argsort()
            scores[:], weights[:] = scores[order], weights[order]
            self._from = np.zeros(len(scores) + 1)
            weights[::-1].cumsum(out=self._from[-2::-1])
        self.total = float(len(scores) if self._from is None else self._from[0])

    def weight_from(self, thresholds: Floats, side: Literal["left", "right"] = "left") -> Floats:
        """Return the weight at or above each threshold; with "right", strictly above."""
        places = self.scores.searchsorted(thresholds, side)
        return np.subtract(self.total, places, dtype=float) if self._from is None else self._from[places]


class RankedScores:
    """The scores of one label's rows, and of all other rows.

    Each of the ``blocks`` has some rows' scores, whether they have the label, and their weights. They hold
    ``rows`` in all. Unless ``is_weighted``, the weights are all 1, and sorting is far faster.
    """

    def __init__(self, blocks: Iterable[tuple[Floats, Bools, Floats]], rows: int, is_weighted: bool):
        # The label's rows fill these from the front and the others from the back, so nothing is held twice.
        scores, weights = np.empty(rows), np.empty(rows * is_weighted)
        front, back = 0, rows
        for block_scores, is_positive, block_weights in blocks:
            positives = slice(front, front + int(np.count_nonzero(is_positive)))
            negatives = slice(back - len(is_positive) + positives.stop - front, back)
            for places, chosen in ((positives, is_positive), (negatives, ~is_positive)):
                scores[places] = block_scores.compress(chosen)
                if is_weighted:
                    weights[places] = block_weights.compress(chosen)
            front, back = positives.stop, negatives.start
        self._positives = _Scores(scores[:front], weights[:front] if is_weighted else None)
        self._negatives = _Scores(scores[back:], weights[back:] if is_weighted else None)

    def areas(self) -> tuple[float, float]:
        """Return the ROC area, in which ties count half, and the average precision."""
        positives, negatives = self._positives, self._negatives
        if not positives.total:
            return math.nan, math.nan
        outranked_sum = precision_sum = 0.0
        for rows in row_blocks(len(positives.scores), 1):
            scores = positives.scores[rows]
            weights = 1.0 if positives.weights is None else positives.weights[rows]
            true, false = positives.weight_from(scores), negatives.weight_from(scores)
            precision = np.divide(true, true + false, out=np.zeros(len(true)), where=true > 0)
            outranked = negatives.total - (false + negatives.weight_from(scores, "right")) / 2
            precision_sum += float((weights * precision).sum())
            outranked_sum += float((weights * outranked).sum())
        roc = outranked_sum / (positives.total * negatives.total) if negatives.total else math.nan
        return roc, precision_sum / positives.total

    def placements(self, scores: Floats, is_positive: Bools) -> Floats:
        """Return, for each row, the share of the rows of the other kind that it is ranked rightly against.

        Ties count half. Over the rows of either kind, the mean is the ROC area.
        """

        def share_above(others: _Scores) -> Floats:
            return (others.weight_from(scores) + others.weight_from(scores, "right")) / (2 * others.total)

        return np.where(is_positive, 1 - share_above(self._negatives), share_above(self._positives))

    def _counts(self) -> tuple[Floats, Floats, Floats]:
        """Return each distinct score, rising, then one just above all; and the true and false positives."""
        distinct = np.union1d(self._positives.scores, self._negatives.scores)
        thresholds = np.append(distinct, distinct[-1:] + 1e-5)
        return thresholds, self._positives.weight_from(thresholds), self._negatives.weight_from(thresholds)

    def roc(self) -> Curve:
        """Return the false and true positive rates, from (0, 0) to (1, 1)."""
        thresholds, true, false = (values[::-1] for values in self._counts())
        return Curve(ratio(false, self._negatives.total), ratio(true, self._positives.total), thresholds)

    def precision_recall(self) -> Curve:
        """Return recall, rising, and precision."""
        thresholds, true, false = (values[-2::-1] for values in self._counts())
        return Curve(ratio(true, self._positives.total), ratio(true, true + false), thresholds)

    def lift(self) -> Curve:
        """Return the share of the rows that is called positive, rising, and their precision over chance."""
        thresholds, true, false = (values[-2::-1] for values in self._counts())
        total = self._positives.total + self._negatives.total
        return Curve(
            ratio(true + false, total),
            ratio(total * true, (true + false) * self._positives.total),
            thresholds,
        )

    def table(self) -> Instances:
        """Return the table that Weka writes to a threshold file."""
        thresholds, true, false = self._counts()
        positives, negatives = self._positives.total, self._negatives.total
        called = true + false
        precision, recall = ratio(true, called), ratio(true, positives)
        share = ratio(called, positives + negatives)
        by_chance = share * positives
        columns = {
            "True Positives": true,
            "False Negatives": positives - true,
            "False Positives": false,
            "True Negatives": negatives - false,
            "False Positive Rate": ratio(false, negatives),
            "True Positive Rate": recall,
            "Precision": precision,
            "Recall": recall,
            "Fallout": ratio(false, called),
            "FMeasure": ratio(2 * precision * recall, precision + recall),
            "Sample Size": share,
            "Lift": ratio(true, np.where(by_chance < 1, 0, by_chance)),
            "Threshold": thresholds,
        }
        cells = np.column_stack(list(columns.values()))
        return Instances.from_numpy(cells, map(Attribute, columns), name="ThresholdCurve")
