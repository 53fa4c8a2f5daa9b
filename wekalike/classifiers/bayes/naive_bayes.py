"""Naive Bayes, with Weka's estimators."""

from __future__ import annotations

import functools
import itertools
import operator
from typing import TYPE_CHECKING

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.options import Option
from wekalike.classifiers.bayes.densities import Kernels, Normals
from wekalike.data.instance import Instance
from wekalike.data.instances import Instances
from wekalike.data.priors import class_prior
from wekalike.data.rowwise import by_column, rows_abreast
from wekalike.data.storage import Dense, Sparse, cell_rows
from wekalike.data.summary import Summary, summarize
from wekalike.data.tallies import map_sorted
from wekalike.java.numbers import java_double, trimmed
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError, OptionError
from wekalike.runtime.threads import BLOCK_CELLS, map_threads, row_blocks

if TYPE_CHECKING:
    from wekalike.base.filter import Filter

_LEAST_FACTOR = 1e-75


class NaiveBayes(Classifier):
    """Multiplies the class prior by one factor per attribute, as if attributes were independent.

    A label's factor is (its weight in the class + 1) / (the class's known weight + labels). A number is
    rounded to the attribute's precision, the mean gap between its training values, and its factor is the
    normal probability of that step divided by the precision. Missing values are skipped.
    """

    capabilities = Capabilities(attributes=("numeric", "nominal", "date"), minimum_rows=0)
    order_matters = False

    kernel = Option(False, "-K", "Model each number with a kernel density, not one normal curve.")
    discretize = Option(False, "-D", "Cut numbers into intervals with SupervisedDiscretize.")

    def buildClassifier(self, data: Instances) -> None:
        """Count the labels and measure the numbers of each class."""
        if self.kernel and self.discretize:
            raise OptionError("NaiveBayes takes kernel (-K) or discretize (-D), but not both")
        data = data.labelled()
        self.discretizer: Filter | None = None
        if self.discretize:
            from wekalike.filters.attribute.discretize import SupervisedDiscretize

            self.discretizer = SupervisedDiscretize()
            self.discretizer.setInputFormat(data)
            data = self.discretizer.process(data)
        header = self.modelled = data.header
        self.prior = class_prior(data.class_values(), data.weights, data.numClasses())
        powers = header.weights()
        self.powers = None if (powers == 1).all() else powers
        numeric = header.inputs("numeric", "date")
        self.curves = np.full(len(header), -1)  # each attribute's place among the densities
        self.curves[numeric] = np.arange(len(numeric))
        precision = np.ones(len(header))
        with np.errstate(invalid="ignore", over="ignore"):
            precision[numeric] = map_sorted(_precision, data.store, numeric)
            summaries = _class_summaries(data, precision)
        self.counts = np.array([summary.label_weight for summary in summaries]).T + 1
        normals = Normals.of(summaries, numeric, precision[numeric])
        wild = numeric[~np.isfinite(normals.deviation + normals.mean).all(axis=1)]
        if len(wild):
            raise CapabilityError(
                f"NaiveBayes cannot take {header.names[wild[0]]!r}: it has an infinite value, or one above "
                "about 1e150. Replace that value, or make it missing."
            )
        self.densities = Kernels.of(data, numeric, normals) if self.kernel else normals
        # A row per label, from each attribute's start, and a last row of ones for the class and the missing.
        owners = np.repeat(np.arange(len(header)), header.label_counts)
        totals = np.zeros((len(header), len(self.prior)))
        np.add.at(totals, owners, self.counts)
        self.chances = np.vstack([self.counts / totals[owners], np.ones(len(self.prior))])
        self.starts = np.where(np.arange(len(header)) == header.class_index, np.nan, header.label_starts[:-1])

    def distributionForInstance(self, instance: Instance) -> Floats:
        """Multiply one row's factors."""
        if self.discretizer is not None or instance.dataset().is_sparse:
            return self._from_rows(instance.as_instances())[0]  # type: ignore[no-any-return]
        return self._from_dense(instance.toDoubleArray()[None])[0]  # type: ignore[no-any-return]

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Multiply the factors, a block of rows at a time."""
        return self._from_rows(data)

    def _from_rows(self, data: Instances) -> Floats:
        store = (data if self.discretizer is None else self.discretizer.process(data)).store
        blocks = row_blocks(len(data), store.cells_per_row * len(self.prior))
        if isinstance(store, Dense):
            return np.concatenate(map_threads(lambda rows: self._from_dense(store.matrix[rows]), blocks))
        usual = np.log(self._factors(np.arange(store.shape[1]), store.background[:, None])[..., 0])
        return np.concatenate(map_threads(lambda rows: self._from_sparse(store.block(rows), usual), blocks))

    def _factors(self, columns: Ints, cells: Floats) -> Floats:
        """Return columns × classes × rows factors for columns × rows cells. A column may come twice."""
        is_numeric = self.curves[columns] >= 0
        if np.count_nonzero(is_numeric) == len(columns):
            factors = self._of_numbers(columns, cells)
        else:
            factors = np.empty((len(columns), len(self.prior), cells.shape[1]))
            labels = np.fmin(cells[~is_numeric] + self.starts[columns[~is_numeric], None], len(self.counts))
            factors[~is_numeric] = self.chances.take(labels.astype(np.intp), axis=0).transpose(0, 2, 1)
            if is_numeric.any():
                factors[is_numeric] = self._of_numbers(columns[is_numeric], cells[is_numeric])
        if self.powers is not None:
            factors **= self.powers[columns, None, None]
        factors[~(factors >= _LEAST_FACTOR)] = _LEAST_FACTOR
        return factors

    def _of_numbers(self, columns: Ints, values: Floats) -> Floats:
        found, missing = self.densities.factors(self.curves[columns], values), np.isnan(values)
        return np.where(missing[:, None], 1, found) if np.count_nonzero(missing) else found

    def _from_dense(self, cells: Floats) -> Floats:
        """Multiply in attribute order and rescale when Weka does, which decides the ties next to 1."""
        inputs = self.modelled.inputs()
        products = _products(self.prior, self._factors(inputs, cells.T[inputs]))
        return (products / functools.reduce(operator.add, products)).T  # type: ignore[no-any-return]

    def _from_sparse(self, store: Sparse, usual: Floats) -> Floats:
        """Add logarithms, so that only the stored cells cost anything."""
        columns, rows = store.stored.indices, cell_rows(store.stored)
        changes = np.log(self._factors(columns, store.stored.data[:, None])[..., 0]) - usual[columns]
        scores = np.column_stack([np.bincount(rows, change, store.shape[0]) for change in changes.T])
        scores = scores + np.log(self.prior) + usual.sum(axis=0)
        products = np.exp(scores - scores.max(axis=1, keepdims=True))
        return products / products.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]

    def toString(self) -> str:
        """Tabulate each attribute's counts or curve by class, as Weka does."""
        header = self.modelled
        tables: list[tuple[str, list[tuple[str, list[str]]]]] = []
        for column in header.inputs().tolist():
            attribute = header.attributes[column]
            if attribute.isNominal():
                counts = self.counts[header.label_starts[column] : header.label_starts[column + 1]]
                lines = zip([*attribute.labels, "[total]"], [*counts, counts.sum(axis=0)], strict=True)
                rows = [(label, [java_double(round(n, 4)) for n in line.tolist()]) for label, line in lines]
            else:
                rows = self.densities.describe(self.curves.item(column))
            tables.append((attribute.name(), rows))
        top = [list(header.class_attribute.labels), [f"({trimmed(p, 2)})" for p in self.prior]]
        body = [row for _, rows in tables for row in rows]
        left = max([14, *(len(name) + 2 for name, _ in tables), *(len(label) + 4 for label, _ in body)])
        wide = 1 + max(len(text) for texts in [*top, *(texts for _, texts in body)] for text in texts)

        def line(label: str, texts: list[str]) -> str:
            return label.ljust(left) + "".join(text.rjust(wide) for text in texts) + "\n"

        text = f"Naive Bayes Classifier\n\n{line('', ['Class'])}{line('Attribute', top[0])}{line('', top[1])}"
        text += "=" * (left + 1 + wide * len(self.prior)) + "\n"
        for name, rows in tables:
            text += f"{name}\n{''.join(' ' + line(' ' + label, texts) for label, texts in rows)}\n"
        return text


