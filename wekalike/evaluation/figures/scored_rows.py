"""Sums over a block of predictions. Those of several blocks add up to the sums of all their rows.

With n rows and K labels, only the n × K probabilities are large. Sums that need a copy of them make it a few
rows at a time, and none builds a K × K confusion matrix.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from wekalike.evaluation.predictions import Predictions
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.parallel.threads import row_blocks

# The least probability that the entropies take, so that a confident mistake stays finite.
_LEAST_PROBABILITY = 5e-324
# A predicted region holds the likeliest labels until their probabilities add up to this.
_REGION_LEVEL = 0.95
_COPIED_CELLS = 500_000


def totals_by_key(keys: Ints, weights: Floats, limit: int) -> tuple[Ints, Floats]:
    """Return the keys that have any weight, rising, and their total weights. All keys are below ``limit``."""
    if limit <= len(keys):  # Counting is quicker than sorting, and here takes no more room.
        distinct, positions = np.arange(limit), keys
    else:
        distinct, positions = np.unique(keys, return_inverse=True)
    totals = np.bincount(positions, weights, len(distinct)).astype(float)
    return distinct[totals > 0], totals[totals > 0]


class ScoredRows:
    """The rows of some ``batches`` that have a class. ``labels`` is K, or 0 for a numeric class.

    ``actual``, ``predicted`` and ``weights`` have shape (n,), and ``distributions`` (n, K) or (n, 1).
    """

    def __init__(self, batches: Sequence[Predictions], labels: int):
        self.labels = labels
        empty = np.empty(0)
        self._batches = batches or [
            Predictions(empty, empty, np.empty((0, labels or 1)), empty, np.arange(0), None)
        ]
        actual, weights = self._joined("actual"), self._joined("weights")
        is_unknown = np.isnan(actual)
        self.missing_class = float(weights[is_unknown].sum())
        self._known = ~is_unknown if is_unknown.any() else slice(None)
        self.actual: Floats = actual[self._known]
        self.weights: Floats = weights[self._known]
        self.predicted: Floats = self._joined("predicted")[self._known]
        self._abstained = np.isnan(self.predicted)
        self.answered = ~self._abstained if self._abstained.any() else slice(None)

    def _joined(self, field: str) -> Any:
        parts = [getattr(batch, field) for batch in self._batches]
        return np.concatenate(parts) if len(parts) > 1 else parts[0]

    @cached_property
    def _all_distributions(self) -> Floats:
        distributions: Floats = self._joined("distributions")
        return distributions

    @cached_property
    def distributions(self) -> Floats:
        """The probabilities, or the numeric predictions."""
        return self._all_distributions[self._known]

    def scores(self, label: int) -> Floats:
        """Return one label's probabilities, without reading those of the others."""
        return self._all_distributions[:, label][self._known]

    @cached_property
    def codes(self) -> Ints:
        """The actual labels' positions."""
        return self.actual.astype(np.intp)

    def file_rows(self) -> Ints:
        """Return each row's position in the file."""
        rows: Ints = self._joined("rows")[self._known]
        return rows

    @cached_property
    def _priors(self) -> tuple[Floats, Ints]:
        """The batches' priors, and which of them is each row's."""
        unknown = np.full(self.labels or 1, math.nan)
        priors = np.array([unknown if batch.prior is None else batch.prior for batch in self._batches])
        sizes = [len(batch.actual) for batch in self._batches]
        return priors, np.repeat(np.arange(len(sizes)), sizes)[self._known]

    def of_label(self, label: int) -> tuple[Floats, Bools, Floats]:
        """Return the classified rows' probabilities of a label, whether they have it, and their weights."""
        rows = self.answered
        return self.scores(label)[rows], self.actual[rows] == label, self.weights[rows]

    def sums(self, *columns: Floats) -> Floats:
        """Return each column's weighted sum over the classified rows."""
        weights = self.weights[self.answered]
        return np.array([(weights * values[self.answered]).sum() for values in columns])

    def _per_row(self, measure: Callable[[slice], Floats]) -> Floats:
        """Join what ``measure`` gives for a few rows at a time, along its last axis."""
        blocks = row_blocks(len(self.actual), self.labels or 1, _COPIED_CELLS)
        return np.concatenate([measure(rows) for rows in blocks], axis=-1)

    def totals(self) -> Floats:
        """Return the number of rows and of their weights that are not 1, and three weights.

        Those are the weights of the rows, of the rows with no prediction, and of the rows with no class.
        """
        counts = len(self.weights), np.count_nonzero(self.weights != 1)
        return np.array(
            [*counts, self.weights.sum(), self.weights[self._abstained].sum(), self.missing_class]
        )

    def confusions(self) -> tuple[Ints, Floats]:
        """Return the cells of the confusion matrix that have rows, as actual · K + predicted, and weights."""
        cells = self.codes[self.answered] * self.labels + self.predicted[self.answered].astype(np.intp)
        return totals_by_key(cells, self.weights[self.answered], self.labels**2)

    def abstained_by_label(self) -> Floats:
        """Return the weight of each label's rows that have no prediction."""
        return np.bincount(self.codes[self._abstained], self.weights[self._abstained], self.labels).astype(
            float
        )

    def errors(self) -> Floats:
        """Return the sums of the absolute and of the squared errors, each a mean over the labels."""
        return self._errors(lambda rows: self.distributions[rows].copy())

    def prior_errors(self) -> Floats:
        """Return the same sums for the priors."""
        priors, of_row = self._priors
        return self._errors(lambda rows: priors.take(of_row[rows], axis=0))

    def _errors(self, said: Callable[[slice], Floats]) -> Floats:
        """``said`` gives a copy of some rows' distributions."""

        def of_block(rows: slice) -> Floats:
            errors = said(rows)
            if self.labels:
                errors[np.arange(len(errors)), self.codes[rows]] -= 1
            else:
                errors -= self.actual[rows, None]
            np.abs(errors, out=errors)
            return np.array([np.einsum("ij->i", errors), np.einsum("ij,ij->i", errors, errors)])

        return self.sums(*self._per_row(of_block)) / (self.labels or 1)

    def information(self) -> Floats:
        """Return the bits that the classes need under the priors and under the scheme, and the K&B score."""
        priors, of_row = self._priors
        prior = priors[of_row, self.codes]
        said = np.maximum(self.distributions[np.arange(len(prior)), self.codes], _LEAST_PROBABILITY)
        prior_bits, bits = -np.log2(prior), -np.log2(said)
        gained = prior_bits - bits
        worse = said < prior
        gained[worse] = np.log2((1 - prior[worse]) / (1 - said[worse]))
        return self.sums(prior_bits, bits, gained)

    def regions(self) -> Floats:
        """Return the weight of the rows whose class is in their predicted region, and the relative sizes."""

        def of_block(rows: slice) -> Floats:
            order = self.distributions[rows].argsort(axis=1, kind="stable")[:, ::-1]
            reached = np.take_along_axis(self.distributions[rows], order, axis=1).cumsum(axis=1)
            sizes = 1 + (reached[:, :-1] < _REGION_LEVEL).sum(axis=1)
            class_ranks = (order == self.codes[rows, None]).argmax(axis=1)
            return np.array([class_ranks < sizes, sizes / self.labels])

        return self.sums(*self._per_row(of_block))

    def margin_counts(self, steps: int) -> Floats:
        """Return the weight at each margin, rounded down to one of so many ``steps`` from −1 to 1.

        A row's margin is the lead of its own class's probability over the best of the others.
        """

        def of_block(rows: slice) -> Floats:
            others = self.distributions[rows].copy()
            own = np.arange(len(others)), self.codes[rows]
            others[own] = 0
            margins: Floats = self.distributions[rows][own] - others.max(axis=1)
            return margins

        places = ((self._per_row(of_block) + 1) / 2 * steps).astype(np.intp)
        return np.bincount(places, self.weights, steps + 1).astype(float)

    def moments(self, actual_origin: float, predicted_origin: float) -> Floats:
        """Return the sums of x, y, x², y² and x·y, where x is actual and y predicted, less their origins."""
        x, y = self.actual - actual_origin, self.predicted - predicted_origin
        return self.sums(x, y, x * x, y * y, x * y)
