"""Finding the best cut of a numeric attribute, among the sorted entries whose value is known.

A first pass gives every cut a score, which is its gain times the node's weight up to rounding. It updates
the score step by step as entries move from the right side to the left. Weka's choice between tied cuts
depends on how its own formula rounds, so a second pass applies that formula to the few best cuts.
"""

import numpy as np

from wekalike.classifiers.trees.engine.measures import entropy_after, entropy_before, total_of, x_ln_x
from wekalike.classifiers.trees.engine.ranks import PLACE_BITS, PLACE_MASK
from wekalike.classifiers.trees.greedy.entries import add_entry
from wekalike.classifiers.trees.greedy.workspace import SUM, WEIGHT, Entries, Node, Scan
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel

NO_CUT = -1
_NO_SCORE = -np.inf
# A class weight on the right is a difference. Below this share of the node, rounding would spoil the bound.
_LEAST_RIGHT_SHARE = 1e-6


@kernel(allocates=False)
def squared_error_gain(table: Floats) -> float:
    """Return the fall in the sum of squared errors, Σ SUM²/WEIGHT over the branches less that of all."""
    gain, weight, total = 0.0, 0.0, 0.0
    for branch in range(len(table)):
        if table[branch, WEIGHT] > 0:
            gain += table[branch, SUM] ** 2 / table[branch, WEIGHT]
            weight += table[branch, WEIGHT]
            total += table[branch, SUM]
    return gain - total**2 / weight if weight > 0 else 0.0


@kernel(inline=True, allocates=False)
def total_known(entries: Entries, known: int, count: int, node: Node, in_order: bool, scan: Scan) -> None:
    """Add up the first ``known`` of ``count`` keys: one by one if ``in_order``, or else by difference."""
    for value in range(node.width):
        scan.known[0, value] = 0.0 if in_order else entries.totals[value]
    first, stop, sign = (0, known, 1.0) if in_order else (known, count, -1.0)
    for at in range(first, stop):
        add_entry(scan.known, 0, entries, entries.keys[at] & PLACE_MASK, sign)


@kernel(inline=True, allocates=False)
def score_cuts(entries: Entries, known: int, node: Node, lookup: Floats, least: float, scan: Scan) -> float:
    """Score the cuts among the first ``known`` sorted keys, after `total_known`. Return the highest score.

    A cut that is sure to fall well short of the highest score, or of ``least``, may get none.
    """
    keys, totals = entries.keys[:known], scan.known[0, : node.width]
    if len(entries.sums):
        return _score_by_squared_error(keys, totals, entries, scan)
    if node.is_whole:
        return _score_whole_weights(keys, totals, entries, lookup, scan)
    return _score_any_weights(keys, totals, entries, least, node.slack, scan)


@kernel(inline=True, allocates=False)
def _score_by_squared_error(keys: Ints, known: Floats, entries: Entries, scan: Scan) -> float:
    """The score is W·(S_left − mean·W_left)² / (W_left·W_right), for the sums S and the weights W."""
    weight = known[WEIGHT]
    mean = known[SUM] / weight
    left_weight, left_sum, highest = 0.0, 0.0, _NO_SCORE
    for at in range(len(keys) - 1):
        place = keys[at] & PLACE_MASK
        left_weight += entries.weights[place]
        left_sum += entries.sums[place]
        product = left_weight * (weight - left_weight)
        score = weight * (left_sum - mean * left_weight) ** 2 / product
        is_cut = (keys[at] >> PLACE_BITS != keys[at + 1] >> PLACE_BITS) & (product > 0)
        score = score if is_cut else _NO_SCORE
        scan.scores[at] = score
        highest = max(highest, score)
    return highest


@kernel(inline=True, allocates=False)
def _score_whole_weights(keys: Ints, known: Floats, entries: Entries, lookup: Floats, scan: Scan) -> float:
    """With φ(x) = x·ln x from ``lookup``, the score is the change in Σ φ(class weight) − Σ φ(side weight)."""
    left, right = scan.left_counts, scan.right_counts
    for label in range(len(known)):
        left[label], right[label] = 0, known[label]
    # Unsigned numbers spare each look-up the test for a negative index.
    left_weight, right_weight = np.uint64(0), np.uint64(total_of(known))
    terms, highest = lookup[right_weight], _NO_SCORE
    for at in range(len(keys) - 1):
        place = keys[at] & PLACE_MASK
        label, weight = entries.labels[place], np.uint32(np.int64(entries.weights[place]))
        on_left, on_right = left[label], right[label]
        left[label], right[label] = on_left + weight, on_right - weight
        terms += (lookup[on_left + weight] - lookup[on_left]) + (lookup[on_right - weight] - lookup[on_right])
        left_weight += weight
        right_weight -= weight
        score = terms - lookup[left_weight] - lookup[right_weight]
        score = score if keys[at] >> PLACE_BITS != keys[at + 1] >> PLACE_BITS else _NO_SCORE
        scan.scores[at] = score
        highest = max(highest, score)
    return highest


