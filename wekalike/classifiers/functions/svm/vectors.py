"""Rows of numbers, dense or sparse, and their dot products."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from wekalike.data.storage import Sparse, Store, make_csr
from wekalike.runtime.arrays import Floats, Ints

# Sparse rows are expanded if they store more than this share of their cells: dense products are far quicker.
_DENSE_SHARE = 0.1


@dataclass(frozen=True)
class Vectors:
    """Each row is ``origin`` plus a row of ``centred``, which is an array or a CSR matrix.

    For dense rows the origin is their mean, so that a large offset costs no digits. For sparse rows it is
    their background, so that scaled data stays sparse. Vectors that meet in a product share one origin.
    """

    centred: Any
    origin: Floats
    squares: Floats  # the squared length of each row of centred

    @classmethod
    def of(cls, store: Store, origin: Floats | None = None) -> Vectors:
        """Return the rows of ``store``, about their own origin or about a given one."""
        is_sparse = isinstance(store, Sparse) and store.cells_per_row < _DENSE_SHARE * store.shape[1]
        if isinstance(store, Sparse) and is_sparse and (origin is None or (origin == store.background).all()):
            stored, background = store.stored, store.background
            values = stored.data - background[stored.indices]
            centred = make_csr(values, stored.indices, stored.indptr, len(background))
            return cls(centred, background, centred.multiply(centred).sum(axis=1))
        cells = store.dense()
        origin = cells.sum(axis=0) / max(len(cells), 1) if origin is None else origin
        centred = np.subtract(cells, origin, order="C")
        return cls(centred, origin, np.einsum("ij,ij->i", centred, centred))

    def __len__(self) -> int:
        return len(self.squares)

    def __getitem__(self, rows: Ints | slice) -> Vectors:
        return Vectors(self.centred[rows], self.origin, self.squares[rows])

    def dots(self, other: Vectors) -> Floats:
        """Return the dot products of the centred rows, as a new len(self) × len(other) matrix."""
        transposed = other.centred.T
        if other is self:  # For a matrix and its own transpose, numpy mirrors a triangle, which is slower.
            transposed = transposed.copy()
        product = self.centred @ transposed
        return np.ascontiguousarray(product if isinstance(product, np.ndarray) else product.toarray())

    def squared_distances(self, other: Vectors) -> Floats:
        """Return ‖x − y‖² for each row x here and y of ``other``. Rounding may leave one just below 0."""
        distances = self.dots(other)
        distances *= -2
        distances += self.squares[:, None]
        distances += other.squares
        return distances

    def origin_terms(self) -> Floats:
        """Return t for each row, such that the whole rows' product x·y is their centred one + t(x) + t(y)."""
        terms: Floats = self.centred @ self.origin + self.origin @ self.origin / 2
        return terms
