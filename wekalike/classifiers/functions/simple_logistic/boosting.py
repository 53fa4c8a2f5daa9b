"""LogitBoost (Friedman, Hastie and Tibshirani, 2000) with a straight line in one column as each step.

In a round, class k has the residuals r = y − p, where y marks its rows. Its targets are z = r/q, where
q = p·(1 − p), clipped to ±3, and its weights are w = (row weight)·r/z. The line with the least
Σ w·(z − line)² is added to the class's score, times (K − 1)/K for K classes.

Arrays are columns × rows or classes × rows, so that each long axis is contiguous.
"""

from __future__ import annotations

import operator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wekalike.data.storage import Dense, Store, make_csr
from wekalike.java.sorting import unstable_order
from wekalike.optim.losses import softmax
from wekalike.runtime.arrays import Csr, Floats, Ints
from wekalike.runtime.parallel.threads import row_blocks, sum_threads

_MAX_TARGET = 3
# A column whose variance is below this share of its mean square is constant, but for rounding.
_MIN_VARIANCE_SHARE = 1e-11
# Lines whose gains agree this closely are tied, and the earliest column wins.
_TIE = 1e-11
_NO_GAIN = 1e-24  # per unit of weight


class SimpleRegressions(NamedTuple):
    """One line for each class."""

    columns: Ints
    slopes: Floats
    intercepts: Floats


@dataclass
class BoostingRows:
    """Labelled rows, with their inputs as a dense or CSR matrix of columns × rows."""

    inputs: Floats | Csr
    classes: Ints
    weights: Floats

    @classmethod
    def of(cls, store: Store, classes: Ints, weights: Floats) -> tuple[BoostingRows, Floats]:
        """Return the rows of ``store``, and what was subtracted from each column to keep it sparse."""
        if isinstance(store, Dense):
            return cls(np.ascontiguousarray(store.matrix.T), classes, weights), np.zeros(store.shape[1])
        stored, origins = store.stored, np.where(store.full_columns(), 0, store.background)
        shifted = make_csr(stored.data - origins[stored.indices], stored.indices, stored.indptr, len(origins))
        return cls(shifted.T.tocsr(), classes, weights), origins

    def take(self, rows: Ints) -> BoostingRows:
        """Return a copy of some rows."""
        inputs = self.inputs.take(rows, axis=1) if self._is_dense else self.inputs[:, rows]
        return BoostingRows(inputs, self.classes[rows], self.weights[rows])

    @property
    def _is_dense(self) -> bool:
        return isinstance(self.inputs, np.ndarray)

    @cached_property
    def _squares(self) -> Floats | Csr:
        return self.inputs * self.inputs

    @cached_property
    def _blocks(self) -> list[slice]:
        return row_blocks(len(self.classes), 4 * self.inputs.shape[0])

    def sums(self, weights: Floats, weighted_targets: Floats) -> Floats:
        """Return Σ w·x, Σ w·z·x and Σ w·x², as 3 × classes × columns."""
        if not self._is_dense:
            products = (self.inputs @ weights.T, self.inputs @ weighted_targets.T, self._squares @ weights.T)
            return np.array(products).transpose(0, 2, 1)
        squares = self._squares

        def block_sums(rows: slice) -> Floats:
            inputs, own = self.inputs[:, rows].T, weights[:, rows]
            return np.array([own @ inputs, weighted_targets[:, rows] @ inputs, own @ squares[:, rows].T])

        sums: Floats = sum_threads(block_sums, self._blocks, operator.iadd)
        return sums

    def heights(self, lines: SimpleRegressions) -> Floats:
        """Return classes × rows values of ``lines``."""
        chosen = self.inputs[lines.columns]
        heights: Floats = chosen if self._is_dense else chosen.toarray()  # type: ignore[union-attr]
        heights *= lines.slopes[:, None]
        heights += lines.intercepts[:, None]
        return heights


