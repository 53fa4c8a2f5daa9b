"""Reading a data set's cells as a model's input columns, with as little copying as is safe."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

import numpy as np

from wekalike.data.storage import Dense, Sparse, Store
from wekalike.filters.column_map import ColumnMap
from wekalike.filters.mapping import map_sparse
from wekalike.optim.matrix import Matrix, Scaling
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import BLOCK_CELLS, row_blocks

# Folding a shift into the weights loses as many digits as the shift has more than the scale.
_MAX_FOLDED_SHIFT = 1e3


@dataclass
class InputLayout:
    """How the filtered columns are held in memory: first the dense ones, then the sparse ones.

    Centring a sparse column would make it dense, and scaling any column would copy it. Large data is
    therefore left as it is, and the weights are scaled instead, since
    b·(x − shift)/scale = (b/scale)·x − b·shift/scale.
    """

    dense: ColumnMap  # makes the dense columns
    sparse: ColumnMap | None  # makes the sparse ones; None if there are none, or the data's own will do
    view: slice | None  # the data's own columns, where they can serve as the dense ones without a copy
    order: Ints  # the filtered column that is held in each place
    scaling: Scaling  # the shifts and scales that are applied to the weights

    @classmethod
    def choose(
        cls, columns: ColumnMap, rows: int, example: Store, incomplete: Ints | None = None
    ) -> InputLayout:
        """Lay out ``rows`` rows like those of ``example``. ``incomplete`` lists the attributes with gaps."""
        width = len(columns.source)
        is_sparse = isinstance(example, Sparse)
        is_compact = not is_sparse and columns.is_indicator.any() and width <= 8 * example.shape[1]
        # Small data is quickest as one dense, fully filtered matrix.
        if rows * width <= (8_000_000 if is_compact else 200_000):
            return cls(columns, None, None, np.arange(width), Scaling(np.zeros(width), np.ones(width)))

        # Numbers are dense in dense data. In sparse data they are dense only if they lie far from 0.
        background = np.zeros(width)
        if isinstance(example, Sparse):
            background = np.where(columns.is_indicator, 0, example.background[columns.source])
        is_far = (abs(columns.shift - background) > _MAX_FOLDED_SHIFT * columns.scale) & ~columns.is_indicator
        # Raw cells get squared, which would overflow or vanish at an extreme scale.
        is_far |= (abs(np.log10(columns.scale)) > 100) & ~columns.is_indicator
        is_dense = is_far if is_sparse else ~columns.is_indicator
        dense_at = np.flatnonzero(is_dense)
        sparse_at = np.flatnonzero(~is_dense)[np.argsort(columns.is_indicator[~is_dense], kind="stable")]

        # Adjacent columns without gaps need no copy.
        sources = columns.source[dense_at]
        view = None
        is_run = len(sources) > 0 and (np.diff(sources) == 1).all()
        if is_run and not is_far.any() and incomplete is not None and not np.isin(sources, incomplete).any():
            view = slice(sources[0], sources[-1] + 1)

        # Whatever is not copied keeps its raw values, and leaves its scaling to the weights.
        is_folded = ~is_dense if view is None else np.ones(width, dtype=bool)
        unscaled = dataclasses.replace(
            columns,
            shift=np.where(is_folded, background, columns.shift),
            scale=np.where(is_folded, 1, columns.scale),
        )
        order = np.concatenate([dense_at, sparse_at])
        scaling = Scaling((columns.shift - unscaled.shift)[order], (columns.scale / unscaled.scale)[order])

        # Sparse numbers without gaps need no copy either, unless the model ignores most of them.
        is_as_stored = not (is_dense.any() or columns.is_indicator.any() or background.any())
        if is_as_stored and incomplete is not None and not len(incomplete) and 2 * width > example.shape[1]:
            scaling.used = np.bincount(columns.source, minlength=example.shape[1]) > 0
            return cls(unscaled.select(dense_at), None, None, order, scaling)
        return cls(
            unscaled.select(dense_at),
            unscaled.select(sparse_at) if len(sparse_at) else None,
            view,
            order,
            scaling,
        )

    def blocks(self, store: Store, classes: int, fraction: float = 1) -> list[slice]:
        """Cut the rows into blocks that stay in cache, but whose work dwarfs that of adding their sums.

        Blocks are larger where only a ``fraction`` of each is read at a time.
        """
        per_row = max(store.cells_per_row, len(self.dense.source)) + 4 * classes
        # Dense products are so quick that, on smaller blocks, threads would wait for each other's Python.
        size = BLOCK_CELLS * (2 if self.sparse is None and self.scaling.used is None else 1)
        return row_blocks(store.shape[0], per_row * max(fraction, 0.25), max(size, 8 * len(self.order)))

    def matrix(self, store: Store) -> Matrix:
        """Return the input columns of a block of rows."""
        if isinstance(store, Dense):
            dense = self.dense.cells(store.matrix) if self.view is None else store.matrix[:, self.view]
        elif len(self.dense.source):
            sources = np.unique(self.dense.source)
            dense = self.dense.reading_only(sources).cells(store.take_columns(sources).dense())
        else:
            dense = np.empty((store.shape[0], 0))
        if self.scaling.used is not None:
            return Matrix(dense, store.csr())
        return Matrix(dense, None if self.sparse is None else map_sparse(self.sparse, store).stored)

    def arranged(self, theta: Floats) -> Floats:
        """Put weights, whose intercepts are last, from the filters' column order into this one."""
        return theta.take(np.append(self.order, -1), axis=1)

    def restored(self, theta: Floats) -> Floats:
        """Undo `arranged`."""
        return theta.take(np.append(np.argsort(self.order), -1), axis=1)
