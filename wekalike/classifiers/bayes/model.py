"""A trained naive Bayes model, and how it turns rows into class probabilities."""

from __future__ import annotations

import functools
import operator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalike.base.filter import Filter
from wekalike.base.records import record, require, require_shape
from wekalike.classifiers.bayes.densities import KernelDensities, Normals
from wekalike.data.cells import codes_of
from wekalike.data.header import Header
from wekalike.data.storage import Dense, Sparse, Store, cell_rows
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import map_threads, row_blocks

# Weka's floor for a factor. It also keeps each row's largest product between this and its inverse.
_TINY, _HUGE = 1e-75, 1e75
_USUAL_POWERS_OF_TEN = 20  # An attribute's scale is extreme if its precision is further than this from 1.


@record("naive-bayes", version=1)
@dataclass(frozen=True)
class BayesModel:
    """P(class | row) ∝ prior(class) × Π factor(attribute, class) ^ (the attribute's weight).

    ``header`` has the attributes that are modelled: with a ``discretizer``, those of its output.
    ``counts`` is labels × classes, for the labels of all nominal attributes one after another. It includes
    Laplace's extra count of 1.
    """

    header: Header
    discretizer: Filter | None
    prior: Floats
    counts: Floats
    densities: Normals | KernelDensities

    def check(self, header: Header) -> None:
        """Require the arrays to fit the training ``header``, or what the discretizer makes of it."""
        if self.discretizer is not None:
            require(self.discretizer.isFirstBatchDone(), "the discretizer is untrained")
            header = self.discretizer.getOutputFormat().header
        require(self.header == header, "the modelled attributes are not those of the training data")
        classes = header.class_attribute.numValues()
        require_shape(self.prior, [classes], "prior")
        require_shape(self.counts, [header.label_starts.item(-1), classes], "counts")
        self.densities.check(header)

    @cached_property
    def density_of(self) -> Ints:
        """Each attribute's position among the densities, or -1 unless it is a numeric input."""
        numeric = self.header.inputs("numeric", "date")
        positions = np.full(len(self.header), -1)
        positions[numeric] = np.arange(len(numeric))
        return positions

    @cached_property
    def _label_factors(self) -> Floats:
        """P(label | class), shaped like ``counts``, and then a row of ones for the cells that are skipped."""
        owners = np.repeat(np.arange(len(self.header)), self.header.label_counts)
        totals = np.zeros((len(self.header), len(self.prior)))
        np.add.at(totals, owners, self.counts)
        return np.vstack([self.counts / totals[owners], np.ones(len(self.prior))])

    @cached_property
    def _label_starts(self) -> Floats:
        """Each attribute's first row in ``counts``. The class has NaN, so its cells count as missing."""
        starts = self.header.label_starts[:-1].astype(float)
        starts[self.header.class_index] = np.nan
        return starts

    @cached_property
    def _exponents(self) -> Floats | None:
        weights = self.header.weights()
        return None if (weights == 1).all() else weights

    @cached_property
    def _density_units(self) -> Floats | None:
        """What to multiply each attribute's densities by, or None if no scale is extreme.

        A density is per unit of its attribute, so at an extreme scale it would overflow or lie below `_TINY`
        in every class. Taking it per step of the precision changes all classes alike.
        """
        precision = self.densities.precision
        is_extreme = abs(np.log10(precision)) > _USUAL_POWERS_OF_TEN
        return np.where(is_extreme, precision, 1) if is_extreme.any() else None

    def distributions(self, store: Store) -> Floats:
        """Return rows × classes probabilities for cells that have the modelled attributes."""
        blocks = row_blocks(store.shape[0], store.cells_per_row * len(self.prior))
        if isinstance(store, Dense):
            return np.concatenate(map_threads(lambda rows: self.of_dense(store.matrix[rows]), blocks))
        unstored = np.log(self._factors(np.arange(store.shape[1]), store.background[:, None])[..., 0])
        return np.concatenate(map_threads(lambda rows: self._of_sparse(store.block(rows), unstored), blocks))

    def of_dense(self, cells: Floats) -> Floats:
        """Return rows × classes probabilities for rows × attributes cells.

        Products and sums are taken in Weka's order, which decides the ties among probabilities next to 1.
        """
        inputs = self.header.inputs()
        products = _products(self.prior, self._factors(inputs, cells.T[inputs]))
        totals: Floats = functools.reduce(operator.add, products)
        return (products / totals).T

    def prior_log_odds(self) -> Floats:
        """Return each class's log prior, less the mean of the other classes'."""
        return _leads(np.log(self.prior), axis=0)

    def log_odds(self, cells: Floats, labels: Ints) -> Floats:
        """Return rows × inputs: the log factor of each row's label, less the mean of the other classes'."""
        inputs = self.header.inputs()
        leads = _leads(np.log(self._factors(inputs, cells.T[inputs])), axis=1)
        return leads[:, labels, np.arange(len(cells))].T

    def _of_sparse(self, store: Sparse, unstored: Floats) -> Floats:
        """Start from the log factors of the ``unstored`` cells, so that only stored cells cost anything."""
        columns, rows = store.stored.indices, cell_rows(store.stored)
        changes = np.log(self._factors(columns, store.stored.data[:, None])[..., 0]) - unstored[columns]
        scores = np.column_stack([np.bincount(rows, change, store.shape[0]) for change in changes.T])
        scores = scores + np.log(self.prior) + unstored.sum(axis=0)
        products: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
        products /= products.sum(axis=1, keepdims=True)
        return products

    def _factors(self, columns: Ints, cells: Floats) -> Floats:
        """Return columns × classes × rows factors for columns × rows cells. A column may come twice.

        A missing cell, or a label that training never saw, has the factor 1 for every class.
        """
        is_numeric = self.density_of[columns] >= 0
        if is_numeric.all():
            factors = self._of_numbers(columns, cells)
        else:
            factors = np.empty((len(columns), len(self.prior), cells.shape[1]))
            factors[~is_numeric] = self._of_labels(columns[~is_numeric], cells[~is_numeric])
            if is_numeric.any():
                factors[is_numeric] = self._of_numbers(columns[is_numeric], cells[is_numeric])
        if self._exponents is not None:
            factors **= self._exponents[columns, None, None]
        np.copyto(factors, _TINY, where=~(factors >= _TINY))  # NaN too; quicker than np.fmax
        return factors

    def _of_labels(self, columns: Ints, cells: Floats) -> Floats:
        labels = codes_of(cells + self._label_starts[columns, None], missing=len(self.counts))
        return self._label_factors.take(labels, axis=0).transpose(0, 2, 1)

    def _of_numbers(self, columns: Ints, values: Floats) -> Floats:
        attributes, missing = self.density_of[columns], np.isnan(values)
        with np.errstate(over="ignore"):  # A value so far out has the density 0.
            factors = self.densities.factors(attributes, values)
        if self._density_units is not None:
            factors *= self._density_units[attributes, None, None]
        return np.where(missing[:, None], 1, factors) if missing.any() else factors


