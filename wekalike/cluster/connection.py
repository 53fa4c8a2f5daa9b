"""Starting or joining a Dask cluster."""

import logging
import signal
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from wekalike.runtime.errors import OptionError, WekalikeError, import_extra
from wekalike.runtime.files import make_folder
from wekalike.runtime.parallel import threads

# A distributed.Client. Dask is an extra, and mostly without annotations.
Client: TypeAlias = Any

CONNECT_SECONDS, WORKER_SECONDS = 5, 30


@contextmanager
def connect(cluster: str | Client = "local") -> Iterator[Client]:
    """Yield a Dask client for a ``cluster``: "local", a scheduler's address, or a client of your own.

    "local" starts workers on this machine, and stops them afterwards. They listen on 127.0.0.1 alone, and
    have no dashboard.
    """
    distributed = import_extra("distributed", "cluster")
    if isinstance(cluster, distributed.Client):
        yield cluster
        return
    if not isinstance(cluster, str) or (cluster != "local" and ":" not in cluster):
        raise OptionError(f"the cluster must be 'local', tcp://HOST:PORT or a Client, not {cluster!r}")
    with ExitStack() as started:
        address = _start_local_cluster(started) if cluster == "local" else cluster
        try:
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise WekalikeError(
                f"no Dask scheduler answers at {cluster}. Check the address, start one with "
                "'dask scheduler', or use -cluster local."
            ) from error
        started.callback(client.close)
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise WekalikeError(
                f"the scheduler at {cluster} has no workers. Start some with 'dask worker {cluster}'."
            ) from None
        yield client


def _start_local_cluster(started: ExitStack) -> Any:
    """Start a worker per core, and have ``started`` stop them and remove their scratch files.

    A terminal sends Ctrl-C to the workers too, and each would print a traceback. So they are started from
    a thread that blocks the signal, which they inherit. An interruption waits for that thread to end.
    """
    config = import_extra("dask", "cluster").config
    parent = config.get("temporary_directory", None)
    if parent is not None:
        make_folder(Path(parent), "folder for Dask's scratch files")
    scratch = started.enter_context(tempfile.TemporaryDirectory(prefix="wekalike-", dir=parent))

    def start() -> Any:
        if sys.platform != "win32":
            from multiprocessing import resource_tracker

            resource_tracker.ensure_running()  # Started later, it would unblock the signal.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        with config.set(temporary_directory=scratch):
            return started.enter_context(local_cluster(threads.cores(), local_directory=scratch))

    with ThreadPoolExecutor(1) as starter:
        return starter.submit(start).result()


def local_cluster(workers: int, **options: Any) -> Any:
    """Return a cluster of single-threaded processes on 127.0.0.1. ``options`` go to ``LocalCluster``."""
    return import_extra("distributed", "cluster").LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        # Dask always serves a few health routes. None here would put them on every interface.
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
        **options,
    )
