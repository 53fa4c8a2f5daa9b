"""Parts of the page that follow the session.

Work ends in other threads, and another tab may change the session too. So nothing is pushed to a page:
each part looks at what it depends on, several times a second, and is built again when that has changed.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from nicegui import ui

from wekalike.evaluation.failures import explained

T = TypeVar("T")

_SECONDS_BETWEEN_LOOKS = 0.05
_NOTHING_YET = object()


def live(key: Callable[[], Any], build: Callable[[], object], classes: str = "") -> ui.element:
    """Add a box that ``build`` fills now, and again whenever the value of ``key()`` changes."""
    box = ui.element().classes(classes)

    def fill(_: object) -> None:
        with box.clear():
            build()

    follow(key, fill)
    return box


def computed(
    key: Callable[[], Any], compute: Callable[[], T], build: Callable[[T], object], classes: str = ""
) -> ui.element:
    """As `live`, for content that takes a while. Another thread computes it, while the old content stays."""
    box, seen = ui.element().classes(f"computed {classes}").props("aria-busy=true"), _NOTHING_YET

    async def look() -> None:
        nonlocal seen
        if (now := key()) == seen:
            return
        seen = now
        box.props("aria-busy=true")
        try:
            content = await asyncio.to_thread(compute)
        except Exception as error:
            if not box.is_deleted:
                with box.props("aria-busy=false").clear():
                    ui.label(str(explained(error))).classes("hint")
            return
        if not box.is_deleted:
            with box.props("aria-busy=false").clear():
                build(content)

    ui.timer(_SECONDS_BETWEEN_LOOKS, look)
    return box


def follow(key: Callable[[], T], update: Callable[[T], object]) -> None:
    """Call ``update`` now and with each new value of ``key()``, for a widget that must keep the focus."""
    seen: Any = _NOTHING_YET

    def look() -> None:
        nonlocal seen
        if (now := key()) != seen:
            seen = now
            update(now)

    look()
    ui.timer(_SECONDS_BETWEEN_LOOKS, look)
