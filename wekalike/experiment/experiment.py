"""Several classifiers on several data sets, on shared folds."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wekalike.base.guards.preparation import LEFT_OUT
from wekalike.evaluation.fold_result import once_per_topic
from wekalike.evaluation.folds import method_name, refuse_repeated_time_folds
from wekalike.experiment import store
from wekalike.experiment.checking import prepared
from wekalike.experiment.inputs import DataInput, SchemeInput, load_datasets, make_schemes
from wekalike.experiment.manifest import manifest
from wekalike.experiment.results import columns, table
from wekalike.experiment.results.labels import labels_of
from wekalike.experiment.results.table import Results
from wekalike.experiment.splits import ExperimentSettings
from wekalike.experiment.store import FoldRecord, FoldStore, RecordKey
from wekalike.experiment.work import Backend, FoldTask, OnThisMachine, Workload
from wekalike.java.numbers import trimmed
from wekalike.runtime import progress, trust
from wekalike.runtime.errors import DataError, OptionError
from wekalike.runtime.files import FilePath, make_folder, replacing
from wekalike.runtime.text import one_line

if TYPE_CHECKING:
    import pandas as pd

MAX_TASKS = 1_000_000


class Experiment:
    """Classifiers to test on data sets. Making one reads and checks everything, and trains nothing.

    ``data`` holds paths, globs or `Instances`, and ``schemes`` holds classifiers or their option strings.
    A dict gives them names. The settings are those of `ExperimentSettings`: ``runs``, ``folds``,
    ``split_percentage``, ``group``, ``time``, ``learning_curve`` and ``time_limit``.
    """

    def __init__(
        self,
        data: DataInput | Sequence[DataInput] | Mapping[str, DataInput],
        schemes: SchemeInput | Sequence[SchemeInput] | Mapping[str, SchemeInput],
        **settings: Any,
    ):
        self.settings = ExperimentSettings(**settings)
        folds = self.settings.fold_count() or 1
        self.schemes = make_schemes(schemes)
        self.labels = labels_of([each.key for each in self.schemes])
        self.datasets = load_datasets(data, self.settings.group, self.settings.time)
        for keys in (each.data.fold_keys for each in self.datasets):
            if keys is not None and keys.time is not None:
                refuse_repeated_time_folds(keys, settings.get("runs", 1))
                self.settings.runs = 1
        shares = len(self.settings.learning_curve or [100])
        size = len(self.datasets) * len(self.schemes) * self.settings.runs * folds * shares
        if size > MAX_TASKS:
            raise OptionError(
                f"this experiment has {size:,} folds, and the limit is {MAX_TASKS:,}. Divide it."
            )
        self._splits = self.settings.splits()
        self._classifiers = [each.classifier for each in self.schemes]
        labelled = list(zip(self.labels, self._classifiers, strict=True))
        self.datasets = prepared(self.datasets, labelled, self._splits[0])
        self._targets = {each.name: each.data.classAttribute() for each in self.datasets}
        is_nominal = all(target.isNominal() for target in self._targets.values())
        self.measures = list(columns.USUAL_MEASURES) + ([] if is_nominal else [columns.CORRELATION])
        members = [member for each in self._classifiers for member in each.family()]
        self.measures += [
            size for size in columns.MODEL_SIZES if any(hasattr(each, size) for each in members)
        ]

    @classmethod
    def from_toml(cls, path: FilePath, **settings: Any) -> Experiment:
        """Read an experiment from a plan file. ``settings`` take the place of the file's."""
        from wekalike.experiment.plan import read_plan

        plan = read_plan(path)
        return cls(plan.data, plan.schemes, **plan.settings_with(settings))  # type: ignore[arg-type]

    def run(
        self, out: FilePath | None = None, *, jobs: int | None = None, backend: Backend | None = None
    ) -> pd.DataFrame:
        """Run the folds, and return a row for each. A fold that fails has the reason under ``Summary``.

        With a folder ``out``, every fold is stored as it finishes, and those already there are not run
        again. ``jobs`` is the number of processes on this machine; ``backend`` runs the folds elsewhere.
        """
        if jobs is not None and backend is not None:
            raise OptionError("jobs counts processes on this machine, so it does not go with a backend")
        found = self.results(out, backend or OnThisMachine(jobs))
        if failed := [text for text in found.texts(columns.SUMMARY) if text]:
            trust.warn(
                "failed folds", f"{len(failed)} of {len(found.table)} folds failed. The first {failed[0]}"
            )
        return found.to_pandas()

    def results(self, out: FilePath | None, backend: Backend) -> Results:
        """Do as `run` does with ``out`` and ``backend``, but return `Results`, which needs no pandas."""
        folder = None if out is None else _results_folder(Path(out))
        positions = range(len(self.schemes)), range(len(self.datasets))
        tasks = [
            FoldTask(data, scheme, split)
            for scheme, data, split in itertools.product(*positions, self._splits)
        ]
        with closing(FoldStore(folder)) as fold_store:
            if folder:
                with replacing(folder / table.UNFINISHED_FILE) as note:
                    note.write(b"The last run here has not finished. Its command goes on where it stopped.\n")
            records = self._complete(tasks, fold_store, backend)
            concerns = self._concerns(records)
            found = self._tabulate(tasks, records, concerns)
            if folder:
                found.write(folder, manifest(self.settings, self.datasets, self.schemes))
                (folder / table.UNFINISHED_FILE).unlink()
        for row, found_there in concerns.items():
            place = f"{self.labels[tasks[row].scheme]} on {self.datasets[tasks[row].dataset].name}"
            for topic, message in found_there:
                trust.warn(f"{topic}: {place}", f"{place}: {message}")
        return found

    def _key(self, task: FoldTask) -> RecordKey:
        scheme = self.schemes[task.scheme].trace.fingerprint
        return RecordKey(self.datasets[task.dataset].fingerprint, scheme, task.split.key())

    def _complete(self, tasks: list[FoldTask], fold_store: FoldStore, backend: Backend) -> list[FoldRecord]:
        """Return each task's record, running those that the store cannot answer."""
        limit = self.settings.time_limit
        records = {task: fold_store.get(self._key(task)) for task in tasks}
        pending = [task for task, record in records.items() if record is None or not record.stands(limit)]
        # The schemes take turns, so that the time left is judged from all of them.
        pending.sort(key=lambda task: (task.split.run, task.dataset))
        if pending:
            modules = frozenset().union(*(each.trace.modules for each in self.schemes))
            workload = Workload([each.data for each in self.datasets], self._classifiers, modules, limit)
            title = (
                "Running folds" if len(pending) == len(tasks) else f"Running the other {len(pending):,} folds"
            )
            with (
                progress.task(title, len(pending)) as advance,
                closing(backend.run(workload, pending)) as finished,
            ):
                for task, record in finished:
                    fold_store.put(self._key(task), record)
                    records[task] = record
                    advance(1)
        return [records[task] or FoldRecord({}, "it was never run") for task in tasks]

    def _tabulate(
        self, tasks: list[FoldTask], records: list[FoldRecord], concerns: dict[int, list[trust.Concern]]
    ) -> Results:
        keys = [self.schemes[task.scheme].key for task in tasks]
        values: dict[str, list[Any]] = {
            columns.DATASET: [self.datasets[task.dataset].name for task in tasks],
            columns.RUN: [str(task.split.run) for task in tasks],
            columns.FOLD: [str(task.split.fold) for task in tasks],
            columns.SCHEME: [key.scheme for key in keys],
            columns.OPTIONS: [key.options for key in keys],
            columns.VERSION_ID: [key.version for key in keys],
            **{name: [record.measures.get(name) for record in records] for name in self.measures},
            columns.SUMMARY: [record.failure and columns.FAILED + record.failure for record in records],
        }
        if self.settings.learning_curve:
            values[columns.TRAINING_PERCENT] = [trimmed(task.split.training_percent, 12) for task in tasks]
        if any(each.key.name for each in self.schemes):
            values[columns.SCHEME_NAME] = [self.labels[task.scheme] for task in tasks]
        if any(each.data.fold_keys for each in self.datasets):
            plain = "Cross-validation" if self.settings.fold_count() else "Split"
            methods = [method_name(plain, each.data.fold_keys) for each in self.datasets]
            values[columns.VALIDATION] = [methods[task.dataset] for task in tasks]
        if any(record.choices for record in records):
            values[columns.CHOICES] = [record.choices for record in records]
        warnings = {
            columns.WARNINGS: {row: [each.message for each in found] for row, found in concerns.items()},
            columns.DATA_WARNINGS: {
                row: list(self.datasets[tasks[row].dataset].warnings) for row in concerns
            },
        }
        for name, by_row in warnings.items():
            if any(by_row.values()):
                values[name] = [
                    "\n".join(map(one_line, by_row.get(row, ()))) or None for row in range(len(tasks))
                ]
        first_labels = {name: of.labels[0] for name, of in self._targets.items() if of.labels}
        return Results.from_columns(
            values, first_labels, {each.name: each.fingerprint for each in self.datasets}
        )

    def _concerns(self, records: list[FoldRecord]) -> dict[int, list[trust.Concern]]:
        """Sum up the concerns of each scheme on each data set, by the row of its first fold."""
        count, found = len(self._splits), {}
        for start in range(0, len(records), count):
            by_fold = [
                [trust.Concern(*c) for c in record.concerns] for record in records[start : start + count]
            ]
            # Which columns are left out was said before the folds, once for all schemes.
            found[start] = [concern for concern in once_per_topic(by_fold) if concern.topic != LEFT_OUT]
        return found


def _results_folder(folder: Path) -> Path:
    """Make the results folder, unless that would put someone else's files at risk."""
    make_folder(folder, "results folder")
    ours = table.ARFF_FILE, table.CSV_FILE, table.MANIFEST_FILE, table.UNFINISHED_FILE
    present = [name for name in ours if (folder / name).exists()]
    if present and not (folder / store.FILE_NAME).exists():
        raise DataError(
            f"there is no {store.FILE_NAME} beside this file, so once overwritten it could not be made "
            "again. Move it away, or choose another folder.",
            folder / present[0],
        )
    return folder
