"""Step rules that follow the plain gradient."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from wekalike.optim.objective import Objective, Point
from wekalike.runtime.arrays import Floats


class StepRule(Protocol):
    """How the weights move."""

    def points(self, objective: Objective, start: Floats | None) -> Iterator[Point]:
        """Yield the starting point, and then the point after each update. End if none can do better.

        The updates lower ``objective``. ``start`` holds the first weights, or is None if the rule may choose
        them.
        """


@dataclass(frozen=True)
class FixedStep:
    """θ ← θ − step·gradient, then the L1 penalty's soft threshold. It starts from 0."""

    step: float

    def size(self, update: int) -> float:
        """Return the step of an update, counted from 1."""
        return self.step

    def points(self, objective: Objective, start: Floats | None) -> Iterator[Point]:
        """Yield a point of ``objective`` per update, from ``start``. An empty mini-batch skips its update."""
        point = objective.evaluate(objective.zeros() if start is None else start, 1)
        for update in itertools.count(1):
            yield point
            size, skipped = self.size(update), point.empty
            theta = point.theta if skipped else objective.shrink(point.theta - size * point.gradient, size)
            point = objective.evaluate(theta, update + 1)
            point.provisional = skipped


class DecayingStep(FixedStep):
    """As `FixedStep`, with step/√t at update t."""

    def size(self, update: int) -> float:
        """Return step/√t."""
        return self.step / math.sqrt(update)
