"""A tree with a single test."""

import numpy as np

from wekalike.classifiers.trees.engine.learner import TreeClassifier
from wekalike.classifiers.trees.engine.nodes import AT_MOST, IS_LABEL, MEAN, VARIANCE, Nodes, new_nodes
from wekalike.classifiers.trees.engine.printing import Style, condition_text, tree_text
from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.classifiers.trees.stump.columns import sorted_columns
from wekalike.classifiers.trees.stump.search import (
    MISSING,
    NO,
    SQUARES,
    SUM,
    WEIGHT,
    YES,
    Targets,
    best_split,
)
from wekalike.data.instances import Instances
from wekalike.java.numbers import java_double
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError

# A class whose mean is this many standard deviations from 0 is centred, or its squares would lose digits.
_FAR_FROM_ZERO = 1000
# Sums are differences, so a class weight can come out just below 0. Weka prints those as they are.
_ROUNDING = 1e-9


class DecisionStump(TreeClassifier):
    """Makes one test of one attribute, with a third branch for rows that lack the value.

    The test is ``x = label`` or ``x <= threshold``, whichever leaves the least entropy or, for a numeric
    class, the least squared error. Stumps are mostly used as the members of AdaBoostM1.

    Unlike Weka's, it predicts the mean when every attribute is constant, and it stays accurate for a class
    whose values are far from 0, such as dates.

    >>> import wekalike
    >>> model = DecisionStump()
    >>> model.buildClassifier(wekalike.read("datasets/cpu.arff"))
    >>> print(str(model).splitlines()[4])
    MMAX <= 48000.0 : 88.92682926829268
    """

    learned: Trees

    def buildClassifier(self, data: Instances) -> None:
        """Try every label and every cut of every attribute."""
        data = data.labelled()
        if not data.weights.any():
            raise CapabilityError(
                f"{self.title()} needs a training row with a weight above 0, but all are 0."
            )
        targets, centre = _targets(data)
        inputs = data.header.inputs()
        if not len(inputs):
            trust.warn("no-attributes", f"{self.title()} has no attribute to test, so it predicts as ZeroR.")
            self.learned = Trees.of(_leaves(targets.totals[None], targets.is_nominal, centre), smoothing=1.0)
            return
        split = best_split(sorted_columns(data), targets)
        nodes = _leaves(np.vstack([split.totals, split.table]), targets.is_nominal, centre)
        column = inputs[split.input]
        nodes.test[0] = IS_LABEL if data.header.label_counts[column] else AT_MOST
        nodes.column[0], nodes.threshold[0] = column, split.threshold
        nodes.first_child[0], nodes.branches[0], nodes.share[1 + MISSING] = 1, 3, 1.0
        for node in (1 + YES, 1 + NO):
            if targets.is_nominal and nodes.weight[node] <= 0:  # As in Weka, it copies the third branch.
                nodes.weight[node], nodes.values[node] = nodes.weight[1 + MISSING], nodes.values[1 + MISSING]
        self.learned = Trees.of(nodes)

    def style(self) -> Style:
        """Write numbers in full."""
        return Style(java_double, self._leaf_text, " : ")

    def _leaf_text(self, node: int) -> str:
        header = self.trained_header()
        target, prediction = header.class_attribute, self.trees.prediction(node, header)
        return target.labels[prediction.argmax()] if target.isNominal() else java_double(prediction[0])

    def toString(self) -> str:
        """Show each branch's prediction and, for a nominal class, its probabilities."""
        header, trees, style = self.trained_header(), self.trees, self.style()
        text = f"Decision Stump\n\nClassifications\n{tree_text(trees, header, style)}\n"
        if not (header.class_attribute.isNominal() and trees.children(0)):
            return text
        text += "\nClass distributions\n\n"
        labels = "".join(f"{label}\t" for label in header.class_attribute.labels)
        for branch, node in enumerate(trees.children(0)):
            informed = trees.informed(node)
            shares = "".join(
                f"{java_double(part)}\t" for part in trees.values[informed] / trees.weight[informed]
            )
            text += f"{condition_text(trees, header, style, 0, branch)}\n{labels}\n{shares}\n"
        return text


def _targets(data: Instances) -> tuple[Targets, float]:
    """Return the classes and weights for the search, and what was subtracted from a numeric class."""
    classes, weights = data.class_values(), np.array(data.weights, dtype=np.float64)
    if data.classAttribute().isNominal():
        class_weights = np.bincount(classes.astype(np.intp), weights, data.numClasses()).astype(np.float64)
        return Targets(True, classes, weights, class_weights), 0.0
    centre = float(classes.mean()) if abs(classes.mean()) > _FAR_FROM_ZERO * classes.std() else 0.0
    classes -= centre
    totals = np.array([weights.sum(), (classes * weights).sum(), (classes * classes * weights).sum()])
    return Targets(False, classes, weights, totals), centre


def _leaves(sums: Floats, is_nominal: bool, centre: float) -> Nodes:
    """Return a leaf for each row of ``sums``."""
    nodes = new_nodes(len(sums), sums.shape[1] if is_nominal else 2)
    if is_nominal:
        nodes.values[:] = np.where(sums < -_ROUNDING * sums.sum(axis=1, keepdims=True), 0.0, sums)
        nodes.weight[:] = nodes.values.cumsum(axis=1)[:, -1]
        return nodes
    filled = sums[:, WEIGHT] > 0
    weights, means = sums[filled, WEIGHT], sums[filled, SUM] / sums[filled, WEIGHT]
    nodes.weight[filled], nodes.values[filled, MEAN] = weights, centre + means
    nodes.values[filled, VARIANCE] = np.maximum(sums[filled, SQUARES] / weights - means**2, 0)
    return nodes
