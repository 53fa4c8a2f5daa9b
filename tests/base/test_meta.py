import numpy as np
import pytest

import wekalike
from wekalike import Capabilities, CapabilityError, Classifier, MetaClassifier, Option, OptionError, Random
from wekalike.base.scheme import from_spec
from wekalike.classifiers import FilteredClassifier, Logistic, run_checks

from support import sample

COSTS = 'CostSensitiveClassifier -cost-matrix "[0 1; 2 0]"'


class Committee(MetaClassifier):
    """Averages copies of a classifier that differ in their seeds."""

    classifier = wekalike.SchemeOption("NaiveBayes", "-W", "The member.", role="classifier", takes_rest=True)
    seed = Option(1, "-S", "The first member's seed.")

    def buildClassifier(self, data):
        self.members = [self.train_child(self.classifier, data, seed=self.seed + at) for at in range(3)]

    def distributionsForInstances(self, data):
        return np.mean([member.distributionsForInstances(data) for member in self.members], axis=0)


class Unweighted(Classifier):
    capabilities = Capabilities(attributes=["numeric"], weights=False)
    seed = Option(0, "-S", "Unused.")

    def buildClassifier(self, data):
        self.shares = np.bincount(data.class_values().astype(int), minlength=data.numClasses()) / len(data)

    def distributionForInstance(self, instance):
        return self.shares


def built(spec, name="diabetes"):
    model = from_spec(spec)
    model.buildClassifier(sample(name))
    return model


def test_a_plug_in_ensemble_conforms():
    assert [outcome for outcome in run_checks(Committee()) if outcome.status == "failed"] == []


def test_children_are_trained_seeded_copies_of_the_parts():
    model = Committee(classifier=Unweighted(), seed=5)
    model.buildClassifier(sample("iris"))
    assert [child.seed for child in model.children()] == [5, 6, 7]
    assert model.parts() == [model.classifier] and model.classifier.header is None


def test_it_takes_what_its_parts_take_and_resamples_for_one_that_cannot_use_weights():
    model, data = Committee(classifier=Unweighted()), sample("iris")
    with pytest.raises(CapabilityError, match="Committee cannot take the nominal attribute"):
        model.buildClassifier(sample("vote"))
    model.buildClassifier(data.derive(weights=np.repeat([0.0, 1.0, 9.0], 50)))
    assert model.distributionForInstance(data[0]) == pytest.approx([0, 0.1, 0.9], abs=0.06)


def test_resampling_draws_wekas_rows():
    data = wekalike.Instances.from_numpy(
        np.arange(6.0)[:, None], [wekalike.Attribute("row")], weights=[1, 2, 3, 4, 10, 0.5]
    )
    drawn = MetaClassifier.resample_by_weight(data, Random(1))
    assert drawn.attributeToDoubleArray(0).tolist() == [4, 2, 1, 4, 4, 0] and (drawn.weights == 1).all()


def test_nested_options_have_paths():
    model = FilteredClassifier(filter="MultiFilter -F Standardize -F Discretize", classifier="Logistic")
    model.set_option("classifier.ridge", 2)
    model.set_option("filter.filters.1.bins", 3)
    assert (model.classifier.ridge, model.get_option("filter.filters.1.bins")) == (2, 3)
    with pytest.raises(OptionError, match="Logistic has no option 'rige'"):
        model.set_option("classifier.rige", 2)
    with pytest.raises(OptionError, match="no scheme at that place"):
        model.get_option("filter.filters.2.bins")


@pytest.mark.parametrize(
    "spec",
    [
        "FilteredClassifier -F Standardize -W Logistic",
        'CostSensitiveClassifier -cost-matrix "[0 1; 1 0]" -W FilteredClassifier -- -F Center -W Logistic',
    ],
)
@pytest.mark.parametrize(
    "owner", [lambda model: model, lambda model: model.family()[-1], lambda model: model.unwrapped()]
)
def test_a_threshold_set_after_training_takes_effect_and_is_saved(spec, owner, tmp_path):
    model, data = built(spec), sample("diabetes")
    owner(model).threshold = 0.9
    wekalike.save(model, tmp_path / "m")
    expected = built("Logistic").distributionsForInstances(data)[:, 1] > 0.9
    for each in (model, wekalike.load(tmp_path / "m")):
        assert each.threshold == 0.9
        assert (each.decide(each.distributionsForInstances(data)) == expected).all()


def test_a_threshold_is_refused_where_the_inner_classifier_has_none():
    with pytest.raises(OptionError, match="NaiveBayes has no option 'threshold'"):
        FilteredClassifier().threshold = 0.9


def test_a_wrapper_passes_on_coefficients_inference_and_explanations():
    model, data = built('FilteredClassifier -F "Remove -R 1-3" -W Logistic'), sample("diabetes")
    alone = Logistic()
    alone.buildClassifier(data.select(range(3, 9)))
    assert model.coefficients().equals(alone.coefficients())
    assert str(model.inference()) == str(alone.inference())
    assert model.explain(data[0]).equals(alone.explain(data[0]))
    assert model.explain(data[:5].to_pandas()).equals(alone.explain(data[:5]))


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("FilteredClassifier -F SupervisedDiscretize -W Logistic", "had already used the class"),
        (
            'FilteredClassifier -F "MultiFilter -F Center -F Resample" -W Logistic',
            "changed the training rows",
        ),
        (f"{COSTS} -W Logistic", "reweighted"),
        ("FilteredClassifier -F Center -W NaiveBayes", "NaiveBayes, which has no inference"),
    ],
)
def test_inference_is_refused_where_the_wrapper_makes_it_void(spec, reason):
    with pytest.raises(OptionError, match=reason):
        built(spec).inference()


def test_shuffling_the_rows_leaves_inference_as_it_is():
    shuffled, alone = built("FilteredClassifier -F Randomize -W Logistic"), built("Logistic")
    np.testing.assert_allclose(
        shuffled.inference().table["std_error"], alone.inference().table["std_error"], rtol=1e-6
    )
