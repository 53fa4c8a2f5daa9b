"""Firth's correction for two classes: the penalty −½·log det I, where I is the Fisher information.

With n × d inputs X, row weights r, probabilities p and w = p·(1 − p):

    information   I = Xᵀ·diag(r·w)·X
    leverages     h = r·w·diag(X·I⁻¹·Xᵀ)
    gradient      −Xᵀ·(h·(½ − p))
    curvature     at most Xᵀ·diag(h·w)·X, which the steps use in its place

The penalty grows without limit as probabilities near 0 or 1, so the weights stay finite under separation.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from wekalike.optim.curvature.hessian import hessian_blocks, principal_axes
from wekalike.optim.objective import Objective, Point
from wekalike.optim.problem import Problem
from wekalike.optim.rows import Block, Sums
from wekalike.runtime.arrays import Floats
from wekalike.runtime.threads import row_blocks

_RUN_CELLS = 60_000  # The arrays of a run of rows stay in cache.
_MIN_FITS_FOR_PAIRS = 4  # With fewer fits, forming the products of all pairs of columns does not pay.


class Fits(NamedTuple):
    """Log loss plus Firth's penalty at m sets of d coordinates."""

    losses: Floats  # m
    penalties: Floats  # m; infinite where the information is singular
    loss_gradients: Floats  # m × d
    penalty_gradients: Floats  # m × d
    curvatures: Floats  # m × d × d, of the loss and the penalty together


class FirthPenalty:
    """The `Penalty` for the rows of ``problem``. It sees every weight, so the intercept must be penalised.

    Redundant indicators and collinear columns would make I singular. So the work is done in coordinates z,
    with weights = ``basis``·z, that leave those directions out. In them, I is the identity at z = 0, where it
    is greatest, and so the penalty is never negative.
    """

    l1 = 0.0

    def __init__(self, problem: Problem):
        self.problem = problem
        information = hessian_blocks(Objective(problem), np.zeros(problem.shape), full=True)[0]
        self.basis = principal_axes(information).inverse_root
        self.to_coordinates = self.basis.T @ information
        self._last: tuple[Floats, Fits] | None = None

    def value(self, weights: Floats) -> float:
        """Return −½·log det I."""
        return float(self.fit_at(weights).penalties[0])

    def gradient(self, weights: Floats) -> Floats:
        """Return its derivative by each weight."""
        gradient: Floats = self.fit_at(weights).penalty_gradients @ self.to_coordinates
        return gradient

    def curvature(self, weights: Floats) -> Floats:
        """Return 0: the penalty's curvature is small beside the loss's, and `FirthStep` has its own."""
        return np.zeros(weights.shape)

    def information(self, weights: Floats) -> Floats:
        """Return Xᵀ·diag((r + h)·w)·X, whose inverse is the covariance of the fitted ``weights``."""
        information: Floats = self.to_coordinates.T @ self.fit_at(weights).curvatures[0] @ self.to_coordinates
        return information

    def fit_at(self, weights: Floats) -> Fits:
        """Return `fits` for one set of ``weights``. The last is kept, since several methods ask for it."""
        if self._last is None or not np.array_equal(self._last[0], weights):
            self._last = weights.copy(), self.fits(weights @ self.to_coordinates.T)
        return self._last[1]

    def fits(self, points: Floats) -> Fits:
        """Evaluate m × d ``points`` together, in two passes over the rows."""
        losses, loss_gradients, information = self._total(_loss_sums, points)
        signs, logs = np.linalg.slogdet(information)
        is_regular = (signs > 0) & np.isfinite(logs)
        information[~is_regular] = np.eye(points.shape[1])
        inverses = np.linalg.inv(information)
        penalty_gradients, added = self._total(partial(_penalty_sums, inverses), points)
        penalties = np.where(is_regular, -logs / 2, np.inf)
        return Fits(losses, penalties, loss_gradients, penalty_gradients, information + added)

    def _total(self, work: Callable[["_Run"], Sums], points: Floats) -> Sums:
        basis, scaling = self.basis, self.problem.scaling
        cells_per_row = max(points.shape)

        def block_sums(block: Block) -> Sums:
            runs = row_blocks(len(block.labels), cells_per_row, _RUN_CELLS)
            parts = (block.take(rows) for rows in runs)
            sums = [work(_Run(part, basis.T @ part.matrix.expanded(scaling), points)) for part in parts]
            return tuple(map(sum, zip(*sums, strict=True)))

        return self.problem.rows.total(block_sums)


