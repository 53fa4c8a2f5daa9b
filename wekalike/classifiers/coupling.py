"""One distribution over all classes from a probability for each pair (Hastie and Tibshirani, 1998)."""

import numpy as np

from wekalike.runtime.arrays import Floats

# Weka's rounds end once none moves a probability by more than this.
_SETTLED = 1e-3


def couple(first_wins: Floats, pair_weights: Floats) -> Floats:
    """Return rows × classes distributions p, whose ratios pᵢ / (pᵢ + pⱼ) best match the pairs' probabilities.

    The pairs i < j are in the order of ``np.triu_indices(classes, 1)``. ``first_wins`` is rows × pairs, and
    holds each pair's probability of i. ``pair_weights`` is the weight of each pair's training rows, and 0 for
    a pair without a model.

    >>> couple(np.array([[0.75, 0.75, 0.5]]), np.ones(3)).round(2).tolist()
    [[0.6, 0.2, 0.2]]
    """
    classes = round((1 + (1 + 8 * len(pair_weights)) ** 0.5) / 2)
    first, second = np.triu_indices(classes, 1)
    # pairs × classes: a product with these adds up the weighted pairs in which a class is first, or second.
    as_first, as_second = (np.eye(classes)[side] * pair_weights[:, None] for side in (first, second))
    observed = first_wins @ as_first + (1 - first_wins) @ as_second
    distributions = np.full((len(first_wins), classes), 1 / classes)
    unsettled = np.arange(len(first_wins))
    while len(unsettled):
        old = distributions[unsettled]
        shares = _ratio(old[:, first], old[:, first] + old[:, second])
        new = old * _ratio(observed[unsettled], shares @ as_first + (1 - shares) @ as_second)
        distributions[unsettled] = _ratio(new, new.sum(axis=1, keepdims=True))
        has_moved = (abs(new - old) > _SETTLED) | ((new == 0) & (old > 0))
        unsettled = unsettled[has_moved.any(axis=1)]
    return distributions


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    """Divide, with 0 where the denominator is 0."""
    result: Floats = np.divide(numerator, denominator, out=np.zeros(numerator.shape), where=denominator > 0)
    return result
