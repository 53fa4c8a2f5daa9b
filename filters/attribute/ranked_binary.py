"""Weka's supervised NominalToBinary."""

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header, claimed
from wekalike.data.instances import Instances
from wekalike.filters.attribute.nominal_to_binary import NominalToBinary
from wekalike.filters.recode import recode
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError

# The columns are mostly ones and each is named after all its labels, so both grow as the square.
MAX_RANKED_LABELS = 2_000


class SupervisedNominalToBinary(Filter):
    """Replaces nominal attributes with 0/1 columns, ordered by the class if that is numeric.

    With a nominal class this is NominalToBinary. With a numeric one, k labels are ranked by their mean
    class and give k − 1 columns, of which column i marks the labels above the i lowest.
    """

    capabilities = Capabilities(classes=("nominal", "numeric", "date"), minimum_rows=0)

    binary_nominal = Option(False, "-N", "Make the new columns nominal, {f,t}, instead of numeric.")
    transform_all = Option(False, "-A", "With a nominal class, give two-label attributes two columns.")

    def learn(self, data: Instances) -> None:
        """Rank each attribute's labels."""
        self.plain: Filter | None = None
        if data.classAttribute().isNominal():
            self.plain = NominalToBinary(binary_nominal=self.binary_nominal, transform_all=self.transform_all)
            self.plain.setInputFormat(data)
            self.plain.process(data[:0])
            return
        header, data = data.header, data.labelled()
        attributes: list[Attribute] = []
        source: list[int] = []
        self.marks: dict[int, Floats] = {}  # per new column: its value for each label, and for missing
        taken = set(header.names)
        for column, old in enumerate(header.attributes):
            if old.isNominal():
                order = self._ranking(data, column)
                for lowest in range(1, len(order)):
                    marked = np.bincount(order[lowest:], minlength=len(order))
                    self.marks[len(attributes)] = np.append(marked, np.nan)
                    attributes.append(self._marker(old, order[lowest:], taken))
            else:
                attributes.append(old)
            source += [column] * (len(attributes) - len(source))
        self.source = np.array(source, dtype=np.intp)
        self.output_header = Header(attributes, source.index(header.class_index))

    def _ranking(self, data: Instances, column: int) -> Ints:
        """Order the labels by mean class. An unused label has the mean of all."""
        attribute, cells = data.attribute(column), data.store.column(column)
        if attribute.numValues() > MAX_RANKED_LABELS:
            raise CapabilityError(
                f"{self.title()} ranks at most {MAX_RANKED_LABELS:,} labels, and {attribute.name()!r} has "
                f"{attribute.numValues():,}. Use NominalToBinary, or Remove that attribute."
            )
        codes = np.fmin(cells, attribute.numValues()).astype(np.intp)
        weights, sums = (
            np.bincount(codes, amounts, attribute.numValues() + 1)[:-1]
            for amounts in (data.weights, data.weights * data.class_values())
        )
        overall = np.full(len(sums), sums.sum() / weights.sum() if weights.any() else 0.0)
        return np.divide(sums, weights, out=overall, where=weights > 0).argsort(kind="stable")  # type: ignore[no-any-return]

    def _marker(self, old: Attribute, labels: Ints, taken: set[str]) -> Attribute:
        name = claimed(f"{old.name()}={','.join(old.labels[label] for label in labels)}", taken)
        return Attribute(name, ("f", "t") if self.binary_nominal else None, weight=old.weight())

    def apply(self, data: Instances) -> Instances:
        """Fill the new columns."""
        if self.plain is not None:
            return self.plain.process(data)

        def mark(column: int, cells: Floats) -> Floats:
            return self.marks[column][np.nan_to_num(cells, nan=-1).astype(np.intp)]

        marked = np.array(list(self.marks), dtype=np.intp)
        return data.derive(self.output_header, recode(data.store.take_columns(self.source), marked, mark))
