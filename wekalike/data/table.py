"""The parts of a data set, and the ways to cut and copy them.

Users meet `Instances`, which adds rows as objects, changes in place and conversions. The code that those
features call (matching, summaries, DataFrames) takes a `Table`, so that it need not import `Instances`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.header import Column, Header
from wekalike.data.storage import Dense, Sparse, Store, join_columns
from wekalike.runtime.arrays import Bools, Floats, Ints

# A function that takes one of these returns the class that it was given.
AnyTable = TypeVar("AnyTable", bound="Table")


class FoldKey(NamedTuple):
    """The name of a column, and for each row a code from 0. Codes of times rise with time."""

    name: str
    codes: Ints

    def count_distinct(self) -> int:
        """Return the number of groups or times among the rows."""
        return int(np.count_nonzero(np.bincount(self.codes)))


class FoldKeys(NamedTuple):
    """What folds must respect: the group of each row, its time, or both."""

    group: FoldKey | None
    time: FoldKey | None

    def take(self, rows: Ints) -> FoldKeys:
        """Return the keys of the rows at these positions."""
        return FoldKeys(*(key and FoldKey(key.name, key.codes[rows]) for key in self))

    def fit(self, rows: int) -> bool:
        """Tell whether these are keys for so many rows."""
        return all(key is None or len(key.codes) == rows for key in self)


class Table:
    """Weighted rows with typed attributes, one of which may be the class.

    ``header`` holds the attributes and ``store`` the cells. A string or relational cell is a position
    in ``pools[column]``, a list that copies share and that is only ever added to.
    """

    header: Header
    store: Store
    weights: Floats
    pools: dict[int, list[Any]]
    _name: str
    _fold_keys: FoldKeys | None

    @property
    def fold_keys(self) -> FoldKeys | None:
        """The rows' groups and times, if a test named any. They follow the rows until a row is added."""
        return self._fold_keys if self._fold_keys and self._fold_keys.fit(len(self)) else None

    @fold_keys.setter
    def fold_keys(self, keys: FoldKeys | None) -> None:
        self._fold_keys = keys

    @classmethod
    def from_store(
        cls,
        name: str,
        header: Header,
        store: Store,
        weights: Floats | None = None,
        pools: Mapping[int, list[Any]] | None = None,
    ) -> Self:
        """Wrap a ``store`` of cells that are known to fit the ``header``. Nothing is checked or copied.

        ``name`` is the relation's name, and ``weights`` holds one weight per row. ``pools`` holds, by
        column, the strings or bags that the cells point to.
        """
        data = object.__new__(cls)
        data._name, data.header, data.store = name, header, store
        data.weights = np.ones(store.shape[0]) if weights is None else weights
        data.pools, data._fold_keys = dict(pools or {}), None
        return data

    @classmethod
    def empty(cls, name: str, header: Header) -> Self:
        """Return a data set with this relation ``name`` and ``header``, and no rows."""
        pools: dict[int, list[Any]] = {
            at: [] for at in np.flatnonzero(header.mask("string", "relational")).tolist()
        }
        return cls.from_store(name, header, Dense(np.empty((0, len(header)))), pools=pools)

    def to_numpy(self) -> Floats:
        """Return a read-only matrix of all cells, the class included."""
        matrix = self.store.dense().view()
        matrix.flags.writeable = False
        return matrix

    def derive(
        self, header: Header | None = None, store: Store | None = None, weights: Floats | None = None
    ) -> Self:
        """Return this data with another ``header``, ``store`` of cells or ``weights``, sharing the rest.

        The values of string and relational attributes follow their attribute's name.
        """
        pools = self.pools
        if header is not None and pools:
            moved = ((header.positions.get(self.header.names[at]), pool) for at, pool in pools.items())
            pools = {
                at: pool for at, pool in moved if at is not None and header.mask("string", "relational")[at]
            }
        derived = self.from_store(
            self._name,
            self.header if header is None else header,
            self.store if store is None else store,
            self.weights if weights is None else weights,
            pools,
        )
        derived._fold_keys = self._fold_keys
        return derived

    def with_cells(self, header: Header, columns: Mapping[int, Floats]) -> Self:
        """Return a copy under ``header`` in which these columns have other cells."""
        return self.derive(header, replace_columns(self.store.copy(), columns))

    def take(self, rows: Ints | Bools | Sequence[int]) -> Self:
        """Return a copy of the rows at these positions, or under this mask."""
        rows = np.asarray(rows) if len(rows) else np.empty(0, dtype=np.intp)
        weights = self.weights[rows]
        positions: Any = np.flatnonzero(rows) if rows.dtype == bool else rows
        taken = self.derive(store=self.store.take_rows(positions), weights=weights)
        taken._fold_keys = self.fold_keys and self.fold_keys.take(positions)
        return taken

    def select(self, columns: Iterable[Column]) -> Self:
        """Return a copy of some attributes, in this order."""
        kept = [self.header.position(column) for column in columns]
        store = self.store.take_columns(np.array(kept, dtype=np.intp))
        return self.derive(self.header.select(kept), store, self.weights.copy())

    def copy(self) -> Self:
        """Return an independent copy."""
        return self.derive(store=self.store.copy(), weights=self.weights.copy())

    def labelled(self) -> Self:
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

    def attributeToDoubleArray(self, column: Column) -> Floats:
        """Return a copy of one attribute's cells."""
        return self.store.copied_column(self.header.position(column))

    def class_values(self) -> Floats:
        """Return a copy of the class cells."""
        return self.attributeToDoubleArray(self.header.require_class())

    def sumOfWeights(self) -> float:
        """Return the total weight."""
        return float(self.weights.sum())

    def __len__(self) -> int:
        return len(self.weights)

    def __copy__(self) -> Self:
        # A shallow copy would share the cells, so that changing one data set changed the other.
        return self.copy()


def replace_columns(store: Store, columns: Mapping[int, Floats]) -> Store:
    """Return the store with other cells in these columns. A dense store is changed in place."""
    if isinstance(store, Dense):
        for at, cells in columns.items():
            store.matrix[:, at] = cells
        return store
    if not columns:
        return store
    order = np.arange(store.shape[1])
    order[list(columns)] = store.shape[1] + np.arange(len(columns))
    added = [Sparse(Dense(cells[:, None]).csr()) for cells in columns.values()]
    return join_columns([store, *added]).take_columns(order)
