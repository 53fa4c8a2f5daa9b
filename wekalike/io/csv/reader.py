"""Reading CSV and TSV as people save them.

`detection` finds the delimiter and the header, `table` goes through the rows, `bulk` cuts a large file into
columns quickly, and `parsing` gives each column its type. This module runs those steps.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Collection, Sequence

import numpy as np

from wekalike.data.attribute import ID_ROLES, Attribute, Role
from wekalike.data.conversion import columns
from wekalike.data.conversion.columns import ColumnData
from wekalike.data.conversion.drafts import Draft, assemble
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.io.csv.detection import checked_delimiter, find_table
from wekalike.io.csv.parsing import Cells, ColumnParser, EncodedTexts
from wekalike.io.csv.quotes import with_double_quotes
from wekalike.io.csv.table import CsvTable
from wekalike.io.csv.text import CsvText
from wekalike.io.csv.values import MISSING, NumberFormat, find_number_format, unescaped
from wekalike.io.options import ReadOptions, Request
from wekalike.io.text.sources import (
    BULK_BYTES,
    Place,
    name_of,
    stem_of,
)
from wekalike.java.dates import check_pattern
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError


def read_csv(source: Place, request: Request, usual_delimiter: str) -> Draft[Instances]:
    """Read a file, or the span that is requested. ``usual_delimiter`` goes with the file's ending."""
    options = request.options
    text = CsvText.of(source, options.encoding)
    if request.enclosures != '"':
        content = b"".join(block.content for block in text.blocks())
        text = CsvText(with_double_quotes(content, request.enclosures, checked_delimiter(options.delimiter)))
    table = find_table(text, options, usual_delimiter, request.span)
    parser = _parser(table, options)
    # Which unnamed columns count must be known first, since the options go by position.
    unnamed = {at for at, name in enumerate(table.names) if not name}
    cells, matrix = _cells(table, parser, unnamed) if unnamed else Cells([])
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
        cells, matrix = _cells(table, parser, as_text | unnamed)
    _warn_of_doubtful_quote(table, source)
    weights = request.weights_column(header)
    parsed = []
    for at, name in enumerate(header.names):
        role = "input" if at == weights else roles.get(at, "input")  # A weight must be a number.
        column = _parsed(parser, name, cells[kept[at]], wanted.get(at), role, request)
        parsed.append(column._replace(guess=request.left_to_guess(wanted[at])) if at in wanted else column)
    target = request.class_of(header)
    if target is not None and target not in wanted:
        parsed[target] = columns.as_class(parsed[target])
    if table.end == text.size:
        _refuse_totals(parsed, table, has_all_rows=request.span is None)
    return assemble(Instances, stem_of(source), parsed, -1 if target is None else target, matrix)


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


def _cells(table: CsvTable, parser: ColumnParser, as_text: Collection[int]) -> Cells:
    if table.end - table.start >= BULK_BYTES:
        from wekalike.io.csv.bulk import read_cells

        return read_cells(table, parser, as_text)
    rows = [cells for block in table.blocks() for _, cells in table.rows_in(block)]
    return Cells(list(map(_distinct, zip(*rows, strict=True) if rows else [()] * len(table.names))))


def _warn_of_doubtful_quote(table: CsvTable, source: Place) -> None:
    # A TSV file with such a cell is read as quoted only if its names are quoted, which leaves no doubt.
    if table.doubtful_quote is not None and table.delimiter != "\t":
        line = table.text.line_at(table.doubtful_quote)
        trust.warn(
            "quotes",
            f"{name_of(source)}: a quoted cell that starts on line {line} takes in lines that look like "
            'rows. If they are rows, put that cell in quotes and write "" for the quote in it.',
        )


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


def _refuse_totals(parsed: list[ColumnData], table: CsvTable, has_all_rows: bool) -> None:
    """Refuse a last row that is called a total and holds the sum of a column.

    Of a file's last part the sums are unknown. It is then enough that no other row there has that name.
    """
    rows = len(parsed[0].cells)
    named = [column for column in parsed if rows and _ends_with_total(column)]
    if not named:
        return
    if has_all_rows:
        numbers = (column.cells for column in parsed if column.attribute.kind == "numeric")
        is_total = rows > 2 and any(
            cells[-1] and math.isclose(np.nansum(cells[:-1]), cells[-1], rel_tol=1e-4) for cells in numbers
        )
    else:
        is_total = any(column.cells[-1] not in column.cells[:-1] for column in named)
    if is_total:
        raise DataError("the last row holds the columns' totals; remove it", line=table.line_of(rows - 1))


def _ends_with_total(column: ColumnData) -> bool:
    if column.attribute.kind not in ("nominal", "string") or math.isnan(column.cells[-1]):
        return False
    word = str((column.attribute.labels or column.pool or ())[int(column.cells[-1])])
    return word.lower().rstrip(":s") in ("total", "grand total", "sum")
