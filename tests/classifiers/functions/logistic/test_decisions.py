import numpy as np
import pandas as pd
import pytest
from scipy import special

import wekalike
from wekalike import Evaluation, OptionError
from wekalike.classifiers import GradientDescentLogistic, Logistic, LogisticRegressionWithSGD

from logistic_support import fitted
from support import sample


@pytest.mark.parametrize("learner", [GradientDescentLogistic, Logistic, LogisticRegressionWithSGD])
def test_a_threshold_set_after_training_is_saved_and_used_by_evaluation(learner, tmp_path):
    data = sample("credit-g")
    model = fitted(learner(), data)
    model.threshold = 0.2
    wekalike.save(model, tmp_path / "m")
    loaded = wekalike.load(tmp_path / "m")
    expected = model.distributionsForInstances(data)[:, 1] > 0.2
    assert Evaluation(data).evaluateModel(loaded, data).tolist() == expected.tolist()
    assert [loaded.classifyInstance(row) for row in data[:30]] == expected[:30].tolist()
    assert "Predicts 'bad' when its probability is above 0.2" in str(loaded)


def test_a_threshold_is_strict_and_for_many_classes_needs_its_label():
    data = sample("iris")
    with pytest.raises(OptionError, match="-positive"):
        Logistic(threshold=0.3).buildClassifier(data)
    model = fitted(Logistic(threshold=0.25, positive="Iris-setosa"), data)
    assert model.decide(np.array([[0.25, 0.25, 0.5], [0.26, 0.7, 0.04]])).tolist() == [2, 0]


def test_scores_give_the_probabilities():
    data = sample("glass")
    model = fitted(GradientDescentLogistic(), data)
    np.testing.assert_allclose(
        special.softmax(model.scores(data), axis=1), model.distributionsForInstances(data)
    )


@pytest.mark.parametrize("setting", [[1, 5], {"bad": 5}, "bad=5", "1,5"])
def test_class_weights_act_as_row_weights_on_the_loss(setting):
    data = sample("credit-g")
    model = fitted(GradientDescentLogistic(class_weights=setting, standardize=False), data)
    assert model.makeCopy().getOptions() == wekalike.base.scheme.from_spec(model.spec()).getOptions()
    data.weights[data.class_values() == 1] = 5
    expected = fitted(GradientDescentLogistic(standardize=False), data).distributionsForInstances(data)
    np.testing.assert_allclose(model.distributionsForInstances(data), expected, atol=1e-8)


def test_balanced_classes_are_equally_likely_with_no_evidence():
    data = sample("credit-g").select(["class"])
    assert fitted(Logistic(class_weights="balanced"), data).distributionForInstance(data[0]) == pytest.approx(
        [0.5, 0.5]
    )
    with pytest.raises(OptionError, match="3 factors, but 'class' has 2 labels"):
        Logistic(class_weights=[1, 2, 3]).buildClassifier(data)


def test_many_rows_are_explained_in_one_long_table():
    data = sample("iris").take(np.arange(0, 150, 5))
    model = fitted(GradientDescentLogistic(), data)
    for rows in (data, data.to_pandas()):
        table = model.explain(rows)
        assert len(table) == 30 * 5
        last = table[table["row"] == 29].drop(columns="row").reset_index(drop=True)
        pd.testing.assert_frame_equal(last, model.explain(data[29]))


@pytest.mark.parametrize("learner", [GradientDescentLogistic, Logistic])
def test_an_explanation_adds_up_to_the_log_odds(learner):
    data = sample("credit-g")
    model = fitted(learner(), data)
    table = model.explain(data[1], "bad").set_index("attribute")
    assert table["contribution"].sum() == pytest.approx(
        special.logit(model.distributionForInstance(data[1])[1])
    )
    per_month = model.inference(reference="good").table.set_index("term")["coefficient"]["duration"]
    assert table["contribution"]["duration"] == pytest.approx(per_month * (48 - data.meanOrMode("duration")))
    assert (len(table), table["value"]["purpose"]) == (21, "radio/tv")
