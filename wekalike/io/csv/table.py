"""Finding the table in a CSV file: its delimiter, its quoting, its header and its rows of cells."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from wekalike.io import limits
from wekalike.io.csv.quotes import find_odd_quote
from wekalike.io.csv.values import looks_numeric
from wekalike.io.options import ReadOptions
from wekalike.runtime.errors import DataError, OptionError

# The line on which a row starts, and its cells.
Row: TypeAlias = tuple[int, list[str]]

SAMPLE_ROWS, SAMPLE_CELLS = 1000, 20_000
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)?")


class Dialect(NamedTuple):
    """The character between cells, and whether double quotes enclose cells or are ordinary text."""

    delimiter: str
    has_quoting: bool = True


def rows_of(content: bytes, dialect: Dialect, first_line: int = 1) -> Iterator[Row]:
    """Yield the rows from a line on, but for those with nothing in any cell."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from itertools.islice(
            io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), first_line - 1, None
        )
        ended = True

    reader = csv.reader(
        lines(),
        delimiter=dialect.delimiter,
        quoting=csv.QUOTE_MINIMAL if dialect.has_quoting else csv.QUOTE_NONE,
        skipinitialspace=True,
    )
    line = first_line
    try:
        for cells in reader:
            if ended:
                raise DataError(
                    'a quote (") in this row is never closed. Write "" for a quote in a text', line=line
                )
            if any(map(str.strip, cells)):
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error:
        raise DataError(
            f"a quoted cell is longer than the limit of {limits.MAX_LINE_BYTES >> 20} MB; "
            "is a quote not closed?",
            line=line,
        ) from None


@dataclass
class CsvTable:
    """A table in a text. ``names`` holds the header's cells, without padding."""

    content: bytes
    dialect: Dialect
    names: list[str]
    first_line: int  # of the rows
    sample: list[list[str]]  # the first rows
    doubtful_line: int | None = None  # where a quoted cell starts that may have swallowed rows

    @property
    def delimiter(self) -> str:
        """The character between cells."""
        return self.dialect.delimiter

    def rows(self) -> Iterator[Row]:
        """Yield the rows, each with one cell per name. A repeated header is no row."""
        width = len(self.names)
        for line, cells in rows_of(self.content, self.dialect, self.first_line):
            if len(cells) != width:
                if len(cells) < _filled_width(self.names) or _filled_width(cells) > width:
                    raise DataError(self._misfit(cells), line=line)
                cells = (cells + [""] * width)[:width]
            if width == 1 or cells[0].strip() != self.names[0] or _stripped(cells) != self.names:
                yield line, cells

    def _misfit(self, cells: list[str]) -> str:
        advice = (
            "Give every row all its cells, and remove notes below the table"
            if len(cells) < len(self.names)
            else f"Put a value that holds {self.delimiter!r} in double quotes"
        )
        return (
            f"the header has {len(self.names)} cells, but this row has {len(cells)}. {advice}, "
            "or pass -delimiter or -header-line if those were misjudged"
        )

    def line_of(self, row: int) -> int:
        """Return the line on which a row, counted from 0, starts."""
        return next(itertools.islice(self.rows(), row, None))[0]

    def start(self) -> int:
        """Return the position in the content at which the rows start."""
        line = next(itertools.islice(_LINE.finditer(self.content), self.first_line - 1, None), None)
        return line.start() if line else len(self.content)


def find_table(content: bytes, options: ReadOptions, usual: str) -> CsvTable:
    """Find the delimiter and the header, where the options do not give them."""
    declared = re.match(rb"sep=([ -~\t])[,;\t]*[\r\n]", content)  # Spreadsheets know this first line.
    top = options.header_line or (2 if declared else 1)
    delimiter = checked_delimiter(options.delimiter) or (declared[1].decode() if declared else None)
    delimiter = delimiter or _likeliest_delimiter(content, top, usual)
    if delimiter == "\t" and b'"' in content:
        with suppress(DataError):
            table = _table_in(content, Dialect(delimiter, has_quoting=False), top, options)
            # A program that quotes nothing leaves the names bare too, and shows itself by an odd quote.
            has_bare_names = not any(name.startswith('"') for name in table.names)
            if has_bare_names and find_odd_quote(content, delimiter, table.start(), len(table.names)):
                return table
    table = _table_in(content, Dialect(delimiter), top, options)
    odd = find_odd_quote(content, delimiter, table.start(), len(table.names))
    if odd and odd.is_broken:
        raise DataError(
            'a cell starts with a quote (") that is never closed, or that has more text after its closing '
            'quote. Put the whole cell in quotes, and write "" for each quote in it',
            line=odd.line,
        )
    if odd and delimiter != "\t":  # A TSV file gets here only if its names are quoted, which leaves no doubt.
        table.doubtful_line = odd.line
    return table


