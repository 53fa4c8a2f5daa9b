"""Excel and OpenDocument workbooks."""

import datetime
import io
import sys
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlwt

import wekalike
from wekalike import DataError, TrustWarning
from wekalike.runtime.errors import WekalikeError

from command_support import command
from support import REFERENCE

MESSY = [
    ["Survey,\nspring"],
    [],
    [None, "zip", "size", "seen", "paid", "note", "y"],
    [None, "00501", 1.234, datetime.datetime(2024, 3, 1, 8, 30), True, 'a "b",\nc', 1],
    [],
    [None, "10001", 0.1 + 0.7, datetime.datetime(2024, 1, 3), False, "'5", 0],
    [None, "10002", "NA", None, True, "d", 1],
]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def column(data, name):
    return [None if pd.isna(value) else value for value in data.to_pandas()[name]]


@pytest.mark.parametrize("ending", ["xlsx", "XLSM", "ods"])
def test_a_messy_sheet_keeps_its_values(tmp_path, ending):
    path = tmp_path / f"survey.{ending}"
    if ending == "ods":
        pd.DataFrame([row + [None] * (7 - len(row)) for row in MESSY]).to_excel(
            path, header=False, index=False
        )
    else:
        workbook(path, first=MESSY)
    for options in ({}, {"header_line": 3}, {"decimal_mark": ","}):
        data = wekalike.read(path, **options)
        assert data.relationName() == "survey"
        assert data.header.names == ["zip", "size", "seen", "paid", "note", "y"]
        assert column(data, "zip") == ["00501", "10001", "10002"]
        assert column(data, "size") == [1.234, 0.1 + 0.7, None]
        assert column(data, "seen")[:2] == [
            pd.Timestamp(t, tz="UTC") for t in ("2024-03-01 8:30", "2024-01-03")
        ]
        assert column(data, "paid") == ["True", "False", "True"]
        assert column(data, "note")[1:] == ["'5", "d"]
        assert data.classAttribute().labels == ("0", "1")


def test_the_old_excel_format(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("one")
    for row, cells in enumerate([["x", "y"], [1.5, "a"], [2, "b"]]):
        for at, cell in enumerate(cells):
            sheet.write(row, at, cell)
    book.save(str(tmp_path / "old.xls"))
    assert wekalike.read(tmp_path / "old.xls").to_pandas().values.tolist() == [[1.5, "a"], [2, "b"]]


def test_commands_and_streams_read_workbooks():
    path = REFERENCE / "faults" / "study.xlsx"
    assert command(["Logistic", "-t", path, "-T", path.with_suffix(".dta"), "-sheet", "1"]).status == 0
    assert len(wekalike.read(io.BytesIO(path.read_bytes()), format="workbook")) == 200


def test_choosing_a_sheet(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Blank=[], Old=[["x"], [1]], New=[["x"], [2]])
    with pytest.warns(TrustWarning, match="Only 'Old' was read"):
        assert column(wekalike.read(path), "x") == ["1"]
    for sheet in ("New", "new", "3", 3):
        assert column(wekalike.read(path, sheet=sheet), "x") == [2]
    for sheet, message in (("Other", "no sheet 'Other'.*Old"), (0, "from 1"), ("Blank", "is empty")):
        with pytest.raises(DataError, match=message):
            wekalike.read(path, sheet=sheet)


def test_a_test_sheet_gets_the_training_types(tmp_path):
    train = wekalike.read(workbook(tmp_path / "a.xlsx", S=[["x", "y"], ["07", 5], ["b", 6]]), sheet="S")
    test = wekalike.read(workbook(tmp_path / "b.xlsx", T=[["x"], ["07"]]), sheet="S", like=train.header)
    assert column(test, "x") == ["07"]


def test_numbers_typed_as_text_do_not_change_the_true_numbers(tmp_path):
    path = workbook(tmp_path / "a.xlsx", S=[["typed", "true"], ["1,5", 1.234], ["2,25", 5.678]])
    assert wekalike.read(path).to_pandas().values.tolist() == [[1.5, 1.234], [2.25, 5.678]]


def test_errors_and_rounded_ids_are_reported(tmp_path):
    with pytest.warns(TrustWarning, match="#DIV/0! in B3"):
        data = wekalike.read(workbook(tmp_path / "a.xlsx", S=[["x", "y"], [1, 2], [3, "#DIV/0!"]]))
    assert column(data, "y") == [2, None]
    with pytest.warns(TrustWarning, match="A2 holds a number too long"):
        wekalike.read(workbook(tmp_path / "b.xlsx", S=[["card", "y"], [1234567890123456789, "a"]]))


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", S=[["arm", "y"], ["a", 2], [None, 3]]))
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "a.xlsx")
    assert column(wekalike.read(tmp_path / "a.xlsx"), "arm") == ["a", "a"]


def test_a_fault_is_reported_with_its_row(tmp_path):
    rows = [["note", "x"], *[["two\nlines", x] for x in range(10)], ["b", "oops"]]
    with pytest.raises(DataError, match="oops") as caught:
        wekalike.read(workbook(tmp_path / "a.xlsx", S=rows))
    assert caught.value.line == 12


def test_bombs_and_damaged_files_are_refused(tmp_path, monkeypatch):
    path = workbook(tmp_path / "a.xlsx", S=MESSY)
    whole = path.read_bytes()
    for content in (whole[:-50], b"x,y\n1,2\n", b""):
        path.write_bytes(content)
        with pytest.raises(DataError, match="not a sound workbook"):
            wekalike.read(path)
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(DataError, match="too large"):
        wekalike.read(path)
    monkeypatch.setattr("wekalike.io.limits.FREE_EXPANSION_BYTES", 1 << 20)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * (4 << 20))
    with pytest.raises(DataError, match="unpacks to over"):
        wekalike.read(path)


def test_a_lone_far_cell_is_refused_before_the_gap_is_filled(tmp_path):
    book = openpyxl.Workbook()
    book.active["XFD1048576"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(DataError, match="too large"):
        wekalike.read(tmp_path / "a.xlsx")


@pytest.mark.parametrize(("module", "name"), [("python_calamine", "study.xlsx"), ("pyreadstat", "study.dta")])
def test_a_missing_extra_is_named(monkeypatch, module, name):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(WekalikeError, match='"formats" extra'):
        wekalike.read(REFERENCE / "faults" / name)
