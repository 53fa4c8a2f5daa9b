"""Sending weighted rows down a split. A row that lacks the tested value is divided among the branches.

Rows are int32 row numbers with float64 weights. Every branch keeps its rows in their order.
"""

import math

import numpy as np

from wekalike.classifiers.trees.engine.cells import Cells, cell
from wekalike.classifiers.trees.engine.nodes import AT_MOST, BELOW, BY_LABEL
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel

# The branch of a row that lacks the tested value.
MISSING = -1


@kernel
def branch_of(test: int, threshold: float, value: float) -> int:
    """Return the branch that a value takes at a test, or MISSING."""
    if math.isnan(value):
        return MISSING
    if test == BELOW:
        return int(value >= threshold)
    if test == AT_MOST:
        return int(value > threshold)
    if test == BY_LABEL:
        return int(value)
    return int(value != threshold)


@kernel
def branches_of(cells: Cells, rows: Ints, test: int, column: int, threshold: float) -> Ints:
    """Return the branch of each row at a test of ``column``, as int32."""
    taken = np.empty(len(rows), np.int32)
    for at in range(len(rows)):
        taken[at] = branch_of(test, threshold, cell(cells, rows[at], column))
    return taken


@kernel(allocates=False)
def count_branches(taken: Ints, shares: Floats, least_share: float, sizes: Ints) -> None:
    """Write into ``sizes`` how many rows `send_down` will give each branch."""
    missing, second = 0, 0
    for at in range(len(taken)):
        missing += taken[at] == MISSING
        second += taken[at] == 1
    if len(shares) == 2:
        sizes[0], sizes[1] = len(taken) - missing - second, second
    else:
        for branch in range(len(shares)):
            sizes[branch] = 0
        for at in range(len(taken)):
            if taken[at] != MISSING:
                sizes[taken[at]] += 1
    for branch in range(len(shares)):
        if shares[branch] > least_share:
            sizes[branch] += missing


@kernel(allocates=False)
def send_down(
    rows: Ints,
    weights: Floats,
    taken: Ints,
    shares: Floats,
    least_share: float,
    places: Ints,
    out_rows: Ints,
    out_weights: Floats,
) -> None:
    """Write each branch's rows and weights into the two outputs, from its entry in ``places`` onwards.

    ``taken`` has each row's branch. A MISSING row enters every branch whose share is above ``least_share``,
    with its weight times that share. ``places`` is left at the end of each branch's rows.
    """
    for at in range(len(rows)):
        if taken[at] != MISSING:
            # Unsigned indexes are spared the test for a negative one.
            place = np.uint64(places[np.uint32(taken[at])])
            out_rows[place], out_weights[place] = rows[at], weights[at]
            places[np.uint32(taken[at])] += 1
            continue
        for branch in range(len(shares)):
            if shares[branch] > least_share:
                place = np.uint64(places[branch])
                out_rows[place], out_weights[place] = rows[at], shares[branch] * weights[at]
                places[branch] += 1


@kernel
def split_rows(
    rows: Ints, weights: Floats, taken: Ints, shares: Floats, least_share: float
) -> tuple[Ints, Floats, Ints]:
    """`send_down` into new arrays. Return rows, weights, and where each branch starts and the last ends."""
    places = np.empty(len(shares), np.int64)
    count_branches(taken, shares, least_share, places)
    bounds = np.zeros(len(shares) + 1, np.int64)
    for branch in range(len(shares)):
        bounds[branch + 1] = bounds[branch] + places[branch]
        places[branch] = bounds[branch]
    out_rows, out_weights = np.empty(bounds[-1], np.int32), np.empty(bounds[-1], np.float64)
    send_down(rows, weights, taken, shares, least_share, places, out_rows, out_weights)
    return out_rows, out_weights, bounds
