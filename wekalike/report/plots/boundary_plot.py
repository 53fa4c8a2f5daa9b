"""The decision boundary of any classifier, over two numeric attributes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.data.header import Column, Header
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.data.statistics.summary import summarize
from wekalike.data.storage import Dense
from wekalike.report.plots.drawing import axes_or_new, colour, legend, marker, plain
from wekalike.report.plots.evaluation_plots import MOST_LABELS
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError, OptionError, import_extra
from wekalike.runtime.parallel.threads import row_blocks

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DOTS = 800
_MOST_CANDIDATES = 2000
_GRID_CELLS = 30_000_000


def boundary_columns(header: Header, attributes: Sequence[Column]) -> list[int]:
    """Return the positions of two numeric attributes, or say why these will not do."""
    chosen = [header.position(column) for column in attributes]
    if len(chosen) != 2 or chosen[0] == chosen[1] or not np.isin(chosen, header.inputs("numeric")).all():
        names = ", ".join(repr(header.names[at]) for at in chosen)
        raise OptionError(f"a decision boundary needs two different numeric attributes, not {names}")
    return chosen


def most_separating_columns(data: Instances) -> list[int]:
    """Return up to two numeric attributes: those whose variance the class explains best."""
    data = _sample(data.labelled(), 5000)
    classes, strengths = data.class_values().astype(np.intp), {}
    candidates = data.header.inputs("numeric")[:_MOST_CANDIDATES]
    for column, cells in zip(candidates.tolist(), data.store.columns(candidates), strict=True):
        known = np.isfinite(cells)
        if known.any() and np.ptp(cells[known]) > 0:
            centred = cells[known] - cells[known].mean()
            sums, counts = np.bincount(classes[known], centred), np.bincount(classes[known])
            explained = (sums**2 / np.maximum(counts, 1)).sum() / (centred @ centred)
            # A column that is mostly missing would separate its few rows well, and show next to none.
            strengths[column] = explained * known.mean()
    return sorted(strengths, key=lambda column: -strengths[column])[:2]


def plot_boundary(
    model: Classifier, data: Instances, attributes: Sequence[Column] | None = None, ax: Axes | None = None
) -> Axes:
    """Colour the plane of two numeric ``attributes`` by the class that a trained ``model`` predicts.

    Some rows of ``data`` are drawn on top. Every other attribute is held at its mean or mode. By default the
    two are those that best tell the classes apart.

    It draws on the matplotlib axes ``ax``, or on a new figure, and returns the axes.
    """
    # Positions count the given data's columns, of which the model may have left some out.
    names = [data.header.names[data.header.position(column)] for column in attributes or ()]
    data = match(data, model.trained_header())
    chosen: Sequence[Column] = most_separating_columns(data) if attributes is None else names
    if not data.classAttribute().isNominal() or (attributes is None and len(chosen) < 2):
        raise CapabilityError(
            "a decision boundary needs a nominal class, and two numeric attributes that vary"
        )
    x, y = boundary_columns(data.header, chosen)
    ax = axes_or_new(ax, "Decision boundary", data.header.names[x], data.header.names[y])
    extent = (*_span(data.store.column(x)), *_span(data.store.column(y)))
    with trust.collecting():  # The grid's rows are made up, so doubts about them would only confuse.
        regions = _regions(model, data, x, y, extent)
    ax.imshow(
        regions,
        extent=extent,
        origin="lower",
        aspect="auto",
        interpolation="none",
    )
    shown, labels = _sample(data, _MOST_DOTS), data.classAttribute().labels
    classes, across, up = shown.class_values(), shown.store.column(x), shown.store.column(y)
    dots, names = [], []
    for label in np.unique(classes[~np.isnan(classes)]).astype(int).tolist():
        look: dict[str, Any] = {"color": colour(label), "marker": marker(label), "mec": "white", "mew": 0.4}
        dots += ax.plot(across[classes == label], up[classes == label], linestyle="", markersize=4, **look)
        names.append(plain(labels[label], 24))
    legend(ax, dots[:MOST_LABELS], names[:MOST_LABELS], "best")
    return ax


def _sample(data: Instances, most: int) -> Instances:
    return (
        data
        if len(data) <= most
        else data.take(np.random.default_rng(1).choice(len(data), most, replace=False))
    )


def _span(cells: Floats) -> tuple[float, float]:
    known = cells[np.isfinite(cells)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    margin = (high - low) / 25 or max(1.0, abs(low) / 25)
    return low - margin, high + margin


def _regions(model: Classifier, data: Instances, x: int, y: int, extent: tuple[float, ...]) -> Floats:
    """Return an image of the predictions, in which a surer one has a stronger colour."""
    side = int(np.clip(math.sqrt(_GRID_CELLS / (data.numAttributes() + data.numClasses())), 30, 200))
    steps = (np.arange(side) + 0.5) / side
    across, up = np.meshgrid(*(low + steps * (high - low) for low, high in (extent[:2], extent[2:])))
    usual = summarize(data).mean_or_mode().astype(float)
    usual[[data.classIndex(), *data.pools]] = math.nan
    predicted, confidence = np.empty(side**2, np.intp), np.empty((side**2, 1))
    # In blocks, because the whole grid times many attributes or labels would not fit in memory.
    for rows in row_blocks(side**2, len(usual) + data.numClasses(), 5_000_000):
        cells = np.tile(usual, (rows.stop - rows.start, 1))
        cells[:, x], cells[:, y] = across.ravel()[rows], up.ravel()[rows]
        grid = data.derive(store=Dense(cells), weights=np.ones(len(cells)))
        distributions = model.distributionsForInstances(grid)
        predicted[rows] = np.nan_to_num(model.decide(distributions), nan=-1)
        confidence[rows] = distributions.max(axis=1, keepdims=True)
    names = [*map(colour, range(data.numClasses())), "white"]
    inks = import_extra("matplotlib.colors", "plot").to_rgba_array(names)[predicted, :3]
    strength = 0.05 + 0.25 * confidence
    return (1 - strength * (1 - inks)).reshape(side, side, 3)  # type: ignore[no-any-return]
