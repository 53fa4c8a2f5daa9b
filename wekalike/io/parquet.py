"""Reading and writing Parquet.

Our files carry their ARFF header as metadata, which keeps types, label order and date patterns, and a note
of the columns' roles. Checksums cover both, and every page of values.
"""

from __future__ import annotations

import base64
import binascii
import io
import json
import os
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, get_args

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import types

from wekalike.data.attribute import Attribute, Role
from wekalike.data.cells import codes_of
from wekalike.data.conversion import columns
from wekalike.data.conversion.columns import ColumnData, Guess
from wekalike.data.conversion.drafts import Draft, assemble
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.io import limits
from wekalike.io.arff.header import header_text, read_preamble
from wekalike.io.arff.writer import bag_text
from wekalike.io.arrow import Array, floats_of, nulls_of, strings, to_arrow, values_of
from wekalike.io.csv.parsing import ColumnParser, EncodedTexts
from wekalike.io.csv.values import POINT, NumberFormat, escaped
from wekalike.io.options import Request
from wekalike.io.partitions import Partition, files_in, partitions_of
from wekalike.io.text.blocks import map_ahead
from wekalike.io.text.lines import number_text
from wekalike.io.text.sources import Place, binary, check_expansion, located, path_of, stem_of
from wekalike.java.calendar import from_gregorian, to_gregorian
from wekalike.java.dates import format_dates
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import DataError
from wekalike.runtime.text import listing
from wekalike.runtime.threads import cores, map_threads, row_blocks

_HEADER_KEY, _ROLES_KEY, _CHECKSUM_KEY = b"arff_header", b"wekalike_roles", b"wekalike_crc32"
_GROUP_CELLS = 4_000_000


class _Metadata(NamedTuple):
    """What our writer, or pandas, has noted about a file's columns. They go by name."""

    relation: str | None
    declared: dict[str, Attribute]
    guessed: set[str]
    index_columns: list[Any]  # the columns in which pandas stored its row labels
    categorical: set[str]
    untyped: frozenset[str] = frozenset()  # the partition columns, whose values are texts in folders' names


def read_parquet(source: Place, request: Request) -> Draft[Instances]:
    """Read a whole file, or a folder of them."""
    path = path_of(source)
    with _soundness_checked():
        if path is not None and os.path.isdir(path):
            table, metadata = _folder_table(path)
        else:
            table, metadata = _with_partition(*_table(_content(source)), request.partition)
        ids = request.options.id.split(",")
        if request.like is not None:
            ids += [request.like.names[at] for at in request.like.ids()]
        names = table.column_names
        table = table.select(
            [at for at, name in enumerate(names) if name not in metadata.index_columns or name in ids]
        )
        return _draft(
            table, metadata, request, stem_of(source) if metadata.relation is None else metadata.relation
        )


@contextmanager
def _soundness_checked() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, UnicodeError, binascii.Error, OSError) as error:
        if isinstance(error, OSError) and error.errno:  # The system's complaint, not pyarrow's.
            raise
        raise DataError(f"this is not a sound Parquet file: {str(error).strip()}") from None


def _content(source: Place) -> Any:
    with binary(source) as stream:
        # A large array gets its memory several times quicker than bytes do.
        return np.fromfile(stream, np.uint8) if os.path.isfile(path_of(source) or "") else stream.read()


def _folder_table(folder: str) -> tuple[Array, _Metadata]:
    """Join the rows of a folder's files. A declaration holds only if every file makes it."""
    paths = files_in(folder)
    tables, notes, cells = [], [], 0
    for path, partition in zip(paths, partitions_of(paths, folder), strict=True):
        with located(path), _soundness_checked():
            table, metadata = _with_partition(*_table(_content(path)), partition)
        tables.append(table)
        notes.append(metadata)
        if odd := sorted(set(table.column_names) ^ set(tables[0].column_names)):
            raise DataError(f"{paths[0]} and {path} have different columns: only one has {listing(odd)}")
        cells += table.num_rows * table.num_columns
        if cells > limits.MAX_PARQUET_CELLS:
            raise DataError(f"the files together are beyond the limit of {limits.MAX_PARQUET_CELLS:,} cells")
    try:
        table = pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowException as error:
        raise DataError(f"the files give one column different types: {error}") from None
    declared = {
        name: attribute
        for name, attribute in notes[0].declared.items()
        if all(each.declared.get(name) == attribute for each in notes)
    }
    return table, notes[0]._replace(declared=declared)


def _with_partition(table: Array, metadata: _Metadata, partition: Partition) -> tuple[Array, _Metadata]:
    """Add a file's partition columns. They go first, so that the usual class is still the last column."""
    added = [(name, text) for name, text in partition if name not in table.column_names]
    for at, (name, text) in enumerate(added):
        codes = to_arrow(np.zeros(table.num_rows, np.int32), np.full(table.num_rows, text is not None))
        table = table.add_column(at, name, pa.DictionaryArray.from_arrays(codes, strings([text or ""])))
    return table, metadata._replace(untyped=frozenset(name for name, _ in added))


def _draft(table: Array, metadata: _Metadata, request: Request, relation: str) -> Draft[Instances]:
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
                as_labels = name in request.labels or (example is not None and example.kind != "numeric")
                column = _partition_column(name, table.column(at), as_labels)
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


