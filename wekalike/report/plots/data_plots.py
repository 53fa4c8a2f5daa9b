"""Pictures of a data set. Each draws on ``ax``, or on a new figure, and returns the axes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from wekalike.data.header import Column
from wekalike.data.instances import Instances
from wekalike.java.calendar import DAY
from wekalike.report.data_profile import MOST_BARS, Histogram, can_draw, class_groups, histogram, sample_rows
from wekalike.report.plots.drawing import axes_or_new, colour, plain
from wekalike.runtime.arrays import Floats
from wekalike.runtime.colours import SAFE_COLOURS
from wekalike.runtime.errors import CapabilityError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_DOTS = 2000
# Only the colours that all can tell apart are used. Hatching and shapes tell the further classes apart.
_HATCHES, _MARKERS = ("", "////", "...."), "o^sDvP*"


def group_colour(group: int) -> str:
    """Return the colour of a class in the pictures of data."""
    return colour(group % len(SAFE_COLOURS))


def plot_histogram(data: Instances, attribute: Column, ax: Axes | None = None) -> Axes:
    """Draw how many rows have each label or range of ``attribute``, stacked by class.

    The rows are those of ``data``. It draws on the matplotlib axes ``ax``, or on a new figure, and returns
    the axes.
    """
    column = data.header.position(attribute)
    return draw_histogram(data, column, histogram(data, column), ax)


def draw_histogram(
    data: Instances, column: int, bars: Histogram, ax: Axes | None = None, with_legend: bool = True
) -> Axes:
    """As `plot_histogram`, for counts that are already made."""
    from matplotlib.collections import PolyCollection

    ax = axes_or_new(ax, data.header.names[column], y="Rows")
    if bars.edges is None:
        left, right = np.arange(len(bars.labels)) - 0.4, np.arange(len(bars.labels)) + 0.4
    else:
        edges = _on_axis(data, column, bars.edges)
        left, right = edges[:-1], edges[1:]
    tops = bars.counts.cumsum(axis=0)
    layers = []
    for group, (bottom, top) in enumerate(zip(tops - bars.counts, tops, strict=True)):
        corners = np.array([[left, bottom], [left, top], [right, top], [right, bottom]]).transpose(2, 0, 1)
        hatch = _HATCHES[group // len(SAFE_COLOURS) % len(_HATCHES)]
        # One collection for each class draws many times faster than a rectangle for each bar.
        layer = PolyCollection(
            list(corners[top > bottom]), fc=group_colour(group), ec="white", linewidth=0.5, hatch=hatch
        )
        layers.append(ax.add_collection(layer))
    ax.autoscale_view()
    ax.set_ylim(0, 1.05 * tops.max(initial=1))
    ax.locator_params(axis="y", integer=True, nbins=5)
    _mark_axis(ax, "x", data, column, bars.labels)
    if with_legend:
        _class_legend(ax, data, layers, bars.groups)
    return ax


def plot_scatter(data: Instances, x: Column, y: Column, ax: Axes | None = None) -> Axes:
    """Draw two attributes against each other, by class, for at most 2,000 rows drawn at random.

    Labels are jittered, so that equal rows do not hide each other.

    ``x`` and ``y`` are columns of ``data``. It draws on the matplotlib axes ``ax``, or on a new figure, and
    returns the axes.
    """
    columns = [data.header.position(x), data.header.position(y)]
    if unfit := [data.header.names[column] for column in columns if not can_draw(data, column)]:
        raise CapabilityError(f"{unfit[0]!r} has neither labels nor numbers to draw")
    rows, jitter = sample_rows(data, MOST_DOTS), np.random.default_rng(1)
    title = f"{len(data):,} rows" if rows is data else f"{len(rows):,} of {len(data):,} rows, drawn at random"
    ax = axes_or_new(ax, title, *(data.header.names[column] for column in columns))
    across, up = (
        _on_axis(data, column, rows.store.column(column))
        + jitter.uniform(-0.28, 0.28, len(rows)) * data.attribute(column).isNominal()
        for column in columns
    )
    names, codes = class_groups(rows)
    dots = []
    for group in range(len(names)):
        # The first colours each have a shape of their own, and later rounds of colours shift the shapes.
        shape = _MARKERS[(group + group // len(SAFE_COLOURS)) % len(_MARKERS)]
        style: dict[str, Any] = {"ms": 5 if len(rows) < 500 else 3.5, "mew": 0, "alpha": 0.75}
        dots += ax.plot(across[codes == group], up[codes == group], shape, color=group_colour(group), **style)
    for axis, column in zip("xy", columns, strict=True):
        _mark_axis(ax, axis, data, column, data.attribute(column).labels)
    _class_legend(ax, data, dots, names)
    return ax


def _on_axis(data: Instances, column: int, cells: Floats) -> Floats:
    """Return cells in matplotlib's units, in which dates count days from 1970."""
    return cells / DAY if data.attribute(column).isDate() else cells


def _mark_axis(ax: Axes, which: str, data: Instances, column: int, labels: Sequence[str]) -> None:
    from matplotlib import dates

    axis = ax.xaxis if which == "x" else ax.yaxis
    if data.attribute(column).isDate():
        locator = dates.AutoDateLocator(minticks=2, maxticks=6)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    elif 0 < len(labels) <= MOST_BARS:
        names = [plain(label, 22) for label in labels]
        inches = ax.bbox.width / ax.figure.dpi
        is_crowded = which == "x" and len(names) * max(map(len, names)) > 12 * inches
        slant: dict[str, Any] = (
            {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
        )
        axis.set_ticks(range(len(names)), names, fontsize="medium" if len(names) < 12 else "small", **slant)
    elif labels:
        axis.set_ticks([])


def _class_legend(ax: Axes, data: Instances, handles: Sequence[Any], names: Sequence[str]) -> None:
    if data.classIndex() >= 0 and handles:
        ax.legend(
            handles,
            [plain(name, 28) for name in names],
            title=plain(data.classAttribute().name(), 24),
            loc="upper left",
            bbox_to_anchor=(1, 1),
            fontsize="medium" if len(names) < 12 else "small",
            labelspacing=0.25,
            alignment="left",
            frameon=False,
        )
