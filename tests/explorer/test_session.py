"""The Explorer without its widgets: every result is repeated by the command and the Python that it shows."""

import contextlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import wekalike
from wekalike import DataError, OptionError
from wekalike.explorer.state.session import new_session
from wekalike.explorer.state.settings import set_from_text
from wekalike.io.options import ReadOptions

from command_support import succeeds, without_times
from explorer_support import write_messy_csv
from support import ROOT

pytestmark = pytest.mark.xdist_group("explorer session")

PLUG_INS = '''
import os
from wekalike import Classifier

class Endless(Classifier):
    """Never returns, and never lets another thread run."""

    def buildClassifier(self, data):
        with open("pid", "w") as file:
            file.write(f"{os.getpid()}\\n")
        sum(range(10**18))

    def distributionForInstance(self, instance):
        return [1, 0, 0]

class Crash(Endless):
    def buildClassifier(self, data):
        os._exit(3)

class Broken(Endless):
    def buildClassifier(self, data):
        raise KeyError("oops")
'''


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    outside = tmp_path_factory.mktemp("explorer")
    folder = outside / "start"
    folder.mkdir()
    for name in ("iris", "cpu", "diabetes"):
        shutil.copy(ROOT / "datasets" / f"{name}.arff", folder)
    shutil.copy(folder / "iris.arff", outside / "secret.arff")
    (folder / "link.arff").symlink_to(outside / "secret.arff")
    (folder / "up").symlink_to(outside)
    (folder / "mine.py").write_text(PLUG_INS)
    (folder / "costs.txt").write_text("no: 0 1\nyes: 5 0\n")
    write_messy_csv(folder / "messy.csv", rows=120, measures=3)
    names = [f"mine.py:{name}" for name in ("Endless", "Crash", "Broken")]
    with contextlib.chdir(folder), new_session(names) as session:
        yield session


@pytest.fixture
def session(shared):
    """A fresh session, which shares the worker processes of the others."""
    return type(shared)(shared.files, shared.catalogue, shared.workers)


def ended(task):
    assert task is None or task.ended.wait(300)
    return task


def done(task):
    assert task is None or (ended(task).status, task.error) == ("done", "")


def opened(session, path, **options):
    session.data.open(path, ReadOptions(**options))
    done(session.data.task)
    return session.data.stage


def filtered(session, *specs):
    for spec in specs:
        assert session.filter.choose(spec) is None
        session.data.apply(session.filter.checked())
        done(session.data.task)
    return session.data.stage


def trained(session, spec, **testing):
    assert session.classifying.classifier.choose(spec) is None
    for name, value in testing.items():
        setattr(session.classifying.testing.handler, name, value)
    run = session.classifying.start()
    done(run.task)
    return run


def messy(session):
    opened(session, "messy.csv")
    session.data.set_class("churned")
    session.data.set_role("closing fee", "ignore")
    session.data.set_role("customer id", "id")
    session.data.set_role("signed up", "ignore")
    return session.data.stage


def repeated(session, repeat):
    """Return what the shown command prints, and what the shown program prints."""
    lines = session.files.shown(repeat.command).split(" &&\n")
    from_command = [succeeds(shlex.split(line)[1:]).out for line in lines][-1]
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(session.files.shown(repeat.python), {})
    return from_command, printed.getvalue()


def assert_repeats(session, run):
    for text in repeated(session, run.findings.repeat):
        # A command first echoes its options.
        assert (
            without_times(text)
            .strip()
            .endswith(without_times(session.files.shown(run.findings.text)).strip())
        )


@pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
class TestRepeating:
    @pytest.mark.parametrize(
        "testing",
        [
            {"folds": 4, "runs": 2, "seed": 7, "costs": "costs.txt", "toggle": "Probabilities"},
            {"folds": 3, "group": "plan"},
            {"method": "Percentage split", "percent": 70, "preserve_order": True},
            {"method": "Test file", "test_file": "messy.csv"},
        ],
        ids=["repeated folds with costs", "groups", "split", "test file"],
    )
    def test_each_way_of_testing_behind_filters(self, session, testing):
        messy(session)
        filtered(session, "ReplaceMissingValues", "Discretize -B 3")
        assert_repeats(session, trained(session, "NaiveBayes", **testing))

    def test_a_numeric_class_on_the_training_data(self, session):
        opened(session, "cpu.arff")
        run = trained(session, "ZeroR", method="Training data")
        assert_repeats(session, run)
        assert any("flatter" in caution for caution in run.findings.cautions)

    def test_the_filtered_data(self, session):
        messy(session)
        stage = filtered(session, "Standardize", "RemovePercentage -P 25")
        repeat = stage.spec.repeat(stage.unfiltered.header)
        wekalike.write(stage.data, "shown.arff")
        for again in (lambda: succeeds(shlex.split(repeat.command)[1:]), lambda: exec(repeat.python, {})):
            again()
            with open("shown.arff") as shown, open("filtered.arff") as made:
                assert shown.read() == made.read()
            os.remove("filtered.arff")
        assert len(stage.data) == 90 and "training rows alone" in stage.filter_notes[-1]

    @pytest.mark.parametrize("filters", [(), ("Discretize -B 3",)])
    def test_a_selection(self, session, filters):
        messy(session)
        filtered(session, *filters)
        session.selecting.evaluator.choose("InfoGainAttributeEval")
        session.selecting.suit_search()
        run = session.selecting.start()
        done(run.task)
        assert "monthly spend" in run.findings.text.partition("Ranked attributes:")[2].splitlines()[1]
        assert_repeats(session, run)

    @pytest.mark.parametrize("paths", [[], ["iris.arff", "diabetes.arff"]], ids=["open data", "files"])
    def test_an_experiment(self, session, paths):
        messy(session)
        filtered(session, "Discretize")
        state = session.experimenting
        state.contest.handler.classifiers = ["ZeroR", "NaiveBayes"]
        state.settings.handler.runs, state.settings.handler.folds = 2, 3
        for path in paths:
            state.add_file(path)
        run = state.start()
        done(run.task)
        assert ("Discretize" in run.findings.text) == (not paths)
        # Only the figures are compared, since a command cannot give the classifiers names.
        shown, *again = (
            re.findall(r"\d+\.\d+\(\d+\.\d+\)", text)
            for text in (run.findings.text, *repeated(session, run.findings.repeat))
        )
        assert len(shown) == 2 * max(len(paths), 1) and again == [shown, shown]

    def test_a_saved_model_is_loaded_and_scores_a_file(self, session):
        opened(session, "iris.arff")
        run = trained(session, "OneR")
        shutil.copy(run.model_path(), "OneR.model")
        loaded = session.classifying.load("OneR.model")
        done(loaded.task)
        assert all(loaded.findings.text.strip() in text for text in repeated(session, loaded.findings.repeat))
        for model in (run, loaded):
            scoring = session.classifying.score(model, "iris.arff")
            done(scoring.task)
            assert scoring.outcome == "96.00% correct"
            assert_repeats(session, scoring)

        with open("new.csv", "w") as file:
            file.write("sepallength,sepalwidth,petallength,petalwidth\n5,3,1.4,0.2\n")
        scoring = session.classifying.score(run, "new.csv")
        done(scoring.task)
        assert scoring.test.predictions()["predicted"].tolist() == ["Iris-setosa"]


def test_a_supervised_filter_is_learned_again_in_each_fold(session):
    rng = np.random.default_rng(1)
    cells = np.column_stack([rng.normal(size=(60, 400)), np.arange(60) % 2])
    attributes = [*(wekalike.Attribute(f"x{at}") for at in range(400)), wekalike.Attribute("y", ["a", "b"])]
    wekalike.write(wekalike.Instances.from_numpy(cells, attributes), "noise.arff")
    opened(session, "noise.arff")
    stage = filtered(session, 'AttributeSelection -E CorrelationAttributeEval -S "Ranker -N 15"')
    flattered = wekalike.workflow.train("NaiveBayes", stage.data).evaluation.pctCorrect()
    assert flattered > 80
    assert trained(session, "NaiveBayes").test.evaluation.pctCorrect() < 65

    session.selecting.folding.handler.folds = 5
    with pytest.raises(OptionError, match="have seen all the rows"):
        session.selecting.start()


def test_roles_and_types_can_be_undone(session):
    first = opened(session, "messy.csv")
    header = messy(session).data.header
    assert header.class_attribute.name() == "churned"
    assert [header.attribute(name).role for name in ("customer id", "closing fee")] == ["id", "ignored"]
    with pytest.raises(OptionError, match="is the class"):
        session.data.set_role("churned", "ignore")

    session.data.set_type("closing fee", "nominal")
    done(session.data.task)
    changed = session.data.stage.data
    assert changed.attribute("closing fee").isNominal() and changed.classAttribute().name() == "churned"
    assert changed.attribute("closing fee").role == "ignored"
    for _ in range(10):
        session.data.undo()
    assert session.data.stage is first


def test_a_broken_file_or_filter_loses_nothing(session):
    stage = opened(session, "iris.arff")
    with open("broken.arff", "w") as file:
        file.write("@relation r\n@attribute x numeric\n@data\nseven\n")
    session.data.open("broken.arff")
    assert "line 4" in ended(session.data.task).error
    session.filter.choose("Remove -R nothing")
    session.data.apply(session.filter.checked())
    assert "'nothing' is not an attribute" in ended(session.data.task).error
    assert session.data.stage is stage


