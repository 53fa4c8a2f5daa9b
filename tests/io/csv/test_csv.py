import csv
import io

import numpy as np
import pandas as pd
import pytest

import wekalike
from wekalike import Attribute, Instances, OptionError, TrustWarning
from wekalike.data.matching import match

from files_support import contents, fault, in_bulk, parse, values, written
from support import REFERENCE, sample

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = 'name,size,count,ok\nO\'Brien,1234.5,3,1\nZoë,-0.25,,0\n"a, b\nc",7,12,1\n'
ROWS = [["O'Brien", 1234.5, 3, "1"], ["Zoë", -0.25, None, "0"], ["a, b\nc", 7, 12, "1"]]
SEMICOLONS = 'name;size;count;ok\nO\'Brien;1234,5;3;1\nZoë;-0,25;;0\n"a, b\nc";7;12;1\n'
SAVED = {
    "clean": CLEAN,
    "mark": "\ufeff" + CLEAN,
    "no last line end": CLEAN[:-1],
    "semicolons": SEMICOLONS,
    "semicolons with points": SEMICOLONS.replace("4,5", "4.5").replace("0,2", "0.2"),
    "thousands": SEMICOLONS.replace("1234,5", "1.234,50"),
    "money": CLEAN.replace("1234.5", '"$1,234.50"').replace("-0.25", "($0.25)"),
    "percent": CLEAN.replace("-0.25", "\u221225%"),
    "tabs": SEMICOLONS.replace(";", "\t"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "title": "Survey 2024\n\n" + CLEAN,
    "padded title": "Survey;;;\nExported:;today;;\n;;;\n" + SEMICOLONS,
    "remark": "# by hand, in May\n" + CLEAN,
    "blank rows": CLEAN.replace("Zoë", ",,,\n\n  \nZoë") + ",,,\n",
    "padded blank rows": CLEAN.replace("Zoë", " ,, ,\nZoë"),
    "padded cells": CLEAN.replace(",", " , ").replace("a ,  b", "a, b").replace("Zoë", "\xa0Zoë"),
    "question mark": CLEAN.replace(",,", ",?,"),
    "NA": CLEAN.replace(",,", ",NA,"),
    "margins": ",name,size,count,ok,\n,O'Brien,1234.5,3,1,\n,Zoë,-0.25,,0,\n,\"a, b\nc\",7,12,1,\n",
    "trailing commas": CLEAN.replace("1\n", "1,\n"),
    "all quoted": '"name","size","count","ok"\n"O\'Brien","1234.5","3","1"\n'
    '"Zoë","-0.25","","0"\n"a, b\nc","7","12","1"',
    "repeated header": CLEAN.replace("Zoë", "name,size,count,ok\nZoë"),
    "class as floats": CLEAN.replace(",1\n", ",1.0\n"),
}  # fmt: skip


@pytest.fixture(autouse=True, params=["plain", "bulk", "tiny blocks"])
def route(request, monkeypatch):
    if request.param != "plain":
        in_bulk(monkeypatch, 7 if request.param == "tiny blocks" else None)


def table(text, **options):
    return parse(text, format="csv", **options)


def column(cells, **options):
    """Read these cells as the first of two columns."""
    data = table("x,y\n" + "".join(f'"{cell}",a\n' for cell in cells), **options)
    return data.attribute(0).kind, [row[0] for row in values(data)]


@pytest.mark.parametrize("form", SAVED)
def test_a_file_from_a_spreadsheet_reads_like_a_clean_one(form):
    data = table(SAVED[form])
    assert (data.header, values(data)) == (table(CLEAN).header, ROWS)


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_line_ends(end):
    assert values(table(f"Title{end}x,y{end}1,a{end}{end}2,b{end}")) == [[1, "a"], [2, "b"]]


def test_types():
    data = table("n,region,flag,day,none,class\n1,Na,TRUE,2020-01-02,,true\nNaN,EU,NA,NA,?,false\n")
    assert data.header.attributes == (
        Attribute("n"),
        Attribute("region", ["EU", "Na"]),
        Attribute("flag", ["TRUE"]),
        Attribute.date("day", "yyyy-MM-dd"),
        Attribute("none"),
        Attribute("class", ["false", "true"]),
    )


def test_only_the_class_is_nominal_for_being_0_or_1():
    kinds = [[a.kind for a in table("a,b\n1,0\n0,1\n", target=t).header.attributes] for t in (-1, "a", None)]
    assert kinds == [["numeric", "nominal"], ["nominal", "numeric"], ["numeric", "numeric"]]


def test_a_stray_word_is_named():
    rows = [f"{number / 7},a" for number in range(5000)]
    rows[4321] = "unknown,a"
    text = "\n".join(["", "price,class", *rows])
    error = fault(text, format="csv")
    assert (error.line, "'price' has 'unknown'" in error.message) == (4324, True)
    assert values(table(text, missing="unknown"))[4321] == [None, "a"]
    assert table(text, nominal="price").attribute(0).numValues() == 5000


@pytest.mark.parametrize("cells", [[*map(str, range(9)), *["none"] * 30], ["1", "2", "oops"], ["1.5", "2,5"]])
def test_numbers_never_become_labels_silently(cells):
    with pytest.raises(wekalike.DataError, match="column 'x' has"):
        column(cells)


def test_codes_are_labels():
    assert column(["2", "3", "4", "5more"] * 5)[0] == "nominal"


def test_types_by_option():
    text = "zip,note,day,n\n01,a,1.2.2003,5\n10,b,?,6\n"
    data = table(text, nominal=["zip", "n"], string="2", date="day", date_format="M.d.yyyy")
    assert values(data) == [["01", "a", 1041465600000, "5"], ["10", "b", None, "6"]]
    assert fault(text, format="csv", numeric="note").line == 2
    with pytest.raises(OptionError, match="both"):
        table(text, nominal="1", string="zip")


def test_doubtful_numbers_need_the_decimal_mark():
    for text, mark, number in [
        ('a,b\n"1,234",x\n', ".", 1234),
        ("a;b\n1.234;x\n", ",", 1234),
        ("a;b\n1.234;x\n", ".", 1.234),
    ]:
        assert "-decimal-mark" in fault(text, format="csv").message
        assert values(table(text, decimal_mark=mark))[0][0] == number
    assert values(table("a;b\n1,234;x\n"))[0][0] == 1.234


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-02 13:05", "2024-03-25"],
        ["2024-03-02T15:05:00.000+02:00", "2024/3/25"],
        ["2/3/2024 1:05 PM", "25/03/24"],
        ["03/02/2024 13:05:00", "3/25/2024"],
        ["02.03.2024 13:05", "25.3.2024"],
        ["Mar 2, 2024 13:05", "25-Mar-24"],
    ],
)
def test_dates(cells):
    assert column(cells) == ("date", [1709384700000, 1711324800000])


