"""Dropping rows by the value of one attribute."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption
from wekalike.base.records import record, require, require_indices, require_shape
from wekalike.data.attribute import Attribute
from wekalike.data.cells import codes_of, is_unseen
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.data.ranges import column_of, columns_of
from wekalike.filters.instance.training_rows import warn_if_emptied
from wekalike.runtime import trust
from wekalike.runtime.arrays import Bools, Ints
from wekalike.runtime.errors import OptionError
from wekalike.runtime.text import listing


@record("value-test", version=1)
@dataclass(frozen=True)
class ValueTest:
    """Which rows stay. A row matches if its ``column`` is below ``split_point``, or is one of ``labels``."""

    header: Header  # of the output
    column: int
    split_point: float
    labels: Ints
    keeps_matches: bool
    keeps_missing: bool
    tests_later_batches: bool

    def check(self, header: Header) -> None:
        """Require a column and labels that the input's ``header`` has."""
        require(self.header.names == header.names, "the output's columns are not the input's")
        require_indices(self.column, len(header), "column")
        require_shape(self.labels, [None], "labels")
        require_indices(self.labels, header.label_counts[self.column], "labels")

    def kept(self, data: Instances) -> Bools:
        """Mark the rows that stay. An unseen label is no gap: it is a label outside ``labels``."""
        cells = data.attributeToDoubleArray(self.column)
        if data.attribute(self.column).isNominal():
            matches = np.isin(codes_of(cells), self.labels)
        else:
            matches = cells < self.split_point
        is_gap = np.isnan(cells) & ~is_unseen(cells)
        return np.where(is_gap, self.keeps_missing, matches == self.keeps_matches)


class RemoveWithValues(Filter):
    """Drops the rows in which an attribute is below a number, or has one of some labels.

    Rows of later batches are dropped too, unless -F is given. Unlike in Weka, test rows inside a classifier
    are never dropped, and labels may be given by name.

    >>> import wekalike
    >>> iris = wekalike.read("datasets/iris.arff")
    >>> two_species = RemoveWithValues(attribute="class", labels="Iris-setosa", drop_labels=True)
    >>> two_species.setInputFormat(iris)
    >>> two_species.process(iris).classAttribute().labels
    ('Iris-versicolor', 'Iris-virginica')
    """

    split_point = Option(0.0, "-S", "For a numeric attribute: rows strictly below this match.")
    attribute = RangeOption("last", "-C", "The attribute to look at.")
    labels = RangeOption(
        "first-last", "-L", "For a nominal attribute: the labels that match, by position from 1 or by name."
    )
    invert = Option(False, "-V", "Keep the rows that match, and drop the rest.")
    drop_missing = Option(False, "-M", "Drop the rows that lack the attribute. They stay otherwise.")
    drop_labels = Option(False, "-H", "Also take the dropped labels out of the header.")
    first_batch_only = Option(False, "-F", "Drop no rows of later batches.")

    learned: ValueTest

    def checkable(self) -> Self:
        """Return a copy for the conformance checks, since the default drops every row with a class."""
        twin = self.makeCopy()
        if (self.attribute, self.labels) == ("last", "first-last"):
            twin.attribute, twin.labels, twin.split_point = "first", "first", 0.5
        return twin

    def learn(self, data: Instances) -> None:
        """Find the attribute and its labels."""
        header = data.header
        column = column_of(self.attribute, header)
        old = header.attribute(column)
        if not (old.isNumeric() or old.isNominal()):
            remedy = "Put StringToNominal before it."
            if old.role in ("id", "ignored"):
                remedy = "Inside a classifier, no filter can use a column that -id or -ignore names."
            raise OptionError(
                f"RemoveWithValues needs a numeric or nominal attribute (-C), but {old.name()!r} is "
                f"{old.kind}. {remedy}"
            )
        listed = self._listed_labels(data, old) if old.isNominal() else []
        if self.drop_labels and old.isNominal():
            left = listed if self.invert else np.delete(np.arange(old.numValues()), listed).tolist()
            new = Attribute(old.name(), map(old.value, left), weight=old.weight()).with_role(old.role)
            header = header.replacing({column: new})
        self.learned = ValueTest(
            header,
            column,
            self.split_point,
            np.array(listed, dtype=np.intp),
            keeps_matches=self.invert,
            keeps_missing=not self.drop_missing,
            tests_later_batches=not self.first_batch_only,
        )

    def _listed_labels(self, data: Instances, attribute: Attribute) -> list[int]:
        if self.labels == "first-last":
            return list(range(attribute.numValues()))
        try:  # A range of labels is written just like a range of attributes.
            listed = columns_of(self.labels, Header.of_names(list(attribute.labels), {}))
        except OptionError:
            raise OptionError(
                f"RemoveWithValues: labels (-L) must be positions from 1 to {attribute.numValues()}, or "
                f"labels of {attribute.name()!r} ({listing(attribute.labels)}), not {self.labels!r}"
            ) from None
        chosen = [attribute.value(code) for code in listed]
        is_by_name = set(chosen) == {item.strip() for item in self.labels.split(",")} or chosen == [
            self.labels
        ]
        if attribute.name() in data.header.guessed and not is_by_name:
            trust.warn(
                "label positions",
                f"RemoveWithValues took -L {self.labels} for {listing(chosen)}. The file declares no order "
                f"for the labels of {attribute.name()!r}, so they are sorted, while Weka takes them as they "
                "first appear.",
            )
        return listed

    def apply_first(self, data: Instances) -> Instances:
        """Drop the rows, and then the labels."""
        kept = data.take(self.learned.kept(data))
        warn_if_emptied(self, data, kept, "Choose the rows with -C, and with -L or -S.")
        return self.apply(kept)

    def kept_rows(self, data: Instances) -> Bools | None:
        """Test a later batch too, unless told not to."""
        return self.learned.kept(data) if self.learned.tests_later_batches else None

    def apply(self, data: Instances) -> Instances:
        """Take the dropped labels out of the header. A row that still has one gets an unseen label."""
        with trust.collecting():  # Losing those labels is what was asked for.
            return match(data, self.learned.header)
