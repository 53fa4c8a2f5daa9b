"""What RandomTree, RandomForest and REPTree have in common."""

from typing import ClassVar

import numpy as np

from wekalike.base.options import Option
from wekalike.classifiers.trees.engine.learner import TreeClassifier
from wekalike.classifiers.trees.engine.nodes import LEAF, MEAN, VARIANCE
from wekalike.classifiers.trees.engine.printing import Style, tree_text
from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.classifiers.trees.greedy.backfitting import grow_backfitted
from wekalike.classifiers.trees.greedy.growing import Grower, Grown
from wekalike.classifiers.trees.greedy.seeds import tree_generator
from wekalike.classifiers.trees.greedy.workspace import GrowthSettings
from wekalike.data.instances import Instances
from wekalike.java.numbers import trimmed
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError, OptionError

# An attribute is doubted if it has this many labels, and they have fewer rows than this on average.
_MANY_LABELS = 30
_FEW_ROWS = 50


class GreedyLearner(TreeClassifier):
    """A learner whose trees take the split with the greatest gain, and print as RandomTree's do."""

    min_variance = Option(
        0.001, "-V", "With a numeric class, split no node with less than this part of the whole variance."
    )
    decimal_places = Option(
        2,
        "-num-decimal-places",
        "Decimals in the printed model.",
        minimum=0,
        maximum=20,
        quiet=True,
        at_prediction=True,
    )

    # The flags in the order in which Weka writes them, as the printed model of a wrapper shows.
    flag_order: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        places = {flag: place for place, flag in enumerate(cls.flag_order.split())}
        cls.declared = dict(
            sorted(cls.declared.items(), key=lambda item: places.get(str(item[1].flag), len(places)))
        )

    def style(self) -> Style:
        """Write numbers with the chosen decimals."""
        return Style(self._number, self._leaf_text, " : ")

    def _leaf_text(self, node: int) -> str:
        raise NotImplementedError

    def _number(self, value: float) -> str:
        return trimmed(value, self.decimal_places)

    def _titled_tree(self, heading: str, tree: int = 0) -> str:
        text = tree_text(self.trees, self.trained_header(), self.style(), tree)
        return f"\n{heading}\n{text}\n\nSize of the tree : {self.trees.size(tree)}"

    def _usable_rows(self, data: Instances) -> Ints:
        """Return the rows that have a class, once it is clear that a tree can learn from them."""
        rows = np.flatnonzero(~np.isnan(data.class_values()))
        if not data.weights[rows].any():
            raise CapabilityError(
                f"{self.title()} has nothing to learn from: every row with a class has the weight 0."
            )
        if not len(data.header.inputs()):
            trust.warn("no-attributes", f"{self.title()} has no attribute to test, so it predicts as ZeroR.")
        return rows

    def _doubt_many_labels(self, trees: Trees, data: Instances) -> None:
        """Warn of an attribute with many labels that shatters the rows. Its gain is high even for noise."""
        counts = data.header.label_counts
        for column in np.flatnonzero((counts >= _MANY_LABELS) & (len(data) < _FEW_ROWS * counts)).tolist():
            tests_it = (trees.column == column) & (trees.test != LEAF)
            if trees.weight[tests_it].sum() > trees.weight[trees.bounds[:-1]].sum() / 2:
                trust.warn(
                    "many-labels",
                    f"{self.title()} splits most rows by {data.header.names[column]!r}, whose many labels "
                    "leave few rows in each branch. That can hide better attributes, so compare with a run "
                    "that leaves it out (-ignore).",
                )
                return

    @staticmethod
    def _smoothing(data: Instances) -> float:
        """Return the count that is added to each class. With no inputs, that is ZeroR's."""
        return 0.0 if len(data.header.inputs()) else 1.0


class RandomLearner(GreedyLearner):
    """The options and the text of random trees, whether alone or in a forest."""

    features = Option(0, "-K", "Attributes to examine at each node. 0 means 1 + log2 of their number.")
    min_weight = Option(1.0, "-M", "Split no node with less than twice this weight of rows.", minimum=0)
    seed = Option(1, "-S", "The seed of the random choices.")
    max_depth = Option(0, "-depth", "The greatest depth. 0 means no limit.", minimum=0, quiet=True)
    folds = Option(
        0,
        "-N",
        "Hold out one of this many parts of the rows, and fill the leaves from it alone.",
        minimum=0,
        quiet=True,
    )
    break_ties_randomly = Option(False, "-B", "Of equally good attributes take any, and not the first.")

    flag_order = "-P -O -print -attribute-importance -I -K -M -V -S -depth -N -B"

    skipped_checks = (
        ("weights", "as in Weka, the random choices depend on the number of rows"),
        ("sparse-data", "as in Weka, the seed comes from a row's text, and a sparse row's text differs"),
    )

    def _settings(self, data: Instances) -> GrowthSettings:
        if self.folds == 1:
            raise OptionError(f"{self.title()}: folds (-N) must be 0, or 2 or more")
        inputs = len(data.header.inputs())
        return GrowthSettings(
            attributes=min(self.features, inputs) if self.features >= 1 else inputs.bit_length(),
            least_weight=self.min_weight,
            least_branch_weight=-np.inf,
            least_variance=self.min_variance,
            depth=self.max_depth or -1,
            random_ties=self.break_ties_randomly,
        )

    def _grow(self, grower: Grower, data: Instances, rows: Ints, weights: Floats, seed: int) -> Grown:
        """Grow the random tree that has this ``seed``, on some rows of ``data``."""
        random = tree_generator(data, rows, seed)
        if self.folds:
            return grow_backfitted(grower, rows, weights, random, self.folds)
        return grower.grow(rows, weights, random)

    def _leaf_text(self, node: int) -> str:
        """As in Weka, an empty leaf shows the first label, or 0, although it predicts as its parent."""
        target, trees = self.trained_header().class_attribute, self.trees
        weight, values = float(trees.weight[node]), trees.values[node].tolist()
        if target.isNominal():
            prediction, error = target.labels[values.index(max(values))], weight - max(values)
        else:
            prediction, error = self._number(values[MEAN]), values[VARIANCE]
        return f"{prediction} ({self._number(weight)}/{self._number(error)})"

    def _random_tree_text(self, tree: int = 0) -> str:
        text = self._titled_tree("RandomTree\n==========", tree)
        return f"{text}\nMax depth of tree: {self.max_depth}" if self.max_depth else text
