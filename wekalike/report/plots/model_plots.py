"""Pictures of a model's exhibits. Each function draws on ``ax``, or on a new figure, and returns the axes."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING

import numpy as np

from wekalike.base import exhibits
from wekalike.base.classifier import Classifier
from wekalike.base.exhibits import BarChart, Chart, Drawing, IntervalChart, LineChart, TreeDiagram
from wekalike.data.instances import Instances
from wekalike.data.statistics.summary import summarize
from wekalike.evaluation.importance import importance_chart
from wekalike.report.plots.drawing import axes_or_new, colour, legend, plain
from wekalike.report.plots.tree_plot import draw_tree
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.colours import GREY
from wekalike.runtime.errors import CapabilityError
from wekalike.runtime.text import listing

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

# How many bars or intervals a plot shows, unless it is told another number.
USUAL_COUNT = 15


def plot_exhibit(
    model: Classifier,
    title: str,
    data: Instances | None = None,
    count: int = USUAL_COUNT,
    ax: Axes | None = None,
) -> Axes:
    """Draw the chart that a trained model offers under this ``title``.

    Of bars and intervals, the ``count`` largest are drawn. With ``data``, the effect of a numeric attribute
    is drawn per standard deviation.

    It draws on the matplotlib axes ``ax``, or on a new figure, and returns the axes.
    """
    model.trained_header()
    charts = {exhibit.title: exhibit for exhibit in model.exhibits() if isinstance(exhibit, Chart)}
    if title not in charts:
        offered = f"It has {listing(list(charts))}." if charts else "It has none of its own."
        if title in (exhibits.COEFFICIENTS, exhibits.TRAINING_LOSS):
            offered += " The logistic learners have this one."
        raise CapabilityError(f"{model.title()} has no plot {title!r}. {offered}")
    return draw_chart(comparable(charts[title], model, data), count, ax)


def plot_loss(model: Classifier, ax: Axes | None = None) -> Axes:
    """Draw a trained model's objective after each update, and where and why it stopped.

    It draws on the matplotlib axes ``ax``, or on a new figure, and returns the axes.
    """
    return plot_exhibit(model, exhibits.TRAINING_LOSS, ax=ax)


def plot_coefficients(
    model: Classifier, data: Instances | None = None, count: int = USUAL_COUNT, ax: Axes | None = None
) -> Axes:
    """Draw a trained model's ``count`` strongest coefficients, with 95% intervals unless those are withheld.

    With ``data``, a numeric attribute's is drawn per standard deviation, so that they can be compared.

    It draws on the matplotlib axes ``ax``, or on a new figure, and returns the axes.
    """
    return plot_exhibit(model, exhibits.COEFFICIENTS, data, count, ax)


def plot_importance(table: pd.DataFrame, count: int = USUAL_COUNT, ax: Axes | None = None) -> Axes:
    """Draw the ``count`` most important attributes in a ``table`` from `wekalike.permutation_importance`.

    Each line spans one standard deviation of the shuffles on either side of their mean.

    It draws on the matplotlib axes ``ax``, or on a new figure, and returns the axes.
    """
    if not {"attribute", "importance", "std"} <= set(getattr(table, "columns", ())):
        raise CapabilityError("plot_importance draws the DataFrame that permutation_importance returns")
    top = table.nlargest(count, "importance")
    means, deviations = top["importance"].to_numpy(), top["std"].to_numpy()
    chart = importance_chart(
        list(top["attribute"]), means, deviations, table.attrs.get("metric", "the metric")
    )
    return draw_chart(chart, count, ax)


def comparable(chart: Chart, model: Classifier, data: Instances | None) -> Chart:
    """Return the chart with each effect of a numeric attribute given per standard deviation in ``data``."""
    if not isinstance(chart, IntervalChart) or not chart.per_unit_of or data is None:
        return chart
    if any(scheme.role == "filter" for scheme in model.family()):
        return chart  # A filter may have changed an attribute's unit and kept its name.
    spreads = summarize(data).sample_deviation()
    deviations = {data.header.names[at]: spreads[at] for at in data.header.inputs("numeric").tolist()}
    names, units = list(chart.names), np.ones(len(chart.names))
    for at, name in enumerate(chart.names):
        deviation = deviations.get(chart.per_unit_of.get(name, ""), 0)
        if 0 < deviation < np.inf:
            names[at], units[at] = f"{name} (per SD)", deviation
    return dataclasses.replace(
        chart,
        names=names,
        values=units * chart.values,
        lower=units * chart.lower,
        upper=units * chart.upper,
        per_unit_of=None,
    )


def draw_chart(chart: Chart, count: int = USUAL_COUNT, ax: Axes | None = None) -> Axes:
    """Draw any kind of chart, with at most ``count`` bars or intervals."""
    if isinstance(chart, TreeDiagram):
        return draw_tree(chart, ax)
    ax = axes_or_new(ax, chart.title)
    match chart:
        case BarChart():
            _draw_bars(ax, chart, count)
        case IntervalChart():
            _draw_intervals(ax, chart, count)
        case LineChart():
            _draw_line(ax, chart)
        case Drawing():
            chart.draw(ax)
    return ax


def _draw_bars(ax: Axes, chart: BarChart, count: int) -> None:
    values = np.asarray(chart.values, dtype=float)
    shown = _strongest(values, abs(values), count)
    ax.barh(range(len(shown)), values[shown], color=colour(0))
    _label_rows(ax, chart, shown)


def _draw_intervals(ax: Axes, chart: IntervalChart, count: int) -> None:
    values, lower, upper = np.array([chart.values, chart.lower, chart.upper], dtype=float)
    # A wide interval takes away from an effect, so that one which may be noise does not come first.
    margins = np.nan_to_num((upper - lower) / 2)
    shown = _strongest(values, abs(values) - margins, count)
    ax.hlines(range(len(shown)), lower[shown], upper[shown], colour(0))
    ax.scatter(values[shown], range(len(shown)), 24, colour(0), zorder=3)
    ax.grid(axis="y", alpha=0.2)
    _label_rows(ax, chart, shown)


def _strongest(values: Floats, strengths: Floats, count: int) -> Ints:
    """Return the positions of the ``count`` greatest strengths, in rising order of their values."""
    chosen = np.argsort(-strengths, kind="stable")[:count]
    return chosen[np.argsort(values[chosen], kind="stable")]


def _label_rows(ax: Axes, chart: BarChart | IntervalChart, shown: Ints) -> None:
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.set_yticks(range(len(shown)), [plain(chart.names[at], 56) for at in shown], fontsize="small")
    ax.set_xlabel(plain(chart.axis, 50))


def _draw_line(ax: Axes, chart: LineChart) -> None:
    x, y = np.asarray(chart.x), np.asarray(chart.y)
    ax.set(xlabel=plain(chart.x_axis, 50), ylabel=plain(chart.y_axis, 40))
    ax.plot(x, y, color=colour(0), marker="." if len(x) < 60 else "")
    if x.dtype.kind == "i":
        ax.locator_params(axis="x", integer=True)
    if chart.end_note:
        end = ax.plot(x[-1:], y[-1:], "o", color=colour(1))
        legend(ax, end, [plain(chart.end_note, 50)], "upper right")
