"""Each row's main reasons, and the explanations that they come from."""

import re

import numpy as np
import pandas as pd
import pytest

import wekalike
from wekalike import OptionError, workflow
from wekalike.base.scheme import from_spec
from wekalike.cli import main

from support import sample

SENTENCE = re.compile(r"(.+) (raises|lowers) the (.+) by ([-+.e\d]+)")
STANDARDIZED = "FilteredClassifier -F unsupervised.attribute.Standardize -W Logistic"


def trained(spec, data):
    model = from_spec(spec, "classifier")
    model.buildClassifier(data)
    return model


def parsed(reason):
    subject, direction, moved, size = SENTENCE.fullmatch(reason).groups()
    return subject, moved, float(size) * (1 if direction == "raises" else -1)


@pytest.fixture
def customers(tmp_path):
    rng = np.random.default_rng(0)
    tenure, plan = rng.integers(1, 60, 120).astype(float), rng.choice(["monthly", "yearly"], 120)
    left = rng.logistic(size=120) + 3 * (plan == "monthly") - tenure / 12 > -1
    tenure[::9] = np.nan
    columns = {
        "customer": [f"C{at}" for at in range(120)],
        "=plan": plan,
        "left": np.where(left, "yes", "no"),
    }
    pd.DataFrame({**columns, "tenure": tenure}).to_csv(tmp_path / "customers.csv", index=False)
    return tmp_path / "customers.csv"


@pytest.mark.parametrize("spec", ["NaiveBayes", "NaiveBayes -K", "NaiveBayes -D", "NaiveBayesUpdateable"])
def test_naive_bayes_shares_add_up_to_the_log_odds(spec):
    data = sample("labor")
    model = trained(spec, data)
    totals = model.explain(data, "good").groupby("row")["contribution"].sum()
    bad, good = model.distributionsForInstances(data).T
    np.testing.assert_allclose(totals, np.log(good / bad), atol=1e-8)
    one = model.explain(data[0])
    assert list(one.columns) == ["attribute", "value", "contribution"]
    assert (one["value"] == "?").any() and not one["contribution"][one["value"] == "?"].any()


def test_one_r_credits_its_one_attribute():
    data = sample("weather.nominal")
    table = trained("OneR", data).explain(data[0])
    assert table[["attribute", "value"]].to_numpy().tolist() == [["(baseline)", ""], ["outlook", "sunny"]]
    assert table["contribution"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("spec", "measure"),
    [
        *((spec, "log odds") for spec in ("Logistic -R 1", "SimpleLogistic", "NaiveBayes", STANDARDIZED)),
        *((spec, "probability") for spec in ("J48", "RandomForest -I 5", "OneR")),
    ],
)
def test_reasons_are_the_largest_shares_with_the_users_own_values(spec, measure):
    data = sample("diabetes")
    model, rows = trained(spec, data), data[:25]
    table = workflow.predict(model, rows, reasons=2)
    for at, row in table.iterrows():
        shares = model.explain(rows[at]).groupby("attribute")["contribution"].sum().drop("(baseline)")
        name = shares.abs().idxmax()
        subject, moved, change = parsed(row["reason_1"])
        assert subject == f"{name} = {rows[at].value(data.header.position(name)):g}"
        assert moved == f"{measure} of {row['predicted']}"
        assert change == pytest.approx(shares[name], rel=0.006)
    assert table["reason_2"].isna().all() == (spec == "OneR")


def test_reasons_of_a_number_and_of_a_rule():
    cpu, weather = sample("cpu"), sample("weather.nominal")
    assert parsed(workflow.predict(trained("LinearRegression", cpu), cpu, reasons=1)["reason_1"][0])[1] == (
        "predicted class"
    )
    reasons = workflow.predict(trained("PART", weather), weather, reasons=1)["reason_1"]
    assert reasons[2] == "the rule [outlook = overcast] raises the probability of yes by 1"


def test_values_that_a_filter_made_are_rounded():
    data = sample("diabetes")
    model = trained("FilteredClassifier -F unsupervised.attribute.PrincipalComponents -W Logistic", data)
    for reason in workflow.predict(model, data[:20], reasons=1)["reason_1"]:
        value = parsed(reason)[0].rpartition(" = ")[2]
        assert value == f"{float(value):.3g}"


def test_reasons_speak_of_the_label_that_the_wrapper_chose():
    data = sample("diabetes")
    model = trained('CostSensitiveClassifier -cost-matrix "[0 1; 9 0]" -M -W Logistic', data)
    table = workflow.predict(model, data, reasons=1)
    assert (table["predicted"].cat.codes != model.model.distributionsForInstances(data).argmax(axis=1)).any()
    assert [parsed(text)[1] for text in table["reason_1"]] == [f"log odds of {p}" for p in table["predicted"]]


def test_each_row_is_explained_by_its_own_folds_model():
    data = sample("diabetes")
    result = workflow.train("Logistic", data, workflow.CrossValidation(3, runs=2, keep_models=True))
    table = result.test.predictions(result.reasons(2))
    for model, (_, fold) in zip(result.evaluation.models, table.groupby(["run", "fold"]), strict=True):
        expected = workflow.predict(model, data.take(fold["row"].to_numpy()), reasons=2)
        assert fold["reason_2"].tolist() == expected["reason_2"].tolist()
    with pytest.raises(OptionError, match="keep_models=True"):
        workflow.train("Logistic", data, workflow.CrossValidation(3)).reasons()


@pytest.mark.parametrize("test", [["-x", "3"], ["-split-percentage", "60"], ["-no-cv"], ["-T"], ["-l"]])
def test_the_flag_adds_reasons_that_stay_text(test, customers, tmp_path):
    out, model = tmp_path / "said.csv", str(tmp_path / "model")
    arguments = ["Logistic", "-t", str(customers), "-c", "left"]
    if test == ["-l"]:
        assert main([*arguments, "-d", model]) == 0
        arguments, test = ["Logistic", "-l", model], ["-T"]
    test = [*test, str(customers)] if test == ["-T"] else test
    assert main([*arguments, *test, "-predictions", str(out), "-reasons", "3"]) == 0
    table, source = pd.read_csv(out), pd.read_csv(customers).set_index("customer")
    assert table["reason_3"].isna().all()
    for _, row in table.iterrows():
        subjects = {parsed(text)[0] for text in row[["reason_1", "reason_2"]].dropna()}
        plan, tenure = source.loc[row["customer"], ["=plan", "tenure"]]
        assert f"'=plan = {plan}" in subjects
        assert subjects <= {f"'=plan = {plan}", f"tenure = {tenure:g}", "tenure (missing)"}


def test_a_model_that_cannot_explain_is_refused_before_any_training(tmp_path, capsys):
    arguments = [
        "-t",
        str(tmp_path / "absent.arff"),
        "-predictions",
        str(tmp_path / "p.csv"),
        "-reasons",
        "2",
    ]
    assert main(["FilteredClassifier", *arguments, "-W", "IBk"]) != 0
    assert "IBk cannot explain its predictions" in capsys.readouterr().err
    data = wekalike.read("datasets/iris.arff")
    with pytest.raises(OptionError, match="from 1 to 100"):
        workflow.predict(trained("OneR", data), data, reasons=-1)
