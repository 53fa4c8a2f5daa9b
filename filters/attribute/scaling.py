"""Filters that shift and scale numeric attributes. The class is left alone, and sparse data stays sparse."""

import numpy as np

from wekalike.base.options import Option
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.statistics.summary import Summary, extremes
from wekalike.filters.column_filter import ColumnFilter
from wekalike.filters.column_map import ColumnMap
from wekalike.filters.mapping import map_store
from wekalike.runtime.errors import OptionError


def _rescaling(header: Header) -> ColumnMap:
    """Return a map that does nothing yet. A date becomes a number, since it will be no date once scaled."""
    numbers = {
        at: Attribute(header.names[at], weight=header.attribute(at).weight())
        for at in header.inputs("date").tolist()
    }
    return ColumnMap.copying(header.replacing(numbers) if numbers else header)


class Center(ColumnFilter):
    """Subtracts each numeric attribute's weighted mean."""

    keeps_columns = True

    def plan(self, summary: Summary) -> ColumnMap:
        """Shift by the means."""
        numeric = summary.header.inputs("numeric", "date")
        self.require_finite(summary.header, np.maximum(abs(summary.mean), summary.deviation), numeric)
        columns = _rescaling(summary.header)
        columns.shift[numeric] = summary.mean[numeric]
        return columns


class Standardize(Center):
    """Gives each numeric attribute mean 0 and standard deviation 1.

    Both are weighted, and the variance is divided by the total weight less 1. A constant attribute is
    only centred.
    """

    def plan(self, summary: Summary) -> ColumnMap:
        """Shift by the means and divide by the deviations."""
        columns = super().plan(summary)
        numeric = summary.header.inputs("numeric", "date")
        deviation = summary.sample_deviation()[numeric]
        columns.scale[numeric] = np.where(deviation > 0, deviation, 1)
        return columns


class Normalize(ColumnFilter):
    """Maps each numeric attribute's training range onto [0, 1], or onto another interval.

    Later values outside the range are not clipped. A constant attribute becomes 0.
    """

    keeps_columns = True

    scale = Option(1.0, "-S", "The width of the output range.")
    translation = Option(0.0, "-T", "The start of the output range.")

    def learn(self, data: Instances) -> None:
        """Find each attribute's range."""
        if self.scale == 0:
            raise OptionError("Normalize: scale (-S) must not be 0, which would erase every value")
        low, high = extremes(data.store)
        numeric = data.header.inputs("numeric", "date")
        with np.errstate(invalid="ignore", over="ignore"):
            span = np.where(np.isnan(low), 0, high - low)
        self.require_finite(data.header, span, numeric)
        varying = numeric[span[numeric] > 0]
        columns = _rescaling(data.header)
        columns.scale[numeric] = np.inf  # This turns a constant attribute into 0.
        columns.shift[varying], columns.scale[varying] = low[varying], span[varying]
        self.learned = columns

    def apply(self, data: Instances) -> Instances:
        """Map onto [0, 1], then stretch. Doing both at once would lose the digits of a large offset."""
        unit = super().apply(data)
        if (self.scale, self.translation) == (1, 0):
            return unit
        numeric = unit.header.inputs("numeric")
        varying = numeric[np.isfinite(self.learned.scale[numeric])]
        stretch = ColumnMap.copying(unit.header)
        stretch.shift[varying], stretch.scale[varying] = -self.translation / self.scale, 1 / self.scale
        return unit.derive(store=map_store(stretch, unit.store))
