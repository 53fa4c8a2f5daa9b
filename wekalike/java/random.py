"""Weka's random numbers and row orders, so that the same seed gives the same folds.

Java's generator is a linear congruential one: state ← (state × MULTIPLIER + INCREMENT) mod 2⁴⁸.
Every draw takes the highest bits of one or two states. `random_kernels` offers it to compiled loops.
"""

import functools
import math
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import DataError, OptionError
from wekalike.runtime.kernels import kernel

STATE_BITS = 48
MULTIPLIER, INCREMENT, MASK = 0x5DEECE66D, 11, (1 << STATE_BITS) - 1
LARGEST_BOUND = 2**31 - 1
# This many draws stay in the processor's cache together.
_DRAWS_AT_ONCE = 2**15
_SWAPS_AT_ONCE = 2**18
# Python shuffles this many rows in about the time that numba takes to load, or else that one kernel takes.
_ROWS_WORTH_NUMBA, _ROWS_WORTH_A_KERNEL = 2_000_000, 20_000


class Random:
    """The generator that the Java API specifies as ``java.util.Random``, started from ``seed``.

    >>> Random(1).nextInt(10)
    5
    """

    def __init__(self, seed: int = 1):
        self.setSeed(seed)

    def setSeed(self, seed: int) -> None:
        """Start again, as a new generator with this seed would."""
        self._state = (int(seed) ^ MULTIPLIER) & MASK
        self._spare_gaussian: float | None = None

    def _next_bits(self, count: int) -> int:
        self._state = (self._state * MULTIPLIER + INCREMENT) & MASK
        return self._state >> (STATE_BITS - count)

    def nextInt(self, bound: int | None = None) -> int:
        """Draw a whole number from 0 up to, but not including, ``bound``; without one, any 32-bit int."""
        if bound is None:
            return _signed(self._next_bits(32), 32)
        if not 0 < bound <= LARGEST_BOUND:
            raise OptionError(f"the bound of a random number must be from 1 to {LARGEST_BOUND}, not {bound}")
        bound = int(bound)
        bits = self._next_bits(31)
        if bound & (bound - 1) == 0:  # For a power of two Java takes the high bits, which are more random.
            return bound * bits >> 31
        while is_rejected(bits, bound):
            bits = self._next_bits(31)
        return bits % bound

    def nextLong(self) -> int:
        """Draw a signed 64-bit whole number."""
        return _signed((self.nextInt() << 32) + self.nextInt(), 64)

    def nextBoolean(self) -> bool:
        """Draw True or False."""
        return self._next_bits(1) == 1

    def nextFloat(self) -> float:
        """Draw a multiple of 2⁻²⁴ from 0 up to, but not including, 1."""
        return self._next_bits(24) / 2**24

    def nextDouble(self) -> float:
        """Draw a multiple of 2⁻⁵³ from 0 up to, but not including, 1."""
        return ((self._next_bits(26) << 27) + self._next_bits(27)) / 2**53

    def nextGaussian(self) -> float:
        """Draw from the standard normal distribution, by Marsaglia's polar method, which makes two at a time.

        The last binary digits may differ from Java's, which has a logarithm of its own.
        """
        if self._spare_gaussian is not None:
            spare, self._spare_gaussian = self._spare_gaussian, None
            return spare
        while True:
            x, y = 2 * self.nextDouble() - 1, 2 * self.nextDouble() - 1
            squared_radius = x * x + y * y
            if 0 < squared_radius < 1:
                break
        scale = math.sqrt(-2 * math.log(squared_radius) / squared_radius)
        self._spare_gaussian = y * scale
        return x * scale

    def state_array(self) -> Ints:
        """Return a copy of the state, from which `random_kernels` makes the draws that would come next."""
        return np.array([self._state], dtype=np.int64)

    def _next_states(self, count: int) -> Ints:
        """Advance by ``count`` steps, and return the state after each.

        Any number of steps is itself one multiplication and one addition. So the first k states give
        the next k in one array operation, and each round doubles k.
        """
        states = np.empty(count + 1, dtype=np.uint64)
        states[0] = self._state
        multiplier, increment, known = MULTIPLIER, INCREMENT, 1
        while known <= count:
            later = states[known : 2 * known]
            np.multiply(states[: len(later)], multiplier, out=later)
            later += increment
            multiplier, increment = multiplier**2 & MASK, (multiplier + 1) * increment & MASK
            known *= 2
        states &= MASK
        self._state = int(states[-1])
        return states[1:].view(np.int64)

    def doubles(self, count: int) -> Floats:
        """Draw ``count`` numbers, as repeated calls of `nextDouble` would."""
        states = self._next_states(2 * count)
        high, low = states[0::2] >> (STATE_BITS - 26), states[1::2] >> (STATE_BITS - 27)
        return np.asarray(((high << 27) + low) / 2**53)

    def draws(self, bounds: Ints) -> Ints:
        """Draw below each bound in turn, as repeated calls of `nextInt` would."""
        drawn = np.empty(len(bounds), dtype=np.intp)
        done = 0
        while done < len(bounds):
            wanted = bounds[done : done + _DRAWS_AT_ONCE].astype(np.uint32)
            bits = (self._next_states(len(wanted)) >> (STATE_BITS - 31)).astype(np.uint32)
            # Only the highest values can be rejected, so only they are looked at. A rejected value is
            # skipped, and the value after it serves the same bound.
            rejected: list[int] = []
            for at in np.flatnonzero(bits > 2**31 - int(wanted.max())).tolist():
                if is_rejected(int(bits[at]), int(wanted[at - len(rejected)])):
                    rejected.append(at)
            if rejected:
                bits, wanted = np.delete(bits, rejected), wanted[: -len(rejected)]
            part = drawn[done : done + len(bits)]
            part[:] = bits % wanted
            powers_of_two = np.flatnonzero(wanted & (wanted - 1) == 0)
            part[powers_of_two] = wanted[powers_of_two].astype(np.int64) * bits[powers_of_two] >> 31
            done += len(bits)
        return drawn

    def permutation(self, count: int, exchanges: int | None = None) -> Ints:
        """Shuffle 0 to ``count`` − 1 as Weka does, and stop after ``exchanges`` swaps if that is given.

        This is the Fisher–Yates shuffle: from the last position down, swap each with a random one
        that is not after it.
        """
        if count > LARGEST_BOUND:
            raise DataError(f"at most {LARGEST_BOUND:,} rows can be shuffled, not {count:,}")
        order = np.arange(count)
        for positions, partners in self._exchanges(count, exchanges):
            swap_in_turn(order, positions, partners)
        return order

    def skip_permutation(self, count: int) -> None:
        """Make the draws of `permutation`, and throw them away."""
        for _ in self._exchanges(count):
            pass

    def _exchanges(self, count: int, most: int | None = None) -> Iterator[tuple[Ints, Ints]]:
        """Yield a shuffle's positions and their partners, a block at a time."""
        wanted = range(count - 1, 0, -1)[:most]
        for start in range(0, len(wanted), _SWAPS_AT_ONCE):
            block = wanted[start : start + _SWAPS_AT_ONCE]
            positions = np.arange(block.start, block.stop, -1)
            yield positions, self.draws(positions + 1)


def is_rejected(bits: int, bound: int) -> bool:
    """Tell whether 31 bits lie in the incomplete last cycle of remainders, which would bias a draw."""
    return bits - bits % bound + bound > 1 << 31


def _signed(value: int, bits: int) -> int:
    """Read the lowest ``bits`` bits of a number in two's complement, as Java does."""
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def swap_in_turn(values: Ints, positions: Ints, partners: Ints) -> None:
    """Swap the values at ``positions[i]`` and ``partners[i]``, for each i in turn."""
    if len(values) >= (_ROWS_WORTH_A_KERNEL if "numba" in sys.modules else _ROWS_WORTH_NUMBA):
        _compiled_swaps()(values, positions, partners)
    else:  # Python indexes a memoryview several times as fast as an array.
        _swaps(values.data, positions.data, partners.data)


def _swaps(values: Any, positions: Any, partners: Any) -> None:
    for i, j in zip(positions, partners):  # noqa: B905  (numba's zip takes no keyword)
        values[i], values[j] = values[j], values[i]


@functools.cache
def _compiled_swaps() -> Callable[[Ints, Ints, Ints], None]:
    return kernel(_swaps)
