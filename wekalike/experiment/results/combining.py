"""Joining the results of several experiments, once their folds are shown to be the same folds."""

from __future__ import annotations

import itertools
import math
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from wekalike.experiment.results import columns
from wekalike.experiment.results.table import Results
from wekalike.java.numbers import trimmed
from wekalike.runtime.errors import DataError, OptionError
from wekalike.runtime.files import FilePath
from wekalike.runtime.text import listing

if TYPE_CHECKING:
    import pandas as pd

ResultsInput: TypeAlias = "FilePath | pd.DataFrame | Results"

# What a key stands for in results that lack its column.
_USUAL_KEYS = {columns.RUN: "1", columns.FOLD: "1", columns.TRAINING_PERCENT: "100"}
_SCHEME_KEYS = columns.SCHEME, columns.OPTIONS, columns.VERSION_ID, columns.SCHEME_NAME
_ERROR = "Root_mean_squared_error"  # Every kind of class has this figure.


class _Folds(NamedTuple):
    """What one source shows of the way that it divided one data set."""

    source: str
    fingerprint: str | None
    method: str
    numbers: set[str]
    sizes: dict[tuple[str, ...], tuple[float, float]]  # of training and test set, by run, fold and percentage


def combined(sources: ResultsInput | Sequence[ResultsInput]) -> Results:
    """Load one source of results, or several as one table. A result that several hold is kept once."""
    listed: list[Any] = list(sources) if isinstance(sources, list | tuple) else [sources]
    if not listed:
        raise OptionError("there are no results to compare: name a results folder or file")
    parts = [source if isinstance(source, Results) else Results.load(source) for source in listed]
    if len(parts) == 1:
        return parts[0]
    names = [
        os.fspath(source) if isinstance(source, str | os.PathLike) else f"table {number}"
        for number, source in enumerate(listed, 1)
    ]
    unproven = _check_folds(parts, names)
    kept = _distinct_rows(parts, names)
    values: dict[str, list[Any]] = {}
    for column in dict.fromkeys(name for part in parts for name in part.table.header.names):
        cells = [_cells(part, column) for part in parts]
        values[column] = [cells[part][row] for part, row in kept]
    first_labels = {name: label for part in parts for name, label in part.first_labels.items()}
    results = Results.from_columns(values, first_labels)
    if unproven:
        results.notes.append(
            f"The folds of {listing(unproven)} have the same sizes in all the files. Some are not in a "
            "results folder, so it was not checked that the data is the same."
        )
    return results


def _cells(results: Results, column: str) -> list[Any]:
    """Return a column as `Results.from_columns` takes it, with each key spelt in one way."""
    if not results.has(column):
        return [_USUAL_KEYS.get(column)] * len(results.table)
    if column in _USUAL_KEYS:
        return [trimmed(number, 12) for number in results.numbers(column).tolist()]
    if column in columns.MEASURES:
        return list(results.numbers(column))
    return [text or None for text in results.texts(column)]


def _folds_by_dataset(results: Results, source: str) -> dict[str, _Folds]:
    found: dict[str, _Folds] = {}
    keys = zip(*(_cells(results, column) for column in _USUAL_KEYS), strict=True)
    sizes = zip(results.numbers(columns.TRAINING_SIZE), results.numbers(columns.TESTING_SIZE), strict=True)
    datasets, methods = results.texts(columns.DATASET), results.texts(columns.VALIDATION)
    for dataset, method, key, size in zip(datasets, methods, keys, sizes, strict=True):
        if dataset not in found:
            by_what = method.partition(", ")[2]  # What follows "Cross-validation" or "Split".
            found[dataset] = _Folds(source, results.fingerprints.get(dataset), by_what, set(), {})
        found[dataset].numbers.add(key[1])
        if not math.isnan(sum(size)):  # A failed fold has no sizes.
            found[dataset].sizes[key] = size
    return found


def _check_folds(parts: Sequence[Results], names: Sequence[str]) -> list[str]:
    """Raise if two sources divided a data set differently. Return those whose content cannot be compared."""
    unproven = []
    for one, other in itertools.combinations(map(_folds_by_dataset, parts, names), 2):
        for dataset in filter(other.__contains__, one):
            first, second = one[dataset], other[dataset]
            if difference := _difference(first, second):
                raise DataError(
                    f"{first.source} and {second.source} did not test on the same folds of {dataset!r}, so "
                    f"their results cannot be paired: {difference}. Run all the schemes on the same data "
                    "with the same settings, or compare each by itself."
                )
            if not (first.fingerprint and second.fingerprint):
                unproven.append(dataset)
    return list(dict.fromkeys(unproven))


def _difference(one: _Folds, other: _Folds) -> str | None:
    """Say how two divisions of a data set differ, if they do."""
    if one.method != other.method:
        return (
            f"the folds are {one.method or 'plain'} in the first, and {other.method or 'plain'} in the second"
        )
    if one.numbers != other.numbers:
        first, second = (
            f"{len(each.numbers)} folds" if len(each.numbers) > 1 else "one split" for each in (one, other)
        )
        return f"a run has {first} in the first, and {second} in the second"
    if one.fingerprint and other.fingerprint and one.fingerprint != other.fingerprint:
        return "the rows, the columns or the class differ"
    for key, sizes in one.sizes.items():
        if other.sizes.get(key, sizes) != sizes:
            first, second = ("{:.0f} and {:.0f}".format(*each) for each in (sizes, other.sizes[key]))
            return (
                f"fold {key[1]} of run {key[0]} trains and tests on {first} rows in the first, "
                f"and on {second} in the second"
            )
    return None


def _distinct_rows(parts: Sequence[Results], names: Sequence[str]) -> list[tuple[int, int]]:
    """Return the source and row of each result, without those that an earlier source has too."""
    kept: list[tuple[int, int]] = []
    known: dict[tuple[Any, ...], tuple[int, float]] = {}  # each result's place in ``kept``, and its error
    for source, part in enumerate(parts):
        keys = zip(
            *(_cells(part, name) for name in (columns.DATASET, *_SCHEME_KEYS, *_USUAL_KEYS)), strict=True
        )
        errors = [math.nan if error is None else error for error in _cells(part, _ERROR)]
        for row, (key, error) in enumerate(zip(keys, errors, strict=True)):
            place, known_error = known.get(key, (None, math.nan))
            if place is None or kept[place][0] == source:  # The analysis refuses repeats within a source.
                known[key] = len(kept), error
                kept.append((source, row))
            elif math.isnan(known_error) and not math.isnan(error):  # The fold had failed before.
                known[key], kept[place] = (place, error), (source, row)
            elif abs(error - known_error) > 1e-5 * max(1, abs(error)):  # Weka's files keep six decimals.
                raise DataError(
                    f"{names[kept[place][0]]} and {names[source]} have different results for {key[1]} on one "
                    f"fold of {key[0]!r}, so their folds or data differ. Compare each by itself."
                )
    return kept
