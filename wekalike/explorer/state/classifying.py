"""Training and testing classifiers, and the list of their runs."""

from __future__ import annotations

import functools
import os
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from wekalike import workflow
from wekalike.base.classifier import Classifier
from wekalike.base.options import Option, OptionHandler
from wekalike.base.scheme import from_spec
from wekalike.data.instances import Instances
from wekalike.evaluation.evaluation import Evaluation
from wekalike.evaluation.folds.options import GROUP, TIME
from wekalike.explorer.state.dataset import ROLES, DataSpec, DataState, Repeat
from wekalike.explorer.state.files import Files
from wekalike.explorer.state.runs import Findings, Run, RunList
from wekalike.explorer.state.settings import Settings, changed_options_text, spec_text
from wekalike.explorer.state.tasks import Workers
from wekalike.runtime import progress, trust
from wekalike.runtime.errors import OptionError, WekalikeError
from wekalike.runtime.text import cut_short, shortened
from wekalike.workflow.methods import Method
from wekalike.workflow.recipe import short_spec
from wekalike.workflow.source import trained_model

# Each way to test, and the options of `Testing` that it has.
METHODS = {
    "Cross-validation": ("folds", "runs", "seed"),
    "Percentage split": ("percent", "seed", "preserve_order"),
    "Test file": ("test_file",),
    "Training data": (),
}
_FLATTERED = "These figures are for the rows that the model learned from, so they flatter it."


class Testing(OptionHandler):
    """How to test a classifier."""

    method = Option("Cross-validation", None, "The way to test.", choices=tuple(METHODS))
    folds = Option[Any](10, "-x", "How many, or loo for one per row.", minimum=2, choices=["loo"])
    runs = Option(1, "-runs", "Repeats, with the next seeds.", minimum=1)
    seed = Option(1, "-s", "The seed that shuffles the rows.")
    percent = Option(66.0, "-split-percentage", "The share of the rows to train on.", above=0, below=100)
    preserve_order = Option(False, "-preserve-order", "Split without shuffling.")
    test_file = Option[str | None](None, "-T", "Its columns are matched by name.", metavar="FILE")
    group, time = GROUP, TIME
    costs = Option[str | None](None, "-m", "A cost matrix to price the predictions with.", metavar="FILE")
    toggle = Option("", "-toggle", "Figures to switch on or off, such as Probabilities,Coverage.")

    def describe(self) -> str:
        """Say in a few words how the test is made."""
        if self.method == "Cross-validation":
            folds = "leave-one-out" if self.folds == "loo" else f"{self.folds} folds"
            return folds if self.runs == 1 else f"{self.runs} × {folds}"
        if self.method == "Percentage split":
            return f"{self.percent:g}% split"
        return (
            f"test on {os.path.basename(self.test_file or '')}"
            if self.method == "Test file"
            else "training data"
        )

    def row_settings(self) -> list[str]:
        """Return the settings that decide which rows are tested, and on which model."""
        return [str(getattr(self, name)) for name in ("method", *METHODS[self.method], "group", "time")]

    def as_method(self, reading: Mapping[str, Any]) -> Method | None:
        """Return the workflow's method. A test file is read with the keywords in ``reading``."""
        if self.method == "Cross-validation":
            return workflow.CrossValidation(self.folds, self.seed, self.runs)
        if self.method == "Percentage split":
            return workflow.PercentageSplit(self.percent, self.seed, self.preserve_order)
        if self.method == "Test file":
            return workflow.SuppliedTestSet(workflow.Source(str(self.test_file), **reading))
        return None


class Tested(NamedTuple):
    """A run's fairest test. Its data is None on the way to the page, if the page has those rows already."""

    test: workflow.Test


class ModelFile(NamedTuple):
    """Where a run's model is saved, or else why it could not be."""

    path: str | None
    why_not: str = ""


@dataclass(eq=False)
class ClassifierRun(Run):
    """A trained or loaded model. ``spec`` and ``rows`` are its data, if it was trained here."""

    spec: DataSpec | None = None
    rows: Instances | None = None
    test: workflow.Test | None = None
    model: ModelFile | None = None
    test_key: object = None

    def receive(self, news: Any) -> None:
        """Keep a part of the result."""
        if isinstance(news, Tested):
            is_own = news.test.data is not None or self.rows is None
            self.test = news.test if is_own else replace(news.test, data=self.rows)  # type: ignore[arg-type]
        elif isinstance(news, ModelFile):
            self.model = news
        else:
            super().receive(news)

    def has_same_test(self, other: ClassifierRun) -> bool:
        """Tell whether two runs were tested in the same way, on the same file and class."""
        return self.test_key is not None and self.test_key == other.test_key

    def model_path(self) -> str:
        """Return the file of the model, or say why there is none."""
        if self.model is None or self.model.path is None:
            raise WekalikeError(self.model.why_not if self.model else "this run has no model yet")
        return self.model.path


