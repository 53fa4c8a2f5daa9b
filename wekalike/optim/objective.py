"""The one objective of all the logistic learners: the rows' weighted loss plus a penalty."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np

from wekalike.optim.losses import LogLoss, Loss
from wekalike.optim.penalties import ElasticNet, Penalty
from wekalike.optim.problem import Problem
from wekalike.optim.rows import Block, LocalRows, Rows, Sums
from wekalike.runtime.arrays import Bools, Floats, Ints

T = TypeVar("T")


@dataclass
class Point:
    """The objective at the weights ``theta``.

    ``value`` is the whole objective, and ``loss`` is that without the penalty. ``gradient`` leaves out the
    L1 part of the penalty. ``estimate_gap`` works out `gap`. ``provisional`` marks a step that was cut short
    or skipped, and ``empty`` a mini-batch that drew no rows.
    """

    theta: Floats
    value: float
    loss: float
    gradient: Floats
    # Works out `gap`, which is seldom asked for.
    estimate_gap: Callable[[], float] | None = None
    # True after a step that was cut short or skipped, whose smallness says nothing about convergence.
    provisional: bool = False
    # True if the mini-batch drew no rows.
    empty: bool = False

    @cached_property
    def gap(self) -> float | None:
        """How far the value is thought to lie above the optimum, if the step rule knows."""
        return self.estimate_gap() if self.estimate_gap else None


@dataclass
class Objective:
    """Σ weight·loss, or its mean if ``average``, plus the penalty.

    Weights are a matrix with a row per scored class, whose last column holds the intercepts.
    ``batches(row numbers, update)`` marks the rows that an update uses; None means all.

    ``problem`` holds the rows and their scaling. ``intercept`` says whether the intercepts are "free" of the
    penalty, "penalised", or held at 0 ("none").
    """

    problem: Problem
    penalty: Penalty = field(default_factory=ElasticNet)
    loss: Loss = field(default_factory=LogLoss)
    intercept: Literal["free", "penalised", "none"] = "free"
    average: bool = False
    batches: Callable[[Ints, int], Bools] | None = None

    @property
    def penalised(self) -> slice:
        """The columns of the weights that the penalty sees."""
        return slice(None) if self.intercept == "penalised" else slice(-1)

    @property
    def unit(self) -> float:
        """What 1 of this objective is in summed loss."""
        return self.problem.weight if self.average else 1.0

    def zeros(self) -> Floats:
        """Return weights that are all 0."""
        return np.zeros(self.problem.shape)

    def intercepts_alone(self) -> Floats:
        """Return the weights that predict the class frequencies, if the intercepts are free."""
        theta = self.zeros()
        if self.intercept == "free":
            logs = np.log(self.problem.counts.class_weights)
            theta[:, -1] = logs[: len(theta)] - (logs[-1] if self.problem.pinned else logs.mean())
        return theta

    def evaluate(self, theta: Floats, update: int | None = None) -> Point:
        """Return the value and gradient at the weights ``theta``, in one pass.

        The pass is over the mini-batch of this ``update`` or, by default, over all rows.
        """
        folded, loss, pinned = self.problem.scaling.fold(theta), self.loss, self.problem.pinned
        batches = self.batches

        def block_sums(block: Block) -> Sums:
            if batches is not None and update is not None:
                block = block.take(np.flatnonzero(batches(block.numbers, update)))
            with np.errstate(over="ignore", invalid="ignore"):  # A diverging run is stopped by its caller.
                losses, slopes = loss.evaluate(block.scores(folded), block.labels, pinned)
                if block.weights is None:
                    return np.add.reduce(losses), block.matrix.weighted_sums(slopes), len(losses)
                return (
                    losses @ block.weights,
                    block.matrix.weighted_sums(slopes * block.weights),
                    block.weights.sum(),
                )

        total, sums, weight = self.problem.rows.total(block_sums)
        gradient = self.problem.scaling.unfold(sums)
        if self.average and weight:
            total, gradient = total / weight, gradient / weight
        if self.intercept == "none":
            gradient[:, -1] = 0
        weights = theta[:, self.penalised]
        gradient[:, self.penalised] += self.penalty.gradient(weights)
        value = total + self.penalty.value(weights)
        if self.penalty.l1:
            value += self.penalty.l1 * abs(weights).sum()
        return Point(theta, float(value), float(total), gradient, empty=not weight)

    def steepest(self, point: Point) -> Floats:
        """Return the shortest subgradient, which is 0 at the optimum. Without L1 it is the gradient."""
        if not self.penalty.l1:
            return point.gradient
        slope = point.gradient.copy()
        smooth, weights = slope[:, self.penalised], point.theta[:, self.penalised]
        smooth += np.where(
            weights, self.penalty.l1 * np.sign(weights), -smooth.clip(-self.penalty.l1, self.penalty.l1)
        )
        return slope

    def held(self, theta: Floats, slope: Floats) -> Floats:
        """Return damping that is infinite where a weight is held at 0, by L1 or as an absent intercept.

        L1 holds an entry of ``theta`` if both it and its ``slope``, as `steepest` gives it, are 0.
        """
        damping = np.zeros(theta.shape)
        if self.penalty.l1:
            damping[(theta == 0) & (slope == 0)] = np.inf
        if self.intercept != "penalised":
            damping[:, -1] = 0 if self.intercept == "free" else np.inf
        return damping

    def shrink(self, theta: Floats, step: float) -> Floats:
        """Apply the L1 penalty's proximal step to the weights ``theta``, in place.

        Each weight moves towards 0 by ``step`` times the penalty, and stops there.
        """
        if self.penalty.l1:
            weights = theta[:, self.penalised]
            weights -= weights.clip(-step * self.penalty.l1, step * self.penalty.l1)
        return theta

    def shorten(self, theta: Floats) -> Floats:
        """Remove, in place, the part of ``theta`` that changes no probability but costs ridge.

        Those directions are nearly flat, and a solver that had to find them would be slow.
        """
        is_ridge = isinstance(self.penalty, ElasticNet) and not self.penalty.l1 and self.intercept == "free"
        if is_ridge and self.problem.redundancy:
            self.problem.redundancy.shorten(theta)
        if not self.problem.pinned and isinstance(self.loss, LogLoss) and self.intercept == "free":
            shared = theta if is_ridge else theta[:, -1:]
            shared -= np.add.reduce(shared) / len(theta)
        return theta

    def penalty_curvature(self, theta: Floats) -> Floats:
        """Return the penalty's second derivative by each entry of ``theta``."""
        curvature = np.zeros(theta.shape)
        curvature[:, self.penalised] = self.penalty.curvature(theta[:, self.penalised])
        return curvature

    def with_rows(self, rows: Rows | None) -> Objective:
        """Return this objective on other rows, or on none, to be sent to where the rows are."""
        return dataclasses.replace(self, problem=dataclasses.replace(self.problem, rows=rows))  # type: ignore[arg-type]

    def on_sample(self, fractions: Floats, work: Callable[[Objective], T]) -> T:
        """Run ``work`` on this objective as a weighted sample of the rows estimates it.

        ``fractions`` holds the share of each class's rows to draw.
        """
        detached = self.with_rows(None)
        ask = self.problem.rows.gather(
            lambda pieces: LocalRows.cutting(Block.joining(pieces)), lambda block: block.sample(fractions)
        )
        result: T = ask(lambda sample: work(detached.with_rows(sample)))
        return result
