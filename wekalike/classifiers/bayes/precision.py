"""The precision of each numeric attribute, and the wild values that would ruin it.

The precision is the mean gap between an attribute's distinct values. One value of 1e20 would make it so
coarse that all others round to 0, and make its class's curve so wide that the class is never predicted.
"""

import numpy as np

from wekalike.data.instances import Instances
from wekalike.data.statistics.tallies import map_sorted
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats, Ints

DEFAULT_PRECISION = 0.01  # Weka's, for an attribute with fewer than two distinct values

# Values are wild if they are few, and one gap that dwarfs all the others together cuts them off.
_WILD_SHARE = 0.01  # of the known values; a single value always counts as few
_WILD_GAP_RATIO = 1000
_MIN_GAPS = 10  # Fewer say too little about what is usual.


def measure_precision(data: Instances, columns: Ints) -> tuple[Instances, Floats]:
    """Return ``data`` with the wild values of ``columns`` made missing, and then their precisions."""
    while True:
        precision, cuts = map_sorted(_gap_statistics, data.store, columns).reshape(-1, 2).T
        suspects = np.flatnonzero(~np.isnan(cuts))
        wild = {
            column: _wild_rows(data, column, cut)
            for column, cut in zip(columns[suspects].tolist(), cuts[suspects], strict=True)
        }
        if not any(len(rows) for rows in wild.values()):
            return data, precision
        data = _made_missing(data, wild)


def _gap_statistics(rising: Floats) -> Floats:
    """Return two numbers for each row of ``rising``, whose values rise and whose NaNs come last.

    They are the mean gap, and the middle of a gap that dwarfs the others (NaN if there is none).

    The range over the number of gaps would differ from Weka's sum in the last bit, and move some roundings.
    So the gaps are added one by one: by subtracting their negatives, because numpy's own sum goes in pairs.
    """
    negatives = rising[:, :-1] - rising[:, 1:]
    if np.isnan(negatives[:, -1:]).any():
        negatives = np.fmin(negatives, 0)
    counts = np.array([np.count_nonzero(row) for row in negatives != 0])
    total, widest = np.subtract.reduce(negatives, axis=1, initial=0), -negatives.min(axis=1, initial=0)
    cuts = np.full(len(rising), np.nan)
    for row in np.flatnonzero((counts >= _MIN_GAPS) & (widest > _WILD_GAP_RATIO * (total - widest))):
        cuts[row] = rising[row, negatives[row].argmin()] + widest[row] / 2
    return np.column_stack([np.where(counts > 0, total / np.maximum(counts, 1), DEFAULT_PRECISION), cuts])


def _wild_rows(data: Instances, column: int, cut: float) -> Ints:
    """Return the rows on the emptier side of ``cut``, or none if they are too many to be mistakes."""
    values = data.store.column(column)
    few, many = sorted([np.flatnonzero(values < cut), np.flatnonzero(values > cut)], key=len)
    return few if len(few) <= max(1, _WILD_SHARE * (len(few) + len(many))) else few[:0]


def _made_missing(data: Instances, wild: dict[int, Ints]) -> Instances:
    store = data.store.copy()
    for column, rows in wild.items():
        if len(rows):
            trust.warn(
                "wild-values",
                f"NaiveBayes treats the value {store.get(rows.item(0), column):g} of "
                f"{data.header.names[column]!r}, and any near it, as missing: it lies so far from the rest "
                "that it would decide every prediction. Correct it, or use -D.",
            )
        for row in rows.tolist():
            store.set(row, column, np.nan)
    return data.derive(store=store)
