"""One thread per core, each working on a block of rows, with BLAS held to one thread."""

import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TYPE_CHECKING, Any, TypeVar

from wekalike.runtime import trust

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

T = TypeVar("T")
R = TypeVar("R")

# A block of this many float64 cells stays in a core's cache between two reads.
BLOCK_CELLS = 400_000
# glibc hands a block's scratch arrays back to the system, and faults them in again for the next block,
# until it has once freed something larger. These bytes are never touched, so they cost nothing.
bytes(30 << 20)

_allowed: ContextVar[int | None] = ContextVar("threads", default=None)


def cores() -> int:
    """Return the number of threads or processes that work started here may use.

    That is the count of the innermost `limited` block. Outside one, it is the number of cores that the
    system or container grants, but at most OMP_NUM_THREADS, through which joblib and Dask give each of
    their workers its share.
    """
    if allowed := _allowed.get():
        return allowed
    requested = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if requested.isdecimal() and int(requested) > 0:
        return min(int(requested), _granted_cores())
    return 1 if _is_in_joblib_worker() else _granted_cores()


@functools.cache
def _granted_cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


def _is_in_joblib_worker() -> bool:
    """Recognise joblib's thread and multiprocessing workers, which set no OMP_NUM_THREADS."""
    if "joblib" not in sys.modules:
        return False
    from joblib.parallel import get_active_backend

    return bool(get_active_backend()[0].nesting_level)


class _SingleBlas:
    """Holds BLAS to one thread while any thread is inside. The setting belongs to the whole process."""

    def __init__(self) -> None:
        self._inside = 0
        self._limit: Any = None
        self._new_lock()
        if hasattr(os, "register_at_fork"):  # A fork may copy the lock while another thread holds it.
            os.register_at_fork(after_in_child=self._new_lock)

    def _new_lock(self) -> None:
        self._lock = threading.Lock()

    @functools.cached_property
    def _controller(self) -> Any:
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._limit = self._controller.limit(limits=1)
            self._inside += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.restore_original_limits()


single_blas = _SingleBlas()


@contextmanager
def limited(count: int) -> Iterator[None]:
    """Let the work inside use ``count`` threads. A worker that shares the machine passes 1."""
    token = _allowed.set(count)
    try:
        with single_blas:
            yield
    finally:
        _allowed.reset(token)


@functools.cache
def _pool(size: int, process: int) -> "ThreadPoolExecutor":
    """Return this process's pool: one inherited through a fork has no threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(size, "wekalike")


def map_threads(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Return ``work(item)`` for each item, in order, using every core. Nested calls run in their thread.

    The work sees the caller's context, such as its progress display. Its concerns are raised in the
    calling thread, in the order of the items.
    """
    if len(items) < 2 or (count := cores()) == 1:
        return [work(item) for item in items]
    results: list[Any] = [None] * len(items)
    concerns: list[Sequence[trust.Concern]] = [()] * len(items)
    waiting = list(reversed(range(len(items))))

    def drain() -> None:
        try:
            while True:
                try:
                    position = waiting.pop()
                except IndexError:
                    return
                with trust.collecting() as concerns[position]:
                    results[position] = work(items[position])
        finally:
            waiting.clear()  # After a failure or Ctrl-C, the other threads stop too.

    with limited(1):
        pool = _pool(count - 1, os.getpid())
        helpers = [pool.submit(copy_context().run, drain) for _ in range(min(count, len(items)) - 1)]
        drain()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    for raised in concerns:
        for concern in raised:
            trust.warn(*concern)
    return results


def take_in_order(work: Callable[[T], R], items: Sequence[T], take: Callable[[R], object]) -> None:
    """Do ``work(item)`` on every core, and call ``take`` with one result at a time, in the items' order.

    Each result is taken as soon as its turn has come, so few are held at once.
    """
    early: dict[int, R] = {}
    lock, taken = threading.Lock(), 0

    def contribute(position: int) -> None:
        nonlocal taken
        early[position] = work(items[position])
        with lock:
            while taken in early:
                take(early.pop(taken))
                taken += 1

    map_threads(contribute, range(len(items)))


def sum_threads(work: Callable[[T], R], items: Sequence[T], add: Callable[[R, R], R]) -> R:
    """Add up ``work(item)`` in the items' order, so that the rounding does not depend on the core count."""
    if len(items) == 1:
        return work(items[0])
    total: list[R] = []
    take_in_order(work, items, lambda part: total.append(add(total.pop(), part) if total else part))
    return total[0]


def row_blocks(rows: int, cells_per_row: float, cells: int = BLOCK_CELLS) -> list[slice]:
    """Cut ``rows`` into even blocks of about ``cells`` cells. There is always at least one."""
    count = max(1, min(rows, round(rows * cells_per_row / cells)))
    return [slice(rows * i // count, rows * (i + 1) // count) for i in range(count)]
