"""The open data set: its file, class, roles and filters, with undo."""

from __future__ import annotations

import functools
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from wekalike import workflow
from wekalike.base.classifier import Classifier
from wekalike.base.filter import Filter
from wekalike.base.scheme import from_spec
from wekalike.base.tokens import joinOptions
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.ranges import column_of, columns_of, find_column
from wekalike.explorer.state.files import Files
from wekalike.explorer.state.tasks import Task, Workers
from wekalike.io import formats
from wekalike.io.options import ReadOptions, Request
from wekalike.io.partitions import files_in
from wekalike.io.text.sources import located
from wekalike.runtime import trust
from wekalike.runtime.errors import DataError, OptionError
from wekalike.workflow.recipe import short_spec

# The reading options that give a column its role, and those that give it a type.
ROLES, TYPES = ("id", "ignore", "weights"), ("nominal", "numeric", "string", "date")
FILTERED_FILE = "filtered.arff"
_MOST_UNDO_STEPS = 30


class Repeat(NamedTuple):
    """The shell command and the Python program that give a result again."""

    command: str
    python: str


@dataclass(frozen=True)
class DataSpec:
    """All that is needed to make the data again. ``reading`` holds the keywords of `wekalike.read`.

    ``stamp`` holds the size and time that the file had when it was opened.
    """

    path: str
    target: str
    reading: Mapping[str, Any]
    stamp: tuple[int, int]
    filters: tuple[Filter, ...] = ()

    @property
    def declares_types(self) -> bool:
        """Whether the file is of a format whose types no option can change."""
        return formats.format_of(self.path, self.reading.get("format")) == "arff"

    def source(self) -> workflow.Source:
        """Return the file with its class and roles, before any filter. Raise if it has changed."""
        if _stamp(self.path) != self.stamp:
            raise DataError("the file has changed since it was opened. Open it again", self.path)
        return workflow.Source(self.path, target=self.target, **self.reading)

    def chain(self) -> Filter:
        """Return the filters as one, untrained."""
        if len(self.filters) == 1:
            return self.filters[0].makeCopy()
        chain: Filter = from_spec("MultiFilter")
        chain.set_option("filters", [step.makeCopy() for step in self.filters])
        return chain

    def behind_filters(self, classifier: Classifier) -> Classifier:
        """Return a classifier that learns the filters from its own training rows, and so in every fold."""
        if not self.filters:
            return classifier
        wrapper: Classifier = from_spec("FilteredClassifier")
        wrapper.set_option("filter", self.chain())
        wrapper.set_option("classifier", classifier)
        return wrapper

    def flags(self, header: Header) -> list[str]:
        """Return the flags that set the class and read the file, whose ``header`` this is."""
        return [
            "-c",
            column_text(header, header.position(self.target)),
            *ReadOptions(**self.reading).getOptions(),
        ]

    def code(self) -> str:
        """Return the Python that reads the file."""
        keywords = {"target": self.target, **self.reading}
        return f"wekalike.read({self.path!r}, {', '.join(f'{k}={v!r}' for k, v in keywords.items())})"

    def repeat(self, header: Header) -> Repeat:
        """Return what writes the filtered data or, without filters, what describes the data."""
        opening = f"import wekalike\n\ndata = {self.code()}\n"
        if not self.filters:
            command = ["wekalike", "info", self.path, *self.flags(header), "-html", "data.html"]
            return Repeat(shlex.join(command), f"{opening}print(data.toSummaryString())\n")
        name, *options = short_spec(self.chain())
        return Repeat(
            shlex.join(
                ["wekalike", name, "-i", self.path, "-o", FILTERED_FILE, *self.flags(header), *options]
            ),
            f"{opening}step = wekalike.Filter.forName({name!r}, {joinOptions(options)!r})\n"
            f"step.setInputFormat(data)\nwekalike.write(step.process(data), {FILTERED_FILE!r})\n",
        )


