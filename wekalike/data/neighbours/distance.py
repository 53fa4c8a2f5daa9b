"""Weka's distance between two rows of numbers, labels and gaps.

A number x is first scaled to u = (x − min) / (max − min), over the training rows. Two cells then differ by

    two labels                  0 if they are equal, else 1
    a label is missing          1, unless ``label_gaps`` says otherwise
    two numbers                 |u₁ − u₂|
    one number is missing       the distance from the other to the farther end of the range
    both numbers are missing    the width of the range

Rows are compared by the sum of these differences, or of their squares. Ties between neighbours depend on
the last bit, so every sum scales before it subtracts, and adds in the order of the attributes.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wekalike.data.statistics.summary import extremes
from wekalike.data.storage import Sparse, Store, make_csr
from wekalike.data.table import Table
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.errors import CapabilityError
from wekalike.runtime.kernels import kernel


class DistanceParameters(NamedTuple):
    """What a kernel needs to compare scaled cells. Each array has one entry per compared column."""

    squared: bool
    is_nominal: Bools
    low: Floats  # the ends of the training range, after scaling
    high: Floats
    both_missing: Floats  # For a nominal column, also the difference if only one label is missing.


@dataclass(frozen=True)
class Distance:
    """The distance over some ``columns`` of a data set. A cell is scaled to ``(cell - shift) / scale``."""

    columns: Ints
    shift: Floats
    scale: Floats
    metric: DistanceParameters

    @classmethod
    def of(
        cls,
        data: Table,
        columns: Ints | None = None,
        *,
        squared: bool = True,
        normalize: bool = True,
        label_gaps: Floats | None = None,
    ) -> Distance:
        """Return the distance with the ranges of ``data``, which later rows do not widen.

        ``columns`` are the positions to compare, by default those of all numeric, date and nominal inputs.
        ``squared`` sums squares (Euclidean) and not plain differences (Manhattan). ``normalize=False``
        leaves numbers in their own units. ``label_gaps`` gives, for each of ``columns``, the difference
        where a label is missing.
        """
        header = data.header
        columns = header.inputs("numeric", "date", "nominal") if columns is None else columns
        is_nominal = header.mask("nominal")[columns]
        low, high = (np.where(np.isnan(ends), 0, ends)[columns] for ends in extremes(data.store))
        with np.errstate(invalid="ignore", over="ignore"):
            width = high - low
        if not np.isfinite(width).all():
            name = header.names[columns[np.isfinite(width).argmin()]]
            raise CapabilityError(
                f"distances cannot be measured along {name!r}: it has an infinite value, or one above "
                "about 1e307. Replace that value, or make it missing."
            )
        is_scaled = ~is_nominal & normalize
        shift = np.where(is_scaled, low, 0)
        scale = np.where(is_scaled, np.where(width > 0, width, np.inf), 1)  # A constant column becomes 0.
        low, high = np.where(is_scaled, 0, low), np.where(is_scaled, 1, high)
        both_missing = np.where(is_nominal, 1 if label_gaps is None else label_gaps, high - low)
        return cls(columns, shift, scale, DistanceParameters(squared, is_nominal, low, high, both_missing))

    def scaled(self, store: Store) -> Floats:
        """Return the scaled cells of the compared columns, as a new row-major matrix."""
        if isinstance(store, Sparse):
            cells = store.take_columns(self.columns).dense()
        else:
            cells = store.matrix.take(self.columns, axis=1)
        return self._scale(np.ascontiguousarray(cells), slice(None))

    def scaled_sparse(self, store: Sparse) -> Sparse:
        """Return the scaled cells of the compared columns, without expanding them."""
        taken = store.take_columns(self.columns)
        stored = taken.stored
        values = self._scale(stored.data.copy(), stored.indices)
        background = self._scale(taken.background.copy(), slice(None))
        return Sparse(make_csr(values, stored.indices, stored.indptr, len(self.columns)), background)

    def _scale(self, cells: Floats, at: Ints | slice) -> Floats:
        with np.errstate(invalid="ignore", over="ignore"):
            cells -= self.shift[at]
            cells /= self.scale[at]
        return cells

    def differences(self, first: Floats, second: Floats) -> Floats:
        """Return the cell-by-cell differences, never squared, of two `scaled` matrices of one shape."""
        result = np.empty(first.shape)
        _fill_differences(self.metric, np.ascontiguousarray(first), np.ascontiguousarray(second), result)
        return result

    def lengths(self, sums: Floats) -> Floats:
        """Return the Euclidean or Manhattan distances for the sums by which a search compares rows."""
        return np.sqrt(sums) if self.metric.squared else sums


@kernel(allocates=False)
def difference(
    first: float, second: float, is_nominal: bool, low: float, high: float, both_missing: float
) -> float:
    """Return the difference of two scaled cells. The rest are the column's `DistanceParameters`."""
    if not (math.isnan(first) or math.isnan(second)):
        return (0.0 if first == second else 1.0) if is_nominal else abs(first - second)
    known = second if math.isnan(first) else first
    return both_missing if is_nominal or math.isnan(known) else max(high - known, known - low)


@kernel(inline=True, allocates=False)
def term(metric: DistanceParameters, column: int, first: float, second: float) -> float:
    """Return what two scaled cells of one column add to the sum."""
    low, high = metric.low[column], metric.high[column]
    size = difference(first, second, metric.is_nominal[column], low, high, metric.both_missing[column])
    return size * size if metric.squared else size


@kernel(allocates=False)
def _fill_differences(metric: DistanceParameters, first: Floats, second: Floats, result: Floats) -> None:
    _, is_nominal, low, high, both_missing = metric
    for row in range(len(result)):
        for at in range(result.shape[1]):
            result[row, at] = difference(
                first[row, at], second[row, at], is_nominal[at], low[at], high[at], both_missing[at]
            )
