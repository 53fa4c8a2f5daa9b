"""``wekalike experiment``: from data sets to a table."""

import functools

from wekalike.base.classifier import Classifier
from wekalike.base.options import Option, OptionHandler, parse_flags
from wekalike.base.scheme import SchemeListOption
from wekalike.cli import help
from wekalike.cli.commands.compare import CompareFlags, files_in_results
from wekalike.cli.files import RequestedFile, check_files
from wekalike.cli.reading import ReadingFlags
from wekalike.evaluation.figures.metrics import find_metric
from wekalike.experiment.experiment import Experiment
from wekalike.experiment.inputs import DataFile
from wekalike.experiment.results import columns
from wekalike.experiment.results.labels import choose_schemes
from wekalike.experiment.splits import ExperimentSettings
from wekalike.experiment.work import Backend, OnThisMachine
from wekalike.report.comparison import listed
from wekalike.runtime.errors import OptionError, WekalikeError

_DEFAULT_FOLDER = "results"


class ExperimentFlags(OptionHandler):
    """Usage: wekalike experiment FILE... -W SCHEME [-W SCHEME]... [options]
           wekalike experiment PLAN.toml [options]

    Tests every scheme on every data set, on shared folds, and compares them. Each fold is stored as it
    finishes, so the same command goes on after an interruption. The exit status is 1 if any fold failed.
    """

    schemes = SchemeListOption[Classifier](
        "-W", 'A classifier and its options: "Logistic -R 1".', role="classifier"
    )
    target = Option(
        "last", "-c", "The class of each FILE: a name, a position from 1, first or last.", metavar="COLUMN"
    )
    out = Option[str | None](
        None, "-out", f"The results folder. Default: {_DEFAULT_FOLDER}.", metavar="FOLDER"
    )
    jobs = Option[int | None](
        None, "-jobs", "The number of processes. Default: one per core, where that pays.", kind=int, minimum=1
    )
    cluster = Option[str | None](
        None, "-cluster", "Run the folds on Dask: a scheduler's address, or local.", metavar="ADDRESS"
    )

    @classmethod
    def title(cls) -> str:
        """Return the name used in messages."""
        return "wekalike experiment"

    def backend(self) -> Backend:
        """Return the place where the folds run."""
        if self.cluster is None:
            return OnThisMachine(self.jobs)
        if self.jobs is not None:
            raise OptionError("-jobs counts processes on this machine, so it does not go with -cluster")
        from wekalike.cluster.experiments import OnCluster

        return OnCluster(self.cluster)


def run(argv: list[str]) -> int:
    """Run the command, and return its exit status."""
    flags, setting_flags, view, reading = (
        ExperimentFlags(),
        ExperimentSettings(),
        CompareFlags(),
        ReadingFlags(),
    )
    if help.asks_for_help(argv):
        groups = {"The folds": setting_flags, "The comparison": view, "Reading each FILE": reading}
        print(
            help.describe(flags), *(f"{name}:\n{help.flags(of)}" for name, of in groups.items()), sep="\n\n"
        )
        return 0
    files: list[str] = []
    parse_flags(argv, [setting_flags, view, reading, flags], files)
    backend = flags.backend()
    settings = {
        name: value
        for name, value in setting_flags.option_values().items()
        if setting_flags.declared[name].flag in argv
    }
    plans = [file for file in files if file.lower().endswith(".toml")]
    data = [
        DataFile(f, functools.partial(reading.read, target=flags.target)) for f in files if f not in plans
    ]
    schemes, out = [("", scheme) for scheme in flags.schemes], flags.out
    if len(plans) > 1:
        raise OptionError(f"name one plan file, not {len(plans)}")
    if plans:
        from wekalike.experiment.plan import read_plan

        plan = read_plan(plans[0])
        if not data and (flags.target != "last" or reading.option_values() != ReadingFlags().option_values()):
            raise OptionError("-c and the reading flags are for data files named here; a plan sets its own")
        data, schemes = plan.data + data, plan.schemes + schemes
        settings, out = plan.settings_with(settings), out or plan.out
    out = out or _DEFAULT_FOLDER
    check_files(
        view,
        *(scheme for _, scheme in schemes),
        reads=[*plans, *(file.path for file in data)],
        writes=[RequestedFile("-out", path) for path in files_in_results(out)],
        new_folder=out,
    )
    view.check()
    experiment = Experiment(data, schemes, **settings)  # type: ignore[arg-type]
    choose_schemes(experiment.labels, listed(view.schemes), view.baseline)
    for metric in listed(view.metric) or ():
        find_metric(metric, experiment.measures)

    try:
        results = experiment.results(out, backend)
    except KeyboardInterrupt as interruption:
        interruption.add_note(f"The finished folds are in {out}. The same command goes on from there.")
        raise
    view.show(results)
    # The folds of schemes that are not shown count too.
    if failures := list(filter(None, results.texts(columns.SUMMARY))):
        raise WekalikeError(
            f"{len(failures)} of {len(results.table)} folds failed, each with its "
            f"reason in the results' Summary column. The first: {failures[0].removeprefix(columns.FAILED)}"
        )
    return 0
