"""The record of everything that a logistic learner has learned."""

from dataclasses import dataclass

from wekalike.base.filter import Filter
from wekalike.base.records import record, require, require_shape
from wekalike.classifiers.functions.logistic.model.inference import Likelihood
from wekalike.classifiers.functions.logistic.model.linear_model import LinearModel
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import SchemeError


@record("logistic-fit", version=1)
@dataclass(frozen=True)
class LogisticFit:
    """The trained filters, the model, and how the descent went."""

    separate_filters: list[Filter]  # applied in turn, before the model
    fused_filters: list[Filter]  # never applied, since ``model.columns`` does their work
    model: LinearModel
    likelihood: Likelihood
    ridge: float  # 0 for a learner that has no such option
    loss_history: Floats
    stop_reason: str
    iterations: int
    gradient_norm: float

    def check(self, header: Header) -> None:
        """Require the parts to fit each other, and the learner's ``header``."""
        reaching = self.model.header
        require(all(step.isFirstBatchDone() for step in self.separate_filters), "a filter is untrained")
        require(self.separate_filters or reaching == header, "the model is for other attributes")
        require(
            reaching.class_index >= 0 and self.model.labels == header.class_attribute.labels,
            "the model is for another class",
        )
        require_shape(self.loss_history, (None,), "loss_history")
        self.model.check(reaching)
        self.likelihood.check_against(self.model)

    def filtered(self, data: Instances) -> Instances:
        """Pass rows on the learner's header through the separate filters."""
        rows = len(data)
        for step in self.separate_filters:
            data = step.process(data)
            if len(data) != rows:
                raise SchemeError(
                    f"the filter {step.title()} turned {rows} rows to score into {len(data)}. A filter may "
                    "add or drop only training rows, in apply_first."
                )
        return match(data, self.model.header) if self.separate_filters else data
