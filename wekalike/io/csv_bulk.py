"""A shortcut through large CSV files: pyarrow cuts the cells and converts plain numerals."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Container
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from wekalike.core.arrays import Floats, Ints
from wekalike.core.threads import cores, map_threads
from wekalike.io.arrow import Array, bytes_of, floats_of, nulls_of, strings, to_arrow, values_of
from wekalike.io.csv_layout import Layout
from wekalike.io.csv_types import Texts, Typer
from wekalike.io.csv_values import MISSING, NOT_AVAILABLE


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
    table = csv.read_csv(
        pa.BufferReader(body),
        csv.ReadOptions(use_threads=cores() > 1, block_size=4 << 20, column_names=names),
        csv.ParseOptions(delimiter=delimiter, newlines_in_values=has_quotes),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    dropped = [_rows_equal_to([""] * width, table), *[_rows_equal_to(layout.names, table)] * (width > 1)]
    kept = np.ones(table.num_rows, bool)
    kept[np.concatenate(dropped)] = False
    waiting = table.columns
    del table

    def convert(at: int) -> Texts | Floats:
        column, waiting[at] = waiting[at], None
        cells = column.combine_chunks() if kept.all() else column.combine_chunks().filter(to_arrow(kept))
        with suppress(ValueError):
            if at not in as_text:
                return _numbers(cells, typer)
        encoded = cells.dictionary_encode()
        return Texts(encoded.dictionary.to_pylist(), values_of(encoded.indices, np.int32))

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
        spellings = itertools.chain(*((word, word.upper()) for word in NOT_AVAILABLE))
        is_missing = pc.is_in(cells, strings([*typer.missing, *spellings]))
        cells = pc.if_else(is_missing, pa.nulls(1, pa.string())[0], cells)
        if (bytes_of(cells) == ord("(")).any():  # pyarrow takes nan(...).
            raise ValueError
    if typer.numerals.mark == ",":
        cells = pc.replace_substring(cells, ",", ".")
    return floats_of(cells.cast(pa.float64()))
