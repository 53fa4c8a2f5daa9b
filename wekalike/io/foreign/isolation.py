"""Running another project's reader in a process of its own.

The readers of the old binary formats are written in C or Rust, and a damaged file can end their process.
That must not take a notebook or the Explorer with it.
"""

import faulthandler
import os
from collections.abc import Callable
from typing import TypeVar

from wekalike.runtime import trust
from wekalike.runtime.errors import DataError
from wekalike.runtime.parallel.processes import Lost, run_in_processes

R = TypeVar("R")


def read_apart(read: Callable[[], R]) -> R:
    """Return what ``read`` gives in a worker process, and pass on its warnings and errors."""

    def attempt(_: None) -> tuple[R | Exception, list[trust.Concern]]:
        # A library's last words would bury our message.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        faulthandler.disable()
        with trust.collecting() as concerns:
            try:
                return read(), concerns
            except Exception as error:
                return error, concerns

    ((_, answer),) = run_in_processes(attempt, [[None]], 1)
    if isinstance(answer, Lost):
        raise DataError(
            f"the file is probably damaged, since the library that reads it failed: {answer.reason}. "
            "Save it again, or export it as CSV"
        )
    result, concerns = answer
    for concern in concerns:
        trust.warn(*concern)
    if isinstance(result, Exception):
        raise result
    return result