def test_a_file_that_changed_is_not_trained_on(session):
    shutil.copy("iris.arff", "changing.arff")
    opened(session, "changing.arff")
    with open("changing.arff", "a") as file:
        file.write("1,1,1,1,Iris-setosa\n")
    assert "has changed since it was opened" in ended(session.classifying.start().task).error


def test_a_refused_value_keeps_a_run_from_starting(session):
    opened(session, "iris.arff")
    form = session.classifying.testing
    reason = form.edit("folds", "1", lambda: set_from_text(form.handler, form.handler.declared["folds"], "1"))
    assert "at least 2" in reason
    with pytest.raises(OptionError, match="at least 2"):
        session.classifying.start()


def test_plug_ins_that_hang_crash_or_fail(session):
    opened(session, "iris.arff")
    names = {label.split()[0]: name for name, label in session.catalogue.labels("classifier").items()}
    runs = {}
    for name in ("Endless", "Broken", "Crash"):
        session.classifying.classifier.choose(names[name])
        runs[name] = session.classifying.start()
        if name != "Endless":
            ended(runs[name].task)
    assert "KeyError: 'oops'" in runs["Broken"].task.error and "mine.py" in runs["Broken"].task.error
    assert "ended abruptly" in runs["Crash"].task.error

    while not (os.path.exists("pid") and os.path.getsize("pid")):
        assert runs["Endless"].task.is_running
        time.sleep(0.05)
    runs["Endless"].task.stop()
    assert ended(runs["Endless"].task).status == "stopped"
    with open("pid") as file:
        assert not psutil.pid_exists(int(file.read()))
    assert trained(session, "ZeroR").outcome == "33.33% correct"


@pytest.mark.parametrize("path", ["../secret.arff", "link.arff", "up/secret.arff", "../*.arff", "../absent"])
def test_no_file_outside_the_folder_is_read(session, path):
    opened(session, "iris.arff")
    for use in (session.data.open, session.classifying.load, session.experimenting.add_file):
        with pytest.raises(OptionError, match="outside the folder"):
            use(path)
    for name in ("test_file", "costs"):
        with pytest.raises(OptionError, match="outside the folder"):
            setattr(session.classifying.testing.handler, name, path)
    for flag in ("-C", "-N"):
        assert "outside the folder" in session.classifying.classifier.choose(
            f"CostSensitiveClassifier {flag} {path}"
        )


@pytest.mark.parametrize("path", ["*.arff", "*/secret.arff", "-", ".", ""])
def test_only_one_plain_file_is_read(session, path):
    for use in (session.data.open, session.experimenting.add_file):
        with pytest.raises(DataError, match="no such file"):
            use(path)


def test_workbooks_and_parquet_folders_are_listed_and_opened(session):
    faults = ROOT / "tests" / "reference" / "faults"
    shutil.copy(faults / "study.xlsx", ".")
    shutil.copytree(faults / "by_region.parquet", "by_region.parquet")
    assert {"study.xlsx", "by_region.parquet"} <= set(session.files.listing(".").files)
    opened(session, "study.xlsx", sheet="Sheet1")
    opened(session, "by_region.parquet")
    Path("by_region.parquet", "more.parquet").symlink_to(os.path.abspath("../secret.arff"))
    with pytest.raises(OptionError, match="outside the folder"):
        session.data.open("by_region.parquet")


def test_links_that_lead_out_are_not_listed(session):
    folders, files = session.files.listing(".")
    assert "iris.arff" in files and "link.arff" not in files and "up" not in folders


def test_an_upload_cannot_choose_its_folder(session):
    path = session.files.new_path("../../evil.csv")
    assert os.path.dirname(os.path.dirname(path)) == session.files.scratch
    assert session.files.shown(f"-t {path}") == "-t _.._evil.csv"


def test_only_the_plug_ins_of_the_command_can_be_named(session):
    for spec in ("mine.py:Other", "Bagging -W os.system", "sklearn.svm.SVC"):
        assert "cannot name Python code" in session.classifying.classifier.choose(spec)


def test_a_model_file_imports_nothing(session):
    Path("other.py").write_text(
        "from wekalike.classifiers import ZeroR\nopen('imported', 'w').close()\nclass Other(ZeroR): ...\n"
    )
    line = ["other.py:Other", "-t", "iris.arff", "-no-cv", "-d", "other.model"]
    subprocess.run([sys.executable, "-m", "wekalike", *line], check=True, capture_output=True)
    os.remove("imported")
    assert "needs the plug-in" in ended(session.classifying.load("other.model").task).error
    assert not os.path.exists("imported")


def test_a_filter_that_changes_the_class_is_pointed_out(session):
    opened(session, "iris.arff")
    assert "remove or change the class" in filtered(session, "Remove -R last").filter_notes[-1]
