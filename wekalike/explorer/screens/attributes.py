"""The list of attributes on the Data page, and the view of the chosen one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from nicegui import ui

from wekalike.data.instances import Instances
from wekalike.explorer.state.dataset import ROLES, TYPES, Stage
from wekalike.explorer.state.session import Session
from wekalike.explorer.widgets import markup
from wekalike.explorer.widgets.common import FIELD, choice, heading, hint
from wekalike.explorer.widgets.live import computed, live
from wekalike.explorer.widgets.rows import pager
from wekalike.report import data_profile
from wekalike.report.layout import EmbeddedPicture, picture
from wekalike.report.plots import data_plots
from wekalike.report.tables import TextTable

_ATTRIBUTES_A_PAGE, _FIRST_VALUES = 50, 10
_FEWEST_TO_SEARCH = 13
_ROLE_NAMES = {"": "Input", "id": "Id", "ignore": "Ignored", "weights": "Row weights", "class": "Class"}
_TYPE_NAMES = {"": "As found", "nominal": "Labels", "numeric": "Numbers", "string": "Text", "date": "Dates"}


def chosen_column(session: Session, data: Instances) -> int:
    """Return the position of the attribute that the user is looking at."""
    first_input = int(next(iter(data.header.inputs()), 0))
    return data.header.positions.get(session.view.get("attribute", ""), first_input)


def attribute_list(session: Session, stage: Stage) -> None:
    """Add every attribute with its type, gaps and a small histogram. The arrow keys move through them."""
    data, view = stage.data, session.view
    names = data.header.names
    matching: list[int] = []

    def search(word: str | None) -> None:
        view["search"] = word or ""
        wanted = view["search"].casefold()
        matching[:] = [at for at, name in enumerate(names) if wanted in name.casefold()]

    def columns() -> list[int]:
        return matching[page().start : page().stop]

    def show(lines: Sequence[data_profile.AttributeLine]) -> None:
        chosen = chosen_column(session, data)
        listed = markup.markup("attributes.html", lines=lines, chosen=chosen, colour=data_plots.group_colour)
        markup.on_value(listed, "change", lambda column: view.update(attribute=names[column]))

    search(view.get("search") if len(names) >= _FEWEST_TO_SEARCH else "")
    if len(names) >= _FEWEST_TO_SEARCH:
        field = ui.input(
            "Find an attribute", value=view["search"], on_change=lambda event: search(event.value)
        )
        field.props(f"{FIELD} clearable")
    page = pager(view, "attributes", lambda: len(matching), _ATTRIBUTES_A_PAGE)
    computed(columns, lambda: data_profile.attribute_lines(data, columns()), show, "fill attributes")


class _Details(NamedTuple):
    facts: dict[str, str]
    histogram: EmbeddedPicture | None
    table: TextTable | None


def attribute_view(session: Session, stage: Stage) -> None:
    """Add the chosen attribute's role, type, figures and histogram."""
    column = partial(chosen_column, session, stage.data)

    def show(details: _Details) -> None:
        markup.markup("figures.html", figures=details.facts).classes("small")
        if details.histogram is None:
            hint("Ids and text have no histogram. StringToWordVector turns text into counts of words.")
        else:
            markup.image(details.histogram)
        if details.table is not None:
            markup.table(details.table, "narrow")

    # Once a slow change has failed, the lists must show the old choice again.
    live(
        lambda: (column(), session.data.has_failed), lambda: _role_and_type(session, stage, column()), "line"
    )
    computed(column, lambda: _details(stage.data, column()), show, "stack")


def _details(data: Instances, column: int) -> _Details:
    facts = data_profile.attribute_facts(data, column)
    if not data_profile.has_histogram(data, column):
        return _Details(
            facts, None, data_profile.rows_table(data, range(min(len(data), _FIRST_VALUES)), [column])
        )
    bars = data_profile.histogram(data, column)
    drawn = picture(partial(data_plots.draw_histogram, data, column, bars), 5.2, 2.7)
    return _Details(facts, drawn, data_profile.label_table(bars) if bars.labels else None)


def _role_and_type(session: Session, stage: Stage, column: int) -> None:
    name, state = stage.data.header.names[column], session.data

    def set_role(role: str) -> None:
        if role == "class":
            state.set_class(name)
        else:
            state.set_role(name, role or None)

    heading(name)
    ui.space()
    if name not in stage.as_read.header.positions:
        hint("Made by a filter")
        return
    guess = stage.as_read.attribute(name).role
    if name != stage.spec.target:
        roles = _ROLE_NAMES if guess == "input" else _ROLE_NAMES | {"": "Left out"}
        role = stage.choice_for(name, ROLES) or ""
        choice("Role", roles, role, set_role).classes("short")
    kind = stage.choice_for(name, TYPES) or ""
    if not stage.spec.declares_types:
        choice("Read as", _TYPE_NAMES, kind, lambda new: state.set_type(name, new or None)).classes("short")
    if looks := {"guessed id": "an id", "free text": "free text"}.get(guess):
        hint(f'It looks like {looks}, so learners do not see it. To use it, choose under "Read as".').classes(
            "whole"
        )
