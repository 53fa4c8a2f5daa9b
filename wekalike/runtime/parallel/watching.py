"""Progress and Ctrl-C for a long kernel that cannot return halfway.

Such a kernel takes a small array, its status. It adds to ``status[DONE]`` as it goes, and returns soon
after ``status[STOP]`` is set. Several threads may share one status: a lost addition only slows the bar.
"""

from collections.abc import Callable
from contextvars import copy_context
from typing import TypeVar

import numpy as np

from wekalike.runtime import progress
from wekalike.runtime.arrays import Floats

R = TypeVar("R")

DONE, STOP = 0, 1
_SECONDS_BETWEEN_LOOKS = 0.1


def watched(work: Callable[[Floats], R], description: str, total: float, *, is_long: bool) -> R:
    """Return ``work(status)``. If it ``is_long``, it runs in another thread while this one reports on it.

    ``total`` is what ``status[DONE]`` will come to. Work that is told to stop at once must change nothing.
    """
    status = np.zeros(2)
    if not is_long:
        return work(status)
    from concurrent.futures import ThreadPoolExecutor, wait

    work(np.array([0.0, 1.0]))  # Compile here, where Ctrl-C reaches the compiler.
    with progress.task(description, total) as advance, ThreadPoolExecutor(1, "wekalike") as thread:
        try:
            running, reported = thread.submit(copy_context().run, work, status), 0.0
            while True:
                is_finished = wait([running], _SECONDS_BETWEEN_LOOKS).done
                done = float(status[DONE])
                advance(done - reported)
                reported = done
                if is_finished:
                    return running.result()
        finally:
            status[STOP] = 1
