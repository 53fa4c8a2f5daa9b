"""A row that is filled in before it belongs to a data set, as Java programs make them."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.cells import with_pooled_values
from wekalike.data.header import Column
from wekalike.data.instances import Instance, Instances
from wekalike.data.table import Table
from wekalike.runtime.errors import DataError


class DenseInstance(Instance):
    """Weka's ``DenseInstance(count)``, ``DenseInstance(weight, cells)`` or ``DenseInstance(instance)``.

    The first has ``count`` missing values, the second these cells, and the third is a copy. The first two
    know no attributes until `setDataset` gives them some, or until they are added to a data set.

    >>> shop = Instances("shop", [Attribute("age"), Attribute("buys", ["no", "yes"])], 0)
    >>> row = DenseInstance(2)
    >>> row.setValue(0, 31)
    >>> row.setValue(shop.attribute("buys"), "yes")
    >>> shop.add(row)
    >>> print(shop.instance(0))
    31,yes
    """

    # While the row has no data set: the values that only its attributes can make sense of.
    __slots__ = ("_waiting",)
    _waiting: dict[int | str, Any] | None

    def __init__(self, first: int | float | Instance, cells: Sequence[float] | None = None):
        if isinstance(first, Instance):
            waiting = getattr(first, "_waiting", None)
            self._data, self._waiting = first._data[[first._row]], None if waiting is None else dict(waiting)
        else:
            values = np.full(int(first), np.nan) if cells is None else np.array(cells, dtype=np.float64)
            unnamed = (Attribute(f"column {at}") for at in range(len(values)))
            self._data = Instances.from_numpy(values[None], unnamed, weights=[1 if cells is None else first])
            self._waiting = {}
        self._row = 0

    def dataset(self) -> Instances:
        """Return the data set that holds this row."""
        if self._waiting is not None:
            raise DataError("this DenseInstance has no attributes yet: call setDataset(data) first")
        return self._data

    def as_instances(self) -> Instances:
        """Return a data set that holds a copy of this row alone."""
        return self.dataset()[[self._row]]

    def copy(self) -> Self:
        """Return an independent copy."""
        return type(self)(self)

    def setValue(self, column: Column, value: Any) -> None:
        """Set a number, label, string, date or bag. None is missing."""
        if self._waiting is None:
            super().setValue(column, value)
            return
        if isinstance(column, Attribute):
            column = column.index() if column.index() >= 0 else column.name()
        self._waiting.pop(column, None)
        if isinstance(column, str) or not isinstance(value, int | float | np.number):
            self._waiting[column] = value
        else:
            super().setValue(column, value)

    def setDataset(self, dataset: Instances) -> None:
        """Give this row the attributes of ``dataset``, which it is not added to."""
        super().setDataset(dataset)
        self._waiting = None

    def values_for(self, dataset: Table) -> list[Any]:
        """Return one value for each attribute of ``dataset``. Without attributes, they go by position."""
        if self._waiting is None:
            return super().values_for(dataset)
        if len(self) != len(dataset.header):
            raise DataError(f"the row has {len(self)} values, but the data {len(dataset.header)} attributes")
        values = with_pooled_values(self.toDoubleArray().tolist(), dataset)
        for column, value in self._waiting.items():
            values[dataset.header.position(column)] = value
        return values
