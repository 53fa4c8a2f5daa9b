"""Ids, numbered labels, leaks and very many labels, in evaluations and experiments."""

import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest

import wekalike
from wekalike import Attribute, CapabilityError, DataError, Evaluation, Experiment, Instances, TrustWarning
from wekalike.classifiers import Logistic, NaiveBayes, ZeroR
from wekalike.data.screening import suspicion

from support import REFERENCE, sample

FAULTS = REFERENCE / "faults"


def said_by(work):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        work()
    return [str(each.message) for each in caught]


def trained(model, data):
    said_by(lambda: model.buildClassifier(data))
    return model


@pytest.mark.parametrize("test", ["crossValidateModel", "evaluate_split"])
@pytest.mark.parametrize(("file", "words"), [("customers", "'customer' (an id)"), ("leak", "'churn_value'")])
def test_a_warning_about_the_data_is_said_once(test, file, words):
    data = wekalike.read(FAULTS / f"{file}.csv")
    evaluation = Evaluation(data)
    (said,) = said_by(lambda: getattr(evaluation, test)(NaiveBayes(), data))
    assert words in said and "folds" not in said
    assert [concern.message for concern in evaluation.concerns] == [said]


def test_the_checks_run_once_for_all_folds_and_schemes(monkeypatch):
    sizes = []
    monkeypatch.setattr(suspicion, "giveaways", lambda data: sizes.append(len(data)) or [])
    data = sample("iris")
    Evaluation(data).crossValidateModel(NaiveBayes(), data, runs=2, jobs=1)
    Experiment(data, ["NaiveBayes", "FilteredClassifier"], runs=1).run(jobs=1)
    assert sizes == [150, 150]


def visits(name, ids, **roles):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: ids, "x": rng.normal(size=len(ids)), "y": rng.choice(["a", "b"], len(ids))})
    return Instances.from_pandas(frame, **roles)


