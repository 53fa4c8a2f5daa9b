"""Columns whose types nobody declared, from a DataFrame, CSV or Parquet, on their way to a data set.

Labels are sorted, so that a column gets the same attribute whatever the order of its rows, and the
headers of the parts of a table merge into the header of the whole.
"""

from __future__ import annotations

import enum
import itertools
import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.cells import looked_up
from wekalike.java.dates import iso_pattern
from wekalike.runtime.arrays import Bools, Floats, Ints

BINARY = ("0", "1")
TRUTHS = ("False", "True")
NUMERAL = re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?")
# Up to here, a float64 holds every whole number exactly.
EXACT_LIMIT = 2**53

_WHOLE = re.compile(r"-?[0-9]+")
_PADDED_OR_LONG = re.compile(r"0[0-9]+|-?[0-9]{16,}")


class Guess(enum.Flag):
    """What neither the file nor the user has said about a column, so that we have to guess it."""

    NOTHING = 0
    TYPE = enum.auto()  # its type, or the order of its labels
    ROLE = enum.auto()  # whether it is a predictor
    SPELLING = enum.auto()  # whether Yes and yes are one label
    ALL = TYPE | ROLE | SPELLING


class ColumnData(NamedTuple):
    """An attribute and its cells. ``note`` tells the user of a choice that was made in reading them."""

    attribute: Attribute
    cells: Floats
    pool: list[Any] | None = None
    guess: Guess = Guess.ALL
    note: str = ""


def in_order(labels: Iterable[str]) -> list[str]:
    """Sort labels: by value if all are numerals, and else by their characters."""
    ordered = sorted(dict.fromkeys(labels))  # Unlike a set, this keeps the runs in which ids often come.
    return sorted(ordered, key=float) if all(map(NUMERAL.fullmatch, ordered)) else ordered


def labels(name: str, texts: Sequence[str | None], codes: Ints, first: Sequence[str] = ()) -> ColumnData:
    """Make a nominal column from each row's position in ``texts``. The ``first`` labels keep their order."""
    known = set(first)
    others = [text for text in texts if text is not None and text not in known]
    attribute = Attribute(name, [*first, *in_order(others)])
    positions: dict[str | None, float] = dict(zip(attribute.labels, itertools.count()))
    positions[None] = math.nan
    return ColumnData(attribute, looked_up(list(map(positions.__getitem__, texts)), codes))


def strings(name: str, texts: Sequence[str | None], codes: Ints) -> ColumnData:
    """Make a string column from each row's position in ``texts``."""
    table = [math.nan if text is None else at for at, text in enumerate(texts)]
    pool = [text or "" for text in texts]
    return ColumnData(Attribute.string(name), looked_up(table, codes), pool, Guess.NOTHING)


def label_of(value: object) -> str:
    """Return a value of any type as a label. Bytes that are no text, such as a key, are in hexadecimal."""
    if isinstance(value, bytes):
        with suppress(UnicodeDecodeError):
            if b"\0" not in value:
                return value.decode()
        return value.hex()
    # 1.0 is written 1, since a single gap turns a column of whole numbers into floats.
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def dates(name: str, milliseconds: Floats) -> ColumnData:
    """Make a date column with the shortest ISO pattern that holds it."""
    return ColumnData(Attribute.date(name, iso_pattern(milliseconds)), milliseconds)


def as_class(column: ColumnData) -> ColumnData:
    """Make a numeric column nominal if it holds nothing but 0 and 1."""
    known = column.cells[~np.isnan(column.cells)]
    if column.attribute.kind == "numeric" and len(known) and ((known == 0) | (known == 1)).all():
        cells = column.cells + 0.0  # turns -0 into 0
        return column._replace(attribute=Attribute(column.attribute.name(), BINARY), cells=cells)
    return column


def are_codes(numerals: Sequence[str]) -> bool:
    """Tell whether these are whole numbers of which one would lose digits as a number.

    Zip codes would lose their leading zeros, and long ids their last digits.
    """
    suspects = filter(_PADDED_OR_LONG.fullmatch, numerals)
    would_change = any(
        text[0] == "0" or len(text.lstrip("-")) > 16 or float(text) != int(text) for text in suspects
    )
    return would_change and all(map(_WHOLE.fullmatch, numerals))


def may_be_rounded(numbers: Floats) -> bool:
    """Tell whether any of these numbers is so large that its last digits may have been lost."""
    return bool((np.abs(numbers) >= EXACT_LIMIT).any())


def has_stray_words(counts: Ints, fits: Bools) -> bool:
    """Tell whether a column holds numbers (or dates) with a few slips, rather than labels.

    For each distinct text, ``counts`` holds its rows and ``fits`` whether it is a number. Codes such as
    2, 3, 4, 5more are labels.
    """
    rows, other_rows = int(counts[fits].sum()), int(counts[~fits].sum())
    return has_few_words(fits) or 0 < other_rows <= max(1, rows // 20) < rows


def has_few_words(fits: Bools) -> bool:
    """Tell whether, of some distinct texts, many are numbers and a few are not."""
    return bool(fits.sum() > 5 and 0 < (~fits).sum() <= max(3, fits.sum() // 10))
