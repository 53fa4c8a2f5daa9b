"""A block of inputs: some dense columns, then some sparse ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalike.data.storage import make_csr, transposed
from wekalike.runtime.arrays import Bools, Csr, Floats, Ints


@dataclass
class Matrix:
    """Rows × columns. Products take and give one row per class, which keeps sums over classes quick."""

    dense: Floats
    sparse: Csr | None = None

    def times(self, coefficients: Floats) -> Floats:
        """Turn classes × columns coefficients into classes × rows scores."""
        width = self.dense.shape[1]
        scores: Floats
        if self.sparse is None:
            scores = coefficients @ self.dense.T
        elif is_zero(coefficients):  # as at the usual start
            scores = np.zeros((len(coefficients), len(self.dense)))
        else:
            scores = np.ascontiguousarray((self.sparse @ coefficients[:, width:].T).T)
            if width:
                scores += coefficients[:, :width] @ self.dense.T
        return scores

    def weighted_sums(self, factors: Floats) -> Floats:
        """Turn classes × rows factors into classes × columns sums, and last the factors' own sum."""
        parts = [_product(factors, self.dense), np.add.reduce(factors, axis=1, keepdims=True)]
        if self.sparse is not None:
            parts.insert(1, (self._transposed @ factors.T).T)
        return np.concatenate(parts, axis=1)

    @cached_property
    def _transposed(self) -> Csr:
        return transposed(self.sparse)

    def __reduce__(self) -> tuple[type[Matrix], tuple[Floats, Csr | None]]:
        """Leave out the transpose. A contiguous array is sent or spilled without a further copy."""
        return Matrix, (self.dense if self.dense.flags.forc else self.dense.copy(), self.sparse)

    def squared(self) -> Matrix:
        """Return the squares of the cells."""
        if self.sparse is None:
            return Matrix(self.dense**2)
        cells = self.sparse.data**2, self.sparse.indices, self.sparse.indptr
        return Matrix(self.dense**2, make_csr(*cells, self.sparse.shape[1]))

    def take(self, rows: Ints | slice) -> Matrix:
        """Return some rows."""
        return Matrix(self.dense[rows], None if self.sparse is None else self.sparse[rows])

    def expanded(self, scaling: Scaling) -> Floats:
        """Return the scaled cells as one dense matrix of columns × rows, with a last column of ones."""
        width = self.dense.shape[1]
        cells = np.empty((len(scaling.shift) + 1, len(self.dense)))
        cells[:width], cells[-1] = self.dense.T, 1
        if self.sparse is not None:
            used = self._transposed if scaling.used is None else self.sparse[:, scaling.used].T
            used.toarray(out=cells[width:-1])
        if scaling.is_needed:
            cells[:-1] -= scaling.shift[:, None]
            cells[:-1] *= 1 / scaling.scale[:, None]
        return cells

    @staticmethod
    def stack(parts: Sequence[Matrix]) -> Matrix:
        """Put matrices one below the other."""
        dense = np.concatenate([part.dense for part in parts])
        if parts[0].sparse is None:
            return Matrix(dense)
        from scipy import sparse

        blocks: list[Csr] = [part.sparse for part in parts]
        return Matrix(dense, sparse.vstack(blocks, format="csr"))


def is_zero(weights: Floats) -> bool:
    """Tell whether all weights are 0. The first few nearly always show that they are not."""
    return not (weights[:, :50].any() or weights.any())


def _product(factors: Floats, cells: Floats) -> Floats:
    """Return factors @ cells. numpy lets other threads run only for over 500 results, so make more."""
    rows, width = cells.shape
    if len(factors) * width > 500 or cells.size < 50_000:
        return factors @ cells
    count = min(500 // (len(factors) * width) + 1, rows)
    even = rows // count * count
    stacked = factors[:, :even].reshape(len(factors), count, -1).transpose(1, 0, 2)
    # The last rows go first, since the scores have just left them in the nearest cache.
    pieces = stacked[::-1] @ cells[:even].reshape(count, -1, width)[::-1]
    sums: Floats = pieces.sum(axis=0) + factors[:, even:] @ cells[even:]
    return sums


@dataclass
class Scaling:
    """The model sees ``(cell - shift) / scale``. That is folded into the weights; the cells stay raw.

    A sparse matrix may also hold columns that the model ignores. ``used`` then marks the others.
    """

    shift: Floats
    scale: Floats
    used: Bools | None = None

    @cached_property
    def is_needed(self) -> bool:
        """Whether it changes any cell."""
        return bool(self.shift.any() or (self.scale != 1).any())

    @cached_property
    def _places(self) -> Ints:
        assert self.used is not None
        return np.flatnonzero(np.append(self.used, True))

    def fold(self, theta: Floats) -> Floats:
        """Turn weights for the scaled cells into weights for the cells as they are. Intercepts are last."""
        if self.is_needed:
            theta = theta.copy()
            theta[:, :-1] /= self.scale
            theta[:, -1] -= theta[:, :-1] @ self.shift
        if self.used is None:
            return theta
        widened = np.zeros((len(theta), len(self.used) + 1))
        for row, weights in zip(widened, theta, strict=True):
            row[self._places] = weights
        return widened

    def narrowed(self, sums: Floats) -> Floats:
        """Drop the sums over ignored columns. Sums over ones are last."""
        return sums if self.used is None else sums.take(self._places, axis=1)

    def unfold(self, sums: Floats) -> Floats:
        """Turn sums over the cells as they are into sums over the scaled cells. Sums over ones are last."""
        sums = self.narrowed(sums)
        if self.is_needed:
            sums[:, :-1] = (sums[:, :-1] - sums[:, -1:] * self.shift) / self.scale
        return sums
