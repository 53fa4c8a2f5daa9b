"""Numbers written as Weka writes them."""

import math
from collections.abc import Sequence

# A decimal with no more digits than this is never changed by storing it as a float.
_SURE_DIGITS = 15


def fixed(value: float, places: int) -> str:
    """Round half up on the exact binary value, keeping trailing zeros. NaN is ``?``."""
    value = float(value)
    if not math.isfinite(value):
        return "?" if math.isnan(value) else java_double(value)
    # Python also rounds the exact value, but sends exact halves to the even digit.
    if math.ldexp(abs(value) % 1, min(places, 1000) + 1) % 2 == 1:
        value = math.nextafter(value, math.copysign(math.inf, value))
    return f"{value:.{places}f}"


def trimmed(value: float, places: int) -> str:
    """As `fixed`, without trailing zeros, or digits beyond the shortest that read back unchanged.

    >>> trimmed(2.675, 2), trimmed(1e23, 2)
    ('2.67', '100000000000000000000000')
    """
    text = fixed(value, places)
    if len(text) > _SURE_DIGITS:
        from decimal import Decimal

        shortest = f"{Decimal(repr(float(value))):f}"
        text = shortest if len(shortest.removesuffix(".0").partition(".")[2]) <= places else text
    return text.rstrip("0").rstrip(".") if "." in text else text


def each_trimmed(values: Sequence[float], places: int) -> list[str]:
    """Return `trimmed` of each, several times quicker. Python differs on halves, infinity and long texts."""
    half = 2.0 ** (places + 1)
    texts = (f"%#.{places}f " * len(values) % tuple(values)).split()
    return [
        trimmed(value, places)
        if value * half % 2 == 1 or text[-1] > "9" or len(text) > _SURE_DIGITS
        else text.rstrip("0").rstrip(".")
        for value, text in zip(values, texts, strict=True)
    ]


def padded(text: str, width: int, places: int) -> str:
    """Put a number's decimal point in a fixed column, with blanks for the trailing zeros."""
    whole = text.partition(".")[0]
    indent = width - len(whole) - (places + 1 if places else 0)
    return text if indent < 0 else (" " * indent + text).ljust(width)


def aligned(value: float, width: int, places: int) -> str:
    """Write a number for a column of ``width`` characters: `trimmed`, and then `padded`.

    >>> aligned(2.5, 8, 3)
    '   2.5  '
    """
    return padded(trimmed(value, places), width, places)


def java_double(value: float) -> str:
    """Write the shortest digits that read back unchanged, in Java's form: ``1.0``, ``1.0E-8``."""
    value = float(value)
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(value)
    import numpy as np

    digits, exponent = np.format_float_scientific(value, trim="0").split("e")
    return f"{digits}E{int(exponent)}"
