"""The arrays that growing a tree reads and reuses. The kernels allocate nothing themselves.

A *table* has a line for each branch. With a nominal class, a line holds the weight of each class that the
node has. With a numeric class it holds the branch's WEIGHT, and the weighted SUM of its rows' differences
from the node's mean.
"""

from typing import NamedTuple

import numpy as np

from wekalike.classifiers.trees.engine.ranks import SORT_COUNTS, Ranked, rank_columns
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel

WEIGHT = 0
SUM = 1

# The most pairs of a rank and a class that a node tallies in place of sorting its rows.
MOST_TALLIES = 8192
# x·ln x is looked up for whole weights up to the number of rows, or up to this if that is more.
_LEAST_TABLE = 1024


class GrowthSettings(NamedTuple):
    """The options that decide how a tree grows."""

    attributes: int  # how many each node examines, at least
    least_weight: float  # a node with less than twice this is a leaf
    least_branch_weight: float  # a node is a leaf unless two branches of its best split have this
    least_variance: float  # a node with less than this part of the root's variance is a leaf
    depth: int  # the depth at which every node is a leaf, or -1
    random_ties: bool  # whether a tie goes to the attribute drawn first, and not the first in the header


class Training(NamedTuple):
    """The data, as all the trees of a forest share it."""

    ranked: Ranked
    classes: Floats
    labels: int  # the number of class labels, or 0 for a numeric class
    x_ln_x: Floats  # of 0, 1, 2, ...


class Node(NamedTuple):
    """What the search needs to know of the node in hand."""

    rows: Ints
    # The entries of a table's line that are in use: the classes that the node has, or WEIGHT and SUM.
    width: int
    # Whether every weight is a whole number, and x·ln x can be looked up.
    is_whole: bool
    # Gains are per unit of weight with a nominal class, while scores are totals in nats.
    score_per_gain: float
    # Scores that are closer than this may be in the wrong order, through rounding.
    slack: float


class Entries(NamedTuple):
    """A node's rows by their place in it, followed by pools of rows. Sort keys point here."""

    labels: Ints  # uint32: the class's position in ``present``, or WEIGHT if it is numeric
    present: Ints  # the classes that the node has, in order
    label_of: Ints  # by class: its position in ``present``
    weights: Floats
    sums: Floats  # numeric class: weight × (class − the node's mean)
    totals: Floats  # the table line of all the node's rows
    place_of: Ints  # sparse data: each row's place, if it is in the node
    keys: Ints
    spare_keys: Ints
    sort_counts: Ints


class Scan(NamedTuple):
    """The working arrays of a scan for the best cut."""

    scores: Floats  # of the cut after each key
    sides: Floats  # the table of the two sides of a cut
    known: Floats  # a table of one line, for the rows that have a value
    left_counts: Ints  # uint32, by class
    right_counts: Ints
    terms: Floats  # by class


class Tables(NamedTuple):
    """The table and the shares of one split."""

    table: Floats
    shares: Floats


class Workspace(NamedTuple):
    """All the scratch arrays of one thread."""

    entries: Entries
    scan: Scan
    tried: Tables
    best: Tables
    taken: Ints  # the branch of each of the node's rows
    places: Ints  # where each branch's next row goes


def training_set(data: Instances) -> Training:
    """Rank the columns of ``data``. Rows without a class may be there, but no tree may be given them."""
    labels = data.classAttribute().numValues()
    table = _x_ln_x_table(max(len(data), _LEAST_TABLE) + 1 if labels else 0)
    return Training(rank_columns(data), data.class_values(), labels, table)


@kernel
def _x_ln_x_table(length: int) -> Floats:
    table = np.zeros(length, np.float64)
    for x in range(1, length):
        table[x] = x * np.log(x)
    return table


def new_workspace(training: Training, rows: int) -> Workspace:
    """Return scratch arrays for trees with up to ``rows`` rows."""
    ranked, width = training.ranked, training.labels or 2
    branches = int(ranked.levels[ranked.is_nominal].max(initial=2))
    keys, entries = rows + width, rows + width + MOST_TALLIES
    spare_keys = np.empty(keys, np.int64)
    return Workspace(
        Entries(
            labels=np.zeros(entries, np.uint32),
            present=np.arange(width),
            label_of=np.empty(width, np.uint32),
            weights=np.empty(entries),
            sums=np.empty(0 if training.labels else entries),
            totals=np.empty(width),
            place_of=np.zeros(len(training.classes) if ranked.cells.is_sparse else 0, np.uint32),
            keys=np.empty(keys, np.int64),
            spare_keys=spare_keys,
            sort_counts=np.empty(SORT_COUNTS, np.int64),
        ),
        Scan(
            scores=spare_keys.view(np.float64),  # The keys are sorted before any cut is scored.
            sides=np.empty((2, width)),
            known=np.empty((1, width)),
            left_counts=np.empty(width, np.uint32),
            right_counts=np.empty(width, np.uint32),
            terms=np.empty(width),
        ),
        tried=Tables(np.empty((branches, width)), np.empty(branches)),
        best=Tables(np.empty((branches, width)), np.empty(branches)),
        taken=np.empty(rows, np.int32),
        places=np.empty(branches, np.int64),
    )
