"""A shortcut through large CSV files: pyarrow cuts the cells and converts plain numerals.

The result is always the one that the plain reader would give. A column with anything but plain numerals is
handed on as text, and a file that pyarrow would cut differently raises ValueError.
"""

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

from wekalike.data.conversion.columns import may_be_rounded
from wekalike.io.arrow import Array, bounds_of, bytes_of, floats_of, nulls_of, strings, to_arrow, values_of
from wekalike.io.csv.parsing import ColumnParser, EncodedTexts
from wekalike.io.csv.table import CsvTable
from wekalike.io.csv.values import MISSING, NOT_AVAILABLE, is_typed
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import cores, map_threads

_NOT_AVAILABLE = [*NOT_AVAILABLE, *map(str.upper, NOT_AVAILABLE), "NaN"]


def read_cells(
    source: CsvTable, parser: ColumnParser, as_text: Container[int]
) -> list[EncodedTexts | Floats]:
    """Return what `CsvTable.rows` holds, by column, or raise ValueError."""
    content, delimiter = source.content, source.delimiter
    body = memoryview(content)[source.start() :]
    has_quotes = source.dialect.has_quoting and b'"' in content
    # pyarrow does not skip blanks before a quote.
    if has_quotes and b' "' in content and any(f'{c} "'.encode() in content for c in f"{delimiter} \r\n"):
        raise ValueError
    width = Counter(map(len, source.sample)).most_common(1)[0][0] if source.sample else 0
    if width != len(source.names) or delimiter == " " or bytes(body[:3]) == b"\xef\xbb\xbf":
        raise ValueError
    names = list(map(str, range(width)))

    def parsed(types: list[Any]) -> Array:
        return csv.read_csv(
            pa.BufferReader(body),
            csv.ReadOptions(use_threads=cores() > 1, block_size=4 << 20, column_names=names),
            csv.ParseOptions(
                delimiter=delimiter, quote_char='"' if has_quotes else False, newlines_in_values=has_quotes
            ),
            csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)),
                null_values=[*MISSING, *_NOT_AVAILABLE],
                decimal_point=parser.number_format.mark,
                check_utf8=False,
            ),
        )

    with suppress(ValueError):
        return _from_typed(parsed(_likely_types(source, parser, as_text)), parser)
    return _from_texts(parsed([pa.string()] * width), source, parser, as_text)


def _likely_types(source: CsvTable, parser: ColumnParser, as_text: Container[int]) -> list[Any]:
    """Return the types that the first rows suggest.

    Whole numbers are read as strings, since a later row may show them to be codes, such as 00501. At least
    one column must be numeric: that is how blank rows and repeated headers are noticed.
    """
    plain = re.compile(
        rf"[-+0-9eE {parser.number_format.mark}]*[0-9] *|\??|{'|'.join(map(re.escape, _NOT_AVAILABLE))}"
    )
    texts = pa.dictionary(pa.int32(), pa.string())
    samples = itertools.zip_longest(source.names, *source.sample, fillvalue="")
    types = []
    for at, (name, *cells) in enumerate(itertools.islice(samples, len(source.names))):
        if at in as_text or is_typed(name) or name in MISSING or not all(map(plain.fullmatch, cells)):
            types.append(texts)
        else:
            has_fraction = any(parser.number_format.mark in cell for cell in cells)
            types.append(pa.float64() if has_fraction else pa.string())
    if parser.missing != MISSING or all(each == texts for each in types):
        raise ValueError
    return types


def _from_typed(table: Array, parser: ColumnParser) -> list[EncodedTexts | Floats]:
    """Convert a table of the `_likely_types`. Raise ValueError if a row has no number, and may be blank."""

    def convert(column: Array) -> EncodedTexts | Floats:
        cells = column.combine_chunks()
        if pa.types.is_dictionary(cells.type):
            return _texts(cells)
        if pa.types.is_string(cells.type):
            return _numbers_or_texts(cells, parser)
        numbers = floats_of(cells)
        if np.count_nonzero(np.isnan(numbers)) != cells.null_count:  # pyarrow takes nan(...).
            raise ValueError
        return numbers

    cells = map_threads(convert, table.columns)
    without_number = np.arange(table.num_rows)
    for column in cells:
        if not isinstance(column, EncodedTexts):
            without_number = without_number[np.isnan(column[without_number])]
    if len(without_number):
        raise ValueError
    return cells


def _numbers_or_texts(cells: Array, parser: ColumnParser) -> EncodedTexts | Floats:
    with suppress(ValueError):
        return _numbers(cells, parser)
    return _texts(cells.dictionary_encode())


def _texts(encoded: Array) -> EncodedTexts:
    return EncodedTexts(encoded.dictionary.to_pylist(), values_of(encoded.indices, np.int32))


def _from_texts(
    table: Array, source: CsvTable, parser: ColumnParser, as_text: Container[int]
) -> list[EncodedTexts | Floats]:
    width = table.num_columns
    kept = np.ones(table.num_rows, bool)
    kept[_rows_equal_to([""] * width, table)] = False
    if width > 1:
        kept[_rows_equal_to(source.names, table)] = False

    def convert(at: int) -> EncodedTexts | Floats:
        cells = table.column(at).combine_chunks()
        cells = cells if kept.all() else cells.filter(to_arrow(kept))
        return _texts(cells.dictionary_encode()) if at in as_text else _numbers_or_texts(cells, parser)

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


def _numbers(cells: Array, parser: ColumnParser) -> Floats:
    """Convert strings that are all plain numerals or missing, or raise ValueError."""
    if len(cells) > 1000:
        _numbers(cells[:100], parser)  # A failing cast takes far longer than one that works.
    if parser.number_format.mark == "," and (bytes_of(cells) == ord(".")).any():
        raise ValueError
    # A plain numeral has only the characters from "+" to "9", and "e" or "E". Bytes wrap around below 0.
    codes = bytes_of(cells)
    is_other = (codes - ord("+") > ord("9") - ord("+")) & (codes | 32 != ord("e"))
    is_bare = parser.missing == MISSING and not is_other.any()
    if not is_bare or pc.min(pc.binary_length(cells)).as_py() == 0:
        cells = pc.ascii_trim_whitespace(cells)
        is_missing = pc.is_in(cells, strings([*parser.missing, *_NOT_AVAILABLE]))
        cells = pc.if_else(is_missing, pa.nulls(1, pa.string())[0], cells)
        if (bytes_of(cells) == ord("(")).any():  # pyarrow takes nan(...).
            raise ValueError
    if parser.number_format.mark == ",":
        cells = pc.replace_substring(cells, ",", ".")
    numbers = floats_of(cells.cast(pa.float64()))
    if _has_leading_zero(cells) or may_be_rounded(numbers):  # These may be codes, which stay as written.
        raise ValueError
    return numbers


def _has_leading_zero(cells: Array) -> bool:
    """Tell whether any string starts with a zero and another digit."""
    codes, bounds = bytes_of(cells), bounds_of(cells)
    starts = bounds[:-1][np.diff(bounds) > 1]
    second = codes[starts[codes[starts] == ord("0")] + 1]
    return bool(((second >= ord("0")) & (second <= ord("9"))).any())
