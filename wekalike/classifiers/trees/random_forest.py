"""Breiman's random forest."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from wekalike.base.exhibits import BarChart, Exhibit, Facts, ModelTable
from wekalike.base.options import Option
from wekalike.base.records import record
from wekalike.classifiers.bags import Bags, OutOfBag, member_seeds
from wekalike.classifiers.trees.engine.predicting import add_predictions
from wekalike.classifiers.trees.engine.trees import TreeJoiner, Trees
from wekalike.classifiers.trees.greedy.growing import Grower, Grown
from wekalike.classifiers.trees.greedy.importance import ImpurityImportance
from wekalike.classifiers.trees.greedy.learner import RandomLearner
from wekalike.classifiers.trees.greedy.ties import random_tree_ties
from wekalike.classifiers.trees.greedy.workspace import Training, training_set
from wekalike.classifiers.trees.views.dot import RANDOM_TREE_FORM
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.java.numbers import java_double
from wekalike.runtime import progress
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.errors import SchemeError
from wekalike.runtime.parallel.threads import take_in_order

if TYPE_CHECKING:
    import pandas as pd

_IMPORTANCE_COLUMNS = "attribute", "weighted_gain", "mean_gain", "nodes"


@record("random-forest", version=1)
@dataclass(frozen=True)
class Forest:
    """The trees, what each attribute gained in them, and the out-of-bag estimate if it was asked for."""

    trees: Trees
    importance: ImpurityImportance
    out_of_bag: OutOfBag | None

    def check(self, header: Header) -> None:
        """Require the trees and the importance to fit ``header``."""
        self.trees.check(header)
        self.importance.check(header)


class RandomForest(RandomLearner):
    """Averages many random trees, each grown on its own sample of the rows, drawn with replacement.

    The trees are those of `RandomTree`. They grow on all cores, and the forest does not depend on how many
    there are. Rows are drawn in proportion to their weights.

    With a nominal class, the forest is Weka's for the same seed. With a numeric class it differs as
    `RandomTree` does. As in Weka, two forests whose seeds differ by 1 share all samples but one, so choose
    seeds that lie far apart.

    >>> import wekalike
    >>> model = RandomForest(out_of_bag=True)
    >>> model.buildClassifier(wekalike.read("datasets/iris.arff"))
    >>> round(model.measureOutOfBagError(), 3)
    0.053
    >>> model.importance().index[:2].sort_values().tolist()
    ['petallength', 'petalwidth']
    """

    iterations = Option(100, "-I", "The number of trees.", minimum=1)
    bag_size_percent = Option(
        100, "-P", "Each tree's sample, in percent of the rows.", minimum=1, maximum=100
    )
    out_of_bag = Option(False, "-O", "Test each training row on the trees whose samples lack it.")
    print_members = Option(False, "-print", "Print every tree.", at_prediction=True)
    print_importance = Option(
        False, "-attribute-importance", "Print the mean gain of each attribute's splits.", at_prediction=True
    )
    idle_flags: ClassVar[dict[str, int]] = {
        **RandomLearner.idle_flags,
        "-num-slots": 1,
        "-store-out-of-bag-predictions": 0,
    }

    dot_form = RANDOM_TREE_FORM
    is_forest = True

    learned: Forest

    def buildClassifier(self, data: Instances) -> None:
        """Draw a bag for each tree, and grow the tree on it with each row's count as its weight."""
        self._usable_rows(data)  # This refuses data that no tree can learn from.
        training, bags = training_set(data), Bags(data.weights, self.seed, self.bag_size_percent)
        joiner, importance = TreeJoiner(self.iterations), ImpurityImportance.empty(data.header)
        with progress.task("Growing trees", self.iterations) as advance:

            def keep(tree: Grown) -> None:
                joiner.add(tree.nodes)
                importance.add(tree, training.labels > 0)
                advance(1)

            self._grow_all(data, training, bags, keep)
        trees = joiner.finish(self._smoothing(data))
        self._doubt_many_labels(trees, data)
        estimate = _out_of_bag(trees, bags, data, training) if self.out_of_bag else None
        self.learned = Forest(trees, importance, estimate)

    def _grow_all(
        self, data: Instances, training: Training, bags: Bags, keep: Callable[[Grown], None]
    ) -> None:
        """Grow the trees on all cores, and hand them to ``keep`` in order."""
        settings, ties = self._settings(data), random_tree_ties(data, None)
        seeds, has_class = member_seeds(self.seed, self.iterations), ~np.isnan(training.classes)
        growers: dict[int, Grower] = {}

        def grow(tree: int) -> Grown:
            if (thread := threading.get_ident()) not in growers:
                growers[thread] = Grower(training, data.header.inputs(), settings, ties)
            rows, weights = _rows_to_grow_on(bags.counts(tree), has_class)
            return self._grow(growers[thread], data, rows, weights, seeds[tree])

        try:
            take_in_order(grow, range(self.iterations), keep)
        finally:  # After Ctrl-C, no other thread should go on with a large tree.
            for grower in list(growers.values()):
                grower.cancel()

    def measureOutOfBagError(self) -> float:
        """Return the out-of-bag error rate or, for a numeric class, the mean absolute error."""
        self.trained_header()
        if self.learned.out_of_bag is None:
            raise SchemeError("RandomForest has no out-of-bag estimate: train it with out_of_bag=True (-O)")
        return self.learned.out_of_bag.error

    def importance(self) -> pd.DataFrame:
        """Return a row for each input, the most important first.

        ``weighted_gain`` is the attribute's part of all that the splits gained, where each node counts by
        the weight of its rows. ``mean_gain`` is Weka's score, the plain mean over its ``nodes``. Both favour
        attributes with many values; `permutation_importance` on held-out rows does not.
        """
        import pandas as pd

        return pd.DataFrame(self._importance_rows(), columns=_IMPORTANCE_COLUMNS).set_index("attribute")

    def _importance_rows(self) -> list[tuple[str, float, float, int]]:
        header, importance = self.trained_header(), self.learned.importance
        shares, means, nodes = (
            importance.shares().tolist(),
            importance.mean_gains().tolist(),
            importance.nodes.tolist(),
        )
        ranking = sorted(header.inputs().tolist(), key=lambda at: -shares[at])
        return [(header.names[at], shares[at], means[at], nodes[at]) for at in ranking]

    def exhibits(self) -> list[Exhibit]:
        """Offer the attributes' importance as a chart and a table, the size and estimate, and one tree."""
        rows, estimate = self._importance_rows(), self.learned.out_of_bag
        caution = "Measured on the training rows, which favours attributes with many values."
        facts: dict[str, float] = {"trees": len(self.trees), "nodes": len(self.trees.test)}
        if estimate is not None:
            facts["out_of_bag_error"] = estimate.error
        names, shares = [row[0] for row in rows], [row[1] for row in rows]
        return [
            BarChart("Attribute importance", names, shares, "Part of the gain of all splits", caution),
            ModelTable(
                "Gains of the splits", ["Attribute", "Weighted gain", "Mean gain (Weka)", "Nodes"], rows
            ),
            Facts(facts),
            *super().exhibits(),
        ]

    def toString(self) -> str:
        """Describe the forest as Weka does, with the trees, the estimate and the importance if asked."""
        text = f"RandomForest\n\nBagging with {len(self.trees)} iterations and base learner\n\n"
        text += self._member_spec()
        if self.print_members:
            members = (f"{self._random_tree_text(tree)}\n\n" for tree in range(len(self.trees)))
            text += f"All the base classifiers: \n\n{''.join(members)}"
        if self.learned.out_of_bag is not None:
            text += str(self.learned.out_of_bag)
        if self.print_importance:
            text += self.learned.importance.text(self.trained_header(), self.decimal_places)
        return text

    def _member_spec(self) -> str:
        """Return the trees' options as Weka prints them."""
        words = [
            f"weka.classifiers.trees.RandomTree -K {self.features} -M {java_double(self.min_weight)}",
            f"-V {java_double(self.min_variance)} -S {self.seed}",
            f"-depth {self.max_depth}" if self.max_depth else "",
            f"-N {self.folds}" if self.folds else "",
            "-B" if self.break_ties_randomly else "",
            "-do-not-check-capabilities",
            f"-num-decimal-places {self.decimal_places}" if self.decimal_places != 2 else "",
        ]
        return " ".join(filter(None, words))


def _rows_to_grow_on(counts: Ints, has_class: Bools) -> tuple[Ints, Floats]:
    """Return the rows of a bag that have a class, and their weights."""
    if not (counts * has_class).any():  # The few rows with a class were all missed, and a tree needs some.
        counts = np.ones_like(counts)
    rows = np.flatnonzero((counts > 0) & has_class).astype(np.int32)
    return rows, counts[rows].astype(float)


def _out_of_bag(trees: Trees, bags: Bags, data: Instances, training: Training) -> OutOfBag:
    """Predict each training row with the trees whose bags lack it."""
    totals, voters = np.zeros((len(data), data.numClasses())), np.zeros(len(data), np.int64)
    for tree in range(len(trees)):
        rows = np.flatnonzero(bags.counts(tree) == 0).astype(np.int32)
        bounds, cells = trees.bounds[tree : tree + 2], training.ranked.cells
        add_predictions(trees.nodes, bounds, training.labels > 0, trees.smoothing, cells, rows, totals)
        voters[rows] += 1
    return OutOfBag.of(data, totals, voters)
