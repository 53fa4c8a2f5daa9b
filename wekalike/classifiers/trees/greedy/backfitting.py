"""Backfitting: one part of the rows is held out while a tree grows, and then alone fills its leaves."""

import numpy as np

from wekalike.classifiers.trees.engine.nodes import LEAF, reachable
from wekalike.classifiers.trees.greedy.growing import Grower, Grown
from wekalike.classifiers.trees.greedy.pruning import add_tally, tally_rows
from wekalike.data.sampling.stratification import fold_bounds, stratified_order
from wekalike.java.random import Random
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError


def grow_backfitted(grower: Grower, rows: Ints, weights: Floats, random: Random, folds: int) -> Grown:
    """Grow a tree on all but one of ``folds`` parts of the rows, and backfit it on that part."""
    if len(rows) < folds:
        raise CapabilityError(f"a tree's {len(rows)} rows are too few for {folds} parts: lower -N")
    training = grower.training
    is_nominal = training.labels > 0
    order = random.permutation(len(rows))
    if is_nominal:
        order = stratified_order(training.classes[rows], folds, order)
    part = fold_bounds(len(rows), folds, 1)  # Weka holds out the second part.
    held_out, growing = order[part], np.delete(order, part)
    growing = growing[random.permutation(len(growing))]
    nodes, gains = grower.grow(rows[growing], weights[growing], random)

    held_rows, cells = rows[held_out].astype(np.int32), training.ranked.cells
    tally, _ = tally_rows(nodes, cells, training.classes, is_nominal, held_rows, weights[held_out], True)
    nodes, former = reachable(nodes, 0)
    add_tally(nodes, tally[former], is_nominal, forget=True)
    return Grown(nodes, np.where(nodes.test == LEAF, 0, gains[former]))