def test_doubtful_dates_need_a_pattern():
    assert "-date-format" in fault("d,c\n01/02/2024,a\n", format="csv").message
    assert column(["01/02/2024"], date_format="dd/MM/yyyy") == ("date", [1706745600000])
    assert fault("d,c\n2024-01-01,a\n2024-01-02,a\n2024-02-30,a\n", format="csv").line == 4


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a,b,c\n1,2,3\n1,2\n1,2,3\n", 3, "this row has 2"),
        ('a,b\n"x\ny",2\n1,2,3\n1,2\n', 4, "this row has 3"),
        ('a,b\n1,"x\n2,y\n', 2, "never closed"),
        (b"a,b\n1,x\n2,\xe9\n", 3, "-encoding"),
        ("a,b\n1,2\n".encode("utf-16-le"), 1, "-encoding"),
        ("5.1,3.5,x\n4.9,3,y\n", 1, "-header-line 0"),
        ("sunny,hot\nrainy,hot\nsunny,mild\n", 1, "-header-line 0"),
        ("a,b\nx,1\ny,2\nTotal,3\n", 4, "totals"),
        ("a,a\n1,2\n", None, "two attributes are named 'a'"),
        ("\n,,\n", None, "empty"),
    ],
)
def test_faults(text, line, cause):
    error = fault(text, format="csv")
    assert (error.line, cause in error.message) == (line, True)


def test_header_line():
    assert table("5.1,x\n4.9,y\n", header_line=0).header.names == ["att1", "att2"]
    assert values(table("a,b\nx,y\n1,z\n", header_line=2)) == [[1, "z"]]
    assert table("land,2019,2020\nx,1,2\n").header.names == ["land", "2019", "2020"]


def test_row_labels_from_pandas_are_no_attribute():
    with pytest.warns(TrustWarning, match="row labels"):
        assert values(table(",x\n0,5\n1,5\n")) == [[5], [5]]


@pytest.mark.parametrize("twin", ["OSLO", "Oslo.", "\uff2fslo"])
def test_spellings_of_one_label_become_the_commonest(twin):
    with pytest.warns(TrustWarning, match=f"in 'x', '{twin}' as 'Oslo'. -as-nominal"):
        assert column([twin, "Oslo", "Oslo"]) == ("nominal", ["Oslo"] * 3)
    assert column([twin, "Oslo"], nominal="x") == ("nominal", [twin, "Oslo"])


def test_a_test_file_is_read_with_the_training_types():
    attributes = [Attribute("zone", ["1", "01"]), Attribute("x"), Attribute("ok", ["true", "false"])]
    header = Instances("r", [*attributes, Attribute("class", ["0", "1"])], target=3).header
    test = table("junk,ok,x,zone\n1,FALSE,1,01\n2,TRUE,0,1\nx,,1,01\n", like=header)
    assert values(match(test, header)) == [
        ["01", 1, "false", None],
        ["1", 0, "true", None],
        ["01", 1, None, None],
    ]
    assert values(table("01,2,true,1.0\n", like=header, header_line=0)) == [["01", 2, "true", "1"]]
    assert fault("zone,x,ok\n1,many,true\n", format="csv", like=header).line == 2