def _precision(rising: Floats) -> Floats:
    """Add the gaps one by one. The range over the count differs in the last bit, which moves roundings."""
    falls = rising[:, :-1] - rising[:, 1:]
    if np.isnan(falls[:, -1:]).any():
        falls = np.fmin(falls, 0)
    counts = np.array([np.count_nonzero(row) for row in falls != 0])
    total = np.subtract.reduce(falls, axis=1, initial=0)  # numpy adds in pairs, but subtracts in order.
    return np.where(counts > 0, total / np.maximum(counts, 1), 0.01)


def _round(cells: Floats, steps: Floats) -> Floats:
    by_column(np.divide, cells, steps, cells)
    return by_column(np.multiply, np.rint(cells, out=cells), steps, cells)


def _class_summaries(data: Instances, precision: Floats) -> list[Summary]:
    """Summarise each class's rows, rounded to the precision."""

    def rounded(rows: Ints) -> Summary:
        part = data.take(rows)
        store = part.store
        if isinstance(store, Dense):
            _round(store.matrix, precision)
        else:
            _round(store.stored.data, precision[store.stored.indices])
            store.background = _round(store.background.copy(), precision)
        with np.errstate(invalid="ignore", over="ignore"):
            return summarize(part)

    classes, size = data.class_values(), max(BLOCK_CELLS, 40 * len(data.header))
    groups = [np.flatnonzero(classes == label) for label in range(data.numClasses())]
    shape = data.store.cells_per_row, size, rows_abreast(len(data.header))
    blocks = [[rows[at] for at in row_blocks(len(rows), *shape)] for rows in groups]
    every = list(itertools.chain.from_iterable(blocks))
    is_large = len(data) * data.store.cells_per_row > size
    parts = iter(map_threads(rounded, every) if is_large else map(rounded, every))
    return [functools.reduce(operator.add, itertools.islice(parts, len(group))) for group in blocks]


def _products(prior: Floats, factors: Floats) -> Floats:
    """Multiply along the first axis, keeping each row's largest product between 1e-75 and 1e75."""
    products = prior[:, None].repeat(factors.shape[2], axis=1)
    if factors.size and products.size < 1000:  # For a few rows, try it in one call.
        with np.errstate(over="ignore"):
            running = np.concatenate([products[None], factors]).cumprod(axis=0)
        largest = running.max(axis=1)
        if largest.min() >= _LEAST_FACTOR and largest.max() <= 1e75:
            return running[-1]  # type: ignore[no-any-return]
    may_overflow = np.log10(factors.max(axis=(1, 2), initial=1)).sum() > 74
    for factor in factors:
        products *= factor
        largest = products.max(axis=0)
        if largest.min(initial=1) < _LEAST_FACTOR:
            products[:, (largest < _LEAST_FACTOR).nonzero()[0]] *= 1e75
        if may_overflow and largest.max(initial=1) > 1e75:
            products[:, largest > 1e75] *= 2.0**-250
    return products
