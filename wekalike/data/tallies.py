"""Each attribute's distinct values and their weights by class. Sparse columns are never expanded."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from wekalike.data.cells import codes_of
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense, Store
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.threads import map_threads, row_blocks

R = TypeVar("R")

# Below this many cells in a column, threads spend their time waiting for each other.
_THREADED_CELLS = 20_000


class Tally(NamedTuple):
    """One attribute's known values, rising, and what was counted at each."""

    values: Floats
    rows: Ints  # at each value
    weights: Floats  # values × classes
    missing: Floats  # the weight of each class where the value is missing


class _Cells(NamedTuple):
    values: Floats
    rows: Ints | slice
    background: float  # the value of the rows that are left out


def map_sorted(work: Callable[[Floats], Floats], store: Store, columns: Ints) -> Floats:
    """Return a number for each column, from ``work`` on some columns × their rising values, missing last.

    The gaps of a sparse column come once.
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
            groups = codes_of(values, len(distinct))
        else:
            distinct, order, groups = _grouped(values)
            labels, weights = labels[order], weights[order] if weighted or gaps else weights
        size = len(distinct) + 1
        table = np.bincount(groups * width + labels, weights, size * width).reshape(size, width)
        rows = np.bincount(groups, minlength=size)[:-1]
        if gaps:
            rows[distinct.searchsorted(cells.background)] += gaps - width
        return work(Tally(distinct, rows, table[:-1], table[-1]))  # type: ignore[arg-type]

    return _map_columns(tally, data.store, columns)


def _counted(values: Floats) -> Tally:
    """Tally cells that have no weights or classes to carry along, for which a plain sort is enough."""
    known = np.sort(values)
    known = known[: known.searchsorted(np.nan)]
    starts = np.flatnonzero(_starts(known))
    rows = np.diff(starts, append=len(known))
    return Tally(
        known[starts], rows, rows[:, None].astype(float), np.array([len(values) - len(known)], float)
    )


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
