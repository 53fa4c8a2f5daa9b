"""The sums that the filters and solvers ask for, taken over partitions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.classifiers.functions.logistic.training.rows import (
    BlockMaker,
    LocalTrainingRows,
    labelled_folds,
)
from wekalike.cluster import remote
from wekalike.cluster.connection import Client
from wekalike.data.statistics.summary import Summary
from wekalike.data.storage import Dense, Sparse, Store
from wekalike.evaluation.predictions import Partitioned
from wekalike.optim.rows import Ask, Block, LocalRows, Part, Rows, Sums
from wekalike.runtime.arrays import Ints

T = TypeVar("T")


class ClusterTrainingRows:
    """Runs `LocalTrainingRows` on each of the ``partitions`` of ``data``."""

    def __init__(
        self,
        data: Partitioned,
        client: Client,
        partitions: Sequence[Any],
        places: Sequence[range | Ints],
        learner: Classifier,
    ):
        self._data, self._client, self._partitions, self._places = data, client, partitions, places
        self._capabilities, self._title = learner.getCapabilities(), learner.title()

    def summarize(self) -> tuple[Summary, Store]:
        """Check the rows, and merge the partitions' summaries."""
        capabilities, title = self._capabilities, self._title

        def summarized(part: Any, first: int) -> Sums:
            capabilities.test_rows(part.data, title, first)
            return LocalTrainingRows(part.data).summarize()[0], int(part.data.is_sparse)

        firsts = [int(place[0]) if len(place) else 0 for place in self._places]
        summary, sparse_parts = remote.total(self._client, summarized, self._partitions, firsts)
        example = Dense(np.empty((0, len(summary.header))))
        return summary, Sparse(example.csr()) if sparse_parts else example

    def weight_with_gaps(self, columns: Ints) -> float:
        """Add up the partitions' incomplete rows."""

        def weighed(part: Any) -> Sums:
            return (LocalTrainingRows(part.data).weight_with_gaps(columns),)

        return float(remote.total(self._client, weighed, self._partitions)[0])

    def folds(self, count: int) -> list[tuple[Ints, Ints]]:
        """Divide the labelled rows as one process would."""
        return labelled_folds(self._data, count)

    def blocks(self, make: BlockMaker) -> Rows:
        """Have the workers make the blocks, and keep them."""

        def kept(part: Any, place: range | Ints) -> remote.WorkerValue:
            numbers = (
                np.arange(place.start, place.stop) if isinstance(place, range) else place.astype(np.intp)
            )
            rows = LocalTrainingRows(part.data, numbers).blocks(make)
            return remote.WorkerValue(rows, sum(block.nbytes for block in rows.blocks))

        return ClusterRows(self._client, remote.submit(self._client, kept, self._partitions, self._places))


class ClusterRows:
    """A `LocalRows` per partition. Each sum is one round trip."""

    def __init__(self, client: Client, kept: Sequence[Any]):
        self._client, self._kept = client, kept

    def total(self, work: Callable[[Block], Sums]) -> Sums:
        """Send ``work`` to the rows, and bring back the sum."""
        return remote.total(self._client, lambda rows: rows.total(work), self._kept)

    def gather(self, make: Callable[[Sequence[Block]], T], part: Part | None = None) -> Ask[T]:
        """Make something of the blocks on one worker, and keep it there."""

        def piece(rows: LocalRows) -> remote.WorkerValue:
            block = Block.joining(rows.parts(part))
            return remote.WorkerValue(block, block.nbytes)

        pieces = remote.submit(self._client, piece, self._kept)
        made = remote.submit(self._client, lambda *blocks: make(blocks), *([each] for each in pieces))
        return lambda work: remote.run(self._client, work, made)[0]
