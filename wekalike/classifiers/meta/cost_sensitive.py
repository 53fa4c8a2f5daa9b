"""Learning and deciding when mistakes differ in cost."""

import dataclasses
import glob
import os
from dataclasses import dataclass
from typing import Self

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.costs import Costs, bracket_text, checked_costs, read_costs, table_text
from wekalike.base.meta import require_members
from wekalike.base.options import Option
from wekalike.base.records import record, require_shape
from wekalike.base.scheme import SchemeOption
from wekalike.classifiers.meta.costs import CostWrapper, cheapest_labels
from wekalike.data.header import Header
from wekalike.data.instances import Instance, Instances
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError, OptionError


@record("cost-sensitive-model", version=1)
@dataclass(frozen=True)
class CostSensitiveModel:
    """The costs, as actual × predicted in the order of the labels, and the trained classifier."""

    costs: Floats
    classifier: Classifier

    def check(self, header: Header) -> None:
        """Require a cost for each pair of labels, and a classifier of this class."""
        require_shape(self.costs, (header.class_attribute.numValues(),) * 2, "costs")
        require_members([self.classifier], header.class_attribute)


class CostSensitiveClassifier(CostWrapper):
    """Makes another classifier avoid the mistakes that cost most.

    The cost matrix has a row for each actual class, and a column for each predicted class. By default, each
    training row is weighted by the cost of getting its class wrong. With -M, training is unchanged, and the
    class with the least expected cost is predicted, with probability 1.

    >>> import wekalike
    >>> model = CostSensitiveClassifier(classifier="NaiveBayes", cost_matrix="[bad: 0 5; good: 1 0]")
    >>> model.buildClassifier(wekalike.read("datasets/credit-g.arff"))
    >>> model.costs.tolist()  # in the order good, bad
    [[0.0, 1.0], [5.0, 0.0]]
    """

    cost_directory = Option[str | None](
        None,
        "-N",
        "A folder with the costs of each data set, in a file named RELATION.cost.",
        metavar="FOLDER",
    )
    minimize_expected_cost = Option(False, "-M", "Predict the class of least expected cost.")
    seed = Option(1, "-S", "No effect: Weka needs it to resample, which this never does.")
    classifier = SchemeOption[Classifier](
        "ZeroR", "-W", "The classifier.", role="classifier", takes_rest=True
    )

    learned: CostSensitiveModel

    @property
    def order_matters(self) -> bool:  # type: ignore[override]
        """Whether it does to the inner classifier."""
        return self.classifier.order_matters

    def getCapabilities(self) -> Capabilities:
        """Take what the inner classifier takes, with a nominal class."""
        inner = self.classifier.getCapabilities()
        if not (inner.weights or self.minimize_expected_cost):
            raise CapabilityError(
                f"CostSensitiveClassifier reweights the training rows, but {self.classifier.title()} cannot "
                "use row weights. Add -M, or choose a classifier that uses them."
            )
        return dataclasses.replace(inner, classes=self.capabilities.classes, missing_class=True)

    def checkable(self) -> Self:
        """Return a copy for the conformance checks, with costs if none are set."""
        twin = self.makeCopy()
        if self.cost_matrix is None and self.cost_file is None and self.cost_directory is None:
            twin.cost_matrix = "[0 1 2; 3 0 1; 1 4 0]"
        return twin

    def files_read(self) -> list[str]:
        """Return every cost file that -N may choose."""
        if self.cost_directory is None:
            return []
        return glob.glob(os.path.join(glob.escape(os.path.expanduser(self.cost_directory)), "*.cost"))

    def _given_costs(self, relation: str) -> Costs:
        if (costs := super()._given_costs(relation)) is not None:
            return costs
        if self.cost_directory is None:
            raise OptionError(
                'CostSensitiveClassifier needs its costs once: either -cost-matrix "[0 1; 5 0]" or -C FILE, '
                "or else -N FOLDER"
            )
        # The name only chooses among the folder's files, so a data file cannot point outside it.
        by_name = {os.path.basename(path): path for path in self.files_read()}
        if (name := f"{relation}.cost") not in by_name:
            raise OptionError(
                f"-N looks for {name!r}, after the data's relation name, but the folder "
                f"{self.cost_directory!r} has no such file. Add it, or name the file with -C."
            )
        return read_costs(by_name[name])

    def buildClassifier(self, data: Instances) -> None:
        """Train a fresh copy of the inner classifier, on reweighted rows unless -M is set."""
        costs = checked_costs(self._given_costs(data.relationName()), data.header)
        data = data.labelled()
        model = self.classifier.makeCopy()
        model.buildClassifier(data if self.minimize_expected_cost else self._reweighted(data, costs))
        self.learned = CostSensitiveModel(costs, model)

    @property
    def costs(self) -> Floats:
        """The costs of the trained model, as actual × predicted in the order of the labels."""
        self.trained_header()
        return self.learned.costs

    def trained_classifier(self) -> Classifier:
        """Return the classifier that the costs were applied to."""
        return self.learned.classifier

    def why_no_inference(self) -> str | None:
        """Reweighted rows no longer stand for the observations that were made."""
        return None if self.minimize_expected_cost else "the training rows were reweighted by the costs"

    def why_other_probabilities(self) -> str | None:
        """With -M the probabilities give way to a decision."""
        return "-M turns the probabilities into the cheapest class" if self.minimize_expected_cost else None

    def _reweighted(self, data: Instances, costs: Floats) -> Instances:
        regrets = costs - costs.diagonal()
        weights = data.weights * regrets.sum(axis=1)[data.class_values().astype(np.intp)]
        if (regrets < 0).any() or (data.weights.any() and not weights.any()):
            raise OptionError(
                f"CostSensitiveClassifier cannot reweight by {bracket_text(costs.tolist())}: "
                "no cost may be below its column's diagonal entry, and some mistake must cost more. "
                "Change them, or add -M."
            )
        return data.derive(weights=weights * data.weights.sum() / weights.sum()) if weights.any() else data

    def distributionForInstance(self, instance: Instance) -> Floats:
        """Ask the inner classifier about one row."""
        return self._minded(self.model.distributionForInstance(instance))

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Ask the inner classifier."""
        return self._minded(self.model.distributionsForInstances(data))

    def _minded(self, distributions: Floats) -> Floats:
        if not self.minimize_expected_cost:
            return distributions
        cheapest = cheapest_labels(distributions, self.costs)[..., None] == np.arange(len(self.costs))
        return (cheapest & distributions.any(axis=-1, keepdims=True)).astype(float)  # type: ignore[no-any-return]

    def decide(self, distributions: Floats) -> Floats:
        """Let the inner classifier decide, unless the costs have."""
        if self.minimize_expected_cost:
            return Classifier.decide(self, distributions)
        return self.model.decide(distributions)

    def toString(self) -> str:
        """Show the method, the inner model and the costs."""
        method = (
            "minimized expected misclassification cost"
            if self.minimize_expected_cost
            else "reweighted training instances"
        )
        return (
            f"CostSensitiveClassifier using {method}\n\n{self.model.spec()}\n\n"
            f"Classifier Model\n{self.model}\n\nCost Matrix\n{table_text(self.costs)}"
        )
