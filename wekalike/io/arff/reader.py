"""Reading ARFF: the header, then blocks of rows, each by the quickest reader that gives the same."""

import itertools
import os
from collections.abc import Iterable
from contextlib import suppress

from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.io.arff.header import Preamble, read_preamble
from wekalike.io.arff.rows import read_rows
from wekalike.io.text.blocks import Gatherer, map_ahead
from wekalike.io.text.sources import (
    BULK_BYTES,
    Place,
    blocks_between,
    count_lines,
    decoded,
    line_blocks,
    lines_before,
    opened,
    path_of,
)
from wekalike.runtime import progress
from wekalike.runtime.errors import DataError


def read_arff(source: Place, encoding: str | None) -> Instances:
    """Read a whole file. No class is set."""
    path = path_of(source)
    size = os.path.getsize(path) if path and not path.lower().endswith(".gz") else 0
    with opened(source, encoding) as read:
        blocks = line_blocks(read)
        start = read_preamble(blocks)
        blocks = itertools.chain([start.rest], blocks)
        return read_blocks(blocks, start.header, start.relation, start.line, max(size - start.offset, 0))


def preamble_of(path: str, encoding: str | None = None) -> Preamble:
    """Read only the header of a file."""
    with opened(path, encoding) as read:
        return read_preamble(line_blocks(read, 1 << 16))


def read_arff_span(path: str, start: int, end: int) -> Instances:
    """Read the rows between two positions in a plain file. A fault has its line in the whole file."""
    preamble = preamble_of(path)
    with open(path, "rb") as file:
        try:
            blocks = blocks_between(file, start, end)
            return read_blocks(blocks, preamble.header, preamble.relation, 1, end - start)
        except DataError as error:
            error.line = (error.line or 1) + lines_before(file, start)
            raise


def read_blocks(blocks: Iterable[bytes], header: Header, name: str, line: int, size: int) -> Instances:
    """Read rows that start on this ``line`` and take about ``size`` bytes (0 if unknown)."""

    def read(block: bytes) -> tuple[Instances, int, int]:
        return read_block(block, header, size >= BULK_BYTES), count_lines(block), len(block)

    rows, done = Gatherer(header), 0
    try:
        with progress.task("Reading", size or None) as advance:
            for piece, lines, length in map_ahead(read, blocks):
                line, done = line + lines, done + length
                rows.add(piece, done / size if done <= size > 0 else 0)
                advance(length)
    except DataError as error:
        error.line = line + (error.line or 1) - 1
        raise
    return rows.result(name)


def read_block(block: bytes, header: Header, is_large: bool = False) -> Instances:
    """Read whole lines, perhaps of a large file. A fault's line is counted from the block's first."""
    if (is_large or len(block) >= BULK_BYTES) and not header.mask("relational").any():
        with suppress(ValueError):
            from wekalike.io.arff.bulk import read_fields

            return read_fields(block, header)
        with suppress(ValueError):
            from wekalike.io.arff.scan import read_tokens

            return read_tokens(block, header)
    return read_rows(decoded(block), header)
