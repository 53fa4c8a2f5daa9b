"""Neighbours among sparse rows, found through the rows that store each column.

Let own(x) be the sum between a row x and the background, the row that stores nothing. The sum between q
and x is own(q) + own(x), corrected in the few columns that both store. That gives every row an estimate in
time proportional to those shared cells. It is right up to rounding, and the near rows get their exact sum.
"""

from typing import NamedTuple

import numpy as np

from wekalike.data.neighbours.distance import Distance, DistanceParameters, term
from wekalike.data.neighbours.shortlist import Shortlist, offer
from wekalike.data.storage import Sparse, Store, make_csr
from wekalike.runtime.arrays import Csr, Floats, Ints
from wekalike.runtime.kernels import kernel

# An estimate is lowered by this share of own(q) + own(x), which is more than rounding can have added.
_ROUNDING = 1e-9


class _Lists(NamedTuple):
    """The arrays of a compressed sparse matrix, by row or by column."""

    starts: Ints
    places: Ints
    values: Floats

    @classmethod
    def of(cls, matrix: Csr) -> "_Lists":
        return cls(matrix.indptr.astype(np.intp), matrix.indices.astype(np.uint32), matrix.data)


class _Index(NamedTuple):
    by_row: _Lists
    by_column: _Lists
    background: Floats
    terms: Floats  # between each cell of by_column and the background
    own: Floats  # for each row


class InvertedIndex:
    """The rows of a sparse ``store``, listed by column."""

    def __init__(self, distance: Distance, store: Sparse):
        self._distance, self._unscaled_background = distance, store.background
        scaled = distance.scaled_sparse(store)
        by_column = _Lists.of(scaled.stored.tocsc())
        terms, own = np.empty(len(by_column.values)), np.zeros(store.shape[0])
        self._index = _Index(_Lists.of(scaled.stored), by_column, scaled.background, terms, own)
        _compare_with_background(distance.metric, self._index)

    def search(self, queries: Store, shortlist: Shortlist) -> None:
        """Offer the rows that may be nearest to each of ``queries``."""
        scaled = self._distance.scaled_sparse(_on_background(queries, self._unscaled_background))
        estimates = np.empty(len(self._index.own))
        _search(self._distance.metric, self._index, _Lists.of(scaled.stored), estimates, shortlist)


def _on_background(store: Store, background: Floats) -> Sparse:
    """Return the same cells, stored wherever they differ from ``background``."""
    if isinstance(store, Sparse) and np.array_equal(store.background, background):
        return store
    cells = store.dense()
    rows, columns = np.nonzero(cells != background)
    starts = rows.searchsorted(np.arange(len(cells) + 1))
    return Sparse(make_csr(cells[rows, columns], columns, starts, len(background)), background)


@kernel(allocates=False)
def _compare_with_background(metric: DistanceParameters, index: _Index) -> None:
    starts, rows, values = index.by_column
    for column in range(len(index.background)):
        for at in range(starts[column], starts[column + 1]):
            index.terms[at] = term(metric, column, values[at], index.background[column])
            index.own[rows[at]] += index.terms[at]


@kernel(allocates=False)
def _search(
    metric: DistanceParameters, index: _Index, queries: _Lists, estimates: Floats, shortlist: Shortlist
) -> None:
    starts, rows, values = index.by_column
    for query in range(len(queries.starts) - 1):
        for row in range(len(estimates)):
            estimates[row] = index.own[row] * (1 - _ROUNDING)
        own = 0.0
        for cell in range(queries.starts[query], queries.starts[query + 1]):
            column, value = queries.places[cell], queries.values[cell]
            alone = term(metric, column, value, index.background[column])
            own += alone * (1 - _ROUNDING)
            for at in range(np.uintp(starts[column]), np.uintp(starts[column + 1])):
                estimates[rows[at]] += term(metric, column, value, values[at]) - alone - index.terms[at]
        for row in range(len(estimates)):
            if not estimates[row] + own > shortlist.heaps[query, 0]:  # An infinite cell gives NaN.
                offer(shortlist, query, row, _exact_sum(metric, index, row, queries, query))


@kernel(allocates=False)
def _exact_sum(metric: DistanceParameters, index: _Index, row: int, queries: _Lists, query: int) -> float:
    """Add up the columns that either row stores, in order. The others would add 0."""
    rows, width = index.by_row, len(index.background)
    here, there, total = queries.starts[query], rows.starts[row], 0.0
    while True:
        in_query = np.intp(queries.places[here]) if here < queries.starts[query + 1] else width
        in_row = np.intp(rows.places[there]) if there < rows.starts[row + 1] else width
        column = int(min(in_query, in_row))
        if column == width:
            return total
        first = second = index.background[column]
        if in_query == column:
            first, here = queries.values[here], here + 1
        if in_row == column:
            second, there = rows.values[there], there + 1
        total += term(metric, column, first, second)
