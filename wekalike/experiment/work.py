"""Running folds, and the interface of whatever decides where they run."""

from __future__ import annotations

import random
import warnings
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple, Protocol

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.base.meta import MetaClassifier
from wekalike.data.instances import Instances
from wekalike.evaluation.fold_result import run_fold
from wekalike.evaluation.folds import Fold, Folds
from wekalike.evaluation.workers import TimeLimitError, check_jobs, run_tasks
from wekalike.experiment.measures import measure
from wekalike.experiment.splits import Split, folds_of_run, share_of
from wekalike.experiment.store import FoldRecord
from wekalike.runtime import stopwatch
from wekalike.runtime.errors import WekalikeError


class FoldTask(NamedTuple):
    """One fold: the positions of a data set and a scheme, and the split."""

    dataset: int
    scheme: int
    split: Split


class Workload:
    """All that is needed to run any task. ``modules`` names the plug-in code behind the schemes."""

    def __init__(
        self,
        datasets: Sequence[Instances],
        schemes: Sequence[Classifier],
        modules: frozenset[str],
        time_limit: float | None,
    ):
        self.datasets, self.schemes, self.modules, self.time_limit = datasets, schemes, modules, time_limit
        self._latest: tuple[object, Folds | Sequence[Fold]] = None, []

    def perform(self, task: FoldTask) -> FoldRecord:
        """Train and test on one fold."""
        data, scheme, split = self.datasets[task.dataset], self.schemes[task.scheme], task.split
        run = task.dataset, split.run, scheme.order_matters
        if self._latest[0] != run:
            self._latest = run, folds_of_run(data, split, scheme.order_matters)
        fold = self._latest[1][split.fold - 1]
        if split.training_percent < 100:
            fold = fold._replace(train=share_of(fold.train, data, split.training_percent, split.run))
        with self._plug_in_context(split) as caught:
            result = run_fold(scheme, data, fold, split.fold)
        concerns = [*result.concerns, *((each.category.__name__, str(each.message)) for each in caught)]
        chosen = result.model.choices() if isinstance(result.model, MetaClassifier) else {}
        return FoldRecord(
            measure(result, len(fold.train)),
            concerns=tuple(dict.fromkeys(concerns)),
            choices=", ".join(f"{name}={value}" for name, value in chosen.items()) or None,
        )

    @contextmanager
    def _plug_in_context(self, split: Split) -> Iterator[list[warnings.WarningMessage]]:
        """For plug-ins, gather warnings and seed the global generators, which differ between workers."""
        if not self.modules:
            yield []
            return
        if "numba" in self.modules:  # A plug-in may import it only once its fold is being timed.
            stopwatch.watch_numba()
        random.seed(f"{split.run} {split.fold}")
        np.random.seed([split.run, split.fold])
        with warnings.catch_warnings(record=True) as caught:
            yield caught


class Backend(Protocol):
    """A place where folds run."""

    def run(
        self, workload: Workload, tasks: Sequence[FoldTask]
    ) -> Generator[tuple[FoldTask, FoldRecord], None, None]:
        """Yield each task with its record as it finishes, failures included. Closing stops the work."""


class OnThisMachine:
    """Runs folds in ``jobs`` processes: by default, one per core where that pays."""

    def __init__(self, jobs: int | None = None):
        check_jobs(jobs)
        self.jobs = jobs

    def run(
        self, workload: Workload, tasks: Sequence[FoldTask]
    ) -> Generator[tuple[FoldTask, FoldRecord], None, None]:
        """Yield each task with its record as it finishes."""
        limit, has_plug_ins = workload.time_limit, bool(workload.modules)
        with closing(run_tasks(workload.perform, tasks, self.jobs, limit, isolated=has_plug_ins)) as finished:
            for task, result in finished:
                if isinstance(result, WekalikeError):
                    exceeded = limit if isinstance(result, TimeLimitError) else None
                    result = FoldRecord({}, str(result) or repr(result), exceeded)
                yield task, result
