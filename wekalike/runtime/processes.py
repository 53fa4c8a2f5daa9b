"""Worker processes whose work can be stopped at a time limit, and whose deaths are survived."""

from __future__ import annotations

import gc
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
from multiprocessing.connection import wait
from typing import Any, Generic, NamedTuple, TypeVar

from wekalike.runtime import progress, threads
from wekalike.runtime.errors import WekalikeError

T = TypeVar("T")
R = TypeVar("R")

# A fork starts in milliseconds and shares the data. Elsewhere, system libraries do not survive one.
CAN_FORK = sys.platform == "linux"
_CHECK_SECONDS = 0.5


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
    crew: list[_Worker[T]] = []
    suspects: list[T] = []
    try:
        while waiting or any(worker.items for worker in crew):
            while waiting and len(crew) < workers:
                crew.append(_Worker(work, share))
            for worker in crew:
                if waiting and not worker.items:
                    worker.give(waiting.popleft())
            busy = [worker for worker in crew if worker.items]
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
                crew.remove(worker)
                worker.stop()
                if lost.timed_out or worker.items[0] in suspects:
                    yield worker.items.popleft(), lost
                else:  # It may have been killed from outside.
                    suspects.append(worker.items[0])
                if worker.items:
                    waiting.appendleft(worker.items)
    finally:
        for worker in crew:
            worker.stop()


class _Worker(Generic[T]):
    """One process, the items that it still owes, and when it began the first of them."""

    def __init__(self, work: Callable[[T], Any], share: int):
        context: Any
        if CAN_FORK:
            context = multiprocessing.get_context("fork")
        else:  # Unlike "spawn", this sends classes from a notebook, and does not run the user's script again.
            from joblib.externals.loky.backend import get_context

            context, work = get_context("loky"), _ByValue(work)  # type: ignore[assignment]
        self.items: deque[T] = deque()
        self.began: float | None = None  # None until the process is up
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(work, far_end, share, os.getpid()))
        # A daemon, such as a Dask worker, is refused children lest they outlive it. Ours watch for that.
        here = multiprocessing.current_process()
        was_daemon = here.daemon
        try:
            here.daemon = False
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
                self.process.start()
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
        message, is_greeting = self.pipe.recv(), self.began is None
        self.began = time.monotonic()
        return [] if is_greeting else [(self.items.popleft(), message)]

    def time_left(self, limit: float | None) -> float:
        return self.began + limit - time.monotonic() if limit and self.began else _CHECK_SECONDS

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
            _kill(self.process.pid)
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


def _kill(worker: int) -> None:
    """End a worker, and whatever processes its work started."""
    if sys.platform == "win32":
        os.kill(worker, signal.SIGTERM)
        return
    for send in (os.killpg, os.kill):  # A worker that is still starting has no group yet.
        with suppress(ProcessLookupError):
            send(worker, signal.SIGKILL)


def _serve(work: Callable[[Any], Any], pipe: Any, share: int, parent: int) -> None:
    from threadpoolctl import ThreadpoolController

    gc.freeze()  # Collecting would write to, and so copy, every page that is shared with the parent.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    if sys.platform != "win32":
        os.setpgid(0, 0)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    # These reach the libraries that load later. GNU OpenMP hangs if a fork asks it for more threads.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    ThreadpoolController().select(user_api="openmp").limit(limits=1)
    with threads.limited(share), progress.showing(None), suppress(EOFError, ConnectionError):
        pipe.send("up")
        while True:
            for item in pipe.recv():
                result = work(item)
                sys.stdout.flush()  # The parent may kill us as soon as it has the result.
                pipe.send(result)


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_CHECK_SECONDS)
    _kill(os.getpid())
