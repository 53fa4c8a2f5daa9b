"""Filters that drop attributes."""

import numpy as np

from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption, columns_of, selection
from wekalike.data.instances import Instances
from wekalike.data.summary import Summary, summarize
from wekalike.filters.column_filter import ColumnFilter
from wekalike.filters.column_map import ColumnMap


class Remove(Filter):
    """Drops a range of attributes, or keeps only that range."""

    invert = Option(False, "-V", "Keep the range, in the order listed, and drop the rest.")
    attributes = RangeOption("", "-R", "The attributes to drop.")

    def learn(self, data: Instances) -> None:
        """Find the attributes to keep."""
        listed = columns_of(self.attributes, data.header)
        in_file_order = np.flatnonzero(selection(self.attributes, data.header, not self.invert))
        self.kept = (
            np.array(listed, dtype=np.intp)
            if self.invert and len(listed) < len(data.header)
            else in_file_order
        )

    def apply(self, data: Instances) -> Instances:
        """Keep them."""
        return data.select(self.kept.tolist())


class RemoveUseless(ColumnFilter):
    """Drops constant attributes, and nominal ones with nearly a label per row. The class is kept."""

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
        self.columns = self.plan(summary)

    def plan(self, summary: Summary) -> ColumnMap:
        """Keep the attributes that vary, but not too much."""
        header = summary.header
        distinct = np.diff(np.append(0, (summary.label_rows > 0).cumsum())[header.label_starts])
        useful = summary.varies() & (100 * distinct <= self.max_variance * summary.known_rows)
        kept = np.flatnonzero(useful | (np.arange(len(header)) == header.class_index))
        return ColumnMap.copying(header if len(kept) == len(header) else header.select(kept), kept)
