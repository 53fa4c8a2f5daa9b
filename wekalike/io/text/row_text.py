"""Rows as lines of text, for the ARFF and CSV writers.

A block of rows first becomes `Lines`: its numbers, and codes for everything that is written as a word. Python
joins small data into text, and pyarrow large data, in `row_text_bulk`.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from wekalike.data.instances import Instances
from wekalike.data.storage import Store, cell_rows
from wekalike.io.text.blocks import map_ahead
from wekalike.io.text.lines import Lines, number_text
from wekalike.java.numbers import fixed
from wekalike.runtime import progress
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import row_blocks

# Below this many cells, plain Python is done before pyarrow would be imported.
BULK_CELLS = 100_000
BLOCK_CELLS = 100_000


@dataclass(frozen=True)
class RowStyle:
    """How one format writes its rows."""

    quote: Callable[[str], str]
    bag: Callable[[Instances], str]  # the text of a bag, before quoting
    missing: str
    delimiter: str
    sparse: bool  # whether sparse data is written as {INDEX VALUE, ...}
    weights: bool
    decimals: int | None = None


def rounded(values: Floats, decimals: int) -> Floats:
    """Round as `fixed` does."""
    with np.errstate(over="ignore", invalid="ignore"):
        scale = 10.0 ** min(decimals, 22)
        scaled = values * scale
        result: Floats = np.rint(scaled) / scale
        sure = (abs(abs(scaled) % 1 - 0.5) > abs(scaled) * 1e-15) & (decimals <= 22)
    doubtful = np.flatnonzero(~sure & np.isfinite(values))
    result[doubtful] = [float(fixed(value, decimals)) for value in values[doubtful].tolist()]
    return result + 0.0  # Adding 0 turns -0 into 0.


def row_bytes(data: Instances, style: RowStyle) -> Iterator[bytes]:
    """Yield the rows in blocks of UTF-8. Every line is ended."""
    maker = _LineMaker(data, style)
    width = data.store.cells_per_row + 1 if style.sparse else len(data.header)
    if len(data) * width < BULK_CELLS:
        yield _joined(maker.lines(slice(0, len(data))), maker.words, style.delimiter).encode()
        return
    from wekalike.io.text.row_text_bulk import LineJoiner

    joiner = LineJoiner(maker.words, style.delimiter)
    blocks = row_blocks(len(data), width, BLOCK_CELLS)
    with progress.task("Writing", len(blocks)) as advance:
        for text in map_ahead(lambda rows: joiner.joined(maker.lines(rows)), blocks):
            yield text
            advance(1)


class _LineMaker:
    """Turns runs of rows into `Lines`."""

    def __init__(self, data: Instances, style: RowStyle):
        self._data, self._style = data, style
        header = data.header
        labels = (label for attribute in header.attributes for label in attribute.labels)
        self.words = [style.missing, *map(style.quote, labels)]
        self._first_label = 1 + header.label_counts.cumsum() - header.label_counts

    def lines(self, rows: slice) -> Lines:
        data, style = self._data, self._style
        store = data.store.block(rows)
        count, width = store.shape
        is_sparse = style.sparse and data.is_sparse
        if is_sparse:
            starts, columns, values = self._stored_cells(store)
        else:
            starts, columns = np.arange(count + 1) * width, np.tile(np.arange(width), count)
            values = store.dense().ravel()
        is_number = data.header.mask("numeric")[columns] & ~np.isnan(values)
        numbers, weights = values[is_number], data.weights[rows]
        if style.decimals is not None:
            numbers, weights = rounded(numbers, style.decimals), rounded(weights, style.decimals)
        others = np.flatnonzero(~is_number)
        return Lines(
            starts,
            is_number,
            numbers,
            *self._words(columns[others], values[others]),
            columns if is_sparse else None,
            weights if style.weights and (weights != 1).any() else None,
        )

    def _stored_cells(self, store: Store) -> tuple[Ints, Ints, Floats]:
        """Return the cells that a sparse row must name: all but zeros, and every string and bag."""
        matrix, pooled = store.csr(), np.array(sorted(self._data.pools), dtype=np.intp)
        kept = (matrix.data != 0) & ~self._data.header.mask("string", "relational")[matrix.indices]
        rows, columns, values = cell_rows(matrix)[kept], matrix.indices[kept], matrix.data[kept]
        if len(pooled):
            count = store.shape[0]
            rows = np.concatenate([rows, np.tile(np.arange(count), len(pooled))])
            columns = np.concatenate([columns, pooled.repeat(count)])
            order = np.lexsort((columns, rows))
            values = np.concatenate([values, *store.columns(pooled)])
            rows, columns, values = rows[order], columns[order], values[order]
        return rows.searchsorted(np.arange(store.shape[0] + 1)), columns, values

    def _words(self, columns: Ints, values: Floats) -> tuple[Ints, list[str]]:
        header = self._data.header
        known = ~np.isnan(values)
        is_label = known & header.mask("nominal")[columns]
        codes = np.where(is_label, values + self._first_label[columns], 0).astype(np.intp)
        extra: list[str] = []
        rest = np.flatnonzero(known & ~is_label)
        rest = rest[columns[rest].argsort(kind="stable")]
        for cells in np.split(rest, np.flatnonzero(np.diff(columns[rest])) + 1) if len(rest) else ():
            distinct, positions = np.unique(values[cells], return_inverse=True)
            codes[cells] = len(extra) + positions
            extra += map(self._style.quote, self._texts(int(columns[cells[0]]), distinct))
        codes[rest] -= len(extra)
        return codes, extra

    def _texts(self, column: int, cells: Floats) -> list[str]:
        attribute = self._data.header.attributes[column]
        if attribute.isDate():
            from wekalike.java.dates import format_dates

            return format_dates(cells, attribute.getDateFormat())
        pool = self._data.pools[column]
        values = [pool[cell] for cell in cells.astype(np.intp).tolist()]
        return values if attribute.isString() else list(map(self._style.bag, values))


def _joined(lines: Lines, words: list[str], delimiter: str) -> str:
    cells = np.empty(len(lines.is_number), dtype=object)
    bits, places = np.unique(lines.numbers.view(np.int64), return_inverse=True)  # 0 and -0 stay apart.
    cells[lines.is_number] = np.array(list(map(number_text, bits.view(float).tolist())), dtype=object)[places]
    cells[~lines.is_number] = np.array(words + lines.extra, dtype=object)[lines.word_codes]
    texts = cells.tolist()
    if lines.indices is not None:
        texts = [f"{index} {text}" for index, text in zip(lines.indices.tolist(), texts, strict=True)]
    rows = [delimiter.join(texts[start:end]) for start, end in itertools.pairwise(lines.starts.tolist())]
    if lines.indices is not None:
        rows = [f"{{{row}}}" for row in rows]
    if lines.weights is not None:
        weighted = zip(rows, lines.weights.tolist(), strict=True)
        rows = [row if weight == 1 else f"{row},{{{number_text(weight)}}}" for row, weight in weighted]
    return "\n".join([*rows, ""])
