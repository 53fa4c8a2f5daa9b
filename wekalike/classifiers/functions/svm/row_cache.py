"""The kernel cache of a large machine: the rows of the kernel matrix that are likely to be needed again."""

import numpy as np

from wekalike.classifiers.functions.svm.kernel_functions import BLOCK_CELLS, KernelFunction
from wekalike.classifiers.functions.svm.vectors import Vectors
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.kernels import kernel
from wekalike.runtime.parallel.threads import map_threads, row_blocks

CACHE_BYTES = 200_000_000


class RowCache:
    """Adds up rows of the kernel matrix of ``vectors``, and keeps up to `CACHE_BYTES` of them.

    A multiplier that reaches a bound mostly stays there, while a *free* one, strictly between its bounds,
    moves again and again. So only the rows of free multipliers are kept.
    """

    def __init__(self, function: KernelFunction, vectors: Vectors):
        self._function, self._vectors = function, vectors
        count = len(vectors)
        slots = 0 if function.is_linear() else min(count, CACHE_BYTES // (8 * count))
        self._values = np.empty((slots, count))  # The system provides the memory only as it is written.
        self._slot_of, self._row_in = np.full(count, -1), np.full(slots, -1)
        self.evaluations = 0

    def weighted_sum(self, rows: Ints, factors: Floats, is_free: Bools) -> Floats:
        """Return Σ factor·K(row, x) for each vector x. ``is_free`` marks the vectors worth keeping."""
        vectors = self._vectors
        if self._function.is_linear():
            sums: Floats = vectors.centred @ (vectors.centred[rows].T @ factors)
            return sums
        is_kept = self._slot_of[rows] >= 0
        sums = np.zeros(len(vectors))
        _add_rows(self._values, self._slot_of[rows[is_kept]], factors[is_kept], sums)

        rows, factors = rows[~is_kept], factors[~is_kept]
        fresh, (stored, slots) = vectors[rows], self._assign_slots(rows, is_free)
        self.evaluations += len(rows) * len(vectors)

        def add_block(block: slice) -> None:
            with np.errstate(over="ignore", invalid="ignore"):
                values = self._function.matrix(fresh, vectors[block])
                sums[block] += factors @ values
            self._values[slots, block] = values[stored]

        map_threads(add_block, row_blocks(len(vectors), len(rows), BLOCK_CELLS))
        return sums

    def _assign_slots(self, rows: Ints, is_free: Bools) -> tuple[Ints, Ints]:
        """Give the free ``rows`` the slots that no free row holds. Return their places, and those slots."""
        spare = np.flatnonzero((self._row_in < 0) | ~is_free[self._row_in])
        stored = np.flatnonzero(is_free[rows])[: len(spare)]
        slots = spare[: len(stored)]
        evicted = self._row_in[slots]
        self._slot_of[evicted[evicted >= 0]] = -1
        self._slot_of[rows[stored]], self._row_in[slots] = slots, rows[stored]
        return stored, slots


@kernel(allocates=False)
def _add_rows(values: Floats, rows: Ints, factors: Floats, sums: Floats) -> None:
    """Add ``factors @ values[rows]`` to ``sums``, without the copy that numpy would make."""
    for at in range(len(rows)):
        row, factor = values[rows[at]], factors[at]
        for column in range(len(sums)):
            sums[column] += factor * row[column]
