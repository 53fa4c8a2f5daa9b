"""``wekalike CLASSIFIER ...``: train or load a model, test it, and write what was asked for."""

from __future__ import annotations

import functools
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import TypeAlias

from wekalike.base.classifier import Classifier
from wekalike.base.costs import read_costs
from wekalike.base.ranges import column_of
from wekalike.cli import help
from wekalike.cli.classifier.flags import ClassifierFlags, parsed
from wekalike.cli.classifier.output import Output
from wekalike.cli.console import reported
from wekalike.cli.files import check_files
from wekalike.cli.reading import ReadingFlags
from wekalike.data.header import Header
from wekalike.data.stratification import fold_bounds
from wekalike.evaluation.evaluation import Evaluation
from wekalike.evaluation.failures import explaining
from wekalike.evaluation.outcome import Kind, Outcome, Test
from wekalike.evaluation.predictions import Data, fitted_to
from wekalike.runtime import progress, trust
from wekalike.runtime.errors import DataError, OptionError

# Reads a path, with the text of -c or else like the training header.
Reader: TypeAlias = Callable[[str, str, Header | None], Data]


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
    output = Output(flags)
    check_files(flags, classifier, *filter(None, [output.lister]))
    with ExitStack() as stack:
        if flags.json:  # Whatever a plug-in prints must not spoil the document.
            stack.enter_context(redirect_stdout(sys.stderr))
        read: Reader = (
            reading.read if flags.cluster is None else _on_cluster(classifier, flags, reading, stack)
        )
        outcome = _Job(classifier, flags, read, output).outcome()
    output.write(outcome)
    return 0


def _on_cluster(model: Classifier, flags: ClassifierFlags, reading: ReadingFlags, stack: ExitStack) -> Reader:
    """Connect for as long as the stack lasts, and return a reader whose data stays on the workers."""
    if flags.load is None and not model.trains_in_partitions:
        raise OptionError(
            f"{model.title()} cannot train on a cluster: leave out -cluster, or choose a logistic learner"
        )
    from wekalike.cluster.connection import connect
    from wekalike.cluster.reading import read

    client = stack.enter_context(connect(flags.cluster))

    def on_workers(path: str, target: str, like: Header | None) -> Data:
        pick = functools.partial(column_of, target) if like is None else -1
        return read(path, client, target=pick, like=like, **reading.keywords())

    return on_workers


def _help(classifier: Classifier, argv: list[str]) -> str:
    if "-W" in argv[:-1] and "-W" in classifier.getOptions():
        classifier.setOptions(["-W", argv[argv.index("-W") + 1]])
    return (
        f"Usage: wekalike {help.command_name(classifier)} -t FILE [options]\n\n"
        f"{help.describe(classifier)}\n\n"
        f"Training, testing and output:\n\n{help.flags(ClassifierFlags())}\n\n"
        f"Reading files:\n\n{help.flags(ReadingFlags())}"
    )


class _Job:
    """One command's work. Making it reads every input and checks what it can, before any training."""

    def __init__(self, model: Classifier, flags: ClassifierFlags, read: Reader, output: Output):
        self.flags, self.output = flags, output
        self.concerns: list[trust.Concern] = []
        self.model = model if flags.load is None else _loaded(flags.load, model)
        output.check_model(self.model)
        self.costs = None if flags.costs is None else read_costs(flags.costs)
        with self._warning():
            self.train = None if flags.train is None else read(flags.train, flags.target or "last", None)
            self.header = self.model.trained_header() if self.train is None else self.train.header
            self.model.getCapabilities().test_header(self.header, self.model.title())
            # The data of the fairest test: as it was read, and matched to the model.
            self.as_read = self.tested = self.train
            if flags.test is not None:
                self.as_read = read(flags.test, "last", self.header)
                self.tested = self._matched(self.as_read, flags.test)
        self.kinds = self._kinds()
        if self.tested is not None and self.as_read is not None:
            output.check_data(self.tested, self.as_read)
            if "cross_validation" in self.kinds:
                fold_bounds(len(self.tested), self._folds(self.tested), 0)
        self._evaluation()  # This checks the costs and -toggle.

    def _matched(self, test: Data, path: str) -> Data:
        if self.flags.load is not None and self.flags.target is not None:
            _check_class(self.flags.target, self.header, test.header)
        try:
            return fitted_to(test, self.header)
        except DataError as error:
            raise DataError(error.message, path) from None

    def _kinds(self) -> list[Kind]:
        """Return the tests to run, with the fairest last."""
        flags = self.flags
        fair: list[Kind] = []
        if flags.test is not None:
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
        evaluation = Evaluation(self.header, self.costs)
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
        tests = [self._test(kind) for kind in self.kinds]
        return Outcome(self.model, self.header, seconds, tests, self.concerns)

    def _test(self, kind: Kind) -> Test:
        flags, evaluation = self.flags, self._evaluation()
        data, as_read = (self.tested, self.as_read) if kind == "test" else (self.train, self.train)
        assert data is not None and as_read is not None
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
                if self.train is not None:
                    evaluation.setPriors(self.train)
                evaluation.evaluateModel(self.model, data)
                evaluation.method = f"Error on {kind} data"
        return Test(kind, evaluation, as_read, time.perf_counter() - start)


def _loaded(path: str, named: Classifier) -> Classifier:
    from wekalike.io.models.file import load

    model: Classifier = load(path, [type(named)])
    # A plug-in inside a wrapper is found only through its own name.
    is_built_in = type(named).__module__.startswith("wekalike.")
    if type(named) not in map(type, [model] if is_built_in else model.family()):
        raise DataError(
            f"this is a {model.title()}, not a {named.title()}. Name that one in the command.", path
        )
    return model


def _check_class(target: str, trained: Header, test: Header) -> None:
    """Refuse a ``-c`` that means the loaded model's class in neither the model nor the test file."""
    name = trained.class_attribute.name()
    for header in (test, trained):
        try:
            if column_of(target, header) == header.class_index:
                return
        except OptionError:
            continue
    raise OptionError(f"the loaded model predicts {name!r}, which -c {target} is not. Leave -c out.")
