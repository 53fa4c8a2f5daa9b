"""Selection as a command, a filter, a classifier, a Python call and a plug-in."""

import contextlib
import io
import shlex

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import wekalike
from wekalike import (
    Attribute,
    Evaluation,
    Instances,
    Option,
    OptionError,
    SchemeError,
    select_attributes,
    workflow,
)
from wekalike.base.scheme import from_spec
from wekalike.classifiers import AttributeSelectedClassifier, run_checks
from wekalike.selection import ASSearch, AttributeEvaluator, AttributeSelection, Ranker, SubsetEvaluator

from command_support import command
from support import sample, sample_path

pytestmark = pytest.mark.filterwarnings("ignore::wekalike.TrustWarning")
IRIS = str(sample_path("iris"))


@pytest.fixture
def messy(tmp_path):
    """A CSV file with an id, a numbered class in the middle, gaps, and a column to ignore."""
    rng = np.random.default_rng(1)
    grade = rng.integers(0, 3, 200)
    frame = pd.DataFrame(
        {
            "customer_id": [f"C{row:04d}" for row in range(200)],
            "noise": rng.normal(size=200).round(2),
            "grade": grade,
            "score": np.where(rng.random(200) < 0.1, np.nan, grade + rng.normal(0, 0.5, 200)).round(2),
            "town": rng.choice(["a", "b", "c"], 200),
            "later": grade * 2,
        }
    )
    frame.to_csv(tmp_path / "messy.csv", index=False)
    return tmp_path / "messy.csv"


def test_the_command_leaves_ids_out_and_numbers_as_the_file_does(messy):
    done = command(f"InfoGainAttributeEval -i {messy} -c grade -ignore later -s 'Ranker -N 1' -x 3")
    assert done.status == 0 and "Selected attributes: 4 : 1" in done.out
    assert "customer_id" not in done.out and "later" not in done.out and "customer_id" in done.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"InfoGainAttributeEval -i {IRIS} -s BestFirst", "Choose the search Ranker"),
        (f"CfsSubsetEval -i {IRIS} -s Ranker", "Choose the search BestFirst"),
        (f"AttributeSelectedClassifier -t {IRIS} -E InfoGainAttributeEval", "Choose the search Ranker"),
        (f"CfsSubsetEval -i {IRIS} -s OneR", "OneR is a classifier, but a search is needed"),
        (f"Ranker -i {IRIS}", "is a search, which needs an evaluator"),
        (f"CfsSubsetEval -i {IRIS} -plot out.txt", ".png, .svg or .pdf"),
        (f"CfsSubsetEval -i {IRIS} -x 151", "151"),
        (f"weka.attributeSelection.PrincipalComponents -i {IRIS}", "only as a filter"),
        (f"CfsSubsetEval -i {IRIS} -s weka.attributeSelection.GeneticSearch", "does not have Weka's search"),
        ("CfsSubsetEval", "give -i FILE"),
    ],
)
def test_wrong_flags(line, message):
    done = command(line)
    assert (done.status, done.out) == (2, "") and message in done.err


def test_the_plot_is_written_but_never_over_the_data(tmp_path):
    assert command(f"CfsSubsetEval -i {IRIS} -plot {tmp_path}/a.png").status == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    (tmp_path / "link.svg").symlink_to(copy := tmp_path / "iris.arff")
    wekalike.write(sample("iris"), copy)
    assert "also an input" in command(f"CfsSubsetEval -i {copy} -plot {tmp_path}/link.svg").err


def test_searches_have_help_and_are_listed():
    assert "\n  -N" in command("BestFirst -h").out
    listed = command("list searches").out
    assert "weka.attributeSelection.Ranker" in listed and "CfsSubsetEval" not in listed


@pytest.mark.parametrize(
    ("evaluator", "search"),
    [("GainRatioAttributeEval -M", "Ranker -N 2"), ("WrapperSubsetEval -B OneR -- -B 3", None)],
)
def test_the_command_and_the_program_repeat_a_result(messy, evaluator, search):
    source = workflow.Source(messy, target="grade", ignore="later")
    result = select_attributes(evaluator, source, search, folds=2, seed=3, group="noise")
    assert command(shlex.split(result.command())[1:]).out == result.report() + "\n"
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(result.python(), {})
    assert printed.getvalue() == result.report() + "\n"


