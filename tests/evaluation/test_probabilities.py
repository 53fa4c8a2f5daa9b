import json
import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import logit
from sklearn.metrics import brier_score_loss

import wekalike
from wekalike import Evaluation
from wekalike.classifiers import Logistic, NaiveBayes, ZeroR

from command_support import succeeds
from support import sample, sample_path


def cross_validated(classifier, data, **keywords):
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(classifier, data, 5, seed=1, **keywords)
    return evaluation


def outcomes(evaluation, label):
    table = evaluation.predictions()
    return table[f"p({label})"].to_numpy(), (table["actual"] == label).to_numpy(), table["weight"].to_numpy()


def weighted_diabetes():
    data = sample("diabetes")
    return data.derive(weights=np.random.default_rng(0).integers(1, 4, len(data)).astype(float))


@pytest.mark.parametrize("classifier", [NaiveBayes(), Logistic()], ids=repr)
@pytest.mark.parametrize("data", [sample("diabetes"), weighted_diabetes()], ids=["plain", "weighted"])
def test_the_brier_score_and_calibration_equal_the_peers(classifier, data):
    evaluation = cross_validated(classifier, data)
    scores, truth, weights = outcomes(evaluation, "tested_positive")
    brier = brier_score_loss(truth, scores, sample_weight=weights)
    assert [evaluation.brier_score(), evaluation.brier_score("tested_negative")] == pytest.approx([brier] * 2)
    settings = {"family": sm.families.Binomial(), "freq_weights": weights}
    slope = sm.GLM(truth, sm.add_constant(logit(scores)), **settings).fit(tol=1e-12).params[1]
    intercept = sm.GLM(truth, np.ones(len(truth)), offset=logit(scores), **settings).fit(tol=1e-12).params[0]
    assert evaluation.calibration_slope() == pytest.approx(slope, abs=1e-7)
    assert evaluation.calibration_intercept() == pytest.approx(intercept, abs=1e-7)


def test_the_brier_score_of_many_labels_is_the_sum_of_theirs():
    evaluation = cross_validated(NaiveBayes(), sample("iris"))
    assert evaluation.brier_score() == pytest.approx(sum(map(evaluation.brier_score, range(3))))
    assert math.isnan(evaluation.calibration_slope("Iris-setosa"))  # It is separated perfectly.


@pytest.mark.parametrize("data", [sample("diabetes"), weighted_diabetes()], ids=["plain", "weighted"])
def test_the_roc_interval_is_delongs(data):
    evaluation = cross_validated(wekalike.Classifier.forName("NaiveBayes", "-D"), data)
    scores, truth, weights = outcomes(evaluation, "tested_positive")
    scores, truth = (np.repeat(values, weights.astype(int)) for values in (scores, truth))
    wins = (np.sign(scores[truth, None] - scores[~truth]) + 1) / 2
    variance = sum(wins.mean(axis=axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    margin = 1.959963984540054 * math.sqrt(variance)
    assert evaluation.roc_interval() == pytest.approx((wins.mean() - margin, wins.mean() + margin))


def width(interval):
    return interval[1] - interval[0]


def test_repeating_the_runs_does_not_narrow_the_interval():
    once, often = (
        cross_validated(Logistic(), sample("diabetes"), runs=runs).roc_interval() for runs in (1, 5)
    )
    assert width(often) == pytest.approx(width(once), rel=0.05)


def test_copies_in_one_group_do_not_narrow_the_interval():
    frame = sample("diabetes").to_pandas().rename_axis("patient").reset_index()
    copied = wekalike.Instances.from_pandas(frame.loc[frame.index.repeat(4)])
    grouped = cross_validated(Logistic(), copied, group="patient").roc_interval()
    assert width(grouped) == pytest.approx(
        width(cross_validated(Logistic(), sample("diabetes")).roc_interval()), rel=0.05
    )


def test_the_lift_is_the_precision_over_the_base_rate():
    evaluation = cross_validated(Logistic(), sample("diabetes"))
    scores, truth, _ = outcomes(evaluation, "tested_positive")
    shares, lift, thresholds = evaluation.lift_curve("tested_positive")
    called = scores >= thresholds[76]
    assert (shares[76], lift[76], lift[-1]) == pytest.approx(
        (called.mean(), truth[called].mean() / truth.mean(), 1)
    )


def test_figures_that_cannot_be_had_are_nan():
    data = sample("diabetes")
    model, evaluation = ZeroR(), Evaluation(data)
    model.buildClassifier(data)
    evaluation.evaluateModel(model, data[data.class_values() == 0])
    figures = evaluation.calibration_slope(), evaluation.calibration_intercept(), *evaluation.roc_interval()
    assert np.isnan(figures).all()


def test_the_command_shows_them_on_request_and_json_always():
    line = ["NaiveBayes", "-t", str(sample_path("diabetes")), "-x", "5", "-o", "-v"]
    evaluation = cross_validated(NaiveBayes(), sample("diabetes"))
    assert "Brier" not in succeeds(line).out
    assert f"{evaluation.calibration_slope():.3f}" in succeeds([*line, "-toggle", "Probabilities"]).out
    figures = json.loads(succeeds([*line, "-json"]).out)["cross_validation"]["probabilities"]
    assert (figures["roc_lower"][1], figures["roc_upper"][1]) == evaluation.roc_interval()
