"""The first command that a user types, on the kinds of files that people really have."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from command_support import command, succeeds
from support import REFERENCE

G = "GradientDescentLogistic"
LEARNERS = [G, "NaiveBayes", "OneR", "ZeroR", "FilteredClassifier -F Standardize"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(REFERENCE / "faults", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def column(path, name):
    with open(path, newline="") as stream:
        return [row[name] for row in csv.DictReader(stream)]


def figures(line):
    return json.loads(succeeds(f"{line} -json").out)


def write_passengers():
    """Invent passengers with the columns and gaps of the Titanic files. Return who in test.csv survived."""
    random, count = np.random.default_rng(1), 1309
    grade = random.choice([1, 2, 3], count, p=[0.24, 0.21, 0.55])
    is_woman, age = random.random(count) < 0.35, random.gamma(4, 7.5, count).round()
    score = 1.4 + 2.6 * is_woman - 0.9 * grade - 0.03 * age
    survived = random.random(count) < 1 / (1 + np.exp(-score))
    tickets = np.array([f"{'PC ' * (number % 4 == 0)}{17000 + 37 * number}" for number in range(2000)])
    ticket = tickets[random.integers(0, 2000, count)]
    # The commonest ticket is a family's, all of whom survived.
    ticket[:7], survived[:7] = "CA. 2343", True
    cabins = [f"{'ABCDE'[number % 5]}{number}" for number in random.integers(1, 250, count)]
    table = pd.DataFrame(
        {
            "PassengerId": np.arange(1, count + 1),
            "Survived": survived.astype(int),
            "Pclass": grade,
            "Name": [f'Family{at}, {"Mrs" if is_woman[at] else "Mr"}. Given "G{at}"' for at in range(count)],
            "Sex": np.where(is_woman, "female", "male"),
            "Age": np.where(random.random(count) < 0.2, np.nan, age),
            "SibSp": random.poisson(0.5, count),
            "Parch": random.poisson(0.4, count),
            "Ticket": ticket,
            "Fare": (random.gamma(2, 40, count) / grade**2).round(4),
            "Cabin": np.where(random.random(count) < 0.77, "", cabins),
            "Embarked": random.choice(["S", "C", "Q", ""], count, p=[0.72, 0.19, 0.085, 0.005]),
        }
    )
    table[:891].to_csv("train.csv", index=False)
    table[891:].drop(columns="Survived").to_csv("test.csv", index=False)
    return survived[891:]


def test_passengers_get_a_short_model_sound_predictions_and_their_ids():
    survived = write_passengers()
    result = succeeds(f"{G} -t train.csv -c Survived -T test.csv -predictions p.csv")
    assert len(result.out.splitlines()) < 120
    assert "Predicted Survived = 1" in result.out
    assert column("p.csv", "PassengerId") == column("test.csv", "PassengerId")
    predictions = pd.read_csv("p.csv")
    assert predictions["p(1)"].mean() == pytest.approx(survived.mean(), abs=0.05)
    assert (predictions["predicted"] == survived).mean() > 0.72


@pytest.mark.parametrize("learner", LEARNERS)
def test_an_id_is_left_out_once_and_comes_back_beside_the_predictions(learner):
    trained = succeeds(f"{learner} -t customers.csv -x 3 -d m.model")
    assert trained.err.count("'customer'") == 1
    an_id = column("customers.csv", "customer")[0]
    assert an_id not in trained.out
    assert an_id.encode() not in Path("m.model").read_bytes()

    name = learner.split()[0]
    for start in (f"{learner} -t customers.csv", f"{name} -l m.model"):
        result = succeeds(f"{start} -T customers_new.csv -predictions p.csv")
        assert column("p.csv", "customer") == column("customers_new.csv", "customer")
    assert result.err == ""
    assert succeeds(f"{name} -l m.model -T customers_without_id.csv -predictions q.csv").err == ""
    assert column("q.csv", "predicted") == column("p.csv", "predicted")


def test_a_column_that_a_filter_removes_is_not_needed():
    wrapper = "FilteredClassifier -F 'Remove -R customer' -t customers.csv -as-nominal customer"
    assert succeeds(f"{wrapper} -T customers_without_id.csv -d m.model -p 0").err == ""
    assert column("customers.csv", "customer")[0].encode() not in Path("m.model").read_bytes()
    assert succeeds("FilteredClassifier -l m.model -T customers_new.csv -p 0").err == ""


@pytest.mark.parametrize("weights", ["w", "last", "4"])
def test_a_saved_model_with_an_id_takes_the_test_files_weights(weights):
    pd.read_csv("customers.csv").assign(w=2).to_csv("weighted.csv", index=False)
    succeeds("NaiveBayes -t weighted.csv -weights w -no-cv -d m")
    assert figures(f"NaiveBayes -l m -T weighted.csv -weights {weights}")["test"]["summary"]["total"] == 400


def test_ids_come_back_from_a_cluster():
    from wekalike.cluster.connection import local_cluster

    write_passengers()
    succeeds("convert test.csv test.arff")
    with local_cluster(1) as cluster:
        for flags in ("-t train.csv -c Survived -x 2 -d m", "-l m -T test.csv", "-l m -T test.arff"):
            succeeds(f"{G} {flags} -v -predictions here.csv")
            succeeds(f"{G} {flags} -v -predictions there.csv -cluster {cluster.scheduler_address}")
            for name in ("PassengerId", "Name", "predicted"):
                assert column("there.csv", name) == column("here.csv", name)


def test_a_new_label_gets_the_average_effect():
    succeeds(f"{G} -t tickets.csv -as-nominal ticket -T tickets_new.csv -predictions p.csv")
    assert 0.2 < pd.read_csv("p.csv").iloc[0, -1] < 0.35


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("-t customers.csv -T customers_blank.csv", ["'x'"]),
        ("-t customers.csv -T customers_other_units.csv", ["'x'"]),
        ("-t messages.csv -c type", ["'text'", "StringToWordVector"]),
        ("-t leak.csv", ["'churn_value'"]),
    ],
)
def test_a_doubtful_column_is_named(flags, words):
    warnings = succeeds(f"{G} {flags}").err
    assert [word for word in words if word not in warnings] == []


@pytest.mark.parametrize("flags", ["", "-o", "-o -v"])
def test_the_report_names_the_class(flags):
    assert succeeds(f"{G} -t class_not_last.csv -x 2 {flags}").out.count("predicting the class 'port'") == 1


@pytest.mark.parametrize("learner", [G, "NaiveBayes", "OneR"])
def test_a_class_of_a_few_whole_numbers_is_labels(learner):
    assert figures(f"{learner} -t class_1_2.csv -x 2 -d m.model")["labels"] == ["1", "2"]
    assert figures(f"{learner} -l m.model -T class_1_2.csv")["test"]["summary"]["total"] == 200


@pytest.mark.parametrize("prefix", ["c", ""])
def test_a_class_that_is_an_id_is_refused(prefix):
    Path("ids.csv").write_text("x,key\n" + "".join(f"{at % 7},{prefix}{at}\n" for at in range(50_000)))
    result = command(f"{G} -t ids.csv")
    assert (result.status, "'key'" in result.err, "-c" in result.err) == (1, True, True)


def test_many_labels_give_a_report_that_grows_in_step_with_them():
    def report_size(labels):
        rows = "".join(f"{at % labels},l{at % labels}\n" for at in range(labels * 5))
        Path("many.csv").write_text(f"x,label\n{rows}")
        return len(succeeds("NaiveBayes -t many.csv -x 2").out)

    assert report_size(600) < 2.5 * report_size(300)


def test_labels_with_a_final_stop_are_scored():
    assert (
        figures(f"{G} -t income.data -T income_test.data -input-format csv")["test"]["summary"]["total"] == 50
    )


@pytest.mark.parametrize("rows", ["", "1,?\n2,?\n", "1,maybe\n2,perhaps\n"])
def test_scoring_no_rows_is_an_error(rows):
    Path("a.csv").write_text("x,y\n1,no\n2,no\n8,yes\n9,yes\n")
    Path("b.csv").write_text(f"x,y\n{rows}")
    result = command("NaiveBayes -t a.csv -T b.csv")
    assert (result.status, result.out) == (1, "")
    assert "error: b.csv" in result.err


@pytest.mark.parametrize("text", ["x\n1\n9\n", "x,y\n1,?\n9,?\n"])
def test_rows_without_a_class_are_still_predicted(text):
    Path("a.csv").write_text("x,y\n1,no\n2,no\n8,yes\n9,yes\n")
    Path("b.csv").write_text(text)
    succeeds("NaiveBayes -t a.csv -T b.csv -predictions p.csv")
    assert column("p.csv", "predicted") == ["no", "yes"]


def test_shares_as_weights_give_a_real_model():
    found = figures("Logistic -t weights_sum_to_one.arff -no-cv")
    assert found["training"]["summary"]["pct_correct"] == pytest.approx(84, abs=1)


def test_costs_by_position_are_refused_where_the_order_is_in_doubt():
    result = command("CostSensitiveClassifier -C loans.cost -t loans.csv -m loans.cost -W Logistic")
    assert (result.status, result.out) == (1, "")
    assert "order" in result.err


@pytest.mark.parametrize(
    ("line", "odds_ratios"),
    [
        ("Logistic -t smoking.csv", {"smoke": 4}),
        ("Logistic -t smoking.csv -positive 0", {"smoke": 0.25}),
        (f"{G} -R 0 -t three_arms.csv", {"arm=b": 3, "arm=c": 9}),
    ],
)
def test_odds_ratios_are_one_set_for_the_positive_label(line, odds_ratios):
    printed = succeeds(f"{line} -inference -no-cv -v").out
    assert "Odds Ratios..." not in printed
    table = figures(f"{line} -inference -no-cv -v")["model"]["inference"]["table"]
    found = {row["term"]: row["odds_ratio"] for row in table if row["term"] != "Intercept"}
    assert found == pytest.approx(odds_ratios, rel=1e-4)


def test_an_odds_ratio_that_only_the_ridge_keeps_finite_is_marked():
    assert "308.91*" in succeeds(f"{G} -t separated.csv -no-cv").out
