"""Parquet. Our files carry their ARFF header as metadata, which keeps types, label order and patterns."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import types

from wekalike.data.attribute import Attribute
from wekalike.data.cells import codes_of
from wekalike.data.conversion import columns
from wekalike.data.conversion.columns import Filled
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.io import limits
from wekalike.io.arff.header import header_text, read_preamble
from wekalike.io.arff.writer import bag_text
from wekalike.io.arrow import Array, floats_of, nulls_of, strings, to_arrow, values_of
from wekalike.io.csv.types import Texts, Typer
from wekalike.io.csv.values import POINT, guarded
from wekalike.io.options import Request
from wekalike.io.text.blocks import map_ahead
from wekalike.io.text.row_text import number_text
from wekalike.io.text.sources import Place, binary, check_expansion, path_of, stem_of
from wekalike.java.dates import format_dates
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError
from wekalike.runtime.threads import cores, map_threads, row_blocks

_HEADER_KEY = b"arff_header"
_GROUP_CELLS = 4_000_000


def read_parquet(source: Place, request: Request) -> Instances:
    """Read a whole file."""
    with binary(source) as stream:
        # A large array gets its memory several times quicker than bytes do.
        content = np.fromfile(stream, np.uint8) if os.path.isfile(path_of(source) or "") else stream.read()
    try:
        table = _table(content)
        del content
        table.validate(full=True)
        notes = table.schema.metadata or {}
        name, declared = stem_of(source), {}
        if _HEADER_KEY in notes:
            preamble = read_preamble(iter([notes[_HEADER_KEY]]))
            name, declared = preamble.relation, {each.name(): each for each in preamble.header.attributes}
        table = table.select([at for at, each in enumerate(table.column_names) if each not in _index(notes)])
        header = Header(map(Attribute, table.column_names))
        if not len(header):
            raise DataError("the file has no columns")
        wanted, target = request.wanted(header), request.class_of(header)

        def convert(at: int) -> Filled:
            name, example = header.names[at], wanted.get(at)
            try:
                column = _column(name, table.column(at), declared.get(name))
            except DataError:
                if request.like is None or example:
                    raise
                # The model has no use for it.
                return Filled(Attribute(name), np.full(table.num_rows, np.nan))
            if example:
                return _retyped(column, example, request.options.date_format)
            return columns.as_class(column) if at == target and name not in declared else column

        filled = map_threads(convert, range(len(header)))
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise DataError(f"this is not a sound Parquet file: {str(error).strip()}") from None
    return columns.assemble(Instances, name, filled, -1 if target is None else target)


def _table(content: Any) -> Array:
    if isinstance(content, str):
        raise DataError("Parquet needs a stream of bytes, not of text")
    file = pq.ParquetFile(pa.BufferReader(content))
    facts = file.metadata
    if (
        facts.num_columns > limits.MAX_ATTRIBUTES
        or facts.num_rows * facts.num_columns > limits.MAX_PARQUET_CELLS
    ):
        raise DataError(
            f"{facts.num_rows:,} rows × {facts.num_columns:,} columns is beyond the limit of "
            f"{limits.MAX_PARQUET_CELLS:,} cells or {limits.MAX_ATTRIBUTES:,} columns"
        )
    unpacked = sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups))
    check_expansion(len(content), unpacked, "Save it without compression first.")
    # As dictionaries, a text that is repeated takes its room once.
    texts = [field.name for field in file.schema_arrow if _is_text(field.type)]
    return pq.ParquetFile(pa.BufferReader(content), read_dictionary=texts).read(use_threads=cores() > 1)


def _is_text(kind: Any) -> bool:
    return bool(types.is_string(kind) or types.is_large_string(kind))


def _index(notes: dict[bytes, bytes]) -> list[Any]:
    """Return the columns in which pandas stored its row labels."""
    with suppress(KeyError, TypeError, ValueError, RecursionError):
        return list(json.loads(notes[b"pandas"])["index_columns"])
    return []


def _column(name: str, chunks: Array, declared: Attribute | None) -> Filled:
    array, kind = chunks.combine_chunks(), chunks.type
    if types.is_null(kind):
        column = Filled(Attribute(name), np.full(len(array), np.nan))
    elif types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind):
        attribute = Attribute(name, columns.TRUTHS if types.is_boolean(kind) else None)
        column = Filled(attribute, floats_of(array.cast(pa.float64(), safe=False)))
    elif types.is_decimal(kind):
        column = Filled(Attribute(name), floats_of(array.cast(pa.string()).cast(pa.float64())))
    elif types.is_timestamp(kind) or types.is_date(kind):
        column = columns.dates(name, _counts(array.cast(pa.timestamp("ms"), safe=False)))
    elif types.is_duration(kind):
        column = Filled(Attribute(name), _counts(array) / 1000 ** ("s", "ms", "us", "ns").index(kind.unit))
    elif types.is_nested(kind):
        raise DataError(f"column {name!r} holds {kind}, not numbers, texts or dates")
    else:
        encoded = array if types.is_dictionary(kind) else array.cast(pa.string()).dictionary_encode()
        texts = encoded.dictionary.cast(pa.string()).to_pylist()
        codes = np.where(nulls_of(encoded), -1, values_of(encoded.indices.cast(pa.int32()), np.int32))
        if declared and declared.isString():
            column = columns.strings(name, texts, codes)
        else:
            is_ordered = types.is_dictionary(kind) and kind.ordered
            column = columns.labels(name, texts, codes, declared.labels if declared else texts * is_ordered)
    found = column.attribute
    is_as_declared = declared and (declared.kind, declared.labels) == (found.kind, found.labels)
    return column._replace(attribute=declared) if declared and is_as_declared else column


def _counts(array: Array) -> Floats:
    return np.where(nulls_of(array), np.nan, values_of(array, np.int64))


def _retyped(column: Filled, wanted: Attribute, date_format: str | None) -> Filled:
    """Give a column another type, as if its values stood in a CSV file."""
    attribute, cells, pool = column
    if attribute.kind == wanted.kind:
        return column
    known = ~np.isnan(cells)
    distinct, positions = np.unique(cells[known], return_inverse=True)
    if attribute.isDate():
        texts = format_dates(distinct, attribute.getDateFormat())
    elif attribute.isNumeric():
        texts = list(map(number_text, distinct.tolist()))
    else:
        texts = [(attribute.labels or pool or ())[int(cell)] for cell in distinct]
        texts = texts if wanted.isNumeric() else [guarded(text, True) for text in texts]
    codes = np.full(len(cells), len(texts))
    codes[known] = positions
    return Typer(POINT, date_format=date_format).typed(attribute.name(), Texts([*texts, ""], codes), wanted)


def parquet_bytes(data: Instances) -> Iterator[bytes]:
    """Yield the file, a group of rows at a time. Bags are written as text."""
    header = data.header
    attributes = [Attribute.string(each.name()) if each.inner else each for each in header.attributes]
    notes = {_HEADER_KEY: header_text(data.relationName(), Header(attributes)).encode()}
    texts = {at: strings(each.labels) for at, each in enumerate(attributes) if each.isNominal()}
    for at, pool in data.pools.items():
        texts[at] = strings(list(map(bag_text, pool)) if header.attributes[at].inner else pool)

    def table(rows: slice) -> Array:
        cells = np.ascontiguousarray(data.store.block(rows).dense().T)
        arrays = [_array(each, cells[at], texts.get(at)) for at, each in enumerate(attributes)]
        return pa.Table.from_arrays(arrays, header.names, metadata=notes)

    def taken() -> bytes:
        size = written.tell()
        written.seek(0)  # The writer counts its own position, so this room can be used again.
        return bytes(written.getbuffer()[:size])

    written = io.BytesIO()
    nominal = [each.name() for each in attributes if each.isNominal()]
    with pq.ParquetWriter(written, table(slice(0, 0)).schema, use_dictionary=nominal) as writer:
        for group in map_ahead(table, row_blocks(len(data), len(header), _GROUP_CELLS)):
            writer.write_table(group)
            yield taken()
    yield taken()


def _array(attribute: Attribute, cells: Floats, texts: Array) -> Array:
    known = ~np.isnan(cells)
    if attribute.isDate():
        return to_arrow(np.where(known, np.rint(cells), 0).astype(np.int64), known).view(
            pa.timestamp("ms", "UTC")
        )
    if attribute.isNumeric():
        return to_arrow(cells, known)
    codes = to_arrow(codes_of(cells).astype(np.int32), known)
    return pa.DictionaryArray.from_arrays(codes, texts) if attribute.isNominal() else texts.take(codes)
