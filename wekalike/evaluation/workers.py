"""Running tasks here, or in worker processes once that pays."""

import functools
import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from typing import TypeVar

from wekalike.evaluation.failures import explained
from wekalike.runtime import kernels, stopwatch
from wekalike.runtime.errors import OptionError, SchemeError, WekalikeError
from wekalike.runtime.parallel import threads

T = TypeVar("T")
R = TypeVar("R")

# The seconds of work left from which workers repay their start: forked ones, and ones that must import.
_WORTH_FORKING, _WORTH_SPAWNING = 0.15, 4.0
# A first task that takes less may owe its time to imports, and says little about the others.
_WARMING_UP = 0.5
# Idle BLAS threads spin for about this long after they start, which makes a shorter task look threaded.
_SPINNING = 0.1
# A batch saves a worker the wait after each task. A longer one gains nothing, and shares out less evenly.
_LONGEST_BATCH = 10


class TimeLimitError(SchemeError):
    """A task was stopped because it ran out of time."""


def _attempt(work: Callable[[T], R], task: T) -> R | WekalikeError:
    """Return the result of a task, or the error that it ended with."""
    try:
        return work(task)
    except Exception as error:
        failure = explained(error)
        if failure is not error:
            failure.__cause__ = error
        return failure


def run_tasks(
    work: Callable[[T], R],
    tasks: Iterable[T],
    jobs: int | None = None,
    time_limit: float | None = None,
    *,
    isolated: bool = False,
) -> Generator[tuple[T, R | WekalikeError], None, None]:
    """Yield each task with its result or error, in the order in which they finish.

    Without ``jobs``, tasks run here until their timings show that a process per core would be quicker.
    ``isolated`` runs them all in workers, so that we survive work that ends its interpreter. So does a
    ``time_limit``, in seconds per task, since only a process can be stopped.
    """
    check_jobs(jobs)
    waiting = deque(tasks)
    if not isolated and time_limit is None:
        yield from _run_here(work, waiting, jobs)
    if not waiting:
        return
    from wekalike.runtime.parallel.processes import Lost, run_in_processes

    workers = jobs or affordable_workers()
    finished = run_in_processes(
        functools.partial(_attempt, work), _batches(waiting, workers), workers, time_limit
    )
    with closing(finished):
        for task, answer in finished:
            if isinstance(answer, Lost):
                yield task, (TimeLimitError if answer.timed_out else SchemeError)(answer.reason)
            else:
                yield task, answer


def check_jobs(jobs: int | None) -> None:
    """Refuse a number of processes below 1. None leaves the choice to us."""
    if jobs is not None and jobs < 1:
        raise OptionError(f"jobs must be at least 1, not {jobs}")


def _run_here(
    work: Callable[[T], R], waiting: deque[T], jobs: int | None
) -> Generator[tuple[T, R | WekalikeError], None, None]:
    """Take tasks from ``waiting`` and run them, until the rest are better left to workers."""
    timings = _Timings()
    # The first task compiles the kernels, so that the workers inherit them and need not each do it.
    must_compile = kernels.may_compile()
    while waiting:
        if len(waiting) > 1 and not must_compile and (jobs or timings.workers_for(len(waiting))) > 1:
            return
        task, start = waiting.popleft(), stopwatch.now()
        result = _attempt(work, task)
        timings.add(*stopwatch.now().minus(start))
        must_compile = False
        yield task, result


def _batches(waiting: deque[T], workers: int) -> list[list[T]]:
    """Empty ``waiting`` into batches. The last ones shrink, so that the workers end together."""
    batches = []
    while waiting:
        size = min(_LONGEST_BATCH, max(1, len(waiting) // (4 * workers)))
        batches.append([waiting.popleft() for _ in range(size)])
    return batches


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
        left = tasks * each
        if left < _WORTH_FORKING:
            return 1
        keeps_cores_busy = self._cpu_seconds > 0.7 * threads.cores() * self._seconds
        if keeps_cores_busy and each > _SPINNING:
            return 1
        from wekalike.runtime.parallel.processes import can_fork

        return affordable_workers() if can_fork() or left > _WORTH_SPAWNING else 1


def affordable_workers() -> int:
    """Return one worker per core, or fewer if that many copies of this process would not fit in memory."""
    if sys.platform == "win32":
        return threads.cores()
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(threads.cores(), int(0.7 * memory / peak)))
