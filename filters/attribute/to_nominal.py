"""Filters that make a label of each distinct value."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption, inputs_in, left_out_but_named
from wekalike.base.records import record, require, require_indices, require_shape
from wekalike.data.attribute import Attribute, Kind
from wekalike.data.cells import UNSEEN, cell_text, codes_of
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.filters.recode import recode
from wekalike.filters.text.string_filter import StringFilter
from wekalike.java.numbers import each_trimmed
from wekalike.runtime import trust
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.text import listing


@record("new-labels", version=1)
@dataclass(frozen=True)
class NewLabels:
    """The output's ``header``, which holds the labels, and the ``columns`` that were converted."""

    header: Header
    columns: Ints

    def check(self, header: Header) -> None:
        """Require the output to have the columns of the input's ``header``, the converted ones nominal."""
        require(self.header.names == header.names, "the output's columns are not the input's")
        require_shape(self.columns, [None], "columns")
        require_indices(self.columns, len(header), "columns")
        require(self.header.mask("nominal")[self.columns].all(), "a converted column is not nominal")


class _ToNominal(Filter):
    """Takes the labels from the first batch. A later value that is no label counts as an unseen one."""

    keeps_columns = True
    kinds: ClassVar[tuple[Kind, ...]]

    attributes = RangeOption("first-last", "-R", "The attributes to convert, the class included.")
    invert = Option(False, "-V", "Convert the attributes outside the range instead.")

    learned: NewLabels

    def taken_up(self, header: Header) -> list[int]:
        """Take up the columns that the range names."""
        return left_out_but_named(self.attributes, header, self.invert, *self.kinds)

    def distinct(self, data: Instances, column: int, cells: Floats) -> tuple[list[str], Ints]:
        """Return the texts of a column's known ``cells`` in label order, and each cell's place among them.

        Different cells may have the same text.

        ``data`` and ``column`` say where the cells come from.
        """
        raise NotImplementedError

    def apply_first(self, data: Instances) -> Instances:
        """Make the labels while converting."""
        header = data.header
        columns = inputs_in(self.attributes, _with_class_as_input(header), self.invert, *self.kinds)
        attributes: dict[int, Attribute] = {}

        def convert(column: int, cells: Floats) -> Floats:
            known = ~np.isnan(cells)
            texts, places = self.distinct(data, column, cells[known])
            old = header.attributes[column]
            new = attributes[column] = Attribute(old.name(), dict.fromkeys(texts), weight=old.weight())
            return _spread(places if new.numValues() == len(texts) else _codes(new, texts)[places], known)

        store = recode(data.store, columns, convert)
        still_guessed = header.guessed - {header.names[column] for column in attributes}
        self.learned = NewLabels(header.replacing(attributes).with_guessed(still_guessed), columns)
        return data.derive(self.learned.header, store)

    def apply(self, data: Instances) -> Instances:
        """Look each value up among the labels."""
        unseen: dict[int, list[str]] = {}

        def convert(column: int, cells: Floats) -> Floats:
            known = ~np.isnan(cells)
            texts, places = self.distinct(data, column, cells[known])
            codes = _codes(self.learned.header.attributes[column], texts)
            if (codes < 0).any():
                unseen[column] = list(dict.fromkeys(texts[at] for at in np.flatnonzero(codes < 0)))
            return _spread(np.where(codes < 0, UNSEEN, codes)[places], known)

        store = recode(data.store, self.learned.columns, convert)
        if unseen:
            names = [data.header.names[column] for column in sorted(unseen)]
            trust.warn(
                "unseen-values",
                f"{self.title()} made values missing that the training data did not have, in "
                f"{listing(names)}. In the first they are {listing(unseen[min(unseen)], 3)}.",
            )
        return data.derive(self.learned.header, store)


def _with_class_as_input(header: Header) -> Header:
    if header.class_index < 0:
        return header
    return header.replacing({header.class_index: header.class_attribute.with_role("input")}).with_class(None)


def _codes(attribute: Attribute, texts: list[str]) -> Ints:
    return np.fromiter(map(attribute.indexOfValue, texts), np.intp, len(texts))


def _spread(codes: Ints | Floats, known: Bools) -> Floats:
    cells = np.full(len(known), np.nan)
    cells[known] = codes
    return cells


class NumericToNominal(_ToNominal):
    """Makes a label of each distinct number or date, in rising order.

    Numbers are written with up to 6 decimals, and those that then look the same share a label. A later
    value that the first batch did not have becomes missing, with a warning.
    """

    kinds = ("numeric", "date")

    def distinct(self, data: Instances, column: int, cells: Floats) -> tuple[list[str], Ints]:
        """Write the distinct values."""
        values, places = np.unique(cells + 0.0, return_inverse=True)  # Adding 0 turns -0 into 0.
        if data.header.attributes[column].isDate():
            return [cell_text(data, column, value) for value in values.tolist()], places
        return each_trimmed(values.tolist(), 6), places


class StringToNominal(StringFilter, _ToNominal):
    """Makes a label of each distinct string, in order of first appearance.

    A later string that the first batch did not have becomes missing, with a warning.
    """

    kinds = ("string",)

    attributes = RangeOption("last", "-R", "The attributes to convert, the class included.")

    def taken_up(self, header: Header) -> list[int]:
        """Take up the free text in the range, and the columns that it names. The default names none."""
        taken = super().taken_up(header)
        if self.attributes == StringToNominal.attributes.default:
            return [at for at in taken if header.declared[at].role == "free text"]
        return taken

    def distinct(self, data: Instances, column: int, cells: Floats) -> tuple[list[str], Ints]:
        """List the strings in use."""
        if not len(cells):
            return [], np.empty(0, dtype=np.intp)
        # Other data sets may share the pool, so the table covers only the stretch of it that is in use.
        start, stop = int(cells.min()), int(cells.max()) + 1
        # A sparse column's cells do not come in the order of the rows.
        in_row_order = codes_of(data.store.column(column) if data.is_sparse else cells)
        in_row_order = in_row_order[in_row_order >= 0] - start
        first_row = np.full(stop - start, len(data))
        np.minimum.at(first_row, in_row_order, np.arange(len(in_row_order)))
        used = np.flatnonzero(first_row < len(data))
        used = used[first_row[used].argsort()]
        places = np.zeros(stop - start, dtype=np.intp)
        places[used] = np.arange(len(used))
        pool = data.pools[column]
        return [pool[at] for at in (used + start).tolist()], places[codes_of(cells) - start]
