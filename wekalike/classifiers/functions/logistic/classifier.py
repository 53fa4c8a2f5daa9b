"""The options that the logistic learners share, and predicting with and reading the trained model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from wekalike.base.exhibits import Exhibit, Facts
from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.classifiers.functions.logistic.log_odds import LogOddsClassifier
from wekalike.classifiers.functions.logistic.model import exhibits, printing
from wekalike.classifiers.functions.logistic.model.export import RegressionTerms, regression_terms
from wekalike.classifiers.functions.logistic.model.fit import LogisticFit
from wekalike.classifiers.functions.logistic.model.inference import Inference, infer
from wekalike.classifiers.functions.logistic.model.linear_model import LinearModel, option_label_position
from wekalike.classifiers.functions.logistic.options import (
    ClassWeightsOption,
    FilterChainOption,
    ProtocolOption,
)
from wekalike.classifiers.label_options import positive_option, threshold_option
from wekalike.data.header import Header
from wekalike.data.instances import Instance, Instances
from wekalike.filters.terms.options import ReferenceLevelsOption
from wekalike.optim import Loss, Penalty, Solver, StepRule
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError

if TYPE_CHECKING:  # Most jobs do not need it, so it is imported on first use.
    from wekalike.classifiers.functions.logistic.analysis.comparison import LikelihoodRatioTest


class LogisticClassifier(LogOddsClassifier):
    """Trained filters before a linear model. The subclass `LogisticLearner` trains them."""

    terms = Option[str | None](
        None,
        "-terms",
        'The terms, such as "age + spline(bmi, 4) + smoke*ui". Default: every input.',
        metavar="FORMULA",
    )
    reference_levels = ReferenceLevelsOption()
    complete_cases = Option(
        False,
        "-complete-cases",
        "Train only on the rows that have every value that the model uses.",
        quiet=True,
    )
    filters = FilterChainOption("-F", "A filter, in place of the usual chain. Give it once per filter.")
    threshold = threshold_option(
        "Predict the positive label when its probability is above this. Default: predict the likeliest."
    )
    positive = positive_option(
        "The label that the odds ratios and the threshold are for. Default: the second of two."
    )
    class_weights = ClassWeightsOption(
        "-class-weights",
        "Multiply each class's loss: 'balanced', a factor per label (1,5), or by name (bad=5).",
    )
    report_inference = Option(
        False, "-inference", "Print standard errors, p-values and intervals with the model.", quiet=True
    )
    level = Option(0.95, "-level", "The confidence of the intervals.", above=0, below=1, quiet=True)
    term_tests = Option(
        False, "-term-tests", "As -inference, with a likelihood-ratio test for each term.", quiet=True
    )
    marginal_effects = Option(
        False, "-marginal-effects", "As -inference, with average marginal effects.", quiet=True
    )
    loss = ProtocolOption[Loss](Loss, "Your own loss, in place of log loss.")
    penalty = ProtocolOption[Penalty](Penalty, "Your own penalty, in place of the built-in ones.")
    step_rule = ProtocolOption[StepRule](StepRule, "Your own step rule, inside the usual descent loop.")
    solver = ProtocolOption[Solver](Solver, "Your own solver, in place of the descent loop.")

    learned: LogisticFit

    @property
    def _wants_inference(self) -> bool:
        return self.report_inference or self.term_tests or self.marginal_effects

    # What training left.

    def _fit(self) -> LogisticFit:
        self.trained_header()
        return self.learned

    def trained_filters(self) -> list[Filter]:
        """Return the trained chain of filters, in order."""
        return [*self._fit().separate_filters, *self._fit().fused_filters]

    @property
    def linear_model(self) -> LinearModel:
        """The weights, on the filtered scale."""
        return self._fit().model

    @property
    def loss_history(self) -> Floats:
        """Entry k is the objective after k updates."""
        return self._fit().loss_history

    @property
    def stop_reason(self) -> str:
        """What ended the updates."""
        return self._fit().stop_reason

    @property
    def iterations(self) -> int:
        """The number of updates."""
        return self._fit().iterations

    @property
    def gradient_norm(self) -> float:
        """The length of the last gradient, which is 0 at the optimum."""
        return self._fit().gradient_norm

    # Predictions.

    def distributionForInstance(self, instance: Instance) -> Floats:
        """Return one row's probabilities."""
        if self.learned.separate_filters:
            instance = self.learned.filtered(instance.as_instances()).instance(0)
        return self.learned.model.row_probabilities(instance.toDoubleArray())

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Return rows × labels probabilities."""
        return self.learned.model.probabilities(self.learned.filtered(data).store)

    def _model_rows(self, data: Instances) -> Instances:
        return self.learned.filtered(data)

    def _positive_position(self, header: Header) -> int:
        if self.positive is not None:
            return option_label_position(header, self.positive)
        if self.threshold is not None and header.class_attribute.numValues() != 2:
            raise OptionError(
                f"{self.title()}: {header.class_attribute.name()!r} does not have two labels, so say which "
                "one the threshold is for with positive (-positive)"
            )
        return 1

    def decide(self, distributions: Floats) -> Floats:
        """Choose the positive label if it is above the threshold, and otherwise the likeliest other."""
        if self.threshold is None:
            return super().decide(distributions)
        positive = self._positive_position(self.trained_header())
        ranked = distributions.copy()
        ranked[:, positive] = np.where(distributions[:, positive] > self.threshold, 2, -1)
        return np.asarray(ranked.argmax(axis=1), dtype=float)

    # Reading the model.

    def _reference_class(self, model: LinearModel) -> int:
        """Return the class that odds are against: the first with rows, but never the positive one.

        Of three or more, a model that was fitted against its last class keeps that one.
        """
        candidates = model.present.tolist()
        if len(candidates) > 2 and model.reference >= 0:
            candidates.reverse()
        if self.positive is not None and len(candidates) > 1:
            positive = option_label_position(model.header, self.positive)
            candidates = [label for label in candidates if label != positive]
        return int(candidates[0])

    def inference(self, reference: str | None = None, level: float | None = None) -> Inference:
        """Return `coefficients` with standard errors, tests, and intervals of confidence ``level``.

        ``reference`` names another class for the odds to be against. ``level`` defaults to the option's.
        """
        model = self.linear_model
        position = (
            self._reference_class(model)
            if reference is None
            else option_label_position(model.header, reference)
        )
        fit = self.learned
        return infer(model, fit.likelihood, fit.analysis, position, self.level if level is None else level)

    def likelihood_ratio_test(self, other: LogisticClassifier) -> LikelihoodRatioTest:
        """Test the smaller of this model and ``other`` against the larger.

        Both must have been trained on the same rows, and the larger must have every term of the smaller.
        """
        from wekalike.classifiers.functions.logistic.analysis.comparison import compare

        if not isinstance(other, LogisticClassifier):
            raise OptionError(
                f"a likelihood-ratio test needs two logistic models, not {type(other).__name__}"
            )
        return compare(self._fit(), other._fit())

    def regression_terms(self, filters: Sequence[Filter] = ()) -> RegressionTerms:
        """Return the model by original attribute and label, for export.

        ``filters`` are trained filters that the data passed through before it reached this learner.
        """
        return regression_terms(self.linear_model, [*filters, *self.learned.separate_filters])

    def exhibits(self) -> list[Exhibit]:
        """Return the coefficients with their intervals, the training loss, and the figures for JSON."""
        inference = self.inference()
        facts: dict[str, Any] = {
            "text": self.model_text(),
            "iterations": self.iterations,
            "stop_reason": self.stop_reason,
            "gradient_norm": self.gradient_norm,
            "loss_history": self.loss_history,
            "coefficients": self.coefficients().to_dict("records"),
        }
        if self._wants_inference:
            facts["inference"] = exhibits.inference_facts(inference)
        return [
            exhibits.coefficient_chart(inference, self.linear_model.header),
            exhibits.loss_chart(self.loss_history, self.stop_reason, self.iterations),
            exhibits.coefficient_table(inference),
            *exhibits.further_tables(inference),
            Facts(facts),
        ]

    def _notes(self) -> list[str]:
        """Return the sentences that follow the printed tables."""
        notes, analysis = printing.notes(self.linear_model), self.learned.analysis
        if analysis and analysis.sample.incomplete and not self._wants_inference:
            notes.append(f"Incomplete rows left out: {analysis.sample.incomplete:,}.")
        if self.threshold is not None:
            label = self.linear_model.labels[self._positive_position(self.trained_header())]
            notes.append(f"Predicts {label!r} when its probability is above {self.threshold:g}.")
        return notes

    def model_text(self) -> str:
        """Return `coefficients`, or with ``report_inference`` the `inference`, and notes on the training."""
        model = self.linear_model
        heading = (
            f"{self.title()} {' '.join(self.getOptions())}\n"
            f"Stopped by {self.stop_reason} after {self.iterations} updates, "
            f"with gradient norm {self.gradient_norm:.2g}.\n"
        )
        if self._wants_inference:
            body = str(self.inference())
        else:
            body = printing.term_tables(model, self._reference_class(model))
        return printing.paragraphs(heading + body, printing.lines(self._notes()))

    def toString(self) -> str:
        """Return `model_text`."""
        return self.model_text()
