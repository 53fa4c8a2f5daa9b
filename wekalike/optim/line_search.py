"""The step that needs no tuning: the gradient, divided by curvature, with a line search."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wekalike.optim.curvature.hessian import measure
from wekalike.optim.curvature.metric import Method, Metric
from wekalike.optim.curvature.preconditioners import Preconditioner
from wekalike.optim.objective import Objective, Point
from wekalike.optim.penalties import ElasticNet
from wekalike.runtime.arrays import Floats

_ROUNDING = 1e-14  # a decrease below this share of the objective cannot be seen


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
        metric = Metric(objective, self.method)
        if start is None:
            start = self._warm_start(objective, metric)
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
            if abs(expected) <= _ROUNDING * max(point.value, objective.problem.weight / objective.unit) or (
                after is None and metric.is_fresh
            ):
                return
            if after is None:
                metric.discard()

    def _warm_start(self, objective: Objective, metric: Metric) -> Floats:
        """Return a fit to a sample of tall data, and keep its curvature; otherwise the class log odds."""
        problem, start = objective.problem, objective.intercepts_alone()
        fractions, plan = problem.sample_fractions(), metric.plan
        if fractions is None or not isinstance(objective.penalty, ElasticNet):
            return start
        # A sample row stands for many, so a rare label in it would get a wild weight without more ridge.
        noise = problem.weight / float(fractions @ problem.census[0]) / objective.unit
        penalty = dataclasses.replace(objective.penalty, ridge=objective.penalty.ridge + 0.1 * noise)

        def fit(sample: Objective) -> tuple[Floats, Preconditioner | None]:
            cautious = dataclasses.replace(sample, penalty=penalty)
            for point in itertools.islice(LineSearch().points(cautious, start), 30):
                if (gap := point.gap) is not None and gap < 0.02 * noise * point.theta.size:
                    break  # What is left is well below the sample's own noise.
            curvature = None if plan.fractions is None else measure(cautious, point.theta, plan.detail)
            return point.theta, curvature

        start, metric.curvature = objective.on_sample(fractions, fit)
        return start


def _search(
    objective: Objective, point: Point, slope: Floats, direction: Floats, metric: Metric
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
