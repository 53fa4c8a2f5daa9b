"""The loss's second derivatives by each row's scores."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalike.optim.losses import Loss
from wekalike.runtime.arrays import Floats, Ints

# A row's curvature is kept above this, so that a row far on the wrong side cannot ask for an endless step.
_LEAST = 1e-15


@dataclass
class RowCurvature:
    """`Loss.curvature` of weighted rows. Both parts are classes × rows."""

    own: Floats
    coupling: Floats | None

    @classmethod
    def of(
        cls, loss: Loss, pinned: bool, scores: Floats, labels: Ints, weights: Floats | None
    ) -> RowCurvature:
        """Measure it at these scores."""
        own, coupling = loss.curvature(scores, labels, pinned)
        own = np.maximum(own, _LEAST)
        if weights is None:
            return cls(own, coupling)
        return cls(own * weights, None if coupling is None else coupling * np.sqrt(weights))

    def by_direction(self, shared: bool) -> Floats:
        """Return ``own`` and, if ``shared``, the curvature of all scores rising together."""
        if not shared:
            return self.own
        together = np.add.reduce(self.own)
        if self.coupling is not None:
            across = np.add.reduce(self.coupling) ** 2 - np.add.reduce(self.coupling**2)
            together = np.maximum(together - across, np.finfo(together.dtype).eps * together)
        return np.concatenate([self.own, together[None]])

    def times(self, change: Floats) -> Floats:
        """Turn a change of the scores, in place, into that of the loss's derivatives."""
        if self.coupling is None:
            change *= self.own
        else:
            pull = np.einsum("kn,kn->n", self.coupling, change)
            change *= self._uncoupled
            change -= self.coupling * pull
        return change

    @cached_property
    def _uncoupled(self) -> Floats:
        """The diagonal that is left once the coupling covers a score and itself too."""
        assert self.coupling is not None
        return self.own + self.coupling**2
