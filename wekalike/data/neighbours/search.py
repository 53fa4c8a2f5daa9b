"""The exact search for each query's k nearest rows, and for every row that ties with the k-th."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np

from wekalike.data.neighbours.distance import Distance
from wekalike.data.neighbours.inverted_index import InvertedIndex
from wekalike.data.neighbours.kd_tree import KdTree
from wekalike.data.neighbours.products import Products
from wekalike.data.neighbours.shortlist import Neighbours, Shortlist
from wekalike.data.storage import Sparse, Store
from wekalike.runtime import progress
from wekalike.runtime.arrays import Ints
from wekalike.runtime.parallel.threads import map_threads

R = TypeVar("R")

# The queries that are searched together. Memory grows with this, and not with the number of queries.
_BLOCK = 256
# A plain scan is done before an index is built if there are fewer queries, or fewer cells to compare.
_FEW_QUERIES = 32
_FEW_CELLS = 5_000_000
# With more columns than this, a tree's boxes rule out too little to beat matrix products.
_TREE_COLUMNS = 7
# Sparse rows are expanded if they store more than this share of their cells.
_DENSE_SHARE = 0.2


class NeighbourSearch:
    """Finds the rows of ``store`` that are nearest by ``distance``.

    ``skip_identical`` passes over rows at distance 0. Queries have the same attributes as ``store``.

    >>> import wekalike
    >>> iris = wekalike.read("datasets/iris.arff")
    >>> search = NeighbourSearch(Distance.of(iris), iris.store)
    >>> search.nearest(iris[:1].store, 2).rows.tolist()
    [0, 27]
    """

    def __init__(self, distance: Distance, store: Store, *, skip_identical: bool = False):
        self.distance, self._store, self._skip_identical = distance, store, skip_identical

    def nearest(self, queries: Store, k: int, exclude: Ints | None = None) -> Neighbours:
        """Return the ``k`` nearest rows of each query, with ties, or all rows if there are fewer.

        ``exclude`` gives each query a row that is not its neighbour, usually itself, or -1.
        """
        return Neighbours.joined(self.map_blocks(lambda _, found: found, queries, k, exclude))

    def map_blocks(
        self, use: Callable[[slice, Neighbours], R], queries: Store, k: int, exclude: Ints | None = None
    ) -> list[R]:
        """Return ``use(block, neighbours)`` for each block of queries, in order. The rest is as in `nearest`.

        This never holds all the neighbours at once, which matters where many rows tie.
        """
        return self._map(self._index_for(queries), Shortlist.neighbours, use, queries, k, exclude)

    def map_contenders(
        self, use: Callable[[slice, Neighbours], R], queries: Store, k: int, exclude: Ints | None = None
    ) -> list[R]:
        """As `map_blocks`, but with every row that is among a query's ``k`` nearest of the rows up to it.

        They come in the order of the rows, for a caller that settles ties by that order, as ReliefF does.
        """
        index = self._inverted_index if self._is_sparse() else self._scan
        return self._map(index, Shortlist.contenders, use, queries, k, exclude)

    def _map(
        self,
        index: KdTree | Products | InvertedIndex,
        read: Callable[[Shortlist], Neighbours],
        use: Callable[[slice, Neighbours], R],
        queries: Store,
        k: int,
        exclude: Ints | None,
    ) -> list[R]:
        count, k = queries.shape[0], max(min(k, self._store.shape[0]), 1)
        excluded = np.full(count, -1) if exclude is None else np.array(exclude, np.intp)
        # Among n rows in random order, about k·ln(n/k) are among the k nearest when their turn comes.
        room = min(count, _BLOCK) * math.ceil(2 * k * (2 + math.log(self._store.shape[0] / k + 1)))

        def search(block: slice) -> R:
            nonlocal room
            while True:
                shortlist = Shortlist.empty(excluded[block], k, self._skip_identical, room)
                index.search(queries.block(block), shortlist)
                if shortlist.entries[0] <= len(shortlist.rows):
                    break
                room = 2 * int(shortlist.entries[0])  # Ties filled the list, as they will in later blocks.
            advance(len(shortlist.heaps))
            return use(block, read(shortlist))

        blocks = [slice(first, min(first + _BLOCK, count)) for first in range(0, max(count, 1), _BLOCK)]
        with progress.task("Finding neighbours", count) as advance:
            return map_threads(search, blocks)

    def _is_sparse(self) -> bool:
        store = self._store
        return isinstance(store, Sparse) and store.cells_per_row < _DENSE_SHARE * store.shape[1]

    def _index_for(self, queries: Store) -> KdTree | Products | InvertedIndex:
        store, count, width = self._store, queries.shape[0], len(self.distance.columns)
        if self._is_sparse():
            return self._inverted_index
        if count < _FEW_QUERIES or count * store.shape[0] * width < _FEW_CELLS:
            return self._scan
        if width <= _TREE_COLUMNS or not Products.suits(self.distance.metric):
            return self._tree
        return self._products

    @cached_property
    def _products(self) -> Products:
        return Products(self.distance, self._store)

    @cached_property
    def _scan(self) -> KdTree:
        return KdTree(self.distance, self._store, leaf_size=max(self._store.shape[0], 1))

    @cached_property
    def _tree(self) -> KdTree:
        is_narrow = len(self.distance.columns) <= _TREE_COLUMNS
        return KdTree(self.distance, self._store, leaf_size=32 if is_narrow else 512)

    @cached_property
    def _inverted_index(self) -> InvertedIndex:
        assert isinstance(self._store, Sparse)
        return InvertedIndex(self.distance, self._store)
