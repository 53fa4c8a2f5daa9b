"""The cells of a data set, dense or sparse, behind one interface.

Every cell is a float64: a number, milliseconds since 1970, a label's position, or a position in a
pool of strings or bags. NaN is a missing value.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from wekalike.runtime.arrays import Bools, Csr, Floats, Ints
from wekalike.runtime.errors import DataError
from wekalike.runtime.parallel.threads import map_threads, row_blocks

# Sparse data is not expanded beyond this many cells (16 GB) at once.
MAX_EXPANDED_CELLS = 2_000_000_000


class Dense:
    """Cells in a matrix of rows × attributes, in row-major or column-major order."""

    def __init__(self, matrix: Floats):
        self.matrix = matrix

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return self.matrix.shape[0], self.matrix.shape[1]

    @property
    def cells_per_row(self) -> float:
        """The mean number of stored cells in a row."""
        return float(self.matrix.shape[1])

    @property
    def nbytes(self) -> int:
        """The memory that the cells take."""
        return self.matrix.nbytes

    def get(self, row: int, column: int) -> float:
        """Return one cell."""
        return self.matrix.item(row, column)

    def set(self, row: int, column: int, value: float) -> None:
        """Change one cell."""
        self.matrix[row, column] = value

    def row(self, row: int) -> Floats:
        """Return one row. Do not write to it."""
        return self.matrix[row]  # type: ignore[no-any-return]

    def column(self, column: int) -> Floats:
        """Return one column. Do not write to it."""
        return self.matrix[:, column]

    def copied_column(self, column: int) -> Floats:
        """Return a copy of one column. In a row-major matrix that waits on memory, so threads share it."""
        rows = len(self.matrix)
        values = np.empty(rows)
        map_threads(lambda part: np.copyto(values[part], self.matrix[part, column]), row_blocks(rows, 8))
        return values

    def columns(self, columns: Sequence[int] | Ints) -> Iterator[Floats]:
        """Yield several columns in turn. Do not write to them."""
        return (self.matrix[:, column] for column in columns)

    def dense(self) -> Floats:
        """Return all cells as a matrix. Do not write to it."""
        return self.matrix

    def csr(self) -> Csr:
        """Return all cells as an ordinary sparse matrix. Do not write to it."""
        from scipy import sparse

        return sparse.csr_array(self.matrix)

    def block(self, rows: slice) -> Dense:
        """Return a run of rows that shares this one's memory."""
        return Dense(self.matrix[rows])

    def take_rows(self, rows: Ints) -> Dense:
        """Return a copy of some rows, in this one's memory order."""
        source = self.matrix
        if not source.flags.forc:
            return Dense(source[rows])
        taken = np.empty((len(rows), source.shape[1]), order="C" if source.flags.c_contiguous else "F")

        def fill(part: slice) -> None:
            # With mode="wrap", take writes straight into its output. Instances has checked the positions.
            if source.flags.c_contiguous:
                source.take(rows[part], axis=0, out=taken[part], mode="wrap")
            else:
                source.T[part].take(rows, axis=1, out=taken.T[part], mode="wrap")

        map_threads(fill, row_blocks(*(taken.shape if source.flags.c_contiguous else taken.T.shape)))
        return Dense(taken)

    def take_columns(self, columns: Ints) -> Dense:
        """Return a copy of some columns."""
        return Dense(self.matrix[:, columns])

    def missing_columns(self) -> Ints:
        """Return the columns that have a missing cell."""
        return np.flatnonzero(np.isnan(self.matrix).any(axis=0))

    def copy(self) -> Dense:
        """Return an independent copy."""
        return Dense(self.matrix.copy(order="K"))


