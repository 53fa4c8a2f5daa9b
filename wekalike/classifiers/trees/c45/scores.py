"""The gain and gain ratio of one attribute's best test at a node.

With φ(x) = x·ln x, rows with the class weights w and the total T hold φ(T) − Σ φ(w) nats of information.
A test *saves* the information of the rows whose value is known, less that of its branches. Its gain is the
saving in bits, divided by the weight of all the node's rows. Its ratio is the gain, divided by the entropy
of the branches' weights, with the rows that lack the value as one more branch.
"""

import math
from typing import NamedTuple

import numpy as np

from wekalike.classifiers.trees.c45.problem import SplitSettings
from wekalike.classifiers.trees.engine.measures import LN_2, TOLERANCE, at_most, exceeds, total_of, x_ln_x
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel

# The gain of an attribute that offers no test with two heavy enough branches.
NO_TEST = -math.inf
# Each side of a cut needs this fraction of the mean class weight, but never more than the weight below.
_SIDE_FRACTION = 0.1
_MOST_SIDE_WEIGHT = 25.0


class Items(NamedTuple):
    """A node's rows that have a value in one column, in its order. One item may stand for many rows."""

    positions: Ints  # in the table of sorted columns
    codes: Ints  # as that table has them
    classes: Ints
    weights: Floats
    known: Floats  # the items' weight in each class
    row_count: int
    node_weight: float  # of all the node's rows


class Score(NamedTuple):
    """An attribute's best test. ``lower`` and ``upper`` are the positions beside the cut, or the label."""

    gain: float
    ratio: float
    lower: int | np.int64
    upper: int | np.int64


@kernel(allocates=False)
def _information(weights: Floats) -> float:
    information = x_ln_x(total_of(weights))
    for at in range(len(weights)):
        information -= x_ln_x(weights[at])
    return information


@kernel(allocates=False)
def _gain(saving: float, known_weight: float, node_weight: float) -> float:
    gain = saving / (node_weight * LN_2)
    return 0.0 if abs(gain * known_weight) < TOLERANCE else gain


@kernel(allocates=False)
def _ratio(gain: float, branch_terms: float, known_weight: float, node_weight: float) -> float:
    """``branch_terms`` is Σ φ(branch weight)."""
    bits = (x_ln_x(node_weight) - branch_terms - x_ln_x(node_weight - known_weight)) / LN_2
    return 0.0 if at_most(bits, 0.0) else gain / (bits / node_weight)


@kernel(allocates=False)
def score_labels(items: Items, label_count: int, settings: SplitSettings, scratch: Floats) -> Score:
    """Score a branch for each label or, with binary splits, the best single label against the rest."""
    class_count, known_weight = len(items.known), total_of(items.known)
    inside, outside = scratch[0, :class_count], scratch[1, :class_count]
    before, least = _information(items.known), settings.least_weight
    # With no least weight, even a label that no row has makes a branch that is heavy enough.
    heavy_branches = label_count if least == 0 else 0
    best = Score(0.0 if heavy_branches >= 2 else NO_TEST, 0.0, 0, 0)
    after, branch_terms, at = 0.0, 0.0, 0
    while at < len(items.positions):
        label = items.codes[at]
        for k in range(class_count):
            inside[k] = 0.0
        while at < len(items.positions) and items.codes[at] == label:
            inside[items.classes[at]] += items.weights[at]
            at += 1
        weight = total_of(inside)
        if not settings.binary_splits:
            after += _information(inside)
            branch_terms += x_ln_x(weight)
            heavy_branches += least > 0 and at_most(least, weight)
        elif at_most(least, weight) and at_most(least, known_weight - weight):
            for k in range(class_count):
                outside[k] = items.known[k] - inside[k]
            saving = before - _information(inside) - _information(outside)
            gain = _gain(saving, known_weight, items.node_weight)
            terms = x_ln_x(weight) + x_ln_x(known_weight - weight)
            ratio = _ratio(gain, terms, known_weight, items.node_weight)
            if exceeds(ratio, best.ratio):
                best = Score(gain, ratio, np.int64(label), 0)
            elif best.gain == NO_TEST:
                best = Score(0.0, 0.0, 0, 0)
    if settings.binary_splits or heavy_branches < 2:
        return best
    gain = _gain(before - after, known_weight, items.node_weight)
    return Score(gain, _ratio(gain, branch_terms, known_weight, items.node_weight), 0, 0)


