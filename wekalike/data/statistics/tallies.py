"""Each attribute's distinct values and their weights by class. Sparse columns are never expanded."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from wekalike.data.cells import codes_of
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense, Store
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.parallel.threads import map_threads, row_blocks

R = TypeVar("R")

# Below this many cells in a column, threads spend their time waiting for each other.
_THREADED_CELLS = 20_000


class ClassWeights(NamedTuple):
    """A table of groups × classes as a list of entries. It grows with the rows, however many classes."""

    groups: Ints
    classes: Ints
    weights: Floats

    def table(self, shape: tuple[int, int]) -> Floats:
        """Return the whole table, in which entries for the same group and class are added up."""
        keys = self.groups * shape[1] + self.classes
        return np.bincount(keys, self.weights, shape[0] * shape[1]).reshape(shape).astype(float, copy=False)

    def merged(self, shape: tuple[int, int]) -> "ClassWeights":
        """Return one entry for each group and class that has any weight, in order of group and then class."""
        if shape[0] * shape[1] <= 4 * len(self.groups):  # A table this small is quicker than a sort.
            sums = self.table(shape).ravel()
            keys: Ints = np.flatnonzero(sums > 0)
            return ClassWeights(*np.divmod(keys, shape[1]), sums[keys])
        keys, places = np.unique(self.groups * shape[1] + self.classes, return_inverse=True)
        sums = np.bincount(places, self.weights).astype(float, copy=False)
        return ClassWeights(*np.divmod(keys[sums > 0], shape[1]), sums[sums > 0])


@dataclass
class Tally:
    """One attribute's distinct known values, rising, and what was counted at each.

    In ``cells``, a group is a position in ``values``; one more group, the last, has the missing values.
    """

    values: Floats
    rows: Ints  # at each value
    cells: ClassWeights
    class_count: int

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of groups and of classes."""
        return len(self.values) + 1, self.class_count

    @cached_property
    def weights(self) -> Floats:
        """The weight at each known value, as values × classes."""
        return self.cells.table(self.shape)[:-1]


class _Cells(NamedTuple):
    values: Floats
    rows: Ints | slice
    background: float  # the value of the rows that are left out


def map_sorted(work: Callable[[Floats], Floats], store: Store, columns: Ints) -> Floats:
    """Return a result for each column, from ``work`` on some columns × their rising values, missing last.

    The value that a sparse column leaves unstored comes once.
    """

    def ordered(cells: Floats) -> Floats:
        cells.sort()
        with np.errstate(invalid="ignore", over="ignore"):
            return work(cells)

    def one(column: int, cells: _Cells) -> Floats:
        gap = [cells.background] if len(cells.values) < store.shape[0] else []
        return ordered(np.append(cells.values, gap)[None])

    if not len(columns):
        return np.empty(0)
    if not isinstance(store, Dense):
        return np.concatenate(_map_columns(one, store, columns))
    groups = row_blocks(len(columns), store.shape[0], 2 * _THREADED_CELLS)
    return np.concatenate(map_threads(lambda at: ordered(store.matrix.T[columns[at]]), groups))


def map_tallies(work: Callable[[Tally], R], data: Instances, columns: Ints, by_class: bool = True) -> list[R]:
    """Return ``work(tally)`` for each column. No class may be missing, unless ``by_class`` is off.

    A nominal attribute's values are all its declared labels.
    """
    width = data.numClasses() if by_class else 1
    classes = data.class_values().astype(np.intp) if by_class else np.zeros(len(data), dtype=np.intp)
    weighted = bool((data.weights != 1).any())
    totals = np.bincount(classes, data.weights, width)

    def tally(column: int, cells: _Cells) -> R:
        values, labels, weights = cells.values, classes[cells.rows], data.weights[cells.rows]
        gaps, is_nominal = len(data) - len(values), data.header.attributes[column].isNominal()
        if not (by_class or weighted or gaps or is_nominal):
            return work(_counted(values))
        if gaps:  # The rows left out become one cell per class.
            left = np.maximum(totals - np.bincount(labels, weights, width), 0)
            values = np.append(values, np.full(width, cells.background))
            labels, weights = np.append(labels, np.arange(width)), np.append(weights, left)
        if is_nominal:
            distinct = np.arange(data.header.label_counts[column], dtype=float)
            groups: Ints = codes_of(values, missing=len(distinct))
        else:
            distinct, order, groups = _grouped(values)
            labels, weights = labels[order], weights[order] if weighted or gaps else weights
        rows = np.bincount(groups, minlength=len(distinct) + 1)[:-1]
        if gaps:
            rows[distinct.searchsorted(cells.background)] += gaps - width
        return work(Tally(distinct, rows, ClassWeights(groups, labels, weights), width))

    return _map_columns(tally, data.store, columns)


def _counted(values: Floats) -> Tally:
    """Tally cells that have no weights or classes to carry along, for which a plain sort is enough."""
    known = np.sort(values)
    known = known[: known.searchsorted(np.nan)]
    starts = np.flatnonzero(_starts(known))
    rows = np.diff(starts, append=len(known))
    weights = np.append(rows, len(values) - len(known)).astype(float)
    cells = ClassWeights(np.arange(len(weights)), np.zeros(len(weights), dtype=np.intp), weights)
    return Tally(known[starts], rows, cells, 1)


def _grouped(values: Floats) -> tuple[Floats, Ints, Ints]:
    """Return the distinct values, an order of the cells, and each one's group. Missing is the last group."""
    missing = np.isnan(values)
    if missing.any():  # NaN makes numpy fall back on a much slower sort.
        known = np.flatnonzero(~missing)
        distinct, order, groups = _grouped(values[known])
        gaps = np.flatnonzero(missing)
        return distinct, np.append(known[order], gaps), np.append(groups, np.full(len(gaps), len(distinct)))
    values = np.ascontiguousarray(values)
    order = values.argsort()
    values = values[order]
    starts = _starts(values)
    return values[starts], order, starts.astype(np.intp).cumsum() - 1


def _starts(rising: Floats) -> Bools:
    starts = np.ones(len(rising), dtype=bool)
    np.not_equal(rising[1:], rising[:-1], out=starts[1:])
    return starts


def _map_columns(work: Callable[[int, _Cells], R], store: Store, columns: Ints) -> list[R]:
    by_column = None if isinstance(store, Dense) else store.stored.tocsc()

    def one(column: int) -> R:
        if isinstance(store, Dense) or by_column is None:
            return work(column, _Cells(store.column(column), slice(None), 0.0))
        at = slice(*by_column.indptr[column : column + 2])
        return work(column, _Cells(by_column.data[at], by_column.indices[at], store.background[column]))

    if store.shape[0] * store.cells_per_row < _THREADED_CELLS * store.shape[1]:
        return [one(column) for column in columns.tolist()]
    return map_threads(one, columns.tolist())


def midpoints(values: Floats, above: Ints) -> Floats:
    """Return the cut below each of these positions in a list of rising values."""
    return values[above - 1] / 2 + values[above] / 2
