"""Tests and intervals from the profile of Firth's penalised likelihood.

Each needs a fit of its own under a constraint, and all keep the penalty of the whole model. The fits take
their steps together, so that they share each pass over the rows.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from wekalike.optim.firth import FirthPenalty
from wekalike.runtime import progress
from wekalike.runtime.arrays import Floats, Ints

_MAX_STEPS = 1000
# A fit is done once its next step is shorter than this many standard errors. A statistic's error is only the
# square of that length, so its fit may stop sooner.
_LIMIT_TOLERANCE, _STATISTIC_TOLERANCE = 1e-4, 1e-3
_MAX_CELLS = 4_000_000  # in the curvatures of the fits that run together

# From the numbers of some fits and their values, gradients and curvatures, to their steps and how far each
# fit is from its goal.
_Advance: TypeAlias = Callable[[Ints, Floats, Floats, Floats], tuple[Floats, Floats]]


class Profiler:
    """Explores the objective around ``theta``, the 1 × (columns + 1) optimum under ``penalty``.

    A contrast is a vector c, which stands for the coefficient c·theta. A fit that does not settle gives NaN.
    """

    def __init__(self, penalty: FirthPenalty, theta: Floats):
        fit = penalty.fit_at(theta)
        self._penalty, self._optimum = penalty, penalty.to_coordinates @ theta[0]
        self._least, self._curvature = float(fit.losses[0] + fit.penalties[0]), fit.curvatures[0]

    def statistics(self, hypotheses: Floats) -> Floats:
        """Return the likelihood-ratio statistic of each of the ``hypotheses``.

        A hypothesis is a matrix of independent contrasts, and says that they are all 0.
        """
        covariance, identity = np.linalg.inv(self._curvature), np.eye(len(self._optimum))
        held = np.linalg.qr((hypotheses @ self._penalty.basis).mT).Q
        # Each fit starts where a quadratic objective would have its constrained optimum.
        moves = covariance @ held
        starts = (
            self._optimum
            - (moves @ np.linalg.solve(held.mT @ moves, held.mT @ self._optimum[:, None]))[..., 0]
        )

        def advance(
            fits: Ints, values: Floats, gradients: Floats, curvatures: Floats
        ) -> tuple[Floats, Floats]:
            fixed = held[fits] @ held[fits].mT  # projections on what may not move
            free = identity - fixed
            steps = -np.linalg.solve(free @ curvatures @ free + fixed, free @ gradients[..., None])
            return (free @ steps)[..., 0], values

        # Weights of 0 meet every hypothesis. There the penalty is 0, and each row's loss is log 2.
        at_zero = np.full(len(starts), self._penalty.problem.weight * np.log(2))
        _, values = self._search(starts, np.zeros(len(identity)), at_zero, advance, _STATISTIC_TOLERANCE)
        return np.maximum(2 * (values - self._least), 0)

    def limits(self, contrasts: Floats, statistic: float) -> tuple[Floats, Floats]:
        """Return each contrast's lower and upper limit, where the likelihood ratio reaches ``statistic``.

        The steps are Venzon and Moolgavkar's: with the gradient g and the inverse curvature V, go to the
        point −V·g + λ·V·c at which a quadratic objective would have risen by just enough.
        """
        in_coordinates = contrasts @ self._penalty.basis
        directions = np.concatenate([-in_coordinates, in_coordinates])
        goal = self._least + statistic / 2

        def advance(
            fits: Ints, values: Floats, gradients: Floats, curvatures: Floats
        ) -> tuple[Floats, Floats]:
            solved = np.linalg.solve(curvatures, np.stack([gradients, directions[fits]], axis=2))
            downhill, outward = solved[..., 0], solved[..., 1]
            room = np.maximum(2 * (goal - values) + np.vecdot(gradients, downhill), 0)
            reach = np.sqrt(room / np.vecdot(directions[fits], outward))
            # Any step may overshoot the goal a little, but one that lands far above it is cut back.
            return reach[:, None] * outward - downhill, np.maximum(values, goal + 0.25)

        outward = np.linalg.solve(self._curvature, directions.T).T
        starts = self._optimum + outward * np.sqrt(statistic / np.vecdot(directions, outward))[:, None]
        ends, _ = self._search(
            starts, self._optimum, np.full(len(starts), goal + statistic), advance, _LIMIT_TOLERANCE
        )
        reached = np.vecdot(directions, ends)
        return -reached[: len(contrasts)], reached[len(contrasts) :]

    def _search(
        self, starts: Floats, refuge: Floats, ceilings: Floats, advance: _Advance, tolerance: float
    ) -> tuple[Floats, Floats]:
        """Step from each of ``starts`` until it settles, and return the last points and their values.

        A point whose value exceeds its ceiling goes halfway back to the point before it, which is at first
        ``refuge``. ``advance`` gives the steps, and the ceilings for the points that they lead to.
        """
        points, before = starts.copy(), np.tile(refuge, (len(starts), 1))
        final_values, waiting = np.full(len(starts), np.nan), np.arange(len(starts))
        steps_taken, together = np.zeros(len(starts)), max(_MAX_CELLS // len(refuge) ** 2, 1)
        with progress.task("Profiling the likelihood") as tick, np.errstate(all="ignore"):
            while len(active := waiting[:together]):
                fits = self._penalty.fits(points[active])
                values = fits.losses + fits.penalties
                is_fine = values <= ceilings[active] * (1 + 1e-12)
                back, on = active[~is_fine], active[is_fine]
                points[back] = (points[back] + before[back]) / 2
                if len(on):
                    gradients = (fits.loss_gradients + fits.penalty_gradients)[is_fine]
                    curvatures = fits.curvatures[is_fine]
                    steps, ceilings[on] = advance(on, values[is_fine], gradients, curvatures)
                    before[on] = points[on]
                    points[on] += steps
                    is_done = np.vecdot(steps, (curvatures @ steps[..., None])[..., 0]) < tolerance**2
                    final_values[on[is_done]] = values[is_fine][is_done]
                steps_taken[active] += 1
                waiting = np.flatnonzero(np.isnan(final_values) & (steps_taken < _MAX_STEPS))
                tick(1)
        points[np.isnan(final_values)] = np.nan
        return points, final_values
