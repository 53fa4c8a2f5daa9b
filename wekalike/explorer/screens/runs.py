"""The frame that the pages with runs share: a form and Start on the left, and the runs on the right."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from nicegui import ui

from wekalike.explorer.state.runs import Run, RunList
from wekalike.explorer.state.session import Session
from wekalike.explorer.widgets import markup
from wekalike.explorer.widgets.common import (
    button,
    cautions,
    download,
    heading,
    hint,
    icon_button,
    repeat_panel,
    task_status,
    text_block,
)
from wekalike.explorer.widgets.live import live
from wekalike.report.layout import Page

R = TypeVar("R", bound=Run)


def run_screen(
    session: Session,
    runs: RunList[R],
    *,
    form: Callable[[], object],
    start: Callable[[], object],
    actions: Callable[[R], object],
    result: Callable[[R], object],
    advice: str,
    beside_start: Callable[[], object] = lambda: None,
) -> None:
    """Add a page. ``actions`` adds the buttons of a run that has findings, and ``result`` its views."""

    def run_list() -> None:
        if runs.all:
            listed = markup.markup("runs.html", runs=runs.all[::-1], shown=runs.shown)
            markup.on_value(listed, "change", runs.show)

    def shown_run() -> None:
        if (run := runs.shown) is None:
            hint(advice).classes("empty")
            return
        with ui.element().classes("line"):
            heading(run.title)
            hint(run.about)
            ui.space()
            live(
                lambda: run.task.is_running,
                partial(buttons, run),
                "line",
            )
            icon_button("Remove this run", partial(runs.remove, run), "delete")
        task_status(session, run.task)
        live(lambda: run.findings is None, lambda: findings(run), "fill stack")

    def buttons(run: R) -> None:
        if run.findings is not None and not run.task.is_running:
            actions(run)

    def findings(run: R) -> None:
        if run.findings is None:
            return
        cautions(session, run.findings.cautions)
        result(run)

    with ui.element().classes("screen run-columns"):
        with ui.element().classes("card side"):
            with ui.element().classes("fill stack scrolling"):
                form()
            with ui.element().classes("stack foot"):
                with ui.element().classes("line"):
                    button("Start", start, "play_arrow", main=True).classes("grow")
                    beside_start()
                live(lambda: [(run, run.outcome) for run in runs.all], run_list, "runs")
        live(lambda: runs.shown, shown_run, "card stack result")


def common_views(session: Session, run: Run) -> dict[str, Callable[[], object]]:
    """Return the views that every run has: its report as text, and how to repeat it."""
    findings = run.findings
    assert findings is not None
    return {
        "Text": lambda: text_block(session.files.shown(findings.text).strip("\n")).classes("fill"),
        "Repeat": lambda: repeat_panel(session, findings.repeat),
    }


def when_drawn(run: Run, show: Callable[[Page], object]) -> None:
    """Call ``show`` with the run's page, once that has arrived."""

    def build() -> None:
        if run.page is not None:
            show(run.page)
        elif not run.task.is_running:
            hint("This run has no pictures.")

    live(lambda: (run.page is None, run.task.is_running), build, "stack")


def report_button(session: Session, run: Run) -> None:
    """Add the button that downloads a run's page as one HTML file."""
    if (page := run.page) is not None:
        button("Report", partial(download, session, "report.html", page.write), "download")
