"""The kernels of PART: rules from partial C4.5 trees, and the rows that they cover.

A rule is stored as a tree, cut down to the path that leads to the rule's leaf and the other children of
the nodes on that path.
"""

import math
from typing import NamedTuple

import numpy as np

from wekalike.classifiers.trees.c45.growing import with_children
from wekalike.classifiers.trees.c45.problem import SplitProblem, SplitWorkspace
from wekalike.classifiers.trees.c45.pruning import (
    SIMPLICITY_BONUS,
    Confidence,
    estimated_errors,
    held_out_errors,
)
from wekalike.classifiers.trees.c45.search import choose_test
from wekalike.classifiers.trees.c45.subsets import (
    KEEP_SHARES,
    LEARN_SHARES,
    Division,
    Subset,
    child_of,
    divide,
    shares_of,
    subset_of,
    weigh,
)
from wekalike.classifiers.trees.engine.cells import Cells, cell
from wekalike.classifiers.trees.engine.measures import at_most, entropy, exceeds
from wekalike.classifiers.trees.engine.nodes import LEAF, Nodes, make_leaf, with_room
from wekalike.classifiers.trees.engine.routing import MISSING, branch_of
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel
from wekalike.runtime.parallel.watching import DONE, STOP

NO_PRUNING, BY_ESTIMATE, BY_HELD_OUT = 0, 1, 2
# In the place of a branch's entropy, once it has been expanded, or if it is too light to be.
_EXPANDED, _TOO_LIGHT = -math.inf, math.inf
_NONE = -1


class Pruning(NamedTuple):
    """How partial trees are pruned."""

    method: int
    confidence: Confidence


class _Level(NamedTuple):
    """A node on the path that is being expanded."""

    held_out: Subset
    growing_children: Division
    held_out_children: Division
    entropies: Floats  # of each branch's classes


@kernel
def find_rules(
    problem: SplitProblem,
    work: SplitWorkspace,
    nodes: Nodes,
    growing: Subset,
    held_out: Subset,
    pruning: Pruning,
    status: Floats,
) -> tuple[Nodes, list[int], list[int]]:
    """Make a rule and remove the rows that it covers, until none is left. The subsets are used up.

    Return the rules' trees end to end, their bounds, and their leaves. ``status`` counts the rows removed.
    """
    bounds, leaves = [0], [0 for _ in range(0)]
    while len(growing.rows) and not status[STOP]:
        root = bounds[-1]
        nodes = with_room(nodes, root + 1)
        make_leaf(nodes, root)
        nodes.share[root] = 0.0
        searched = subset_of(problem.rows, root, growing.rows, growing.weights)
        held_out = Subset(root, held_out.rows, held_out.weights, held_out.positions)
        nodes, path = _partial_tree(problem, work, nodes, searched, held_out, pruning)

        leaf, depth = _heaviest_leaf(nodes, root, path)
        end, parents = root + 1, np.empty(len(nodes.test), np.int64)
        parents[root] = _NONE
        for level in range(len(path)):
            node = path[level].held_out.node
            if level < depth:
                end = nodes.first_child[node] + nodes.branches[node]
                for child in range(nodes.first_child[node], end):
                    parents[child] = node
            else:
                make_leaf(nodes, node)
        bounds.append(end)
        leaves.append(leaf)

        status[DONE] += len(growing.rows)
        growing = _uncovered(nodes, parents, leaf, problem.rows.cells, growing)
        held_out = _uncovered(nodes, parents, leaf, problem.rows.cells, held_out)
        status[DONE] -= len(growing.rows)
    return nodes, bounds, leaves


@kernel(inline=True)
def _partial_tree(
    problem: SplitProblem,
    work: SplitWorkspace,
    nodes: Nodes,
    growing: Subset,
    held_out: Subset,
    pruning: Pruning,
) -> tuple[Nodes, list[_Level]]:
    """Expand the purest branches first, until a node with only leaves below it survives pruning.

    Return the nodes, and the path from the root to that node. The path is empty if the root is a leaf.
    """
    weigh(nodes, problem.rows.classes, growing)
    used, path = growing.node + 1, []
    while True:
        node = growing.node
        branches = choose_test(problem, work, nodes, growing)
        if branches:
            nodes = with_children(nodes, node, used, branches)
            used += branches
            children = divide(problem.rows, nodes, growing, shares_of(nodes, node), LEARN_SHARES)
            held_out_children = divide(problem.rows, nodes, held_out, shares_of(nodes, node), KEEP_SHARES)
            entropies, heavy_branches = np.empty(branches, np.float64), 0
            for branch in range(branches):
                child = child_of(children, branch)
                weigh(nodes, problem.rows.classes, child)
                is_heavy = at_most(problem.settings.least_weight, nodes.weight[child.node])
                entropies[branch] = entropy(nodes.values[child.node]) if is_heavy else _TOO_LIGHT
                heavy_branches += is_heavy
            if heavy_branches:
                path.append(_Level(held_out, children, held_out_children, entropies))
            else:
                used -= branches
                make_leaf(nodes, node)

        while len(path) and _purest_branch(path[-1].entropies) == _NONE:
            if not _is_better_as_leaf(problem, nodes, path[-1], pruning):
                return nodes, path
            node = path.pop().held_out.node
            used = np.int64(nodes.first_child[node])  # type: ignore[assignment]
            make_leaf(nodes, node)
        if not len(path):
            return nodes, path
        level = path[-1]
        branch = _purest_branch(level.entropies)
        level.entropies[branch] = _EXPANDED
        growing, held_out = (
            child_of(level.growing_children, branch),
            child_of(level.held_out_children, branch),
        )


