import numpy as np
import pandas as pd
import pytest

from wekalike import Instances, TrustWarning
from wekalike.base.exhibits import facts_in
from wekalike.classifiers import SimpleLogistic
from wekalike.evaluation.folds import inner_folds, with_fold_keys
from wekalike.io.pmml import write_pmml

from regression_support import SIMPLE_CASES, assert_as_recorded, generated, split, trained
from support import needs_java, sample


@pytest.mark.parametrize(("spec", "name"), SIMPLE_CASES)
def test_models_and_predictions_are_wekas(spec, name):
    assert_as_recorded(spec, name)


def test_folds_without_a_seed_are_stratified_in_file_order():
    iris = sample("iris")
    folds = inner_folds(iris, 5, seed=None)
    iris.stratify(5)
    for number, (train, test) in enumerate(folds):
        np.testing.assert_array_equal(sample("iris").take(test).to_numpy(), iris.testCV(5, number).to_numpy())
        np.testing.assert_array_equal(sample("iris")[train].to_numpy(), iris.trainCV(5, number).to_numpy())


def test_grouped_folds_do_not_reward_remembering_a_group():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.normal(size=(30, 40))).add_prefix("x")
    people["person"], people["y"] = np.arange(30), rng.choice(["a", "b"], 30)
    data = Instances.from_pandas(people.loc[np.tile(people.index, 5)], target="y")
    plain = trained("SimpleLogistic -M 40", data.with_roles(ignore="person"))
    grouped = trained("SimpleLogistic -M 40", with_fold_keys(data, "person", None))
    assert plain.learned.criterion.min() < 0.05 < 0.2 < grouped.learned.criterion.min()


def test_many_blocks_of_rows_give_the_model_of_their_weights():
    data = generated(2, labels=3).labelled()
    repeated = trained("SimpleLogistic -I 5", data[np.tile(np.arange(len(data)), 150)])
    assert str(repeated) == str(trained("SimpleLogistic -I 5", data))


def test_reaching_the_limit_gives_a_warning():
    with pytest.warns(TrustWarning, match="limit of 2 rounds"):
        SimpleLogistic(max_iterations=2, error_on_probabilities=True).buildClassifier(sample("iris"))


def test_explanations_and_coefficients_give_the_log_odds():
    train, test = split("diabetes")
    model = trained("SimpleLogistic -I 10", train)
    chances = model.distributionsForInstances(test)
    log_odds = np.log(chances[:, 1] / chances[:, 0])
    explained = model.explain(test, "tested_positive").groupby("row")["contribution"].sum()
    np.testing.assert_allclose(explained, log_odds)
    *slopes, intercept = model.coefficients()["coefficient"]
    np.testing.assert_allclose(test.to_numpy()[:, :-1] @ slopes + intercept, log_odds)
    assert facts_in(model.exhibits())["rounds"] == 10


@needs_java
def test_pmml_gives_our_probabilities(tmp_path):
    pypmml = pytest.importorskip("pypmml")
    train, test = split("labels-1")
    model = trained("SimpleLogistic -I 15", train)
    write_pmml(model, tmp_path / "model.pmml")
    scorer = pypmml.Model.load(str(tmp_path / "model.pmml"))
    rows = [row.dropna().to_dict() for _, row in test.to_pandas().drop(columns="y").iterrows()]
    theirs = [[dict(scorer.predict(row))[f"probability_{label}"] for label in "pqr"] for row in rows]
    pypmml.Model.close()
    np.testing.assert_allclose(theirs, model.distributionsForInstances(test), atol=1e-9)


def test_coefficients_and_their_chart_are_for_the_positive_label():
    model = SimpleLogistic(iterations=5)
    model.buildClassifier(sample("diabetes"))
    second, second_chart = model.coefficients(), model.exhibits()[0]
    model.positive = "tested_negative"
    first, first_chart = model.coefficients(), model.exhibits()[0]
    assert (set(first["class"]), set(second["class"])) == ({"tested_negative"}, {"tested_positive"})
    np.testing.assert_allclose(first["coefficient"], -second["coefficient"])
    np.testing.assert_allclose(first_chart.values, -np.asarray(second_chart.values))
