"""The base class of the learners whose model is a tree or a forest."""

from typing import Any

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.classifiers.trees.engine.predicting import predict
from wekalike.classifiers.trees.engine.printing import Style
from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats


class TreeClassifier(Classifier):
    """A learner whose ``learned`` record is a `Trees`, or has one in its field ``trees``.

    A subclass writes `buildClassifier`, `style` and `toString`.
    """

    capabilities = Capabilities(
        attributes=("numeric", "nominal", "date"), classes=("nominal", "numeric", "date")
    )

    learned: Any

    @property
    def trees(self) -> Trees:
        """The trained tree, or all the trees of a forest."""
        self.trained_header()
        trees: Trees = self.learned if isinstance(self.learned, Trees) else self.learned.trees
        return trees

    def style(self) -> Style:
        """Return how the trained model writes its thresholds and leaves."""
        raise NotImplementedError

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Send each row down each tree, and average what its leaves predict."""
        return predict(self.trees, data)
