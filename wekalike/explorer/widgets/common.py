"""Small widgets that several pages use."""

from __future__ import annotations

import asyncio
import inspect
import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from nicegui import ui

from wekalike.evaluation.failures import explained
from wekalike.explorer.state.dataset import Repeat
from wekalike.explorer.state.session import Session
from wekalike.explorer.state.tasks import Task
from wekalike.explorer.widgets.live import follow, live
from wekalike.runtime import trust
from wekalike.runtime.text import printable

FIELD = "dense outlined hide-bottom-space"
_DATA_FLAG = re.compile(r" -(c|id|ignore|as-\w+)\b")


def tell(message: str, kind: Any = "negative") -> None:
    """Show a message for a while, above the page."""
    ui.notify(
        printable(sentence(message), keep="\n"),
        type=kind,
        multi_line=True,
        close_button="Close",
        timeout=12_000,
    )


def sentence(message: str) -> str:
    """Begin a message with a capital, unless its first word is a file's name or the like."""
    first = message.partition(" ")[0]
    return message[0].upper() + message[1:] if first.isalpha() and first.islower() else message


def guarded(action: Callable[[], Any]) -> Callable[[], Any]:
    """Return a handler that does ``action``, and shows the message of any failure."""

    async def handle() -> None:
        client = ui.context.client  # The action may remove the widget that it came from.
        try:
            if inspect.isawaitable(outcome := action()):
                await outcome
        except Exception as error:
            with client:
                tell(str(explained(error)))

    return handle


def button(text: str, action: Callable[[], Any], icon: str | None = None, main: bool = False) -> ui.button:
    """Add a button. A ``main`` one is filled with colour."""
    made = ui.button(text, icon=icon, on_click=guarded(action))
    return made.props("no-caps no-wrap " + ("unelevated" if main else "flat dense"))


def icon_button(name: str, action: Callable[[], Any], icon: str) -> ui.button:
    """Add a button that shows only an icon. Screen readers and the mouse's tip give its ``name``."""
    made = button("", action, icon).props("round size=sm")
    made.props.update({"aria-label": name, "title": name})
    return made


def choice(label: str, options: Mapping[Any, str], value: Any, use: Callable[[Any], Any]) -> ui.select:
    """Add a list to choose from. Typing narrows a long one. A choice that ``use`` refuses is undone."""
    is_going_back = False

    def change(new: Any, old: Any) -> None:
        nonlocal is_going_back
        if new is None or is_going_back:
            return
        try:
            use(new)
        except Exception as error:
            is_going_back = True
            made.set_value(old)
            is_going_back = False
            tell(str(explained(error)))

    made = ui.select(
        dict(options), label=label, value=value if value in options else None, with_input=len(options) > 8
    )
    made.on_value_change(lambda event: change(event.value, event.previous_value))
    return made.props(f"{FIELD} options-dense")


def heading(text: str) -> None:
    """Add the title of a part of the page."""
    ui.label(printable(text)).classes("heading").props("role=heading aria-level=2")


def hint(text: str) -> ui.label:
    """Add a quiet line of explanation."""
    return ui.label(printable(text)).classes("hint")


def fold(session: Session, title: str, key: str, build: Callable[[], object], is_open: bool = False) -> None:
    """Add a part that opens and closes, and is built only while it is open. The session remembers which."""
    with ui.expansion(title, value=session.view.setdefault(key, is_open)).props(
        "dense dense-toggle duration=0"
    ) as part:
        live(lambda: part.value, lambda: part.value and build(), "stack")
    part.on_value_change(lambda event: session.view.update({key: event.value}))


def cautions(session: Session, messages: Sequence[str]) -> None:
    """Add the reasons to doubt a result. They can be folded away, but their number stays in sight."""
    shown = [printable(sentence(session.files.shown(each)), keep="\n") for each in dict.fromkeys(messages)]

    def build() -> None:
        with ui.element().classes("caution-list").props("tabindex=0"):
            for message in shown:
                ui.label(message).classes("caution")
            if any(_DATA_FLAG.search(message) for message in shown):
                hint('On the Data page, -c is "Class", -id and -ignore are a "Role", and -as-… is "Read as".')

    if shown:
        with ui.element().classes("cautions"):
            fold(
                session,
                f"{len(shown)} warning{'s' * (len(shown) > 1)}",
                f"cautions {shown}",
                build,
                is_open=True,
            )


def text_block(text: str) -> ui.label:
    """Add text in fixed-width letters, which the keyboard can scroll."""
    return ui.label(printable(text, keep="\n\t")).classes("text-block").props("tabindex=0")


def tabs(session: Session, name: str, pages: Mapping[str, Callable[[], object]]) -> None:
    """Add tabs and the page of the open one. The session remembers which that is, under ``name``."""

    def current() -> str:
        return str(session.view[name] if session.view.get(name) in pages else next(iter(pages)))

    with ui.tabs(on_change=lambda event: session.view.update({name: event.value})) as bar:
        for title in pages:
            ui.tab(title)
    bar.props("dense no-caps align=left active-color=primary").classes("tab-bar")
    follow(current, lambda title: bar.set_value(title))
    live(current, lambda: pages[current()](), "tab-page")


def task_status(session: Session, task: Task) -> None:
    """Add a task's progress and its Stop button while it runs, and afterwards any message that it left."""

    def show() -> None:
        if task.is_running:
            with ui.element().classes("line progress"):
                bar, doing = ui.linear_progress(show_value=False, size="8px").props("rounded"), ui.label()
                button("Stop", task.stop, "stop").props("color=negative")

            def update(_: object) -> None:
                bar.props.set_bool("indeterminate", task.progress.share is None)
                bar.set_value(task.progress.share or 0)
                doing.set_text(f"{task.progress.doing} · {time.monotonic() - task.began:.0f} s")

            follow(lambda: (task.progress, int(time.monotonic() - task.began)), update)
        elif task.error:
            message = printable(sentence(session.files.shown(task.error)), keep="\n")
            ui.label(message).classes("failure").props("role=alert")
        elif task.status == "stopped":
            hint("Stopped.")

    live(lambda: task.status, show, "status")


def repeat_panel(session: Session, repeat: Repeat) -> None:
    """Add the command and the program that give a result again."""
    for title, code in (("Command", repeat.command), ("Python", repeat.python)):
        shown = session.files.shown(code)
        with ui.element().classes("line"):
            heading(title)
            button("Copy", lambda text=shown: ui.clipboard.write(text), "content_copy")  # type: ignore[misc]
        text_block(shown).classes(f"code {title.lower()}")
    hint("Run these in the folder where the Explorer started.")
    if session.files.shown(repeat.command) != repeat.command:
        hint("They name uploads and models by the file's name alone, so first save those in that folder.")


async def download(session: Session, name: str, write: Callable[[str], object]) -> None:
    """Have ``write`` make a file of this name, in another thread, and send that to the browser."""
    path, client = session.files.new_path(name), ui.context.client

    def write_and_warn() -> list[trust.Concern]:
        with trust.collecting() as found:
            write(path)
        return found

    concerns = await asyncio.to_thread(write_and_warn)
    with client:
        ui.download.file(path, os.path.basename(path))
        for concern in concerns:
            tell(concern.message, "warning")
