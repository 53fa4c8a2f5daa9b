import pytest

import wekalike

from command_support import command, succeeds
from files_support import contents
from support import REFERENCE, sample, sample_path


@pytest.mark.parametrize("ending", ["arff.gz", "csv", "tsv.gz", "parquet"])
def test_there_and_back(tmp_path, ending):
    assert succeeds(["convert", sample_path("iris"), tmp_path / f"a.{ending}"]).err == ""
    succeeds(["convert", tmp_path / f"a.{ending}", tmp_path / "b.arff"])
    assert contents(wekalike.read(tmp_path / "b.arff")) == contents(sample("iris"))


def test_pipes():
    line = "convert - - -input-format csv -output-format tsv -decimal 1 -as-nominal b"
    result = succeeds(line, "a;b\n1,26;7\n")
    assert (result.out, "'b' will need -as-nominal" in result.err) == ("a\tb\n1.3\t7\n", True)


@pytest.mark.parametrize(
    ("name", "loss"),
    [
        ("row_weights", "CSV cannot hold the row weights"),
        ("attribute_weights", "the attribute weights"),
        ("relational_bags", "bags"),
        ("unlabeled_test_set", "the labels of 'tray', 'grade' will be sorted"),
        ("escapes", "'body' will need -as-string"),
    ],
)
def test_losses_are_told(tmp_path, name, loss):
    assert loss in succeeds(["convert", REFERENCE / "arff" / f"{name}.arff", tmp_path / "a.csv"]).err


def test_a_failure_writes_nothing(tmp_path):
    result = command(["convert", REFERENCE / "arff" / "bad_short_row.arff", tmp_path / "a.csv"])
    assert (result.status, "line 12" in result.err) == (1, True)
    assert command(["convert", sample_path("iris"), tmp_path / "a.xlsx"]).status == 1
    assert command("convert a").status == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["customers.csv", "messages.csv", "long_ids_and_zips.csv"])
def test_ids_and_free_text_pass_through(name):
    path = REFERENCE / "faults" / name
    result = succeeds(["convert", path, "-", "-output-format", "csv"])
    last = path.read_text().splitlines()[-1]
    assert (result.out.splitlines()[-1], result.err) == (last, "")
    assert "cannot mark" in succeeds(["convert", path, "-", "-id", "1"]).err
