"""The whole page: its bar, and the open screen."""

from __future__ import annotations

import os

from nicegui import ui

from wekalike.explorer.screens.classify import classify_screen
from wekalike.explorer.screens.data import data_screen
from wekalike.explorer.screens.experiment import experiment_screen
from wekalike.explorer.screens.select import select_screen
from wekalike.explorer.state.session import Session
from wekalike.explorer.widgets.common import tabs
from wekalike.explorer.widgets.live import follow
from wekalike.report.html import render
from wekalike.runtime.colours import SAFE_COLOURS
from wekalike.runtime.text import printable

ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9">'
    f'<path d="M0 9V4h2.5v5zM3.2 9V0h2.5v9zM6.4 9V6H9v3z" fill="{SAFE_COLOURS[0]}"/></svg>'
)


def show_page(session: Session) -> None:
    """Build the page for one browser tab."""
    ui.colors(primary=SAFE_COLOURS[0], negative="#b34700")
    ui.add_head_html(f"<style>{render('explorer.css', package='wekalike.explorer')}</style>")
    screens = {
        "Data": lambda: data_screen(session),
        "Classify": lambda: classify_screen(session),
        "Select attributes": lambda: select_screen(session),
        "Experiment": lambda: experiment_screen(session),
    }
    with ui.element().classes("explorer"):
        ui.label("wekalike").classes("brand")
        about = ui.label().classes("about")
        tabs(session, "screen", screens)
    follow(lambda: session.data.stage, lambda _: about.set_text(printable(_about(session))))


def _about(session: Session) -> str:
    if (stage := session.data.stage) is None:
        return "No data is open"
    sizes = f"{len(stage.data):,} rows · {stage.data.numAttributes():,} attributes"
    return f"{os.path.basename(stage.spec.path)} · {sizes} · predicts {stage.spec.target}"
