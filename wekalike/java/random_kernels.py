"""Java's generator for use inside kernels.

The state is an int64 array of one element, which each draw changes in place. Get one from `new_state`,
or from ``Random.state_array()`` to go on where that generator is. The draws equal those of `Random`.
"""

import numpy as np

from wekalike.java import random
from wekalike.java.random import INCREMENT, MASK, MULTIPLIER, STATE_BITS
from wekalike.runtime.arrays import Ints
from wekalike.runtime.kernels import kernel

_is_rejected = kernel(random.is_rejected)


@kernel
def new_state(seed: int) -> Ints:
    """Return the state of ``Random(seed)``."""
    state = np.empty(1, dtype=np.int64)
    set_seed(state, seed)
    return state


@kernel
def set_seed(state: Ints, seed: int) -> None:
    """Start again from a seed."""
    state[0] = (seed ^ MULTIPLIER) & MASK


@kernel
def _next_bits(state: Ints, count: int) -> int:
    # The product overflows, which is only defined for unsigned numbers.
    advanced = np.uint64(state[0]) * np.uint64(MULTIPLIER) + np.uint64(INCREMENT)
    state[0] = advanced & np.uint64(MASK)
    return int(state[0] >> (STATE_BITS - count))


@kernel
def next_int(state: Ints, bound: int) -> int:
    """Draw as ``nextInt(bound)`` does. The bound must be from 1 to 2³¹ − 1."""
    bits = _next_bits(state, 31)
    if bound & (bound - 1) == 0:
        return bound * bits >> 31
    while _is_rejected(bits, bound):
        bits = _next_bits(state, 31)
    return bits % bound


@kernel
def next_int32(state: Ints) -> int:
    """Draw as ``nextInt()`` does without a bound."""
    bits = _next_bits(state, 32)
    return bits - (1 << 32) if bits >> 31 else bits


@kernel
def next_long(state: Ints) -> int:
    """Draw as ``nextLong()`` does."""
    high = next_int32(state)
    return (high << 32) + next_int32(state)


@kernel
def next_double(state: Ints) -> float:
    """Draw as ``nextDouble()`` does."""
    high = _next_bits(state, 26)
    return ((high << 27) + _next_bits(state, 27)) / (1 << 53)


@kernel
def shuffle(state: Ints, values: Ints) -> None:
    """Reorder ``values`` in place, as ``Random.permutation`` orders row numbers."""
    for i in range(len(values) - 1, 0, -1):
        j = next_int(state, i + 1)
        values[i], values[j] = values[j], values[i]
