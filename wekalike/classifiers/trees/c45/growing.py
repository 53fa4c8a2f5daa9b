"""Growing a C4.5 tree."""

import numpy as np

from wekalike.classifiers.trees.c45.problem import Problem, Workspace
from wekalike.classifiers.trees.c45.search import choose_test
from wekalike.classifiers.trees.c45.subsets import LEARN_SHARES, Subset, child_of, divide, shares_of, weigh
from wekalike.classifiers.trees.engine.nodes import Nodes, make_leaf, with_room
from wekalike.runtime.arrays import Floats
from wekalike.runtime.kernels import kernel
from wekalike.runtime.watching import DONE, STOP


@kernel
def grow(problem: Problem, work: Workspace, nodes: Nodes, root: Subset, status: Floats) -> Nodes:
    """Split the root, which is node 0, until no test gains anything. Children come after their parents.

    ``status`` counts the weight that has reached a leaf.
    """
    waiting, used = [root], np.int64(1)
    while len(waiting) and not status[STOP]:
        subset = waiting.pop()
        weigh(nodes, problem.rows.classes, subset)
        branches = choose_test(problem, work, nodes, subset)
        if not branches:
            status[DONE] += nodes.weight[subset.node]
            continue
        nodes = with_children(nodes, subset.node, used, branches)
        used += branches
        division = divide(problem.rows, nodes, subset, shares_of(nodes, subset.node), LEARN_SHARES)
        # The heaviest child goes last. Its siblings' memory is then free, however deep the tree gets.
        waiting.append(child_of(division, division.heaviest))
        for branch in range(branches):
            if branch != division.heaviest:
                waiting.append(child_of(division, branch))
    return nodes


@kernel
def with_children(nodes: Nodes, node: int, first_child: int | np.int64, branches: int) -> Nodes:
    """Give a node new leaves with no share yet. Return the nodes, or a longer copy."""
    nodes = with_room(nodes, int(first_child + branches))
    nodes.first_child[node], nodes.branches[node] = first_child, branches
    for child in range(first_child, first_child + branches):
        make_leaf(nodes, child)
        nodes.share[child] = 0.0
    return nodes