def _leads(logs: Floats, axis: int) -> Floats:
    """Return how far each class, along ``axis``, lies above the mean of the others."""
    classes = logs.shape[axis]
    leads: Floats = (logs - logs.mean(axis=axis, keepdims=True)) * (classes / max(classes - 1, 1))
    return leads


def _products(prior: Floats, factors: Floats) -> Floats:
    """Return classes × rows products of the prior and attributes × classes × rows factors.

    A row's products are scaled together whenever the largest leaves the range from `_TINY` to `_HUGE`.
    """
    products = prior[:, None].repeat(factors.shape[2], axis=1)
    # Rows that come one at a time would spend most of their time in the loop, which they seldom need.
    if factors.size and products.size < 1000:
        with np.errstate(over="ignore"):
            running = np.concatenate([products[None], factors]).cumprod(axis=0)
        largest = running.max(axis=1)
        if largest.min() >= _TINY and largest.max() <= _HUGE:
            return np.asarray(running[-1])
    may_overflow = np.log(factors.max(axis=(1, 2), initial=1)).sum() > np.log(_HUGE) - 1
    for factor in factors:
        products *= factor
        largest = products.max(axis=0)
        if largest.min(initial=1) < _TINY:
            products[:, np.flatnonzero(largest < _TINY)] *= _HUGE
        if may_overflow and largest.max(initial=1) > _HUGE:
            products[:, largest > _HUGE] *= 2.0**-250  # A power of two changes no digit.
    return products
