"""Running work on values that stay on the workers.

Every kept value is the result of a task, never scattered data, so Dask can remake it if its worker dies.
"""

from __future__ import annotations

import concurrent.futures
import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from wekalike.cluster.connection import Client
from wekalike.optim.rows import Sums, added
from wekalike.runtime import trust
from wekalike.runtime.errors import WekalikeError
from wekalike.runtime.parallel import threads

_FAN_IN = 8


@dataclass
class WorkerValue:
    """A value and its size, which Dask needs in order to spill it to disk in time."""

    value: Any
    size: int

    def __sizeof__(self) -> int:
        return self.size


def _run(work: Callable[..., Any], *arguments: Any) -> Any:
    with threads.limited(1):  # Dask runs a task per thread already.
        return work(*(item.value if isinstance(item, WorkerValue) else item for item in arguments))


def _add(*parts: Sums) -> Sums:
    return functools.reduce(added, parts)


def submit(client: Client, work: Callable[..., Any], *columns: Iterable[Any]) -> list[Any]:
    """Start ``work`` on each item, as `map` would, and return the futures."""
    futures: list[Any] = client.map(functools.partial(_run, work), *map(list, columns), pure=False)
    return futures


def gather(futures: Sequence[Any]) -> list[Any]:
    """Return the results, or raise the error of the first that failed."""
    import distributed

    try:
        return [future.result() for future in futures]
    except distributed.KilledWorker as error:
        raise WekalikeError(
            "the same piece of work killed several workers, which usually means that they ran out of memory. "
            "Give them more, or use smaller partitions."
        ) from error
    except (concurrent.futures.CancelledError, distributed.comm.CommClosedError) as error:
        raise WekalikeError(
            "the connection to the Dask scheduler was lost, or its client was closed"
        ) from error
    except ModuleNotFoundError as error:
        raise WekalikeError(f"a worker cannot import {error.name}. Install it on every worker.") from error


def run(client: Client, work: Callable[..., Any], *columns: Iterable[Any]) -> list[Any]:
    """Do ``work`` on each item on the workers, as `map` would, and return the results."""
    return gather(submit(client, work, *columns))


def total(client: Client, work: Callable[..., Sums], *columns: Sequence[Any]) -> Sums:
    """Sum ``work`` over the items, in a tree on the workers. Only the sum comes back."""
    level = submit(client, work, *columns)
    while len(level) > 1:
        groups = [level[start : start + _FAN_IN] for start in range(0, len(level), _FAN_IN)]
        level = [client.submit(_add, *group, pure=False) for group in groups]
    sums: Sums = gather(level)[0]
    return sums


def warn_once(by_partition: Iterable[Sequence[trust.Concern]]) -> None:
    """Issue the first concern of each topic that the partitions raised."""
    by_topic: dict[str, list[str]] = {}
    for concerns in by_partition:
        for topic, message in concerns:
            by_topic.setdefault(topic, []).append(message)
    for topic, (first, *others) in by_topic.items():
        trust.warn(
            topic,
            f"In {len(others) + 1} partitions, of which this is the first: {first}" if others else first,
        )
