"""The Hessian, and three cheaper approximations of it.

With X the n × d scaled cells, the block of classes j and l is Xᵀ·diag(h)·X. Here h holds each row's second
derivative by those two scores: ``own[j]`` if j = l, and otherwise −``coupling[j]``·``coupling[l]``.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from wekalike.optim.curvature.preconditioners import BlockDiagonal, DiagonalPlusLowRank, Preconditioner
from wekalike.optim.losses import Loss
from wekalike.optim.matrix import is_zero
from wekalike.optim.objective import Objective
from wekalike.optim.rows import Block, Sums
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import row_blocks

Form: TypeAlias = Literal["diagonal", "low-rank", "class-blocks", "full"]

RANK = 12  # of the low-rank part
# Without a floor, a row far on the wrong side has no curvature and asks for an endless step.
_MIN_CURVATURE = 1e-15


def approximate(objective: Objective, theta: Floats, form: Form) -> Preconditioner:
    """Return the Hessian of the loss and the penalty at ``theta``, in the given form."""
    penalty = objective.penalty_curvature(theta)
    if form != "full" and objective.problem.has_shared_direction:
        penalty = np.vstack([penalty, penalty.sum(axis=0)])
    if form in ("full", "class-blocks"):
        blocks = hessian_blocks(objective, theta, full=form == "full")
        diagonal = blocks.diagonal(axis1=1, axis2=2).reshape(penalty.shape)
        return BlockDiagonal(diagonal + penalty, blocks, is_rough=form != "full")
    means, diagonal = _centred_diagonal(objective, theta)
    no_factors = np.empty((len(diagonal), 0, theta.shape[1]))
    factors = _nystrom(objective, theta, means, diagonal) if form == "low-rank" else no_factors
    return DiagonalPlusLowRank(diagonal + penalty, means, factors)


class Axes(NamedTuple):
    """The directions of a Hessian H, as columns. Collinear or redundant inputs make flat ones."""

    inverse_root: Floats  # R, with Rᵀ·H·R = I. So R·Rᵀ serves as H⁻¹.
    curved: Floats  # the same directions, on the scale of ``flat``
    flat: Floats

    @property
    def rank(self) -> int:
        """The number of directions that are not flat."""
        return int(self.curved.shape[1])


def principal_axes(hessian: Floats) -> Axes:
    """Return the eigenvectors of ``hessian``, scaled so that no column's unit decides which are flat."""
    diagonal = np.diag(hessian)
    scale = 1 / np.sqrt(np.where(diagonal > 0, diagonal, 1))
    values, vectors = np.linalg.eigh(hessian * scale * scale[:, None])
    is_flat, vectors = values < 1e-12 * values[-1], vectors * scale[:, None]
    return Axes(vectors[:, ~is_flat] / np.sqrt(values[~is_flat]), vectors[:, ~is_flat], vectors[:, is_flat])


class RowCurvature(NamedTuple):
    """`Loss.curvature` with the rows' weights multiplied in. Both parts are k × n."""

    own: Floats
    coupling: Floats | None

    def per_direction(self, shared: bool) -> Floats:
        """Return ``own`` and, if ``shared``, one more row: the curvature of all scores rising together."""
        if not shared:
            return self.own
        together = self.own.sum(axis=0)
        if self.coupling is not None:
            across = self.coupling.sum(axis=0) ** 2 - (self.coupling**2).sum(axis=0)
            together = np.maximum(together - across, np.finfo(float).eps * together)
        return np.vstack([self.own, together])


def row_curvature(
    loss: Loss, pinned: bool, scores: Floats, labels: Ints, weights: Floats | None
) -> RowCurvature:
    """Return the curvature of rows with these k × n scores, labels and weights."""
    own, coupling = loss.curvature(scores, labels, pinned)
    own = np.maximum(own, _MIN_CURVATURE)
    if weights is None:
        return RowCurvature(own, coupling)
    return RowCurvature(own * weights, None if coupling is None else coupling * np.sqrt(weights))


def sum_blocks(objective: Objective, theta: Floats, work: Callable[[Block, RowCurvature], Floats]) -> Floats:
    """Sum ``work`` over the blocks of rows, giving it each block's curvature at ``theta``."""
    folded, loss, pinned = objective.problem.scaling.fold(theta), objective.loss, objective.problem.pinned

    def block_sums(block: Block) -> Sums:
        return (work(block, row_curvature(loss, pinned, block.scores(folded), block.labels, block.weights)),)

    sums: Floats = objective.problem.rows.total(block_sums)[0]
    return sums / objective.unit if objective.average else sums


