"""Putting attributes in another order."""

from collections import Counter

import numpy as np

from wekalike.base.filter import Filter, dropped_columns
from wekalike.base.ranges import RangeOption
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.ranges import listed_columns
from wekalike.filters.output_columns import OutputColumns
from wekalike.io.limits import MAX_ATTRIBUTES
from wekalike.runtime.arrays import Ints
from wekalike.runtime.errors import OptionError


class Reorder(Filter):
    """Outputs the listed attributes in the listed order, and drops the others, the class and ids included.

    A span such as ``3-1`` runs backwards. If an attribute is listed twice, every name gains ``_1``, ``_2``
    and so on, as in Weka.

    >>> import wekalike
    >>> iris, class_first = wekalike.read("datasets/iris.arff"), Reorder(attributes="last,4-3")
    >>> class_first.setInputFormat(iris)
    >>> class_first.process(iris).header.names
    ['class', 'petalwidth', 'petallength']
    """

    attributes = RangeOption("first-last", "-R", "The attributes to output, in order.")

    learned: OutputColumns

    def _listed(self, header: Header) -> Ints:
        listed: list[int] = []
        for span in listed_columns(self.attributes, header):
            listed += span
            if len(listed) > MAX_ATTRIBUTES:
                raise OptionError(f"Reorder: attributes (-R) lists more than {MAX_ATTRIBUTES:,} attributes")
        if not listed:
            raise OptionError("Reorder: attributes (-R) lists no attribute. Give a range such as last,1-4.")
        if listed.count(header.class_index) > 1:
            raise OptionError(
                f"Reorder: attributes (-R) lists the class {header.class_attribute.name()!r} twice, which "
                "would make an input of it. List it once."
            )
        return np.array(listed, dtype=np.intp)

    def kept_columns(self, header: Header) -> Ints | None:
        """Return the listed positions, unless a repeat renames the columns."""
        listed = self._listed(header)
        return listed if len(np.unique(listed)) == len(listed) else None

    def unused_inputs(self, header: Header) -> list[int]:
        """Return the positions that are not listed."""
        return dropped_columns(header, self._listed(header))

    def learn(self, data: Instances) -> None:
        """Make the output's header."""
        listed = self._listed(data.header)
        has_repeats = self.kept_columns(data.header) is None
        header = _numbered(data.header, listed.tolist()) if has_repeats else data.header.select(listed)
        self.learned = OutputColumns(header, listed)

    def apply(self, data: Instances) -> Instances:
        """Copy the columns."""
        source = self.learned.source
        result = data.derive(self.learned.header, self.learned.gather(data.store))
        result.pools = {at: data.pools[old] for at, old in enumerate(source.tolist()) if old in data.pools}
        return result


def _numbered(header: Header, columns: list[int]) -> Header:
    """Return the header of these columns, with each name followed by the number of its occurrence."""
    seen: Counter[int] = Counter()
    attributes = []
    for column in columns:
        seen[column] += 1
        attributes.append(header.attributes[column].copy(f"{header.names[column]}_{seen[column]}"))
    return Header(attributes, columns.index(header.class_index) if header.class_index in columns else -1)
