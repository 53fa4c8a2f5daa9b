"""Weka's order among rows that have the same value.

Sums of fractional weights round differently in another order, and rounding settles ties between splits. So
with gaps or fractional weights, only Weka's own order is sure to give Weka's tree. Its quicksort is several
times slower than our sort, so we follow it on small data alone. Elsewhere equal values come in any order.
"""

from typing import NamedTuple

import numpy as np

from wekalike.classifiers.trees.engine.ranks import (
    NO_RANK,
    PLACE_BITS,
    PLACE_MASK,
    Ranked,
    gather_keys,
    sort_keys,
)
from wekalike.classifiers.trees.greedy.workspace import Entries
from wekalike.data.instances import Instances
from wekalike.java.sorting import compiled_quicksort
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel

# The most cells, rows × numeric attributes (sparse data: all attributes), for which Weka's order is followed.
MOST_CELLS = 200_000

ANY_ORDER = 0
# RandomTree sorts a node's rows for each attribute in turn, and its children inherit the last order.
RESORTED = 1
# REPTree sorts each attribute once, before it grows.
PRESORTED = 2


class Ties(NamedTuple):
    """How rows with the same value are ordered."""

    rule: int = ANY_ORDER
    # PRESORTED: each row's position in the order of the numeric column c is ``positions[starts[c] + row]``.
    positions: Ints = np.empty(0, np.int64)
    starts: Ints = np.empty(0, np.int64)


def _order_matters(data: Instances, weights: Floats | None) -> bool:
    columns = len(data.header.inputs() if data.is_sparse else data.header.inputs("numeric", "date"))
    if not (data.classAttribute().isNominal() and 0 < len(data) * columns <= MOST_CELLS):
        return False
    has_gaps = (data.store.missing_columns() != data.classIndex()).any()
    # Pooling would also lose the rows of no weight, whose values move Weka's thresholds.
    return bool(has_gaps or (weights is not None and ((weights % 1 != 0) | (weights == 0)).any()))


def random_tree_ties(data: Instances, weights: Floats | None) -> Ties:
    """Return RandomTree's order. ``weights`` are those of its rows, or None if they are a bag's counts."""
    return Ties(RESORTED if _order_matters(data, weights) else ANY_ORDER)


def rep_tree_ties(data: Instances, ranked: Ranked, rows: Ints) -> Ties:
    """Return REPTree's order, for growing on ``rows``."""
    if not _order_matters(data, data.weights):
        return Ties()
    numeric = data.header.inputs("numeric", "date")
    positions, starts = np.zeros(len(numeric) * len(data), np.int64), np.zeros(len(data.header), np.int64)
    starts[numeric] = np.arange(len(numeric)) * len(data)
    keys = np.empty(len(rows), np.int64)
    for column in numeric.tolist():
        gather_keys(ranked, column, rows.astype(np.int32), NO_RANK, keys)
        compiled_quicksort(keys >> PLACE_BITS, keys)
        positions[starts[column] + rows[keys & PLACE_MASK]] = np.arange(len(rows))
    return Ties(PRESORTED, positions, starts)


@kernel(allocates=False)
def list_in_wekas_order(ranked: Ranked, column: int, rows: Ints, ties: Ties, entries: Entries) -> None:
    """Write the key of each of a node's rows, sorted by rank if the column is numeric.

    Under RESORTED, the places in the keys that are already there give the order to start from.
    """
    keys, spare, is_numeric = entries.keys[: len(rows)], entries.spare_keys, not ranked.is_nominal[column]
    if ties.rule == PRESORTED:
        for place in range(len(rows)):
            position = ties.positions[ties.starts[column] + rows[place]] if is_numeric else 0
            keys[place] = position << PLACE_BITS | place
        if is_numeric:
            sort_keys(keys, len(ties.positions), spare, entries.sort_counts)
    gather_keys(ranked, column, rows, NO_RANK, spare)
    for at in range(len(rows)):
        keys[at] = spare[keys[at] & PLACE_MASK]
    if ties.rule == RESORTED and is_numeric:
        for at in range(len(rows)):
            spare[at] = keys[at] >> PLACE_BITS
        compiled_quicksort(spare[: len(rows)], keys)


@kernel(allocates=False)
def adopt_order(rows: Ints, weights: Floats, entries: Entries) -> None:
    """Put a node's rows in the order of its keys."""
    for at in range(len(rows)):
        entries.spare_keys[at] = rows[at]
    for at in range(len(rows)):
        place = entries.keys[at] & PLACE_MASK
        rows[at], weights[at] = entries.spare_keys[place], entries.weights[place]
        if len(entries.place_of):
            entries.place_of[rows[at]] = at
