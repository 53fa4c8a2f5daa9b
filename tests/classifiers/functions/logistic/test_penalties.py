import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

from wekalike import Evaluation, OptionError
from wekalike.classifiers import GradientDescentLogistic, Logistic
from wekalike.evaluation.folds import with_fold_keys
from wekalike.optim import DecayingStep, Solution

from logistic_support import design, fitted, noisy, numeric, objective_of, second_class
from support import reference, sample
from tables import tables

RECIPES = reference("logistic")


@pytest.mark.parametrize("learner", [GradientDescentLogistic, Logistic])
@pytest.mark.parametrize("case", RECIPES["l1_and_elastic_net"]["cases"])
def test_l1_and_elastic_net_equal_scikit_learn(case, learner):
    data = sample(case["data"])
    strength = case["lambda"] * len(data)
    model = fitted(learner(l1=strength * case["l1_ratio"], ridge=strength * (1 - case["l1_ratio"]) / 2), data)
    weights, expected = np.zeros(data.numAttributes()), np.array([*case["weights"], case["intercept"]])
    weights[[*model.linear_model.columns.source, -1]] = second_class(model)
    np.testing.assert_allclose(weights, expected, rtol=0, atol=1e-7)
    np.testing.assert_array_equal(weights == 0, expected == 0)
    assert model.loss_history[-1] / len(data) == pytest.approx(case["objective_value"], rel=1e-12)


@pytest.mark.parametrize("case", RECIPES["spark_mllib_lbfgs"]["cases"][:2])
def test_ridge_equals_sparks_lbfgs(case):
    model = fitted(GradientDescentLogistic(ridge=case["settings"]["regParam"] * 768 / 2), sample("diabetes"))
    np.testing.assert_allclose(second_class(model), [*case["weights"], case["intercept"]], atol=1e-6)


def assert_l1_optimal(data, l1, tolerance):
    model = fitted(GradientDescentLogistic(l1=l1, ridge=0), data)
    x, y, weights = design(data)
    residuals = model.distributionsForInstances(data.labelled()) - np.eye(data.numClasses())[y]
    scored = model.linear_model.scored_labels
    gradient, theta = ((residuals.T * weights) @ x)[scored], model.linear_model.weights[scored]
    violation = np.where(theta == 0, abs(gradient) - l1, abs(gradient + l1 * np.sign(theta)))
    assert violation.max(initial=0) < tolerance
    assert model.concerns == ()


@pytest.mark.parametrize("name", ["credit-g", "glass", "soybean", "segment-challenge", "unbalanced"])
@pytest.mark.parametrize("l1", [0.3, 5])
def test_l1_meets_the_conditions_for_an_optimum(name, l1):
    assert_l1_optimal(sample(name), l1, 0.01)


@given(tables(min_rows=2), st.sampled_from([0.05, 0.5]))
def test_l1_meets_them_on_any_small_table(data, l1):
    assert_l1_optimal(data, l1, 0.001)


def test_the_path_runs_from_all_zeros_and_equals_single_fits():
    data, learner = sample("diabetes"), GradientDescentLogistic(ridge=0)
    path = learner.regularization_path(data)
    assert learner.header is None
    wide = path.pivot(index="l1", columns="term", values="coefficient").drop(columns="Intercept")
    counts = (wide != 0).sum(axis=1)
    assert (counts.iloc[-1], counts.iloc[-2], counts.iloc[0]) == (0, 1, 8)
    single = fitted(GradientDescentLogistic(ridge=0, l1=wide.index[15]), data).coefficients()
    np.testing.assert_allclose(
        path[path["l1"] == wide.index[15]]["coefficient"], single["coefficient"], atol=1e-6
    )
    by_ridge = Logistic().regularization_path(sample("iris"), "ridge", [1, 10])
    expected = fitted(Logistic(ridge=1), sample("iris")).coefficients()["coefficient"]
    np.testing.assert_allclose(by_ridge[by_ridge["ridge"] == 1]["coefficient"], expected, atol=1e-6)


@pytest.mark.parametrize(("rows", "columns", "classes"), [(2000, 30, 2), (3000, 40, 12)])
def test_auto_finds_about_the_ridge_that_made_the_data(rows, columns, classes):
    rng = np.random.default_rng(0)
    x, true_ridge = rng.standard_normal((rows, columns)), columns / 4
    theta = rng.standard_normal((columns, classes)) / (2 * true_ridge) ** 0.5
    theta[:, 0] *= classes > 2
    data = numeric(x, (x @ theta + rng.gumbel(size=(rows, classes))).argmax(axis=1), classes)
    model = fitted(GradientDescentLogistic(ridge="auto"), data)
    assert 0.4 < model.fitted_ridge / true_ridge < 2.5
    assert f"chosen from the training rows is {model.fitted_ridge:g}" in str(model)


