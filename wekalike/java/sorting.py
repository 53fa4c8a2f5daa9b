"""Weka's sort, for the results that depend on the order in which it leaves equal keys.

It is quicksort with the median of three as the pivot. Elsewhere, numpy's sorts are quicker.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel

# Python sorts this many keys in less time than numba takes to load.
_KEYS_WORTH_COMPILING = 20_000


def unstable_order(keys: Sequence[float] | Floats) -> Ints:
    """Return the positions of ``keys`` in rising order, as Weka sorts them. NaN comes last.

    >>> unstable_order([2, 1, 2, 1, 2, 1, 2, 1, 1, 2]).tolist()
    [7, 3, 5, 1, 8, 0, 4, 2, 6, 9]
    """
    values, order = np.fmin(np.asarray(keys, dtype=np.float64), np.inf), np.arange(len(keys))
    if len(keys) >= _KEYS_WORTH_COMPILING:
        compiled_quicksort(values, order)
    else:  # Python indexes a memoryview several times as fast as an array.
        _quicksort(values.data, order.data)
    return order


def _quicksort(keys: Any, items: Any) -> None:
    """Sort ``keys``, which hold no NaN, in place, and move ``items`` with them."""

    def swap(a: int, b: int) -> None:
        keys[a], keys[b] = keys[b], keys[a]
        items[a], items[b] = items[b], items[a]

    waiting = [(0, len(keys) - 1)]
    while waiting:
        first, last = waiting.pop()
        middle = (first + last) // 2
        for a, b in ((first, middle), (first, last), (middle, last)):
            if a < b and keys[a] > keys[b]:
                swap(a, b)
        if last - first < 3:
            continue
        swap(middle, last - 1)
        pivot, rising, falling = keys[last - 1], first, last - 1
        while rising < falling:
            rising, falling = rising + 1, falling - 1
            while keys[rising] < pivot:
                rising += 1
            while keys[falling] > pivot:
                falling -= 1
            if rising < falling:
                swap(rising, falling)
        swap(rising, last - 1)
        waiting.append((first, rising - 1))
        waiting.append((rising + 1, last))


compiled_quicksort = kernel(_quicksort)
