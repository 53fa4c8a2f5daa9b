"""The page that selects attributes."""

from __future__ import annotations

from functools import partial

from nicegui import ui

from wekalike.explorer.screens.runs import common_views, report_button, run_screen, when_drawn
from wekalike.explorer.state.selecting import SelectionRun
from wekalike.explorer.state.session import Session
from wekalike.explorer.widgets import markup
from wekalike.explorer.widgets.common import button, fold, tabs
from wekalike.explorer.widgets.forms import Form, scheme_form
from wekalike.report.layout import Page


def select_screen(session: Session) -> None:
    """Add the page."""
    state = session.selecting

    def form() -> None:
        scheme_form(session, "Evaluator", state.evaluator, state.suit_search)
        ui.separator()
        scheme_form(session, "Search", state.search)
        fold(
            session,
            "Cross-validate the selection",
            "folding",
            Form(session, state.folding, state.folding.handler).fields,
        )

    def keep(run: SelectionRun) -> None:
        session.data.apply(run.as_filter())
        session.view["screen"] = "Data"

    def actions(run: SelectionRun) -> None:
        button("Apply as a filter", partial(keep, run), "filter_alt")
        report_button(session, run)

    def result(run: SelectionRun) -> None:
        plot = partial(when_drawn, run, _overview)
        tabs(session, "selection view", {"Overview": plot, **common_views(session, run)})

    advice = "Choose how to judge the attributes and how to search among them, and press Start."
    run_screen(
        session, state.runs, form=form, start=state.start, actions=actions, result=result, advice=advice
    )


def _overview(page: Page) -> None:
    ui.label(page.subtitle)
    markup.sections(page.sections)
