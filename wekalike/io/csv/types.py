"""Giving each column of CSV text its type."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.conversion import columns
from wekalike.data.conversion.columns import Filled
from wekalike.io.csv.values import MISSING, NOT_AVAILABLE, Numerals, find_dates, looks_numeric, unguarded
from wekalike.java.dates import parse_dates
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.errors import DataError


class Texts(NamedTuple):
    """A column's distinct cells in the order in which they first appear, and each row's position there."""

    distinct: list[str]
    codes: Ints


@dataclass
class Typer:
    """Types the columns of one file."""

    numerals: Numerals
    missing: tuple[str, ...] = MISSING
    date_format: str | None = None
    line_of: Callable[[int], int | None] = lambda row: None

    def typed(self, name: str, cells: Texts, wanted: Attribute | None) -> Filled:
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


class _Column:
    def __init__(self, typer: Typer, name: str, cells: Texts):
        self._typer, self._name, self._codes = typer, name, cells.codes
        stripped = list(map(str.strip, cells.distinct))
        literal = list(map(unguarded, stripped))
        self._is_guarded = any(text is not None for text in literal)
        self.texts = [
            text if text is not None else None if cell in typer.missing else cell
            for cell, text in zip(stripped, literal, strict=True)
        ]
        # The positions of the texts that would be values in a column of numbers or dates.
        self._known = [
            at for at, text in enumerate(self.texts) if text is not None and text.lower() not in NOT_AVAILABLE
        ]
        self._values = [self.texts[at] or "" for at in self._known]

    def inferred(self) -> Filled:
        if self._is_guarded:
            return self.labels(())
        numbers = self.as_numbers()
        if not np.isnan(numbers).any():
            return self.numbers(numbers)
        fits = np.array(list(map(looks_numeric, self._values)), dtype=bool)
        if self._mostly(fits):
            return self.numbers(numbers)
        return self.dates("", required=False) or self.labels(())

    def _counts(self) -> Ints:
        return np.bincount(self._codes, minlength=len(self.texts))[self._known]

    def _spread(self, values: Floats) -> Floats:
        table = np.full(len(self.texts), math.nan)
        table[self._known] = values
        return table.take(self._codes)

    def _fault(self, at: int, message: str) -> DataError:
        line = self._typer.line_of(int((self._codes == self._known[at]).argmax()))
        return DataError(f"column {self._name!r} has {self._values[at][:60]!r}, {message}", line=line)

    def _refuse(self, wrong: Bools, kind: str, advice: str = "") -> None:
        if wrong.any():
            raise self._fault(
                int(wrong.argmax()),
                f"which is not {kind}. {advice}Correct the cell, pass -missing if it means a missing value, "
                "or pass -as-nominal or -as-string with the column's name",
            )

    def as_numbers(self) -> Floats:
        return np.array(list(map(self._typer.numerals.value, self._values)), dtype=np.float64)

    def numbers(self, values: Floats) -> Filled:
        wrong = np.isnan(values)
        if wrong.any() and looks_numeric(self._values[wrong.argmax()]):
            raise self._fault(
                int(wrong.argmax()),
                "and it is unclear whether that holds a decimal mark or a mark between thousands. Pass "
                "-decimal-mark with . or , and use one form throughout, or pass -as-nominal for labels",
            )
        self._refuse(wrong, "a number")
        return Filled(Attribute(self._name), self._spread(values))

    def dates(self, pattern: str, required: bool) -> Filled | None:
        """Read dates in the pattern of the options or the training data, or else in a common form."""
        named = self._typer.date_format
        values = np.full(len(self._values), math.nan)
        for each in filter(None, [named, pattern]):
            values = parse_dates(self._values, each)
            if not np.isnan(values).any():
                return Filled(Attribute.date(self._name, each), self._spread(values))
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
        return bool(fits.all() or (fits.any() and columns.is_stray(self._counts(), fits)))

    def labels(self, first: tuple[str, ...]) -> Filled:
        # Weka's own CSV files have single quotes around a label that holds a blank.
        unquoted: dict[str | None, str] = {f"'{label}'": label for label in first}
        unquoted.update(zip(first, first, strict=True))
        texts = [unquoted.get(text, text) for text in self.texts]
        if first == columns.BINARY:  # 1.0 is how many programs write 1 in a column that has gaps.
            numbers = [self._typer.numerals.value(text or "") for text in texts]
            texts = [str(int(n)) if n in (0, 1) else text for n, text in zip(numbers, texts, strict=True)]
        words = {text.lower() for text in first or self._values}
        if words and not self._is_guarded and (first == columns.BINARY or words <= {"true", "false"}):
            known = set(self._known)
            texts = [text if at in known else None for at, text in enumerate(texts)]
        return columns.labels(self._name, texts, self._codes, first)
