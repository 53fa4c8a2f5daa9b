"""The counts at one threshold, and the cost of the mistakes at each."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from wekalike.java.numbers import fixed, trimmed
from wekalike.report.plots.drawing import axes_or_new, colour
from wekalike.report.tables import TextTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from wekalike.workflow.thresholds import AtThreshold, Thresholds


def plot_threshold_cost(
    thresholds: Thresholds, miss: float = 1, false_alarm: float = 1, ax: Axes | None = None
) -> Axes:
    """Draw the total cost against the threshold, given the cost of a ``miss`` and of a ``false_alarm``.

    ``thresholds`` is a `wekalike.workflow.Thresholds`. It draws on the matplotlib axes ``ax``, or on a new
    figure, and returns the axes.
    """
    ax = axes_or_new(ax, "Cost at each threshold", f"Threshold for {thresholds.label}", "Total cost")
    steps = np.linspace(0, 1, 501)
    ax.plot(steps, thresholds.costs(miss, false_alarm)[thresholds.places(steps)], color=colour(0))
    ax.set(xlim=(0, 1), ylim=(0, None))
    return ax


def threshold_figures(found: AtThreshold) -> dict[str, str]:
    """Return the headline figures at a threshold, by name."""
    return {
        "Threshold": trimmed(found.threshold, 4),
        "Total cost": trimmed(found.cost, 2),
        "Precision": fixed(found.precision, 3),
        "Recall": fixed(found.recall, 3),
    }


def threshold_table(label: str, found: AtThreshold) -> TextTable:
    """Return the confusion matrix of ``label`` against the rest, at a threshold."""
    rows = [
        [label, f"{trimmed(found.true_positives, 2)} found", f"{trimmed(found.false_negatives, 2)} missed"],
        [
            "any other",
            f"{trimmed(found.false_positives, 2)} false alarms",
            f"{trimmed(found.true_negatives, 2)} rightly left",
        ],
    ]
    return TextTable("", ["Actual", "At or above", "Below"], rows)
