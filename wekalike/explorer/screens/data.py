"""The Data page."""

from __future__ import annotations

import os
from functools import partial

from nicegui import ui

from wekalike.explorer.screens.attributes import attribute_list, attribute_view
from wekalike.explorer.state.dataset import ROLES, TYPES, Stage
from wekalike.explorer.state.session import Session
from wekalike.explorer.widgets import markup
from wekalike.explorer.widgets.common import (
    button,
    cautions,
    choice,
    download,
    fold,
    guarded,
    heading,
    hint,
    icon_button,
    repeat_panel,
    tabs,
    task_status,
)
from wekalike.explorer.widgets.file_dialog import choose_file
from wekalike.explorer.widgets.forms import Form, scheme_form
from wekalike.explorer.widgets.live import computed, follow, live
from wekalike.explorer.widgets.rows import rows_view
from wekalike.io import formats
from wekalike.io.options import ReadOptions
from wekalike.report import data_page, data_profile
from wekalike.report.layout import picture
from wekalike.report.plots import data_plots

_DOWNLOADS = {"ARFF": "arff", "CSV": "csv", "Parquet": "parquet"}
_MOST_CHOICES = 5000


def data_screen(session: Session) -> None:
    """Add the page: the attributes on the left, one view of the data, and the filters on the right."""
    state = session.data
    with ui.element().classes("screen stack"):
        live(lambda: state.task, lambda: task_status(session, state.task) if state.task else None, "contents")
        live(
            lambda: state.stage is None,
            lambda: _workspace(session) if state.stage else _welcome(session),
            "fill",
        )


def _open_dialog(session: Session) -> None:
    def reading_form() -> None:
        # The roles and types belong to one file, and are chosen beside its attributes.
        names = [name for name in ReadOptions.declared if name not in (*ROLES, *TYPES)]
        with ui.element().classes("field-grid"):
            Form(session, session.reading, session.reading.handler).fields(names)

    is_set = bool(session.reading.faults or session.reading.handler.getOptions())
    session.view["reading"] = is_set
    choose_file(
        session,
        "Open data",
        lambda path: session.data.open(path, session.reading.checked()),
        more=lambda: fold(session, "How to read it: encoding, delimiter and more", "reading", reading_form),
    )


def _welcome(session: Session) -> None:
    with ui.element().classes("card welcome stack"):
        heading("Start with some data")
        hint("Open a file of your own, and see it before you train anything.")
        button("Open data", partial(_open_dialog, session), "folder_open", main=True)
        hint("Or try a sample set.")
        with ui.element().classes("line samples"):
            for name, path in session.files.samples().items():
                button(name, partial(session.data.open, path))


def _workspace(session: Session) -> None:
    stage = session.data.latest

    def views() -> None:
        current = stage()
        tabs(
            session,
            "data view",
            {
                "Attribute": lambda: attribute_view(session, current),
                "Scatter plot": lambda: _scatter(session, current),
                "Rows": lambda: rows_view(current.data, session.view),
                "Repeat": lambda: repeat_panel(session, current.spec.repeat(current.unfiltered.header)),
            },
        )

    with ui.element().classes("data-columns"):
        with ui.element().classes("card stack"):
            _file_bar(session)
            live(stage, lambda: attribute_list(session, stage()), "fill stack")
        with ui.element().classes("stack"):
            computed(stage, lambda: _concerns(stage()), partial(cautions, session), "contents")
            live(stage, views, "card fill stack")
        with ui.element().classes("card side"):
            _filter_panel(session)


def _concerns(stage: Stage) -> list[str]:
    return [*stage.reading_notes, *stage.filter_notes, *data_profile.data_concerns(stage.data)]


def _file_bar(session: Session) -> None:
    state = session.data

    def class_list() -> None:
        header = state.latest().as_read.header
        names = header.names if len(header) <= _MOST_CHOICES else [*header.names[:100], *header.names[-100:]]
        options = {name: name for name in [*names, state.latest().spec.target]}
        picker = choice("Class", options, state.latest().spec.target, set_class)
        # A change that fails leaves the class as it was, and the list must say so.
        follow(
            lambda: (state.latest(), state.is_busy),
            lambda _: state.is_busy or picker.set_value(state.latest().spec.target),
        )

    def set_class(name: str) -> None:
        if name != state.latest().spec.target:
            state.set_class(name)

    with ui.element().classes("line spread"):
        button("Open data", partial(_open_dialog, session), main=True)
        undo = button("Undo", state.undo, "undo")
        with ui.dropdown_button("Download", auto_close=True).props("flat dense no-caps"):
            for title, ending in _DOWNLOADS.items():
                ui.menu_item(
                    f"The data as {title}", on_click=guarded(partial(_download_data, session, ending))
                )
            ui.menu_item("A page of its pictures", on_click=guarded(partial(_download_data, session, "html")))
    follow(lambda: len(state.stages) > 1, undo.set_enabled)
    follow(state.latest, lambda stage: undo.props.update(title=f"Undo: {stage.step}"))
    live(lambda: id(state.latest().as_read), class_list)


async def _download_data(session: Session, ending: str) -> None:
    stage = session.data.required()
    stem = os.path.splitext(os.path.basename(stage.spec.path).removesuffix(".gz"))[0]
    name = f"{stem}{'-filtered' * bool(stage.spec.filters)}.{ending}"
    if ending == "html":
        await download(session, name, lambda path: data_page.write_data_page(path, stage.data))
    else:
        await download(session, name, partial(formats.write, stage.data))


def _scatter(session: Session, stage: Stage) -> None:
    data, view = stage.data, session.view
    names = [data.header.names[column] for column in data_profile.drawable_columns(data)[:_MOST_CHOICES]]
    if not {view.get("Across"), view.get("Up")} <= set(names):
        if not (pair := data_page.usual_pair(data)):
            hint("A scatter plot needs two attributes with labels or numbers.")
            return
        view["Across"], view["Up"] = (data.header.names[column] for column in pair)

    def axes() -> tuple[str, str]:
        return view["Across"], view["Up"]

    with ui.element().classes("line even"):
        for axis in ("Across", "Up"):
            choice(axis, {name: name for name in names}, view[axis], partial(view.__setitem__, axis))
    computed(axes, lambda: picture(partial(data_plots.plot_scatter, data, *axes()), 4.8, 3.6), markup.image)


def _filter_panel(session: Session) -> None:
    state = session.data

    def applied() -> None:
        filters = state.latest().spec.filters
        if filters:
            heading("Applied")
        for number, step in enumerate(filters, 1):
            with ui.element().classes("line spread applied"):
                ui.label(f"{number}. {step.title()}").props.update(title=step.spec())
                icon_button(f"Remove {step.title()}", partial(state.remove_filter, number - 1), "close")
        hint(
            "When you classify, the filters are learned again inside each fold, from its training rows alone."
        )

    with ui.element().classes("fill stack scrolling"):
        scheme_form(session, "Filter", session.filter, is_open=True)
    with ui.element().classes("stack foot"):
        button("Apply", lambda: state.apply(session.filter.checked()), "filter_alt", main=True)
        live(state.latest, applied, "applied-list")
