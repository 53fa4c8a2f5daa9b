"""A small experiment: several classifiers on the open data, or on several files."""

from __future__ import annotations

import functools
import os
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from wekalike.base.classifier import Classifier
from wekalike.base.options import Option, OptionHandler
from wekalike.base.scheme import SchemeListOption
from wekalike.evaluation.figures.metrics import find_metric
from wekalike.experiment.splits import ExperimentSettings
from wekalike.explorer.state.dataset import DataSpec, DataState, Repeat
from wekalike.explorer.state.files import Files
from wekalike.explorer.state.runs import Findings, Run, RunList
from wekalike.explorer.state.settings import Settings, spec_text
from wekalike.explorer.state.tasks import Workers
from wekalike.runtime import progress, trust
from wekalike.runtime.errors import OptionError


class Contest(OptionHandler):
    """What an experiment compares, and by which measure."""

    classifiers = SchemeListOption[Classifier](
        "-W", "The others are tested against the first.", role="classifier"
    )
    metric = Option[str | None](
        None,
        "-metric",
        "What to compare. Default: Percent_correct, or the RMSE of a numeric class.",
        metavar="METRIC",
    )
    significance = Option(0.05, "-significance", "The level of the tests.", above=0, below=1)


class Experimenting:
    """The forms and the runs of the Experiment page. With no ``paths``, it runs on the open data."""

    def __init__(self, files: Files, workers: Workers, data: DataState):
        self._files, self._data = files, data
        self.paths: list[str] = []
        self.settings = Settings(ExperimentSettings())
        self.runs = RunList[Run](workers)

    @functools.cached_property
    def contest(self) -> Settings[Contest]:
        """The chosen classifiers."""
        return Settings(Contest(classifiers=["J48", "NaiveBayes"]))

    def add_file(self, path: str) -> None:
        """Add a file to those of the experiment."""
        self.paths = list(dict.fromkeys([*self.paths, self._files.checked(path)]))

    def start(self) -> Run:
        """Begin the experiment. On the open data, each classifier learns the filters in each fold."""
        contest, settings = self.contest.checked(), self.settings.checked()
        if not contest.classifiers:
            raise OptionError("add a classifier to the experiment")
        name = ", ".join(classifier.title() for classifier in contest.classifiers)
        # The tables would otherwise call every classifier behind filters FilteredClassifier.
        schemes = {spec_text(classifier): classifier for classifier in contest.classifiers}
        data: DataSpec | list[str]
        if self.paths:
            data = paths = [self._files.checked(path) for path in self.paths]
            words, code = paths, repr(paths)
        else:
            stage = self._data.required()
            data, paths = stage.spec, [self._files.checked(stage.spec.path)]
            words, code = [*paths, *data.flags(stage.unfiltered.header)], data.code()
            schemes = {label: data.behind_filters(classifier) for label, classifier in schemes.items()}
        given = {
            keyword: value
            for keyword, value in settings.option_values().items()
            if value != settings.declared[keyword].default
        }
        repeat = _repeat(words, code, schemes, contest, given)
        run = Run(name, ", ".join(map(os.path.basename, paths)))
        return self.runs.start(run, functools.partial(_experiment, data, schemes, contest, given, repeat))


def _repeat(
    data_words: Sequence[str],
    data_code: str,
    schemes: dict[str, Classifier],
    contest: Contest,
    settings: dict[str, Any],
) -> Repeat:
    specs = {label: spec_text(classifier) for label, classifier in schemes.items()}
    words = [
        "wekalike",
        "experiment",
        *data_words,
        *(word for spec in specs.values() for word in ("-W", spec)),
    ]
    for keyword, value in settings.items():
        words += ExperimentSettings.declared[keyword].tokens(value)
    words += ["-metric", contest.metric] if contest.metric else []
    words += ["-significance", str(contest.significance)]
    arguments = [data_code, repr(specs), *(f"{keyword}={value!r}" for keyword, value in settings.items())]
    listed = "".join(f"    {argument},\n" for argument in arguments)
    return Repeat(
        shlex.join(words),
        f"import wekalike\n\nexperiment = wekalike.Experiment(\n{listed})\nresults = experiment.run()\n"
        f"print(wekalike.compare(results, {contest.metric!r}, significance={contest.significance!r}))\n",
    )


def _experiment(
    data: DataSpec | list[str],
    schemes: dict[str, Classifier],
    contest: Contest,
    settings: dict[str, Any],
    repeat: Repeat,
) -> Iterator[Any]:
    from wekalike.experiment.experiment import Experiment
    from wekalike.report.comparison import compare
    from wekalike.report.pages import experiment_page

    with trust.collecting() as found:
        rows: Any = data.source().read() if isinstance(data, DataSpec) else data
        experiment = Experiment(rows, schemes, **settings)
        if contest.metric is not None:
            find_metric(contest.metric, experiment.measures)
        results = experiment.run()
        comparison = compare(results, contest.metric, significance=contest.significance)
    cautions = [*(concern.message for concern in found), *comparison.cautions()]
    yield Findings(comparison.to_text(), cautions, repeat, f"{len(results):,} folds")
    with progress.task("Drawing"):
        yield experiment_page(comparison)
