"""What evaluation promises: no leaks, no side effects, and the same results for any number of workers."""

import os
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from wekalike import (
    Attribute,
    Classifier,
    DataError,
    Evaluation,
    Instances,
    OptionError,
    SchemeError,
    TrustWarning,
)
from wekalike.classifiers import FilteredClassifier, GradientDescentLogistic, Logistic, NaiveBayes, ZeroR
from wekalike.data.matching import match
from wekalike.data.storage import Sparse
from wekalike.evaluation.folds import ShuffledFolds
from wekalike.evaluation.predictions import distributions_of
from wekalike.runtime import trust
from wekalike.runtime.parallel import processes

from support import sample


class FirstRow(Classifier):
    """Predicts the class of its first training row, so it depends on their order."""

    def buildClassifier(self, data):
        self.label = int(data.instance(0).classValue())

    def distributionForInstance(self, instance):
        return np.eye(instance.numClasses())[self.label]


def cross_validated(classifier, data, *arguments, **options):
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(classifier, data, *arguments, **options)
    return evaluation


def trained(classifier, data):
    classifier.buildClassifier(data)
    return classifier


@pytest.mark.parametrize(
    "classifier",
    [GradientDescentLogistic(), FilteredClassifier(filter="Discretize", classifier="NaiveBayes")],
)
def test_changing_a_folds_test_rows_leaves_its_model_unchanged(classifier):
    data = sample("labor")
    spoiled = data.copy()
    for row in ShuffledFolds(data.class_values(), True, 5)[2].test:
        spoiled.instance(row).setValue("duration", 1e6)
        spoiled.instance(row).setMissing("vacation")
    before, after = (
        [
            model.distributionsForInstances(data)
            for model in cross_validated(classifier, each, 5, keep_models=True).models
        ]
        for each in (data, spoiled)
    )
    assert [np.array_equal(*pair) for pair in zip(before, after, strict=True)] == [
        False,
        False,
        True,
        False,
        False,
    ]


@given(
    st.integers(0, 2),
    st.booleans(),
    st.lists(st.lists(st.integers(0, 1), min_size=3, max_size=3), min_size=1),
)
def test_a_classifier_sees_everything_of_a_test_row_but_its_class(target, is_sparse, rows):
    seen = []

    class Spy(ZeroR):
        def distributionsForInstances(self, data):
            seen.append(data)
            return super().distributionsForInstances(data)

    cells = np.array(rows, dtype=float)
    attributes = [Attribute(name, "ny") for name in "abc"]
    data = Instances.from_numpy(
        sparse.csr_array(cells) if is_sparse else cells.copy(), attributes, target=target
    )
    Evaluation(data).evaluateModel(trained(Spy(), data), data)
    np.testing.assert_array_equal(data.to_numpy(), cells)
    cells[:, target] = np.nan
    np.testing.assert_array_equal(seen[0].to_numpy(), cells)
    assert isinstance(seen[0].store, Sparse) == is_sparse


def test_cross_validation_leaves_the_classifier_and_the_data_alone():
    data = sample("iris")
    fresh, used, cells = NaiveBayes(), trained(NaiveBayes(), data[:100]), data.to_numpy().copy()
    text = str(used)
    assert str(cross_validated(fresh, data)) == str(cross_validated(used, data))
    assert (fresh.header, str(used)) == (None, text)
    np.testing.assert_array_equal(data.to_numpy(), cells)


@pytest.mark.parametrize("classifier", [FirstRow(), Logistic(ridge=1)])
def test_results_do_not_depend_on_the_number_of_workers(classifier):
    data = sample("credit-g")
    one, three = (cross_validated(classifier, data, 5, runs=2, jobs=jobs).predictions() for jobs in (1, 3))
    pd.testing.assert_frame_equal(one, three, check_exact=True)


def test_workers_that_are_not_forked_get_a_local_class(monkeypatch):
    class Local(FirstRow):
        pass

    monkeypatch.setattr(processes, "CAN_FORK", False)
    data = sample("iris")
    assert str(cross_validated(Local(), data, 3, jobs=2)) == str(cross_validated(FirstRow(), data, 3, jobs=1))


def test_predictions_join_to_the_file_and_runs_take_the_following_seeds():
    data = sample("vote")
    table = cross_validated(NaiveBayes(), data, 4, seed=3, runs=2).predictions()
    assert list(table) == [
        "row",
        "run",
        "fold",
        "weight",
        "actual",
        "predicted",
        "p(democrat)",
        "p(republican)",
    ]
    assert table["actual"].tolist() == data.to_pandas()["Class"][table["row"]].tolist()
    second = table[table["run"] == 2].drop(columns="run").reset_index(drop=True)
    pd.testing.assert_frame_equal(
        second, cross_validated(NaiveBayes(), data, 4, 4).predictions().drop(columns="run")
    )


def test_leaving_one_out_makes_the_majority_always_wrong():
    data = sample("iris")
    assert cross_validated(ZeroR(), data, len(data)).correct() == 0


def test_one_warning_for_each_topic_says_in_how_many_folds():
    class Doubting(ZeroR):
        def buildClassifier(self, data):
            super().buildClassifier(data)
            if len(data) == 12:
                trust.warn("small", "Too few rows.")
                trust.warn("small", "Far too few.")

    for jobs in (1, 2):
        with pytest.warns(TrustWarning) as caught:
            cross_validated(Doubting(), sample("weather.nominal"), jobs=jobs)
        assert [str(warning.message) for warning in caught] == ["In 4 of 10 folds: Too few rows."]


