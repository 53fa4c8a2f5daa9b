"""Weka's stratified row order, and where it cuts the folds."""

import numpy as np

from wekalike.java.random import chain_ends
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import OptionError


def stratified_order(classes: Floats, folds: int) -> Ints:
    """Gather rows by class with Weka's unstable exchanges, then deal them out to the folds."""
    codes = np.where(np.isnan(classes), -1, classes).astype(np.int32)
    order = np.arange(len(codes))
    start = 0
    while start < len(order):
        rows, kinds = order[start:], codes[start:]
        # Exchange i swaps places i and members[i]. A row that is pushed back may be pushed again.
        members = np.flatnonzero(kinds == kinds[0])
        size = len(members)
        inside = int(members.searchsorted(size))
        pushed_from = np.arange(size)
        pushed_from[members[:inside]] = np.arange(inside)
        origins = chain_ends(pushed_from)[inside:]
        block = rows[members]
        rows[members[inside:]], kinds[members[inside:]] = rows[origins], kinds[origins]
        rows[:size] = block
        start += size
    return np.concatenate([order[fold::folds] for fold in range(folds)])


def fold_bounds(rows: int, folds: int, fold: int) -> slice:
    """Return the run of rows that a fold, counted from 0, tests on."""
    if not 2 <= folds <= rows:
        raise OptionError(f"the number of folds must be from 2 to the number of rows ({rows}), not {folds}")
    if not 0 <= fold < folds:
        raise OptionError(f"the fold must be from 0 to {folds - 1}, not {fold}")
    size, larger = divmod(rows, folds)
    start = fold * size + min(fold, larger)
    return slice(start, start + size + (fold < larger))
