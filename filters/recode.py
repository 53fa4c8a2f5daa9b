"""Replacing the cells of some columns, each by a function of its own."""

from collections.abc import Callable

import numpy as np

from wekalike.data.storage import Dense, Sparse, Store
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import map_threads, row_blocks


def recode(store: Store, columns: Ints, convert: Callable[[int, Floats], Floats]) -> Store:
    """Return a copy in which each of ``columns`` is ``convert(column, its cells)``.

    Of a sparse column, ``convert`` sees the stored cells, and then the value of the others if there are any.
    """
    if not len(columns):
        return store
    if isinstance(store, Sparse):
        return _recode_sparse(store, columns, convert)
    result, chosen = np.empty(store.shape, order="F"), set(columns.tolist())
    columns_first = result.T

    def fill(part: slice) -> None:
        for column in range(part.start, part.stop):
            if column in chosen:
                columns_first[column] = convert(column, columns_first[column])

    map_threads(lambda rows: np.copyto(result[rows], store.matrix[rows]), row_blocks(*store.shape, 100_000))
    map_threads(fill, row_blocks(store.shape[1], store.shape[0]))
    return Dense(result)


def _recode_sparse(store: Sparse, columns: Ints, convert: Callable[[int, Floats], Floats]) -> Sparse:
    by_column, background = store.stored.tocsc(), store.background.copy()
    for column in columns.tolist():
        cells = by_column.data[by_column.indptr[column] : by_column.indptr[column + 1]]
        if len(cells) == store.shape[0]:
            cells[:], background[column] = convert(column, cells), 0
        else:
            converted = convert(column, np.append(cells, background[column]))
            cells[:], background[column] = converted[:-1], converted[-1]
    result = Sparse(by_column.tocsr(), background)
    # A missing value must be a stored cell.
    return Sparse(result.csr()) if np.isnan(background).any() else result
