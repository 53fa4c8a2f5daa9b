"""A tree as flat arrays with one entry per node, in the form that kernels build and read.

The children of a node are neighbours, in the order of its branches.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel

# The tests that a node can make of its attribute's value x.
LEAF = 0
BELOW = 1  # x < threshold takes branch 0, and any other number branch 1
AT_MOST = 2  # x <= threshold takes branch 0, and any other number branch 1
BY_LABEL = 3  # one branch for each declared label
IS_LABEL = 4  # the label whose position is the threshold takes branch 0, and any other label branch 1

# With a numeric class, the two columns of ``values``.
MEAN = 0
VARIANCE = 1


class Nodes(NamedTuple):
    """The arrays of one or more trees.

    A row that lacks the tested value enters every child, with its weight times that child's share. So a
    two-way test can have a third branch for missing values alone: its children's shares are 0, 0 and 1.
    A leaf with no weight is empty, and predicts as its parent would. A class weight may lie a rounding
    error below 0, as Weka's do; it predicts as 0.
    """

    test: Ints  # int8
    column: Ints  # int32: the tested attribute's position in the header
    threshold: Floats
    first_child: Ints  # int32
    branches: Ints  # int32: the number of children, which is 0 for a leaf
    share: Floats  # the node's part of those of its parent's rows that have the tested value
    weight: Floats  # of the training rows that reached the node
    values: Floats  # nodes × classes: the weight of each class; or nodes × 2: MEAN and VARIANCE


def resize(arrays: Iterable[NDArray[Any]], count: int) -> None:
    """Cut or extend arrays to ``count`` entries in place, so that they are never held twice.

    Each must own its memory, and no view of it may be in use.
    """
    for array in arrays:
        array.resize((count, *array.shape[1:]), refcheck=False)


@kernel
def new_nodes(count: int, width: int) -> Nodes:
    """Return ``count`` empty leaves, each with ``width`` values."""
    return Nodes(
        np.zeros(count, np.int8),
        np.zeros(count, np.int32),
        np.zeros(count, np.float64),
        np.zeros(count, np.int32),
        np.zeros(count, np.int32),
        np.zeros(count, np.float64),
        np.zeros(count, np.float64),
        np.zeros((count, width), np.float64),
    )


@kernel
def copy_node(source: Nodes, node: int, target: Nodes, place: int) -> None:
    """Copy every field of ``source``'s ``node`` to ``place`` in ``target``, which may be the same arrays."""
    target.test[place] = source.test[node]
    target.column[place] = source.column[node]
    target.threshold[place] = source.threshold[node]
    target.first_child[place] = source.first_child[node]
    target.branches[place] = source.branches[node]
    target.share[place] = source.share[node]
    target.weight[place] = source.weight[node]
    for value in range(source.values.shape[1]):
        target.values[place, value] = source.values[node, value]


@kernel
def with_room(nodes: Nodes, count: int) -> Nodes:
    """Return ``nodes`` if they number ``count`` or more, and otherwise a longer copy."""
    if count <= len(nodes.test):
        return nodes
    longer = new_nodes(max(count, 2 * len(nodes.test)), nodes.values.shape[1])
    for node in range(len(nodes.test)):
        copy_node(nodes, node, longer, node)
    return longer


@kernel(inline=True)
def make_leaf(nodes: Nodes, node: int) -> None:
    """Cut off a node's children. `reachable` then drops them."""
    nodes.test[node] = LEAF
    nodes.branches[node] = 0


@kernel
def reachable(nodes: Nodes, root: int) -> tuple[Nodes, Ints]:
    """Return a copy of the tree under ``root`` alone, and the former number of each of its nodes.

    The copy is in breadth-first order, so its root is node 0 and children come after their parents.
    """
    former = np.empty(len(nodes.test), np.int64)
    former[0] = root
    count, place = 1, 0
    while place < count:
        for branch in range(nodes.branches[former[place]]):
            former[count] = nodes.first_child[former[place]] + branch
            count += 1
        place += 1
    kept = new_nodes(count, nodes.values.shape[1])
    next_child = 1
    for place in range(count):
        copy_node(nodes, former[place], kept, place)
        kept.first_child[place] = next_child
        next_child += kept.branches[place]
    return kept, former[:count]
