"""The weights that all the logistic learners fit, and the scores and probabilities that they give."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalike.base.records import record, require, require_indices, require_shape
from wekalike.classifiers.functions.logistic.model.input_layout import InputLayout
from wekalike.data.cells import is_unseen
from wekalike.data.header import Header
from wekalike.data.storage import Store
from wekalike.filters.column_map import ColumnMap
from wekalike.filters.mapping import unseen_cells
from wekalike.optim.losses import softmax
from wekalike.optim.matrix import Scaling
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.errors import DataError, OptionError, suggestion
from wekalike.runtime.parallel.threads import map_threads


@record("linear-model", version=1)
@dataclass(frozen=True)
class LinearModel:
    """A score per declared class label, weights·x + intercept. Probabilities are the scores' softmax.

    x holds a row's filtered columns. A gap is filled as the filters fill it. A label that training never
    saw takes the training means of its attribute's columns, and so adds that attribute's average effect.
    """

    header: Header  # of the rows that the model reads
    columns: ColumnMap  # from those attributes to x
    weights: Floats  # labels × columns
    intercepts: Floats  # −∞ for a label with no training rows
    reference: int  # the label whose score is always 0, or -1 if there is none
    means: Floats  # of the filtered training columns
    deviations: Floats
    used: Bools  # False for a column that sets apart a label with no training rows
    averages_empty_labels: bool  # whether such a label scores as an unseen one, and not by its own weight
    imputed: Ints  # the attributes that had missing values in training
    # Labels × (columns + 1): the way in which the weights and intercepts would grow for ever without a
    # penalty. None unless the classes were found to be separated.
    separating_direction: Floats | None

    def check(self, header: Header) -> None:
        """Require every array to fit the columns, and the attributes and labels of ``header``."""
        labels, width = len(self.labels), len(self.columns.source)
        self.columns.check(header)
        require_shape(self.weights, (labels, width), "weights")
        require_shape(self.intercepts, (labels,), "intercepts")
        for name in ("means", "deviations", "used"):
            require_shape(getattr(self, name), (width,), name)
        require_indices(self.reference, labels, "reference", start=-1)
        require_indices(self.imputed, len(header), "imputed")
        require(len(self.present), "no label has a score")
        if self.separating_direction is not None:
            require_shape(self.separating_direction, (labels, width + 1), "separating_direction")

    @property
    def labels(self) -> tuple[str, ...]:
        """The declared class labels."""
        return self.header.class_attribute.labels

    @cached_property
    def present(self) -> Ints:
        """The labels that had training rows."""
        return np.flatnonzero(self.intercepts > -np.inf)

    @property
    def scored_labels(self) -> list[int]:
        """The labels that have weights of their own."""
        return [label for label in self.present.tolist() if label != self.reference]

    @cached_property
    def theta(self) -> Floats:
        """Labels × (columns + 1): the weights that rows are scored with, and last the intercepts.

        They are the fitted ones, except that a declared label with no training rows gets its attribute's
        average effect. It then scores as it would if the training data had never declared it.
        """
        theta = np.column_stack([self.weights, self.intercepts])
        if not self.averages_empty_labels or self.used.all():
            return theta
        columns, weights = self.columns, theta[:, :-1]
        shares = self.means * columns.scale + columns.shift  # of the rows that have each indicator's label
        averages = sum_by_attribute(weights / columns.scale * shares, columns.source, len(self.header))
        empty = ~self.used & columns.is_indicator
        weights[:, empty] = averages[:, columns.source[empty]] * columns.scale[empty]
        # The one column of a two-label attribute was constant, so its effect belongs to the intercept.
        constant = ~self.used & ~columns.is_indicator
        theta[:, -1] += weights[:, constant] @ self.means[constant]
        weights[:, constant] = 0
        return theta

    @cached_property
    def raw(self) -> Floats:
        """Labels × (columns + 1): the fitted weights and intercepts, in the data's own units."""
        return Scaling(self.columns.shift, self.columns.scale).fold(
            np.column_stack([self.weights, self.intercepts])
        )

    @cached_property
    def _nominal(self) -> Ints:
        """The nominal attributes that the model reads."""
        return self.columns.sources_among(np.flatnonzero(self.header.label_counts))

    @cached_property
    def _unseen_minus_gap(self) -> Floats:
        """Labels × attributes: how much more an unseen label scores than a gap."""
        filled = self.columns.cells(np.full(len(self.header), np.nan))
        differences = self.theta[:, :-1] * (self.means - filled)
        return sum_by_attribute(differences, self.columns.source, len(self.header))

    def inputs(self, cells: Floats) -> Floats:
        """Return x for one dense row of cells, or for rows × attributes."""
        return self._mapped(cells, self.columns, self.means)

    def inputs_from(self, attributes: Ints, cells: Floats) -> tuple[Ints, Floats]:
        """Return which columns of x come from some ``attributes``, and their values.

        The attributes are in rising order, and ``cells`` is rows × those attributes.
        """
        positions = np.flatnonzero(np.isin(self.columns.source, attributes))
        columns = self.columns.select(positions).reading_only(attributes)
        return positions, self._mapped(cells, columns, self.means[positions])

    def _mapped(self, cells: Floats, columns: ColumnMap, means: Floats) -> Floats:
        inputs = columns.cells(cells)
        if len(self._nominal) and np.count_nonzero(unseen := is_unseen(cells)):
            return np.where(unseen[..., columns.source], means, inputs)
        return inputs

    def scores(self, store: Store) -> Floats:
        """Return labels × rows scores for the rows in ``store``."""
        layout = InputLayout.choose(self.columns, store.shape[0], store)
        theta = layout.scaling.fold(layout.arranged(self.theta))

        def block_scores(rows: slice) -> Floats:
            block = store.block(rows)
            with np.errstate(invalid="ignore", over="ignore"):
                sums = layout.matrix(block).times(theta[:, :-1])
            # Unseen labels were scored as gaps, which keeps indicators sparse. Add the difference.
            unseen_rows, attributes = unseen_cells(block, self._nominal)
            if len(unseen_rows):
                np.add.at(sums.T, unseen_rows, self._unseen_minus_gap.T[attributes])
            return sums

        sums = np.concatenate(map_threads(block_scores, layout.blocks(store, len(theta))), axis=1)
        if not np.isfinite(sums).all():
            raise self._not_finite(store.row(int(np.isfinite(sums).all(axis=0).argmin())))
        return sums + theta[:, -1:]

    def probabilities(self, store: Store) -> Floats:
        """Return rows × labels probabilities for the rows in ``store``."""
        return softmax(self.scores(store)).T

    def row_probabilities(self, row: Floats) -> Floats:
        """Return the probabilities for one dense ``row`` of cells."""
        inputs = self.inputs(row)
        if np.count_nonzero(np.isinf(inputs)):
            raise self._not_finite(row)
        return softmax(self.theta[:, :-1].dot(inputs) + self.theta[:, -1])

    def _not_finite(self, row: Floats) -> DataError:
        worst = self.columns.source[np.nan_to_num(abs(row[self.columns.source])).argmax()]
        return DataError(
            f"cannot score a row in which {self.header.names[worst]!r} is {row[worst]:g}. "
            "Replace that value, or make it missing."
        )


def sum_by_attribute(values: Floats, source: Ints, attributes: int) -> Floats:
    """Turn n × columns ``values`` into n × ``attributes``, by adding the columns of each ``source``."""
    sums = np.zeros((attributes, len(values)))
    np.add.at(sums, source, values.T)
    return sums.T


def option_label_position(header: Header, label: str) -> int:
    """Return the position of the class ``label`` that an option names, or raise an `OptionError`."""
    target = header.class_attribute
    if target.indexOfValue(label) < 0:
        raise OptionError(
            f"{label!r} is not a label of {target.name()!r}.{suggestion(str(label), target.labels)}"
        )
    return target.indexOfValue(label)
