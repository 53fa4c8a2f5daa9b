"""Cutting a numeric attribute by class entropy, for the supervised Discretize and for the evaluators."""

import math

import numpy as np

from wekalike.data.statistics.tallies import Tally, midpoints
from wekalike.runtime.arrays import Floats


def least_entropy(tally: Tally, better_encoding: bool, kononenko: bool) -> Floats:
    """Cut where the class entropy is least, again and again, while that shortens the description.

    This is Fayyad and Irani's method, with their minimum description length test or Kononenko's. Naming
    a cut costs the logarithm of the number of rows or, with ``better_encoding``, of distinct values.
    """
    weights = tally.weights.T[tally.weights.any(axis=0)]  # classes × values
    if len(weights) < 2:
        return np.empty(0)
    # The best cut never lies inside a run of values that all have the same one class.
    present = weights > 0
    inside = (present[:, 1:] == present[:, :-1]).all(axis=0) & (present[:, 1:].sum(axis=0) == 1)
    gaps = np.flatnonzero(np.concatenate([[True], ~inside, [True]]))
    below = np.pad(weights.cumsum(axis=1), ((0, 0), (1, 0))).take(gaps, axis=1)  # classes × gaps
    rows_below = np.append(0, tally.rows.cumsum())[gaps]
    cuts, waiting = [], [(0, len(gaps) - 1)]
    while waiting:
        start, end = waiting.pop()
        if end - start < 2:
            continue
        left = below[:, start + 1 : end] - below[:, start, None]
        right = below[:, end, None] - below[:, start + 1 : end]
        best = int((_total_entropy(left) + _total_entropy(right)).argmin())
        choices = gaps[end] - gaps[start] - 1 if better_encoding else rows_below[end] - rows_below[start] - 1
        if (_kononenko if kononenko else _fayyad_irani)(left[:, best], right[:, best], choices):
            cut = start + 1 + best
            cuts.append(cut)
            waiting += [(start, cut), (cut, end)]
    return midpoints(tally.values, gaps[sorted(cuts)])


def _total_entropy(weights: Floats) -> Floats:
    """Return W·H = W ln W − Σ w ln w for each column of classes × sets weights w, whose sum is W."""
    return x_log_x(weights.sum(axis=0)) - x_log_x(weights).sum(axis=0)  # type: ignore[no-any-return]


def x_log_x(weights: Floats) -> Floats:
    """Return w ln w for each weight w, which is 0 for a weight of 0."""
    logs = np.log(np.maximum(weights, 1e-300))
    logs *= weights
    return logs


def _fayyad_irani(left: Floats, right: Floats, choices: int) -> bool:
    """Tell whether W·H − W₁·H₁ − W₂·H₂ > ln(choices) + ln(3ᵏ − 2) − (k·H − k₁·H₁ − k₂·H₂).

    W is the weight, H the entropy and k the number of classes: of the whole, and of its two sides.
    """
    parts = np.column_stack([left + right, left, right])
    weight, nats, classes = parts.sum(axis=0), _total_entropy(parts), (parts > 0).sum(axis=0)
    if not weight.all():
        return False
    gain, entropies = nats[0] - nats[1] - nats[2], classes * nats / weight
    cost = math.log(choices) + math.log(3 ** int(classes[0]) - 2) - entropies[0] + entropies[1] + entropies[2]
    return bool(gain > 0 and gain > cost)


def _kononenko(left: Floats, right: Floats, choices: int) -> bool:
    """Tell whether naming the cut and describing both sides is shorter than describing the whole."""
    classes = np.count_nonzero(left + right)

    def length(weights: Floats) -> float:
        """Return the nats that tell the class totals, and then each row's class."""
        arrangements = math.lgamma(weights.sum() + classes) - math.lgamma(classes)
        return arrangements - sum(math.lgamma(weight + 1) for weight in weights)

    return length(left + right) > math.log(choices) + length(left) + length(right)
