"""Classifying with a learner of numbers."""

from dataclasses import dataclass

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.guards.distributions import normalized
from wekalike.base.records import record, require
from wekalike.base.scheme import SchemeOption
from wekalike.classifiers.meta.members import Ensemble, map_members
from wekalike.classifiers.meta.reductions.recoding import each_prediction, with_class
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError


@record("via-regression", version=1)
@dataclass(frozen=True)
class Regressions:
    """For each label, a model of its 0/1 indicator."""

    members: list[Classifier]

    def check(self, header: Header) -> None:
        """Require a trained model of a number for each label."""
        require(len(self.members) == header.class_attribute.numValues(), "there must be one member per label")
        for member in self.members:
            require(
                member.header and member.header.class_attribute.isNumeric(), "a member predicts no number"
            )


class ClassificationViaRegression(Ensemble):
    """Trains one regression model for each label, on a class that is 1 for that label and 0 for the rest.

    The predictions are clipped to lie between 0 and 1, and scaled to add up to 1. The default member is
    LinearRegression, since Weka's default, M5P, is not offered. With the same member, the results are Weka's.

    >>> import wekalike
    >>> data = wekalike.read("datasets/iris.arff")
    >>> model = ClassificationViaRegression(classifier="REPTree")
    >>> model.buildClassifier(data)
    >>> model.classifyInstance(data[0])
    0.0
    """

    classifier = SchemeOption[Classifier](
        "LinearRegression", "-W", "The learner of numbers.", role="classifier", takes_rest=True
    )

    capabilities = Capabilities()
    skipped_checks = (
        ("weights", "they go to the member, and LinearRegression selects columns without them"),
    )

    learned: Regressions

    def getCapabilities(self) -> Capabilities:
        """Take the inputs that the member takes, with a nominal class."""
        kinds = self.classifier.getCapabilities().classes
        if kinds is not None and "numeric" not in kinds:
            raise CapabilityError(
                "ClassificationViaRegression needs a member that predicts numbers, and "
                f"{self.classifier.title()} does not. Choose one with -W, such as REPTree."
            )
        return super().getCapabilities()

    def buildClassifier(self, data: Instances) -> None:
        """Train a member for each label."""
        data = data.labelled()
        classes = data.class_values()

        def train(label: int) -> Classifier:
            return self.train_child(self.classifier, with_class(data, None, (classes == label).astype(float)))

        self.learned = Regressions(map_members(self, train, range(data.numClasses()), "Training members"))

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Scale the members' predictions. A member that predicts nothing counts as 0."""
        predictions = np.hstack(list(each_prediction(self.learned.members, data)))
        return normalized(np.nan_to_num(predictions).clip(0, 1))

    def toString(self) -> str:
        """Show each label's model."""
        return "Classification via Regression\n\n" + "".join(
            f"Classifier for class with index {label}:\n\n{member}\n\n"
            for label, member in enumerate(self.learned.members)
        )
