"""L-BFGS: correcting measured curvature from how the gradient changed in recent updates."""

from __future__ import annotations

import numpy as np

from wekalike.optim.curvature.preconditioners import Divide
from wekalike.runtime.arrays import Bools, Floats

_SIZE = 12


class Memory:
    """The last few steps and the change of the gradient over each, in a ring.

    The usual two loops solve triangular systems in the products of each step with its own and later
    changes. Keeping the inverse of that triangle turns each loop into one product of matrices.
    """

    def __init__(self, weights: int):
        self._steps, self._changes = np.empty((2, _SIZE, weights))
        self._bends, self._inverse = np.empty(_SIZE), np.empty((_SIZE, _SIZE))
        self._added = 0

    def clear(self) -> None:
        """Forget all updates."""
        self._added = 0

    def add(self, step: Floats, change: Floats, least: float = 0) -> None:
        """Remember an update in place of the oldest, if the objective bent by more than ``least`` over it."""
        step, change = step.ravel(), change.ravel()
        if not (bend := step @ change) > least:
            return
        slot, self._added = self._added % _SIZE, self._added + 1
        self._steps[slot], self._changes[slot], self._bends[slot] = step, change, bend
        inverse = self._inverse[: self._added, : self._added]
        inverse[slot] = inverse[:, slot] = 0
        inverse[:, slot] = inverse @ (self._steps[: self._added] @ change) / -bend
        inverse[slot, slot] = 1 / bend

    def within(self, free: Bools) -> Memory:
        """Return the memory as if only the ``free`` weights had moved, without updates that this distorts."""
        narrowed, mask = Memory(free.size), free.ravel()
        for slot in np.arange(self._added)[-_SIZE:] % _SIZE:
            narrowed.add(self._steps[slot] * mask, self._changes[slot] * mask, 0.2 * self._bends[slot])
        return narrowed

    def divided(self, gradient: Floats, divide: Divide, rescale: bool) -> Floats:
        """Return what ``divide`` gives for the gradient, corrected.

        ``rescale`` first fits the size of ``divide`` to the last update.
        """
        if not self._added:
            return divide(gradient)
        kept, shape = slice(self._added), gradient.shape
        steps, changes, inverse = self._steps[kept], self._changes[kept], self._inverse[kept, kept]
        shares = inverse @ (steps @ gradient.ravel())
        result = divide(gradient - (shares @ changes).reshape(shape))
        if rescale:
            last = (self._added - 1) % _SIZE
            result *= self._bends[last] / np.vdot(changes[last], divide(changes[last].reshape(shape)))
        result += ((self._bends[kept] * shares - changes @ result.ravel()) @ inverse @ steps).reshape(shape)
        return result
