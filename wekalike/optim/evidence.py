"""Choosing the ridge from the training rows alone, by the evidence that they give for it.

A ridge R is a Gaussian prior on the weights. Under Laplace's approximation, the R that makes the data
likeliest satisfies R = γ / (2·Σb²), where γ counts the weights that the data, not the prior, determine
(MacKay's rule). Solving that takes a few warm refits, and no rows are held out.
"""

import dataclasses
import math

import numpy as np

from wekalike.optim.curvature import costs
from wekalike.optim.curvature.conjugate import solved
from wekalike.optim.curvature.hessian import hessian_times
from wekalike.optim.curvature.preconditioners import Factored
from wekalike.optim.descent import Descent
from wekalike.optim.line_search import LineSearch
from wekalike.optim.objective import Objective
from wekalike.optim.penalties import ElasticNet
from wekalike.optim.stops import SmallDecrease
from wekalike.runtime.arrays import Floats

WEAKEST, STRONGEST = 1e-3, 1e8


def choose_ridge(objective: Objective) -> tuple[float, Floats]:
    """Return the ridge to use with this objective's L1 strength, and weights near its optimum."""
    solver = Descent(LineSearch(), SmallDecrease(1e-4))
    ridge, theta = 1.0, None
    last: tuple[float, float] | None = None
    for _ in range(8):
        trial = dataclasses.replace(objective, penalty=ElasticNet(ridge, objective.penalty.l1))
        theta = solver.solve(trial, theta).point.theta
        size = float(np.vdot(theta[:, :-1], theta[:, :-1]))
        if size == 0:
            break
        here, move = (
            math.log(ridge),
            math.log(max(_determined(trial, theta, ridge), 1e-6) / (2 * size * ridge)),
        )
        # The rule creeps, so extend its move along the secant through the last two trials.
        stretch = 1.5 if last is None or last[1] == move else (here - last[0]) / (last[1] - move)
        last = here, move
        move *= min(stretch, 4) if stretch > 0 else 4
        ridge = min(max(math.exp(here + min(move, 7)), WEAKEST), STRONGEST)
        if abs(math.log(ridge) - here) < 0.3:
            break
    assert theta is not None
    return float(f"{ridge:.2g}"), theta


def _determined(objective: Objective, theta: Floats, ridge: float) -> float:
    """Return γ: from the inverse Hessian's diagonal if that is cheap, and otherwise from a random probe."""
    problem = objective.problem
    plan = costs.best_within(costs.plans(problem), 20 * costs.pass_cost(problem))
    curvature = plan.measure(objective, theta)
    held = objective.held(theta, np.zeros(theta.shape))
    held = np.zeros(theta.shape) if held is None else held
    free = held == 0
    if isinstance(curvature, Factored) and len(curvature.matrices) == 1:
        share_of_prior = 2 * ridge * curvature.inverse_diagonal(held)
        return float((1 - share_of_prior)[:, :-1][free[:, :-1]].sum())
    probe = np.random.default_rng(0).choice([-1.0, 1.0], theta.shape) * free
    probe[:, -1] = 0
    pulled = hessian_times(objective, theta, probe) * free
    penalty, divide = objective.penalty_curvature(theta), curvature.divider(held)
    divided, _ = solved(
        lambda direction: (hessian_times(objective, theta, direction) + penalty * direction) * free,
        lambda rest: objective.shorten(divide(rest)),
        pulled,
        lambda size: 1e-4 * size,
    )
    return float(np.vdot(probe, divided))