@dataclass(frozen=True, eq=False)
class Stage:
    """The data after one step of the user's, which ``step`` names.

    ``as_read`` has the file's columns without the user's roles, ``unfiltered`` has the class and roles, and
    ``data`` has passed the filters. The notes are the warnings of the reader and of the filters.
    """

    step: str
    spec: DataSpec
    as_read: Instances
    unfiltered: Instances
    data: Instances
    reading_notes: Sequence[str] = ()
    filter_notes: Sequence[str] = ()

    def choice_for(self, name: str, among: Sequence[str]) -> str | None:
        """Return which of the `ROLES` or `TYPES` the user has given to one of the file's columns."""
        header = self.as_read.header
        ranges = {option: self.spec.reading.get(option, "") for option in among}
        return next(
            (each for each in among if header.position(name) in columns_of(ranges[each], header)), None
        )


class DataState:
    """The stages so far. A step that fails or is stopped adds none. ``task`` is the latest slow step."""

    def __init__(self, files: Files, workers: Workers):
        self._files, self._workers = files, workers
        self.stages: list[Stage] = []
        self.task: Task | None = None

    @property
    def stage(self) -> Stage | None:
        """The present stage, or None until a file is open."""
        return self.stages[-1] if self.stages else None

    @property
    def is_busy(self) -> bool:
        """Whether a step is under way."""
        return self.task is not None and self.task.is_running

    @property
    def has_failed(self) -> bool:
        """Whether the latest step failed or was stopped."""
        return self.task is not None and self.task.status in ("failed", "stopped")

    def required(self) -> Stage:
        """Return the present stage, once no step is under way."""
        self._refuse_if_busy()
        return self.latest()

    def latest(self) -> Stage:
        """Return the present stage, or say that there is none."""
        if self.stage is None:
            raise OptionError("open some data first, on the Data page")
        return self.stage

    def open(self, path: str, options: ReadOptions | None = None, target: str = "last") -> None:
        """Begin to read a file. ``target`` is the class, as after ``-c``."""
        self._refuse_if_busy()
        path, reading = self._files.checked(path), _changed(options or ReadOptions())
        step = f"open {os.path.basename(path)}"
        self._start("Reading", functools.partial(_read, step, path, reading, target, ()))

    def set_class(self, name: str) -> None:
        """Make one of the file's columns the class."""
        stage = self.required()
        reading = _with_choice(stage, name, ROLES, None)
        self._change(stage, f"class {name}", replace(stage.spec, target=name, reading=reading))

    def set_role(self, name: str, role: str | None) -> None:
        """Give one of the file's columns one of the `ROLES`, or None to take that back."""
        stage = self.required()
        if name == stage.spec.target:
            raise OptionError(f"{name!r} is the class. Choose another class first.")
        self._change(
            stage, f"role of {name}", replace(stage.spec, reading=_with_choice(stage, name, ROLES, role))
        )

    def set_type(self, name: str, kind: str | None) -> None:
        """Read the file again, with one of the `TYPES` for a column, or None for what the file suggests."""
        stage = self.required()
        spec, header = stage.spec, stage.as_read.header
        reading, target = (
            _with_choice(stage, name, TYPES, kind),
            column_text(header, header.position(spec.target)),
        )
        path = self._files.checked(spec.path)
        self._start(
            "Reading", functools.partial(_read, f"type of {name}", path, reading, target, spec.filters)
        )

    def apply(self, step: Filter) -> None:
        """Begin to add a filter after the others."""
        stage = self.required()
        self._change(stage, step.title(), replace(stage.spec, filters=(*stage.spec.filters, step)))

    def remove_filter(self, position: int) -> None:
        """Take one filter out of the chain."""
        stage = self.required()
        filters = list(stage.spec.filters)
        step = f"removal of {filters.pop(position).title()}"
        self._change(stage, step, replace(stage.spec, filters=tuple(filters)))

    def undo(self) -> None:
        """Go back to the stage before this one."""
        self._refuse_if_busy()
        self.task = None
        if len(self.stages) > 1:
            self.stages.pop()

    def _change(self, before: Stage, step: str, spec: DataSpec) -> None:
        """Add a stage that needs no new reading of the file. Without filters, that takes no time."""
        rows = _with_roles(before.as_read, spec)
        stage = Stage(step, spec, before.as_read, rows, rows, before.reading_notes)

        def add_filtered(found: tuple[Instances, list[str]]) -> None:
            self._add(replace(stage, data=found[0], filter_notes=found[1]))

        if spec.filters:
            self.task = self._workers.start("Filtering", functools.partial(_filter_file, spec), add_filtered)
        else:
            self.task = None
            self._add(stage)

    def _start(self, doing: str, work: functools.partial[Iterator[Stage]]) -> None:
        self.task = self._workers.start(doing, work, self._add)

    def _add(self, stage: Stage) -> None:
        self.stages = [*self.stages[-_MOST_UNDO_STEPS:], stage]

    def _refuse_if_busy(self) -> None:
        if self.is_busy:
            raise OptionError("the data is still being read or filtered. Wait for that, or stop it.")


