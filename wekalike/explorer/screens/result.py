"""The views of one classifier's run."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import ui

from wekalike.evaluation.evaluation import Evaluation
from wekalike.explorer.screens.runs import common_views, when_drawn
from wekalike.explorer.screens.threshold import threshold_view
from wekalike.explorer.state.classifying import ClassifierRun
from wekalike.explorer.state.session import Session
from wekalike.explorer.widgets import markup
from wekalike.explorer.widgets.common import cautions, choice, heading, hint, tabs, text_block
from wekalike.explorer.widgets.live import computed, live
from wekalike.explorer.widgets.rows import pager, rows_view
from wekalike.report import prediction_tables
from wekalike.report.layout import Page, Section
from wekalike.report.pages import side_by_side
from wekalike.workflow import Test

_PREDICTIONS_A_PAGE = 50


def result_views(session: Session, run: ClassifierRun) -> None:
    """Add the tabs that suit a run: a loaded model has no test, and a file without a class no figures."""
    test, common = run.test, common_views(session, run)
    views: dict[str, Callable[[], object]] = {}
    if test is not None and test.evaluation.numInstances():
        views["Overview"] = lambda: when_drawn(run, _overview)
        views["Text"] = common["Text"]
    if test is not None and not test.evaluation.numInstances():
        views["Predictions"] = partial(_predictions, test, run.view)
    views["Model"] = lambda: when_drawn(run, _model)
    if test is not None and test.evaluation.numInstances():
        if test.evaluation.header.class_attribute.isNominal():
            views["Confusion matrix"] = partial(_confusions, test, run.view)
            views["Threshold"] = partial(threshold_view, test.evaluation, run.view)
        views["Predictions"] = partial(_predictions, test, run.view)
        compare = partial(_comparison, session, run, test.evaluation)
        views["Compare"] = lambda: live(lambda: list(session.classifying.rivals_of(run)), compare, "stack")
    tabs(session, "result view", views | {"Repeat": common["Repeat"]})


def _overview(page: Page) -> None:
    markup.markup("figures.html", figures=page.figures)
    markup.sections([section._replace(title="") for section in page.sections if section.title != "Model"])


def _model(page: Page) -> None:
    parts = [section._replace(title="") for section in page.sections if section.title == "Model"]
    if any(section.trees for section in parts):
        ui.checkbox("Fit the whole tree in view").props("dense").classes("fit-tree")
    markup.sections(parts)
    text_block(page.model)


def _predictions(test: Test, place: dict[str, Any]) -> None:
    def show(predictions: Any) -> None:
        page = pager(place, "predictions", lambda: len(predictions), _PREDICTIONS_A_PAGE)
        live(
            page,
            lambda: markup.table(prediction_tables.predictions_table(predictions, page()), "rows"),
            "fill",
        )

    computed(lambda: None, lambda: test.predictions().sort_values("row", kind="stable"), show, "fill stack")


def _confusions(test: Test, place: dict[str, Any]) -> None:
    labels = test.evaluation.header.class_attribute.labels

    def cell() -> tuple[int, int] | None:
        return divmod(place["cell"], len(labels)) if "cell" in place else None

    def show_matrix(matrix: prediction_tables.ConfusionTable) -> None:
        shown = markup.markup("confusions.html", matrix=matrix, labels=labels, chosen=place.get("cell"))
        markup.on_value(shown, "change", lambda number: place.update(cell=number, rows=0))

    def show_rows(rows: list[int]) -> None:
        if (chosen := cell()) is None:
            hint("Click a number to see the rows behind it.")
            return
        count = f"{len(rows):,} row{'s' * (len(rows) != 1)}"
        heading(f"{count} of {labels[chosen[0]]}, predicted as {labels[chosen[1]]}")
        rows_view(test.data, place, rows)  # type: ignore[arg-type]

    def find_rows() -> list[int]:
        return [] if (chosen := cell()) is None else sorted(test.row_numbers(*chosen).tolist())

    with ui.element().classes("fill confusion-columns"):
        computed(
            lambda: None, partial(prediction_tables.confusion_cells, test.evaluation), show_matrix, "matrix"
        )
        computed(cell, find_rows, show_rows, "stack")


def _comparison(session: Session, run: ClassifierRun, evaluation: Evaluation) -> None:
    rivals = session.classifying.rivals_of(run)
    if not rivals:
        hint("Make a second run, and it can be compared with this one.")
        return
    if run.view.get("rival") not in rivals:
        run.view["rival"] = max(rivals)

    def compare() -> Section:
        rival, figures = rivals[run.view["rival"]]
        return side_by_side({rival.title: figures, run.title: evaluation})

    def show(section: Section) -> None:
        rival, _ = rivals[run.view["rival"]]
        if not run.has_same_test(rival):
            cautions(
                session,
                ["These runs were not tested on the same rows, so the comparison is not a fair one."],
            )
        with ui.element():
            for each in (rival, run):
                hint(f"{each.number}. {each.settings} · {each.about}")
        markup.sections([section._replace(pictures=()), section._replace(tables=())])
        hint("A small difference may be chance. The Experiment page tests whether it is.")

    titles = {number: f"{other.title} · {other.about}" for number, (other, _) in rivals.items()}
    choice("Compare with", titles, run.view["rival"], partial(run.view.__setitem__, "rival"))
    computed(lambda: run.view["rival"], compare, show, "stack")
