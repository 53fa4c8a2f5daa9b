"""Java's calendar: Julian until 4 October 1582, Gregorian from the next day. It takes numbers or arrays."""

from typing import Any

DAY = 86_400_000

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


def weekday(days: Any) -> Any:
    """Return 1 for Monday up to 7 for Sunday."""
    return (days + 3) % 7 + 1
