"""The one descent loop."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from wekalike.optim.objective import Objective, Point
from wekalike.optim.steps import StepRule
from wekalike.optim.stops import StopRule
from wekalike.runtime import progress
from wekalike.runtime.arrays import Floats
from wekalike.runtime.parallel import threads


@dataclass
class Solution:
    """Where a solver ended. Entry k of ``history`` is the objective after k updates.

    ``stop_reason`` is the stop rule's word, ``"max_iterations"``, ``"diverged"``, or ``"no_progress"``
    when no step can lower the objective by more than rounding.

    ``point`` holds the final weights, and ``iterations`` counts the updates.
    """

    point: Point
    history: list[float]
    stop_reason: str
    iterations: int


class Solver(Protocol):
    """Anything that minimises an objective."""

    def solve(self, objective: Objective, start: Floats | None) -> Solution:
        """Minimise ``objective`` from the weights ``start``, which the solver chooses if they are None."""


@dataclass(frozen=True)
class Descent:
    """Takes the updates of ``step_rule`` until ``stop_rule`` or ``max_iterations`` ends them."""

    step_rule: StepRule
    stop_rule: StopRule
    max_iterations: float = math.inf

    def solve(self, objective: Objective, start: Floats | None) -> Solution:
        """Minimise ``objective`` from the weights ``start``, which the step rule chooses if they are None.

        The last update is kept, unless it overflowed.
        """
        with (
            threads.single_blas,
            np.errstate(over="ignore", invalid="ignore"),
            progress.task("Training") as advance,
        ):
            points = self.step_rule.points(objective, start)
            point = next(points)
            history, updates, reason = [point.value], 0, None
            while reason is None:
                if updates >= self.max_iterations:
                    reason = "max_iterations"
                elif (after := next(points, None)) is None:
                    reason = "no_progress"
                elif not math.isfinite(after.value):
                    reason = "diverged"
                else:
                    updates += 1
                    reason = None if after.provisional else self.stop_rule(point, after, updates)
                    point = after
                    history.append(math.nan if point.empty else point.value)
                    advance(1)
        return Solution(point, history, reason, updates)