def _table_in(content: bytes, dialect: Dialect, top: int, options: ReadOptions) -> CsvTable:
    """Find the header at or below the line ``top``."""
    sample = _sample(content, dialect, top)
    if not sample:
        raise DataError("the file is empty" if top == 1 else f"there is nothing from line {top} on")
    if options.header_line == 0:
        names = [f"att{number}" for number in range(1, _widest([cells for _, cells in sample]) + 1)]
        return CsvTable(content, dialect, names, top, [cells for _, cells in sample])
    if options.header_line is None:
        sample = sample[_title_rows([cells for _, cells in sample]) :]
    (line, names), rows = sample[0], [cells for _, cells in sample[1:]]
    table = CsvTable(content, dialect, _stripped(names), _line_after(line, names), rows)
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


def _sample(content: bytes, dialect: Dialect, top: int, most: int = SAMPLE_ROWS) -> list[Row]:
    sample: list[Row] = []
    cells = 0
    for row in itertools.islice(rows_of(content, dialect, top), most):
        if len(row[1]) > limits.MAX_ATTRIBUTES:
            raise DataError(
                f"there are more columns than the limit of {limits.MAX_ATTRIBUTES:,}", line=row[0]
            )
        sample.append(row)
        cells += len(row[1])
        if cells > SAMPLE_CELLS and len(sample) > 2:
            break
    return sample


def _likeliest_delimiter(content: bytes, top: int, usual: str) -> str:
    """Return the delimiter that cuts the most rows into the same number of cells, two or more.

    A tie goes to the one that leaves fewer quotes in the cells. The comma is tried after the tab and the
    semicolon, since it is also a decimal mark.
    """
    shares = {}
    for delimiter in dict.fromkeys(["\t", ";", usual, ",", "|"]):
        with suppress(DataError):
            rows = [cells for _, cells in _sample(content, Dialect(delimiter), top, 50)]
            widths = Counter(map(len, rows))
            count = max((found for width, found in widths.items() if width > 1), default=0)
            if count and 2 * widths[1] <= len(rows) + 2 * (count > 1):
                shares[delimiter] = count / len(rows), -sum("".join(cells).count('"') for cells in rows)
    return max(shares, key=shares.__getitem__, default=usual)


def _stripped(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells]


def _filled_width(cells: list[str]) -> int:
    """Count the cells up to the last that is not blank."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _widest(rows: list[list[str]]) -> int:
    return max(map(_filled_width, rows))


def _title_rows(rows: list[list[str]]) -> int:
    """Count the rows above the header: remarks, and those that fill little of the table's width."""
    width = Counter(map(_filled_width, rows[::-1])).most_common(1)[0][0]
    for count, cells in enumerate(rows[:-1]):
        filled = sum(bool(cell.strip()) for cell in cells)
        is_remark = cells[0].startswith(("#", "%", "//")) and len(cells) != len(rows[-1])
        is_banner = 2 * filled <= width and (_filled_width(cells) < width or filled == 1 < width - 1)
        if not (is_remark or is_banner or filled == _filled_width(cells) == 2 < width):
            return count if count == 0 or not _is_data(_stripped(cells), rows[count + 1 :]) else 0
    return 0 if len(rows) == 1 or any(map(looks_numeric, _stripped(rows[-1]))) else len(rows) - 1


def _is_data(names: list[str], rows: list[list[str]]) -> bool:
    """Tell whether a would-be header is a row of data.

    It is if over half of its cells are numbers or appear again in their columns. Whole numbers that rise from
    left to right, such as years, are names.
    """
    numbers = [name for name in names if looks_numeric(name)]
    rising = len(numbers) > 1 and all(name.isascii() and name.isdigit() for name in numbers)
    rising = rising and all(float(a) < float(b) for a, b in itertools.pairwise(numbers))
    others = [cells for cells in map(_stripped, rows[:100]) if cells != names]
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
