"""Indicator columns for nominal attributes."""

import dataclasses

import numpy as np

from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption, inputs_in, left_out_but_named
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header, claimed
from wekalike.data.instances import Instances
from wekalike.data.statistics.summary import Summary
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

    def taken_up(self, header: Header) -> list[int]:
        """Take up the nominal columns that the range names."""
        return left_out_but_named(self.attributes, header, self.invert, "nominal")

    def learn(self, data: Instances) -> None:
        """Plan from the header alone."""
        self.learned = self._expansion(data.header)

    def plan(self, summary: Summary) -> ColumnMap:
        """Plan from the header alone."""
        return self._expansion(summary.header)

    def _expansion(self, header: Header) -> ColumnMap:
        if not len(header.inputs("nominal")):
            return ColumnMap.copying(header)
        chosen = inputs_in(self.attributes, header, self.invert, "nominal")
        counts = header.label_counts[chosen]
        expanded = chosen[counts > (0 if self.transform_all else 2)]
        widths = np.ones(len(header), dtype=np.intp)
        widths[expanded] = header.label_counts[expanded]
        source, starts = np.repeat(np.arange(len(header)), widths), widths.cumsum() - widths
        is_expanded = np.zeros(len(header), dtype=bool)
        is_expanded[expanded] = True

        names, taken = [header.names[at] for at in source.tolist()], set(header.names)
        declared = {starts.item(at): attribute for at, attribute in header.declared.items()}
        for at, start in zip(chosen.tolist(), starts[chosen].tolist(), strict=True):
            old = header.declared[at]
            if is_expanded[at] or not self.binary_nominal:
                marked, prefix = old.labels if is_expanded[at] else old.labels[1:], f"{old.name()}="
                made = [claimed(prefix + label, taken) for label in marked] or [old.name()]
                names[start : start + len(made)] = made
                del declared[start]
                if self.binary_nominal or old.weight() != 1:
                    labels = ("f", "t") if self.binary_nominal else None
                    declared |= enumerate(
                        (Attribute(name, labels, weight=old.weight()) for name in made), start
                    )
        class_index = int(starts[header.class_index]) if header.class_index >= 0 else -1
        output = Header.of_names(names, declared, class_index).with_guessed(header.guessed)
        # With one or two labels, the label's position is already the indicator.
        label = np.where(is_expanded[source], np.arange(len(source)) - starts[source], -1)
        return dataclasses.replace(ColumnMap.copying(output, source), label=label)
