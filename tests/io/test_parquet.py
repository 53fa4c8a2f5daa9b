import datetime
import decimal
import io

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given

import wekalike
from wekalike import Attribute, Instances, TrustWarning

from files_support import contents, data_sets, fault, parse, values, written
from support import REFERENCE, sample


def foreign(columns):
    stream = io.BytesIO()
    pq.write_table(pa.table(columns), stream, row_group_size=1)
    return stream.getvalue()


@given(data_sets(("numeric", "nominal", "string", "date"), weighted=False))
def test_whatever_is_written_reads_back_unchanged(data):
    copy = parse(written(data, format="parquet"), format="parquet")
    assert (copy.relationName(), contents(copy)) == (data.relationName(), contents(data))


def test_a_file_of_several_row_groups(monkeypatch):
    monkeypatch.setattr("wekalike.io.parquet._GROUP_CELLS", 5000)
    data = sample("credit-g")
    content = written(data, format="parquet")
    assert pq.ParquetFile(io.BytesIO(content)).num_row_groups == 4
    assert contents(parse(content, format="parquet")) == contents(data)


def test_other_programs_types():
    data = parse(
        foreign(
            {
                "int": pa.array([1, None], pa.int8()),
                "money": [decimal.Decimal("0.10"), None],
                "flag": [True, None],
                "day": [datetime.date(1970, 1, 2), None],
                "at": pa.array([1_500_000_000, None], pa.timestamp("ns", "Asia/Tokyo")),
                "took": pa.array([1500, None], pa.duration("ms")),
                "text": ["b", "a"],
                "nothing": [None, None],
                "class": [1, 0],
            }
        ),
        format="parquet",
    )
    assert values(data) == [
        [1, 0.1, "True", 86_400_000, 1500, 1.5, "b", None, "1"],
        [*[None] * 6, "a", None, "0"],
    ]
    assert data.attribute("text").labels == ("a", "b")


def test_pandas_both_ways(tmp_path):
    data = sample("labor")
    wekalike.write(data, tmp_path / "a.parquet")
    frame = pd.read_parquet(tmp_path / "a.parquet")
    pd.testing.assert_frame_equal(frame, data.to_pandas())
    frame.sample(frac=1, random_state=0).to_parquet(tmp_path / "b.parquet")
    assert wekalike.read(tmp_path / "b.parquet").header.names == data.header.names


def test_types_by_option_and_from_training():
    content = foreign({"zone": [1, 2], "x": ["1.5", "?"], "list": [[1], [2]]})
    header = Instances("r", [Attribute("x"), Attribute("zone", ["2", "1"])], target=1).header
    assert values(parse(content, format="parquet", like=header)) == [["1", 1.5, None], ["2", None, None]]
    assert "'list' holds list" in fault(content, format="parquet").message
    assert values(parse(foreign({"a": [7], "b": ["-x"]}), format="parquet", nominal="a", string="b")) == [
        ["7", "-x"]
    ]


def test_what_parquet_cannot_hold():
    with pytest.warns(TrustWarning, match="Parquet cannot hold bags"):
        content = written(wekalike.read(REFERENCE / "arff" / "relational_bags.arff"), format="parquet")
    assert values(parse(content, format="parquet"))[1] == ["r2", "4,'mild steel',{2}", "no"]


def test_damaged_files():
    content = written(sample("iris"), format="parquet")
    for damaged in (b"", b"a,b\n", content[:-9], content[:4] + bytes(300) + content[304:]):
        assert "Parquet" in fault(damaged, format="parquet").message
