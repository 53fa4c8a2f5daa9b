import dataclasses

import numpy as np
import pytest

from wekalike import OptionError
from wekalike.classifiers import LogisticRegressionWithSGD
from wekalike.optim import DecayingStep

from logistic_support import fitted, second_class, topics
from support import reference, sample

SPARK = reference("logistic")["spark_mllib_sgd"]


def from_spark(settings, **options):
    return LogisticRegressionWithSGD(
        max_iterations=settings["iterations"],
        step=settings["step"],
        reg_param=settings["regParam"],
        reg_type=settings["regType"] or "none",
        intercept=settings["intercept"],
        convergence_tol=settings["convergenceTol"],
        initial_weights=settings.get("initialWeights"),
        **options,
    )


@pytest.mark.parametrize("case", SPARK["cases"], ids=lambda case: case["name"])
def test_equals_spark(case):
    model = fitted(from_spark(case["settings"]), sample("diabetes"))
    expected = np.array([*case["weights"], case["intercept"]])
    np.testing.assert_allclose(second_class(model), expected, rtol=0, atol=1e-10)
    np.testing.assert_array_equal(second_class(model) == 0, expected == 0)
    np.testing.assert_allclose(model.loss_history, case["loss_history"], rtol=0, atol=1e-10)
    assert model.iterations == case["updates"]


def test_equals_spark_on_the_mini_batches_that_spark_drew():
    case = SPARK["mini_batch_case"]
    drawn = [*case["zero_based_rows_spark_sampled_at_each_update"], []]

    class SparksBatches:
        def points(self, objective, start):
            replayed = dataclasses.replace(
                objective, batches=lambda rows, update: np.isin(rows, drawn[update - 1])
            )
            return DecayingStep(1.0).points(replayed, start)

    model = fitted(
        from_spark(case["settings"], step_rule=SparksBatches(), mini_batch_fraction=0.2), sample("diabetes")
    )
    np.testing.assert_allclose(second_class(model)[:-1], case["weights"], rtol=0, atol=1e-10)


def test_defaults_are_sparks_with_an_intercept_on_standardised_data():
    case, data = SPARK["cases"][1], sample("diabetes")
    model = fitted(LogisticRegressionWithSGD(), data)
    chances = model.distributionsForInstances(data)
    np.testing.assert_allclose(chances[:3, 1], case["probability_of_1_first_3_rows"], atol=1e-12)
    assert model.decide(chances).sum() == case["training_rows_predicted_1"]
    assert model.concerns == ()


def test_mini_batches_follow_the_seed():
    data = sample("diabetes")
    first, again, other = (
        second_class(fitted(LogisticRegressionWithSGD(mini_batch_fraction=0.2, seed=seed), data))
        for seed in (1, 1, 2)
    )
    assert first.tolist() == again.tolist() != other.tolist()
    np.testing.assert_allclose(first, second_class(fitted(LogisticRegressionWithSGD(), data)), atol=0.15)


def test_an_empty_batch_skips_its_update_without_stopping():
    model = fitted(LogisticRegressionWithSGD(mini_batch_fraction=0.02), sample("weather.numeric"))
    assert model.iterations == 100
    assert 5 < len(model.loss_history) < 50


def test_unscaled_data_is_reported():
    model = fitted(LogisticRegressionWithSGD(standardize=False, intercept=False), sample("diabetes"))
    assert topics(model) == ["divergence"]


def test_many_classes():
    data = sample("iris")
    model = fitted(LogisticRegressionWithSGD(step=5), data)
    assert (model.decide(model.distributionsForInstances(data)) == data.class_values()).mean() > 0.94


def test_initial_weights_must_fit():
    with pytest.raises(OptionError, match="has 2 numbers, but the model has 8"):
        LogisticRegressionWithSGD(initial_weights="1,2").buildClassifier(sample("diabetes"))
