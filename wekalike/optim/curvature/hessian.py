"""The objective's second derivatives, measured in four levels of detail."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from wekalike.optim.curvature.grams import grams_of
from wekalike.optim.curvature.preconditioners import (
    Diagonal,
    Factored,
    Preconditioner,
    centred,
    with_shared_row,
)
from wekalike.optim.curvature.row_curvature import RowCurvature
from wekalike.optim.matrix import is_zero
from wekalike.optim.objective import Objective
from wekalike.optim.rows import Block, Sums
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.threads import BLOCK_CELLS, row_blocks

# Each weight alone; that and a few common factors; each class's weights together; the whole Hessian.
Detail: TypeAlias = Literal["diagonal", "factors", "classes", "full"]

FACTORS = 12


def measure(objective: Objective, theta: Floats, detail: Detail) -> Preconditioner:
    """Return the curvature of the loss and the penalty at ``theta``, ready to divide a gradient by."""
    penalty = objective.penalty_curvature(theta)
    if detail == "full" or (detail == "classes" and len(theta) == 1):
        return Factored(hessian(objective, theta)[None], penalty)
    if objective.problem.has_shared_row:
        penalty = with_shared_row(penalty)
    if detail == "classes":
        return Factored(_class_blocks(objective, theta), penalty)
    is_start = detail == "diagonal" and is_zero(theta[:, :-1])
    means, spread = _first_moments(objective, theta) if is_start else _moments(objective, theta)
    factors = _factors(objective, theta, means, spread) if detail == "factors" else None
    return Diagonal(means, spread + penalty, factors)


def _total(objective: Objective, theta: Floats, work: Callable[[Block, RowCurvature], Floats]) -> Floats:
    """Sum ``work`` over the blocks, each with its rows' curvature at ``theta``."""
    folded, loss, pinned = objective.problem.scaling.fold(theta), objective.loss, objective.problem.pinned

    def block_sums(block: Block) -> Sums:
        return (
            work(block, RowCurvature.of(loss, pinned, block.scores(folded), block.labels, block.weights)),
        )

    sums: Floats = objective.problem.rows.total(block_sums)[0]
    return sums / objective.unit if objective.average else sums


def _class_blocks(objective: Objective, theta: Floats) -> Floats:
    scaling, shared = objective.problem.scaling, objective.problem.has_shared_row
    return _total(
        objective, theta, lambda block, rows: grams_of(block.matrix, scaling, rows.by_direction(shared))
    )


def hessian(objective: Objective, theta: Floats) -> Floats:
    """Return the loss's second derivatives by each pair of entries of ``theta``, flattened row by row."""
    scaling, (scored, width) = objective.problem.scaling, theta.shape
    if scored == 1:
        return _class_blocks(objective, theta).reshape(width, width)
    first, second = _pairs(scored)

    def by_pair(block: Block, rows: RowCurvature) -> Floats:
        coupling = np.zeros(rows.own.shape) if rows.coupling is None else rows.coupling

        def of_piece(at: slice) -> Floats:
            across = coupling[first[scored:], at] * coupling[second[scored:], at]
            return grams_of(block.matrix.take(at), scaling, np.concatenate([rows.own[:, at], across]))

        pieces = row_blocks(len(block.labels), len(first), max(BLOCK_CELLS, len(first) * width**2))
        return functools.reduce(np.add, map(of_piece, pieces))

    grams = _total(objective, theta, by_pair)
    grams[scored:] *= -1
    matrix = np.empty((scored, width, scored, width))
    matrix[first, :, second] = matrix[second, :, first] = grams
    return matrix.reshape(theta.size, theta.size)


@functools.lru_cache(16)
def _pairs(classes: int) -> Ints:
    """Return the two members of each pair of classes. The pairs of a class with itself come first."""
    return np.hstack([np.diag_indices(classes), np.triu_indices(classes, 1)])


def _moments(objective: Objective, theta: Floats) -> tuple[Floats, Floats]:
    """Return each scaled column's mean and squared spread, weighted by curvature, as `centred` does."""
    scaling, shared = objective.problem.scaling, objective.problem.has_shared_row

    def powers(block: Block, rows: RowCurvature) -> Floats:
        own = rows.by_direction(shared)
        return np.array([block.matrix.weighted_sums(own), block.matrix.squared().weighted_sums(own)])

    means, spread = centred(*map(scaling.narrowed, _total(objective, theta, powers)))
    means[:, :-1] = (means[:, :-1] - scaling.shift) / scaling.scale
    spread[:, :-1] /= scaling.scale**2
    return means, spread


def _first_moments(objective: Objective, theta: Floats) -> tuple[Floats, Floats]:
    """Return `_moments` without a pass, for weights that give all rows the same scores."""
    problem = objective.problem
    scores, labels = theta[:, -1:].repeat(problem.classes, axis=1), np.arange(problem.classes)
    classes = RowCurvature.of(objective.loss, problem.pinned, scores, labels, problem.census[1])
    total = classes.by_direction(problem.has_shared_row).sum(axis=1) / objective.unit
    return np.append(problem.means, 0)[None], np.outer(total, problem.units**2)


def _factors(objective: Objective, theta: Floats, means: Floats, spread: Floats) -> Floats:
    """Return the strongest directions of each class's centred curvature, by Nyström's method."""
    scaling, shared = objective.problem.scaling, objective.problem.has_shared_row
    deviations = np.sqrt(spread[:, None, :-1])
    scale = np.divide(1, deviations, out=np.zeros(deviations.shape), where=deviations > 0)

    def bent(directions: Floats) -> Floats:
        weights = directions * scale
        balanced = np.concatenate([weights, -weights @ means[:, :-1, None]], axis=2)
        probes = scaling.fold(balanced.reshape(-1, theta.shape[1]))

        def pulled(block: Block, rows: RowCurvature) -> Floats:
            own = np.repeat(rows.by_direction(shared), FACTORS, axis=0)
            return block.matrix.weighted_sums(block.scores(probes) * own)

        return scaling.unfold(_total(objective, theta, pulled))[:, :-1].reshape(weights.shape) * scale

    random = np.random.default_rng(0).standard_normal((FACTORS, theta.shape[1] - 1))
    basis = np.linalg.qr(bent(random).transpose(0, 2, 1))[0]
    image = bent(basis.transpose(0, 2, 1))
    # On this scale a column alone has curvature 1, so the added 1e-6 only guards against a lack of rank.
    factors = np.linalg.inv(np.linalg.cholesky(image @ basis + 1e-6 * np.eye(FACTORS))) @ image * deviations
    return np.pad(factors, [(0, 0), (0, 0), (0, 1)])


def hessian_times(objective: Objective, theta: Floats, direction: Floats) -> Floats:
    """Return the loss's Hessian times a direction, without forming the Hessian."""
    folded = objective.problem.scaling.fold(direction)
    sums = _total(
        objective, theta, lambda block, rows: block.matrix.weighted_sums(rows.times(block.scores(folded)))
    )
    return objective.problem.scaling.unfold(sums)
