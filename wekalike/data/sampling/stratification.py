"""Weka's stratified row order, and where it cuts the folds."""

import numpy as np

from wekalike.data.cells import codes_of
from wekalike.java.random import swap_in_turn
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import OptionError


def stratified_order(classes: Floats, folds: int) -> Ints:
    """Return the row numbers in Weka's stratified order. ``classes`` has each row's label, or NaN.

    Weka gathers the classes one at a time. It takes the class of the first row that is not yet placed,
    and swaps each row of that class, front to back, into the next free position. The swaps reorder the
    other rows, so a stable sort would give other folds. The gathered rows are then dealt to the folds.
    """
    codes = codes_of(classes) + 1
    rows_of_class = np.split(np.argsort(codes), np.cumsum(np.bincount(codes)))
    order = np.arange(len(codes))  # The row at each position
    position_of = order.copy()  # The position of each row that is not yet placed
    placed = 0
    while placed < len(order):
        positions = np.sort(position_of[rows_of_class[codes[order[placed]]]])
        swap_in_turn(order, np.arange(placed, placed + len(positions)), positions)
        position_of[order[positions]] = positions
        placed += len(positions)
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
