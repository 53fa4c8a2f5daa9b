"""Attribute selection in one call, with its report, table and plot, and the means to repeat it."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from wekalike.base.tokens import joinOptions
from wekalike.evaluation.folds import with_fold_keys
from wekalike.report.plots.drawing import axes_or_new, colour, legend, plain
from wekalike.runtime import trust
from wekalike.runtime.colours import GREY
from wekalike.runtime.errors import CapabilityError
from wekalike.selection.attribute_selection import AttributeSelection
from wekalike.selection.evaluator import ASEvaluation
from wekalike.selection.search import ASSearch
from wekalike.selection.selecting import usual_search
from wekalike.workflow import recipe
from wekalike.workflow.source import DataInput, training_data

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_USUAL_COUNT = 20


def select_attributes(
    evaluator: ASEvaluation | str,
    data: DataInput,
    search: ASSearch | str | None = None,
    *,
    folds: int | None = None,
    seed: int = 1,
    group: str | None = None,
    time: str | None = None,
) -> SelectionResult:
    """Select attributes of ``data``, which is a path, a `workflow.Source`, `Instances` or a DataFrame.

    ``evaluator`` and ``search`` are objects, or texts such as ``"Ranker -N 5"``. The search is Ranker or
    BestFirst unless one is given. With ``folds``, the selection is repeated in each fold of a
    cross-validation that ``seed`` shuffles. ``group`` and ``time`` name columns that are no candidates, and
    that all folds respect.

    >>> result = select_attributes("CfsSubsetEval", "datasets/iris.arff", folds=3)
    >>> result.names
    ['petallength', 'petalwidth']
    >>> result.command()
    'wekalike CfsSubsetEval -i datasets/iris.arff -s BestFirst -x 3'
    """
    selection = AttributeSelection(evaluator=evaluator, seed=seed)
    selection.setEvaluator(selection.evaluator.makeCopy())
    if search is not None:
        selection.setSearch(search if isinstance(search, str) else search.makeCopy())
    if folds is not None:
        selection.xval, selection.folds = True, folds
    with trust.collecting() as raised:
        rows = with_fold_keys(training_data(data), group, time)
        selection.SelectAttributes(rows)  # type: ignore[arg-type]
    concerns = list(dict.fromkeys(raised))
    for concern in concerns:
        trust.warn(*concern)
    keys = {keyword: column for keyword, column in (("group", group), ("time", time)) if column is not None}
    return SelectionResult(selection, concerns, data, keys)


@dataclass(frozen=True, repr=False)
class SelectionResult:
    """What `select_attributes` found. ``selection`` has Weka's methods, and ``concerns`` the warnings."""

    selection: AttributeSelection
    concerns: list[trust.Concern]
    _data: DataInput
    _key_columns: dict[str, str]

    @property
    def names(self) -> list[str]:
        """The names of the selected attributes."""
        return self.selection.names

    def report(self) -> str:
        """Return the report that the command prints, in Weka's layout."""
        return self.selection.toResultsString()

    def to_pandas(self) -> pd.DataFrame:
        """Return a row for each input, as `AttributeSelection.to_pandas` does."""
        return self.selection.to_pandas()

    def plot(self, count: int = _USUAL_COUNT, ax: Axes | None = None) -> Axes:
        """Draw the result, as `plot_selection` does."""
        return plot_selection(self.selection, count, ax)

    def command(self) -> str:
        """Return the shell command that repeats this selection. The data must have been a file."""
        selection, source = self.selection, recipe.source_of(self._data)
        name, *options = recipe.short_spec(selection.evaluator)
        flags = ["-i", source.path, *recipe.class_flag(selection.header)]
        flags += ["-s", joinOptions(recipe.short_spec(selection.search))]
        flags += ["-x", str(selection.folds)] * selection.xval
        flags += ["-n", str(selection.seed)] * (selection.seed != 1)
        for keyword, column in self._key_columns.items():
            flags += [f"-{keyword}", column]
        # The evaluator's options come last, since everything after a "--" among them is its classifier's.
        return shlex.join(["wekalike", name, *flags, *source.options.getOptions(), *options])

    def python(self) -> str:
        """Return a program that repeats this selection and prints its report. It too needs a file."""
        selection = self.selection
        evaluator, search = (
            joinOptions(recipe.short_spec(each)) for each in (selection.evaluator, selection.search)
        )
        data = recipe.training_source_code(self._data, selection.header)
        arguments = [repr(evaluator), data, *[repr(search)] * (search != usual_search(selection.evaluator))]
        arguments += [f"folds={selection.folds}"] * selection.xval
        arguments += [f"seed={selection.seed}"] * (selection.seed != 1)
        arguments += [f"{keyword}={column!r}" for keyword, column in self._key_columns.items()]
        listed = "".join(f"    {argument},\n" for argument in arguments)
        names = "select_attributes, workflow" if data.startswith("workflow.") else "select_attributes"
        call = f"result = select_attributes(\n{listed})"
        return f"from wekalike import {names}\n\n{call}\nprint(result.report())\n"

    def __str__(self) -> str:
        return self.report()

    def __repr__(self) -> str:
        return f"<SelectionResult of {self.selection.evaluator.title()}: {len(self.names)} selected>"


def plot_selection(selection: AttributeSelection, count: int = _USUAL_COUNT, ax: Axes | None = None) -> Axes:
    """Draw a bar for each of the first ``count`` attributes, in colour if it was selected.

    A ranking shows the merits, with their means and deviations in any folds. A subset shows in how many
    folds each attribute was selected or, without folds, the merit that the subset loses without it or would
    gain with it.

    ``selection`` is a finished attribute selection. It draws on the matplotlib axes ``ax``, or on a new
    figure, and returns the axes.
    """
    table, title = selection.to_pandas(), selection.evaluator.title()
    if "merit" in table:
        table, column = table[table["merit"].notna()], "merit"
        axis = (
            "merit"
            if usual_search(selection.evaluator) == "Ranker"
            else "merit of the subset after this step"
        )
    elif "folds_selected" in table:
        column, axis = "folds_selected", "folds in which it was selected"
    else:
        table["contribution"] = selection.contributions()[table["number"] - 1]
        column, axis = "contribution", "the subset's merit with it, less that without"
    if column != "merit":
        table = table.sort_values(["selected", column], ascending=False, kind="stable")
    if not len(table):
        raise CapabilityError("there is no attribute to plot")
    shown = table.head(count)
    ax = axes_or_new(
        ax, title if len(shown) == len(table) else f"{title}: {len(shown)} of {len(table):,}", axis
    )
    places, is_selected, values = (
        np.arange(len(shown)),
        shown["selected"].to_numpy(),
        shown[column].to_numpy(),
    )
    drawn: dict[str, object] = {}
    for name, rows, fill in (("selected", is_selected, colour(0)), ("not selected", ~is_selected, "#c3cad2")):
        if rows.any():
            drawn[name] = ax.barh(places[rows], values[rows], color=fill)
    if "mean_merit" in shown:
        drawn["in folds: mean ± SD"] = ax.errorbar(
            shown["mean_merit"], places, xerr=shown["merit_deviation"], fmt="o", color=colour(6), markersize=3
        )
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.locator_params(axis="x", integer=column == "folds_selected")
    ax.set_yticks(places, [plain(name, 40) for name in shown["attribute"]], fontsize="small")
    ax.set_ylim(len(shown) - 0.4, -0.6)
    if len(drawn) > 1:
        legend(ax, list(drawn.values()), list(drawn))
    return ax
