"""Numbers written as Weka writes them."""

from hypothesis import given
from hypothesis import strategies as st

from wekalike.java.numbers import each_trimmed, trimmed

HALVES = st.builds(lambda odd, power: (2 * odd + 1) / 2**power, st.integers(-999, 999), st.integers(1, 9))


@given(st.lists(st.floats() | HALVES), st.integers(0, 8))
def test_a_list_is_written_as_each_number_is(values, places):
    assert each_trimmed(values, places) == [trimmed(value, places) for value in values]


def test_exact_halves_round_away_from_zero():
    assert each_trimmed([0.125, -0.125, 0.375, 2.5, 100.0], 2) == ["0.13", "-0.13", "0.38", "2.5", "100"]
