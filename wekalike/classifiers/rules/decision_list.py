"""What PART learns: an ordered list of rules."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wekalike.base.records import record, require, require_indices, require_shape
from wekalike.classifiers.trees.engine.nodes import LEAF
from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.data.header import Header


@record("part", version=1)
@dataclass(frozen=True)
class DecisionList:
    """Rule r is the path from the root of tree r to the node ``leaves[r]``."""

    trees: Trees
    leaves: NDArray[np.int64]
    all_digits: bool  # whether thresholds are written in full

    def path(self, rule: int) -> list[tuple[int, int]]:
        """Return a rule's conditions from the root down, each as a node and one of its branches."""
        conditions, node = [], int(self.leaves[rule])
        while (parent := int(self.trees.parents[node])) >= 0:
            conditions.append((parent, node - int(self.trees.first_child[parent])))
            node = parent
        return conditions[::-1]

    def check(self, header: Header) -> None:
        """Require trees that fit ``header``, and a leaf in each."""
        self.trees.check(header)
        require_shape(self.leaves, [len(self.trees)], "leaves")
        require_indices(self.leaves - self.trees.bounds[:-1], np.diff(self.trees.bounds), "leaves")
        require((self.trees.test[self.leaves] == LEAF).all(), "a rule does not end in a leaf")
