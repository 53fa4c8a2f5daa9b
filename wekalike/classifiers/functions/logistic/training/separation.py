"""Finding out whether the classes are separated, so that the likelihood has no maximum.

At a true maximum, a Newton step on the likelihood goes nowhere. The loss of a separated row is an
exponential tail, e^−score, along which every Newton step adds about 1 to the score, for ever. So the test
is to take one more step, and see whether it moves any row.
"""

import dataclasses

import numpy as np

from wekalike.classifiers.functions.logistic.training.training_set import TrainingSet
from wekalike.optim import Descent, ElasticNet, LineSearch, Objective, Point, SmallDecrease
from wekalike.optim.curvature.preconditioners import Preconditioner, solver
from wekalike.optim.rows import Block, Sums
from wekalike.runtime.arrays import Floats

FAINT_RIDGE = 1e-8  # It keeps the weights finite, and leaves a separated row with next to no loss.


def runaway_step(likelihood: Objective, point: Point, curvature: Preconditioner) -> Floats | None:
    """Return the Newton step from ``point`` if it moves some row's score markedly, and otherwise None.

    ``likelihood`` is the objective without a penalty, and ``curvature`` is its own, at ``point``.
    """
    problem, theta = likelihood.problem, point.theta
    if _is_certain(likelihood, point):
        return theta
    # A faint outward push also moves rows that are too far along the tail to have any gradient left.
    faint = np.broadcast_to(FAINT_RIDGE * problem.units**2, theta.shape)
    step = -likelihood.shorten(solver(curvature, faint)(point.gradient - faint * theta))
    folded_step, folded_theta = problem.scaling.fold(step), problem.scaling.fold(theta)

    def moved_weight(block: Block) -> Sums:
        # An outlier's score is huge, and so is any change in it. It must be large as a share, too.
        moves, scores = (abs(block.scores(folded)).max(axis=0) for folded in (folded_step, folded_theta))
        return ((moves > np.maximum(0.3, 0.005 * scores)) @ block.row_weights(),)

    if not problem.rows.total(moved_weight)[0]:
        return None
    # An extreme value makes its column's standardised weight so large that the push is no longer faint.
    # Rows then move because they are forced to, and fit worse.
    is_strong = np.vdot(faint * theta, theta) > 0.5
    return None if is_strong and likelihood.evaluate(theta + step).loss > point.loss + 0.5 else step


def lowers_loss(likelihood: Objective, point: Point, step: Floats) -> bool:
    """Tell whether one or ten of ``step`` lower the loss from ``point`` by half a unit or more.

    Separated rows have next to no loss left to lose. So a step that gains this much shows something else:
    nearly collinear columns, or an extreme value, that even the faint ridge holds back.
    """
    return any(likelihood.evaluate(point.theta + times * step).loss < point.loss - 0.5 for times in (1, 10))


def faint_ridge_optimum(likelihood: Objective, start: Floats) -> Point:
    """Fit again from ``start`` with only the faint ridge, and return the ``likelihood`` where that ends."""
    objective = dataclasses.replace(likelihood, penalty=ElasticNet(FAINT_RIDGE))
    solution = Descent(LineSearch(), SmallDecrease(1e-11), 200).solve(objective, start)
    return likelihood.evaluate(solution.point.theta)


def separating_attributes(training: TrainingSet, direction: Floats) -> list[str]:
    """Name the attributes whose effects grow most along ``direction``, the fastest first."""
    columns, header = training.columns, training.summary.header
    is_label = header.label_counts[columns.source] > 0
    growth = abs(training.layout.restored(direction)[:, :-1]).max(axis=0)
    growth *= np.where(is_label, 1 / columns.scale, 2 * training.deviations)
    by_attribute = np.zeros(len(header))
    np.maximum.at(by_attribute, columns.source, growth)
    ranked, least = np.argsort(-by_attribute, kind="stable"), 0.25 * by_attribute.max()
    return [header.names[at] for at in ranked if by_attribute[at] > least]


def _is_certain(likelihood: Objective, point: Point) -> bool:
    """Tell whether every row is classified with certainty, so that next to no loss is left."""
    return point.loss < 1e-3 * likelihood.problem.weight / likelihood.problem.row_count
