"""The three ways to cut a C4.5 tree back: collapsing, and pruning by estimated or by held-out errors."""

import math
from typing import NamedTuple

import numpy as np

from wekalike.classifiers.trees.c45.problem import LabelledRows
from wekalike.classifiers.trees.c45.subsets import (
    KEEP_SHARES,
    LEARN_SHARES,
    Subset,
    add_class_weights,
    child_of,
    divide,
    leaf_errors,
    shares_of,
    weigh,
)
from wekalike.classifiers.trees.engine.measures import at_most, running_best, total_of
from wekalike.classifiers.trees.engine.nodes import LEAF, Nodes, copy_node, make_leaf
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel
from wekalike.runtime.parallel.watching import DONE, STOP

# The simpler tree wins even if it is estimated to make this many more errors.
SIMPLICITY_BONUS = 0.1
# A subtree must save this many training errors, or it collapses.
_LEAST_SAVING = 1e-3


class Confidence(NamedTuple):
    """The confidence level of the error estimates, and the normal quantile at 1 − level."""

    level: float
    z: float


def confidence_of(level: float) -> Confidence:
    """Return a level as Weka holds it, in 32 bits."""
    from statistics import NormalDist

    # Rounding must not take a level to 0 or 1, which have no quantile.
    single = np.clip(np.float32(level), np.finfo(np.float32).eps, 1 - np.finfo(np.float32).eps)
    return Confidence(float(single), NormalDist().inv_cdf(float(1 - single)))


@kernel(allocates=False)
def estimated_errors(class_weights: Floats, confidence: Confidence) -> float:
    """Return the errors to expect of a leaf on new rows: the upper limit for its training errors."""
    weight, errors = total_of(class_weights), leaf_errors(class_weights)
    if at_most(weight, 0.0):
        return 0.0
    if confidence.level > 0.5:
        return errors
    if errors >= 1:
        return _wilson_limit(weight, errors, confidence.z)
    # The binomial limit is exact for no errors. A fraction of one error lies between the two.
    for_none: float = weight * (1 - confidence.level ** (1 / weight))
    return for_none + errors * (_wilson_limit(weight, 1.0, confidence.z) - for_none)


@kernel(allocates=False)
def _wilson_limit(weight: float, errors: float, z: float) -> float:
    """Return the upper end of Wilson's score interval, with a continuity correction, as a weight."""
    if errors + 0.5 >= weight:
        return max(weight, errors)
    rate = (errors + 0.5) / weight
    deviation = math.sqrt(rate / weight - rate * rate / weight + z * z / (4 * weight * weight))
    return weight * (rate + z * z / (2 * weight) + z * deviation) / (1 + z * z / weight)


@kernel
def collapse(nodes: Nodes) -> None:
    """Make a leaf of each node whose subtree makes no fewer training errors. Children follow parents."""
    errors = np.zeros(len(nodes.test))
    for node in range(len(errors) - 1, -1, -1):
        as_leaf = leaf_errors(nodes.values[node])
        errors[node] = as_leaf if nodes.test[node] == LEAF else _sum_of_children(nodes, node, errors)
        if errors[node] >= as_leaf - _LEAST_SAVING:
            make_leaf(nodes, node)


@kernel(allocates=False)
def _sum_of_children(nodes: Nodes, node: int, amounts: Floats) -> float:
    return total_of(amounts[nodes.first_child[node] : nodes.first_child[node] + nodes.branches[node]])


# How far the pruning of a node has come.
_NEW, _AWAITS_CHILDREN, _PRUNED = 0, 1, 2


@kernel
def prune(
    data: LabelledRows, nodes: Nodes, root: Subset, confidence: Confidence, may_raise: bool, status: Floats
) -> None:
    """From the leaves up, replace each subtree by a leaf or by its heaviest branch, if that is no worse.

    A raised branch gets all the node's rows, and is pruned again. ``status`` counts the nodes visited.
    """
    stage = np.zeros(len(nodes.test), np.int8)
    errors = np.zeros(len(nodes.test))  # estimated, of each pruned subtree
    gaps = np.zeros(len(nodes.test))  # the number of tests in each subtree that met a missing value
    waiting = [root]
    while len(waiting) and not status[STOP]:
        subset = waiting.pop()
        node = subset.node
        if stage[node] != _AWAITS_CHILDREN:
            former_weight = nodes.weight[node]
            weigh(nodes, data.classes, subset)
            status[DONE] += stage[node] == _NEW
            if nodes.test[node] == LEAF:
                stage[node], errors[node] = _PRUNED, estimated_errors(nodes.values[node], confidence)
            elif (
                stage[node] == _NEW or nodes.weight[node] != former_weight
            ):  # Raising may leave it as it was.
                shares = shares_of(nodes, node)
                for branch in range(len(shares)):
                    shares[branch] = 0.0
                division = divide(data, nodes, subset, shares, LEARN_SHARES)
                stage[node], gaps[node] = _AWAITS_CHILDREN, division.has_missing
                waiting.append(subset)
                for branch in range(len(shares)):
                    waiting.append(child_of(division, branch))
            continue

        stage[node] = _PRUNED
        gaps[node] += _sum_of_children(nodes, node, gaps)
        heaviest = _heaviest_child(nodes, node)
        as_leaf, as_tree = (
            estimated_errors(nodes.values[node], confidence),
            _sum_of_children(nodes, node, errors),
        )
        if not may_raise:
            as_branch = math.inf
        elif nodes.test[heaviest] == LEAF:
            as_branch = as_leaf
        else:
            as_branch = _errors_if_raised(data, nodes, subset, heaviest, confidence, errors, gaps[node] > 0)
        errors[node] = as_tree
        if at_most(as_leaf, min(as_tree, as_branch) + SIMPLICITY_BONUS):
            make_leaf(nodes, node)
            errors[node], gaps[node] = as_leaf, 0
        elif at_most(as_branch, as_tree + SIMPLICITY_BONUS):
            share = nodes.share[node]
            copy_node(nodes, heaviest, nodes, node)
            nodes.share[node], stage[node], gaps[node] = share, _NEW, 0
            status[DONE] -= 1
            waiting.append(subset)


