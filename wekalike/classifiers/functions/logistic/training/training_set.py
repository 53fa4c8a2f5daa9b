"""From labelled rows to the arrays that a solver sees, and from its weights back to a model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wekalike.classifiers.functions.logistic.model.input_layout import InputLayout
from wekalike.classifiers.functions.logistic.model.linear_model import LinearModel
from wekalike.classifiers.functions.logistic.training.cases import Cases
from wekalike.classifiers.functions.logistic.training.chain import FilterChain
from wekalike.classifiers.functions.logistic.training.rows import BlockMaker, TrainingRows
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.statistics.summary import Summary
from wekalike.filters.column_filter import learn_chain
from wekalike.filters.column_map import ColumnMap
from wekalike.optim.problem import Problem, Redundancy
from wekalike.optim.rows import Block
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.errors import CapabilityError
from wekalike.runtime.parallel.threads import map_threads


@dataclass
class TrainingSet:
    """The filtered training rows as a solver's ``problem``, and how that relates to the attributes."""

    cases: Cases
    rows: TrainingRows
    chain: FilterChain  # trained
    summary: Summary  # of the rows as they reach the fused filters
    columns: ColumnMap  # the fused filters: from the attributes to the model's input columns
    means: Floats  # of the input columns
    deviations: Floats
    used: Bools  # False for a column that sets apart a label with no rows
    labels: Ints  # the declared label of each of the problem's classes
    layout: InputLayout
    problem: Problem
    averages_empty_labels: bool  # whether a label with no rows gets its attribute's average effect

    @classmethod
    def of(
        cls,
        cases: Cases,
        rows: TrainingRows,
        chain: FilterChain,
        class_weights: Callable[[Floats], Floats],
        batch_fraction: float,
        follows_weka: bool,
    ) -> TrainingSet:
        """Train the fused filters of ``chain`` in one pass over ``rows``, and cut the rows into blocks.

        ``rows`` are the ``cases`` as the separate filters left them.
        ``class_weights`` turns each label's total weight into the factor on its rows. An update will read
        ``batch_fraction`` of each block. ``follows_weka`` is as in `LogisticLearner`.
        """
        summary, example = rows.summarize()
        header = summary.header
        class_weight = summary.label_weight[summary.labels_of(header.class_index)]
        factors = class_weights(class_weight)
        labels, pinned = _classes(header, class_weight * factors, against_last=follows_weka)

        columns, filtered = learn_chain(chain.fused, summary)
        inputs = columns.header.inputs()
        columns, means, deviations = columns.select(inputs), filtered.mean[inputs], filtered.deviation[inputs]
        _require_moderate(columns, deviations)
        used = _used_columns(columns, summary)

        layout = InputLayout.choose(columns, summary.rows, example, _incomplete(summary))
        blocks = rows.blocks(_block_maker(layout, labels, factors, batch_fraction))
        units = np.append(np.where(deviations > 0, deviations, 1)[layout.order], 1)
        redundancy = _redundancy(columns, used, layout.order)
        problem = Problem(blocks, layout.scaling, len(labels), pinned, means[layout.order], units, redundancy)

        # Weka's numbers are kept for data that declares its attributes, as ARFF does.
        averages = not follows_weka or bool(header.guessed)
        return cls(
            cases, rows, chain, summary, columns, means, deviations, used, labels, layout, problem, averages
        )

    def is_filled_beyond(self, share: float) -> bool:
        """Tell whether more than ``share`` of the rows, by weight, had a value filled in."""
        summary = self.summary
        attributes = self.columns.sources_among(_incomplete(summary))
        gaps, limit = summary.weight - summary.known_weight[attributes], share * summary.weight
        if gaps.max(initial=0) > limit:
            return True
        # The rows are read again only if the answer depends on how the attributes' gaps overlap.
        return bool(gaps.sum() > limit and self.rows.weight_with_gaps(attributes) > limit)

    def model(self, theta: Floats, separating_direction: Floats | None = None) -> LinearModel:
        """Return the model that a solver's weights stand for. Both arguments have the problem's shape."""
        by_label = self._by_label(theta)
        intercepts = np.full(len(by_label), -np.inf)
        intercepts[self.labels] = by_label[self.labels, -1]
        return LinearModel(
            header=self.summary.header,
            columns=self.columns,
            weights=by_label[:, :-1].copy(),
            intercepts=intercepts,
            reference=int(self.labels[-1]) if self.problem.pinned else -1,
            means=self.means,
            deviations=self.deviations,
            used=self.used,
            averages_empty_labels=self.averages_empty_labels,
            imputed=_incomplete(self.summary),
            separating_direction=None
            if separating_direction is None
            else self._by_label(separating_direction),
        )

    def weight_places(self) -> Ints:
        """Return where the solver's flattened weights hold each weight of the filters' column order."""
        shape = self.problem.shape
        return self.layout.restored(np.arange(shape[0] * shape[1]).reshape(shape)).ravel()  # type: ignore[arg-type, return-value]

    def _by_label(self, theta: Floats) -> Floats:
        """Spread a solver's weights over declared labels × (filtered columns + 1). The rest are 0."""
        by_label = np.zeros((self.summary.header.class_attribute.numValues(), theta.shape[1]))
        by_label[self.labels[: len(theta)]] = self.layout.restored(theta)
        return by_label


