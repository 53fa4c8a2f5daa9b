"""Naive Bayes, with Weka's estimators."""

from __future__ import annotations

import functools
import itertools
import operator

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.options import Option
from wekalike.classifiers.bayes.densities import KernelDensities, Normals, Rows, rounded
from wekalike.classifiers.bayes.model import BayesModel
from wekalike.classifiers.bayes.precision import measure_precision
from wekalike.data.cells import codes_of
from wekalike.data.instance import Instance
from wekalike.data.instances import Instances
from wekalike.data.priors import class_prior
from wekalike.data.storage import Dense, Sparse, make_csr
from wekalike.data.summary import Summary, summarize
from wekalike.filters.attribute.discretize import SupervisedDiscretize
from wekalike.java.numbers import java_double, trimmed
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError, OptionError
from wekalike.runtime.text import column_widths, printable, table_lines
from wekalike.runtime.threads import BLOCK_CELLS, map_threads, row_blocks


class NaiveBayes(Classifier):
    """Multiplies the class prior by one factor per attribute, as if attributes were independent.

    A label's factor is (its weight in the class + 1) / (the class's known weight + labels). A number is
    rounded to the attribute's precision, the mean gap between its training values, and its factor is the
    normal probability of that step divided by the precision. Missing values and unseen labels are skipped.

    With -K, Weka sums only the nearer kernels, so its probabilities differ in about the third decimal.
    Unlike Weka, it skips a few wild values that lie over 1,000 times the others' range away, and warns.

    >>> import wekalike
    >>> weather = wekalike.read("datasets/weather.nominal.arff")
    >>> model = NaiveBayes()
    >>> model.buildClassifier(weather)
    >>> model.distributionForInstance(weather.instance(0)).round(3).tolist()
    [0.296, 0.704]
    """

    capabilities = Capabilities(attributes=("numeric", "nominal", "date"), minimum_rows=0)
    order_matters = False

    kernel = Option(False, "-K", "Model each number with a kernel density, not one normal curve.")
    discretize = Option(False, "-D", "Cut numbers into intervals with SupervisedDiscretize.")

    learned: BayesModel

    def buildClassifier(self, data: Instances) -> None:
        """Count the labels and measure the numbers of each class."""
        if self.kernel and self.discretize:
            raise OptionError("NaiveBayes takes kernel (-K) or discretize (-D), but not both")
        data, discretizer = data.labelled(), None
        if self.discretize:
            discretizer = SupervisedDiscretize()
            discretizer.setInputFormat(data)
            data = discretizer.process(data)
        header = data.header
        numeric = header.inputs("numeric", "date")
        precision = np.ones(len(header))  # Rounding to 1 leaves a label's position as it is.
        data, precision[numeric] = measure_precision(data, numeric)
        summaries = _class_summaries(data, precision)
        normals = Normals.of(summaries, numeric, precision[numeric])
        infinite = numeric[~(np.isfinite(normals.deviation) & np.isfinite(normals.mean)).all(axis=1)]
        if len(infinite):
            raise CapabilityError(
                f"NaiveBayes cannot take {header.names[infinite[0]]!r}: it has an infinite value. "
                "Replace that value, or make it missing."
            )
        self.learned = BayesModel(
            header,
            discretizer,
            prior=class_prior(data.class_values(), data.weights, data.numClasses()),
            counts=np.column_stack([summary.label_weight for summary in summaries]) + 1,
            densities=KernelDensities.of(data, numeric, normals.precision) if self.kernel else normals,
        )

    def distributionForInstance(self, instance: Instance) -> Floats:
        """Multiply one row's factors."""
        if self.learned.discretizer is not None or instance.dataset().is_sparse:
            return self._distributions(instance.as_instances()).ravel()
        return self.learned.of_dense(instance.toDoubleArray()[None]).ravel()

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Multiply the factors, a block of rows at a time."""
        return self._distributions(data)

    def _distributions(self, data: Instances) -> Floats:
        discretizer = self.learned.discretizer
        return self.learned.distributions((data if discretizer is None else discretizer.process(data)).store)

    def toString(self) -> str:
        """Tabulate each attribute's counts or curve by class, in Weka's layout."""
        model, header = self.learned, self.learned.header
        tables = {header.names[column]: _describe(model, column) for column in header.inputs().tolist()}
        heading = [
            ["Attribute", *header.class_attribute.labels],
            ["", *(f"({trimmed(share, 2)})" for share in model.prior)],
        ]
        body = [row for rows in tables.values() for row in rows]
        left = max([14, *(len(name) + 2 for name in tables), *(len(row[0]) + 4 for row in body)])
        class_widths = column_widths([*heading, *body])[1:]
        widths = [left, *[max(class_widths) + 1] * len(class_widths)]
        lines = ["Naive Bayes Classifier", ""]
        lines += table_lines([["", "Class"], *heading], widths=widths, gap="", strip=False)
        lines.append("=" * (sum(widths) + 1))
        for name, rows in tables.items():
            indented = [[f"  {label}", *texts] for label, *texts in rows]
            lines += [printable(name), *table_lines(indented, widths=[left + 1, *widths[1:]], gap=""), ""]
        return "\n".join(lines) + "\n"


def _describe(model: BayesModel, column: int) -> Rows:
    """Return one attribute's rows of the printed model."""
    attribute, starts = model.header.attributes[column], model.header.label_starts
    if not attribute.isNominal():
        return model.densities.describe(model.density_of.item(column))
    counts = model.counts[starts[column] : starts[column + 1]]
    rows = zip([*attribute.labels, "[total]"], [*counts.tolist(), counts.sum(axis=0).tolist()], strict=True)
    return [[label, *(java_double(round(count, 4)) for count in row)] for label, row in rows]


def _class_summaries(data: Instances, precision: Floats) -> list[Summary]:
    """Summarise each class's rows, with every cell rounded to its attribute's precision."""

    def summarize_rows(rows: Ints) -> Summary:
        part = data.take(rows)
        store = part.store
        with np.errstate(invalid="ignore", over="ignore"):  # The caller refuses infinite values.
            if isinstance(store, Dense):
                return summarize(part.derive(store=Dense(rounded(store.matrix, precision))))
            stored = store.stored
            cells = rounded(stored.data, precision[stored.indices])
            stored = make_csr(cells, stored.indices, stored.indptr, len(precision))
            return summarize(part.derive(store=Sparse(stored, rounded(store.background, precision))))

    classes = codes_of(data.class_values())
    # numpy sorts the narrow integer types in linear time.
    by_class = classes.astype(np.min_scalar_type(data.numClasses())).argsort(kind="stable")
    class_rows = np.split(by_class, np.bincount(classes, minlength=data.numClasses()).cumsum()[:-1])
    # Each class goes in blocks, so that no rounded copy of all the data is ever made.
    row_cells, block_cells = data.store.cells_per_row, max(BLOCK_CELLS, 40 * len(data.header))
    class_blocks = [[rows[at] for at in row_blocks(len(rows), row_cells, block_cells)] for rows in class_rows]
    blocks = list(itertools.chain.from_iterable(class_blocks))
    is_large = len(data) * row_cells > block_cells
    parts = iter(map_threads(summarize_rows, blocks) if is_large else map(summarize_rows, blocks))
    return [functools.reduce(operator.add, itertools.islice(parts, len(own))) for own in class_blocks]
