"""From training data, here or in partitions, to the problem that a solver sees."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

import numpy as np

from wekalike.classifiers.functions.logistic.layout import Layout
from wekalike.classifiers.functions.logistic.linear_model import LinearModel
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.storage import Store
from wekalike.data.summary import Summary, summarize
from wekalike.filters.column_filter import ColumnFilter, learn_chain
from wekalike.filters.column_map import ColumnMap
from wekalike.optim.problem import Problem, Redundancy
from wekalike.optim.rows import Block, LocalRows, Rows
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.errors import CapabilityError
from wekalike.runtime.threads import map_threads

# Makes the blocks of some labelled rows, given their classes and their places in the whole training set.
BlockMaker: TypeAlias = Callable[[Instances, Floats, Ints], list[Block]]
# Which class scores 0: the last declared label, or the first of two. Otherwise all classes are alike.
Reference: TypeAlias = Literal["last", "first-of-two"]


class TrainingRows(Protocol):
    """The labelled rows of a training set, wherever they are."""

    def summarize(self) -> tuple[Summary, Store]:
        """Return their summary, and a store of their kind, which need hold no rows."""

    def blocks(self, make: BlockMaker) -> Rows:
        """Turn them into blocks, and keep those."""


class LocalTrainingRows:
    """The labelled rows of a data set in this process. ``numbers`` places a partition's rows in the whole."""

    def __init__(self, data: Instances, numbers: Ints | None = None):
        classes = data.class_values()
        self._numbers = np.arange(len(data)) if numbers is None else numbers
        if np.isnan(classes).any():
            known = ~np.isnan(classes)
            data, classes, self._numbers = data.take(known), classes[known], self._numbers[known]
        self._data, self._classes = data, classes

    def summarize(self) -> tuple[Summary, Store]:
        """Summarise them."""
        return summarize(self._data), self._data.store

    def blocks(self, make: BlockMaker) -> LocalRows:
        """Make their blocks."""
        return LocalRows(make(self._data, self._classes, self._numbers))


@dataclass
class Design:
    """A training set as a solver sees it, and how that relates to its attributes."""

    header: Header
    columns: ColumnMap  # from the attributes to the model's inputs
    means: Floats  # of the inputs
    deviations: Floats
    used: Bools  # False for the indicator of a label with no rows
    incomplete: Ints  # the attributes with missing values
    labels: Ints  # the declared label of each of the problem's classes
    layout: Layout
    problem: Problem

    @classmethod
    def of(
        cls,
        rows: TrainingRows,
        filters: Sequence[ColumnFilter],
        reference: Reference,
        class_weights: Callable[[Floats], Floats],
        batch_fraction: float,
    ) -> Design:
        """Train the filters, in one pass, and lay the rows out for updates that read a fraction of them."""
        summary, example = rows.summarize()
        header = summary.header
        class_weight = summary.label_weight[summary.labels_of(header.class_index)]
        factors = class_weights(class_weight)
        labels, pinned = _classes(header, class_weight * factors, reference)
        columns, filtered = learn_chain(filters, summary)
        inputs = columns.header.inputs()
        columns = columns.select(inputs)
        incomplete = np.flatnonzero(summary.known_rows < summary.rows)
        layout = Layout.choose(columns, summary.rows, example, incomplete)
        used = ~columns.is_indicator
        used[~used] = summary.label_weight[(header.label_starts[columns.source] + columns.label)[~used]] > 0
        codes = np.zeros(len(factors), dtype=np.min_scalar_type(-2 * len(factors)))
        codes[labels] = np.arange(len(labels))
        blocks = rows.blocks(_block_maker(layout, codes, factors, len(labels), batch_fraction))
        deviations = np.sqrt(filtered.squares[inputs] / summary.weight)
        units = np.append(np.where(deviations > 0, deviations, 1)[layout.order], 1)
        redundancy = _redundancy(columns, used, layout.order)
        means = filtered.mean[inputs]
        problem = Problem(blocks, layout.scaling, len(labels), pinned, means[layout.order], units, redundancy)
        return cls(header, columns, means, deviations, used, incomplete, labels, layout, problem)

    def model(self, theta: Floats) -> LinearModel:
        """Return the model that a solver's weights stand for."""
        by_label = np.zeros((self.header.class_attribute.numValues(), theta.shape[1]))
        by_label[:, -1] = -np.inf
        by_label[self.labels] = 0
        by_label[self.labels[: len(theta)]] = self.layout.restored(theta)
        weights, intercepts = by_label[:, :-1].copy(), by_label[:, -1].copy()
        reference = int(self.labels[-1]) if self.problem.pinned else -1
        return LinearModel(
            self.header, self.columns, weights, intercepts, reference, self.means, self.used, self.incomplete
        )


def _classes(header: Header, weights: Floats, reference: Reference) -> tuple[Ints, bool]:
    """Return the labels that have weight, in the solver's order, and whether the last scores 0."""
    present = np.flatnonzero(weights > 0)
    if not len(present):
        raise CapabilityError(
            f"no training row has both a known {header.class_attribute.name()!r} and a weight above 0"
        )
    if len(present) == 1 or reference == "last":
        return present, len(present) == 1 or present[-1] == len(weights) - 1
    return (present[::-1], True) if len(present) == 2 else (present, False)


def _block_maker(layout: Layout, codes: Ints, factors: Floats, classes: int, fraction: float) -> BlockMaker:
    def make(data: Instances, classes_of_rows: Floats, numbers: Ints) -> list[Block]:
        is_plain = bool((factors == 1).all() and (data.weights == 1).all())

        def block(rows: slice) -> Block:
            labels = classes_of_rows[rows].astype(np.intp)
            weights = None if is_plain else data.weights[rows] * factors[labels]
            return Block(layout.matrix(data.store.block(rows)), codes.take(labels), weights, numbers[rows])

        return map_threads(block, layout.blocks(data.store, classes, fraction))

    return make


def _redundancy(columns: ColumnMap, used: Bools, order: Ints) -> Redundancy | None:
    """Describe how each attribute's indicators add up to 1."""
    if not columns.is_indicator.any():
        return None
    counted = (columns.is_indicator & used)[order]
    starts = np.flatnonzero(np.diff(columns.source[order], prepend=-1))
    totals = 1 - np.add.reduceat(columns.shift[order] * counted, starts)
    return Redundancy(starts, columns.scale[order] * counted, totals)