def test_the_table_and_the_plot_of_a_ranking():
    result = select_attributes(
        "GainRatioAttributeEval -M", sample("iris").to_pandas(), "Ranker -N 2", folds=3, seed=2
    )
    table = result.to_pandas()
    assert table["number"].tolist() == [4, 3, 1, 2] and table["folds_selected"].tolist() == [3, 3, 0, 0]
    assert table["mean_merit"].round(3).tolist() == [0.888, 0.83, 0.512, 0.343]
    ax = result.plot(ax=Figure().add_subplot())
    assert [bar.get_width() for bar in ax.patches] == table["merit"].tolist()
    assert [label.get_text() for label in ax.get_yticklabels()] == table["attribute"].tolist()


def test_the_plot_of_a_subset_shows_what_each_attribute_adds():
    ax = select_attributes("CfsSubsetEval", IRIS).plot(ax=Figure().add_subplot())
    # In Weka the pair has the merit 0.887. Alone, petallength has 0.806 and petalwidth 0.871.
    assert [bar.get_width() for bar in ax.patches[:2]] == pytest.approx(
        [0.887 - 0.806, 0.887 - 0.871], abs=1e-3
    )


def test_wekas_object():
    data, selection = sample("iris"), AttributeSelection()
    with pytest.raises(SchemeError, match="call SelectAttributes first"):
        selection.selectedAttributes()
    selection.setEvaluator("InfoGainAttributeEval")
    selection.setSearch(Ranker(num_to_select=2))
    selection.SelectAttributes(data)
    assert (selection.selectedAttributes(), selection.numberAttributesSelected()) == ([2, 3, 4], 2)
    assert [at for at, _ in selection.rankedAttributes()] == [2, 3, 0, 1]
    np.testing.assert_array_equal(selection.reduceDimensionality(data).to_numpy(), data.to_numpy()[:, 2:])
    assert selection.reduceDimensionality(data[0]).value(0) == 1.4
    selection.setEvaluator("CfsSubsetEval")
    selection.setSearch("GreedyStepwise")
    selection.SelectAttributes(data)
    with pytest.raises(OptionError, match="made no ranking"):
        selection.rankedAttributes()
    selection.setRanking(True)
    selection.SelectAttributes(data)
    assert selection.selectedAttributes() == [3, 2, 0, 1, 4]


def test_the_filter_keeps_ids_and_puts_the_class_last(messy):
    done = command(f"AttributeSelection -E InfoGainAttributeEval -S 'Ranker -N 2' -c grade -i {messy}")
    names = [line.split()[1] for line in done.out.splitlines() if line.startswith("@attribute")]
    assert names == ["customer_id", "later", "score", "grade"]


def test_the_filter_takes_the_last_column_and_later_needs_only_what_it_selected(tmp_path):
    data, step = sample("iris"), from_spec("AttributeSelection")
    data.setClassIndex(-1)
    step.setInputFormat(data)
    first = step.process(data)
    wekalike.save(step, tmp_path / "filter")
    later = wekalike.load(tmp_path / "filter").process(data.select(["petalwidth", "class", "petallength"]))
    np.testing.assert_array_equal(later.to_numpy(), first.to_numpy())


@pytest.mark.parametrize(
    "spec",
    ["AttributeSelectedClassifier -W NaiveBayes", "FilteredClassifier -F AttributeSelection -W NaiveBayes"],
)
def test_a_saved_model_needs_no_unselected_column(spec, messy, tmp_path):
    name, flags = spec.split(" ", 1)
    assert command(f"{name} -t {messy} -c grade -ignore later -no-cv -d {tmp_path}/model {flags}").status == 0
    pd.read_csv(messy)[["score", "grade"]].to_csv(tmp_path / "narrow.csv", index=False)
    wide, narrow = (
        command(f"{name} -l {tmp_path}/model -T {path} -o") for path in (messy, tmp_path / "narrow.csv")
    )
    assert narrow.status == 0, narrow.err
    assert narrow.out[narrow.out.index("Correctly") :] == wide.out[wide.out.index("Correctly") :]


