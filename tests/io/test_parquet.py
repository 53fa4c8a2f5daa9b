import contextlib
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


def test_a_flipped_bit_never_gives_other_values():
    content = written(sample("weather.numeric"), format="parquet")
    expected = values(parse(content, format="parquet"))
    places = [*range(4, 500, 7), content.index(b"temperature")]
    for at in places:
        damaged = bytearray(content)
        damaged[at] ^= 1 << at % 8
        with contextlib.suppress(wekalike.DataError):
            data = parse(bytes(damaged), format="parquet")
            assert (values(data), data.header.names[1]) == (expected, "temperature")


@pytest.mark.parametrize(
    ("name", "first_row", "labels"),
    [
        ("spark_open_ended_date", "9999-12-31,yes", {}),
        ("long_ids", "1400000000000000001,yes", {}),
        ("categories", "0.13,30,yes", {"grade": ("10", "20", "30"), "y": ("yes", "no")}),
        ("periods", "2020-01,yes", {"month": ("2020-01", "2020-02", "2020-03")}),
        ("empty_text_column", "0.13,?,yes", {"remark": ()}),
        ("uuid_column", "ff000000-0000-0000-0000-000000000000,0.13,yes", {}),
    ],
)
def test_awkward_files(name, first_row, labels):
    data = wekalike.read(REFERENCE / "faults" / f"{name}.parquet")
    assert str(data.instance(0)) == first_row
    assert {column: data.attribute(column).labels for column in labels} == labels
    assert not any(each.isNominal() and not each.labels for each in data.header.attributes)


def test_a_saved_frame_reads_as_the_frame_does():
    frame = pd.DataFrame(
        {
            "long": pd.array([2**63 + 1, None], "UInt64"),
            "digits": [decimal.Decimal(10**20 + 1), None],
            "zip": ["00501", "90210"],
            "unused": pd.Categorical(["low", None], ["low", "high"]),
            "halves": pd.Categorical([2.0, 0.5]),
            "quarter": pd.PeriodIndex(["2020Q1", None], freq="Q"),
            "range": pd.interval_range(0, 2),
            "binary": [b"\xff\0", b"abc"],
            "always": [datetime.date(1, 1, 1), datetime.date(9999, 12, 31)],
            "clock": [datetime.time(9, 30), None],
            "blank": pd.array([None, None], "string"),
            "y": [0, 1],
        }
    )
    data = Instances.from_pandas(frame)
    assert contents(parse(frame.to_parquet(), format="parquet")) == contents(data)
    assert values(data)[0][:3] == [str(2**63 + 1), str(10**20 + 1), "00501"]
    assert b",0001-01-01," in written(data, format="csv")
    ours = pq.read_table(io.BytesIO(written(data, format="parquet")))
    assert ours["always"][0].as_py().date() == data.to_pandas()["always"][0].date() == datetime.date(1, 1, 1)
