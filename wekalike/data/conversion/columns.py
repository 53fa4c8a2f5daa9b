"""Columns whose types nobody declared, from a DataFrame, CSV or Parquet, on their way to a data set.

Labels are sorted, so that a column gets the same attribute whatever the order of its rows, and the
headers of the parts of a table merge into the header of the whole.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.cells import looked_up
from wekalike.data.header import Header
from wekalike.data.storage import Dense
from wekalike.data.table import AnyTable, Table
from wekalike.java.dates import ISO_PATTERNS, iso_pattern
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.errors import DataError
from wekalike.runtime.text import listing
from wekalike.runtime.threads import map_threads, row_blocks

BINARY = ("0", "1")
TRUTHS = ("False", "True")
NUMERAL = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")


class Filled(NamedTuple):
    """An attribute and its cells."""

    attribute: Attribute
    cells: Floats
    pool: list[Any] | None = None


def in_order(labels: Iterable[str]) -> list[str]:
    """Sort labels: by value if all are numerals, and else by their characters."""
    ordered = sorted(set(labels))
    return sorted(ordered, key=float) if all(map(NUMERAL.fullmatch, ordered)) else ordered


def labels(name: str, texts: Sequence[str | None], codes: Ints, first: Sequence[str] = ()) -> Filled:
    """Make a nominal column from each row's position in ``texts``. The ``first`` labels keep their order."""
    attribute = Attribute(name, [*first, *in_order({t for t in texts if t is not None}.difference(first))])
    table = [math.nan if text is None else attribute.indexOfValue(text) for text in texts]
    return Filled(attribute, looked_up(table, codes))


def strings(name: str, texts: Sequence[str | None], codes: Ints) -> Filled:
    """Make a string column from each row's position in ``texts``."""
    table = [math.nan if text is None else at for at, text in enumerate(texts)]
    return Filled(Attribute.string(name), looked_up(table, codes), [text or "" for text in texts])


def dates(name: str, milliseconds: Floats) -> Filled:
    """Make a date column with the shortest ISO pattern that holds it."""
    return Filled(Attribute.date(name, iso_pattern(milliseconds)), milliseconds)


def as_class(column: Filled) -> Filled:
    """Make a numeric column nominal if it holds nothing but 0 and 1."""
    known = column.cells[~np.isnan(column.cells)]
    if column.attribute.kind == "numeric" and len(known) and ((known == 0) | (known == 1)).all():
        return Filled(Attribute(column.attribute.name(), BINARY), column.cells + 0.0)
    return column


def is_stray(counts: Ints, fits: Bools) -> bool:
    """Tell whether the texts that are no numbers (or dates) are slips in a column of those, not labels.

    ``counts`` holds the rows of each distinct text. Codes such as 2, 3, 4, 5more are labels.
    """
    rows, other_rows = int(counts[fits].sum()), int(counts[~fits].sum())
    return has_few_words(fits) or 0 < other_rows <= max(1, rows // 20) < rows


def has_few_words(fits: Bools) -> bool:
    """Tell whether, of some distinct texts, many are numbers and a few are not."""
    return bool(fits.sum() > 5 and 0 < (~fits).sum() <= max(3, fits.sum() // 10))


def assemble(
    kind: type[AnyTable], name: str, columns: Sequence[Filled], class_index: int, weights: Any = None
) -> AnyTable:
    """Copy columns of one length into a data set of this ``kind``."""
    header = Header([column.attribute for column in columns], class_index)
    matrix = np.empty((len(columns[0].cells), len(columns)))

    def fill(rows: slice) -> None:
        matrix[rows] = np.array([column.cells[rows] for column in columns]).T

    map_threads(fill, row_blocks(len(matrix), min(len(columns), 200), 100_000))
    pools = {at: column.pool for at, column in enumerate(columns) if column.pool is not None}
    return kind.from_store(name, header, Dense(matrix), weights, pools)


def survey(data: Table) -> Header:
    """Return the header for `merge_headers`, in which a column with no known value has no labels."""
    blank = [
        Attribute(attribute.name(), ())
        if attribute.kind == "numeric" and np.isnan(cells).all()
        else attribute
        for attribute, cells in zip(
            data.header.attributes, data.store.columns(range(len(data.header))), strict=True
        )
    ]
    return Header(blank, data.classIndex())


def by_name(headers: Sequence[Header]) -> list[list[Attribute]]:
    """Return, for each of the first header's columns, what each header that knows its type declares."""
    for header in headers:
        if odd := sorted(set(header.names) ^ set(headers[0].names)):
            raise DataError(f"the parts of the data have different columns: not all have {listing(odd)}")
    columns = ([header.attributes[header.positions[name]] for header in headers] for name in headers[0].names)
    return [[each for each in column if each.labels or not each.isNominal()] for column in columns]


def merge_headers(headers: Sequence[Header]) -> Header:
    """Return the header of a table, given the `survey` of each part. `match` then fits each part to it."""
    merged = []
    for at, (name, declared) in enumerate(zip(headers[0].names, by_name(headers), strict=True)):
        kinds = {attribute.kind for attribute in declared}
        is_class = at == headers[0].class_index
        if is_class and "numeric" in kinds:  # One part's numbers may happen to be all 0 or 1.
            kinds = {attribute.kind for attribute in declared if attribute.labels != BINARY}
        if len(kinds) > 1:
            raise DataError(
                f"{name!r} is {' in one part of the data and '.join(sorted(kinds)[:2])} in another"
            )
        if declared and all(attribute == declared[0] for attribute in declared):
            merged.append(declared[0])
        elif kinds == {"nominal"}:
            merged.append(Attribute(name, in_order(label for each in declared for label in each.labels)))
        elif kinds == {"date"}:
            patterns = [attribute.getDateFormat() for attribute in declared]
            finest = max(ISO_PATTERNS.index(p) if p in ISO_PATTERNS else 2 for p in patterns)
            merged.append(Attribute.date(name, ISO_PATTERNS[finest]))
        else:
            merged.append(Attribute(name) if kinds <= {"numeric"} else declared[0])
    return Header(merged, headers[0].class_index)
