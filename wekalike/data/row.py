"""One row of a data set."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, Generic, Self

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.cells import cell_text, encode_cell, with_pooled_values
from wekalike.data.header import Column
from wekalike.data.matching import match
from wekalike.data.table import AnyTable, Table
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError


class Row(Generic[AnyTable]):
    """A view of one position in a `Table`. Users meet it as `Instance`, whose table is `Instances`."""

    __slots__ = ("_data", "_row")
    _data: AnyTable
    _row: int

    @classmethod
    def view(cls, data: AnyTable, row: int) -> Self:
        """Return a view of the ``row`` at this position in ``data``. The position is not checked."""
        instance = object.__new__(cls)
        instance._data, instance._row = data, row
        return instance

    def dataset(self) -> AnyTable:
        """Return the data set that holds this row."""
        return self._data

    def as_instances(self) -> AnyTable:
        """Return a data set that holds a copy of this row alone."""
        return self._data.take(np.array([self._row]))

    def values_for(self, dataset: Table) -> list[Any]:
        """Return one value for each attribute of ``dataset``, matched by name and label."""
        source = match(self.as_instances(), dataset.header)
        return with_pooled_values(source.store.row(0).tolist(), source)

    def copy(self) -> Self:
        """Return an independent copy."""
        return self.view(self.as_instances(), 0)

    def numAttributes(self) -> int:
        """Return the number of attributes, the class included."""
        return len(self._data.header)

    def numClasses(self) -> int:
        """Return the number of declared class labels."""
        return self._data.numClasses()

    def attribute(self, column: Column) -> Attribute:
        """Return an attribute."""
        return self._data.attribute(column)

    def classIndex(self) -> int:
        """Return the class position, or -1."""
        return self._data.header.class_index

    def classAttribute(self) -> Attribute:
        """Return the class attribute."""
        return self._data.header.class_attribute

    def value(self, column: Column) -> float:
        """Return a number, a label's position, or NaN for a missing value."""
        return self._data.store.get(self._row, self._data.header.position(column))

    def stringValue(self, column: Column) -> str:
        """Return a value as text: the label, string, date or number, or ``?``."""
        position = self._data.header.position(column)
        return cell_text(self._data, position, self.value(position))

    def relationalValue(self, column: Column) -> AnyTable | None:
        """Return the data set in a relational attribute, or None if it is missing."""
        attribute = self.attribute(column)
        if not attribute.isRelationValued():
            raise DataError(f"attribute {attribute.name()!r} is {attribute.kind}, not relational")
        return (
            None if self.isMissing(column) else self._data.pools[attribute.index()][int(self.value(column))]
        )

    def classValue(self) -> float:
        """Return the class's value."""
        return self.value(self._data.header.require_class())

    def isMissing(self, column: Column) -> bool:
        """Tell whether a value is missing."""
        return math.isnan(self.value(column))

    def classIsMissing(self) -> bool:
        """Tell whether the class is missing."""
        return math.isnan(self.classValue())

    def hasMissingValue(self) -> bool:
        """Tell whether any value but the class is missing."""
        return bool(np.isnan(self.toDoubleArray()[self._data.header.inputs()]).any())

    def weight(self) -> float:
        """Return the row's weight."""
        return float(self._data.weights[self._row])

    def toDoubleArray(self) -> Floats:
        """Return a copy of all values."""
        return self._data.store.row(self._row).copy()

    def setValue(self, column: Column, value: Any) -> None:
        """Set the ``value`` in a ``column``: a number, label, string, date or bag. None is missing."""
        position = self._data.header.position(column)
        self._data.store.set(self._row, position, encode_cell(self._data, position, value))

    def setMissing(self, column: Column) -> None:
        """Make a value missing."""
        self.setValue(column, None)

    def setClassValue(self, value: float | str) -> None:
        """Set the class."""
        self.setValue(self._data.header.require_class(), value)

    def setClassMissing(self) -> None:
        """Make the class missing."""
        self.setMissing(self._data.header.require_class())

    def setWeight(self, weight: float) -> None:
        """Set the row's weight."""
        self._data.weights[self._row] = weight

    def __len__(self) -> int:
        return self.numAttributes()

    def __getitem__(self, column: Column) -> float:
        return self.value(column)

    def __iter__(self) -> Iterator[float]:
        return map(float, self.toDoubleArray())

    def __str__(self) -> str:
        cells = [cell_text(self._data, column, value) for column, value in enumerate(self)]
        return ",".join(cells if self.weight() == 1 else [*cells, f"{{{self.weight():g}}}"])

    def __repr__(self) -> str:
        text = str(self)
        return f"<Instance {text if len(text) <= 200 else text[:200] + '...'}>"
