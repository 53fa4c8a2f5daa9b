"""Dates in the patterns of Java's SimpleDateFormat, as milliseconds since 1970 UTC.

A pattern is compiled once into a regular expression with one group per field. The fields, named by their
pattern letters, then become instants by arithmetic that works on single numbers and on arrays alike.
"""

import functools
import math
import re
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wekalike.java.calendar import DAY, date_of, day_number, weekday
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError

DEFAULT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"
# From coarse to fine.
ISO_PATTERNS = ("yyyy-MM-dd", DEFAULT_DATE_FORMAT, DEFAULT_DATE_FORMAT + ".SSS")
MAX_PATTERN_LENGTH = 200

_NUMERIC = "ydDHhkKmsSuM"
_NAMES = {
    "M": "January February March April May June July August September October November December".split(),  # noqa: SIM905
    "E": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
    "a": ["AM", "PM"],
    "G": ["AD", "BC"],
}
_ZONE_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
    "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "HST": -10, "AKST": -9,
    "AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4,
}  # fmt: skip
_ZONE = rf"(?:GMT|UTC)?[+-](?:[01][0-9]|2[0-3]|[0-9])(?::?[0-5][0-9])?|{'|'.join(_ZONE_HOURS)}"
_RANGES = {"H": (0, 23), "k": (1, 24), "h": (1, 12), "K": (0, 11), "m": (0, 59), "s": (0, 59), "S": (0, 999)}
_PIECE = re.compile(r"([A-Za-z])\1*|''|'(?:[^']|'')++'|[^A-Za-z']+|'")


def check_pattern(pattern: str) -> None:
    """Raise a `DataError` unless dates can be read and written in this pattern."""
    _compiled(pattern)


def parse_date(text: str, pattern: str) -> float:
    """Read one date. With no zone in the pattern it is in UTC."""
    compiled = _compiled(pattern)
    if found := compiled.regex.fullmatch(text):
        fields = zip(compiled.readers, found.groups(), strict=True)
        instant, valid = _instant({letter: read(part) for (letter, read), part in fields})
        if valid:
            return float(instant)
    fault = "is not a real date in" if found else "does not fit"
    raise DataError(f"{text[:80]!r} {fault} the pattern {pattern!r}")


def parse_dates(texts: Sequence[str], pattern: str) -> Floats:
    """Read many dates, with NaN for each text that is none."""
    compiled = _compiled(pattern)
    rows = [found and found.groups() for found in map(compiled.regex.fullmatch, texts)]
    fitting = [row for row in rows if row is not None]
    instant, valid = _instant(
        {
            letter: np.fromiter(map(read, [row[at] for row in fitting]), np.int64, len(fitting))
            for at, (letter, read) in enumerate(compiled.readers)
        }
    )
    dates = np.full(len(rows), math.nan)
    dates[np.array([row is not None for row in rows], dtype=bool)] = np.where(valid, instant, math.nan)
    return dates


def format_date(milliseconds: float, pattern: str) -> str:
    """Write one date, in UTC."""
    return format_dates(np.array([milliseconds], dtype=np.float64), pattern)[0]


def format_dates(milliseconds: Floats, pattern: str) -> list[str]:
    """Write many dates, in UTC."""
    if not (abs(milliseconds) < 2**53).all():
        raise DataError(f"{abs(milliseconds).max():g} milliseconds since 1970 is no date")
    days, clock = np.divmod(np.rint(milliseconds).astype(np.int64), DAY)
    year, month, day = date_of(days)
    hour = clock // 3_600_000
    fields = {
        "y": np.where(year > 0, year, 1 - year), "G": 1 + (year < 1), "M": month, "d": day,
        "D": days - day_number(year, 1, 1) + 1, "E": weekday(days), "u": weekday(days), "a": 1 + hour // 12,
        "H": hour, "k": (hour + 23) % 24 + 1, "K": hour % 12, "h": (hour + 11) % 12 + 1,
        "m": clock // 60_000 % 60, "s": clock // 1000 % 60, "S": clock % 1000,
    }  # fmt: skip
    template, columns = "", []
    for letter, text in _compiled(pattern).pieces:
        if letter not in fields:
            template += {"Z": "+0000", "X": "Z", "z": "UTC"}.get(letter, text.replace("%", "%%"))
        elif _is_numeric(letter, text):
            template += f"%0{len(text)}d"
            columns.append((fields[letter] % 100 if text == "yy" else fields[letter]).tolist())
        else:
            template += "%s"
            names = [name if len(text) > 3 else name[:3] for name in _NAMES[letter]]
            columns.append([names[number - 1] for number in fields[letter].tolist()])
    return [template % row for row in (zip(*columns, strict=True) if columns else [()] * len(days))]


def iso_pattern(milliseconds: Floats) -> str:
    """Return the shortest ISO pattern that holds these dates."""
    known = milliseconds[np.isfinite(milliseconds)]
    return ISO_PATTERNS[int((known % DAY).any()) + int((known % 1000).any())]


def _is_numeric(letter: str, text: str) -> bool:
    return bool(letter) and letter in _NUMERIC and (letter != "M" or len(text) < 3)


