"""Newton's steps on small data, found by conjugate gradients in single precision.

That doubles the speed of a product, and only chooses the steps: the objective and its gradient keep all
their digits.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from wekalike.optim.curvature.conjugate import solved
from wekalike.optim.curvature.preconditioners import Diagonal, Divide, centred, with_shared_row
from wekalike.optim.curvature.row_curvature import RowCurvature
from wekalike.optim.objective import Objective
from wekalike.optim.rows import Block
from wekalike.runtime.arrays import Floats


class Step(NamedTuple):
    """A gradient divided by the Hessian, the products that this took, and a rough way to divide others."""

    divided: Floats
    products: int
    roughly: Divide


Stepper: TypeAlias = Callable[[Floats, Floats, Floats | None], Step]


def stepper(objective: Objective) -> Stepper:
    """Gather a `Miniature` where the rows are, and return its ``step``. It takes a sum and a ridge."""
    detached = objective.with_rows(None)
    ask = objective.problem.rows.gather(lambda blocks: Miniature(detached, blocks))
    return lambda *arguments: ask(lambda miniature: miniature.step(*arguments))


class Miniature:
    """A copy of all the blocks' scaled cells, in one matrix."""

    def __init__(self, objective: Objective, blocks: Sequence[Block]):
        scaling = objective.problem.scaling
        self._columns = _single(np.hstack([block.matrix.expanded(scaling) for block in blocks]))
        self._rows = np.ascontiguousarray(self._columns.T)  # Each product is quickest on its own order.
        self._squares = self._rows**2
        self._labels = np.concatenate([block.labels for block in blocks])
        weights = np.concatenate([block.row_weights() for block in blocks])
        self._weights, self._weight = None if (weights == 1).all() else _single(weights), float(weights.sum())
        self._objective, self._ridge = objective, _single(objective.penalty_curvature(objective.zeros()))

    def step(self, theta: Floats, gradient: Floats, brake: Floats | None) -> Step:
        """Divide a gradient by the Hessian at ``theta``, with ``brake`` added to its diagonal."""
        problem, scores = self._objective.problem, _single(theta).dot(self._columns)
        rows = RowCurvature.of(self._objective.loss, problem.pinned, scores, self._labels, self._weights)
        own = rows.by_direction(problem.has_shared_row)
        means, spread = centred(own.dot(self._rows), own.dot(self._squares))
        stiffness = self._ridge if brake is None else self._ridge + _single(brake)
        spread += with_shared_row(stiffness) if problem.has_shared_row else stiffness
        roughly = Diagonal(means, spread).divider()

        def times(direction: Floats) -> Floats:
            bent: Floats = rows.times(direction.dot(self._columns)).dot(self._rows)
            bent += stiffness * direction
            return bent

        divided, products = solved(times, roughly, _single(gradient), self._enough)
        return Step(divided.astype(float), products, roughly)

    def _enough(self, size: float) -> float:
        """Work harder as the optimum nears, down to errors of about 1e-9 in the probabilities."""
        return max(size * min(0.07, (size / self._weight) ** 0.5), 1e-18 * self._weight)


def _single(values: Floats) -> Floats:
    return values.astype(np.float32)
