import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekalike import Attribute, CapabilityError, DataError, Evaluation, Instances, TrustWarning
from wekalike.classifiers import GradientDescentLogistic

from logistic_support import design, fitted, noisy, numeric, objective_of, optimum, second_class, topics
from support import GOLDEN_SETS, reference, sample
from tables import as_sparse, tables

RECIPES = reference("logistic")
FIXED = {"step": 1e-4, "ridge": 0, "max_iterations": 1000, "delta": 1e-6}


def probabilities(data, test=None, **options):
    return fitted(GradientDescentLogistic(**options), data).distributionsForInstances(test or data)


def percent_correct(data, **options):
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(GradientDescentLogistic(**options), data, 10, seed=1)
    return evaluation.pctCorrect()


@pytest.mark.parametrize("name", [*GOLDEN_SETS, "segment-test"])
def test_defaults_reach_the_optimum_without_a_warning(name):
    data = sample(name)
    model = fitted(GradientDescentLogistic(), data)
    assert objective_of(model, data, 0.1) == pytest.approx(optimum(*design(data), 0.1), rel=1e-6)
    assert (model.stop_reason, model.concerns) == ("delta", ())
    assert len(model.loss_history) == model.iterations + 1


@given(tables(min_rows=2), st.booleans())
def test_any_small_table_reaches_the_optimum(data, is_sparse):
    model = fitted(GradientDescentLogistic(), as_sparse(data) if is_sparse else data)
    assert objective_of(model, data, 0.1) == pytest.approx(optimum(*design(data), 0.1), rel=1e-6, abs=1e-9)


@pytest.mark.parametrize(
    "case", RECIPES["fixed_step_weka_classifier"]["cases"], ids=lambda case: case["data"]
)
def test_fixed_step_recipe(case):
    model = fitted(GradientDescentLogistic(**FIXED), sample(case["data"]))
    np.testing.assert_allclose(second_class(model), [*case["weights"], case["intercept"]], rtol=0, atol=1e-10)
    assert model.iterations == case["updates"]
    assert (
        model.stop_reason == {"tolerance": "delta", "iteration limit": "max_iterations"}[case["stopped_by"]]
    )


def test_plain_ascent_recipe():
    case, data = RECIPES["plain_gradient_ascent"], sample("iris")[50:].select([2, 3, 4])
    model = GradientDescentLogistic(
        step=1e-3, ridge=0, max_iterations=500, delta=0, start=1, standardize=False
    )
    fitted(model, data)
    np.testing.assert_allclose(second_class(model), [*case["weights"], case["intercept"]], rtol=0, atol=1e-10)
    assert model.iterations == 500
    assert model.loss_history[-1] == pytest.approx(-case["log_likelihood"], abs=1e-10)
    assert topics(model) == ["convergence"]


class TestFaultsOfTheFixedStepRecipe:
    def test_every_indicator_is_an_input_and_none_is_the_class(self):
        data = sample("credit-g")
        table = fitted(GradientDescentLogistic(), data).coefficients()
        # Of the 61 columns, 11 are reference levels and 2 are labels with no rows.
        assert (len(table), set(table["class"])) == (61 - 11 - 2 + 1, {"bad"})
        assert percent_correct(data) > 74

    @pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
    def test_the_class_may_come_first(self):
        data = sample("diabetes").select([8, *range(8)])
        assert percent_correct(data, **FIXED) == pytest.approx(100 * 595 / 768)

    def test_missing_values_are_imputed_and_unlabelled_rows_dropped(self):
        data = sample("vote")
        for row in range(50):
            data[row].setClassMissing()
        np.testing.assert_allclose(probabilities(data), probabilities(data[50:], data), atol=1e-12)
        assert percent_correct(sample("vote")) > 95

    def test_three_classes_get_three_probabilities(self):
        assert probabilities(sample("iris")).shape == (150, 3)
        assert percent_correct(sample("iris")) > 94

    @pytest.mark.parametrize("options", [{}, {"standardize": False}])
    @pytest.mark.parametrize("sign", [1, -1])
    def test_an_outlier_overflows_nothing(self, options, sign):
        x, y = noisy(20_000)
        x[7, 0] = sign * 1e6
        data = numeric(x, y)
        model = fitted(GradientDescentLogistic(**options), data)
        assert np.isfinite(model.loss_history).all() and model.concerns == ()
        assert model.gradient_norm < 1e-4 * (1 if not options else 1e6)
        assert sorted(model.distributionsForInstances(numeric(x[:1] * 1e9, [0]))[0]) == [0, 1]

    def test_many_correlated_rows_converge_and_a_fixed_step_says_that_it_diverged(self):
        rng = np.random.default_rng(1)
        x = 0.8**0.5 * rng.standard_normal((200_000, 1)) + 0.2**0.5 * rng.standard_normal((200_000, 10))
        scores = x @ [1, -1, 0.5, -0.5, 0.8, -0.8, 0.3, 0, 0, 0.2] - 0.3
        data = numeric(x.round(5), rng.random(200_000) < 1 / (1 + np.exp(-scores)))
        model = fitted(GradientDescentLogistic(), data)
        assert model.loss_history[-1] / 200_000 == pytest.approx(0.594, abs=5e-4)
        assert objective_of(model, data, 0.1) == pytest.approx(optimum(*design(data), 0.1), rel=1e-6)
        assert topics(fitted(GradientDescentLogistic(**FIXED | {"max_iterations": 20}), data)) == [
            "divergence"
        ]

    def test_a_stop_after_one_tiny_step_is_reported(self):
        model = GradientDescentLogistic(**FIXED)
        with pytest.warns(TrustWarning, match="after 1 update, far from the optimum"):
            model.buildClassifier(sample("weather.nominal"))
        assert model.gradient_norm > 1

    @pytest.mark.parametrize("options", [{}, FIXED])
    def test_weights_reach_the_gradient(self, options):
        x, y = noisy()
        counts = np.arange(len(y)) % 3
        repeated = numeric(x.repeat(counts, axis=0), y.repeat(counts))
        weighted = probabilities(numeric(x, y, weights=counts), repeated, **options)
        np.testing.assert_allclose(weighted, probabilities(repeated, **options), atol=1e-10)

    def test_reaching_the_limit_is_reported(self):
        with pytest.warns(TrustWarning, match="reached max_iterations"):
            GradientDescentLogistic(**FIXED).buildClassifier(sample("ionosphere"))


