"""A table of results with a row per fold, and the folder that holds it."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense
from wekalike.experiment import store
from wekalike.experiment.results import columns
from wekalike.io import formats
from wekalike.io.options import ReadOptions, Request
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError
from wekalike.runtime.files import FilePath, replacing
from wekalike.runtime.text import listing

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 2  # of the result files and the manifest. Version 1 has no columns of warnings.
ARFF_FILE, CSV_FILE, MANIFEST_FILE = "results.arff", "results.csv", "experiment.json"
# This file exists from the start of a run until all its results are written.
UNFINISHED_FILE = "unfinished"

_NEEDED = (columns.DATASET, columns.RUN, columns.SCHEME, columns.TRAINING_SIZE, columns.TESTING_SIZE)
_NUMBERED_KEYS = (columns.RUN, columns.FOLD, columns.TRAINING_PERCENT)


class Results:
    """Result rows, ours or Weka's.

    Where they are known, ``first_labels`` gives each data set's first class label, and ``fingerprints`` the
    hash of its content. ``notes`` holds what a reader must know about the table as a whole.
    """

    def __init__(
        self,
        table: Instances,
        first_labels: Mapping[str, str] | None = None,
        fingerprints: Mapping[str, str] | None = None,
    ):
        self.table, self.first_labels, self.fingerprints = (
            table,
            dict(first_labels or {}),
            dict(fingerprints or {}),
        )
        self.notes: list[str] = []

    @classmethod
    def from_columns(
        cls,
        values: Mapping[str, Sequence[Any]],
        first_labels: Mapping[str, str] | None = None,
        fingerprints: Mapping[str, str] | None = None,
    ) -> Results:
        """Build the table. Measures are numbers and the other columns are text; None is missing."""
        attributes, cells, pools = [], [], {}
        for position, (name, column) in enumerate(values.items()):
            if name in columns.MEASURES:
                attributes.append(Attribute(name))
                cells.append(np.array(column, dtype=float))
                continue
            codes = {
                text: code for code, text in enumerate(dict.fromkeys(t for t in column if t is not None))
            }
            attributes.append(
                Attribute.string(name) if name in columns.FREE_TEXTS else Attribute(name, codes)
            )
            cells.append(np.array([codes.get(text, math.nan) for text in column]))
            if name in columns.FREE_TEXTS:
                pools[position] = list(codes)
        matrix = Dense(np.column_stack(cells))
        table = Instances.from_store("InstanceResultListener", Header(attributes), matrix, pools=pools)
        return cls(table, first_labels, fingerprints)

    @classmethod
    def load(cls, source: FilePath | pd.DataFrame) -> Results:
        """Take a results folder, a result file of ours or Weka's, or a DataFrame of results."""
        path = Path(source) if isinstance(source, str | os.PathLike) else None
        if path is None:
            from wekalike.data.conversion.frames import draft_frame

            # A draft keeps schemes such as -K and -k apart.
            frame: Any = source
            results = cls(
                draft_frame(Instances, frame).data, *map(frame.attrs.get, ("first_labels", "fingerprints"))
            )
        elif path.is_dir():
            if (path / UNFINISHED_FILE).exists():
                raise DataError(
                    "the last run here has not finished. Its command goes on where it stopped.", path
                )
            results = cls(formats.read(path / ARFF_FILE, target=None), *_described(path))
        else:
            is_in_folder = path.name in (ARFF_FILE, CSV_FILE) and path.with_name(store.FILE_NAME).exists()
            described = _described(path.parent) if is_in_folder else ({}, {})
            results = cls(formats.read_draft(path, Request(ReadOptions(), None, None)).data, *described)
        if absent := [name for name in _NEEDED if not results.has(name)]:
            raise DataError(f"these are not an experiment's results: they lack {listing(absent)}", path)
        if not len(results.table):
            raise DataError("there are no result rows", path)
        return results

    def has(self, column: str) -> bool:
        """Tell whether there is such a column."""
        return column in self.table.header.positions

    def texts(self, column: str) -> list[str]:
        """Return a column as text. A missing cell is empty, and so is every cell of an absent column."""
        if not self.has(column):
            return [""] * len(self.table)
        cells = self.table.attributeToDoubleArray(column)
        distinct, rows, codes = np.unique(cells, return_index=True, return_inverse=True)
        position = self.table.header.position(column)
        texts = [
            "" if math.isnan(cell) else self.table.instance(row).stringValue(position)
            for cell, row in zip(distinct.tolist(), rows.tolist(), strict=True)
        ]
        return [texts[code] for code in codes.tolist()]

    def numbers(self, column: str) -> Floats:
        """Return a column as numbers, with NaN for a missing cell."""
        if self.table.attribute(column).isNumeric():
            return self.table.attributeToDoubleArray(column)
        try:
            return np.array([float(text or "nan") for text in self.texts(column)])
        except ValueError as error:
            raise DataError(f"the column {column!r} must hold numbers: {error}") from None

    def to_pandas(self) -> pd.DataFrame:
        """Return the rows as a DataFrame in which runs, folds and training percentages are numbers."""
        frame = self.table.to_pandas()
        for key in filter(self.has, _NUMBERED_KEYS):
            frame[key] = self.numbers(key).astype(float if key == columns.TRAINING_PERCENT else int)
        frame.attrs.update(first_labels=self.first_labels, fingerprints=self.fingerprints)
        return frame

    def write(self, folder: Path, manifest: Mapping[str, Any]) -> None:
        """Write the result files, and beside them what is needed to repeat the run."""
        formats.write(self.table, folder / ARFF_FILE)
        # An empty cell reads better in a spreadsheet than the mark that stands for an empty text.
        sheet = self.table.copy()
        for row, options in zip(sheet, self.texts(columns.OPTIONS), strict=True):
            if not options:
                row.setMissing(columns.OPTIONS)
        formats.write(sheet, folder / CSV_FILE)
        with replacing(folder / MANIFEST_FILE) as stream:
            stream.write(json.dumps(manifest, indent=2).encode() + b"\n")


def _described(folder: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Return each data set's first label and fingerprint, from a folder's manifest if it has one."""
    manifest = folder / MANIFEST_FILE
    if not manifest.exists():
        return {}, {}
    try:
        content = json.loads(manifest.read_bytes())
        is_newer = content["format_version"] > FORMAT_VERSION
        sets = [] if is_newer else content["data"]
        labels = {entry["name"]: entry["first_label"] for entry in sets if entry["first_label"] is not None}
        fingerprints = {entry["name"]: entry["content_sha256"] for entry in sets}
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise DataError(
            f"the file is damaged ({error!r}). Remove it, or run the experiment again.", manifest
        ) from None
    if is_newer:
        raise DataError(
            f"these results have format version {content['format_version']}, and this wekalike reads up to "
            f"{FORMAT_VERSION}. Upgrade wekalike.",
            manifest,
        )
    return labels, fingerprints
