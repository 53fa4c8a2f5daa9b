import threading
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wekalike
from wekalike import Attribute, Capabilities, CapabilityError, Instances, Option, OptionError, TrustWarning
from wekalike.classifiers import (
    AdaBoostM1,
    Bagging,
    ClassificationViaRegression,
    DecisionStump,
    MultiClassClassifier,
    SklearnEstimator,
    Stacking,
    Vote,
    ZeroR,
)
from wekalike.classifiers.trees.stump import columns
from wekalike.data.storage import Sparse
from wekalike.runtime import progress, trust
from wekalike.runtime.parallel import threads

from forest_support import built, generated
from support import sample


def table(cells, labels=None, weights=None):
    cells = np.array(cells, dtype=float)
    attributes = [*(Attribute(f"x{at}") for at in range(cells.shape[1] - 1)), Attribute("y", labels)]
    return Instances.from_numpy(cells, attributes, target="y", weights=weights)


class Constant(wekalike.Classifier):
    capabilities = Capabilities(classes=["numeric"])
    value = Option(0.0, "-V", "What it predicts.")

    def buildClassifier(self, data):
        pass

    def distributionsForInstances(self, data):
        return np.full((len(data), 1), self.value)


class Binary(ZeroR):
    capabilities = Capabilities(maximum_labels=2, weights=False)
    seed = Option(1, "-S", "The seed.", minimum=0)
    threads_seen = set()  # noqa: RUF012

    def buildClassifier(self, data):
        self.threads_seen.add(threading.get_ident())
        time.sleep(0.002)
        trust.warn("doubt", f"I saw {data.class_values().sum()}.")
        super().buildClassifier(data)


def entropy_of_branches(branches, classes, weights):
    counts = np.zeros((3, 3))
    np.add.at(counts, (branches, classes.astype(int)), weights)
    shares = np.divide(counts, counts.sum(axis=1, keepdims=True), out=np.ones((3, 3)), where=counts > 0)
    return -(counts * np.log2(shares)).sum() / counts.sum()


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.booleans())
def test_a_stump_has_the_least_entropy_of_all_cuts(seed, is_sparse):
    rng = np.random.default_rng(seed)
    cells = rng.standard_normal((60, 3)).round(1) * (rng.random((60, 3)) < 0.7)
    classes, weights = (
        np.digitize(cells[:, 1] + rng.standard_normal(60), [-0.5, 0.5]),
        rng.exponential(size=60),
    )
    cells[rng.random(cells.shape) < 0.1] = np.nan
    data = table(np.column_stack([cells, classes]), "abc", weights)

    def score(column, threshold):
        branches = np.where(np.isnan(cells[:, column]), 2, cells[:, column] > threshold)
        return entropy_of_branches(branches, classes, weights)

    trees = built("DecisionStump", data.derive(store=Sparse(data.store.csr())) if is_sparse else data).trees
    cuts = [(at, value) for at in range(3) for value in np.unique(cells[~np.isnan(cells[:, at]), at])[:-1]]
    assert score(trees.column[0], trees.threshold[0]) == pytest.approx(min(score(*cut) for cut in cuts))


def test_a_stump_on_constant_inputs_predicts_the_mean():
    data = table([[1, 2], [1, 4], [1, 9]])
    assert built("DecisionStump", data).distributionsForInstances(data).ravel().tolist() == [5, 5, 5]


def test_a_stump_finds_its_cut_in_a_class_far_from_zero():
    data = table([[at, 1.7e12 + (at > 6)] for at in range(10)])
    assert built("DecisionStump", data).trees.threshold[0] == 6.5


def test_boosted_stumps_sort_once(monkeypatch):
    sorts, sort = [], columns._sort
    monkeypatch.setattr(columns, "_sort", lambda data: sorts.append(1) or sort(data))
    assert len(built("AdaBoostM1", sample("diabetes")).children()) == 10
    assert len(sorts) == 1


def test_boosting_says_when_its_member_is_too_weak():
    with pytest.warns(TrustWarning, match="stopped after one member"):
        AdaBoostM1().buildClassifier(sample("glass"))


@pytest.mark.parametrize(
    "spec",
    [
        "Bagging -O -print",
        "Stacking -X 3 -B REPTree -B DecisionStump -M Logistic",
        "MultiClassClassifier -M 3 -P",
        "CVParameterSelection -X 3 -grid min_weight=1,5 -W RandomTree",
    ],
)
def test_the_number_of_cores_changes_nothing(spec):
    data, results = generated("gaps weights"), []
    for count in (1, 3):
        with threads.limited(count):
            model = built(spec, data)
            results.append((str(model), model.distributionsForInstances(data).tolist()))
    assert results[0] == results[1]


