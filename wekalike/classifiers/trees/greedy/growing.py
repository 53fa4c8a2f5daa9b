"""Growing a tree depth first, without recursion.

The rows of the nodes that wait their turn lie on one stack, with those of the next node on top. The kernel
returns to Python now and then, to let Ctrl-C through, and whenever an array needs to be longer.
"""

from typing import NamedTuple

import numpy as np

from wekalike.classifiers.trees.engine.cells import cell
from wekalike.classifiers.trees.engine.measures import LN_2, TOLERANCE, at_most, total_of
from wekalike.classifiers.trees.engine.nodes import (
    BELOW,
    BY_LABEL,
    LEAF,
    MEAN,
    VARIANCE,
    Nodes,
    new_nodes,
    resize,
)
from wekalike.classifiers.trees.engine.ranks import PLACE_BITS, PLACE_MASK, Ranked
from wekalike.classifiers.trees.engine.routing import MISSING, count_branches, send_down
from wekalike.classifiers.trees.greedy.entries import list_unusual
from wekalike.classifiers.trees.greedy.search import NO_COLUMN, NodeSplit, best_split, line_weight
from wekalike.classifiers.trees.greedy.ties import RESORTED, Ties, adopt_order
from wekalike.classifiers.trees.greedy.workspace import (
    SUM,
    WEIGHT,
    Entries,
    GrowthSettings,
    Node,
    Training,
    Workspace,
    new_workspace,
)
from wekalike.java.random import Random
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.kernels import kernel

# Why the kernel returned.
_DONE, _PAUSED, _NEEDS_NODES, _NEEDS_ROWS = range(4)
# The kernel pauses after examining about this many cells.
_CELLS_BETWEEN_PAUSES = 20_000_000
# A score's rounding error is far below this part of the node's weight, or of its squared error.
_RELATIVE_SLACK = 1e-9
_SPARE_NODES = 256


class _Growth(NamedTuple):
    """What growing notes of each node, beside `Nodes`, and the stack of nodes that wait their turn."""

    gain: Floats
    is_whole: Bools  # as in `Node`
    depth: Ints
    start: Ints  # of its rows on the stack
    stop: Ints
    waiting: Ints


class _Rows(NamedTuple):
    """The stack of rows."""

    rows: Ints
    weights: Floats


class Grown(NamedTuple):
    """A tree whose root is node 0, and the gain of each node's split."""

    nodes: Nodes
    gains: Floats


