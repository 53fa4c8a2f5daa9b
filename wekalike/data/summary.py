"""Per-attribute statistics that merge across blocks of rows, on threads or on a cluster."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from wekalike.data.header import Header
from wekalike.data.rowwise import by_column, filled, reduced, rows_abreast, squared_sums
from wekalike.data.storage import Dense, Sparse, Store, transposed
from wekalike.data.table import Table
from wekalike.runtime.arrays import Bools, Floats
from wekalike.runtime.threads import BLOCK_CELLS, row_blocks, sum_threads

Moments: TypeAlias = tuple[Floats, Floats, Floats, Floats, Floats]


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
    squares: Floats  # the weighted sum of squared distances from the mean
    only: Floats  # the one value of a constant attribute; NaN where values vary or none is known
    label_rows: Floats
    label_weight: Floats

    def __add__(self, other: Summary) -> Summary:
        weight = self.known_weight + other.known_weight
        share = np.divide(other.known_weight, weight, out=np.zeros_like(weight), where=weight > 0)
        with np.errstate(invalid="ignore", over="ignore"):
            gap = other.mean - self.mean
            mean = self.mean + gap * share
            squares = self.squares + other.squares + gap * gap * self.known_weight * share
        agreed = np.where((self.only == other.only) | (other.known_rows == 0), self.only, np.nan)
        return Summary(
            self.header,
            self.rows + other.rows,
            self.weight + other.weight,
            self.known_rows + other.known_rows,
            weight,
            mean,
            squares,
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

    def variance(self) -> Floats:
        """Return the variances with Weka's divisor, Σw − 1. They are NaN where that is not positive."""
        divisor = self.known_weight - 1
        return np.divide(self.squares, divisor, out=np.full_like(divisor, np.nan), where=divisor > 0)

    def mean_or_mode(self) -> Floats:
        """Return each mean or, for a nominal attribute, its heaviest label (the earliest on ties)."""
        typical = self.mean.copy()
        for column in np.flatnonzero(self.header.label_counts).tolist():
            typical[column] = self.label_weight[self.labels_of(column)].argmax()
        return typical


