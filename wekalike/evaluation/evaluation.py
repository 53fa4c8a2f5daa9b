"""Testing a classifier: on given data, on a split, or by cross-validation."""

from __future__ import annotations

import html
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.base.costs import checked_costs
from wekalike.data.cells import codes_of
from wekalike.data.header import Header
from wekalike.data.instance import Instance
from wekalike.data.instances import Instances
from wekalike.data.matching import label_table
from wekalike.data.priors import class_prior
from wekalike.evaluation import text
from wekalike.evaluation.failures import explaining
from wekalike.evaluation.fold_result import once_per_topic, run_fold
from wekalike.evaluation.folds import Folds, percentage_split
from wekalike.evaluation.predictions import Data, Predictions, as_frame, fitted_to, predict
from wekalike.evaluation.statistics import Statistics
from wekalike.evaluation.workers import run_tasks
from wekalike.java.numbers import trimmed
from wekalike.java.random import Random
from wekalike.runtime import progress, trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError, DataError, OptionError, WekalikeError

if TYPE_CHECKING:
    import pandas as pd


class Evaluation(Statistics):
    """Gathers a classifier's predictions, and gives Weka's statistics of them.

    ``data`` is the training data, whose class frequencies are the baseline of the relative errors; with
    a bare header there is no baseline. ``costs`` is a matrix of actual × predicted. Each call adds to
    the same pool of predictions. ``method`` names the last test, ``concerns`` lists the warnings, and
    ``models`` holds those that were trained on a split.
    """

    def __init__(self, data: Data | Header, costs: Any = None):
        header = data if isinstance(data, Header) else data.header
        target = header.class_attribute
        if not (target.isNominal() or target.isNumeric()):
            raise CapabilityError(
                f"the class {target.name()!r} is {target.kind}, and only a nominal or numeric class can be "
                "evaluated. Choose another with -c or setClassIndex."
            )
        if target.isNominal() and not target.labels:
            raise CapabilityError(
                f"the class {target.name()!r} has no labels, so there is nothing to predict"
            )
        super().__init__(header, None if costs is None else checked_costs(costs, header))
        self.method = ""
        self.concerns: list[trust.Concern] = []
        self.models: list[Classifier] = []
        self._hidden = text.HIDDEN
        # The training data's weight of each label, or the mean of its numeric class.
        self._baseline: Floats | None = None
        if not isinstance(data, Header):
            self.setPriors(data)

    def setPriors(self, train: Data) -> None:
        """Measure the relative errors of later `evaluateModel` calls against this data's classes."""
        train = fitted_to(train, self.header)
        classes, labels = train.class_values(), self.header.class_attribute.numValues()
        if labels:
            known = codes_of(classes, missing=labels)
            self._baseline = np.bincount(known, train.weights, labels)[:labels].astype(float)
        else:
            self._baseline = class_prior(classes, train.weights, 0)

    def useNoPriors(self) -> None:
        """Give no relative errors for later `evaluateModel` calls, since the training data is unknown."""
        self._baseline = None

    def _prior(self) -> Floats | None:
        labels = self.header.class_attribute.numValues()
        if self._baseline is None or not labels:
            return self._baseline
        return class_prior(np.arange(labels, dtype=float), self._baseline, labels)

    def evaluateModel(self, classifier: Classifier, data: Data) -> Floats:
        """Test a trained classifier, and return its predictions. The data is matched to its header."""
        self._adopt(classifier.trained_header())
        with trust.collecting() as concerns, explaining():
            predictions = predict(classifier, fitted_to(data, self.header), self._prior())
        self._finish("Error on test data", [predictions], concerns)
        return predictions.predicted.copy()

    def evaluateModelOnce(self, classifier: Classifier, instance: Instance) -> float:
        """Test a trained classifier on one row, and return its prediction."""
        return float(self.evaluateModel(classifier, instance.as_instances())[0])

    def evaluate_split(
        self,
        classifier: Classifier,
        data: Data,
        percent: float = 66,
        seed: int | Random = 1,
        *,
        preserve_order: bool = False,
    ) -> None:
        """Train a copy of the classifier on ``percent`` of the rows, and test it on the rest."""
        self._adopt(data.header)
        result = run_fold(classifier, data, percentage_split(len(data), percent, seed, preserve_order))
        self.models.append(result.model)
        self._finish("Error on test split", [result.predictions], result.concerns)

    def crossValidateModel(
        self,
        classifier: Classifier,
        data: Data,
        folds: int = 10,
        seed: int | Random = 1,
        *,
        runs: int = 1,
        jobs: int | None = None,
        keep_models: bool = False,
    ) -> None:
        """Cross-validate copies of the classifier on Weka's folds. ``folds=len(data)`` leaves one out.

        Further ``runs`` take the following seeds. ``jobs`` is the number of processes: by default, one
        per core once that pays. It never changes the results. ``keep_models`` adds each fold's model
        to ``models``, and so trains them all in this process.
        """
        if runs < 1 or (runs > 1 and isinstance(seed, Random)):
            raise OptionError(f"runs must be 1, or more with a whole number as the seed, not {runs}")
        self._adopt(data.header)
        classifier.getCapabilities().test_header(data.header, classifier.title())
        classes, nominal = data.class_values(), data.header.class_attribute.isNominal()
        seeds = [seed] if isinstance(seed, Random) else [seed + run for run in range(runs)]
        plans = [Folds(classes, nominal, folds, each, classifier.order_matters) for each in seeds]

        def work(task: tuple[int, int]) -> tuple[Predictions, list[trust.Concern]]:
            run, fold = task
            result = run_fold(classifier, data, plans[run][fold], fold + 1)
            if keep_models:
                self.models.append(result.model)
            return result.predictions._replace(run=run + 1), result.concerns

        tasks = [(run, fold) for run in range(runs) for fold in range(folds)]
        results = {}
        finished = run_tasks(work, tasks, jobs if isinstance(data, Instances) and not keep_models else 1)
        with progress.task("Cross-validating", len(tasks)) as advance, closing(finished):
            for task, result in finished:
                if isinstance(result, WekalikeError):
                    result.add_note(f"This happened in fold {task[1] + 1} of {folds}.")
                    raise result
                results[task] = result
                advance(1)
        batches, concerns = zip(*(results[task] for task in tasks), strict=True)
        method = "Stratified cross-validation" if nominal else "Cross-validation"
        self._finish(method, batches, once_per_topic(concerns))

    def _finish(self, method: str, batches: Iterable[Predictions], concerns: list[trust.Concern]) -> None:
        """Record one test's predictions, and issue each of its warnings once."""
        self.method = method
        unanswered = 0.0
        for batch in batches:
            self.record(batch)
            unanswered += batch.weights[np.isnan(batch.predicted) & ~np.isnan(batch.actual)].sum()
        if unanswered:
            message = (
                f"No prediction was made for {trimmed(unanswered, 4)} rows. Kappa, the errors and the "
                "per-class rates leave those out, and so flatter the classifier."
            )
            concerns = [*concerns, trust.Concern("unclassified", message)]
        for concern in dict.fromkeys(concerns):
            self.concerns.append(concern)
            trust.warn(*concern)

    def _adopt(self, header: Header) -> None:
        """Take the header of the model under test, whose labels may be others or in another order."""
        old, new = self.header.class_attribute, header.class_attribute
        if (old.name(), old.kind, old.labels) != (new.name(), new.kind, new.labels):
            if self.batches:
                raise DataError(
                    f"this evaluation holds predictions of {old!r}, and cannot add ones of {new!r}. "
                    "Make a new Evaluation."
                )
            moved = label_table(old.labels, new).astype(np.intp)
            if self.costs is not None:
                if sorted(moved) != list(range(new.numValues())):
                    raise DataError(f"the cost matrix is for {old!r}, but the model predicts {new!r}")
                order = moved.argsort()
                self.costs = self.costs[np.ix_(order, order)]
            is_same_column = self.header.counterparts(header)[header.class_index] == self.header.class_index
            if self._baseline is None or not is_same_column or old.kind != new.kind:
                self.useNoPriors()
            elif new.isNominal():
                known = moved >= 0
                self._baseline = np.bincount(moved[known], self._baseline[known], new.numValues()).astype(
                    float
                )
        self.header = header

    def predictions(self) -> pd.DataFrame:
        """Return a row per prediction: file row (from 0), run, fold, weight, classes and probabilities."""
        if not self.batches:
            raise WekalikeError("there are no predictions yet: call crossValidateModel or evaluateModel")
        return as_frame(self.batches, self.header.class_attribute)

    def toggleEvalMetrics(self, names: Iterable[str]) -> None:
        """Switch figures of the text on or off, such as "Coverage" or "MCC"."""
        self._hidden = text.toggled(names, self._hidden)

    def toSummaryString(self, title: str | bool = "", complexity: bool = False) -> str:
        """Write the summary. ``complexity``, which may come first as in Weka, adds the entropies."""
        if isinstance(title, bool):
            return text.summary(self, "=== Summary ===\n", title, self._hidden)
        return text.summary(self, title, complexity, self._hidden)

    def toClassDetailsString(self, title: str = "=== Detailed Accuracy By Class ===\n") -> str:
        """Write the rates and areas of each label."""
        return text.class_table(self, title, self._hidden)

    def toMatrixString(self, title: str = "=== Confusion Matrix ===\n") -> str:
        """Write the confusion matrix."""
        return text.matrix(self, title)

    def toCumulativeMarginDistributionString(self) -> str:
        """Write the percentage of rows up to each margin: the lead of the true class over the next best."""
        return text.margins(self)

    def report(self, complexity: bool = False, per_class: bool = True) -> str:
        """Write the summary, the per-class table and the confusion matrix, as the command line does."""
        parts = [self.toSummaryString(f"=== {self.method or 'Summary'} ===\n", complexity)]
        if labels := self.header.class_attribute.numValues():
            if per_class:
                parts.append(self.toClassDetailsString())
            is_small = labels <= text.MAX_MATRIX_LABELS
            parts.append(self.toMatrixString() if is_small else text.commonest_confusions(self))
        return "\n\n".join(parts)

    def __str__(self) -> str:
        return self.report()

    def __repr__(self) -> str:
        figure = (
            f"{trimmed(self.pctCorrect(), 2)}% correct"
            if self.header.class_attribute.isNominal()
            else f"RMSE {trimmed(self.rootMeanSquaredError(), 4)}"
        )
        return f"<Evaluation of {trimmed(self.numInstances(), 2)} rows: {figure}>"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.report())}</pre>"
