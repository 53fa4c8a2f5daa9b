"""``wekalike compare``: significance tests on an experiment's results."""

import os

from wekalike.base.options import Option, OptionHandler
from wekalike.cli import help
from wekalike.cli.files import OutputFile, check_files
from wekalike.experiment import store
from wekalike.experiment.results import table
from wekalike.experiment.results.combining import combined
from wekalike.experiment.results.table import Results
from wekalike.report.comparison import Comparison, compare
from wekalike.runtime.errors import OptionError

_VIEWS = {
    "text": Comparison.to_text,
    "csv": Comparison.to_csv,
    "markdown": Comparison.to_markdown,
    "latex": Comparison.to_latex,
}


class CompareFlags(OptionHandler):
    """Usage: wekalike compare RESULTS... [options]

    Tests each scheme against a baseline on each data set, and all against each other across the data
    sets. RESULTS is an experiment's folder, or a result file in ARFF or CSV: ours or Weka's. Several
    are joined, provided that they have the same folds.
    """

    metric = Option[str | None](
        None,
        "-metric",
        "The result column to compare, or several with commas between. Default: Percent_correct, or the RMSE "
        "of a numeric class.",
        metavar="NAMES",
    )
    schemes = Option[str | None](
        None, "-schemes", "Show only these, in this order: names or numbers, such as 3,1,J48.", metavar="LIST"
    )
    baseline = Option("1", "-baseline", "The scheme to test against: its name or number.", metavar="SCHEME")
    significance = Option(0.05, "-significance", "The level of the tests.", above=0, below=1)
    decimals = Option[int | None](
        None,
        "-decimals",
        "Decimal places in the table: 2, or more for small errors.",
        kind=int,
        minimum=0,
        maximum=20,
    )
    no_deviations = Option(False, "-no-deviations", "Leave out the standard deviations.")
    no_folds = Option(False, "-no-folds", "Leave out the column that counts the folds.")
    format = Option("text", "-format", "How to print the tables.", choices=tuple(_VIEWS), metavar="NAME")
    html = OutputFile[str | None](None, "-html", "Also write the tables and plots to one page.")

    @classmethod
    def title(cls) -> str:
        """Return the name used in messages."""
        return "wekalike compare"

    def check(self) -> None:
        """Refuse now what would fail after the work is done."""
        if self.html is not None:
            from wekalike.report.pages import check_page

            check_page(self.html)

    def show(self, results: Results) -> Comparison:
        """Print the comparison, and write its page."""
        comparison = compare(
            results,
            self.metric,
            self.baseline,
            significance=self.significance,
            decimals=self.decimals,
            schemes=self.schemes,
            deviations=not self.no_deviations,
            folds=not self.no_folds,
        )
        print(_VIEWS[self.format](comparison), end="")
        if self.html is not None:
            from wekalike.report.pages import write_experiment_page

            write_experiment_page(self.html, comparison)
        return comparison


def files_in_results(folder: str) -> list[str]:
    """Return the paths of the files that an experiment keeps in its results folder."""
    tables = [table.ARFF_FILE, table.CSV_FILE, table.MANIFEST_FILE, table.UNFINISHED_FILE]
    database = [store.FILE_NAME + ending for ending in ("", "-wal", "-shm")]
    return [os.path.join(folder, name) for name in (*tables, *database)]


def run(argv: list[str]) -> int:
    """Run the command, and return its exit status."""
    flags = CompareFlags()
    if (places := help.operands_or_help(flags, argv)) is None:
        return 0
    if not places:
        raise OptionError("name a results folder or file, as in: wekalike compare results/")
    reads = [
        path for place in places for path in (files_in_results(place) if os.path.isdir(place) else [place])
    ]
    check_files(flags, reads=reads)
    flags.check()
    flags.show(combined(places))
    return 0
