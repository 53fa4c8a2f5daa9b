"""Shortcuts through large blocks of ARFF rows.

Each one either gives what `read_rows` would, or raises ValueError and leaves the block to the next.
pyarrow converts only plain finite numerals; every other distinct token goes to the tokenizer's `TokenCells`.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from pyarrow import csv

from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense
from wekalike.io.arff.rows import Columns, TokenCells
from wekalike.io.arff.tokens import lone_token, text_of
from wekalike.io.arrow import floats_of, values_of
from wekalike.runtime.arrays import Floats

# With more attributes, a block has too few rows to repay the work done for each column.
MAX_COLUMNS = 600
# From this many distinct dates on, they are parsed together.
MANY_DATES = 50

_COMMENT_LINE = re.compile(rb"%(?<![^\r\n]%)[^\r\n]*")


def cells_of(fields: Sequence[bytes], cells: TokenCells) -> Floats:
    """Return the cell for each field, which must hold one token."""
    if cells.attribute.isString():
        return np.array([_string_cell(field, cells) for field in fields], dtype=np.float64)
    tokens = list(map(lone_token, fields))
    if cells.attribute.isDate() and len(tokens) >= MANY_DATES:
        from wekalike.java.dates import parse_dates

        dates = parse_dates(list(map(text_of, tokens)), cells.attribute.getDateFormat())
        for at in np.flatnonzero(np.isnan(dates) | np.array([token == "?" for token in tokens])).tolist():
            dates[at] = cells[tokens[at]]
        return dates
    return np.array([cells[token] for token in tokens], dtype=np.float64)


def _string_cell(field: bytes, cells: TokenCells) -> float:
    if field[:1] != b"'" or field.find(b"'", 1) != len(field) - 1 or b"\\" in field:
        return cells[lone_token(field)]
    cells.pool.append(field[1:-1].decode())
    return len(cells.pool) - 1


def read_fields(block: bytes, header: Header) -> Instances:
    """Read dense rows that have one token between each two commas."""
    if len(header) > MAX_COLUMNS or block.startswith(b"\xef\xbb\xbf"):  # pyarrow would drop that mark.
        raise ValueError
    if b"%" in block:
        block = _COMMENT_LINE.sub(b"", block)
    names = list(map(str, range(len(header))))
    is_numeric = header.mask("numeric").tolist()
    field = pa.dictionary(pa.int32(), pa.binary())
    table = csv.read_csv(
        pa.BufferReader(block),
        csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=names),
        csv.ParseOptions(quote_char=False),
        csv.ConvertOptions(
            column_types={name: pa.float64() if is_numeric[at] else field for at, name in enumerate(names)},
            null_values=["?", " ?", "? ", " ? "],
        ),
    )
    columns = Columns(header)
    by_column = np.empty((len(header), table.num_rows))
    missing = 0
    for at, column in enumerate(table.columns if table.num_rows else ()):
        (array,) = column.chunks
        if is_numeric[at]:
            by_column[at] = floats_of(array)
            missing += array.null_count
        else:
            known = cells_of(array.dictionary.to_pylist(), columns[at])
            known.take(values_of(array.indices, np.int32), out=by_column[at], mode="clip")
            if np.isnan(known).any():
                missing += int(np.isnan(by_column[at]).sum())
    if np.count_nonzero(np.isfinite(by_column)) + missing != by_column.size:  # pyarrow takes nan and inf.
        raise ValueError
    return columns.instances(Dense(by_column.T))
