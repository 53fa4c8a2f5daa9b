"""A trained linear regression, and the predictions that it gives."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalike.base.records import record, require, require_indices, require_shape
from wekalike.classifiers.functions.effects import InputEffect
from wekalike.data.cells import codes_of
from wekalike.data.header import Header
from wekalike.data.storage import Dense, Sparse, Store, cell_rows
from wekalike.filters.attribute.ranked_binary import RankedIndicators
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import DataError
from wekalike.runtime.parallel.threads import map_threads, row_blocks


@record("regression-analysis", version=1)
@dataclass(frozen=True)
class LeastSquaresAnalysis:
    """The classical statistics of a least-squares fit. The intercept's standard error comes last."""

    standard_errors: Floats
    degrees_of_freedom: int
    r_squared: float
    adjusted_r_squared: float
    f_statistic: float


@record("linear-regression", version=1)
@dataclass(frozen=True)
class RegressionModel:
    """The prediction is the class's mean plus Σ coefficient·(x − mean) over the ``kept`` columns.

    A missing value, or a label that training never saw, adds nothing.
    """

    header: Header  # of the rows that the model reads
    columns: RankedIndicators  # from those attributes to all the columns, of which the class is one
    means: Floats  # by column
    deviations: Floats  # by column; 0 for a constant one
    kept: Ints  # the columns in the model, rising
    coefficients: Floats  # by kept column, in the data's own units
    collinear: Ints  # the columns that were dropped as collinear
    analysis: LeastSquaresAnalysis | None

    def check(self, header: Header) -> None:
        """Require every array to fit the columns that are made from ``header``."""
        require(self.header == header, "the modelled attributes are not those of the training data")
        self.columns.check(header)
        require_indices(self.target, len(self.names), "the class column")
        require_shape(self.means, [len(self.names)], "means")
        require_shape(self.deviations, [len(self.names)], "deviations")
        for name in ("kept", "collinear"):
            require_shape(getattr(self, name), [None], name)
            require_indices(getattr(self, name), len(self.names), name)
        require_shape(self.coefficients, self.kept.shape, "coefficients")
        if self.analysis is not None:
            require_shape(self.analysis.standard_errors, [len(self.kept) + 1], "standard_errors")

    @property
    def names(self) -> list[str]:
        """The names of all the columns."""
        return self.columns.output.header.names

    @property
    def target(self) -> int:
        """The column of the class."""
        return self.columns.output.header.class_index

    @property
    def baseline(self) -> float:
        """The prediction for the average training row."""
        return float(self.means[self.target])

    @property
    def intercept(self) -> float:
        """The prediction where every column is 0."""
        return self.baseline - float(self.coefficients @ self.means[self.kept])

    def dropped(self) -> dict[str, str]:
        """Return the reason why each input column that the model lacks was dropped, by name."""
        reasons = np.where(self.deviations > 0, "not selected", "constant")
        reasons[self.collinear] = "collinear"
        lacking = np.setdiff1d(np.arange(len(self.names)), [*self.kept, self.target])
        return {self.names[column]: str(reasons[column]) for column in lacking}

    @cached_property
    def _numbers(self) -> tuple[Ints, Floats, Floats]:
        """The numeric attributes in the model, their means and their coefficients."""
        is_number = np.isin(self.kept, list(self.columns.values), invert=True)
        columns = self.kept[is_number]
        return self.columns.output.source[columns], self.means[columns], self.coefficients[is_number]

    @cached_property
    def _label_shares(self) -> dict[int, Floats]:
        """By nominal attribute in the model: what each label adds to the baseline, and last 0 for a gap."""
        shares: dict[int, Floats] = {}
        for column, coefficient in zip(self.kept.tolist(), self.coefficients, strict=True):
            if column in self.columns.values:
                attribute = self.columns.output.source.item(column)
                share = np.append(coefficient * (self.columns.values[column] - self.means[column]), 0)
                shares[attribute] = shares.get(attribute, 0) + share
        return shares

    def shares(self, cells: Floats) -> Floats:
        """Return what each of rows × attributes ``cells`` adds to the baseline."""
        shares = np.zeros(cells.shape)
        attributes, means, coefficients = self._numbers
        shares[:, attributes] = _distances(cells[:, attributes], means) * coefficients
        for attribute, by_label in self._label_shares.items():
            shares[:, attribute] = by_label[codes_of(cells[:, attribute])]
        return shares

    def predictions(self, store: Store) -> Floats:
        """Return the prediction for each row of ``store``."""
        blocks = row_blocks(store.shape[0], 4 * store.cells_per_row)
        predictions = np.concatenate(map_threads(lambda rows: self._of_block(store.block(rows)), blocks))
        if not np.isfinite(predictions).all():
            row = store.row(int(np.isfinite(predictions).argmin()))
            worst = max(self._numbers[0].tolist(), key=lambda attribute: np.nan_to_num(abs(row[attribute])))
            raise DataError(
                f"cannot score a row in which {self.header.names[worst]!r} is {row[worst]:g}. "
                "Replace that value, or make it missing."
            )
        return predictions

    def _of_block(self, block: Store) -> Floats:
        attributes, means, coefficients = self._numbers
        numbers = block.take_columns(attributes)
        with np.errstate(invalid="ignore", over="ignore"):
            if isinstance(numbers, Dense):
                sums = _distances(numbers.matrix, means) @ coefficients
            else:
                sums = _sparse_sums(numbers, means, coefficients)
        labels = block.columns(list(self._label_shares))
        for by_label, cells in zip(self._label_shares.values(), labels, strict=True):
            sums += by_label[codes_of(cells)]
        return sums + self.baseline

    def effects(self) -> tuple[list[InputEffect], float]:
        """Return each attribute's effect, in the attributes' order, and the constant that goes with them."""
        attributes, means, coefficients = self._numbers
        effects = {
            at: InputEffect(self.header.attribute(at), mean, np.array([[coefficient]]), None)
            for at, mean, coefficient in zip(attributes.tolist(), means.tolist(), coefficients, strict=True)
        }
        for at, by_label in self._label_shares.items():
            effects[at] = InputEffect(self.header.attribute(at), np.nan, by_label[None, :-1], np.zeros(1))
        return [effects[at] for at in sorted(effects)], self.baseline - float(coefficients @ means)


def _distances(values: Floats, means: Floats) -> Floats:
    """Return how far values lie from their means. A missing one lies at 0."""
    distances: Floats = values - means
    np.copyto(distances, 0, where=np.isnan(distances))
    return distances


def _sparse_sums(numbers: Sparse, means: Floats, coefficients: Floats) -> Floats:
    """Start from the sum for a row that stores nothing, so that only stored cells cost anything."""
    unstored, at = _distances(numbers.background, means), numbers.stored.indices
    changes = (_distances(numbers.stored.data, means[at]) - unstored[at]) * coefficients[at]
    sums = np.full(numbers.shape[0], unstored @ coefficients, dtype=np.float64)
    sums += np.bincount(cell_rows(numbers.stored), changes, len(sums))
    return sums
