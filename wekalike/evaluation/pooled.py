"""The arithmetic behind the statistics: sums over the predictions of all folds, each done once.

With n rows and K labels, only the n × K probabilities are large. No statistic builds a K × K confusion
matrix, and those that need a copy of the probabilities make it a block of rows at a time.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wekalike.evaluation.curves import RankedScores, ratio
from wekalike.evaluation.predictions import Predictions
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.parallel.threads import map_threads, row_blocks

# The least probability that the entropies take, so that a confident mistake stays finite.
_LEAST_PROBABILITY = 5e-324
# A predicted region holds the likeliest labels until their probabilities add up to this.
_REGION_LEVEL = 0.95
_BLOCK_CELLS = 500_000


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

    ``actual``, ``predicted`` and ``weights`` have shape (n,), and ``distributions`` (n, K) or (n, 1).
    """

    def __init__(self, batches: Sequence[Predictions], labels: int):
        self.labels = labels
        width = labels or 1
        empty = np.empty(0)
        batches = batches or [Predictions(empty, empty, np.empty((0, width)), empty, np.arange(0), None)]
        self.has_priors = all(batch.prior is not None for batch in batches)
        self._priors = np.array([np.full(width, math.nan) if b.prior is None else b.prior for b in batches])
        columns = [
            np.concatenate(parts) if len(parts) > 1 else parts[0]
            for parts in zip(*(batch[:4] for batch in batches), strict=True)
        ]
        columns.append(np.repeat(np.arange(len(batches)), [len(batch.actual) for batch in batches]))
        self._batches = batches
        self._known = known = ~np.isnan(columns[0])
        self.missing_class = float(columns[1][~known].sum())
        if not known.all():
            columns = [column[known] for column in columns]
        self.actual, self.weights, self.distributions, self.predicted, self._batch = columns
        self.total = float(self.weights.sum())
        abstained = np.isnan(self.predicted)
        self.unclassified = float(self.weights[abstained].sum())
        self.classified = self.total - self.unclassified
        self._answered = ~abstained if abstained.any() else slice(None)

    def _sum(self, values: Floats) -> float:
        """Return the weighted sum over the classified rows."""
        return float((self.weights[self._answered] * values[self._answered]).sum())

    @cached_property
    def codes(self) -> Ints:
        """The actual labels' positions."""
        return self.actual.astype(np.intp)

    def _per_row(self, measure: Callable[[slice], Floats]) -> Floats:
        """Join what ``measure`` gives for each block of rows, along its last axis."""
        blocks = row_blocks(len(self.actual), self.distributions.shape[1], _BLOCK_CELLS)
        return np.concatenate([measure(rows) for rows in blocks], axis=-1)

    @cached_property
    def confusions(self) -> Confusions:
        """The confusion matrix of the classified rows, in sparse form."""
        cells = self.codes[self._answered] * self.labels + self.predicted[self._answered].astype(np.intp)
        weights = self.weights[self._answered]
        if self.labels**2 <= len(cells):  # Counting is quicker than sorting, and here takes no more room.
            distinct, positions = np.arange(self.labels**2), cells
        else:
            distinct, positions = np.unique(cells, return_inverse=True)
        totals = np.bincount(positions, weights, len(distinct)).astype(float)
        actual, predicted = np.divmod(distinct[totals > 0], self.labels)
        return Confusions(actual, predicted, totals[totals > 0])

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
        abstained = self._by_label(self.codes, self.weights * np.isnan(self.predicted))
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

    @cached_property
    def _unequal_weights(self) -> Floats | None:
        return None if (self.weights == 1).all() else self.weights

    def ranked(self, label: int) -> RankedScores:
        """Return the rows ranked by one label's probability."""
        return RankedScores(self.distributions[:, label], self.actual == label, self._unequal_weights)

    @cached_property
    def areas(self) -> Floats:
        """The ROC areas and, below them, the precision-recall areas."""

        def of_group(labels: slice) -> list[tuple[float, float]]:
            return [self.ranked(label).areas() for label in present[labels].tolist()]

        present = np.flatnonzero(self._by_label(self.codes, self.weights))
        areas = np.full((2, self.labels), math.nan)
        if len(present):
            groups = map_threads(of_group, row_blocks(len(present), len(self.actual), 50_000))
            areas[:, present] = np.concatenate(groups).T
        return areas

    def of_label(self, label: int) -> tuple[Floats, Bools, Floats]:
        """Return the classified rows' probabilities of a label, whether they have it, and their weights."""
        rows = self._answered
        return self.distributions[rows, label], self.actual[rows] == label, self.weights[rows]

    def roc_standard_error(self, label: int, groups: Ints | None) -> float:
        """Return DeLong's standard error of the ROC area. ``groups`` has a code for each row of the data.

        A row's influence on the area is (placement − area) / W, where W is the weight of the rows of its
        kind. The variance is the sum of the squared influences. Rows that are not independent, because they
        share a group or are one row in several runs, have their influences added before squaring.
        """
        is_positive, ranked = self.actual == label, self.ranked(label)
        runs = max(1, *(batch.run for batch in self._batches))
        totals = np.where(is_positive, self.weights @ is_positive, self.weights @ ~is_positive)
        if is_positive.all() or not is_positive.any() or totals.min() <= runs:
            return math.nan
        deviations = ranked.placements(self.distributions[:, label], is_positive) - ranked.areas()[0]
        influences = deviations / np.sqrt(totals * (totals - runs))  # with the usual divisor n − 1
        if groups is None and runs == 1:
            return math.sqrt(self.weights @ influences**2)
        rows = np.concatenate([batch.rows for batch in self._batches])[self._known]
        if groups is not None:
            return float(np.linalg.norm(np.bincount(groups[rows], self.weights * influences)))
        # A weight counts as so many independent rows, so it is not squared.
        return float(np.linalg.norm(np.bincount(rows, np.sqrt(self.weights) * influences)))

    def _errors(self, said: Callable[[slice], Floats]) -> tuple[float, float]:
        """Sum the absolute and squared errors, each a mean over the labels.

        ``said`` gives a copy of some rows' distributions.
        """

        def of_block(rows: slice) -> Floats:
            errors = said(rows)
            if self.labels:
                errors[np.arange(len(errors)), self.codes[rows]] -= 1
            else:
                errors -= self.actual[rows, None]
            np.abs(errors, out=errors)
            return np.array([np.einsum("ij->i", errors), np.einsum("ij,ij->i", errors, errors)])

        absolute, squared = self._per_row(of_block)
        width = self.labels or 1
        return self._sum(absolute) / width, self._sum(squared) / width

    @cached_property
    def errors(self) -> tuple[float, float]:
        """The mean absolute error and the root mean squared error."""
        absolute, squared = self._errors(lambda rows: self.distributions[rows].copy())
        return share(absolute, self.classified), math.sqrt(share(squared, self.classified))

    @cached_property
    def prior_errors(self) -> tuple[float, float]:
        """The same errors for the priors. As in Weka, they are spread over unclassified rows too."""
        absolute, squared = self._errors(lambda rows: self._priors.take(self._batch[rows], axis=0))
        return share(absolute, self.total), math.sqrt(share(squared, self.total))

    @cached_property
    def information(self) -> tuple[float, float, float]:
        """The bits needed for the classes under the priors, and under the scheme; and the K&B score."""
        prior = self._priors[self._batch, self.codes]
        said = np.maximum(self.distributions[np.arange(len(prior)), self.codes], _LEAST_PROBABILITY)
        prior_bits, bits = -np.log2(prior), -np.log2(said)
        gained = prior_bits - bits
        worse = said < prior
        gained[worse] = np.log2((1 - prior[worse]) / (1 - said[worse]))
        return self._sum(prior_bits), self._sum(bits), self._sum(gained)

    @cached_property
    def regions(self) -> tuple[float, float]:
        """The weight of the rows whose class is in their predicted region, and the sum of relative sizes."""

        def of_block(rows: slice) -> Floats:
            order = self.distributions[rows].argsort(axis=1, kind="stable")[:, ::-1]
            reached = np.take_along_axis(self.distributions[rows], order, axis=1).cumsum(axis=1)
            sizes = 1 + (reached[:, :-1] < _REGION_LEVEL).sum(axis=1)
            class_ranks = (order == self.codes[rows, None]).argmax(axis=1)
            return np.array([class_ranks < sizes, sizes / self.labels])

        covered, relative_sizes = self._per_row(of_block)
        return self._sum(covered), self._sum(relative_sizes)

    def margins(self) -> Floats:
        """Return the lead of each row's own class's probability over the best of the others."""

        def of_block(rows: slice) -> Floats:
            others = self.distributions[rows].copy()
            own = np.arange(len(others)), self.codes[rows]
            others[own] = 0
            margins: Floats = self.distributions[rows][own] - others.max(axis=1)
            return margins

        return self._per_row(of_block)

    @cached_property
    def correlation(self) -> float:
        """Pearson's correlation of a numeric class with its predictions; 0 if either is constant."""
        if not self.classified:
            return math.nan
        # Measuring from one of the values first makes a constant column exactly 0.
        actual, predicted = (part - part[self._answered][0] for part in (self.actual, self.predicted))
        actual, predicted = (part - self._sum(part) / self.classified for part in (actual, predicted))
        spread = math.sqrt(self._sum(actual**2)) * math.sqrt(self._sum(predicted**2))
        return self._sum(actual * predicted) / spread if spread else 0.0
