"""One classifier's work, from reading the inputs to the last test."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from wekalike.base.capabilities import ALL_KINDS
from wekalike.base.classifier import Classifier
from wekalike.base.costs import read_costs
from wekalike.base.guards import data_checks
from wekalike.base.guards.preparation import (
    LEFT_OUT,
    SOME_FILE,
    announce_two_numbers_as_class,
    with_class_for_costs,
)
from wekalike.base.meta import innermost
from wekalike.base.scheme import from_spec
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.evaluation.evaluation import Evaluation
from wekalike.evaluation.failures import explaining
from wekalike.evaluation.folds import with_fold_keys
from wekalike.evaluation.predictions import Data
from wekalike.runtime import progress, stopwatch, trust
from wekalike.runtime.errors import DataError, OptionError
from wekalike.runtime.files import FilePath
from wekalike.workflow.methods import CrossValidation, Kind, Method, PercentageSplit, SuppliedTestSet
from wekalike.workflow.recipe import Recipe
from wekalike.workflow.result import Result, Test
from wekalike.workflow.source import DataInput, as_source, new_data, trained_model, training_data

_TEN_FOLDS = CrossValidation()


def train(
    classifier: Classifier | str,
    data: DataInput,
    method: Method | None = _TEN_FOLDS,
    *,
    costs: Any = None,
    group: str | None = None,
    time: str | None = None,
) -> Result:
    """Train a copy of a classifier on all of ``data``, and test it on those rows and by ``method``.

    ``classifier`` is an object, or a text such as ``"Logistic -R 1"``. ``data`` is a path, a `Source`,
    `Instances` or a DataFrame. ``method`` is a `CrossValidation`, a `PercentageSplit`, a `SuppliedTestSet`
    or None. ``costs`` is a cost file or a matrix, which prices the predictions. ``group`` and ``time``
    name columns that are no predictors, and that all folds and splits respect.
    """
    model = classifier if isinstance(classifier, str) else classifier.makeCopy()
    return Job(model, data, method, costs=costs, group=group, time=time).run()


def evaluate(model: Classifier | FilePath, data: DataInput, *, costs: Any = None) -> Result:
    """Test a trained classifier, or the one saved at the path ``model``, on ``data``.

    ``data`` and ``costs`` are as for `train`.
    """
    return Job(model, None, SuppliedTestSet(data), costs=costs).run()


class Job:
    """`train` or `evaluate` in two steps. Making a job reads and checks its inputs, and `run` does the work.

    The arguments are those of `train`, but a classifier is trained in place.
    If ``data`` is None, ``model`` is as for `evaluate`. ``toggle`` names figures to switch on or off.
    With ``row_by_row``, an updateable classifier learns its model of all the data as on the command line.

    ``method`` is the way to test, and ``costs`` gives the cost of each mistake. ``group`` and ``time`` name
    columns that the folds must respect.
    """

    def __init__(
        self,
        model: Classifier | FilePath,
        data: DataInput | None,
        method: Method | None,
        *,
        costs: Any = None,
        toggle: Sequence[str] = (),
        group: str | None = None,
        time: str | None = None,
        row_by_row: bool = False,
    ):
        if data is None and isinstance(method, CrossValidation | PercentageSplit):
            raise OptionError("cross-validation and splits need data to train on")
        if data is None:
            self.model = trained_model(model)
        else:
            self.model = model if isinstance(model, Classifier) else from_spec(str(model), "classifier")
        self.method = method
        self._row_by_row = row_by_row and hasattr(self.model, "build_row_by_row")
        self._recipe = Recipe(model, data, method, costs, tuple(toggle), group, time, self._row_by_row)
        self._costs = read_costs(costs) if isinstance(costs, str | os.PathLike) else costs
        self._concerns: list[trust.Concern] = []

        # Both keep every column that was read, since predictions are listed beside ids and other columns.
        self.training_data: Data | None = None
        self.test_data: Data | None = None
        with self._keeping_concerns():
            if data is None:
                self.header, self._id_names = self.model.trained_header(), self.model.id_names
            else:
                whole = with_class_for_costs(with_fold_keys(training_data(data), group, time), costs)
                self.training_data = self.model.prepared(whole)
                kinds = self.model.getCapabilities().classes or ALL_KINDS
                announce_two_numbers_as_class(self.training_data, kinds)
                # With no test, the model is there to be read, and its intervals assume independent rows.
                if method is None and hasattr(innermost(self.model), "inference"):
                    data_checks.check_shared_ids(self.training_data)
                self.header = self.training_data.header
                self._id_names = tuple(self.header.names[column] for column in self.header.ids())
            if isinstance(method, SuppliedTestSet):
                self.test_data = new_data(method.data, self.header, self._id_names)
        self._check()

    def _check(self) -> None:
        """Raise now what would otherwise be found after the training."""
        if self.training_data is not None:
            self.model.getCapabilities().test_header(self.header, self.model.title())
            if isinstance(self.method, CrossValidation | PercentageSplit):
                self.method.check(self.training_data)
        if self.test_data is not None:
            with self._naming_the_test_file():
                if not len(self.test_data):
                    raise DataError("there are no rows to test on")
                # Which columns a wrapper needs is known only once its filters are trained.
                if self.training_data is None or not self.model.parts():
                    match(Instances.empty("", self.test_data.header), self.header)
        self._new_evaluation()  # This checks the costs and the toggled names.

    def run(
        self,
        *,
        on_training_data: bool = True,
        whole_model: bool = True,
        when_trained: Callable[[Classifier], None] | None = None,
    ) -> Result:
        """Train and test.

        ``on_training_data`` adds a test on the rows that the model has seen. Without ``whole_model``, the
        model of all the data is built only if a test needs it. ``when_trained`` is called with the model
        before any test, so that it can be saved even if a test then fails.
        """
        kinds: list[Kind] = ["training"] if on_training_data and self.training_data is not None else []
        if self.method is not None:
            kinds.append(self.method.kind)

        start = stopwatch.now()
        with self._keeping_concerns():
            if self.training_data is None:
                for concern in self.model.concerns:
                    trust.warn(*concern)
            elif whole_model or "training" in kinds or "test" in kinds:
                build = getattr(self.model, "build_row_by_row" if self._row_by_row else "buildClassifier")
                with progress.task("Training"), explaining():
                    build(self.training_data)
        seconds = stopwatch.now().minus(start).wall
        if when_trained is not None:
            when_trained(self.model)

        tests = [self._test(kind) for kind in kinds]
        return Result(self.model, self.header, seconds, tests, self._concerns, self._recipe)

    def _test(self, kind: Kind) -> Test:
        data = self.test_data if kind == "test" else self.training_data
        assert data is not None
        evaluation, start = self._new_evaluation(), stopwatch.now()
        # Tests on the training rows repeat the training's concerns in other words. A test file has its own.
        with self._keeping_concerns(only_new_topics=kind != "test"):
            if kind == "test":
                with self._naming_the_test_file():
                    evaluation.evaluateModel(self.model, data)
            elif kind == "training":
                evaluation.evaluateModel(self.model, data)
                evaluation.method = "Error on training data"
            else:
                assert isinstance(self.method, CrossValidation | PercentageSplit)
                self.method.run(evaluation, self.model, data)
        return Test(kind, evaluation, data, stopwatch.now().minus(start).wall, self._id_names)

    def _new_evaluation(self) -> Evaluation:
        evaluation = Evaluation(
            self.header if self.training_data is None else self.training_data, self._costs
        )
        evaluation.toggleEvalMetrics(self._recipe.toggle)
        return evaluation

    @contextmanager
    def _naming_the_test_file(self) -> Iterator[None]:
        try:
            yield
        except DataError as error:
            source = as_source(self.method.data) if isinstance(self.method, SuppliedTestSet) else None
            if source is not None and error.path is None:
                error.path = source.path
            raise

    @contextmanager
    def _keeping_concerns(self, only_new_topics: bool = False) -> Iterator[None]:
        """Issue each concern that is raised inside once, and keep it for the result."""
        skipped_topics = {concern.topic for concern in self._concerns} if only_new_topics else set()
        found: list[trust.Concern] = []
        try:
            with trust.collecting() as found:
                yield
        finally:
            for concern in map(self._with_file_name, found):
                if concern.topic not in skipped_topics and concern not in self._concerns:
                    self._concerns.append(concern)
                    trust.warn(*concern)

    def _with_file_name(self, concern: trust.Concern) -> trust.Concern:
        """Complete the command that the message about free text ends with, so that it can be run as it is."""
        source = None if self._recipe.data is None else as_source(self._recipe.data)
        if source is None or concern.topic != LEFT_OUT or not concern.message.endswith(SOME_FILE):
            return concern
        return concern._replace(message=concern.message.removesuffix(SOME_FILE) + shlex.quote(source.path))
