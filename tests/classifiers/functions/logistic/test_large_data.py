"""Large data takes other paths: views, sparse indicators, folded scaling, samples and threads."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from benchmarks import generate
from wekalike import Attribute, Filter, Instances
from wekalike.classifiers import GradientDescentLogistic, Logistic, LogisticRegressionWithSGD
from wekalike.data.storage import Dense
from wekalike.filters import Standardize
from wekalike.optim import Descent, LineSearch, SmallDecrease
from wekalike.runtime.parallel import threads

from logistic_support import design, fitted, noisy, numeric, objective_of, optimum
from tables import as_sparse

SHAPES = {
    "tall": {"rows": 40_000, "numeric": 12},
    "classes": {"rows": 30_000, "numeric": 8, "classes": 5},
    "labels": {"rows": 6_000, "numeric": 2, "labels": (2, 5, 300), "classes": 3},
    "rare": {"rows": 40_000, "numeric": 8, "positives": 0.002},
    "awkward": {
        "rows": 40_000,
        "numeric": 6,
        "labels": (3, 9),
        "missing": 0.3,
        "weighted": True,
        "sort": True,
    },
    "collinear": {"rows": 40_000, "numeric": 10, "correlation": 0.9999},
    "wide": {"rows": 200, "numeric": 1500},
    "small": {"rows": 600, "numeric": 50, "labels": (4,), "classes": 9, "weighted": True, "missing": 0.1},
    "small and collinear": {"rows": 900, "numeric": 70, "classes": 6, "correlation": 0.9999},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_defaults_reach_the_optimum(shape):
    data = generate.table(**SHAPES[shape])
    model = fitted(GradientDescentLogistic(), data)
    assert objective_of(model, data, 0.1) == pytest.approx(optimum(*design(data), 0.1), rel=1e-6)
    assert model.concerns == ()


@pytest.mark.parametrize(
    "model",
    [
        GradientDescentLogistic(delta=1e-16),
        GradientDescentLogistic(l1=3, delta=1e-16),
        Logistic(ridge=1, method="newton"),
        LogisticRegressionWithSGD(mini_batch_fraction=0.5),
    ],
    ids=repr,
)
def test_sparse_data_gives_the_model_of_dense_data(model):
    words = generate.words(1500, 300, 12, classes=3)
    cells = words.to_numpy().copy()
    cells[:, 0] += 1.7e12
    cells[::9, 1] = np.nan
    cells[:, 2] = np.arange(1500) % 4
    attributes = list(words.header.attributes)
    attributes[2] = Attribute("kind", "abcd")
    dense = Instances.from_numpy(cells, attributes, target="class")
    expected = fitted(model, dense).distributionsForInstances(dense)
    fitted(model, as_sparse(dense))
    np.testing.assert_allclose(model.distributionsForInstances(as_sparse(dense)), expected, atol=1e-6)
    np.testing.assert_allclose(model.distributionForInstance(as_sparse(dense)[9]), expected[9], atol=1e-6)


def test_centred_sparse_data_trains_as_its_dense_form_does():
    data, step = generate.words(2000, 200, 10), Standardize()
    step.setInputFormat(data)
    centred = Filter.useFilter(data, step)
    dense = centred.derive(store=Dense(centred.to_numpy()))
    chances = [
        fitted(Logistic(ridge=1, method="newton"), form).distributionsForInstances(form)
        for form in (centred, dense)
    ]
    np.testing.assert_allclose(*chances, atol=1e-8)


def peak_bytes(data):
    tracemalloc.start()
    fitted(GradientDescentLogistic(), data).distributionsForInstances(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_sparse_and_many_labelled_data_is_never_expanded():
    words = generate.words(20_000, 20_000, 20)
    codes = np.random.default_rng(0).integers(0, 100_000, 20_000)
    attributes = [Attribute("id", map(str, range(100_000))), Attribute("y", "01")]
    labelled = Instances.from_numpy(np.column_stack([codes, codes % 2]), attributes, target="y")
    assert max(map(peak_bytes, (words, labelled))) < 150e6


def test_complete_dense_data_is_not_copied():
    data = generate.table(200_000, 50)
    with threads.limited(2):
        assert peak_bytes(data) < 0.5 * data.store.nbytes


def test_complete_sparse_data_is_not_copied():
    data = generate.words(100_000, 2000, 40)
    with threads.limited(2):
        tracemalloc.start()
        fitted(GradientDescentLogistic(), data)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 0.5 * data.store.nbytes


@pytest.mark.parametrize("method", ["quasi-newton", "newton"])
@pytest.mark.parametrize("class_at", [0, 150, 300])
def test_sparse_columns_that_the_model_ignores_change_nothing(method, class_at):
    words = generate.words(1500, 300, 12, classes=3)
    cells = words.to_numpy().copy()
    cells[:, 5:60:3] = 0  # RemoveUseless drops these.
    order = np.insert(np.arange(300), class_at, 300)
    dense = Instances.from_numpy(cells[:, order], np.array(words.header.attributes)[order], target="class")
    expected = fitted(Logistic(ridge=1, method="newton"), dense).distributionsForInstances(dense)
    to_the_end = Descent(LineSearch(method), SmallDecrease(1e-15))
    model = fitted(Logistic(ridge=1, solver=to_the_end), as_sparse(dense))
    np.testing.assert_allclose(model.distributionsForInstances(dense), expected, atol=1e-6)


def test_a_column_that_the_sample_misses_is_still_fitted():
    x, y = noisy(80_000)
    rare = sparse.random_array((80_000, 3), density=5e-5, rng=0).toarray() > 0
    data = numeric(np.column_stack([x, rare]), y)
    model = fitted(GradientDescentLogistic(), data)
    exact = fitted(GradientDescentLogistic(delta=0), data)
    np.testing.assert_allclose(
        model.distributionsForInstances(data), exact.distributionsForInstances(data), atol=1e-3
    )


def test_the_number_of_threads_changes_no_bit():
    data, weights = generate.table(60_000, 20, (4, 30)), []
    for count in (1, 3):
        with threads.limited(count):
            weights.append(fitted(GradientDescentLogistic(), data).linear_model.weights.tolist())
    assert weights[0] == weights[1]