class _Run:
    """Some rows, as d × n ``cells``, with their m × n scores and variances under m ``points``."""

    def __init__(self, block: Block, cells: Floats, points: Floats):
        self.cells, self.weights = cells, block.row_weights()
        self.signs = 1.0 - 2 * block.labels  # A score speaks for label 0.
        self.scores = points @ cells
        self.small_odds = np.exp(-abs(self.scores))
        larger = 1 / (1 + self.small_odds)  # of p and 1 − p
        self.variances = self.small_odds * larger * larger  # w
        self.leanings = np.copysign(larger - 0.5, self.scores)  # p − ½
        # The products of all pairs of columns turn many fits' sums into one matrix product.
        self._uses_pairs = len(points) >= _MIN_FITS_FOR_PAIRS and len(cells) <= 60

    @cached_property
    def _pairs(self) -> tuple[tuple[np.ndarray, ...], Floats]:
        products = np.concatenate([column * self.cells[at:] for at, column in enumerate(self.cells)])
        return np.triu_indices(len(self.cells)), products

    def grams(self, factors: Floats) -> Floats:
        """Return Xᵀ·diag(f)·X for each row f of ``factors``."""
        if not self._uses_pairs:
            return np.array([self.cells * row @ self.cells.T for row in factors])
        (first, second), products = self._pairs
        grams = np.empty((len(factors), len(self.cells), len(self.cells)))
        grams[:, first, second] = grams[:, second, first] = factors @ products.T
        return grams

    def quadratic_forms(self, matrices: Floats) -> Floats:
        """Return diag(X·A·Xᵀ) for each of the symmetric ``matrices`` A."""
        if not self._uses_pairs:
            return np.array([np.einsum("ij,ij->j", matrix @ self.cells, self.cells) for matrix in matrices])
        (first, second), products = self._pairs
        forms: Floats = matrices[:, first, second] * np.where(first == second, 1, 2) @ products
        return forms


def _loss_sums(run: _Run) -> Sums:
    """Return the log loss, its gradient and the information."""
    losses = np.log1p(run.small_odds) - np.minimum(run.scores * run.signs, 0)
    weighted = (run.cells * run.weights).T
    gradients = run.leanings @ weighted - run.signs @ weighted / 2
    return losses @ run.weights, gradients, run.grams(run.variances * run.weights)


def _penalty_sums(inverses: Floats, run: _Run) -> Sums:
    """Return the penalty's gradient and curvature, given the ``inverses`` of the information."""
    leverages = run.quadratic_forms(inverses) * run.variances * run.weights
    return leverages * run.leanings @ run.cells.T, run.grams(leverages * run.variances)


class FirthStep:
    """The `StepRule` for an objective with `FirthPenalty`: Newton's step, halved until it gains."""

    def points(self, objective: Objective, start: Floats | None) -> Iterator[Point]:
        """Yield points until no step can lower the objective."""
        penalty = objective.penalty
        assert isinstance(penalty, FirthPenalty)
        point = objective.evaluate(
            Objective(objective.problem).intercepts_alone() if start is None else start
        )
        while True:
            gradient = point.gradient[0] @ penalty.basis
            step = np.linalg.solve(penalty.fit_at(point.theta).curvatures[0], gradient)
            gap = float(gradient @ step) / 2
            point.estimate_gap = partial(float, gap)
            yield point
            if gap < 1e-15 * point.value:
                return
            for halvings in range(30):
                after = objective.evaluate(point.theta - penalty.basis @ step / 2**halvings)
                if after.value <= point.value * (1 + 1e-14):
                    break
            else:
                return
            point, after.provisional = after, halvings > 0