def test_auto_predicts_nearly_as_well_as_the_true_ridge_on_wide_data():
    rng = np.random.default_rng(0)
    x, true_ridge = rng.standard_normal((2500, 1000)), 250
    y = x @ rng.standard_normal(1000) / (2 * true_ridge) ** 0.5 + rng.logistic(size=2500) > 0
    train, test = numeric(x[:1000], y[:1000]), numeric(x[1000:], y[1000:])
    auto, true, default = (
        objective_of(fitted(GradientDescentLogistic(ridge=ridge), train), test, 0)
        for ridge in ("auto", true_ridge, 0.1)
    )
    assert auto < 1.03 * true < 0.5 * default


@pytest.mark.parametrize(("rows", "columns", "classes"), [(200, 200, 2), (150, 300, 2), (200, 100, 4)])
def test_auto_is_not_too_strong_for_a_clear_signal_in_few_rows(rows, columns, classes):
    rng = np.random.default_rng(1)
    x = rng.standard_normal((rows + 1500, 10)) @ rng.standard_normal((10, columns)) / 4
    x += rng.standard_normal(x.shape)
    scores = x @ rng.standard_normal((columns, classes))
    y = (7 * scores / scores.std() + rng.gumbel(size=scores.shape)).argmax(axis=1)
    train, test = numeric(x[:rows], y[:rows], classes), numeric(x[rows:], y[rows:], classes)
    auto, *fixed = (
        objective_of(fitted(GradientDescentLogistic(ridge=ridge), train), test, 0)
        for ridge in ("auto", 0.3, 1, 3, 10, 30, 100)
    )
    assert auto < 1.05 * min(fixed)


def test_auto_does_not_reward_remembering_a_group():
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((40, 100)).repeat(4, axis=0), rng.integers(2, size=40).repeat(4)
    data = numeric(np.column_stack([np.arange(160) // 4, x]), y)
    grouped = with_fold_keys(data, data.header.names[0], None)
    by_row, by_group = (fitted(Logistic(ridge="auto"), each).fitted_ridge for each in (data, grouped))
    assert by_row < 1 < 30 < by_group


def test_auto_copes_with_classes_of_one_row_in_wide_data():
    x = np.random.default_rng(0).standard_normal((60, 40))
    for rare in (1, 12):
        y = np.concatenate([x[rare:, 0] > 0, 2 + np.arange(rare)]).astype(int)
        data = numeric(np.roll(x, -rare, axis=0), y, 2 + rare)
        assert 0 < fitted(GradientDescentLogistic(ridge="auto"), data).fitted_ridge < np.inf


@pytest.mark.parametrize("name", ["credit-g", "breast-cancer", "unbalanced"])
def test_auto_beats_the_default_on_noisy_data(name):
    data, errors = sample(name), []
    for ridge in ("auto", 0.1):
        evaluation = Evaluation(data)
        evaluation.crossValidateModel(GradientDescentLogistic(ridge=ridge), data, 10, jobs=1)
        errors.append(evaluation.SFSchemeEntropy())
    assert errors[0] < errors[1]


class TestOwnParts:
    def test_penalty(self):
        class Towards:
            l1 = 0

            def value(self, weights):
                return 1e6 * ((weights - 0.5) ** 2).sum()

            def gradient(self, weights):
                return 2e6 * (weights - 0.5)

            def curvature(self, weights):
                return np.full(weights.shape, 2e6)

        model = fitted(GradientDescentLogistic(penalty=Towards()), sample("credit-g"))
        np.testing.assert_allclose(second_class(model)[:-1], 0.5, atol=1e-3)

    def test_loss(self):
        class Squares:
            def evaluate(self, scores, labels, pinned):
                errors = scores - (1 - 2 * labels)
                return errors[0] ** 2, 2 * errors

            def curvature(self, scores, labels, pinned):
                return np.full(scores.shape, 2.0), None

        x, y, _ = design(data := numeric(*noisy()))
        expected = np.linalg.lstsq(np.column_stack([x, np.ones(len(x))]), 2.0 * y - 1)[0]
        model = fitted(GradientDescentLogistic(loss=Squares(), ridge=0), data)
        np.testing.assert_allclose(second_class(model), expected, atol=1e-10)

    def test_solver_and_step_rule(self):
        class Scipy:
            def solve(self, objective, start):
                def value(flat):
                    point = objective.evaluate(flat.reshape(objective.problem.shape))
                    return point.value, point.gradient.ravel()

                result = optimize.minimize(value, objective.zeros().ravel(), jac=True)
                point = objective.evaluate(result.x.reshape(objective.problem.shape))
                return Solution(point, [point.value], "scipy", result.nit)

        data = numeric(*noisy())
        expected = second_class(fitted(GradientDescentLogistic(), data))
        for part in ({"solver": Scipy()}, {"step_rule": DecayingStep(0.02), "delta": 1e-16}):
            np.testing.assert_allclose(
                second_class(fitted(GradientDescentLogistic(**part), data)), expected, atol=1e-5
            )

    def test_an_unfit_object_is_refused(self):
        with pytest.raises(OptionError, match="a Loss: an object with evaluate, curvature"):
            Logistic(loss="hinge")
