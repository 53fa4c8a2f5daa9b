"""The baseline that ignores every attribute."""

import numpy as np

from wekalike.classifiers.classifier import Classifier
from wekalike.core.arrays import Floats
from wekalike.core.capabilities import Capabilities
from wekalike.core.formatting import java_double
from wekalike.core.instances import Instances


def class_prior(classes: Floats, weights: Floats, labels: int) -> Floats:
    """Return (class weight + 1) / (total weight + labels) over the known classes.

    A numeric class has no labels, and gives its weighted mean.
    """
    known = ~np.isnan(classes)
    if not known.all():
        classes, weights = classes[known], weights[known]
    if not labels:
        return np.array([weights @ classes / weights.sum() if weights.sum() > 0 else 0.0])
    counts = np.bincount(classes.astype(np.intp), weights, labels) + 1.0
    return counts / counts.sum()  # type: ignore[no-any-return]


class ZeroR(Classifier):
    """Predicts the class frequencies, or the mean of a numeric class.

    p(class) = (class weight + 1) / (total weight + number of labels).
    """

    capabilities = Capabilities(classes=("nominal", "numeric", "date"), minimum_rows=0)
    order_matters = False

    def buildClassifier(self, data: Instances) -> None:
        """Count the classes."""
        self.prior = class_prior(data.class_values(), data.weights, data.classAttribute().numValues())

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Give every row the same distribution."""
        return np.tile(self.prior, (len(data), 1))

    def toString(self) -> str:
        """Name the prediction."""
        target = self.trained_header().class_attribute
        value = target.value(int(self.prior.argmax())) if target.isNominal() else java_double(self.prior[0])
        return f"ZeroR predicts class value: {value}"
