"""Dividing a gradient by measured curvature."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from wekalike.runtime.arrays import Floats, Ints

Divide: TypeAlias = Callable[[Floats], Floats]

# Up to this many weights, solving a system takes less time than inverting its factor would save.
_SOLVED_EACH_TIME = 70


class Preconditioner:
    """Curvature with a row per scored class, and perhaps one more for all classes moving together.

    ``own`` is the second derivative by each weight alone, penalty included.
    """

    own: Floats

    def divider(self, stiffness: Floats | None = None) -> Divide:
        """Return the function that divides a gradient by this curvature plus ``stiffness`` on its diagonal.

        A weight of infinite stiffness does not move.
        """
        if stiffness is not None and len(stiffness) < len(self.own):
            stiffness = with_shared_row(stiffness)
        divide = self._divider(self.own if stiffness is None else self.own + stiffness)

        def by_class(gradient: Floats) -> Floats:
            if len(gradient) == len(self.own):
                return divide(gradient)
            step = divide(with_shared_row(gradient))
            return step[:-1] + step[-1]  # type: ignore[no-any-return]

        return by_class

    def _divider(self, diagonal: Floats) -> Divide:
        raise NotImplementedError


def with_shared_row(rows: Floats) -> Floats:
    """Append the row of all classes moving together."""
    return np.concatenate([rows, np.add.reduce(rows, keepdims=True)])


def centred(sums: Floats, squares: Floats) -> tuple[Floats, Floats]:
    """Turn weighted sums of columns and of their squares into means, and sums of squares about those.

    The last column, of ones, is not centred.
    """
    means = sums / sums[:, -1:]
    means[:, -1] = 0
    return means, np.maximum(squares - sums * means, np.finfo(sums.dtype).eps ** 0.75 * squares)


class Diagonal(Preconditioner):
    """Treats the columns, once centred on ``means``, as unrelated but for a few common ``factors``.

    The factors are classes × count × columns, and the curvature is the sum of their squares and a diagonal.
    """

    def __init__(self, means: Floats, own: Floats, factors: Floats | None = None):
        self._means, self.own, self._factors = means, own, factors

    def _divider(self, diagonal: Floats) -> Divide:
        factors = self._factors
        if factors is not None:
            diagonal = np.maximum(diagonal - (factors**2).sum(axis=1), 1e-9 * diagonal)
        inverse = 1 / np.where(diagonal > 0, diagonal, np.inf)
        if factors is not None:  # Woodbury's identity
            scaled = factors * inverse[:, None]
            inner = scaled @ factors.transpose(0, 2, 1) + np.eye(factors.shape[1])
            factors = np.linalg.inv(np.linalg.cholesky(inner)) @ scaled

        def divide(gradient: Floats) -> Floats:
            step = gradient - self._means * gradient[:, -1:]
            if factors is None:
                step *= inverse
            else:
                step = step * inverse - _through(factors, step)
            step[:, -1] -= np.vecdot(self._means, step)
            return step

        return divide


class Factored(Preconditioner):
    """A stack of the loss's curvature matrices, each of which covers its own run of the weights."""

    def __init__(self, matrices: Floats, penalty: Floats):
        self.matrices = matrices
        self.own = matrices.diagonal(axis1=1, axis2=2).reshape(penalty.shape) + penalty

    def _divider(self, diagonal: Floats) -> Divide:
        scaled, lower, scale, at = self._factored(diagonal)
        if scale.size <= _SOLVED_EACH_TIME:
            scale = scale[:, :, None]

            def solve(rows: Floats) -> Floats:
                return (np.linalg.solve(scaled, rows[:, :, None] * scale) * scale)[:, :, 0]
        else:
            solve = functools.partial(_through, _inverse_of_lower(lower) * scale[:, None, :])

        def divide(gradient: Floats) -> Floats:
            rows = gradient.reshape(len(scale), -1)
            if at is None:
                return solve(rows).reshape(gradient.shape)
            step = np.zeros(rows.shape)
            step[:, at] = solve(rows[:, at])
            return step.reshape(gradient.shape)

        return divide

    def inverse_diagonal(self, stiffness: Floats) -> Floats:
        """Return the diagonal of the inverse."""
        _, lower, scale, at = self._factored(self.own + stiffness)
        diagonal = np.zeros(self.matrices.shape[:2])
        whitening = _inverse_of_lower(lower) * scale[:, None, :]
        diagonal[:, slice(None) if at is None else at] = (whitening**2).sum(axis=1)
        return diagonal.reshape(self.own.shape)

    def _factored(self, diagonal: Floats) -> tuple[Floats, Floats, Floats, Ints | None]:
        """Return the matrices with a unit diagonal, their Cholesky factors, that scale, and the weights kept.

        Weights that can move in no matrix are left out. A singular matrix is damped until it has an inverse.
        """
        matrices, diagonal, at = self.matrices, diagonal.reshape(self.matrices.shape[:2]), None
        if np.count_nonzero(np.isinf(diagonal)):
            at = np.flatnonzero(np.isfinite(diagonal).any(axis=0))
            matrices, diagonal = matrices.take(at, axis=1).take(at, axis=2), diagonal[:, at]
        scale = np.where(diagonal > 0, diagonal, np.inf) ** -0.5
        scaled = matrices * scale[:, :, None]
        scaled *= scale[:, None, :]
        side = scale.shape[1]
        for damping in (1e-12, 1e-10, 1e-8, 1e-5, 1e-2):
            scaled.reshape(len(scaled), -1)[:, :: side + 1] = 1 + damping
            try:
                return scaled, np.linalg.cholesky(scaled).astype(float, copy=False), scale, at
            except np.linalg.LinAlgError:
                continue
        scaled[:] = np.eye(side)
        return scaled, scaled.copy(), scale, at


def _through(matrices: Floats, vectors: Floats) -> Floats:
    """Return MᵀM·v for each matrix and its vector."""
    return ((matrices @ vectors[:, :, None]).transpose(0, 2, 1) @ matrices)[:, 0]


def _inverse_of_lower(lower: Floats) -> Floats:
    """Invert lower triangular matrices by halves, in place. numpy has no triangular solver."""
    half = lower.shape[1] // 2
    if half <= 16:
        lower[:] = np.linalg.inv(lower)
    else:
        first, last = _inverse_of_lower(lower[:, :half, :half]), _inverse_of_lower(lower[:, half:, half:])
        lower[:, half:, :half] = -(last @ lower[:, half:, :half]) @ first
    return lower
