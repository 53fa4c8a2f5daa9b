"""``wekalike EVALUATOR -i FILE``: select attributes, and print Weka's report."""

from __future__ import annotations

import os

from wekalike.base.options import Option, OptionHandler, parse_flags
from wekalike.base.scheme import from_spec
from wekalike.cli import help
from wekalike.cli.files import InputFile, OutputFile, check_files
from wekalike.cli.reading import ReadingFlags
from wekalike.evaluation.folds import with_fold_keys
from wekalike.evaluation.folds.options import GROUP, TIME
from wekalike.runtime.errors import OptionError, import_extra
from wekalike.runtime.files import replacing
from wekalike.selection.attribute_selection import AttributeSelection
from wekalike.selection.evaluator import ASEvaluation, AttributeEvaluator
from wekalike.selection.options import FOLDS, SEED
from wekalike.selection.search import ASSearch
from wekalike.selection.selecting import check_pair, usual_search

_PICTURE_FORMATS = ("png", "svg", "pdf")
_MOST_BARS = 40


class SelectionFlags(OptionHandler):
    """What to select from, and how."""

    input = InputFile[str | None](None, "-i", "The data; - is standard input.")
    target = Option("last", "-c", "The class: a name, a number from 1, first or last.", metavar="COLUMN")
    search = Option[str | None](
        None,
        "-s",
        "The search and its options, in quotes. Default: Ranker, or BestFirst for a subset evaluator.",
        metavar="SEARCH",
    )
    folds, seed, group, time = FOLDS, SEED, GROUP, TIME
    plot = OutputFile[str | None](None, "-plot", "Draw the result in a .png, .svg or .pdf file.")

    @classmethod
    def title(cls) -> str:
        """Return the name used in messages."""
        return "the command line"


def run(scheme: ASEvaluation | ASSearch, argv: list[str]) -> int:
    """Run an evaluator's command line. A search has only its help."""
    flags, reading = SelectionFlags(), ReadingFlags()
    if isinstance(scheme, ASSearch):
        return _explain_search(scheme, argv)
    if help.asks_for_help(argv):
        search = from_spec(usual_search(scheme))
        print(
            f'Usage: wekalike {help.command_name(scheme)} -i FILE [-s "SEARCH options"] [options]\n\n'
            f"{help.describe(scheme)}\n\nData and search:\n\n{help.flags(flags)}\n\n"
            f"Options of {search.title()}, which go inside the quotes of -s:\n\n{help.flags(search)}\n\n"
            f"Reading files:\n\n{help.flags(reading)}"
        )
        return 0
    parse_flags(argv, [flags, reading, scheme])
    if flags.input is None:
        raise OptionError("there is no data: give -i FILE. -h lists the options.")
    selection = AttributeSelection(
        evaluator=scheme, search=flags.search or usual_search(scheme), seed=flags.seed
    )
    check_pair(scheme, selection.search)
    if flags.folds is not None:
        selection.xval, selection.folds = True, flags.folds
    picture_format = None if flags.plot is None else _picture_format(flags.plot)
    check_files(flags, scheme, selection.search)
    selection.SelectAttributes(
        with_fold_keys(reading.read(flags.input, flags.target), flags.group, flags.time)
    )
    print(selection.toResultsString())
    if flags.plot is not None:
        from matplotlib.figure import Figure

        from wekalike.report.selection import plot_selection

        bars = min(len(selection.header.inputs()), _MOST_BARS)
        figure = Figure((7, 1.5 + 0.2 * max(bars, 8)), dpi=150, layout="constrained")
        plot_selection(selection, _MOST_BARS, figure.add_subplot())
        with replacing(flags.plot) as stream:
            figure.savefig(stream, format=picture_format)
    return 0


def _picture_format(path: str) -> str:
    """Return the format that a file's name asks for, or raise if it could not be drawn."""
    ending = os.path.splitext(path)[1].lower().removeprefix(".")
    if ending not in _PICTURE_FORMATS:
        raise OptionError(f"-plot needs a name that ends in .png, .svg or .pdf, not {path!r}")
    import_extra("matplotlib", "plot")
    return ending


def _explain_search(search: ASSearch, argv: list[str]) -> int:
    evaluator = "InfoGainAttributeEval" if search.evaluator_class is AttributeEvaluator else "CfsSubsetEval"
    usage = f'wekalike {evaluator} -i FILE -s "{help.command_name(search)} [options]"'
    if not help.asks_for_help(argv):
        raise OptionError(f"{search.title()} is a search, which needs an evaluator, as in: {usage}")
    print(f"Usage: {usage}\n\n{help.describe(search)}")
    return 0
