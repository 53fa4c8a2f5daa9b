"""When to stop."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from wekalike.optim.objective import Point


class StopRule(Protocol):
    """A test on two successive points."""

    def __call__(self, before: Point, after: Point, update: int) -> str | None:
        """Return the reason to stop after this update (counted from 1), or None."""


@dataclass(frozen=True)
class SquaredChange:
    """Stops when the squared change of the weights, intercepts included, is below ``delta``."""

    delta: float

    def __call__(self, before: Point, after: Point, update: int) -> str | None:
        """Test the change."""
        change = after.theta - before.theta
        return "delta" if np.vdot(change, change) < self.delta else None


@dataclass(frozen=True)
class RelativeChange:
    """Spark's test: from the second update on, ‖change‖ < tolerance · max(‖weights‖, 1)."""

    tolerance: float

    def __call__(self, before: Point, after: Point, update: int) -> str | None:
        """Test the change."""
        limit = self.tolerance * max(float(np.linalg.norm(after.theta)), 1)
        return "tolerance" if update > 1 and np.linalg.norm(after.theta - before.theta) < limit else None


@dataclass(frozen=True)
class SmallDecrease:
    """Stops when the last decrease, and any still expected, is below ``tolerance`` times the objective."""

    tolerance: float

    def __call__(self, before: Point, after: Point, update: int) -> str | None:
        """Test the decrease."""
        limit = self.tolerance * after.value
        return "tolerance" if abs(before.value - after.value) < limit and (after.gap or 0) < limit else None
