"""Approximations B of the Hessian, held in forms that make B⁻¹·gradient cheap."""

import contextlib
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from wekalike.runtime.arrays import Floats

Solve: TypeAlias = Callable[[Floats], Floats]  # g ↦ B⁻¹·g


class DiagonalPlusLowRank(NamedTuple):
    """For each class, B = D + FᵀF in columns that are centred on ``means``. B has the given ``diagonal``.

    ``factors`` holds each class's rank × d matrix F. At rank 0 this is Jacobi's preconditioner.
    """

    diagonal: Floats
    means: Floats
    factors: Floats
    is_rough: bool = True  # whether B leaves out part of the Hessian, so that L-BFGS should rescale it

    def inverse(self, diagonal: Floats) -> Solve:
        """Invert B with another diagonal, by Woodbury: B⁻¹ = D⁻¹ − D⁻¹Fᵀ·(I + FD⁻¹Fᵀ)⁻¹·FD⁻¹."""
        factors = self.factors
        remainder = np.maximum(diagonal - (factors**2).sum(axis=1), 1e-9 * diagonal)  # D
        reciprocal = 1 / np.where(remainder > 0, remainder, np.inf)
        scaled = factors * reciprocal[:, None]
        root = np.linalg.inv(np.linalg.cholesky(scaled @ factors.mT + np.eye(factors.shape[1]))) @ scaled

        def solve(gradient: Floats) -> Floats:
            centred = gradient - self.means * gradient[:, -1:]
            step = centred * reciprocal - _gram_times(root, centred)
            step[:, -1] -= np.vecdot(self.means, step)
            return step

        return solve


class BlockDiagonal(NamedTuple):
    """B is made of square ``blocks``, with ``diagonal`` in place of theirs. One block may be all of it."""

    diagonal: Floats
    blocks: Floats
    is_rough: bool

    def inverse(self, diagonal: Floats) -> Solve:
        """Invert B with another diagonal."""
        root = self.inverse_root(diagonal)
        return lambda gradient: _gram_times(root, gradient.reshape(len(root), -1)).reshape(gradient.shape)

    def inverse_root(self, diagonal: Floats) -> Floats:
        """Return each block's R with RᵀR = B⁻¹, from the Cholesky factor of B scaled to a unit diagonal."""
        blocks, diagonal = self.blocks, diagonal.reshape(self.blocks.shape[:2])
        free = np.flatnonzero(np.isfinite(diagonal).any(axis=0))  # Under L1, few weights may be free.
        if len(free) < diagonal.shape[1]:
            blocks = blocks[:, free[:, None], free]
        scale = np.where(diagonal > 0, diagonal, np.inf)[:, None, free] ** -0.5
        root = np.zeros((len(blocks), len(free), diagonal.shape[1]))
        root[:, :, free] = _invert_lower(_damped_cholesky(blocks * scale * scale.mT)) * scale
        return root


Preconditioner: TypeAlias = DiagonalPlusLowRank | BlockDiagonal


def solver(preconditioner: Preconditioner, damping: Floats) -> Solve:
    """Return g ↦ (B + diag(damping))⁻¹·g for k × d damping. A weight whose damping is infinite stays put.

    B may have one more row, for all classes moving together. The step along that is added to each class's.
    """
    if len(damping) == len(preconditioner.diagonal):
        return preconditioner.inverse(preconditioner.diagonal + damping)
    inverse = preconditioner.inverse(preconditioner.diagonal + np.vstack([damping, damping.sum(axis=0)]))

    def solve(gradient: Floats) -> Floats:
        step = inverse(np.vstack([gradient, gradient.sum(axis=0)]))
        return step[:-1] + step[-1:]

    return solve


def _gram_times(matrices: Floats, vectors: Floats) -> Floats:
    """Return MᵀM·v for each matrix M and its vector v."""
    return ((matrices @ vectors[:, :, None]).mT @ matrices)[:, 0]


def _damped_cholesky(matrices: Floats) -> Floats:
    """Factor matrices after setting their diagonal to 1 + τ, for the least τ that makes them definite."""
    at = np.arange(matrices.shape[1])
    for tau in (1e-12, 1e-10, 1e-8, 1e-5, 1e-2):
        matrices[:, at, at] = 1 + tau
        with contextlib.suppress(np.linalg.LinAlgError):
            return np.linalg.cholesky(matrices).astype(float, copy=False)
    return np.tile(np.eye(len(at)), (len(matrices), 1, 1))


def _invert_lower(lower: Floats) -> Floats:
    """Invert lower triangular matrices by halves, in place. numpy has no triangular solver."""
    half = lower.shape[1] // 2
    if half <= 16:
        lower[:] = np.linalg.inv(lower)
    else:
        first, last = _invert_lower(lower[:, :half, :half]), _invert_lower(lower[:, half:, half:])
        lower[:, half:, :half] = -(last @ lower[:, half:, :half]) @ first
    return lower
