"""The attributes of a data set, and which of them is the class."""

from __future__ import annotations

import copy
import operator
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np

from wekalike.core.arrays import Bools, Ints
from wekalike.core.attribute import Attribute, Kind
from wekalike.core.errors import DataError, suggestion

# An attribute, its name, or its position from 0.
Column: TypeAlias = int | str | Attribute


def caseless(positions: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Return positions by case-folded name, without the names that then clash."""
    folded: dict[str, int] = {}
    for name, at in positions:
        folded[name.casefold()] = -1 if name.casefold() in folded else at
    return {name: at for name, at in folded.items() if at >= 0}


class Header:
    """Attributes and class position. It never changes, so folds and models share one."""

    def __init__(self, attributes: Iterable[Attribute], class_index: int = -1):
        self.attributes = tuple(attributes)
        self.class_index = class_index
        self.names = [attribute.name() for attribute in self.attributes]
        self.positions = {name: position for position, name in enumerate(self.names)}
        self._placed: dict[int, Attribute] = {}
        self._masks: dict[tuple[Kind, ...], Bools] = {}
        if len(self.positions) < len(self.names):
            twice = next(name for at, name in enumerate(self.names) if self.positions[name] != at)
            raise DataError(f"two attributes are named {twice!r}; rename one")

    def with_class(self, column: Column | None) -> Header:
        """Return these attributes with another class, or with none."""
        changed = copy.copy(self)
        changed.class_index = -1 if column is None else self.position(column)
        return changed

    def select(self, columns: Sequence[int] | Ints) -> Header:
        """Return the header of some columns, keeping the class if it is among them."""
        kept = np.asarray(columns).tolist()
        class_index = kept.index(self.class_index) if self.class_index in kept else -1
        return Header([self.attributes[column] for column in kept], class_index)

    def position(self, column: Column) -> int:
        """Return the position of an attribute, or raise a `DataError`."""
        if isinstance(column, Attribute):
            column = column.name()
        if isinstance(column, str):
            if column not in self.positions:
                raise DataError(f"there is no attribute named {column!r}.{suggestion(column, self.names)}")
            return self.positions[column]
        if not 0 <= column < len(self.attributes):
            raise DataError(f"there is no attribute {column}: positions run from 0 to {len(self) - 1}")
        return operator.index(column)

    def counterparts(self, other: Header) -> list[int]:
        """Return the position here of each of another header's attributes, or -1.

        Names that are left over pair up whatever their letter case, if they can do so in one way only.
        """
        found = [self.positions.get(name, -1) for name in other.names]
        if -1 in found:
            spare = caseless((name, at) for name, at in self.positions.items() if name not in other.positions)
            lacking = caseless((other.names[at], at) for at, here in enumerate(found) if here < 0)
            for name, at in lacking.items():
                found[at] = spare.get(name, -1)
        return found

    def attribute(self, column: Column) -> Attribute:
        """Return an attribute that knows its position."""
        position = self.position(column)
        if position not in self._placed:
            self._placed[position] = self.attributes[position].placed(position)
        return self._placed[position]

    def require_class(self) -> int:
        """Return the class position, or raise a `DataError` if there is none."""
        if self.class_index < 0:
            raise DataError("no class attribute is set: call setClassIndex, or pass -c")
        return self.class_index

    @property
    def class_attribute(self) -> Attribute:
        """The class attribute."""
        return self.attribute(self.require_class())

    def mask(self, *kinds: Kind) -> Bools:
        """Mark the attributes of these kinds, the class included. The array is read-only."""
        if kinds not in self._masks:
            self._masks[kinds] = np.array([a.kind in kinds for a in self.attributes], dtype=bool)
            self._masks[kinds].flags.writeable = False
        return self._masks[kinds]

    def inputs(self, *kinds: Kind) -> Ints:
        """Return the positions of the attributes of these kinds (default: all), without the class."""
        is_input = np.arange(len(self)) != self.class_index
        return np.flatnonzero(is_input & self.mask(*kinds) if kinds else is_input)

    @cached_property
    def label_counts(self) -> Ints:
        """The number of declared labels of each attribute; 0 unless nominal."""
        return np.array([len(attribute.labels) for attribute in self.attributes], dtype=np.intp)

    @cached_property
    def label_starts(self) -> Ints:
        """Where each attribute's labels start in a list of all labels, and then where that list ends."""
        return np.append(0, self.label_counts.cumsum())

    def __len__(self) -> int:
        return len(self.attributes)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Header)
            and self.class_index == other.class_index
            and (self.attributes is other.attributes or self.attributes == other.attributes)
        )

    def __hash__(self) -> int:
        return hash((len(self), self.class_index))

    def __reduce__(self) -> tuple[type[Header], tuple[tuple[Attribute, ...], int]]:
        return Header, (self.attributes, self.class_index)

    def __deepcopy__(self, memo: object) -> Header:
        return self

    def __copy__(self) -> Header:
        twin = object.__new__(Header)
        vars(twin).update(vars(self))
        return twin
