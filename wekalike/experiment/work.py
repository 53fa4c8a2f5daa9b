"""Running folds, and the interface of whatever decides where they run."""

from __future__ import annotations

import itertools
import random
import warnings
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple, Protocol

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.data.instances import Instances
from wekalike.evaluation.fold_result import run_fold
from wekalike.evaluation.folds import Fold, Folds
from wekalike.evaluation.workers import affordable_workers, attempt, run_tasks
from wekalike.experiment.measures import measure
from wekalike.experiment.splits import Split, folds_of_run, share_of
from wekalike.experiment.store import Record
from wekalike.runtime.errors import OptionError, WekalikeError

# Workers end at about the same time if each gets at least this many batches.
_BATCHES_PER_WORKER = 8


class Task(NamedTuple):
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

    def perform(self, task: Task) -> Record:
        """Train and test on one fold."""
        data, scheme, split = self.datasets[task.dataset], self.schemes[task.scheme], task.split
        run = task.dataset, split.run, scheme.order_matters
        if self._latest[0] != run:
            self._latest = run, folds_of_run(data, split, scheme.order_matters)
        fold = self._latest[1][split.fold - 1]
        if split.training_percent < 100:
            fold = fold._replace(train=share_of(fold.train, data, split.training_percent, split.run))
        with self._contained(split) as caught:
            trial = run_fold(scheme, data, fold, split.fold)
        concerns = [*trial.concerns, *((each.category.__name__, str(each.message)) for each in caught)]
        return Record(measure(trial, len(fold.train)), concerns=tuple(dict.fromkeys(concerns)))

    @contextmanager
    def _contained(self, split: Split) -> Iterator[list[warnings.WarningMessage]]:
        """For plug-ins, gather warnings and seed the global generators, which differ between workers."""
        if not self.modules:
            yield []
            return
        random.seed(f"{split.run} {split.fold}")
        np.random.seed([split.run, split.fold])
        with warnings.catch_warnings(record=True) as caught:
            yield caught


class Backend(Protocol):
    """A place where folds run."""

    def run(self, workload: Workload, tasks: Sequence[Task]) -> Generator[tuple[Task, Record], None, None]:
        """Yield each task with its record as it finishes, failures included. Closing stops the work."""


class OnThisMachine:
    """Runs folds in ``jobs`` processes: by default, one per core where that pays."""

    def __init__(self, jobs: int | None = None):
        if jobs is not None and jobs < 1:
            raise OptionError(f"jobs must be at least 1, not {jobs}")
        self.jobs = jobs

    def run(self, workload: Workload, tasks: Sequence[Task]) -> Generator[tuple[Task, Record], None, None]:
        """Yield each task with its record as it finishes."""
        if not workload.modules and workload.time_limit is None:
            with closing(run_tasks(workload.perform, tasks, self.jobs)) as finished:
                yield from ((task, _as_record(result)) for task, result in finished)
            return
        # Only a process of its own can be stopped, or survive a plug-in that ends the interpreter.
        from wekalike.runtime.processes import Lost, run_in_processes

        def work(task: Task) -> Record:
            return _as_record(attempt(workload.perform, task))

        jobs, limit = self.jobs or affordable_workers(), workload.time_limit
        with closing(run_in_processes(work, batches(tasks, jobs), jobs, limit)) as outcomes:
            for task, outcome in outcomes:
                if isinstance(outcome, Lost):
                    outcome = Record({}, outcome.reason, limit if outcome.timed_out else None)
                yield task, outcome


def _as_record(result: Record | WekalikeError) -> Record:
    return Record({}, str(result) or repr(result)) if isinstance(result, WekalikeError) else result


def batches(tasks: Sequence[Task], workers: int) -> list[list[Task]]:
    """Group tasks that share a data set, scheme and run, so that their folds are drawn once."""
    size = max(1, len(tasks) // (workers * _BATCHES_PER_WORKER))
    runs = (list(group) for _, group in itertools.groupby(tasks, lambda task: (*task[:2], task.split.run)))
    return [run[start : start + size] for run in runs for start in range(0, len(run), size)]
