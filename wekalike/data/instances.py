"""A data set."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.cells import encode_cell
from wekalike.data.header import Column, Header
from wekalike.data.instance import Instance
from wekalike.data.storage import Dense, Sparse, Store, join_columns, join_rows
from wekalike.data.stratification import fold_bounds, stratified_order
from wekalike.data.summary import summarize
from wekalike.java.random import Random
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.errors import DataError

if TYPE_CHECKING:
    import pandas as pd


class Instances:
    """A table of weighted rows with typed attributes, one of which may be the class.

    ``Instances(name, attributes, rows)`` builds one in code; rows are as for `add`. As in Weka,
    ``Instances(data)`` is a copy, and ``Instances(data, 0)`` has the attributes alone.
    Slices, folds and filtered data are copies. A single row is a view.

    ``header`` holds the attributes and ``store`` the cells. A string or relational cell is a position
    in ``pools[column]``, a list that copies share and that is only ever added to.
    """

    header: Header
    store: Store
    weights: Floats
    pools: dict[int, list[Any]]
    _name: str
    _room: tuple[Floats, Floats] | None

    def __init__(
        self,
        name: str | Instances,
        attributes: Iterable[Attribute] | int | None = None,
        rows: Iterable[Sequence[Any] | Mapping[str, Any]] = (),
        *,
        target: Column | None = None,
    ):
        if isinstance(name, Instances):
            self._become(name.copy() if attributes is None else name[:0])
        elif isinstance(name, str) and isinstance(attributes, Iterable):
            self._become(Instances.empty(name, Header(attributes).with_class(target)))
        else:
            raise DataError(
                "Instances takes a name and attributes. See also wekalike.read and Instances.from_pandas."
            )
        for row in rows:
            self.add(row)

    @classmethod
    def from_store(
        cls,
        name: str,
        header: Header,
        store: Store,
        weights: Floats | None = None,
        pools: Mapping[int, list[Any]] | None = None,
    ) -> Instances:
        """Wrap cells that are known to fit the header. Nothing is checked or copied."""
        data = object.__new__(cls)
        data._name, data.header, data.store, data._room = name, header, store, None
        data.weights = np.ones(store.shape[0]) if weights is None else weights
        data.pools = dict(pools or {})
        return data

    @classmethod
    def empty(cls, name: str, header: Header) -> Instances:
        """Return a data set with this header and no rows."""
        pools: dict[int, list[Any]] = {
            at: [] for at in np.flatnonzero(header.mask("string", "relational")).tolist()
        }
        return cls.from_store(name, header, Dense(np.empty((0, len(header)))), pools=pools)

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
        """Wrap a numpy or scipy.sparse matrix, copying only if it must.

        Nominal cells are label positions, and NaN is missing.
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
        weights: Any = None,
        strings: Iterable[str] = (),
        name: str = "data",
    ) -> Instances:
        """Copy a DataFrame. The class is ``target``, or else the last column. ``strings`` are free text."""
        from wekalike.data.conversion.frames import from_frame

        return from_frame(frame, target, weights, [strings] if isinstance(strings, str) else strings, name)

    def to_pandas(self) -> pd.DataFrame:
        """Return a DataFrame of floats, Categoricals, strings and UTC datetimes."""
        from wekalike.data.conversion.frames import to_frame

        return to_frame(self)

    def to_numpy(self) -> Floats:
        """Return a read-only matrix of all cells, the class included."""
        matrix = self.store.dense().view()
        matrix.flags.writeable = False
        return matrix

    def derive(
        self, header: Header | None = None, store: Store | None = None, weights: Floats | None = None
    ) -> Instances:
        """Return this data with some parts replaced, sharing the rest. Pools go by attribute name."""
        pools = self.pools
        if header is not None and pools:
            moved = ((header.positions.get(self.header.names[at]), pool) for at, pool in pools.items())
            pools = {
                at: pool for at, pool in moved if at is not None and header.mask("string", "relational")[at]
            }
        return Instances.from_store(
            self._name,
            self.header if header is None else header,
            self.store if store is None else store,
            self.weights if weights is None else weights,
            pools,
        )

    def take(self, rows: Ints | Bools | Sequence[int]) -> Instances:
        """Return a copy of the rows at these positions, or under this mask."""
        rows = np.asarray(rows) if len(rows) else np.empty(0, dtype=np.intp)
        weights = self.weights[rows]
        positions: Any = np.flatnonzero(rows) if rows.dtype == bool else rows
        return self.derive(store=self.store.take_rows(positions), weights=weights)

    def select(self, columns: Iterable[Column]) -> Instances:
        """Return a copy of some attributes, in this order."""
        kept = [self.header.position(column) for column in columns]
        store = self.store.take_columns(np.array(kept, dtype=np.intp))
        return self.derive(self.header.select(kept), store, self.weights.copy())

    def copy(self) -> Instances:
        """Return an independent copy."""
        return self.derive(store=self.store.copy(), weights=self.weights.copy())

    def labelled(self) -> Instances:
        """Return the rows that have a class: this very data set if all do."""
        known = ~np.isnan(self.class_values())
        return self if known.all() else self.take(known)

    @property
    def is_sparse(self) -> bool:
        """Whether the cells are stored sparsely."""
        return isinstance(self.store, Sparse)

    def relationName(self) -> str:
        """Return the data set's name."""
        return self._name

    def setRelationName(self, name: str) -> None:
        """Rename the data set."""
        self._name = name

    def numInstances(self) -> int:
        """Return the number of rows."""
        return len(self.weights)

    def numAttributes(self) -> int:
        """Return the number of attributes, the class included."""
        return len(self.header)

    def numClasses(self) -> int:
        """Return the number of declared class labels; 1 for a numeric class."""
        return self.classAttribute().numValues() if self.classAttribute().isNominal() else 1

    def attribute(self, column: Column) -> Attribute:
        """Return the attribute with this position or name."""
        return self.header.attribute(column)

    def enumerateAttributes(self) -> Iterator[Attribute]:
        """Iterate over the attributes, skipping the class."""
        return map(self.attribute, self.header.inputs().tolist())

    def classIndex(self) -> int:
        """Return the class position, or -1."""
        return self.header.class_index

    def classAttribute(self) -> Attribute:
        """Return the class attribute."""
        return self.header.class_attribute

    def setClassIndex(self, index: int) -> None:
        """Choose the class by position. As in Weka, -1 means no class."""
        self.header = self.header.with_class(None if index == -1 else index)

    def setClass(self, column: Column) -> None:
        """Choose the class by attribute or name."""
        self.header = self.header.with_class(column)

    def equalHeaders(self, other: Instances) -> bool:
        """Tell whether two data sets have the same attributes and class."""
        return self.header == other.header

    def instance(self, row: int) -> Instance:
        """Return a view of a row. Negative positions count from the end."""
        if not -len(self) <= row < len(self):
            raise IndexError(f"there is no row {row}: the data has {len(self)} rows")
        return Instance.view(self, operator.index(row) % len(self))

    def firstInstance(self) -> Instance:
        """Return the first row."""
        return self.instance(0)

    def lastInstance(self) -> Instance:
        """Return the last row."""
        return self.instance(-1)

    def attributeToDoubleArray(self, column: Column) -> Floats:
        """Return a copy of one attribute's cells."""
        return self.store.copied_column(self.header.position(column))

    def class_values(self) -> Floats:
        """Return a copy of the class cells."""
        return self.attributeToDoubleArray(self.header.require_class())

    def sumOfWeights(self) -> float:
        """Return the total weight."""
        return float(self.weights.sum())

    def meanOrMode(self, column: Column) -> float:
        """Return an attribute's weighted mean, or the position of its heaviest label."""
        return float(summarize(self.select([column])).mean_or_mode()[0])

    def variance(self, column: Column) -> float:
        """Return a numeric attribute's weighted sample variance."""
        return float(summarize(self.select([column])).variance()[0])

    def numDistinctValues(self, column: Column) -> int:
        """Count an attribute's distinct known values."""
        cells = self.attributeToDoubleArray(column)
        distinct = np.unique(cells[~np.isnan(cells)])
        pool = self.pools.get(self.header.position(column))
        return len(distinct) if pool is None else len({pool[int(cell)] for cell in distinct})

    def add(self, row: Instance | Sequence[Any] | Mapping[str, Any], weight: float | None = None) -> None:
        """Append a copy of an `Instance`, one value per attribute, or values by name (the rest missing).

        A value is a number, label, string, datetime or bag. None is missing.
        """
        if isinstance(row, Instance):
            from wekalike.data.matching import match

            source = match(row.as_instances(), self.header)
            weight = row.weight() if weight is None else weight
            row = source.store.row(0).tolist()
            for column, pool in source.pools.items():
                row[column] = None if np.isnan(row[column]) else pool[int(row[column])]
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
        vars(self).update(vars(other))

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
        """Insert an attribute whose values are all missing."""
        order = list(range(len(self.header)))
        order.insert(position, len(order))
        header = Header([*self.header.attributes, attribute], self.classIndex())
        wider = self.derive(header, join_columns([self.store, Dense(np.full((len(self), 1), np.nan))]))
        if attribute.kind in ("string", "relational"):
            wider.pools[len(order) - 1] = []
        self._become(wider.select(order))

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
        """Return the test rows of a fold, counted from 0."""
        return self[fold_bounds(len(self), folds, fold)]

    def trainCV(self, folds: int, fold: int, random: Random | None = None) -> Instances:
        """Return the rows outside a fold, shuffled if a generator is given."""
        rows = np.delete(np.arange(len(self)), fold_bounds(len(self), folds, fold))
        return self.take(rows if random is None else rows[random.permutation(len(rows))])

    def __len__(self) -> int:
        return len(self.weights)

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
        from wekalike.data.preview import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from wekalike.data.preview import as_html

        return as_html(self)
