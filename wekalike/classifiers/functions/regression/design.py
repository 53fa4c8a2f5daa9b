"""The columns of a linear regression, and the sums of their products.

A numeric attribute is one column. A nominal one has the cumulative indicators of SupervisedNominalToBinary.
Each column is standardised, so that a missing value, which is replaced by the column's mean, becomes 0.
"""

from __future__ import annotations

import operator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalike.data.cells import codes_of
from wekalike.data.instances import Instances
from wekalike.data.statistics.summary import Summary, summarize
from wekalike.data.storage import Dense, Sparse, Store, join_columns, make_csr
from wekalike.filters.attribute.ranked_binary import RankedIndicators, SupervisedNominalToBinary
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError
from wekalike.runtime.parallel.threads import BLOCK_CELLS, row_blocks, sum_threads

# The fit holds a few matrices of columns × columns, which then take 800 MB each.
MAX_COLUMNS = 10_000


@dataclass
class Design:
    """The expanded columns of some labelled training data. The class is one of them."""

    data: Instances
    summary: Summary  # of the attributes
    columns: RankedIndicators
    means: Floats  # by column
    deviations: Floats  # by column, once the gaps are filled; 0 for a constant one

    @classmethod
    def of(cls, data: Instances) -> Design:
        """Rank the labels of ``data``, and measure each column."""
        summary = summarize(data)
        _check_size_and_values(summary)
        expander = SupervisedNominalToBinary()
        expander.learn(data)
        columns = expander.learned
        assert isinstance(columns, RankedIndicators)

        source = columns.output.source
        means, deviations = summary.mean[source], summary.deviation[source]
        for column, is_marked in columns.values.items():
            weights = summary.label_weight[summary.labels_of(source.item(column))]
            marked, unmarked = weights @ is_marked, weights @ (1 - is_marked)
            known = marked + unmarked or 1
            means[column], deviations[column] = marked / known, np.sqrt(marked / known * unmarked / known)
        # Filled cells add weight but no spread. Weka divides by the total weight less 1.
        divisor = summary.weight - 1 if summary.weight > 1 else summary.weight
        deviations *= np.sqrt(summary.known_weight[source] / divisor)
        deviations[~summary.varies()[source]] = 0
        return cls(data, summary, columns, means, deviations)

    @property
    def target(self) -> int:
        """The column of the class."""
        return self.columns.output.header.class_index

    def products(self, weights: Floats | None) -> Floats:
        """Return Σ w·z·zᵀ over the rows, where z is a row's standardised columns and then a 1.

        Without ``weights``, every row counts once.
        """
        store, width = self.data.store, len(self.means) + 1
        is_dense = isinstance(store, Dense)
        row_cells = store.cells_per_row + len(self.columns.values)
        # A block should stay in cache, yet its work must dwarf that of adding its result to the total.
        blocks = row_blocks(len(self.data), row_cells, max(BLOCK_CELLS // 4, 2 * width**2))

        def block_products(rows: slice) -> Floats:
            block, roots = store.block(rows), None if weights is None else np.sqrt(weights[rows])
            return self._dense_products(block, roots) if is_dense else self._sparse_products(block, roots)

        products: Floats = sum_threads(block_products, blocks, operator.iadd)
        return products.take(self._places, axis=0).take(self._places, axis=1)

    # A block holds all the attributes as they come, which saves gathering columns, then the indicators, and
    # last the ones. `_places` picks the columns out of that.

    @cached_property
    def _places(self) -> Ints:
        attributes, indicators = len(self.data.header), list(self.columns.values)
        places = self.columns.output.source.copy()
        places[indicators] = attributes + np.arange(len(indicators))
        return np.append(places, attributes + len(indicators))

    @cached_property
    def _scales(self) -> Floats:
        """What each column is multiplied by, after centring."""
        return 1 / np.where(self.deviations > 0, self.deviations, np.inf)

    @cached_property
    def _attribute_scales(self) -> Floats:
        """The same by attribute. A nominal attribute's own cells are not used."""
        scales = np.zeros(len(self.data.header))
        scales[self.columns.output.source] = self._scales
        return np.where(self.data.header.mask("nominal"), 0, scales)

    @cached_property
    def _label_tables(self) -> dict[int, Floats]:
        """By nominal attribute: (labels + 1) × its standardised indicators. The last row is for a gap."""
        by_attribute: dict[int, list[Floats]] = {}
        for column, is_marked in self.columns.values.items():
            standardised = np.append((is_marked - self.means[column]) * self._scales[column], 0)
            by_attribute.setdefault(self.columns.output.source.item(column), []).append(standardised)
        return {attribute: np.column_stack(columns) for attribute, columns in by_attribute.items()}

    def _fill_indicators(self, block: Store, out: Floats) -> None:
        """Write a block's standardised indicators, and the ones after them, into ``out``."""
        start, tables = 0, self._label_tables
        for table, cells in zip(tables.values(), block.columns(list(tables)), strict=True):
            out[:, start : start + table.shape[1]] = table.take(codes_of(cells), axis=0)
            start += table.shape[1]
        out[:, -1] = 1

    def _dense_products(self, block: Store, roots: Floats | None) -> Floats:
        rows, attributes = block.shape
        cells, indicators = block.dense(), len(self.columns.values)
        # Keeping the memory order of the data makes the subtraction a straight copy.
        order = "F" if cells.strides[0] < cells.strides[1] and not indicators else "C"
        z = np.empty((rows, attributes + indicators + 1), order=order)  # type: ignore[call-overload]
        numbers = z[:, :attributes]
        np.subtract(cells, self.summary.mean, out=numbers)
        numbers *= self._attribute_scales
        if (self.summary.known_rows < self.summary.rows).any():
            np.copyto(numbers, 0, where=np.isnan(numbers))
        self._fill_indicators(block, z[:, attributes:])
        if roots is not None:
            z *= roots[:, None]
        products: Floats = z.T @ z
        return products

    def _sparse_products(self, block: Store, roots: Floats | None) -> Floats:
        """Multiply the stored cells' distances from the unstored value, and then allow for that offset."""
        assert isinstance(block, Sparse)
        stored, at = block.stored, block.stored.indices
        means, scales = self.summary.mean, self._attribute_scales
        # A column that every row stores can be centred at once, which loses no digits if it is far from 0.
        origins = np.where(block.full_columns(), means, block.background)
        distances = (np.where(np.isnan(stored.data), means[at], stored.data) - origins[at]) * scales[at]
        indicators = np.empty((block.shape[0], len(self.columns.values) + 1))
        self._fill_indicators(block, indicators)
        z = join_columns(
            [Sparse(make_csr(distances, at, stored.indptr, len(means))), Dense(indicators)]
        ).csr()
        if roots is not None:
            z.data *= np.repeat(roots, np.diff(z.indptr))

        products: Floats = (z.T @ z).toarray()
        offsets = np.append((origins - means) * scales, np.zeros(indicators.shape[1]))
        products += np.outer(offsets, products[-1])
        products += np.outer(products[:, -1], offsets)
        return products


def _check_size_and_values(summary: Summary) -> None:
    header = summary.header
    width = int(np.maximum(header.label_counts[header.inputs()] - 1, 1).sum())
    if width > MAX_COLUMNS:
        raise CapabilityError(
            f"LinearRegression takes at most {MAX_COLUMNS:,} columns, and this data makes {width:,}. "
            "Remove attributes, or keep fewer words or labels."
        )
    if not summary.weight > 0:
        raise CapabilityError("LinearRegression needs a training row whose weight is above 0.")
    infinite = np.flatnonzero(~(np.isfinite(summary.mean) & np.isfinite(summary.deviation)))
    if len(infinite):
        raise CapabilityError(
            f"LinearRegression cannot take {header.names[infinite[0]]!r}: it has an infinite value. "
            "Replace that value, or make it missing."
        )
