"""The middle of the sandwich, for standard errors that allow for correlated rows."""

import numpy as np

from wekalike.classifiers.functions.logistic.analysis.results import Clusters
from wekalike.classifiers.functions.logistic.training.training_set import TrainingSet
from wekalike.data.table import FoldKey
from wekalike.optim import LogLoss
from wekalike.optim.curvature.hessian import principal_axes
from wekalike.optim.rows import Block, Sums
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import row_blocks


def clusters_of(training: TrainingSet, group: FoldKey, theta: Floats, parameters: int) -> Clusters:
    """Sum g·gᵀ over the gradient g of each ``group``'s loss at the solver's weights ``theta``.

    As in Stata and statsmodels, the sum is multiplied by G/(G − 1)·(N − 1)/(N − K), for G groups, N rows and
    K free ``parameters``.
    """
    problem, codes = training.problem, group.codes
    scaling, folded, pinned = problem.scaling, problem.scaling.fold(theta), problem.pinned

    def gradients_by_group(block: Block) -> Sums:
        pieces = []
        for rows in row_blocks(len(block.labels), theta.size):
            run = block.take(rows)
            slopes = LogLoss().evaluate(run.scores(folded), run.labels, pinned)[1] * run.row_weights()
            gradients = (slopes[:, None] * run.matrix.expanded(scaling)).reshape(theta.size, -1)
            counts = run.row_weights() > 0
            pieces.append(_sums_by_code(codes[run.numbers][counts], gradients[:, counts]))
        return (pieces,)  # Adding two blocks' results joins their lists.

    piece_codes, piece_sums = zip(*problem.rows.total(gradients_by_group)[0], strict=True)
    groups, sums = _sums_by_code(np.concatenate(piece_codes), np.concatenate(piece_sums, axis=1))
    sums = sums[training.weight_places()]
    count, rows = len(groups), problem.weight
    correction = count / max(count - 1, 1) * (rows - 1) / max(rows - parameters, 1)
    return Clusters(group.name, count, correction * sums @ sums.T)


def no_surer_than_independent(clusters: Clusters, hessian: Floats) -> Clusters:
    """Raise the sandwich to at least H⁻¹ in every direction, where H is the ``hessian``.

    The sandwich measures spread by the residuals. Separated rows all have nearly the same small residual, so
    it would find almost no uncertainty just where there is most.
    """
    root = principal_axes(hessian).inverse_root
    # Each design effect is the ratio of the sandwich's variance to that of independent rows.
    design_effects, directions = np.linalg.eigh(root.T @ clusters.meat @ root)
    lifted = hessian @ root @ directions
    shortfall = (lifted * np.maximum(1 - design_effects, 0)) @ lifted.T
    return Clusters(clusters.name, clusters.count, clusters.meat + shortfall)


def _sums_by_code(codes: Ints, values: Floats) -> tuple[Ints, Floats]:
    """Return the distinct ``codes``, and the sum of the columns of ``values`` that have each."""
    distinct, places = np.unique(codes, return_inverse=True)
    return distinct, np.array([np.bincount(places, row, len(distinct)) for row in values])
