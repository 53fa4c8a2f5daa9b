"""Folds that keep groups together, and folds that test on later rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wekalike
from wekalike import DataError, Evaluation, Experiment, Instances, OptionError, TrustWarning
from wekalike.classifiers import FilteredClassifier, GradientDescentLogistic, ZeroR
from wekalike.cli import main
from wekalike.evaluation.folds import ShuffledFolds, folds_of, inner_folds, split_of, with_fold_keys
from wekalike.filters import MultiFilter, Resample, Standardize

from support import REFERENCE, sample

PATIENTS = REFERENCE / "faults" / "patients.csv"


def table(**columns):
    rows = len(next(iter(columns.values())))
    labels = columns.pop("y", np.arange(rows) % 2)
    frame = pd.DataFrame({**columns, "x": np.sin(np.arange(rows)), "y": np.array(["a", "b", "c"])[labels]})
    return Instances.from_pandas(frame)


KEYS = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 2)), min_size=8, max_size=60).filter(
    lambda rows: len({key for key, _ in rows}) > 4
)


@given(KEYS, st.integers(2, 4), st.integers(1, 99))
def test_no_group_is_on_both_sides_and_every_row_is_tested_once(rows, count, percent):
    groups, labels = np.array(rows).T
    data = with_fold_keys(table(g=groups, y=labels), group="g")
    folds = list(folds_of(data, count, seed=percent))
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(data)))
    for train, test in [*folds, split_of(data, 20 + percent / 2)]:
        assert len(test) and len(train) and len(train) + len(test) == len(data)
        assert not set(groups[train]) & set(groups[test])


@given(KEYS, st.integers(2, 4), st.integers(20, 80))
def test_every_fold_trains_on_the_whole_past_alone(rows, count, percent):
    times, labels = np.array(rows).T
    data = with_fold_keys(table(t=times, y=labels), time="t")
    folds = list(folds_of(data, count))
    assert len(folds) == count
    assert sorted(np.concatenate([folds[0].train, *(fold.test for fold in folds)])) == list(range(len(data)))
    for train, test in [*folds, split_of(data, percent)]:
        assert len(train) and sorted(train) == np.flatnonzero(times < times[test].min()).tolist()


@pytest.mark.parametrize("count", [100, 6000])
def test_grouped_folds_are_stratified_and_follow_the_seed(count):
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(count), random.integers(1, 9, count))
    labels = (random.random(count) < 0.25).astype(int)[groups]
    data = with_fold_keys(table(g=groups, y=labels), group="g")
    counts = np.array([np.bincount(labels[fold.test]) for fold in folds_of(data, 5)])
    # Greedy filling is uneven by one group at most.
    assert np.ptp(counts, axis=0).max() <= np.bincount(groups).max()
    assert set(folds_of(data, 5, 1)[0].test) != set(folds_of(data, 5, 2)[0].test)


def test_with_both_keys_the_tested_groups_are_not_trained_on():
    times = np.arange(60)
    groups = (times + 2) // 6
    for train, test in folds_of(with_fold_keys(table(g=groups, t=times), "g", "t"), 3):
        assert times[train].max() < times[test].min() and not set(groups[train]) & set(groups[test])


def test_repeated_patients_score_as_noise_when_grouped():
    data = wekalike.read(PATIENTS)
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(GradientDescentLogistic(), data, group="patient", keep_models=True)
    assert evaluation.pctCorrect() < 65 and "grouped by 'patient'" in evaluation.report()
    assert "patient" not in evaluation.models[0].header.names
    assert data.fold_keys is None and data.attribute("patient").role == "input"


def test_leaving_one_out_leaves_out_a_group():
    data = wekalike.read(PATIENTS)
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(ZeroR(), data, len(data), group="patient")
    assert evaluation.predictions().groupby("fold").size().tolist() == [6] * 20


def test_inner_folds_are_wekas_by_default_and_follow_the_keys_through_filters():
    iris = sample("iris")
    for ours, wekas in zip(
        inner_folds(iris, 3, 7), ShuffledFolds(iris.class_values(), True, 3, 7), strict=True
    ):
        np.testing.assert_array_equal(np.concatenate(ours), np.concatenate(wekas))
    shared = []

    class Tuner(ZeroR):
        def buildClassifier(self, data):
            twin = data.attributeToDoubleArray("twin")
            shared.extend(set(twin[train]) & set(twin[test]) for train, test in inner_folds(data, 50))
            super().buildClassifier(data)

    groups = np.arange(80) % 8
    data = table(g=groups, twin=groups * 1.5)
    wrapper = FilteredClassifier(filter=MultiFilter(filters=[Resample(), Standardize()]), classifier=Tuner())
    Evaluation(data).crossValidateModel(wrapper, data, 2, group="g", jobs=1)
    assert shared == [set()] * 8


@pytest.mark.parametrize(
    "times", [pd.date_range("2020-01-01", periods=12), [f"2020-{month:02}" for month in range(1, 13)]]
)
def test_dates_and_months_are_put_in_order(times):
    data = table(t=list(times)[::-1])
    evaluation = Evaluation(data)
    evaluation.evaluate_split(ZeroR(), data, 75, time="t")
    assert evaluation.predictions()["row"].tolist() == [2, 1, 0] and "later rows by 't'" in evaluation.method


@pytest.mark.parametrize(
    ("values", "keywords", "words"),
    [
        ([1, 2, 3] * 4, {"group": "k"}, "3 groups.*from 2 to 3, not 10"),
        ([1, 2, 3] * 4, {"time": "k"}, "from 2 to 2, not 10"),
        ([1] * 12, {"group": "k"}, "too few"),
        (range(12), {"time": "k", "runs": 2}, "same in every run"),
        ([1, None, 3] * 4, {"time": "k"}, "first in row 2"),
        (["May", "June"] * 6, {"time": "k"}, "-as-date"),
        (range(12), {"group": "y"}, "is the class"),
        (range(12), {"group": "kk"}, "not an attribute"),
    ],
)
def test_keys_that_cannot_work_are_refused(values, keywords, words):
    data = table(k=list(values))
    with pytest.raises((DataError, OptionError), match=words):
        Evaluation(data).crossValidateModel(ZeroR(), data, **keywords)


def test_rows_without_a_group_stay_together():
    with pytest.warns(TrustWarning, match="missing in 3 of 9 rows"):
        data = with_fold_keys(table(g=["p", None, "q"] * 3), group="g")
    assert sorted(fold.test.tolist() for fold in folds_of(data, 3)) == [[0, 3, 6], [1, 4, 7], [2, 5, 8]]


def test_an_experiment_has_the_same_folds_and_says_so(tmp_path):
    data = wekalike.read(PATIENTS)
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(GradientDescentLogistic(), data, 5, group="patient")
    plan = tmp_path / "plan.toml"
    plan.write_text(
        f'schemes = "GradientDescentLogistic"\ndata = [{{path = "{PATIENTS}", group = "patient"}}]'
    )
    results = Experiment.from_toml(plan, runs=1, folds=5).run(tmp_path / "out")
    assert results["Number_correct"].sum() == evaluation.correct()
    assert "Cross-validation, grouped by 'patient'" in str(wekalike.compare(tmp_path / "out"))


def test_an_experiment_by_time_runs_once_and_reuses_no_grouped_fold(tmp_path):
    data = table(k=np.arange(48) // 4)
    sizes = [
        Experiment(data, "ZeroR", folds=3, **settings).run(tmp_path)["Number_of_training_instances"].tolist()
        for settings in ({"group": "k", "runs": 1}, {"time": "k"})
    ]
    assert sizes == [[32, 32, 32], [12, 24, 36]]
    with pytest.raises(OptionError, match="same in every run"):
        Experiment(data, "ZeroR", time="k", runs=5)


@pytest.mark.parametrize(
    "command",
    [
        "NaiveBayes -t {} -group patient",
        "NaiveBayes -t {} -group 1 -split-percentage 70",
        "experiment {} -W NaiveBayes -group patient -runs 2 -split-percentage 70",
    ],
)
def test_the_commands_say_that_they_grouped(command, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main([word.format(PATIENTS) for word in command.split()]) == 0
    printed = capsys.readouterr().out
    assert "grouped by 'patient'" in printed and "P0" not in printed
