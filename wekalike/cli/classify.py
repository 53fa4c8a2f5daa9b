"""``wekalike CLASSIFIER ...``: train or load a model, test it, and write what was asked for."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from wekalike.classifiers.classifier import Classifier
from wekalike.cli import classify_output, help
from wekalike.cli.classify_flags import ClassifierFlags, parsed
from wekalike.cli.console import reported
from wekalike.cli.outputs import check_outputs
from wekalike.cli.reading import ReadingFlags
from wekalike.core import progress, trust
from wekalike.core.errors import DataError, OptionError
from wekalike.core.header import Header
from wekalike.core.randomness import fold_bounds
from wekalike.core.ranges import column_of
from wekalike.evaluation.evaluation import Evaluation
from wekalike.evaluation.failures import explaining
from wekalike.evaluation.outcome import Kind, Outcome, Test
from wekalike.evaluation.predictions import Data, fitted_to
from wekalike.io.cost_file import read_costs


def runClassifier(classifier: Classifier, argv: Sequence[str] | None = None) -> int:
    """Give a script the whole command line. ``argv`` defaults to the script's own arguments.

    Options that the flags leave out keep the classifier's values. A failure prints its message and raises
    SystemExit; success returns 0.
    """
    tokens = [str(token) for token in (sys.argv[1:] if argv is None else argv)]
    if status := reported(lambda: run(classifier, tokens)):
        raise SystemExit(status)
    return 0


def run(classifier: Classifier, argv: list[str]) -> int:
    """Run a classifier's command line."""
    if help.asks_for_help(argv):
        print(_help(classifier, argv))
        return 0
    flags, reading = parsed(classifier, argv)
    output = classify_output.Output(flags)
    check_outputs(output.paths(), [flags.train, flags.test, flags.load, flags.costs])
    job = _Job(classifier, flags, reading, output)
    output.write(job.outcome())
    return 0


def _help(classifier: Classifier, argv: list[str]) -> str:
    if "-W" in argv[:-1] and "-W" in classifier.getOptions():
        classifier.setOptions(["-W", argv[argv.index("-W") + 1]])
    return (
        f"Usage: wekalike {classifier.title()} -t FILE [options]\n\n{help.describe(classifier)}\n\n"
        f"Training, testing and output:\n\n{help.flags(ClassifierFlags())}\n\n"
        f"Reading files:\n\n{help.flags(ReadingFlags())}"
    )


class _Job:
    """One command's work. Making it reads every input and checks what it can, before any training."""

    def __init__(
        self, model: Classifier, flags: ClassifierFlags, reading: ReadingFlags, output: classify_output.Output
    ):
        self.flags, self.reading, self.output = flags, reading, output
        self.concerns: list[trust.Concern] = []
        self.train: Data | None = None
        with self._warning():
            if flags.load is not None:
                self.model = _loaded(flags.load, model)
                self.header = self.model.trained_header()
            else:
                assert flags.train is not None
                self.model, self.train = model, self._read(flags.train)
                self.header = self.train.header
                model.getCapabilities().test_header(self.header, model.title())
            self.test = None if flags.test is None else self._read(flags.test, self.header)
        self.costs = None if flags.costs is None else read_costs(flags.costs)
        self.kinds = self._kinds()
        if "cross_validation" in self.kinds and self.train is not None:
            fold_bounds(len(self.train), self._folds(self.train), 0)
        self._evaluation()  # This checks the costs and -toggle.
        output.check(self.model, self.test if self.train is None else self.train)

    def _read(self, path: str, like: Header | None = None) -> Data:
        """Read the training file or, ``like`` its header, the test file."""
        data = self.reading.read(path, self.flags.target or "last", like)
        if like is None:
            return data
        if self.flags.load is not None and self.flags.target is not None:
            _check_class(self.flags.target, like, data.header)
        try:
            return fitted_to(data, like)
        except DataError as error:
            raise DataError(error.message, path) from None

    def _kinds(self) -> list[Kind]:
        """Return the tests to run, with the fairest last."""
        flags = self.flags
        fair: list[Kind] = []
        if self.test is not None:
            fair = ["test"]
        elif self.train is not None and not flags.no_cv:
            fair = ["cross_validation" if flags.split is None else "split"]
        wants_training = self.output.is_report and not flags.no_training_statistics
        if self.train is not None and (wants_training or (not fair and self.output.needs_a_test)):
            return ["training", *fair]
        return fair

    def _folds(self, data: Data) -> int:
        return len(data) if self.flags.folds == "loo" else self.flags.folds or 10

    def _evaluation(self) -> Evaluation:
        evaluation = Evaluation(self.header if self.train is None else self.train, self.costs)
        evaluation.toggleEvalMetrics(self.flags.toggle.split(",") if self.flags.toggle else [])
        return evaluation

    @contextmanager
    def _warning(self, again: bool = True) -> Iterator[None]:
        """Issue and keep the concerns raised inside. Without ``again``, skip topics already raised."""
        given = set() if again else {concern.topic for concern in self.concerns}
        found: list[trust.Concern] = []
        try:
            with trust.collecting() as found:
                yield
        finally:
            for concern in found:
                if concern.topic not in given and concern not in self.concerns:
                    self.concerns.append(concern)
                    trust.warn(*concern)

    def outcome(self) -> Outcome:
        """Train if anything needs the whole model, save it, and run the tests."""
        start = time.perf_counter()
        with self._warning():
            if self.train is None:
                for concern in self.model.concerns:
                    trust.warn(*concern)
            elif self.output.needs_the_model or {"training", "test"} & set(self.kinds):
                with progress.task("Training"), explaining():
                    self.model.buildClassifier(self.train)  # type: ignore[arg-type]
        seconds = time.perf_counter() - start
        self.output.save(self.model)
        return Outcome(self.model, seconds, [self._test(kind) for kind in self.kinds], self.concerns)

    def _test(self, kind: Kind) -> Test:
        flags, evaluation = self.flags, self._evaluation()
        data = self.test if kind == "test" else self.train
        assert data is not None
        start = time.perf_counter()
        with self._warning(again=kind == "test"):
            if kind == "cross_validation":
                evaluation.crossValidateModel(
                    self.model,
                    data,
                    self._folds(data),
                    flags.seed,
                    runs=flags.runs or 1,
                    jobs=flags.jobs,
                    keep_models=flags.fold_models,
                )
            elif kind == "split":
                assert flags.split is not None
                evaluation.evaluate_split(
                    self.model, data, flags.split, flags.seed, preserve_order=flags.preserve_order
                )
            else:
                evaluation.evaluateModel(self.model, data)
                evaluation.method = f"Error on {kind} data"
        return Test(kind, evaluation, data, time.perf_counter() - start)


def _loaded(path: str, named: Classifier) -> Classifier:
    from wekalike.io.model_file import load

    model: Classifier = load(path, [type(named)])
    if type(model) is not type(named):
        raise DataError(
            f"this is a {model.title()}, not a {named.title()}. Name that one in the command.", path
        )
    return model


def _check_class(target: str, trained: Header, test: Header) -> None:
    """Refuse a ``-c`` that means the loaded model's class in neither the model nor the test file."""
    name = trained.class_attribute.name()
    for header in (test, trained):
        try:
            if header.names[column_of(target, header)] == name:
                return
        except OptionError:
            continue
    raise OptionError(f"the loaded model predicts {name!r}, which -c {target} is not. Leave -c out.")
