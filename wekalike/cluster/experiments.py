"""An experiment's folds, spread over a Dask cluster."""

from __future__ import annotations

import copy
import copyreg
import io
import itertools
import pickle
import sys
import threading
import time
import uuid
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing, suppress
from typing import Any

from wekalike.base.scheme import Scheme
from wekalike.cluster import remote
from wekalike.cluster.connection import connect
from wekalike.data.instances import Instances
from wekalike.experiment.sources import is_installed
from wekalike.experiment.store import FoldRecord
from wekalike.experiment.work import FoldTask, OnThisMachine, Workload
from wekalike.runtime.errors import WekalikeError, import_extra
from wekalike.runtime.version import VERSION

distributed = import_extra("distributed", "cluster")
cloudpickle = import_extra("cloudpickle", "cluster")

# A worker hands back the rest of a batch after this long, so that finished folds are soon stored.
_BATCH_SECONDS = 2.0
_LEAST_IN_FLIGHT = 64
# Workers end at about the same time if each gets at least this many batches.
_BATCHES_PER_WORKER = 8
_unpacking = threading.Lock()


class OnCluster:
    """Runs an experiment's folds on Dask: ``experiment.run(backend=OnCluster(client))``.

    ``cluster`` is a ``Client``, a scheduler's address, or "local" for workers on this machine.
    """

    def __init__(self, cluster: Any):
        self.cluster = cluster

    def run(
        self, workload: Workload, tasks: Sequence[FoldTask]
    ) -> Generator[tuple[FoldTask, FoldRecord], None, None]:
        """Yield each task with its record as it finishes."""
        plugin = _WorkloadPlugin(workload, {task.dataset for task in tasks})
        with connect(self.cluster) as client:
            client.register_plugin(plugin, name=plugin.name)
            running: dict[Any, list[FoldTask]] = {}
            try:
                yield from _spread(client, plugin.name, tasks, running)
            finally:
                with suppress(OSError, RuntimeError):  # The scheduler may be gone.
                    client.cancel(list(running))
                    client.unregister_worker_plugin(plugin.name)


def _spread(
    client: Any, name: str, tasks: Sequence[FoldTask], running: dict[Any, list[FoldTask]]
) -> Generator[tuple[FoldTask, FoldRecord], None, None]:
    slots = max(1, sum(client.nthreads().values()))
    waiting, finished = deque(_batches(tasks, slots)), distributed.as_completed(loop=client.loop)
    while waiting or running:
        while waiting and len(running) < max(_LEAST_IN_FLIGHT, 4 * slots):
            (future,) = remote.submit(client, _run_batch, [name], [_Batch(waiting[0], VERSION)])
            running[future] = waiting.popleft()
            finished.add(future)
        future = next(finished)
        batch = running.pop(future)
        if future.status == "error" and isinstance(future.exception(), distributed.KilledWorker):
            # Only a task that ran alone is known to be the cause. The others are tried again one by one.
            records = [FoldRecord({}, "it ended every worker that tried it")] if len(batch) == 1 else []
        else:
            (records,) = remote.gather([future])
        yield from zip(batch, records, strict=False)
        waiting.extendleft([task] for task in reversed(batch[len(records) :]))


def _batches(tasks: Sequence[FoldTask], workers: int) -> list[list[FoldTask]]:
    """Group tasks that share a data set, scheme and run, so that their folds are drawn once."""
    size = max(1, len(tasks) // (workers * _BATCHES_PER_WORKER))
    runs = (list(group) for _, group in itertools.groupby(tasks, lambda task: (*task[:2], task.split.run)))
    return [run[start : start + size] for run in runs for start in range(0, len(run), size)]


class _Batch:
    """Tasks, wrapped so that Dask does not take them for parts of its graph."""

    def __init__(self, tasks: list[FoldTask], version: str):
        self.tasks, self.version = tasks, version


def _run_batch(name: str, batch: _Batch) -> list[FoldRecord]:
    """Return the records of the first tasks of a batch: at least one."""
    if batch.version != VERSION:
        raise WekalikeError(
            f"a worker has wekalike {VERSION}, not {batch.version}. Install the same everywhere."
        )
    worker, records, start = distributed.get_worker(), [], time.monotonic()
    while name not in worker.plugins and time.monotonic() - start < 60:  # It has only just joined.
        time.sleep(0.05)
    workload = worker.plugins[name].unpack()
    with closing(OnThisMachine(1).run(workload, batch.tasks)) as finished:
        for _, record in finished:
            records.append(record)
            if time.monotonic() - start > _BATCH_SECONDS:
                break
    return records


class _WorkloadPlugin(distributed.WorkerPlugin):  # type: ignore[misc, name-defined]
    """The data sets and schemes. Dask gives a plugin once to each worker, also to one that joins later."""

    def __init__(self, workload: Workload, needed: set[int]):
        self.name = f"wekalike-experiment-{uuid.uuid4().hex}"
        self.workload = copy.copy(workload)
        self.workload.datasets = [
            data if at in needed else Instances("unused", []) for at, data in enumerate(workload.datasets)
        ]
        self.workload.schemes, self._packed_schemes = [], _packed(workload)

    def unpack(self) -> Workload:
        """Return a workload for one thread's use."""
        with _unpacking:
            try:
                self.workload.schemes = self.workload.schemes or pickle.loads(self._packed_schemes)
            except ImportError as error:
                raise WekalikeError(f"a worker cannot load a scheme: {error}. Install that there.") from error
        return copy.copy(self.workload)


class _SchemePickler(cloudpickle.Pickler):  # type: ignore[misc, name-defined]
    """Sends a scheme's class along with it, where ordinary pickling would send the name of its file."""

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, Scheme):
            return super().reducer_override(value)
        if estimator := getattr(value, "estimator_class", None):
            return _blank_bridged, (estimator,), vars(value)
        return copyreg.__newobj__, (type(value),), vars(value)  # type: ignore[attr-defined]


def _blank_bridged(estimator: type) -> Scheme:
    from wekalike.classifiers.sklearn.bridged import bridge

    return object.__new__(bridge(estimator))


def _packed(workload: Workload) -> bytes:
    """Pickle the schemes with the code of every module that was not installed as a package."""
    own = {name for name in workload.modules if name in sys.modules and not is_installed(name)}
    stream = io.BytesIO()
    with ExitStack() as undo:
        for name in own - cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(sys.modules[name])
            undo.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        try:
            _SchemePickler(stream).dump(list(workload.schemes))
        except (TypeError, pickle.PicklingError) as error:
            raise WekalikeError(f"a scheme cannot be sent to the cluster: {error}") from error
    return stream.getvalue()
