"""Weka's random numbers and row orders, so that the same seed gives the same folds."""

import numpy as np

from wekalike.core.arrays import Floats, Ints
from wekalike.core.errors import OptionError

_MULTIPLIER, _INCREMENT, _MASK = 0x5DEECE66D, 11, 2**48 - 1


class Random:
    """The generator that the Java API specifies as ``java.util.Random``."""

    def __init__(self, seed: int = 1):
        self._state = (int(seed) ^ _MULTIPLIER) & _MASK

    def nextInt(self, bound: int) -> int:
        """Draw a whole number from 0 up to, but not including, ``bound``."""
        while True:
            self._state = (self._state * _MULTIPLIER + _INCREMENT) & _MASK
            bits = self._state >> 17
            if bound & (bound - 1) == 0:
                return bound * bits >> 31
            if bits - bits % bound + bound - 1 < 2**31:
                return bits % bound

    def draws(self, bounds: Ints) -> Ints:
        """Draw below each bound in turn."""
        return np.array([self.nextInt(bound) for bound in bounds.tolist()], dtype=np.intp)

    def permutation(self, count: int, exchanges: int | None = None) -> Ints:
        """Return the order left by Fisher–Yates from the back, stopped after ``exchanges`` if given."""
        order = list(range(count))
        bounds = np.arange(count, 1, -1)[:exchanges]
        for last, drawn in zip((bounds - 1).tolist(), self.draws(bounds).tolist(), strict=True):
            order[last], order[drawn] = order[drawn], order[last]
        return np.array(order, dtype=np.intp)


def stratified_order(classes: Floats, folds: int) -> Ints:
    """Gather rows by class with Weka's unstable exchanges, then deal them out to the folds."""
    codes = np.nan_to_num(classes, nan=-1).tolist()
    order = list(range(len(codes)))
    end = 0
    while end < len(order):
        block_class = codes[order[end]]
        for position in range(end, len(order)):
            if codes[order[position]] == block_class:
                order[end], order[position] = order[position], order[end]
                end += 1
    gathered = np.array(order, dtype=np.intp)
    return np.concatenate([gathered[fold::folds] for fold in range(folds)])


def fold_bounds(rows: int, folds: int, fold: int) -> slice:
    """Return the run of rows that a fold, counted from 0, tests on."""
    if not 2 <= folds <= rows:
        raise OptionError(f"the number of folds must be from 2 to the number of rows ({rows}), not {folds}")
    if not 0 <= fold < folds:
        raise OptionError(f"the fold must be from 0 to {folds - 1}, not {fold}")
    size, larger = divmod(rows, folds)
    start = fold * size + min(fold, larger)
    return slice(start, start + size + (fold < larger))
