"""A shortcut through large CSV files: pyarrow cuts the cells and converts plain numerals, block by block.

The result is always the one that the plain reader would give. A column with anything but plain numerals is
handed on as text, and a block that pyarrow would cut differently is cut by Python's own reader.
"""

from __future__ import annotations

import codecs
import itertools
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from wekalike.data.conversion.columns import may_be_rounded
from wekalike.io.arrow import Array, bounds_of, bytes_of, floats_of, nulls_of, strings, to_arrow, values_of
from wekalike.io.csv.parsing import Cells, ColumnParser, EncodedTexts
from wekalike.io.csv.table import CsvTable
from wekalike.io.csv.text import Block
from wekalike.io.csv.values import MISSING, NOT_AVAILABLE, is_typed
from wekalike.io.text import sources
from wekalike.io.text.blocks import GrowingMatrix, map_ahead
from wekalike.runtime import progress
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import map_threads

_NOT_AVAILABLE = [*NOT_AVAILABLE, *map(str.upper, NOT_AVAILABLE), "NaN"]
_TEXTS = pa.dictionary(pa.int32(), pa.string())
# Each column of each block costs a few Python calls, so a wider table gets larger blocks, up to a limit.
_COLUMNS_OF_USUAL_BLOCK, _MOST_USUAL_BLOCKS = 250, 12


