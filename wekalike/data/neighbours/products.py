"""Euclidean neighbours among many columns, shortlisted by matrix products in single precision.

With numbers centred, and a missing one taken as 0, the sum of squares between a query q and a row x is

    Σ (q² + x² − 2·q·x)  +  Σ missing(q)·extra(x)  +  Σ missing(x)·extra(q)

where ``extra`` makes up the rest of a gap's difference. A label adds ½ to the squares, and takes 1 off again
where the indicators of q and x agree. The first sum is one dot product of two slightly longer vectors. The
second is added for each of the query's gaps, and the third is replaced by the least that it can be. Every
positive part is shrunk by more than rounding can add, so the result is a lower bound. Only the rows that it
cannot rule out get their exact sum.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from wekalike.data.neighbours.distance import Distance, DistanceParameters, term
from wekalike.data.neighbours.shortlist import Shortlist, offer
from wekalike.data.storage import Store
from wekalike.runtime.arrays import Floats
from wekalike.runtime.kernels import kernel
from wekalike.runtime.parallel.threads import map_threads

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
    """The rows of ``store``, as vectors in tiles."""

    def __init__(self, distance: Distance, store: Store):
        self._distance, metric = distance, distance.metric
        self._cells = cells = distance.scaled(store)
        self._nominal, self._numeric = np.flatnonzero(metric.is_nominal), np.flatnonzero(~metric.is_nominal)
        self._indicators = np.minimum(metric.high[self._nominal] + 1, _MOST_INDICATORS).astype(np.intp)
        # Any point within the ranges would do, but one among the rows loses the fewest digits.
        sample = cells[:: len(cells) // 1000 + 1]
        mean = np.nansum(sample, axis=0) / np.maximum((~np.isnan(sample)).sum(axis=0), 1)
        self._centre = np.clip(mean, metric.low, metric.high)
        terms = 2 * len(self._numeric) + self._indicators.sum() + 2
        self._shrink = 1 - 4 * (terms + 4) * 2.0**-24
        self._tiles = map_threads(self._tile, range(0, len(cells), _TILE))

    @staticmethod
    def suits(metric: DistanceParameters) -> bool:
        """Tell whether the products bound this metric."""
        is_modest = (np.maximum(abs(metric.low), abs(metric.high)) < _LARGEST_CELL).all()
        return bool(metric.squared and is_modest and (metric.both_missing[metric.is_nominal] == 1).all())

    def search(self, queries: Store, shortlist: Shortlist) -> None:
        """Offer the rows that may be nearest to each of ``queries``."""
        scaled = self._distance.scaled(queries)
        # Moving a far query towards the rows only lowers its bounds.
        vectors = self._vectors(np.clip(scaled, -_LARGEST_CELL, _LARGEST_CELL), are_queries=True)
        bounds = np.empty((len(vectors), _TILE), np.float32)
        for number, (tile, extras) in enumerate(self._tiles):
            np.matmul(vectors, tile, out=bounds)
            _settle(self._distance.metric, bounds, extras, scaled, self._cells, number * _TILE, shortlist)

    def _tile(self, first: int) -> tuple[_Singles, _Singles]:
        """Return the vectors and the extras of the rows from ``first`` on, as columns of a whole tile."""
        cells = self._cells[first : first + _TILE]
        vectors = self._vectors(cells, are_queries=False)
        tile, extras = (np.zeros((part.shape[1], _TILE), np.float32) for part in (vectors, cells))
        tile[:, : len(cells)], extras[:, : len(cells)] = vectors.T, self._extras(cells).T * self._shrink
        return tile, extras

    def _vectors(self, cells: Floats, are_queries: bool) -> _Singles:
        """Return one side of the product for each row of scaled ``cells``."""
        numbers, indicators = (cells - self._centre)[:, self._numeric], self._indicators_of(cells)
        is_missing = np.isnan(numbers)
        numbers[is_missing] = 0
        squares = np.einsum("ij,ij->i", numbers, numbers) + len(self._nominal) / 2
        if not are_queries:
            metric = self._distance.metric
            least_extras = (self._centre - metric.low) * (metric.high - self._centre)
            squares += is_missing @ least_extras[self._numeric]
        squares = squares * self._shrink - 1e-30  # Smaller squares are lost in single precision.
        ones = np.ones(len(cells))
        parts = (
            [-2 * numbers, -indicators, squares, ones]
            if are_queries
            else [numbers, indicators, ones, squares]
        )
        return np.column_stack(parts).astype(np.float32)

    def _indicators_of(self, cells: Floats) -> Floats:
        indicators = np.zeros((len(cells), self._indicators.sum()))
        labels = cells[:, self._nominal]
        rows, at = np.nonzero(~np.isnan(labels))
        starts = self._indicators.cumsum() - self._indicators
        indicators[rows, starts[at] + labels[rows, at].astype(np.intp) % self._indicators[at]] = 1
        return indicators

    def _extras(self, cells: Floats) -> Floats:
        """Return what the numbers of some rows add, beyond their vectors, where a query has a gap."""
        metric, centre = self._distance.metric, self._centre
        extras: Floats = np.maximum(metric.high - cells, cells - metric.low) ** 2 - (cells - centre) ** 2
        both_missing = metric.both_missing**2 - (centre - metric.low) * (metric.high - centre)
        np.copyto(extras, both_missing, where=np.isnan(cells))
        return extras


@kernel(allocates=False)
def _settle(
    metric: DistanceParameters,
    bounds: _Singles,
    extras: _Singles,
    queries: Floats,
    cells: Floats,
    first: int,
    shortlist: Shortlist,
) -> None:
    """Offer each row of a tile, which starts at the row ``first``, whose bound is within a query's limit."""
    for query in range(len(queries)):
        for column in range(cells.shape[1]):
            if math.isnan(queries[query, column]) and not metric.is_nominal[column]:
                for at in range(_TILE):
                    bounds[query, at] += extras[column, at]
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