def _table(content: Any) -> tuple[Array, _Metadata]:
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
    if any(
        (field.metadata or {}).get(b"ARROW:extension:name", b"").startswith(b"pandas.")
        for field in file.schema_arrow
    ):
        _register_pandas_types()
    table = pq.ParquetFile(
        pa.BufferReader(content),
        read_dictionary=texts,
        # Spark's timestamps would be read as nanoseconds, which overflow outside the years 1678 to 2261.
        coerce_int96_timestamp_unit="ms",
        page_checksum_verification=True,
    ).read(use_threads=cores() > 1)
    table.validate(full=True)
    if table.num_rows != facts.num_rows:
        raise DataError(f"this is not a sound Parquet file: it has {table.num_rows} of {facts.num_rows} rows")
    _check_footer(file)
    return table, _metadata(file.schema_arrow)


def _register_pandas_types() -> None:
    """Make pyarrow know periods and intervals. pandas teaches it both when it first converts one."""
    import pandas as pd

    pa.array(pd.period_range("2000", periods=1, freq="D").array)


def _is_text(kind: Any) -> bool:
    return bool(types.is_string(kind) or types.is_large_string(kind))


def _metadata(schema: Any) -> _Metadata:
    notes = schema.metadata or {}
    relation, declared, guessed, index = None, {}, set(), []
    if _HEADER_KEY in notes:
        preamble = read_preamble(iter([notes[_HEADER_KEY]]))
        relation, declared = preamble.relation, {each.name(): each for each in preamble.header.attributes}
    categorical = {field.name for field in schema if types.is_dictionary(field.type)}
    # The values can be read without these notes, so one in another form is passed over.
    unreadable = (AttributeError, KeyError, TypeError, ValueError, RecursionError)
    with suppress(*unreadable):
        ours = json.loads(notes[_ROLES_KEY])
        guessed = set(ours["guessed"])
        for name, role in ours["roles"].items():
            declared[name] = declared[name].with_role(role if role in get_args(Role) else "input")
    with suppress(*unreadable):
        of_pandas = json.loads(notes[b"pandas"])
        index = list(of_pandas["index_columns"])
        categorical |= {
            each["field_name"] for each in of_pandas["columns"] if each["pandas_type"] == "categorical"
        }
    return _Metadata(relation, declared, guessed, index, categorical)


def _check_footer(file: Any) -> None:
    """Refuse a file of ours whose header or column names are damaged. Page checksums cover neither."""
    notes = file.schema_arrow.metadata or {}
    if _CHECKSUM_KEY not in notes:
        return
    is_sound = notes[_CHECKSUM_KEY] == _checksum(notes)
    if second_copy := file.metadata.metadata.get(b"ARROW:schema"):
        names = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(second_copy))).names
        is_sound = is_sound and names == file.schema_arrow.names
    if not is_sound:
        raise DataError("this is not a sound Parquet file: its header is damaged")


def _checksum(notes: dict[bytes, bytes]) -> bytes:
    return b"%08x" % zlib.crc32(notes.get(_HEADER_KEY, b"") + notes.get(_ROLES_KEY, b""))


def _partition_column(name: str, chunks: Array, as_labels: bool) -> ColumnData:
    """Give a partition column the type that it would have in a CSV file, or keep it as written."""
    texts, codes = _encoded(chunks.combine_chunks())
    cells = EncodedTexts([*texts, ""], np.where(codes < 0, len(texts), codes))
    parser = ColumnParser(NumberFormat(".", grouped=False))
    if not as_labels:
        with suppress(DataError):  # A folder's name is no typing slip, so a word among numbers makes labels.
            return parser.parse(name, cells, None)
    return columns.labels(name, texts, codes)


def _stored_column(name: str, chunks: Array, metadata: _Metadata) -> ColumnData:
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
    elif _is_text(values.type):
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


def parquet_bytes(data: Instances) -> Iterator[bytes]:
    """Yield the file, a group of rows at a time. Bags are written as text."""
    header = data.header
    attributes = [Attribute.string(each.name()) if each.inner else each for each in header.attributes]
    notes = {_HEADER_KEY: header_text(data.relationName(), Header(attributes)).encode()}
    roles = {
        name: each.role
        for name, each in zip(header.names, header.attributes, strict=True)
        if each.role != "input"
    }
    notes[_ROLES_KEY] = json.dumps({"roles": roles, "guessed": sorted(header.guessed)}).encode()
    notes[_CHECKSUM_KEY] = _checksum(notes)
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
    with pq.ParquetWriter(
        written, table(slice(0, 0)).schema, use_dictionary=nominal, write_page_checksum=True
    ) as writer:
        for group in map_ahead(table, row_blocks(len(data), len(header), _GROUP_CELLS)):
            writer.write_table(group)
            yield taken()
    yield taken()


def _array(attribute: Attribute, cells: Floats, texts: Array) -> Array:
    known = ~np.isnan(cells)
    if attribute.isDate():
        milliseconds = to_gregorian(np.where(known, np.rint(cells), 0))
        return to_arrow(milliseconds.astype(np.int64), known).view(pa.timestamp("ms", "UTC"))
    if attribute.isNumeric():
        return to_arrow(cells, known)
    codes = to_arrow(codes_of(cells).astype(np.int32), known)
    return pa.DictionaryArray.from_arrays(codes, texts) if attribute.isNominal() else texts.take(codes)
