"""The predictor of all trees and forests."""

from typing import NamedTuple

import numpy as np

from wekalike.classifiers.trees.engine.cells import Cells, cell, cells_of
from wekalike.classifiers.trees.engine.nodes import LEAF, MEAN, Nodes
from wekalike.classifiers.trees.engine.routing import MISSING, branch_of
from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel
from wekalike.runtime.parallel.threads import map_threads, row_blocks

# A thread takes about this many pairs of a row and a tree at a time. Ctrl-C gets through between blocks.
_BLOCK_DESCENTS = 500_000
# A lone tree gets smaller blocks than that, so that it too is shared among the threads.
_BLOCK_ROWS = 10_000


class _Forks(NamedTuple):
    """A stack of the branches that a row with missing values has yet to follow."""

    node: Ints
    parent: Ints
    fraction: Floats


def predict(trees: Trees, data: Instances) -> Floats:
    """Return the trees' mean prediction for each row: rows × classes, or rows × 1 for a numeric class."""
    cells, is_nominal = cells_of(data.store), data.classAttribute().isNominal()
    totals = np.zeros((len(data), data.numClasses()))

    def add_block(block: slice) -> None:
        rows = np.arange(block.start, block.stop, dtype=np.int32)
        add_predictions(trees.nodes, trees.bounds.copy(), is_nominal, trees.smoothing, cells, rows, totals)

    map_threads(add_block, row_blocks(len(data), 1, min(_BLOCK_ROWS, _BLOCK_DESCENTS // len(trees) + 1)))
    if len(trees) == 1:
        return totals
    divisors = totals.cumsum(axis=1)[:, -1:] if is_nominal else np.array(len(trees))
    np.divide(totals, divisors, out=totals, where=divisors > 0)
    return totals


@kernel
def add_predictions(
    nodes: Nodes, bounds: Ints, is_nominal: bool, smoothing: float, cells: Cells, rows: Ints, totals: Floats
) -> None:
    """Add to ``totals[row]``, for each of the int32 ``rows``, the prediction of every tree in ``bounds``."""
    largest = 0
    for tree in range(len(bounds) - 1):
        largest = max(largest, bounds[tree + 1] - bounds[tree])
    forks = _Forks(np.empty(largest, np.int64), np.empty(largest, np.int64), np.empty(largest, np.float64))
    # One tree at a time, so that its nodes stay in the cache.
    for tree in range(len(bounds) - 1):
        _add_tree(nodes, bounds[tree], is_nominal, smoothing, cells, rows, totals, forks)


@kernel(allocates=False)
def _add_tree(
    nodes: Nodes,
    root: int,
    is_nominal: bool,
    smoothing: float,
    cells: Cells,
    rows: Ints,
    totals: Floats,
    forks: _Forks,
) -> None:
    classes = totals.shape[1]
    for row in rows:
        node, parent, fraction, waiting = root, root, 1.0, 0
        while True:
            if nodes.test[node] != LEAF:
                value = cell(cells, row, nodes.column[node])
                branch, first = (
                    branch_of(nodes.test[node], nodes.threshold[node], value),
                    nodes.first_child[node],
                )
                if branch != MISSING:
                    node, parent = first + branch, node
                    continue
                for child in range(first + nodes.branches[node] - 1, first - 1, -1):
                    if nodes.share[child] > 0:
                        forks.node[waiting], forks.parent[waiting] = child, node
                        forks.fraction[waiting] = fraction * nodes.share[child]
                        waiting += 1
            else:
                informed = node if nodes.weight[node] > 0 else parent
                weight = nodes.weight[informed] + classes * smoothing
                if not is_nominal:
                    totals[row, 0] += fraction * nodes.values[informed, MEAN]
                elif weight > 0:
                    for label in range(classes):
                        count = max(nodes.values[informed, label], 0.0) + smoothing
                        totals[row, label] += fraction * (count / weight)
            if waiting == 0:
                break
            waiting -= 1
            node, parent, fraction = forks.node[waiting], forks.parent[waiting], forks.fraction[waiting]
