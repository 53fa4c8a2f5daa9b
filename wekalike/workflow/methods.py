"""The ways to test a classifier."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias

from wekalike.base.classifier import Classifier
from wekalike.data.sampling.stratification import fold_bounds
from wekalike.evaluation.evaluation import Evaluation
from wekalike.evaluation.folds import folds_of, refuse_repeated_time_folds, split_of
from wekalike.evaluation.predictions import Data
from wekalike.workflow.source import DataInput

Kind: TypeAlias = Literal["training", "test", "split", "cross_validation"]


@dataclass(frozen=True)
class CrossValidation:
    """Test each of ``folds`` parts of the data on a model of the others. ``"loo"`` leaves one row out.

    ``seed`` shuffles the rows, and further ``runs`` take the following seeds. ``jobs`` is the number of
    processes, by default one per core where that pays. ``keep_models`` keeps the model of each fold.
    """

    kind: ClassVar[Kind] = "cross_validation"

    folds: int | Literal["loo"] = 10
    seed: int = 1
    runs: int = 1
    jobs: int | None = None
    keep_models: bool = False

    def check(self, data: Data) -> None:
        """Raise if ``data`` has too few rows, groups or times for the folds."""
        if data.fold_keys is None:
            fold_bounds(len(data), self._count(data), 0)
        else:
            refuse_repeated_time_folds(data.fold_keys, self.runs)
            folds_of(data, self._count(data), self.seed, shuffle_training=False)

    def run(self, evaluation: Evaluation, classifier: Classifier, data: Data) -> None:
        """Train copies of ``classifier`` on ``data``, and add their predictions to ``evaluation``."""
        evaluation.crossValidateModel(
            classifier,
            data,
            self._count(data),
            self.seed,
            runs=self.runs,
            jobs=self.jobs,
            keep_models=self.keep_models,
        )

    def _count(self, data: Data) -> int:
        return len(data) if self.folds == "loo" else self.folds


@dataclass(frozen=True)
class PercentageSplit:
    """Train on ``percent`` of the rows, and test on the rest.

    ``seed`` shuffles the rows first, unless ``preserve_order`` is set.
    """

    kind: ClassVar[Kind] = "split"

    percent: float = 66
    seed: int = 1
    preserve_order: bool = False

    def check(self, data: Data) -> None:
        """Raise if the split would leave no row of ``data`` on one side."""
        split_of(data, self.percent, preserve_order=True)

    def run(self, evaluation: Evaluation, classifier: Classifier, data: Data) -> None:
        """Train a copy of ``classifier`` on part of ``data``, and add its predictions to ``evaluation``."""
        evaluation.evaluate_split(
            classifier, data, self.percent, self.seed, preserve_order=self.preserve_order
        )


@dataclass(frozen=True)
class SuppliedTestSet:
    """Test on other ``data``: a path, a `Source`, `Instances` or a DataFrame.

    Its columns and labels are matched by name. Without the class it is predicted, and not scored.
    """

    kind: ClassVar[Kind] = "test"

    data: DataInput


Method: TypeAlias = CrossValidation | PercentageSplit | SuppliedTestSet
