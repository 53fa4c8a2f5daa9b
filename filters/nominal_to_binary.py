"""Indicator columns for nominal attributes."""

import numpy as np

from wekalike.core.attribute import Attribute
from wekalike.core.header import Header
from wekalike.core.instances import Instances
from wekalike.core.options import Option
from wekalike.core.ranges import RangeOption, selection
from wekalike.core.summary import Summary
from wekalike.filters.column_filter import ColumnFilter
from wekalike.filters.column_map import ColumnMap


class NominalToBinary(ColumnFilter):
    """Replaces each nominal attribute with 0/1 columns named ``attribute=label``.

    Three or more labels get a column each; two labels get one column, for the second. The class is left
    alone. Output that would be mostly zeros is sparse.
    """

    binary_nominal = Option(False, "-N", "Make the new columns nominal, {f,t}, instead of numeric.")
    transform_all = Option(False, "-A", "Give attributes with one or two labels a column per label too.")
    attributes = RangeOption("first-last", "-R", "The attributes to replace.")
    invert = Option(False, "-V", "Replace the attributes outside the range instead.")

    def learn(self, data: Instances) -> None:
        """Plan from the header alone."""
        self.columns = self._expansion(data.header)

    def plan(self, summary: Summary) -> ColumnMap:
        """Plan from the header alone."""
        return self._expansion(summary.header)

    def _expansion(self, header: Header) -> ColumnMap:
        nominal = header.inputs("nominal")
        if not len(nominal):
            return ColumnMap.copying(header)
        chosen = nominal[selection(self.attributes, header, self.invert)[nominal]]
        counts = header.label_counts[chosen]
        expanded = chosen[counts > (0 if self.transform_all else 2)]
        widths = np.ones(len(header), dtype=np.intp)
        widths[expanded] = header.label_counts[expanded]
        source, starts = np.repeat(np.arange(len(header)), widths), widths.cumsum() - widths
        is_expanded = np.zeros(len(header), dtype=bool)
        is_expanded[expanded] = True

        attributes = [header.attributes[at] for at in source.tolist()]
        taken = set(header.names)
        for at, start in zip(chosen.tolist(), starts[chosen].tolist(), strict=True):
            made = self._replacements(header.attributes[at], bool(is_expanded[at]), taken)
            attributes[start : start + len(made)] = made
        class_index = int(starts[header.class_index]) if header.class_index >= 0 else -1
        columns = ColumnMap.copying(Header(attributes, class_index), source)
        # With one or two labels, the label's position is already the indicator.
        columns.label = np.where(is_expanded[source], np.arange(len(source)) - starts[source], -1)
        return columns

    def _replacements(self, attribute: Attribute, expanded: bool, taken: set[str]) -> list[Attribute]:
        if not expanded and self.binary_nominal:
            return [attribute]
        made = []
        for label in attribute.labels if expanded else attribute.labels[1:]:
            name = f"{attribute.name()}={label}"
            while name in taken:
                name += "_"
            taken.add(name)
            made.append(
                Attribute(name, ("f", "t") if self.binary_nominal else None, weight=attribute.weight())
            )
        return made or [Attribute(attribute.name(), weight=attribute.weight())]
