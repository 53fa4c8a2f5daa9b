"""A data set."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from wekalike.data import preview
from wekalike.data.attribute import Attribute
from wekalike.data.cells import encode_cell
from wekalike.data.header import Column, Header
from wekalike.data.roles import Columns, assign_roles
from wekalike.data.row import Row
from wekalike.data.sampling.stratification import fold_bounds, stratified_order
from wekalike.data.statistics.attribute_stats import AttributeStats, attribute_stats, summary_text
from wekalike.data.statistics.summary import summarize
from wekalike.data.storage import Dense, Sparse, join_columns, join_rows
from wekalike.data.table import Table
from wekalike.java.random import Random
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.errors import DataError

if TYPE_CHECKING:
    import pandas as pd


class Instance(Row["Instances"]):
    """One row of data. A row taken from a data set is a view: changing it changes the data set.

    ``Instance(dataset, values, weight)`` makes a row of its own, with the attributes of ``dataset``. The
    values are as for `Instances.add`; without any, all are missing. Where a method takes a column, give a
    position, a name or an `Attribute`.
    """

    __slots__ = ()

    def __init__(
        self,
        dataset: Instances,
        values: Sequence[Any] | Mapping[str, Any] | None = None,
        weight: float = 1.0,
    ):
        own = dataset[:0]
        own.add({} if values is None else values, weight)
        self._data, self._row = own, 0

    def setDataset(self, dataset: Instances) -> None:
        """Make this a row of its own with the attributes of ``dataset``, which it is not added to."""
        Instance.__init__(self, dataset, self.values_for(dataset), self.weight())


class Instances(Table):
    """A table of weighted rows with typed attributes, one of which may be the class.

    ``Instances(name, attributes, rows)`` builds one in code; rows are as for `add`. As in Weka,
    ``Instances(data)`` is a copy, ``Instances(data, first, count)`` a copy of some rows, and
    ``Instances(data, capacity)`` and ``Instances(name, attributes, capacity)`` have no rows yet.
    Slices, folds and filtered data are copies. A single row is a view.

    ``target`` is the class: a position, a name or an `Attribute`. By default there is none.
    """

    # Cells and weights with spare rows at the end, for `add`.
    _room: tuple[Floats, Floats] | None = None

    def __init__(
        self,
        name: str | Instances,
        attributes: Iterable[Attribute] | int | None = None,
        rows: Iterable[Sequence[Any] | Mapping[str, Any]] | int = (),
        *,
        target: Column | None = None,
    ):
        if isinstance(name, Instances) and isinstance(attributes, Integral) and isinstance(rows, Integral):
            first, count = int(attributes), int(rows)
            if not 0 <= first <= first + count <= len(name):
                raise DataError(
                    f"cannot copy {count} rows from row {first} on: the data has {len(name)} rows"
                )
            self._become(name[first : first + count])
        elif isinstance(name, Instances):
            self._become(name.copy() if attributes is None else name[:0])
        elif isinstance(name, str) and isinstance(attributes, Iterable):
            self._become(Instances.empty(name, Header(attributes).with_class(target)))
        else:
            raise DataError(
                "Instances takes a name and attributes. See also wekalike.read and Instances.from_pandas."
            )
        # Java's capacity is no more than a hint.
        for row in rows if isinstance(rows, Iterable) else ():
            self.add(row)

    @classmethod
    def from_numpy(
        cls,
        cells: Any,
        attributes: Iterable[Attribute],
        *,
        target: Column | None = None,
        weights: Any = None,
        name: str = "data",
    ) -> Instances:
        """Wrap the numpy or scipy.sparse matrix ``cells``, copying only if it must.

        ``attributes`` describes its columns, and ``target`` is the class. Nominal cells are label positions,
        and NaN is missing. ``weights`` holds one weight per row, and ``name`` is the relation's name.
        """
        from wekalike.data.conversion.matrices import checked_store, checked_weights

        header = Header(attributes).with_class(target)
        store = checked_store(cells, header)
        return cls.from_store(name, header, store, checked_weights(weights, store.shape[0]))

    @classmethod
    def from_pandas(
        cls,
        frame: pd.DataFrame,
        target: str | None = None,
        *,
        id: Any = (),
        ignore: Any = (),
        weights: Any = None,
        strings: Any = (),
        name: str = "data",
    ) -> Instances:
        """Copy a DataFrame. The class is the column ``target``, or else the last one that is in use.

        No learner sees the ``id`` and ``ignore`` columns, and ids are copied into predictions. ``strings``
        are kept as free text. Each of the three is a column's label, a list of labels, or a range such as
        ``"1,3-5"``. ``weights`` holds one weight per row, or names the column that does. The index is left
        out, unless ``id`` names it.

        ``frame`` itself is left unchanged. ``name`` is the relation's name.
        """
        from wekalike.data.conversion.drafts import finish
        from wekalike.data.conversion.frames import draft_frame

        draft = draft_frame(
            cls, frame, target, id=id, ignore=ignore, weights=weights, strings=strings, name=name
        )
        return finish(draft, "The DataFrame")

    def to_pandas(self) -> pd.DataFrame:
        """Return a DataFrame of floats, Categoricals, strings and UTC datetimes."""
        from wekalike.data.conversion.frames import to_frame

        return to_frame(self)

    def with_roles(
        self, *, id: Columns = (), ignore: Columns = (), weights: Column | None = None
    ) -> Instances:
        """Return this data with some columns set aside, sharing its cells.

        No learner sees the ``id`` and ``ignore`` columns, and ids are copied into predictions. Each is one
        name or position from 0, or a list of them. The column ``weights`` becomes the row weights.
        """
        return assign_roles(self, id, ignore, weights)

    def equalHeaders(self, other: Instances) -> bool:
        """Tell whether two data sets have the same attributes and class."""
        return self.header == other.header

    def instance(self, row: int) -> Instance:
        """Return a view of a row. Negative positions count from the end."""
        if not -len(self) <= row < len(self):
            raise IndexError(f"there is no row {row}: the data has {len(self)} rows")
        return Instance.view(self, operator.index(row) % len(self))

    def enumerateInstances(self) -> Iterator[Instance]:
        """Iterate over views of the rows."""
        return iter(self)

    def firstInstance(self) -> Instance:
        """Return the first row."""
        return self.instance(0)

    def lastInstance(self) -> Instance:
        """Return the last row."""
        return self.instance(-1)

    def meanOrMode(self, column: Column) -> float:
        """Return an attribute's weighted mean, or the position of its heaviest label."""
        return float(summarize(self.select([column])).mean_or_mode()[0])

    def variance(self, column: Column) -> float:
        """Return a numeric attribute's weighted sample variance."""
        return float(summarize(self.select([column])).sample_deviation()[0] ** 2)

    def attributeStats(self, column: Column) -> AttributeStats:
        """Return an attribute's missing, distinct and unique values, and its label counts or range."""
        return attribute_stats(self, self.header.position(column))

    def toSummaryString(self) -> str:
        """Return Weka's table of each attribute's type, and its missing, unique and distinct values."""
        return summary_text(self)

    def numDistinctValues(self, column: Column) -> int:
        """Count an attribute's distinct known values."""
        return self.attributeStats(column).distinctCount

    def add(self, row: Instance | Sequence[Any] | Mapping[str, Any], weight: float | None = None) -> None:
        """Append a copy of a ``row``: an `Instance`, one value per attribute, or a dict of values by name.

        A value is a number, label, string, datetime or bag. None, or a name left out, is missing. The
        ``weight`` is by default that of the `Instance`, or else 1.
        """
        if isinstance(row, Instance):
            weight = row.weight() if weight is None else weight
            row = row.values_for(self)
        elif isinstance(row, Mapping):
            by_position = {self.header.position(name): value for name, value in row.items()}
            row = [by_position.get(column) for column in range(len(self.header))]
        if len(row) != len(self.header):
            raise DataError(f"a row needs {len(self.header)} values, one per attribute, but got {len(row)}")
        cells = np.array([encode_cell(self, column, value) for column, value in enumerate(row)], dtype=float)
        self._append(cells, 1.0 if weight is None else weight)

    def _append(self, cells: Floats, weight: float) -> None:
        count = len(self)
        if isinstance(self.store, Sparse):
            self.store = join_rows([self.store, Dense(cells[None])])
            self.weights = np.append(self.weights, weight)
            return
        # Spare room doubles when it runs out, so that adding n rows takes time in proportion to n.
        room = self._room
        if (
            not room
            or count == len(room[1])
            or self.store.matrix.base is not room[0]
            or self.weights.base is not room[1]
        ):
            room = self._room = np.empty((2 * count + 1, len(cells))), np.empty(2 * count + 1)
            room[0][:count], room[1][:count] = self.store.matrix, self.weights
        room[0][count], room[1][count] = cells, weight
        self.store, self.weights = Dense(room[0][: count + 1]), room[1][: count + 1]

    def _become(self, other: Instances) -> None:
        vars(self).update(vars(other), _room=None)

    def delete(self, row: int) -> None:
        """Remove one row."""
        self._become(self.take(np.delete(np.arange(len(self)), row)))

    def deleteWithMissing(self, column: Column) -> None:
        """Remove the rows that lack this attribute."""
        self._become(self.take(~np.isnan(self.attributeToDoubleArray(column))))

    def deleteWithMissingClass(self) -> None:
        """Remove the rows that lack a class."""
        self._become(self.labelled())

    def deleteAttributeAt(self, column: Column) -> None:
        """Remove an attribute other than the class."""
        position = self.header.position(column)
        if position == self.classIndex():
            raise DataError("the class attribute cannot be deleted: choose another class first")
        self._become(self.select(at for at in range(len(self.header)) if at != position))

    def insertAttributeAt(self, attribute: Attribute, position: int) -> None:
        """Insert an ``attribute`` at this ``position``, counted from 0. Its values are all missing."""
        order = list(range(len(self.header)))
        order.insert(position, len(order))
        header = Header([*self.header.attributes, attribute], self.classIndex())
        wider = self.derive(header, join_columns([self.store, Dense(np.full((len(self), 1), np.nan))]))
        if attribute.kind in ("string", "relational"):
            wider.pools[len(order) - 1] = []
        self._become(wider.select(order))

    def renameAttribute(self, column: Column, name: str) -> None:
        """Give the attribute in this ``column`` another ``name``."""
        position = self.header.position(column)
        self.header = self.header.replacing({position: self.attribute(position).copy(name)})

    def sort(self, column: Column) -> None:
        """Sort the rows by an attribute's cells, stably, with missing values last."""
        self._become(self.take(np.argsort(self.attributeToDoubleArray(column), kind="stable")))

    def randomize(self, random: Random | int) -> None:
        """Shuffle the rows as Weka does with this generator or seed."""
        self._become(
            self.take((random if isinstance(random, Random) else Random(random)).permutation(len(self)))
        )

    def stratify(self, folds: int) -> None:
        """Order the rows so that `testCV` gives each fold a like share of each class."""
        if self.classAttribute().isNominal():
            self._become(self.take(stratified_order(self.class_values(), folds)))

    def testCV(self, folds: int, fold: int) -> Instances:
        """Divide the rows into this many ``folds``, and return those of one ``fold``, counted from 0."""
        return self[fold_bounds(len(self), folds, fold)]

    def trainCV(self, folds: int, fold: int, random: Random | None = None) -> Instances:
        """Divide the rows into this many ``folds``, and return those outside one ``fold``, counted from 0.

        If a generator ``random`` is given, it shuffles them.
        """
        rows = np.delete(np.arange(len(self)), fold_bounds(len(self), folds, fold))
        return self.take(rows if random is None else rows[random.permutation(len(rows))])

    def __iter__(self) -> Iterator[Instance]:
        return (Instance.view(self, row) for row in range(len(self)))

    @overload
    def __getitem__(self, rows: int) -> Instance: ...
    @overload
    def __getitem__(self, rows: slice | Ints | Bools | Sequence[int]) -> Instances: ...
    def __getitem__(self, rows: int | slice | Ints | Bools | Sequence[int]) -> Instance | Instances:
        if isinstance(rows, int | np.integer):
            return self.instance(rows)
        return self.take(np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows)

    def __repr__(self) -> str:
        return preview.as_text(self)

    def _repr_html_(self) -> str:
        return preview.as_html(self)
