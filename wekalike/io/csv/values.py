"""What the text in a CSV cell stands for: nothing, a text, a number or a date.

A text that would be taken for something else, or run as a formula, is written after an apostrophe, as in a
spreadsheet. `escaped` adds that mark and `unescaped` removes it.
"""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from wekalike.java.dates import parse_dates
from wekalike.runtime.arrays import Floats

MISSING = ("", "?")
# How R, spreadsheets, pandas and databases write a missing value. -as-nominal keeps these as labels.
NOT_AVAILABLE = ("na", "n/a", "#n/a", "nan", "-nan", "+nan", "null", "<na>")

_FORMULA_STARTS = ("=", "+", "-", "@")
_SPACE_AT_END = re.compile(r"'*+\s")  # matched against the reversed text, which is quick


def _number_regex(mark: str, groups: str) -> re.Pattern[str]:
    group = rf"(?P<group>[{groups} \xa0\u202f'\u2019])"
    whole = rf"[1-9][0-9]{{0,2}}{group}(?:[0-9]{{3}}(?P=group))*[0-9]{{3}}|[0-9]*+"
    return re.compile(
        r"(?P<bracket>\()?(?P<sign>[-+\u2212]?)(?:[$€£¥] ?(?P<late>-?))?"
        rf"(?=[{mark}]?[0-9])(?P<whole>{whole})(?:[{mark}](?P<fraction>[0-9]*+))?"
        r"(?:[eE](?P<power>[+-]?[0-9]{1,9}))?(?:[ \xa0\u202f]?(?P<unit>[%$€£¥]))?(?(bracket)\))"
    )


_INFINITY = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE | re.ASCII)


class NumberFormat:
    """One way to write numbers. If ``grouped``, the other mark may stand between thousands."""

    def __init__(self, mark: str, grouped: bool):
        self.mark = mark
        self._plain = re.compile(rf"[+-]?[0-9]++(?:[{mark}][0-9]++)?")
        self._full = _number_regex(mark, ",.".replace(mark, "") * grouped)

    def value(self, text: str) -> float | None:
        """Return the number in a text, which may be an amount of money or a percentage, or None."""
        if self._plain.fullmatch(text):
            return float(text.replace(",", "."))
        found = self._full.fullmatch(text)
        if not found:
            return float(text) if _INFINITY.fullmatch(text) else None
        whole = found["whole"].replace(found["group"] or "_", "")
        power = int(found["power"] or 0) - 2 * (found["unit"] == "%")
        size = float(f"{whole or 0}.{found['fraction'] or 0}e{power}")
        return -size if found["bracket"] or found["late"] or found["sign"] in ("-", "\u2212") else size


POINT, COMMA = NumberFormat(".", True), NumberFormat(",", True)


def looks_numeric(text: str) -> bool:
    """Tell whether a text is a number with either decimal mark."""
    return POINT.value(text) is not None or COMMA.value(text) is not None


def find_number_format(columns: Iterable[Iterable[str]], delimiter: str) -> NumberFormat:
    """Tell the decimal mark from cells that can be read only one way. Without any, allow no grouping."""
    votes = {POINT: 0, COMMA: 0}
    for column in columns:
        marked = [text for text in dict.fromkeys(map(str.strip, column)) if "." in text or "," in text][:50]
        fits = {way: {text for text in marked if way.value(text) is not None} for way in votes}
        for way, other in ((POINT, COMMA), (COMMA, POINT)):
            # A column votes for a format that reads most of its cells, and one that the other cannot read.
            if len(fits[way]) >= 0.8 * len(marked) and fits[way] - fits[other]:
                votes[way] += 1
    if not any(votes.values()):
        return NumberFormat("," if delimiter == ";" else ".", False)
    return POINT if votes[POINT] >= votes[COMMA] or (votes[POINT] and delimiter == ",") else COMMA


def is_gap_among_labels(text: str) -> bool:
    """Tell whether a text means a missing value even in a column of words. Na and Nan are words."""
    return text.lower() in NOT_AVAILABLE and not (text.isalpha() and text.istitle())


def is_typed(text: str) -> bool:
    """Tell whether a text could be taken for a number, a date or a missing one."""
    if text[:1].isalpha() and text[:2].lower() not in _TYPED_WORD_STARTS:  # Most texts end here, quickly.
        return False
    return looks_numeric(text) or text.lower() in NOT_AVAILABLE or bool(_DATE.fullmatch(text))


