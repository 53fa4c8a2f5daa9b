"""The cost of a classifier's mistakes at each threshold."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from wekalike.report.drawing import axes_or_new, colour

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from wekalike.workflow.thresholds import Thresholds


def plot_threshold_cost(
    thresholds: Thresholds, miss: float = 1, false_alarm: float = 1, ax: Axes | None = None
) -> Axes:
    """Draw the total cost against the threshold, given the cost of a ``miss`` and of a ``false_alarm``."""
    ax = axes_or_new(ax, "Cost at each threshold", f"Threshold for {thresholds.label}", "Total cost")
    steps = np.linspace(0, 1, 501)
    ax.plot(steps, thresholds.costs(miss, false_alarm)[thresholds.places(steps)], color=colour(0))
    ax.set(xlim=(0, 1), ylim=(0, None))
    return ax
