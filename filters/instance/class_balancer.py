"""Equal weight for every class."""

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.options import Option
from wekalike.data.instances import Instances
from wekalike.filters.attribute.cut_points import equal_width
from wekalike.filters.instance.training_rows import TrainingRowsFilter


class ClassBalancer(TrainingRowsFilter):
    """Reweights the first batch so that each class has the same total weight.

    The total weight is kept, also when a label is unused, and rows with no class keep their weight.
    Later batches, such as test data, pass unchanged.
    """

    capabilities = Capabilities(classes=("nominal", "numeric"), minimum_rows=0)

    intervals = Option(
        10, "-num-intervals", "The equal-width bins of a numeric class.", minimum=1, maximum=1_000_000
    )

    def apply_first(self, data: Instances) -> Instances:
        """Scale each class's weights."""
        values = data.class_values()
        known = ~np.isnan(values) & (data.weights > 0)
        if not known.any():
            return data
        values, weights = values[known], data.weights.copy()
        if data.classAttribute().isNumeric():
            [cuts] = equal_width(values.min(keepdims=True), values.max(keepdims=True), self.intervals)
            classes = cuts.searchsorted(values)
        else:
            classes = values.astype(np.intp)
        totals = np.bincount(classes, weights[known])
        weights[known] = totals.sum() / np.count_nonzero(totals) * weights[known] / totals[classes]
        return data.derive(weights=weights)
