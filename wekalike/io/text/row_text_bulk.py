"""Joining many cells into lines with pyarrow."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekalike.io.arrow import Array, bytes_of, strings, to_arrow
from wekalike.io.text.lines import Lines, number_text
from wekalike.runtime.arrays import Floats


class LineJoiner:
    """Writes `Lines` that share a list of words."""

    def __init__(self, words: list[str], delimiter: str):
        self._words = strings(words)
        self._delimiter = _scalar(delimiter)

    def joined(self, lines: Lines) -> bytes:
        """Return the lines in UTF-8."""
        codes = lines.word_codes
        words = pa.concat_arrays([self._words, strings(lines.extra)]) if lines.extra else self._words
        words = words.take(to_arrow(np.where(codes < 0, codes + len(words), codes)))
        order = np.empty(len(lines.is_number), np.int32)
        order[lines.is_number] = np.arange(len(lines.numbers))
        order[~lines.is_number] = np.arange(len(lines.numbers), len(order))
        cells = pa.concat_arrays([number_texts(lines.numbers), words]).take(to_arrow(order))
        if lines.indices is not None:
            cells = _side_by_side(to_arrow(lines.indices).cast(pa.string()), " ", cells)
        rows = pa.ListArray.from_arrays(to_arrow(lines.starts.astype(np.int32)), cells)
        parts = [pc.binary_join(rows, self._delimiter)]
        if lines.indices is not None:
            parts = ["{", *parts, "}"]
        if lines.weights is not None:
            weights = _side_by_side(",{", number_texts(lines.weights), "}")
            parts.append(pc.if_else(to_arrow(lines.weights == 1), _scalar(""), weights))
        return bytes(bytes_of(_side_by_side(*parts, "\n")))


def _scalar(text: str) -> Array:
    return strings([text])[0]


def _side_by_side(*parts: Array) -> Array:
    return pc.binary_join_element_wise(*(_scalar(p) if isinstance(p, str) else p for p in (*parts, "")))


def number_texts(numbers: Floats) -> Array:
    """Write numbers as `number_text` does. pyarrow spells very large and very small ones otherwise."""
    size = abs(numbers)
    whole = (size < 1e16) & (numbers == np.rint(numbers)) & ((numbers != 0) | ~np.signbit(numbers))
    if whole.all():
        return to_arrow(numbers.astype(np.int64)).cast(pa.string())
    texts = to_arrow(numbers).cast(pa.string())
    if (large := whole & (size >= 1e10)).any():
        digits = to_arrow(numbers[large].astype(np.int64)).cast(pa.string())
        texts = pc.replace_with_mask(texts, to_arrow(large), digits)
    if (odd := ((size >= 1e10) & ~whole) | ((size < 1e-6) & (size >= 1e-9))).any():
        spelt = strings(list(map(number_text, numbers[odd].tolist())))
        texts = pc.replace_with_mask(texts, to_arrow(odd), spelt)
    return texts
