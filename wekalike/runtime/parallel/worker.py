"""What runs inside a worker process. `wekalike.runtime.parallel.processes` starts and watches it."""

import enum
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from wekalike.runtime import progress, stopwatch
from wekalike.runtime.parallel import threads

_PARENT_CHECK_SECONDS = 0.5


class Message(enum.Enum):
    """What a worker tells its parent. The time limit stands still between PAUSED and RESUMED."""

    READY = enum.auto()
    RESULT = enum.auto()
    PAUSED = enum.auto()
    RESUMED = enum.auto()
    LONG_COMPILE = enum.auto()


def serve(work: Callable[[Any], Any], pipe: Any, cores: int, parent: int) -> None:
    """Answer each batch of items from ``pipe`` with ``work(item)``, until the process ``parent`` ends."""
    gc.freeze()  # Collecting would write to, and so copy, every page that is shared with the parent.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform != "win32":
        os.setpgid(0, 0)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    _limit_other_libraries(cores)
    sending = threading.Lock()  # Any thread may start a compile.

    def send(message: Message, result: Any = None) -> None:
        with sending:
            pipe.send((message, result))

    stopwatch.clock.on_change = lambda is_paused: send(Message.PAUSED if is_paused else Message.RESUMED)
    stopwatch.notice.show = lambda: send(Message.LONG_COMPILE)
    with threads.limited(cores), progress.showing(None), suppress(EOFError, ConnectionError):
        send(Message.READY)
        while True:
            for item in pipe.recv():
                result = work(item)
                sys.stdout.flush()  # The parent may kill us as soon as it has the result.
                send(Message.RESULT, result)


def _limit_other_libraries(cores: int) -> None:
    """Keep libraries from starting a thread per core in every worker."""
    from threadpoolctl import ThreadpoolController

    ThreadpoolController().select(user_api="openmp").limit(limits=1)
    # These reach the libraries that load later, and those that ask joblib for the cores, as LightGBM does.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    os.environ["LOKY_MAX_CPU_COUNT"] = str(cores)


def kill(worker: int) -> None:
    """End a worker and, except on Windows, whatever processes its work started."""
    if sys.platform == "win32":
        with suppress(OSError):  # Windows denies access to a process that has just ended.
            os.kill(worker, signal.SIGTERM)
        return
    for send in (os.killpg, os.kill):  # A worker that is still starting has no group yet.
        # macOS answers with a PermissionError for a group whose processes have all ended.
        with suppress(ProcessLookupError, PermissionError):
            send(worker, signal.SIGKILL)


def _end_with(parent: int) -> None:
    """Wait until the parent has ended, however it ends, and then end this worker."""
    if sys.platform == "win32":  # There an orphan keeps its parent's id, so we wait on a handle instead.
        import _winapi

        with suppress(OSError):  # It has ended already.
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
            _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
    else:
        while os.getppid() == parent:
            time.sleep(_PARENT_CHECK_SECONDS)
    kill(os.getpid())
