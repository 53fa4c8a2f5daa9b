"""Working through a file block by block, on every core, and gathering the rows."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context
from typing import Any, TypeVar

import numpy as np

from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense, Sparse, Store, join_rows
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError
from wekalike.runtime.parallel.threads import cores

T = TypeVar("T")
R = TypeVar("R")


def map_ahead(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Yield ``work(item)`` in order, working a few items ahead. Faults also come in the items' order."""
    items = iter(items)
    for first in itertools.islice(items, 1):
        try:
            second = list(itertools.islice(items, 1))
        except DataError:
            yield work(first)
            raise
        if not second or cores() == 1:
            yield from map(work, itertools.chain([first], second, items))
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(cores()) as pool:
            running = deque([pool.submit(copy_context().run, work, first)])
            try:
                for item in itertools.chain(second, items):
                    running.append(pool.submit(copy_context().run, work, item))
                    if len(running) > cores() + 1:
                        yield running[0].result()
                        running.popleft()
            except DataError:
                yield from (future.result() for future in running)
                raise
            yield from (future.result() for future in running)


class GrowingMatrix:
    """Rows of ``width`` cells that arrive in pieces, and go straight into their final matrix."""

    def __init__(self, width: int):
        self._room = np.empty((0, width))
        self._filled = 0

    def add(self, rows: Floats, share: float = 0) -> None:
        """Copy rows to the end. ``share`` is the part of the whole that has now arrived, if known."""
        end = self._filled + len(rows)
        if end > len(self._room):
            # Room that is never written to takes no memory.
            length = end if share >= 1 else int(end * min(1.25 / share, 200)) if share else 2 * end
            room = np.empty((length, self._room.shape[1]))
            room[: self._filled] = self.matrix
            self._room = room
        self._room[self._filled : end] = rows
        self._filled = end

    @property
    def matrix(self) -> Floats:
        """The rows so far."""
        return self._room[: self._filled]


class Gatherer:
    """Joins pieces of a data set as they arrive."""

    def __init__(self, header: Header):
        self._header = header
        self._dense = GrowingMatrix(len(header))
        self._later: list[Store] = []  # the first sparse piece and all after it
        self._weights = [np.empty(0)]
        pooled = np.flatnonzero(header.mask("string", "relational")).tolist()
        self._pools: dict[int, list[Any]] = {column: [] for column in pooled}

    def add(self, piece: Instances, share: float = 0) -> None:
        """Take over a piece. ``share`` is the part of the whole that has now arrived, if known."""
        store = piece.store
        for column, pool in self._pools.items():
            if isinstance(store, Dense):
                store.matrix[:, column] += len(pool)
            else:
                store.stored.data[store.stored.indices == column] += len(pool)
            pool += piece.pools[column]
        self._weights.append(piece.weights)
        if self._later or isinstance(store, Sparse):
            self._later.append(store)
        else:
            self._dense.add(store.matrix, share)

    def result(self, name: str) -> Instances:
        """Return all the rows."""
        store: Store = Dense(self._dense.matrix)
        if self._later:
            store = join_rows([store, *self._later] if store.shape[0] else self._later)
        return Instances.from_store(name, self._header, store, np.concatenate(self._weights), self._pools)
