"""Dividing a gradient by measured curvature."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from wekalike.core.arrays import Bools, Floats


class Preconditioner(Protocol):
    """An approximate inverse Hessian."""

    def solve(self, gradient: Floats, free: Bools | None = None, damping: float = 0.0) -> Floats:
        """Return the gradient divided by the curvature, moving only the ``free`` weights.

        ``damping`` adds that share of the curvature's diagonal, which shortens steps in flat directions.
        """


def _with_shared(gradient: Floats, free: Bools | None, rows: int) -> tuple[Floats, Bools | None]:
    """Add the row for all classes moving together, if the curvature has one."""
    if rows <= len(gradient):
        return gradient, free
    gradient = np.concatenate([gradient, gradient.sum(axis=0, keepdims=True)])
    return gradient, None if free is None else np.concatenate([free, free.all(axis=0, keepdims=True)])


def _without_shared(step: Floats, scored: int) -> Floats:
    return step if len(step) == scored else step[:-1] + step[-1]


class Diagonal:
    """Treats the columns as unrelated once each is centred."""

    def __init__(self, total: Floats, means: Floats, spread: Floats, penalty: Floats):
        self._means = means
        curvature = np.hstack([spread, total]) + penalty
        self._inverse = np.divide(1, curvature, out=np.zeros(curvature.shape), where=curvature > 0)

    def solve(self, gradient: Floats, free: Bools | None = None, damping: float = 0.0) -> Floats:
        """Centre, divide, and undo the centring."""
        padded, free = _with_shared(gradient, free, len(self._means))
        step = padded.copy()
        step[:, :-1] -= self._means * padded[:, -1:]
        step *= self._inverse
        if free is not None:
            step *= free
        step[:, -1] -= np.einsum("kj,kj->k", self._means, step[:, :-1])
        return _without_shared(step, len(gradient))


class Factored:
    """A stack of matrices, each of which covers its own run of the weights."""

    def __init__(self, matrices: Floats, penalty: Floats):
        self.matrices, self._penalty = matrices, penalty
        self._key: tuple[bytes, float] | None = None

    def solve(self, gradient: Floats, free: Bools | None = None, damping: float = 0.0) -> Floats:
        """Solve with the Cholesky factors, which are kept until ``free`` or ``damping`` changes."""
        padded, free = _with_shared(gradient, free, len(self.matrices))
        key = (b"" if free is None else free.tobytes(), damping)
        if key != self._key:
            self._key, self._whitening = key, self._factor(free, damping)
        whitened = self._whitening @ padded.reshape(len(self.matrices), -1, 1)
        step = whitened.transpose(0, 2, 1) @ self._whitening
        return _without_shared(step.reshape(padded.shape), len(gradient))

    def inverse_diagonal(self, free: Bools) -> Floats:
        """Return the diagonal of each matrix's inverse, over the ``free`` weights."""
        diagonal: Floats = (self._factor(free, 0) ** 2).sum(axis=1)
        return diagonal

    def _factor(self, free: Bools | None, damping: float) -> Floats:
        """Return W with WᵀW the inverse. A singular matrix is damped until it has one."""
        at = np.arange(self.matrices.shape[1])
        diagonal = self.matrices[:, at, at] + self._penalty
        usable = diagonal > 0 if free is None else (diagonal > 0) & free.reshape(diagonal.shape)
        scale = usable / np.sqrt(np.where(usable, diagonal, 1))
        scaled = self.matrices * scale[:, :, None]
        scaled *= scale[:, None, :]
        damping = max(damping, 1e-12)
        while damping < 1:
            scaled[:, at, at] = 1 + damping
            try:
                return _inverse_of_lower(np.linalg.cholesky(scaled)) * scale[:, None, :]
            except np.linalg.LinAlgError:
                damping *= 100
        return np.eye(len(at)) * scale[:, None, :]


def _inverse_of_lower(lower: Floats) -> Floats:
    """Invert lower triangular matrices by halves, in place. numpy has no triangular solver."""
    half = lower.shape[1] // 2
    if half <= 16:
        lower[:] = np.linalg.inv(lower)
    else:
        first, last = _inverse_of_lower(lower[:, :half, :half]), _inverse_of_lower(lower[:, half:, half:])
        lower[:, half:, :half] = -(last @ lower[:, half:, :half]) @ first
    return lower
