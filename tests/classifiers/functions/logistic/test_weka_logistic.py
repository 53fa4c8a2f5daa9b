import numpy as np
import pytest

import wekalike
from wekalike import Evaluation, OptionError, TrustWarning
from wekalike.classifiers import GradientDescentLogistic, Logistic

from logistic_support import fitted, noisy, numeric, objective_of, topics
from support import GOLDEN_SETS, REFERENCE, reference, sample

pytestmark = pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")

SUMMARY = {
    "correct": "correct",
    "kappa": "kappa",
    "mae": "meanAbsoluteError",
    "rmse": "rootMeanSquaredError",
    "rae": "relativeAbsoluteError",
    "rrse": "rootRelativeSquaredError",
}


def close(expected, tolerance):
    return pytest.approx(expected, rel=tolerance, abs=tolerance)


def cross_validated(name, model):
    data = sample(name)
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(model, data, 10, seed=1, jobs=1)
    return evaluation, evaluation.predictions().sort_values("row")["predicted"].cat.codes.tolist()


def assert_coefficients(model, golden, known_gaps=()):
    linear = model.linear_model
    assert linear.columns.header.names == golden["columns"]
    expected = np.vstack([golden["coefficients"], golden["intercept"]]).T
    is_off = abs(linear.raw - np.vstack([expected, expected[0] * 0])) > 1e-3 * np.maximum(1, abs(linear.raw))
    found = [
        (linear.labels[k], golden["columns"][j]) for k, j in np.argwhere(is_off) if k in linear.scored_labels
    ]
    assert found == list(known_gaps)


@pytest.mark.parametrize("name", GOLDEN_SETS)
@pytest.mark.parametrize("method", ["auto", "quasi-newton"])
def test_ridge_one_equals_weka(name, method):
    golden, data = reference(f"weka/{name}")["logistic"]["1"], sample(name)
    model = fitted(Logistic(ridge=1, method=method), data)
    assert objective_of(model, data, 1) == close(golden["objective"], 1e-8)
    assert_coefficients(model, golden, [("tableware", "RI")] * (name == "glass"))
    assert model.concerns == ()


def test_the_one_glass_coefficient_that_differs_is_where_weka_stops_short():
    golden, data = reference("weka/glass")["logistic"]["1"], sample("glass")
    model = fitted(Logistic(ridge=1, method="newton"), data)
    assert model.gradient_norm < 1e-8
    assert objective_of(model, data, 1) < golden["objective"] - 1e-8
    assert model.linear_model.raw[5, 0] - golden["coefficients"][0][5] == pytest.approx(-0.0056, abs=1e-4)


@pytest.mark.parametrize(("name", "spec"), [*((name, "-R 1") for name in GOLDEN_SETS), ("diabetes", "")])
def test_cross_validation_equals_weka(name, spec):
    golden, model = reference(f"weka/{name}")["cv"][f"Logistic {spec}".strip()], Logistic()
    model.setOptions(spec)
    evaluation, predicted = cross_validated(name, model)
    assert predicted == golden["predicted"]
    for key, method in SUMMARY.items():
        assert getattr(evaluation, method)() == close(golden["summary"][key], 1e-4)
    assert evaluation.weightedAreaUnderROC() == close(golden["weighted"]["roc_area"], 1e-4)


@pytest.mark.parametrize("name", GOLDEN_SETS)
def test_default_ridge_is_no_worse_than_weka_and_finds_separation(name):
    golden, data = reference(f"weka/{name}"), sample(name)
    model = fitted(Logistic(), data)
    assert objective_of(model, data, 1e-8) <= golden["logistic"]["1e-8"]["objective"] * (1 + 1e-12)
    assert topics(model) == ["separation"] * golden["converged"]["separable"]
    if name in ("diabetes", "credit-g", "vote"):
        assert_coefficients(model, golden["logistic"]["1e-8"])
    if golden["converged"]["cv_logistic"]["rows_predicted_differently"] == 0:
        evaluation, predicted = cross_validated(name, Logistic())
        assert predicted == golden["cv"]["Logistic"]["predicted"]
        folds = golden["converged"]["separable_training_folds"]
        assert [concern.message.split(":")[0] for concern in evaluation.concerns] == [
            f"In {folds} of 10 folds"
        ][:folds]


