"""Weka's supervised NominalToBinary."""

from dataclasses import dataclass

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.records import record, require, require_indices, require_shape
from wekalike.data.attribute import Attribute
from wekalike.data.cells import codes_of
from wekalike.data.header import Header, claimed
from wekalike.data.instances import Instances
from wekalike.filters.attribute.nominal_to_binary import NominalToBinary
from wekalike.filters.output_columns import OutputColumns
from wekalike.filters.recode import recode
from wekalike.java.sorting import unstable_order
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError

# The columns are mostly ones and each is named after all its labels, so both grow as the square.
MAX_RANKED_LABELS = 2_000


@record("ranked-indicators", version=1)
@dataclass(frozen=True)
class RankedIndicators:
    """For a numeric class: the value, 0 or 1, that each new column has for each label of its source."""

    output: OutputColumns
    values: dict[int, Floats]

    def check(self, header: Header) -> None:
        """Require a 0 or 1 for each label."""
        self.output.check(header)
        require_indices(list(self.values), len(self.output.header), "values")
        for column, values in self.values.items():
            require_shape(values, [header.label_counts[self.output.source[column]]], "values")
            require(np.isin(values, (0, 1)).all(), "an indicator is neither 0 nor 1")


@record("plain-indicators", version=1)
@dataclass(frozen=True)
class PlainIndicators:
    """For a nominal class: the trained NominalToBinary that does the work."""

    filter: NominalToBinary

    def check(self, header: Header) -> None:
        """Require the filter to be trained."""
        require(self.filter.isFirstBatchDone(), "the inner filter is untrained")


class SupervisedNominalToBinary(Filter):
    """Replaces nominal attributes with 0/1 columns, ordered by the class if that is numeric.

    With a nominal class this is NominalToBinary. With a numeric one, k labels are ranked by their mean
    class and give k − 1 columns, of which column i marks the labels above the i lowest.
    """

    capabilities = Capabilities(classes=("nominal", "numeric", "date"), minimum_rows=0)

    binary_nominal = Option(False, "-N", "Make the new columns nominal, {f,t}, instead of numeric.")
    transform_all = Option(False, "-A", "With a nominal class, give two-label attributes two columns.")

    learned: RankedIndicators | PlainIndicators

    def learn(self, data: Instances) -> None:
        """Rank each attribute's labels."""
        if data.classAttribute().isNominal():
            plain = NominalToBinary(binary_nominal=self.binary_nominal, transform_all=self.transform_all)
            plain.setInputFormat(data)
            plain.process(data[:0])
            self.learned = PlainIndicators(plain)
            return
        header, data, taken = data.header, data.labelled(), set(data.header.names)
        rankings = {column: self._ranking(data, column) for column in header.inputs("nominal").tolist()}
        new_attributes = {
            column: [
                self._indicator(header.attributes[column], order[at:], taken) for at in range(1, len(order))
            ]
            for column, order in rankings.items()
        }
        output = OutputColumns.replacing(header, new_attributes)
        values = {}
        for column, order in rankings.items():
            ranks = order.argsort()
            for lowest in range(1, len(order)):
                values[output.first_of(column) + lowest - 1] = (ranks >= lowest).astype(float)
        self.learned = RankedIndicators(output, values)

    def _ranking(self, data: Instances, column: int) -> Ints:
        """Order the labels by mean class. An unused label has the mean of all."""
        attribute, cells = data.attribute(column), data.store.column(column)
        if attribute.numValues() > MAX_RANKED_LABELS:
            raise CapabilityError(
                f"{self.title()} ranks at most {MAX_RANKED_LABELS:,} labels, and {attribute.name()!r} has "
                f"{attribute.numValues():,}. Use NominalToBinary, or Remove that attribute."
            )
        codes = codes_of(cells, missing=attribute.numValues())
        weights, sums = (
            np.bincount(codes, amounts, attribute.numValues() + 1)[:-1]
            for amounts in (data.weights, data.weights * data.class_values())
        )
        overall = np.full(len(sums), sums.sum() / weights.sum() if weights.any() else 0.0)
        means = np.divide(sums, weights, out=overall, where=weights > 0)
        return np.array(unstable_order(means.tolist()), dtype=np.intp)

    def _indicator(self, old: Attribute, labels: Ints, taken: set[str]) -> Attribute:
        name = claimed(f"{old.name()}={','.join(old.labels[label] for label in labels)}", taken)
        return Attribute(name, ("f", "t") if self.binary_nominal else None, weight=old.weight())

    def apply(self, data: Instances) -> Instances:
        """Fill the new columns."""
        learned = self.learned
        if isinstance(learned, PlainIndicators):
            return learned.filter.process(data)

        def indicate(column: int, cells: Floats) -> Floats:
            # A missing cell is copied, so that an unseen label can still be told from a gap.
            return np.where(np.isnan(cells), cells, learned.values[column][codes_of(cells)])

        indicators = np.array(list(learned.values), dtype=np.intp)
        return data.derive(
            learned.output.header, recode(learned.output.gather(data.store), indicators, indicate)
        )
