"""The baseline that ignores every attribute."""

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.data.instances import Instances
from wekalike.data.priors import class_prior
from wekalike.java.numbers import java_double
from wekalike.runtime.arrays import Floats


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
