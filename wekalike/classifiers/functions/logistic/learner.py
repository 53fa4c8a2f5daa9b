"""What the logistic learners share: training, prediction, decisions and explanation."""

from __future__ import annotations

import dataclasses
import functools
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.options import Option
from wekalike.classifiers.functions.logistic import printing
from wekalike.classifiers.functions.logistic.design import Design, LocalTrainingRows, Reference, TrainingRows
from wekalike.classifiers.functions.logistic.diagnosis import Diagnosis
from wekalike.classifiers.functions.logistic.inference import Inference, Likelihood, infer
from wekalike.classifiers.functions.logistic.linear_model import LinearModel, RegressionTerms, label_position
from wekalike.classifiers.functions.logistic.options import ClassWeightsOption, PartOption, class_factors
from wekalike.data.header import Header
from wekalike.data.instance import Instance
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.filters.attribute.nominal_to_binary import NominalToBinary
from wekalike.filters.attribute.replace_missing import ReplaceMissingValues
from wekalike.filters.column_filter import ColumnFilter
from wekalike.optim import Descent, LogLoss, Loss, Objective, Penalty, Solution, Solver, StepRule
from wekalike.runtime import threads
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError

if TYPE_CHECKING:
    import pandas as pd


class LogisticLearner(Classifier):
    """A chain of filters before a linear model. A subclass chooses the chain, objective and descent.

    After training, ``filters`` holds the trained chain and ``linear_model`` the weights.
    ``loss_history[k]`` is the objective after k of the ``iterations`` updates, ``stop_reason`` says what
    ended them, and ``gradient_norm`` is 0 at the optimum.
    """

    capabilities = Capabilities(attributes=("numeric", "nominal", "date"))
    order_matters = False
    trains_in_partitions = True

    _reference: ClassVar[Reference] = "first-of-two"
    _limit_is_usual: ClassVar[bool] = False  # whether training normally ends at max_iterations
    _remedy: ClassVar[str]  # for a run that stops short

    threshold = Option[float | None](
        None,
        "-threshold",
        "Predict the positive label when its probability is above this. Default: predict the likeliest.",
        kind=float,
        minimum=0,
        maximum=1,
    )
    positive = Option[str | None](
        None, "-positive", "The label that the threshold is for. Default: the second of two.", metavar="LABEL"
    )
    class_weights = ClassWeightsOption(
        "-class-weights",
        "Multiply each class's loss: 'balanced', a factor per label (1,5), or by name (bad=5).",
    )
    report_inference = Option(
        False, "-inference", "Print standard errors, p-values and intervals with the model.", quiet=True
    )
    loss = PartOption[Loss](Loss, "Your own loss, in place of log loss.")
    penalty = PartOption[Penalty](Penalty, "Your own penalty, in place of the built-in ones.")
    step_rule = PartOption[StepRule](StepRule, "Your own step rule, inside the usual descent loop.")
    solver = PartOption[Solver](Solver, "Your own solver, in place of the descent loop.")

    filters: list[ColumnFilter]
    linear_model: LinearModel
    loss_history: Floats
    stop_reason: str
    iterations: int
    gradient_norm: float
    likelihood: Likelihood

    def _scaling(self) -> list[ColumnFilter]:
        raise NotImplementedError

    def _filters(self) -> list[ColumnFilter]:
        return [ReplaceMissingValues(), *self._scaling(), NominalToBinary()]

    def _batch_fraction(self) -> float:
        return 1.0

    def _setup(self, design: Design, objective: Objective) -> tuple[Objective, Floats | None]:
        """Return the objective with this learner's penalty, and the starting weights if they are set."""
        raise NotImplementedError

    def _descent(self) -> Descent:
        raise NotImplementedError

    def _design(self, data: Any, filters: list[ColumnFilter]) -> tuple[Design, Objective]:
        """Train the filters, and return the rows' layout and their unpenalised objective."""
        rows: TrainingRows = (
            LocalTrainingRows(data) if isinstance(data, Instances) else data.training_rows(self)
        )
        factors = functools.partial(class_factors, self.class_weights, data.header)
        design = Design.of(rows, filters, self._reference, factors, self._batch_fraction())
        return design, Objective(design.problem, loss=LogLoss() if self.loss is None else self.loss)

    def _solve(self, objective: Objective, start: Floats | None) -> Solution:
        if objective.problem.classes == 1:
            point = dataclasses.replace(objective.evaluate(objective.zeros()), estimate_gap=lambda: 0.0)
            return Solution(point, [point.value], "no_progress", 0)
        descent = self._descent()
        solver = self.solver or dataclasses.replace(descent, step_rule=self.step_rule or descent.step_rule)
        return solver.solve(objective, start)

    def buildClassifier(self, data: Instances) -> None:
        """Train the filters and then the weights, on the rows that have a class."""
        self._positive_position(data.header)
        with threads.single_blas:
            self.filters = self._filters()
            design, objective = self._design(data, self.filters)
            objective, start = self._setup(design, objective)
            if self.penalty is not None:
                objective = dataclasses.replace(objective, penalty=self.penalty)
            solution = self._solve(objective, start)
            diagnosis = Diagnosis(self.title(), design, objective, solution, self.report_inference)
            fault = diagnosis.check(self._limit_is_usual, self._remedy)
            self.likelihood = diagnosis.likelihood(fault, self.class_weights is not None)
        self.linear_model = design.model(solution.point.theta)
        self.loss_history = self._history(solution)
        self.stop_reason, self.iterations = solution.stop_reason, solution.iterations
        self.gradient_norm = diagnosis.gradient_norm

    def _history(self, solution: Solution) -> Floats:
        """Return the objective after each update, leaving out those of empty mini-batches."""
        history = np.array(solution.history)
        return np.compress(~np.isnan(history), history)

    def _model(self) -> LinearModel:
        self.trained_header()
        return self.linear_model

    def distributionForInstance(self, instance: Instance) -> Floats:
        """Return one row's probabilities."""
        return self.linear_model.row_probabilities(instance.toDoubleArray())

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Return rows × labels probabilities."""
        return self.linear_model.probabilities(data.store)

    def scores(self, data: Instances) -> Floats:
        """Return rows × labels raw scores. Their differences are log odds."""
        return self._model().scores(match(data, self.trained_header()).store).T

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

    def coefficients(self) -> pd.DataFrame:
        """Return the class, term, coefficient and odds ratio of each weight, in the data's own units."""
        return self._model().coefficients()

    def regression_terms(self) -> RegressionTerms:
        """Return the model by original attribute and label, for export."""
        return self._model().regression_terms()

    def explain(self, instance: Instance, label: str | None = None) -> pd.DataFrame:
        """Return each attribute's share of one row's score for a label (default: the predicted one).

        The score is the label's log odds against the others. The baseline is that of the average training
        row, and the contributions add up to the score.
        """
        header = self.trained_header()
        instance = match(instance.as_instances(), header).instance(0)
        position = int(self.classifyInstance(instance)) if label is None else label_position(header, label)
        return self._model().explain(instance, position)

    def inference(self, reference: str | None = None, level: float = 0.95) -> Inference:
        """Return standard errors, tests and intervals for each class against the ``reference`` class."""
        model = self._model()
        default = model.reference if model.reference >= 0 else int(model.present[0])
        position = default if reference is None else label_position(model.header, reference)
        return infer(model, self.likelihood, position, level)

    def _description(self) -> str:
        model = self.linear_model
        return (
            f"{self.title()} {' '.join(self.getOptions())}\n"
            f"Stopped by {self.stop_reason} after {self.iterations} updates, "
            f"with gradient norm {self.gradient_norm:.2g}.\n"
            f"{printing.meaning(model)}\n\n{printing.coefficient_tables(model, '{:.5g}'.format)}"
        )

    def toString(self) -> str:
        """Return the coefficients and odds ratios, and what training did to the data."""
        notes = printing.notes(self._model())
        if self.threshold is not None:
            label = self.linear_model.labels[self._positive_position(self.trained_header())]
            notes.append(f"Predicts {label!r} when its probability is above {self.threshold:g}.")
        parts = [self._description(), "".join(f"{note}\n" for note in notes)]
        return "\n".join(filter(None, [*parts, str(self.inference()) if self.report_inference else ""]))
