"""The training rows in the order of each attribute. That order does not depend on the rows' weights, so
boosting sorts once for all its rounds.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from wekalike.data.instances import Instances
from wekalike.data.storage import Sparse, Store
from wekalike.java.sorting import compiled_quicksort
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import map_threads, row_blocks


class SortedInputs(NamedTuple):
    """Input i has the entries of ``rows`` and ``values`` from ``starts[i]`` to ``starts[i + 1]``.

    Numbers rise, with missing ones last. Labels are not sorted. Dense data has an entry for each of its n
    rows. In sparse data, one entry with the row number n stands for all the rows that store no value.
    """

    is_sparse: bool
    label_counts: Ints  # int64: 0 for a numeric input
    starts: Ints  # int64
    rows: Ints  # int32
    values: Floats


_kept: ContextVar[dict[Store, SortedInputs] | None] = ContextVar("sorted columns", default=None)


@contextmanager
def sorting_once() -> Iterator[None]:
    """Let the stumps that are trained in this block, on the same cells, share one sort."""
    token = _kept.set({})
    try:
        yield
    finally:
        _kept.reset(token)


def sorted_columns(data: Instances) -> SortedInputs:
    """Sort the inputs of ``data``, or return them as they were sorted earlier in a `sorting_once` block."""
    kept = _kept.get()
    if kept and data.store in kept:
        return kept[data.store]
    columns = _sort(data)
    # Whole weights add up alike in any order. With others, as in boosting, rounding settles tied splits.
    is_order_felt = kept is not None or (data.weights % 1).any()
    if is_order_felt and data.classAttribute().isNominal() and not data.is_sparse:
        _order_ties_as_weka(columns, data)
    if kept is not None:
        kept.clear()
        kept[data.store] = columns
    return columns


def _sort(data: Instances) -> SortedInputs:
    store, inputs, count = data.store, data.header.inputs(), len(data)
    by_column = store.stored.tocsc() if isinstance(store, Sparse) else None
    if by_column is None:
        sizes = np.full(len(inputs), count)
    else:
        sizes = np.minimum(np.diff(by_column.indptr)[inputs] + 1, count)
    starts = np.append(0, sizes.cumsum()).astype(np.int64)
    labels = data.header.label_counts[inputs].astype(np.int64)
    columns = SortedInputs(
        data.is_sparse, labels, starts, np.empty(starts[-1], np.int32), np.empty(starts[-1])
    )

    def sort_block(block: slice) -> None:
        for at, column in enumerate(inputs[block].tolist(), block.start):
            if isinstance(store, Sparse) and by_column is not None:
                stored = slice(by_column.indptr[column], by_column.indptr[column + 1])
                rows = np.append(by_column.indices[stored], count)[: sizes[at]]
                values = np.append(by_column.data[stored], store.background[column])[: sizes[at]]
            else:
                rows, values = np.arange(count), store.copied_column(column)
            order = slice(None) if labels[at] else _sort_keys(values).argsort()
            entries = slice(starts[at], starts[at + 1])
            columns.rows[entries], columns.values[entries] = rows[order], values[order]

    map_threads(sort_block, row_blocks(len(inputs), starts[-1] / len(inputs)))
    return columns


def _sort_keys(values: Floats) -> Floats:
    """Return a copy with infinity for a missing value. NaN would slow numpy's sort down."""
    return np.fmin(values, np.inf)


def _order_ties_as_weka(columns: SortedInputs, data: Instances) -> None:
    """Reorder rows with equal values. Weka sorts by each number in turn, from the order it has reached."""
    order = np.arange(len(data))
    for at, column in enumerate(data.header.inputs().tolist()):
        entries = slice(columns.starts[at], columns.starts[at + 1])
        keys = _sort_keys(columns.values[entries])
        if columns.label_counts[at]:
            columns.rows[entries], columns.values[entries] = order, columns.values[entries][order]
        elif (keys[1:] == keys[:-1]).any():
            compiled_quicksort(_sort_keys(data.store.copied_column(column))[order], order)
            columns.rows[entries] = order
        else:
            order = columns.rows[entries].astype(np.intp)