def test_texts_cannot_run_as_formulas():
    texts = ["+", "-", "=SUM(A1)", "@x", "\t=1", "-1+2", "'=1", "+1e5", "-$5", "plain", "-1"]
    text = written(
        Instances("r", [Attribute("=c", texts), Attribute("x")], [[t, -1] for t in texts]), format="csv"
    )
    cells = [row[0] for row in csv.reader(io.StringIO(text.decode()))]
    assert cells == ["'=c", *("'" + text for text in texts[:-2]), "plain", "-1"]
    assert (table(text).header.names, values(table(text))) == (["=c", "x"], [[text, -1] for text in texts])


def test_pandas_reads_what_we_write(tmp_path):
    data = sample("labor")
    for name, delimiter in {"a.csv": ",", "a.tsv.gz": "\t"}.items():
        wekalike.write(data, tmp_path / name)
        frame = pd.read_csv(tmp_path / name, sep=delimiter)
        assert frame.astype(object).where(frame.notna(), None).to_numpy().tolist() == values(data)
        assert contents(match(wekalike.read(tmp_path / name), data.header)) == contents(data)


def test_weights_cannot_be_written():
    data = sample("iris")
    data.weights = np.full(150, 2.0)
    with pytest.warns(TrustWarning, match="CSV cannot hold the row weights"):
        written(data, format="csv")


def test_a_test_file_may_quote_labels_as_weka_does():
    header = Instances("r", [Attribute("c", ["new car", "'All'"])]).header
    assert values(table("c\n'new car'\n'All'\n", like=header)) == [["new car"], ["'All'"]]


def awkward(name, **options):
    return wekalike.read(REFERENCE / "faults" / name, **options)


def test_zip_codes_and_long_ids_stay_as_written():
    data = awkward("long_ids_and_zips.csv")
    assert written(data, format="csv") == (REFERENCE / "faults" / "long_ids_and_zips.csv").read_bytes()
    assert values(awkward("long_ids_and_zips.csv", numeric="zip"))[1][1] == 501


@pytest.mark.parametrize("late", ["00501", "9007199254740993", "-9007199254740993"])
def test_a_code_far_below_the_first_rows_is_noticed(late):
    data = table("code,x\n" + "90210,0.5\n" * 1500 + f"{late},0.5\n")
    assert set(data.attribute("code").labels) == {"90210", late}


def test_a_leading_zero_among_quantities_is_told():
    with pytest.warns(TrustWarning, match="leading zeros"):
        assert column(["05", "7", "120"])[0] == "nominal"
    assert column(["05", "0.5", "0"]) == ("numeric", [5, 0.5, 0])


def test_spellings_typed_by_hand():
    with pytest.warns(TrustWarning, match="spellings"):
        assert [row[0] for row in values(awkward("typed_by_hand.csv"))] == ["Yes"] * 3 + ["No"] * 3
    assert awkward("typed_by_hand.csv", nominal="answer").attribute(0).numValues() == 5
    with pytest.warns(TrustWarning, match="spellings"):
        assert column(["Y", "y", "N"])[1] == ["Y", "Y", "N"]
    for codes in (["AA", "Aa", "aa"], ["a", "A", "b"]):
        assert column(codes)[1] == codes


def test_missing_labels_as_r_writes_them():
    with pytest.warns(TrustWarning, match="in 'stage', NA was read as missing"):
        data = awkward("written_by_r.csv")
    assert [row[0] for row in values(data)].count(None) == 15
    assert values(awkward("written_by_r.csv", like=data.header)) == values(data)
    kept = awkward("written_by_r.csv", nominal="stage")
    assert kept.attribute(0).labels == ("I", "II", "NA")
    assert values(awkward("written_by_r.csv", like=kept.header)) == values(kept)
    assert values(table(written(kept, format="csv"))) == values(kept)


def test_a_test_file_whose_labels_end_in_a_full_stop():
    header = awkward("income.data", format="csv").header
    test = match(awkward("income_test.data", format="csv", like=header), header)
    assert {row[1] for row in values(test)} == {"high", "low"}


@pytest.mark.parametrize(
    "texts",
    [
        ['"Worst film', "fine", 'they call it "art'],
        ['"Best" film'],
        ['"never closed', "b"],
        ['"a', "b", 'a 12"'],
    ],
)
def test_tsv_without_quoting_keeps_its_quotes_and_rows(texts):
    text = "review\ty\n" + "".join(f"{each}\tneg\n" for each in texts)
    assert [row[0] for row in values(parse(text, format="tsv"))] == texts


def test_tsv_with_quoting():
    assert len(awkward("reviews.tsv")) == 5
    assert values(parse('a\tb\n"x\n""y"""\tz\n', format="tsv")) == [['x\n"y"', "z"]]
    data = Instances("r", [Attribute.string("a"), Attribute("b")], [["x\ty\nz", 2]])
    assert values(parse(written(data, format="tsv"), format="tsv")) == values(data)


def test_a_stray_quote_never_swallows_rows_in_silence():
    assert fault('r,y\nok,a\n"Worst,a\nfine,b\nit is "art,a\n', format="csv").line == 3
    with pytest.warns(TrustWarning, match="starts on line 2"):
        table('r,y\n"Worst,a\nfine,b\na 12",a\n')
    assert values(table('r,y\n5" nail,a\n')) == [['5" nail', "a"]]
