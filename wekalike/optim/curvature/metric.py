"""The approximate inverse Hessian of one run, which turns gradients into directions."""

from typing import Literal, TypeAlias

import numpy as np

from wekalike.optim.curvature import costs
from wekalike.optim.curvature.conjugate import MAX_PRODUCTS
from wekalike.optim.curvature.memory import Memory
from wekalike.optim.curvature.miniature import Stepper, stepper
from wekalike.optim.curvature.preconditioners import Divide, Preconditioner
from wekalike.optim.objective import Objective, Point
from wekalike.runtime.arrays import Bools, Floats
from wekalike.runtime.errors import OptionError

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
        is_small = method == "auto" and costs.suits_miniature(objective, self.plan)
        self._miniature = stepper(objective) if is_small else None
        self._measured_at = np.inf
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
        self.curvature = self._miniature = None
        self._memory.clear()

    def direction(self, point: Point, slope: Floats) -> Floats:
        """Return the step that would reach the optimum if the curvature were right."""
        if self._miniature:
            return self._newton_direction(self._miniature, point.theta, slope)
        self._refresh(point, slope)
        assert self.curvature is not None
        stiffness = self._objective.held(point.theta, slope)
        if stiffness is not None and self._objective.penalty.l1:
            return self._direction_with_l1(point.theta, slope, stiffness, self.curvature)
        if self.is_fresh or self._divide is None:
            if (brake := self._brake(point.theta, slope)) is not None:
                stiffness = brake + (np.zeros(slope.shape) if stiffness is None else stiffness)
            self._divide = self.curvature.divider(stiffness)
        return -self._corrected(slope, None)

    def _newton_direction(self, miniature: Stepper, theta: Floats, slope: Floats) -> Floats:
        """Solve for Newton's step. If that proves dear, later updates measure the curvature instead."""
        divided, products, self._divide = miniature(theta, slope, self._brake(theta, slope))
        if products == MAX_PRODUCTS:
            self._miniature = None
            self._spent += products * self._pass_cost
        return -self._objective.shorten(divided)

    def _steepness(self, slope: Floats) -> float:
        return float(np.linalg.norm(slope / self._objective.problem.units))

    def _brake(self, theta: Floats, slope: Floats) -> Floats | None:
        """Return a stiffness for each column, once a step has been too long.

        Where rows are nearly separated, curvature vanishes and steps run away. This keeps a step within
        ten times the length of the weights, and fades with the gradient.
        """
        if not self._has_backed_off:
            return None
        units, self._braked_at = self._objective.problem.units, self._steepness(slope)
        return self._braked_at / (10 * max(float(np.linalg.norm(theta * units)), 1)) * units**2

    def _refresh(self, point: Point, slope: Floats) -> None:
        """Measure again once slow progress has cost more than the measure would."""
        plan = self.plan
        if self._gaps[-1] < np.inf:
            plan = costs.best_within(self._plans, max(_FIRST_BUDGET * self._pass_cost, self._spent))
        patience = 2
        if plan is self.plan and not plan.is_exact and point.value > 0.9 * self._measured_at:
            patience = 8  # A rough measure changes little while the objective does.
        elif plan is self.plan and plan.is_exact and len(slope) > 1:
            patience = 1  # The Hessian of several classes goes stale soonest.
        is_due = self._gaps[-1] > 0.05 * self._gaps[-2] and self._since >= patience * plan.cost
        is_held_back = self._braked_at > 0 and self._steepness(slope) < 1e-3 * self._braked_at
        self.is_fresh = self.curvature is None or self._always or is_due or is_held_back
        if self.is_fresh:
            if plan.is_exact:
                self._memory.clear()
            self.plan, self.curvature = plan, plan.measure(self._objective, point.theta)
            self._spent += plan.cost
            self._since, self._measured_at = 0, point.value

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
        if not (self._always or self._miniature):
            self._memory.add(after.theta - before.theta, after.gradient - before.gradient)
        self._has_backed_off |= after.provisional
        divide, slope = self._divide, self._objective.steepest(after)
        assert divide is not None
        after.estimate_gap = lambda: float(np.vdot(slope, divide(slope))) / 2
        self._gaps = [self._gaps[-1], expected]
        self._damping = min(self._damping * 10, 0.5) if after.provisional else max(self._damping / 30, 1e-12)

    def _corrected(self, slope: Floats, free: Bools | None) -> Floats:
        """Divide by the measured curvature, as recent updates correct it."""
        assert self._divide is not None
        memory = self._memory if free is None else self._memory.within(free)
        return self._objective.shorten(memory.divided(slope, self._divide, self.plan.detail != "full"))
