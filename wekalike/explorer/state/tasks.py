"""Work in other processes, so that it never holds up the page, and can be stopped wherever it is.

A process is kept for the next task, which then finds its libraries and kernels loaded. Stopping a task
kills its process: nothing else would end a numba kernel or a plug-in's endless loop.
"""

from __future__ import annotations

import functools
import importlib
import os
import pickle
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from typing import Any, Literal, NamedTuple, TypeAlias

import cloudpickle

from wekalike.base.lookup import registry
from wekalike.evaluation.failures import explained
from wekalike.runtime import confinement, progress
from wekalike.runtime.errors import WekalikeError
from wekalike.runtime.parallel import threads, worker

# It runs in the other process. Each value that it yields reaches the page as soon as it is ready.
Work: TypeAlias = Callable[[], Iterator[Any]]

_SECONDS_BETWEEN_REPORTS = 0.1


class Progress(NamedTuple):
    """What a task is doing, and the share of that which is done, if that is known."""

    doing: str
    share: float | None = None


class Task:
    """One piece of work. ``error`` says why it failed."""

    def __init__(self, doing: str):
        self.status: Literal["running", "done", "failed", "stopped"] = "running"
        self.progress, self.error = Progress(doing), ""
        self.began = time.monotonic()
        self.ended = threading.Event()
        self.is_told_to_stop = False

    @property
    def is_running(self) -> bool:
        """Whether it has yet to end."""
        return self.status == "running"

    def stop(self) -> None:
        """Ask for the end of the work. Its process is gone within a moment."""
        self.is_told_to_stop = True


class Workers:
    """Runs tasks, each in a process that has these ``limits`` and has imported the ``plug_ins``."""

    def __init__(self, limits: confinement.Limits, plug_ins: Sequence[str] = ()):
        self._new_process = functools.partial(_Process, limits, tuple(plug_ins))
        self._lock = threading.Lock()
        self._idle: _Process | None = None
        self._tasks: list[Task] = []
        self._is_closed = False

    def start(self, doing: str, work: Work, receive: Callable[[Any], None]) -> Task:
        """Begin some work. Another thread calls ``receive`` with each value that it yields."""
        task = Task(doing)
        self._tasks = [*(each for each in self._tasks if each.is_running), task]
        threading.Thread(target=self._see_through, args=(task, work, receive), daemon=True).start()
        return task

    def prepare(self, modules: Sequence[str]) -> None:
        """Have a process ready that has imported these modules."""
        if not self._is_closed:
            self.start("Preparing", functools.partial(_import, modules), lambda nothing: None)

    def close(self) -> None:
        """Stop every task, and end every process."""
        self._is_closed = True
        for task in self._tasks:
            task.stop()
        for task in self._tasks:
            task.ended.wait(5)
        if idle := self._take_idle():
            idle.end()

    def _take_idle(self) -> _Process | None:
        with self._lock:
            process, self._idle = self._idle, None
        return process

    def _see_through(self, task: Task, work: Work, receive: Callable[[Any], None]) -> None:
        process, is_sound = self._take_idle(), False
        try:
            if process is None or not process.is_alive():
                process = self._new_process()
            is_sound = process.perform(task, work, receive)
        except Exception as error:
            task.error = str(explained(error))
        with self._lock:
            if is_sound and self._idle is None and not self._is_closed:
                self._idle, process = process, None
        if process is not None:
            process.end()
        task.status = "failed" if task.error else "done" if is_sound else "stopped"
        task.ended.set()


class _Process:
    """One worker. Its progress and its values come through a pipe of their own."""

    def __init__(self, limits: confinement.Limits, plug_ins: tuple[str, ...]):
        # A fresh process, since the fork of a server would inherit the locks that its other threads hold.
        from joblib.externals.loky.backend import get_context

        context = get_context("loky")
        self._orders, far_orders = context.Pipe()
        self._news, far_news = context.Pipe(duplex=False)
        perform = functools.partial(_perform, far_news, limits, plug_ins)
        self._process = context.Process(
            target=worker.serve, args=(perform, far_orders, threads.cores(), os.getpid())
        )
        self._process.start()
        far_orders.close()
        far_news.close()

    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    def perform(self, task: Task, work: Work, receive: Callable[[Any], None]) -> bool:
        """Follow a task to its end, and return True; or return False as soon as it is told to stop."""
        try:
            self._orders.send([cloudpickle.dumps(work)])
            while not task.is_told_to_stop:
                ready = wait([self._news, self._orders], _SECONDS_BETWEEN_REPORTS)
                if self._news in ready:
                    news = pickle.loads(self._news.recv_bytes())
                    if isinstance(news, Progress):
                        task.progress = news
                    else:
                        receive(news)
                elif ready:
                    message, error = self._orders.recv()
                    if message is worker.Message.LONG_COMPILE:
                        task.progress = Progress("Compiling, which happens only the first time")
                    elif message is worker.Message.RESULT:
                        task.error = error
                        return True
        except (EOFError, ConnectionError):
            raise WekalikeError(
                "the process of this work ended abruptly, perhaps for lack of memory"
            ) from None
        return False

    def end(self) -> None:
        if self.is_alive():
            worker.kill(self._process.pid)
        self._process.join()
        self._orders.close()
        self._news.close()


def _perform(news: Any, limits: confinement.Limits, plug_ins: Sequence[str], packed_work: bytes) -> str:
    """Do one piece of work inside a worker. Return why it failed, or nothing."""
    sending = threading.Lock()

    def send(value: Any) -> None:
        with sending:
            news.send_bytes(cloudpickle.dumps(value))

    try:
        for name in plug_ins:
            registry.find(name)
        with confinement.confined(limits), progress.showing(_Reporter(send).task):
            for value in pickle.loads(packed_work)():
                send(value)
    except Exception as error:
        return str(explained(error))
    return ""


class _Reporter:
    """Sends the progress of the outermost piece of work whose size is known, at most ten times a second."""

    def __init__(self, send: Callable[[Progress], None]):
        self._send, self._is_taken, self._last = send, False, 0.0

    @contextmanager
    def task(self, description: str, total: float | None) -> Iterator[progress.Advance]:
        if self._is_taken:
            yield lambda amount: None
            return
        done = 0.0

        def advance(amount: float) -> None:
            nonlocal done
            done += amount
            if total and time.monotonic() - self._last >= _SECONDS_BETWEEN_REPORTS:
                self._last = time.monotonic()
                self._send(Progress(description, min(done / total, 1)))

        self._is_taken = bool(total)
        self._send(Progress(description, 0 if total else None))
        try:
            yield advance
        finally:
            self._is_taken = False


def _import(modules: Sequence[str]) -> Iterator[None]:
    for module in modules:
        with suppress(ImportError):  # The work that needs it will say what to install.
            importlib.import_module(module)
    yield from ()
