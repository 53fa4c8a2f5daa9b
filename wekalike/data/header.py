"""The attributes of a data set, and which of them is the class."""

from __future__ import annotations

import copy
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from wekalike.data.attribute import ID_ROLES, Attribute, Kind
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.errors import DataError, suggestion

# An attribute, its name, or its position from 0.
Column: TypeAlias = int | str | Attribute

_PLAIN = Attribute("")


def caseless(positions: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Return positions by case-folded name, without the names that then clash."""
    folded: dict[str, int] = {}
    for name, at in positions:
        folded[name.casefold()] = -1 if name.casefold() in folded else at
    return {name: at for name, at in folded.items() if at >= 0}


def claimed(name: str, taken: set[str]) -> str:
    """Return ``name`` with underscores added until it is not taken, and add it to ``taken``."""
    while name in taken:
        name += "_"
    taken.add(name)
    return name


class Header:
    """Attributes and class position. It never changes, so folds and models share one.

    Wide data is mostly plain numbers, which need only their ``names``. ``declared`` holds the other
    attributes by position. ``guessed`` names the attributes whose type and label order nobody declared,
    as in a CSV file. It plays no part in equality.
    """

    guessed: frozenset[str] = frozenset()

    def __init__(self, attributes: Iterable[Attribute], class_index: int = -1):
        self.attributes = given = tuple(attributes)
        declared = {at: attribute for at, attribute in enumerate(given) if not attribute.is_plain()}
        self._set([attribute.name() for attribute in given], declared, class_index)

    @classmethod
    def of_names(cls, names: list[str], declared: dict[int, Attribute], class_index: int = -1) -> Header:
        """Return the header in which all but the ``declared`` attributes are plain."""
        header = object.__new__(cls)
        header._set(names, declared, class_index)
        return header

    def _set(self, names: list[str], declared: dict[int, Attribute], class_index: int) -> None:
        self.names, self.declared, self.class_index = names, declared, class_index
        self._placed: dict[int, Attribute] = {}
        self._arrays: dict[object, Any] = {}
        if len(set(names)) < len(names):
            twice = next(name for at, name in enumerate(names) if self.positions[name] != at)
            raise DataError(f"two attributes are named {twice!r}; rename one")

    @cached_property
    def attributes(self) -> tuple[Attribute, ...]:
        """All the attributes."""
        return tuple(self.declared.get(at) or Attribute(name) for at, name in enumerate(self.names))

    @cached_property
    def positions(self) -> dict[str, int]:
        """The position of each name."""
        return dict(zip(self.names, range(len(self.names)), strict=True))

    def with_class(self, column: Column | None) -> Header:
        """Return these attributes with another class, or with none."""
        changed = copy.copy(self)
        changed.class_index = -1 if column is None else self.position(column)
        return changed

    def select(self, columns: Sequence[int] | Ints) -> Header:
        """Return the header of some columns, keeping the class if it is among them."""
        kept = np.asarray(columns).tolist()
        class_index = kept.index(self.class_index) if self.class_index in kept else -1
        declared = {at: self.declared[column] for at, column in enumerate(kept) if column in self.declared}
        header = Header.of_names([self.names[column] for column in kept], declared, class_index)
        header.guessed = self.guessed
        return header

    def with_guessed(self, names: Iterable[str]) -> Header:
        """Return this header, noting that the types of just these attributes were guessed."""
        changed = copy.copy(self)
        changed.guessed = frozenset(names)
        return changed

    def replacing(self, attributes: Mapping[int, Attribute]) -> Header:
        """Return this header with other attributes at some positions."""
        names, declared = list(self.names), {**self.declared, **attributes}
        for at, attribute in attributes.items():
            names[at] = attribute.name()
        declared = {at: declared[at] for at in sorted(declared) if not declared[at].is_plain()}
        header = Header.of_names(names, declared, self.class_index)
        header.guessed = self.guessed
        return header

    def position(self, column: Column) -> int:
        """Return the position of an attribute, or raise a `DataError`."""
        if isinstance(column, Attribute):
            column = column.name()
        if isinstance(column, str):
            if column not in self.positions:
                raise DataError(f"there is no attribute named {column!r}.{suggestion(column, self.names)}")
            return self.positions[column]
        if not 0 <= column < len(self):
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
            found = self.declared.get(position) or Attribute(self.names[position])
            self._placed[position] = found.placed(position)
        return self._placed[position]

    def require_class(self) -> int:
        """Return the class position, or raise a `DataError` if there is none."""
        if self.class_index < 0:
            raise DataError("no class attribute is set: call setClassIndex, or pass -c")
        return self.class_index

    @property
    def class_attribute(self) -> Attribute:
        """The class attribute."""
        return self._placed.get(self.class_index) or self.attribute(self.require_class())

    def _of_each(self, measure: Callable[[Attribute], Any]) -> Any:
        """Return an array of each attribute's ``measure``, which may not depend on the name."""
        values = np.full(len(self), measure(_PLAIN))
        values[list(self.declared)] = list(map(measure, self.declared.values()))
        return values

    def _kept(self, key: object, make: Callable[[], Any]) -> Any:
        if key not in self._arrays:
            self._arrays[key] = make()
            self._arrays[key].flags.writeable = False
        return self._arrays[key]

    def mask(self, *kinds: Kind) -> Bools:
        """Mark the attributes of these kinds, the class included. The array is read-only."""
        mask: Bools = self._kept(kinds, lambda: self._of_each(lambda each: each.kind in kinds))
        return mask

    def inputs(self, *kinds: Kind) -> Ints:
        """Return the positions of the inputs of these kinds (default: all). The class is none."""

        def found() -> Ints:
            is_input = np.arange(len(self)) != self.class_index
            is_input[self.left_out()] = False
            return np.flatnonzero(is_input & self.mask(*kinds) if kinds else is_input)

        inputs: Ints = self._kept((self.class_index, kinds), found)
        return inputs

    def left_out(self) -> list[int]:
        """Return the positions of the ids, free text and ignored attributes, which learners do not see."""
        return [at for at in self._other_roles if at != self.class_index]

    def ids(self) -> list[int]:
        """Return the positions of the attributes that identify rows."""
        return [at for at in self.left_out() if self.declared[at].role in ID_ROLES]

    @cached_property
    def _other_roles(self) -> list[int]:
        return sorted(at for at, attribute in self.declared.items() if attribute.role != "input")

    def weights(self) -> Floats:
        """Return the attributes' weights."""
        weights: Floats = self._of_each(lambda each: float(each.weight()))
        return weights

    @cached_property
    def label_counts(self) -> Ints:
        """The number of declared labels of each attribute; 0 unless nominal."""
        counts: Ints = self._of_each(Attribute.numValues)
        return counts

    @cached_property
    def label_starts(self) -> Ints:
        """Where each attribute's labels start in a list of all labels, and then where that list ends."""
        starts: Ints = np.concatenate([[0], self.label_counts.cumsum()])
        return starts

    def __len__(self) -> int:
        return len(self.names)

    def has_attributes_of(self, other: Header) -> bool:
        """Tell whether two headers differ in their class at most."""
        is_copy = self.names is other.names and self.declared is other.declared
        return is_copy or (self.names == other.names and self.declared == other.declared)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Header)
            and self.class_index == other.class_index
            and self.has_attributes_of(other)
        )

    def __hash__(self) -> int:
        return hash((len(self), self.class_index))

    def __reduce__(self) -> tuple[Any, ...]:
        return Header.of_names, (self.names, self.declared, self.class_index), {"guessed": self.guessed}

    def __deepcopy__(self, memo: object) -> Header:
        return self

    def __copy__(self) -> Header:
        twin = object.__new__(Header)
        vars(twin).update(vars(self))
        return twin
