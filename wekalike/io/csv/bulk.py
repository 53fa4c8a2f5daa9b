"""A shortcut through large CSV files: pyarrow cuts the cells and converts plain numerals."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Container
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from wekalike.io.arrow import Array, bytes_of, floats_of, nulls_of, strings, to_arrow, values_of
from wekalike.io.csv.layout import Layout
from wekalike.io.csv.types import Texts, Typer
from wekalike.io.csv.values import MISSING, NOT_AVAILABLE, is_typed
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.threads import cores, map_threads

_NOT_AVAILABLE = [*NOT_AVAILABLE, *map(str.upper, NOT_AVAILABLE), "NaN"]


def read_cells(layout: Layout, typer: Typer, as_text: Container[int]) -> list[Texts | Floats]:
    """Return what `Layout.rows` holds, by column, or raise ValueError."""
    content, delimiter = layout.content, layout.delimiter
    body = memoryview(content)[layout.start() :]
    has_quotes = b'"' in content
    # pyarrow neither skips blanks before a quote nor minds one that is left open.
    if has_quotes and (
        content.count(b'"') % 2 or any(f'{c} "'.encode() in content for c in f"{delimiter} \r\n")
    ):
        raise ValueError
    width = Counter(map(len, layout.sample)).most_common(1)[0][0] if layout.sample else 0
    if width != len(layout.names) or delimiter == " " or bytes(body[:3]) == b"\xef\xbb\xbf":
        raise ValueError
    names = list(map(str, range(width)))

    def parsed(types: list[Any]) -> Array:
        return csv.read_csv(
            pa.BufferReader(body),
            csv.ReadOptions(use_threads=cores() > 1, block_size=4 << 20, column_names=names),
            csv.ParseOptions(delimiter=delimiter, newlines_in_values=has_quotes),
            csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)),
                null_values=[*MISSING, *_NOT_AVAILABLE],
                decimal_point=typer.numerals.mark,
                check_utf8=False,
            ),
        )

    with suppress(ValueError):
        return _from_typed(parsed(_likely_types(layout, typer, as_text)))
    return _from_texts(parsed([pa.string()] * width), layout, typer, as_text)


def _likely_types(layout: Layout, typer: Typer, as_text: Container[int]) -> list[Any]:
    """Return the types that the first rows suggest, if reading by them would stop at a repeated header."""
    plain = re.compile(
        rf"[-+0-9eE {typer.numerals.mark}]*[0-9] *|\??|{'|'.join(map(re.escape, _NOT_AVAILABLE))}"
    )
    samples = itertools.zip_longest(layout.names, *layout.sample, fillvalue="")
    is_numeric = [
        at not in as_text and not is_typed(name) and name not in MISSING and all(map(plain.fullmatch, cells))
        for at, (name, *cells) in enumerate(itertools.islice(samples, len(layout.names)))
    ]
    if typer.missing != MISSING or not any(is_numeric):
        raise ValueError
    return [pa.float64() if each else pa.dictionary(pa.int32(), pa.string()) for each in is_numeric]


def _from_typed(table: Array) -> list[Texts | Floats]:
    """Take a table in which every row has a number, so that none is blank."""

    def convert(column: Array) -> Texts | Floats:
        cells = column.combine_chunks()
        if pa.types.is_dictionary(cells.type):
            return _texts(cells)
        numbers = floats_of(cells)
        if np.count_nonzero(np.isnan(numbers)) != cells.null_count:  # pyarrow takes nan(...).
            raise ValueError
        return numbers

    cells = map_threads(convert, table.columns)
    unknown = np.arange(table.num_rows)
    for column in cells:
        unknown = unknown if isinstance(column, Texts) else unknown[np.isnan(column[unknown])]
    if len(unknown):
        raise ValueError
    return cells


def _texts(encoded: Array) -> Texts:
    return Texts(encoded.dictionary.to_pylist(), values_of(encoded.indices, np.int32))


def _from_texts(table: Array, layout: Layout, typer: Typer, as_text: Container[int]) -> list[Texts | Floats]:
    width = table.num_columns
    dropped = [_rows_equal_to([""] * width, table), *[_rows_equal_to(layout.names, table)] * (width > 1)]
    kept = np.ones(table.num_rows, bool)
    kept[np.concatenate(dropped)] = False

    def convert(at: int) -> Texts | Floats:
        cells = table.column(at).combine_chunks()
        cells = cells if kept.all() else cells.filter(to_arrow(kept))
        with suppress(ValueError):
            if at not in as_text:
                return _numbers(cells, typer)
        return _texts(cells.dictionary_encode())

    return map_threads(convert, range(width))


def _rows_equal_to(row: list[str], table: Array) -> Ints:
    rows = np.arange(table.num_rows)
    for text, column in zip(row, table.columns, strict=True):
        if len(rows):
            cells = column.combine_chunks()
            cells = cells if len(rows) == len(cells) else cells.take(to_arrow(rows))
            rows = rows[_truths(pc.equal(pc.utf8_trim_whitespace(cells), strings([text])[0]))]
    return rows


def _truths(array: Array) -> Array:
    return values_of(array.cast(pa.uint8()), np.bool_) & ~nulls_of(array)


def _numbers(cells: Array, typer: Typer) -> Floats:
    if len(cells) > 1000:
        _numbers(cells[:100], typer)  # A failing cast takes far longer than one that works.
    if typer.numerals.mark == "," and (bytes_of(cells) == ord(".")).any():
        raise ValueError
    # A plain numeral lies between "+" and "9", but for its exponent.
    codes = bytes_of(cells)
    is_bare = typer.missing == MISSING and not ((codes - 43 > 14) & (codes | 32 != ord("e"))).any()
    if not is_bare or pc.min(pc.binary_length(cells)).as_py() == 0:
        cells = pc.ascii_trim_whitespace(cells)
        is_missing = pc.is_in(cells, strings([*typer.missing, *_NOT_AVAILABLE]))
        cells = pc.if_else(is_missing, pa.nulls(1, pa.string())[0], cells)
        if (bytes_of(cells) == ord("(")).any():  # pyarrow takes nan(...).
            raise ValueError
    if typer.numerals.mark == ",":
        cells = pc.replace_substring(cells, ",", ".")
    return floats_of(cells.cast(pa.float64()))
