"""The only way by which HTML reaches the page: templates, which escape every value."""

from collections.abc import Callable, Sequence
from typing import Any

from nicegui import ui

from wekalike.report.html import render
from wekalike.report.layout import EmbeddedPicture, Section
from wekalike.report.tables import TextTable


def markup(template: str, **values: object) -> ui.html:
    """Add one of the Explorer's templates, filled in."""
    return ui.html(render(template, package="wekalike.explorer", **values), sanitize=False)


def on_value(element: ui.html, event: str, use: Callable[[int], Any]) -> None:
    """Call ``use`` with the value, a number, of whichever radio button in ``element`` has the event."""
    script = "e => { const source = e.target.closest('[value]'); if (source) emit(+source.value) }"
    element.on(event, lambda sent: use(int(sent.args)), js_handler=script)


def sections(parts: Sequence[Section]) -> None:
    """Add sections of a report."""
    ui.html(render("sections.html", sections=parts, model=""), sanitize=False).classes("report")


def table(content: TextTable, classes: str = "") -> None:
    """Add one table, which the keyboard can scroll."""
    html = render("tables.html", tables=[content])
    ui.html(html, sanitize=False).classes(f"report plain {classes}").props("tabindex=0")


def image(picture: EmbeddedPicture) -> None:
    """Add one picture, as large as its place allows."""
    markup("picture.html", picture=picture).classes("picture")
