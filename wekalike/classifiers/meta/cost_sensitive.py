"""Learning and deciding when mistakes differ in cost."""

import dataclasses
from typing import Any, Self

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.costs import bracket_text, checked_costs, parse_costs, read_costs, table_text
from wekalike.base.options import Option
from wekalike.base.scheme import SchemeOption
from wekalike.data.instance import Instance
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError, OptionError


class _MatrixOption(Option[list[list[float]] | None]):
    def convert(self, value: Any) -> list[list[float]]:
        matrix = np.array(parse_costs(value) if isinstance(value, str) else value, dtype=float)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not np.isfinite(matrix).all():
            raise ValueError(value)
        return matrix.tolist()  # type: ignore[no-any-return]

    def allowed(self) -> str:
        return 'a square matrix of numbers, such as "[0 1; 5 0]"'

    def text(self, value: list[list[float]] | None) -> str:
        return bracket_text(value or [])


class CostSensitiveClassifier(Classifier):
    """Makes another classifier mind the costs of its mistakes.

    The matrix has a row per actual class and a column per predicted class. By default each training row
    is reweighted by the costs of getting its class wrong. With -M, training is unchanged and the class of
    least expected cost gets probability 1.
    """

    cost_matrix = _MatrixOption(None, "-cost-matrix", 'The costs, as in "[0 1; 5 0]".', metavar="MATRIX")
    cost_file = Option[str | None](None, "-C", "A file with the costs.", metavar="FILE")
    minimize_expected_cost = Option(False, "-M", "Predict the class of least expected cost.")
    seed = Option(1, "-S", "No effect: Weka needs it to resample, which this never does.")
    classifier = SchemeOption[Classifier](
        "ZeroR", "-W", "The classifier.", role="classifier", takes_rest=True
    )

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
        if self.cost_matrix is None and self.cost_file is None:
            twin.cost_matrix = "[0 1 2; 3 0 1; 1 4 0]"
        return twin

    def buildClassifier(self, data: Instances) -> None:
        """Train a fresh copy of the inner classifier, on reweighted rows unless -M is set."""
        if (self.cost_matrix is None) == (self.cost_file is None):
            raise OptionError(
                'CostSensitiveClassifier needs its costs once: either -cost-matrix "[0 1; 5 0]" or -C FILE'
            )
        given = self.cost_matrix if self.cost_file is None else read_costs(self.cost_file)
        self.costs = checked_costs(given, data.header)
        data = data.labelled()
        self.model = self.classifier.makeCopy()
        self.model.buildClassifier(data if self.minimize_expected_cost else self._reweighted(data))

    def _reweighted(self, data: Instances) -> Instances:
        regrets = self.costs - self.costs.diagonal()
        weights = data.weights * regrets.sum(axis=1)[data.class_values().astype(np.intp)]
        if (regrets < 0).any() or (data.weights.any() and not weights.any()):
            raise OptionError(
                f"CostSensitiveClassifier cannot reweight by {bracket_text(self.costs.tolist())}: "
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
        # Summed in class order, not by BLAS, so that ties fall the same way in every batch.
        expected = sum(distributions[..., actual, None] * row for actual, row in enumerate(self.costs))
        cheapest = np.argmin(expected, axis=-1, keepdims=True) == np.arange(len(self.costs))
        return (cheapest & distributions.any(axis=-1, keepdims=True)).astype(float)  # type: ignore[no-any-return]

    def decide(self, distributions: Floats) -> Floats:
        """Let the inner classifier decide, unless the costs have."""
        return (super().decide if self.minimize_expected_cost else self.model.decide)(distributions)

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
