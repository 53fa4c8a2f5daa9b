"""scikit-learn, both ways."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from wekalike import CapabilityError, OptionError, TrustWarning
from wekalike.base.scheme import from_spec
from wekalike.classifiers import FilteredClassifier, Logistic, NaiveBayes, SklearnEstimator, from_sklearn
from wekalike.cli import main

from support import sample, sample_path
from tables import as_sparse
from toolbox_support import built

ESTIMATORS = [
    RandomForestClassifier(5, random_state=3, class_weight={0: 1.0, 1: 2.0, 2: 1.0}),
    KNeighborsClassifier(3, p=1),
    BaggingClassifier(DecisionTreeClassifier(max_depth=2, criterion="entropy"), 3, random_state=0),
    make_pipeline(SelectKBest(chi2, k=2), StandardScaler(), LogisticRegression(C=0.5)),
    GridSearchCV(KNeighborsClassifier(), {"n_neighbors": np.array([1, 9])}, cv=StratifiedKFold(2)),
]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_numeric_data_gives_the_estimators_own_probabilities(estimator):
    iris, bridged = sample("iris"), from_sklearn(estimator)
    x = iris.to_numpy()[:, :4]
    expected = estimator.fit(x, iris.class_values().astype(int)).predict_proba(x)
    for model in (bridged, from_spec(bridged.spec())):
        np.testing.assert_allclose(built(model, iris).distributionsForInstances(iris), expected, atol=1e-12)


def test_a_spec_and_a_trained_model_travel_to_another_process():
    model = built(from_sklearn(ESTIMATORS[2]), sample("iris"))
    script = (
        "import pickle, sys; from wekalike.base.scheme import from_spec; "
        "print(pickle.load(sys.stdin.buffer).spec() == from_spec(sys.argv[1]).spec() == sys.argv[1])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, model.spec()], input=pickle.dumps(model), capture_output=True
    )
    assert done.stdout == b"True\n", done.stderr


def test_nominal_and_missing_values_are_encoded_from_the_training_rows():
    labor = sample("labor")
    frame = labor.to_pandas().drop(columns="class")
    typical = {
        name: cells.mean() if cells.dtype == float else cells.mode()[0] for name, cells in frame[:40].items()
    }
    pairs = [name for name in frame if frame[name].dtype != float and len(frame[name].cat.categories) == 2]
    x = pd.get_dummies(pd.get_dummies(frame.fillna(typical), columns=pairs, drop_first=True), dtype=float)
    estimator = LogisticRegression(solver="newton-cholesky", tol=1e-10)
    expected = estimator.fit(x[:40], labor.class_values()[:40]).predict_proba(x[40:])
    for data in (labor, as_sparse(labor)):
        ours = built(from_sklearn(estimator), data[:40]).distributionsForInstances(data[40:])
        np.testing.assert_allclose(ours, expected, atol=1e-7)


def test_unused_labels_and_estimators_without_probabilities():
    glass = sample("glass")
    distributions = built(from_sklearn(SVC(kernel="linear")), glass).distributionsForInstances(glass)
    predicted = (
        SVC(kernel="linear")
        .fit(glass.to_numpy()[:, :-1], glass.class_values())
        .predict(glass.to_numpy()[:, :-1])
    )
    np.testing.assert_array_equal(distributions, np.eye(7)[predicted.astype(int)])


def test_weights_are_used_or_refused():
    iris = sample("iris")
    iris.weights[100:] = 0
    assert not built(from_sklearn(DecisionTreeClassifier()), iris).distributionsForInstances(iris)[:, 2].any()
    with pytest.raises(CapabilityError, match="KNeighborsClassifier cannot use row weights"):
        built(from_sklearn(KNeighborsClassifier()), iris)


def test_the_estimators_doubts_and_refusals_are_passed_on():
    with pytest.warns(TrustWarning, match="LogisticRegression: .*converge"):
        built(from_spec("sklearn.linear_model.LogisticRegression -max_iter 1"), sample("iris"))
    with pytest.raises(OptionError, match="max_depth"):
        built(from_spec("sklearn.tree.DecisionTreeClassifier -max_depth deep"), sample("iris"))
    with pytest.raises(OptionError, match="Did you mean '-max_depth'"):
        from_spec("sklearn.tree.DecisionTreeClassifier -maxdepth 2")
    with pytest.raises(OptionError, match="KMeans is not a classifier"):
        built(from_spec("sklearn.cluster.KMeans"), sample("iris"))


def test_the_command_line(tmp_path, capsys):
    tree = ["sklearn.tree.DecisionTreeClassifier", "-max_depth", "1", "-t", str(sample_path("vote"))]
    assert main(tree) == 0
    printed = capsys.readouterr().out
    assert "not a Weka classifier" in printed and "physician-fee-freeze=y <= 0.5" in printed
    # A depth that fitting would refuse shows that saving is refused first.
    assert main([tree[0], "-max_depth", "-5", *tree[3:], "-d", str(tmp_path / "model")]) == 1
    assert "cannot be saved" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
@parametrize_with_checks(
    [
        SklearnEstimator(),
        SklearnEstimator("Logistic", ridge=1.0),
        SklearnEstimator("LogisticRegressionWithSGD"),
        SklearnEstimator(NaiveBayes()),
        SklearnEstimator("OneR"),
        SklearnEstimator("ZeroR"),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def frame_of(name):
    frame = sample(name).to_pandas()
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def test_a_frame_gives_what_the_learner_gives():
    labor, (x, y) = sample("labor"), frame_of("labor")
    estimator = SklearnEstimator(NaiveBayes()).fit(x, y)
    expected = built(NaiveBayes(), labor).distributionsForInstances(labor)
    np.testing.assert_allclose(estimator.predict_proba(x), expected)
    # Plain text columns have only the labels in use, and one row may lack a whole column.
    texts = x.astype(dict.fromkeys(x.select_dtypes("category"), object))
    np.testing.assert_allclose(estimator.predict_proba(texts[:1]), expected[:1])
    assert list(estimator.classes_) == ["bad", "good"] and estimator.predict(x[:1]).tolist() == ["good"]
    assert "wage-increase-first-year" in str(estimator.model_)


def test_pipelines_and_grids():
    x, y = frame_of("credit-g")
    steps = [
        ("pick", FunctionTransformer(lambda frame: frame.iloc[:, :6])),
        ("model", SklearnEstimator("Logistic")),
    ]
    search = GridSearchCV(Pipeline(steps), {"model__ridge": [1e6, 1]}, cv=3, scoring="neg_log_loss").fit(x, y)
    assert search.best_params_ == {"model__ridge": 1}
    assert search.best_estimator_["model"].model_.ridge == 1
    assert cross_val_score(SklearnEstimator(FilteredClassifier()), x, y, cv=3).mean() > 0.7


def test_the_threshold_decides_and_a_wrong_option_is_named():
    x, y = frame_of("diabetes")
    learner = Logistic(ridge=1, threshold=0.9)
    estimator = SklearnEstimator(learner).fit(x, y)
    decided = built(learner.makeCopy(), sample("diabetes")).decide(estimator.predict_proba(x))
    assert (estimator.predict(x) == estimator.classes_[decided.astype(int)]).all() and learner.header is None
    assert (decided != estimator.predict_proba(x).argmax(axis=1)).any()
    with pytest.raises(OptionError, match="Did you mean 'ridge'"):
        SklearnEstimator("Logistic", rigde=1).fit(x, y)


@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
def test_columns_keep_the_types_that_they_had_in_fit():
    doors = ["2", "3", "4"] * 20 + ["5more"] * 3
    x, y = pd.DataFrame({"doors": doors}), np.isin(doors, ["4", "5more"])
    assert cross_val_score(SklearnEstimator("NaiveBayes"), x, y, cv=3, error_score="raise").min() > 0.85
    estimator = SklearnEstimator("Logistic", ridge=1).fit(x, y)
    expected = estimator.predict_proba(x)
    np.testing.assert_allclose(estimator.predict_proba(x[:-2]), expected[:-2])
    np.testing.assert_allclose(estimator.predict_proba(x[:3].astype(int)), expected[:3])


@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
def test_a_column_that_the_model_left_out_does_not_shift_the_others():
    x, y = frame_of("diabetes")
    named = x.assign(id=[f"P{row}" for row in range(len(x))])[["id", *x]]
    np.testing.assert_allclose(
        SklearnEstimator("Logistic").fit(named, y).predict_proba(named),
        SklearnEstimator("Logistic").fit(x, y).predict_proba(x),
    )


@pytest.mark.parametrize("key", ["classifier__ridge", "learner__classifier__ridge"])
def test_a_grid_reaches_inside_a_wrapper(key):
    x, y = frame_of("diabetes")
    estimator = SklearnEstimator("FilteredClassifier -F Standardize -W Logistic")
    assert estimator.get_params()["classifier__ridge"] == 1e-8
    search = GridSearchCV(estimator, {key: [1e6, 1]}, cv=2, scoring="neg_log_loss").fit(x, y)
    assert search.best_estimator_.model_.unwrapped().ridge == 1


def test_setting_an_attribute_takes_effect_or_is_refused():
    estimator = SklearnEstimator()
    estimator.ridge = 9
    assert estimator.ridge == clone(estimator).fit(*frame_of("iris")).model_.ridge == 9
    with pytest.raises(OptionError, match="Did you mean 'ridge'"):
        estimator.rigde = 9


@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
def test_a_column_of_numbers_is_a_feature_even_if_it_counts_the_rows():
    x, y = pd.DataFrame({"day": np.arange(200)}), np.arange(200) > 100
    assert SklearnEstimator().fit(x, y).score(x, y) > 0.95
