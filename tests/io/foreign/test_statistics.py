"""The files of SPSS, Stata and SAS."""

import datetime
import os
import types
import warnings

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import wekalike
from wekalike import DataError, TrustWarning

from support import REFERENCE

WRITERS = {
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
}
LEVELS = {1: "low", 2: "medium", 3: "high"}


def column(data, name):
    return [None if pd.isna(value) else value for value in data.to_pandas()[name]]


@pytest.mark.parametrize("ending", WRITERS)
def test_values_keep_their_types(tmp_path, ending):
    day = datetime.date(1950, 3, 1)
    frame = pd.DataFrame(
        {"X": [1.5, None, None], "ZIP": ["00501", "", ""], "DAY": [day, None, None], "Y": [1, None, 0]}
    )
    WRITERS[ending](frame, tmp_path / f"a.{ending}")
    data = wekalike.read(tmp_path / f"a.{ending}")
    assert [column(data, name) for name in frame] == [
        [1.5, None],
        ["00501", None],
        [pd.Timestamp(day, tz="UTC"), None],
        ["1", "0"],
    ]


def test_spss_labels_and_missing_codes(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"age": [30, 998, 40, 50], "sex": ["m", "f", "x", "f"], "risk": [3, 1, 2, 9]}),
        tmp_path / "a.sav",
        variable_value_labels={"risk": {**LEVELS, 9: "refused"}, "sex": {"m": "man", "f": "woman"}},
        missing_ranges={"age": [{"lo": 997, "hi": 999}], "risk": [9], "sex": ["x"]},
    )
    data = wekalike.read(tmp_path / "a.sav")
    assert column(data, "age") == [30, None, 40, 50]
    assert column(data, "sex") == ["man", "woman", None, "woman"]
    assert column(data, "risk") == ["high", "low", "medium", None]
    assert data.classAttribute().labels == ("low", "medium", "high")
    assert column(wekalike.read(tmp_path / "a.sav", numeric="risk"), "risk") == [3, 1, 2, None]
    assert column(wekalike.read(tmp_path / "a.sav", missing="1,high"), "risk") == [None, None, "medium", None]


def test_stata_labels_and_missing_codes(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"x": [1.0, 2.0, 3.0], "y": [2, "a", 1]}),
        tmp_path / "a.dta",
        variable_value_labels={"y": {1: "other", 2: "other", "a": "not asked"}},
        missing_user_values={"y": ["a"]},
    )
    assert column(wekalike.read(tmp_path / "a.dta"), "y") == ["other (2)", None, "other (1)"]


def test_a_scale_with_labelled_ends_stays_numeric_also_in_a_test_file(tmp_path):
    for name, scores in (("train", [1, 3, 5]), ("test", [1, 5, 5])):
        frame = pd.DataFrame({"score": scores, "y": ["a", "b", "a"]})
        labels = {"score": {1: "never", 5: "always"}}
        pyreadstat.write_sav(frame, tmp_path / f"{name}.sav", variable_value_labels=labels)
    with pytest.warns(TrustWarning, match="only some values have labels"):
        train = wekalike.read(tmp_path / "train.sav")
    assert column(wekalike.read(tmp_path / "test.sav", like=train.header), "score") == [1, 5, 5]
    assert column(wekalike.read(tmp_path / "train.sav", nominal="score"), "score") == ["never", "3", "always"]


def test_a_sas_data_set_is_read():
    # pyreadstat cannot write this format, so the program readstat made the file from these rows.
    data = wekalike.read(REFERENCE / "sas" / "visits.sas7bdat")
    assert {name: column(data, name) for name in data.header.names} == {
        "age": [34, None, 61.5, 48],
        "town": ["Zürich", "Oslo", None, "Oslo"],
        "died": ["0", "1", "1", "0"],
    }


def test_sas_labels_come_from_the_catalog_beside_the_file(tmp_path, monkeypatch):
    pyreadstat.write_xport(pd.DataFrame({"Y": [3, 1]}), tmp_path / "a.xpt", variable_format={"Y": "LEVEL"})
    (tmp_path / "formats.sas7bcat").touch()
    catalog = types.SimpleNamespace(value_labels={"LEVEL": LEVELS})  # Only SAS can write a real one.
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda path, **settings: ({}, catalog))
    assert column(wekalike.read(tmp_path / "a.xpt"), "Y") == ["high", "low"]


@pytest.mark.parametrize("ending", [*WRITERS, "sas7bdat"])
def test_another_kind_of_file_is_refused(tmp_path, ending):
    (tmp_path / f"a.{ending}").write_text("x,y\n1,2\n" * 200)
    with pytest.raises(DataError, match="cannot be read as a file of S"):
        wekalike.read(tmp_path / f"a.{ending}")


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_a_file_that_was_cut_short_is_refused(tmp_path, ending):
    path = tmp_path / f"a.{ending}"
    WRITERS[ending](pd.DataFrame({"x": range(1000)}), path)
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(DataError, match="cannot be read"):
        wekalike.read(path)


def test_a_file_that_crashes_the_library_is_an_error(tmp_path, monkeypatch, capfd):
    def crash(*arguments, **settings):
        os.write(2, b"free(): invalid pointer")
        os._exit(134)

    pyreadstat.write_sav(pd.DataFrame({"x": [1, 2]}), tmp_path / "a.sav")
    monkeypatch.setattr(pyreadstat, "read_sav", crash)
    with pytest.raises(DataError, match=r"a\.sav: the file is probably damaged"):
        wekalike.read(tmp_path / "a.sav")
    assert capfd.readouterr().err == ""


def test_damage_anywhere_gives_data_or_an_error(tmp_path):
    """Among these is a file on which pyreadstat has a segmentation fault."""
    path, frame = tmp_path / "a.sav", pd.DataFrame({"x": np.arange(40) / 3, "t": ["abc", "de"] * 20})
    labels = {"y": {1: "a", 2: "b"}}
    pyreadstat.write_sav(frame.assign(y=[1.0, 2] * 20), path, variable_value_labels=labels, row_compress=True)
    whole, refused = path.read_bytes(), 0
    for seed in range(80, 90):
        rng, damaged = np.random.default_rng(seed), bytearray(whole)
        for at in rng.integers(0, len(whole), 4):
            damaged[at] = rng.choice([0, 255, 127, rng.integers(256)])
        path.write_bytes(damaged)
        try:
            with warnings.catch_warnings(action="ignore"):
                assert len(wekalike.read(path)) <= 40
        except DataError:
            refused += 1
    assert refused >= 3
