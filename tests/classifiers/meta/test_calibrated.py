import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.isotonic import IsotonicRegression

import wekalike
from wekalike import Evaluation, OptionError
from wekalike.classifiers import CalibratedClassifier, NaiveBayes
from wekalike.classifiers.meta.calibrated import IsotonicMap, cheapest_threshold
from wekalike.evaluation.folds import with_fold_keys

from support import REFERENCE, sample

COSTS = "[good: 0 1; bad: 5 0]"


def cross_validated(classifier, name, costs=None):
    data = sample(name)
    evaluation = Evaluation(data, costs)
    evaluation.crossValidateModel(classifier, data, 5, seed=1)
    return evaluation


@pytest.mark.parametrize("inner", ["NaiveBayes", "J48 -U"])
def test_overconfident_probabilities_are_mended(inner):
    before = cross_validated(wekalike.Classifier.forName(*inner.split(maxsplit=1)), "credit-g")
    after = cross_validated(CalibratedClassifier(classifier=inner), "credit-g")
    assert before.calibration_slope() < 0.6 and 0.75 < after.calibration_slope() < 1.25
    assert after.brier_score() < before.brier_score()


def test_pure_leaves_do_not_flatten_the_map():
    assert cross_validated(CalibratedClassifier(classifier="J48"), "credit-g").brier_score() < 0.2


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_many_labels_are_calibrated_each_against_the_rest(method):
    after = cross_validated(CalibratedClassifier(method=method), "glass")
    assert after.brier_score() < 0.85 * cross_validated(NaiveBayes(), "glass").brier_score()


def test_the_chosen_threshold_costs_less_on_held_out_rows():
    chosen = cross_validated(CalibratedClassifier(cost_matrix=COSTS), "credit-g", COSTS)
    assert chosen.totalCost() < 0.75 * cross_validated(NaiveBayes(), "credit-g", COSTS).totalCost()


def test_a_threshold_of_ones_own_overrules_it_also_after_training(tmp_path):
    data, model = sample("credit-g"), CalibratedClassifier(cost_matrix=COSTS)
    model.buildClassifier(data)
    for_bad = model.threshold_in_use()
    assert f"Predicts 'bad' when its probability is above {for_bad:.4g}" in str(model)
    model.positive = "good"
    assert model.threshold_in_use() == 1 - for_bad
    model.threshold = 0.9
    wekalike.save(model, tmp_path / "m")
    loaded = wekalike.load(tmp_path / "m")
    distributions = loaded.distributionsForInstances(data)
    assert (loaded.decide(distributions) == (distributions[:, 0] <= 0.9)).all()


def test_the_inner_folds_keep_groups_together():
    """Each patient's rows are alike and the class is noise, so only a leak could make the model sure."""
    data = with_fold_keys(wekalike.read(REFERENCE / "faults" / "patients.csv"), group="patient")
    model = CalibratedClassifier(classifier="IBk")
    model.buildClassifier(data)
    assert model.distributionsForInstances(data).max() < 0.8


def test_a_threshold_needs_two_labels():
    with pytest.raises(OptionError, match="a threshold needs two labels"):
        CalibratedClassifier(threshold=0.3).buildClassifier(sample("iris"))


rows = st.lists(st.tuples(st.integers(1, 9), st.booleans(), st.integers(1, 3)), min_size=1, max_size=30)


@given(rows, st.integers(1, 9), st.integers(1, 9))
def test_no_other_threshold_costs_less(rows, false_alarm, miss):
    tenths, is_positive, weights = map(np.array, zip(*rows, strict=True))
    scores, costs = tenths / 10, np.array([[0.0, false_alarm], [miss, 0]])

    def cost(threshold):
        return weights @ costs[is_positive.astype(int), (scores > threshold).astype(int)]

    chosen = cheapest_threshold(scores, is_positive, weights.astype(float), costs)
    assert cost(chosen) == min(map(cost, np.arange(0.05, 1, 0.1)))


@given(rows)
def test_the_isotonic_map_is_scikit_learns(rows):
    tenths, is_positive, weights = map(np.array, zip(*rows, strict=True))
    ours = IsotonicMap.fit(tenths / 10, is_positive, weights.astype(float))
    theirs = IsotonicRegression(out_of_bounds="clip").fit(tenths / 10, is_positive, weights)
    grid = np.linspace(0, 1, 23)
    assert ours.apply(grid) == pytest.approx(theirs.predict(grid))
