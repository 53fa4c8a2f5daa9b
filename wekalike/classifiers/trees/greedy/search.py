"""Choosing a node's split: the attribute with the greatest gain, among some that are drawn at random."""

from typing import NamedTuple

from wekalike.classifiers.trees.engine.measures import entropy_after, entropy_before, total_of
from wekalike.classifiers.trees.engine.ranks import PLACE_BITS, PLACE_MASK
from wekalike.classifiers.trees.greedy.cuts import (
    NO_CUT,
    best_cut,
    score_cuts,
    squared_error_gain,
    total_known,
)
from wekalike.classifiers.trees.greedy.entries import add_entry, list_entries, order_entries
from wekalike.classifiers.trees.greedy.ties import ANY_ORDER, RESORTED, Ties, list_in_wekas_order
from wekalike.classifiers.trees.greedy.workspace import (
    WEIGHT,
    Entries,
    GrowthSettings,
    Node,
    Tables,
    Training,
    Workspace,
)
from wekalike.java.random_kernels import next_int
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel

NO_COLUMN = -1


class NodeSplit(NamedTuple):
    """A test of one column. A numeric one is cut between the ranks ``below`` and ``above``."""

    column: int
    gain: float
    branches: int
    below: int
    above: int


@kernel(inline=True, allocates=False)
def line_weight(table: Floats, line: int, is_numeric: bool) -> float:
    """Return the weight of one branch of a table."""
    return float(table[line, WEIGHT]) if is_numeric else total_of(table[line])


@kernel(inline=True, allocates=False)
def best_split(
    training: Training,
    settings: GrowthSettings,
    ties: Ties,
    node: Node,
    least_gain: float,
    inputs: Ints,
    random: Ints,
    work: Workspace,
) -> NodeSplit:
    """Return the best split with more than ``least_gain``, and leave its table in ``work.best``.

    The attributes are drawn by shuffling ``inputs`` from its end, which goes on past the number in the
    settings until one gives such a split. If none does, the split's column is NO_COLUMN.
    """
    ranked, entries, tried = training.ranked, work.entries, work.tried
    best = NodeSplit(NO_COLUMN, least_gain, 0, 0, 0)
    if ties.rule == RESORTED:
        for place in range(len(node.rows)):
            entries.keys[place] = place
    for undrawn in range(len(inputs), 0, -1):
        if len(inputs) - undrawn >= settings.attributes and best.column != NO_COLUMN:
            break
        drawn = next_int(random, undrawn)
        column = inputs[drawn]
        inputs[drawn], inputs[undrawn - 1] = inputs[undrawn - 1], column

        levels, count = ranked.levels[column], len(node.rows)
        if ties.rule == ANY_ORDER:
            count = list_entries(ranked, column, node, entries)
        else:
            list_in_wekas_order(ranked, column, node.rows, ties, entries)
        if count == 0:  # Every row has the usual value.
            continue
        if ranked.is_nominal[column]:
            branches, below, above = levels, 0, 0
            missing = entries.spare_keys[: _tally_labels(entries, count, levels, node.width, tried.table)]
        else:
            if ties.rule == ANY_ORDER:
                count = order_entries(entries, count, levels, node)
            known = count
            while known > 0 and entries.keys[known - 1] >> PLACE_BITS == levels:
                known -= 1
            total_known(entries, known, count, node, ties.rule != ANY_ORDER, work.scan)
            # Spreading the missing rows never raises a score, so a cut that is behind now stays behind.
            least = best.gain * node.score_per_gain - node.slack
            score = score_cuts(entries, known, node, training.x_ln_x, least, work.scan)
            if not score >= least:
                continue
            cut = best_cut(entries, known, node, score, work.scan, tried.table)
            if cut == NO_CUT:
                continue
            branches, below, above = 2, entries.keys[cut] >> PLACE_BITS, entries.keys[cut + 1] >> PLACE_BITS
            missing = entries.keys[known:count]

        gain = _completed_gain(tried, branches, node.width, entries, missing)
        if gain > best.gain or (gain == best.gain and column < best.column and not settings.random_ties):
            best = NodeSplit(column, gain, branches, below, above)
            _keep_as_best(tried, branches, node.width, entries.present, work.best)
    return best


@kernel(inline=True, allocates=False)
def _tally_labels(entries: Entries, count: int, labels: int, width: int, table: Floats) -> int:
    """Fill a table with a line per label. Put missing values' keys in the spare keys, and count them."""
    for label in range(labels):
        for value in range(width):
            table[label, value] = 0
    missing = 0
    for at in range(count):
        label = entries.keys[at] >> PLACE_BITS
        if label == labels:
            entries.spare_keys[missing] = entries.keys[at]
            missing += 1
        else:
            add_entry(table, label, entries, entries.keys[at] & PLACE_MASK, 1.0)
    return missing


@kernel(inline=True, allocates=False)
def _completed_gain(split: Tables, branches: int, width: int, entries: Entries, missing: Ints) -> float:
    """Work out the branches' shares, spread the ``missing`` keys' rows by them, and return the gain."""
    table, shares, is_numeric = split.table[:branches, :width], split.shares[:branches], len(entries.sums) > 0
    filled = 0
    for branch in range(branches):
        shares[branch] = line_weight(table, branch, is_numeric)
        filled += shares[branch] != 0
    known_weight = total_of(shares)
    if filled < 2 or not known_weight > 0:
        return 0.0
    for branch in range(branches):
        shares[branch] /= known_weight
        if shares[branch] != 0:
            for key in missing:
                add_entry(split.table, branch, entries, key & PLACE_MASK, shares[branch])
    return squared_error_gain(table) if is_numeric else entropy_before(table) - entropy_after(table)


@kernel(inline=True, allocates=False)
def _keep_as_best(tried: Tables, branches: int, width: int, present: Ints, best: Tables) -> None:
    """Copy a split's shares and table, which from here on has a place for every class."""
    for branch in range(branches):
        best.shares[branch] = tried.shares[branch]
        for value in range(best.table.shape[1]):
            best.table[branch, value] = 0
        for value in range(width):
            best.table[branch, present[value]] = tried.table[branch, value]
