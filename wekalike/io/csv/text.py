"""The text of a CSV file, as blocks of whole lines that can be gone through more than once.

A reader must look at the first rows before it cuts the others, and may have to go back to a column. A plain
file is read again for that, so it is never held whole. A position is a count of bytes from its start.
"""

from __future__ import annotations

import codecs
import io
import itertools
import os
from collections.abc import Iterator
from typing import IO, NamedTuple

from wekalike.io.text.sources import (
    ENCODING_ADVICE,
    LongLine,
    Place,
    blocks_between,
    count_lines,
    is_plain_file,
    line_blocks,
    lines_before,
    name_of,
    opened,
)
from wekalike.runtime.errors import DataError

# Finding the header takes only the first lines, so they are read in small blocks.
_SMALL_BLOCK_BYTES = 1 << 16


class Block(NamedTuple):
    """Whole lines, and the position at which they start. See `Quotes` for ``has_padded_quotes``."""

    position: int
    content: bytes
    has_padded_quotes: bool = False


class CsvText:
    """Text in UTF-8. ``source`` is the path of a file, or the bytes themselves."""

    def __init__(self, source: str | bytes):
        self._source = source
        with self._open() as file:
            first = file.read(8)
            self.size = file.seek(0, os.SEEK_END)
        if bytes(4) in (first[0::2], first[1::2]):  # UTF-16 has a NUL beside each letter.
            raise DataError(ENCODING_ADVICE, line=1)
        self._start = len(codecs.BOM_UTF8) if first.startswith(codecs.BOM_UTF8) else 0

    @classmethod
    def of(cls, source: Place, encoding: str | None) -> CsvText:
        """Return a source's text. A stream, or a file that must be unpacked or recoded, is held whole."""
        if is_plain_file(source, encoding):
            return cls(name_of(source))
        gathered = io.BytesIO()
        with opened(source, encoding) as read:
            try:
                gathered.writelines(line_blocks(read))
            except LongLine as error:
                error.line = 1 + count_lines(gathered.getvalue())
                raise
        return cls(gathered.getvalue())

    def _open(self) -> IO[bytes]:
        return io.BytesIO(self._source) if isinstance(self._source, bytes) else open(self._source, "rb")

    def blocks(self, start: int = 0, end: int | None = None, size: int | None = None) -> Iterator[Block]:
        """Yield the text between two positions, in blocks of about ``size`` bytes."""
        position = max(start, self._start)
        with self._open() as file:
            try:
                for content in blocks_between(file, position, self.size if end is None else end, size):
                    if not content.isascii():
                        content.decode()
                    yield Block(position, content)
                    position += len(content)
            except UnicodeDecodeError as error:
                raise DataError(ENCODING_ADVICE, line=self.line_at(position + error.start)) from None
            except LongLine as error:
                error.line = self.line_at(position)
                raise

    def lines(self) -> Iterator[bytes]:
        """Yield each line, with its line end."""
        for block in self.blocks(size=_SMALL_BLOCK_BYTES):
            yield from block.content.splitlines(keepends=True)

    def start_of_line(self, line: int) -> int:
        """Return the position of a line, which is counted from 1."""
        return self._start + sum(map(len, itertools.islice(self.lines(), line - 1)))

    def line_at(self, position: int) -> int:
        """Return the line of a position. This reads all that lies before it, so it is for messages."""
        with self._open() as file:
            return 1 + lines_before(file, position)
