"""Turning an Arrow table, from Parquet or a statistics package's file, into a data set."""

from __future__ import annotations

import uuid
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import types

from wekalike.data.attribute import ID_ROLES, Attribute
from wekalike.data.conversion import columns
from wekalike.data.conversion.columns import ColumnData, Guess
from wekalike.data.conversion.drafts import Draft, assemble
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.io import limits
from wekalike.io.arrow import Array, floats_of, nulls_of, values_of
from wekalike.io.csv.parsing import ColumnParser, EncodedTexts
from wekalike.io.csv.values import POINT, NumberFormat, escaped
from wekalike.io.options import Request
from wekalike.io.text.lines import number_text
from wekalike.java.calendar import from_gregorian
from wekalike.java.dates import format_dates
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import DataError
from wekalike.runtime.parallel.threads import map_threads


class Metadata(NamedTuple):
    """What the writer has noted about a file's columns. They go by name."""

    relation: str | None
    declared: dict[str, Attribute]
    guessed: set[str]
    index_columns: list[Any]  # the columns in which pandas stored its row labels
    categorical: set[str]
    untyped: frozenset[str] = frozenset()  # texts that may spell numbers or dates, as partition values do


def table_draft(table: Array, metadata: Metadata, request: Request, relation: str) -> Draft[Instances]:
    """Convert a ``table`` to the types that its ``metadata`` and the ``request`` give its columns."""
    header = Header(map(Attribute, table.column_names))
    if not len(header):
        raise DataError("the file has no columns")
    wanted, target = request.wanted_types(header), request.class_of(header)
    roles, weights = request.roles(header), request.weights_column(header)

    def convert(at: int) -> ColumnData:
        name, example = header.names[at], wanted.get(at)
        is_unused = (at in roles and at != weights) or (request.like is not None and example is None)
        try:
            if name in metadata.untyped:
                column = _untyped_column(name, table.column(at), example, roles.get(at) in ID_ROLES, request)
            else:
                column = _stored_column(name, table.column(at), metadata)
        except DataError:
            if not is_unused:
                raise
            return ColumnData(Attribute(name), np.full(table.num_rows, np.nan))
        if example is None:
            if name in request.labels and not column.attribute.isNominal():
                column = _retyped(column, Attribute(name, ()), None)
            return columns.as_class(column) if at == target and name not in metadata.declared else column
        guess = request.left_to_guess(example)
        column = column._replace(attribute=column.attribute.with_role("input"))
        if column.attribute.kind == example.kind:
            return column._replace(guess=guess & column.guess)
        try:
            return _retyped(column, example, request.options.date_format)._replace(guess=guess)
        except DataError:
            if not is_unused:
                raise
            return column

    converted = map_threads(convert, range(len(header)))
    return assemble(Instances, relation, converted, -1 if target is None else target)


def is_text(kind: Any) -> bool:
    """Tell whether an Arrow type is one of text."""
    return bool(types.is_string(kind) or types.is_large_string(kind))


def check_table_size(rows: int, columns: int) -> None:
    """Refuse a file that says it holds a table beyond the limits."""
    if columns > limits.MAX_ATTRIBUTES or rows * columns > limits.MAX_PARQUET_CELLS:
        raise DataError(
            f"{rows:,} rows × {columns:,} columns is beyond the limit of "
            f"{limits.MAX_PARQUET_CELLS:,} cells or {limits.MAX_ATTRIBUTES:,} columns"
        )


def _untyped_column(
    name: str, chunks: Array, wanted: Attribute | None, is_id: bool, request: Request
) -> ColumnData:
    """Give a column of texts the type that it would have in a CSV file."""
    texts, codes = _encoded(chunks.combine_chunks())
    cells = EncodedTexts([*texts, ""], np.where(codes < 0, len(texts), codes))
    mark = request.options.decimal_mark
    parser = ColumnParser(NumberFormat(mark or ".", bool(mark)), date_format=request.options.date_format)
    if is_id and (wanted is None or wanted.kind == "numeric"):
        return parser.parse_ids(name, cells)
    if wanted is not None:
        return parser.parse(name, cells, wanted)
    if name not in request.labels:
        with suppress(DataError):  # The file holds it as text, so a word among numbers makes labels.
            return parser.parse(name, cells, None)
    return parser.parse_labels(name, cells)


