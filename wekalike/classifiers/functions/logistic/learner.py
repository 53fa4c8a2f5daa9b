"""The steps of training that the logistic learners share."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.filter import Filter
from wekalike.base.guards.preparation import Data
from wekalike.base.meta import columns_for_filters, with_read_inputs
from wekalike.classifiers import filter_effects
from wekalike.classifiers.functions.logistic.analysis.analyst import Analyst
from wekalike.classifiers.functions.logistic.classifier import LogisticClassifier
from wekalike.classifiers.functions.logistic.model.fit import LogisticFit
from wekalike.classifiers.functions.logistic.options import (
    class_factors,
)
from wekalike.classifiers.functions.logistic.training.cases import Cases, complete_cases
from wekalike.classifiers.functions.logistic.training.chain import FilterChain
from wekalike.classifiers.functions.logistic.training.diagnosis import Diagnosis
from wekalike.classifiers.functions.logistic.training.rows import LocalTrainingRows, TrainingRows
from wekalike.classifiers.functions.logistic.training.training_set import TrainingSet
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.roles import blanked
from wekalike.filters.multi_filter import MultiFilter
from wekalike.optim import Descent, Objective, Solution
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError
from wekalike.runtime.parallel import threads

if TYPE_CHECKING:  # Most jobs do not need it, so it is imported on first use.
    from wekalike.filters.terms.model_terms import ModelTerms


class LogisticLearner(LogisticClassifier):
    """A chain of filters before a linear model.

    Each subclass writes its own `buildClassifier`. That chooses the filters, the objective and the
    descent, and calls `_filtered_rows`, `_minimise` and `_checked_fit` in turn.
    """

    capabilities = Capabilities(attributes=("numeric", "nominal", "date"))
    order_matters = False
    trains_in_partitions = True

    # True to fit as Weka does: against the last class, and with no effect for a declared label without rows.
    follows_weka: ClassVar[bool] = False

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