class Scores:
    """Each class's score for some ``rows``, as lines are added."""

    def __init__(self, rows: BoostingRows, class_count: int):
        self.rows = rows
        self.values = np.zeros((class_count, len(rows.classes)))
        self._is_own: Floats = (rows.classes == np.arange(class_count)[:, None]).astype(float)

    def add(self, lines: SimpleRegressions) -> None:
        """Add one round's lines."""
        self.values += self.rows.heights(lines)

    def residuals(self) -> Floats:
        """Return y − p. Of two classes, the second mirrors the first, so only the first is given."""
        if len(self.values) != 2:
            return self._is_own - softmax(self.values)
        with np.errstate(over="ignore"):
            chances: Floats = 1 / (1 + np.exp(self.values[1:] - self.values[:1]))
        return self._is_own[:1] - chances

    def error_rate(self) -> float:
        """Return the share of the weight that is misclassified."""
        return self._mean(self.values.argmax(axis=0) != self.rows.classes)

    def probability_error(self) -> float:
        """Return the mean absolute error of the probabilities."""
        return self._mean(abs(self.residuals()).mean(axis=0))

    def log_loss(self) -> float:
        """Return the negative log likelihood. As in Weka, every row counts once."""
        shifted = self.values - self.values.max(axis=0)
        return float(np.log(np.exp(shifted).sum(axis=0)).sum() - (shifted * self._is_own).sum())

    def _mean(self, losses: Floats) -> float:
        return float(self.rows.weights @ losses / (self.rows.weights.sum() or 1))

    def next_lines(self, trimming: float) -> SimpleRegressions | None:
        """Return the next round's lines, or None if some class finds no column that varies."""
        residuals = self.residuals()
        sizes = abs(residuals)
        weights = np.maximum(1 - sizes, 1 / _MAX_TARGET)  # 1/|z|
        weights *= sizes
        weights *= self.rows.weights
        weighted_targets = residuals * self.rows.weights
        if trimming:
            for own_weights, own_targets in zip(weights, weighted_targets, strict=True):
                light = _lightest(own_weights, trimming)
                own_weights[light] = own_targets[light] = 0

        lines = _best_lines(self.rows, weights, weighted_targets)
        if lines is None:
            return None
        count = len(self.values)
        factors = np.array([0.5, -0.5]) if count == 2 else np.full(count, (count - 1) / count)
        columns = lines.columns.repeat(2) if count == 2 else lines.columns
        return SimpleRegressions(columns, lines.slopes * factors, lines.intercepts * factors)


def _best_lines(rows: BoostingRows, weights: Floats, weighted_targets: Floats) -> SimpleRegressions | None:
    """Fit each class's targets by weighted least squares on each column, and keep the best column."""
    total, target_total = weights.sum(axis=1), weighted_targets.sum(axis=1)
    if not (total.min() > 0 and rows.inputs.shape[0]):
        return None
    sums, products, squares = rows.sums(weights, weighted_targets)
    means = sums / total[:, None]
    variances = squares - sums * means
    covariances = products - target_total[:, None] * means
    varies = variances > _MIN_VARIANCE_SHARE * squares
    slopes = covariances / np.where(varies, variances, np.inf)
    gains = np.where(varies, slopes * covariances, -1)  # the fall in the squared error
    best_gains = gains.max(axis=1, keepdims=True)
    if best_gains.min() < 0:
        return None
    columns = (gains >= best_gains * (1 - _TIE)).argmax(axis=1)
    best = np.arange(len(columns)), columns
    # Equal targets, as those of a class without rows, have no slope but that of rounding.
    best_slopes = np.where(gains[best] > _NO_GAIN * total, slopes[best], 0)
    return SimpleRegressions(columns, best_slopes, target_total / total - best_slopes * means[best])


def _lightest(weights: Floats, share: float) -> Ints:
    """Return the rows that are left over once the heaviest hold all but ``share`` of the weight."""
    falling = unstable_order(weights)[::-1]
    # The total is added up in row order, as in Weka, where its last bit decides the row at the boundary.
    shares = (weights[falling] / (weights.cumsum()[-1] or 1)).cumsum()
    return falling[shares.searchsorted(1 - share) + 1 :]
