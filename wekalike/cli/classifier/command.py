"""``wekalike CLASSIFIER ...``: train or load a model, test it, and write what was asked for."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, redirect_stdout
from typing import Any

from wekalike.base.classifier import Classifier
from wekalike.cli import help
from wekalike.cli.classifier.flags import ClassifierFlags, parse_command_line
from wekalike.cli.classifier.output import Output
from wekalike.cli.console import reported
from wekalike.cli.files import check_files
from wekalike.cli.reading import ReadingFlags, target_of
from wekalike.data.header import Header
from wekalike.data.ranges import column_of
from wekalike.evaluation.predictions import Data
from wekalike.io.options import Target
from wekalike.runtime.errors import DataError, OptionError
from wekalike.workflow import CrossValidation, Job, PercentageSplit, Source, SuppliedTestSet
from wekalike.workflow.methods import Method
from wekalike.workflow.source import trained_model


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
    flags, reading = parse_command_line(classifier, argv)
    output = Output(flags)
    check_files(flags, classifier, *filter(None, [output.lister]))
    with ExitStack() as stack:
        if flags.json:  # Whatever a plug-in prints must not spoil the document.
            stack.enter_context(redirect_stdout(sys.stderr))
        model = classifier if flags.load is None else _loaded(flags.load, classifier)
        output.check_model(model)
        job = _job(model, flags, _source_maker(model, flags, reading, stack), output.needs_a_test)
        output.check_data(job)
        result = job.run(
            on_training_data=output.needs_training_statistics(job),
            whole_model=output.needs_the_model,
            when_trained=output.save,
        )
        output.measure_importance(result)
        # The files come first, since whoever reads standard output may stop listening.
        output.write_files(result)
    output.show(result)
    return 0


def _job(model: Classifier, flags: ClassifierFlags, source: Callable[[str], Source], is_tested: bool) -> Job:
    """Read and check the inputs that the flags name."""
    method: Method | None
    if flags.test is not None:
        method = SuppliedTestSet(source(flags.test))
    elif flags.train is None or flags.no_cv or not is_tested:
        method = None
    elif flags.split is not None:
        method = PercentageSplit(flags.split, flags.seed, flags.preserve_order)
    else:
        keep_models = flags.fold_models or flags.importance or bool(flags.reasons)
        method = CrossValidation(flags.folds or 10, flags.seed, flags.runs or 1, flags.jobs, keep_models)
    data = None if flags.train is None else source(flags.train)
    toggle = flags.toggle.split(",") if flags.toggle else []
    job = Job(
        model,
        data,
        method,
        costs=flags.costs,
        toggle=toggle,
        group=flags.group,
        time=flags.time,
        row_by_row=not flags.force_batch,
    )
    if flags.load is not None and flags.target is not None and job.test_data is not None:
        _check_class(flags.target, job.header, job.test_data.header)
    return job


def _source_maker(
    model: Classifier, flags: ClassifierFlags, reading: ReadingFlags, stack: ExitStack
) -> Callable[[str], Source]:
    """Return what makes a source of a path. A cluster stays connected for as long as the stack lasts."""
    keywords = {"target": target_of(flags.target or "last"), **reading.keywords()}
    if flags.cluster is None:
        return functools.partial(Source, **keywords)
    if flags.load is None and not model.trains_in_partitions:
        raise OptionError(
            f"{model.title()} cannot train on a cluster: leave out -cluster, or choose a logistic learner"
        )
    from wekalike.cluster.connection import connect

    return functools.partial(_SourceOnWorkers, stack.enter_context(connect(flags.cluster)), **keywords)


class _SourceOnWorkers(Source):
    """A file or glob that the workers of a cluster read and keep."""

    def __init__(self, client: Any, path: str, **keywords: Any):
        super().__init__(path, **keywords)
        self._client = client

    def _read(self, target: Target, like: Header | None) -> Data:
        from wekalike.cluster.reading import read

        return read(self.path, self._client, target=target, like=like, **self.options.option_values())


def _help(classifier: Classifier, argv: list[str]) -> str:
    """Return the help. A wrapper first takes the classifier after -W, so that its options are listed too."""
    if "-W" in argv[:-1] and "-W" in classifier.getOptions():
        classifier.setOptions(["-W", argv[argv.index("-W") + 1]])
    return (
        f"Usage: wekalike {help.command_name(classifier)} -t FILE [options]\n\n"
        f"{help.describe(classifier)}\n\n"
        f"Training, testing and output:\n\n{help.flags(ClassifierFlags())}\n\n"
        f"Reading files:\n\n{help.flags(ReadingFlags())}"
    )


def _loaded(path: str, named: Classifier) -> Classifier:
    model = trained_model(path, [type(named)])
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