@kernel(allocates=False)
def _heaviest_child(nodes: Nodes, node: int) -> int:
    """Of equally heavy children, the last counts."""
    heaviest, most = 0, 0.0
    for child in range(nodes.first_child[node], nodes.first_child[node] + nodes.branches[node]):
        if at_most(most, nodes.weight[child]):
            heaviest, most = child, nodes.weight[child]
    return heaviest


@kernel
def _errors_if_raised(
    data: LabelledRows,
    nodes: Nodes,
    subset: Subset,
    raised: int,
    confidence: Confidence,
    errors: Floats,
    has_gaps: bool,
) -> float:
    """Estimate the errors of the subtree at ``raised``, if it took all of its parent's ``subset``.

    Its own rows stay where they are, so only those of its siblings are sent down. Were all rows sent, the
    time would grow with the square of the depth. But with ``has_gaps`` all must be, since new rows change
    the shares by which the old ones are spread.
    """
    kept = 0.0 if has_gaps else 1.0  # the part of the subtree's weights that stays
    rows, weights = subset.rows, subset.weights
    if not has_gaps:
        division = divide(data, nodes, subset, shares_of(nodes, subset.node), KEEP_SHARES)
        rows, weights = _without_branch(rows, weights, division.bounds, raised - division.first_child)
    waiting = [Subset(raised, rows, weights, subset.positions)]
    total, class_weights = kept * errors[raised], np.zeros(nodes.values.shape[1])
    while len(waiting):
        part = waiting.pop()
        node = part.node
        if nodes.test[node] == LEAF:
            for k in range(len(class_weights)):
                class_weights[k] = kept * nodes.values[node, k]
            add_class_weights(data.classes, part, class_weights)
            total += estimated_errors(class_weights, confidence) - kept * errors[node]
            continue
        shares = np.zeros(np.int64(nodes.branches[node]))
        for branch in range(len(shares)):
            shares[branch] = kept * nodes.weight[nodes.first_child[node] + branch]
        division = divide(data, nodes, part, shares, LEARN_SHARES)
        for branch in range(len(shares)):
            if division.bounds[branch] < division.bounds[branch + 1]:
                waiting.append(child_of(division, branch))
    return float(total)


@kernel
def _without_branch(rows: Ints, weights: Floats, bounds: Ints, branch: int) -> tuple[Ints, Floats]:
    start, size = bounds[branch], bounds[branch + 1] - bounds[branch]
    other_rows, other_weights = np.empty(len(rows) - size, np.int32), np.empty(len(rows) - size, np.float64)
    for at in range(len(other_rows)):
        source = at if at < start else at + size
        other_rows[at], other_weights[at] = rows[source], weights[source]
    return other_rows, other_weights


@kernel(allocates=False)
def held_out_errors(nodes: Nodes, classes: Ints, parent: int, held_out: Subset) -> float:
    """Return the held-out weight that a node gets wrong as a leaf. An empty one predicts as its parent."""
    predicted = running_best(nodes.values[held_out.node if nodes.weight[held_out.node] > 0 else parent])
    errors = 0.0
    for at in range(len(held_out.rows)):
        if classes[held_out.rows[at]] != predicted:
            errors += held_out.weights[at]
    return errors


@kernel
def prune_on_held_out(data: LabelledRows, nodes: Nodes, held_out: Subset) -> None:
    """From the leaves up, make a leaf of each node whose subtree does no better on the held-out rows."""
    errors = np.zeros(len(nodes.test))
    errors[0] = held_out_errors(nodes, data.classes, held_out.node, held_out)
    waiting = [held_out]
    while len(waiting):
        subset = waiting.pop()
        if nodes.test[subset.node] != LEAF:
            division = divide(data, nodes, subset, shares_of(nodes, subset.node), KEEP_SHARES)
            for branch in range(len(division.bounds) - 1):
                child = child_of(division, branch)
                errors[child.node] = held_out_errors(nodes, data.classes, subset.node, child)
                waiting.append(child)
    for node in range(len(errors) - 1, -1, -1):
        if nodes.test[node] != LEAF:
            as_tree = _sum_of_children(nodes, node, errors)
            if at_most(errors[node], as_tree):
                make_leaf(nodes, node)
            else:
                errors[node] = as_tree
