"""Ways to choose where a numeric attribute is cut."""

import numpy as np

from wekalike.data.statistics.tallies import Tally, midpoints
from wekalike.runtime.arrays import Floats


def equal_width(low: Floats, high: Floats, bins: int) -> list[Floats]:
    """Cut each range into equal parts, each cut once. A range that is one point, or NaN, gets no cut."""
    with np.errstate(invalid="ignore", over="ignore"):
        width = ((high - low) / bins)[:, None]
        cuts = low[:, None] + width * np.arange(1, bins)
    kept = np.broadcast_to(width > 0, cuts.shape).copy()
    kept[:, 1:] &= cuts[:, 1:] != cuts[:, :-1]
    return [row[marks] for row, marks in zip(cuts, kept, strict=True)]


def equal_weight(tally: Tally, bins: int, bin_weight: float) -> Floats:
    """Cut between values so that each bin has an equal share of the weight that is left.

    A positive ``bin_weight`` sets the number of bins, and the first one's target.
    A bin is closed at the first gap where it reaches its target, or one gap earlier if that is nearer.
    """
    # Gap g lies just below value g, and below[g] is the weight of all values before it.
    below = np.append(0, tally.weights[:, 0].cumsum())
    total, last_gap = below[-1], len(tally.values) - 1
    cut_count = int(total / bin_weight) if bin_weight > 0 else bins - 1
    cuts: list[int] = []
    start = end = 0  # the gap where the bin opens, and the gap where it reaches its target
    while len(cuts) < cut_count:
        share = (total - below[start]) / (cut_count + 1 - len(cuts))
        target = bin_weight if bin_weight > 0 and not cuts else share
        end = max(end + 1, int(below.searchsorted(below[start] + target)))
        if end > last_gap:
            if start < last_gap:
                cuts.append(last_gap)
            break
        shortfall, excess = target - (below[end - 1] - below[start]), below[end] - below[start] - target
        start = end - 1 if end - 1 > start and shortfall < excess else end
        cuts.append(start)
    return midpoints(tally.values, np.array(cuts, dtype=np.intp))
