"""Running tasks here, or in worker processes once that pays."""

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

from wekalike.core import threads
from wekalike.core.errors import OptionError, WekalikeError
from wekalike.evaluation.failures import explained

T = TypeVar("T")
R = TypeVar("R")

# Forked workers start in milliseconds and share the data. Elsewhere each must import and unpickle.
CAN_FORK = hasattr(os, "sched_getaffinity")
# The seconds of work left from which workers repay their start.
WORTH_SECONDS = 0.15 if CAN_FORK else 4.0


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
    waiting, count = deque(tasks), jobs or threads.cores()
    if time_limit is None:
        done, seconds, cpu_seconds = 0, 0.0, 0.0
        while waiting:
            # Tasks that already keep the cores busy, through threads or on a cluster, gain nothing.
            pays = (
                done and seconds / done * len(waiting) > WORTH_SECONDS and cpu_seconds < 0.7 * count * seconds
            )
            if count > 1 and len(waiting) > 1 and (jobs or pays):
                break
            task = waiting.popleft()
            start, start_cpu = time.perf_counter(), time.process_time()
            result = attempt(work, task)
            done += 1
            seconds += time.perf_counter() - start
            cpu_seconds += time.process_time() - start_cpu
            yield task, result
    if waiting:
        from wekalike.evaluation.processes import in_processes

        yield from in_processes(work, waiting, min(count, len(waiting)), time_limit)
