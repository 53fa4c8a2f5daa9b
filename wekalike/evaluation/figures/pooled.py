"""The arithmetic behind the statistics, over the predictions of all folds. Each part is done once."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wekalike.evaluation.batches import Batch
from wekalike.evaluation.figures.curves import RankedScores, ratio
from wekalike.evaluation.figures.scored_rows import ScoredRows, totals_by_key
from wekalike.evaluation.predictions import Predictions
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import map_threads, row_blocks


def share(top: float, bottom: float) -> float:
    """Divide, giving NaN for a divisor of 0."""
    return float(top / bottom) if bottom else math.nan


class Confusions(NamedTuple):
    """The cells of a confusion matrix that have rows: the positions of their two labels, and their weight."""

    actual: Ints
    predicted: Ints
    weights: Floats


class PooledPredictions:
    """The rows that have a class, from all folds. ``labels`` is K, or 0 for a numeric class.

    Predictions in memory are one block of `ScoredRows`. Those on disk are gone through a block at a time.
    """

    def __init__(self, batches: Sequence[Batch], labels: int):
        self.labels, self._batches = labels, list(batches)
        self.has_priors = bool(batches) and all(batch.prior is not None for batch in batches)
        self._is_in_memory = all(isinstance(batch, Predictions) for batch in batches)
        rows, weighted_rows, self.total, self.unclassified, self.missing_class = self._floats(
            ScoredRows.totals
        )
        self._rows, self._is_weighted = int(rows), weighted_rows > 0
        self.classified = self.total - self.unclassified

    @cached_property
    def all_rows(self) -> ScoredRows:
        """All the rows as one block, for the figures that need them together."""
        return ScoredRows([batch.loaded() for batch in self._batches], self.labels)

    def _blocks(self) -> Iterable[ScoredRows]:
        if self._is_in_memory:
            return [self.all_rows]
        return (ScoredRows([piece], self.labels) for batch in self._batches for piece in batch.pieces())

    def summed(self, measure: Callable[[ScoredRows], Floats]) -> Floats:
        """Add up what ``measure`` gives for each block."""
        return functools.reduce(np.add, map(measure, self._blocks()))

    def _floats(self, measure: Callable[[ScoredRows], Floats]) -> list[float]:
        return list(map(float, self.summed(measure)))

    @cached_property
    def confusions(self) -> Confusions:
        """The confusion matrix of the classified rows, in sparse form."""
        (cells, weights), *others = map(ScoredRows.confusions, self._blocks())
        if others:
            cells, weights = map(np.concatenate, zip((cells, weights), *others, strict=True))
            cells, weights = totals_by_key(cells, weights, self.labels**2)
        return Confusions(cells // self.labels, cells % self.labels, weights)

    def _by_label(self, labels: Ints, weights: Floats) -> Floats:
        return np.bincount(labels, weights, self.labels).astype(float)

    @cached_property
    def class_weights(self) -> Floats:
        """The weight of each label's classified rows."""
        return self._by_label(self.confusions.actual, self.confusions.weights)

    @cached_property
    def kappa(self) -> float:
        """Cohen's kappa: (agreement − agreement by chance) / (1 − agreement by chance)."""
        predicted = self._by_label(self.confusions.predicted, self.confusions.weights)
        total = self.class_weights.sum()
        chance = share(float(predicted @ self.class_weights), total**2)
        return 1.0 if chance >= 1 else (share(self.per_class["tp"].sum(), total) - chance) / (1 - chance)

    def cost(self, costs: Floats) -> float:
        """Return the total cost. A row with no prediction costs the most that its class can."""
        actual, predicted, weights = self.confusions
        abstained = self.summed(ScoredRows.abstained_by_label)
        return float(weights @ costs[actual, predicted] + abstained @ costs.max(axis=1))

    def _counts(self, weights: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Return each label's TP, FN, FP and TN, given a weight for each cell of `confusions`."""
        actual, predicted, _ = self.confusions
        mistakes = weights * (actual != predicted)
        tp = self._by_label(actual, weights - mistakes)
        fn, fp = self._by_label(actual, mistakes), self._by_label(predicted, mistakes)
        return tp, fn, fp, weights.sum() - tp - fn - fp

    @cached_property
    def per_class(self) -> dict[str, Floats]:
        """The counts and rates of each label against the rest."""
        tp, fn, fp, tn = self._counts(self.confusions.weights)
        # TN is a difference, so rounding can leave a trace where it should be 0. Counting cells is exact.
        *_, negative_cells = self._counts(np.ones(len(self.confusions.weights)))
        tn = np.where(negative_cells > 0, np.maximum(tn, 0), 0.0)
        tp_rate, fn_rate, fp_rate, tn_rate, precision, mcc = ratio(
            np.array([tp, fn, fp, tn, tp, tp * tn - fp * fn]),
            np.array(
                [
                    *(tp + fn, tp + fn, fp + tn, fp + tn, tp + fp),
                    np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
                ]
            ),
        )
        both = precision + tp_rate
        return {
            "tp": tp,
            "fn": fn,
            "fp": fp,
            "tn": tn,
            "tp_rate": tp_rate,
            "fn_rate": fn_rate,
            "fp_rate": fp_rate,
            "tn_rate": tn_rate,
            "precision": precision,
            "f_measure": 2 * precision * tp_rate / np.where(both == 0, 1, both),
            "mcc": mcc,
        }

    def average(self, values: Floats) -> float:
        """Return the mean over the labels that have classified rows, weighted by those rows."""
        present = self.class_weights > 0
        return share(float(values[present] @ self.class_weights[present]), self.classified)

    def ranked(self, label: int) -> RankedScores:
        """Return the rows ranked by one label's probability."""
        blocks = ((rows.scores(label), rows.actual == label, rows.weights) for rows in self._blocks())
        return RankedScores(blocks, self._rows, self._is_weighted)

    @cached_property
    def areas(self) -> Floats:
        """The ROC areas and, below them, the precision-recall areas."""

        def of_group(labels: slice) -> list[tuple[float, float]]:
            return [self.ranked(label).areas() for label in present[labels].tolist()]

        present = np.flatnonzero(self.class_weights + self.summed(ScoredRows.abstained_by_label))
        areas = np.full((2, self.labels), math.nan)
        if len(present):
            # Each thread holds a label's scores, so predictions that were too large for memory get only one.
            groups = row_blocks(len(present), self._rows if self._is_in_memory else 0, 50_000)
            areas[:, present] = np.concatenate(map_threads(of_group, groups)).T
        return areas

    def roc_standard_error(self, label: int, groups: Ints | None) -> float:
        """Return DeLong's standard error of the ROC area. ``groups`` has a code for each row of the data.

        A row's influence on the area is (placement − area) / W, where W is the weight of the rows of its
        kind. The variance is the sum of the squared influences. Rows that are not independent, because they
        share a group or are one row in several runs, have their influences added before squaring.
        """
        rows, ranked = self.all_rows, self.ranked(label)
        is_positive, weights = rows.actual == label, rows.weights
        runs = max([1, *(batch.run for batch in self._batches)])
        totals = np.where(is_positive, weights @ is_positive, weights @ ~is_positive)
        if is_positive.all() or not is_positive.any() or totals.min() <= runs:
            return math.nan
        deviations = ranked.placements(rows.scores(label), is_positive) - ranked.areas()[0]
        influences = deviations / np.sqrt(totals * (totals - runs))  # with the usual divisor n − 1
        if groups is None and runs == 1:
            return math.sqrt(weights @ influences**2)
        if groups is not None:
            return float(np.linalg.norm(np.bincount(groups[rows.file_rows()], weights * influences)))
        # A weight counts as so many independent rows, so it is not squared.
        return float(np.linalg.norm(np.bincount(rows.file_rows(), np.sqrt(weights) * influences)))

    @cached_property
    def errors(self) -> tuple[float, float]:
        """The mean absolute error and the root mean squared error."""
        absolute, squared = self._floats(ScoredRows.errors)
        return share(absolute, self.classified), math.sqrt(share(squared, self.classified))

    @cached_property
    def prior_errors(self) -> tuple[float, float]:
        """The same errors for the priors. As in Weka, they are spread over unclassified rows too."""
        absolute, squared = self._floats(ScoredRows.prior_errors)
        return share(absolute, self.total), math.sqrt(share(squared, self.total))

    @cached_property
    def information(self) -> list[float]:
        """The bits needed for the classes under the priors, and under the scheme; and the K&B score."""
        return self._floats(ScoredRows.information)

    @cached_property
    def regions(self) -> list[float]:
        """The weight of the rows whose class is in their predicted region, and the sum of relative sizes."""
        return self._floats(ScoredRows.regions)

    @cached_property
    def correlation(self) -> float:
        """Pearson's correlation of a numeric class with its predictions; 0 if either is constant."""
        if not self.classified:
            return math.nan
        # Finding the means from one of the rows makes them exact for a constant column.
        answered = ((rows.actual[rows.answered], rows.predicted[rows.answered]) for rows in self._blocks())
        first = next(np.array([actual[0], predicted[0]]) for actual, predicted in answered if len(actual))
        means = first + self.summed(lambda rows: rows.moments(*first))[:2] / self.classified
        _, _, x_squares, y_squares, products = self._floats(lambda rows: rows.moments(*means))
        spread = math.sqrt(x_squares) * math.sqrt(y_squares)
        return products / spread if spread else 0.0
