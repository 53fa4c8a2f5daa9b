"""The filter command, beyond what is compared with Weka."""

from pathlib import Path

import pytest

import wekalike

from command_support import command, copy_inputs, succeeds


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    copy_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_no_digit_is_lost_unless_asked():
    assert ",1e-07," in succeeds("Remove -i awkward.arff").out
    assert ",1.23," in succeeds("Remove -i awkward.arff -decimal 2").out


@pytest.mark.parametrize(
    ("line", "warns"),
    [
        ("Standardize -i cpu.arff", True),
        ("ReplaceMissingValues -i edge.arff", True),
        ("NominalToBinary -i iris.arff", True),
        ("Discretize -i cpu.arff", True),
        ("Standardize -i cpu.arff -c last", False),
        ("Standardize -i cpu.arff -c none", False),
        ("Standardize -i iris.arff", False),
        ("Resample -i cpu.arff", False),
        ("Remove -R last -i cpu.arff", False),
        ("NumericToNominal -R last -i cpu.arff", False),
    ],
)
def test_changing_what_may_be_the_class_is_warned_of(line, warns):
    err = succeeds(line).err
    assert ("add -c last" in err, bool(err)) == (warns, warns)


def test_a_class_that_moves_is_pointed_out():
    assert "give the next command -c 1" in succeeds("StringToWordVector -i messages.arff -c kind").err


def test_the_second_file_is_matched_and_only_transformed():
    Path("new.csv").write_text("windy,outlook,humidity,temperature\nTRUE,rainy,127,64\n")
    result = succeeds("Normalize -b -i weather.numeric.arff -o train.parquet -r new.csv -c play")
    assert result.out.endswith("@data\nrainy,0,2,TRUE,?\n")
    assert len(wekalike.read("train.parquet")) == 14


def test_csv_through_a_pipe():
    result = succeeds("Remove -R b -input-format csv -output-format csv", "a,b,c\n1,2,x\n3,4,y\n")
    assert result.out.splitlines() == ["a,c", "1,x", "3,y"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Standardize -i absent.arff -o out.arff", "absent.arff"),
        ("SupervisedDiscretize -i iris.arff -o out.arff", "-c"),
        ("Remove -R 9 -i iris.arff -o out.arff", "'9' is not an attribute"),
        ("Standardize -b -i iris.arff -o out.arff", "add -r"),
        ("Standardize -i iris.arff -r iris.arff", "need -b"),
        ("Standardize -b -r -", "both read standard input"),
        ("Standardize -b -i iris.arff -o out.arff -r vote.arff -s other.arff", "vote.arff: the data lacks"),
        ("Standardize -b -i iris.arff -o out.arff -r iris.arff -s out.arff", "also the file for -o"),
        ("Standardize -b -i edge.arff -o edge-test.arff -r edge-test.arff", "also an input"),
        ("Standardize -b -i edge.arff -r edge-test.arff -s edge.arff", "also an input"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(line, message):
    before = {path: path.stat().st_mtime_ns for path in Path().iterdir()}
    result = command(line)
    assert result.status > 0
    assert message in result.err
    assert {path: path.stat().st_mtime_ns for path in Path().iterdir()} == before
