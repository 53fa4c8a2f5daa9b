"""Summaries against numpy, in each form that cells are stored in."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from wekalike import Attribute, Instances
from wekalike.data.statistics.summary import extremes, summarize

FORMS = {"rows": np.ascontiguousarray, "columns": np.asfortranarray, "sparse": sparse.csr_array}


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=12)
@given(st.sampled_from([1, 7, 1024, 2048, 130_001]), st.booleans(), st.booleans(), st.integers(0, 99))
def test_moments_equal_numpys(form, rows, weighted, missing, seed):
    rng = np.random.default_rng(seed)
    cells = rng.standard_normal((rows, 8)) * (rng.random((rows, 8)) < [1, 1, 1, 0.5, 0.001, 0, 1, 1])
    cells[:, 1] += 1e9
    cells[:, 2] = 3.5
    cells[-1, 6] = 0  # full in all but the last row
    if missing:
        cells[1:, 1:7][rng.random((rows - 1, 6)) < 0.2] = np.nan
    weights = rng.integers(0, 3, rows) / 2 if weighted else np.ones(rows)
    weights[0] = 1
    summary = summarize(Instances.from_numpy(FORMS[form](cells), map(Attribute, "abcdefgh"), weights=weights))
    for at, column in enumerate(cells.T):
        known = ~np.isnan(column)
        values, shares = column[known] - column[0], weights[known]
        mean = np.average(values, weights=shares)
        assert (summary.known_rows[at], summary.known_weight[at]) == (known.sum(), shares.sum())
        assert summary.mean[at] == pytest.approx(column[0] + mean, rel=1e-13, abs=1e-13)
        assert summary.deviation[at] ** 2 * shares.sum() == pytest.approx(
            shares @ (values - mean) ** 2, rel=1e-8, abs=1e-12
        )
        assert summary.varies()[at] == values.any()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("factor", [1e-300, 1, 1e300])
def test_statistics_scale_with_the_column(form, factor):
    cells = np.random.default_rng(0).standard_normal((1001, 2))
    cells[::7] = np.nan
    data = Instances.from_numpy(FORMS[form](cells * factor), map(Attribute, "ab"))
    merged = summarize(data[:300]) + summarize(data[300:])
    np.testing.assert_allclose(merged.mean / factor, np.nanmean(cells, axis=0), rtol=1e-12)
    np.testing.assert_allclose(merged.deviation / factor, np.nanstd(cells, axis=0), rtol=1e-12)
    expected = np.nanmin(cells * factor, axis=0), np.nanmax(cells * factor, axis=0)
    np.testing.assert_array_equal(extremes(data.store), expected)
