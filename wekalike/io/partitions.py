"""Tables stored as folders of Parquet files, as Spark, Dask and pandas write them.

A partition column is in none of the files. Its value is in a folder's name, as in ``region=north/``.
"""

import itertools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias
from urllib.parse import unquote

from wekalike.runtime.errors import DataError
from wekalike.runtime.files import FilePath

# The partition columns of one file: each one's name, and its value or None if that is missing.
Partition: TypeAlias = tuple[tuple[str, str | None], ...]

_MISSING = "__HIVE_DEFAULT_PARTITION__"
# Such a table's folder also holds the files of deleted rows and of earlier versions.
_VERSIONED_TABLES = {"_delta_log": "Delta Lake", ".hoodie": "Hudi"}


def files_in(folder: FilePath) -> list[str]:
    """Return the Parquet files in and below a ``folder``, with part.2 before part.10."""
    for mark, system in _VERSIONED_TABLES.items():
        if Path(folder, mark).is_dir():
            raise DataError(f"this is a {system} table, which keeps old rows too. Export it as plain Parquet")

    def fail(error: OSError) -> None:
        raise error

    found: list[str] = []
    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = filter(_is_data, folders)
        found += filter(_is_parquet, (os.path.join(parent, name) for name in names if _is_data(name)))
    if not found:
        raise DataError("this is a folder with no Parquet files in it")
    return sorted(found, key=_natural_order)


def _is_data(name: str) -> bool:
    """Tell data from the writers' own notes, such as _SUCCESS and .part-0.crc."""
    return "=" in name or not name.startswith(("_", "."))


def _is_parquet(path: str) -> bool:
    """Go by the ending, so that a damaged file is noticed. Hive adds none, so try the first bytes too."""
    if path.lower().endswith((".parquet", ".pq")):
        return True
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(4) == b"PAR1"


def _natural_order(path: str) -> list[str]:
    runs = ("".join(run) for _, run in itertools.groupby(path, str.isdigit))
    return [run.zfill(20) if run.isdigit() else run for run in runs]


def partitions_of(paths: Sequence[FilePath], folder: FilePath | None = None) -> list[Partition]:
    """Return each file's partition, from the ``name=value`` folders around it and below any ``folder``."""
    partitions = []
    for path in paths:
        parents = Path(os.path.abspath(path) if folder is None else os.path.relpath(path, folder)).parts[:-1]
        named = [*itertools.takewhile(lambda name: "=" in name, reversed(parents))][::-1]
        pairs = (name.split("=", 1) for name in named)
        partitions.append(
            tuple((unquote(key), None if text == _MISSING else unquote(text)) for key, text in pairs)
        )
        if dict(partitions[-1]).keys() != dict(partitions[0]).keys():
            raise DataError(f"{paths[0]} and {path} are not partitioned by the same columns")
    return partitions
