"""Checks on matrices and weights that users hand in."""

from typing import Any

import numpy as np

from wekalike.data.conversion.columns import EXACT_LIMIT
from wekalike.data.header import Header
from wekalike.data.storage import Dense, Sparse, Store, make_csr
from wekalike.java.calendar import from_gregorian
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError


def checked_store(cells: Any, header: Header) -> Store:
    """Return a numpy or scipy.sparse matrix as a store, once it is seen to fit the header."""
    if header.mask("string", "relational").any():
        raise DataError("a matrix cannot hold string or relational attributes: use add or from_pandas")
    if not hasattr(cells, "tocsr"):
        cells = _as_floats(cells)
    if cells.ndim != 2 or cells.shape[1] != len(header):
        raise DataError(f"expected rows × {len(header)} cells, one per attribute, but got {cells.shape}")
    if isinstance(cells, np.ndarray):
        store: Store = Dense(cells)
    else:
        rows = cells.tocsr()
        _check_exact(rows.data)
        rows = rows.astype(np.float64, copy=False)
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


def _as_floats(cells: Any) -> Floats:
    """Return a dense matrix as float64. Masked cells and NaT are missing, and dates are milliseconds."""
    array = np.asarray(cells)
    if array.dtype.kind == "M":
        milliseconds = array.astype("datetime64[ms]").astype(np.int64)
        floats = from_gregorian(np.where(np.isnat(array), np.nan, milliseconds))
    elif array.dtype.kind == "m":
        floats = array / np.timedelta64(1, "s")
    else:
        _check_exact(array)
        try:
            floats = array.astype(np.float64, copy=False)
        except (TypeError, ValueError) as error:
            raise DataError(f"a matrix must hold numbers ({error}). from_pandas takes text too") from None
    return np.where(np.ma.getmaskarray(cells), np.nan, floats) if np.ma.isMaskedArray(cells) else floats


def _check_exact(values: Any) -> None:
    """Object to values that a float64 cannot hold."""
    if values.dtype.kind == "c":
        raise DataError("a matrix must hold real numbers, but this one holds complex numbers")
    if values.dtype.kind in "iu" and values.size and max(int(values.max()), -int(values.min())) > EXACT_LIMIT:
        trust.warn(
            "rounded numbers",
            f"The matrix has whole numbers beyond {EXACT_LIMIT:,}, which lose their last digits. "
            "If they are ids or codes, use from_pandas, which keeps them as labels.",
        )


def checked_weights(weights: Any, rows: int) -> Floats | None:
    """Return a copy of the row weights, if any were given."""
    if weights is None:
        return None
    try:
        checked = np.array(weights, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"row weights must be numbers ({error})") from None
    if checked.shape != (rows,):
        raise DataError(f"expected {rows} weights, one per row, but got shape {checked.shape}")
    return checked
