"""Weka's stratified row order, and where it cuts the folds."""

import numpy as np

from wekalike.java.random import swap_in_turn
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import OptionError

# The rows are gone through this many at a time, so that millions of them need no large scratch arrays.
_ROWS_AT_ONCE = 1 << 20


def class_codes(classes: Floats | Ints) -> Ints:
    """Return the cells of a nominal class as the narrowest whole numbers, with -1 for a missing one."""
    codes = np.empty(len(classes), np.min_scalar_type(-1 - int(np.fmax.reduce(classes, initial=0))))
    np.fmax(classes, -1, out=codes, casting="unsafe")
    return codes


def stratified_order(classes: Floats | Ints, folds: int, order: Ints | None = None) -> Ints:
    """Return the row numbers in Weka's stratified order. ``classes`` has each row's label, or `class_codes`.

    ``order`` gives the rows to take and the order in which they start, and is overwritten.

    Weka gathers the classes one at a time. It takes the class of the first row that is not yet placed,
    and swaps each row of that class, front to back, into the next free position. The swaps reorder the
    other rows, so a stable sort would give other folds. The gathered rows are then dealt to the folds.
    """
    order = np.arange(len(classes)) if order is None else order
    code_of_row = class_codes(classes)
    codes = code_of_row[order]  # The class at each position that is not yet placed
    placed = 0
    while placed < len(order):
        code = codes[placed]
        for start in range(placed, len(order), _ROWS_AT_ONCE):
            positions = start + np.flatnonzero(codes[start : start + _ROWS_AT_ONCE] == code)
            swap_in_turn(order, np.arange(placed, placed + len(positions)), positions)
            codes[positions] = code_of_row[order[positions]]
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
