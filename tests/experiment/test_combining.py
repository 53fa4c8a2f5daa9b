"""Warnings that are stored with the results, and several results compared as one."""

import json
import shutil
from pathlib import Path

import pytest

import wekalike
from wekalike import DataError
from wekalike.cli import main
from wekalike.runtime import trust

from support import needs_weka, run_weka, sample

STORED = Path(__file__).parents[1] / "reference" / "experiment"
IRIS = "datasets/iris.arff"


def run(out, schemes, data=IRIS, **settings):
    settings = {"runs": 2, **({} if "split_percentage" in settings else {"folds": 3}), **settings}
    with trust.collecting():
        return wekalike.Experiment(data, schemes, **settings).run(out, jobs=1)


@pytest.fixture(scope="module")
def warned(tmp_path_factory):
    """A folder whose data has copies of its rows, and in which Logistic meets separated classes."""
    folder = tmp_path_factory.mktemp("warned")
    data = sample("iris")
    run(folder, ["ZeroR", "Logistic"], data.take(list(range(150)) * 2))
    return folder


@pytest.mark.parametrize("form", ["text", "csv", "markdown", "latex"])
@pytest.mark.parametrize("place", ["", "results.arff", "results.csv"])
def test_compare_shows_the_stored_warnings(warned, place, form, capsys):
    assert main(["compare", str(warned / place), "-format", form]) == 0
    shown = capsys.readouterr().out
    assert "Logistic on iris: In 6 of 6 folds: Logistic: the classes are separated" in shown
    assert shown.count("exact duplicate") == (2 if form == "csv" else 1)


def test_the_page_shows_the_stored_warnings(warned, tmp_path):
    assert main(["compare", str(warned), "-metric", "auc,kappa", "-html", str(tmp_path / "page.html")]) == 0
    page = (tmp_path / "page.html").read_text()
    assert page.count("the classes are separated") == page.count("exact duplicate") == 1


@needs_weka
def test_wekas_tester_reads_a_file_with_warnings(warned):
    flags = "-D", 1, "-R", 2, "-F", 3, "-G", "4,5,6", "-c", 13
    printed = run_weka("weka.experiment.PairedCorrectedTTester", "-t", warned / "results.arff", *flags)
    assert f"{wekalike.compare(warned).cells[0][1].mean:.2f} v" in printed


def test_a_scheme_that_is_not_shown_takes_its_warnings_along(warned):
    (caution,) = wekalike.compare(warned, schemes=["ZeroR"]).cautions()
    assert "exact duplicate" in caution


def test_a_folder_of_format_version_2_opens():
    comparison = wekalike.compare(STORED / "version-2")
    assert comparison.cells[0][0].mean == pytest.approx(32)
    assert any(note.startswith("Logistic on iris: In 3 of 3 folds") for note in comparison.cautions())


def test_an_old_folder_joins_a_new_one():
    comparison = wekalike.compare([STORED / "version-1", STORED / "version-2"], schemes="NaiveBayes,Logistic")
    assert [cell.count for cell in comparison.cells[0]] == [3, 3]


def test_a_newer_folder_is_refused(tmp_path):
    manifest = shutil.copytree(STORED / "version-2", tmp_path / "new") / "experiment.json"
    manifest.write_text(json.dumps({"format_version": 3}))
    with pytest.raises(DataError, match="format version 3"):
        wekalike.compare(manifest.parent)


@pytest.mark.parametrize("place", ["", "results.csv", "frame"])
def test_several_results_compare_as_one_experiment(place, tmp_path):
    run(tmp_path / "a", ["ZeroR", "OneR"])
    frame = run(tmp_path / "b", ["ZeroR", "NaiveBayes"])
    whole = wekalike.compare(run(None, ["ZeroR", "OneR", "NaiveBayes"]))
    joined = wekalike.compare([tmp_path / "a", frame if place == "frame" else tmp_path / "b" / place])
    assert joined.to_text() == whole.to_text()
    assert joined.to_csv() == whole.to_csv()


def test_other_data_sets_add_rows(tmp_path, capsys):
    run(tmp_path / "a", ["ZeroR", "OneR"])
    run(tmp_path / "b", ["ZeroR", "OneR"], "datasets/vote.arff", folds=4)
    assert main(["compare", str(tmp_path / "a"), str(tmp_path / "b")]) == 0
    assert "Datasets:   2\nResultsets: 2" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"folds": 5}, "3 folds in the first, and 5 folds"),
        ({"split_percentage": 66}, "one split in the second"),
        ({"group": "sepalwidth"}, "plain in the first, and grouped by 'sepalwidth'"),
        ({"data": sample("iris")[::-1]}, "the rows, the columns or the class differ"),
    ],
)
def test_other_folds_are_not_paired(settings, words, tmp_path):
    run(tmp_path / "a", "ZeroR")
    run(tmp_path / "b", "OneR", **settings)
    with pytest.raises(DataError, match=f"same folds of 'iris'.*{words}"):
        wekalike.compare([tmp_path / "a", tmp_path / "b"])


def test_bare_files_are_checked_as_far_as_they_allow(tmp_path):
    def bare(name, scheme, data):
        run(tmp_path / name, scheme, data)
        return shutil.copy(tmp_path / name / "results.arff", tmp_path / f"{name}.arff")

    iris = sample("iris")
    first = bare("a", "NaiveBayes", iris)
    assert "was not checked that the data is the same" in str(
        wekalike.compare([first, bare("b", "OneR", iris)])
    )
    with pytest.raises(DataError, match="on 100 and 50 rows in the first, and on 80 and 40"):
        wekalike.compare([first, bare("c", "OneR", iris[:120])])
    with pytest.raises(DataError, match=r"different results for .*NaiveBayes"):
        wekalike.compare([first, bare("d", "NaiveBayes", iris[::-1])])
