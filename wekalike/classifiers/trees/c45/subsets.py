"""The rows that reach a node, and how its test divides them."""

from typing import NamedTuple

import numpy as np

from wekalike.classifiers.trees.c45.problem import LabelledRows
from wekalike.classifiers.trees.engine.measures import TOLERANCE, at_most, exceeds, running_best, total_of
from wekalike.classifiers.trees.engine.nodes import Nodes
from wekalike.classifiers.trees.engine.routing import MISSING, branches_of, split_rows
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel

# For `divide`. numba would compile it once for a literal True and again for False, but not for these.
LEARN_SHARES, KEEP_SHARES = np.True_, np.False_


class Subset(NamedTuple):
    """The rows at a node. Dividing a subset reorders its rows in place, and uses up its positions."""

    node: int
    rows: Ints  # int32
    weights: Floats
    positions: Ints  # uint32, rising: the rows' places in the sorted columns. Only a search needs them.


class Division(NamedTuple):
    """The subsets of a node's children, end to end. Take them out with `child_of`."""

    first_child: int
    rows: Ints
    weights: Floats
    bounds: Ints  # branch b has the rows from bounds[b] to bounds[b + 1]
    heaviest: int  # the branch with the greatest share
    heaviest_positions: Ints  # in the parent's memory
    positions: Ints  # of the other branches; in the parent's memory too, unless rows were spread
    position_bounds: Ints
    has_missing: bool  # whether any row lacked the tested value


@kernel
def subset_of(data: LabelledRows, node: int, rows: Ints, weights: Floats) -> Subset:
    """Return a copy of some rows with their positions, ready for a search."""
    is_listed, count = np.zeros(len(data.position_counts), np.int8), 0
    for row in rows:
        is_listed[row] = 1
        count += data.position_counts[row]
    positions, count = np.empty(count + 1, np.uint32), 0
    for position in range(len(data.row_at)):
        positions[count] = position
        count += is_listed[data.row_at[position]]
    return Subset(node, rows.copy(), weights.copy(), positions[:count])


@kernel
def child_of(division: Division, branch: int) -> Subset:
    """Return the subset of one branch."""
    start, stop = division.bounds[branch], division.bounds[branch + 1]
    positions = division.positions[division.position_bounds[branch] : division.position_bounds[branch + 1]]
    return Subset(
        division.first_child + branch,
        division.rows[start:stop],
        division.weights[start:stop],
        division.heaviest_positions if branch == division.heaviest else positions,
    )


@kernel(allocates=False)
def add_class_weights(classes: Ints, subset: Subset, totals: Floats) -> None:
    """Add the weight of each row to its class's total."""
    for at in range(len(subset.rows)):
        totals[classes[subset.rows[at]]] += subset.weights[at]


@kernel(allocates=False)
def weigh(nodes: Nodes, classes: Ints, subset: Subset) -> None:
    """Give a node the class weights of its rows. A node with next to no weight is empty."""
    totals = nodes.values[subset.node]
    for k in range(len(totals)):
        totals[k] = 0.0
    add_class_weights(classes, subset, totals)
    weight = total_of(totals)
    nodes.weight[subset.node] = weight if exceeds(weight, 0.0) else 0.0


@kernel(allocates=False)
def leaf_errors(class_weights: Floats) -> float:
    """Return the weight outside the heaviest class."""
    return total_of(class_weights) - float(class_weights[running_best(class_weights)])


@kernel
def divide(
    data: LabelledRows, nodes: Nodes, subset: Subset, shares: Floats, learn_shares: np.bool_
) -> Division:
    """Send a subset down its node's test. A row that lacks the value is spread by the branches' ``shares``.

    With ``learn_shares``, that array comes in with any weight that each branch has besides. The subset's
    known values are added, and it leaves with the shares.
    """
    node, rows, weights = subset.node, subset.rows, subset.weights
    taken = branches_of(data.cells, rows, nodes.test[node], nodes.column[node], nodes.threshold[node])
    has_missing = False
    for at in range(len(taken)):
        has_missing |= taken[at] == MISSING
    if learn_shares:
        _learn_shares(taken, weights, shares)
    heaviest = running_best(shares)

    position_bounds = np.zeros(len(shares) + 1, np.int64)
    if len(subset.positions):
        _count_positions(data, rows, taken, shares, heaviest, position_bounds)
    positions = np.empty(position_bounds[-1] + 1, np.uint32)
    kept = _send_positions(data, subset.positions, shares, heaviest, position_bounds.copy(), positions)
    # If they fit, the children share their parent's memory, or a deep tree would hold it once per level.
    if not has_missing:
        freed = subset.positions[kept:]
        for at in range(len(freed)):
            freed[at] = positions[at]
        positions = freed

    child_rows, child_weights, bounds = split_rows(rows, weights, taken, shares, TOLERANCE)
    if not has_missing:
        for at in range(len(rows)):
            rows[at], weights[at] = child_rows[at], child_weights[at]
        child_rows, child_weights = rows, weights
    first_child = np.int64(nodes.first_child[node])
    return Division(
        first_child,  # type: ignore[arg-type]
        child_rows,
        child_weights,
        bounds,
        heaviest,
        subset.positions[:kept],
        positions,
        position_bounds,
        has_missing,
    )


@kernel(allocates=False)
def _learn_shares(taken: Ints, weights: Floats, shares: Floats) -> None:
    for at in range(len(taken)):
        if taken[at] != MISSING:
            shares[taken[at]] += weights[at]
    known_weight = total_of(shares)
    for branch in range(len(shares)):
        shares[branch] = 1 / len(shares) if at_most(known_weight, 0.0) else shares[branch] / known_weight


@kernel(allocates=False)
def _count_positions(
    data: LabelledRows, rows: Ints, taken: Ints, shares: Floats, heaviest: int, bounds: Ints
) -> None:
    """Note each row's branch, and write into the zeros of ``bounds`` where each branch's positions start."""
    spread = 0
    for at in range(len(rows)):
        data.branch_of_row[rows[at]] = taken[at]
        if taken[at] == MISSING:
            spread += data.position_counts[rows[at]]
        else:
            bounds[taken[at] + 1] += data.position_counts[rows[at]]
    for branch in range(len(shares)):
        count = bounds[branch + 1] + (spread if shares[branch] > TOLERANCE else 0)
        bounds[branch + 1] = bounds[branch] + (0 if branch == heaviest else count)


@kernel(allocates=False)
def _send_positions(
    data: LabelledRows, positions: Ints, shares: Floats, heaviest: int, places: Ints, others: Ints
) -> int:
    """Move the heaviest branch's positions to the front, and count them. The rest go to ``others``.

    Which way a row goes is too random for the processor to guess, so each position is written to both
    arrays, and only one of the two places moves on. ``others`` has a spare last item for that.
    """
    places[heaviest] = len(others) - 1
    kept = 0
    for position in positions:
        branch = data.branch_of_row[data.row_at[position]]
        positions[kept] = position
        kept += (branch == heaviest) | (branch == MISSING)
        if branch != MISSING:
            others[places[branch]] = position
            places[branch] += branch != heaviest
            continue
        for each in range(len(shares)):
            if each != heaviest and shares[each] > TOLERANCE:
                others[places[each]] = position
                places[each] += 1
    return kept


@kernel(inline=True)
def shares_of(nodes: Nodes, node: int) -> Floats:
    """Return a view of the shares of a node's children."""
    return nodes.share[nodes.first_child[node] : nodes.first_child[node] + nodes.branches[node]]
