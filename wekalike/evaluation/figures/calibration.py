"""Whether predicted probabilities can be taken at their word.

In each function, ``scores`` holds the n probabilities of one label, ``is_positive`` marks the rows that have
the label, and ``weights`` holds the row weights.
"""

import math
from typing import NamedTuple

import numpy as np

from wekalike.runtime.arrays import Bools, Floats, Ints

# A probability of exactly 0 or 1 has no log odds, so it counts as this far from it.
_LEAST_PROBABILITY = 1e-12
_MAX_NEWTON_STEPS = 100


class Calibration(NamedTuple):
    """For each bin that has rows: their mean probability, the share that has the label, and their weight."""

    predicted: Floats
    observed: Floats
    weights: Floats


def calibration(scores: Floats, is_positive: Bools, weights: Floats, bins: int) -> Calibration:
    """Cut the probabilities into bins of equal width, and compare each with what happened."""
    at: Ints = np.minimum((scores * bins).astype(np.intp), bins - 1)
    total = np.bincount(at, weights, bins).astype(float)
    filled = total > 0
    predicted, observed = (np.bincount(at, weights * part, bins)[filled] for part in (scores, is_positive))
    return Calibration(predicted / total[filled], observed / total[filled], total[filled])


def log_odds(scores: Floats) -> Floats:
    """Return log(p / (1 − p)), which is finite even for a probability of 0 or 1."""
    bounded = np.clip(scores, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return np.asarray(np.log(bounded) - np.log1p(-bounded))


def sigmoid(values: Floats) -> Floats:
    """Return 1 / (1 + e^−x), without overflow."""
    return np.asarray(np.exp(-np.logaddexp(0, -values)))


def calibration_slope(scores: Floats, is_positive: Bools, weights: Floats) -> float:
    """Return b in the logistic regression P(positive) = sigmoid(a + b·log_odds(score)), or NaN.

    It is NaN where no b is best: when the scores are all alike, or separate the rows perfectly.
    """
    predicted = log_odds(scores)
    positives, negatives = predicted[is_positive & (weights > 0)], predicted[~is_positive & (weights > 0)]
    if not (len(positives) and len(negatives)):
        return math.nan
    if positives.min() >= negatives.max() or negatives.min() >= positives.max():
        return math.nan
    return recalibration(predicted, is_positive.astype(np.float64), weights)[1]


def calibration_intercept(scores: Floats, is_positive: Bools, weights: Floats) -> float:
    """Return a in P(positive) = sigmoid(a + log_odds(score)), or NaN if the rows are all of one kind."""
    if not (weights[is_positive].any() and weights[~is_positive].any()):
        return math.nan
    predicted = log_odds(scores)
    return float(_fit(np.ones((len(scores), 1)), predicted, is_positive.astype(np.float64), weights)[0])


def recalibration(predicted: Floats, targets: Floats, weights: Floats) -> tuple[float, float]:
    """Return the a and b with which sigmoid(a + b·predicted) has the least log loss for ``targets``."""
    centre = float(np.average(predicted, weights=weights))
    columns = np.column_stack([np.ones(len(predicted)), predicted - centre])
    intercept, slope = _fit(columns, np.zeros(len(predicted)), targets, weights).tolist()
    return intercept - slope * centre, slope


def _fit(columns: Floats, offset: Floats, targets: Floats, weights: Floats) -> Floats:
    """Minimise the log loss of sigmoid(offset + columns·θ) by Newton's method. ``columns`` is n × 1 or 2."""

    def loss(theta: Floats) -> float:
        scores = offset + columns @ theta
        return float(weights @ (np.logaddexp(0, scores) - targets * scores))

    theta = np.zeros(columns.shape[1])
    current = loss(theta)
    for _ in range(_MAX_NEWTON_STEPS):
        fitted = sigmoid(offset + columns @ theta)
        gradient = columns.T @ (weights * (fitted - targets))
        hessian = (columns.T * (weights * fitted * (1 - fitted))) @ columns
        step = np.linalg.lstsq(hessian, gradient)[0]
        if gradient @ step <= 1e-14 * current:
            return np.asarray(theta - step)
        while (lower := loss(theta - step)) > current:
            step /= 2
        theta, current = theta - step, lower
    return theta
