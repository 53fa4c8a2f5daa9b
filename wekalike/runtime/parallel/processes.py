"""Worker processes whose work can be stopped at a time limit, and whose deaths are survived.

This is the parent's side. `wekalike.runtime.parallel.worker` is what runs inside each process.
"""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from contextvars import copy_context
from multiprocessing.connection import wait
from typing import Any, Generic, NamedTuple, TypeVar

from wekalike.runtime import stopwatch
from wekalike.runtime.errors import WekalikeError
from wekalike.runtime.parallel import threads
from wekalike.runtime.parallel.worker import Message, kill, serve

T = TypeVar("T")
R = TypeVar("R")

# A fork starts in milliseconds and shares the data. Elsewhere, system libraries do not survive one.
CAN_FORK = sys.platform == "linux"
_CHECK_SECONDS = 0.5
# These libraries keep pools of threads, and in a fork they wait for ever on threads that are not there.
_HANG_AFTER_FORK = ("duckdb", "grpc", "jax", "polars", "tensorflow", "torch")


def can_fork() -> bool:
    """Tell whether workers can be forks of this process as it is now. If not, they start afresh."""
    if not CAN_FORK or any(library in sys.modules for library in _HANG_AFTER_FORK):
        return False
    if "numba" in sys.modules:
        with suppress(ValueError):  # No function with parallel=True has started numba's threads.
            sys.modules["numba"].threading_layer()
            return False
    return True


class Lost(NamedTuple):
    """Stands for the result of an item whose process ran out of time or died."""

    reason: str
    timed_out: bool = False


def run_in_processes(
    work: Callable[[T], R],
    batches: Iterable[Sequence[T]],
    workers: int,
    time_limit: float | None = None,
) -> Generator[tuple[T, R | Lost], None, None]:
    """Yield each item with ``work(item)`` as it finishes. The cores are shared out among the workers.

    One process takes a batch in order. An item that takes more than ``time_limit`` seconds is `Lost`, and
    so is one that ends its process twice; ``work`` should catch its own exceptions. Closing the
    generator kills the workers.
    """
    # Held throughout: after a fork, each change to BLAS starts its threads anew, and they spin for a while.
    with threads.single_blas:
        yield from _supervise(work, deque(deque(batch) for batch in batches if batch), workers, time_limit)


def _supervise(
    work: Callable[[T], R], waiting: deque[deque[T]], workers: int, time_limit: float | None
) -> Generator[tuple[T, R | Lost], None, None]:
    workers = min(workers, len(waiting))
    share = max(1, threads.cores() // max(workers, 1))
    pool: list[_Worker[T]] = []
    killed_once: list[T] = []
    try:
        while waiting or any(worker.items for worker in pool):
            while waiting and len(pool) < workers:
                pool.append(_Worker(work, share))
            for worker in pool:
                if waiting and not worker.items:
                    worker.give(waiting.popleft())
            busy = [worker for worker in pool if worker.items]
            pause = min(_CHECK_SECONDS, *(worker.time_left(time_limit) for worker in busy))
            ready = wait([worker.pipe for worker in busy], max(pause, 0))
            for worker in busy:
                try:
                    if worker.pipe in ready:
                        done = worker.receive()
                        if waiting and not worker.items:  # It works on while the caller takes the result.
                            worker.give(waiting.popleft())
                        yield from done
                        continue
                    lost = worker.check(time_limit)
                except (EOFError, ConnectionError):
                    lost = worker.cause_of_death()
                if lost is None:
                    continue
                pool.remove(worker)
                worker.stop()
                if lost.timed_out or worker.items[0] in killed_once:
                    yield worker.items.popleft(), lost
                else:  # It may have been killed from outside.
                    killed_once.append(worker.items[0])
                if worker.items:
                    waiting.appendleft(worker.items)
    finally:
        for worker in pool:
            worker.stop()


class _Worker(Generic[T]):
    """One process, the items that it still owes, and when it began the first of them."""

    def __init__(self, work: Callable[[T], Any], share: int):
        context: Any
        if can_fork():
            context = multiprocessing.get_context("fork")
        else:  # Unlike "spawn", this sends classes from a notebook, and does not run the user's script again.
            from joblib.externals.loky.backend import get_context

            context, work = get_context("loky"), _ByValue(work)  # type: ignore[assignment]
        self.items: deque[T] = deque()
        self.began: float | None = None  # None until the process is up
        self.paused_at: float | None = None  # When it began to compile, if it is compiling
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=serve, args=(work, far_end, share, os.getpid()))
        # A daemon, such as a Dask worker, is refused children lest they outlive it. Ours watch for that.
        here = multiprocessing.current_process()
        was_daemon = here.daemon
        try:
            here.daemon = False
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
                _start_from_new_thread(self.process)
        except OSError as error:
            raise WekalikeError(f"cannot start a worker process ({error}). Ask for fewer jobs.") from error
        finally:
            here.daemon = was_daemon
            far_end.close()

    def give(self, items: deque[T]) -> None:
        self.items = items
        self.began = self.began and time.monotonic()
        with suppress(ConnectionError):  # The next read finds that it died.
            self.pipe.send(items)

    def receive(self) -> list[tuple[T, Any]]:
        """Read one message. Return the item that it finishes with its result, if it is one."""
        message, result = self.pipe.recv()
        now = time.monotonic()
        if message is Message.PAUSED:
            self.paused_at = now
        elif message is Message.RESUMED and self.began and self.paused_at:
            self.began, self.paused_at = self.began + now - self.paused_at, None
        elif message is Message.LONG_COMPILE:
            stopwatch.notice.show()
        elif message in (Message.READY, Message.RESULT):
            self.began = now
        return [(self.items.popleft(), result)] if message is Message.RESULT else []

    def time_left(self, limit: float | None) -> float:
        if not (limit and self.began) or self.paused_at:
            return _CHECK_SECONDS
        return self.began + limit - time.monotonic()

    def check(self, limit: float | None) -> Lost | None:
        """Say why a silent worker will never answer, if it will not."""
        is_alive, is_late = self.process.is_alive(), self.time_left(limit) <= 0
        if (is_alive and not is_late) or self.pipe.poll():
            return None
        return Lost(f"stopped at the time limit of {limit:g} s", True) if is_alive else self.cause_of_death()

    def cause_of_death(self) -> Lost:
        self.process.join(1)
        status = self.process.exitcode or 0
        if status >= 0:
            return Lost(f"its process ended with exit status {status}")
        hint = ", perhaps for lack of memory" if status == -9 else ""
        return Lost(f"its process was ended by signal {-status} ({signal.strsignal(-status)}){hint}")

    def stop(self) -> None:
        if self.process.is_alive():
            kill(self.process.pid)
        self.process.join()
        self.pipe.close()


class _ByValue:
    """Unpickles as the function that it was made from, even one that cannot be imported."""

    def __init__(self, function: Any):
        self.function = function

    def __reduce__(self) -> tuple[Any, ...]:
        import pickle

        import cloudpickle

        return pickle.loads, (cloudpickle.dumps(self.function),)


def _start_from_new_thread(process: Any) -> None:
    """Start a process from a thread that has never used OpenMP.

    GNU OpenMP keeps a pool for each thread that calls it. A fork of such a thread inherits the pool
    without its threads, and LightGBM or XGBoost then hang. A fork of a new thread builds a new pool.
    """
    errors: list[Exception] = []

    def start() -> None:
        if sys.platform != "win32":  # The worker inherits this, so Ctrl-C cannot reach it while it starts.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            process.start()
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=copy_context().run, args=(start,))
    thread.start()
    thread.join()
    if errors:
        raise errors[0]
