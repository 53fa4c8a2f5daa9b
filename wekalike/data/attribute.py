"""One column's name and type."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Literal, TypeAlias

from wekalike.java.dates import DEFAULT_DATE_FORMAT
from wekalike.runtime.errors import DataError

Kind: TypeAlias = Literal["numeric", "nominal", "string", "date", "relational"]
# What a column is for. The user names ids and ignored columns; a reader guesses the last two roles.
Role: TypeAlias = Literal["input", "id", "ignored", "guessed id", "free text"]
ID_ROLES = ("id", "guessed id")


class Attribute:
    """A column's name and type. It never changes once made.

    ``Attribute("age")`` is numeric and ``Attribute("colour", ["red", "blue"])`` nominal.
    `string`, `date` and `relational` make the other kinds. Learners see only the attributes whose
    ``role`` is "input".

    ``labels`` lists a nominal attribute's values, in order. ``weight`` is the attribute's weight in ARFF.
    """

    kind: Kind = "numeric"
    role: Role = "input"
    labels: tuple[str, ...] = ()
    inner: tuple[Attribute, ...] = ()
    _format = ""
    _index = -1

    def __init__(self, name: str, labels: Iterable[str] | None = None, *, weight: float = 1.0):
        self._name, self._weight = name, weight
        if isinstance(labels, str) and re.search("yy|HH", labels):  # As in Java, this is a date's pattern.
            self.kind, self._format = "date", labels
        elif labels is not None:
            self.kind, self.labels = "nominal", tuple(map(str, labels))
            if len(set(self.labels)) < len(self.labels):
                twice = next(label for code, label in enumerate(self.labels) if self._codes[label] != code)
                raise DataError(f"attribute {name!r} declares the label {twice!r} twice; remove one")

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {label: code for code, label in enumerate(self.labels)}

    @classmethod
    def string(cls, name: str, *, weight: float = 1.0) -> Attribute:
        """Make an attribute called ``name`` that holds free text. ``weight`` is as for `Attribute`."""
        return cls(name, weight=weight)._with(kind="string")

    @classmethod
    def date(cls, name: str, pattern: str = DEFAULT_DATE_FORMAT, *, weight: float = 1.0) -> Attribute:
        """Make a date attribute called ``name``. Its values are milliseconds since 1970 UTC.

        ``pattern`` is the Java pattern in which they are written, and ``weight`` is as for `Attribute`.
        """
        return cls(name, weight=weight)._with(kind="date", _format=pattern)

    @classmethod
    def relational(cls, name: str, inner: Iterable[Attribute], *, weight: float = 1.0) -> Attribute:
        """Make an attribute called ``name`` whose values are data sets with the ``inner`` attributes.

        ``weight`` is as for `Attribute`.
        """
        return cls(name, weight=weight)._with(kind="relational", inner=tuple(inner))

    def _with(self, **fields: Any) -> Attribute:
        changed = object.__new__(type(self))
        vars(changed).update(vars(self), **fields)
        return changed

    def copy(self, name: str) -> Attribute:
        """Return this attribute under another name."""
        return self._with(_name=name)

    def with_role(self, role: Role) -> Attribute:
        """Return this attribute with another role."""
        return self._with(role=role)

    def placed(self, index: int) -> Attribute:
        """Return this attribute, knowing its position."""
        return self._with(_index=index)

    def name(self) -> str:
        """Return the name."""
        return self._name

    def index(self) -> int:
        """Return the position in the data set that handed this attribute out, or -1."""
        return self._index

    def weight(self) -> float:
        """Return the attribute's weight."""
        return self._weight

    def is_plain(self) -> bool:
        """Tell whether the name says all: it is a numeric input of weight 1."""
        return self.kind == "numeric" and self._weight == 1 and self.role == "input"

    def isNumeric(self) -> bool:
        """Tell whether values are numbers. As in Weka, dates are."""
        return self.kind in ("numeric", "date")

    def isNominal(self) -> bool:
        """Tell whether values are positions in a list of labels."""
        return self.kind == "nominal"

    def isString(self) -> bool:
        """Tell whether values are free text."""
        return self.kind == "string"

    def isDate(self) -> bool:
        """Tell whether values are dates."""
        return self.kind == "date"

    def isRelationValued(self) -> bool:
        """Tell whether values are data sets."""
        return self.kind == "relational"

    def numValues(self) -> int:
        """Return the number of declared labels; 0 unless nominal."""
        return len(self.labels)

    def value(self, code: float) -> str:
        """Return the label at a position."""
        return self.labels[int(code)]

    def indexOfValue(self, label: str) -> int:
        """Return a label's position, or -1."""
        return self._codes.get(label, -1)

    def enumerateValues(self) -> Iterator[str]:
        """Iterate over the labels."""
        return iter(self.labels)

    def getDateFormat(self) -> str:
        """Return the Java date pattern; empty unless this is a date."""
        return self._format

    def _key(self) -> tuple[object, ...]:
        return self._name, self.kind, self.labels, self._format, self.inner, self._weight, self.role

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Attribute) and self._key() == other._key())

    def __hash__(self) -> int:
        return hash((self._name, self.kind))

    def __repr__(self) -> str:
        if self.isNominal():
            shown = ", ".join(self.labels[:8]) + (", ..." if len(self.labels) > 8 else "")
            return f"<Attribute {self._name} {{{shown}}}>"
        return f"<Attribute {self._name} {self.kind}>"
