"""How much each attribute contributes to a forest, judged by the gains of the nodes that test it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from wekalike.base.records import record, require_shape
from wekalike.classifiers.trees.engine.nodes import LEAF
from wekalike.classifiers.trees.greedy.growing import Grown
from wekalike.data.header import Header
from wekalike.java.numbers import aligned
from wekalike.java.sorting import unstable_order
from wekalike.runtime.arrays import Floats, Ints

_TITLE = "Attribute importance based on average impurity decrease (and number of nodes using that attribute)"


@record("forest-importance", version=1)
@dataclass(frozen=True)
class ImpurityImportance:
    """Totals for each attribute of the header, over the nodes that test it."""

    nodes: Ints
    gains: Floats
    weighted_gains: Floats  # each node counts by the weight of its rows

    @classmethod
    def empty(cls, header: Header) -> ImpurityImportance:
        """Return totals over no tree."""
        return cls(np.zeros(len(header), np.int64), np.zeros(len(header)), np.zeros(len(header)))

    def add(self, tree: Grown, is_nominal: bool) -> None:
        """Count a tree's splits. A fall in squared error is a total over the node's rows already."""
        inner = np.flatnonzero(tree.nodes.test != LEAF)
        columns, gains = tree.nodes.column[inner], tree.gains[inner]
        np.add.at(self.nodes, columns, 1)
        np.add.at(self.gains, columns, gains)
        np.add.at(self.weighted_gains, columns, gains * tree.nodes.weight[inner] if is_nominal else gains)

    def check(self, header: Header) -> None:
        """Require one total of each kind per attribute."""
        for name in ("nodes", "gains", "weighted_gains"):
            require_shape(getattr(self, name), [len(header)], name)

    def mean_gains(self) -> Floats:
        """Return Weka's score, in which a node of two rows counts as much as the root."""
        return np.asarray(self.gains / np.maximum(self.nodes, 1))

    def shares(self) -> Floats:
        """Return each attribute's part of all the weighted gain."""
        return np.asarray(self.weighted_gains / (self.weighted_gains.sum() or 1))

    def text(self, header: Header, decimals: int) -> str:
        """List the inputs by Weka's score, as Weka does."""
        scores = self.mean_gains()
        lines = [
            f"{aligned(scores[at], 10, decimals)} ({self.nodes[at]:6d})  {header.names[at]}\n"
            for at in unstable_order(scores)[::-1]
            if at != header.class_index
        ]
        return f"\n\n{_TITLE}\n\n{''.join(lines)}"
