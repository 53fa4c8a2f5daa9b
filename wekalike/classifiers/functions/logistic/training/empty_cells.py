"""The commonest kind of separation, which one pass over the rows can find: a label that lacks a class.

If no row with some label has class k, lowering k's score for that label only ever lowers the loss. Large
models get this test in place of the general one in separation.py, which needs the Hessian.
"""

import numpy as np

from wekalike.classifiers.functions.logistic.training.training_set import TrainingSet
from wekalike.optim.rows import Block, Sums
from wekalike.runtime.arrays import Floats


def empty_cell_direction(training: TrainingSet) -> Floats | None:
    """Return the change of the weights that lowers each class's score by 1 for the labels that lack it.

    It has the shape of the problem of ``training``, and is None if every label has every class.
    """
    columns, classes = training.columns, training.problem.classes
    is_label = training.used & (training.summary.header.label_counts[columns.source] > 0)
    if not is_label.any():
        return None

    def class_sums(block: Block) -> Sums:
        is_class = block.labels == np.arange(classes)[:, None]
        return (block.matrix.weighted_sums(is_class * block.row_weights()),)

    sums = training.problem.scaling.unfold(training.problem.rows.total(class_sums)[0])
    sums = training.layout.restored(sums)  # classes × (columns + 1), with each class's weight last
    totals = sums[:, -1:]
    # A filtered column x stands for the 0/1 value x·scale + shift.
    with_label = sums[:, :-1] * columns.scale + totals * columns.shift
    rounding = 1e-10 * totals
    lacks_label = is_label & (with_label < rounding)
    # The one column of a two-label attribute also stands for the first label, where it is 0.
    lacks_first = is_label & ~columns.is_indicator & (totals - with_label < rounding)
    if not (lacks_label.any() or lacks_first.any()):
        return None

    signs = lacks_first.astype(float) - lacks_label
    direction = np.column_stack([signs * columns.scale, signs @ columns.shift - lacks_first.sum(axis=1)])
    if training.problem.pinned:  # The last class's score stays 0, so the others move instead.
        direction = direction[:-1] - direction[-1]
    return training.layout.arranged(direction)
