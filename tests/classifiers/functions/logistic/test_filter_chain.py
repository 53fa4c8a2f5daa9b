import numpy as np
import pandas as pd
import pytest

import wekalike
from wekalike import Filter, Instances, OptionError
from wekalike.base.scheme import from_spec
from wekalike.classifiers import (
    FilteredClassifier,
    GradientDescentLogistic,
    Logistic,
    LogisticRegressionWithSGD,
)
from wekalike.filters import Standardize

from logistic_support import fitted
from support import REFERENCE, sample

CHAINS = [
    ["ReplaceMissingValues", "Standardize", "NominalToBinary"],
    ["ReplaceMissingValues", "RemoveUseless", "NominalToBinary", "Standardize"],
    ["Standardize", "ReplaceMissingValues", "NominalToBinary -A", "Center"],
    ["Center"],
    ["NominalToBinary", "Standardize"],
    ["Normalize", "Remove -R 1"],
    ["unsupervised.attribute.Discretize -B 3", "ReplaceMissingValues", "NominalToBinary -N"],
]


def in_turn(filters, data):
    """Train a copy of each filter on the output of the one before, and return the last one's inputs."""
    for step in filters:
        step = step.makeCopy()
        step.setInputFormat(data)
        data = Filter.useFilter(data, step)
    return np.delete(data.to_numpy(), data.classIndex(), axis=1)


@pytest.mark.parametrize("chain", [[], *CHAINS], ids=lambda chain: "+".join(chain) or "default")
@pytest.mark.parametrize("name", ["labor", "credit-g"])
def test_the_fused_chain_equals_each_filter_in_turn(name, chain):
    data = sample(name)
    model = fitted(GradientDescentLogistic(filters=chain), data)
    linear = model.linear_model
    inputs = in_turn(model.trained_filters(), data)
    np.testing.assert_allclose(model.scores(data), inputs @ linear.weights.T + linear.intercepts, atol=1e-9)
    np.testing.assert_allclose(linear.means, inputs.mean(axis=0), atol=1e-9)


@pytest.mark.parametrize("learner", [GradientDescentLogistic, Logistic, LogisticRegressionWithSGD])
def test_a_chain_is_given_as_flags_and_saved_with_the_model(learner, tmp_path):
    data, model = sample("credit-g"), learner()
    model.setOptions('-F "Remove -R 1" -F Normalize')
    assert from_spec(model.spec()).getOptions() == model.getOptions()
    expected = fitted(model, data).distributionsForInstances(data)
    wekalike.save(model, tmp_path / "m")
    loaded = wekalike.load(tmp_path / "m")
    np.testing.assert_array_equal(loaded.distributionsForInstances(data), expected)
    np.testing.assert_allclose(loaded.distributionForInstance(data[3]), expected[3])
    assert "checking_status" not in str(loaded)


def test_any_filter_will_do_and_the_users_objects_stay_untrained():
    class Squares(Filter):
        def apply(self, data):
            cells = data.to_numpy().copy()
            cells[:, 0] **= 2
            return Instances.from_numpy(cells, data.header.attributes, target="y")

    x = np.linspace(-2, 2, 200)
    data, chain = Instances.from_pandas(pd.DataFrame({"x": x, "y": abs(x) > 1})), [Squares(), Standardize()]
    model = fitted(GradientDescentLogistic(filters=chain), data)
    assert (model.decide(model.distributionsForInstances(data)) == data.class_values()).mean() > 0.98
    assert not any(step.isFirstBatchDone() for step in chain)


def test_a_chain_that_leaves_no_class_is_refused():
    with pytest.raises(OptionError, match="removed or changed the class"):
        Logistic(filters=["Remove -R last"]).buildClassifier(sample("iris"))


def test_gaps_filled_by_a_separate_filter_withhold_inference_too():
    model = fitted(Logistic(filters=["ReplaceMissingValues", "Normalize"]), sample("vote"))
    assert any("filled in" in reason for reason in model.inference().withheld)
    wrapped = fitted(FilteredClassifier(filter="ReplaceMissingValues", classifier="Logistic"), sample("vote"))
    with pytest.raises(OptionError, match="filled in"):
        wrapped.inference()


def test_positions_count_the_ids_and_a_filter_may_read_free_text():
    customers = wekalike.read(REFERENCE / "faults/customers.csv")
    model = fitted(Logistic(filters=["Remove -R 1"]), customers)
    pd.testing.assert_frame_equal(model.coefficients(), fitted(Logistic(), customers).coefficients())
    messages = wekalike.read(REFERENCE / "faults/messages.csv", target="type")
    model = fitted(GradientDescentLogistic(filters=["StringToWordVector"]), messages)
    assert (model.decide(model.distributionsForInstances(messages)) == messages.class_values()).mean() > 0.9


@pytest.mark.parametrize("chain", CHAINS[:-1], ids="+".join)
def test_the_exported_terms_give_the_scores_on_the_original_attributes(chain):
    data = sample("labor")
    model = fitted(GradientDescentLogistic(filters=chain), data)
    terms = model.regression_terms()
    scores = np.tile(list(terms.intercepts.values()), (len(data), 1))
    for effect in terms.inputs:
        cells = data.to_numpy()[:, data.header.position(effect.attribute.name())]
        cells = np.where(np.isnan(cells), effect.fill, cells)
        if effect.unseen is None:
            scores += cells[:, None] * effect.coefficients.T
        else:
            scores += [
                effect.unseen if np.isnan(cell) else effect.coefficients[:, int(cell)] for cell in cells
            ]
    np.testing.assert_allclose(scores, model.scores(data), atol=1e-9)


def test_a_chain_that_is_not_linear_cannot_be_exported():
    with pytest.raises(OptionError, match="cannot be exported"):
        fitted(Logistic(filters=CHAINS[-1]), sample("diabetes")).regression_terms()
