"""The vectorised generator, shuffle and stratification, against the plain loops that define them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekalike.data.stratification import stratified_order
from wekalike.java.random import Random

seeds = st.integers(-(2**63), 2**63 - 1)


def shuffled_by_loop(random, count, exchanges=None):
    order = list(range(count))
    for last in range(count - 1, 0, -1)[:exchanges]:
        drawn = random.nextInt(last + 1)
        order[last], order[drawn] = order[drawn], order[last]
    return order


def stratified_by_loop(codes, folds):
    order, end = list(range(len(codes))), 0
    while end < len(order):
        wanted = codes[order[end]]
        for position in range(end, len(order)):
            if codes[order[position]] == wanted:
                order[end], order[position] = order[position], order[end]
                end += 1
    return [row for fold in range(folds) for row in order[fold::folds]]


@pytest.mark.parametrize(
    ("seed", "expected"), [(1, [5, 1, 97, 313, 446064254]), (-4, [9, 11, 148, 305, 499036343])]
)
def test_draws_are_javas(seed, expected):
    bounds = [10, 16, 150, 1000, 1500000000]
    assert list(map(Random(seed).nextInt, bounds)) == expected
    assert Random(seed).draws(np.array(bounds)).tolist() == expected


@given(seeds, st.lists(st.sampled_from([1, 2, 3, 64, 1000, 2**30, 2**30 + 1, 1500000000, 2**31 - 1])))
def test_many_draws_equal_single_ones_and_leave_the_same_state(seed, bounds):
    many, single = Random(seed), Random(seed)
    assert many.draws(np.array(bounds, dtype=int)).tolist() == [single.nextInt(bound) for bound in bounds]
    assert many.nextInt(2**30) == single.nextInt(2**30)


@given(seeds, st.integers(0, 300), st.none() | st.integers(0, 300))
def test_permutation_is_fisher_yates(seed, count, exchanges):
    fast, plain = Random(seed), Random(seed)
    assert fast.permutation(count, exchanges).tolist() == shuffled_by_loop(plain, count, exchanges)
    assert fast.nextInt(2**30) == plain.nextInt(2**30)


def test_a_shuffle_long_enough_to_meet_rejected_draws():
    fast, plain, never_rejecting = Random(5), Random(5), Random(5)
    assert fast.permutation(250_000).tolist() == shuffled_by_loop(plain, 250_000)
    never_rejecting.draws(np.full(249_999, 2))
    assert fast.nextInt(2**30) == plain.nextInt(2**30) != never_rejecting.nextInt(2**30)


@given(st.lists(st.integers(-1, 4), max_size=80), st.integers(2, 10))
def test_stratification_makes_wekas_exchanges(codes, folds):
    classes = np.array([np.nan if code < 0 else code for code in codes], dtype=float)
    assert stratified_order(classes, folds).tolist() == stratified_by_loop(codes, folds)


def test_one_row_pushed_the_whole_way_back():
    codes = [0, 1, 2, *[0] * 5000, 2, 1]
    assert stratified_order(np.array(codes, dtype=float), 3).tolist() == stratified_by_loop(codes, 3)
