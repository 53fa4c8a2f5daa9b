"""Predictions listed as ``-p`` and ``-classifications`` list them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from wekalike.base.options import Option, OptionHandler
from wekalike.base.tokens import splitOptions
from wekalike.cli.files import OutputFile
from wekalike.data.cells import cell_text, codes_of
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.ranges import columns_of
from wekalike.evaluation.figures.statistics import Statistics
from wekalike.evaluation.predictions import Data
from wekalike.io.arff.tokens import quoted
from wekalike.io.text.row_text import rounded
from wekalike.java.numbers import padded, trimmed
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import OptionError, suggestion

_ROWS_AT_ONCE = 20_000
Column = list[str]


def _texts_at(texts: Sequence[str], positions: Ints) -> Column:
    """Give each row the text at its position, so that a text shared by many rows is made once."""
    return np.array(texts, dtype=object)[positions].tolist()  # type: ignore[no-any-return]


def _number_texts(values: Floats, places: int) -> Column:
    """Write many numbers as `trimmed` does."""
    distinct, positions = np.unique(rounded(values, places), return_inverse=True)
    pattern = f"%#.{places}f"
    texts = [(pattern % value).rstrip("0").rstrip(".") for value in distinct.tolist()]
    for at in np.flatnonzero(~np.isfinite(distinct)):
        texts[at] = trimmed(distinct[at], places)
    return _texts_at(texts, positions)


class PredictionList(OptionHandler):
    """The columns that the formats share. A format says how to write cells, and how to join them."""

    attributes = Option("0", "-p", "The attributes to list too; 0 for none.")
    distribution = Option(False, "-distribution", "List every label's probability.")
    row_numbers = Option(False, "-row-numbers", "List each row's number in the file, and its fold.")
    decimals = Option(3, "-decimals", "Decimal places.", minimum=0, maximum=340)
    file = OutputFile[str | None](None, "-file", "Write the list to this file too.")
    suppress = Option(False, "-suppress", "Do not print the list.")

    def columns(self, header: Header) -> list[int]:
        """Return the positions of the attributes to list."""
        chosen = [] if self.attributes == "0" else columns_of(self.attributes, header)
        return sorted(set(chosen) - {header.class_index})

    def text(self, evaluation: Statistics, data: Data) -> Iterator[str]:
        """Yield the heading, and then the lines in blocks. ``data`` has the attributes to list."""
        header, columns = evaluation.header, self.columns(data.header)
        yield self._heading(header, [data.header.names[column] for column in columns])
        for batch in evaluation.batches:
            for start in range(0, len(batch.rows), _ROWS_AT_ONCE):
                part = slice(start, start + _ROWS_AT_ONCE)
                rows = batch.rows[part]
                numbering: list[Sequence[int]] = [range(start + 1, start + len(rows) + 1)]
                if self.row_numbers:
                    numbering += [(rows + 1).tolist(), [batch.fold] * len(rows)]
                predictions = self._prediction_columns(
                    header, batch.actual[part], batch.predicted[part], batch.distributions[part]
                )
                yield self._lines(
                    header, numbering, predictions, self._attribute_columns(data, rows, columns)
                )

    def _numbering_names(self) -> list[str]:
        return ["inst#", "row", "fold"] if self.row_numbers else ["inst#"]

    def _prediction_columns(
        self, header: Header, actual: Floats, predicted: Floats, distributions: Floats
    ) -> list[Column]:
        """Return the actual, predicted and error columns, and for a nominal class the probabilities."""
        target = header.class_attribute
        if not target.isNominal():
            return [self._class_numbers(values) for values in (actual, predicted, predicted - actual)]
        names = [f"{position}:{quoted(label)}" for position, label in enumerate(target.labels, 1)]
        true, chosen = codes_of(actual), codes_of(predicted)
        # The code -1 picks the last text. Weka writes an unknown class as "1:?".
        columns = [
            _texts_at([self._class_cell(name) for name in [*names, "1:?"]], true),
            _texts_at([self._class_cell(name) for name in [*names, "?"]], chosen),
            _texts_at(["", "+"], ((true != chosen) & (true >= 0) & (chosen >= 0)).astype(np.intp)),
        ]
        if not self.distribution:
            confidence = np.where(chosen < 0, np.nan, distributions[np.arange(len(chosen)), chosen])
            return [*columns, _number_texts(confidence, self.decimals)]
        for label, probabilities in enumerate(np.where(chosen[:, None] < 0, np.nan, distributions).T):
            column = _number_texts(probabilities, self.decimals)
            for row in np.flatnonzero(chosen == label).tolist():
                column[row] = "*" + column[row]
            columns.append(column)
        return columns

    def _attribute_columns(self, data: Data, rows: Ints, columns: list[int]) -> list[Column]:
        """Return the listed attributes' values, written as in an ARFF file."""
        if not columns:
            return []
        assert isinstance(data, Instances)
        texts = []
        for column, cells in zip(columns, data.store.take_rows(rows).columns(columns), strict=True):
            if data.header.attributes[column].kind == "numeric":
                texts.append(_number_texts(cells, 6))
                continue
            distinct, positions = np.unique(cells, return_inverse=True)
            words = [
                "?" if math.isnan(cell) else self._escaped(quoted(cell_text(data, column, cell)))
                for cell in distinct.tolist()
            ]
            texts.append(_texts_at(words, positions))
        return texts

    def _escaped(self, text: str) -> str:
        """Return a name or label as this format writes it."""
        return text

    def _class_cell(self, text: str) -> str:
        return self._escaped(text)

    def _class_numbers(self, values: Floats) -> Column:
        return _number_texts(values, self.decimals)

    def _heading(self, header: Header, names: list[str]) -> str:
        raise NotImplementedError

    def _lines(
        self, header: Header, numbering: list[Sequence[int]], predictions: list[Column], values: list[Column]
    ) -> str:
        raise NotImplementedError


