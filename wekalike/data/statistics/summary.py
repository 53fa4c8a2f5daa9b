"""Per-attribute statistics that merge across blocks of rows, on threads or on a cluster."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from wekalike.data.cells import codes_of
from wekalike.data.header import Header
from wekalike.data.statistics.moments import column_moments
from wekalike.data.storage import Dense, Sparse, Store
from wekalike.data.table import Table
from wekalike.runtime.arrays import Bools, Floats
from wekalike.runtime.parallel.threads import BLOCK_CELLS, row_blocks, sum_threads


@dataclass
class Summary:
    """Weighted statistics of each attribute's known values. ``a + b`` summarises both sets of rows.

    The label arrays hold the labels of all nominal attributes, one attribute after another.
    """

    header: Header
    rows: int
    weight: float
    known_rows: Floats
    known_weight: Floats
    mean: Floats  # 0 where nothing is known
    deviation: Floats  # √(Σw·(x − mean)² / Σw); 0 where nothing is known
    only: Floats  # the one value of a constant attribute; NaN where values vary or none is known
    label_rows: Floats
    label_weight: Floats

    def __add__(self, other: Summary) -> Summary:
        weight, mean, deviation = pooled(
            (self.known_weight, self.mean, self.deviation), (other.known_weight, other.mean, other.deviation)
        )
        agreed = np.where((self.only == other.only) | (other.known_rows == 0), self.only, np.nan)
        return Summary(
            self.header,
            self.rows + other.rows,
            self.weight + other.weight,
            self.known_rows + other.known_rows,
            weight,
            mean,
            deviation,
            np.where(self.known_rows == 0, other.only, agreed),
            self.label_rows + other.label_rows,
            self.label_weight + other.label_weight,
        )

    def labels_of(self, column: int) -> slice:
        """Return the place of one attribute's labels in the label arrays."""
        return slice(self.header.label_starts[column], self.header.label_starts[column + 1])

    def varies(self) -> Bools:
        """Mark the attributes with at least two distinct known values."""
        return np.isnan(self.only) & (self.known_rows > 0)

    def sample_deviation(self) -> Floats:
        """Return the standard deviations with Weka's divisor, Σw − 1, or NaN where that is not positive."""
        divisor = np.where(self.known_weight > 1, self.known_weight - 1, np.nan)
        return self.deviation * np.sqrt(self.known_weight / divisor)

    def mean_or_mode(self) -> Floats:
        """Return each mean or, for a nominal attribute, its heaviest label (the earliest on ties)."""
        typical = self.mean.copy()
        for column in np.flatnonzero(self.header.label_counts).tolist():
            typical[column] = self.label_weight[self.labels_of(column)].argmax()
        return typical


def pooled(
    first: tuple[Floats, Floats, Floats], second: tuple[Floats, Floats, Floats]
) -> tuple[Floats, Floats, Floats]:
    """Return the weight, mean and deviation of two sets of values together, from those of each set."""
    (first_weight, first_mean, first_deviation), (second_weight, second_mean, second_deviation) = (
        first,
        second,
    )
    weight = first_weight + second_weight
    divisor = np.where(weight > 0, weight, 1)
    p, q = first_weight / divisor, second_weight / divisor
    with np.errstate(invalid="ignore", over="ignore"):
        gap = second_mean - first_mean
        # With the shares p and q, σ² = p·σ₁² + q·σ₂² + pq·gap². hypot adds squares without overflow.
        within = np.hypot(np.sqrt(p) * first_deviation, np.sqrt(q) * second_deviation)
        return weight, first_mean + gap * q, np.hypot(within, np.sqrt(p * q) * gap)


def summarize(data: Table) -> Summary:
    """Summarise a data set in one pass."""
    store = data.store
    # Merging costs a few operations per attribute and label, which a block's own work must dwarf.
    cells = max(3 * BLOCK_CELLS // 2, 40 * (len(data.header) + int(data.header.label_counts.sum())))
    return sum_threads(
        lambda rows: _summarize_block(data.header, store.block(rows), data.weights[rows]),
        row_blocks(len(data), store.cells_per_row, cells),
        Summary.__add__,
    )


def extremes(store: Store) -> tuple[Floats, Floats]:
    """Return each column's least and greatest known value, or NaN where there is none."""
    if isinstance(store, Dense):
        return sum_threads(
            lambda rows: _dense_extremes(store.matrix[rows]),
            row_blocks(*store.shape, max(BLOCK_CELLS, 40 * store.shape[1])),
            lambda left, right: (np.fmin(left[0], right[0]), np.fmax(left[1], right[1])),
        )
    columns = store.stored.indices
    low, high = np.tile(np.where(store.full_columns(), np.nan, store.background), (2, 1))
    np.fmin.at(low, columns, store.stored.data)
    np.fmax.at(high, columns, store.stored.data)
    return low, high


def _dense_extremes(cells: Floats) -> tuple[Floats, Floats]:
    """numpy is slow to reduce many short rows, so halve them first: each step is one long operation."""
    low = high = cells
    while len(low) > 100 and cells.flags.c_contiguous:
        half = (len(low) + 1) // 2  # An odd middle row is in both halves, which does no harm.
        low, high = np.fmin(low[:half], low[-half:]), np.fmax(high[:half], high[-half:])
    return np.fmin.reduce(low, initial=np.nan), np.fmax.reduce(high, initial=np.nan)


def _summarize_block(header: Header, store: Store, weights: Floats) -> Summary:
    unweighted = bool((weights == 1).all())
    if isinstance(store, Dense):
        labels = _dense_labels(header, store.matrix, None if unweighted else weights)
    else:
        labels = _sparse_labels(header, store, weights, unweighted)
    return Summary(header, len(weights), float(weights.sum()), *column_moments(store, weights), *labels)


def _dense_labels(header: Header, cells: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    starts = header.label_starts
    nominal = np.flatnonzero(header.label_counts)
    # Missing values are counted in one more bin, which is then dropped.
    bins = codes_of(cells[:, nominal].T + starts[nominal, None], starts[-1]).ravel()
    rows = np.bincount(bins, minlength=starts[-1] + 1)[:-1].astype(float)
    if weights is None:
        return rows, rows
    return rows, np.bincount(bins, np.tile(weights, len(nominal)), starts[-1] + 1)[:-1].astype(float)


def _sparse_labels(header: Header, store: Sparse, weights: Floats, unweighted: bool) -> tuple[Floats, Floats]:
    starts = header.label_starts
    nominal = np.flatnonzero(header.label_counts)
    cells = store.cells_in(nominal)
    columns = store.stored.indices[cells]
    bins = codes_of(store.stored.data[cells] + starts[columns], starts[-1])
    gap_bins = starts[nominal] + store.background[nominal].astype(np.intp)

    def count(per_cell: Floats, total: float) -> Floats:
        counts = np.bincount(bins, per_cell, starts[-1] + 1)[:-1].astype(float)
        counts[gap_bins] += np.maximum(total - np.bincount(columns, per_cell, len(header))[nominal], 0)
        return counts

    rows = count(np.ones(len(cells)), len(weights))
    return rows, rows if unweighted else count(weights[store.rows_of(cells)], weights.sum())
