"""Imputation."""

from wekalike.data.statistics.summary import Summary
from wekalike.filters.column_filter import ColumnFilter
from wekalike.filters.column_map import ColumnMap


class ReplaceMissingValues(ColumnFilter):
    """Replaces missing numbers with the weighted mean, and missing labels with the weighted mode.

    The class is left alone. An attribute with no known value gets 0, or its first label.
    """

    keeps_columns = True

    def plan(self, summary: Summary) -> ColumnMap:
        """Fill with the means and modes."""
        header = summary.header
        filled = header.inputs("numeric", "date", "nominal")
        filled = filled[(header.label_counts[filled] > 0) | ~header.mask("nominal")[filled]]
        self.require_finite(header, summary.mean, filled)
        columns = ColumnMap.copying(header)
        columns.fill[filled] = summary.mean_or_mode()[filled]
        return columns
