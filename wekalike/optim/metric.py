"""The approximate inverse Hessian of one run, which turns gradients into directions."""

from typing import Literal, TypeAlias

import numpy as np

from wekalike.core.arrays import Bools, Floats
from wekalike.core.errors import OptionError
from wekalike.optim import costs
from wekalike.optim.memory import Memory
from wekalike.optim.objective import Objective, Point
from wekalike.optim.preconditioners import Divide, Preconditioner

Method: TypeAlias = Literal["auto", "newton", "quasi-newton"]

_FIRST_BUDGET = 12  # passes' worth of work allowed for the first measure of curvature


class Metric:
    """Keeps the approximate inverse Hessian of one run, and decides when to measure it again."""

    def __init__(self, objective: Objective, method: Method):
        self._objective = objective
        self._pass_cost = costs.pass_cost(objective.problem)
        self._plans = costs.plans(objective.problem)
        if method == "newton":
            if not self._plans[-1].is_exact:
                raise OptionError(
                    f"Newton's method cannot hold the Hessian of {objective.zeros().size:,} weights; "
                    f"the limit is {costs.MAX_CURVATURE_CELLS**0.5:,.0f}. Use the method 'auto'."
                )
            self._plans = self._plans[-1:]
        elif method == "quasi-newton":
            self._plans = [plan for plan in self._plans if not plan.is_exact]
        sampled = [plan for plan in self._plans if plan.fractions is not None]
        first = [self._plans[0], *sampled] if sampled else self._plans
        self.plan = costs.best_within(first, _FIRST_BUDGET * self._pass_cost)
        self._always = self.plan.is_exact and (method == "newton" or self.plan.cost <= 4 * self._pass_cost)
        self.curvature: Preconditioner | None = None
        self._memory = Memory(objective.zeros().size)
        self._spent = self._since = 0.0
        self._gaps = [np.inf, np.inf]
        self._damping = 1e-2  # caution under L1, which fades while full steps succeed
        self._divide: Divide | None = None
        self._has_backed_off, self._braked_at = False, 0.0
        self.is_fresh = False

    def count_pass(self) -> None:
        """Note one pass over the rows."""
        self._spent += self._pass_cost
        self._since += self._pass_cost

    def discard(self) -> None:
        """Forget everything, after a direction that led nowhere."""
        self.curvature = None
        self._memory.clear()

    def direction(self, point: Point, slope: Floats) -> Floats:
        """Return the step that would reach the optimum if the curvature were right."""
        steepness = float(np.linalg.norm(slope / self._objective.problem.units))
        self._refresh(point.theta, steepness)
        assert self.curvature is not None
        stiffness = self._objective.held(point.theta, slope)
        if stiffness is not None and self._objective.penalty.l1:
            return self._direction_with_l1(point.theta, slope, stiffness, self.curvature)
        if self.is_fresh or self._divide is None:
            self._braked_at = steepness if self._has_backed_off else 0.0
            if self._braked_at:
                # Where rows are nearly separated, curvature vanishes and steps run away. This keeps a step
                # within ten times the length of the weights, and fades with the gradient.
                units = self._objective.problem.units
                brake = steepness / (10 * max(float(np.linalg.norm(point.theta * units)), 1)) * units**2
                stiffness = brake + (np.zeros(slope.shape) if stiffness is None else stiffness)
            self._divide = self.curvature.divider(stiffness)
        return -self._corrected(slope, None)

    def _refresh(self, theta: Floats, steepness: float) -> None:
        """Measure again once slow progress has cost twice what the measure would."""
        plan = self.plan
        if self._gaps[-1] < np.inf:
            plan = costs.best_within(self._plans, max(_FIRST_BUDGET * self._pass_cost, self._spent))
        is_due = self._gaps[-1] > 0.05 * self._gaps[-2] and self._since >= 2 * plan.cost
        self.is_fresh = self.curvature is None or self._always or is_due or steepness < 1e-3 * self._braked_at
        if self.is_fresh:
            if plan.is_exact:
                self._memory.clear()
            self.plan, self.curvature = plan, plan.measure(self._objective, theta)
            self._spent += plan.cost
            self._since = 0

    def _direction_with_l1(
        self, theta: Floats, slope: Floats, stiffness: Floats, curvature: Preconditioner
    ) -> Floats:
        """Send to 0 the weights whose own Newton step would pass it, and brake others that near it."""
        own = curvature.own[: len(theta)]
        is_penalised = np.zeros(theta.shape, dtype=bool)
        is_penalised[:, self._objective.penalised] = True
        pull = np.divide(slope, theta, out=np.zeros(theta.shape), where=is_penalised & (slope * theta > 0))
        is_leaving = pull > own
        stiffness = np.where(
            is_leaving, np.inf, stiffness + min(1e4 * self._damping, 1) * pull + self._damping * own
        )
        for _ in range(2):
            self._divide = curvature.divider(stiffness)
            direction = -self._corrected(slope, np.isfinite(stiffness))
            # A weight at 0 may only leave it downhill.
            is_uphill = is_penalised & (theta == 0) & (direction * slope > 0)
            if not is_uphill.any():
                break
            stiffness[is_uphill] = np.inf
        return np.where(is_leaving | is_uphill, -theta, direction)

    def learn(self, before: Point, after: Point, expected: float) -> None:
        """Correct the curvature from an update, and estimate how much is left to gain."""
        if not self._always:
            self._memory.add(after.theta - before.theta, after.gradient - before.gradient)
        self._has_backed_off |= after.provisional
        assert self._divide is not None
        slope = self._objective.steepest(after)
        after.gap = float(np.vdot(slope, self._divide(slope))) / 2
        self._gaps = [self._gaps[-1], expected]
        self._damping = min(self._damping * 10, 0.5) if after.provisional else max(self._damping / 30, 1e-12)

    def _corrected(self, slope: Floats, free: Bools | None) -> Floats:
        """Divide by the measured curvature, as recent updates correct it."""
        assert self._divide is not None
        memory = self._memory if free is None else self._memory.within(free)
        return self._objective.shorten(memory.divided(slope, self._divide, self.plan.detail != "full"))
