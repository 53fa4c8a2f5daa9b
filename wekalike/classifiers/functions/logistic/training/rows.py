"""What training asks of the labelled rows, and how rows in this process answer. A cluster has its own way."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol, TypeAlias

import numpy as np

from wekalike.classifiers.filter_effects import weight_with_gaps
from wekalike.data.instances import Instances
from wekalike.data.statistics.summary import Summary, summarize
from wekalike.data.storage import Store
from wekalike.evaluation.folds import inner_folds
from wekalike.evaluation.predictions import Data
from wekalike.optim.rows import Block, LocalRows, Rows
from wekalike.runtime.arrays import Floats, Ints

# Makes the blocks of some labelled rows, given their classes and their places in the whole training set.
BlockMaker: TypeAlias = Callable[[Instances, Floats, Ints], list[Block]]


class TrainingRows(Protocol):
    """The labelled rows of a training set, wherever they are."""

    def summarize(self) -> tuple[Summary, Store]:
        """Return their summary, and a store that is dense or sparse as they are. It need hold no rows."""

    def blocks(self, make: BlockMaker) -> Rows:
        """Turn them into blocks with ``make``, and keep those."""

    def weight_with_gaps(self, columns: Ints) -> float:
        """Return the weight of the rows that lack a value in any of ``columns``."""

    def folds(self, count: int) -> list[tuple[Ints, Ints]]:
        """Return the numbers of the training rows and of the test rows in each of `inner_folds`."""


class LocalTrainingRows:
    """The labelled rows of ``data``, in this process. ``numbers`` places a partition's rows in the whole."""

    def __init__(self, data: Instances, numbers: Ints | None = None):
        classes = data.class_values()
        self._numbers = np.arange(len(data)) if numbers is None else numbers
        if np.isnan(classes).any():
            known = ~np.isnan(classes)
            data, classes, self._numbers = data.take(known), classes[known], self._numbers[known]
        self._data, self._classes = data, classes

    def summarize(self) -> tuple[Summary, Store]:
        """Summarise them."""
        return summarize(self._data), self._data.store

    def blocks(self, make: BlockMaker) -> LocalRows:
        """Make their blocks."""
        return LocalRows(make(self._data, self._classes, self._numbers))

    def weight_with_gaps(self, columns: Ints) -> float:
        """Weigh the incomplete ones."""
        return weight_with_gaps(self._data, columns)

    def folds(self, count: int) -> list[tuple[Ints, Ints]]:
        """Divide them by their classes, groups or times."""
        return [
            (self._numbers[train], self._numbers[test]) for train, test in labelled_folds(self._data, count)
        ]


def labelled_folds(data: Data, count: int) -> list[tuple[Ints, Ints]]:
    """Return `inner_folds` of the rows that have a class, as positions in ``data``."""
    known = np.flatnonzero(~np.isnan(data.class_values()))
    folds = inner_folds(data if len(known) == len(data) else data.take(known), count, shuffle_training=False)
    return [(known[train], known[test]) for train, test in folds]
