"""What the logistic learners share: options, the steps that their training calls, and using the model."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.exhibits import Exhibit, Facts
from wekalike.base.filter import Filter
from wekalike.base.meta import columns_for_filters, with_read_inputs
from wekalike.base.options import Option
from wekalike.base.preparation import Data
from wekalike.classifiers import filter_effects
from wekalike.classifiers.functions.logistic.analysis.analyst import Analyst
from wekalike.classifiers.functions.logistic.log_odds import LogOddsClassifier
from wekalike.classifiers.functions.logistic.model import exhibits, printing
from wekalike.classifiers.functions.logistic.model.export import RegressionTerms, regression_terms
from wekalike.classifiers.functions.logistic.model.fit import LogisticFit
from wekalike.classifiers.functions.logistic.model.inference import Inference, infer
from wekalike.classifiers.functions.logistic.model.linear_model import LinearModel, label_position
from wekalike.classifiers.functions.logistic.options import (
    ClassWeightsOption,
    FilterChainOption,
    ProtocolOption,
    class_factors,
)
from wekalike.classifiers.functions.logistic.training.cases import Cases, complete_cases
from wekalike.classifiers.functions.logistic.training.chain import FilterChain
from wekalike.classifiers.functions.logistic.training.diagnosis import Diagnosis
from wekalike.classifiers.functions.logistic.training.rows import LocalTrainingRows, TrainingRows
from wekalike.classifiers.functions.logistic.training.training_set import TrainingSet
from wekalike.data.header import Header
from wekalike.data.instance import Instance
from wekalike.data.instances import Instances
from wekalike.data.roles import blanked
from wekalike.filters.multi_filter import MultiFilter
from wekalike.filters.terms.options import ReferenceLevelsOption
from wekalike.optim import Descent, Loss, Objective, Penalty, Solution, Solver, StepRule
from wekalike.runtime import threads
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError

if TYPE_CHECKING:  # Most jobs need neither, so they are imported on first use.
    from wekalike.classifiers.functions.logistic.analysis.comparison import LikelihoodRatioTest
    from wekalike.filters.terms.model_terms import ModelTerms


class LogisticLearner(LogOddsClassifier):
    """A chain of filters before a linear model.

    Each subclass writes its own `buildClassifier`. That chooses the filters, the objective and the
    descent, and calls `_filtered_rows`, `_minimise` and `_checked_fit` in turn.
    """

    capabilities = Capabilities(attributes=("numeric", "nominal", "date"))
    order_matters = False
    trains_in_partitions = True

    # True to fit as Weka does: against the last class, and with no effect for a declared label without rows.
    follows_weka: ClassVar[bool] = False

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
    threshold = Option[float | None](
        None,
        "-threshold",
        "Predict the positive label when its probability is above this. Default: predict the likeliest.",
        kind=float,
        minimum=0,
        maximum=1,
        at_prediction=True,
    )
    positive = Option[str | None](
        None,
        "-positive",
        "The label that the odds ratios and the threshold are for. Default: the second of two.",
        metavar="LABEL",
        at_prediction=True,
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

    def getCapabilities(self) -> Capabilities:
        """Take any attribute if there are filters of the user's; what they leave is checked after them."""
        return Capabilities() if self.filters or self._model_terms() else self.capabilities

    def _model_terms(self) -> ModelTerms | None:
        """Return the filter for ``terms`` and ``reference_levels``, which comes before all others."""
        if self.terms is None and not self.reference_levels:
            return None
        from wekalike.filters.terms.model_terms import ModelTerms

        return ModelTerms(
            terms="." if self.terms is None else self.terms, reference_levels=self.reference_levels
        )

    @property
    def _wants_inference(self) -> bool:
        return self.report_inference or self.term_tests or self.marginal_effects

    def prepared(self, data: Data) -> Data:
        """Also let the terms, and not a reader's guess, decide which ids and texts are inputs."""
        data = super().prepared(data)
        terms = self._model_terms()
        if terms is None or not isinstance(data, Instances) or not data.header.left_out():
            return data
        header = terms.input_header(data.header)
        settled = {
            at: header.attribute(at).with_role("id" if at in header.ids() else "ignored")
            for at in header.left_out()
        }
        return data.derive(header.replacing(settled))

    def used_columns(self, data: Instances) -> Instances:
        """Keep the columns of the terms or, if a filter of the user's may refer to positions, all."""
        if terms := self._model_terms():
            formula = terms.formula(data.header)
            # A column that the formula only removes keeps its name, so that the formula still reads.
            removed = sorted(formula.named - set(formula.columns))
            kept = sorted({*formula.columns, *removed, data.header.require_class()})
            return blanked(data.select(kept), [kept.index(column) for column in removed])
        if not (self.filters and FilterChain.of(self.filters).separate):
            return super().used_columns(data)
        return columns_for_filters(data, self._unused_inputs(data.header))

    def finish_training(self) -> None:
        """Make an input of each column that was left out by a guess, but that a filter reads after all."""
        if self.filters and self.learned.separate_filters and not self._model_terms():
            header, filtered = (
                self.trained_header(),
                self.learned.separate_filters[-1].getOutputFormat().header,
            )
            unused, modelled = self._unused_inputs(header), self.learned.model.header
            self.header = with_read_inputs(
                header, lambda name: filter_effects.is_read(name, header, unused, filtered, modelled)
            )

    def _unused_inputs(self, header: Header) -> list[int]:
        return [
            at for at in MultiFilter(filters=self.filters).unused_inputs(header) if at != header.class_index
        ]

    # The steps of training.

    def _filtered_rows(self, data: Any, filters: Sequence[Filter], batch_fraction: float = 1) -> TrainingSet:
        """Train copies of ``filters`` on the labelled rows of ``data``, which may lie on a cluster.

        ``batch_fraction`` is the share of the rows that one update will read.
        """
        self._positive_position(data.header)  # A wrong label is refused before the work, not after it.
        terms = self._model_terms()
        if terms and not (filters and filters[0].spec() == terms.spec()):  # A trained chain has them already.
            filters = [terms, *filters]
        chain, cases = FilterChain.of(filters), Cases(data)
        if isinstance(data, Instances):
            if self.complete_cases:
                cases = complete_cases(data)
            if chain.separate:
                cases = cases._replace(data=cases.data.labelled())
            data = chain.train_separate(cases.data) if chain.separate else cases.data
            rows: TrainingRows = LocalTrainingRows(data)
        elif terms or self.complete_cases or self.marginal_effects:
            raise OptionError(
                f"{self.title()}: terms, reference levels, complete cases and marginal effects cannot run "
                "on a cluster. Prepare the file first, or train without a cluster."
            )
        elif chain.separate:
            raise OptionError(
                f"{self.title()}: {chain.separate[-1].title()} cannot run on a cluster at this place in the "
                "chain. Filter the file first, or train without a cluster."
            )
        else:
            rows = data.training_rows(self)
        if self.filters:
            self.capabilities.test_header(data.header, f"{self.title()}, after its filters,")
        factors = functools.partial(class_factors, self.class_weights, data.header)
        with threads.single_blas:
            return TrainingSet.of(cases, rows, chain, factors, batch_fraction, self.follows_weka)

    def _minimise(self, objective: Objective, descent: Descent, start: Floats | None) -> Solution:
        """Run ``descent`` from ``start``, with the user's own step rule or solver if there is one."""
        if objective.problem.classes == 1:  # There is no weight to fit.
            point = dataclasses.replace(objective.evaluate(objective.zeros()), estimate_gap=lambda: 0.0)
            return Solution(point, [point.value], "no_progress", 0)
        solver = self.solver or dataclasses.replace(descent, step_rule=self.step_rule or descent.step_rule)
        return solver.solve(objective, start)

    def _checked_fit(
        self,
        training: TrainingSet,
        objective: Objective,
        solution: Solution,
        remedy: str,
        *,
        ridge: float = 0.0,
        limit_is_usual: bool = False,
    ) -> LogisticFit:
        """Warn of anything wrong with a solution, and return the record of it.

        ``remedy`` is the advice for a run that stopped short. ``limit_is_usual`` says that reaching
        max_iterations is no cause for doubt by itself.
        """
        with threads.single_blas:
            diagnosis = Diagnosis(self.title(), training, objective, solution, self._wants_inference)
            diagnosis.warn(remedy, limit_is_usual)
            likelihood = diagnosis.likelihood(is_reweighted=self.class_weights is not None)
        history = np.array(solution.history)
        fit = LogisticFit(
            separate_filters=training.chain.separate,
            fused_filters=list(training.chain.fused),
            model=training.model(solution.point.theta, diagnosis.separating_direction),
            likelihood=likelihood,
            ridge=ridge,
            loss_history=history[~np.isnan(history)],  # An empty mini-batch has no value.
            stop_reason=solution.stop_reason,
            iterations=solution.iterations,
            gradient_norm=diagnosis.gradient_norm,
        )
        with threads.single_blas:
            analyst = Analyst(training, objective, solution.point.theta, fit)
            analysis = analyst.analysis(self.level, self.term_tests, self.marginal_effects)
        return dataclasses.replace(fit, analysis=analysis)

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
            return label_position(header, self.positive)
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
            positive = label_position(model.header, self.positive)
            candidates = [label for label in candidates if label != positive]
        return int(candidates[0])

    def inference(self, reference: str | None = None, level: float | None = None) -> Inference:
        """Return `coefficients` with standard errors, tests, and intervals of confidence ``level``.

        ``reference`` names another class for the odds to be against. ``level`` defaults to the option's.
        """
        model = self.linear_model
        position = (
            self._reference_class(model) if reference is None else label_position(model.header, reference)
        )
        fit = self.learned
        return infer(model, fit.likelihood, fit.analysis, position, self.level if level is None else level)

    def likelihood_ratio_test(self, other: LogisticLearner) -> LikelihoodRatioTest:
        """Test the smaller of this model and ``other`` against the larger.

        Both must have been trained on the same rows, and the larger must have every term of the smaller.
        """
        from wekalike.classifiers.functions.logistic.analysis.comparison import compare

        if not isinstance(other, LogisticLearner):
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
