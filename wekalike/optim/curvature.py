"""The objective's second derivatives, measured in four levels of detail."""

from __future__ import annotations

from typing import Literal, TypeAlias

import numpy as np

from wekalike.core.arrays import Floats
from wekalike.core.threads import row_blocks
from wekalike.optim.losses import Loss
from wekalike.optim.objective import Objective
from wekalike.optim.preconditioners import Diagonal, Factored, Preconditioner
from wekalike.optim.rows import Block, Sums

# Each weight alone; that and a few common factors; each class's weights together; the whole Hessian.
Detail: TypeAlias = Literal["diagonal", "factors", "classes", "full"]

FACTORS = 12

# A row's curvature is kept above this, so that a row far on the wrong side cannot ask for an endless step.
_LEAST = 1e-15


def measure(objective: Objective, theta: Floats, detail: Detail) -> Preconditioner:
    """Return the curvature of the loss and the penalty at ``theta``, ready to divide a gradient by."""
    penalty = objective.penalty_curvature(theta)
    if detail == "full" or (detail == "classes" and len(theta) == 1):
        return Factored(hessian(objective, theta)[None], penalty)
    if _has_shared_row(objective):
        penalty = np.concatenate([penalty, penalty.sum(axis=0, keepdims=True)])
    if detail == "classes":
        return Factored(_class_blocks(objective, theta), penalty)
    means, spread = _moments(objective, theta)
    factors = _factors(objective, theta, means, spread) if detail == "factors" else None
    return Diagonal(means, spread + penalty, factors)


def _has_shared_row(objective: Objective) -> bool:
    """Tell whether to measure one more direction: all scores rising together against the pinned class.

    Each class's own curvature says nothing of that direction, which is much flatter.
    """
    return objective.problem.pinned and objective.problem.classes > 2


def _row_curvature(
    block: Block, folded: Floats, loss: Loss, pinned: bool, shared: bool
) -> tuple[Floats, Floats | None]:
    own, coupling = loss.curvature(block.scores(folded), block.labels, pinned)
    if shared:
        across = 0 if coupling is None else coupling.sum(axis=0) ** 2 - (coupling**2).sum(axis=0)
        own = np.concatenate([own, [own.sum(axis=0) - across]])
    own = np.maximum(own, _LEAST)
    if block.weights is None:
        return own, coupling
    return own * block.weights, None if coupling is None else coupling * np.sqrt(block.weights)


def _grams(cells: Floats, factors: Floats) -> Floats:
    """Return cells·diag(f)·cellsᵀ for each row f of ``factors``."""
    grams, scaled = np.empty((len(factors), len(cells), len(cells))), np.empty(cells.shape)
    for gram, root in zip(grams, np.sqrt(factors), strict=True):
        np.multiply(cells, root, out=scaled)
        np.matmul(scaled, scaled.T, out=gram)
    return grams


def _pieces(rows: int, width: int) -> list[slice]:
    """Cut a block so that its expanded cells stay in cache, but dwarf the width × width result."""
    return row_blocks(rows, width, max(100_000, min(2 * width * width, 8_000_000)))


def _class_blocks(objective: Objective, theta: Floats) -> Floats:
    scaling, loss, pinned = objective.problem.scaling, objective.loss, objective.problem.pinned
    folded, shared = scaling.fold(theta), _has_shared_row(objective)

    def block_sums(block: Block) -> Sums:
        own, _ = _row_curvature(block, folded, loss, pinned, shared)
        pieces = _pieces(len(block.labels), folded.shape[1])
        return (sum(_grams(block.matrix.take(rows).expanded(scaling), own[:, rows]) for rows in pieces),)

    blocks: Floats = objective.problem.rows.total(block_sums)[0] / objective.unit
    return blocks


