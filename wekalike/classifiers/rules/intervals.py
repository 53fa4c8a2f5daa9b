"""OneR's intervals of a numeric attribute, and the commonest class of each.

The functions take merged `ClassWeights` whose weights count rows, and the table's shape: groups × classes.
A group is a distinct value, in rising order, and the last group has the missing values.
"""

import numpy as np

from wekalike.data.statistics.tallies import ClassWeights
from wekalike.runtime.arrays import Ints

NO_CLASS = -1
_UNDECIDED = -1


def commonest_classes(counts: ClassWeights, shape: tuple[int, int]) -> tuple[Ints, Ints]:
    """Return each group's commonest class, the earliest on ties or `NO_CLASS`, and that class's rows."""
    group_count, class_count = shape
    # One number orders the entries by their rows, and then by the earlier class.
    scores = counts.weights.astype(np.int64) * class_count + (class_count - 1 - counts.classes)
    best = np.zeros(group_count, dtype=np.int64)
    np.maximum.at(best, counts.groups, scores)
    rows = best // class_count
    return np.where(rows > 0, class_count - 1 - (best - rows * class_count), NO_CLASS), rows


def interval_starts(counts: ClassWeights, shape: tuple[int, int], min_rows: int) -> list[int]:
    """Return the first value of each interval.

    An interval grows until some class has ``min_rows`` rows in it, and then for as long as each next value
    has the interval's commonest class as its own. Arrays give that end for every possible start at once,
    so that the loop only jumps from one interval to the next.
    """
    value_count = shape[0] - 1
    # The entries of value v are entry_starts[v] up to entry_starts[v + 1].
    entry_starts = np.append(0, np.bincount(counts.groups, minlength=shape[0]).cumsum())[:-1]
    known = ClassWeights(*(part[: entry_starts[-1]] for part in counts))  # type: ignore[arg-type]
    own_class = commonest_classes(known, shape)[0]
    run_ends = _run_ends(own_class)
    full_ends, fillers = (part[entry_starts[:-1]] for part in _filling(known, shape, min_rows))
    # The class that fills an interval is its commonest. If several do so at the same value, the loop counts.
    next_starts = np.where(own_class[full_ends] == fillers, run_ends[full_ends], full_ends)
    next_starts[fillers == NO_CLASS] = _UNDECIDED

    starts, start = [], 0
    while start < value_count:
        starts.append(start)
        following = next_starts.item(start)
        if following == _UNDECIDED:
            end = full_ends.item(start)
            entries = slice(entry_starts.item(start), entry_starts.item(end))
            commonest = np.bincount(known.classes[entries], known.weights[entries]).argmax()
            following = run_ends.item(end) if own_class.item(end) == commonest else end
        start = following
    return starts


def _filling(known: ClassWeights, shape: tuple[int, int], min_rows: int) -> tuple[Ints, Ints]:
    """Return, for each entry, the end of the shortest interval from it on with ``min_rows`` of one class.

    Return that class too, or `NO_CLASS` if there are several.
    """
    value_count, class_count = shape[0] - 1, shape[1]
    # numpy sorts the narrow integer types in linear time.
    by_class = known.classes.astype(np.min_scalar_type(class_count)).argsort(kind="stable")
    classes, rows = known.classes[by_class], known.weights[by_class].astype(np.intp)
    # With the rows lined up class by class, an entry's interval is full min_rows - 1 rows after its first.
    entry_of_row = np.repeat(np.arange(len(rows)), rows)
    last_rows = rows.cumsum() - rows + (min_rows - 1)
    last_entries = entry_of_row.take(last_rows, mode="clip")
    is_filled = (last_rows < len(entry_of_row)) & (classes[last_entries] == classes)
    ends = np.empty(len(rows), dtype=np.intp)
    ends[by_class] = np.where(is_filled, known.groups[by_class[last_entries]] + 1, value_count)
    # Packed with its class, the nearest end comes with the lowest class that has it, or with the highest.
    nearest = _minima_onward(ends)
    ends *= class_count
    lowest = _minima_onward(ends + known.classes) - nearest * class_count
    highest = nearest * class_count - _minima_onward(ends - known.classes)
    return nearest, np.where(lowest == highest, lowest, NO_CLASS)


def _minima_onward(values: Ints) -> Ints:
    """Return, for each position, the least value from there on."""
    return np.minimum.accumulate(values[::-1])[::-1]


def _run_ends(classes: Ints) -> Ints:
    """Return, for each position, where its run of equal classes ends."""
    ends = np.append(np.flatnonzero(classes[1:] != classes[:-1]) + 1, len(classes))
    return np.repeat(ends, np.diff(ends, prepend=0))
