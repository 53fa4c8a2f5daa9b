"""The training data and the options, in the form that the kernels of C4.5 take."""

from typing import NamedTuple

import numpy as np

from wekalike.classifiers.trees.c45.columns import SortedColumns, sort_columns
from wekalike.classifiers.trees.engine.cells import Cells, cells_of
from wekalike.classifiers.trees.engine.measures import TOLERANCE
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Bools, Floats, Ints

# A nominal attribute with this many labels per training row is like an id, and has a misleading gain.
_MANY_LABELS_PER_ROW = 0.3


class SplitSettings(NamedTuple):
    """The options that decide a node's test."""

    least_weight: float  # that two branches must have
    binary_splits: bool
    penalise_cuts: bool
    actual_thresholds: bool


class LabelledRows(NamedTuple):
    """What it takes to divide and weigh rows. Pruning needs no more, and so compiles sooner."""

    cells: Cells
    classes: Ints  # int32, per row
    row_at: Ints  # the row at each position of the sorted columns
    position_counts: Ints  # int32, per row and for the spare row number at the usual positions
    branch_of_row: Ints  # int32, per row: scratch


class SplitProblem(NamedTuple):
    """All that the choice of a test depends on."""

    rows: LabelledRows
    table: SortedColumns
    settings: SplitSettings
    class_count: int
    label_counts: Ints  # int64, per column: 0 for a numeric one
    is_averaged: Bools  # per column: whether its gain counts towards the average gain


class SplitWorkspace(NamedTuple):
    """Scratch arrays for the search at one node, which numbers only the classes that it has."""

    class_of_row: Ints  # uint32
    weight_of_row: Floats
    class_numbers: Ints  # int32: the node's number for each declared class
    totals: Floats  # per class: the weight of the node's rows
    known: Floats  # per class: the weight of those that have a value in the column at hand
    per_class: Floats  # 5 × classes, for the scores
    # The items of the column at hand, in the order of their values.
    positions: Ints  # uint32
    codes: Ints  # uint32
    item_classes: Ints  # uint32
    item_weights: Floats
    # The best test of each column.
    gains: Floats
    ratios: Floats
    lower: Ints  # int64: the position just below the cut, or the label that is tested
    upper: Ints  # int64: the position just above the cut


def problem_of(data: Instances, settings: SplitSettings) -> SplitProblem:
    """Sort the data. Its rows without a class can still supply thresholds."""
    header, table = data.header, sort_columns(data)
    label_counts = header.label_counts.astype(np.int64)
    has_many_labels = _MANY_LABELS_PER_ROW * len(data) - label_counts < TOLERANCE
    has_many_labels &= label_counts > 0
    position_counts = np.zeros(len(data) + 1, np.int32)
    np.add.at(position_counts, table.rows, np.int32(1))  # bincount would copy the rows to int64.
    classes = np.fmax(data.class_values(), 0).astype(np.int32)
    rows = LabelledRows(
        cells_of(data.store), classes, table.rows, position_counts, np.empty(len(data), np.int32)
    )
    is_averaged = ~has_many_labels | has_many_labels[header.inputs()].all()
    return SplitProblem(rows, table, settings, data.numClasses(), label_counts, is_averaged)


def workspace_for(problem: SplitProblem, most_rows: int) -> SplitWorkspace:
    """Return scratch arrays that suit any node with up to ``most_rows`` rows."""
    rows, classes, columns = len(problem.rows.classes), problem.class_count, len(problem.label_counts)
    return SplitWorkspace(
        class_of_row=np.empty(rows, np.uint32),
        weight_of_row=np.empty(rows),
        class_numbers=np.empty(classes, np.int32),
        totals=np.empty(classes),
        known=np.empty(classes),
        per_class=np.empty((5, classes)),
        positions=np.empty(most_rows + classes, np.uint32),
        codes=np.empty(most_rows + classes, np.uint32),
        item_classes=np.empty(most_rows + classes, np.uint32),
        item_weights=np.empty(most_rows + classes),
        gains=np.empty(columns),
        ratios=np.empty(columns),
        lower=np.empty(columns, np.int64),
        upper=np.empty(columns, np.int64),
    )
