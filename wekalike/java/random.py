"""Weka's random numbers and row orders, so that the same seed gives the same folds."""

import numpy as np

from wekalike.runtime.arrays import Ints

_MULTIPLIER, _INCREMENT, _MASK = 0x5DEECE66D, 11, 2**48 - 1
# So many draws stay in the cache together.
_DRAWS_AT_ONCE = 2**15


class Random:
    """The generator that the Java API specifies as ``java.util.Random``."""

    def __init__(self, seed: int = 1):
        self._state = (int(seed) ^ _MULTIPLIER) & _MASK

    def nextInt(self, bound: int) -> int:
        """Draw a whole number from 0 up to, but not including, ``bound``."""
        while True:
            self._state = (self._state * _MULTIPLIER + _INCREMENT) & _MASK
            bits = self._state >> 17
            if bound & (bound - 1) == 0:
                return bound * bits >> 31
            if not _is_rejected(bits, bound):
                return bits % bound

    def _following(self, count: int) -> Ints:
        """Return the next ``count`` states, without advancing. Each round jumps twice as far ahead."""
        states = np.empty(count + 1, dtype=np.uint64)
        states[0] = self._state
        multiplier, increment, known = _MULTIPLIER, _INCREMENT, 1
        while known <= count:
            later = states[known : 2 * known]
            np.multiply(states[: len(later)], multiplier, out=later)
            later += increment
            multiplier, increment = multiplier**2 & _MASK, (multiplier + 1) * increment & _MASK
            known *= 2
        states &= _MASK
        return states[1:].view(np.int64)

    def draws(self, bounds: Ints) -> Ints:
        """Draw below each bound in turn, as repeated calls of `nextInt` would."""
        drawn = np.empty(len(bounds), dtype=np.intp)
        done = 0
        while done < len(bounds):
            wanted = bounds[done : done + _DRAWS_AT_ONCE].astype(np.uint32)
            states = self._following(len(wanted))
            self._state = int(states[-1])
            bits = (states >> 17).astype(np.uint32)
            # Only the few highest values can be rejected. Each rejection moves the later ones back a bound.
            rejected: list[int] = []
            for at in np.flatnonzero(bits > 2**31 - int(wanted.max())).tolist():
                if _is_rejected(int(bits[at]), int(wanted[at - len(rejected)])):
                    rejected.append(at)
            if rejected:
                bits, wanted = np.delete(bits, rejected), wanted[: -len(rejected)]
            part = drawn[done : done + len(bits)]
            part[:] = bits % wanted
            powers = np.flatnonzero(wanted & (wanted - 1) == 0)
            part[powers] = wanted[powers].astype(np.int64) * bits[powers] >> 31
            done += len(bits)
        return drawn

    def permutation(self, count: int, exchanges: int | None = None) -> Ints:
        """Return the order left by Fisher–Yates from the back, stopped after ``exchanges`` if given."""
        places = np.arange(count)
        partners = places.copy()
        bounds = np.arange(count, 1, -1)[:exchanges]
        partners[count - len(bounds) :] = self.draws(bounds)[::-1]
        # Sorted by partner, each exchange is followed by the last earlier one that had the same partner.
        pairs = partners.astype(np.int64) << 32 | places
        pairs.sort()
        partner, place = (pairs >> 32).astype(np.int32), pairs.astype(np.int32)
        is_last = np.ones(count, dtype=bool)
        is_last[1:] = partner[1:] != partner[:-1]
        # When its own turn comes, a place holds the row that its last visitor held on that one's turn.
        visitors = places.astype(np.int32)
        visitors[partner.compress(is_last)] = place.compress(is_last)
        followed = np.flatnonzero(~is_last[1:])
        partners[place.take(followed)] = chain_ends(visitors).take(place[1:].take(followed))
        return partners


def _is_rejected(bits: int, bound: int) -> bool:
    """Tell whether these bits lie in the incomplete last cycle of remainders, which would bias a draw."""
    return bits - bits % bound + bound > 2**31


def chain_ends(pointers: Ints) -> Ints:
    """Follow each pointer to a position that points at itself, doubling the stride in each round."""
    moving = np.flatnonzero(pointers.take(pointers) != pointers)
    while len(moving):
        reached = pointers.take(pointers.take(moving))
        pointers[moving] = reached
        moving = moving.compress(pointers.take(reached) != reached)
    return pointers
