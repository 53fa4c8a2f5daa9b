"""Listing a node's rows by their rank in one column, as sort keys that point into `Entries`.

The rows that share a rank and a class may be pooled into one entry. That spares a
column with few values its sort, and a column of mostly zeros nearly all of its rows.
"""

import numpy as np

from wekalike.classifiers.trees.engine.ranks import (
    PLACE_BITS,
    PLACE_MASK,
    Ranked,
    gather_keys,
    sort_keys,
)
from wekalike.classifiers.trees.greedy.workspace import MOST_TALLIES, SUM, Entries, Node
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel

# Looking a row up in a sparse column costs about as much as reading this many of the column's cells.
_LOOK_UP_COST = 8


@kernel(inline=True, allocates=False)
def add_entry(table: Floats, line: int, entries: Entries, place: int, part: float) -> None:
    """Add ``part`` of an entry to a line of a table."""
    table[line, entries.labels[place]] += part * entries.weights[place]
    if len(entries.sums):
        table[line, SUM] += part * entries.sums[place]


@kernel(inline=True, allocates=False)
def list_unusual(ranked: Ranked, column: int, rows: Ints, entries: Entries) -> int:
    """Write the keys of the rows that lack the column's usual rank, and return their number."""
    keys, usual, count = entries.keys, ranked.usual[column], 0
    start, stop = ranked.starts[column], ranked.starts[column + 1]
    if ranked.cells.is_sparse and stop - start < _LOOK_UP_COST * len(rows):
        stored_rows, stored_ranks = ranked.rows[start:stop], ranked.ranks[start:stop]
        for at in range(len(stored_rows)):
            # A row that is not in this node has the place that it last had elsewhere.
            place = min(entries.place_of[np.uint32(stored_rows[at])], len(rows) - 1)
            keys[np.uint64(count)] = np.int64(stored_ranks[at]) << PLACE_BITS | place
            count += (rows[place] == stored_rows[at]) & (stored_ranks[at] != usual)
        return count
    return gather_keys(ranked, column, rows, usual, keys)


@kernel(inline=True, allocates=False)
def list_entries(ranked: Ranked, column: int, node: Node, entries: Entries) -> int:
    """Write keys that cover all the node's rows, and return their number. Missing values are never pooled."""
    count = list_unusual(ranked, column, node.rows, entries)
    if 0 < count < len(node.rows):
        return _pool_the_rest(entries, count, node, ranked.usual[column])
    return count


@kernel(inline=True, allocates=False)
def _pool_the_rest(entries: Entries, count: int, node: Node, rank: int) -> int:
    """Add an entry per class for the rows that the first ``count`` keys leave out. Return the new count."""
    is_numeric, first_pool = len(entries.sums) > 0, len(node.rows)
    labels = 1 if is_numeric else node.width
    for label in range(labels):
        entries.labels[first_pool + label] = label
        entries.weights[first_pool + label] = entries.totals[label]
    if is_numeric:
        entries.sums[first_pool] = entries.totals[SUM]
    for at in range(count):
        place = entries.keys[at] & PLACE_MASK
        entries.weights[first_pool + entries.labels[place]] -= entries.weights[place]
        if is_numeric:
            entries.sums[first_pool] -= entries.sums[place]
    for pool in range(first_pool, first_pool + labels):
        entries.keys[count] = np.int64(rank) << PLACE_BITS | pool
        count += entries.weights[pool] > 0
    return count


@kernel(inline=True, allocates=False)
def order_entries(entries: Entries, count: int, levels: int, node: Node) -> int:
    """Put the first ``count`` keys in order of rank, and return how many there then are."""
    labels = 1 if len(entries.sums) else node.width
    if levels * labels <= min(count, MOST_TALLIES):
        return _pool_by_rank(entries, count, levels, labels, len(node.rows) + labels)
    sort_keys(entries.keys[:count], levels, entries.spare_keys, entries.sort_counts)
    return count


@kernel(inline=True, allocates=False)
def _pool_by_rank(entries: Entries, count: int, levels: int, labels: int, first_pool: int) -> int:
    """Replace the keys by one for each rank and class that occurs, followed by those of missing values."""
    keys, is_numeric = entries.keys, len(entries.sums) > 0
    for pool in range(first_pool, first_pool + levels * labels):
        entries.weights[pool] = 0
        if is_numeric:
            entries.sums[pool] = 0
    missing = 0
    for at in range(count):
        rank, place = keys[at] >> PLACE_BITS, keys[at] & PLACE_MASK
        if rank == levels:
            entries.spare_keys[missing] = keys[at]
            missing += 1
            continue
        pool = first_pool + rank * labels + entries.labels[place]
        entries.weights[pool] += entries.weights[place]
        if is_numeric:
            entries.sums[pool] += entries.sums[place]
    count = 0
    for rank in range(levels):
        for label in range(labels):
            pool = first_pool + rank * labels + label
            entries.labels[pool] = label
            keys[count] = rank << PLACE_BITS | pool
            count += entries.weights[pool] > 0
    for at in range(missing):
        keys[count + at] = entries.spare_keys[at]
    return count + missing
