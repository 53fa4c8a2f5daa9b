"""The step that needs no tuning: the gradient, divided by curvature, with a line search."""

from __future__ import annotations

import dataclasses
import itertools
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from wekalike.core.arrays import Bools, Floats
from wekalike.core.errors import OptionError
from wekalike.optim import costs
from wekalike.optim.objective import Objective, Point
from wekalike.optim.penalties import ElasticNet
from wekalike.optim.preconditioners import Divide, Preconditioner

Method: TypeAlias = Literal["auto", "newton", "quasi-newton"]

_MEMORY = 12  # how many past updates correct the measured curvature
_ROUNDING = 1e-14  # a decrease below this share of the objective cannot be seen
_FIRST_BUDGET = 12  # passes' worth of work allowed for the first measure of curvature


@dataclass(frozen=True)
class LineSearch:
    """Steps along the gradient divided by curvature, backing off until the objective falls.

    ``"newton"`` measures the whole Hessian at each update. ``"quasi-newton"`` measures something cheaper
    now and then, and corrects it from recent updates (L-BFGS). ``"auto"`` chooses from the shape of the
    data, and moves to dearer measures as slow progress earns them. On tall data the default start is a
    fit to a sample; every update still uses all rows. With L1, a weight that would cross 0 stops there.
    """

    method: Method = "auto"

    def points(self, objective: Objective, start: Floats | None) -> Iterator[Point]:
        """Yield points until no step can lower the objective."""
        metric = _Metric(objective, self.method)
        if start is None:
            start = metric.warm_start()
        point = objective.evaluate(objective.shorten(start.copy()))
        yield point
        while True:
            slope = objective.steepest(point)
            direction = metric.direction(point, slope)
            expected = -float(np.vdot(slope, direction))
            after = _search(objective, point, slope, direction, metric)
            if after is not None:
                metric.learn(point, after, expected)
                point = after
                yield point
            if after is None or expected <= _ROUNDING * max(point.value, 1e-2):
                if metric.is_fresh or expected <= _ROUNDING * max(point.value, 1e-2):
                    return
                metric.discard()


def _search(
    objective: Objective, point: Point, slope: Floats, direction: Floats, metric: _Metric
) -> Point | None:
    """Return the first of ever shorter steps that lowers the objective enough, or None."""
    size, allowance = 1.0, _ROUNDING * abs(point.value)
    for _ in range(40):
        theta = point.theta + size * direction
        if objective.penalty.l1:
            weights = theta[:, objective.penalised]
            weights[weights * point.theta[:, objective.penalised] < 0] = 0
        promised = float(np.vdot(slope, point.theta - theta))
        shorter = 0.5
        if promised > 0:
            after = objective.evaluate(theta)
            metric.count_pass()
            gained = point.value - after.value
            if gained >= 1e-4 * promised - allowance:
                after.provisional = size < 1
                return after
            if promised <= allowance:
                return None
            # The lowest point of the parabola through both ends; NaN fails the comparison too.
            parabola = promised / (2 * (promised - gained))
            shorter = min(parabola, 0.5) if parabola > 0.1 else 0.1
        size *= shorter
    return None


