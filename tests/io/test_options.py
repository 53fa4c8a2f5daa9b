import io

import pandas as pd
import pytest

from wekalike import DataError, Filter, Instances, OptionError
from wekalike.filters import Standardize

from files_support import fault, in_bulk, parse, values, written

TEXT = "key,x,note,y,w\n1.10,5,a,no,2\n007,6,b,yes,0.5\n1e3,7,c,no,1\n"
SET_ASIDE = {"id": "1", "ignore": "note", "weights": "5"}


@pytest.fixture(autouse=True, params=["plain", "bulk"])
def route(request, monkeypatch):
    if request.param == "bulk":
        in_bulk(monkeypatch)


def roles(data):
    return [attribute.role for attribute in data.header.attributes]


@pytest.mark.parametrize("format", ["csv", "arff", "parquet"])
def test_columns_are_set_aside_in_every_format(format):
    content = written(parse(TEXT, format="csv", string="key"), format=format)
    data = parse(content, format=format, **SET_ASIDE)
    assert roles(data) == ["id", "input", "ignored", "input", "ignored"]
    assert (data.classAttribute().name(), data.weights.tolist()) == ("y", [2, 0.5, 1])


def test_ids_stay_as_written():
    assert [row[0] for row in values(parse(TEXT, format="csv", id="key"))] == ["1.10", "007", "1e3"]
    training = parse("key,y\n1,a\n2,b\n", format="csv", id="key")
    assert values(parse("key,y\n03,a\nC4,b\n", format="csv", like=training.header))[0] == ["03", "a"]


def test_a_column_that_is_set_aside_never_stops_the_reading():
    text = "n,y\n" + "".join(f"{row / 3},a\n" for row in range(30)) + "oops,b\n"
    assert fault(text, format="csv").line == 32
    assert values(parse(text, format="csv", ignore="n"))[-1] == ["oops", "b"]
    frame = pd.read_csv(io.StringIO(text)).assign(lists=[[1]] * 31)
    assert values(Instances.from_pandas(frame, id="n", ignore="lists"))[-1] == ["oops", "b", "[1]"]


@pytest.mark.parametrize(
    ("text", "weights"),
    [("x,y\n1,no\n", [1]), ("W,y,x\n3,no,1\n", [3]), ("x,w\n1,\n", [1]), ("a,b,c,d,x\n9,9,9,9,4\n", [1])],
)
def test_a_test_file_may_lack_them_or_have_them_elsewhere(text, weights):
    header = parse(TEXT, format="csv", **SET_ASIDE).header
    assert parse(text, format="csv", like=header, **SET_ASIDE).weights.tolist() == weights


def test_beside_a_models_header_numbers_count_the_test_files_columns():
    header = parse(TEXT, format="csv", **SET_ASIDE).select(["x", "y"]).header
    test = parse(TEXT, format="csv", like=header, **SET_ASIDE)
    assert (test.header.ids(), test.weights.tolist()) == ([0], [2, 0.5, 1])
    assert roles(parse("x,y\n1,no\n", format="csv", like=header, **SET_ASIDE)) == ["input", "input"]


def test_faults():
    assert fault(TEXT, format="csv", weights="note").line == 2
    assert "is the class" in fault(TEXT, format="csv", id="y", target="y").message
    with pytest.raises(OptionError, match="Did you mean 'note'"):
        parse(TEXT, format="csv", ignore="notes")
    with pytest.raises(OptionError, match="one column"):
        parse(TEXT, format="csv", weights="x,w")


def test_frames_take_names_ranges_and_the_index():
    frame = pd.read_csv(io.StringIO(TEXT))
    assert roles(Instances.from_pandas(frame, id="key", ignore="2-3", weights="w")) == [
        "id", "ignored", "ignored", "input",
    ]  # fmt: skip
    indexed = frame.set_index("note")
    assert Instances.from_pandas(indexed, id="note").header.ids() == [0]
    assert parse(indexed.to_parquet(), format="parquet", id="note").attribute("note").role == "id"
    with pytest.raises(DataError, match="Did you mean 'note'"):
        Instances.from_pandas(frame, ignore=["notes"])


def test_a_filter_keeps_the_ids_of_a_second_batch():
    training = parse("id,x,y\na,1,no\nb,2,yes\nc,3,no\n", format="csv")
    filter = Standardize()
    filter.setInputFormat(training)
    Filter.useFilter(training, filter)
    test = parse("x,id\n3,new\n", format="csv", like=training.header)
    assert values(Filter.useFilter(test, filter)) == [["new", pytest.approx(1), None]]
