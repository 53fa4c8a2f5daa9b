"""The weighted mean and standard deviation of each column in a block of rows.

One pass sums w·x and w·x², and the variance is Σw·x²/Σw − mean². That formula fails where the squares
overflow or underflow, or where the mean dwarfs the spread. Such columns are measured again, by the
two-pass formula on rescaled values, so any finite column gets accurate figures.
"""

from typing import NamedTuple

import numpy as np

from wekalike.data.storage import Dense, Sparse, Store, transposed
from wekalike.runtime.arrays import Bools, Floats
from wekalike.runtime.parallel.threads import row_blocks

# The one-pass variance is trusted while it is at least this share of the mean square: it has then lost
# at most three digits.
_MIN_VARIANCE_SHARE = 1e-3
_MIN_VARIANCE = 1e-280  # Below this, some squares may have underflowed.


class Moments(NamedTuple):
    """Statistics of the known values, with one entry per column. `Summary` describes each field."""

    known_rows: Floats
    known_weight: Floats
    mean: Floats
    deviation: Floats
    only: Floats


class _PowerSums(NamedTuple):
    """Sums over each column's known values x, whose rows have the weights w."""

    rows: Floats  # Σ1
    weight: Floats  # Σw
    total: Floats  # Σw·x
    squares: Floats  # Σw·x²


def column_moments(store: Store, weights: Floats) -> Moments:
    """Return the moments of the columns of ``store``, given a weight for each row.

    A column with an infinite value gets a mean that is not finite.
    """
    rows, width = store.shape
    with np.errstate(invalid="ignore", over="ignore"):
        if isinstance(store, Dense):
            sums, origin = _dense_sums(store.matrix, weights), np.zeros(width)
            has_cells: Bools = sums.rows > 0
        else:
            sums, origin = _sparse_sums(store, weights), store.background
            has_cells = np.zeros(width, dtype=bool)
            has_cells[store.stored.indices] = True
        offset, mean_square = per_weight(sums.total, sums.weight), per_weight(sums.squares, sums.weight)
        variance = mean_square - offset**2
        moments = Moments(
            known_rows=sums.rows,
            known_weight=sums.weight,
            mean=np.where(sums.weight > 0, origin + offset, 0),
            deviation=np.sqrt(variance),
            only=np.where(has_cells | (sums.rows == 0), np.nan, origin),
        )
        is_accurate = variance > _MIN_VARIANCE_SHARE * mean_square + _MIN_VARIANCE  # False for NaN
        doubtful = np.flatnonzero(has_cells & ~is_accurate)
        if len(doubtful):
            for group in row_blocks(len(doubtful), rows):  # Few sparse columns are expanded at a time.
                at = doubtful[group]
                cells = store.take_columns(at).dense()
                moments.mean[at], moments.deviation[at], moments.only[at] = _two_pass(cells, weights)
    return moments


def per_weight(totals: Floats, weight: Floats) -> Floats:
    """Return ``totals / weight``, or 0 where the weight is 0."""
    quotients: Floats = np.divide(totals, weight, out=np.zeros(totals.shape), where=weight > 0)
    return quotients


def _dense_sums(cells: Floats, weights: Floats) -> _PowerSums:
    rows, width = cells.shape
    known_rows, known_weight = np.full(width, float(rows)), np.full(width, weights.sum())
    total = weights @ cells
    if np.isnan(total).any():
        known = (~np.isnan(cells)).astype(float)
        known_rows, known_weight = np.ones(rows) @ known, weights @ known
        cells = np.fmax(cells, 0) + np.fmin(cells, 0)  # Turns NaN into 0, much faster than a mask does.
        total = weights @ cells
    if (weights == 1).all():
        return _PowerSums(known_rows, known_weight, total, np.einsum("ij,ij->j", cells, cells))
    return _PowerSums(known_rows, known_weight, total, weights @ np.square(cells))


def _sparse_sums(store: Sparse, weights: Floats) -> _PowerSums:
    """Sum the distances from each column's background, to which the cells that are not stored add 0."""
    (rows, width), stored = store.shape, store.stored

    def column_sums(cells: Floats, factors: Floats = weights) -> Floats:
        return np.asarray(transposed(stored, cells) @ factors)

    known_rows, known_weight = np.full(width, float(rows)), np.full(width, weights.sum())
    distances = stored.data - store.background[stored.indices] if store.background.any() else stored.data
    total = column_sums(distances)
    if np.isnan(total).any():
        missing = np.isnan(stored.data)
        known_rows -= column_sums(missing.astype(float), np.ones(rows))
        # Subtracting could leave a speck of rounding as the weight of a column with no known value.
        known_weight = np.where(
            store.full_columns(),
            column_sums((~missing).astype(float)),
            np.maximum(known_weight - column_sums(missing.astype(float)), 0),
        )
        distances = np.where(missing, 0, distances)
        total = column_sums(distances)
    return _PowerSums(known_rows, known_weight, total, column_sums(np.square(distances)))


def _two_pass(cells: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the ``mean``, ``deviation`` and ``only`` of rows × columns cells, at any scale and offset."""
    cells = np.asfortranarray(cells)  # numpy reduces a few long columns fastest in this order.
    low, high = np.fmin.reduce(cells, initial=np.nan), np.fmax.reduce(cells, initial=np.nan)
    counted = ~np.isnan(cells) & (weights > 0)[:, None]
    weight = weights @ counted
    values = np.where(counted, cells, 0)
    # Dividing by a power of two brings the values near 1 and changes none of their digits.
    _, exponent = np.frexp(abs(values).max(axis=0, initial=0))
    values = np.ldexp(values, -exponent)
    rough_mean = per_weight(weights @ values, weight)
    distances = (values - rough_mean) * counted
    correction = per_weight(weights @ distances, weight)
    distances = (distances - correction) * counted
    deviation = np.sqrt(per_weight(weights @ np.square(distances), weight))
    only = np.where(low == high, low, np.nan)
    return np.ldexp(rough_mean + correction, exponent), np.ldexp(deviation, exponent), only
