"""The second shortcut: numpy finds every token of a block, whatever the separators, quotes and comments.

It reads sparse rows and row weights too, under the contract of `wekalike.io.arff.bulk`.
"""

from __future__ import annotations

import functools
import re

import numpy as np
import pyarrow as pa

from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense, Sparse, make_csr
from wekalike.io import limits
from wekalike.io.arff.bulk import cells_of
from wekalike.io.arff.rows import Columns, TokenCells
from wekalike.io.arff.tokens import QUOTED
from wekalike.io.arrow import Array, bytes_of, pieces, to_arrow, values_of
from wekalike.runtime.arrays import Bools, Floats, Ints

_QUOTE_OR_COMMENT = re.compile(rf"({QUOTED}|%[^\r\n]*)".encode())
_OPEN, _CLOSE, _COMMA, _COMMENT = b"{},%"


def read_tokens(block: bytes, header: Header) -> Instances:
    """Read rows that are all dense or all sparse."""
    tokens = _Tokens(block)
    first, end = tokens.line_bounds[:-1], tokens.line_bounds[1:]
    first, end = first[first < end], end[first < end]
    weighted = (end - first > 3) & tokens.begin_with(end - 1, _CLOSE) & tokens.begin_with(end - 3, _OPEN)
    weights = np.ones(len(first))
    weights[weighted] = tokens.numbers(end[weighted] - 2)
    end = end - 3 * weighted
    _require(not np.isnan(weights).any())
    columns, width = Columns(header), len(header)
    if not tokens.begin_with(first, _OPEN).any():
        _require((end - first == width).all())
        places = (first[:, None] + np.arange(width)).ravel()
        cells = _cells(tokens, places, np.tile(np.arange(width), len(first)), columns)
        return columns.instances(Dense(cells.reshape(-1, width)), weights)
    _require((tokens.begin_with(first, _OPEN) & tokens.begin_with(end - 1, _CLOSE)).all())
    _require(not ((end - first) % 2).any())
    counts = (end - first) // 2 - 1
    starts = np.concatenate([[0], counts.cumsum()])
    places = np.repeat(first + 1 - 2 * starts[:-1], counts) + np.arange(0, 2 * starts[-1], 2)
    indices = tokens.indices(places)
    _require(indices.max(initial=0) < width)
    cells = _cells(tokens, places + 1, indices, columns)
    # Numbering the cells of all rows in one run turns "rising within each row" into "rising".
    numbers = np.repeat(np.arange(len(first)) * width, counts) + indices
    _require((numbers[1:] > numbers[:-1]).all())
    if columns.without_zero:
        _require(len(columns.without_zero) <= limits.MAX_LEFT_OUT)
        wanted = (np.arange(len(first))[:, None] * width + columns.without_zero).ravel()
        absent = wanted[~np.isin(wanted, numbers, assume_unique=True)]
        gaps = numbers.searchsorted(absent)
        cells, indices = np.insert(cells, gaps, np.nan), np.insert(indices, gaps, absent % width)
        starts = starts + absent.searchsorted(np.arange(len(starts)) * width)
    return columns.instances(Sparse(make_csr(cells, indices, starts, width)), weights)


def _require(condition: bool | np.bool_) -> None:
    if not condition:
        raise ValueError


