"""The data sets and schemes of an experiment, each under a name of its own."""

from __future__ import annotations

import glob
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from wekalike.base.classifier import Classifier
from wekalike.base.lookup import registry
from wekalike.base.scheme import from_spec
from wekalike.base.tokens import joinOptions
from wekalike.data.instances import Instances
from wekalike.evaluation.folds import with_fold_keys
from wekalike.experiment.fingerprints import SchemeTrace, data_fingerprint
from wekalike.experiment.results.labels import SchemeKey, numbered
from wekalike.io import formats
from wekalike.runtime import trust
from wekalike.runtime.errors import DataError, OptionError
from wekalike.runtime.files import FilePath
from wekalike.runtime.hashing import file_hash


class DataFile(NamedTuple):
    """A file or glob, how to read it, and the columns that hold its own groups and times."""

    path: str
    read: Callable[[str], Instances] = formats.read
    name: str = ""
    group: str | None = None
    time: str | None = None


DataInput: TypeAlias = FilePath | Instances | DataFile
SchemeInput: TypeAlias = str | Classifier


class Dataset(NamedTuple):
    """A data set, its name in the results, the file that it came from, and the warnings about it."""

    name: str
    data: Instances
    path: str | None
    file_sha256: str | None
    fingerprint: str
    warnings: tuple[str, ...] = ()

    def warned(self, concerns: Iterable[trust.Concern]) -> Dataset:
        """Issue these concerns, and return this data set with their messages, for the results."""
        messages = list(self.warnings)
        for topic, message in concerns:
            trust.warn(topic, message)
            messages.append(message)
        return self._replace(warnings=tuple(messages))

    def with_data(self, data: Instances) -> Dataset:
        """Return this data set with changed data, and the fingerprint of that."""
        return self if data is self.data else self._replace(data=data, fingerprint=data_fingerprint(data))


class SchemeEntry(NamedTuple):
    """A classifier, and how the results know it."""

    key: SchemeKey
    classifier: Classifier
    trace: SchemeTrace


def _with_names(given: Any) -> list[tuple[str, Any]]:
    """Take one thing, a mapping from names, or a sequence whose items may be (name, thing)."""
    if isinstance(given, Mapping):
        return [(str(name), item) for name, item in given.items()]
    if (
        isinstance(given, str | Instances | DataFile)
        or not isinstance(given, Iterable)
        or hasattr(given, "columns")
    ):
        return [("", given)]
    return [item if type(item) is tuple and len(item) == 2 else ("", item) for item in given]


def load_datasets(
    given: DataInput | Sequence[DataInput] | Mapping[str, DataInput], group: str | None, time: str | None
) -> list[Dataset]:
    """Read every data set. Those with the same relation name are told apart by their files.

    ``group`` and ``time`` name the columns of the fold keys, where a `DataFile` does not name its own.
    """
    found: list[Dataset] = []
    for name, item in _with_names(given):
        if isinstance(item, str | os.PathLike):
            item = DataFile(os.fspath(item))
        if isinstance(item, DataFile):
            loaded = [(*_read(item, path), path) for path in _matches(item.path)]
            name, key_columns = name or item.name, (item.group or group, item.time or time)
        elif isinstance(item, Instances):
            loaded = [(item, [], None)]  # type: ignore[list-item]
            key_columns = group, time
        else:
            raise OptionError(
                f"a data set must be a path or Instances, not {type(item).__name__}: "
                "use Instances.from_pandas or Instances.from_numpy"
            )
        for as_read, concerns, path in loaded:
            data = _keyed(as_read, *key_columns, place=path or name or as_read.relationName())
            new = Dataset(name or data.relationName(), data, path, file_hash(path), data_fingerprint(data))
            twin = next((old for old in found if old.fingerprint == new.fingerprint), None)
            if twin and twin.name == new.name and twin.path and path and _is_same_file(twin.path, path):
                continue  # Two globs matched it.
            if twin:
                message = (
                    f"{twin.path or twin.name} and {path or new.name} hold the same data, "
                    "so the tests across data sets count it twice."
                )
                concerns.append(trust.Concern("twin data", message))
            found.append(new.warned(concerns))
    if not found:
        raise OptionError("an experiment needs at least one data set")
    return [each._replace(name=name) for each, name in zip(found, _distinct_names(found), strict=True)]


def _read(file: DataFile, path: str) -> tuple[Instances, list[trust.Concern]]:
    with trust.collecting() as concerns:
        return file.read(path), concerns


def _keyed(data: Instances, group: str | None, time: str | None, place: str) -> Instances:
    try:
        return with_fold_keys(data, group, time)
    except (DataError, OptionError) as error:
        raise type(error)(f"{place}: {error}") from error


def _is_same_file(one: str, other: str) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def _matches(pattern: str) -> list[str]:
    if os.path.exists(pattern) or glob.escape(pattern) == pattern:
        return [pattern]
    if paths := sorted(glob.glob(pattern, recursive=True)):
        return paths
    raise DataError("no file matches this pattern", pattern)


def _distinct_names(datasets: list[Dataset]) -> list[str]:
    """Add to a shared name the shortest thing that tells its data sets apart."""
    details: list[Callable[[Dataset], object]] = [
        lambda each: os.path.basename(each.path or ""),
        lambda each: each.path and os.path.join(*os.path.abspath(each.path).split(os.sep)[-2:]),
        lambda each: each.data.classIndex() >= 0 and each.data.classAttribute().name(),
    ]
    names = [each.name for each in datasets]
    for shared in (name for name, count in Counter(names).items() if count > 1):
        group = {at: each for at, each in enumerate(datasets) if each.name == shared}
        for detail in details:
            if len(set(filter(None, map(detail, group.values())))) == len(group):
                for at, each in group.items():
                    names[at] = f"{shared} ({detail(each)})"
                break
    return numbered(names)


def make_schemes(
    given: SchemeInput | Sequence[SchemeInput] | Mapping[str, SchemeInput],
) -> list[SchemeEntry]:
    """Make an untrained copy of every classifier, and take its fingerprint."""
    found: dict[tuple[str, str], SchemeEntry] = {}
    for name, item in _with_names(given):
        if not isinstance(item, str | Classifier):
            raise OptionError(
                f'a scheme must be a Classifier or a text such as "Logistic -R 1", not {item!r}'
            )
        classifier = from_spec(item, "classifier") if isinstance(item, str) else item.makeCopy()
        trace = SchemeTrace(classifier)
        version = str(int(trace.fingerprint, 16) % 10**15)  # A spreadsheet keeps 15 digits.
        key = SchemeKey(
            registry.full_name(type(classifier)), joinOptions(classifier.getOptions()), version, name
        )
        if twin := found.get((key.spec(), version)):
            names = f" (as {twin.key.name!r} and {name!r})" if name and twin.key.name else ""
            raise OptionError(f"{key.spec()} is given twice{names}; keep one")
        found[key.spec(), version] = SchemeEntry(key, classifier, trace)
    if not found:
        raise OptionError('an experiment needs at least one scheme, such as -W "Logistic -R 1"')
    return list(found.values())
