"""Inserting an empty attribute."""

from dataclasses import dataclass

import numpy as np

from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.records import record, require
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.filters.derived.appending import extended, with_columns
from wekalike.java.dates import DEFAULT_DATE_FORMAT
from wekalike.runtime.errors import OptionError


@record("inserted-attribute", version=1)
@dataclass(frozen=True)
class Insertion:
    """The input's ``header`` with the new attribute at its end, and the ``position`` to which that moves."""

    header: Header
    position: int

    @classmethod
    def of(cls, attribute: Attribute, place: str, header: Header) -> "Insertion":
        """Plan to put ``attribute`` at ``place``: "first", "last" or a number from 1."""
        if attribute.name() in header.positions:
            raise OptionError(f"there is an attribute {attribute.name()!r} already. Choose a name with -N.")
        last = len(header) + 1
        number = int(place) if place.isdecimal() else {"first": 1, "last": last}.get(place.lower(), 0)
        if not 1 <= number <= last:
            raise OptionError(f"position (-C) must be first, last or from 1 to {last}, not {place!r}")
        return cls(extended(header, [attribute]), number - 1)

    def check(self, header: Header) -> None:
        """Require one more column than the input's ``header`` has, and a position among them."""
        require(self.header.names[:-1] == header.names, "the output's columns are not the input's")
        require(0 <= self.position <= len(header), "the new column's position is outside the output")

    def applied(self, data: Instances) -> Instances:
        """Return ``data`` with the new attribute, which is missing in every row."""
        count = data.numAttributes()
        result = with_columns(data, self.header, np.full((len(data), 1), np.nan))
        if self.header.attribute(count).isString():
            result.pools = {**result.pools, count: []}
        return result.select([*range(self.position), count, *range(self.position, count)])


class Add(Filter):
    """Adds an attribute whose values are all missing, such as a class column for unlabelled rows.

    >>> import wekalike
    >>> cpu, add = wekalike.read("datasets/cpu.arff"), Add(name="fast", labels="yes,no")
    >>> add.setInputFormat(cpu)
    >>> add.process(cpu).attribute("fast").labels
    ('yes', 'no')
    """

    kind = Option("NUM", "-T", "The type. -L makes it nominal.", choices=["NUM", "NOM", "STR", "DAT"])
    name = Option("unnamed", "-N", "The new attribute's name.")
    labels = Option("", "-L", "Its labels, with commas between.", quiet=True)
    date_format = Option(DEFAULT_DATE_FORMAT, "-F", "The pattern of its dates.", quiet=True)
    position = Option("last", "-C", "Its position: first, last or a number from 1.")
    weight = Option(1.0, "-W", "Its weight.", minimum=0)

    learned: Insertion

    def _attribute(self) -> Attribute:
        if self.labels or self.kind == "NOM":
            labels = [label.strip() for label in self.labels.split(",") if label.strip()]
            return Attribute(self.name, labels, weight=self.weight)
        if self.kind == "STR":
            return Attribute.string(self.name, weight=self.weight)
        if self.kind == "DAT":
            return Attribute.date(self.name, self.date_format, weight=self.weight)
        return Attribute(self.name, weight=self.weight)

    def learn(self, data: Instances) -> None:
        """Make the new attribute, and find its place."""
        self.learned = Insertion.of(self._attribute(), self.position, data.header)

    def apply(self, data: Instances) -> Instances:
        """Insert it."""
        return self.learned.applied(data)