def test_abstaining_is_reported():
    class Silent(ZeroR):
        def distributionsForInstances(self, data):
            return (
                super().distributionsForInstances(data)
                * (data.attributeToDoubleArray("outlook") > 0)[:, None]
            )

    with pytest.warns(TrustWarning, match="No prediction was made for 5 rows"):
        evaluation = cross_validated(Silent(), sample("weather.nominal"))
    assert (
        "UnClassified Instances                   5               35.7143 %" in evaluation.toSummaryString()
    )


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_failing_plug_in_is_named_with_its_line(jobs):
    class Broken(ZeroR):
        def buildClassifier(self, data):
            np.linalg.inv(np.zeros((2, 2)))

    line = Broken.buildClassifier.__wrapped__.__code__.co_firstlineno + 1
    with pytest.raises(
        SchemeError, match=rf"Broken failed with LinAlgError.*test_evaluation.py, line {line},"
    ):
        cross_validated(Broken(), sample("iris"), jobs=jobs)


def test_a_worker_that_dies_is_an_error_also_once_kernels_are_loaded(monkeypatch):
    monkeypatch.setattr("wekalike.runtime.kernels.may_compile", lambda: True)
    parent = os.getpid()

    class Fatal(ZeroR):
        def buildClassifier(self, data):
            assert os.getpid() != parent
            os._exit(3)

    with pytest.raises(SchemeError, match="status 3"):
        cross_validated(Fatal(), sample("iris"), jobs=2)


def reordered(data):
    """Return the same rows with the columns and all labels backwards, and a column more."""
    frame = data.to_pandas().iloc[:, ::-1].assign(extra=1.0)
    for name in frame.select_dtypes("category"):
        frame[name] = frame[name].cat.reorder_categories(frame[name].cat.categories[::-1])
    return Instances.from_pandas(frame, data.classAttribute().name())


@pytest.mark.parametrize("made_from_test_data", [False, True])
def test_test_data_is_matched_by_name_and_label(made_from_test_data):
    data = sample("credit-g")
    model, other, costs = trained(NaiveBayes(), data), reordered(data), np.array([[0, 1], [5, 0]])
    plain = Evaluation(data, costs)
    matched = Evaluation(other, costs[::-1, ::-1]) if made_from_test_data else Evaluation(data, costs)
    with warnings.catch_warnings(action="error"):
        np.testing.assert_array_equal(plain.evaluateModel(model, data), matched.evaluateModel(model, other))
    assert matched.report(complexity=True) == plain.report(complexity=True)


def test_predictions_of_different_classes_are_not_mixed():
    with pytest.raises(DataError, match="Make a new Evaluation"):
        cross_validated(ZeroR(), sample("iris")).crossValidateModel(ZeroR(), sample("vote"))


def test_without_training_data_there_are_no_relative_errors():
    data = sample("iris")
    evaluation = Evaluation(data.header)
    assert evaluation.evaluateModelOnce(trained(NaiveBayes(), data), data.instance(149)) == 2
    assert np.isnan(evaluation.relativeAbsoluteError())
    assert "Relative" not in evaluation.toSummaryString()


@pytest.mark.parametrize("options", [{"folds": 1}, {"folds": 151}, {"runs": 0}, {"jobs": 0}])
def test_impossible_settings_are_refused(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        cross_validated(ZeroR(), sample("iris"), **options)


def test_data_in_partitions_needs_only_the_small_interface():
    class Elsewhere:
        def __init__(self, data):
            self._data, self.header, self.weights = data, data.header, data.weights
            self.class_values, self.relationName = data.class_values, data.relationName
            self.sumOfWeights, self.fold_keys = data.sumOfWeights, None

        def __len__(self):
            return len(self._data)

        def take(self, rows):
            return Elsewhere(self._data.take(rows))

        def on_sample(self, work, rows):
            return work(self._data[:rows])

        def each(self, work):
            yield np.arange(len(self)), work(self._data)

        def matched(self, header):
            return Elsewhere(match(self._data, header))

        def predict(self, classifier):
            return distributions_of(classifier, self._data)

    class Remote(ZeroR):
        trains_in_partitions = True

        def buildClassifier(self, data):
            super().buildClassifier(data._data)

    data = sample("diabetes")
    assert str(cross_validated(Remote(), Elsewhere(data))) == str(cross_validated(ZeroR(), data))


@pytest.mark.parametrize("name", ["iris", "cpu"])
def test_priors_and_costs_follow_a_class_in_another_letter_case(name):
    data = sample(name)
    model, frame, costs, shouted_costs = trained(ZeroR(), data[:130]), data.to_pandas(), None, None
    if name == "iris":
        labels, order = frame["class"].cat.categories, [1, 2, 0]
        frame["class"] = frame["class"].cat.reorder_categories(labels[order]).cat.rename_categories(str.upper)
        costs = np.array([[0, 1, 2], [3, 0, 4], [5, 6, 0]])
        shouted_costs = costs[np.ix_(order, order)]
    shouted = Instances.from_pandas(frame.rename(columns=str.upper))
    figures = []
    for test, matrix in ((data, costs), (shouted, shouted_costs)):
        evaluation = Evaluation(test[20:], matrix)
        evaluation.evaluateModel(model, test)
        figures.append([evaluation.relativeAbsoluteError(), evaluation.totalCost()])
    assert figures[0] == figures[1] and figures[0][0] > 0