class _Tokens:
    """The tokens of a block, by number. Tokens that touch, such as ``a'b'``, count as one and fail later."""

    def __init__(self, block: bytes):
        codes = self._codes = np.frombuffer(block, np.uint8)
        word = np.zeros(len(codes) + 2, bool)
        inside = word[1:-1]
        np.logical_and(codes > 32, codes != _COMMA, out=inside)
        line_ends = (codes == 10) | (codes == 13) if b"\r" in block else codes == 10
        braces = (codes == _OPEN) | (codes == _CLOSE) if b"{" in block or b"}" in block else None
        if b"%" in block or b"'" in block or b'"' in block:
            quoted, plain = _regions(block, codes)
            inside &= plain
            inside |= quoted
            line_ends &= plain
            braces = None if braces is None else braces & plain
        if braces is not None:
            inside &= ~braces
        bounds = np.flatnonzero(word[1:] != word[:-1]).astype(np.int32)
        if braces is not None:
            places = np.flatnonzero(braces)
            gaps = bounds.searchsorted(places.astype(np.int32), side="right")
            bounds = np.insert(bounds, gaps.repeat(2), (places[:, None] + [0, 1]).ravel())
        _require(len(bounds) > 0)
        self._starts, self._ends = bounds[::2], bounds[1::2]
        self._pieces = pieces(block, bounds)  # a token, what follows it, the next token, and so on
        breaks = bounds.searchsorted(np.flatnonzero(line_ends).astype(np.int32), side="right") // 2
        self.line_bounds = np.concatenate([[0], breaks, [len(self._starts)]])

    def begin_with(self, places: Ints, code: int) -> Bools:
        return self._codes[self._starts[np.maximum(places, 0)]] == code  # type: ignore[no-any-return]

    def _texts(self, places: Ints) -> Array:
        return self._pieces.take(to_arrow(2 * places))

    def indices(self, places: Ints) -> Ints:
        texts = self._texts(places)
        _require((bytes_of(texts) - 48).max(initial=0) < 10)
        return values_of(texts.cast(pa.int32()), np.int32).copy()  # type: ignore[no-any-return]

    def numbers(self, places: Ints) -> Floats:
        # What ends in a digit is a plain numeral, or pyarrow refuses it.
        is_plain = self._codes.take(self._ends[places] - 1) - 48 < 10
        if is_plain.all():
            return values_of(self._texts(places).cast(pa.float64()), np.float64).copy()  # type: ignore[no-any-return]
        numbers = np.empty(len(places))
        numbers[is_plain] = self.numbers(places[is_plain])
        numbers[~is_plain] = self.cells(places[~is_plain], TokenCells(Attribute("")))
        return numbers

    def cells(self, places: Ints, cells: TokenCells) -> Floats:
        encoded = self._texts(places).view(pa.binary()).dictionary_encode()
        return cells_of(encoded.dictionary.to_pylist(), cells)[values_of(encoded.indices, np.int32)]  # type: ignore[no-any-return]


def _regions(block: bytes, codes: Ints) -> tuple[Bools, Bools]:
    """Mark the bytes in quoted tokens, and those that are neither there nor in comments."""
    if not any(mark in block for mark in (b"%", b'"', b"\\")):  # Then every other quote opens a token.
        quotes = np.flatnonzero(codes == ord("'"))
        quotes[1::2] += 1
        quoted = (np.arange(len(quotes) + 1) % 2 == 1).repeat(np.diff(quotes, prepend=0, append=len(codes)))
        _require(len(quotes) % 2 == 0 and not (quoted & ((codes == 10) | (codes == 13))).any())
        return quoted, ~quoted
    lengths = np.fromiter(map(len, _QUOTE_OR_COMMENT.split(block)), np.intp)
    kinds = np.zeros(len(lengths), np.uint8)
    kinds[1::2] = 1 + (codes[lengths.cumsum()[:-1:2]] == _COMMENT)
    kind_of_byte = kinds.repeat(lengths)
    return kind_of_byte == 1, kind_of_byte == 0


@functools.lru_cache(maxsize=1)  # The identity in the key spares comparing two wide headers.
def _twins(identity: int, header: Header) -> Ints:
    """Return for each column the first whose tokens mean the same, or -1 if it is numeric."""
    first: dict[object, int] = {}
    twins = np.full(len(header), -1)
    for column in np.flatnonzero(~header.mask("numeric")).tolist():
        attribute = header.attributes[column]
        twins[column] = first.setdefault(attribute.labels if attribute.isNominal() else column, column)
    return twins


def _cells(tokens: _Tokens, places: Ints, column_of: Ints, columns: Columns) -> Floats:
    twins = _twins(id(columns.header), columns.header)[column_of]
    cells = np.empty(len(places))
    is_numeric = twins < 0
    cells[is_numeric] = tokens.numbers(places[is_numeric])
    others = np.flatnonzero(~is_numeric)
    # Keys of 16 bits are sorted in linear time.
    others = others[twins[others].astype(np.min_scalar_type(len(columns.header))).argsort(kind="stable")]
    for group in np.split(others, np.flatnonzero(np.diff(twins[others])) + 1) if len(others) else ():
        cells[group] = tokens.cells(places[group], columns[int(twins[group[0]])])
    return cells
