import json
import pickle

import numpy as np
import pytest

import wekalike
from wekalike import CapabilityError, TrustWarning
from wekalike.cli import main

from support import sample, sample_path

pytest.importorskip("sklearn")

from sklearn.base import clone, is_classifier, is_regressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import check_estimator

from wekalike.classifiers import REPTree, SklearnEstimator, SklearnRegressor, from_sklearn


def cpu_table():
    frame = sample("cpu").to_pandas()
    return frame.drop(columns="class"), frame["class"]


@pytest.mark.parametrize("estimator", [Ridge(), make_pipeline(StandardScaler(), SVR())])
def test_a_regressor_predicts_here_as_it_does_there(estimator):
    X, y = cpu_table()
    model = from_sklearn(estimator)
    model.buildClassifier(sample("cpu"))
    expected = clone(estimator).fit(X, y).predict(X)
    np.testing.assert_allclose(model.distributionsForInstances(sample("cpu"))[:, 0], expected)
    assert model.classifyInstance(sample("cpu")[3]) == pytest.approx(expected[3])


def test_a_regressor_gets_the_weights_and_leaves_out_rows_with_no_class():
    X, y = cpu_table()
    weights = 1.0 + np.arange(len(y)) % 3
    data = wekalike.Instances.from_pandas(X.assign(y=y.mask(y.index < 9))).derive(weights=weights)
    model = from_sklearn(Ridge())
    model.buildClassifier(data)
    np.testing.assert_allclose(model.estimator_.coef_, Ridge().fit(X[9:], y[9:], weights[9:]).coef_)


def test_a_regressor_refuses_labels_and_predicts_a_constant_class():
    with pytest.raises(CapabilityError, match="nominal"):
        from_sklearn(Ridge()).buildClassifier(sample("iris"))
    data, model = wekalike.Instances.from_pandas(cpu_table()[0].assign(y=2.5)), from_sklearn(Ridge())
    with pytest.warns(TrustWarning):
        model.buildClassifier(data)
    assert model.classifyInstance(data[0]) == 2.5


def test_a_regressor_runs_by_name(capsys):
    tree = ["sklearn.tree.DecisionTreeRegressor", "-max_depth", "2"]
    assert main([*tree, "-t", str(sample_path("cpu")), "-json", "-x", "3"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert "MMAX <=" in document["model"]["text"]
    assert document["cross_validation"]["summary"]["correlation"] > 0.7


def test_our_regressor_predicts_there_as_it_does_here():
    X, y = cpu_table()
    search = GridSearchCV(SklearnRegressor("REPTree"), {"max_depth": [0, 4]}, cv=3).fit(X, y)
    model = REPTree(max_depth=4)
    model.buildClassifier(sample("cpu"))
    restored = pickle.loads(pickle.dumps(search.best_estimator_))
    np.testing.assert_allclose(restored.predict(X), model.distributionsForInstances(X)[:, 0])


def test_the_learner_decides_between_classifier_and_regressor():
    assert is_regressor(SklearnEstimator(from_sklearn(Ridge())))
    assert is_classifier(SklearnEstimator("REPTree"))
    X, y = cpu_table()
    with pytest.raises(ValueError, match="SklearnRegressor"):
        SklearnEstimator("REPTree").fit(X, y + 0.5)


@pytest.mark.filterwarnings("ignore")
def test_the_regressor_passes_scikit_learns_checks():
    reason = "a tree counts rows when it holds some out or draws its seed"
    weights = {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")}
    check_estimator(SklearnRegressor("RandomTree"), expected_failed_checks=weights)
