"""The best split of all rows into three branches: yes, no, and value missing.

A split is scored from a table with a row of sums for each branch: the weight of each class or, for a numeric
class y, Σw, Σw·y and Σw·y². The score is the mean entropy of the branches, or their squared error. Exact ties
are settled by rounding, so each sum is taken in Weka's order.
"""

from typing import NamedTuple

import numpy as np

from wekalike.classifiers.trees.engine.measures import LN_2, entropy_after, total_of
from wekalike.classifiers.trees.stump.columns import SortedInputs
from wekalike.runtime.arrays import Bools, Floats
from wekalike.runtime.kernels import kernel
from wekalike.runtime.parallel.threads import map_threads, row_blocks

YES, NO, MISSING = 0, 1, 2
WEIGHT, SUM, SQUARES = 0, 1, 2
# A cut is passed over if it is sure to be worse than the best by this many bits, which rounding cannot undo.
_MARGIN = 1e-7


class Targets(NamedTuple):
    """The class and weight of each row, and their sums over all rows."""

    is_nominal: bool
    classes: Floats
    weights: Floats
    totals: Floats


class StumpSplit(NamedTuple):
    """A test of the input at the position ``input``, and its table. An infinite ``score`` means no split."""

    score: float
    input: int
    threshold: float  # a number, or the position of a label
    table: Floats
    totals: Floats  # the sums over all rows, added up in the same order as the table


def best_split(columns: SortedInputs, targets: Targets) -> StumpSplit:
    """Return the split with the least score. Ties go to the first input, and its first label or cut."""
    inputs = len(columns.label_counts)
    blocks = row_blocks(inputs, len(columns.rows) / inputs)
    splits = map_threads(lambda block: _search(columns, targets, block.start, block.stop), blocks)
    return min(splits, key=lambda split: split.score)


@kernel
def _search(columns: SortedInputs, targets: Targets, first: int, stop: int) -> StumpSplit:
    width = len(targets.totals)
    best = StumpSplit(np.inf, first, 0.0, np.zeros((3, width)), targets.totals)
    lacks_value = np.zeros(len(targets.weights) + 1, np.bool_)
    for at in range(first, stop):
        unstored = targets.totals.copy()
        if columns.is_sparse:
            _subtract_stored(columns, targets, at, unstored.reshape(1, width), np.zeros(width))
        if columns.label_counts[at]:
            by_label = np.zeros((columns.label_counts[at] + 1, width))
            _add_by_label(columns, targets, unstored, at, by_label)
            best = _try_labels(by_label, targets.is_nominal, at, best)
            continue
        table = np.zeros((3, width))
        _add_above_cuts(columns, targets, unstored, at, lacks_value, table)
        totals, best_table = table[NO] + table[MISSING], table.copy()
        score, threshold = _try_cuts(columns, targets, unstored, at, table, best.score, best_table)
        if score < best.score:
            best = StumpSplit(score, at, threshold, best_table, totals)
    return best


@kernel(inline=True)
def _add(table: Floats, branch: int, sign: float, row: int, targets: Targets, unstored: Floats) -> None:
    """Add a row to a branch's sums or, with the ``sign`` -1, take it away.

    ``unstored`` has the sums of the rows that store no value for the sparse input at hand.
    """
    if row == len(targets.weights):
        for place in range(len(unstored)):
            table[branch, place] += sign * unstored[place]
    elif targets.is_nominal:
        table[branch, int(targets.classes[row])] += sign * targets.weights[row]
    else:
        y, weight = targets.classes[row], sign * targets.weights[row]
        table[branch, WEIGHT] += weight
        table[branch, SUM] += y * weight
        table[branch, SQUARES] += y * y * weight


@kernel(allocates=False)
def _score(table: Floats, is_nominal: bool) -> float:
    if is_nominal:
        return entropy_after(table)
    error = 0.0
    for branch in range(3):
        if table[branch, WEIGHT] > 0:
            error += table[branch, SQUARES] - table[branch, SUM] * table[branch, SUM] / table[branch, WEIGHT]
    return error


@kernel(allocates=False)
def _subtract_stored(columns: SortedInputs, targets: Targets, at: int, sums: Floats, zeros: Floats) -> None:
    """Take the rows that store a value for a sparse input away from ``sums``, a table with one row."""
    for entry in range(columns.starts[at], columns.starts[at + 1]):
        _add(sums, 0, -1.0, columns.rows[entry], targets, zeros)


