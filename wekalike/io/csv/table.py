"""A table in a CSV file, and its rows of cells."""

from __future__ import annotations

import csv
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from wekalike.io import limits
from wekalike.io.csv.quotes import check_quotes
from wekalike.io.csv.text import Block, CsvText
from wekalike.runtime.errors import DataError

# The line on which a row starts, and its cells.
Row: TypeAlias = tuple[int, list[str]]


class Dialect(NamedTuple):
    """The character between cells, and whether double quotes enclose cells or are ordinary text."""

    delimiter: str
    has_quoting: bool = True


def rows_of(lines: Iterable[bytes], dialect: Dialect, first_line: int = 1) -> Iterator[Row]:
    """Yield the rows that have something in any cell. The ``lines`` are counted from ``first_line``."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))
    ended = False

    def texts() -> Iterator[str]:
        nonlocal ended
        yield from map(bytes.decode, lines)
        ended = True

    reader = csv.reader(
        texts(),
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
        raise _long_cell(line) from None


class BrokenQuote(DataError):
    """A cell that starts with a quote, and does not end as a quoted cell does."""


def _long_cell(line: int) -> BrokenQuote:
    limit = f"{limits.MAX_LINE_BYTES >> 20} MB"
    return BrokenQuote(
        f"a quoted cell is longer than the limit of {limit}; is a quote not closed?", line=line
    )


@dataclass
class CsvTable:
    """A table in a text. ``names`` holds the header's cells, without padding.

    Its rows lie between the positions ``start`` and ``end``. ``sample`` holds the first rows of the file.
    Going through the rows sets ``doubtful_quote``, where a quoted cell starts that may have swallowed rows.
    """

    text: CsvText
    dialect: Dialect
    names: list[str]
    sample: list[list[str]]
    start: int
    end: int
    doubtful_quote: int | None = None

    @property
    def delimiter(self) -> str:
        """The character between cells."""
        return self.dialect.delimiter

    def blocks(self, size: int | None = None) -> Iterator[Block]:
        """Yield the rows' text in blocks of about ``size`` bytes, none of which ends inside a quoted cell."""
        if not self.dialect.has_quoting:
            yield from self.text.blocks(self.start, self.end, size)
            return
        position, content, unclosed = self.start, b"", None
        for fresh in self.text.blocks(self.start, self.end, size):
            content += fresh.content
            quotes = check_quotes(content, self.delimiter, len(self.names))
            if self.doubtful_quote is None and quotes.doubtful is not None:
                self.doubtful_quote = position + quotes.doubtful
            if quotes.broken is not None:
                raise self._broken_quote(position + quotes.broken)
            unclosed = None if quotes.unclosed is None else position + quotes.unclosed
            if len(content) - quotes.rows_end > limits.MAX_LINE_BYTES:
                raise _long_cell(self.text.line_at(position + quotes.rows_end))
            if quotes.rows_end:
                yield Block(position, content[: quotes.rows_end], quotes.has_padding)
            position, content = position + quotes.rows_end, content[quotes.rows_end :]
        if unclosed is not None:
            raise self._broken_quote(unclosed)

    def _broken_quote(self, position: int) -> BrokenQuote:
        return BrokenQuote(
            'a cell starts with a quote (") that is never closed, or that has more text after its closing '
            'quote. Put the whole cell in quotes, and write "" for each quote in it',
            line=self.text.line_at(position),
        )

    def rows_in(self, block: Block) -> Iterator[Row]:
        """Yield a block's rows, each with one cell per name. A repeated header is no row.

        Lines count from 0 at the block's start. An error has its line in the file.
        """
        width = len(self.names)
        try:
            for line, cells in rows_of(block.content.splitlines(keepends=True), self.dialect, 0):
                if len(cells) != width:
                    if len(cells) < filled_width(self.names) or filled_width(cells) > width:
                        raise DataError(self._misfit(cells), line=line)
                    cells = (cells + [""] * width)[:width]
                if width == 1 or cells[0].strip() != self.names[0] or stripped(cells) != self.names:
                    yield line, cells
        except DataError as error:
            error.line = self.text.line_at(block.position) + (error.line or 0)
            raise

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
        places = ((block.position, line) for block in self.blocks() for line, _ in self.rows_in(block))
        position, line = next(itertools.islice(places, row, None))
        return self.text.line_at(position) + line


def stripped(cells: list[str]) -> list[str]:
    """Return cells without their padding."""
    return [cell.strip() for cell in cells]


def filled_width(cells: list[str]) -> int:
    """Count the cells up to the last that is not blank."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)