def summarize(data: Table) -> Summary:
    """Summarise a data set in one pass."""
    store = data.store
    # Merging costs a few operations per attribute and label, which a block's own work must dwarf.
    cells = max(3 * BLOCK_CELLS // 2, 40 * (len(data.header) + int(data.header.label_counts.sum())))
    return sum_threads(
        lambda rows: _summarize_block(data.header, store.block(rows), data.weights[rows]),
        row_blocks(len(data), store.cells_per_row, cells, rows_abreast(store.shape[1])),
        Summary.__add__,
    )


def extremes(store: Store) -> tuple[Floats, Floats]:
    """Return each column's least and greatest known value, or NaN where there is none."""
    if isinstance(store, Dense):
        return sum_threads(
            lambda rows: (
                reduced(np.fmin, store.matrix[rows], np.nan),
                reduced(np.fmax, store.matrix[rows], np.nan),
            ),
            row_blocks(*store.shape, max(BLOCK_CELLS, 40 * store.shape[1]), rows_abreast(store.shape[1])),
            lambda left, right: (np.fmin(left[0], right[0]), np.fmax(left[1], right[1])),
        )
    columns = store.stored.indices
    low, high = np.tile(np.where(store.full_columns(), np.nan, store.background), (2, 1))
    np.fmin.at(low, columns, store.stored.data)
    np.fmax.at(high, columns, store.stored.data)
    return low, high


def _summarize_block(header: Header, store: Store, weights: Floats) -> Summary:
    unweighted = bool((weights == 1).all())
    with np.errstate(invalid="ignore", over="ignore"):  # Infinite cells give statistics that are not finite.
        if isinstance(store, Dense):
            moments = _dense_moments(store.matrix, weights, unweighted)
            labels = _dense_labels(header, store.matrix, None if unweighted else weights)
        else:
            moments = _sparse_moments(store, weights, unweighted)
            labels = _sparse_labels(header, store, weights, unweighted)
    return Summary(header, len(weights), float(weights.sum()), *moments, *labels)


def _moments(
    rows: Floats, weight: Floats, origin: Floats, total: Floats, squares: Floats, constant: Bools
) -> Moments:
    """Turn the weighted sums of distances from ``origin``, and of their squares, into a summary's fields."""
    offset = np.divide(total, weight, out=np.zeros(len(total)), where=weight > 0)
    mean = np.where(weight > 0, origin + offset, 0)
    return rows, weight, mean, np.maximum(squares - total * offset, 0), np.where(constant, origin, np.nan)


def _dense_moments(cells: Floats, weights: Floats, unweighted: bool) -> Moments:
    """Measure from a known value of each column, which keeps the digits of a column with a large offset."""
    rows, width = cells.shape
    known_rows, known_weight = np.full(width, float(rows)), np.full(width, weights.sum())
    heaviest = weights.argmax() if rows else 0
    origin = cells[heaviest].copy() if rows else np.zeros(width)
    for column in np.flatnonzero(np.isnan(origin)):
        for first in (100, rows):  # The first rows often hold one that is as heavy.
            shares = np.where(np.isnan(cells[:first, column]), -1, weights[:first])
            if shares.max() == weights[heaviest]:
                break
        origin[column] = cells[shares.argmax(), column]
    distances = by_column(np.subtract, cells, origin, np.empty_like(cells))
    total = weights.dot(distances)
    if np.isnan(total).any():
        distances = filled(distances, np.zeros(width))
        distances[:, np.isinf(origin)] = np.inf
        known = (~np.isnan(cells)).astype(float)
        known_rows, known_weight = np.ones(rows).dot(known), weights.dot(known)
        total = weights.dot(distances)
    squares = (
        squared_sums(distances) if unweighted else np.einsum("i,ij,ij->j", weights, distances, distances)
    )
    constant = (squares == 0) & (known_rows > 0)
    constant[constant] = ~distances[:, constant].any(axis=0)
    return _moments(known_rows, known_weight, origin, total, squares, constant)


def _dense_labels(header: Header, cells: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    starts = header.label_starts
    nominal = np.flatnonzero(header.label_counts)
    # Missing values are counted in one more bin, which is then dropped.
    bins = np.fmin(cells[:, nominal].T + starts[nominal, None], starts[-1]).astype(np.intp).ravel()
    rows = np.bincount(bins, minlength=starts[-1] + 1)[:-1].astype(float)
    if weights is None:
        return rows, rows
    return rows, np.bincount(bins, np.tile(weights, len(nominal)), starts[-1] + 1)[:-1].astype(float)


def _sparse_moments(store: Sparse, weights: Floats, unweighted: bool) -> Moments:
    (rows, width), columns, values = store.shape, store.stored.indices, store.stored.data
    ones = np.ones(rows)

    def sums(cells: Floats, factors: Floats = weights) -> Floats:
        return np.asarray(transposed(store.stored, cells) @ factors)

    def tally(marks: Bools) -> tuple[Floats, Floats]:
        cells = marks.astype(float)
        counts = sums(cells, ones)
        return counts, counts if unweighted else sums(cells)

    known_rows, known_weight = np.full(width, float(rows)), np.full(width, weights.sum())
    origin, is_full = store.background.copy(), store.full_columns()
    if is_full.any():  # A column with no gaps may lie far from its background.
        full = is_full[columns] & ~np.isnan(values)
        origin[columns[full]] = values[full]
    distances = values - origin[columns] if origin.any() else values
    total = sums(distances)
    if np.isnan(total).any():
        missing = np.isnan(values)
        (lost_rows, lost_weight), (kept_rows, kept_weight) = tally(missing), tally(~missing)
        has_gaps = lost_rows + kept_rows < rows
        known_rows -= lost_rows
        known_weight = np.where(has_gaps, np.maximum(known_weight - lost_weight, 0), kept_weight)
        distances = np.where(missing, 0, distances)
        total = sums(distances)
    squared = np.square(distances)
    squares = sums(squared)
    constant = (known_rows > 0) & (squares == 0)
    # A cell of weight 0, or a tiny one, may differ and add no square.
    if constant.any() and not squared.min(initial=1) * weights.min() > 0:
        constant &= sums(np.abs(distances), ones) == 0
    return _moments(known_rows, known_weight, origin, total, squares, constant)


def _sparse_labels(header: Header, store: Sparse, weights: Floats, unweighted: bool) -> tuple[Floats, Floats]:
    starts = header.label_starts
    nominal = np.flatnonzero(header.label_counts)
    cells = store.cells_in(nominal)
    columns = store.stored.indices[cells]
    bins = np.fmin(store.stored.data[cells] + starts[columns], starts[-1]).astype(np.intp)
    gap_bins = starts[nominal] + store.background[nominal].astype(np.intp)

    def count(per_cell: Floats, total: float) -> Floats:
        counts = np.bincount(bins, per_cell, starts[-1] + 1)[:-1].astype(float)
        counts[gap_bins] += np.maximum(total - np.bincount(columns, per_cell, len(header))[nominal], 0)
        return counts

    rows = count(np.ones(len(cells)), len(weights))
    return rows, rows if unweighted else count(weights[store.rows_of(cells)], weights.sum())
