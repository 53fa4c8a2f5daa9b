"""Worker processes that can be stopped one at a time, and that never outlive their parent.

The standard library's pools and joblib's cannot stop one task that runs too long, and one worker's
death breaks the whole pool.
"""

import math
import multiprocessing
import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, TypeVar

from wekalike.core import progress, threads
from wekalike.core.errors import SchemeError, WekalikeError
from wekalike.evaluation import workers

T = TypeVar("T")
R = TypeVar("R")


def _leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _serve(work: Callable[[Any], Any], connection: Connection, parent: int, share: int) -> None:
    """Answer tasks for ever, on ``share`` threads. The first message says that the worker has started."""
    from threadpoolctl import threadpool_limits

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()
    # Libraries that are loaded later read these. OpenMP hangs after a fork unless it has one thread.
    os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"))
    threadpool_limits(1)
    with threads.limited(share), progress.showing(None):
        try:
            connection.send(None)
            while True:
                connection.send(workers.attempt(work, connection.recv()))
        except (EOFError, OSError):
            return


class _Worker(Generic[T]):
    """A process, and the task that it is working on."""

    def __init__(self, work: Callable[[T], Any], share: int):
        if workers.CAN_FORK:
            context: Any = multiprocessing.get_context("fork")
        else:  # loky sends classes defined in a script by value, and does not run the script again.
            from joblib.externals.loky.backend import get_context

            context = get_context("loky")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(work, theirs, os.getpid(), share))
        with warnings.catch_warnings():
            # Python warns of forking beside other threads. Ours are idle, and the worker makes its own.
            warnings.simplefilter("ignore", DeprecationWarning)
            self.process.start()
        theirs.close()
        self.task: T
        self.has_started = False
        self.deadline = math.inf

    def stop(self) -> None:
        """End the process at once."""
        if self.process.is_alive():
            os.kill(self.process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        self.process.join()
        self.connection.close()

    def death(self) -> SchemeError:
        """Say how the process ended."""
        self.process.join(5)
        code = self.process.exitcode or 0
        if code >= 0:
            return SchemeError(f"the worker process ended with status {code}")
        hint = "; if memory ran out, use fewer jobs" if code == -9 else ""
        return SchemeError(f"the worker process was ended by {signal.Signals(-code).name}{hint}")


def in_processes(
    work: Callable[[T], R], waiting: deque[T], count: int, time_limit: float | None
) -> Iterator[tuple[T, R | WekalikeError]]:
    """Yield each task with its result or error. A worker that dies or overruns is replaced."""
    share = max(1, threads.cores() // count)
    busy: list[_Worker[T]] = []
    try:
        while waiting or busy:
            while waiting and len(busy) < count:
                busy.append(_Worker(work, share))
                busy[-1].task = waiting.popleft()
            left = min(worker.deadline for worker in busy) - time.monotonic()
            wait([worker.connection for worker in busy], min(max(left, 0), 3600))
            for worker in list(busy):
                task, is_sound = worker.task, False
                if worker.connection.poll():
                    try:
                        result, is_sound = worker.connection.recv(), True
                    except (EOFError, OSError):
                        result = worker.death()
                elif time.monotonic() >= worker.deadline:
                    result = SchemeError(f"stopped at the time limit of {time_limit:g} seconds")
                else:
                    continue
                is_greeting = is_sound and not worker.has_started
                if is_greeting or (is_sound and waiting):
                    worker.task, worker.has_started = task if is_greeting else waiting.popleft(), True
                    worker.deadline = time.monotonic() + (time_limit or math.inf)
                    with suppress(OSError):  # If it has just died, the next round finds that out.
                        worker.connection.send(worker.task)
                else:
                    worker.stop()
                    busy.remove(worker)
                if not is_greeting:
                    yield task, result
    finally:
        for worker in busy:
            worker.stop()
