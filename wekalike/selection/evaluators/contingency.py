"""Tables of counts between one nominal variable and many attributes at once."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from wekalike.data.cells import codes_of
from wekalike.data.instances import Instances
from wekalike.data.statistics.tallies import map_tallies
from wekalike.data.storage import Dense, cell_rows
from wekalike.runtime.arrays import Csr, Floats, Ints
from wekalike.runtime.errors import CapabilityError
from wekalike.runtime.parallel.threads import map_threads
from wekalike.selection.mdl import least_entropy

# A block of attributes has about this many labels, or stored cells, at most.
_BLOCK_LABELS, _BLOCK_CELLS = 2000, 200_000
# The cells in the tables of one block (400 MB).
_MAX_TABLE_CELLS = 50_000_000

# An attribute's number of labels, and the function that turns its cells into codes.
Coder: TypeAlias = tuple[int, Callable[[Floats], Ints]]


class Coded(NamedTuple):
    """A column as codes from 0. ``labels`` is the number of labels, and also the code of a missing value.

    Only ``rows`` are listed, with their ``codes``. All other rows have the code ``usual``.
    """

    labels: int
    usual: int
    rows: Ints
    codes: Ints

    def expanded(self, row_count: int) -> Ints:
        """Return the code of every row."""
        codes = np.full(row_count, self.usual)
        codes[self.rows] = self.codes
        return codes


def _coded_dense(cells: Floats, coder: Coder) -> Coded:
    labels, encode = coder
    codes = encode(cells)
    usual = int(np.bincount(codes, minlength=1).argmax())
    rows = np.flatnonzero(codes != usual)
    return Coded(labels, usual, rows, codes[rows])


def _coded_sparse(by_column: Csr, column: int, background: float, coder: Coder) -> Coded:
    labels, encode = coder
    cells = slice(*by_column.indptr[column : column + 2])
    codes = encode(np.append(by_column.data[cells], background))
    listed = np.flatnonzero(codes != codes[-1])
    return Coded(labels, int(codes[-1]), by_column.indices[cells][listed], codes[listed])


class _AttributeBlock(NamedTuple):
    """Attributes with equally many labels. A listed cell's slot is attribute × (labels + 1) + code."""

    columns: Ints
    labels: int
    usual: Ints
    rows: Ints
    slots: Ints

    def tables(self, codes: Ints | int, weights: Floats | None, totals: Floats) -> Floats:
        """Sum the rows' weights as attributes × their labels × a variable's labels.

        ``codes`` gives the variable at each listed cell, and ``totals`` its weights over all rows.
        """
        shape = len(self.columns), self.labels + 1, len(totals)
        listed = None if weights is None else weights[self.rows]
        sums = np.bincount(self.slots * len(totals) + codes, listed, math.prod(shape))
        tables = sums.astype(float, copy=False).reshape(shape)
        rest = totals - tables.sum(axis=1)
        rest[abs(rest) < 1e-11 * abs(totals)] = 0  # Rounding must not make an empty cell look used.
        tables[np.arange(len(tables)), self.usual] = rest
        return tables


