"""Turning the columns that the user names as group and time into keys that travel with the rows."""

import functools
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wekalike.base.guards.preparation import on_each_part
from wekalike.data.attribute import Role
from wekalike.data.cells import codes_of
from wekalike.data.header import Column, Header
from wekalike.data.instances import Instances
from wekalike.data.ranges import column_of
from wekalike.data.table import FoldKey, FoldKeys
from wekalike.evaluation.predictions import AnyData, Data
from wekalike.runtime import trust
from wekalike.runtime.errors import DataError

# Texts that all have one of these shapes, such as 2024-03 or 2024Q1, sort in the order of time.
_PERIODS = (r"\d{4}", r"\d{4}[-/]\d\d", r"\d{4}[-/]\d\d[-/]\d\d", r"\d{4}[- ]?[QH]\d", r"\d{4}-?W\d\d")


def with_fold_keys(data: AnyData, group: Column | None = None, time: Column | None = None) -> AnyData:
    """Return the data, with folds that keep each ``group`` together or that test on a later ``time``.

    The two columns are then no predictors. Their keys stay with the rows through folds and filters, so a
    wrapper's inner folds follow them too.
    """
    if group is None and time is None:
        return data
    header, old = data.header, data.fold_keys or FoldKeys(None, None)
    group_at, time_at = (None if column is None else _position(column, header) for column in (group, time))
    columns = [at for at in (group_at, time_at) if at is not None]
    if header.class_index in columns:
        raise DataError(
            f"{header.names[header.class_index]!r} is the class, so it cannot also be the group or the time. "
            "Choose the class with -c, or target= in Python."
        )
    if len(set(columns)) < len(columns):
        raise DataError(f"{header.names[columns[0]]!r} cannot be both the group and the time")
    keys = FoldKeys(
        old.group if group_at is None else _group_key(data, group_at),
        old.time if time_at is None else _time_key(data, time_at),
    )
    keyed = on_each_part(data, functools.partial(Instances.derive, header=_left_out(header, columns)))
    keyed.fold_keys = keys
    return keyed


def _position(column: Column, header: Header) -> int:
    """Take a column as Python names it or, failing that, as the command line does."""
    if isinstance(column, str) and column not in header.positions:
        return column_of(column, header)
    return header.position(column)


def _left_out(header: Header, columns: list[int]) -> Header:
    """Return the header in which these columns are no inputs. An id stays one, for prediction files."""
    roles: dict[int, Role] = {at: "id" if at in header.ids() else "ignored" for at in columns}
    return header.replacing({at: header.attribute(at).with_role(role) for at, role in roles.items()})


def _group_key(data: Data, column: int) -> FoldKey:
    name, values = data.header.names[column], _values(data, column)
    if blank := int(_is_blank(values).sum()):
        trust.warn(
            "no group",
            f"{name!r} is missing in {blank:,} of {len(values):,} rows. Those count as one group, since they "
            "may belong together.",
        )
    # Numbering by first appearance gives the same folds whether the column was read as numbers or as text.
    _, first_rows, codes = np.unique(values, return_index=True, return_inverse=True)
    return FoldKey(name, first_rows.argsort().argsort()[codes])


def _time_key(data: Data, column: int) -> FoldKey:
    name, values = data.header.names[column], _values(data, column)
    if (blank := _is_blank(values)).any():
        raise DataError(
            f"the time {name!r} is missing in {blank.sum():,} of {len(values):,} rows, first in row "
            f"{blank.argmax() + 1}. Such a row is neither past nor future: fill it in, or remove the row."
        )
    distinct, codes = np.unique(values, return_inverse=True)
    is_number = data.header.attribute(column).isNumeric()
    if not (is_number or any(all(re.fullmatch(shape, text) for text in distinct) for shape in _PERIODS)):
        raise DataError(
            f"the time {name!r} holds text, such as {str(values[0])!r:.40}, whose order in time is unknown. "
            "Read it as dates with -as-date and -date-format, or name a column of numbers."
        )
    return FoldKey(name, codes)


def _values(data: Data, column: int) -> NDArray[Any]:
    """Return a column's numbers, with NaN for a gap, or its texts, with "" for a gap."""
    attribute = data.header.attribute(column)
    if attribute.isRelationValued():
        raise DataError(f"{attribute.name()!r} is relational, so it cannot be a group or a time")
    if not isinstance(data, Instances):
        series = data.fetch([column]).iloc[:, 0]
        if attribute.isDate():
            series = (series - series.min()).dt.total_seconds()
        return (
            series.to_numpy(float)
            if attribute.isNumeric()
            else series.astype(object).fillna("").to_numpy(str)
        )
    cells = data.attributeToDoubleArray(column)
    if attribute.isNumeric():
        return cells
    return np.array([*(attribute.labels or data.pools.get(column, ())), ""])[codes_of(cells)]


def _is_blank(values: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(np.isnan(values) if values.dtype.kind == "f" else values == "")
