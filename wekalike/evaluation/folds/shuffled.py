"""What all folds share, and Weka's shuffled folds and splits, which depend on the class column alone."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wekalike.data.sampling.stratification import fold_bounds, stratified_order
from wekalike.java.random import Random
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import OptionError


class Fold(NamedTuple):
    """The rows to train on and the rows to test on, counted from 0."""

    train: Ints
    test: Ints


class Folds(ABC):
    """The folds of one cross-validation. Each is made when asked for, so that many folds cost no memory."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, fold: int) -> Fold: ...

    def __iter__(self) -> Iterator[Fold]:
        return (self[fold] for fold in range(len(self)))


def generator(seed: int | Random) -> Random:
    """Return the generator for a seed, or the one given."""
    return seed if isinstance(seed, Random) else Random(seed)


def cuts_near(sizes: Ints, wanted_rows: Sequence[float]) -> list[int]:
    """Cut a row of blocks of these sizes, and return how many blocks lie before each cut.

    Each cut comes as near to its number of rows as it can, while every piece keeps at least one block.
    """
    middles = sizes.cumsum() - sizes / 2
    cuts = [0]
    for number, rows in enumerate(wanted_rows):
        latest = len(sizes) - (len(wanted_rows) - number)
        cuts.append(min(max(int(middles.searchsorted(rows)), cuts[-1] + 1), latest))
    return cuts[1:]


class ShuffledFolds(Folds):
    """Weka's folds: the rows are shuffled, stratified if the class is ``nominal``, and cut into ``count``.

    Without ``shuffle_training``, a fold trains on the same rows, but in the order of the file. The ``seed``
    None shuffles nothing.
    """

    def __init__(
        self,
        classes: Floats | Ints,
        nominal: bool,
        count: int,
        seed: int | Random | None = 1,
        shuffle_training: bool = True,
    ):
        fold_bounds(len(classes), count, 0)
        random = None if seed is None else generator(seed)
        order = np.arange(len(classes)) if random is None else random.permutation(len(classes))
        self._order = stratified_order(classes, count, order) if nominal else order
        self._count, self._shuffle_training = count, shuffle_training
        # One generator shuffles the training sets in turn. These are its states before each.
        self._generators = [] if random is None else [copy.copy(random)]
        if isinstance(seed, Random):  # As in Weka, the caller's generator goes on from the last shuffle.
            for fold in range(count):
                self._skip_shuffle(seed, fold)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, fold: int) -> Fold:
        rows = len(self._order)
        bounds = fold_bounds(rows, self._count, fold)
        test = self._order[bounds]
        if not self._shuffle_training:
            trains = np.ones(rows, dtype=bool)
            trains[test] = False
            return Fold(np.flatnonzero(trains), test)
        train = np.concatenate([self._order[: bounds.start], self._order[bounds.stop :]])
        if not self._generators:
            return Fold(train, test)
        random = self._generator_before(fold)
        train = train[random.permutation(len(train))]
        if len(self._generators) == fold + 1:
            self._generators.append(random)
        return Fold(train, test)

    def _generator_before(self, fold: int) -> Random:
        while len(self._generators) <= fold:
            random = copy.copy(self._generators[-1])
            self._skip_shuffle(random, len(self._generators) - 1)
            self._generators.append(random)
        return copy.copy(self._generators[fold])

    def _skip_shuffle(self, random: Random, fold: int) -> None:
        test = fold_bounds(len(self._order), self._count, fold)
        random.skip_permutation(len(self._order) - (test.stop - test.start))


def percentage_split(rows: int, percent: float, seed: int | Random = 1, preserve_order: bool = False) -> Fold:
    """Shuffle the rows, without stratifying, and train on the first ``percent`` of them."""
    if not 0 < percent < 100:
        raise OptionError(f"the split percentage must be above 0 and below 100, not {percent:g}")
    size = math.floor(rows * percent / 100 + 0.5)
    if size in (0, rows):
        raise OptionError(
            f"a split at {percent:g}% of {rows} rows leaves none to {'test' if size else 'train'} on. "
            "Choose a percentage nearer to 50."
        )
    order = np.arange(rows) if preserve_order else generator(seed).permutation(rows)
    return Fold(order[:size], order[size:])
