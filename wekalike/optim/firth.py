"""Firth's correction for two classes: the penalty −½·log det I, where I is the Fisher information.

With n × d inputs X, row weights r, probabilities p and w = p·(1 − p):

    information   I = Xᵀ·diag(r·w)·X
    leverages     h = r·w·diag(X·I⁻¹·Xᵀ)
    gradient      −Xᵀ·(h·(½ − p))
    curvature     at most Xᵀ·diag(h·w)·X, which the steps use in its place

The penalty grows without limit as probabilities near 0 or 1, so the weights stay finite under separation.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from wekalike.optim.curvature.hessian import hessian_blocks, principal_axes
from wekalike.optim.matrix import Scaling
from wekalike.optim.objective import Objective, Point
from wekalike.optim.problem import Problem
from wekalike.optim.rows import Block, Sums
from wekalike.runtime.arrays import Floats
from wekalike.runtime.parallel.threads import row_blocks

_RUN_CELLS = 60_000  # The arrays of a run of rows stay in cache.
# The products of all pairs of columns pay for narrow data, once several fits share them.
_MAX_PAIRED_COLUMNS, _MIN_FITS_FOR_PAIRS = 60, 4
_MAX_KEPT_CELLS = 1_000_000  # Up to this many rows × columns², the rows are prepared once and kept.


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
        self._kept: _Inputs | None = None
        if problem.row_count * problem.shape[1] ** 2 <= _MAX_KEPT_CELLS:
            whole = problem.rows.gather(Block.joining)(lambda block: block)
            self._kept = _Inputs(whole, problem.scaling, self.basis, is_shared=True)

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
        run = None if self._kept is None else _Run(self._kept, points)
        losses, loss_gradients, information = _loss_sums(run) if run else self._total(_loss_sums, points)
        signs, logs = np.linalg.slogdet(information)
        is_regular = (signs > 0) & np.isfinite(logs)
        information[~is_regular] = np.eye(points.shape[1])
        penalty_sums = partial(_penalty_sums, np.linalg.inv(information))
        penalty_gradients, added = penalty_sums(run) if run else self._total(penalty_sums, points)
        penalties = np.where(is_regular, -logs / 2, np.inf)
        return Fits(losses, penalties, loss_gradients, penalty_gradients, information + added)

    def _total(self, work: Callable[["_Run"], Sums], points: Floats) -> Sums:
        basis, scaling = self.basis, self.problem.scaling
        cells_per_row, is_shared = max(points.shape), len(points) >= _MIN_FITS_FOR_PAIRS

        def block_sums(block: Block) -> Sums:
            runs = row_blocks(len(block.labels), cells_per_row, _RUN_CELLS)
            parts = (block.take(rows) for rows in runs)
            sums = [work(_Run(_Inputs(part, scaling, basis, is_shared), points)) for part in parts]
            return tuple(map(sum, zip(*sums, strict=True)))

        return self.problem.rows.total(block_sums)


class _Inputs:
    """Some rows in the coordinates of ``basis``, as d × n ``cells``. Many fits use them if ``is_shared``."""

    def __init__(self, block: Block, scaling: Scaling, basis: Floats, is_shared: bool):
        self.cells, self.weights = basis.T @ block.matrix.expanded(scaling), block.row_weights()
        self.signs = 1.0 - 2 * block.labels  # A score speaks for label 0.
        # With the products of all pairs of columns, the sums of many fits are one matrix product.
        self._pairs: Floats | None = None
        if is_shared and len(self.cells) <= _MAX_PAIRED_COLUMNS:
            self._first, self._second = np.triu_indices(len(self.cells))
            self._pairs = np.concatenate([column * self.cells[at:] for at, column in enumerate(self.cells)])

    def grams(self, factors: Floats) -> Floats:
        """Return Xᵀ·diag(f)·X for each row f of ``factors``."""
        if self._pairs is None:
            return np.array([self.cells * row @ self.cells.T for row in factors])
        grams = np.empty((len(factors), len(self.cells), len(self.cells)))
        grams[:, self._first, self._second] = grams[:, self._second, self._first] = factors @ self._pairs.T
        return grams

    def quadratic_forms(self, matrices: Floats) -> Floats:
        """Return diag(X·A·Xᵀ) for each of the symmetric ``matrices`` A."""
        if self._pairs is None:
            return np.array([np.einsum("ij,ij->j", matrix @ self.cells, self.cells) for matrix in matrices])
        first, second = self._first, self._second
        forms: Floats = matrices[:, first, second] * np.where(first == second, 1, 2) @ self._pairs
        return forms


class _Run:
    """The m × n scores of some ``inputs`` under m ``points``, and what follows from them."""

    def __init__(self, inputs: _Inputs, points: Floats):
        self.inputs, self.scores = inputs, points @ inputs.cells
        self.sizes = abs(self.scores)
        self.larger = 1 / (1 + (small_odds := np.exp(-self.sizes)))  # of p and 1 − p
        self.variances = small_odds * self.larger * self.larger  # w
        self.weighted_variances = self.variances * inputs.weights  # r·w
        self.leanings = np.copysign(self.larger - 0.5, self.scores)  # p − ½


def _loss_sums(run: _Run) -> Sums:
    """Return the log loss, its gradient and the information."""
    cells, weights, signs = run.inputs.cells, run.inputs.weights, run.inputs.signs
    # A row's loss is −log(larger), plus the size of its score if that speaks for the wrong label.
    losses = (run.sizes @ weights - run.scores @ (signs * weights)) / 2 - np.log(run.larger) @ weights
    weighted = (cells * weights).T
    return losses, run.leanings @ weighted - signs @ weighted / 2, run.inputs.grams(run.weighted_variances)


def _penalty_sums(inverses: Floats, run: _Run) -> Sums:
    """Return the penalty's gradient and curvature, given the ``inverses`` of the information."""
    leverages = run.inputs.quadratic_forms(inverses) * run.weighted_variances
    return leverages * run.leanings @ run.inputs.cells.T, run.inputs.grams(leverages * run.variances)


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
