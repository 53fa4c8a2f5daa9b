"""Testing a classifier: on given data, on a split, or by cross-validation."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.base.costs import checked_costs
from wekalike.base.guards.preparation import with_class_for_costs
from wekalike.base.lookup import registry
from wekalike.data.cells import codes_of, is_unseen
from wekalike.data.header import Column, Header
from wekalike.data.instances import Instance, Instances
from wekalike.data.matching import label_table
from wekalike.evaluation.baseline import Baseline
from wekalike.evaluation.batches import Batch, predict_batch
from wekalike.evaluation.failures import explaining
from wekalike.evaluation.figures import text
from wekalike.evaluation.figures.statistics import Statistics
from wekalike.evaluation.fold_result import once_per_topic, prepared_for_folds, run_fold
from wekalike.evaluation.folds import (
    folds_of,
    method_name,
    refuse_repeated_time_folds,
    split_of,
    with_fold_keys,
)
from wekalike.evaluation.predictions import Data, as_frame
from wekalike.evaluation.workers import run_tasks
from wekalike.java.numbers import trimmed
from wekalike.java.random import Random
from wekalike.runtime import progress, trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError, DataError, OptionError, WekalikeError
from wekalike.runtime.text import listing

if TYPE_CHECKING:
    import pandas as pd


class Evaluation(Statistics):
    """Gathers a classifier's predictions, and gives Weka's statistics of them.

    ``data`` is the training data, whose class frequencies are the baseline of the relative errors; with
    a bare header there is no baseline. ``costs`` is a matrix of actual × predicted. Each call adds to
    the same predictions. ``method`` names the last test, ``concerns`` lists the warnings, and
    ``models`` holds those that were trained on a split.
    """

    def __init__(self, data: Data | Header, costs: Any = None):
        if not isinstance(data, Header):
            data = with_class_for_costs(data, costs)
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
        super().__init__(header, None if costs is None else checked_costs(costs, data))
        self.method = ""
        self.concerns: list[trust.Concern] = []
        self.models: list[Classifier] = []
        self._hidden = text.HIDDEN
        self._baseline = None if isinstance(data, Header) else Baseline(data, header)

    def setPriors(self, train: Data) -> None:
        """Measure the relative errors of later `evaluateModel` calls against this data's classes."""
        self._baseline = Baseline(train, self.header)

    def useNoPriors(self) -> None:
        """Give no relative errors for later `evaluateModel` calls, since the training data is unknown."""
        self._baseline = None

    def evaluateModel(self, classifier: Classifier, data: Data) -> Floats:
        """Test a trained classifier, and return its predictions.

        The data is matched to the columns that the model uses. If its class is absent or blank throughout,
        the rows are only predicted. Any other data of which no row can be scored raises a `DataError`.
        """
        return self._test(classifier, data, may_score_none=False)

    def _test(self, classifier: Classifier, data: Data, may_score_none: bool) -> Floats:
        self._adopt(classifier.trained_header())
        prior = None if self._baseline is None else self._baseline.prior(self.header)
        with trust.collecting() as concerns, explaining():
            batch = predict_batch(classifier, data, prior)
        is_unlabelled = all(
            (np.isnan(piece.actual) & ~is_unseen(piece.actual)).all() for piece in batch.pieces()
        )
        if not (may_score_none or (len(data) and is_unlabelled)):
            self._require_scored([batch], concerns)
        self._finish("Error on test data", [batch], concerns)
        predicted: Floats = batch.column("predicted")
        return predicted

    def evaluateModelOnce(self, classifier: Classifier, instance: Instance) -> float:
        """Test a trained ``classifier`` on the one row ``instance``, and return its prediction."""
        return float(self._test(classifier, instance.as_instances(), may_score_none=True)[0])

    def evaluate_split(
        self,
        classifier: Classifier,
        data: Data,
        percent: float = 66,
        seed: int | Random = 1,
        *,
        preserve_order: bool = False,
        group: Column | None = None,
        time: Column | None = None,
    ) -> None:
        """Train a copy of the classifier on ``percent`` of the rows, and test it on the rest.

        The rows of one value of the column ``group`` stay on one side. With the column ``time``, the
        earliest rows train.

        Otherwise the rows of ``data`` are first shuffled with ``seed``, unless ``preserve_order`` is set.
        """
        data = self._prepared(classifier, data, group, time)
        result = run_fold(classifier, data, split_of(data, percent, seed, preserve_order))
        self._require_scored([result.predictions], result.concerns)
        self.models.append(result.model)
        method = method_name("Error on test split", data.fold_keys)
        self._finish(method, [result.predictions], result.concerns)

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
        group: Column | None = None,
        time: Column | None = None,
    ) -> None:
        """Cross-validate copies of the classifier on Weka's folds. ``folds=len(data)`` leaves one out.

        Further ``runs`` take the following seeds. ``jobs`` is the number of processes: by default, one
        per core once that pays. It never changes the results. ``keep_models`` adds each fold's model
        to ``models``, and so trains them all in this process.

        The rows of one value of the column ``group`` stay in one fold. With the column ``time``, each fold
        trains on the past and tests on the next stretch. Neither column is then a predictor.

        ``seed``, a number or a `Random`, shuffles the rows before they are divided into folds.
        """
        if runs < 1 or (runs > 1 and isinstance(seed, Random)):
            raise OptionError(f"runs must be 1, or more with a whole number as the seed, not {runs}")
        data = self._prepared(classifier, data, group, time)
        refuse_repeated_time_folds(data.fold_keys, runs)
        seeds = [seed] if isinstance(seed, Random) else [seed + run for run in range(runs)]
        folds_by_run = [folds_of(data, folds, each, classifier.order_matters) for each in seeds]
        folds = len(folds_by_run[0])

        def work(task: tuple[int, int]) -> tuple[Batch, list[trust.Concern]]:
            run, fold = task
            result = run_fold(classifier, data, folds_by_run[run][fold], fold + 1, run + 1)
            if keep_models:
                self.models.append(result.model)
            return result.predictions, result.concerns

        tasks = [(run, fold) for run in range(runs) for fold in range(folds)]
        results = {}
        jobs = jobs if isinstance(data, Instances) and not keep_models else 1
        # Where workers were asked for, no fold of a plug-in runs here, since it may end its interpreter.
        has_plug_in = any(registry.built_in_entry(type(each)) is None for each in classifier.family())
        finished = run_tasks(work, tasks, jobs, isolated=has_plug_in and (jobs or 1) > 1)
        with progress.task("Cross-validating", len(tasks)) as advance, closing(finished):
            for task, result in finished:
                if isinstance(result, WekalikeError):
                    result.add_note(f"This happened in fold {task[1] + 1} of {folds}.")
                    raise result
                results[task] = result
                advance(1)
        batches, concerns = zip(*(results[task] for task in tasks), strict=True)
        is_rolling = data.fold_keys is not None and data.fold_keys.time is not None
        is_stratified = data.header.class_attribute.isNominal() and not is_rolling
        method = "Stratified cross-validation" if is_stratified else "Cross-validation"
        self._require_scored(batches, [])
        self._finish(method_name(method, data.fold_keys), batches, once_per_topic(concerns))

    def _prepared(
        self, classifier: Classifier, data: Data, group: Column | None, time: Column | None
    ) -> Data:
        """Check the data once for all its folds, and warn before they take their time."""
        with trust.collecting() as concerns:
            data = with_class_for_costs(with_fold_keys(data, group, time), self.costs)
            data = prepared_for_folds(classifier, data)
        self._adopt(data.header)
        group_key = data.fold_keys and data.fold_keys.group
        self._groups = group_key.codes if group_key else None
        self._warn(concerns)
        return data

    def _require_scored(self, batches: Sequence[Batch], concerns: list[trust.Concern]) -> None:
        """Raise a `DataError` that says why, if no test row counts in the statistics."""
        if any(piece.weights[~np.isnan(piece.actual)].any() for batch in batches for piece in batch.pieces()):
            return
        actual = np.concatenate([batch.column("actual") for batch in batches])
        target = self.header.class_attribute
        if not len(actual):
            reason = "the test data has no rows"
        elif is_unseen(actual).any():
            self._warn(concerns)  # One of them lists the labels that were found.
            reason = (
                f"the model knows the labels {listing(target.labels)} for the class {target.name()!r}, and "
                "no test row has one of them. Spell the labels alike in both files"
            )
        elif np.isnan(actual).all():
            reason = f"none of the test rows has a value for the class {target.name()!r}"
        else:
            reason = "every test row that has a class has the weight 0"
        raise DataError(f"no row could be scored: {reason}.")

    def _finish(self, method: str, batches: Iterable[Batch], concerns: list[trust.Concern]) -> None:
        """Record one test's predictions, and issue each of its warnings once."""
        self.method = method
        unanswered = 0.0
        for batch in batches:
            self.record(batch)
            for piece in batch.pieces():
                unanswered += piece.weights[np.isnan(piece.predicted) & ~np.isnan(piece.actual)].sum()
        if unanswered:
            message = (
                f"No prediction was made for {trimmed(unanswered, 4)} rows. Kappa, the errors and the "
                "per-class rates leave those out, and so flatter the classifier."
            )
            concerns = [*concerns, trust.Concern("unclassified", message)]
        self._warn(concerns)

    def _warn(self, concerns: Iterable[trust.Concern]) -> None:
        """Issue and keep the concerns that this evaluation has not yet issued."""
        for concern in concerns:
            if concern not in self.concerns:
                self.concerns.append(concern)
                trust.warn(*concern)

    def _adopt(self, header: Header) -> None:
        """Take the header of the model under test, whose labels may be others or in another order."""
        old, new = self.header.class_attribute, header.class_attribute
        if (old.name(), old.kind, old.labels) != (new.name(), new.kind, new.labels):
            if self.recorded:
                raise DataError(
                    f"this evaluation holds predictions of {old!r}, and cannot add ones of {new!r}. "
                    "Make a new Evaluation."
                )
            if self.costs is not None:
                moved = codes_of(label_table(old.labels, new))
                if sorted(moved) != list(range(new.numValues())):
                    raise DataError(f"the cost matrix is for {old!r}, but the model predicts {new!r}")
                order = moved.argsort()
                self.costs = self.costs[np.ix_(order, order)]
        self.header = header

    def predictions(self) -> pd.DataFrame:
        """Return a row per prediction: file row (from 0), run, fold, weight, classes and probabilities."""
        if not self.recorded:
            raise WekalikeError("there are no predictions yet: call crossValidateModel or evaluateModel")
        return as_frame(self.batches, self.header.class_attribute)

    def toggleEvalMetrics(self, names: Iterable[str]) -> None:
        """Switch figures of the text on or off, such as "Coverage", "MCC" or "Probabilities"."""
        self._hidden = text.toggled(names, self._hidden)

    def toSummaryString(self, title: str | bool = "", complexity: bool = False) -> str:
        """Return the summary under a ``title``. ``complexity`` adds the entropies.

        As in Weka, ``complexity`` may also be the only argument.
        """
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
        """Write the summary, the per-class table and the confusion matrix, as the command line does.

        ``complexity`` adds the entropies, and ``per_class=False`` leaves out the per-class table.
        """
        parts = [self.toSummaryString(f"=== {self.method or 'Summary'} ===\n", complexity)]
        if labels := self.header.class_attribute.numValues():
            if per_class:
                parts.append(self.toClassDetailsString())
            if "probabilities" not in self._hidden:
                parts.append(text.probability_table(self))
            is_small = labels <= text.MAX_MATRIX_LABELS
            parts.append(self.toMatrixString() if is_small else text.commonest_confusions(self))
        return "\n\n".join(parts)

    def __str__(self) -> str:
        return f"{self.report()}\nThe class is {self.header.class_attribute.name()!r}.\n"

    def __repr__(self) -> str:
        figure = (
            f"{trimmed(self.pctCorrect(), 2)}% correct"
            if self.header.class_attribute.isNominal()
            else f"RMSE {trimmed(self.rootMeanSquaredError(), 4)}"
        )
        return f"<Evaluation of {trimmed(self.numInstances(), 2)} rows: {figure}>"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"
