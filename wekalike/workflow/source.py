"""Where a job's data and saved model come from."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from wekalike.base.classifier import Classifier
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.evaluation.predictions import Data
from wekalike.io import formats
from wekalike.io.options import ReadOptions, Request, Target
from wekalike.runtime.errors import DataError
from wekalike.runtime.files import FilePath

if TYPE_CHECKING:
    import pandas as pd

DataInput: TypeAlias = "FilePath | Source | Instances | pd.DataFrame"


class Source:
    """The data file at ``path``, and how to read it.

    ``target`` and the ``options`` are those of `wekalike.read`. The file is read for training once, however
    many jobs use this object.
    """

    def __init__(self, path: FilePath, *, target: Target = -1, **options: Any):
        self.path, self.target, self.options = os.fspath(path), target, ReadOptions(**options)
        self._for_training: Data | None = None

    def read(self, like: Header | None = None) -> Data:
        """Return the data. ``like`` is the header of the training data, if this is data to test on."""
        if like is not None:
            return self._read(-1, like)
        if self._for_training is None:
            self._for_training = self._read(self.target, None)
        return self._for_training

    def _read(self, target: Target, like: Header | None) -> Data:
        return formats.read_as(self.path, Request(self.options, target, like))


def as_source(data: DataInput) -> Source | None:
    """Return the file that data comes from, or None for data in memory."""
    if isinstance(data, str | os.PathLike):
        return Source(data)
    return data if isinstance(data, Source) else None


def training_data(data: DataInput) -> Data:
    """Return data to train on. The class of a DataFrame is its last column."""
    source = as_source(data)
    return _in_memory(data) if source is None else source.read()


def new_data(data: DataInput, header: Header, id_names: Sequence[str]) -> Data:
    """Return data for a model of ``header`` to predict, with all its columns, and its ids as written."""
    source = as_source(data)
    return _as_it_is(data) if source is None else source.read(_with_text_ids(header, id_names))


def _in_memory(data: Any) -> Data:
    return Instances.from_pandas(data) if hasattr(data, "columns") else data


def _as_it_is(data: Any) -> Data:
    """Convert a DataFrame without guessing roles or merging spellings: the training data decides those."""
    if hasattr(data, "columns"):
        from wekalike.data.conversion.frames import draft_frame

        return draft_frame(Instances, data).data
    rows: Data = data
    return rows


def _with_text_ids(header: Header, id_names: Sequence[str]) -> Header:
    """Return a header that also has these ids, as text: new ids need not look like the training file's."""
    ids = {name: Attribute.string(name).with_role("id") for name in id_names}
    if not ids:
        return header
    attributes = {attribute.name(): attribute for attribute in header.attributes} | ids
    return Header(attributes.values(), header.class_index).with_guessed(header.guessed)


def trained_model(model: Classifier | FilePath, classes: Sequence[type] = ()) -> Classifier:
    """Return a trained classifier, loading it if ``model`` is a path. ``classes`` is as for `load`."""
    if isinstance(model, Classifier):
        model.trained_header()
        return model
    from wekalike.io.models.file import load

    loaded = load(model, classes)
    if not isinstance(loaded, Classifier):
        raise DataError(f"this is the filter {loaded.title()}, not a classifier", model)
    return loaded
