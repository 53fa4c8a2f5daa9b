"""Cutting a large file into parts that separate processes can read independently.

Text is cut where a row ends, and Parquet between rows. Other files stay whole.
"""

import itertools
import math
import os
from dataclasses import dataclass
from typing import IO, Any

from wekalike.io.arff.reader import preamble_of
from wekalike.io.csv.detection import find_table
from wekalike.io.csv.text import CsvText
from wekalike.io.endings import format_of, usual_delimiter
from wekalike.io.options import ReadOptions, Span
from wekalike.io.partitions import Partition
from wekalike.io.text.sources import BLOCK_BYTES, is_plain_file, line_blocks, located
from wekalike.runtime.files import FilePath

# Each part of a Parquet row group has to decode all of it, so more parts than this would waste much time.
_MOST_PARTS_OF_GROUP = 8

# A part's rows, and the positions of all the bytes on which they depend.
_Cut = tuple[Span, tuple[range, ...]]


@dataclass(frozen=True)
class Part:
    """The rows in a ``span`` of a file, which depend only on the bytes in ``regions``; or the whole file."""

    path: str
    options: dict[str, Any]
    partition: Partition = ()
    span: Span | None = None
    regions: tuple[range, ...] = ()


def plan_parts(path: FilePath, part_bytes: int, partition: Partition = (), **options: Any) -> list[Part]:
    """Cut a file into parts of about ``part_bytes``. ``options`` are those of `wekalike.read`."""
    path, settings = os.path.abspath(path), ReadOptions(**options)
    with located(path):
        size, format = os.path.getsize(path), format_of(path, settings.format)
        is_large_text = size > part_bytes and is_plain_file(path, settings.encoding)
        cuts: list[_Cut] = []
        if format == "parquet":
            cuts = _cut_parquet(path, size, part_bytes)
        elif format == "arff" and is_large_text:
            cuts = _cut_arff(path, size, part_bytes)
        elif format in ("csv", "tsv", "text") and is_large_text:
            cuts = _cut_csv(path, settings, usual_delimiter(path, format), part_bytes)
    if len(cuts) < 2:
        return [Part(path, options, partition)]
    return [Part(path, options, partition, *cut) for cut in cuts]


def _even_bounds(whole: range, count: int) -> list[int]:
    """Return the bounds of ``count`` runs of nearly one length."""
    return [whole.start + len(whole) * at // count for at in range(count + 1)]


def _text_cuts(bounds: list[int], has_quoting: bool = True) -> list[_Cut]:
    """Return the spans between rising bounds. Each also depends on the header, which lies before them all."""
    return [
        (Span(start, end, has_quoting), (range(bounds[0]), range(start, end)))
        for start, end in itertools.pairwise(dict.fromkeys(bounds))
    ]


def _cut_arff(path: str, size: int, part_bytes: int) -> list[_Cut]:
    body = range(preamble_of(path).offset, size)
    _, *wanted, _ = _even_bounds(body, max(1, math.ceil(len(body) / part_bytes)))
    with open(path, "rb") as file:
        return _text_cuts([body.start, *sorted(_line_end_after(file, at) for at in wanted), size])


def _line_end_after(file: IO[bytes], position: int) -> int:
    """Return a place soon after a position at which one row has ended, or the end of the file."""
    file.seek(position)
    return position + len(next(line_blocks(file.read, 4096), b""))


def _cut_csv(path: str, options: ReadOptions, usual: str, part_bytes: int) -> list[_Cut]:
    """Go through the whole file, since only the quotes before a line end tell whether a row ends there."""
    table = find_table(CsvText(path), options, usual)
    bounds = [table.start]
    for block in table.blocks(min(max(part_bytes // 8, 64), BLOCK_BYTES)):
        # A short rest joins the last part, since a few rows say little about the columns' types.
        if block.position - bounds[-1] >= part_bytes and table.end - block.position >= part_bytes / 4:
            bounds.append(block.position)
    return _text_cuts([*bounds, table.end], table.dialect.has_quoting)


def _cut_parquet(path: str, size: int, part_bytes: int) -> list[_Cut]:
    """Join small row groups, and divide large ones. A cell counts for 8 bytes, however well it is packed."""
    from wekalike.io.parquet import row_groups

    groups, columns = row_groups(path)
    part_rows = max(1, part_bytes // (8 * max(columns, 1)))
    bounds = [0]
    for group in groups:
        count = min(max(1, round(len(group.rows) / part_rows)), _MOST_PARTS_OF_GROUP)
        if group.rows.stop - bounds[-1] >= 0.75 * part_rows or group is groups[-1]:
            bounds += _even_bounds(range(bounds[-1], group.rows.stop), count)[1:]
    footer = range(max((group.bytes.stop for group in groups), default=0), size)
    spans = [Span(start, end) for start, end in itertools.pairwise(dict.fromkeys(bounds))]
    return [(span, (footer, *(group.bytes for group in groups if group.overlaps(span)))) for span in spans]
