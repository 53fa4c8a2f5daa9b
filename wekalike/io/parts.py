"""Reading the parts of a table in separate processes.

`cutting` makes the parts. `common_header` finds the header that they would have if they were joined, and
`read_part` fits the rows of one part to it.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.conversion import columns
from wekalike.data.conversion.drafts import PartSummary, attributes_by_name, merge_headers, summarize_part
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.io.arff.reader import preamble_of
from wekalike.io.csv.values import looks_numeric
from wekalike.io.cutting import Part
from wekalike.io.formats import declared_as_asked, format_of, read_as, read_draft
from wekalike.io.options import ReadOptions, Request, Target
from wekalike.io.text.lines import number_text
from wekalike.io.text.sources import located
from wekalike.runtime.errors import DataError


def read_part(part: Part, header: Header) -> Instances:
    """Read a part, and fit it to the header. A fault is reported with its line in the whole file."""
    data = read_as(part.path, _request(part, -1)._replace(like=header))
    with located(part.path):
        return match(_with_text_ids(data, header), header)


def _request(part: Part, target: Target) -> Request:
    return Request(ReadOptions(**part.options), target, None, partition=part.partition, span=part.span)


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


def common_header(
    parts: Sequence[Part],
    target: Target = -1,
    map: Callable[[Callable[[Part], PartSummary], Sequence[Part]], Iterable[PartSummary]] = map,
) -> Header:
    """Return the header that reading the parts joined together would give. ``map`` may work on a cluster."""
    paths = list(dict.fromkeys(part.path for part in parts))
    source = paths[0] + (" and the other files" if len(paths) > 1 else "")
    summaries = list(map(functools.partial(_summarize, target, ()), parts))
    # A column that has words in one part holds labels in all, though another may have only numerals.
    mixed = tuple(
        name
        for name, found in attributes_by_name(summaries).items()
        if any(each.labels not in ((), columns.BINARY) for each in found)
        and not all(each.isNominal() for each in found)
    )
    if mixed:
        summaries = list(map(functools.partial(_summarize, target, mixed), parts))
    header = merge_headers(summaries, source)
    for name in mixed:
        if header.attribute(name).role == "input":
            _refuse_stray_words(header.attribute(name))
    return header


def _refuse_stray_words(attribute: Attribute) -> None:
    fits = np.array([looks_numeric(label) for label in attribute.labels], dtype=bool)
    if columns.has_few_words(fits) and not columns.are_codes([*itertools.compress(attribute.labels, fits)]):
        raise DataError(
            f"column {attribute.name()!r} holds numbers, but one part of the data has "
            f"{attribute.labels[fits.argmin()]!r:.60}. Correct it, or pass -missing or -as-nominal"
        )


def _summarize(target: Target, labels: tuple[str, ...], part: Part) -> PartSummary:
    request = _request(part, target)._replace(labels=labels)
    if format_of(part.path, request.options.format) != "arff":
        return summarize_part(read_draft(part.path, request))
    with located(part.path):
        preamble = preamble_of(part.path, request.options.encoding)
        no_rows = declared_as_asked(Instances.empty(preamble.relation, preamble.header), request)
        return PartSummary(request.with_roles(no_rows).header, {}, {}, {})