def hessian(objective: Objective, theta: Floats) -> Floats:
    """Return the loss's second derivatives by each pair of entries of ``theta``, flattened row by row."""
    scaling, loss, pinned = objective.problem.scaling, objective.loss, objective.problem.pinned
    folded, (scored, width) = scaling.fold(theta), theta.shape

    def block_sums(block: Block) -> Sums:
        own, coupling = _row_curvature(block, folded, loss, pinned, shared=False)
        grams, coupled = np.zeros((scored, width, width)), np.zeros((scored * width, scored * width))
        for rows in _pieces(len(block.labels), scored * width):
            cells = block.matrix.take(rows).expanded(scaling)
            grams += _grams(cells, own[:, rows])
            if coupling is not None:
                spread = (coupling[:, None, rows] * cells).reshape(scored * width, cells.shape[1])
                coupled -= spread @ spread.T
        by_class = coupled.reshape(scored, width, scored, width)
        by_class[np.arange(scored), :, np.arange(scored)] = grams
        return (coupled,)

    matrix: Floats = objective.problem.rows.total(block_sums)[0] / objective.unit
    return matrix


def _moments(objective: Objective, theta: Floats) -> tuple[Floats, Floats]:
    """Return each scaled column's mean and squared spread, weighted by curvature, and last the weight."""
    scaling, loss, pinned = objective.problem.scaling, objective.loss, objective.problem.pinned
    folded, shared = scaling.fold(theta), _has_shared_row(objective)

    def block_sums(block: Block) -> Sums:
        own, _ = _row_curvature(block, folded, loss, pinned, shared)
        return block.sums(own), block.matrix.squared().weighted_sums(own)

    sums, squares = (part / objective.unit for part in objective.problem.rows.total(block_sums))
    total, means = sums[:, -1:], sums[:, :-1] / sums[:, -1:]
    spread = np.maximum(squares - total * means**2, 1e-12 * squares) / scaling.scale**2
    return (means - scaling.shift) / scaling.scale, np.hstack([spread, total])


def _factors(objective: Objective, theta: Floats, means: Floats, spread: Floats) -> Floats:
    """Return the strongest directions of each class's centred curvature, by Nyström's method."""
    scaling, loss, pinned = objective.problem.scaling, objective.loss, objective.problem.pinned
    folded, shared = scaling.fold(theta), _has_shared_row(objective)
    deviations = np.sqrt(spread[:, None, :-1])
    scale = np.divide(1, deviations, out=np.zeros(deviations.shape), where=deviations > 0)

    def bent(directions: Floats) -> Floats:
        weights = directions * scale
        centred = np.concatenate([weights, -weights @ means[:, :, None]], axis=2)
        probes = scaling.fold(centred.reshape(-1, theta.shape[1]))

        def block_sums(block: Block) -> Sums:
            own, _ = _row_curvature(block, folded, loss, pinned, shared)
            return (block.sums(block.scores(probes) * np.repeat(own, FACTORS, axis=0)),)

        sums = scaling.unfold(objective.problem.rows.total(block_sums)[0]) / objective.unit
        return sums[:, :-1].reshape(weights.shape) * scale

    random = np.random.default_rng(0).standard_normal((FACTORS, means.shape[1]))
    basis = np.linalg.qr(bent(random).transpose(0, 2, 1))[0]
    image = bent(basis.transpose(0, 2, 1))
    # On this scale a column alone has curvature 1, so the added 1e-6 only guards against a lack of rank.
    factors = np.linalg.inv(np.linalg.cholesky(image @ basis + 1e-6 * np.eye(FACTORS))) @ image * deviations
    return np.pad(factors, [(0, 0), (0, 0), (0, 1)])


def hessian_times(objective: Objective, theta: Floats, direction: Floats) -> Floats:
    """Return the loss's Hessian times a direction, without forming the Hessian."""
    scaling, loss, pinned = objective.problem.scaling, objective.loss, objective.problem.pinned
    folded, folded_direction = scaling.fold(theta), scaling.fold(direction)

    def block_sums(block: Block) -> Sums:
        own, coupling = _row_curvature(block, folded, loss, pinned, shared=False)
        change = block.scores(folded_direction)
        if coupling is None:
            return (block.sums(own * change),)
        pull = coupling * change
        return (block.sums(own * change - coupling * (pull.sum(axis=0) - pull)),)

    return scaling.unfold(objective.problem.rows.total(block_sums)[0]) / objective.unit
