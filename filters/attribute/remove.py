"""Filters that drop attributes."""

from dataclasses import dataclass

import numpy as np

from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption, selection
from wekalike.base.records import record, require_indices, require_shape
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.ranges import columns_of
from wekalike.data.statistics.summary import Summary, summarize
from wekalike.filters.column_filter import ColumnFilter
from wekalike.filters.column_map import ColumnMap
from wekalike.runtime.arrays import Ints


@record("kept-columns", version=1)
@dataclass(frozen=True)
class KeptColumns:
    """The input column that each output column copies."""

    columns: Ints

    def check(self, header: Header) -> None:
        """Require positions in ``header``."""
        require_shape(self.columns, [None], "columns")
        require_indices(self.columns, len(header), "columns")


class _Dropping(Filter):
    """A filter that keeps some attributes, which it can tell from the header alone."""

    learned: KeptColumns

    def kept_columns(self, header: Header) -> Ints:
        """Return the positions to keep."""
        raise NotImplementedError

    def learn(self, data: Instances) -> None:
        """Find the attributes to keep."""
        self.learned = KeptColumns(self.kept_columns(data.header))

    def apply(self, data: Instances) -> Instances:
        """Keep them."""
        return data.select(self.learned.columns.tolist())


class Remove(_Dropping):
    """Drops a range of attributes, or keeps only that range. The range covers the class and ids too."""

    invert = Option(False, "-V", "Keep the range, in the order listed, and drop the rest.")
    attributes = RangeOption("", "-R", "The attributes to drop.")

    def kept_columns(self, header: Header) -> Ints:
        """Return the positions to keep. As in Weka, a range that lists all of them does not reorder."""
        listed = columns_of(self.attributes, header)
        if self.invert and len(listed) < len(header):
            return np.array(listed, dtype=np.intp)
        return np.flatnonzero(selection(self.attributes, header, not self.invert))


class RemoveType(_Dropping):
    """Drops the attributes of one type, or keeps only those. The class, ids and ignored columns stay.

    Free text that was read from a CSV file counts as a string attribute.

    >>> import wekalike
    >>> weather, remove = wekalike.read("datasets/weather.numeric.arff"), RemoveType(kind="numeric")
    >>> remove.setInputFormat(weather)
    >>> remove.process(weather).header.names
    ['outlook', 'windy', 'play']
    """

    invert = Option(False, "-V", "Keep the attributes of that type, and drop the rest.")
    kind = Option("string", "-T", "The type.", choices=["nominal", "numeric", "string", "date", "relational"])

    def kept_columns(self, header: Header) -> Ints:
        """Return the positions to keep."""

        def is_kept(column: int) -> bool:
            attribute = header.attribute(column)
            if column == header.class_index or attribute.role not in ("input", "free text"):
                return True
            kind = "string" if attribute.role == "free text" else attribute.kind
            return (kind == self.kind) == self.invert

        return np.flatnonzero([is_kept(column) for column in range(len(header))])


class RemoveUseless(ColumnFilter):
    """Drops constant attributes, and nominal ones with nearly a label per row. It drops only inputs."""

    max_variance = Option(
        99.0,
        "-M",
        "Drop a nominal attribute whose distinct values are more than this percentage of its known values.",
        minimum=0,
    )

    def learn(self, data: Instances) -> None:
        """Plan from the summary, in which equal strings may count as different."""
        summary = summarize(data)
        for column in data.pools:
            if data.numDistinctValues(column) < 2:
                summary.only[column] = 0
        self.learned = self.plan(summary)

    def plan(self, summary: Summary) -> ColumnMap:
        """Keep the attributes that vary, but not too much."""
        header = summary.header
        distinct = np.diff(np.append(0, (summary.label_rows > 0).cumsum())[header.label_starts])
        useful = summary.varies() & (100 * distinct <= self.max_variance * summary.known_rows)
        inputs = header.inputs()
        kept = np.delete(np.arange(len(header)), inputs[~useful[inputs]])
        return ColumnMap.copying(header if len(kept) == len(header) else header.select(kept), kept)
