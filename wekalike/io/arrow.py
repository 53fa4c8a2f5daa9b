"""Between numpy and pyarrow by way of buffers: pyarrow's own conversions would import pandas."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from wekalike.runtime.arrays import Bools, Floats, Ints

# A pyarrow array. The library has no type annotations.
Array: TypeAlias = Any


def to_arrow(values: Any, known: Any = None) -> Array:
    """Wrap a numpy vector of numbers or truth values. Cells outside the ``known`` mask are null."""
    stored = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    valid = None if known is None or known.all() else pa.py_buffer(np.packbits(known, bitorder="little"))
    return pa.Array.from_buffers(
        pa.from_numpy_dtype(values.dtype), len(values), [valid, pa.py_buffer(stored)]
    )


def pieces(text: bytes, bounds: Ints) -> Array:
    """Return the pieces of a text that lie between each two neighbouring bounds."""
    offsets = pa.py_buffer(bounds.astype(np.int32, copy=False))
    return pa.Array.from_buffers(pa.string(), len(bounds) - 1, [None, offsets, pa.py_buffer(text)])


def strings(texts: Sequence[str]) -> Array:
    """Return an array of these texts."""
    encoded = [text.encode() for text in texts]
    return pieces(b"".join(encoded), np.cumsum([0, *map(len, encoded)]))


def values_of(array: Array, dtype: type) -> Any:
    """Return a read-only view of an array's numbers. Those of null cells mean nothing."""
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * np.dtype(dtype).itemsize)


def nulls_of(array: Array) -> Bools:
    """Mark the null cells."""
    if not array.null_count:
        return np.zeros(len(array), bool)
    bits = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)] == 0  # type: ignore[no-any-return]


def floats_of(array: Array) -> Floats:
    """Return an array of doubles, with NaN for null."""
    values: Floats = values_of(array, np.float64)
    return np.where(nulls_of(array), np.nan, values) if array.null_count else values


def bytes_of(array: Array) -> Any:
    """Return the bytes of all the strings in an array, one after another."""
    start, end = np.frombuffer(array.buffers()[1], np.int32)[[array.offset, array.offset + len(array)]]
    return np.frombuffer(array.buffers()[2] or b"", np.uint8)[start:end]


def bounds_of(array: Array) -> Any:
    """Return where each string starts in `bytes_of`, and then where the last one ends."""
    offsets = np.frombuffer(array.buffers()[1], np.int32, len(array) + 1, array.offset * 4)
    return offsets - offsets[0]
