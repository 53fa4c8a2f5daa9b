"""Java's calendar: Julian until 4 October 1582, Gregorian from the next day. It takes numbers or arrays."""

from typing import Any

import numpy as np

from wekalike.runtime.arrays import Bools, Floats, Ints

DAY = 86_400_000  # in milliseconds

_EPOCH = 2_440_588  # the Julian day number of 1 January 1970
_REFORM = -141_427  # 15 October 1582, in days since 1970


def day_number(year: Any, month: Any, day: Any) -> Any:
    """Return the days since 1970. An impossible date runs over into the next month."""
    early = (14 - month) // 12
    years, months = year + 4800 - early, month + 12 * early - 3
    julian = day + (153 * months + 2) // 5 + 365 * years + years // 4 - 32_083 - _EPOCH
    correction = years // 400 - years // 100 + 38
    return julian + correction * (julian + correction >= _REFORM)


def date_of(days: Any) -> tuple[Any, Any, Any]:
    """Return the year, month and day. The year before 1 is 0."""
    number = days + _EPOCH
    shifted = number + 1401 + (days >= _REFORM) * ((4 * number + 274_277) // 146_097 * 3 // 4 - 38)
    quarter_days = 4 * shifted + 3
    fifths = 5 * (quarter_days % 1461 // 4) + 2
    month = (fifths // 153 + 2) % 12 + 1
    return quarter_days // 1461 - 4716 + (14 - month) // 12, month, fifths % 153 // 5 + 1


def from_gregorian(milliseconds: Floats) -> Floats:
    """Return the instants that have the same dates in Java's calendar as these have in numpy's.

    numpy, pandas and Parquet use the Gregorian calendar for all years. Their 1 January of the year 1, a
    common stand-in for "always", would otherwise show here as 3 January.
    """
    is_early = milliseconds < _REFORM * DAY
    if not is_early.any():
        return milliseconds
    days = (milliseconds[is_early] // DAY).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    year, month = np.divmod(months.astype(np.int64), 12)
    same_dates = day_number(year + 1970, month + 1, (days - months).astype(np.int64) + 1)
    return _moved(milliseconds, is_early, same_dates)


def to_gregorian(milliseconds: Floats) -> Floats:
    """Undo `from_gregorian`. A leap day that only the Julian calendar has becomes 1 March."""
    is_early = milliseconds < _REFORM * DAY
    if not is_early.any():
        return milliseconds
    year, month, day = date_of((milliseconds[is_early] // DAY).astype(np.int64))
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    return _moved(milliseconds, is_early, months.astype("datetime64[D]").astype(np.int64) + day - 1)


def _moved(milliseconds: Floats, chosen: Bools, days: Ints) -> Floats:
    """Return a copy in which the ``chosen`` instants fall on these ``days``, at the same time of day."""
    moved = milliseconds.copy()
    moved[chosen] = days * DAY + milliseconds[chosen] % DAY
    return moved


def weekday(days: Any) -> Any:
    """Return 1 for Monday up to 7 for Sunday."""
    return (days + 3) % 7 + 1
