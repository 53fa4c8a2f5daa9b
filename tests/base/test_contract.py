"""What `Classifier` and `Capabilities` do around a plug-in."""

import numpy as np
import pytest

from wekalike import Capabilities, CapabilityError, Classifier, Evaluation, SchemeError
from wekalike.base.scheme import from_spec
from wekalike.classifiers import NaiveBayes
from wekalike.conformance import samples
from wekalike.filters import StringToWordVector

from support import sample
from toolbox_support import built, filtered, split


def learner(answer=(1, 0, 0), **capabilities):
    class Mine(Classifier):
        def getCapabilities(self):
            return Capabilities(**capabilities)

        def buildClassifier(self, data):
            self.trained = True

        def distributionForInstance(self, instance):
            return answer

    return Mine()


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ([0.5, 0.5], r"shape \(2,\)"),
        ([np.nan, 0.5, 0.5], "NaN"),
        ([-0.5, 1, 0.5], "a negative value"),
        ([1, 1, 1], "a sum of 3"),
        ([np.inf, 0, 0], "a sum of inf"),
        (None, "shape"),
        ("setosa", "not an array"),
    ],
)
def test_a_bad_distribution_names_the_plug_in(answer, fault):
    iris = sample("iris")
    model = built(learner(answer), iris)
    for use in (lambda: model.classifyInstance(iris[0]), lambda: model.distributionsForInstances(iris)):
        with pytest.raises(SchemeError, match=f"Mine returned .*{fault}"):
            use()


@pytest.mark.parametrize(
    ("capabilities", "name", "message"),
    [
        ({"attributes": ["numeric"]}, "labor", "'cost-of-living-adjustment'.*NominalToBinary"),
        ({"attributes": ["nominal"]}, "labor", "'duration'.*Discretize"),
        ({"attributes": ["numeric"]}, "text", "'body'.*StringToWordVector"),
        ({"missing_values": False}, "labor", "'duration'.*ReplaceMissingValues"),
        ({}, "cpu", "'class' is numeric.*NumericToNominal"),
        ({"weights": False}, "weighted", "row 1 has weight 0.25"),
        ({"missing_class": False}, "edge", "lack the class"),
        ({"maximum_labels": 2}, "iris", "at most 2 classes, but 'class' has 3"),
        ({"minimum_rows": 500}, "iris", "at least 500 training rows"),
    ],
)
def test_unsuitable_data_is_refused_before_training(capabilities, name, message):
    model = learner(**capabilities)
    with pytest.raises(CapabilityError, match=message):
        model.buildClassifier(split(name)[0])
    assert not hasattr(model, "trained")


def test_a_word_taken_for_the_class_points_to_the_real_one():
    words = filtered(StringToWordVector(), split("text")[0])
    words.setClassIndex(words.numAttributes() - 1)
    with pytest.raises(CapabilityError, match="Only 'topic' would do: -c 2"):
        NaiveBayes().buildClassifier(words)


@pytest.mark.parametrize("kinds", ["numeric", ["numerical"]])
def test_a_misspelt_kind_is_refused(kinds):
    with pytest.raises(SchemeError, match="must be a list out of"):
        Capabilities(attributes=kinds)


def test_two_methods_are_enough_for_cross_validation():
    data = samples.example(["numeric", "string"])
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(learner(), data, 3, seed=1)
    assert evaluation.correct() == np.count_nonzero(data.class_values() == 0)


def test_a_learner_with_only_classify_instance_gets_distributions():
    class Decider(Classifier):
        def buildClassifier(self, data):
            pass

        def classifyInstance(self, instance):
            return 2 if instance.value(0) > 5 else np.nan

    iris = sample("iris")
    assert built(Decider(), iris).distributionsForInstances(iris[:2]).tolist() == [[0, 0, 1], [0, 0, 0]]


def test_missing_methods_and_training_are_named():
    class Empty(Classifier):
        def buildClassifier(self, data):
            pass

    with pytest.raises(SchemeError, match="NaiveBayes has not been trained"):
        NaiveBayes().distributionsForInstances(sample("iris"))
    with pytest.raises(SchemeError, match="Empty must override distributionForInstance"):
        built(Empty(), sample("iris")).classifyInstance(sample("iris")[0])


@pytest.mark.parametrize("parent", ["ZeroR", "OneR", "NaiveBayes -D", "Logistic -R 1", "FilteredClassifier"])
def test_overriding_one_form_of_prediction_changes_both(parent):
    iris, plain = sample("iris"), from_spec(parent)

    class Reversed(type(plain)):
        def distributionForInstance(self, instance):
            return super().distributionForInstance(instance)[::-1]

    class Rolled(Reversed):
        def distributionsForInstances(self, data):
            return np.roll(super().distributionsForInstances(data), 1, axis=1)

    train, test = iris[:120], iris[::30]
    expected = built(plain, train).distributionsForInstances(test)[:, ::-1]
    reversing, rolling = (built(kind(**plain.option_values()), train) for kind in (Reversed, Rolled))
    np.testing.assert_allclose(reversing.distributionsForInstances(test), expected)
    np.testing.assert_allclose(rolling.distributionForInstance(test[0]), np.roll(expected[0], 1))
