import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from wekalike.experiment.results import significance

small = st.integers(-4, 4).map(float)


@given(st.lists(small, min_size=1, max_size=12))
def test_ranks_equal_scipys(values):
    assert significance.ranks(np.array(values)).tolist() == stats.rankdata(values).tolist()


@given(st.lists(small, max_size=10))
def test_wilcoxon_equals_a_count_of_every_choice_of_signs(values):
    gaps = np.array([value for value in values if value])
    ranks = stats.rankdata(abs(gaps))
    signs = (np.arange(2 ** len(gaps))[:, None] >> np.arange(len(gaps)) & 1) * 2 - 1
    expected = (abs(signs @ ranks) >= abs(np.sign(gaps) @ ranks)).mean()
    assert significance.wilcoxon(np.array(values)) == pytest.approx(expected)


@pytest.mark.parametrize(("count", "method"), [(25, "exact"), (400, "asymptotic")])
def test_wilcoxon_equals_scipys(count, method):
    gaps = np.random.default_rng(0).normal(0.2, 1, count)
    assert significance.wilcoxon(gaps) == pytest.approx(stats.wilcoxon(gaps, method=method).pvalue)


@given(st.lists(st.lists(small, min_size=4, max_size=4, unique_by=str) | st.just([1.0, 1, 2, 3]), min_size=2))
def test_friedman_equals_scipys(rows):
    found = significance.friedman(stats.rankdata(rows, axis=1))
    expected = stats.friedmanchisquare(*np.array(rows).T)
    assert (found.statistic, found.p) == pytest.approx((expected.statistic, expected.pvalue), abs=1e-6)


def test_friedman_finds_nothing_where_all_tie():
    assert significance.friedman(np.full((3, 2), 1.5)) == (0, 1, 1)


def test_holm_equals_statsmodels():
    p = np.array([0.04, 0.001, 0.03, 0.03, 0.6, 0.2])
    np.testing.assert_allclose(significance.holm(p), multipletests(p, method="holm")[1])


def test_the_t_test_with_no_spread_or_too_few_pairs():
    assert significance.corrected_t_test(np.zeros(5), 0.1) == 1
    assert significance.corrected_t_test(np.ones(5), 0.1) == 0
    assert np.isnan(significance.corrected_t_test(np.ones(1), 0.1))


def test_rounding_noise_is_no_difference():
    base = np.linspace(0.1, 0.9, 100)
    assert significance.corrected_t_test(significance.differences(np.nextafter(base, 1), base), 0.1) == 1
    assert significance.corrected_t_test(significance.differences(base * 2e-9, base * 1e-9), 0.1) < 0.001