class PlainText(PredictionList):
    """Aligned columns, with the attributes in parentheses."""

    def _class_cell(self, text: str) -> str:
        return text.rjust(7 + self.decimals)

    def _class_numbers(self, values: Floats) -> Column:
        width, places = 7 + self.decimals, self.decimals
        return [
            text.rjust(width) if text == "?" else padded(text, width, places)
            for text in _number_texts(values, places)
        ]

    def _heading(self, header: Header, names: list[str]) -> str:
        heading = " ".join(name.rjust(9) for name in self._numbering_names()) + "     actual  predicted"
        if header.class_attribute.isNominal():
            heading += " error distribution" if self.distribution else " error prediction"
        else:
            heading += "      error"
        return f"{heading} ({','.join(names)})\n" if names else f"{heading}\n"

    def _lines(
        self, header: Header, numbering: list[Sequence[int]], predictions: list[Column], values: list[Column]
    ) -> str:
        # One pattern for all rows is much quicker than padding each cell.
        pattern = "%9d " * len(numbering) + "%s %s"
        if header.class_attribute.isNominal():
            probabilities = len(predictions) - 3  # They follow the actual, predicted and error columns.
            pattern += "  %2s   " + ",".join(["%s"] * probabilities)
        else:
            pattern += " %s"
        pattern += f" ({','.join(['%s'] * len(values))})\n" if values else " \n"
        return "".join([pattern % cells for cells in zip(*numbering, *predictions, *values, strict=True)])


class CSV(PredictionList):
    """Cells with commas between."""

    use_tab = Option(False, "-use-tab", "Put tabs between the cells.")

    def _escaped(self, text: str) -> str:
        """Keep Weka's spelling, unless a spreadsheet would run the cell or cut it in two."""
        if re.match(r"\s*[-+=@].", text, re.DOTALL) and not re.fullmatch(r"[-+][\d.]+", text):
            text = f"'{text}'"
        splits = re.search('[\t"\r\n]' if self.use_tab else '[,"\r\n]', text)
        return '"' + text.replace('"', '""') + '"' if splits else text

    def _joined(self, cells: Sequence[str]) -> str:
        return ("\t" if self.use_tab else ",").join(cells) + "\n"

    def _heading(self, header: Header, names: list[str]) -> str:
        labels = header.class_attribute.numValues()
        last = ["distribution", *[""] * (labels - 1)] if self.distribution else ["prediction"]
        return self._joined(
            [
                *self._numbering_names(),
                "actual",
                "predicted",
                "error",
                *(last if labels else []),
                *map(self._escaped, names),
            ]
        )

    def _lines(
        self, header: Header, numbering: list[Sequence[int]], predictions: list[Column], values: list[Column]
    ) -> str:
        pattern = self._joined(["%s"] * (len(numbering) + len(predictions) + len(values)))
        return "".join([pattern % cells for cells in zip(*numbering, *predictions, *values, strict=True)])


class Null(PredictionList):
    """Nothing at all."""

    def text(self, evaluation: Statistics, data: Data) -> Iterator[str]:
        """Yield nothing."""
        yield from ()


def list_from_spec(spec: str) -> PredictionList:
    """Make the format that the text after ``-classifications`` names, with its options."""
    formats = {format.__name__: format for format in (PlainText, CSV, Null)}
    name, *options = splitOptions(spec) or [""]
    short = name.rpartition(".")[2]
    if short not in formats:
        raise OptionError(
            f"-classifications takes PlainText, CSV or Null, not {name!r}.{suggestion(short, formats)}"
        )
    lister = formats[short]()
    lister.setOptions(options)
    return lister
