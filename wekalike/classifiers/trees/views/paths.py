"""Explaining predictions by the paths that rows take.

Each step from a node to its child changes what would be predicted. That change, times the fraction of the
row that takes the step, is the step's contribution. With the root's prediction, they add up to the row's.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wekalike.classifiers.explanations import BASELINE, Measure, contribution_table, value_texts
from wekalike.classifiers.trees.engine.cells import Cells, cell, cells_of
from wekalike.classifiers.trees.engine.nodes import LEAF, Nodes
from wekalike.classifiers.trees.engine.routing import MISSING, branch_of
from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.classifiers.trees.views.outlines import (
    Decide,
    condition_of,
    numbering,
    predictions_of,
    tested_columns,
)
from wekalike.classifiers.trees.views.rules import outcome_columns
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel

if TYPE_CHECKING:
    import pandas as pd


class _Steps(NamedTuple):
    """The nodes of one tree that each row visits, row by row and depth first."""

    row: Ints
    node: Ints
    depth: Ints
    fraction: Floats
    contribution: Floats


@kernel
def _visits(nodes: Nodes, root: int, cells: Cells, rows: int, visits: Ints, fractions: Floats) -> int:
    """Write each visit's row, node and depth, and its fraction, as far as there is room. Count them all."""
    count = 0
    for row in range(rows):
        waiting = [(root, 0, 1.0)]
        while waiting:
            node, depth, fraction = waiting.pop()
            if count < len(fractions):
                visits[0, count], visits[1, count], visits[2, count] = row, node, depth
                fractions[count] = fraction
            count += 1
            if nodes.test[node] == LEAF:
                continue
            first = int(nodes.first_child[node])
            branch = branch_of(nodes.test[node], nodes.threshold[node], cell(cells, row, nodes.column[node]))
            if branch != MISSING:
                waiting.append((first + branch, depth + 1, fraction))
                continue
            for child in range(first + nodes.branches[node] - 1, first - 1, -1):
                if nodes.share[child] > 0:
                    waiting.append((child, depth + 1, fraction * nodes.share[child]))
    return count


def _steps(trees: Trees, tree: int, data: Instances, labels: Ints) -> _Steps:
    root, end = int(trees.bounds[tree]), int(trees.bounds[tree + 1])
    arguments = trees.nodes, root, cells_of(data.store), len(data)
    count = _visits(*arguments, np.empty((3, 0), np.int64), np.empty(0))
    visits, fractions = np.empty((3, count), np.int64), np.empty(count)
    _visits(*arguments, visits, fractions)
    rows, nodes, depths = visits
    predictions = predictions_of(trees, np.arange(root, end), data.header)
    after = predictions[nodes - root, labels[rows]]
    before = np.where(depths > 0, predictions[np.maximum(trees.parents[nodes] - root, 0), labels[rows]], 0)
    return _Steps(rows, nodes, depths, fractions, fractions * (after - before))


def _measure(data: Instances) -> Measure:
    return "probability" if data.classAttribute().isNominal() else "prediction"


def path_table(trees: Trees, data: Instances, labels: Ints, decide: Decide) -> pd.DataFrame:
    """Return a line for each node of a lone tree that each row visits.

    ``labels`` has, for each row, the class whose probability is explained; for a numeric class it is 0.
    """
    import pandas as pd

    header, steps, numbers = data.header, _steps(trees, 0, data, labels), numbering(trees)
    is_branch = steps.depth > 0
    columns = trees.column[trees.parents[steps.node[is_branch]]]
    attributes, values = np.full(len(is_branch), BASELINE, object), np.full(len(is_branch), "", object)
    attributes[is_branch] = np.array(header.names, object)[columns]
    values[is_branch] = value_texts(data, steps.row[is_branch], columns)
    visited, places = np.unique(steps.node, return_inverse=True)
    conditions = [
        condition_of(trees, parent, node - trees.first_child[parent]).text(header) if node else ""
        for node, parent in zip(visited.tolist(), trees.parents[visited].tolist(), strict=True)
    ]
    predictions = predictions_of(trees, steps.node, header)
    table = pd.DataFrame(
        {
            "row": steps.row,
            "node": np.array([numbers[node] for node in visited.tolist()], np.int64)[places],
            "depth": steps.depth,
            "attribute": attributes,
            "value": values,
            "condition": pd.Series(conditions).array.take(places),
            "fraction": steps.fraction,
            "contribution": steps.contribution,
            "is_leaf": trees.test[steps.node] == LEAF,
            **outcome_columns(trees.weight[steps.node], predictions, header, decide),
        }
    )
    table.attrs["measure"] = _measure(data)
    return table


def forest_table(trees: Trees, data: Instances, labels: Ints) -> pd.DataFrame:
    """Return, for each row, the baseline and each tested attribute's mean contribution over the trees."""
    tested = tested_columns(trees)
    baselines, totals = np.zeros(len(data)), np.zeros((len(data), len(tested)))
    for tree in range(len(trees)):
        steps = _steps(trees, tree, data, labels)
        is_branch = steps.depth > 0
        baselines += steps.contribution[~is_branch]
        places = tested.searchsorted(trees.column[trees.parents[steps.node[is_branch]]])
        np.add.at(totals, (steps.row[is_branch], places), steps.contribution[is_branch])

    totals /= len(trees)
    return contribution_table(
        data, baselines / len(trees), lambda rows, _: totals[rows], _measure(data), columns=tested
    )
