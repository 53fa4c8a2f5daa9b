"""What large weights cost."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from wekalike.runtime.arrays import Bools, Floats


class Penalty(Protocol):
    """A smooth, convex function of the classes × columns weights, plus ``l1`` times their absolute sum."""

    @property
    def l1(self) -> float:
        """The strength of the absolute part; 0 for none."""

    def value(self, weights: Floats) -> float:
        """Return the smooth part."""

    def gradient(self, weights: Floats) -> Floats:
        """Return the smooth part's derivative by each weight."""

    def curvature(self, weights: Floats) -> Floats:
        """Return the smooth part's second derivative by each weight."""


@dataclass(frozen=True)
class ElasticNet:
    """ridge·Σb² + l1·Σ|b|."""

    ridge: float = 0.0
    l1: float = 0.0

    def value(self, weights: Floats) -> float:
        """Return ridge·Σb²."""
        return self.ridge * float(np.vdot(weights, weights)) if self.ridge else 0.0

    def gradient(self, weights: Floats) -> Floats:
        """Return 2·ridge·b."""
        return 2 * self.ridge * weights

    def curvature(self, weights: Floats) -> Floats:
        """Return 2·ridge."""
        return np.full(weights.shape, 2.0 * self.ridge)


@dataclass(frozen=True)
class Frozen:
    """No cost, but an infinite curvature for the marked ``columns``, so `LineSearch` never moves them."""

    columns: Bools
    l1: float = 0.0

    def value(self, weights: Floats) -> float:
        """Return 0."""
        return 0.0

    def gradient(self, weights: Floats) -> Floats:
        """Return 0."""
        return np.zeros(weights.shape)

    def curvature(self, weights: Floats) -> Floats:
        """Return ∞ for the marked columns, and 0 for the others."""
        return np.broadcast_to(np.where(self.columns, np.inf, 0), weights.shape)
