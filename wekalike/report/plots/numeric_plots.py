"""Pictures of an `Evaluation` of a numeric class. Each draws on ``ax``, or on a new figure."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from wekalike.evaluation.evaluation import Evaluation
from wekalike.java.calendar import DAY
from wekalike.report.plots.drawing import axes_or_new, colour
from wekalike.runtime.arrays import Floats
from wekalike.runtime.colours import GREY
from wekalike.runtime.errors import CapabilityError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# More dots than this are drawn as one image, which keeps a page or a PDF small.
_MOST_SEPARATE_DOTS = 1000


def plot_predictions(evaluation: Evaluation, ax: Axes | None = None) -> Axes:
    """Draw each row's predicted value against its actual one.

    ``evaluation`` must be of a numeric class. It draws on the matplotlib axes ``ax``, or on a new figure,
    and returns the axes.
    """
    actual, predicted, _ = _answered(evaluation)
    name = evaluation.header.class_attribute.name()
    ax = axes_or_new(ax, "Predicted against actual", f"Actual {name}", f"Predicted {name}")
    ends = _on_axis(
        evaluation, np.array([min(actual.min(), predicted.min()), max(actual.max(), predicted.max())])
    )
    ax.plot(ends, ends, color=GREY, linewidth=0.8, linestyle=":")
    return _dots(ax, _on_axis(evaluation, actual), _on_axis(evaluation, predicted))


def plot_residuals(evaluation: Evaluation, ax: Axes | None = None) -> Axes:
    """Draw each row's residual, which is its actual value less its prediction, against the prediction.

    ``evaluation`` and ``ax`` are as for `plot_predictions`.
    """
    actual, predicted, _ = _answered(evaluation)
    (unit, in_units), name = error_unit(evaluation), evaluation.header.class_attribute.name()
    ax = axes_or_new(ax, "Residuals", f"Predicted {name}", f"Actual − predicted{in_units}")
    ax.axhline(0, color=GREY, linewidth=0.8, linestyle=":")
    return _dots(ax, _on_axis(evaluation, predicted), (actual - predicted) / unit)


def plot_residual_histogram(evaluation: Evaluation, ax: Axes | None = None) -> Axes:
    """Draw how many rows, by weight, have residuals of each size.

    ``evaluation`` and ``ax`` are as for `plot_predictions`.
    """
    actual, predicted, weights = _answered(evaluation)
    unit, in_units = error_unit(evaluation)
    ax = axes_or_new(ax, "Sizes of the residuals", f"Actual − predicted{in_units}", "Rows")
    residuals = (actual - predicted) / unit
    # The bins are symmetric about 0, so that a lopsided error shows.
    reach, bins = float(abs(residuals).max()) or 1, 2 * min(int(np.sqrt(len(residuals))), 30) + 1
    ax.hist(residuals, bins, range=(-reach, reach), weights=weights, color=colour(0))
    ax.axvline(0, color=GREY, linewidth=0.8, linestyle=":")
    ax.locator_params(axis="x", nbins=5)
    return ax


def error_unit(evaluation: Evaluation) -> tuple[float, str]:
    """Return what to divide errors by, and the words that say so: a date's errors are shown in days."""
    return (DAY, ", in days") if evaluation.header.class_attribute.isDate() else (1, "")


def _answered(evaluation: Evaluation) -> tuple[Floats, Floats, Floats]:
    """Return the actual values, predictions and weights of the rows that have all three."""
    target = evaluation.header.class_attribute
    if target.isNominal():
        raise CapabilityError(
            f"this plot needs a numeric class, and {target.name()!r} has labels. Try plot_confusion."
        )
    parts = [[batch.actual, batch.predicted, batch.weights] for batch in evaluation.batches]
    table = np.hstack([np.empty((3, 0)), *parts])
    actual, predicted, weights = table[:, np.isfinite(table).all(axis=0) & (table[2] > 0)]
    if not len(actual):
        raise CapabilityError("there is nothing to plot: no row has both a class and a prediction")
    return actual, predicted, weights


def _on_axis(evaluation: Evaluation, values: Floats) -> Any:
    return values.round().astype("datetime64[ms]") if evaluation.header.class_attribute.isDate() else values


def _dots(ax: Axes, x: Any, y: Any) -> Axes:
    """Draw dots that get smaller and fainter as they get more, so that a crowd keeps its shape."""
    crowd = np.sqrt(max(len(x) / 200, 1))
    size, opacity = max(14 / crowd, 2), max(0.65 / np.sqrt(crowd), 0.15)
    ax.scatter(x, y, size, colour(0), alpha=opacity, linewidths=0, rasterized=len(x) > _MOST_SEPARATE_DOTS)
    if x.dtype.kind == "M":
        ax.tick_params(axis="x", labelrotation=45)
    else:
        ax.locator_params(nbins=4)
        ax.ticklabel_format(scilimits=(-5, 8), useOffset=False)
    return ax
