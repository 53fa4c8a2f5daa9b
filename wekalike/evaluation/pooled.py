"""The arithmetic behind the statistics: sums over the pooled predictions, each done once."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wekalike.evaluation.curves import RankedScores, ratio
from wekalike.evaluation.predictions import Predictions
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.threads import map_threads, row_blocks

# The least probability that the entropies take, so that a confident mistake stays finite.
_LEAST_PROBABILITY = 5e-324
# A predicted region holds the likeliest labels until their probabilities add up to this.
_REGION_LEVEL = 0.95


def share(top: float, bottom: float) -> float:
    """Divide, giving NaN for a divisor of 0."""
    return float(top / bottom) if bottom else math.nan


class PooledPredictions:
    """The rows that have a class, from all folds. ``labels`` is 0 for a numeric class."""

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
        known = ~np.isnan(columns[0])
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

    @cached_property
    def confusion(self) -> Floats:
        """The weights of the classified rows, as actual × predicted."""
        cells = self.codes[self._answered] * self.labels + self.predicted[self._answered].astype(np.intp)
        counts = np.bincount(cells, self.weights[self._answered], self.labels**2)
        return counts.astype(float).reshape(self.labels, self.labels)

    def cost(self, costs: Floats) -> float:
        """Return the total cost. A row with no prediction costs the most that its class can."""
        abstained = np.bincount(self.codes, self.weights * np.isnan(self.predicted), self.labels)
        return float((self.confusion * costs).sum() + abstained @ costs.max(axis=1))

    @cached_property
    def per_class(self) -> dict[str, Floats]:
        """The counts and rates of each label against the rest."""
        tp = self.confusion.diagonal()
        mistakes = self.confusion - np.diag(tp)
        fn, fp = mistakes.sum(axis=1), mistakes.sum(axis=0)
        # Summing the cells, where a subtraction would do, keeps a count that should be 0 at exactly 0.
        outside = self.confusion.sum(axis=1)[:, None] - self.confusion
        np.fill_diagonal(outside, 0)
        tn = outside.sum(axis=0)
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

    @cached_property
    def _class_weights(self) -> Floats:
        return self.confusion.sum(axis=1)  # type: ignore[no-any-return]

    def average(self, values: Floats) -> float:
        """Return the mean over the labels that have classified rows, weighted by those rows."""
        present = self._class_weights > 0
        return share(float(values[present] @ self._class_weights[present]), self.classified)

    @cached_property
    def _unequal_weights(self) -> Floats | None:
        return None if (self.weights == 1).all() else self.weights

    def ranking(self, label: int) -> RankedScores:
        """Return the rows ranked by one label's probability."""
        return RankedScores(self.distributions[:, label], self.actual == label, self._unequal_weights)

    @cached_property
    def areas(self) -> Floats:
        """The ROC areas and, below them, the precision-recall areas."""
        groups = map_threads(
            lambda labels: [self.ranking(label).areas() for label in range(labels.start, labels.stop)],
            row_blocks(self.labels, len(self.actual), 50_000),
        )
        return np.concatenate(groups).T

    def _errors(self, said: Floats) -> tuple[float, float]:
        """Sum the absolute and squared errors, each a mean over the labels. This alters ``said``."""
        if self.labels:
            said[np.arange(len(said)), self.codes] -= 1
        else:
            said -= self.actual[:, None]
        np.abs(said, out=said)
        absolute, squared = np.einsum("ij->i", said), np.einsum("ij,ij->i", said, said)
        return self._sum(absolute) / said.shape[1], self._sum(squared) / said.shape[1]

    @cached_property
    def errors(self) -> tuple[float, float]:
        """The mean absolute error and the root mean squared error."""
        absolute, squared = self._errors(self.distributions.copy())
        return share(absolute, self.classified), math.sqrt(share(squared, self.classified))

    @cached_property
    def prior_errors(self) -> tuple[float, float]:
        """The same errors for the priors. As in Weka, they are spread over unclassified rows too."""
        absolute, squared = self._errors(self._priors.take(self._batch, axis=0))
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
        order = self.distributions.argsort(axis=1, kind="stable")[:, ::-1]
        reached = np.take_along_axis(self.distributions, order, axis=1).cumsum(axis=1)
        sizes = 1 + (reached[:, :-1] < _REGION_LEVEL).sum(axis=1)
        places = (order == self.codes[:, None]).argmax(axis=1)
        return self._sum(places < sizes), self._sum(sizes / self.labels)

    def margins(self) -> Floats:
        """Return the lead of each row's own class's probability over the best of the others."""
        others, own = self.distributions.copy(), (np.arange(len(self.actual)), self.codes)
        others[own] = 0
        return self.distributions[own] - others.max(axis=1)  # type: ignore[no-any-return]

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