class _Pattern:
    """A compiled pattern. Its ``pieces`` are fields like ("y", "yyyy") and literals like ("", "-")."""

    def __init__(self, pattern: str):
        if len(pattern) > MAX_PATTERN_LENGTH:
            raise DataError(f"a date pattern is longer than the limit of {MAX_PATTERN_LENGTH} characters")
        self.pieces = [self._piece(found, pattern) for found in _PIECE.finditer(pattern)]
        self.readers: list[tuple[str, Callable[[str], int]]] = []
        parts = []
        for at, (letter, text) in enumerate(self.pieces, 1):
            if not letter:
                parts.append(re.escape(text))
            elif _is_numeric(letter, text):
                touches = at < len(self.pieces) and _is_numeric(*self.pieces[at])
                parts.append(rf"[ \t]*+([0-9]{{1,{min(len(text), 8) if touches else 8}}}+)")
                self.readers.append((letter, _year if text in ("y", "yy") else int))
            elif letter in _NAMES:
                names = list(enumerate((name.lower() for name in _NAMES[letter]), 1))
                numbers = {name[:length]: number for length in (None, 3) for number, name in names}
                parts.append(rf"[ \t]*+((?>(?i:{'|'.join(numbers)})))")
                self.readers.append((letter, functools.partial(_named, numbers)))
            else:
                parts.append(rf"[ \t]*+((?>{_ZONE}))")
                self.readers.append(("Z", _offset))
        has_zone = any(letter == "Z" for letter, _ in self.readers)
        self.regex = re.compile("".join(parts) + ("" if has_zone else "Z?"), re.ASCII)

    @staticmethod
    def _piece(found: re.Match[str], pattern: str) -> tuple[str, str]:
        text, letter = found[0], (found[1] or "").replace("L", "M")
        if text == "'":
            raise DataError(f"a quote is not closed in the date pattern {pattern!r}")
        if letter not in _NUMERIC + "EaGZXz":
            raise DataError(
                f"the date pattern {pattern!r} has the letter {letter!r}, which is not supported. "
                "The usual ones are yyyy-MM-dd HH:mm:ss; put literal text in single quotes"
            )
        is_quoted = text[0] == "'" and text != "''"
        return letter, (text[1:-1] if is_quoted else text).replace("''", "'")


_compiled = functools.lru_cache(maxsize=256)(_Pattern)


def _named(numbers: dict[str, int], text: str) -> int:
    return numbers[text.lower()]


def _year(text: str) -> int:
    """Return a year. Two digits yy are returned as -1 - yy, so that `_instant` can choose their century."""
    return -1 - int(text) if len(text) == 2 else int(text)


@functools.lru_cache(maxsize=256)
def _offset(zone: str) -> int:
    """Return a zone's minutes east of UTC."""
    if zone in _ZONE_HOURS:
        return _ZONE_HOURS[zone] * 60
    digits = re.sub("[^0-9]", "", zone)
    minutes = int(digits) * 60 if len(digits) < 3 else int(digits[:-2]) * 60 + int(digits[-2:])
    return -minutes if "-" in zone else minutes


def _instant(fields: dict[str, Any]) -> tuple[Any, Any]:
    """Return the milliseconds since 1970, and whether the date exists. ``fields`` go by pattern letter."""
    year, month, day = fields.get("y", 1970), fields.get("M", 1), fields.get("d", 1)
    # As in Java, a two-digit year lies between 80 years before today and 20 years after.
    today = time.gmtime()
    first = today.tm_year - 80
    short = first + (-1 - year - first) % 100
    short += 100 * ((short == first) & (month * 32 + day < today.tm_mon * 32 + today.tm_mday))
    year = year + (year < 0) * (short - year)
    valid = (year > 0) & (year < 200_000)
    year = year + (fields.get("G", 1) == 2) * (1 - 2 * year)
    days = day_number(year, 1, 1) + fields["D"] - 1 if "D" in fields else day_number(year, month, day)
    if "d" not in fields and "D" not in fields:  # A weekday alone means the month's first such day.
        days = days + (fields.get("E", fields.get("u", weekday(days))) - weekday(days)) % 7
    hour = (
        fields["H"] if "H" in fields
        else fields["k"] % 24 if "k" in fields
        else fields.get("h", fields.get("K", 0)) % 12 + 12 * (fields.get("a", 1) - 1)
    )  # fmt: skip
    real = date_of(days)
    valid = valid & (real[0] == year)
    implied = {"M": real[1], "d": real[2], "E": weekday(days), "u": weekday(days), "a": 1 + hour // 12}
    for letter, value in fields.items():
        if letter in implied:
            valid = valid & (value == implied[letter])
        elif letter in _RANGES:
            valid = valid & (_RANGES[letter][0] <= value) & (value <= _RANGES[letter][1])
    minutes = hour * 60 + fields.get("m", 0) - fields.get("Z", 0)
    return days * DAY + minutes * 60_000 + fields.get("s", 0) * 1000 + fields.get("S", 0), valid
