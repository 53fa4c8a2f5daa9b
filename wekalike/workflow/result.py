"""What one job found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from wekalike.base.classifier import Classifier
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.evaluation.evaluation import Evaluation
from wekalike.evaluation.failures import explaining
from wekalike.evaluation.figures.statistics import label_position
from wekalike.evaluation.importance import USUAL_REPEATS, HeldOut, Importance, pooled_importance
from wekalike.evaluation.predictions import Data
from wekalike.runtime import trust
from wekalike.runtime.arrays import Ints
from wekalike.runtime.errors import OptionError, WekalikeError
from wekalike.runtime.files import FilePath
from wekalike.runtime.trust import Concern
from wekalike.workflow import text
from wekalike.workflow.methods import Kind
from wekalike.workflow.predictions import id_table, with_ids, write_table
from wekalike.workflow.reasons import check_reasons, reason_table
from wekalike.workflow.recipe import Recipe

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Test:
    """One test of a classifier.

    ``kind`` is "training", "test", "split" or "cross_validation". ``data`` holds the rows with all their
    columns, those that the model does not use included. ``id_names`` names the ids of the training data.

    ``evaluation`` holds the figures, and ``seconds`` is the time that the test took.
    """

    kind: Kind
    evaluation: Evaluation
    data: Data
    seconds: float
    id_names: tuple[str, ...] = ()

    def predictions(self, reasons: pd.DataFrame | None = None) -> pd.DataFrame:
        """Return the ids, the columns of `Evaluation.predictions` and any `Result.reasons`.

        Rows count from 0.
        """
        table = self.evaluation.predictions()
        table = table if reasons is None else table.join(reasons)
        return with_ids(table, id_table(self.data, self.id_names).iloc[table["row"]])

    def write_predictions(self, path: FilePath, reasons: pd.DataFrame | None = None) -> None:
        """Write `predictions` in the format that the ending of ``path`` names. Rows count from 1.

        ``reasons``, from `Result.reasons`, adds each row's main reasons.
        """
        table = self.predictions(reasons)
        write_table(table.assign(row=table["row"] + 1), path, "actual")

    def write_submission(self, path: FilePath, label: str | None = None) -> None:
        """Write to ``path`` what a competition asks for: the ids, and a column named after the class.

        That column holds the prediction or, given a ``label``, the probability of that label. Data that has
        no ids gets row numbers from 1 in their place.
        """
        table, header = self.evaluation.predictions(), self.evaluation.header
        target = header.class_attribute
        column = "predicted" if label is None else f"p({target.labels[label_position(header, label)]})"
        ids = id_table(self.data, self.id_names).iloc[table["row"]]
        if ids.columns.empty:
            ids = table[["row"]] + 1
        write_table(with_ids(table[column].to_frame(target.name()), ids), path, target.name())

    def rows(self, actual: str | int | None = None, predicted: str | int | None = None) -> Instances:
        """Return the tested rows that have the label ``actual`` and were given the label ``predicted``.

        Each is a label, its position, or None for any. Both together name a cell of the confusion matrix.
        """
        if not isinstance(self.data, Instances):
            raise WekalikeError("these rows stay on the cluster's workers. predictions() has their numbers.")
        return self.data.take(self.row_numbers(actual, predicted))

    def row_numbers(self, actual: str | int | None = None, predicted: str | int | None = None) -> Ints:
        """Return the positions in ``data``, from 0, of what `rows` gives for ``actual`` and ``predicted``."""
        table, header = self.evaluation.predictions(), self.evaluation.header
        for column, label in {"actual": actual, "predicted": predicted}.items():
            if label is not None:
                position = label_position(header, label)
                table = table[table[column].cat.codes == position]
        return table["row"].to_numpy()


@dataclass(frozen=True)
class Result:
    """A trained ``model`` and its ``tests``. The last test is the one that was asked for.

    ``header`` describes the training data, and ``training_seconds`` is the time that training took.
    ``concerns`` holds each warning's topic and message. ``recipe`` records the job, for `command` and
    `python`.
    """

    model: Classifier
    header: Header
    training_seconds: float
    tests: list[Test]
    concerns: list[Concern]
    recipe: Recipe

    @property
    def test(self) -> Test:
        """The fairest test: on the test set, the split or the folds, or else on the training data."""
        if not self.tests:
            raise WekalikeError("this job ran no test")
        return self.tests[-1]

    @property
    def evaluation(self) -> Evaluation:
        """The figures of the fairest test."""
        return self.test.evaluation

    def report(
        self, model: bool = True, complexity: bool = False, per_class: bool = True, fold_models: bool = False
    ) -> str:
        """Write the report that the command line prints, in Weka's layout.

        ``model`` and ``per_class`` keep the model and the per-class table. ``complexity`` adds the
        entropies, and ``fold_models`` the models that a split or cross-validation has kept.
        """
        parts = [text.model(self.model, self.training_seconds)] if model else []
        if self.tests:
            parts.append(text.cost_matrix(self.evaluation))
        for test in self.tests:
            if fold_models:
                parts.append(text.fold_models(test.kind, test.evaluation))
            names_the_class = not model and test is self.tests[0]
            parts.append(text.time_of_test(test.kind, test.evaluation, test.seconds, names_the_class))
            parts.append(text.figures(test.evaluation, complexity, per_class))
        return "".join(parts)

    def importance(
        self, metric: str | None = None, repeats: int = USUAL_REPEATS, seed: int = 1
    ) -> Importance:
        """Return each attribute's permutation importance on the rows of the test set, split or folds.

        Print it, or call its ``to_pandas``. ``metric``, ``repeats`` and ``seed`` are as for
        `wekalike.permutation_importance`. A cross-validation must have had ``keep_models=True``.
        """
        test, evaluation = self.test, self.evaluation
        if test.kind == "training" or not isinstance(test.data, Instances):
            raise OptionError("importance needs held-out rows on this machine: a test set, a split or folds.")
        models = self._tested_models("importance needs")
        held_out = [
            HeldOut(model, test.data.take(batch.rows), batch.prior)
            for model, batch in zip(models, evaluation.batches, strict=True)
        ]
        with trust.collecting():  # The test has warned about these rows already.
            return pooled_importance(held_out, metric, repeats, seed)

    def reasons(self, count: int = 3) -> pd.DataFrame:
        """Return the ``count`` main reasons for each of the fairest test's predictions, in their order.

        Each row is explained by the model that predicted it. A cross-validation must have had
        ``keep_models=True``.
        """
        import pandas as pd

        check_reasons(self.model, count)
        data, batches = self.test.data, self.evaluation.batches
        with explaining():
            tables = [
                reason_table(model, data.take(batch.rows), batch.predicted, count)
                for model, batch in zip(self._tested_models("reasons need"), batches, strict=True)
            ]
        return pd.concat(tables, ignore_index=True)

    def _tested_models(self, who_needs: str) -> list[Classifier]:
        """Return the model behind each batch of the fairest test's predictions."""
        models = [self.model] if self.test.kind in ("training", "test") else self.evaluation.models
        if not models:
            raise OptionError(f"{who_needs} each fold's model: use CrossValidation(keep_models=True).")
        return models

    def save(self, path: FilePath) -> None:
        """Write the model to ``path``, as `wekalike.save` does."""
        from wekalike.io.models.file import save

        save(self.model, path)

    def command(self) -> str:
        """Return the shell command that repeats this job. Its inputs must have been files."""
        return self.recipe.command(self.model, self.header)

    def python(self) -> str:
        """Return a program that repeats this job and prints its report. Its inputs must have been files."""
        return self.recipe.python(self.model, self.header)

    def __repr__(self) -> str:
        tests = ", ".join(f"{test.kind} {test.evaluation!r}" for test in self.tests)
        return f"<Result of {self.model.title()}: {tests or 'no test'}>"
