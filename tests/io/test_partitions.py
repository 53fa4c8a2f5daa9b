"""Folders of Parquet files, and their partition columns."""

from pathlib import Path

import pandas as pd
import pytest

import wekalike
from wekalike.io.partitions import files_in, partitions_of
from wekalike.runtime.errors import DataError

BY_REGION = Path(__file__).parents[1] / "reference" / "faults" / "by_region.parquet"


def test_a_folder_is_read_whole_and_keeps_its_class():
    data, expected = wekalike.read(f"{BY_REGION}/"), pd.read_parquet(BY_REGION)
    assert data.header.names == ["region", "x", "y"]
    assert data.to_pandas()["region"].tolist() == expected["region"].tolist()
    assert data.classAttribute().name() == expected.columns[-2]
    assert data.relationName() == "by_region"


def test_partition_values_get_the_types_that_they_have_in_csv(tmp_path):
    frame = pd.DataFrame(
        {
            "year": [2020, 2021, 2021],
            "zip": ["00501", "10001", "10001"],
            "town": ["a/b c", None, "Köln"],
            "y": ["p", "q", "r"],
        }
    )
    frame.to_parquet(tmp_path / "t", partition_cols=["year", "zip", "town"])
    (tmp_path / "t" / "_SUCCESS").touch()
    data = wekalike.read(tmp_path / "t")
    found = data.to_pandas().sort_values("y")
    assert found["year"].tolist() == [2020, 2021, 2021]
    assert found["zip"].tolist() == ["00501", "10001", "10001"]
    assert found["town"].isna().tolist() == [False, True, False]
    assert data.attribute("town").labels == ("Köln", "a/b c")
    assert wekalike.read(tmp_path / "t", nominal="year").attribute("year").labels == ("2020", "2021")
    assert wekalike.read(tmp_path / "t", like=data.header).header.names == data.header.names


def test_files_are_joined_in_order_whatever_their_labels(tmp_path):
    for number in (10, 2):
        part = wekalike.Instances.from_pandas(pd.DataFrame({"x": [number], "y": [f"label {number}"]}))
        wekalike.write(part, tmp_path / f"part.{number}.parquet")
    assert wekalike.read(tmp_path).to_pandas().values.tolist() == [[2, "label 2"], [10, "label 10"]]


def test_files_picked_from_a_folder_know_their_partitions():
    assert partitions_of(files_in(BY_REGION)) == [(("region", "north"),), (("region", "south"),)]


def test_folders_that_hold_no_single_table_are_refused(tmp_path):
    with pytest.raises(DataError, match="no Parquet files"):
        wekalike.read(tmp_path)
    pd.DataFrame({"x": [1]}).to_parquet(tmp_path / "a.parquet")
    for other, message in (({"z": [1]}, "different columns"), ({"x": ["one"]}, "different types")):
        pd.DataFrame(other).to_parquet(tmp_path / "b.parquet")
        with pytest.raises(DataError, match=message):
            wekalike.read(tmp_path)
    (tmp_path / "b.parquet").write_text("x\n1\n")
    with pytest.raises(DataError, match=r"b\.parquet.*not a sound Parquet"):
        wekalike.read(tmp_path)
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(DataError, match="Delta Lake"):
        wekalike.read(tmp_path)
