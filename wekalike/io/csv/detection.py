"""Finding the table in a CSV file: its delimiter, its quoting and its header."""

import dataclasses
import itertools
import re
from collections import Counter
from contextlib import suppress

from wekalike.io import limits
from wekalike.io.csv.table import BrokenQuote, CsvTable, Dialect, Row, filled_width, rows_of, stripped
from wekalike.io.csv.text import CsvText
from wekalike.io.csv.values import looks_numeric
from wekalike.io.options import ReadOptions, Span
from wekalike.runtime.errors import DataError, OptionError

SAMPLE_ROWS, SAMPLE_CELLS = 1000, 20_000


def find_table(text: CsvText, options: ReadOptions, usual: str, span: Span | None = None) -> CsvTable:
    """Find the delimiter and the header, where the options do not give them.

    ``usual`` is the delimiter that goes with the file's ending. With a ``span``, the table has only its rows.
    """
    # Spreadsheets know this first line.
    declared = re.match(rb"sep=([ -~\t])[,;\t]*[\r\n]", next(text.lines(), b""))
    top = options.header_line or (2 if declared else 1)
    delimiter = checked_delimiter(options.delimiter) or (declared[1].decode() if declared else None)
    delimiter = delimiter or _likeliest_delimiter(text, top, usual)
    if span is not None:
        table = _table_in(text, Dialect(delimiter, span.has_quoting), top, options)
        return dataclasses.replace(table, start=span.start, end=span.end)
    if delimiter == "\t":
        with suppress(DataError):
            table = _table_in(text, Dialect(delimiter, has_quoting=False), top, options)
            # A program that quotes nothing leaves the names bare too, and shows itself by an odd quote.
            if not any(name.startswith('"') for name in table.names) and _has_odd_quote(table):
                return table
    return _table_in(text, Dialect(delimiter), top, options)


def _has_odd_quote(table: CsvTable) -> bool:
    """Tell whether some cell starts with a quote that is probably not meant to enclose it."""
    quoted = dataclasses.replace(table, dialect=Dialect(table.delimiter))
    try:
        return any(quoted.doubtful_quote is not None for _ in quoted.blocks())
    except BrokenQuote:
        return True


def _table_in(text: CsvText, dialect: Dialect, top: int, options: ReadOptions) -> CsvTable:
    """Find the header at or below the line ``top``."""
    sample = _sample(text, dialect, top)
    if not sample:
        raise DataError("the file is empty" if top == 1 else f"there is nothing from line {top} on")
    if options.header_line == 0:
        names = [f"att{number}" for number in range(1, _widest([cells for _, cells in sample]) + 1)]
        return CsvTable(
            text, dialect, names, [cells for _, cells in sample], text.start_of_line(top), text.size
        )
    if options.header_line is None:
        sample = sample[_title_rows([cells for _, cells in sample]) :]
    (line, names), rows = sample[0], [cells for _, cells in sample[1:]]
    start = text.start_of_line(_line_after(line, names))
    table = CsvTable(text, dialect, stripped(names), rows, start, text.size)
    if options.header_line is None and _is_data(table.names, rows):
        raise DataError(
            "the first row looks like data, not like the columns' names. "
            f"Pass -header-line 0 if the file has no header, or -header-line {line} if this is it",
            line=line,
        )
    return table


def _line_after(line: int, cells: list[str]) -> int:
    return line + 1 + len(re.findall(r"\r\n?|\n", ",".join(cells)))


def checked_delimiter(delimiter: str | None) -> str | None:
    """Return the character that a user means as the delimiter, or raise an `OptionError`."""
    delimiter = "\t" if delimiter in ("tab", "\\t") else delimiter
    if delimiter is not None and (len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0'):
        raise OptionError(f"the delimiter must be one ASCII character or 'tab', not {delimiter!r}")
    return delimiter


def _sample(text: CsvText, dialect: Dialect, top: int, most: int = SAMPLE_ROWS) -> list[Row]:
    sample: list[Row] = []
    cells = 0
    lines = itertools.islice(text.lines(), top - 1, None)
    for row in itertools.islice(rows_of(lines, dialect, top), most):
        if len(row[1]) > limits.MAX_ATTRIBUTES:
            raise DataError(
                f"there are more columns than the limit of {limits.MAX_ATTRIBUTES:,}", line=row[0]
            )
        sample.append(row)
        cells += len(row[1])
        if cells > SAMPLE_CELLS and len(sample) > 2:
            break
    return sample


def _likeliest_delimiter(text: CsvText, top: int, usual: str) -> str:
    """Return the delimiter that cuts the most rows into the same number of cells, two or more.

    A tie goes to the one that leaves fewer quotes in the cells. The comma is tried after the tab and the
    semicolon, since it is also a decimal mark.
    """
    shares = {}
    for delimiter in dict.fromkeys(["\t", ";", usual, ",", "|"]):
        with suppress(DataError):
            rows = [cells for _, cells in _sample(text, Dialect(delimiter), top, 50)]
            widths = Counter(map(len, rows))
            count = max((found for width, found in widths.items() if width > 1), default=0)
            if count and 2 * widths[1] <= len(rows) + 2 * (count > 1):
                shares[delimiter] = count / len(rows), -sum("".join(cells).count('"') for cells in rows)
    return max(shares, key=shares.__getitem__, default=usual)


def _widest(rows: list[list[str]]) -> int:
    return max(map(filled_width, rows))


def _title_rows(rows: list[list[str]]) -> int:
    """Count the rows above the header: remarks, and those that fill little of the table's width."""
    width = Counter(map(filled_width, rows[::-1])).most_common(1)[0][0]
    for count, cells in enumerate(rows[:-1]):
        filled = sum(bool(cell.strip()) for cell in cells)
        is_remark = cells[0].startswith(("#", "%", "//")) and len(cells) != len(rows[-1])
        is_banner = 2 * filled <= width and (filled_width(cells) < width or filled == 1 < width - 1)
        if not (is_remark or is_banner or filled == filled_width(cells) == 2 < width):
            return count if count == 0 or not _is_data(stripped(cells), rows[count + 1 :]) else 0
    return 0 if len(rows) == 1 or any(map(looks_numeric, stripped(rows[-1]))) else len(rows) - 1


def _is_data(names: list[str], rows: list[list[str]]) -> bool:
    """Tell whether a would-be header is a row of data.

    It is if over half of its cells are numbers or appear again in their columns. Whole numbers that rise from
    left to right, such as years, are names.
    """
    numbers = [name for name in names if looks_numeric(name)]
    rising = len(numbers) > 1 and all(name.isascii() and name.isdigit() for name in numbers)
    rising = rising and all(float(a) < float(b) for a, b in itertools.pairwise(numbers))
    others = [cells for cells in map(stripped, rows[:100]) if cells != names]
    recurring = {
        at
        for cells in others
        for at, pair in enumerate(zip(names, cells, strict=False))
        if pair[0] == pair[1] != ""
    }
    repeats = sum(not looks_numeric(names[at]) for at in recurring) if len(names) > 1 else 0
    signs = repeats + (0 if rising and not repeats else len(numbers))
    return 2 * signs > sum(map(bool, names)) or (signs > 0 and any(_is_fraction(name) for name in numbers))


def _is_fraction(numeral: str) -> bool:
    return "." in numeral or "," in numeral
