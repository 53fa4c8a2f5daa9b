"""How every command meets the terminal: errors, warnings, progress, signals and control characters."""

import errno
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from wekalike.runtime import progress
from wekalike.runtime.errors import OptionError
from wekalike.runtime.text import printable
from wekalike.runtime.trust import TrustWarning

# A command that ends sooner shows no progress bar, and so never imports the library that draws it.
_QUIET_SECONDS = 0.6
_REDRAW_SECONDS = 0.1


class _Terminated(KeyboardInterrupt):
    """SIGTERM, raised as Ctrl-C is, so that the same clean-up runs."""


def reported(command: Callable[[], int]) -> int:
    """Run a command, and return its exit status. Whatever goes wrong becomes a message."""
    bars = _Bars(sys.stderr).task if sys.stderr.isatty() else None
    with redirect_stdout(_Printable(sys.stdout)), redirect_stderr(_Printable(sys.stderr)):
        return _status_of(command, bars)


def _status_of(command: Callable[[], int], bars: progress.Display | None) -> int:
    try:
        with _raising_on_sigterm(), _printing_warnings(), progress.showing(bars):
            status = command()
            sys.stdout.flush()
            return status
    except KeyboardInterrupt as interruption:
        word, status = ("terminated", 143) if isinstance(interruption, _Terminated) else ("interrupted", 130)
        print(f"wekalike: {word}", *getattr(interruption, "__notes__", ()), sep=". ", file=sys.stderr)
        return status
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.EPIPE, errno.ENOSPC):
            return _output_lost(error)
        if os.environ.get("WEKALIKE_TRACEBACK"):
            raise
        from wekalike.evaluation.failures import explained

        notes = getattr(error, "__notes__", ())
        print(f"wekalike: error: {explained(error)}", *notes, sep="\n", file=sys.stderr)
        return 2 if isinstance(error, OptionError) else 1


class _Printable:
    """A text stream that spells out control characters, so that no label or name can steer the terminal.

    Data is written as bytes to the stream's ``buffer``, and so stays exact.
    """

    def __init__(self, stream: TextIO):
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(printable(text, keep="\n\t"))
        return len(text)

    def writelines(self, texts: Iterable[str]) -> None:
        for text in texts:
            self.write(text)

    def flush(self) -> None:
        self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def _raising_on_sigterm() -> Iterator[None]:
    """Turn SIGTERM into an exception, so that half-written files are removed and workers are stopped."""
    if threading.current_thread() is not threading.main_thread():  # Only that one may handle signals.
        yield
        return
    own_process = os.getpid()

    def terminate(number: int, frame: object) -> None:
        if os.getpid() != own_process:  # A forked worker inherits this handler, and should just end.
            os._exit(128 + number)
        raise _Terminated

    previous = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _output_lost(error: OSError) -> int:
    """End a command whose standard output is full, or whose reader, such as head, has had enough."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python would flush again on exit.
    if error.errno == errno.EPIPE:
        return 141
    print(f"wekalike: error: cannot write the output: {error.strerror}", file=sys.stderr)
    return 1


def note(message: str) -> None:
    """Say how to read a result that is not in doubt."""
    print(f"wekalike: note: {message}", file=sys.stderr)


@contextmanager
def _printing_warnings() -> Iterator[None]:
    """Print each distinct warning once, as one paragraph with no source line."""
    seen: set[str] = set()

    def show(message: Warning | str, *where: Any, **more: Any) -> None:
        if str(message) not in seen:
            seen.add(str(message))
            print(f"wekalike: warning: {message}", file=sys.stderr)

    with warnings.catch_warnings():
        warnings.simplefilter("always", TrustWarning)
        warnings.showwarning = show
        yield


class _Bars:
    """One bar for each open task. They are drawn when work advances, so that no thread is needed."""

    def __init__(self, terminal: TextIO):
        self._terminal = terminal
        self._next_drawing = time.monotonic() + _QUIET_SECONDS
        self._open: list[dict[str, Any]] = []
        self._shown: Any = None

    @contextmanager
    def task(self, description: str, total: float | None) -> Iterator[progress.Advance]:
        """Show a piece of work for as long as it lasts."""
        bar: dict[str, Any] = {"description": printable(description), "total": total, "done": 0.0, "id": None}

        def advance(amount: float) -> None:
            bar["done"] += amount
            if time.monotonic() >= self._next_drawing:
                self._draw()

        self._open.append(bar)
        try:
            advance(0)
            yield advance
        finally:
            self._open = [other for other in self._open if other is not bar]
            if bar["id"] is not None:
                self._shown.remove_task(bar["id"])
            if self._shown and not self._open:
                self._shown.stop()
                self._shown = None

    def _draw(self) -> None:
        self._next_drawing = time.monotonic() + _REDRAW_SECONDS
        if self._shown is None:
            from rich import console
            from rich import progress as bars

            self._shown = bars.Progress(
                bars.TextColumn("{task.description}", markup=False),
                bars.BarColumn(),
                bars.TaskProgressColumn(),
                bars.TimeRemainingColumn(),
                console=console.Console(file=self._terminal),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                speed_estimate_period=3600,
            )
            self._shown.start()
        for bar in self._open:
            if bar["id"] is None:
                bar["id"] = self._shown.add_task(bar["description"], total=bar["total"])
            self._shown.update(bar["id"], completed=bar["done"])
        self._shown.refresh()
