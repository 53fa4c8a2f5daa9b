"""Search directions: an approximate Hessian B, damped, and corrected by L-BFGS from recent updates."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np

from wekalike.optim.curvature.preconditioners import Preconditioner, Solve, solver
from wekalike.optim.objective import Objective, Point
from wekalike.runtime.arrays import Bools, Floats

Secant: TypeAlias = tuple[Floats, Floats, float]  # an update's step s, the gradient's change y, and s·y
Secants: TypeAlias = Sequence[Secant]  # from old to new


def two_loop(gradient: Floats, secants: Secants, solve: Solve, rescale: bool) -> Floats:
    """Return the corrected B⁻¹·gradient, by the two-loop recursion.

    With ``rescale``, B⁻¹ is first multiplied by s·y / y·B⁻¹y of the newest secant.
    """
    rest, alphas = gradient.copy(), []
    for step, change, curvature in reversed(secants):
        alphas.append(np.vdot(step, rest) / curvature)
        rest -= alphas[-1] * change
    result = solve(rest)
    if rescale and secants:
        _, change, curvature = secants[-1]
        result *= curvature / np.vdot(change, solve(change))
    for (step, change, curvature), alpha in zip(secants, reversed(alphas), strict=True):
        result += (alpha - np.vdot(change, result) / curvature) * step
    return result


class HessianEstimate:
    """B as computed at one point, with Levenberg–Marquardt damping if ``damped``. It never changes.

    Where rows are nearly separated, curvature vanishes and steps run away. Damping by ‖g‖ / (10·‖θ‖)
    keeps a step within ten times the length of the weights, and fades with the gradient.
    """

    def __init__(self, objective: Objective, point: Point, preconditioner: Preconditioner, damped: bool):
        self.objective, self.point, self.preconditioner = objective, point, preconditioner
        is_damped = damped and not objective.penalty.l1  # L1 has its own damping.
        self._damping_norm = self._norm(objective.steepest(point)) if is_damped else 0.0

    def _norm(self, slope: Floats) -> float:
        return float(np.linalg.norm(slope / self.objective.problem.units))

    def is_overdamped(self, slope: Floats) -> bool:
        """Tell whether the gradient has fallen so far that the old damping holds the steps back."""
        return self._damping_norm > 0 and self._norm(slope) < 1e-3 * self._damping_norm

    @cached_property
    def _solve(self) -> Solve:
        theta, units = self.point.theta, self.objective.problem.units
        damping = self._damping_norm / (10 * max(float(np.linalg.norm(theta * units)), 1)) * units**2
        return solver(self.preconditioner, self.objective.held(theta, self.point.gradient) + damping)

    def direction(
        self, theta: Floats, slope: Floats, secants: Secants, caution: float
    ) -> tuple[Floats, Solve]:
        """Return the direction from ``theta``, and the damped B⁻¹ that it used.

        Under L1 this follows OWL-QN. A weight whose own Newton step would pass 0 is sent to 0, and one that
        heads there is damped by slope / weight. ``caution``, from 0 to 1, scales that damping.
        """
        objective, diagonal = self.objective, self.preconditioner.diagonal[: len(theta)]
        if not objective.penalty.l1:
            return self._corrected(slope, secants, self._solve), self._solve
        is_penalised = np.zeros(theta.shape, dtype=bool)
        is_penalised[:, objective.penalised] = True
        pull = np.divide(slope, theta, out=np.zeros(theta.shape), where=is_penalised & (slope * theta > 0))
        is_leaving = pull > diagonal
        damping = objective.held(theta, slope) + min(1e4 * caution, 1) * pull + caution * diagonal
        damping[is_leaving] = np.inf
        for _ in range(2):
            solve = solver(self.preconditioner, damping)
            direction = self._corrected(slope, _restricted(secants, np.isfinite(damping)), solve)
            # A weight at 0 may only leave it downhill. Hold any others there, and solve once more.
            is_uphill = is_penalised & (theta == 0) & (direction * slope > 0)
            if not is_uphill.any():
                break
            damping[is_uphill] = np.inf
        return np.where(is_leaving | is_uphill, -theta, direction), solve

    def _corrected(self, slope: Floats, secants: Secants, solve: Solve) -> Floats:
        return -self.objective.shorten(two_loop(slope, secants, solve, self.preconditioner.is_rough))


def _restricted(secants: Secants, free: Bools) -> list[Secant]:
    """Return the secants as if only the ``free`` weights had moved, without those that this distorts."""
    masked = [(step * free, change * free, curvature) for step, change, curvature in secants]
    return [(s, y, left) for s, y, whole in masked if (left := float(np.vdot(s, y))) > 0.2 * whole]