@pytest.mark.parametrize("spec", ["-R 1", "-R 1 -S"])
def test_edge_cases_equal_weka(spec):
    train, test = (wekalike.read(REFERENCE / f"weka/edge/{name}.arff") for name in ("edge", "edge-test"))
    model = Logistic()
    model.setOptions(spec)
    golden = reference("weka/edge/classifiers")[f"weka.classifiers.functions.Logistic {spec}"]
    np.testing.assert_allclose(
        fitted(model, train).distributionsForInstances(test), golden["probabilities"], atol=1e-4
    )


def test_the_printed_model_and_options_are_wekas():
    model = fitted(Logistic(), sample("diabetes"))
    assert f"===\n\n{model}\n\nTime taken" in (REFERENCE / "weka/text/logistic-diabetes.txt").read_text()
    model.setOptions("-S -M 3 -C")
    assert model.spec() == "weka.classifiers.functions.Logistic -C -S -R 1.0E-8 -M 3 -num-decimal-places 4"
    with pytest.raises(OptionError, match="at least 0"):
        Logistic(ridge=-1)


def test_what_training_did_to_the_data_is_printed():
    text = str(fitted(Logistic(ridge=1), wekalike.read(REFERENCE / "weka/edge/edge.arff")))
    assert "mean or mode in: 'x', 'two', 'col'." in text
    assert "nearly a label per row: 'const', 'gone', 'once', 'one', 'nomgone' and 1 more." in text
    assert "no training rows: 'C'." in text


def test_forced_newton_passes_a_singular_hessian():
    x, y = noisy(classes=3)
    plain = fitted(Logistic(ridge=0), numeric(x, y, 3))
    data = numeric(np.column_stack([x, x[:, 0] - x[:, 1], x[:, 2]]), y, 3)
    model = fitted(Logistic(ridge=0, method="newton"), data)
    assert model.loss_history[-1] == pytest.approx(plain.loss_history[-1], rel=1e-12)
    assert model.iterations < 10 and model.concerns == ()


def test_the_limit_is_reported():
    assert topics(fitted(Logistic(max_iterations=2), sample("diabetes"))) == ["convergence"]


@pytest.mark.parametrize("model", [Logistic(), Logistic(ridge=0), GradientDescentLogistic(ridge=0)], ids=repr)
class TestSeparation:
    def test_an_attribute_that_gives_the_class_away_is_named(self, model):
        x, y = noisy()
        with pytest.warns(TrustWarning, match=r"by 'x4'\. .*Add a ridge"):
            model.buildClassifier(numeric(np.column_stack([x, y + x[:, 0] / 100]), y))
        assert np.isfinite(model.linear_model.raw).all() and model.iterations < 60

    @pytest.mark.parametrize("rows", [400, 100_000])
    def test_a_flag_that_only_one_class_has_is_named(self, model, rows):
        x, y = noisy(rows)
        flag = np.isin(np.arange(rows), np.flatnonzero(y)[:3])
        with pytest.warns(TrustWarning, match=r"by 'x4'\. "):
            model.buildClassifier(numeric(np.column_stack([x, flag]), y))

    @pytest.mark.parametrize("seed", range(5))
    def test_strong_but_overlapping_data_gets_no_warning(self, model, seed):
        rng = np.random.default_rng(seed)
        x = rng.standard_t(2, (2000, 3))
        assert fitted(model, numeric(x, x @ [8, -5, 0] + rng.logistic(size=2000) > 0)).concerns == ()
