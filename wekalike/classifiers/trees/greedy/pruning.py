"""Reduced-error pruning: a subtree stays only if it does better than a leaf on rows that were held out.

A *tally* has a line for each node. With a nominal class, that holds the weight of each class among the
held-out rows that reach the node. With a numeric class it holds their WEIGHT, and the weighted SUM and
SQUARES of their differences from the node's mean.
"""

import numpy as np

from wekalike.classifiers.trees.engine.cells import Cells
from wekalike.classifiers.trees.engine.measures import total_of
from wekalike.classifiers.trees.engine.nodes import LEAF, MEAN, VARIANCE, Nodes, make_leaf
from wekalike.classifiers.trees.engine.routing import MISSING, branches_of, split_rows
from wekalike.classifiers.trees.greedy.workspace import SUM, WEIGHT
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel

SQUARES = 2


@kernel
def tally_rows(
    nodes: Nodes, cells: Cells, classes: Floats, is_nominal: bool, rows: Ints, weights: Floats, reshare: bool
) -> tuple[Floats, Floats]:
    """Send some rows down a tree, by the shares of the rows that it grew on.

    Return their tally, and the error that each node would make on them as a leaf. Whether a subtree stays
    can hang on the last bit of that error, so it is added up row by row, as in Weka.

    With ``reshare``, the shares become those of these rows, and a node at which none has the tested value
    becomes a leaf.
    """
    tally = np.zeros((len(nodes.test), nodes.values.shape[1] if is_nominal else 3), np.float64)
    errors = np.zeros(len(nodes.test), np.float64)
    waiting = [(0, 0, rows, weights)]
    while waiting:
        node, parent, rows, weights = waiting.pop()
        values = nodes.values[node if nodes.weight[node] > 0 else parent]
        prediction = float(values.argmax()) if is_nominal else values[MEAN]
        for at in range(len(rows)):
            actual, weight = classes[rows[at]], weights[at]
            if is_nominal:
                tally[node, int(actual)] += weight
                errors[node] += weight * (actual != prediction)
            else:
                tally[node, WEIGHT] += weight
                tally[node, SUM] += weight * (actual - prediction)
                tally[node, SQUARES] += weight * (actual - prediction) ** 2
                errors[node] = tally[node, SQUARES]
        if nodes.test[node] == LEAF:
            continue
        first = nodes.first_child[node]
        shares = nodes.share[first : first + nodes.branches[node]]
        taken = branches_of(cells, rows, nodes.test[node], nodes.column[node], nodes.threshold[node])
        if reshare and not _share_out(taken, weights, shares):
            make_leaf(nodes, node)
            continue
        rows, weights, bounds = split_rows(rows, weights, taken, shares, 0.0)
        for branch in range(nodes.branches[node]):
            start, stop = bounds[branch], bounds[branch + 1]
            waiting.append((first + branch, node, rows[start:stop], weights[start:stop]))
    return tally, errors


@kernel(allocates=False)
def _share_out(taken: Ints, weights: Floats, shares: Floats) -> bool:
    """Set each branch's share of the weight with a known value, and tell whether there is any."""
    for branch in range(len(shares)):
        shares[branch] = 0
    for at in range(len(taken)):
        if taken[at] != MISSING:
            shares[taken[at]] += weights[at]
    known = total_of(shares)
    for branch in range(len(shares)):
        shares[branch] /= known
    return known > 0


@kernel(allocates=False)
def prune(nodes: Nodes, errors: Floats) -> None:
    """From the leaves up, cut off each subtree that errs no less than its root. This changes ``errors``."""
    for node in range(len(nodes.test) - 1, -1, -1):
        subtree_error = 0.0
        for branch in range(nodes.branches[node]):
            subtree_error += errors[nodes.first_child[node] + branch]
        if nodes.test[node] != LEAF and subtree_error < errors[node]:
            errors[node] = subtree_error
        else:
            make_leaf(nodes, node)


def refit(nodes: Nodes, tally: Floats, is_nominal: bool) -> Floats:
    """Add the tallied rows to each node's own, and return the four numbers that Weka prints for each node.

    These are the weight and the error of the growing rows, and then of the tallied ones. An error is the
    weight outside the class that the node now predicts, or the mean square about the growing rows' mean.
    """
    grown_weight, grown = nodes.weight.copy(), nodes.values.copy()
    add_tally(nodes, tally, is_nominal)
    if is_nominal:
        chosen, weight = (np.arange(len(tally)), nodes.values.argmax(axis=1)), _sums_in_order(tally)
        return np.column_stack([grown_weight, grown_weight - grown[chosen], weight, weight - tally[chosen]])
    error = _per_weight(tally[:, SQUARES], tally[:, WEIGHT])
    return np.column_stack([grown_weight, grown[:, VARIANCE], tally[:, WEIGHT], error])


def add_tally(nodes: Nodes, tally: Floats, is_nominal: bool, forget: bool = False) -> None:
    """Add the tallied rows to each node's own or, with ``forget``, put them in their place.

    The nodes must be in the order of `reachable`.
    """
    if is_nominal:
        nodes.values[:] = tally if forget else nodes.values + tally
        nodes.weight[:] = _sums_in_order(nodes.values)
        return
    # The rows in an empty leaf were measured from its parent's mean.
    parents = np.append(0, np.repeat(np.arange(len(tally)), nodes.branches))
    origin = np.where(nodes.weight > 0, nodes.values[:, MEAN], nodes.values[parents, MEAN])
    own_weight = np.zeros(len(tally)) if forget else nodes.weight
    squares = nodes.values[:, VARIANCE] * own_weight + tally[:, SQUARES]
    nodes.weight[:] = own_weight + tally[:, WEIGHT]
    shift = _per_weight(tally[:, SUM], nodes.weight)
    nodes.values[:, MEAN] = np.where(nodes.weight > 0, origin + shift, 0)
    nodes.values[:, VARIANCE] = np.maximum(_per_weight(squares, nodes.weight) - shift**2, 0)


def _sums_in_order(table: Floats) -> Floats:
    """Add up each line from left to right, as Weka does."""
    return table.cumsum(axis=1)[:, -1]


def _per_weight(totals: Floats, weights: Floats) -> Floats:
    return np.asarray(np.divide(totals, weights, out=np.zeros(len(totals)), where=weights > 0))
