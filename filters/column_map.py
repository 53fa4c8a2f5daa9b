"""What a per-column filter has learned. Maps chain into one, so a chain reads the data once."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekalike.base.records import record, require_indices, require_shape
from wekalike.data.header import Header
from wekalike.data.statistics.moments import per_weight
from wekalike.data.statistics.summary import Summary
from wekalike.runtime.arrays import Bools, Floats, Ints


@record("column-map", version=1)
@dataclass(frozen=True)
class ColumnMap:
    """Makes each output column from one input column, as ``(value - shift) / scale``.

    The value is the ``source`` cell itself or, where ``label`` is not -1, whether the cell is that
    label. If the cell is missing the value is ``fill``, which may be NaN.
    """

    header: Header  # of the output
    source: Ints
    label: Ints
    fill: Floats
    shift: Floats
    scale: Floats

    @classmethod
    def copying(cls, header: Header, source: Ints | None = None) -> ColumnMap:
        """Return the map that fills ``header`` with unchanged copies of the ``source`` columns."""
        width = len(header)
        source = np.arange(width) if source is None else source
        return cls(
            header, source, np.full(width, -1), np.full(width, np.nan), np.zeros(width), np.ones(width)
        )

    def check(self, header: Header) -> None:
        """Require one entry per output column, and sources and labels that the input's ``header`` has."""
        for name in ("source", "label", "fill", "shift", "scale"):
            require_shape(getattr(self, name), [len(self.header)], name)
        require_indices(self.source, len(header), "source")
        require_indices(self.label, header.label_counts[self.source], "label", start=-1)
        is_label = (self.header.label_counts > 0) & ~np.isnan(self.fill)
        require_indices(self.fill[is_label], self.header.label_counts[is_label], "fill")

    def select(self, columns: Ints) -> ColumnMap:
        """Return the map of some output columns."""
        parts = (self.source, self.label, self.fill, self.shift, self.scale)
        return ColumnMap(self.header.select(columns), *(part[columns] for part in parts))  # type: ignore[arg-type]

    def reading_only(self, attributes: Ints) -> ColumnMap:
        """Return this map for cells that hold just the rising ``attributes``, which cover its sources."""
        return dataclasses.replace(self, source=attributes.searchsorted(self.source))

    def then(self, after: ColumnMap) -> ColumnMap:
        """Return the one map that does this and then ``after``."""
        at = after.source
        fill, shift, scale = self.fill[at], self.shift[at], self.scale[at]
        expanded = after.label >= 0
        fill = np.where(expanded & ~np.isnan(fill), fill == after.label, fill)
        if self._expands:
            only_scales = len(at) == len(self.source) and not expanded.any() and np.isnan(after.fill).all()
            assert only_scales, "once there are indicators, a chain can only scale"
        return ColumnMap(
            after.header,
            self.source[at],
            np.where(expanded, after.label, self.label[at]),
            np.where(np.isnan(fill), after.fill * scale + shift, fill),
            shift + after.shift * scale,
            scale * after.scale,
        )

    @cached_property
    def is_indicator(self) -> Bools:
        """Mark the output columns that stand for one label."""
        return self.label >= 0

    def sources_among(self, columns: Ints) -> Ints:
        """Return those of the input ``columns`` that some output column is made from."""
        # np.intersect1d would sort, and import numpy.ma, which takes as long as a small job.
        return columns[np.isin(columns, self.source, kind="table")]

    @cached_property
    def _expands(self) -> bool:
        return bool(self.is_indicator.any())

    @cached_property
    def _fills(self) -> bool:
        return not np.isnan(self.fill).all()

    @cached_property
    def _rescales(self) -> bool:
        return bool(self.shift.any() or (self.scale != 1).any())

    @cached_property
    def _keeps_order(self) -> bool:
        return bool((self.source == np.arange(len(self.source))).all())

    def cells(self, source: Floats, out: Floats | None = None) -> Floats:
        """Map one dense row, or a rows × columns matrix, into ``out`` or a new column-major array."""
        # Gathering the columns would take longer than all the arithmetic of a filter that only rescales.
        is_as_given = out is not None and out.shape == source.shape and self._keeps_order
        values: Floats = source if is_as_given else source.T[self.source].T
        missing = np.isnan(values) if self._expands or self._fills else None
        if self._expands:
            values = np.where(self.is_indicator, values == self.label, values)
        if missing is not None and missing.any():
            values = np.where(missing, self.fill, values)
        out = values if out is None else out
        if self._rescales:
            np.subtract(values, self.shift, out=out)
            out /= self.scale
        elif out is not values:
            out[:] = values
        return out

    def stored_cells(self, values: Floats, columns: Ints, at: Ints | slice = slice(None)) -> Floats:
        """Fill and rescale values that belong to the output columns ``columns[at]``."""
        if self._fills and (missing := np.isnan(values)).any():
            values = np.where(missing, self.fill[columns][at], values)
        return (values - self.shift[columns][at]) / self.scale[columns][at] if self._rescales else values

    def summarize(self, before: Summary) -> Summary:
        """Return the summary of the output from that of the input, without seeing a row."""
        summary = self._of_indicators(before) if self._expands else self._of_copies(before)
        if self._fills and (summary.known_rows < summary.rows).any():
            summary += self._of_fills(summary)
        if not self._rescales:
            return summary
        return dataclasses.replace(
            summary,
            mean=np.where(summary.known_weight > 0, (summary.mean - self.shift) / self.scale, 0),
            deviation=summary.deviation / abs(self.scale),
            only=(summary.only - self.shift) / self.scale,
        )

    def _of_copies(self, before: Summary) -> Summary:
        if self.header is before.header:  # The columns stay as they are.
            return before
        at, counts = self.source, self.header.label_counts
        labels = np.repeat(before.header.label_starts[at] - self.header.label_starts[:-1], counts)
        labels += np.arange(len(labels))
        moments = (before.known_rows, before.known_weight, before.mean, before.deviation, before.only)
        return Summary(
            self.header,
            before.rows,
            before.weight,
            *(moment[at] for moment in moments),  # type: ignore[call-arg]
            before.label_rows[labels],
            before.label_weight[labels],
        )

    def _of_indicators(self, before: Summary) -> Summary:
        summary = self._of_copies(before)
        at = np.flatnonzero(self.is_indicator)
        assert not self.header.label_counts[at].any(), "only numeric indicators can be summarised"
        labels = before.header.label_starts[self.source[at]] + self.label[at]
        rows, weight = before.label_rows[labels], before.label_weight[labels]
        known_rows, known_weight = summary.known_rows[at], summary.known_weight[at]
        share = per_weight(weight, known_weight)
        only = np.where((known_rows > 0) & (rows * (known_rows - rows) == 0), rows > 0, np.nan)
        summary.mean[at] = np.where((only == 1) & (weight > 0), 1, np.minimum(share, 1))
        summary.deviation[at] = np.sqrt(summary.mean[at] * (1 - summary.mean[at]))
        summary.only[at] = only
        return summary

    def _of_fills(self, known: Summary) -> Summary:
        """Summarise the filled cells, as if they were more rows."""
        rows = np.where(np.isnan(self.fill), 0, known.rows - known.known_rows)
        weight = np.where(rows > 0, np.maximum(known.weight - known.known_weight, 0), 0)
        label_rows, label_weight = np.zeros((2, len(known.label_rows)))
        nominal = np.flatnonzero((rows > 0) & (self.header.label_counts > 0))
        labels = self.header.label_starts[nominal] + self.fill[nominal].astype(np.intp)
        label_rows[labels], label_weight[labels] = rows[nominal], weight[nominal]
        mean, deviation = np.where(rows > 0, self.fill, 0), np.zeros(len(rows))
        return Summary(
            self.header, 0, 0.0, rows, weight, mean, deviation, self.fill, label_rows, label_weight
        )
