"""Turning a column of CSV text into numbers, dates, labels or strings.

Each distinct text is parsed once. The type is the one that the options or the training data ask for, or else
the first of numbers, dates and labels that fits.
"""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.cells import looked_up
from wekalike.data.conversion import columns
from wekalike.data.conversion.columns import ColumnData, Guess
from wekalike.data.screening.identifiers import may_be_id
from wekalike.io.csv.values import (
    MISSING,
    NOT_AVAILABLE,
    NumberFormat,
    find_dates,
    is_gap_among_labels,
    is_typed,
    looks_numeric,
    unescaped,
)
from wekalike.java.dates import parse_dates
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.errors import DataError

_PLAIN_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")  # what a number is written back as, digit for digit
_LONGEST_GAP = max(map(len, NOT_AVAILABLE))


class EncodedTexts(NamedTuple):
    """A column's distinct cells in the order in which they first appear, and each row's position there."""

    distinct: list[str]
    codes: Ints


class Cells(NamedTuple):
    """A table's ``columns``, as texts or as numbers.

    The numbers may be views of a ``matrix`` that has room for every column with a name.
    """

    columns: list[EncodedTexts | Floats]
    matrix: Floats | None = None


@dataclass
class ColumnParser:
    """Parses the columns of one file. ``line_of`` gives a row's line, for messages."""

    number_format: NumberFormat
    missing: tuple[str, ...] = MISSING
    date_format: str | None = None
    line_of: Callable[[int], int | None] = lambda row: None

    def parse(self, name: str, cells: EncodedTexts, wanted: Attribute | None) -> ColumnData:
        """Return a column of the ``wanted`` type, or else of the type that its cells suggest."""
        column = _Column(self, name, cells)
        if wanted is None:
            return column.inferred()
        if wanted.isNominal():
            return column.labels(wanted.labels)
        if wanted.kind == "numeric":
            return column.numbers(column.as_numbers())
        if wanted.isDate():
            return column.dates(wanted.getDateFormat(), required=True) or column.labels(())
        return columns.strings(name, column.texts, cells.codes)

    def parse_labels(self, name: str, cells: EncodedTexts) -> ColumnData:
        """Return the column that `parse` would infer if its cells had a word among them."""
        return _Column(self, name, cells).inferred_labels()

    def parse_ids(self, name: str, cells: EncodedTexts) -> ColumnData:
        """Return a column that is written back just as it was read: plain whole numbers, or else strings."""
        column = _Column(self, name, cells)
        if all(_PLAIN_WHOLE.fullmatch(text) for text in column.texts if text is not None):
            numbers = [math.nan if text is None else float(text) for text in column.texts]
            return ColumnData(Attribute(name), looked_up(numbers, cells.codes))
        return columns.strings(name, column.texts, cells.codes)


