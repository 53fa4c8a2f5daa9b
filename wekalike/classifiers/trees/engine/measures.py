"""Weka's comparisons and entropies.

Exact ties between splits are settled by rounding, so each sum here adds its terms in Weka's order.
"""

import math

import numpy as np

from wekalike.runtime.arrays import Floats
from wekalike.runtime.kernels import kernel

# Weka takes two numbers that are closer than this to be equal.
TOLERANCE = 1e-6
LN_2 = math.log(2)
_SMALL_X_LN_X = np.array([0.0, *(x * math.log(x) for x in range(1, 1024))])


@kernel
def exceeds(a: float, b: float) -> bool:
    """Tell whether ``a`` is greater than ``b`` by more than the tolerance."""
    return a - b > TOLERANCE


@kernel
def at_most(a: float, b: float) -> bool:
    """Tell whether ``a`` is less than ``b``, or equal within the tolerance."""
    return a - b < TOLERANCE


@kernel(allocates=False)
def total_of(values: Floats) -> float:
    """Add up from left to right. numpy's sum adds in pairs, which rounds differently."""
    total = 0.0
    for at in range(len(values)):
        total += values[at]
    return total


@kernel(allocates=False)
def running_best(values: Floats) -> int:
    """Return the place of the greatest value, where a later one must exceed the best so far, at first 0."""
    best, best_value = 0, 0.0
    for at in range(len(values)):
        if exceeds(values[at], best_value):
            best, best_value = at, values[at]
    return best


@kernel(inline=True, allocates=False)
def x_ln_x(x: float) -> float:
    """Return x·ln x, or 0 if x is not positive. Most are small whole numbers, which are looked up."""
    if 0 <= x < len(_SMALL_X_LN_X) and x == int(x):
        return float(_SMALL_X_LN_X[int(x)])
    return x * math.log(x) if x > 0 else 0.0


@kernel(inline=True, allocates=False)
def _bits_per_weight(nats: float, total: float) -> float:
    """Turn an entropy in nats that is summed over the weight ``total`` into bits for each unit of weight."""
    return nats / (total * LN_2) if total > 0 else 0.0


@kernel(allocates=False)
def entropy(weights: Floats) -> float:
    """Return the entropy in bits of some weights w with the total T: (T·ln T − Σ w·ln w) / (T·ln 2)."""
    terms, total = 0.0, 0.0
    for at in range(len(weights)):
        terms -= x_ln_x(weights[at])
        total += weights[at]
    return _bits_per_weight(terms + x_ln_x(total), total)


@kernel(allocates=False)
def entropy_before(table: Floats) -> float:
    """Return the entropy of the class totals of a branches × classes table."""
    terms, total = 0.0, 0.0
    for label in range(table.shape[1]):
        label_total = 0.0
        for branch in range(table.shape[0]):
            label_total += table[branch, label]
        terms -= x_ln_x(label_total)
        total += label_total
    return _bits_per_weight(terms + x_ln_x(total), total)


@kernel(allocates=False)
def entropy_after(table: Floats) -> float:
    """Return the weighted mean of the branches' entropies in a branches × classes table."""
    terms, total = 0.0, 0.0
    for branch in range(table.shape[0]):
        branch_total = 0.0
        for label in range(table.shape[1]):
            terms += x_ln_x(table[branch, label])
            branch_total += table[branch, label]
        terms -= x_ln_x(branch_total)
        total += branch_total
    return _bits_per_weight(-terms, total)