class Grower:
    """Grows one tree after another on the same data, reusing its arrays. Each thread needs its own."""

    def __init__(self, training: Training, inputs: Ints, settings: GrowthSettings, ties: Ties):
        self.training, self._inputs, self._settings, self._ties = training, inputs, settings, ties
        self._work = new_workspace(training, 0)
        self._stack = _Rows(np.empty(0, np.int32), np.empty(0))
        self._leaf = new_nodes(1, training.labels or 2)
        self._last_size = 0
        self._growth = _Growth(
            gain=np.zeros(1),
            is_whole=np.zeros(1, bool),
            depth=np.zeros(1, np.int32),
            start=np.zeros(1, np.int64),
            stop=np.zeros(1, np.int64),
            waiting=np.zeros(1, np.int32),
        )
        self._is_cancelled = False

    def cancel(self) -> None:
        """From another thread, make `grow` raise KeyboardInterrupt soon. Ctrl-C reaches the main one only."""
        self._is_cancelled = True

    def grow(self, rows: Ints, weights: Floats, random: Random) -> Grown:
        """Grow a tree on distinct ``rows``, which all have a class. ``random`` draws the attributes."""
        if len(self._work.taken) < len(rows):
            room = len(rows) + len(rows) // 50  # A later bag may have a few more rows.
            self._work = new_workspace(self.training, room)
            self._stack = _Rows(np.empty(2 * room, np.int32), np.empty(2 * room))
        self._stack.rows[: len(rows)], self._stack.weights[: len(rows)] = rows, weights
        nodes = Nodes._make(array.copy() for array in self._leaf)
        self._make_room(nodes, self._last_size)
        self._start_root(nodes, rows, weights)
        inputs, state = self._inputs.astype(np.int64), random.state_array()
        status, count, waiting = _PAUSED, 1, 1
        while status != _DONE:
            if self._is_cancelled:
                raise KeyboardInterrupt
            arrays = nodes, self._growth, self._stack, self._work
            status, count, waiting = _grow(
                self.training, self._settings, self._ties, inputs, state, *arrays, count, waiting
            )
            if status == _NEEDS_NODES:
                self._make_room(nodes, count + count // 16)
            elif status == _NEEDS_ROWS:
                resize(self._stack, len(self._stack.rows) * 3 // 2)
        resize(nodes, count)
        self._last_size = count
        return Grown(nodes, self._growth.gain[:count].copy())

    def _make_room(self, nodes: Nodes, count: int) -> None:
        """Give the arrays room for a little over ``count`` nodes, and for the children of one more."""
        room = count + _SPARE_NODES + len(self._work.places)
        resize(nodes, room)
        if len(self._growth.gain) < room:
            resize(self._growth, room)

    def _start_root(self, nodes: Nodes, rows: Ints, weights: Floats) -> None:
        training, growth = self.training, self._growth
        for array in growth:
            array[0] = 0
        growth.stop[0] = len(rows)
        if training.labels:
            nodes.values[0] = np.bincount(training.classes[rows].astype(np.intp), weights, training.labels)
            growth.is_whole[0] = weights.sum() < len(training.x_ln_x) and (weights == weights.round()).all()


@kernel(allocates=False)
def _grow(
    training: Training,
    settings: GrowthSettings,
    ties: Ties,
    inputs: Ints,
    random: Ints,
    nodes: Nodes,
    growth: _Growth,
    stack: _Rows,
    work: Workspace,
    count: int,
    waiting: int,
) -> tuple[int, int, int]:
    """Go on with a tree of ``count`` nodes, of which some are ``waiting``. Return a status and those two."""
    cells = 0
    while waiting > 0:
        if cells > _CELLS_BETWEEN_PAUSES:
            return _PAUSED, count, waiting
        if count + len(work.places) > len(nodes.test):
            return _NEEDS_NODES, count, waiting
        at = growth.waiting[waiting - 1]
        rows, weights = stack.rows[growth.start[at] : growth.stop[at]], stack.weights[growth.start[at] :]
        if nodes.test[at] == LEAF:  # Otherwise it is split already, and its rows waited for more room.
            if training.labels:
                nodes.weight[at] = total_of(nodes.values[at])
            else:
                _measure_spread(nodes, at, training.classes, rows, weights)
            split = NodeSplit(NO_COLUMN, 0.0, 0, 0, 0)
            if _may_split(nodes, at, growth.depth[at], settings, training.labels):
                cells += len(rows) * settings.attributes
                node = _load_node(training, nodes, at, growth.is_whole[at], rows, weights, work.entries)
                # The tolerance suits a class of ordinary size, so it shrinks for one of tiny numbers.
                least_gain = TOLERANCE * (1.0 if training.labels else min(1.0, nodes.values[0, VARIANCE]))
                split = best_split(training, settings, ties, node, least_gain, inputs, random, work)
            if not _is_acceptable(split, work.best.table, settings, training.labels):
                waiting -= 1
                continue
            if ties.rule == RESORTED:
                adopt_order(rows, weights, work.entries)
            nodes.test[at] = BY_LABEL if training.ranked.is_nominal[split.column] else BELOW
            nodes.threshold[at] = _take_branches(training.ranked, split, rows, work.entries, work.taken)
            _add_children(nodes, growth, at, count, split, work.best.table, work.best.shares)
            count += split.branches
        if not _divide_rows(nodes, growth, at, stack, work.taken, work.places):
            return _NEEDS_ROWS, count, waiting
        waiting -= 1
        for branch in range(nodes.branches[at] - 1, -1, -1):
            growth.waiting[waiting] = nodes.first_child[at] + branch
            waiting += 1
    return _DONE, count, waiting


@kernel(inline=True, allocates=False)
def _measure_spread(nodes: Nodes, at: int, classes: Floats, rows: Ints, weights: Floats) -> None:
    """Set a node's weight, mean and variance. Working with differences keeps a large offset harmless."""
    origin = classes[rows[0]] if len(rows) else 0.0
    weight, total, squares = 0.0, 0.0, 0.0
    for place in range(len(rows)):
        difference = classes[rows[place]] - origin
        weight += weights[place]
        total += weights[place] * difference
        squares += weights[place] * difference**2
    nodes.weight[at] = weight
    nodes.values[at, MEAN] = origin + total / weight if weight > 0 else 0.0
    nodes.values[at, VARIANCE] = max(squares - total**2 / weight, 0.0) / weight if weight > 0 else 0.0


@kernel(inline=True, allocates=False)
def _may_split(nodes: Nodes, at: int, depth: int, settings: GrowthSettings, labels: int) -> bool:
    """Tell whether a node is heavy, shallow and mixed enough to be searched."""
    weight = nodes.weight[at]
    if weight <= 0 or weight < 2 * settings.least_weight or depth == settings.depth:
        return False
    if not labels:
        variance = nodes.values[at, VARIANCE]
        return bool(variance > 0 and variance >= settings.least_variance * nodes.values[0, VARIANCE])
    heaviest = 0.0
    for label in range(labels):
        heaviest = max(heaviest, nodes.values[at, label])
    return not at_most(weight, heaviest)


@kernel(inline=True, allocates=False)
def _load_node(
    training: Training, nodes: Nodes, at: int, is_whole: bool, rows: Ints, weights: Floats, entries: Entries
) -> Node:
    """Make an entry of each of a node's rows, and add them up."""
    for value in range(len(entries.totals)):
        entries.totals[value] = nodes.values[at, value] if is_whole else 0.0
    if training.ranked.cells.is_sparse:
        for place in range(len(rows)):
            entries.place_of[rows[place]] = place
    weight = nodes.weight[at]
    if not training.labels:
        for place in range(len(rows)):
            entries.weights[place] = weights[place]
            entries.sums[place] = weights[place] * (training.classes[rows[place]] - nodes.values[at, MEAN])
            entries.totals[SUM] += entries.sums[place]
        entries.totals[WEIGHT] = weight
        return Node(rows, 2, False, 1.0, _RELATIVE_SLACK * weight * nodes.values[at, VARIANCE])
    for place in range(len(rows)):
        entries.weights[place] = weights[place]
        entries.labels[place] = np.int64(training.classes[np.uint32(rows[place])])
    if not is_whole:  # The node's own class weights carry the rounding of its ancestors' subtractions.
        for place in range(len(rows)):
            entries.totals[entries.labels[place]] += weights[place]
    width = _drop_absent_classes(entries, len(rows))
    return Node(rows, width, is_whole, weight * LN_2, _RELATIVE_SLACK * weight)


@kernel(inline=True, allocates=False)
def _drop_absent_classes(entries: Entries, count: int) -> int:
    """Renumber the entries' classes among those with some weight, and return how many these are.

    Most nodes have few of many classes. An entry of another class weighs nothing, so it may go anywhere.
    """
    width = 0
    for label in range(len(entries.totals)):
        total = entries.totals[label]
        entries.label_of[label] = width if total > 0 else 0
        entries.present[width], entries.totals[width] = label, total
        width += total > 0
    if width < len(entries.totals):
        for place in range(count):
            entries.labels[place] = entries.label_of[entries.labels[place]]
    return width


@kernel(allocates=False)
def _is_acceptable(split: NodeSplit, table: Floats, settings: GrowthSettings, labels: int) -> bool:
    """Tell whether there is a split, and two of its branches are heavy enough."""
    heavy = 0
    for branch in range(split.branches):
        heavy += line_weight(table, branch, labels == 0) >= settings.least_branch_weight
    return heavy >= 2


@kernel(inline=True, allocates=False)
def _take_branches(ranked: Ranked, split: NodeSplit, rows: Ints, entries: Entries, taken: Ints) -> float:
    """Write each row's branch into ``taken``, and return the threshold of a numeric split.

    The ranks decide, since they are quicker to reach than the cells.
    """
    column, levels, is_nominal = split.column, ranked.levels[split.column], ranked.is_nominal[split.column]
    count = list_unusual(ranked, column, rows, entries)
    usual = ranked.usual[column] if is_nominal else int(ranked.usual[column] > split.below)
    for place in range(len(rows)):
        taken[place] = usual
    place_below, place_above = -1, -1
    for at in range(count):
        rank, place = entries.keys[at] >> PLACE_BITS, entries.keys[at] & PLACE_MASK
        branch = rank if is_nominal else int(rank > split.below)
        taken[place] = MISSING if rank == levels else branch
        place_below = place if rank == split.below else place_below
        place_above = place if rank == split.above else place_above
    if is_nominal:
        return 0.0
    usual_value = ranked.cells.background[column] if ranked.cells.is_sparse else 0.0
    lower = cell(ranked.cells, rows[place_below], column) if place_below >= 0 else usual_value
    upper = cell(ranked.cells, rows[place_above], column) if place_above >= 0 else usual_value
    midpoint = (lower + upper) / 2
    return midpoint if lower < midpoint <= upper else upper


@kernel(inline=True, allocates=False)
def _add_children(
    nodes: Nodes, growth: _Growth, at: int, first: int, split: NodeSplit, table: Floats, shares: Floats
) -> None:
    nodes.column[at], nodes.first_child[at], nodes.branches[at] = split.column, first, split.branches
    growth.gain[at] = split.gain
    for branch in range(split.branches):
        child = first + branch
        nodes.test[child], nodes.column[child], nodes.threshold[child] = LEAF, 0, 0.0
        nodes.first_child[child], nodes.branches[child], nodes.share[child] = 0, 0, shares[branch]
        growth.gain[child], growth.depth[child] = 0.0, growth.depth[at] + 1
        for value in range(table.shape[1]):
            nodes.values[child, value] = table[branch, value]


@kernel(inline=True, allocates=False)
def _divide_rows(nodes: Nodes, growth: _Growth, at: int, stack: _Rows, taken: Ints, places: Ints) -> bool:
    """Replace a node's rows on the stack by its children's, the first on top. Tell whether there was room."""
    start, stop, first = growth.start[at], growth.stop[at], nodes.first_child[at]
    taken, shares = taken[: stop - start], nodes.share[first : first + nodes.branches[at]]
    count_branches(taken, shares, 0.0, places)
    total = 0
    for branch in range(len(shares) - 1, -1, -1):
        size = places[branch]
        growth.start[first + branch], growth.stop[first + branch] = start + total, start + total + size
        places[branch] = total
        total += size
    if stop + total > len(stack.rows):
        return False
    for child in range(first, first + len(shares)):
        growth.is_whole[child] = growth.is_whole[at] and total == len(taken)  # No row is divided.
    rows, weights = stack.rows[start:], stack.weights[start:]
    new_rows, new_weights = stack.rows[stop:], stack.weights[stop:]
    send_down(rows[: len(taken)], weights, taken, shares, 0.0, places, new_rows, new_weights)
    for place in range(total):
        rows[place], weights[place] = new_rows[place], new_weights[place]
    return True
