"""The nearest rows met so far, for each of a block of queries."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel


class Neighbours(NamedTuple):
    """The neighbours of some queries, one query after another.

    Those of query q lie between ``starts[q]`` and ``starts[q + 1]``: the nearest first, and equally near
    ones in the order of their rows. ``sums`` holds their sums of differences, or of squared differences.
    """

    starts: Ints
    rows: Ints
    sums: Floats

    def queries(self) -> Ints:
        """Return the query of each neighbour."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    @classmethod
    def joined(cls, parts: list[Neighbours]) -> Neighbours:
        """Return the neighbours of several blocks of queries as one."""
        counts = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        rows, sums = [part.rows for part in parts], [part.sums for part in parts]
        return cls(counts.cumsum(), np.concatenate(rows), np.concatenate(sums))


class Shortlist(NamedTuple):
    """Every row that was among a query's k nearest, ties included, when it was offered."""

    heaps: Floats  # queries × k: the least sums as a max-heap, so that [q, 0] is the limit for query q
    excluded: Ints  # for each query, a row that is never its neighbour, or -1
    skips_identical: bool
    entries: Ints  # One number: their count so far. It goes on rising when the three arrays below are full.
    queries: Ints
    rows: Ints
    sums: Floats

    @classmethod
    def empty(cls, excluded: Ints, k: int, skips_identical: bool, room: int) -> Shortlist:
        """Return a list for ``len(excluded)`` queries, with ``room`` for that many entries."""
        heaps, count = np.full((len(excluded), k), np.inf), np.zeros(1, np.intp)
        queries, rows = np.empty(room, np.int16), np.empty(room, np.intp)
        return cls(heaps, excluded, skips_identical, count, queries, rows, np.empty(room))

    def neighbours(self) -> Neighbours:
        """Return the entries that no later ones have pushed out."""
        count = self.entries[0]
        kept = np.flatnonzero(self.sums[:count] <= self.heaps[:, 0][self.queries[:count]])
        return self._listed(kept[np.lexsort((self.rows[kept], self.sums[kept], self.queries[kept]))])

    def contenders(self) -> Neighbours:
        """Return all entries, each query's in the order in which they were offered."""
        return self._listed(np.argsort(self.queries[: self.entries[0]], kind="stable"))

    def _listed(self, entries: Ints) -> Neighbours:
        starts = self.queries[entries].searchsorted(np.arange(len(self.heaps) + 1))
        return Neighbours(starts, self.rows[entries], self.sums[entries])


@kernel(allocates=False)
def offer(shortlist: Shortlist, query: int, row: int, total: float) -> None:
    """Enter a row, whose exact sum is ``total``, unless k others are nearer to the query."""
    heaps = shortlist.heaps
    if total > heaps[query, 0] or row == shortlist.excluded[query]:
        return
    if total == 0 and shortlist.skips_identical:
        return
    entry = shortlist.entries[0]
    shortlist.entries[0] += 1
    if entry < len(shortlist.rows):
        shortlist.queries[entry], shortlist.rows[entry], shortlist.sums[entry] = query, row, total
    # The new sum replaces the greatest, and sinks to its place in the heap.
    at, k = 0, heaps.shape[1]
    while 2 * at + 1 < k:
        child = 2 * at + 1
        if child + 1 < k and heaps[query, child + 1] > heaps[query, child]:
            child += 1
        if heaps[query, child] <= total:
            break
        heaps[query, at] = heaps[query, child]
        at = child
    heaps[query, at] = total
