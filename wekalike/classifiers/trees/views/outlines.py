"""From the flat arrays of a tree to its `Outline`, and from that to its diagram."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from wekalike.base.exhibits import TREE, TreeDiagram
from wekalike.base.outline import IS_MISSING, Condition, Outline, value_text
from wekalike.classifiers.trees.engine.nodes import BY_LABEL, LEAF, MEAN
from wekalike.classifiers.trees.engine.printing import OPERATORS
from wekalike.classifiers.trees.engine.trees import Trees, Visit
from wekalike.data.header import Header
from wekalike.runtime.arrays import Floats, Ints

# A model's `decide`: from rows × classes, or rows × 1, to a label's position or a number for each row.
Decide = Callable[[Floats], Floats]

_THRESHOLD_DIGITS, _MEAN_DIGITS = 7, 4


def condition_of(trees: Trees, node: int, branch: int) -> Condition:
    """Return what a branch of ``node`` asks."""
    test, column = int(trees.test[node]), int(trees.column[node])
    if test == BY_LABEL:
        return Condition(column, "=", branch)
    return Condition(column, (*OPERATORS[test], IS_MISSING)[branch], float(trees.threshold[node]))


def predictions_of(trees: Trees, nodes: Ints, header: Header) -> Floats:
    """Return `Trees.prediction` for many nodes, as nodes × classes or nodes × 1."""
    parents = trees.parents[nodes]
    informed = np.where((trees.weight[nodes] > 0) | (parents < 0), nodes, parents)
    values = trees.values[informed]
    if not header.class_attribute.isNominal():
        return values[:, [MEAN]]
    totals = trees.weight[informed, None] + values.shape[1] * trees.smoothing
    shares: Floats = np.divide(
        values.clip(0) + trees.smoothing, totals, out=np.zeros(values.shape), where=totals > 0
    )
    return shares


def tested_columns(trees: Trees) -> Ints:
    """Return the positions of the attributes that any node tests, in rising order."""
    return np.unique(trees.column[trees.test != LEAF])


def numbering(trees: Trees, tree: int = 0) -> dict[int, int]:
    """Return the number that users see for each node of a tree: its place, depth first."""
    return _numbered(trees.walk(tree))


def _numbered(visits: Iterable[Visit]) -> dict[int, int]:
    return {visit.node: number for number, visit in enumerate(visits)}


def outline_of(trees: Trees, header: Header, tree: int = 0) -> Outline:
    """Return one of the trees as plain values."""
    visits = list(trees.walk(tree))
    numbers = _numbered(visits)
    nodes = np.array(list(numbers))
    return Outline(
        parents=[numbers.get(visit.parent, -1) for visit in visits],
        depths=[visit.depth for visit in visits],
        conditions={numbers[each.node]: condition_of(trees, each.parent, each.branch) for each in visits[1:]},
        shares=trees.share[nodes],
        weights=trees.weight[nodes],
        predictions=predictions_of(trees, nodes, header),
    )


def diagram_of(outline: Outline, header: Header, decide: Decide, caption: str = "") -> TreeDiagram:
    """Return the exhibit that draws a tree."""
    target = header.class_attribute
    tests, branches = [""] * len(outline.parents), [""] * len(outline.parents)
    for node, condition in outline.conditions.items():
        tests[outline.parents[node]] = header.names[condition.column]
        branches[node] = condition.branch_text(header, _THRESHOLD_DIGITS)
    decisions = decide(outline.predictions)
    digits = _digits_for(decisions)
    predictions = [
        "?" if math.isnan(each) else value_text(target, each, digits) for each in decisions.tolist()
    ]
    return TreeDiagram(
        TREE,
        outline.parents,
        tests,
        branches,
        predictions,
        outline.weights,
        outline.predictions,
        target.labels,
        caption,
    )


def _digits_for(means: Floats) -> int:
    """Return enough significant digits to tell means apart, even if they lie close together far from 0."""
    spread = np.ptp(means)
    shared_digits = int(np.log10(max(abs(means).max() / spread, 1))) if spread > 0 else 0
    return min(_MEAN_DIGITS + shared_digits, 15)
