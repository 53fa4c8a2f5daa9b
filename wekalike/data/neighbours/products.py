"""Euclidean neighbours among many columns, shortlisted by matrix products in single precision.

The sum of squares between a query q and a row x is itself a dot product of two longer vectors:

    Σ (q² + x² − 2·q·x)  +  Σ missing(q)·extra(x)  +  Σ missing(x)·extra(q)

Numbers are centred, and a missing one counts as 0 in the first sum; ``extra`` makes up the rest of its
difference. A label adds ½ to the squares, and takes 1 off again where the indicators of q and x agree.
Every positive part is shrunk by more than rounding can add, so the product is a lower bound. Only the rows
that it cannot rule out get their exact sum.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from wekalike.data.neighbours.distance import Distance, Metric, term
from wekalike.data.neighbours.shortlist import Shortlist, offer
from wekalike.data.storage import Store
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel
from wekalike.runtime.threads import map_threads

_Singles: TypeAlias = NDArray[np.float32]

# Labels beyond this many share indicators, which loosens the bound but keeps the vectors short.
_MOST_INDICATORS = 32
# Larger cells could overflow single precision once they are squared and added.
_LARGEST_CELL = 1e15
# The rows in one product, whose result should stay in the processor's cache.
_TILE = 768
# The bounds that are compared with the limit at one go.
_RUN = 64


class Products:
    """The rows of ``store``, ready for queries that have gaps in the compared columns ``query_gaps`` only."""

    def __init__(self, distance: Distance, store: Store, query_gaps: Ints):
        self._distance, metric = distance, distance.metric
        self._cells = cells = distance.scaled(store)
        self._nominal, self._numeric = np.flatnonzero(metric.is_nominal), np.flatnonzero(~metric.is_nominal)
        self._indicators = np.minimum(metric.high[self._nominal] + 1, _MOST_INDICATORS).astype(np.intp)
        is_missing = np.isnan(cells)
        known = np.maximum(len(cells) - is_missing.sum(axis=0), 1)
        self._centre = np.clip(cells.sum(axis=0, where=~is_missing) / known, metric.low, metric.high)
        self._row_gaps = np.flatnonzero(is_missing.any(axis=0) & ~metric.is_nominal)
        self._query_gaps = query_gaps[~metric.is_nominal[query_gaps]]
        self._tiles = map_threads(self._tile, range(0, len(cells), _TILE))

    @staticmethod
    def suits(metric: Metric) -> bool:
        """Tell whether the products bound this metric."""
        is_modest = (np.maximum(abs(metric.low), abs(metric.high)) < _LARGEST_CELL).all()
        return bool(metric.squared and is_modest and (metric.both_missing[metric.is_nominal] == 1).all())

    def search(self, queries: Store, shortlist: Shortlist) -> None:
        """Offer the rows that may be nearest to each of ``queries``."""
        scaled = self._distance.scaled(queries)
        # Moving a far query towards the rows only lowers its bounds.
        vectors = self._vectors(np.clip(scaled, -_LARGEST_CELL, _LARGEST_CELL), are_queries=True)
        bounds = np.empty((len(vectors), _TILE), np.float32)
        for number, tile in enumerate(self._tiles):
            np.matmul(vectors, tile, out=bounds)
            _settle(self._distance.metric, bounds, scaled, self._cells, number * _TILE, shortlist)

    def _tile(self, first: int) -> _Singles:
        """Return the vectors of the rows from ``first`` on as columns, padded to a whole tile."""
        vectors = self._vectors(self._cells[first : first + _TILE], are_queries=False)
        tile = np.zeros((vectors.shape[1], _TILE), np.float32)
        tile[:, : len(vectors)] = vectors.T
        return tile

    def _vectors(self, cells: Floats, are_queries: bool) -> _Singles:
        """Return one side of the product for each row of scaled ``cells``."""
        centred = np.nan_to_num(cells - self._centre)
        numbers, indicators = centred[:, self._numeric], self._indicators_of(cells)
        length = numbers.shape[1] + indicators.shape[1] + len(self._row_gaps) + len(self._query_gaps) + 2
        shrink = 1 - 4 * (length + 4) * 2.0**-24
        # The last term allows for squares that are too small for single precision.
        squares = (np.einsum("ij,ij->i", numbers, numbers) + len(self._nominal) / 2) * shrink - 1e-30
        ones = np.ones(len(cells))
        if are_queries:
            missing, extra = np.isnan(cells[:, self._query_gaps]), self._extra(cells, centred, self._row_gaps)
            parts = [-2 * numbers, -indicators, missing, extra * shrink, squares, ones]
        else:
            missing, extra = np.isnan(cells[:, self._row_gaps]), self._extra(cells, centred, self._query_gaps)
            parts = [numbers, indicators, extra * shrink, missing, ones, squares]
        return np.column_stack(parts).astype(np.float32)

    def _indicators_of(self, cells: Floats) -> Floats:
        indicators = np.zeros((len(cells), self._indicators.sum()))
        labels = cells[:, self._nominal]
        rows, at = np.nonzero(~np.isnan(labels))
        starts = self._indicators.cumsum() - self._indicators
        indicators[rows, starts[at] + labels[rows, at].astype(np.intp) % self._indicators[at]] = 1
        return indicators

    def _extra(self, cells: Floats, centred: Floats, columns: Ints) -> Floats:
        """Return what these cells add, beyond their squares, when the other side's cell is missing."""
        metric, values = self._distance.metric, cells[:, columns]
        farthest = np.maximum(metric.high[columns] - values, values - metric.low[columns])
        half_of_both = metric.both_missing[columns] ** 2 / 2
        return np.where(np.isnan(values), half_of_both, farthest**2 - centred[:, columns] ** 2)


@kernel(allocates=False)
def _settle(
    metric: Metric, bounds: _Singles, queries: Floats, cells: Floats, first: int, shortlist: Shortlist
) -> None:
    """Offer each row of a tile, which starts at the row ``first``, whose bound is within a query's limit."""
    for query in range(len(queries)):
        if not _any_within(bounds[query], shortlist.heaps[query, 0]):
            continue
        for start in range(0, _TILE, _RUN):
            if not _any_within(bounds[query, start : start + _RUN], shortlist.heaps[query, 0]):
                continue
            for at in range(start, min(start + _RUN, len(cells) - first)):
                if bounds[query, at] <= shortlist.heaps[query, 0]:
                    total = 0.0
                    for column in range(cells.shape[1]):
                        total += term(metric, column, queries[query, column], cells[first + at, column])
                    offer(shortlist, query, first + at, total)


@kernel(allocates=False)
def _any_within(bounds: _Singles, limit: float) -> bool:
    """Look at every bound: without an early exit, the loop compares a whole vector register at a time."""
    single, found = np.float32(limit), False
    for at in range(len(bounds)):
        found |= bounds[at] <= single
    return found
