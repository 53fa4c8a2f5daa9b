"""Filters that make a label of each distinct value."""

from typing import ClassVar

import numpy as np

from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption, selection
from wekalike.data.attribute import Attribute, Kind
from wekalike.data.cells import cell_text
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.filters.recode import recode
from wekalike.java.numbers import each_trimmed
from wekalike.runtime import trust
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.text import listing


class _ToNominal(Filter):
    """Takes the labels from the first batch. A later value that is no label becomes missing."""

    kinds: ClassVar[tuple[Kind, ...]]

    attributes = RangeOption("first-last", "-R", "The attributes to convert, the class included.")
    invert = Option(False, "-V", "Convert the attributes outside the range instead.")

    def distinct(self, data: Instances, column: int, cells: Floats) -> tuple[list[str], Ints]:
        """Return texts in the order of the labels, maybe with repeats, and each known cell's place."""
        raise NotImplementedError

    def apply_first(self, data: Instances) -> Instances:
        """Make the labels while converting."""
        header = data.header
        self.converted = np.flatnonzero(
            selection(self.attributes, header, self.invert) & header.mask(*self.kinds)
        )
        attributes = list(header.attributes)

        def convert(column: int, cells: Floats) -> Floats:
            known = ~np.isnan(cells)
            texts, places = self.distinct(data, column, cells[known])
            old = attributes[column]
            new = attributes[column] = Attribute(old.name(), dict.fromkeys(texts), weight=old.weight())
            return _spread(places if new.numValues() == len(texts) else _codes(new, texts)[places], known)

        store = recode(data.store, self.converted, convert)
        self.output_header = Header(attributes, header.class_index)
        return data.derive(self.output_header, store)

    def apply(self, data: Instances) -> Instances:
        """Look each value up among the labels."""
        unseen: dict[int, list[str]] = {}

        def convert(column: int, cells: Floats) -> Floats:
            known = ~np.isnan(cells)
            texts, places = self.distinct(data, column, cells[known])
            codes = _codes(self.output_header.attributes[column], texts)
            if (codes < 0).any():
                unseen[column] = list(dict.fromkeys(texts[at] for at in np.flatnonzero(codes < 0)))
            return _spread(np.where(codes < 0, np.nan, codes)[places], known)

        store = recode(data.store, self.converted, convert)
        if unseen:
            names = [data.header.names[column] for column in sorted(unseen)]
            trust.warn(
                "unseen-values",
                f"{self.title()} made values missing that the training data did not have, in "
                f"{listing(names)}. In the first they are {listing(unseen[min(unseen)], 3)}.",
            )
        return data.derive(self.output_header, store)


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


class StringToNominal(_ToNominal):
    """Makes a label of each distinct string, in order of first appearance.

    A later string that the first batch did not have becomes missing, with a warning.
    """

    kinds = ("string",)

    attributes = RangeOption("last", "-R", "The attributes to convert, the class included.")

    def distinct(self, data: Instances, column: int, cells: Floats) -> tuple[list[str], Ints]:
        """List the strings in use."""
        if not len(cells):
            return [], np.empty(0, dtype=np.intp)
        first = int(cells.min())
        entries = cells.astype(np.intp) - first
        by_row = entries
        if data.is_sparse:  # Then the cells do not come in the order of the rows.
            whole = data.store.column(column)
            by_row = whole[~np.isnan(whole)].astype(np.intp) - first
        rows = np.full(entries.max() + 1, len(data))
        np.minimum.at(rows, by_row, np.arange(len(by_row)))
        used = np.flatnonzero(rows < len(data))
        used = used[rows[used].argsort()]
        rows[used], pool = np.arange(len(used)), data.pools[column]
        return [pool[at] for at in (used + first).tolist()], rows[entries]