class Sparse:
    """Cells in a CSR matrix with sorted indices.

    A cell that is not stored has its column's ``background`` value. That is 0 in data from a file;
    centring changes it, which is how centred data stays sparse. Stored cells hold their true values.
    """

    def __init__(self, stored: Csr, background: Floats | None = None):
        self.stored = stored
        self.background: Floats = np.zeros(stored.shape[1]) if background is None else background

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return self.stored.shape[0], self.stored.shape[1]

    @property
    def cells_per_row(self) -> float:
        """The mean number of stored cells in a row."""
        return float(self.stored.nnz / max(self.shape[0], 1))

    @property
    def nbytes(self) -> int:
        """The memory that the cells take."""
        return int(self.stored.data.nbytes + self.stored.indices.nbytes + self.stored.indptr.nbytes)

    def get(self, row: int, column: int) -> float:
        """Return one cell."""
        start, end = self.stored.indptr[row : row + 2]
        at = start + self.stored.indices[start:end].searchsorted(column)
        is_stored = at < end and self.stored.indices[at] == column
        return float(self.stored.data[at] if is_stored else self.background[column])

    def set(self, row: int, column: int, value: float) -> None:
        """Change one cell. Storing a new one takes time in proportion to the whole matrix."""
        stored = self.stored
        start, end = stored.indptr[row : row + 2]
        at = start + stored.indices[start:end].searchsorted(column)
        if at < end and stored.indices[at] == column:
            stored.data[at] = value
        elif value != self.background[column]:
            starts = stored.indptr + (np.arange(len(stored.indptr)) > row)
            cells = np.insert(stored.data, at, value), np.insert(stored.indices, at, column)
            self.stored = make_csr(*cells, starts, self.shape[1])

    def row(self, row: int) -> Floats:
        """Return one row."""
        cells = slice(*self.stored.indptr[row : row + 2])
        values = self.background.copy()
        values[self.stored.indices[cells]] = self.stored.data[cells]
        return values

    def column(self, column: int) -> Floats:
        """Return one column. This reads the whole matrix, so use `columns` for many."""
        values = np.full(self.shape[0], self.background[column])
        rows, cells = self._stored_in(column)
        values[rows] = self.stored.data.take(cells)
        return values

    def _stored_in(self, column: int) -> tuple[Ints, Ints]:
        """Return the rows that store a column, and the places of those cells."""
        indices, starts = self.stored.indices, self.stored.indptr
        if column < self.shape[1] - 1:
            cells = np.flatnonzero(indices == column)
            return self.rows_of(cells), cells
        rows = np.flatnonzero(starts[1:] > starts[:-1])  # The usual class can only be at a row's end.
        rows = rows.compress(indices.take(starts[1:].take(rows) - 1) == column)
        return rows, starts[1:].take(rows) - 1

    copied_column = column

    def cells_in(self, columns: Ints) -> Ints:
        """Return the places of the stored cells of some columns, in order."""
        if len(columns) == 1:
            return self._stored_in(int(columns[0]))[1]
        return np.flatnonzero(np.isin(np.arange(self.shape[1]), columns).take(self.stored.indices))

    def rows_of(self, cells: Ints) -> Ints:
        """Return the rows of the stored cells at these places."""
        return np.asarray(self.stored.indptr.searchsorted(cells, side="right") - 1)

    def columns(self, columns: Sequence[int] | Ints) -> Iterator[Floats]:
        """Yield several columns in turn."""
        if len(columns) < 8:
            yield from map(self.column, columns)
            return
        by_column = self.stored.tocsc()
        for column in columns:
            cells = slice(*by_column.indptr[column : column + 2])
            values = np.full(self.shape[0], self.background[column])
            values[by_column.indices[cells]] = by_column.data[cells]
            yield values

    def dense(self) -> Floats:
        """Return all cells as a matrix."""
        _check_expansion(*self.shape)
        matrix = np.tile(self.background, (self.shape[0], 1))
        matrix[cell_rows(self.stored), self.stored.indices] = self.stored.data
        return matrix

    def csr(self) -> Csr:
        """Return all cells as an ordinary sparse matrix, whose gaps are 0. Do not write to it."""
        filled = np.flatnonzero(self.background)
        if not len(filled):
            return self.stored
        plain = np.flatnonzero(self.background == 0)
        joined = join_columns([self.take_columns(plain), Dense(self.take_columns(filled).dense())])
        return joined.take_columns(np.argsort(np.concatenate([plain, filled]))).csr()

    def block(self, rows: slice) -> Sparse:
        """Return a run of rows that shares this one's memory."""
        start, stop, _ = rows.indices(self.shape[0])
        starts = self.stored.indptr[start : stop + 1]
        cells = slice(starts[0], starts[-1])
        stored = make_csr(
            self.stored.data[cells], self.stored.indices[cells], starts - starts[0], self.shape[1]
        )
        return Sparse(stored, self.background)

    def take_rows(self, rows: Ints) -> Sparse:
        """Return a copy of some rows."""
        return Sparse(self.stored[rows], self.background)

    def take_columns(self, columns: Ints) -> Sparse:
        """Return a copy of some columns."""
        taken = self.stored[:, columns]
        if (np.diff(columns) <= 0).any():
            taken.sort_indices()
        return Sparse(taken, self.background[columns])

    def full_columns(self) -> Bools:
        """Mark the columns that every row stores. The first rows nearly always rule out all."""
        indices, starts = self.stored.indices, self.stored.indptr
        for rows in (min(self.shape[0], 100), self.shape[0]):
            is_full: Bools = np.bincount(indices[: starts[rows]], minlength=self.shape[1]) == rows
            if not is_full.any():
                break
        return is_full

    def missing_columns(self) -> Ints:
        """Return the columns that have a missing cell."""
        return np.unique(self.stored.indices[np.isnan(self.stored.data)])

    def copy(self) -> Sparse:
        """Return an independent copy."""
        return Sparse(self.stored.copy(), self.background)


