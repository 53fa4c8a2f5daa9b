"""A column's unit, offset or one wild value must not flatten or break a model."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import sparse

from wekalike import Attribute, Instances
from wekalike.base.scheme import from_spec
from wekalike.runtime.errors import CapabilityError
from wekalike.runtime.trust import TrustWarning

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::wekalike.TrustWarning")

LEARNERS = [
    "GradientDescentLogistic",
    "Logistic",
    "Logistic -method quasi-newton",
    "LogisticRegressionWithSGD",
    "NaiveBayes",
    "NaiveBayes -K",
    "NaiveBayes -D",
    "OneR",
    "FilteredClassifier -F Discretize -W NaiveBayes",
    'FilteredClassifier -F "Discretize -F" -W NaiveBayes',
    "FilteredClassifier -F Normalize -W Logistic",
    "FilteredClassifier -F Standardize -W Logistic",
]


def table(change=lambda column: column, rows=200, form=np.asarray):
    """Return rows whose class follows two columns, after a change to the first and stronger one."""
    rng = np.random.default_rng(0)
    cells = np.round(rng.standard_normal((rows, 2)) * 2**10) / 2**10  # An offset rounds none of these.
    classes = cells @ [2, 1] + rng.logistic(size=rows) > 0
    cells[5::17, 0] = np.nan
    cells[:, 0] = change(cells[:, 0])
    attributes = [Attribute("x"), Attribute("z"), Attribute("class", ["no", "yes"])]
    data = Instances.from_numpy(form(np.column_stack([cells, classes])), attributes)
    data.setClassIndex(2)
    return data


def probabilities(spec, data):
    model = from_spec(spec)
    model.buildClassifier(data)
    batch = model.distributionsForInstances(data)
    np.testing.assert_allclose(model.distributionForInstance(data[1]), batch[1], atol=1e-9)
    return batch


def accuracy(spec, data):
    return np.mean(probabilities(spec, data).argmax(axis=1) == data.class_values())


@pytest.mark.parametrize("spec", LEARNERS)
@settings(max_examples=4)
@given(exponent=st.integers(-996, 996), form=st.sampled_from([np.asarray, sparse.csr_array]))
@example(exponent=-996, form=np.asarray)
@example(exponent=996, form=np.asarray)
def test_rescaling_a_column_leaves_predictions_alone(spec, exponent, form):
    # Powers of two, from 1e-300 to 1e300, move no value to the other side of a cut.
    scaled = table(lambda column: np.ldexp(column, exponent), form=form)
    np.testing.assert_allclose(probabilities(spec, scaled), probabilities(spec, table()), atol=1e-6)


@pytest.mark.parametrize("factor", [1e-300, 1e300])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_rescaling_leaves_a_fit_to_tall_data_alone(factor, form):
    plain, scaled = table(rows=120_000), table(lambda column: column * factor, 120_000, form)
    np.testing.assert_allclose(probabilities("Logistic", scaled), probabilities("Logistic", plain), atol=1e-6)


@pytest.mark.parametrize("spec", LEARNERS)
def test_a_huge_offset_costs_no_accuracy(spec):
    assert accuracy(spec, table(lambda column: column + 1e12)) >= accuracy(spec, table()) - 0.01


@pytest.mark.parametrize("spec", LEARNERS)
@pytest.mark.parametrize("outlier", [1e20, -1e300])
def test_one_huge_outlier_leaves_the_other_columns_their_say(spec, outlier):
    without_column = accuracy(spec, table(np.zeros_like))
    assert accuracy(spec, table(lambda column: np.append(outlier, column[1:]))) >= without_column - 0.02


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_naive_bayes_treats_wild_values_as_missing_and_says_so(form):
    data = table(lambda column: np.append([1e300, -999_999], column[2:]), form=form)
    with pytest.warns(TrustWarning, match="NaiveBayes treats the value .* of 'x'"):
        found = probabilities("NaiveBayes", data)
    blanked = table(lambda column: np.append([np.nan, np.nan], column[2:]))
    np.testing.assert_allclose(found, probabilities("NaiveBayes", blanked))
    assert data[0].value(0) == 1e300


def test_a_column_too_wide_to_fit_unscaled_is_refused():
    with pytest.raises(CapabilityError, match="'x' varies by more than 1e150"):
        probabilities("Logistic -S", table(lambda column: column * 1e300))