class CodedColumns:
    """Some attributes of ``data`` as nominal ones. ``coders`` turns the cells of each into codes.

    Each attribute's commonest code is not stored, so sparse data stays sparse.
    """

    def __init__(self, data: Instances, coders: dict[int, Coder]):
        self.names, self.row_count = data.header.names, len(data)
        if isinstance(data.store, Dense):
            self.coded = {at: _coded_dense(data.store.column(at), coder) for at, coder in coders.items()}
        else:
            by_column, background = data.store.stored.tocsc(), data.store.background
            self.coded = {
                at: _coded_sparse(by_column, at, background[at], coder) for at, coder in coders.items()
            }
        self._blocks = [self._block(columns) for columns in self._groups()]

    def _groups(self) -> Iterator[list[int]]:
        group: list[int] = []
        cells = 0
        for column in sorted(self.coded, key=lambda column: self.coded[column].labels):
            labels = self.coded[column].labels
            is_full = cells > _BLOCK_CELLS or (len(group) + 1) * labels > _BLOCK_LABELS
            if group and (is_full or labels != self.coded[group[0]].labels):
                yield group
                group, cells = [], 0
            group.append(column)
            cells += len(self.coded[column].rows)
        if group:
            yield group

    def _block(self, columns: list[int]) -> _AttributeBlock:
        members = [self.coded[column] for column in columns]
        labels = members[0].labels
        return _AttributeBlock(
            np.array(columns),
            labels,
            np.array([each.usual for each in members]),
            np.concatenate([each.rows for each in members]),
            np.concatenate([each.codes + at * (labels + 1) for at, each in enumerate(members)]),
        )

    def against(
        self,
        codes: Ints,
        labels: int,
        weights: Floats,
        measure: Callable[[Floats], Floats],
        own_column: int = -1,
    ) -> Floats:
        """Return a measure of each attribute's table against the variable with these ``codes``.

        ``measure`` gets sums of the rows' ``weights`` as attributes × their labels × the variable's
        ``labels``, where both lists of labels end with "missing". It returns a number for each attribute.
        The result has one entry for each attribute of the data. ``own_column`` is where the variable is from,
        if it is among the attributes; that entry is undefined.
        """
        totals = np.bincount(codes, weights, labels + 1).astype(float)
        unequal_weights = None if (weights == 1).all() else weights

        def measured(block: _AttributeBlock) -> Floats:
            if block.columns.tolist() == [own_column]:
                return np.zeros(1)
            if len(block.columns) * (block.labels + 1) * len(totals) > _MAX_TABLE_CELLS:
                raise CapabilityError(
                    f"{self.names[block.columns[0]]!r} has {block.labels:,} labels, and comparing it with an "
                    f"attribute of {labels:,} labels needs over {_MAX_TABLE_CELLS:,} counts. If either "
                    "is an id, leave it out with -id."
                )
            return measure(block.tables(codes[block.rows], unequal_weights, totals))

        return self._of_each_block(measured)

    def summed(self, values: Sequence[Floats], measure: Callable[..., Floats]) -> Floats:
        """As `against`, but ``measure`` gets the sums of each of ``values``, as attributes × their labels."""

        def measured(block: _AttributeBlock) -> Floats:
            return measure(*(block.tables(0, each, each.sum(keepdims=True))[:, :, 0] for each in values))

        return self._of_each_block(measured)

    def _of_each_block(self, measured: Callable[[_AttributeBlock], Floats]) -> Floats:
        results = np.zeros(len(self.names))

        def fill(block: _AttributeBlock) -> None:
            results[block.columns] = measured(block)

        if self.row_count < _BLOCK_CELLS // 10:  # Threads would only wait for each other.
            for block in self._blocks:
                fill(block)
        else:
            map_threads(fill, self._blocks)
        return results


def label_coder(labels: int) -> Coder:
    """Return the coder of a nominal attribute with so many labels."""
    return labels, lambda cells: codes_of(cells, missing=labels)


def discretized(data: Instances, binarize: bool = False) -> CodedColumns:
    """Return all inputs as nominal ones. No row may lack its class, which is nominal.

    Numbers are cut as by the supervised Discretize with -E or, with ``binarize``, into zero and the rest.
    """
    header = data.header
    coders = {at: label_coder(header.label_counts.item(at)) for at in header.inputs("nominal").tolist()}
    numeric = header.inputs("numeric", "date")
    if binarize:
        coders |= dict.fromkeys(numeric.tolist(), (2, lambda cells: np.where(np.isnan(cells), 2, cells != 0)))
    else:
        distinct, places = np.unique(_first_alike(data, numeric), return_inverse=True)
        found = map_tallies(lambda tally: _interval_coder(least_entropy(tally, True, False)), data, distinct)
        coders |= {at: found[place] for at, place in zip(numeric.tolist(), places.tolist(), strict=True)}
    return CodedColumns(data, coders)


def _first_alike(data: Instances, columns: Ints) -> Ints:
    """Return for each column the first that stores the same values with the same classes and weights.

    Those get the same cuts. In word counts, most columns are rare words that are alike in this way.
    """
    if isinstance(data.store, Dense):
        return columns
    by_column, background = data.store.stored.tocsc(), data.store.background.tolist()
    cells = np.stack(
        [by_column.data, data.class_values()[by_column.indices], data.weights[by_column.indices]]
    )
    cells = cells.T[np.lexsort([*cells, cell_rows(by_column.T)])]
    starts = by_column.indptr.tolist()
    first: dict[tuple[float, bytes], int] = {}
    keys = ((background[at], cells[starts[at] : starts[at + 1]].tobytes()) for at in columns.tolist())
    return np.array(
        [first.setdefault(key, at) for key, at in zip(keys, columns.tolist(), strict=True)], np.intp
    )


def _interval_coder(cuts: Floats) -> Coder:
    ends = np.append(cuts, np.inf)  # NaN sorts after infinity, and so gets the code after the last interval.
    return len(ends), ends.searchsorted
