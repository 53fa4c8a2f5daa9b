"""Turning an unexpected exception into a message that says whose code raised it, and where."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from wekalike.base.scheme import Scheme
from wekalike.runtime.errors import SchemeError, WekalikeError


def explained(error: Exception) -> WekalikeError:
    """Return one of our errors as it is, and for any other, one that names the scheme, file and line."""
    if isinstance(error, WekalikeError):
        return error
    if isinstance(error, MemoryError):
        return WekalikeError(f"out of memory{f': {error}' if str(error) else ''}")
    frames = list(traceback.walk_tb(error.__traceback__))
    running: list[tuple[FrameType, Scheme | None]] = [
        (frame, owner) for frame, _ in frames if isinstance(owner := frame.f_locals.get("self"), Scheme)
    ]
    plug_ins = [
        (frame, scheme)
        for frame, scheme in running
        if frame.f_globals.get("__name__", "").partition(".")[0] != "wekalike"
    ]
    # The line to look at is the last in the innermost plug-in's own file, not one in a library it called.
    culprit, scheme = (plug_ins or running or [(frames[-1][0], None)])[-1]
    path = culprit.f_code.co_filename
    name, line = [(f.f_code.co_name, line) for f, line in frames if f.f_code.co_filename == path][-1]
    text = f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
    place = f"{path}, line {line}, in {name}"
    if scheme is None:
        return WekalikeError(f"unexpected {text} ({place})")
    return SchemeError(f"{scheme.title()} failed with {text} ({place})")


@contextmanager
def explaining() -> Iterator[None]:
    """Raise `explained` errors in place of unexpected ones, which stay attached as their cause."""
    try:
        yield
    except WekalikeError:
        raise
    except Exception as error:
        raise explained(error) from error
