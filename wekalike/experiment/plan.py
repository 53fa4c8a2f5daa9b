"""Experiments written as TOML files."""

from __future__ import annotations

import contextlib
import functools
import glob
import itertools
import math
import os
import tomllib
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from wekalike.base.options import OptionHandler
from wekalike.base.scheme import MAX_NESTING, Role, Scheme, SchemeListOption, SchemeOption, from_spec
from wekalike.experiment.inputs import DataFile
from wekalike.experiment.splits import ExperimentSettings
from wekalike.io import formats
from wekalike.io.options import ReadOptions
from wekalike.runtime.errors import DataError, OptionError, WekalikeError, suggestion
from wekalike.runtime.files import FilePath

MAX_GRID = 10_000
_MAX_BYTES = 10_000_000

# One point of a grid: the words that name it, and the value there.
_Variant = tuple[list[str], Any]


class PlanFile(NamedTuple):
    """What a plan file asks for. Its paths count from the file's own folder."""

    data: list[DataFile]
    schemes: list[tuple[str, Any]]
    settings: dict[str, Any]
    out: str | None

    def settings_with(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Return the settings with some changed. Asking for folds or for a split drops the file's choice."""
        methods = {"folds", "split_percentage"}
        dropped = methods if methods & set(changes) else set()
        return {name: value for name, value in self.settings.items() if name not in dropped} | dict(changes)


def read_plan(path: FilePath) -> PlanFile:
    """Read a plan, and make its schemes."""
    try:
        with open(path, "rb") as stream:
            content = stream.read(_MAX_BYTES + 1)
        if len(content) > _MAX_BYTES:
            raise ValueError(f"it is larger than {_MAX_BYTES:,} bytes")
        table = tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise DataError(f"cannot read the file: {error.strerror}", path) from error
    except (ValueError, RecursionError) as error:
        raise DataError(f"this is not a sound TOML file: {error}", path) from error
    folder = os.path.dirname(path)
    try:
        _check_keys(table, ["data", "schemes", "out", *ExperimentSettings.declared], "the plan")
        settings = {name: value for name, value in table.items() if name in ExperimentSettings.declared}
        ExperimentSettings(**settings).fold_count()
        data = [_data_file(entry, folder) for entry in _listed(table.get("data", []))]
        with contextlib.chdir(folder or "."):
            schemes = _schemes(table.get("schemes", []))
        for _, scheme in schemes:
            _place_files(scheme, folder)
        return PlanFile(
            data, schemes, settings, os.path.join(folder, _text(table, "out")) if "out" in table else None
        )
    except OptionError as error:
        raise OptionError(f"{os.fspath(path)}: {error}") from error


def _check_keys(table: Mapping[str, Any], known: Collection[str], place: str) -> None:
    for key in table:
        if key not in known:
            raise OptionError(
                f"{place} has no key {key!r}.{suggestion(key, known)} Its keys are: {', '.join(known)}."
            )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(table: Mapping[str, Any], key: str) -> str:
    if not isinstance(value := table.get(key), str):
        raise OptionError(f'expected {key} = "...", but got {"nothing" if value is None else repr(value)}')
    return value


def _data_file(entry: Any, folder: str) -> DataFile:
    """Take a path or glob, or a table of that and how to read it."""
    table = entry if isinstance(entry, dict) else {"path": entry}
    _check_keys(table, ["path", "name", "target", "group", "time", *ReadOptions.declared], "a data set")
    for key in table.keys() & {"target", "group", "time"}:
        _text(table, key)
    options = {key: value for key, value in table.items() if key not in ("path", "name", "group", "time")}
    pattern = os.path.expanduser(_text(table, "path"))
    path = os.path.join(folder, pattern)
    if not os.path.exists(path):
        path = os.path.join(glob.escape(folder), pattern)
    read = functools.partial(formats.read, **options)
    return DataFile(path, read, str(table.get("name", "")), table.get("group"), table.get("time"))


def _schemes(entries: Any) -> list[tuple[str, Any]]:
    """Take a list of schemes or a table of named ones, and spread out their grids."""
    named = entries.items() if isinstance(entries, dict) else [("", entry) for entry in _listed(entries)]
    schemes = []
    for name, entry in named:
        try:
            variants = _variants(entry, "classifier", 0)
        except WekalikeError as error:
            raise OptionError(f"in the scheme {name!r}: {error}" if name else str(error)) from error
        schemes += [(name and " ".join([name, *words]), scheme) for words, scheme in variants]
    return schemes


def _place_files(scheme: Scheme, folder: str) -> None:
    for name, value in scheme.option_values().items():
        if scheme.declared[name].metavar == "FILE" and value:
            setattr(scheme, name, os.path.join(folder, value))
    for part in scheme.parts():
        _place_files(part, folder)


def _variants(entry: Any, role: Role, depth: int) -> list[_Variant]:
    """Make a scheme for each point of its own grid and of the grids of the schemes inside it."""
    if depth > MAX_NESTING:
        raise OptionError(f"schemes are nested more than {MAX_NESTING} deep")
    table = dict(entry) if isinstance(entry, dict) else {"scheme": entry}
    base = from_spec(_text(table, "scheme"), role)
    del table["scheme"]
    grid = table.pop("grid", {})
    if not isinstance(grid, dict) or not all(isinstance(values, list) and values for values in grid.values()):
        raise OptionError("a grid lists some values for each option, as in grid.ridge = [0.1, 1]")
    if twice := table.keys() & grid.keys():
        raise OptionError(f"{min(twice)} is set both in the grid and outside it; keep one")
    choices = {name: _values(base, name, value, depth) for name, value in table.items()}
    for name, values in grid.items():
        choices[name] = [
            ([f"{name}={_word(value)}", *words], made)
            for value in values
            for words, made in _values(base, name, value, depth)
        ]
    variants = []
    for words, values in _crossed(list(choices.values())):
        scheme = base.makeCopy()
        OptionHandler.__init__(scheme, **dict(zip(choices, values, strict=True)))
        variants.append((words, scheme))
    return variants


def _values(owner: Scheme, name: str, value: Any, depth: int) -> list[_Variant]:
    option = owner.declared.get(name)
    if isinstance(option, SchemeOption):
        return _variants(value, option.role, depth + 1)
    if isinstance(option, SchemeListOption):
        return _crossed([_variants(item, option.role, depth + 1) for item in _listed(value)])
    return [([], value)]


def _crossed(choices: list[list[_Variant]]) -> list[_Variant]:
    """Return every way to take one from each list."""
    if (size := math.prod(map(len, choices))) > MAX_GRID:
        raise OptionError(f"the grid has {size:,} points, and the limit is {MAX_GRID:,}")
    return [
        ([word for words, _ in point for word in words], [value for _, value in point])
        for point in itertools.product(*choices)
    ]


def _word(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(
            _word(v) if key == "scheme" else f"{key}={_word(v)}" for key, v in value.items() if key != "grid"
        )
    if isinstance(value, list):
        return "+".join(map(_word, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
