"""Between the values that people write and the float64 cells that we store."""

from __future__ import annotations

import datetime
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from wekalike.data.table import Table
from wekalike.java.dates import format_date, parse_date
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.errors import DataError, suggestion

# The cell for a label that training never saw. It is a NaN, so it counts as missing wherever nobody asks
# `is_unseen`. Its spare bits, which copying keeps, tell it from a true gap.
_UNSEEN_BITS = np.uint64(0x7FF8_0000_0000_0001)
UNSEEN = float(_UNSEEN_BITS.view(np.float64))


def is_unseen(cells: Floats) -> Bools:
    """Mark the cells that stand for a label that training never saw."""
    return np.asarray(cells.view(np.uint64) == _UNSEEN_BITS)


def codes_of(cells: Floats, missing: int = -1) -> Ints:
    """Return nominal or pooled cells as positions. A missing cell gets -1, or a code above all others."""
    # fmax and fmin return the operand that is not NaN.
    return (np.fmax if missing < 0 else np.fmin)(cells, missing).astype(np.intp)


def looked_up(table: Sequence[float] | Floats, codes: Ints) -> Floats:
    """Return ``table[code]`` for each code, and NaN for the code -1."""
    return np.append(table, math.nan).take(codes)


def encode_cell(data: Table, column: int, value: Any) -> float:
    """Return the cell for a value. A string or bag is added to the column's pool."""
    attribute = data.header.attributes[column]
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return math.nan
    if attribute.isNominal() and isinstance(value, str):
        if attribute.indexOfValue(value) < 0:
            raise DataError(
                f"{value!r} is not a label of {attribute.name()!r}.{suggestion(value, attribute.labels)}"
            )
        return attribute.indexOfValue(value)
    if column in data.pools:
        is_bag = isinstance(value, type(data)) and value.header.attributes == attribute.inner
        if not (isinstance(value, str) if attribute.isString() else is_bag):
            raise DataError(f"{value!r} does not fit the {attribute.kind} attribute {attribute.name()!r}")
        data.pools[column].append(value)
        return len(data.pools[column]) - 1
    if attribute.isDate() and isinstance(value, str):
        return parse_date(value, attribute.getDateFormat())
    if attribute.isDate() and isinstance(value, datetime.datetime):
        return round(value.replace(tzinfo=value.tzinfo or datetime.UTC).timestamp() * 1000)
    try:
        number = float(value)
    except (TypeError, ValueError):
        raise DataError(f"attribute {attribute.name()!r} takes a number, not {value!r}") from None
    if attribute.isNominal() and not (number.is_integer() and 0 <= number < attribute.numValues()):
        raise DataError(
            f"attribute {attribute.name()!r} takes a label or a position from 0 to "
            f"{attribute.numValues() - 1}, not {value!r}"
        )
    return number


def with_pooled_values(cells: Sequence[Any], data: Table) -> list[Any]:
    """Return a row of cells with each position in one of the data's pools replaced by its string or bag."""
    values = list(cells)
    for column, pool in data.pools.items():
        if column < len(values) and 0 <= values[column] < len(pool):
            values[column] = pool[int(values[column])]
    return values


def cell_text(data: Table, column: int, cell: float) -> str:
    """Return a cell as people read it, without quoting."""
    attribute = data.header.attributes[column]
    if math.isnan(cell):
        return "?"
    if attribute.isNominal():
        return attribute.value(cell)
    if attribute.isDate():
        return format_date(cell, attribute.getDateFormat())
    if attribute.isRelationValued():
        return "\n".join(map(str, data.pools[column][int(cell)]))
    if attribute.isString():
        return str(data.pools[column][int(cell)])
    return repr(float(cell)).removesuffix(".0")
