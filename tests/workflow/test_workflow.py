"""Training, testing and predicting without flags."""

import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekalike
from wekalike import Evaluation, Instances, workflow
from wekalike.classifiers import NaiveBayes
from wekalike.workflow import CrossValidation, PercentageSplit, Source, SuppliedTestSet

from command_support import copy_inputs, succeeds, without_times
from support import REFERENCE, sample

pytestmark = pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    copy_inputs(tmp_path, "iris.arff vote.arff two.cost")
    for name in ("customers.csv", "customers_new.csv", "class_not_last.csv"):
        shutil.copy(REFERENCE / "faults" / name, tmp_path)
    monkeypatch.chdir(tmp_path)


def test_training_gives_the_figures_of_evaluation_and_leaves_the_classifier_alone():
    data, classifier = sample("vote"), NaiveBayes()
    expected = Evaluation(data)
    expected.crossValidateModel(classifier, data, 4, seed=3)
    result = workflow.train(classifier, data, CrossValidation(4, seed=3))
    assert [test.kind for test in result.tests] == ["training", "cross_validation"]
    assert result.evaluation.report() == expected.report()
    assert classifier.header is None
    assert result.model.header == data.header


def assert_repeats(result, capsys):
    report = without_times(result.report())
    printed = without_times(succeeds(shlex.split(result.command())[1:]).out)
    assert printed.endswith(report + "\n")
    exec(result.python(), {})
    assert without_times(capsys.readouterr().out) == report + "\n"


@pytest.mark.parametrize(
    ("classifier", "data", "method", "costs"),
    [
        ("OneR -B 3", "iris.arff", CrossValidation(3, seed=7, runs=2), None),
        ("ZeroR", "iris.arff", CrossValidation("loo", jobs=1), None),
        ("NaiveBayes", "vote.arff", PercentageSplit(), "two.cost"),
        ("NaiveBayes", Source("vote.arff", target=0), PercentageSplit(80.5, preserve_order=True), None),
        ('FilteredClassifier -F "Remove -R 1" -W Logistic -- -R 2', "iris.arff", None, None),
        ("OneR", Source("customers.csv", id="customer"), SuppliedTestSet("customers.csv"), None),
    ],
)
def test_the_command_and_the_python_repeat_a_job(classifier, data, method, costs, capsys):
    assert_repeats(workflow.train(classifier, data, method, costs=costs), capsys)


def test_a_saved_model_is_tested_and_that_can_be_repeated(capsys):
    trained = workflow.train("OneR", "iris.arff", None)
    trained.save("my model")
    result = workflow.evaluate("my model", "iris.arff")
    assert result.evaluation.pctCorrect() == trained.evaluation.pctCorrect()
    assert_repeats(result, capsys)


def test_data_in_memory_cannot_be_named_in_a_command():
    with pytest.raises(wekalike.WekalikeError, match="given in memory"):
        workflow.train("ZeroR", sample("iris"), None).command()


def test_the_rows_behind_each_cell_of_the_confusion_matrix():
    test = workflow.train("NaiveBayes", "vote.arff").test
    counts = [[len(test.rows(actual, predicted)) for predicted in (0, 1)] for actual in (0, 1)]
    assert counts == test.evaluation.confusionMatrix().tolist()
    assert set(test.rows("republican", "democrat").class_values()) == {1}
    assert len(test.rows()) == 435


def test_a_result_keeps_its_warnings():
    with pytest.warns(wekalike.TrustWarning, match="separated") as issued:
        result = workflow.train("Logistic", "iris.arff", CrossValidation(2))
    assert [concern.message for concern in result.concerns] == [str(each.message) for each in issued]


def test_a_job_finds_mistakes_before_training():
    with pytest.raises(wekalike.DataError, match=r"vote\.arff: the data lacks"):
        workflow.Job("ZeroR", "iris.arff", SuppliedTestSet("vote.arff"))
    with pytest.raises(wekalike.OptionError, match="need data to train on"):
        workflow.Job("iris.model", None, CrossValidation())


def test_folds_give_each_row_its_own_id():
    table = workflow.train("NaiveBayes", "customers.csv").test.predictions()
    assert table["customer"].tolist() == pd.read_csv("customers.csv")["customer"][table["row"]].tolist()


def test_a_file_and_a_frame_get_the_same_predictions():
    model = workflow.train("NaiveBayes", "customers.csv", None).model
    frame = pd.read_csv("customers_new.csv").set_axis(["first", "second"])
    of_file, of_frame = workflow.predict(model, "customers_new.csv", "p.csv"), workflow.predict(model, frame)
    assert list(of_file.columns[:2]) == ["customer", "predicted"]
    assert list(of_frame.index) == ["first", "second"]
    assert of_file.to_numpy().tolist() == of_frame.to_numpy().tolist()
    assert pd.read_csv("p.csv")["customer"].tolist() == frame["customer"].tolist()
    np.testing.assert_array_equal(of_file.iloc[:, 2:], model.distributionsForInstances(frame))


@pytest.mark.parametrize(
    "ids", [["007", "12"], ["12345678901234567891", "12345678901234567892"], ["1.50", "A17"], ["5", ""]]
)
def test_new_ids_stay_as_written_whatever_the_training_ids_were(ids):
    frame = pd.DataFrame({"row": [1, 2, 3, 4], "x": [0, 1, 8, 9], "y": list("aabb")})
    model = workflow.train("NaiveBayes", Instances.from_pandas(frame).with_roles(id="row"), None).model
    Path("new.csv").write_text(f"x,row\n0,{ids[0]}\n9,{ids[1]}\n")
    workflow.evaluate(model, "new.csv").test.write_predictions("p.csv")
    written = pd.read_csv("p.csv", dtype=str, keep_default_na=False)
    assert (written["row_"].tolist(), written["row"].tolist()) == (ids, ["1", "2"])


@pytest.mark.parametrize("spec", ["IBk", "ZeroR", "Bagging -W IBk -I 2"])
def test_costs_make_labels_of_a_numbered_class_for_a_learner_that_takes_both(spec):
    data, costs = wekalike.read(REFERENCE / "faults/class_1_2.csv"), {"1": [0, 1], "2": [5, 0]}
    result = workflow.train(spec, data, CrossValidation(3), costs=costs)
    assert result.model.header.class_attribute.labels == ("1", "2")
    evaluation = Evaluation(data, costs)
    evaluation.crossValidateModel(result.model, data, 3)
    assert evaluation.totalCost() == result.evaluation.totalCost() > 0


@pytest.mark.parametrize(
    ("spec", "is_told"), [("IBk", True), ("Logistic", False), ("LinearRegression", False)]
)
def test_a_class_of_two_numbers_is_not_regressed_on_in_silence(spec, is_told):
    result = workflow.train(spec, REFERENCE / "faults/class_1_2.csv", None)
    assert any("only the values 1 and 2" in each.message for each in result.concerns) == is_told
