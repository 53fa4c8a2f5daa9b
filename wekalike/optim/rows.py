"""Training rows in blocks. Solvers only ever ask for a sum over the blocks, wherever those are."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np

from wekalike.optim.matrix import Matrix
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.parallel.threads import map_threads, row_blocks, sum_threads

T = TypeVar("T")
Sums: TypeAlias = tuple[Any, ...]


@dataclass
class Block:
    """Some rows. ``numbers`` are their places in the whole training set, which decide any sampling."""

    matrix: Matrix
    labels: Ints
    weights: Floats | None  # None when all are 1
    numbers: Ints

    @classmethod
    def joining(cls, pieces: Sequence[Block]) -> Block:
        """Put blocks one below the other."""
        return cls(
            Matrix.stack([piece.matrix for piece in pieces]),
            np.concatenate([piece.labels for piece in pieces]),
            np.concatenate([piece.row_weights() for piece in pieces]),
            np.concatenate([piece.numbers for piece in pieces]),
        )

    @property
    def nbytes(self) -> int:
        """About how much memory the block takes."""
        sparse = self.matrix.sparse
        return (
            self.matrix.dense.nbytes + (0 if sparse is None else 12 * int(sparse.nnz)) + 20 * len(self.labels)
        )

    def scores(self, folded: Floats) -> Floats:
        """Return classes × rows scores for folded weights."""
        scores = self.matrix.times(folded[:, :-1])
        scores += folded[:, -1:]
        return scores

    def row_weights(self) -> Floats:
        """Return the weights as an array."""
        return np.ones(len(self.labels)) if self.weights is None else self.weights

    def take(self, rows: Ints | slice) -> Block:
        """Return some rows."""
        weights = None if self.weights is None else self.weights[rows]
        return Block(self.matrix.take(rows), self.labels[rows], weights, self.numbers[rows])

    def sample(self, fractions: Floats) -> Block:
        """Return an evenly spread fraction of each label's rows, weighted to stand for all of them."""
        positions = self.numbers.astype(np.uint32) * np.uint32(0x9E3779B9)  # multiples of the golden ratio
        near = np.flatnonzero(positions <= np.uint32(fractions.max() * (2**32 - 1)))
        taken = self.take(near[positions[near] <= fractions[self.labels[near]] * (2**32 - 1)])
        taken.weights = taken.row_weights() / fractions[taken.labels]
        return taken


Part: TypeAlias = Callable[[Block], Block]
# Runs a function on a value where that is kept, and returns the result.
Ask: TypeAlias = Callable[[Callable[[T], Any]], Any]


class Rows(Protocol):
    """Blocks of rows, in this process or on a cluster."""

    def total(self, work: Callable[[Block], Sums]) -> Sums:
        """Return the sum over the blocks of each item that ``work`` returns."""

    def gather(self, make: Callable[[Sequence[Block]], T], part: Part | None = None) -> Ask[T]:
        """Bring the blocks, or a ``part`` of each, to one place, and ``make`` something of them there."""


class LocalRows:
    """Blocks in this process, summed on every core."""

    def __init__(self, blocks: Sequence[Block]):
        self.blocks = blocks

    @classmethod
    def cutting(cls, whole: Block) -> LocalRows:
        """Cut one block into several of a size worth a thread."""
        rows = len(whole.labels)
        cells_per_row = whole.nbytes / 8 / max(rows, 1) + 4 * int(whole.labels.max(initial=0))
        return cls([whole.take(part) for part in row_blocks(rows, cells_per_row)])

    def total(self, work: Callable[[Block], Sums]) -> Sums:
        """Sum over the blocks."""
        return sum_threads(work, self.blocks, added)

    def parts(self, part: Part | None) -> Sequence[Block]:
        """Return a part of each block, or the blocks."""
        return self.blocks if part is None else map_threads(part, self.blocks)

    def gather(self, make: Callable[[Sequence[Block]], T], part: Part | None = None) -> Ask[T]:
        """Make something of the blocks here."""
        made = make(self.parts(part))
        return lambda work: work(made)


def added(left: Sums, right: Sums) -> Sums:
    """Add two tuples item by item."""
    return tuple(map(operator.add, left, right))


@dataclass(frozen=True)
class MiniBatches:
    """Keeps each row with probability ``fraction``, afresh for each update.

    The draw is a hash of the seed, the update and the row's number, so it does not depend on the blocks.
    """

    fraction: float
    seed: int

    def __call__(self, numbers: Ints, update: int) -> Bools:
        """Mark the rows in the batch of an update, counted from 1."""
        key = _mixed(np.array([self.seed % 2**64], dtype=np.uint64)) + np.uint64(update)
        kept: Bools = _mixed(numbers.astype(np.uint64) + _mixed(key)) < np.uint64(int(self.fraction * 2**64))
        return kept


def _mixed(values: Ints) -> Ints:
    """Scramble 64-bit numbers with the constants of SplitMix64."""
    mixed = values * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed
