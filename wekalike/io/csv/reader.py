"""Reading CSV and TSV as people save them.

`table` finds the delimiter and the header, `bulk` cuts a large file into columns quickly, and `parsing` gives
each column its type. This module runs those steps.
"""

from __future__ import annotations

import codecs
import io
import itertools
import math
from collections.abc import Container, Sequence
from contextlib import suppress

import numpy as np

from wekalike.data.attribute import ID_ROLES, Attribute, Role
from wekalike.data.conversion import columns
from wekalike.data.conversion.columns import ColumnData
from wekalike.data.conversion.drafts import Draft, assemble
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.io.csv.parsing import ColumnParser, EncodedTexts
from wekalike.io.csv.quotes import with_double_quotes
from wekalike.io.csv.table import CsvTable, checked_delimiter, find_table
from wekalike.io.csv.values import MISSING, NumberFormat, find_number_format, unescaped
from wekalike.io.options import ReadOptions, Request
from wekalike.io.text.sources import (
    BULK_BYTES,
    ENCODING_ADVICE,
    LongLine,
    Place,
    count_lines,
    line_blocks,
    name_of,
    opened,
    stem_of,
)
from wekalike.java.dates import check_pattern
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError


def read_csv(source: Place, request: Request, usual_delimiter: str) -> Draft[Instances]:
    """Read a whole file. ``usual_delimiter`` is the one that goes with its ending."""
    options = request.options
    content = _content(source, options.encoding)
    if request.enclosures != '"':
        content = with_double_quotes(content, request.enclosures, checked_delimiter(options.delimiter))
    table = find_table(content, options, usual_delimiter)
    if (line := table.doubtful_line) is not None:
        trust.warn(
            "quotes",
            f"{name_of(source)}: a quoted cell that starts on line {line} takes in lines that look like "
            'rows. If they are rows, put that cell in quotes and write "" for the quote in it.',
        )
    parser = _parser(table, options)
    # Which unnamed columns count must be known first, since the options go by position.
    unnamed = {at for at, name in enumerate(table.names) if not name}
    cells = _cells(table, parser, unnamed) if unnamed else []
    kept = [at for at, name in enumerate(table.names) if name or _holds_data(cells[at], at, source)]
    header = Header(Attribute(_name(table.names[at], at)) for at in kept)
    if not kept:
        raise DataError("the file has no named columns")
    if options.header_line == 0 and request.like is not None:
        header = _named_like(request.like, len(header))
    wanted, roles = request.wanted_types(header), request.roles(header)
    as_text = {kept[at] for at, example in wanted.items() if example.kind != "numeric"}
    as_text.update(kept[at] for at, role in roles.items() if role in ID_ROLES)
    as_text.update(kept[header.position(name)] for name in request.labels)
    if not cells or not all(isinstance(cells[at], EncodedTexts) for at in as_text):
        cells = _cells(table, parser, as_text)
    weights = request.weights_column(header)
    parsed = []
    for at, name in enumerate(header.names):
        role = "input" if at == weights else roles.get(at, "input")  # A weight must be a number.
        column = _parsed(parser, name, cells[kept[at]], wanted.get(at), role, request)
        parsed.append(column._replace(guess=request.left_to_guess(wanted[at])) if at in wanted else column)
    target = request.class_of(header)
    if target is not None and target not in wanted:
        parsed[target] = columns.as_class(parsed[target])
    _refuse_totals(parsed, table)
    return assemble(Instances, stem_of(source), parsed, -1 if target is None else target)


def _parser(table: CsvTable, options: ReadOptions) -> ColumnParser:
    if options.decimal_mark:
        number_format = NumberFormat(options.decimal_mark, grouped=True)
    else:
        number_format = find_number_format(
            itertools.zip_longest(*table.sample, fillvalue=""), table.delimiter
        )
    if options.date_format:
        check_pattern(options.date_format)
    more_missing = tuple(text.strip() for text in options.missing.split(",")) if options.missing else ()
    return ColumnParser(number_format, MISSING + more_missing, options.date_format, table.line_of)


