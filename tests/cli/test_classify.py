"""The classifier command, beyond what is compared with Weka."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import wekalike
from wekalike import Evaluation, runClassifier
from wekalike.classifiers import Logistic, NaiveBayes, OneR

from command_support import command, copy_inputs, succeeds, without_times
from support import REFERENCE, sample

PLUG_IN = """\
from wekalike import Classifier, Option, runClassifier

class Fixed(Classifier):
    '''Always gives the same answer.'''
    label = Option(0, "-L", "The label's position.")

    def buildClassifier(self, data):
        self.answer = [0.0] * data.numClasses()
        self.answer[self.label] = 1.0

    def distributionForInstance(self, instance):
        return self.answer

if __name__ == "__main__":
    runClassifier(Fixed())
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    copy_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("-t diabetes.arff", "logistic-diabetes"),
        ("-t weather.numeric.arff -p 0", "logistic-weather.numeric-p0"),
    ],
)
def test_wekas_report(line, name):
    expected = (REFERENCE / "weka" / "text" / f"{name}.txt").read_text()
    assert without_times(succeeds(f"Logistic {line}").out) == without_times(expected)


def test_the_main_job_labels_its_figures_and_warns_of_nothing():
    result = succeeds("GradientDescentLogistic -t credit-g.arff")
    assert "(optimistic: the model has seen these rows)\n\n=== Error on training data ===" in result.out
    assert "(figures are pooled over 10 folds)\n\n\n=== Stratified cross-validation ===" in result.out
    assert result.err == ""


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("Logistic", 2, "no training file"),
        ("Logistic -t absent.arff", 1, "absent.arff"),
        ("Logistic -t iris.arff -T absent.arff", 1, "absent.arff"),
        ("Logistic -t iris.arff -j", 2, "no option '-j'"),
        ("Logistic -t iris.arff -R 1 -R 2", 2, "-R is given twice"),
        ("Logistic -t iris.arff -R -1", 2, "at least 0"),
        ("Logistic -t cpu.arff", 1, "'class' is numeric"),
        ("Logistic -t iris.arff -c klass", 2, "Did you mean 'class'"),
        ("Logistic -t iris.arff -T vote.arff", 1, "vote.arff: the data lacks"),
        ("ZeroR -t iris.arff -x 1", 2, "at least 2"),
        ("ZeroR -t iris.arff -x 151", 2, "number of rows (150)"),
        ("ZeroR -t iris.arff -x 5 -split-percentage 50", 2, "-x cannot go with -split-percentage"),
        ("ZeroR -t iris.arff -x 10 -T iris.arff", 2, "-x cannot go with -T"),
        ("ZeroR -t iris.arff -no-cv -T iris.arff", 2, "-no-cv cannot go with -T"),
        ("ZeroR -t iris.arff -split-percentage 50 -T iris.arff", 2, "cannot go with -T"),
        ("ZeroR -t iris.arff -split-percentage 0.1", 2, "none to train"),
        ("ZeroR -t iris.arff -preserve-order", 2, "needs -split-percentage"),
        ("ZeroR -t iris.arff -distribution", 2, "needs -p"),
        ("ZeroR -t iris.arff -p 9", 2, "'9' is not an attribute"),
        ("ZeroR -t iris.arff -p 0 -threshold-file x.arff", 2, "cannot go with -threshold-file"),
        ("ZeroR -t iris.arff -threshold-file x.arff -threshold-label rose", 1, "no label 'rose'"),
        ("ZeroR -t cpu.arff -threshold-file x.arff", 2, "needs a nominal class"),
        ("ZeroR -t iris.arff -threshold-file x.xlsx", 1, "not supported"),
        ("ZeroR -t iris.arff -m two.cost", 1, "has 3 labels"),
        ("ZeroR -t iris.arff -toggle Luck", 2, "no metric 'Luck'"),
        ("ZeroR -t iris.arff -classifications XML", 2, "PlainText, CSV or Null"),
        ("ZeroR -t iris.arff -html x.html -boundary class,1", 2, "numeric"),
        ("ZeroR -t iris.arff -pmml x.pmml", 2, "ZeroR"),
        ("ZeroR -t iris.arff -l m", 2, "-l cannot go with -t"),
        ("ZeroR -l m -p 0", 2, "add -T"),
        ("OneR -l m -T iris.arff -B 6", 2, "-B cannot go with -l"),
        ("ZeroR -l iris.arff -T iris.arff", 1, "not a wekalike model"),
        ("ZeroR -t iris.arff -d ./iris.arff", 2, "also an input"),
        ("ZeroR -t iris.arff -d x -predictions x", 2, "also the file for -d"),
        ("ZeroR -t iris.arff -d nowhere/x", 1, "does not exist"),
        ("ZeroR -t iris.arff -d .", 1, "is a folder"),
        ("OneR -t iris.arff -cluster local", 2, "OneR cannot train on a cluster"),
        ("Logistic -t iris.arff -cluster local -p 1", 2, "stay on the workers"),
        ("Logistic -t iris.arff -cluster local -html x.html", 2, "stay on the workers"),
        ("ZeroR -t iris.arff -d -", 2, "-d needs the name of a file"),
        ("ZeroR -t - -T -", 2, "both read standard input"),
        ("FilteredClassifier -W Logistic -- -R 1 -t iris.arff", 2, "put -t and its like before it"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(line, status, message):
    before = {path: path.stat().st_mtime_ns for path in Path().iterdir()}
    result = command(line)
    assert (result.status, result.out) == (status, "")
    assert result.err.startswith("wekalike: error: ")
    assert message in result.err
    assert {path: path.stat().st_mtime_ns for path in Path().iterdir()} == before


def test_a_broken_row_is_reported_with_its_line():
    Path("bad.arff").write_text("@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data\n1,a\nx,b\n")
    assert command("ZeroR -t bad.arff").err.startswith("wekalike: error: bad.arff, line 6: ")


def test_a_class_without_labels_is_refused():
    assert "'c' has no labels" in command("ZeroR -t - -no-cv", "@relation r\n@attribute c {}\n@data\n?\n").err


def test_the_class_by_name_and_data_from_standard_input():
    by_name = succeeds("OneR -t - -c outlook", Path("weather.nominal.arff").read_text())
    assert without_times(by_name.out) == without_times(succeeds("OneR -t weather.nominal.arff -c 1").out)


@pytest.mark.parametrize(("flags", "start"), [("", "Logistic"), ("-o -v", "In 10 of 10 folds: Logistic")])
def test_a_warning_is_given_once(flags, start):
    (warning,) = succeeds(f"Logistic -t iris.arff {flags}").err.splitlines()
    assert warning.startswith(f"wekalike: warning: {start}: the classes are separated")


def test_json_has_every_figure_at_full_precision():
    data = sample("credit-g")
    evaluation, model = Evaluation(data, [[0, 1], [5, 0]]), Logistic(ridge=1)
    evaluation.crossValidateModel(model, data, 3, seed=5, runs=2)
    model.buildClassifier(data)
    found = json.loads(succeeds("Logistic -R 1 -t credit-g.arff -x 3 -s 5 -runs 2 -m two.cost -json").out)
    folds = found["cross_validation"]
    assert (found["labels"], folds["folds"], folds["runs"], found["warnings"]) == (["good", "bad"], 3, 2, [])
    assert folds["summary"]["rmse"] == evaluation.rootMeanSquaredError()
    assert folds["summary"]["total_cost"] == evaluation.totalCost()
    assert folds["per_class"]["roc_area"][1] == evaluation.areaUnderROC("bad")
    assert folds["confusion"] == evaluation.confusionMatrix().tolist()
    assert found["training"]["summary"]["total"] == 1000
    assert found["model"]["coefficients"] == model.coefficients().to_dict("records")


def test_json_with_undefined_figures_warnings_inference_and_predictions():
    assert json.loads(succeeds("ZeroR -t iris.arff -json").out)["training"]["weighted"]["mcc"] is None
    assert json.loads(succeeds("ZeroR -t cpu.arff -json").out)["training"]["summary"]["correlation"] == 0
    assert "model" not in json.loads(succeeds("ZeroR -t cpu.arff -json -no-cv -o -v").out)
    found = json.loads(succeeds("Logistic -t iris.arff -inference -json -p 1 -split-percentage 98").out)
    assert "separated" in found["warnings"][0]["message"]
    assert found["model"]["inference"]["withheld"]
    listed = found["split"]["predictions"]
    rows = np.array(listed["row"]) - 1
    assert listed["attributes"] == {"sepallength": sample("iris").to_numpy()[rows, 0].tolist()}


def test_leave_one_out():
    assert without_times(succeeds("OneR -t labor.arff -x loo").out) == without_times(
        succeeds("OneR -t labor.arff -x 57").out
    )


def test_listed_and_written_predictions_join_to_the_file():
    line = "NaiveBayes -t iris.arff -predictions said.csv -classifications 'CSV -row-numbers -p petalwidth'"
    listed = list(csv.DictReader(succeeds(line).out.splitlines()[4:]))
    rows, data = np.array([int(row["row"]) - 1 for row in listed]), sample("iris")
    assert [float(row["petalwidth"]) for row in listed] == data.to_numpy()[rows, 3].tolist()
    assert [int(row["fold"]) for row in listed] == np.repeat(np.arange(1, 11), 15).tolist()
    evaluation = Evaluation(data)
    evaluation.crossValidateModel(NaiveBayes(), data)
    written = wekalike.read("said.csv").to_pandas()
    assert written["row"].tolist() == (rows + 1).tolist()
    assert written["p(Iris-setosa)"].tolist() == evaluation.predictions()["p(Iris-setosa)"].tolist()
    heading, first = succeeds("ZeroR -t iris.arff -p 0 -row-numbers").out.splitlines()[4:6]
    assert (heading.split()[:3], first.split()[:3]) == (["inst#", "row", "fold"], ["1", "141", "1"])


def test_listed_text_stays_text_in_a_spreadsheet():
    Path("odd.arff").write_text(
        "@relation r\n@attribute =name string\n@attribute c {'a,=1'}\n@data\n=1+1,'a,=1'\n'x,@y',?\n-5,?\n"
    )
    printed = succeeds("ZeroR -t odd.arff -no-cv -classifications 'CSV -p 1'").out
    table = list(csv.reader(io.StringIO(printed.partition("===\n")[2].strip())))
    assert [row[-1] for row in table] == ["'=name'", "'=1+1'", "'x,@y'", "-5"]
    assert {len(row) for row in table} == {6}


def test_a_saved_model_scores_a_spreadsheet_with_other_columns():
    succeeds("Logistic -R 1 -t weather.numeric.arff -d play.model -no-cv")
    Path("new.csv").write_text(
        "id,windy,humidity,temperature,outlook\n7,FALSE,85,85,sunny\n8,TRUE,70,60,foggy\n"
    )
    result = succeeds("Logistic -l play.model -T new.csv -p outlook,id")
    on_training = succeeds("Logistic -R 1 -t weather.numeric.arff -no-cv -p 1").out.splitlines()[5].split()
    first, second = (line.split() for line in result.out.splitlines()[5:7])
    assert first == ["1", "1:?", on_training[2], on_training[-2], "(7,sunny)"]
    assert second[-1] == "(8,foggy)"
    assert result.err.count("warning") == result.err.count("'foggy'") == 1
    assert "nothing to score" in succeeds("Logistic -l play.model -T new.csv").err


def test_a_loaded_model_must_be_the_named_one_and_repeats_its_warnings():
    succeeds("Logistic -t iris.arff -d iris.model -no-cv")
    assert "this is a Logistic, not a ZeroR" in command("ZeroR -l iris.model -T iris.arff").err
    assert "predicts 'class'" in command("Logistic -l iris.model -T iris.arff -c 1").err
    assert "separated" in succeeds("Logistic -l iris.model -T iris.arff -c last").err
    assert "Odds Ratios" in succeeds("Logistic -l iris.model").out


def test_a_threshold_decides_the_reported_classes():
    found = json.loads(succeeds("Logistic -t diabetes.arff -threshold 0 -json").out)
    assert found["cross_validation"]["confusion"] == [[0, 500], [0, 268]]


def test_notes_say_what_has_no_effect():
    assert "does not change them" in succeeds("ZeroR -t vote.arff -m two.cost").err
    assert "-x has no effect" in succeeds("ZeroR -t vote.arff -no-cv -x 3").err
    assert "left out of every figure" in succeeds("ZeroR -t edge.arff -no-cv").err


def test_a_page_and_pmml_are_written():
    succeeds("Logistic -R 1 -t iris.arff -x 2 -o -v -html page.html -boundary 1,petalwidth -pmml model.pmml")
    assert "Stratified cross-validation" in Path("page.html").read_text()
    assert "<PMML" in Path("model.pmml").read_text()


def test_a_cluster_gives_the_local_report():
    from wekalike.cluster.connection import local_cluster

    with local_cluster(1) as cluster:
        for flags in ("-t diabetes.arff -x 2 -o -d saved.model", "-l saved.model -T diabetes.arff -p 0"):
            remote = succeeds(f"Logistic {flags} -cluster {cluster.scheduler_address}")
            assert without_times(remote.out) == without_times(succeeds(f"Logistic {flags}").out)


def test_a_plug_in_file_runs_in_workers_and_its_fault_is_located():
    Path("mine.py").write_text(PLUG_IN)
    assert "168               38.6207 %" in succeeds("mine.py:Fixed -L 1 -t vote.arff -o -v -jobs 2").out
    for flags in ("", "-o -v -jobs 2"):
        result = command(f"mine.py:Fixed -L 9 -t vote.arff {flags}")
        assert result.status == 1
        assert "Fixed failed with IndexError" in result.err
        assert "mine.py, line 9, in buildClassifier" in result.err
        assert "Traceback" not in result.err


def test_a_saved_wrapper_is_loaded_by_the_name_of_its_plug_in():
    Path("mine.py").write_text(PLUG_IN)
    succeeds("FilteredClassifier -t vote.arff -no-cv -d wrapped.model -W mine.py:Fixed -- -L 1")
    assert "168               38.6207 %" in succeeds("mine.py:Fixed -l wrapped.model -T vote.arff").out
    assert "mine.py:Fixed -t FILE" in succeeds("mine.py:Fixed -h").out


def test_what_a_plug_in_prints_stays_out_of_the_json():
    Path("noisy.py").write_text(
        PLUG_IN.replace("return self.answer", "return print('thinking') or self.answer")
    )
    result = succeeds("noisy.py:Fixed -t weather.nominal.arff -json")
    assert (json.loads(result.out)["training"]["summary"]["correct"], "thinking" in result.err) == (9, True)


def test_a_script_gets_the_whole_command_line():
    Path("mine.py").write_text(PLUG_IN)

    def script(flags):
        return subprocess.run([sys.executable, "mine.py", *flags.split()], capture_output=True, text=True)

    assert "168               38.6207 %" in script("-L 1 -t vote.arff -o -v -jobs 2 -d fixed.model").stdout
    assert "168               38.6207 %" in script("-l fixed.model -T vote.arff").stdout
    assert script("-t absent.arff").returncode == 1


def test_run_classifier_keeps_the_settings_that_no_flag_changes(capsys):
    model = Logistic(ridge=2, max_iterations=50)
    assert runClassifier(model, ["-t", "iris.arff", "-M", "60", "-no-cv"]) == 0
    assert (model.ridge, model.max_iterations) == (2, 60)
    assert "ridge parameter of 2.0" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="2"):
        runClassifier(OneR(), ["-t"])


def test_c_may_point_at_a_loaded_models_class_in_another_letter_case(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.csv").write_text("x,paid\n1,no\n2,no\n8,yes\n9,yes\n")
    (tmp_path / "test.csv").write_text("PAID,X\nno,1\nyes,9\n")
    succeeds("NaiveBayes -t train.csv -no-cv -d paid.model")
    assert "2              100" in succeeds("NaiveBayes -l paid.model -T test.csv -c first").out
