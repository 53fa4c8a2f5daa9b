"""Starting or joining a Dask cluster."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias

from wekalike.runtime import threads
from wekalike.runtime.errors import OptionError, WekalikeError, import_extra

# A distributed.Client. Dask is an extra, and mostly without annotations.
Client: TypeAlias = Any

CONNECT_SECONDS, WORKER_SECONDS = 5, 30


@contextmanager
def connect(cluster: str | Client = "local") -> Iterator[Client]:
    """Yield a client: of new workers on this machine, of the scheduler at an address, or the one given.

    Whatever this starts, it stops. Local workers listen on 127.0.0.1 alone, and have no dashboard.
    """
    distributed = import_extra("distributed", "cluster")
    if isinstance(cluster, distributed.Client):
        yield cluster
        return
    if not isinstance(cluster, str) or (cluster != "local" and ":" not in cluster):
        raise OptionError(f"the cluster must be 'local', tcp://HOST:PORT or a Client, not {cluster!r}")
    with ExitStack() as started:
        address = started.enter_context(local_cluster(threads.cores())) if cluster == "local" else cluster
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