@pytest.mark.parametrize("name", ["diabetes", "iris", "soybean"])
def test_the_order_of_the_labels_changes_no_prediction(name):
    data = sample(name)
    frame, target = data.to_pandas(), data.classAttribute().name()
    frame[target] = frame[target].cat.reorder_categories(frame[target].cat.categories[::-1])
    np.testing.assert_allclose(
        probabilities(Instances.from_pandas(frame))[:, ::-1], probabilities(data), atol=1e-9
    )


@pytest.mark.parametrize("rows", [400, 100_000])
@pytest.mark.parametrize("options", [{}, {"standardize": False}])
def test_an_offset_or_a_constant_column_changes_nothing(rows, options):
    x, y = noisy(rows)
    x[:, 0] = np.round(x[:, 0] * 100)
    moved = np.column_stack([x + np.array([1.7e12, 0, 0, 0]), np.full(rows, 0.1)])
    expected = probabilities(numeric(x, y), delta=1e-14, **options)
    np.testing.assert_allclose(probabilities(numeric(moved, y), delta=1e-14, **options), expected, atol=1e-8)


def test_duplicate_columns_share_their_weight_even_with_no_ridge():
    x, y = noisy()
    single = second_class(fitted(GradientDescentLogistic(ridge=0), numeric(x, y)))
    model = fitted(GradientDescentLogistic(ridge=0), numeric(np.column_stack([x[:, 0], x]), y))
    assert second_class(model)[:2] == pytest.approx([single[0] / 2] * 2, abs=1e-3)
    assert model.concerns == ()


def test_an_unused_class_label_gets_probability_zero():
    x, y = noisy()
    wider = probabilities(numeric(x, 2 * y, classes=3))
    np.testing.assert_array_equal(wider[:, 1], 0)
    np.testing.assert_allclose(wider[:, ::2], probabilities(numeric(x, y)), atol=1e-14)


def test_one_class_or_no_inputs():
    x, y = noisy(40)
    assert probabilities(numeric(x, np.ones(40))).tolist() == [[0, 1]] * 40
    np.testing.assert_allclose(probabilities(numeric(x[:, :0], y))[:, 1], y.mean())


def test_overflow_is_reported_and_leaves_finite_weights():
    model = fitted(GradientDescentLogistic(step=1e3, ridge=1), sample("diabetes"))
    assert (model.stop_reason, topics(model)) == ("diverged", ["divergence"])
    assert np.isfinite(second_class(model)).all()


def test_printed_coefficients_are_in_the_datas_own_units():
    data = sample("diabetes")
    model = fitted(GradientDescentLogistic(ridge=0), data)
    expected = RECIPES["maximum_likelihood_inference"]["coefficients"]
    assert list(model.coefficients()["coefficient"]) == pytest.approx([*expected[1:], expected[0]], rel=1e-7)
    lines = [line.split() for line in str(model).splitlines()]
    assert ["pedi", "0.94518"] in lines and ["pedi", "2.5733"] in lines
    assert "log odds of 'tested_positive' against 'tested_negative'" in str(model)


def test_unsuitable_data_is_refused_by_name():
    with pytest.raises(CapabilityError, match="nominal class, but 'class' is numeric"):
        GradientDescentLogistic().buildClassifier(sample("cpu"))
    with pytest.raises(CapabilityError, match="weight above 0"):
        GradientDescentLogistic().buildClassifier(numeric(*noisy(4), weights=np.zeros(4)))
    infinite = Instances("t", [Attribute("x0"), Attribute("y", "01")], [[np.inf, "0"], [1, "1"]], target="y")
    for options in ({}, {"standardize": False, "step": 0.1}):
        with pytest.raises(CapabilityError, match=r"'x0'.*infinite"):
            GradientDescentLogistic(**options).buildClassifier(infinite)
    model = fitted(GradientDescentLogistic(), numeric(*noisy(columns=1)))
    for predict, rows in (
        (model.distributionsForInstances, infinite),
        (model.distributionForInstance, infinite[0]),
    ):
        with pytest.raises(DataError, match="'x0' is inf"):
            predict(rows)