class Classifying:
    """The forms and the runs of the Classify page."""

    def __init__(self, files: Files, workers: Workers, data: DataState):
        self._files, self._data = files, data
        self.testing = Settings(Testing())
        self.runs = RunList[ClassifierRun](workers)

    @functools.cached_property
    def classifier(self) -> Settings[Classifier]:
        """The chosen classifier. It is made on first use, since importing a learner takes a while."""
        return Settings(from_spec("J48"))

    def set_method(self, method: str) -> None:
        """Choose one of the `METHODS`. A mistake in a field that goes out of sight no longer counts."""
        for name in METHODS[self.testing.handler.method]:
            self.testing.faults.pop(name, None)
        self.testing.handler.method = method

    def start(self) -> ClassifierRun:
        """Begin to train and test the chosen classifier, behind the filters of the Data page."""
        stage, classifier, testing = self._data.required(), self.classifier.checked(), self.testing.checked()
        if testing.method == "Test file":
            if testing.test_file is None:
                raise OptionError("choose the test file")
            testing.test_file = self._files.checked(testing.test_file)
        if testing.costs is not None:
            testing.costs = self._files.checked(testing.costs)
        spec = stage.spec
        self._files.checked(spec.path)
        about = [os.path.basename(spec.path), *(step.title() for step in spec.filters), testing.describe()]
        run = ClassifierRun(
            shortened(changed_options_text(classifier), 60), " · ".join(about), spec_text(classifier)
        )
        run.spec, run.rows = spec, stage.unfiltered
        run.test_key = spec.path, spec.stamp, spec.target, testing.row_settings()
        model_path = self._files.new_path(f"{classifier.title()}.model")
        return self.runs.start(run, functools.partial(_train, classifier, spec, testing, model_path))

    def rivals_of(self, run: ClassifierRun) -> dict[int, tuple[ClassifierRun, Evaluation]]:
        """Return the other runs that have figures, with those figures, by number."""
        tested = (
            (other, other.test.evaluation) for other in self.runs.all if other.test and other is not run
        )
        return {other.number: (other, figures) for other, figures in tested if figures.numInstances()}

    def load(self, path: str) -> ClassifierRun:
        """Begin to load a saved model, as a run of its own."""
        path = self._files.checked(path)
        return self.runs.start(
            ClassifierRun(os.path.basename(path), "loaded model"), functools.partial(_load, path)
        )

    def score(self, run: ClassifierRun, path: str) -> ClassifierRun:
        """Begin to predict a file's rows with a run's model, and to test it on them if they have a class."""
        model, path = self._files.checked(run.model_path()), self._files.checked(path)
        reading = run.spec.reading if run.spec else {}
        # The other file may be of another format, so only the roles carry over.
        source = workflow.Source(path, **{role: reading[role] for role in ROLES if role in reading})
        scoring = ClassifierRun(
            run.name, f"model of run {run.number} on {os.path.basename(path)}", run.settings
        )
        scoring.model = run.model
        return self.runs.start(scoring, functools.partial(_score, model, source))


def _train(classifier: Classifier, spec: DataSpec, testing: Testing, model_path: str) -> Iterator[Any]:
    with trust.collecting():  # The result keeps the concerns.
        result = workflow.Job(
            spec.behind_filters(classifier),
            spec.source(),
            testing.as_method(spec.reading),
            costs=testing.costs,
            toggle=testing.toggle.split(",") if testing.toggle else (),
            group=testing.group,
            time=testing.time,
        ).run()
    try:
        result.save(model_path)
        yield ModelFile(model_path)
    except WekalikeError as error:
        yield ModelFile(None, f'{error} To predict another file here, test by "Test file".')
    yield from _findings(result)


def _score(model_path: str, source: workflow.Source) -> Iterator[Any]:
    with trust.collecting():
        result = workflow.evaluate(model_path, source)
    yield from _findings(result)


def _findings(result: workflow.Result) -> Iterator[Any]:
    """Yield the text at once, and the pictures when they are drawn."""
    test = result.test
    yield Tested(test if test.kind == "test" else replace(test, data=None))  # type: ignore[arg-type]
    cautions = [concern.message for concern in result.concerns] + [_FLATTERED] * (test.kind == "training")
    yield Findings(
        cut_short(result.report()), cautions, Repeat(result.command(), result.python()), _headline(test)
    )
    from wekalike.report.pages import classifier_page

    with progress.task("Drawing"), trust.collecting():
        yield classifier_page(result.model, test.evaluation, test.data)


def _headline(test: workflow.Test) -> str:
    evaluation = test.evaluation
    if not evaluation.numInstances():
        return f"{len(test.data):,} rows predicted"
    if evaluation.header.class_attribute.isNominal():
        return f"{evaluation.pctCorrect():.2f}% correct"
    return f"RMSE {evaluation.rootMeanSquaredError():.4g}"


def _load(path: str) -> Iterator[Any]:
    from wekalike.report.pages import model_page

    model = trained_model(path)
    yield ModelFile(path)
    command = shlex.join(["wekalike", short_spec(model)[0], "-l", path])
    repeat = Repeat(command, f"import wekalike\n\nprint(wekalike.load({path!r}))\n")
    yield Findings(
        cut_short(str(model)), [concern.message for concern in model.concerns], repeat, model.title()
    )
    yield model_page(model)
