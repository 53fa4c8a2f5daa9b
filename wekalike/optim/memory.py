"""L-BFGS: correcting measured curvature from how the gradient changed in recent updates."""

from collections import deque

import numpy as np

from wekalike.core.arrays import Bools, Floats
from wekalike.optim.preconditioners import Divide

_SIZE = 12


class Memory:
    """The last few steps, the change of the gradient over each, and the product of the two."""

    def __init__(self) -> None:
        self._pairs: deque[tuple[Floats, Floats, float]] = deque(maxlen=_SIZE)

    def clear(self) -> None:
        """Forget all updates."""
        self._pairs.clear()

    def add(self, step: Floats, change: Floats) -> None:
        """Remember an update in place of the oldest, unless rounding has spoilt it."""
        if (bend := float(np.vdot(step, change))) > 0:
            self._pairs.append((step, change, bend))

    def divided(self, gradient: Floats, divide: Divide, rescale: bool, free: Bools | None) -> Floats:
        """Return what ``divide`` gives for the gradient, corrected. Only the ``free`` weights move.

        ``rescale`` first fits the size of ``divide`` to the last update.
        """
        pairs, result = list(self._pairs), gradient.copy()
        if free is not None:
            masked = ((step * free, change * free, whole) for step, change, whole in pairs)
            pairs = [(s, y, bend) for s, y, whole in masked if (bend := float(np.vdot(s, y))) > 0.2 * whole]
        shares = []
        for step, change, bend in reversed(pairs):
            shares.append(np.vdot(step, result) / bend)
            result -= shares[-1] * change
        result = divide(result)
        if pairs and rescale:
            _, change, bend = pairs[-1]
            result *= bend / np.vdot(change, divide(change))
        for step, change, bend in pairs:
            result += (shares.pop() - np.vdot(change, result) / bend) * step
        return result
