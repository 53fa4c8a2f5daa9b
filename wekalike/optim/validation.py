"""Choosing the ridge by cross-validation inside the training rows, for data with few rows per column.

There the classes are nearly separable, Laplace's approximation is poor, and the evidence asks for a ridge
up to a hundred times too strong. So each fold follows the ridges from strong to weak, starting each fit from
the last, until the held-out loss rises.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from wekalike.optim.descent import Descent
from wekalike.optim.evidence import STRONGEST, WEAKEST, choose_ridge
from wekalike.optim.line_search import LineSearch
from wekalike.optim.objective import Objective
from wekalike.optim.penalties import ElasticNet
from wekalike.optim.problem import Problem
from wekalike.optim.rows import Ask, Block, Part, Rows, Sums, T
from wekalike.optim.stops import SmallDecrease
from wekalike.runtime.arrays import Floats, Ints

FOLDS = 5
_ENOUGH_ROWS_PER_COLUMN = 5  # From here on, the evidence does as well, and is much quicker.
_FEWEST_ROWS = 50  # Folds of fewer rows choose by chance.
_STEP = 3.0  # the ratio of one ridge to the next


def needs_validation(problem: Problem) -> bool:
    """Tell whether the rows are too few, for their columns, to choose the ridge by the evidence."""
    columns = problem.shape[1] - 1
    return _FEWEST_ROWS <= problem.row_count < _ENOUGH_ROWS_PER_COLUMN * columns


def validated_ridge(objective: Objective, folds: Iterable[tuple[Ints, Ints]]) -> tuple[float, Floats]:
    """Return the ridge with the least held-out loss, and weights near its optimum.

    Each of the ``folds`` has the numbers of its training rows and of its test rows.
    """
    problem = objective.problem
    splits = [(_on_rows(objective, train), _on_rows(objective, test)) for train, test in folds]
    # A class with no training rows has no finite intercept.
    splits = [(train, test) for train, test in splits if train.problem.counts.class_weights.all()]
    if not splits:
        return choose_ridge(objective)

    descent = Descent(LineSearch(), SmallDecrease(1e-3))
    thetas = [train.intercepts_alone() for train, _ in splits]
    # A row's curvature is at most 1/4, so this ridge leaves the data less than one weight to determine.
    ridge = min(max(problem.weight * float((problem.units[:-1] ** 2).sum()) / 8, WEAKEST), STRONGEST)
    ridges: list[float] = []
    losses: list[float] = []
    best_theta = thetas[0]
    while ridge >= WEAKEST and not _has_passed_least(losses):
        penalty = ElasticNet(ridge, objective.penalty.l1)
        thetas = [
            descent.solve(dataclasses.replace(train, penalty=penalty), theta).point.theta
            for (train, _), theta in zip(splits, thetas, strict=True)
        ]
        loss = sum(test.evaluate(theta).loss for (_, test), theta in zip(splits, thetas, strict=True))
        if loss < min(losses, default=math.inf):
            best_theta = np.mean(thetas, axis=0)
        ridges.append(ridge)
        losses.append(loss)
        ridge /= _STEP
    return float(f"{_least(ridges, losses):.2g}"), best_theta


def _has_passed_least(losses: Sequence[float]) -> bool:
    """Tell whether the loss has clearly risen again. Among the strongest ridges, it barely moves."""
    return bool(losses) and losses[-1] > 1.005 * min(losses)


def _least(ridges: Sequence[float], losses: Sequence[float]) -> float:
    """Return the ridge at the lowest point of the parabola through the least loss and its neighbours."""
    best = int(np.argmin(losses))
    if best in (0, len(losses) - 1):
        return ridges[best]
    stronger, least, weaker = losses[best - 1 : best + 2]
    steps_weaker = (stronger - weaker) / (2 * (stronger - 2 * least + weaker))
    return float(ridges[best] / _STEP**steps_weaker)


def _on_rows(objective: Objective, numbers: Ints) -> Objective:
    rows = _ChosenRows(objective.problem.rows, numbers)
    return dataclasses.replace(objective, problem=dataclasses.replace(objective.problem, rows=rows))


class _ChosenRows:
    """The rows with these ``numbers``. The others get the weight 0, so that no cells are copied."""

    def __init__(self, rows: Rows, numbers: Ints):
        def reweighted(block: Block) -> Block:
            return dataclasses.replace(block, weights=block.row_weights() * np.isin(block.numbers, numbers))

        self._rows, self._reweighted = rows, reweighted

    def total(self, work: Callable[[Block], Sums]) -> Sums:
        reweighted = self._reweighted  # A cluster is sent the function, and must not be sent ``self``.
        return self._rows.total(lambda block: work(reweighted(block)))

    def gather(self, make: Callable[[Sequence[Block]], T], part: Part | None = None) -> Ask[T]:
        reweighted = self._reweighted
        return self._rows.gather(make, (lambda block: part(reweighted(block))) if part else reweighted)
