"""Files cut into parts that separate processes read independently.

`common_header` first finds the header that the files would have if they were joined. `plan_parts` then cuts
each file, and `read_part` fits the rows of one part to that header.
"""

import functools
import itertools
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.conversion import columns
from wekalike.data.conversion.drafts import PartSummary, attributes_by_name, merge_headers, summarize_part
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.io.arff.header import Preamble, read_preamble
from wekalike.io.arff.reader import read_blocks
from wekalike.io.csv.values import looks_numeric
from wekalike.io.formats import declared_as_asked, format_of, read_as, read_draft
from wekalike.io.options import ReadOptions, Request, Target
from wekalike.io.partitions import Partition
from wekalike.io.text.lines import number_text
from wekalike.io.text.sources import count_lines, is_utf8, line_blocks, located, opened
from wekalike.runtime.errors import DataError
from wekalike.runtime.files import FilePath


@dataclass(frozen=True)
class Part:
    """A whole file, or the ARFF rows between two positions in one."""

    path: str
    options: dict[str, Any]
    span: tuple[int, int] | None = None
    partition: Partition = ()


def plan_parts(path: FilePath, part_bytes: int, partition: Partition = (), **options: Any) -> list[Part]:
    """Cut a file into parts of about ``part_bytes``. Only uncompressed ARFF in UTF-8 gives more than one."""
    path, settings = os.path.abspath(path), ReadOptions(**options)
    with located(path):
        size = os.path.getsize(path)
        if (
            format_of(path, settings.format) != "arff"
            or path.lower().endswith(".gz")
            or not is_utf8(settings.encoding)
        ):
            return [Part(path, options, partition=partition)]
        start = _preamble(path, None).offset
        count = math.ceil((size - start) / part_bytes)
        with open(path, "rb") as file:
            cuts = {_cut_after(file, start + (size - start) * at // count) for at in range(1, count)}
    return [Part(path, options, span) for span in itertools.pairwise([start, *sorted(cuts - {size}), size])]


def _cut_after(file: IO[bytes], position: int) -> int:
    """Return a place soon after a position at which one row has ended, or the end of the file."""
    file.seek(position)
    return position + len(next(line_blocks(file.read, 4096), b""))


def _preamble(path: str, encoding: str | None) -> Preamble:
    with located(path), opened(path, encoding) as read_more:
        return read_preamble(line_blocks(read_more, 1 << 16))


def read_part(part: Part, header: Header) -> Instances:
    """Read a part, and fit it to the header. A fault is reported with its line in the whole file."""
    request = Request(ReadOptions(**part.options), -1, header, partition=part.partition)
    data = read_as(part.path, request) if part.span is None else _read_span(part.path, *part.span)
    with located(part.path):
        if part.span is not None:
            data = request.with_roles(declared_as_asked(data, request))
        return match(_with_text_ids(data, header), header)


def _with_text_ids(data: Instances, header: Header) -> Instances:
    """Spell out the numeric ids that ``header`` wants as text. Matching would otherwise blank them."""
    found = data.header.counterparts(header)
    for column in (found[at] for at in header.ids() if header.attribute(at).isString()):
        if column >= 0 and (old := data.attribute(column)).kind == "numeric":
            cells = data.attributeToDoubleArray(column)
            texts = data.header.replacing({column: Attribute.string(old.name()).with_role("id")})
            data = data.with_cells(texts, {column: np.where(np.isnan(cells), np.nan, np.arange(len(cells)))})
            data.pools[column] = list(map(number_text, cells.tolist()))
    return data


def _read_span(path: str, start: int, end: int) -> Instances:
    preamble = _preamble(path, None)
    with located(path), open(path, "rb") as file:

        def blocks(start: int, end: int) -> Iterable[bytes]:
            file.seek(start)
            return line_blocks(lambda size: file.read(min(size, end - file.tell())))

        try:
            return read_blocks(blocks(start, end), preamble.header, preamble.relation, 1, end - start)
        except DataError as error:
            error.line = (error.line or 1) + sum(map(count_lines, blocks(0, start)))
            raise


def common_header(
    paths: Sequence[FilePath],
    target: Target = -1,
    map: Callable[[Callable[[str], PartSummary], list[str]], Iterable[PartSummary]] = map,
    partitions: Mapping[str, Partition] | None = None,
    **options: Any,
) -> Header:
    """Return the header that reading the files joined together would give.

    ``map`` may work on a cluster. ``partitions`` has the partition of each Parquet file, by absolute path.
    """
    summarize = functools.partial(_summarize_file, target, options, partitions or {})
    files = [os.path.abspath(path) for path in paths]
    source = os.fspath(paths[0]) + (" and the other files" if len(paths) > 1 else "")
    summaries = list(map(functools.partial(summarize, ()), files))
    # A column that has words in one file holds labels in all, though another may have only numerals.
    mixed = tuple(
        name
        for name, found in attributes_by_name(summaries).items()
        if any(each.labels not in ((), columns.BINARY) for each in found)
        and not all(each.isNominal() for each in found)
    )
    if mixed:
        summaries = list(map(functools.partial(summarize, mixed), files))
    header = merge_headers(summaries, source)
    for name in mixed:
        if header.attribute(name).role == "input":
            _refuse_stray_words(header.attribute(name))
    return header


def _refuse_stray_words(attribute: Attribute) -> None:
    fits = np.array([looks_numeric(label) for label in attribute.labels], dtype=bool)
    if columns.has_few_words(fits) and not columns.are_codes([*itertools.compress(attribute.labels, fits)]):
        raise DataError(
            f"column {attribute.name()!r} holds numbers, but one of the files has "
            f"{attribute.labels[fits.argmin()]!r:.60}. Correct it, or pass -missing or -as-nominal"
        )


def _summarize_file(
    target: Target,
    options: dict[str, Any],
    partitions: Mapping[str, Partition],
    labels: tuple[str, ...],
    path: str,
) -> PartSummary:
    request = Request(ReadOptions(**options), target, None, labels, partition=partitions.get(path, ()))
    if format_of(path, request.options.format) != "arff":
        return summarize_part(read_draft(path, request))
    preamble = _preamble(path, request.options.encoding)
    with located(path):
        no_rows = declared_as_asked(Instances.empty(preamble.relation, preamble.header), request)
        return PartSummary(request.with_roles(no_rows).header, {}, {}, {})
