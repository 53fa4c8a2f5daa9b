"""Filters that make each output column from one input column, and chains of them."""

from collections.abc import Sequence

import numpy as np

from wekalike.base.filter import Filter
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.statistics.summary import Summary, summarize
from wekalike.filters.column_map import ColumnMap
from wekalike.filters.mapping import map_store
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError


class ColumnFilter(Filter):
    """A filter that needs no more of the first batch than its `Summary`. Override `plan`."""

    learned: ColumnMap

    def plan(self, summary: Summary) -> ColumnMap:
        """Return what this filter does to data with this summary."""
        raise NotImplementedError

    def learn(self, data: Instances) -> None:
        """Plan from the batch's summary."""
        self.learned = self.plan(summarize(data))

    def apply(self, data: Instances) -> Instances:
        """Map the cells."""
        return data.derive(self.learned.header, map_store(self.learned, data.store))

    def learn_summary(self, summary: Summary) -> None:
        """Take a summary in place of the first batch, whose rows may be on other machines."""
        self._start_training()
        self.header, self.learned = summary.header, self.plan(summary)
        self._output_format = "filtered", self.learned.header

    def require_finite(self, header: Header, statistics: Floats, columns: Ints) -> None:
        """Refuse any of these ``columns`` of ``header`` whose entry in ``statistics`` is not finite."""
        wrong = columns[~np.isfinite(statistics[columns])]
        if len(wrong):
            raise CapabilityError(
                f"{self.title()} cannot take {header.names[wrong[0]]!r}: it has an infinite value, or one "
                "above about 1e307. Replace that value, or make it missing."
            )


def learn_chain(filters: Sequence[ColumnFilter], summary: Summary) -> tuple[ColumnMap, Summary]:
    """Train filters, one after another, from one summary. Return their joint map and its output's summary."""
    joint = None
    for step in filters:
        step.learn_summary(summary)
        joint = step.learned if joint is None else joint.then(step.learned)
        summary = step.learned.summarize(summary)
    return joint or ColumnMap.copying(summary.header), summary
