"""The choice of a node's test: the best gain ratio among the attributes with at least average gain."""

import numpy as np

from wekalike.classifiers.trees.c45.columns import SortedColumns, value_at
from wekalike.classifiers.trees.c45.problem import SplitProblem, SplitWorkspace
from wekalike.classifiers.trees.c45.scores import NO_TEST, Items, score_cuts, score_labels
from wekalike.classifiers.trees.c45.subsets import Subset, leaf_errors
from wekalike.classifiers.trees.engine.cells import first_at_least
from wekalike.classifiers.trees.engine.measures import at_most, exceeds
from wekalike.classifiers.trees.engine.nodes import AT_MOST, BY_LABEL, IS_LABEL, Nodes
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.kernels import kernel

# A gain may be this far below the average, and still count as average.
_GAIN_ALLOWANCE = 1e-3
_NO_COLUMN = -1


@kernel(allocates=False)
def choose_test(problem: SplitProblem, work: SplitWorkspace, nodes: Nodes, subset: Subset) -> int:
    """Write the best test into the subset's node, which has been weighed. Return its number of branches.

    That is 0 if the node is too light or pure, or if no test gains anything.
    """
    node, settings = subset.node, problem.settings
    class_weights, weight = nodes.values[node], nodes.weight[node]
    if exceeds(2 * settings.least_weight, weight) or at_most(leaf_errors(class_weights), 0.0):
        return 0

    class_count = _enter_node(work, problem.rows.classes, class_weights, subset)
    table, stop = problem.table, 0
    for column in range(len(work.gains)):
        start, end = stop, table.starts[column + 1]
        if start < len(subset.positions) and subset.positions[start] < end:
            furthest = min(start + len(subset.rows), len(subset.positions))
            stop = first_at_least(subset.positions, start, furthest, end)
        labels = problem.label_counts[column]
        is_constant = start == stop and (labels == 0 or settings.least_weight > 0)
        if is_constant or table.starts[column] == end:
            work.gains[column] = NO_TEST
            continue
        items = _items(
            table, work, column, subset.positions[start:stop], class_count, len(subset.rows), weight
        )
        if labels:
            score = score_labels(items, labels, settings, work.per_class)
        else:
            score = score_cuts(items, len(class_weights), settings, work.per_class)
        work.gains[column], work.ratios[column], work.lower[column], work.upper[column] = score

    column = _best_column(work.gains, work.ratios, problem.is_averaged)
    if column == _NO_COLUMN:
        return 0
    nodes.column[node] = column
    if not problem.label_counts[column]:
        nodes.test[node] = AT_MOST
        nodes.threshold[node] = _threshold(problem, column, work.lower[column], work.upper[column])
        return 2
    nodes.test[node] = IS_LABEL if settings.binary_splits else BY_LABEL
    nodes.threshold[node] = work.lower[column]
    return 2 if settings.binary_splits else int(problem.label_counts[column])


@kernel(allocates=False)
def _enter_node(work: SplitWorkspace, classes: Ints, class_weights: Floats, subset: Subset) -> int:
    """Note each row's class and weight, and count the node's classes.

    Only the classes that it has get a number, since deep nodes have few and every score loops over them.
    """
    class_count = 0
    for declared in range(len(class_weights)):
        work.class_numbers[declared] = 0
        if class_weights[declared] > 0:
            work.class_numbers[declared], work.totals[class_count] = class_count, class_weights[declared]
            class_count += 1
    for at in range(len(subset.rows)):
        work.class_of_row[subset.rows[at]] = work.class_numbers[classes[subset.rows[at]]]
        work.weight_of_row[subset.rows[at]] = subset.weights[at]
    return class_count


@kernel(allocates=False)
def _items(
    table: SortedColumns,
    work: SplitWorkspace,
    column: int,
    positions: Ints,
    class_count: int,
    row_count: int,
    node_weight: float,
) -> Items:
    """List a node's known values of a column, given its ``positions`` there.

    The rows that are not listed have the usual value. They become one item for each class.
    """
    known = work.known[:class_count]
    usual, first_missing = table.usual[column], table.missing_starts[column]
    has_usual = len(positions) < row_count and usual < first_missing
    room = class_count if has_usual else 0
    unlisted = work.per_class[0]
    for k in range(class_count):
        known[k] = 0.0
    count = below_usual = 0
    for position in positions:
        if position >= first_missing:
            break
        row, is_below = table.rows[position], position < usual
        k, weight = work.class_of_row[row], work.weight_of_row[row]
        place = np.uint64(count if is_below else count + room)
        work.positions[place], work.codes[place] = position, table.codes[position]
        work.item_classes[place], work.item_weights[place] = k, weight
        known[k] += weight
        below_usual += is_below
        count += 1
    known_rows = count
    if has_usual:
        for k in range(class_count):
            unlisted[k] = work.totals[k] - known[k]
        for position in positions[count:]:
            row = table.rows[position]
            unlisted[work.class_of_row[row]] -= work.weight_of_row[row]
        for k in range(class_count):
            place, weight = np.uint64(below_usual + k), max(unlisted[k], 0.0)
            work.positions[place], work.codes[place] = usual, table.codes[usual]
            work.item_classes[place], work.item_weights[place] = k, weight
            known[k] += weight
        known_rows += row_count - len(positions)
    count += room
    return Items(
        work.positions[:count],
        work.codes[:count],
        work.item_classes[:count],
        work.item_weights[:count],
        known,
        known_rows,
        node_weight,
    )


@kernel(allocates=False)
def _best_column(gains: Floats, ratios: Floats, is_averaged: Bools) -> int:
    total, count = 0.0, 0
    for column in range(len(gains)):
        if gains[column] != NO_TEST and is_averaged[column]:
            total += gains[column]
            count += 1
    best, best_ratio = _NO_COLUMN, 0.0
    if count:
        least_gain = total / count - _GAIN_ALLOWANCE
        for column in range(len(gains)):
            if gains[column] >= least_gain and exceeds(ratios[column], best_ratio):
                best, best_ratio = column, ratios[column]
    return best


@kernel(allocates=False)
def _threshold(problem: SplitProblem, column: int, lower: int, upper: int) -> float:
    """Return the midpoint of the values at two positions, or the greatest training value not above it."""
    table, cells = problem.table, problem.rows.cells
    low, high = value_at(table, cells, column, lower), value_at(table, cells, column, upper)
    midpoint = (low + high) / 2
    if not low <= midpoint < high:  # It was rounded up, or a value is infinite.
        return low
    if not problem.settings.actual_thresholds:
        return midpoint
    while upper - lower > 1:
        middle = (lower + upper) // 2
        if value_at(table, cells, column, middle) <= midpoint:
            lower = middle
        else:
            upper = middle
    return value_at(table, cells, column, lower)
