"""The Experiment page."""

from __future__ import annotations

import os
from functools import partial

from nicegui import ui

from wekalike.explorer.screens.runs import common_views, report_button, run_screen, when_drawn
from wekalike.explorer.state.runs import Run
from wekalike.explorer.state.session import Session
from wekalike.explorer.widgets import markup
from wekalike.explorer.widgets.common import button, fold, heading, hint, icon_button, tabs
from wekalike.explorer.widgets.file_dialog import choose_file
from wekalike.explorer.widgets.forms import Form
from wekalike.explorer.widgets.live import live


def experiment_screen(session: Session) -> None:
    """Add the page."""

    def result(run: Run) -> None:
        overview = partial(when_drawn, run, lambda page: markup.sections(page.sections))
        tabs(session, "experiment view", {"Overview": overview, **common_views(session, run)})

    run_screen(
        session,
        session.experimenting.runs,
        form=partial(_form, session),
        start=session.experimenting.start,
        actions=partial(report_button, session),
        result=result,
        advice="An experiment runs several classifiers on the same folds, and tests their differences.",
    )


def _form(session: Session) -> None:
    state = session.experimenting
    contest = Form(session, state.contest, state.contest.handler)

    def files() -> None:
        if not state.paths:
            hint("The open data, with its class, roles and filters. Add files to use those instead.")
        for path in state.paths:
            with ui.element().classes("line spread applied"):
                ui.label(os.path.basename(path))
                icon_button(f"Remove {os.path.basename(path)}", partial(state.paths.remove, path), "close")
        if state.paths:
            hint("Each file is used as it is, with its last column as the class.")

    def settings() -> None:
        Form(session, state.settings, state.settings.handler).fields()
        contest.fields(["metric", "significance"])

    with ui.element().classes("line spread"):
        heading("Data")
        button("Add a file", partial(choose_file, session, "Add a file", state.add_file), "add")
    live(lambda: list(state.paths), files)
    heading("Classifiers")
    live(lambda: state.contest.layout, partial(contest.fields, ["classifiers"]), "stack")
    fold(session, "Runs, folds and measure", "experiment settings", settings)
