"""The unit in which a linear model gives a date's slope."""

from wekalike.java.calendar import DAY

_MILLISECONDS = {"year": 365.25 * DAY, "day": DAY, "hour": 3_600_000, "second": 1000}


def date_unit(deviation: float) -> tuple[str, float]:
    """Return the name and length of the largest unit that dates with this standard deviation spread over.

    The deviation and the length are in milliseconds.
    """
    unit = next((unit for unit, length in _MILLISECONDS.items() if length <= 4 * deviation), "second")
    return unit, _MILLISECONDS[unit]