def hessian_blocks(objective: Objective, theta: Floats, full: bool) -> Floats:
    """Return a d × d block per class and shared direction or, if ``full``, one block that is kd × kd."""
    scaling, shared = objective.problem.scaling, objective.problem.has_shared_direction and not full
    (scored, width), side = theta.shape, theta.size if full else theta.shape[1]

    def of_rows(cells: Floats, curvature: RowCurvature, at: slice) -> Floats:
        own, coupling = curvature
        grams = _grams(cells, own[:, at])
        if not full or scored == 1:
            return grams
        factors = np.zeros((scored, 1, 1)) if coupling is None else coupling[:, None, at]
        coupled = (factors * cells).reshape(side, -1)
        whole, classes = -(coupled @ coupled.T), np.arange(scored)
        whole.reshape(scored, width, scored, width)[classes, :, classes] = grams
        return whole[None]

    def of_block(block: Block, curvature: RowCurvature) -> Floats:
        curvature = curvature._replace(own=curvature.per_direction(shared))
        # A run's expanded cells stay in cache, unless they would then be fewer than those of the result.
        runs = row_blocks(len(block.labels), side, max(100_000, min(2 * side * side, 8_000_000)))
        parts = (of_rows(block.matrix.take(at).expanded(scaling), curvature, at) for at in runs)
        return sum(parts, start=np.zeros(()))

    return sum_blocks(objective, theta, of_block)


def _grams(cells: Floats, factors: Floats) -> Floats:
    """Return Xᵀ·diag(h)·X for each row h of ``factors``, which must not be negative. ``cells`` is Xᵀ."""
    grams, scaled = np.empty((len(factors), len(cells), len(cells))), np.empty(cells.shape)
    for gram, root in zip(grams, np.sqrt(factors), strict=True):
        np.multiply(cells, root, out=scaled)
        np.matmul(scaled, scaled.T, out=gram)  # numpy sees the symmetry, and does half the work.
    return grams


def _centred_diagonal(objective: Objective, theta: Floats) -> tuple[Floats, Floats]:
    """Return m = Σh·x / Σh and Σh·(x − m)² for each class and column x. The column of ones has m = 0."""
    problem = objective.problem
    scaling, shared = problem.scaling, problem.has_shared_direction
    if is_zero(theta[:, :-1]):  # All rows score alike, so the columns' known moments save a pass.
        scores, labels = theta[:, -1:].repeat(problem.classes, axis=1), np.arange(problem.classes)
        curvature = row_curvature(
            objective.loss, problem.pinned, scores, labels, problem.counts.class_weights
        )
        total = curvature.per_direction(shared).sum(axis=1) / objective.unit
        return np.append(problem.means, 0)[None], np.outer(total, problem.units**2)

    def power_sums(block: Block, curvature: RowCurvature) -> Floats:
        own = curvature.per_direction(shared)
        return np.array([block.matrix.weighted_sums(own), block.matrix.squared().weighted_sums(own)])

    sums, squares = map(scaling.narrowed, sum_blocks(objective, theta, power_sums))
    means = sums / sums[:, -1:]
    means[:, -1] = 0
    diagonal = np.maximum(squares - sums * means, 2e-12 * squares)  # Less than that is rounding.
    means[:, :-1] = (means[:, :-1] - scaling.shift) / scaling.scale
    diagonal[:, :-1] /= scaling.scale**2
    return means, diagonal


def _nystrom(objective: Objective, theta: Floats, means: Floats, diagonal: Floats) -> Floats:
    """Return each class's `RANK` × d factors F, by the randomised Nyström method.

    Let C be the class's centred block of the Hessian, scaled to a unit diagonal, and Q an orthonormal
    basis of C times some random vectors. Then C ≈ CQ·(QᵀCQ)⁻¹·QᵀC, which is FᵀF once the scale is undone.
    """
    scaling, shared = objective.problem.scaling, objective.problem.has_shared_direction
    deviations = np.sqrt(diagonal[:, None, :-1])
    scale = np.divide(1, deviations, out=np.zeros(deviations.shape), where=deviations > 0)

    def times_c(vectors: Floats) -> Floats:
        weights = vectors * scale
        centred = np.concatenate([weights, -weights @ means[:, :-1, None]], axis=2)
        probes = scaling.fold(centred.reshape(-1, theta.shape[1]))

        def products(block: Block, curvature: RowCurvature) -> Floats:
            own = np.repeat(curvature.per_direction(shared), RANK, axis=0)
            return block.matrix.weighted_sums(block.scores(probes) * own)

        return scaling.unfold(sum_blocks(objective, theta, products))[:, :-1].reshape(weights.shape) * scale

    basis = np.linalg.qr(times_c(np.random.default_rng(0).standard_normal((RANK, theta.shape[1] - 1))).mT).Q
    image = times_c(basis.mT)
    lower = np.linalg.cholesky(image @ basis + 1e-6 * np.eye(RANK))  # 1e-6 guards against a lack of rank.
    return np.pad(np.linalg.inv(lower) @ image * deviations, [(0, 0), (0, 0), (0, 1)])