@kernel(allocates=False)
def _add_by_label(
    columns: SortedInputs, targets: Targets, unstored: Floats, at: int, by_label: Floats
) -> None:
    """Fill a table that has a row for each label of an input, and a last one for missing values."""
    for entry in range(columns.starts[at], columns.starts[at + 1]):
        value = columns.values[entry]
        label = len(by_label) - 1 if np.isnan(value) else int(value)
        _add(by_label, label, 1.0, columns.rows[entry], targets, unstored)


@kernel
def _try_labels(by_label: Floats, is_nominal: bool, at: int, best: StumpSplit) -> StumpSplit:
    """Try each label against the others, and return the better of that and ``best``."""
    labels, width = len(by_label) - 1, by_label.shape[1]
    known, totals, table = np.zeros(width), np.zeros(width), np.zeros((3, width))
    for place in range(width):
        for label in range(labels):
            known[place] += by_label[label, place]
        table[MISSING, place] = by_label[labels, place]
        totals[place] = known[place] + table[MISSING, place]
    for label in range(labels):
        for place in range(width):
            table[YES, place] = by_label[label, place]
            table[NO, place] = known[place] - by_label[label, place]
        score = _score(table, is_nominal)
        if score < best.score:
            best = StumpSplit(score, at, float(label), table.copy(), totals)
    return best


@kernel(allocates=False)
def _add_above_cuts(
    columns: SortedInputs, targets: Targets, unstored: Floats, at: int, lacks_value: Bools, table: Floats
) -> None:
    """Fill ``table`` with all known values above the cut. ``lacks_value`` is scratch, False throughout."""
    start, stop = columns.starts[at], columns.starts[at + 1]
    first_missing = stop
    while first_missing > start and np.isnan(columns.values[first_missing - 1]):
        first_missing -= 1
        lacks_value[columns.rows[first_missing]] = True
    # Weka adds these up before it sorts, when the rows are in the order of the previous input.
    for place in range(stop - start):
        if columns.is_sparse:
            row = columns.rows[start + place]
        else:
            row = columns.rows[columns.starts[at - 1] + place] if at else place
        _add(table, MISSING if lacks_value[row] else NO, 1.0, row, targets, unstored)
    for entry in range(first_missing, stop):
        lacks_value[columns.rows[entry]] = False


@kernel(allocates=False)
def _try_cuts(
    columns: SortedInputs,
    targets: Targets,
    unstored: Floats,
    at: int,
    table: Floats,
    best_score: float,
    best_table: Floats,
) -> tuple[float, float]:
    """Move the rows below the cut one by one. Return the least score and its threshold, and copy its table.

    If no cut beats ``best_score``, that is returned.

    Logarithms are the cost, so most cuts are not scored. Let T be the total weight. Moving the weight w of
    class c lowers the entropy by at most w·ln(A / Aᶜ) / (T·ln 2), where A and Aᶜ are the weight above the cut
    and what c keeps of it. With ln x ≤ x − 1, that gives a floor under the scores that follow a known one.
    """
    above, bits_per_weight = total_of(table[NO]), 1 / (total_of(targets.totals) * LN_2)
    threshold, floor = 0.0, -np.inf
    for entry in range(columns.starts[at], columns.starts[at + 1] - 1):
        row, lower, upper = columns.rows[entry], columns.values[entry], columns.values[entry + 1]
        _add(table, YES, 1.0, row, targets, unstored)
        _add(table, NO, -1.0, row, targets, unstored)
        if row == len(targets.weights):
            above, floor = above - total_of(unstored), -np.inf
        elif targets.is_nominal:
            weight, kept = targets.weights[row], table[NO, int(targets.classes[row])]
            floor = floor - weight * (above / kept - 1) * bits_per_weight if kept > 0 else -np.inf
            above -= weight
        if not lower < upper or (targets.is_nominal and floor > best_score + _MARGIN):
            continue
        floor = _score(table, targets.is_nominal)
        if floor < best_score:
            middle = (lower + upper) / 2
            best_score, threshold = floor, middle if lower <= middle < upper else lower
            for branch in (YES, NO):
                for place in range(len(unstored)):
                    best_table[branch, place] = table[branch, place]
    return best_score, threshold
