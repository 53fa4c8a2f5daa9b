"""A k-d tree, which passes over whole boxes of rows. With a single leaf it is a plain scan.

The tree is complete: node i has the children 2i + 1 and 2i + 2, which each take half of its rows. A missing
cell is never nearer than a known one within the training range, so the boxes enclose known cells only.
"""

import math
from typing import NamedTuple

import numpy as np

from wekalike.data.neighbours.distance import Distance, DistanceParameters, difference, term
from wekalike.data.neighbours.shortlist import Shortlist, offer
from wekalike.data.storage import Store
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel

# The rows whose sums are worked out side by side, in the processor's vector registers.
_TILE = 256
_DEEPEST = 64


class _Nodes(NamedTuple):
    first: Ints  # Each node holds the rows order[first:last].
    last: Ints
    low: Floats  # nodes × columns: the corners of each node's box
    high: Floats
    order: Ints


class KdTree:
    """The rows of ``store``, in leaves of at most ``leaf_size``."""

    def __init__(self, distance: Distance, store: Store, leaf_size: int):
        self._distance = distance
        cells = distance.scaled(store)
        rows, width = cells.shape
        count = 2 ** (1 + math.ceil(math.log2(max(rows / leaf_size, 1)))) - 1
        low, high = np.tile(distance.metric.low, (count, 1)), np.tile(distance.metric.high, (count, 1))
        self._nodes = _Nodes(np.zeros(count, np.intp), np.full(count, rows), low, high, np.arange(rows))
        if count > 1:
            _split(distance.metric, cells, self._nodes, np.empty(rows))
            cells = cells.take(self._nodes.order, axis=0)
        self._by_column = np.ascontiguousarray(cells.T).reshape(width, rows)

    def search(self, queries: Store, shortlist: Shortlist) -> None:
        """Offer the rows that may be nearest to each of ``queries``."""
        scaled = self._distance.scaled(queries)
        scratch = np.empty(_TILE), np.empty(_DEEPEST, np.intp), np.empty(_DEEPEST)
        _search(self._distance.metric, self._nodes, self._by_column, scaled, shortlist, scratch)


@kernel(allocates=False)
def _split(metric: DistanceParameters, cells: Floats, nodes: _Nodes, keys: Floats) -> None:
    """Fit each node's box to its rows, and halve them along its widest side."""
    order, width = nodes.order, cells.shape[1]
    for node in range(len(nodes.first)):
        first, last, low, high = nodes.first[node], nodes.last[node], nodes.low[node], nodes.high[node]
        for column in range(width):
            low[column], high[column] = metric.high[column], metric.low[column]
        for at in range(first, last):
            for column in range(width):
                value = cells[order[at], column]
                low[column] = value if value < low[column] else low[column]
                high[column] = value if value > high[column] else high[column]
        widest, greatest = 0, -1.0
        for column in range(width):
            if low[column] > high[column]:  # Nothing is known here.
                low[column], high[column] = metric.low[column], metric.high[column]
            elif term(metric, column, low[column], high[column]) > greatest:
                widest, greatest = column, term(metric, column, low[column], high[column])
        left, middle = 2 * node + 1, (first + last) // 2
        if left < len(nodes.first):
            for at in range(first, last):
                value = cells[order[at], widest]
                keys[at] = math.inf if math.isnan(value) else value
            _select(keys, order, first, last - 1, middle)
            nodes.first[left], nodes.last[left] = first, middle
            nodes.first[left + 1], nodes.last[left + 1] = middle, last


@kernel(allocates=False)
def _select(keys: Floats, order: Ints, left: int, right: int, wanted: int) -> None:
    """Hoare's selection: move the smaller keys before the place ``wanted``, and ``order`` along with them."""
    while left < right:
        pivot, up, down = keys[wanted], left, right
        while up <= down:
            while keys[up] < pivot:
                up += 1
            while keys[down] > pivot:
                down -= 1
            if up <= down:
                keys[up], keys[down] = keys[down], keys[up]
                order[up], order[down] = order[down], order[up]
                up, down = up + 1, down - 1
        if down < wanted:
            left = up
        if wanted < up:
            right = down


@kernel(allocates=False)
def _search(
    metric: DistanceParameters,
    nodes: _Nodes,
    by_column: Floats,
    queries: Floats,
    shortlist: Shortlist,
    scratch: tuple[Floats, Ints, Floats],
) -> None:
    """Walk the tree depth first for each query, the nearer child first."""
    sums, waiting, bounds = scratch  # A stack holds the waiting nodes, and their bounds.
    for query in range(len(queries)):
        cells = queries[query]
        waiting[0], bounds[0], count = 0, 0.0, 1
        while count:
            count -= 1
            node = waiting[count]
            if bounds[count] > shortlist.heaps[query, 0]:
                continue
            if 2 * node + 1 < len(nodes.first):
                near, far = 2 * node + 1, 2 * node + 2
                to_near, to_far = _to_box(metric, nodes, near, cells), _to_box(metric, nodes, far, cells)
                if to_far < to_near:
                    near, far, to_near, to_far = far, near, to_far, to_near
                waiting[count], bounds[count] = far, to_far
                waiting[count + 1], bounds[count + 1] = near, to_near
                count += 2
                continue
            for first in range(nodes.first[node], nodes.last[node], _TILE):
                size = min(_TILE, nodes.last[node] - first)
                _sum_tile(metric, by_column, first, cells, sums[:size])
                for at in range(size):
                    if sums[at] <= shortlist.heaps[query, 0]:
                        offer(shortlist, query, nodes.order[first + at], sums[at])


@kernel(allocates=False)
def _to_box(metric: DistanceParameters, nodes: _Nodes, node: int, cells: Floats) -> float:
    """Return a sum that no row of the node falls below. Rounding keeps order, so this holds to the bit."""
    total = 0.0
    for column in range(len(cells)):
        value = cells[column]
        if not math.isnan(value):
            nearest = min(max(value, nodes.low[node, column]), nodes.high[node, column])
            if not metric.is_nominal[column]:
                total += term(metric, column, value, nearest)
            elif nearest != value:
                total += min(term(metric, column, value, math.nan), 1.0)
    return total


@kernel(allocates=False)
def _sum_tile(metric: DistanceParameters, by_column: Floats, first: int, cells: Floats, sums: Floats) -> None:
    """Fill ``sums`` for the query ``cells`` and the rows from ``first`` on."""
    for at in range(len(sums)):
        sums[at] = 0.0
    for column in range(len(cells)):
        value, stored, is_nominal = cells[column], by_column[column, first:], metric.is_nominal[column]
        low, high, both_missing = metric.low[column], metric.high[column], metric.both_missing[column]
        for at in range(len(sums)):
            size = difference(value, stored[at], is_nominal, low, high, both_missing)
            sums[at] += size * size if metric.squared else size
