import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

import wekalike
from wekalike import DataError, Instances
from wekalike.data.conversion.drafts import merge_headers, summarize_part
from wekalike.data.conversion.frames import draft_frame
from wekalike.data.matching import match

from files_support import contents, data_sets, values
from support import REFERENCE, sample


def test_to_pandas():
    data = wekalike.read(REFERENCE / "arff" / "attribute_weights.arff")
    data.add({})
    frame = data.to_pandas()
    assert frame["speed"].dtype == np.float64
    assert list(frame["road"].cat.categories) == ["wet", "dry"]
    assert frame["day"][0] == pd.Timestamp("2022-01-09", tz="UTC")
    assert frame["memo"][1] == "flat"
    assert frame.iloc[2].isna().all()
    frame.loc[0, "speed"] = 0
    assert data.instance(0).value("speed") == 80


@given(data_sets(("numeric", "nominal", "string", "date")))
def test_there_and_back(data):
    frame = data.to_pandas()
    frame["the class"] = 2.5
    copy = Instances.from_pandas(frame, weights=data.weights)
    assert contents(copy.select(data.header.names)) == contents(data)


def test_bags_and_sparse_data_survive():
    for name in ("relational_bags", "sparse_defaults"):
        data = wekalike.read(REFERENCE / "arff" / f"{name}.arff")
        copy = Instances.from_pandas(data.to_pandas())
        assert (copy.header, contents(copy), copy.is_sparse) == (data.header, contents(data), data.is_sparse)


def test_column_types():
    frame = pd.DataFrame(
        {
            0: pd.array([1, None], "Int64"),
            "objects": np.array([1.5, None], dtype=object),
            "flag": pd.array([True, None], "boolean"),
            "text": ["b", "a"],
            "codes": pd.Categorical([10.0, None], [10.0, 2.0]),
            "at": pd.to_datetime(["1970-01-01 09:00:01", None]).tz_localize("Asia/Tokyo"),
            "day": [datetime.date(1970, 1, 2), None],
            "took": pd.to_timedelta(["90s", None]),
            "nothing": [None, None],
            "y": [1, 0],
        },
        index=[7, 3],
    )
    for each in (frame, frame.convert_dtypes(dtype_backend="pyarrow")):
        data = Instances.from_pandas(each)
        assert values(data) == [
            [1, 1.5, "True", "b", "10", 1000, 86_400_000, 90, None, "1"],
            [None, None, None, "a", *[None] * 5, "0"],
        ]
        assert [data.attribute(name).labels for name in ("text", "codes")] == [("a", "b"), ("10", "2")]


def test_target_and_weights():
    data = Instances.from_pandas(
        pd.DataFrame({"y": [0, 1], "x": [0, 1], "w": [2, 3]}), "y", weights="w", name="n"
    )
    assert (values(data), data.classIndex(), data.weights.tolist()) == ([["0", 0], ["1", 1]], 0, [2, 3])


@pytest.mark.parametrize(
    ("frame", "options", "cause"),
    [
        (pd.DataFrame({"class": [1]}), {"target": "clas"}, "Did you mean 'class'"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {}, "two attributes are named 'a'"),
        (pd.DataFrame({"a": [[1], [2]]}), {}, "column 'a' holds values"),
        (pd.DataFrame({"a": [1j]}), {}, "column 'a' holds values"),
        (pd.DataFrame({"a": ["1", "2.5", "oops"]}), {}, "row 2 has 'oops'"),
        (pd.DataFrame({"a": [1]}), {"weights": [1, 2]}, "1 weights"),
        (pd.DataFrame(), {}, "no columns"),
        (pd.Series([1]), {}, "not Series"),
    ],
)
def test_faults(frame, options, cause):
    with pytest.raises(DataError, match=cause):
        Instances.from_pandas(frame, **options)


def test_the_headers_of_parts_merge_into_the_header_of_the_whole():
    frame = pd.DataFrame(values(sample("labor"))).astype(object)
    parts = [draft_frame(Instances, frame[start : start + 3]) for start in range(0, 57, 3)]
    header, whole = merge_headers(list(map(summarize_part, parts))), Instances.from_pandas(frame)
    assert header == whole.header
    assert [row for part in parts for row in values(match(part.data, header))] == values(whole)


@pytest.mark.parametrize("strings", [["review"], "review"])
def test_named_columns_stay_free_text(strings):
    frame = pd.DataFrame({"review": ["so good", "bad"], "shop": ["a", "b"], "liked": [True, False]})
    data = Instances.from_pandas(frame, strings=strings)
    assert [attribute.kind for attribute in data.header.attributes] == ["string", "nominal", "nominal"]
    assert data.instance(0).stringValue("review") == "so good"
    with pytest.raises(DataError, match="no attribute named 'reviews'"):
        Instances.from_pandas(frame, strings=["reviews"])