def _stored_column(name: str, chunks: Array, metadata: Metadata) -> ColumnData:
    """Convert a column as the file's own types and metadata say."""
    array, declared = chunks.combine_chunks(), metadata.declared.get(name)
    is_categorical = name in metadata.categorical
    if types.is_dictionary(array.type) and (declared or is_categorical):
        texts, codes = _encoded(array)
        if declared and declared.isString():
            column = columns.strings(name, texts, codes)
        else:
            column = columns.labels(name, texts, codes, declared.labels if declared else texts)
    elif is_categorical:  # Parquet keeps the order of text categories only. Others are sorted.
        column = columns.labels(name, *_encoded(array))
    else:
        column = _column(name, array)
    found = column.attribute
    if declared and (declared.kind, declared.labels) == (found.kind, found.labels):
        return column._replace(
            attribute=declared, guess=Guess.TYPE if name in metadata.guessed else Guess.NOTHING
        )
    return column._replace(guess=Guess.NOTHING) if is_categorical else column


def _column(name: str, array: Array) -> ColumnData:
    """Convert a column by the rules that `from_pandas` follows."""
    kind = array.type
    if types.is_boolean(kind):
        return ColumnData(Attribute(name, columns.TRUTHS), floats_of(array.cast(pa.float64())))
    if types.is_timestamp(kind) or types.is_date(kind):
        return columns.dates(name, from_gregorian(_counts(array.cast(pa.timestamp("ms"), safe=False))))
    if array.null_count == len(array):
        return ColumnData(Attribute(name), np.full(len(array), np.nan))
    if types.is_duration(kind):
        per_second = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}[kind.unit]
        return ColumnData(Attribute(name), _counts(array) / per_second)
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
        # By way of its digits, a decimal becomes the nearest float.
        numbers = floats_of(
            (array.cast(pa.string()) if types.is_decimal(kind) else array).cast(pa.float64(), safe=False)
        )
        if types.is_floating(kind) or not columns.may_be_rounded(numbers):
            return ColumnData(Attribute(name), numbers)
        texts, codes = _encoded(array)
        return (
            columns.labels(name, texts, codes)
            if columns.are_codes(texts)
            else ColumnData(Attribute(name), numbers)
        )
    if types.is_nested(kind):
        raise DataError(f"column {name!r} holds {kind}, not numbers, texts or dates. -ignore leaves it out")
    return columns.labels(name, *_encoded(array))


def _encoded(array: Array) -> tuple[list[str], Ints]:
    """Return a column's distinct values as texts, and each row's position among them, or -1."""
    extension = getattr(array.type, "extension_name", "")
    if extension.startswith("pandas."):  # Only pandas can spell its periods and intervals.
        codes, distinct = array.to_pandas().factorize()
        return list(map(str, distinct)), codes
    array = array.storage if extension else array
    if not types.is_dictionary(array.type):
        array = array.dictionary_encode()
    values = array.dictionary
    if extension == "arrow.uuid":
        texts = [str(uuid.UUID(bytes=value)) for value in values.to_pylist()]
    elif is_text(values.type):
        texts = values.to_pylist()
    else:
        texts = list(map(columns.label_of, values.to_pylist()))
    return texts, np.where(nulls_of(array), -1, values_of(array.indices.cast(pa.int32()), np.int32))


def _counts(array: Array) -> Floats:
    return np.where(nulls_of(array), np.nan, values_of(array, np.int64))


def _retyped(column: ColumnData, wanted: Attribute, date_format: str | None) -> ColumnData:
    """Give a column another type, as if its values stood in a CSV file."""
    attribute, cells, pool = column.attribute, column.cells, column.pool
    known = ~np.isnan(cells)
    distinct, positions = np.unique(cells[known], return_inverse=True)
    if attribute.isDate():
        texts = format_dates(distinct, attribute.getDateFormat())
    elif attribute.isNumeric():
        texts = list(map(number_text, distinct.tolist()))
    else:
        texts = [(attribute.labels or pool or ())[int(cell)] for cell in distinct]
        texts = texts if wanted.isNumeric() else [escaped(text, True) for text in texts]
    codes = np.full(len(cells), len(texts))
    codes[known] = positions
    return ColumnParser(POINT, date_format=date_format).parse(
        attribute.name(), EncodedTexts([*texts, ""], codes), wanted
    )
