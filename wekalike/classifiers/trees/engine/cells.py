"""Dense or sparse cells in one form, so that a kernel is written and compiled once for both."""

from typing import Any, NamedTuple

import numpy as np

from wekalike.data.storage import Dense, Store
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel


class Cells(NamedTuple):
    """A store's cells, sharing its memory. Read them with `cell`."""

    is_sparse: bool
    values: Floats
    # Dense: the distance in ``values`` to the next row, and to the next column.
    row_step: int
    column_step: int
    # Sparse: the arrays of a CSR matrix, and each column's value where none is stored.
    row_starts: Ints
    columns: Ints
    background: Floats


def cells_of(store: Store) -> Cells:
    """Return the cells of a store, for kernels."""
    if isinstance(store, Dense):
        matrix, (rows, width) = store.matrix, store.shape
        if matrix.flags.f_contiguous:
            return Cells(False, _frozen(matrix.ravel("F"), np.float64), 1, rows, *_NOT_SPARSE)
        return Cells(False, _frozen(matrix.ravel("C"), np.float64), width, 1, *_NOT_SPARSE)
    stored = store.stored
    return Cells(
        True,
        _frozen(stored.data, np.float64),
        0,
        0,
        _frozen(stored.indptr, np.int64),
        _frozen(stored.indices, np.int32),
        _frozen(store.background, np.float64),
    )


def _frozen(values: Any, dtype: type) -> Any:
    """Return a read-only view. Some stores are read-only, and numba compiles apart for each kind."""
    view: Any = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


_NOT_SPARSE = _frozen([], np.int64), _frozen([], np.int32), _frozen([], np.float64)


@kernel(allocates=False)
def first_at_least(values: Ints, start: int, stop: int, wanted: int) -> int:
    """Return the first place from ``start`` whose value is ``wanted`` or more, or ``stop``. Values rise."""
    # The halving depends on the length alone, so the processor has no branch to guess wrongly.
    length = stop - start
    while length > 1:
        half = length >> 1
        start += half * (values[np.uint64(start + half - 1)] < wanted)
        length -= half
    return start + (length == 1 and values[start] < wanted)


@kernel(inline=True, allocates=False)
def cell(cells: Cells, row: int, column: int) -> float:
    """Return one cell."""
    if not cells.is_sparse:
        return float(cells.values[row * cells.row_step + column * cells.column_step])
    stop = cells.row_starts[row + 1]
    at = first_at_least(cells.columns, cells.row_starts[row], stop, column)
    return float(cells.values[at] if at < stop and cells.columns[at] == column else cells.background[column])
