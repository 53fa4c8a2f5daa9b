"""The automatic step: preconditioned L-BFGS with a backtracking line search."""

import dataclasses
import itertools
from collections import deque
from collections.abc import Iterator
from functools import partial

import numpy as np

from wekalike.optim.curvature.hessian import approximate
from wekalike.optim.curvature.lbfgs import HessianEstimate, Secant
from wekalike.optim.curvature.preconditioners import Preconditioner, Solve
from wekalike.optim.curvature.schedule import Approximation, Method, Schedule
from wekalike.optim.objective import Objective, Point
from wekalike.optim.penalties import ElasticNet
from wekalike.runtime.arrays import Floats

_MEMORY = 12  # the updates that L-BFGS remembers
_ROUNDING = 1e-14  # A decrease below this share of the objective cannot be seen.


@dataclasses.dataclass(frozen=True)
class LineSearch:
    """Updates θ ← θ − t·B⁻¹·g, where g is the gradient, B stands for the Hessian, and t is 1 or less.

    With the ``method`` ``"newton"``, B is the Hessian at each update. With ``"quasi-newton"``, it is a
    cheaper approximation, computed now and then and corrected by L-BFGS in between. ``"auto"`` may use
    either, as the shape of the data suggests. On tall data the default start is a fit to a sample, but
    every update uses all rows. With L1, a weight that would cross 0 stops there.
    """

    method: Method = "auto"

    def points(self, objective: Objective, start: Floats | None) -> Iterator[Point]:
        """Yield points, from the weights ``start``, until no step can lower the ``objective``."""
        schedule, sampled = Schedule(objective.problem, self.method), None
        if start is None:
            start, sampled = _warm_start(objective, schedule.current)
        point = objective.evaluate(objective.shorten(start.copy()))
        yield point
        estimate = HessianEstimate(objective, point, sampled, damped=False) if sampled else None
        secants: deque[Secant] = deque(maxlen=_MEMORY)
        progress, is_due = _Progress(), False
        while True:
            slope = objective.steepest(point)
            if estimate is None or is_due or estimate.is_overdamped(slope):
                preconditioner = schedule.renew().compute(objective, point.theta)
                estimate = HessianEstimate(objective, point, preconditioner, progress.has_backtracked)
                if schedule.current.is_exact:
                    secants.clear()
            direction, solve = estimate.direction(point.theta, slope, secants, progress.caution)
            decrement = -float(np.vdot(slope, direction))
            after = _backtrack(objective, point, slope, direction, schedule)
            if after is not None:
                step, change = after.theta - point.theta, after.gradient - point.gradient
                if (curvature := float(np.vdot(step, change))) > 0:
                    secants.append((step, change, curvature))
                after.estimate_gap = partial(_gap, objective.steepest(after), solve)
                is_slow = decrement > 0.05 * progress.decrement
                is_due = schedule.is_due(is_slow, has_moved_far=after.value <= 0.9 * estimate.point.value)
                point, progress = after, progress.updated(decrement, backtracked=after.provisional)
                yield point
            if abs(decrement) <= _ROUNDING * max(point.value, objective.problem.weight / objective.unit):
                return
            if after is None:  # The direction led nowhere. Try again with a fresh B, unless this one is.
                if estimate.point is point:
                    return
                estimate, secants = None, deque(maxlen=_MEMORY)


@dataclasses.dataclass(frozen=True)
class _Progress:
    """What the updates so far have shown."""

    decrement: float = np.inf  # g·B⁻¹·g of the last update, which is twice the decrease that it expected
    has_backtracked: bool = False
    caution: float = 1e-2  # scales the damping under L1, and fades while full steps succeed

    def updated(self, decrement: float, backtracked: bool) -> "_Progress":
        caution = min(self.caution * 10, 0.5) if backtracked else max(self.caution / 30, 1e-12)
        return _Progress(decrement, self.has_backtracked or backtracked, caution)


def _gap(slope: Floats, solve: Solve) -> float:
    """Return g·B⁻¹·g / 2, which is how far a quadratic objective would be above its optimum."""
    return float(np.vdot(slope, solve(slope))) / 2


def _backtrack(
    objective: Objective, point: Point, slope: Floats, direction: Floats, schedule: Schedule
) -> Point | None:
    """Shorten the step until it meets Armijo's condition, and return its point. None means that none does."""
    size, rounding = 1.0, _ROUNDING * abs(point.value)
    for _ in range(40):
        theta = point.theta + size * direction
        if objective.penalty.l1:
            weights = theta[:, objective.penalised]
            weights[weights * point.theta[:, objective.penalised] < 0] = 0
        promised, shorter = float(np.vdot(slope, point.theta - theta)), 0.5
        if promised > 0:
            after = objective.evaluate(theta)
            schedule.count_pass()
            gained = point.value - after.value
            if gained >= 1e-4 * promised - rounding:
                after.provisional = size < 1
                return after
            if promised <= rounding:
                break
            # The lowest point of the parabola through both ends. NaN fails the comparison too.
            parabola = promised / (2 * (promised - gained))
            shorter = min(parabola, 0.5) if parabola > 0.1 else 0.1
        size *= shorter
    return None


def _warm_start(objective: Objective, first: Approximation) -> tuple[Floats, Preconditioner | None]:
    """Return a fit to a sample of tall data, and its B if ``first`` is sampled. Else use the log odds."""
    problem, start = objective.problem, objective.intercepts_alone()
    fractions = problem.sample_fractions()
    if fractions is None or not isinstance(objective.penalty, ElasticNet):
        return start, None
    # A sample row stands for many, so a rare label in it would get a wild weight without more ridge.
    noise = problem.weight / float(fractions @ problem.counts.class_rows) / objective.unit
    penalty = dataclasses.replace(objective.penalty, ridge=objective.penalty.ridge + 0.1 * noise)

    def fit(sample: Objective) -> tuple[Floats, Preconditioner | None]:
        sample = dataclasses.replace(sample, penalty=penalty)
        for point in itertools.islice(LineSearch().points(sample, start), 30):
            if point.gap is not None and point.gap < 0.02 * noise * point.theta.size:
                break  # What is left is well below the sample's own noise.
        return point.theta, None if first.fractions is None else approximate(sample, point.theta, first.form)

    return objective.on_sample(fractions, fit)
