"""Running tasks here, or in worker processes once that pays."""

import functools
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from typing import TypeVar

from wekalike.evaluation.failures import explained
from wekalike.runtime import threads
from wekalike.runtime.errors import OptionError, SchemeError, WekalikeError

T = TypeVar("T")
R = TypeVar("R")

# The seconds of work left from which workers repay their start: forked ones, and ones that must import.
_WORTH_FORKING, _WORTH_SPAWNING = 0.15, 4.0
# A first task that takes less may owe its time to imports, and says little about the others.
_WARMING_UP = 0.5
# Idle BLAS threads spin for about this long after they start, which makes a shorter task look threaded.
_SPINNING = 0.1


def attempt(work: Callable[[T], R], task: T) -> R | WekalikeError:
    """Return the result of a task, or the error that it ended with."""
    try:
        return work(task)
    except Exception as error:
        failure = explained(error)
        if failure is not error:
            failure.__cause__ = error
        return failure


def run_tasks(
    work: Callable[[T], R], tasks: Iterable[T], jobs: int | None = None, time_limit: float | None = None
) -> Generator[tuple[T, R | WekalikeError], None, None]:
    """Yield each task with its result or error, in the order in which they finish.

    Without ``jobs``, tasks run here until their timings show that a process per core would be quicker.
    A ``time_limit``, in seconds per task, always needs a process, since only that can be stopped.
    """
    if jobs is not None and jobs < 1:
        raise OptionError(f"jobs must be at least 1, not {jobs}")
    waiting, timings = deque(tasks), _Timings()
    while waiting and time_limit is None:
        if len(waiting) > 1 and (jobs or timings.workers_for(len(waiting))) > 1:
            break
        task = waiting.popleft()
        start, start_cpu = time.perf_counter(), time.process_time()
        result = attempt(work, task)
        timings.add(time.perf_counter() - start, time.process_time() - start_cpu)
        yield task, result
    if waiting:
        from wekalike.runtime.processes import Lost, run_in_processes

        count, batches = jobs or affordable_workers(), []
        while waiting:  # Batches save a wait after each task. They shrink, so that the workers end together.
            batches.append([waiting.popleft() for _ in range(max(1, len(waiting) // (4 * count)))])
        with closing(run_in_processes(functools.partial(attempt, work), batches, count, time_limit)) as done:
            for task, answer in done:
                yield task, SchemeError(answer.reason) if isinstance(answer, Lost) else answer


class _Timings:
    """What the tasks run here have cost."""

    def __init__(self) -> None:
        self._is_first = True
        self._count, self._seconds, self._cpu_seconds = 0, 0.0, 0.0

    def add(self, seconds: float, cpu_seconds: float) -> None:
        if not self._is_first or seconds > _WARMING_UP:
            self._count += 1
            self._seconds += seconds
            self._cpu_seconds += cpu_seconds
        self._is_first = False

    def workers_for(self, tasks: int) -> int:
        """Return how many processes are best for so many more tasks."""
        each = self._seconds / max(self._count, 1)
        left, keeps_cores_busy = tasks * each, self._cpu_seconds > 0.7 * threads.cores() * self._seconds
        if left < _WORTH_FORKING or (keeps_cores_busy and each > _SPINNING):
            return 1
        from wekalike.runtime.processes import CAN_FORK

        return affordable_workers() if CAN_FORK or left > _WORTH_SPAWNING else 1


def affordable_workers() -> int:
    """Return one worker per core, or fewer if that many copies of this process would not fit in memory."""
    if sys.platform == "win32":
        return threads.cores()
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(threads.cores(), int(0.7 * memory / peak)))
