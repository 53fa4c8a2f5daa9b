"""A tree with reduced-error pruning."""

from dataclasses import dataclass

import numpy as np

from wekalike.base.options import Option
from wekalike.base.records import record, require, require_shape
from wekalike.classifiers.trees.engine.nodes import MEAN, reachable
from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.classifiers.trees.greedy.growing import Grower
from wekalike.classifiers.trees.greedy.learner import GreedyLearner
from wekalike.classifiers.trees.greedy.pruning import prune, refit, tally_rows
from wekalike.classifiers.trees.greedy.ties import rep_tree_ties
from wekalike.classifiers.trees.greedy.workspace import GrowthSettings, training_set
from wekalike.classifiers.trees.views.dot import REP_TREE_FORM
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.evaluation.folds import ShuffledFolds
from wekalike.java.random import Random
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError


@record("rep-tree", version=1)
@dataclass(frozen=True)
class PrunedTree:
    """The tree, and for each node the weight and error of its growing rows, then of its held-out rows."""

    trees: Trees
    figures: Floats

    def check(self, header: Header) -> None:
        """Require one tree that fits ``header``, with figures for each node."""
        self.trees.check(header)
        require(len(self.trees) == 1, "there must be one tree")
        require_shape(self.figures, [self.trees.size(), 4], "figures")


class REPTree(GreedyLearner):
    """A quick tree for a nominal or numeric class, pruned on a part of the rows that is held out.

    A node takes the split that most lowers the entropy of the class or, for a numeric class, the squared
    error. A subtree then stays only if it beats a leaf on the held-out rows. At the end those rows are added
    to the leaves. A row that lacks the tested value is divided among the branches.

    With a nominal class, the tree is Weka's for the same seed. With a numeric class, ties may fall another
    way, and the class's scale and offset do not matter.

    >>> import wekalike
    >>> model = REPTree()
    >>> model.buildClassifier(wekalike.read("datasets/iris.arff"))
    >>> print(str(model).strip())
    REPTree
    ============
    <BLANKLINE>
    petallength < 2.5 : Iris-setosa (33/0) [17/0]
    petallength >= 2.5
    |   petalwidth < 1.75 : Iris-versicolor (36/3) [18/2]
    |   petalwidth >= 1.75 : Iris-virginica (31/1) [15/0]
    <BLANKLINE>
    Size of the tree : 5
    """

    min_weight = Option(2, "-M", "The least weight of rows in two branches of each split.", minimum=0)
    folds = Option(3, "-N", "Hold out one of this many parts of the rows, for pruning.", minimum=2)
    seed = Option(1, "-S", "The seed for choosing the rows to hold out.")
    unpruned = Option(False, "-P", "Do not prune, and grow the tree on all rows.")
    max_depth = Option(-1, "-L", "The greatest depth. -1 means no limit.", minimum=-1)
    initial_count = Option(0.0, "-I", "Add this to the count of each class in each leaf.", minimum=0)
    spread_initial_count = Option(False, "-R", "Divide the initial count among the classes.")
    flag_order = "-M -V -N -S -L -P -I -R"

    skipped_checks = (("weights", "one copy of a repeated row may grow the tree, and another prune it"),)

    dot_form = REP_TREE_FORM

    learned: PrunedTree

    def buildClassifier(self, data: Instances) -> None:
        """Grow the tree on most rows, prune it on the others, and then add those to its leaves."""
        training, inputs = training_set(data), data.header.inputs()
        growing, held_out = self._divide(data, self._usable_rows(data))
        least = float(self.min_weight)
        settings = GrowthSettings(
            len(inputs), least, least, self.min_variance, self.max_depth, random_ties=False
        )
        grower = Grower(training, inputs, settings, rep_tree_ties(data, training.ranked, growing))
        # Every attribute is examined, so the order in which they are drawn decides nothing.
        nodes = grower.grow(growing, data.weights[growing], Random()).nodes

        is_nominal, cells = training.labels > 0, training.ranked.cells
        tally, errors = tally_rows(
            nodes,
            cells,
            training.classes,
            is_nominal,
            held_out.astype(np.int32),
            data.weights[held_out],
            False,
        )
        if not self.unpruned:
            prune(nodes, errors)
        nodes, former = reachable(nodes, 0)
        figures = refit(nodes, tally[former], is_nominal)
        count = self.initial_count / (data.numClasses() if self.spread_initial_count else 1)
        self.learned = PrunedTree(Trees.of(nodes, self._smoothing(data) or count), figures)
        self._doubt_many_labels(self.learned.trees, data)

    def _divide(self, data: Instances, rows: Ints) -> tuple[Ints, Ints]:
        """Return the rows to grow on and those to hold out, each in Weka's order."""
        if len(rows) < self.folds:
            if self.unpruned:
                return rows, rows[:0]
            raise CapabilityError(
                f"REPTree needs {self.folds} rows with a class, to hold out one part in {self.folds} for "
                f"pruning, but the data has {len(rows)}. Use -P to do without pruning."
            )
        parts = ShuffledFolds(
            data.class_values()[rows], data.classAttribute().isNominal(), self.folds, self.seed
        )
        if self.unpruned:
            return rows[np.concatenate([part.test for part in parts])], rows[:0]
        growing, held_out = parts[0]
        return rows[growing], rows[held_out]

    def _leaf_text(self, node: int) -> str:
        target, values = self.trained_header().class_attribute, self.trees.values[self.trees.informed(node)]
        prediction = target.labels[values.argmax()] if target.isNominal() else self._number(values[MEAN])
        return "{} ({}/{}) [{}/{}]".format(prediction, *map(self._number, self.learned.figures[node]))

    def toString(self) -> str:
        """Print the tree. A leaf shows (weight/error) of the growing rows, and then of those held out."""
        return self._titled_tree("REPTree\n============")