@kernel(inline=True, allocates=False)
def _score_any_weights(
    keys: Ints, known: Floats, entries: Entries, least: float, slack: float, scan: Scan
) -> float:
    """As `_score_whole_weights`, with as few logarithms as may be.

    A cut between two rows of one class, each alone at its value, is never the best (Fayyad and Irani, 1992).
    Nor is one whose upper bound is too low. Moving the weight w to the left raises the score by at most
    w·ln x ≤ w·(x − 1), where x is its class's share of the left side over its share of the right, afterwards.
    """
    left, weight = scan.sides[0], total_of(known)
    for label in range(len(known)):
        left[label], scan.terms[label] = 0.0, x_ln_x(known[label])
    before = x_ln_x(weight) - total_of(scan.terms[: len(known)])
    left_weight, highest, bound, worth_scoring = 0.0, _NO_SCORE, 0.0, least - 2 * slack
    last, is_alone = len(keys) - 1, True
    for at in range(last):
        place, rank, next_rank = keys[at] & PLACE_MASK, keys[at] >> PLACE_BITS, keys[at + 1] >> PLACE_BITS
        label, moved = entries.labels[place], entries.weights[place]
        left[label] += moved
        left_weight += moved
        scan.terms[label] = np.nan  # This marks the class's term as out of date.
        scan.scores[at], right = _NO_SCORE, known[label] - left[label]
        ratio = left[label] * (weight - left_weight) / (left_weight * right)
        bound += moved * (ratio - 1) if right > _LEAST_RIGHT_SHARE * weight else np.inf
        was_alone, is_alone = is_alone, rank != next_rank
        if bound < worth_scoring or rank == next_rank:  # A bound that is NaN rules out nothing.
            continue
        next_place = keys[at + 1] & PLACE_MASK
        # The cut before a row of no weight ties with the cut after it, and the earlier one wins.
        class_changes = label != entries.labels[next_place] or entries.weights[next_place] == 0
        if not class_changes and was_alone and (at + 1 == last or keys[at + 2] >> PLACE_BITS != next_rank):
            continue
        score = before - x_ln_x(left_weight) - x_ln_x(weight - left_weight)
        for each in range(len(known)):
            if np.isnan(scan.terms[each]):
                scan.terms[each] = x_ln_x(left[each]) + x_ln_x(known[each] - left[each])
            score += scan.terms[each]
        scan.scores[at], highest = score, max(highest, score)
        bound = score  # The bounds of the next cuts start from this exact score.
        worth_scoring = max(worth_scoring, highest - 2 * slack)
    return highest


@kernel(inline=True, allocates=False)
def best_cut(entries: Entries, known: int, node: Node, highest: float, scan: Scan, table: Floats) -> int:
    """Of the cuts whose score is near the ``highest``, take the first with the greatest gain.

    Write its two sides into ``table``, and return the position of the last key on its left.
    """
    sides, least_score = scan.sides[:, : node.width], highest - node.slack
    for value in range(node.width):
        sides[0, value], sides[1, value] = 0.0, scan.known[0, value]
    contenders, last = 0, NO_CUT
    for at in range(known - 1):
        contenders += scan.scores[at] >= least_score
        last = max(last, at if scan.scores[at] >= least_score else NO_CUT)
    is_tie = contenders > 1 and len(entries.sums) == 0
    before = entropy_before(sides) if is_tie else 0.0
    best, best_gain = NO_CUT, -np.inf
    for at in range(last + 1):
        place = entries.keys[at] & PLACE_MASK
        add_entry(scan.sides, 0, entries, place, 1.0)
        add_entry(scan.sides, 1, entries, place, -1.0)
        if not scan.scores[at] >= least_score:
            continue
        gain = before - entropy_after(sides) if is_tie else scan.scores[at]
        if gain > best_gain:
            best, best_gain = at, gain
            for value in range(node.width):
                table[0, value], table[1, value] = sides[0, value], sides[1, value]
    return best
