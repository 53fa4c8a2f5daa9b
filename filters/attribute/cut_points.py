"""Ways to choose where a numeric attribute is cut."""

import math

import numpy as np

from wekalike.data.tallies import Tally, midpoints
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
    below = np.append(0, tally.weights[:, 0].cumsum())  # the weight below each gap
    total, last = below[-1], len(tally.values) - 1
    owed = int(total / bin_weight) if bin_weight > 0 else bins - 1
    cuts: list[int] = []
    start = visited = 0
    while len(cuts) < owed:
        share = (total - below[start]) / (owed + 1 - len(cuts))
        target = bin_weight if bin_weight > 0 and not cuts else share
        visited = max(visited + 1, int(below.searchsorted(below[start] + target)))
        if visited > last:
            cuts += [last] if start < last else []
            break
        short, excess = target - (below[visited - 1] - below[start]), below[visited] - below[start] - target
        start = visited - 1 if visited - 1 > start and short < excess else visited
        cuts.append(start)
    return midpoints(tally.values, np.array(cuts, dtype=np.intp))


def least_entropy(tally: Tally, better_encoding: bool, kononenko: bool) -> Floats:
    """Cut where the class entropy is least, again and again, while that shortens the description."""
    weights = tally.weights.T[tally.weights.any(axis=0)]
    if len(weights) < 2:
        return np.empty(0)
    # The best cut never lies inside a run of values that all have the same one class.
    present = weights > 0
    inside = (present[:, 1:] == present[:, :-1]).all(axis=0) & (present[:, 1:].sum(axis=0) == 1)
    gaps = np.flatnonzero(np.concatenate([[True], ~inside, [True]]))
    below = np.pad(weights.cumsum(axis=1), ((0, 0), (1, 0))).take(gaps, axis=1)
    rows_below = np.append(0, tally.rows.cumsum())[gaps]
    cuts, waiting = [], [(0, len(gaps) - 1)]
    while waiting:
        start, end = waiting.pop()
        if end - start < 2:
            continue
        left = below[:, start + 1 : end] - below[:, start, None]
        right = below[:, end, None] - below[:, start + 1 : end]
        best = int((_nats(left) + _nats(right)).argmin())
        choices = gaps[end] - gaps[start] - 1 if better_encoding else rows_below[end] - rows_below[start] - 1
        if (_kononenko if kononenko else _fayyad_irani)(left[:, best], right[:, best], choices):
            cut = start + 1 + best
            cuts.append(cut)
            waiting += [(start, cut), (cut, end)]
    return midpoints(tally.values, gaps[sorted(cuts)])


def _nats(weights: Floats) -> Floats:
    """Return each column's entropy times its total weight."""
    return _x_log_x(weights.sum(axis=0)) - _x_log_x(weights).sum(axis=0)  # type: ignore[no-any-return]


def _x_log_x(weights: Floats) -> Floats:
    logs = np.log(np.maximum(weights, 1e-300))
    logs *= weights
    return logs


def _fayyad_irani(left: Floats, right: Floats, choices: int) -> bool:
    parts = np.column_stack([left + right, left, right])
    weight, nats, classes = parts.sum(axis=0), _nats(parts), (parts > 0).sum(axis=0)
    if not weight.all():
        return False
    gain, entropies = nats[0] - nats[1] - nats[2], classes * nats / weight
    cost = math.log(choices) + math.log(3 ** int(classes[0]) - 2) - entropies[0] + entropies[1] + entropies[2]
    return bool(gain > 0 and gain > cost)


def _kononenko(left: Floats, right: Floats, choices: int) -> bool:
    classes = np.count_nonzero(left + right)

    def length(weights: Floats) -> float:
        """Return the nats that tell the class totals, and then each row's class."""
        arrangements = math.lgamma(weights.sum() + classes) - math.lgamma(classes)
        return arrangements - sum(math.lgamma(weight + 1) for weight in weights)

    return length(left + right) > math.log(choices) + length(left) + length(right)