def test_the_classifier_says_what_it_leaves_out(messy):
    done = command(f"AttributeSelectedClassifier -t {messy} -c grade -ignore later -x 2 -W OneR")
    assert done.err.count("Left out of the model: 'customer_id'") == 1
    assert "Selected attributes: 4 : 1" in done.out


def test_selecting_inside_each_fold_finds_nothing_in_noise():
    rng = np.random.default_rng(1)
    cells = np.column_stack([rng.normal(size=(60, 500)), np.arange(60) % 2])
    attributes = [*(Attribute(f"x{at}") for at in range(500)), Attribute("class", "ab")]
    data = Instances.from_numpy(cells, attributes, target="class")
    settings = {"evaluator": "CorrelationAttributeEval", "search": "Ranker -N 15"}

    def accuracy(classifier, rows):
        evaluation = Evaluation(rows)
        evaluation.crossValidateModel(classifier, rows, 10, 1)
        return evaluation.pctCorrect()

    selected_first = select_attributes(data=data, **settings).selection.reduceDimensionality(data)
    assert accuracy(from_spec("NaiveBayes"), selected_first) > 80
    assert accuracy(AttributeSelectedClassifier(classifier="NaiveBayes", **settings), data) < 65


def test_inference_after_selection_is_refused():
    model = AttributeSelectedClassifier(classifier="Logistic")
    model.buildClassifier(sample("diabetes"))
    with pytest.raises(OptionError, match="already been selected"):
        model.inference()


class Shortness(SubsetEvaluator):
    """Prefers subsets of a certain size."""

    size = Option(2, "-K", "The best size.")

    def evaluateSubset(self, subset):
        return -abs(len(subset) - self.size)


class FirstHalf(ASSearch):
    def search(self, evaluator, data):
        return data.header.inputs()[: len(data.header) // 2]


class TakesTheClass(ASSearch):
    def search(self, evaluator, data):
        return [data.classIndex()]


class Unweighted(AttributeEvaluator):
    def buildEvaluator(self, data):
        self.merits = np.nansum(data.to_numpy(), axis=0)


def test_plug_ins_run_save_and_are_checked(tmp_path):
    model = AttributeSelectedClassifier(
        evaluator=Shortness(size=3), search="GreedyStepwise", classifier="OneR"
    )
    model.buildClassifier(sample("iris"))
    wekalike.save(model, tmp_path / "model")
    loaded = wekalike.load(tmp_path / "model")
    assert (loaded.evaluator.size, len(loaded.selected_names()), str(loaded)) == (3, 3, str(model))
    assert select_attributes("CfsSubsetEval -L", IRIS, FirstHalf()).names == ["sepallength", "sepalwidth"]
    failed = [
        [outcome.name for outcome in run_checks(scheme) if outcome.status == "failed"]
        for scheme in (Shortness, FirstHalf, Unweighted)
    ]
    assert failed == [[], [], ["weights"]]
    with pytest.raises(SchemeError, match="TakesTheClass must return distinct positions"):
        select_attributes("CfsSubsetEval", IRIS, TakesTheClass())


def test_a_search_from_an_entry_point(tmp_path, monkeypatch):
    (tmp_path / "last_one.py").write_text(
        "from wekalike.selection import ASSearch\n"
        "class LastOne(ASSearch):\n"
        "    def search(self, evaluator, data): return data.header.inputs()[-1:]\n"
    )
    (info := tmp_path / "last_one-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: last-one\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[wekalike.searches]\nLastOne = last_one:LastOne\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "from last-one" in command("list searches").out
    assert "Selected attributes: 4 : 1" in command(f"CfsSubsetEval -L -i {IRIS} -s LastOne").out
