"""The rows of a fit, and what is known of their shape."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wekalike.optim.matrix import Scaling
from wekalike.optim.rows import Block, Rows, Sums
from wekalike.runtime.arrays import Floats, Ints

_MAX_SAMPLE_CELLS = 50_000_000  # One process must hold the sample.


@dataclass
class Redundancy:
    """Runs of columns with a constant weighted sum, as the indicators of one attribute have.

    In the run from each of ``starts``, the scaled columns times ``factors`` add up to that run's entry in
    ``totals``. The factors are 0 in a run with no such sum.
    """

    starts: Ints
    factors: Floats
    totals: Floats

    @cached_property
    def _sizes_and_norms(self) -> tuple[Ints, Floats]:
        norms = np.add.reduceat(self.factors**2, self.starts)
        return np.diff(self.starts, append=len(self.factors)), np.where(norms > 0, norms, 1)

    def shorten(self, theta: Floats) -> None:
        """Change ``theta`` in place to the shortest weights that give the same scores."""
        sizes, norms = self._sizes_and_norms
        excess = np.add.reduceat(theta[:, :-1] * self.factors, self.starts, axis=1) / norms
        theta[:, :-1] -= np.repeat(excess, sizes, axis=1) * self.factors
        theta[:, -1] += excess @ self.totals


class Counts(NamedTuple):
    """The number of rows and the total weight of each class, and the numbers of stored cells."""

    class_rows: Floats
    class_weights: Floats
    dense_cells: int
    sparse_cells: int


@dataclass
class Problem:
    """Rows with labels from 0 to ``classes - 1``. If ``pinned``, the last class always scores 0."""

    rows: Rows
    scaling: Scaling
    classes: int
    pinned: bool
    means: Floats  # of the scaled columns
    units: Floats  # each scaled column's typical spread, and last 1 for the intercept
    redundancy: Redundancy | None = None

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The shape of the weights: a row per scored class, a column per input, and last the intercept."""
        return self.classes - self.pinned, len(self.scaling.shift) + 1

    @property
    def has_shared_direction(self) -> bool:
        """Whether to measure one more direction's curvature: all scores rising against the pinned class.

        Each class's own curvature says nothing of that direction, which is much flatter.
        """
        return self.pinned and self.classes > 2

    @cached_property
    def counts(self) -> Counts:
        """How many rows and cells there are, from one pass."""
        classes = self.classes

        def count(block: Block) -> Sums:
            rows = np.bincount(block.labels, minlength=classes).astype(float)
            weight = rows if block.weights is None else np.bincount(block.labels, block.weights, classes)
            sparse = block.matrix.sparse
            return rows, weight, block.matrix.dense.size, 0 if sparse is None else sparse.nnz

        return Counts(*self.rows.total(count))

    @cached_property
    def row_count(self) -> float:
        """The number of rows."""
        return float(self.counts.class_rows.sum())

    @cached_property
    def weight(self) -> float:
        """The rows' total weight."""
        return float(self.counts.class_weights.sum())

    def sample_fractions(self) -> Floats | None:
        """Return the share of each class in a sample that resembles the whole, if that is much smaller."""
        scored, width = self.shape
        rows, _, dense_cells, sparse_cells = self.counts
        size = max(min(self.row_count / 40, 100_000), 150 * width, 25 * scored * width, 4000)
        size = min(size, _MAX_SAMPLE_CELLS * self.row_count / max(dense_cells + sparse_cells, 1))
        if not 20 * width <= size <= self.row_count / 4:
            return None
        # A rare class gets more than its share, so that the sample knows something of it.
        shares = np.maximum(size / (3 * self.classes * np.maximum(rows, 1)), size / self.row_count)
        return np.where(shares < 1, shares, 1)
