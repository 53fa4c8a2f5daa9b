"""The Classify page."""

from __future__ import annotations

import os
from functools import partial

from nicegui import ui

from wekalike.explorer.screens.result import result_views
from wekalike.explorer.screens.runs import report_button, run_screen
from wekalike.explorer.state.classifying import METHODS, ClassifierRun
from wekalike.explorer.state.session import Session
from wekalike.explorer.widgets.common import button, choice, download, fold, heading, hint
from wekalike.explorer.widgets.file_dialog import choose_file
from wekalike.explorer.widgets.forms import Form, scheme_form
from wekalike.explorer.widgets.live import live


def classify_screen(session: Session) -> None:
    """Add the page."""
    state = session.classifying
    load = partial(choose_file, session, "Load a model", state.load, for_data=False)
    run_screen(
        session,
        state.runs,
        form=partial(_form, session),
        start=state.start,
        actions=partial(_actions, session),
        result=partial(result_views, session),
        advice="Choose a classifier, and press Start. Runs stay in a list, so that you can compare them.",
        beside_start=lambda: button("Load model", load, "folder_open"),
    )


def _form(session: Session) -> None:
    testing = session.classifying.testing
    form = Form(session, testing, testing.handler)

    def filters_note() -> None:
        if (stage := session.data.stage) and stage.spec.filters:
            names = ", ".join(step.title() for step in stage.spec.filters)
            hint(f"Learned again from the training rows of each fold: {names}.").classes("notice")

    def method_fields() -> None:
        form.fields(METHODS[testing.handler.method])

    scheme_form(session, "Classifier", session.classifying.classifier)
    live(lambda: session.data.stage, filters_note, "contents")
    heading("Test")
    choice(
        "Test by", {name: name for name in METHODS}, testing.handler.method, session.classifying.set_method
    )
    live(lambda: testing.handler.method, method_fields, "stack brief")
    fold(
        session,
        "Groups, time and costs",
        "more testing",
        partial(form.fields, ["group", "time", "costs", "toggle"]),
    )


def _actions(session: Session, run: ClassifierRun) -> None:
    def save_model() -> None:
        ui.download.file(run.model_path(), os.path.basename(run.model_path()))

    def score() -> None:
        run.model_path()  # A model that could not be saved says so before a file is chosen.
        choose_file(session, "Score a file", partial(session.classifying.score, run))

    button("Score a file", score, "playlist_add_check")
    button("Save model", save_model, "download")
    if run.test is not None:
        button(
            "Predictions",
            partial(download, session, "predictions.csv", run.test.write_predictions),
            "download",
        )
    report_button(session, run)