@pytest.mark.parametrize(
    "data",
    [
        visits("Patient no", np.arange(90) // 3),
        visits("user_id", [f"U{at // 3}" for at in range(90)]),
        visits("ID", np.arange(90) // 2, id="ID"),
    ],
)
def test_repeated_patients_are_said_to_leak(data):
    name = data.attribute(0).name()
    (said,) = said_by(lambda: Evaluation(data).crossValidateModel(ZeroR(), data))
    assert f"Several rows have the same {name!r}" in said and "-group" in said
    assert any(said in each for each in said_by(lambda: Experiment(data, "ZeroR", runs=1).run()))
    assert not said_by(lambda: Evaluation(data).crossValidateModel(ZeroR(), data, group=name))


@pytest.mark.parametrize(
    "data",
    [
        visits("patient", np.arange(90), id="patient"),
        visits("customer", ["retail", "trade", "public"] * 30),
        visits("store_id", np.arange(90) // 3),
        visits("patient", np.arange(90) // 3, ignore="patient"),
    ],
)
def test_other_repeats_are_no_leak(data):
    assert not said_by(lambda: Evaluation(data).crossValidateModel(ZeroR(), data))


@pytest.mark.parametrize(
    ("learner", "group", "count"),
    [("Logistic -terms x", None, 1), ("Logistic", "patient", 0), ("ZeroR", None, 0)],
)
def test_repeated_patients_are_said_to_narrow_the_intervals(learner, group, count):
    data = visits("patient", np.arange(120) // 2)
    said = said_by(lambda: wekalike.workflow.train(learner, data, None, group=group))
    assert len(said) == count and all("intervals are too narrow" in each for each in said)


def test_duplicates_are_said_to_leak():
    data = sample("diabetes").take(np.tile(np.arange(100), 3))
    with pytest.warns(TrustWarning, match="exact duplicate"):
        Evaluation(data).crossValidateModel(ZeroR(), data)


@pytest.mark.parametrize("file", ["customers_new", "customers_without_id"])
def test_a_column_that_the_model_does_not_use_is_neither_needed_nor_warned_about(file):
    train = wekalike.read(FAULTS / "customers.csv")
    model, evaluation = trained(Logistic(), train), Evaluation(train)
    test = wekalike.read(FAULTS / f"{file}.csv", target=None)
    assert said_by(lambda: evaluation.evaluateModel(model, test)) == []
    assert len(evaluation.predictions()) == evaluation.missingClass() == 2


@pytest.mark.parametrize("costs", [None, {"1": [0, 1], "2": [5, 0]}])
def test_an_evaluation_follows_when_numbers_become_labels(costs):
    numbers = wekalike.read(FAULTS / "class_1_2.csv")
    labels = wekalike.read(FAULTS / "class_1_2.csv", nominal="default")
    reports = []
    for data in (numbers, labels):
        by_folds, by_model = Evaluation(data, costs), Evaluation(data, costs)
        by_folds.crossValidateModel(Logistic(), data)
        by_model.evaluateModel(trained(Logistic(), data), data)
        reports.append(f"{by_folds}{by_model}")
    assert reports[0] == reports[1] and reports[0].count("Relative absolute error") == 2
    assert "The class is 'default'" in reports[0]


def test_the_schemes_of_an_experiment_share_the_labels_that_one_needs(tmp_path):
    path = FAULTS / "class_1_2.csv"
    assert Experiment(path, "ZeroR", runs=1).run(tmp_path)["Percent_correct"].isna().all()
    assert Experiment(path, ["ZeroR", "Logistic"], runs=1).run(tmp_path)["Percent_correct"].notna().all()


def test_weights_that_are_shares_count_as_rows():
    data = wekalike.read(FAULTS / "weights_sum_to_one.arff")
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(Logistic(), data)
    assert evaluation.numInstances() == pytest.approx(len(data)) and evaluation.pctCorrect() > 80


def test_an_experiment_says_once_what_it_leaves_out():
    schemes = ["Logistic", "NaiveBayes", "FilteredClassifier -F Standardize -W Logistic"]
    (said,) = said_by(lambda: Experiment(FAULTS / "customers.csv", schemes, runs=1, folds=3).run())
    assert said.startswith("customers: Left out") and "'customer'" in said


def test_a_plan_gives_roles_and_other_roles_are_run_again(tmp_path):
    def score(roles):
        plan = tmp_path / "plan.toml"
        plan.write_text(f'schemes = "NaiveBayes"\nruns = 1\n[[data]]\npath = "{FAULTS}/leak.csv"\n{roles}')
        return Experiment.from_toml(plan).run(tmp_path / "out")["Percent_correct"].mean()

    with pytest.warns(TrustWarning, match="churn_value"):
        assert score("") > 99
    assert score('ignore = "churn_value"') == score('id = ["churn_value"]') < 90


def test_a_class_that_is_an_id_is_refused_before_any_fold():
    data = wekalike.read(FAULTS / "customers.csv", target="customer")
    with pytest.raises(CapabilityError, match=r"'customer'.*-c"):
        Evaluation(data).crossValidateModel(ZeroR(), data)
    with pytest.raises(CapabilityError, match=r"'customer'.* id.*-c"):
        Experiment(data, "ZeroR")


def test_scoring_no_rows_is_an_error():
    data = sample("iris")
    model = trained(ZeroR(), data)
    strange = Instances.from_pandas(data.to_pandas().assign(**{"class": ["rose", "tulip"] * 75}))
    with pytest.warns(TrustWarning, match="rose"), pytest.raises(DataError, match="no test row has one"):
        Evaluation(data).evaluateModel(model, strange)
    with pytest.raises(DataError, match="has no rows"):
        Evaluation(data).evaluateModel(model, data[:0])
    with pytest.raises(DataError, match="weight 0"):
        Evaluation(data).evaluateModel(model, data.derive(weights=np.zeros(150)))
    data.store.matrix[120:, -1] = np.nan
    with pytest.raises(DataError, match="none of the test rows has a value"):
        Evaluation(data).evaluate_split(model, data, 80, preserve_order=True)
    assert len(Evaluation(data).evaluateModel(model, data[120:])) == 30


def test_many_labels_need_no_square_matrix():
    labels, rows = 5000, 40
    target = Attribute("shop", [f"s{number}" for number in range(labels)])
    cells = np.column_stack([np.arange(rows), np.arange(rows) % 4])
    data = Instances.from_numpy(cells, [Attribute("x"), target], target="shop")
    evaluation = Evaluation(data)
    evaluation.evaluateModel(trained(ZeroR(), data), data)
    tracemalloc.start()
    report = evaluation.report(complexity=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < labels**2 and len(report) < 120 * labels
    assert "   10  s1      s0" in report and "Confusion Matrix" not in report
    assert [part.tolist() for part in evaluation.confusions()] == [[0, 1, 2, 3], [0] * 4, [10] * 4]
