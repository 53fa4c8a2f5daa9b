"""Rows on their way to text, as both ways of joining them take them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wekalike.runtime.arrays import Floats, Ints


@dataclass
class Lines:
    """Some rows, ready to be joined. Each cell is a number, or a position in a list of words."""

    starts: Ints  # where each row's cells start, and then where the last ends
    is_number: Any
    numbers: Floats
    word_codes: Ints  # positions among the labels; a negative one counts from the end of ``extra``
    extra: list[str]  # the strings, dates and bags of these rows alone
    indices: Ints | None  # each cell's column, in sparse rows
    weights: Floats | None


def number_text(value: float) -> str:
    """Write the shortest digits that read back unchanged."""
    text = repr(value)
    if "e-0" in text and abs(value) >= 1e-6:
        return np.format_float_positional(value)
    return text.removesuffix(".0").replace("inf", "Infinity")
