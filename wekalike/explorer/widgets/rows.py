"""Tables of rows, one page at a time: the browser never gets them all."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from nicegui import ui

from wekalike.data.instances import Instances
from wekalike.explorer.widgets import markup
from wekalike.explorer.widgets.common import icon_button
from wekalike.explorer.widgets.live import computed, follow
from wekalike.report.data_profile import rows_table

_ROWS_A_PAGE, _COLUMNS_A_PAGE = 50, 40


def pager(place: dict[str, Any], noun: str, count: Callable[[], int], size: int) -> Callable[[], range]:
    """Add buttons that page through ``count()`` things. Return what gives the positions on the open page.

    The page's start is kept in ``place``, under ``noun``.
    """

    def page() -> range:
        start = max(0, min(place.get(noun, 0), (count() - 1) // size * size))
        return range(start, min(start + size, count()))

    def update(_: object) -> None:
        bar.set_visibility(count() > size)
        label.set_text(f"{noun.capitalize()} {page().start + 1:,} to {page().stop:,} of {count():,}")

    with ui.element().classes("line pager") as bar:
        icon_button(f"First {noun}", lambda: place.update({noun: 0}), "first_page")
        icon_button(f"Previous {noun}", lambda: place.update({noun: page().start - size}), "chevron_left")
        label = ui.label()
        icon_button(f"Next {noun}", lambda: place.update({noun: page().start + size}), "chevron_right")
        icon_button(f"Last {noun}", lambda: place.update({noun: count()}), "last_page")
    follow(lambda: (page(), count()), update)
    return page


def rows_view(data: Instances, place: dict[str, Any], rows: Sequence[int] | None = None) -> None:
    """Add a table of all the rows of ``data``, or of those at some positions."""
    positions = range(len(data)) if rows is None else rows
    with ui.element().classes("line"):
        row_page = pager(place, "rows", lambda: len(positions), _ROWS_A_PAGE)
        column_page = pager(place, "columns", data.numAttributes, _COLUMNS_A_PAGE)
    computed(
        lambda: (row_page(), column_page()),
        lambda: rows_table(data, positions[row_page().start : row_page().stop], column_page()),
        lambda table: markup.table(table, "rows"),
        "fill",
    )
