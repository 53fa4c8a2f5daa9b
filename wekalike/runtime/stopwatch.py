"""Clocks that stand still while numba compiles or loads code.

A compile takes seconds and happens once. Counted as work, it would spoil an experiment's recorded
times, trip its time limit, and make a quick cross-validation look worth many processes.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

_NOTICE_SECONDS = 1.0
_starting_to_watch, _is_watching = threading.Lock(), False


class Times(NamedTuple):
    """Seconds on the wall clock, and seconds of this process's CPU time."""

    wall: float
    cpu: float

    def minus(self, other: "Times") -> "Times":
        """Return the difference on both clocks."""
        return Times(self.wall - other.wall, self.cpu - other.cpu)


def _system_times() -> Times:
    return Times(time.perf_counter(), time.process_time())


class _Clock:
    """Stands still while any thread has paused it. Pauses may nest."""

    def __init__(self) -> None:
        self._offset = self._stopped_at = Times(0.0, 0.0)
        self.reset()

    def reset(self) -> None:
        self.on_change: Callable[[bool], None] = lambda is_paused: None
        self._lock, self._pauses = threading.RLock(), 0

    def read(self) -> Times:
        with self._lock:
            return self._stopped_at if self._pauses else _system_times().minus(self._offset)

    def pause(self) -> None:
        with self._lock:
            if not self._pauses:
                self._stopped_at = self.read()
                self.on_change(True)
            self._pauses += 1

    def resume(self) -> None:
        with self._lock:
            if not self._pauses:  # The compile began before we listened.
                return
            self._pauses -= 1
            if not self._pauses:
                self._offset = _system_times().minus(self._stopped_at)
                self.on_change(False)


class _CompileNotice:
    """Explains the wait, once, when the compiles of this process have taken a second in all.

    numba compiles in one thread at a time, so the counts need no lock.
    """

    def __init__(self) -> None:
        self.show: Callable[[], None] = self._print_once
        self._is_shown = False
        self._depth, self._started, self._seconds = 0, 0.0, 0.0

    def compile_started(self) -> None:
        if not self._depth:
            self._started = time.perf_counter()
            self._timer = threading.Timer(max(0.0, _NOTICE_SECONDS - self._seconds), self.show)
            self._timer.start()
        self._depth += 1

    def compile_ended(self) -> None:
        if not self._depth:  # The compile began before we listened.
            return
        self._depth -= 1
        if not self._depth:
            self._timer.cancel()
            self._timer.join()
            self._seconds += time.perf_counter() - self._started

    def _print_once(self) -> None:
        if not self._is_shown:
            self._is_shown = True
            print("Compiling with numba. Later runs reuse what can be cached.", file=sys.stderr, flush=True)


clock, notice = _Clock(), _CompileNotice()
if hasattr(os, "register_at_fork"):  # The threads that had paused the clock do not exist in a fork.
    os.register_at_fork(after_in_child=clock.reset)


def now() -> Times:
    """Read both clocks. Only the difference between two readings has a meaning."""
    if "numba" in sys.modules:  # A plug-in may use it without our decorator.
        watch_numba()
    return clock.read()


def watch_numba() -> None:
    """Import numba. From now on each of its compiles pauses the clocks, and a long one is announced."""
    global _is_watching
    with _starting_to_watch:
        if not _is_watching:
            with paused():
                from numba.core import event
                from numba.core.compiler_lock import global_compiler_lock as lock

                _listen(event, "numba:compiler_lock", clock.pause, clock.resume)  # Also held to load code.
                _listen(event, "numba:compile", notice.compile_started, notice.compile_ended)
            if hasattr(os, "register_at_fork"):  # A fork in the middle of a compile could never compile.
                os.register_at_fork(
                    before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
                )
            _is_watching = True


def _listen(event: Any, kind: str, on_start: Callable[[], None], on_end: Callable[[], None]) -> None:
    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            on_start()

        def on_end(self, _: object) -> None:
            on_end()

    event.register(kind, Listener())


@contextmanager
def paused() -> Iterator[None]:
    """Leave the time spent inside off the clocks."""
    clock.pause()
    try:
        yield
    finally:
        clock.resume()