def test_a_plug_in_trains_in_one_thread_with_seeds_that_it_takes_and_warns_once():
    model = Bagging(classifier=Binary())
    Binary.threads_seen.clear()
    with threads.limited(4), trust.collecting() as concerns:
        model.buildClassifier(sample("diabetes"))
    assert Binary.threads_seen == {threading.get_ident()}
    assert len({member.seed for member in model.children()}) == 10
    assert [concern.topic for concern in concerns] == ["doubt"]


def test_a_learner_for_two_classes_gets_many():
    with trust.collecting():
        model = MultiClassClassifier(classifier=Binary(), method=3)
        model.buildClassifier(generated("weights"))
    assert [member.header.class_attribute.labels for member in model.children()] == [
        ("x", "y"),
        ("x", "z"),
        ("y", "z"),
    ]


def test_a_pair_of_labels_without_rows_is_skipped():
    data = table([[at, at % 2] for at in range(8)], "abcd")
    for coupling in ("", "-P"):
        model = built(f"MultiClassClassifier -M 3 {coupling} -W DecisionStump", data)
        assert "Classifier 6 Skipped (no training examples)" in str(model)
        assert model.distributionsForInstances(data).argmax(axis=1).max() == 1


def test_scikit_learns_members_get_their_own_seeds():
    data = sample("iris")
    model = built("Bagging -I 3 -W sklearn.tree.ExtraTreeClassifier", data)
    assert len({member.random_state for member in model.children()}) == 3
    assert (model.decide(model.distributionsForInstances(data)) == data.class_values()).mean() > 0.9


def test_an_ensemble_works_in_scikit_learn():
    from sklearn.datasets import load_iris
    from sklearn.model_selection import cross_val_score

    assert cross_val_score(SklearnEstimator(AdaBoostM1()), *load_iris(return_X_y=True), cv=3).mean() > 0.9


@pytest.mark.parametrize(("values", "median"), [([1, 9, 2], 2), ([1, 9, 2, 4], 3)])
def test_the_median_is_the_true_one(values, median):
    model, data = Vote(classifiers=[Constant(value=value) for value in values], rule="med"), sample("cpu")
    model.buildClassifier(data)
    assert model.classifyInstance(data[0]) == median


def test_stacking_says_that_its_default_ignores_the_members():
    with pytest.warns(TrustWarning, match="-M Logistic"):
        Stacking(classifiers=[DecisionStump()]).buildClassifier(sample("iris"))


def test_stacking_keeps_a_group_out_of_the_inner_fold_that_tests_it():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 5)
    cells = np.column_stack([groups, rng.random(40)[groups], rng.integers(0, 2, 40)[groups]])
    evaluation = wekalike.Evaluation(data := table(cells, "ab"))
    model = Stacking(classifiers=["RandomTree"], meta_classifier="DecisionStump", folds=4)
    with trust.collecting():
        evaluation.evaluate_split(model, data, group="x0")
    top = evaluation.models[0].children()[-1].trees
    assert top.values[1:3].min() > 0  # A member that had seen each group would have split the classes purely.


def test_training_shows_one_bar_and_stops_at_ctrl_c():
    titles, data = [], sample("diabetes")

    class Interrupting:
        def __init__(self, title, total):
            titles.append((title, total))

        def __enter__(self):
            def advance(amount):
                raise KeyboardInterrupt

            return advance

        def __exit__(self, *error):
            return False

    for model in (Bagging(iterations=500), AdaBoostM1(iterations=500)):
        with progress.showing(Interrupting), pytest.raises(KeyboardInterrupt):
            model.buildClassifier(data)
        assert model.header is None
    assert titles == [("Bagging", 500), ("Boosting", 500)]


@pytest.mark.parametrize(
    ("make", "name", "message"),
    [
        (lambda: Vote(rule="MED"), "iris", "one of AVG, PROD"),
        (lambda: Vote(rule="MAJ"), "cpu", "one of AVG, MIN"),
        (lambda: Vote(classifiers=[]), "iris", "one or more"),
        (lambda: Bagging(bag_size_percent=1), "weather.numeric", "would be empty"),
        (lambda: Bagging(classifier="OneR", copies_as_weights=True), "iris", "cannot use row weights"),
        (lambda: MultiClassClassifier(method=2), "soybean", "Choose -M 0"),
        (lambda: ClassificationViaRegression(classifier="NaiveBayes"), "iris", "predicts numbers"),
        (AdaBoostM1, "cpu", "nominal class"),
    ],
)
def test_a_refusal_names_the_remedy(make, name, message):
    with pytest.raises((CapabilityError, OptionError), match=message):
        make().buildClassifier(sample(name))
