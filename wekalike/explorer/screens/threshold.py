"""The slider that shows what a threshold does to the counts and the cost."""

from __future__ import annotations

from functools import partial
from typing import Any

from nicegui import ui

from wekalike.evaluation.evaluation import Evaluation
from wekalike.explorer.widgets import markup
from wekalike.explorer.widgets.common import FIELD, button, choice, hint
from wekalike.explorer.widgets.live import computed, live
from wekalike.report.layout import picture
from wekalike.report.plots.threshold_plot import plot_threshold_cost, threshold_figures, threshold_table
from wekalike.workflow.thresholds import Thresholds


class _Slider(ui.slider):
    """A slider that keeps its own value. The server's late echo would undo quick presses of a key."""

    LOOPBACK = False


def threshold_view(evaluation: Evaluation, place: dict[str, Any]) -> None:
    """Add the view. ``place`` keeps the label, the threshold and the two costs."""
    labels = evaluation.header.class_attribute.labels
    for name, value in {"label": min(1, len(labels) - 1), "threshold": 0.5, "miss": 1, "alarm": 1}.items():
        place.setdefault(name, value)
    with ui.element().classes("line even"):
        choice("Label to find", dict(enumerate(labels)), place["label"], partial(place.__setitem__, "label"))
        for name, title in (("miss", "Cost of a miss"), ("alarm", "Cost of a false alarm")):
            ui.number(title, min=0).props(FIELD).bind_value(place, name)
    computed(
        lambda: place["label"],
        lambda: Thresholds(evaluation, place["label"]),
        partial(_slider, place),
        "stack",
    )


def _slider(place: dict[str, Any], thresholds: Thresholds) -> None:
    def costs() -> tuple[float, float]:
        return max(place["miss"] or 0, 0), max(place["alarm"] or 0, 0)

    def counts() -> None:
        found = thresholds.at(place["threshold"], *costs())
        markup.markup("figures.html", figures=threshold_figures(found)).classes("small")
        markup.table(threshold_table(thresholds.label, found))

    with ui.element().classes("line"):
        slider = _Slider(min=0, max=1, step=0.01).bind_value(place, "threshold").classes("grow")
        slider.props("aria-label=Threshold")
        button(
            "Find the cheapest", lambda: slider.set_value(thresholds.cheapest(*costs()).threshold), "search"
        )
    with ui.element().classes("halves"):
        live(lambda: (place["threshold"], costs()), counts, "stack")
        computed(
            costs, lambda: picture(partial(plot_threshold_cost, thresholds, *costs()), 3.8, 2.5), markup.image
        )
    hint(
        "A threshold that is chosen on the test rows looks better than it will be. "
        "CalibratedClassifier can choose one inside each fold."
    )