class _Column:
    """One column's distinct ``texts``, without padding or escapes, and None for a missing value."""

    def __init__(self, parser: ColumnParser, name: str, cells: EncodedTexts):
        self._parser, self._name, self._codes = parser, name, cells.codes
        # A column may have a million texts, so each test starts with something that rules out most of them.
        stripped = list(map(str.strip, cells.distinct))
        self.texts = [None if cell in parser.missing else cell for cell in stripped]
        literal = {at: unescaped(cell) for at, cell in enumerate(stripped) if cell[:1] == "'"}
        self._is_escaped = False
        for at, text in literal.items():
            if text is not None:
                self.texts[at], self._is_escaped = text, True
        # The positions of the texts that would be values in a column of numbers or dates.
        self._known = [
            at
            for at, text in enumerate(self.texts)
            if text is not None and (len(text) > _LONGEST_GAP or text.lower() not in NOT_AVAILABLE)
        ]
        self._values = [self.texts[at] or "" for at in self._known]

    def inferred(self) -> ColumnData:
        if self._is_escaped:  # Whoever wrote the file has marked its texts, so they stand as they are.
            return self.labels(())._replace(guess=Guess.TYPE | Guess.ROLE)
        if self._is_plainly_text():
            return self.inferred_labels()
        fits = np.array(list(map(looks_numeric, self._values)), dtype=bool)
        if not self._mostly(fits):
            return self.dates("", required=False) or self.inferred_labels()
        if not fits.all() and may_be_id(self._name, len(self._values), int(self._counts().sum())):
            return self.inferred_labels()
        numerals = list(itertools.compress(self._values, fits))
        if not columns.are_codes(numerals):
            return self.numbers(self.as_numbers())
        codes = self.inferred_labels()
        # Zip codes all have one length. Otherwise the zero may be a slip in a column of quantities.
        if any(text[0] == "0" and len(text) > 1 for text in numerals) and len(set(map(len, numerals))) > 1:
            return codes._replace(note="leading zeros make the numbers labels. -as-numeric reads numbers.")
        return codes

    def _is_plainly_text(self) -> bool:
        """Tell whether the first texts have too many words to be slips. That spares parsing a million ids."""
        too_many = max(3, len(self._codes) // 10) + 1
        words = itertools.filterfalse(is_typed, self._values[: 2 * too_many])
        return not self._parser.date_format and len(list(itertools.islice(words, too_many))) == too_many

    def inferred_labels(self) -> ColumnData:
        gaps = self._gaps()
        column = columns.labels(self._name, [None if t in gaps else t for t in self.texts], self._codes)
        are_truths = all(text.lower() in ("true", "false") for text in self._values)
        if gaps and not are_truths:
            return column._replace(note=f"{min(gaps)} was read as missing. -as-nominal keeps it as a label.")
        return column

    def _gaps(self) -> set[str]:
        """Return the texts such as NA that mean a missing value, unless they were escaped."""
        if self._is_escaped or len(self._known) == len(self.texts):
            return set()
        return {
            text for text in self.texts if text and len(text) <= _LONGEST_GAP and is_gap_among_labels(text)
        }

    def _counts(self) -> Ints:
        return np.bincount(self._codes, minlength=len(self.texts))[self._known]

    def _spread(self, values: Floats) -> Floats:
        """Return each row's cell, given the value of each known text."""
        table = np.full(len(self.texts), math.nan)
        table[self._known] = values
        return table.take(self._codes)

    def _fault(self, at: int, message: str) -> DataError:
        line = self._parser.line_of(int((self._codes == self._known[at]).argmax()))
        return DataError(f"column {self._name!r} has {self._values[at][:60]!r}, {message}", line=line)

    def _refuse(self, wrong: Bools, kind: str, advice: str = "") -> None:
        if wrong.any():
            raise self._fault(
                int(wrong.argmax()),
                f"which is not {kind}. {advice}Correct the cell, pass -missing if it means a missing value, "
                "or pass -as-nominal, -as-string or -ignore with the column's name",
            )

    def as_numbers(self) -> Floats:
        return np.array(list(map(self._parser.number_format.value, self._values)), dtype=np.float64)

    def numbers(self, values: Floats) -> ColumnData:
        wrong = np.isnan(values)
        if wrong.any() and looks_numeric(self._values[wrong.argmax()]):
            raise self._fault(
                int(wrong.argmax()),
                "and it is unclear whether that holds a decimal mark or a mark between thousands. Pass "
                "-decimal-mark with . or , and use one form throughout, or pass -as-nominal for labels",
            )
        self._refuse(wrong, "a number")
        return ColumnData(Attribute(self._name), self._spread(values))

    def dates(self, pattern: str, required: bool) -> ColumnData | None:
        """Read dates in the pattern of the options or the training data, or else in a common form."""
        named = self._parser.date_format
        values = np.full(len(self._values), math.nan)
        for each in filter(None, [named, pattern]):
            values = parse_dates(self._values, each)
            if not np.isnan(values).any():
                return ColumnData(Attribute.date(self._name, each), self._spread(values))
            if each == named and not np.isnan(values).all():
                break
        else:
            values, doubt = find_dates(self._values)
            if doubt is not None and (required or self._mostly(~np.isnan(values))):
                raise self._fault(
                    doubt,
                    "and it is unclear whether the day or the month comes first. Pass -date-format with a "
                    "pattern such as dd/MM/yyyy or MM/dd/yyyy, or -as-nominal with the column's name",
                )
        if not (required or self._mostly(~np.isnan(values))):
            return None
        self._refuse(np.isnan(values), "a date in a known form", "-date-format names another. ")
        return columns.dates(self._name, self._spread(values))

    def _mostly(self, fits: Bools) -> bool:
        return bool(fits.all() or (fits.any() and columns.has_stray_words(self._counts(), fits)))

    def labels(self, first: tuple[str, ...]) -> ColumnData:
        """Return labels as they are written, after the ``first`` ones, which the training data has."""
        # Weka's own CSV files have single quotes around a label that holds a blank.
        unquoted: dict[str | None, str] = {f"'{label}'": label for label in first}
        unquoted.update(zip(first, first, strict=True))
        texts = [unquoted.get(text, text) for text in self.texts]
        if first == columns.BINARY:  # 1.0 is how many programs write 1 in a column that has gaps.
            numbers = [self._parser.number_format.value(text or "") for text in texts]
            texts = [str(int(n)) if n in (0, 1) else text for n, text in zip(numbers, texts, strict=True)]
        if first:
            gaps = self._gaps().difference(first)
            texts = [None if text in gaps else text for text in texts]
        return columns.labels(self._name, texts, self._codes, first)
