"""Choosing the ridge from the training rows alone, by the evidence that they give for it.

A ridge R is a Gaussian prior on the weights. Under Laplace's approximation, the R that makes the data
likeliest satisfies R = γ / (2·Σb²), where γ counts the weights that the data, not the prior, determine
(MacKay's rule). Solving that takes a few warm refits, and no rows are held out. Data with few rows per
column needs `wekalike.optim.validation` instead.
"""

import dataclasses
import math
from collections.abc import Callable

import numpy as np

from wekalike.optim.curvature.hessian import RowCurvature, sum_blocks
from wekalike.optim.curvature.preconditioners import BlockDiagonal, Solve, solver
from wekalike.optim.curvature.schedule import approximations, best_within, pass_cost
from wekalike.optim.descent import Descent
from wekalike.optim.line_search import LineSearch
from wekalike.optim.objective import Objective
from wekalike.optim.penalties import ElasticNet
from wekalike.optim.rows import Block
from wekalike.optim.stops import SmallDecrease
from wekalike.runtime.arrays import Floats

WEAKEST, STRONGEST = 1e-3, 1e8
_MAX_PRODUCTS = 40  # with the Hessian, in one run of conjugate gradients


def choose_ridge(objective: Objective) -> tuple[float, Floats]:
    """Return the ridge to use with this objective's L1 strength, and weights near its optimum."""
    descent = Descent(LineSearch(), SmallDecrease(1e-4))
    ridge, theta = 1.0, None
    last: tuple[float, float] | None = None
    for _ in range(8):
        trial = dataclasses.replace(objective, penalty=ElasticNet(ridge, objective.penalty.l1))
        theta = descent.solve(trial, theta).point.theta
        size = float(np.vdot(theta[:, :-1], theta[:, :-1]))
        if size == 0:
            break
        gamma = max(_effective_parameters(trial, theta, ridge), 1e-6)
        here, move = math.log(ridge), math.log(gamma / (2 * size * ridge))
        # The rule creeps, so extend its move along the secant through the last two trials.
        stretch = 1.5 if last is None or last[1] == move else (here - last[0]) / (last[1] - move)
        last = here, move
        move *= min(stretch, 4) if stretch > 0 else 4
        ridge = min(max(math.exp(here + min(move, 7)), WEAKEST), STRONGEST)
        if abs(math.log(ridge) - here) < 0.3:
            break
    assert theta is not None
    return float(f"{ridge:.2g}"), theta


def _effective_parameters(objective: Objective, theta: Floats, ridge: float) -> float:
    """Return γ = trace((H + 2R·I)⁻¹·H), where H is the loss's Hessian, without the intercepts' terms.

    That is exact if the whole Hessian is cheap. Otherwise it is Hutchinson's estimate from one probe.
    """
    problem = objective.problem
    approximation = best_within(approximations(problem), 20 * pass_cost(problem))
    preconditioner = approximation.compute(objective, theta)
    held = objective.held(theta, np.zeros(theta.shape))
    free = held == 0
    if approximation.form == "full":
        assert isinstance(preconditioner, BlockDiagonal)
        root = preconditioner.inverse_root(preconditioner.diagonal + held)
        share_of_prior = 2 * ridge * (root**2).sum(axis=1).reshape(theta.shape)
        return float((1 - share_of_prior)[:, :-1][free[:, :-1]].sum())
    probe = np.random.default_rng(0).choice([-1.0, 1.0], theta.shape) * free
    probe[:, -1] = 0
    penalty, solve = objective.penalty_curvature(theta), solver(preconditioner, held)
    solution = _conjugate_gradients(
        lambda direction: (hessian_times(objective, theta, direction) + penalty * direction) * free,
        lambda residual: objective.shorten(solve(residual)),
        hessian_times(objective, theta, probe) * free,
    )
    return float(np.vdot(probe, solution))


def hessian_times(objective: Objective, theta: Floats, direction: Floats) -> Floats:
    """Return the loss's Hessian at ``theta`` times a ``direction``, without forming the Hessian."""
    folded = objective.problem.scaling.fold(direction)

    def products(block: Block, curvature: RowCurvature) -> Floats:
        scores, (own, coupling) = block.scores(folded), curvature
        change = own * scores
        if coupling is not None:
            coupled = coupling * scores
            change -= coupling * (coupled.sum(axis=0) - coupled)
        return block.matrix.weighted_sums(change)

    return objective.problem.scaling.unfold(sum_blocks(objective, theta, products))


def _conjugate_gradients(times: Callable[[Floats], Floats], precondition: Solve, right: Floats) -> Floats:
    """Return the x for which ``times(x)`` is ``right``, to about 1%. ``precondition`` roughly inverts it."""
    solution, residual = np.zeros(right.shape), right.copy()
    direction = precondition(residual)
    size = first_size = np.vdot(residual, direction)
    for _ in range(_MAX_PRODUCTS):
        product = times(direction)
        curvature = np.vdot(direction, product)
        if not curvature > 0:
            break
        solution += size / curvature * direction
        residual -= size / curvature * product
        preconditioned = precondition(residual)
        last_size, size = size, np.vdot(residual, preconditioned)
        if size <= 1e-4 * first_size:
            break
        direction = preconditioned + size / last_size * direction
    return solution
