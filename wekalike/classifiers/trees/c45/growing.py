"""Growing a C4.5 tree. The subtrees of a large one grow on all cores."""

import numpy as np

from wekalike.classifiers.trees.c45.problem import SplitProblem, SplitWorkspace, workspace_for
from wekalike.classifiers.trees.c45.search import choose_test
from wekalike.classifiers.trees.c45.subsets import LEARN_SHARES, Subset, child_of, divide, shares_of, weigh
from wekalike.classifiers.trees.engine.nodes import Nodes, make_leaf, new_nodes, with_room
from wekalike.runtime.arrays import Floats
from wekalike.runtime.kernels import kernel
from wekalike.runtime.parallel.threads import cores, map_threads
from wekalike.runtime.parallel.watching import DONE, STOP

# A subtree with fewer positions than this is not worth a thread.
_LEAST_SHARED_POSITIONS = 10_000


def grow(problem: SplitProblem, root: Subset, status: Floats) -> Nodes:
    """Split the root, which is node 0, until no test gains anything. Children come after their parents.

    ``status`` counts the weight that has reached a leaf. The nodes include some that the root cannot reach.
    """

    def subtree(own: SplitProblem, subset: Subset, most_set_aside: int) -> tuple[Nodes, list[Subset]]:
        work, nodes = workspace_for(own, len(subset.rows)), new_nodes(64, problem.class_count)
        return _grow(own, work, nodes, subset._replace(node=0), most_set_aside, status)

    def subtree_in_thread(subset: Subset) -> Nodes:
        rows = problem.rows._replace(branch_of_row=np.empty_like(problem.rows.branch_of_row))
        return subtree(problem._replace(rows=rows), subset, 0)[0]

    # Pieces of this size keep every core busy to the end. Small data is not worth counting the cores.
    is_shared = len(root.positions) > 10 * _LEAST_SHARED_POSITIONS and cores() > 1
    top, set_aside = subtree(problem, root, 2 * len(root.positions) // (3 * cores()) if is_shared else 0)
    if not set_aside:
        return top
    set_aside.sort(key=lambda subset: len(subset.positions), reverse=True)
    subtrees = map_threads(subtree_in_thread, set_aside)
    return _grafted(top, [subset.node for subset in set_aside], subtrees)


def _grafted(top: Nodes, leaves: list[int], subtrees: list[Nodes]) -> Nodes:
    """Return ``top`` with a subtree in the place of each of some leaves."""
    roots = np.cumsum([len(nodes.test) for nodes in [top, *subtrees[:-1]]])
    for root, leaf, nodes in zip(roots, leaves, subtrees, strict=True):
        nodes.first_child[:] += root
        nodes.share[0] = top.share[leaf]
    whole = Nodes._make(map(np.concatenate, zip(top, *subtrees, strict=True)))
    for array in whole:
        array[leaves] = array[roots]
    return whole


@kernel
def _grow(
    problem: SplitProblem,
    work: SplitWorkspace,
    nodes: Nodes,
    root: Subset,
    most_set_aside: int,
    status: Floats,
) -> tuple[Nodes, list[Subset]]:
    """Return the nodes, and the subsets with at most ``most_set_aside`` positions that have yet to grow."""
    waiting, set_aside, used = [root], [], np.int64(1)
    while len(waiting) and not status[STOP]:
        subset = waiting.pop()
        if _LEAST_SHARED_POSITIONS <= len(subset.positions) <= most_set_aside:
            set_aside.append(subset)
            continue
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
    return nodes, set_aside


@kernel
def with_children(nodes: Nodes, node: int, first_child: int | np.int64, branches: int) -> Nodes:
    """Give a node new leaves with no share yet. Return the nodes, or a longer copy."""
    nodes = with_room(nodes, int(first_child + branches))
    nodes.first_child[node], nodes.branches[node] = first_child, branches
    for child in range(first_child, first_child + branches):
        make_leaf(nodes, child)
        nodes.share[child] = 0.0
    return nodes
