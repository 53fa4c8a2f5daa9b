"""The baseline that ignores every attribute."""

from dataclasses import dataclass

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.records import record, require_shape
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.statistics.priors import class_prior
from wekalike.java.numbers import java_double
from wekalike.runtime.arrays import Floats


@record("zero-r", version=1)
@dataclass(frozen=True)
class Constant:
    """The one prediction: a probability per label, or the mean of a numeric class."""

    prediction: Floats

    def check(self, header: Header) -> None:
        """Require one value per label of ``header``'s class, or one in all."""
        require_shape(self.prediction, [max(header.class_attribute.numValues(), 1)], "prediction")


class ZeroR(Classifier):
    """Predicts the class frequencies, or the mean of a numeric class.

    p(class) = (class weight + 1) / (total weight + number of labels), as in Weka.

    >>> import wekalike
    >>> model = ZeroR()
    >>> model.buildClassifier(wekalike.read("datasets/weather.nominal.arff"))
    >>> print(model)
    ZeroR predicts class value: yes
    """

    capabilities = Capabilities(classes=("nominal", "numeric", "date"), minimum_rows=0)
    order_matters = False

    learned: Constant

    def buildClassifier(self, data: Instances) -> None:
        """Count the classes."""
        labels = data.classAttribute().numValues()
        self.learned = Constant(class_prior(data.class_values(), data.weights, labels))

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Give every row the same distribution."""
        return np.tile(self.learned.prediction, (len(data), 1))

    def toString(self) -> str:
        """Name the prediction."""
        target, prediction = self.trained_header().class_attribute, self.learned.prediction
        value = target.value(int(prediction.argmax())) if target.isNominal() else java_double(prediction[0])
        return f"ZeroR predicts class value: {value}"