@kernel(allocates=False)
def _purest_branch(entropies: Floats) -> int:
    """Return the earliest branch with the least entropy among those that wait, or _NONE."""
    purest, least = _NONE, _TOO_LIGHT
    for branch in range(len(entropies)):
        if entropies[branch] != _EXPANDED and exceeds(least, entropies[branch]):
            purest, least = branch, entropies[branch]
    return purest


@kernel
def _is_better_as_leaf(problem: SplitProblem, nodes: Nodes, level: _Level, pruning: Pruning) -> bool:
    """Tell whether to prune a node whose children are all leaves."""
    if pruning.method == NO_PRUNING:
        return False
    node, as_tree = level.held_out.node, 0.0
    for branch in range(len(level.entropies)):
        child = child_of(level.held_out_children, branch)
        if pruning.method == BY_HELD_OUT:
            as_tree += held_out_errors(nodes, problem.rows.classes, node, child)
        else:
            as_tree += estimated_errors(nodes.values[child.node], pruning.confidence)
    if pruning.method == BY_HELD_OUT:
        return at_most(held_out_errors(nodes, problem.rows.classes, node, level.held_out), as_tree)
    return at_most(estimated_errors(nodes.values[node], pruning.confidence), as_tree + SIMPLICITY_BONUS)


@kernel(inline=True)
def _heaviest_leaf(nodes: Nodes, root: int, path: list[_Level]) -> tuple[int, int]:
    """Return the heaviest leaf that was expanded, the earliest on ties, and its depth."""
    leaf, depth = root, 0
    for level in range(len(path) - 1, -1, -1):
        deeper_leaf, deeper_depth, most = leaf, depth, -math.inf
        entropies, first_child = path[level].entropies, path[level].growing_children.first_child
        for branch in range(len(entropies)):
            is_leaf = nodes.test[first_child + branch] == LEAF
            candidate = first_child + branch if is_leaf else deeper_leaf
            if entropies[branch] == _EXPANDED and exceeds(nodes.weight[candidate], most):
                leaf, most = candidate, nodes.weight[candidate]
                depth = level + 1 if is_leaf else deeper_depth
    return leaf, depth


@kernel(allocates=False)
def coverage(nodes: Nodes, parents: Ints, leaf: int, cells: Cells, row: int) -> float:
    """Return the fraction of a row that reaches a leaf: the product of its missing values' shares, or 0."""
    fraction, node = 1.0, leaf
    while parents[node] != _NONE:
        parent = parents[node]
        branch = branch_of(
            nodes.test[parent], nodes.threshold[parent], cell(cells, row, nodes.column[parent])
        )
        if branch == MISSING:
            fraction *= nodes.share[node]
        elif nodes.first_child[parent] + branch != node:
            return 0.0
        node = parent
    return fraction


@kernel
def _uncovered(nodes: Nodes, parents: Ints, leaf: int, cells: Cells, subset: Subset) -> Subset:
    """Return what a rule leaves of a subset, in the subset's memory."""
    rows, weights, count = subset.rows, subset.weights, 0
    for at in range(len(rows)):
        remainder = 1 - coverage(nodes, parents, leaf, cells, rows[at])
        if exceeds(remainder, 0.0):
            rows[count], weights[count] = rows[at], weights[at] * remainder
            count += 1
    return Subset(subset.node, rows[:count], weights[:count], subset.positions)


@kernel(allocates=False)
def add_votes(nodes: Nodes, parents: Ints, leaves: Ints, cells: Cells, rows: Ints, totals: Floats) -> None:
    """Add each row's distribution to ``totals``. A rule gets its coverage of what earlier rules left."""
    for row in rows:
        remainder = 1.0
        for leaf in leaves:
            covered = coverage(nodes, parents, leaf, cells, row)
            if not exceeds(covered, 0.0):
                continue
            if nodes.weight[leaf] > 0:
                for k in range(totals.shape[1]):
                    totals[row, k] += remainder * (covered * (nodes.values[leaf, k] / nodes.weight[leaf]))
            remainder *= 1 - covered
            if not exceeds(remainder, 0.0):
                break