class _Metric:
    """Keeps the approximate inverse Hessian of one run, and decides when to measure it again."""

    def __init__(self, objective: Objective, method: Method):
        self._objective = objective
        self._pass_cost = costs.pass_cost(objective.problem)
        self._plans = costs.plans(objective.problem)
        if method == "newton":
            if not self._plans[-1].is_exact:
                raise OptionError(
                    f"Newton's method cannot hold the Hessian of {np.prod(objective.problem.shape):,} weights; "
                    f"the limit is {costs.MAX_CURVATURE_CELLS**0.5:,.0f}. Use the method 'auto'."
                )
            self._plans = self._plans[-1:]
        elif method == "quasi-newton":
            self._plans = [plan for plan in self._plans if not plan.is_exact]
        self._plan = costs.best_within(self._plans, _FIRST_BUDGET * self._pass_cost)
        self._always = self._plan.is_exact and (method == "newton" or self._plan.cost <= 4 * self._pass_cost)
        self._curvature: Preconditioner | None = None
        self._pairs: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
        self._spent = self._since = 0.0
        self._gaps = [np.inf, np.inf]
        self._damping = 1e-2  # with L1, the share of its own curvature that is added to each weight's
        self._divide: Divide
        self.is_fresh = False

    def warm_start(self) -> Floats:
        """Return a fit to a sample of tall data, keeping its curvature; otherwise the class log odds."""
        objective, problem = self._objective, self._objective.problem
        start = objective.intercepts_alone()
        fractions, detail = problem.sample_fractions(), self._plan.detail
        if fractions is None or not isinstance(objective.penalty, ElasticNet):
            return start
        # A sample row stands for many, so a rare label in it would get a wild weight without more ridge.
        stands_for = float(problem.census[1].sum() / (fractions @ problem.census[0]))
        extra = 0.1 * stands_for / (problem.census[1].sum() if objective.average else 1)
        penalty = dataclasses.replace(objective.penalty, ridge=objective.penalty.ridge + extra)

        def fit(sample: Objective) -> tuple[Floats, Preconditioner]:
            sample = dataclasses.replace(sample, penalty=penalty)
            for point in itertools.islice(LineSearch().points(sample, start), 30):
                if point.gap is not None and point.gap < 0.02 * stands_for * point.theta.size:
                    break  # What is left is well below the sample's own noise.
            return point.theta, costs.Plan(detail, None, 0).measure(sample, point.theta)

        start, curvature = objective.on_sample(fractions, fit)
        self._curvature = None if self._plan.fractions is None else curvature
        return start

    def count_pass(self) -> None:
        """Note one pass over the rows."""
        self._spent += self._pass_cost
        self._since += self._pass_cost

    def discard(self) -> None:
        """Forget everything, after a direction that led nowhere."""
        self._curvature = None
        self._pairs.clear()

    def direction(self, point: Point, slope: Floats) -> Floats:
        """Return the step that would reach the optimum if the curvature were right."""
        plan = costs.best_within(self._plans, max(_FIRST_BUDGET * self._pass_cost, self._spent))
        is_slow = self._gaps[-1] > 0.05 * self._gaps[-2]
        self.is_fresh = self._curvature is None or self._always or (is_slow and self._since >= plan.cost)
        if self.is_fresh:
            if plan.is_exact:
                self._pairs.clear()
            self._plan, self._curvature = plan, plan.measure(self._objective, point.theta)
            self._spent += plan.cost
            self._since = 0
        assert self._curvature is not None
        stiffness = self._objective.held(point.theta, slope)
        if stiffness is None or not self._objective.penalty.l1:
            self._divide = self._curvature.divider(stiffness)
            return -self._corrected(slope, None)
        return self._direction_with_l1(point.theta, slope, stiffness, self._curvature)

    def _direction_with_l1(
        self, theta: Floats, slope: Floats, stiffness: Floats, curvature: Preconditioner
    ) -> Floats:
        """Send to 0 the weights whose own curvature would carry them past it, and brake others that near it."""
        own = curvature.own[: len(theta)]
        is_penalised = np.zeros(theta.shape, dtype=bool)
        is_penalised[:, self._objective.penalised] = True
        pull = np.divide(slope, theta, out=np.zeros(theta.shape), where=is_penalised & (slope * theta > 0))
        is_leaving = pull > own
        stiffness = np.where(is_leaving, np.inf, stiffness + pull + self._damping * own)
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
        step, change = after.theta - before.theta, after.gradient - before.gradient
        if not self._always and (bend := np.vdot(step, change)) > 0:
            self._pairs.append((step, change, bend))
        slope = self._objective.steepest(after)
        after.gap = float(np.vdot(slope, self._divide(slope))) / 2
        self._gaps = [self._gaps[-1], expected]
        self._damping = min(self._damping * 10, 0.5) if after.provisional else max(self._damping / 5, 1e-12)

    def _corrected(self, slope: Floats, free: Bools | None) -> Floats:
        """Divide by the measured curvature, as the two L-BFGS loops correct it. Only ``free`` weights move."""
        pairs, result = list(self._pairs), slope.copy()
        if free is not None:
            masked = ((step * free, change * free, whole) for step, change, whole in pairs)
            pairs = [(s, y, bend) for s, y, whole in masked if (bend := np.vdot(s, y)) > 0.2 * whole]
            result *= free
        shares = []
        for step, change, bend in reversed(pairs):
            shares.append(np.vdot(step, result) / bend)
            result -= shares[-1] * change
        result = self._objective.shorten(self._divide(result))
        if pairs and self._plan.detail != "full":
            _, change, bend = pairs[-1]
            result *= bend / np.vdot(change, self._divide(change))
        for step, change, bend in pairs:
            result += (shares.pop() - np.vdot(change, result) / bend) * step
        return result
