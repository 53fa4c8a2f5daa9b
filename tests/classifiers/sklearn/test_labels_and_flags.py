"""A bridged estimator gives scikit-learn's own predictions, whatever our labels' order, and has its flags."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import wekalike
from wekalike import Attribute, Instances, OptionError
from wekalike.base.scheme import from_spec
from wekalike.classifiers import from_sklearn
from wekalike.classifiers.sklearn.parameters import Parameter
from wekalike.cli import main
from wekalike.cli.classifier.flags import ClassifierFlags
from wekalike.cli.reading import ReadingFlags

from support import sample_path
from tables import as_sparse
from toolbox_support import built

X = np.random.default_rng(0).normal(size=(120, 2))
POSITIONS = (X[:, 0] + np.random.default_rng(1).normal(size=120) > 0).astype(int)


def data_with(labels):
    attributes = [Attribute("a"), Attribute("b"), Attribute("y", map(str, labels))]
    return Instances.from_numpy(np.column_stack([X, POSITIONS]), attributes, target=2)


def estimators(label):
    plain = LogisticRegression()
    yield LogisticRegression(class_weight={label: 5})
    yield make_pipeline(StandardScaler(), FixedThresholdClassifier(plain, threshold=0.2))
    yield FixedThresholdClassifier(plain, threshold=0.8, pos_label=label)
    yield FixedThresholdClassifier(plain, threshold=1.0, response_method="decision_function")
    yield TunedThresholdClassifierCV(
        plain, scoring=make_scorer(f1_score, pos_label=label), cv=2, thresholds=9
    )
    yield GridSearchCV(plain, {"class_weight": [{label: 4}, {label: 9}]}, cv=2)
    yield DummyClassifier(strategy="constant", constant=label)
    yield KNeighborsClassifier(2)  # Its votes are often tied.


@pytest.mark.parametrize("labels", [(1, 0), (10, 2), (1, -1), ("yes", "no"), (True, False)], ids=str)
def test_the_predictions_are_scikit_learns_own(labels):
    data, values = data_with(labels), np.array(labels)
    for estimator in estimators(labels[0]):
        if isinstance(estimator, DummyClassifier) and labels[0] is True:
            continue  # It refuses a truth value itself.
        model = built(from_sklearn(estimator), data)
        ours = values[model.decide(model.distributionsForInstances(data)).astype(int)]
        theirs = clone(estimator).fit(X, values[POSITIONS]).predict(X)
        np.testing.assert_array_equal(ours, theirs, err_msg=str(estimator))


def test_a_position_that_could_mean_either_label_is_refused():
    with pytest.raises(OptionError, match="'yes', 'no'"):
        built(from_sklearn(LogisticRegression(class_weight={1: 5})), data_with(["yes", "no"]))


@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
@pytest.mark.parametrize("labels", [["common", "rare"], ["common", "rare", "other"]])
def test_an_unseen_label_adds_the_average_effect(labels):
    rng = np.random.default_rng(2)
    codes = np.r_[np.zeros(60), 1 + np.arange(40) % (len(labels) - 1)]
    cells = np.column_stack([codes, rng.random(100) < np.where(codes == 0, 0.9, 0.1)])
    train = Instances.from_numpy(cells, [Attribute("kind", labels), Attribute("y", "01")], target=1)
    test = Instances("t", [Attribute("kind", ["new"]), Attribute("y", "01")], [[0, 0]], target="y")
    model = built(from_sklearn(LogisticRegression()), train)

    def log_odds(data):
        return np.diff(np.log(model.distributionsForInstances(data))).mean()

    assert log_odds(test) == pytest.approx(log_odds(train))
    assert log_odds(as_sparse(test)) == pytest.approx(log_odds(train))


@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
@pytest.mark.parametrize("labels", ["ab", "abc"])
def test_a_tree_does_not_take_an_unseen_label_for_the_commonest(labels):
    codes = np.r_[np.zeros(48), 1 + np.arange(32) % (len(labels) - 1)]
    cells = np.column_stack([codes, codes == 0])
    train = Instances.from_numpy(cells, [Attribute("kind", labels), Attribute("y", "01")], target=1)
    test = Instances(
        "t", [Attribute("kind", ["a", "new"]), Attribute("y", "01")], [[0, 0], [1, 0]], target="y"
    )
    model = built(from_sklearn(DecisionTreeClassifier()), train)
    for rows in (test, as_sparse(test)):
        assert model.distributionsForInstances(rows)[:, 1] == pytest.approx([1, 0.6])


def test_no_parameter_can_clash_with_a_flag_of_the_command():
    flags = {option.flag for each in (ClassifierFlags, ReadingFlags) for option in each.listOptions()} - {
        None
    }
    assert {"-t", "-missing", "-html"} <= flags
    parameters = [Parameter(flag[1:], None) for flag in flags if flag[1:].isidentifier()]
    assert [each.flag for each in parameters if each.flag in flags and not each.overrides_command_flag] == []


def test_the_weights_of_neighbours_are_the_estimators(capsys):
    knn = ["sklearn.neighbors.KNeighborsClassifier", "-weights", "distance"]
    assert main([*knn, "-t", str(sample_path("iris")), "-no-cv"]) == 0
    assert "weights='distance'" in capsys.readouterr().out


def test_xgboost_takes_its_own_missing_and_any_labels(capsys):
    pytest.importorskip("xgboost")
    xgboost = ["xgboost.XGBClassifier", "-n_estimators", "2", "-n_jobs", "1", "-param-missing", "-1"]
    assert main([*xgboost, "-t", str(sample_path("glass")), "-x", "2", "-missing", "none"]) == 0
    assert "missing=-1" in capsys.readouterr().out
    model = built(from_spec(xgboost), data_with([2, 1]))
    evaluation = wekalike.Evaluation(data_with([2, 1]))
    evaluation.evaluateModel(model, data_with([2, 1]))
    assert evaluation.pctCorrect() > 70