@kernel(allocates=False)
def score_cuts(items: Items, declared_classes: int, settings: SplitSettings, scratch: Floats) -> Score:
    """Score the cut with the greatest gain. The gain pays for the bits that it takes to name that cut."""
    known_weight = total_of(items.known)
    least = _SIDE_FRACTION * known_weight / declared_classes
    if at_most(least, settings.least_weight):
        least = settings.least_weight
    elif exceeds(least, _MOST_SIDE_WEIGHT):
        least = _MOST_SIDE_WEIGHT
    if exceeds(2 * least, float(items.row_count)):
        return Score(NO_TEST, 0.0, 0, 0)
    saving, last_left, left_weight, cuts = _best_cut(items, least, scratch)
    gain = _gain(saving, known_weight, items.node_weight)
    if cuts and settings.penalise_cuts:
        gain -= math.log(cuts) / LN_2 / items.node_weight
    if not exceeds(gain, 0.0):
        return Score(NO_TEST, 0.0, 0, 0)
    terms = x_ln_x(left_weight) + x_ln_x(known_weight - left_weight)
    ratio = _ratio(gain, terms, known_weight, items.node_weight)
    return Score(gain, ratio, np.int64(items.positions[last_left]), np.int64(items.positions[last_left + 1]))


@kernel(allocates=False)
def _best_cut(items: Items, least: float, scratch: Floats) -> tuple[float, int, float, int]:
    """Return the best cut's saving, last item on the left and left weight, and the number of cuts.

    Items move from right to left. With l and r a class's weights on the two sides, and L and R their totals,

        saving = information of all items + Σ (φ(l) + φ(r)) − (φ(L) + φ(R)).

    Logarithms would take most of the time, so the scan keeps an upper bound on the saving, and works out
    the saving itself only where the bound could beat the best cut. The bound starts from the last exact
    value, and follows from φ(x) + d·(ln x + 1) ≤ φ(x + d) ≤ φ(x) + d·(ln x + 1) + d²/x.
    """
    positions, known, known_weight = items.positions, items.known, total_of(items.known)
    # Per class: l, φ(l) + φ(r), ln l − ln r and 1/l + 1/r at the last exact value, and what has moved since.
    left, terms, slopes, curvatures, moved = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    before = x_ln_x(known_weight)
    for k in range(len(known)):
        left[k], terms[k], slopes[k], curvatures[k], moved[k] = 0.0, x_ln_x(known[k]), math.inf, 0.0, 0.0
        before -= terms[k]
    margin = TOLERANCE * items.node_weight * LN_2  # A later cut must save this much more to take over.
    best, best_at, best_left_weight, cuts = 0.0, 0, 0.0, 0
    left_weight, total_slope, bound = 0.0, 0.0, 0.0
    for at in range(len(positions) - 1):
        k, weight = items.classes[at], items.weights[at]
        bound += weight * (slopes[k] - total_slope + curvatures[k] * (2 * moved[k] + weight))
        moved[k] += weight
        left_weight += weight
        right_weight = known_weight - left_weight
        is_cut = (positions[at + 1] >= items.codes[at]) & at_most(least, min(left_weight, right_weight))
        cuts += is_cut
        if bound < best + margin / 2 or not is_cut:  # Half the margin allows for rounding. NaN goes on.
            continue
        total_terms, total_slope = _terms_and_slope(left_weight, right_weight)
        bound = before - total_terms
        for each in range(len(known)):
            if moved[each] > 0:
                left[each] += moved[each]
                right = known[each] - left[each]
                terms[each], slopes[each] = _terms_and_slope(left[each], right)
                curvatures[each], moved[each] = 1 / left[each] + 1 / abs(right), 0.0
            bound += terms[each]
        if bound > best + margin:
            best, best_at, best_left_weight = bound, at, left_weight
    return best, best_at, best_left_weight, cuts


@kernel(allocates=False)
def _terms_and_slope(left: float, right: float) -> tuple[float, float]:
    """Return φ(left) + φ(right), and its slope as weight moves left. With an empty side, the slope is NaN."""
    if left <= 0 or right <= 0:
        return x_ln_x(left) + x_ln_x(right), math.nan
    log_left, log_right = math.log(left), math.log(right)
    return left * log_left + right * log_right, log_left - log_right