def column_text(header: Header, column: int) -> str:
    """Return what names a column in a flag or a range: its name, or its number if the name would mislead."""
    name = header.names[column]
    is_plain = "," not in name and "-" not in name and name == name.strip() and name
    return name if is_plain and find_column(name, header) == column else str(column + 1)


def _with_choice(stage: Stage, name: str, among: Sequence[str], chosen: str | None) -> dict[str, Any]:
    """Return the reading options, with a column in the range ``chosen`` and in none of the others."""
    header, reading = stage.as_read.header, dict(stage.spec.reading)
    column = header.position(name)
    for option in among:
        columns = [at for at in columns_of(reading.pop(option, ""), header) if at != column]
        if option == chosen:
            columns = [column] if option == "weights" else [*columns, column]
        if columns:
            reading[option] = ",".join(column_text(header, at) for at in columns)
    return reading


def _changed(options: ReadOptions) -> dict[str, Any]:
    values = options.option_values()
    return {name: value for name, value in values.items() if value != options.declared[name].default}


def _stamp(path: str) -> tuple[int, int]:
    with located(path):
        statuses = list(map(os.stat, files_in(path) if os.path.isdir(path) else [path]))
    return sum(each.st_size for each in statuses), max(each.st_mtime_ns for each in statuses)


def _with_roles(as_read: Instances, spec: DataSpec) -> Instances:
    request = Request(ReadOptions(**spec.reading), spec.target, None)
    return request.with_roles(as_read.derive(as_read.header.with_class(spec.target)))


def _read(
    step: str, path: str, reading: dict[str, Any], target: str, filters: tuple[Filter, ...]
) -> Iterator[Stage]:
    """Read a file without its roles, so that they can change later without another reading."""
    stamp = _stamp(path)
    with trust.collecting() as found:
        as_read = formats.read(path, **{name: value for name, value in reading.items() if name not in ROLES})
    header = as_read.header
    column = column_of(target, header)
    if target == "last" and reading.keys() & set(ROLES):
        column = Request(ReadOptions(**reading), -1, None).class_of(header) or 0
    elif target == "last" and header.class_index >= 0:
        column = header.class_index
    spec = DataSpec(path, header.names[column], reading, stamp, filters)
    rows = _with_roles(as_read, spec)
    data, notes = next(_filter_file(spec)) if filters else (rows, [])
    yield Stage(step, spec, as_read, rows, data, [concern.message for concern in found], notes)


def _filter_file(spec: DataSpec) -> Iterator[tuple[Instances, list[str]]]:
    """Yield the filtered data, made just as the command of `DataSpec.repeat` makes it, and the warnings."""
    with trust.collecting():  # The reader's warnings are on the page already.
        rows: Any = spec.source().read()
    with trust.collecting() as found:
        step = spec.chain()
        step.setInputFormat(rows)
        filtered = step.process(rows)
    notes = [concern.message for concern in found]
    if filtered.classIndex() < 0 or filtered.classAttribute() != rows.classAttribute():
        notes.append(
            "The filters remove or change the class, so no classifier can be tested behind them. "
            "To keep this change, download the data and open that."
        )
    elif len(filtered) != len(rows):
        notes.append(
            "The filters add or remove rows. In a run they do so to the training rows alone, "
            f"and the test rows come from all {len(rows):,}."
        )
    yield filtered, notes


def write_filtered(spec: DataSpec, path: str) -> Header:
    """Write the filtered data to a file, and return its header."""
    filtered, _ = next(_filter_file(spec))
    formats.write(filtered, path)
    return filtered.header
