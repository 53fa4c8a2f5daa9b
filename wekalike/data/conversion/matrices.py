"""Checks on matrices and weights that users hand in."""

from typing import Any

import numpy as np

from wekalike.data.header import Header
from wekalike.data.storage import Dense, Sparse, Store, make_csr
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError


def checked_store(cells: Any, header: Header) -> Store:
    """Return a numpy or scipy.sparse matrix as a store, once it is seen to fit the header."""
    if header.mask("string", "relational").any():
        raise DataError("a matrix cannot hold string or relational attributes: use add or from_pandas")
    if not hasattr(cells, "tocsr"):
        cells = np.asarray(cells, dtype=np.float64)
    if cells.ndim != 2 or cells.shape[1] != len(header):
        raise DataError(f"expected rows × {len(header)} cells, one per attribute, but got {cells.shape}")
    if isinstance(cells, np.ndarray):
        store: Store = Dense(cells)
    else:
        rows = cells.tocsr().astype(np.float64, copy=False)
        if not rows.has_canonical_format:
            rows = rows.copy()
            rows.sum_duplicates()
        store = Sparse(make_csr(rows.data, rows.indices, rows.indptr, rows.shape[1]))
    nominal = np.flatnonzero(header.mask("nominal"))
    for column, codes in zip(nominal, store.columns(nominal), strict=True):
        wrong = (codes < 0) | (codes >= header.label_counts[column]) | (codes > np.floor(codes))
        if wrong.any():
            raise DataError(
                f"row {wrong.argmax()} has {codes[wrong.argmax()]:g} for {header.names[column]!r}, which "
                f"takes label positions from 0 to {header.label_counts[column] - 1}"
            )
    return store


def checked_weights(weights: Any, rows: int) -> Floats | None:
    """Return a copy of the row weights, if any were given."""
    if weights is None:
        return None
    checked = np.array(weights, dtype=np.float64)
    if checked.shape != (rows,):
        raise DataError(f"expected {rows} weights, one per row, but got shape {checked.shape}")
    return checked