def _parsed(
    parser: ColumnParser,
    name: str,
    cells: EncodedTexts | Floats,
    wanted: Attribute | None,
    role: Role,
    request: Request,
) -> ColumnData:
    """Parse one column. One that no model will use is kept as written, and never stops the reading."""
    if not isinstance(cells, EncodedTexts):
        return ColumnData(Attribute(name), cells)
    is_test = request.like is not None
    if role in ID_ROLES and (wanted is None or (is_test and wanted.kind == "numeric")):
        return parser.parse_ids(name, cells)
    if role != "input" and is_test and wanted is not None and wanted.isNominal():
        wanted = Attribute.string(name)  # The training file's ids are of no use as labels here.
    try:
        if wanted is None and name in request.labels:
            return parser.parse_labels(name, cells)
        return parser.parse(name, cells, wanted)
    except DataError:
        if role == "input" and (wanted is not None or not is_test):
            raise
        return parser.parse(name, cells, Attribute.string(name))


def _content(source: Place, encoding: str | None) -> bytes:
    gathered = io.BytesIO()
    with opened(source, encoding) as read:
        try:
            for block in line_blocks(read):
                if not block.isascii():
                    block.decode()
                gathered.write(block if gathered.tell() else block.removeprefix(codecs.BOM_UTF8))
        except UnicodeDecodeError as error:
            line = 1 + count_lines(gathered.getvalue() + block[: error.start])
            raise DataError(ENCODING_ADVICE, line=line) from None
        except LongLine as error:
            error.line = 1 + count_lines(gathered.getvalue())
            raise
    content = gathered.getvalue()
    if bytes(4) in (content[0:8:2], content[1:8:2]):  # UTF-16 has a NUL beside each letter.
        raise DataError(ENCODING_ADVICE, line=1)
    return content


def _cells(table: CsvTable, parser: ColumnParser, as_text: Container[int]) -> list[EncodedTexts | Floats]:
    if len(table.content) >= BULK_BYTES:
        from wekalike.io.csv.bulk import read_cells

        with suppress(ValueError):
            return read_cells(table, parser, as_text)
    rows = [cells for _, cells in table.rows()]
    return list(map(_distinct, zip(*rows, strict=True) if rows else [()] * len(table.names)))


def _distinct(cells: Sequence[str]) -> EncodedTexts:
    positions = {text: at for at, text in enumerate(dict.fromkeys(cells))}
    return EncodedTexts(list(positions), np.fromiter(map(positions.__getitem__, cells), np.intp, len(cells)))


def _name(cell: str, column: int) -> str:
    literal = unescaped(cell)
    return literal if literal is not None else cell or f"att{column + 1}"


def _holds_data(cells: EncodedTexts | Floats, column: int, source: Place) -> bool:
    """Tell whether a column with no name is more than a margin or the row labels of pandas or R."""
    assert isinstance(cells, EncodedTexts)
    values = set(map(str.strip, cells.distinct)) - {""}
    if not values:
        return False
    if column == 0 and len(values) == len(cells.codes):
        trust.warn(
            "row labels",
            f"{name_of(source)}: the first column has no name and differs in every row, so it was taken for "
            "row labels and left out. Give it a name to keep it.",
        )
        return False
    return True


def _named_like(like: Header, width: int) -> Header:
    """Name the columns of a file with no header after the training attributes."""
    everything = np.arange(len(like))
    without_class = everything[everything != like.class_index]
    for present in (everything, without_class, np.delete(everything, like.left_out()), like.inputs()):
        if len(present) == width:
            return Header(Attribute(like.names[at]) for at in present.tolist())
    raise DataError(f"the file has no header and {width} columns, but the training data has {len(like)}")


def _refuse_totals(parsed: list[ColumnData], table: CsvTable) -> None:
    """Refuse a last row that is called a total and holds the sum of a column."""
    rows = len(parsed[0].cells)
    if rows <= 2:
        return
    words = [
        str((column.attribute.labels or column.pool or ())[int(column.cells[-1])])
        for column in parsed
        if column.attribute.kind in ("nominal", "string") and not math.isnan(column.cells[-1])
    ]
    if not any(word.lower().rstrip(":s") in ("total", "grand total", "sum") for word in words):
        return
    for cells in (column.cells for column in parsed if column.attribute.kind == "numeric"):
        if cells[-1] and math.isclose(np.nansum(cells[:-1]), cells[-1], rel_tol=1e-4):
            raise DataError("the last row holds the columns' totals; remove it", line=table.line_of(rows - 1))
