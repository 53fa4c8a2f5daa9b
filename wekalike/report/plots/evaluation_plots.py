"""Pictures of an `Evaluation`. Each draws on ``ax``, or on a new figure, and returns the axes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from wekalike.evaluation.evaluation import Evaluation
from wekalike.evaluation.figures.curves import Curve, ratio
from wekalike.evaluation.figures.statistics import Label, label_position
from wekalike.evaluation.figures.text import MAX_MATRIX_LABELS
from wekalike.java.numbers import fixed, trimmed
from wekalike.report.plots.drawing import axes_or_new, legend, line_style, plain
from wekalike.runtime.arrays import Floats
from wekalike.runtime.colours import GREY
from wekalike.runtime.errors import CapabilityError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Beyond this many labels, curves are drawn for the commonest, and the heat map has no text.
MOST_LABELS = 30
_MOST_POINTS = 1500


def plot_confusion(evaluation: Evaluation, ax: Axes | None = None) -> Axes:
    """Draw the confusion matrix, shading each cell by its share of the actual class.

    ``evaluation`` holds the predictions. It draws on the matplotlib axes ``ax``, or on a new figure, and
    returns the axes.
    """
    labels = _class_labels(evaluation)
    ax = axes_or_new(ax, "Confusion matrix", "Predicted", "Actual")
    if len(labels) > MAX_MATRIX_LABELS:
        return _plot_filled_cells(evaluation, ax)
    counts = evaluation.confusionMatrix()
    shares = np.nan_to_num(ratio(counts, counts.sum(axis=1, keepdims=True)))
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none", aspect="auto")
    ax.spines[:].set_visible(False)
    if len(labels) > MOST_LABELS:
        return ax
    names, size = [plain(label, 24) for label in labels], "medium" if len(labels) < 8 else "x-small"
    slant: dict[str, Any] = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        if len(names) * max(map(len, names)) > 30
        else {}
    )
    ax.set_xticks(range(len(names)), names, fontsize=size, **slant)
    ax.set_yticks(range(len(names)), names, fontsize=size)
    ax.tick_params(length=0)
    for row, column in np.argwhere((counts > 0) | (len(labels) < 8)).tolist():
        ink = "white" if shares[row, column] > 0.55 else "black"
        text = trimmed(counts[row, column], 2)
        ax.text(column, row, text, ha="center", va="center", color=ink, fontsize=size, in_layout=False)
    return ax


def _class_labels(evaluation: Evaluation) -> Sequence[str]:
    target = evaluation.header.class_attribute
    if not target.isNominal():
        raise CapabilityError(
            f"this plot needs a class with labels, and {target.name()!r} has none. Try plot_predictions."
        )
    return target.labels


def _plot_filled_cells(evaluation: Evaluation, ax: Axes) -> Axes:
    """Draw a dot for each cell that has rows, because a whole matrix grows with the square of the labels."""
    actual, predicted, weights = evaluation.confusions()
    shares = ratio(weights, np.bincount(actual, weights).astype(float)[actual])
    ax.scatter(predicted, actual, 4, shares, marker="s", cmap="Blues", vmin=-0.3, vmax=1, rasterized=True)
    count = evaluation.header.class_attribute.numValues()
    ax.set(xlim=(-0.5, count - 0.5), ylim=(count - 0.5, -0.5))
    return ax


def plot_roc(evaluation: Evaluation, labels: Sequence[Label] | None = None, ax: Axes | None = None) -> Axes:
    """Draw the ROC curve of each label against the rest, with its area.

    ``evaluation`` holds the predictions. ``labels`` chooses the class labels to draw; the default is all, or
    the 30 commonest. It draws on the matplotlib axes ``ax``, or on a new figure, and returns the axes.
    """
    ax = _unit_square(ax, "ROC", "False positive rate", "True positive rate")
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    return _curves(ax, evaluation, labels, evaluation.roc_curve, evaluation.areaUnderROC, "lower right")


def plot_precision_recall(
    evaluation: Evaluation, labels: Sequence[Label] | None = None, ax: Axes | None = None
) -> Axes:
    """Draw each label's precision against its recall, with the average precision.

    ``evaluation``, ``labels`` and ``ax`` are as for `plot_roc`.
    """
    ax = _unit_square(ax, "Precision and recall", "Recall", "Precision")

    def steps(label: int) -> Curve:
        """Each precision holds from the recall before it, as in the average."""
        recall, precision, thresholds = evaluation.precision_recall_curve(label)
        return Curve(np.append(0, recall.repeat(2))[:-1], precision.repeat(2), thresholds)

    return _curves(ax, evaluation, labels, steps, evaluation.areaUnderPRC, "lower left")


def plot_calibration(
    evaluation: Evaluation, labels: Sequence[Label] | None = None, bins: int = 10, ax: Axes | None = None
) -> Axes:
    """Draw how often each label was right against its predicted probability. Larger dots hold more rows.

    The rows are grouped into ``bins`` by probability. ``evaluation``, ``labels`` and ``ax`` are as for
    `plot_roc`.
    """
    ax = _unit_square(ax, "Calibration", "Predicted probability", "Observed share")
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    chosen, lines = _chosen(evaluation, labels), []
    for label in chosen:
        predicted, observed, weights = evaluation.calibration_curve(label, bins)
        style = line_style(label)
        lines += ax.plot(predicted, observed, linewidth=1.3 if len(chosen) < 8 else 0.6, **style)
        ax.scatter(
            predicted, observed, 3 + 90 * np.sqrt(weights / weights.sum()), style["color"], linewidths=0
        )
    names = evaluation.header.class_attribute.labels
    legend(ax, lines, [plain(names[label], 24) for label in chosen], "upper left")
    return ax


def plot_lift(evaluation: Evaluation, labels: Sequence[Label] | None = None, ax: Axes | None = None) -> Axes:
    """Draw how many times more common each label is among the rows ranked likeliest than among all rows.

    ``evaluation``, ``labels`` and ``ax`` are as for `plot_roc`.
    """
    ax = axes_or_new(ax, "Lift", "Share of the rows, likeliest first", "Lift")
    ax.axhline(1, color=GREY, linewidth=0.8, linestyle=":")
    chosen, lines = _chosen(evaluation, labels), []
    shares = np.linspace(0.02, 1, 50)  # Among the first few rows, the lift is mostly noise.
    for label in chosen:
        reached, lift, _ = evaluation.lift_curve(label)
        # Rows with the same probability are taken together, so the label's rows accrue evenly among them.
        found = np.interp(shares, np.append(0, reached), np.append(0, np.nan_to_num(lift * reached)))
        lines += ax.plot(shares, found / shares, linewidth=1.5, **line_style(label))
    ax.set(xlim=(0, 1), ylim=(0, None))
    names = evaluation.header.class_attribute.labels
    legend(ax, lines, [plain(names[label], 24) for label in chosen], "upper right")
    return ax


def _unit_square(ax: Axes | None, title: str, x: str, y: str) -> Axes:
    ax = axes_or_new(ax, title, x, y)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return ax


def _chosen(evaluation: Evaluation, labels: Sequence[Label] | None) -> list[int]:
    """Return the given labels' positions, or else those of the labels that have test rows."""
    _class_labels(evaluation)
    if labels is not None:
        listed = [labels] if isinstance(labels, str | int) else labels
        return [label_position(evaluation.header, label) for label in listed]
    confusions = evaluation.confusions()
    weights = np.bincount(confusions.actual, confusions.weights)
    commonest = np.argsort(-weights, kind="stable")[:MOST_LABELS].tolist()
    return sorted(label for label in commonest if weights[label] > 0)


def _curves(
    ax: Axes,
    evaluation: Evaluation,
    labels: Sequence[Label] | None,
    curve: Callable[[int], Curve],
    area: Callable[[int], float],
    place: str,
) -> Axes:
    lines, names = [], []
    for label in _chosen(evaluation, labels):
        lines += ax.plot(*_thinned(*curve(label)[:2]), linewidth=1.5, **line_style(label))
        names.append(
            f"{plain(evaluation.header.class_attribute.labels[label], 24)} ({fixed(area(label), 3)})"
        )
    legend(ax, lines, names, place)
    return ax


def _thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Keep the points on either side of each small step along a curve."""
    if len(x) <= _MOST_POINTS:
        return x, y
    travelled = np.nancumsum(np.hypot(np.diff(x), np.diff(y)))
    before = travelled.searchsorted(np.linspace(0, travelled[-1], _MOST_POINTS // 2))
    kept = np.unique(np.concatenate([before, before + 1, [len(x) - 1]]))
    return x[kept], y[kept]
