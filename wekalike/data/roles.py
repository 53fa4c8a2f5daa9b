"""Columns that are not predictors: ids, ignored columns and row weights."""

from collections.abc import Container, Iterable, Sequence
from typing import TypeAlias

import numpy as np

from wekalike.data.attribute import Attribute, Role
from wekalike.data.header import Column, Header
from wekalike.data.table import AnyTable, Table
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError

Columns: TypeAlias = Column | Iterable[Column]


def assign_roles(data: AnyTable, ids: Columns, ignored: Columns, weights: Column | None) -> AnyTable:
    """Return the data with these roles, and with the row weights taken from the column ``weights``."""
    header = data.header
    roles: dict[int, Role] = dict.fromkeys(_positions(ignored, header), "ignored")
    row_weights = None
    if weights is not None:
        roles[header.position(weights)] = "ignored"
        row_weights = _weights_in(data, header.position(weights))
    roles.update(dict.fromkeys(_positions(ids, header), "id"))
    if header.class_index in roles:
        raise DataError(
            f"{header.names[header.class_index]!r} is the class, so it cannot also be an id, ignored or the "
            "weights. Choose the class with -c, or target= in Python."
        )
    changed = {at: header.attribute(at).with_role(role) for at, role in roles.items()}
    return data.derive(header.replacing(changed), weights=row_weights) if roles else data


def _positions(columns: Columns, header: Header) -> list[int]:
    is_one = isinstance(columns, str) or not isinstance(columns, Iterable)
    listed: Iterable[Column] = [columns] if is_one else columns  # type: ignore[assignment, list-item]
    return [header.position(column) for column in listed]


def _weights_in(data: Table, column: int) -> Floats:
    attribute = data.attribute(column)
    if attribute.kind != "numeric":
        raise DataError(f"row weights must be numbers, but {attribute.name()!r} is {attribute.kind}")
    weights = data.attributeToDoubleArray(column)
    is_sound = (weights >= 0) & (weights < np.inf)
    if not is_sound.all():
        row = int(is_sound.argmin())
        found = "no value" if np.isnan(weights[row]) else f"{weights[row]:g}"
        raise DataError(
            f"row {row + 1} has {found} for {attribute.name()!r}, but a weight must be 0 or more. "
            "Correct it, or remove the row."
        )
    return weights


def last_in_use(header: Header, set_aside: Container[int]) -> int:
    """Return the position of the default class: the last column that is not among those ``set_aside``."""
    return next((at for at in reversed(range(len(header))) if at not in set_aside), len(header) - 1)


def inputs_and_class(data: AnyTable) -> AnyTable:
    """Return the data without the columns that are left out: the very same object if there are none."""
    left_out = data.header.left_out()
    return data.select(np.delete(np.arange(len(data.header)), left_out).tolist()) if left_out else data


def with_own_left_out(filtered: AnyTable, source: Table, trained: Header) -> AnyTable:
    """Return ``filtered`` with the ids and other left-out columns that its rows had in ``source``.

    A filter fits each later batch to the ``trained`` header, whose labels cannot hold new ids.
    """
    if not trained.left_out() or source.header == trained or len(filtered) != len(source):
        return filtered
    found = source.header.counterparts(trained)
    attributes, cells, pools = {}, {}, {}
    for column in trained.left_out():
        old, own = trained.attribute(column), found[column]
        at = filtered.header.positions.get(old.name())
        if at is None or own < 0 or old.isString() or filtered.attribute(at) != old:
            continue
        attributes[at] = source.attribute(own).copy(old.name()).with_role(old.role)
        cells[at] = source.attributeToDoubleArray(own)
        if own in source.pools:
            pools[at] = source.pools[own]
    if not attributes:
        return filtered
    result = filtered.with_cells(filtered.header.replacing(attributes), cells)
    result.pools.update(pools)
    return result


def blanked(data: AnyTable, columns: Sequence[int]) -> AnyTable:
    """Return the data with a placeholder for each of these columns, so that the others keep their positions.

    A placeholder is a string attribute that is no input and has no values. It holds the name alone.
    """
    if not columns:
        return data
    placeholders = {}
    for at in columns:
        old = data.attribute(at)
        placeholders[at] = Attribute.string(old.name()).with_role(
            "ignored" if old.role == "input" else old.role
        )
    result = data.with_cells(
        data.header.replacing(placeholders), dict.fromkeys(columns, np.full(len(data), np.nan))
    )
    result.pools.update({at: [] for at in columns})
    return result


def as_strings(data: AnyTable, columns: Sequence[int]) -> AnyTable:
    """Return the data with these nominal columns as strings, so that its header lists none of the texts."""
    if not columns:
        return data
    old = {at: data.attribute(at) for at in columns}
    strings = {at: Attribute.string(each.name()).with_role(each.role) for at, each in old.items()}
    result = data.derive(data.header.replacing(strings))
    # A label's position serves as its place in the pool.
    result.pools = {**result.pools, **{at: list(each.labels) for at, each in old.items()}}
    return result
