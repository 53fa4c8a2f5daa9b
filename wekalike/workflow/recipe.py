"""What a job was asked to do, written as a command or as a Python program."""

from __future__ import annotations

import dataclasses
import os
import shlex
from typing import Any, NamedTuple

from wekalike.base.classifier import Classifier
from wekalike.base.lookup import registry
from wekalike.base.scheme import Scheme
from wekalike.base.tokens import joinOptions
from wekalike.data.header import Header
from wekalike.data.ranges import column_of
from wekalike.runtime.errors import WekalikeError
from wekalike.runtime.files import FilePath
from wekalike.workflow.methods import CrossValidation, Method, SuppliedTestSet
from wekalike.workflow.source import DataInput, Source, as_source

# The command line's flag for each setting of a method.
_FLAGS = {
    "folds": "-x",
    "seed": "-s",
    "runs": "-runs",
    "jobs": "-jobs",
    "keep_models": "-output-models-for-training-splits",
    "percent": "-split-percentage",
    "preserve_order": "-preserve-order",
}


class Recipe(NamedTuple):
    """The arguments of a `Job`."""

    model: Classifier | FilePath
    data: DataInput | None
    method: Method | None
    costs: Any
    toggle: tuple[str, ...]
    group: str | None
    time: str | None
    row_by_row: bool

    def _key_columns(self) -> dict[str, str]:
        named = {"group": self.group, "time": self.time}
        return {keyword: column for keyword, column in named.items() if column is not None}

    def command(self, classifier: Classifier, header: Header) -> str:
        """Write the job for a shell. ``header`` is that of the training data."""
        name, *options = short_spec(classifier)
        if self.data is None:
            flags, options = ["-l", _path(self.model, "model")], []
        else:
            flags = ["-t", source_of(self.data).path, *class_flag(header)]
        if self.data is not None and hasattr(classifier, "build_row_by_row") and not self.row_by_row:
            flags.append("-force-batch-training")
        flags += self._method_flags() + self._reading_flags()
        for keyword, column in self._key_columns().items():
            flags += [f"-{keyword}", column]
        if self.costs is not None:
            flags += ["-m", _path(self.costs, "cost matrix")]
        if self.toggle:
            flags += ["-toggle", ",".join(self.toggle)]
        # The classifier's options come last, since everything after a "--" among them is theirs.
        return shlex.join(["wekalike", name, *flags, *options])

    def _method_flags(self) -> list[str]:
        if self.method is None:
            return [] if self.data is None else ["-no-cv"]
        if isinstance(self.method, SuppliedTestSet):
            return ["-T", source_of(self.method.data).path]
        settings = _changed_settings(self.method)
        if not isinstance(self.method, CrossValidation):
            settings = {"percent": self.method.percent} | settings
        flags = []
        for name, value in settings.items():
            flags += [_FLAGS[name]] if value is True else [_FLAGS[name], str(value)]
        return flags

    def _reading_flags(self) -> list[str]:
        test = self.method.data if isinstance(self.method, SuppliedTestSet) else None
        given = [source_of(data).options.getOptions() for data in (self.data, test) if data is not None]
        if len(given) == 2 and given[1] and given[0] != given[1]:
            raise WekalikeError("a command reads both files with the same options. Use python() instead.")
        return given[0] if given else []

    def python(self, classifier: Classifier, header: Header) -> str:
        """Write the job as a program. ``header`` is that of the training data."""
        if self.data is None:
            arguments = [repr(_path(self.model, "model")), "None"]
        else:
            arguments = [repr(joinOptions(short_spec(classifier))), training_source_code(self.data, header)]
        arguments.append(self._method_code())
        arguments += [f"{keyword}={column!r}" for keyword, column in self._key_columns().items()]
        if self.costs is not None:
            arguments.append(f"costs={_path(self.costs, 'cost matrix')!r}")
        if self.toggle:
            arguments.append(f"toggle={list(self.toggle)!r}")
        if self.row_by_row:
            arguments.append("row_by_row=True")
        listed = "".join(f"    {argument},\n" for argument in arguments)
        return (
            f"from wekalike import workflow\n\njob = workflow.Job(\n{listed})\n"
            "result = job.run()\nprint(result.report())\n"
        )

    def _method_code(self) -> str:
        if self.method is None:
            return "None"
        if isinstance(self.method, SuppliedTestSet):
            return f"workflow.SuppliedTestSet({_source_code(self.method.data, {})})"
        return _call(type(self.method).__name__, [], _changed_settings(self.method))


def short_spec(scheme: Scheme) -> list[str]:
    """Return a scheme's shortest name, and its options unless they are all the defaults."""
    name = registry.full_name(type(scheme))
    is_built_in = registry.built_in_entry(type(scheme)) is not None
    options = scheme.getOptions()
    if is_built_in and options == type(scheme)().getOptions():
        options = []
    return [scheme.title() if is_built_in else name, *options]


def _is_last(header: Header) -> bool:
    return header.class_index == len(header) - 1


def class_flag(header: Header) -> list[str]:
    """Return the flag that chooses the class, unless that is the last column."""
    if _is_last(header):
        return []
    name = header.class_attribute.name()
    # A name such as "2" or "last" would be taken for a position.
    return ["-c", name if column_of(name, header) == header.class_index else str(header.class_index + 1)]


def _changed_settings(method: Method) -> dict[str, Any]:
    values = ((field, getattr(method, field.name)) for field in dataclasses.fields(method))
    return {field.name: value for field, value in values if value != field.default}


def training_source_code(data: DataInput, header: Header) -> str:
    """Write the Python for a data file whose class is that of ``header``."""
    return _source_code(data, {} if _is_last(header) else {"target": header.class_attribute.name()})


def _source_code(data: DataInput, keywords: dict[str, Any]) -> str:
    source = source_of(data)
    options = source.options
    changed = {
        name: value
        for name, value in options.option_values().items()
        if value != options.declared[name].default
    }
    return _call("Source", [source.path], keywords | changed) if keywords or changed else repr(source.path)


def _call(name: str, arguments: list[Any], keywords: dict[str, Any]) -> str:
    listed = [*map(repr, arguments), *(f"{keyword}={value!r}" for keyword, value in keywords.items())]
    return f"workflow.{name}({', '.join(listed)})"


def source_of(data: DataInput) -> Source:
    """Return the file of some data, or say that data in memory cannot be repeated."""
    return as_source(data) or Source(_path(data, "data"))


def _path(given: Any, title: str) -> str:
    if not isinstance(given, str | os.PathLike):
        raise WekalikeError(
            f"the {title} was given in memory, so only a job that names its file can be repeated"
        )
    return str(os.fspath(given))
