"""Applying a `ColumnMap` to dense or sparse cells."""

import numpy as np

from wekalike.data.cells import UNSEEN, is_unseen
from wekalike.data.storage import Dense, Sparse, Store, join_columns, make_csr
from wekalike.filters.column_map import ColumnMap
from wekalike.runtime.arrays import Csr, Floats, Ints
from wekalike.runtime.errors import DataError
from wekalike.runtime.parallel.threads import map_threads, row_blocks

# A missing label is missing in every indicator, so it is stored that many times.
MAX_MISSING_INDICATORS = 200_000_000


def map_store(columns: ColumnMap, store: Store) -> Store:
    """Return the mapped cells. They are sparse if the input is, or if they would be mostly zeros.

    An unseen label is no gap, so it is not filled with the commonest label: every nominal column that is
    made from it holds `UNSEEN`. Its numeric indicators are missing, and their means are its average effect.
    """
    mapped = _mapped(columns, store)
    nominal = np.flatnonzero(columns.header.label_counts)
    if len(nominal) and len(unseen_cells(store, np.unique(columns.source[nominal]))[0]):
        sources = store.take_columns(columns.source[nominal])
        rows, at = unseen_cells(sources, np.arange(len(nominal)))
        (mapped.matrix if isinstance(mapped, Dense) else mapped.stored)[rows, nominal[at]] = UNSEEN
    return mapped


def unseen_cells(store: Store, columns: Ints) -> tuple[Ints, Ints]:
    """Return the row and the column of each cell of ``store``, among ``columns``, that is an unseen label."""
    if not len(columns):
        return columns, columns
    if isinstance(store, Dense):
        marks = is_unseen(store.matrix[:, columns])
        rows, at = np.nonzero(marks if marks.any() else marks[:0])  # any() is far quicker than nonzero()
        return rows, columns[at]
    cells = np.flatnonzero(is_unseen(store.stored.data))
    cells = cells[np.isin(store.stored.indices[cells], columns)]
    return store.rows_of(cells), store.stored.indices[cells]


def _mapped(columns: ColumnMap, store: Store) -> Store:
    width = len(columns.source)
    if isinstance(store, Sparse) or width > max(256, 8 * store.shape[1]):
        return map_sparse(columns, store)
    matrix = store.matrix
    result = np.empty((len(matrix), width), order="F" if matrix.flags.f_contiguous else "C")
    map_threads(lambda rows: columns.cells(matrix[rows], result[rows]), row_blocks(len(result), width))
    return Dense(result)


def map_sparse(columns: ColumnMap, store: Store) -> Sparse:
    """Return the mapped cells in sparse form, whatever form they come in."""
    plain, indicators = np.flatnonzero(~columns.is_indicator), np.flatnonzero(columns.is_indicator)
    if not len(indicators):
        return _copies(columns, plain, store)
    if not len(plain):
        return _indicators(columns, indicators, store)
    joined = join_columns([_copies(columns, plain, store), _indicators(columns, indicators, store)])
    assert isinstance(joined, Sparse)
    return (
        joined
        if plain[-1] < indicators[0]
        else joined.take_columns(np.argsort(np.concatenate([plain, indicators])))
    )


def _copies(columns: ColumnMap, outputs: Ints, store: Store) -> Sparse:
    taken = store.take_columns(columns.source[outputs])
    taken = taken if isinstance(taken, Sparse) else Sparse(taken.csr())
    stored = taken.stored
    stored.data = columns.stored_cells(stored.data, outputs, stored.indices)
    return Sparse(stored, columns.stored_cells(taken.background, outputs))


def _indicators(columns: ColumnMap, outputs: Ints, store: Store) -> Sparse:
    """Store one cell per row and attribute: that of the row's label. Indicators come in whole runs."""
    rows, width = store.shape[0], len(outputs)
    firsts = np.flatnonzero(columns.label[outputs] == 0)
    codes = store.take_columns(columns.source[outputs[firsts]]).dense()
    background, ones = (columns.stored_cells(np.full(width, value), outputs) for value in (0.0, 1.0))
    missing = np.isnan(codes)
    if missing.any():
        modes = np.fmax.reduceat(columns.fill[outputs] * columns.label[outputs], firsts)
        codes = np.where(missing, modes, codes)
        if np.isnan(codes).any():
            return Sparse(_with_missing(codes, firsts, ones), background)
    places = (codes + firsts).astype(np.intp, order="C").ravel()
    return Sparse(make_csr(ones[places], places, np.arange(rows + 1) * len(firsts), width), background)


def _with_missing(codes: Floats, firsts: Ints, ones: Floats) -> Csr:
    missing = np.isnan(codes)
    sizes = np.where(missing, np.diff(firsts, append=len(ones)), 1)
    if sizes[missing].sum() > MAX_MISSING_INDICATORS:
        raise DataError(
            f"the missing labels would become {sizes[missing].sum():,} missing indicators; the limit is "
            f"{MAX_MISSING_INDICATORS:,}. Put the filter ReplaceMissingValues first."
        )
    ends = sizes.cumsum()
    places = np.repeat(
        (np.nan_to_num(codes) + firsts).astype(np.intp).ravel() - ends + sizes.ravel(), sizes.ravel()
    )
    places += np.arange(len(places))
    values = np.where(np.repeat(missing.ravel(), sizes.ravel()), np.nan, ones[places])
    return make_csr(values, places, np.append(0, sizes.sum(axis=1).cumsum()), len(ones))
