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
from wekalike.data.conversion.drafts import Draft
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.io import limits
from wekalike.io.arff.header import header_text, read_preamble
from wekalike.io.arff.writer import bag_text
from wekalike.io.arrow import Array, strings, to_arrow
from wekalike.io.arrow_tables import Metadata, check_table_size, is_text, table_draft
from wekalike.io.options import Request, Span
from wekalike.io.partitions import Partition, files_in, partitions_of
from wekalike.io.text.blocks import map_ahead
from wekalike.io.text.sources import Place, binary, check_expansion, located, path_of, stem_of
from wekalike.java.calendar import to_gregorian
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError
from wekalike.runtime.parallel.threads import cores, row_blocks
from wekalike.runtime.text import listing

_HEADER_KEY, _ROLES_KEY, _CHECKSUM_KEY = b"arff_header", b"wekalike_roles", b"wekalike_crc32"
_GROUP_CELLS = 4_000_000


class RowGroup(NamedTuple):
    """The ``rows`` that a file stores together, and the positions of their ``bytes``."""

    rows: range
    bytes: range

    def overlaps(self, span: Span) -> bool:
        """Tell whether this group has rows of the span."""
        return self.rows.start < span.end and span.start < self.rows.stop


def read_parquet(source: Place, request: Request) -> Draft[Instances]:
    """Read a file, the span of it that is requested, or a folder of files."""
    path = path_of(source)
    with _soundness_checked():
        if path is not None and os.path.isdir(path):
            table, metadata = _folder_table(path)
        else:
            table, metadata = _with_partition(*_table(source, request.span), request.partition)
        ids = request.options.id.split(",")
        if request.like is not None:
            ids += [request.like.names[at] for at in request.like.ids()]
        names = table.column_names
        table = table.select(
            [at for at, name in enumerate(names) if name not in metadata.index_columns or name in ids]
        )
        return table_draft(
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


def row_groups(path: str) -> tuple[list[RowGroup], int]:
    """Describe a file's row groups, and return the number of its columns."""
    with _soundness_checked(), pq.ParquetFile(path) as file:
        return _row_groups(file.metadata), file.metadata.num_columns


def _row_groups(facts: Any) -> list[RowGroup]:
    groups, first_row = [], 0
    for group in map(facts.row_group, range(facts.num_row_groups)):
        chunks = list(map(group.column, range(group.num_columns)))
        starts = [chunk.dictionary_page_offset or chunk.data_page_offset for chunk in chunks]
        ends = [start + chunk.total_compressed_size for start, chunk in zip(starts, chunks, strict=True)]
        rows = range(first_row, first_row + group.num_rows)
        groups.append(RowGroup(rows, range(min(starts, default=0), max(ends, default=0))))
        first_row = rows.stop
    return groups


def _random_access(source: Place) -> Any:
    """Return a source as a file of pyarrow's. A stream is read whole, since the footer is needed first."""
    if os.path.isfile(path := path_of(source) or ""):
        return pa.OSFile(path)
    with binary(source) as stream:
        content = stream.read()
    if isinstance(content, str):
        raise DataError("Parquet needs a stream of bytes, not of text")
    return pa.BufferReader(content)


def _folder_table(folder: str) -> tuple[Array, Metadata]:
    """Join the rows of a folder's files. A declaration holds only if every file makes it."""
    paths = files_in(folder)
    tables, notes, cells = [], [], 0
    for path, partition in zip(paths, partitions_of(paths, folder), strict=True):
        with located(path), _soundness_checked():
            table, metadata = _with_partition(*_table(path), partition)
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


def _with_partition(table: Array, metadata: Metadata, partition: Partition) -> tuple[Array, Metadata]:
    """Add a file's partition columns. They go first, so that the usual class is still the last column."""
    added = [(name, text) for name, text in partition if name not in table.column_names]
    for at, (name, text) in enumerate(added):
        codes = to_arrow(np.zeros(table.num_rows, np.int32), np.full(table.num_rows, text is not None))
        table = table.add_column(at, name, pa.DictionaryArray.from_arrays(codes, strings([text or ""])))
    return table, metadata._replace(untyped=frozenset(name for name, _ in added))


def _table(source: Place, span: Span | None = None) -> tuple[Array, Metadata]:
    with _random_access(source) as content:
        file = pq.ParquetFile(content)
        facts = file.metadata
        unpacked = sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups))
        rows, chosen, first_row = facts.num_rows, list(range(facts.num_row_groups)), 0
        if span is not None:
            groups = _row_groups(facts)
            chosen = [at for at in chosen if groups[at].overlaps(span)]
            rows, first_row = sum(len(groups[at].rows) for at in chosen), groups[chosen[0]].rows.start
        check_table_size(rows, facts.num_columns)
        check_expansion(content.size(), unpacked, "Save it without compression first.")
        if any(
            (field.metadata or {}).get(b"ARROW:extension:name", b"").startswith(b"pandas.")
            for field in file.schema_arrow
        ):
            _register_pandas_types()
        table = pq.ParquetFile(
            content,
            # As dictionaries, a text that is repeated takes its room once.
            read_dictionary=[field.name for field in file.schema_arrow if is_text(field.type)],
            # Spark's timestamps would be read as nanoseconds, which overflow outside the years 1678 to 2261.
            coerce_int96_timestamp_unit="ms",
            page_checksum_verification=True,
        ).read_row_groups(chosen, use_threads=cores() > 1)
    table.validate(full=True)
    if table.num_rows != rows:
        raise DataError(f"this is not a sound Parquet file: it has {table.num_rows} of {rows} rows")
    _check_footer(file)
    if span is not None:
        table = table.slice(span.start - first_row, span.end - span.start)
    return table, _metadata(file.schema_arrow)


def _register_pandas_types() -> None:
    """Make pyarrow know periods and intervals. pandas teaches it both when it first converts one."""
    import pandas as pd

    pa.array(pd.period_range("2000", periods=1, freq="D").array)


def _metadata(schema: Any) -> Metadata:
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
    return Metadata(relation, declared, guessed, index, categorical)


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
