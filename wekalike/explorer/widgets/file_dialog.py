"""Choosing a file: a sample set, one under the starting folder, or an upload."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial

from nicegui import events, ui

from wekalike.explorer.state.files import MAX_UPLOAD_BYTES, MAX_UPLOAD_MB, TOO_LARGE
from wekalike.explorer.state.session import Session
from wekalike.explorer.widgets.common import FIELD, button, guarded, heading, hint, icon_button, tell
from wekalike.explorer.widgets.live import live
from wekalike.runtime.errors import WekalikeError

_MOST_LISTED = 200
# A list of data files leaves these out. Any other ending may be data, since the format can be named.
_NOT_DATA = (
    ".cost",
    ".html",
    ".ipynb",
    ".jpg",
    ".md",
    ".model",
    ".pdf",
    ".png",
    ".py",
    ".svg",
    ".tex",
    ".toml",
)


def choose_file(
    session: Session,
    title: str,
    use: Callable[[str], object],
    *,
    for_data: bool = True,
    more: Callable[[], object] | None = None,
) -> None:
    """Open a dialog, and call ``use`` with the path that is chosen. ``more`` adds widgets at its foot.

    A dialog ``for_data`` offers the sample sets, and lists only files that may be data.
    """

    def finish(path: str) -> None:
        use(session.files.checked(path))
        dialog.close()

    async def keep(upload: events.UploadEventArguments) -> None:
        path = session.files.new_path(upload.file.name)
        await upload.file.save(path)
        session.files.uploads.append(path)
        uploader.reset()
        await guarded(partial(finish, path))()

    with ui.context.client, ui.dialog(value=True) as dialog, ui.card().classes("file-dialog"):
        with ui.element().classes("line spread"):
            heading(title)
            icon_button("Close", dialog.close, "close")
        with ui.element().classes("file-columns"):
            if for_data:
                with ui.element().classes("stack"):
                    hint("Sample sets")
                    _file_buttons(session.files.samples(), finish)
            with ui.element().classes("stack"):
                hint("The folder where the Explorer started")
                _folder_view(session, finish, _NOT_DATA if for_data else ())
                typed = ui.input("Or type a path, and press Enter").props(FIELD)
                typed.on("keydown.enter", guarded(lambda: finish(typed.value or "")))
            with ui.element().classes("stack"):
                hint(f"Uploads, of up to {MAX_UPLOAD_MB} MB each")
                uploader = ui.upload(
                    label="Drop a file here, or press +",
                    auto_upload=True,
                    max_file_size=MAX_UPLOAD_BYTES,
                    on_upload=keep,
                    on_rejected=lambda: tell(TOO_LARGE),
                ).props("flat bordered")
                _file_buttons({os.path.basename(path): path for path in session.files.uploads}, finish)
        if more is not None:
            more()
    dialog.on("hide", dialog.delete)


def _file_buttons(paths: dict[str, str], finish: Callable[[str], None]) -> None:
    with ui.element().classes("file-list"):
        for name, path in paths.items():
            button(name, partial(finish, path), "description").props("align=left")


def _folder_view(session: Session, finish: Callable[[str], None], hidden: tuple[str, ...]) -> None:
    def folder() -> str:
        return str(session.view.get("folder", os.curdir))

    def enter(path: str) -> None:
        session.view["folder"] = path or os.curdir

    def show() -> None:
        if folder() != os.curdir:
            button(f"Back from {folder()}", partial(enter, os.path.dirname(folder())), "arrow_upward").props(
                "align=left"
            )
        try:
            folders, files = session.files.listing(folder())
        except WekalikeError as error:
            hint(str(error))
            return
        files = [path for path in files if not path.lower().endswith(hidden)]
        for paths, action, icon in ((folders, enter, "folder"), (files, finish, "description")):
            for path in paths[:_MOST_LISTED]:
                button(os.path.basename(path), partial(action, path), icon).props("align=left")
            if len(paths) > _MOST_LISTED:
                hint(f"And {len(paths) - _MOST_LISTED:,} more. Type the path of one below.")

    live(folder, show, "file-list")
