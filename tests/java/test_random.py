"""The generator, shuffle and stratification, against the plain loops that define them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekalike import DataError
from wekalike.data.sampling.stratification import stratified_order
from wekalike.java import random_kernels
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


# Printed by java.util.Random, for the calls in the test below.
JAVA = {
    1: [
        -1155869325,
        1853403699951111791,
        0.4074398012118764,
        0.03623533248901367,
        False,
        0.962388812330478,
        1.2766222952208903,
        -0.23813169405565285,
        -8225913900319941199,
    ],
    -4: [
        1154715078,
        -5375487732958403828,
        0.34912921834561084,
        0.32798027992248535,
        False,
        -1.2723069635943014,
        0.5091815784297178,
        -0.6779727812311179,
        786544884502812996,
    ],
    9223372036854775807: [
        1155099827,
        8108487875070533655,
        0.5480346480322552,
        0.6007954478263855,
        False,
        -0.13641088142190558,
        -0.6006577502483954,
        -0.19924474710188844,
        -5716699375945509478,
    ],
}


@pytest.mark.parametrize("seed", JAVA)
def test_every_kind_of_draw_is_javas(seed):
    random, expected = Random(seed), JAVA[seed]
    for _ in range(2):  # The second round starts with a spare Gaussian, which setSeed must drop.
        exact = [random.nextInt, random.nextLong, random.nextDouble, random.nextFloat, random.nextBoolean]
        assert [draw() for draw in exact] == expected[:5]
        assert [random.nextGaussian() for _ in range(3)] == pytest.approx(expected[5:8], rel=1e-15)
        assert random.nextLong() == expected[8]
        random.setSeed(seed)


@pytest.mark.parametrize("bound", [0, -1, 2**31])
def test_a_bound_that_java_refuses_is_refused(bound):
    with pytest.raises(ValueError, match="bound"):
        Random().nextInt(bound)


@pytest.mark.parametrize("seed", [*JAVA, -(2**63)])
def test_the_kernels_draw_the_same(seed):
    random, state = Random(seed), random_kernels.new_state(seed)
    for bound in [1, 7, 64, 2**30 + 1, 2**31 - 1] * 20:
        assert random_kernels.next_int(state, bound) == random.nextInt(bound)
        assert random_kernels.next_int32(state) == random.nextInt()
        assert random_kernels.next_long(state) == random.nextLong()
        assert random_kernels.next_double(state) == random.nextDouble()
    order = np.arange(50)
    random_kernels.shuffle(state, order)
    assert order.tolist() == random.permutation(50).tolist()
    assert state == random.state_array()


def test_compiled_swaps_give_the_same_order(monkeypatch):
    for limit in ("_ROWS_WORTH_NUMBA", "_ROWS_WORTH_A_KERNEL", "_SWAPS_AT_ONCE"):
        monkeypatch.setattr(f"wekalike.java.random.{limit}", 10)
    monkeypatch.setattr("wekalike.data.sampling.stratification._ROWS_AT_ONCE", 7)
    assert Random(3).permutation(99).tolist() == shuffled_by_loop(Random(3), 99)


@given(seeds, st.integers(0, 50))
def test_many_doubles_equal_single_ones(seed, count):
    many, single = Random(seed), Random(seed)
    assert many.doubles(count).tolist() == [single.nextDouble() for _ in range(count)]
    assert many.nextInt() == single.nextInt()


@pytest.mark.parametrize("count", [2**31, 2**63 - 2])
def test_a_shuffle_past_javas_largest_bound_is_refused(count):
    with pytest.raises(DataError, match="can be shuffled"):
        Random(1).permutation(count)