def read_cells(table: CsvTable, parser: ColumnParser, as_text: Collection[int]) -> Cells:
    """Return the table's cells. The columns at the positions ``as_text`` are not converted to numbers."""
    reader = _BlockReader(table, parser, as_text)
    named = [at for at, name in enumerate(table.names) if name]
    numbers, chunks = GrowingMatrix(len(named)), dict[int, list[Array]]()
    total, blocks = table.end - table.start, 0
    size = sources.BLOCK_BYTES * min(1 + len(table.names) // _COLUMNS_OF_USUAL_BLOCK, _MOST_USUAL_BLOCKS)
    with progress.task("Reading", total) as advance:
        for piece in map_ahead(reader.read, table.blocks(size)):
            advance(len(piece.block.content))
            if piece.numbers.shape[1]:
                done = piece.block.position + len(piece.block.content) - table.start
                numbers.add((piece.numbers if all(table.names) else piece.numbers[named]).T, done / total)
                for at, texts in piece.texts.items():
                    chunks.setdefault(at, []).append(texts)
                blocks += 1
    # The numbers of a column that proves to hold texts no longer show how they were written.
    if any(len(found) < blocks for found in chunks.values()):
        del numbers
        return read_cells(table, parser, chunks.keys())
    columns: dict[int, EncodedTexts | Floats] = dict(zip(named, numbers.matrix.T, strict=True))
    as_text = sorted({*chunks, *reader.as_text})
    columns.update(
        zip(as_text, map_threads(lambda at: _joined_texts(chunks.pop(at, [])), as_text), strict=True)
    )
    return Cells([columns[at] for at in range(len(table.names))], numbers.matrix)


def _joined_texts(chunks: list[Array]) -> EncodedTexts:
    encoded = pa.chunked_array(chunks, _TEXTS).combine_chunks() if chunks else strings([]).dictionary_encode()
    return EncodedTexts(encoded.dictionary.to_pylist(), values_of(encoded.indices, np.int32))


class _Piece(NamedTuple):
    """The cells of one ``block``. ``numbers`` is columns × rows, and says nothing about the ``texts``."""

    block: Block
    numbers: Floats
    texts: dict[int, Array]


class _BlockReader:
    """Cuts blocks into columns, with the types that the file's first rows suggest.

    Whole numbers are cut as strings, since a later row may show them to be codes, such as 00501.
    """

    def __init__(self, table: CsvTable, parser: ColumnParser, as_text: Collection[int]):
        self._table, self._parser = table, parser
        mark, width = parser.number_format.mark, len(table.names)
        gaps = "|".join(map(re.escape, [*parser.missing, *_NOT_AVAILABLE]))
        plain = re.compile(rf" *(?:[-+0-9eE{mark}]*[0-9]|{gaps}) *")
        self.as_text = {*as_text}
        self._fractions = set()
        samples = itertools.zip_longest([""] * width, *table.sample, fillvalue="")
        for at, cells in enumerate(itertools.islice(samples, width)):
            if at in as_text or not all(map(plain.fullmatch, cells)):
                self.as_text.add(at)
            elif any(mark in cell for cell in cells) and parser.missing == MISSING:
                self._fractions.add(at)
        # A repeated header is noticed when a name fails to convert, so one name must be a word.
        if all(is_typed(table.names[at]) or table.names[at] in MISSING for at in self._fractions):
            self._fractions.clear()
        self._types = [
            _TEXTS if at in self.as_text else pa.float64() if at in self._fractions else pa.string()
            for at in range(width)
        ]

    def read(self, block: Block) -> _Piece:
        """Return the cells of a block."""
        if self._fractions:
            with suppress(ValueError):
                return self._converted(block, self._cut(block, self._types))
        try:
            columns = self._cut(block, [pa.string()] * len(self._types))
            columns = _without_blank_rows_and_headers(columns, self._table.names)
        except ValueError:
            rows = [cells for _, cells in self._table.rows_in(block)]
            columns = [strings([cells[at] for cells in rows]) for at in range(len(self._types))]
        return self._converted(block, columns)

    def _cut(self, block: Block, types: list[Any]) -> list[Array]:
        """Return columns of these types. Raise ValueError if they do not fit, or pyarrow would err."""
        content, delimiter = block.content, self._table.delimiter
        has_quotes = self._table.dialect.has_quoting and b'"' in content
        # pyarrow skips no blanks before a cell, and drops a byte-order mark.
        if delimiter == " " or block.has_padded_quotes or content.startswith(codecs.BOM_UTF8):
            raise ValueError
        names = list(map(str, range(len(types))))
        table = csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(use_threads=False, block_size=len(content) + 1, column_names=names),
            csv.ParseOptions(
                delimiter=delimiter, quote_char='"' if has_quotes else False, newlines_in_values=has_quotes
            ),
            csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)),
                null_values=[*MISSING, *_NOT_AVAILABLE],
                decimal_point=self._parser.number_format.mark,
                check_utf8=False,
            ),
        )
        if not table.num_rows:
            raise ValueError
        return [
            column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns
        ]

    def _converted(self, block: Block, columns: list[Array]) -> _Piece:
        """Convert the columns that hold plain numerals throughout."""
        piece = _Piece(block, np.empty((len(columns), len(columns[0]))), {})
        floats, numerals = [], []
        for at, column in enumerate(columns):
            if at in self.as_text:
                piece.texts[at] = column.dictionary_encode()
            elif pa.types.is_string(column.type):
                numerals.append(at)
            else:
                floats.append(at)
                piece.numbers[at] = floats_of(column)
        self._convert_numerals(columns, numerals, piece)
        if floats:
            is_missing = np.isnan(piece.numbers)
            if np.count_nonzero(is_missing[floats]) != sum(columns[at].null_count for at in floats):
                raise ValueError  # pyarrow takes nan(...) for a number.
            if np.delete(is_missing, list(piece.texts), axis=0).all(axis=0).any():
                raise ValueError  # A row without numbers may be blank, which only its texts can tell.
        return piece

    def _convert_numerals(self, columns: list[Array], chosen: list[int], piece: _Piece) -> None:
        """Convert these columns of strings in one go. If that fails, try each half, to find the texts."""
        if not chosen:
            return
        try:
            numbers = _numbers(pa.concat_arrays([columns[at] for at in chosen]), self._parser)
            piece.numbers[chosen] = numbers.reshape(len(chosen), piece.numbers.shape[1])
        except ValueError:
            if len(chosen) == 1:
                piece.texts[chosen[0]] = columns[chosen[0]].dictionary_encode()
            else:
                self._convert_numerals(columns, chosen[: len(chosen) // 2], piece)
                self._convert_numerals(columns, chosen[len(chosen) // 2 :], piece)


def _without_blank_rows_and_headers(columns: list[Array], names: list[str]) -> list[Array]:
    kept = np.ones(len(columns[0]), bool)
    kept[_rows_equal_to([""] * len(names), columns)] = False
    if len(names) > 1:
        kept[_rows_equal_to(names, columns)] = False
    return columns if kept.all() else [column.filter(to_arrow(kept)) for column in columns]


def _rows_equal_to(row: list[str], columns: list[Array]) -> Ints:
    rows = np.arange(len(columns[0]))
    for text, cells in zip(row, columns, strict=True):
        if len(rows):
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
