"""The record of everything that a logistic learner has learned."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from wekalike.base.filter import Filter
from wekalike.base.records import record, require, require_shape
from wekalike.classifiers.functions.logistic.analysis.results import LogisticAnalysis
from wekalike.classifiers.functions.logistic.model.inference import Likelihood
from wekalike.classifiers.functions.logistic.model.linear_model import LinearModel
from wekalike.classifiers.functions.logistic.model.terms import Terms
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import SchemeError

if TYPE_CHECKING:  # Most jobs have no formula, so its modules are imported on first use.
    from wekalike.filters.terms.design import TermDesign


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
    analysis: LogisticAnalysis | None = None  # None in a model that was saved without one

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
        if self.analysis is not None:
            side = len(self.likelihood.labels) * (len(self.model.means) + 1)
            self.analysis.check_sizes(len(self.model.labels), len(Terms.of(self.model).names), side)

    @property
    def term_design(self) -> "TermDesign | None":
        """What the formula came to, if the first filter has one."""
        from wekalike.filters.terms.model_terms import ModelTerms

        first = self.separate_filters[0] if self.separate_filters else None
        return first.learned if isinstance(first, ModelTerms) else None

    def term_names(self) -> list[str]:
        """Name the formula's term, or else the attribute, that each of the model's columns is part of."""
        from wekalike.filters.terms.formula import term_name

        term_of = self.term_design.term_of if self.term_design else {}
        names = (self.model.header.names[at] for at in self.model.columns.source.tolist())
        return [term_name(term_of[name]) if name in term_of else name for name in names]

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