def _needs_escape(text: str) -> bool:
    bare = text.lstrip("'")
    return bare in MISSING or bare.startswith(_FORMULA_STARTS) or bare[0].isspace() or is_typed(bare)


def escaped(text: str, as_text: bool) -> str:
    """Put an apostrophe, a spreadsheet's sign for text, before a text that would run or be misread.

    A number or date gets one only if ``as_text``. A text that ends in white space gets one at each end.
    """
    if _SPACE_AT_END.match(text[::-1]):
        return f"'{text}'"
    is_harmless = (
        not as_text
        and is_typed(text)
        and (text[0] not in _FORMULA_STARTS or _is_signed(text))
        and "," not in text  # A reader would conclude that the file has decimal commas.
    )
    return "'" + text if not is_harmless and _needs_escape(text) else text


def _is_signed(text: str) -> bool:
    return bool(re.fullmatch(r"[+-][0-9]+(\.[0-9]+)?", text))


def unescaped(cell: str) -> str | None:
    """Undo `escaped` for a cell without padding, or return None if it is not escaped."""
    if not cell.startswith("'"):
        return None
    if cell.endswith("'") and _SPACE_AT_END.match(cell[-2:0:-1]):
        return cell[1:-1]
    return cell[1:] if _needs_escape(cell[1:]) else None


_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}"
_DATE = re.compile(
    rf"(?:(?P<year>[0-9]{{4}})[-/.](?P<month>[0-9]{{1,2}})[-/.](?P<day>[0-9]{{1,2}})"
    rf"|(?P<a>[0-9]{{1,2}}|{_MONTH})(?P<mark>[-/. ])(?P<b>[0-9]{{1,2}}|{_MONTH})(?:(?P=mark)|, )"
    r"(?P<last>[0-9]{4}|(?<=[/a-zA-Z])[0-9]{2}|(?<=[a-zA-Z][- ])[0-9]{2}))"
    r"(?:(?:T|,? )(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})"
    r"(?::(?P<second>[0-9]{2})(?:[.,](?P<part>[0-9]+))?)?"
    r"(?: ?(?P<half>[AaPp])[Mm])? ?(?P<zone>Z|UTC|GMT|[+-][0-9]{2}(?::?[0-9]{2})?)?)?",
    re.ASCII,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TYPED_WORD_STARTS = {word[:2] for word in (*_MONTHS, *NOT_AVAILABLE, "inf")}


class Dates(NamedTuple):
    """The dates in some texts, NaN where there is none, and a text that leaves day and month in doubt."""

    values: Floats
    doubt: int | None = None


def find_dates(texts: Sequence[str]) -> Dates:
    """Read dates in ISO form or another common one. Days over 12 tell whether the day comes first."""
    found = list(map(_DATE.fullmatch, texts))

    def reading(day_first: bool) -> Floats:
        return parse_dates([_spelt_out(date, day_first) if date else "" for date in found], "y M d H m s S X")

    day_first = reading(True)
    if not any(date and date["mark"] for date in found):
        return Dates(day_first)
    month_first = reading(False)
    misfits_day_first, misfits_month_first = np.isnan(day_first).sum(), np.isnan(month_first).sum()
    if misfits_day_first != misfits_month_first:
        return Dates(day_first if misfits_day_first < misfits_month_first else month_first)
    differ = np.flatnonzero((day_first != month_first) & ~(np.isnan(day_first) & np.isnan(month_first)))
    return Dates(day_first, int(differ[0]) if len(differ) else None)


def _spelt_out(date: re.Match[str], day_first: bool) -> str:
    year, month, day, a, mark, b, last, hour, minute, second, part, half, zone = date.groups()
    if mark:
        day, month = (a, b) if b.isalpha() or (a.isdigit() and (day_first or mark == ".")) else (b, a)
        year, month = last, _MONTHS.index(month[:3].lower()) + 1 if month.isalpha() else month
    if half:
        hour = int(hour) % 12 + 12 * (half in "Pp") if int(hour) <= 12 else math.nan
    return f"{year} {month} {day} {hour or 0} {minute or 0} {second or 0} {part or '':0<3.3} {zone or 'Z'}"
