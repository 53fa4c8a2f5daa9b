"""A decision list as a table, and the rules that decide each row."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from wekalike.base.outline import joined_text
from wekalike.classifiers.rules.decision_list import DecisionList
from wekalike.classifiers.rules.partial_trees import coverage
from wekalike.classifiers.trees.engine.cells import Cells, cells_of
from wekalike.classifiers.trees.engine.measures import exceeds
from wekalike.classifiers.trees.engine.nodes import Nodes
from wekalike.classifiers.trees.views.outlines import Decide, condition_of, predictions_of
from wekalike.classifiers.trees.views.rules import outcome_columns
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel

if TYPE_CHECKING:
    import pandas as pd


def rule_table(rules: DecisionList, header: Header, decide: Decide) -> pd.DataFrame:
    """Return the rules in their order, numbered from 0."""
    import pandas as pd

    trees, numbers = rules.trees, range(len(rules.leaves))
    texts = [joined_text((condition_of(trees, *step) for step in rules.path(at)), header) for at in numbers]
    predictions = predictions_of(trees, rules.leaves, header)
    outcomes = outcome_columns(trees.weight[rules.leaves], predictions, header, decide)
    return pd.DataFrame({"rule": numbers, "conditions": texts, **outcomes})


def deciding_rules(rules: DecisionList, data: Instances, labels: Ints, decide: Decide) -> pd.DataFrame:
    """Return a line for each rule that takes a part of each row. ``labels`` has the classes to explain."""
    trees, cells, fractions = rules.trees, cells_of(data.store), np.empty(len(rules.leaves))
    leaves = rules.leaves.copy()  # numba would compile anew for a read-only array.
    rows: list[int] = []
    taking: list[int] = []
    parts: list[float] = []
    for row in range(len(data)):
        _divide(trees.nodes, trees.parents, leaves, cells, row, fractions)
        used = np.flatnonzero(fractions)
        rows += [row] * len(used)
        taking += used.tolist()
        parts += fractions[used].tolist()
    table = rule_table(rules, data.header, decide).take(taking).reset_index(drop=True)
    shares = predictions_of(trees, rules.leaves, data.header)[taking, labels[rows]]
    table.insert(0, "row", np.array(rows, int))
    table.insert(3, "fraction", np.array(parts))
    table.insert(4, "contribution", parts * shares)
    table.attrs["measure"] = "probability"
    return table


@kernel
def _divide(nodes: Nodes, parents: Ints, leaves: Ints, cells: Cells, row: int, fractions: Floats) -> None:
    """Write into ``fractions`` the part of a row that each rule takes from what the earlier ones left."""
    remainder = 1.0
    for rule in range(len(leaves)):
        covered = coverage(nodes, parents, leaves[rule], cells, row) if exceeds(remainder, 0.0) else 0.0
        fractions[rule] = 0.0
        if exceeds(covered, 0.0):
            fractions[rule] = remainder * covered
            remainder *= 1 - covered