def _incomplete(summary: Summary) -> Ints:
    """Return the attributes that have missing values."""
    return np.flatnonzero(summary.known_rows < summary.rows)


def _require_moderate(columns: ColumnMap, deviations: Floats) -> None:
    """Refuse a column so wide that its squares, which the Hessian sums, would overflow."""
    too_wide = np.flatnonzero(deviations > 1e150)
    if len(too_wide):
        raise CapabilityError(
            f"{columns.header.names[too_wide[0]]!r} varies by more than 1e150, which is too much to fit "
            "unscaled. Let the learner standardise it, or change its unit."
        )


def _used_columns(columns: ColumnMap, summary: Summary) -> Bools:
    """Mark all columns but the indicators of labels with no rows, and two-label columns that lack a label."""
    header, has_rows = summary.header, summary.label_weight > 0
    labels_with_rows = np.diff(np.append(0, has_rows.cumsum())[header.label_starts])
    used: Bools = ((header.label_counts == 0) | (labels_with_rows > 1))[columns.source]
    indicators = columns.is_indicator
    used[indicators] = has_rows[(header.label_starts[columns.source] + columns.label)[indicators]]
    return used


def _classes(header: Header, weights: Floats, against_last: bool) -> tuple[Ints, bool]:
    """Return the labels that have weight, in the solver's order, and whether the last of them scores 0.

    That is the last declared label if ``against_last``, and otherwise the first of two.
    """
    present = np.flatnonzero(weights > 0)
    if not len(present):
        raise CapabilityError(
            f"no training row has both a known {header.class_attribute.name()!r} and a weight above 0"
        )
    if len(present) == 1 or against_last:
        return present, len(present) == 1 or present[-1] == len(weights) - 1
    return (present[::-1], True) if len(present) == 2 else (present, False)


def _block_maker(layout: InputLayout, labels: Ints, factors: Floats, batch_fraction: float) -> BlockMaker:
    """Return the function that turns rows into blocks. A cluster sends it to each partition."""
    class_of_label = np.zeros(len(factors), dtype=np.min_scalar_type(-2 * len(factors)))
    class_of_label[labels] = np.arange(len(labels))

    def make(data: Instances, class_cells: Floats, numbers: Ints) -> list[Block]:
        is_unweighted = bool((factors == 1).all() and (data.weights == 1).all())

        def block(rows: slice) -> Block:
            declared = class_cells[rows].astype(np.intp)
            weights = None if is_unweighted else data.weights[rows] * factors[declared]
            matrix = layout.matrix(data.store.block(rows))
            return Block(matrix, class_of_label.take(declared), weights, numbers[rows])

        return map_threads(block, layout.blocks(data.store, len(labels), batch_fraction))

    return make


def _redundancy(columns: ColumnMap, used: Bools, order: Ints) -> Redundancy | None:
    """Describe how each attribute's indicators add up to 1: Σ (scale·column + shift) = 1."""
    if not columns.is_indicator.any():
        return None
    counted = (columns.is_indicator & used)[order]
    starts = np.flatnonzero(np.diff(columns.source[order], prepend=-1))
    totals = 1 - np.add.reduceat(columns.shift[order] * counted, starts)
    return Redundancy(starts, columns.scale[order] * counted, totals)