Store: TypeAlias = Dense | Sparse


def make_csr(values: Floats, columns: Ints, row_starts: Ints, width: int) -> Csr:
    """Wrap three arrays as a CSR matrix, with 32-bit indices where they fit, copying nothing needlessly."""
    from scipy import sparse

    index = np.int32 if max(len(values), width) < 2**31 else np.int64
    empty = sparse.csr_array((len(row_starts) - 1, width))
    return _holding(empty, values, columns.astype(index, copy=False), row_starts.astype(index, copy=False))


def transposed(matrix: Csr, values: Floats | None = None) -> Csr:
    """Return the transpose, which shares the matrix's memory, perhaps with other stored values."""
    from scipy import sparse

    values = matrix.data if values is None else values
    return _holding(sparse.csc_array(matrix.shape[::-1]), values, matrix.indices, matrix.indptr)


def _holding(empty: Csr, values: Floats, indices: Ints, starts: Ints) -> Csr:
    """Put arrays into an empty matrix. scipy's constructors would copy a small slice of a large array."""
    empty.data, empty.indices, empty.indptr = values, indices, starts
    return empty


def cell_rows(matrix: Csr) -> Ints:
    """Return the row of each stored cell."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def join_rows(parts: Sequence[Store]) -> Store:
    """Put stores one below the other. The result is sparse if any part is."""
    if all(isinstance(part, Dense) for part in parts):
        return Dense(np.concatenate([part.dense() for part in parts]))
    from scipy import sparse

    centred = [part for part in parts if isinstance(part, Sparse)]
    background = centred[0].background
    if len(centred) == len(parts) and all(np.array_equal(p.background, background) for p in centred):
        return Sparse(sparse.vstack([part.stored for part in centred], format="csr"), background)
    return Sparse(sparse.vstack([part.csr() for part in parts], format="csr"))


def join_columns(parts: Sequence[Store]) -> Store:
    """Put stores side by side. The result is sparse if any part is."""
    if all(isinstance(part, Dense) for part in parts):
        return Dense(np.concatenate([part.dense() for part in parts], axis=1))
    from scipy import sparse

    stores = [part if isinstance(part, Sparse) else Sparse(part.csr()) for part in parts]
    stored = sparse.hstack([store.stored for store in stores], format="csr")
    return Sparse(stored, np.concatenate([store.background for store in stores]))


def _check_expansion(rows: int, columns: int) -> None:
    if rows * columns > MAX_EXPANDED_CELLS:
        raise DataError(
            f"this would expand sparse data to {rows:,} × {columns:,} dense cells; the limit is "
            f"{MAX_EXPANDED_CELLS:,}. Use fewer rows or attributes, or a scheme that takes sparse data."
        )
