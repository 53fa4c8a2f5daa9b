"""Telling the format from a file's name."""

import pytest

import wekalike
from wekalike import DataError

from support import REFERENCE, sample


@pytest.mark.parametrize("ending", ["txt", "DATA", "dat"])
@pytest.mark.parametrize("delimiter", [",", ", ", "\t", ";", " ", "   "])
def test_text_tables(tmp_path, ending, delimiter):
    rows = [["x", "y"], ["1.5", "a"], ["2", "b"]]
    (tmp_path / f"a.{ending}").write_text("".join(delimiter.join(row) + "\n" for row in rows))
    assert wekalike.read(tmp_path / f"a.{ending}").to_pandas().values.tolist() == [[1.5, "a"], [2, "b"]]


@pytest.mark.parametrize("name", ["a.txt", "a.data.gz"])
def test_arff_may_have_the_ending_of_a_text_table(tmp_path, name):
    wekalike.write(sample("iris"), tmp_path / name)
    assert wekalike.read(tmp_path / name).equalHeaders(sample("iris"))


@pytest.mark.parametrize("name", ["a.bin", "a", "a.csv", "a.txt"])
def test_an_unknown_binary_file_is_called_so(tmp_path, name):
    (tmp_path / name).write_bytes((REFERENCE / "faults" / "study.xlsx").read_bytes())
    with pytest.raises(DataError, match="binary file"):
        wekalike.read(tmp_path / name)


@pytest.mark.parametrize("ending", ["xlsx", "ods", "sav", "dta", "sas7bdat"])
def test_formats_that_are_only_read_are_not_written(tmp_path, ending):
    with pytest.raises(DataError, match=f"writing .{ending} files is not supported"):
        wekalike.write(sample("iris"), tmp_path / f"a.{ending}")
    assert not list(tmp_path.iterdir())
