"""Which rows a learner trains on."""

from typing import Any, NamedTuple

import numpy as np

from wekalike.classifiers.filter_effects import rows_with_gaps
from wekalike.data.instances import Instances
from wekalike.data.table import FoldKey
from wekalike.runtime.errors import CapabilityError


class Cases(NamedTuple):
    """The training rows before any filter."""

    data: Any  # `Instances`, or data in partitions
    incomplete: int = 0  # the labelled rows that were left out for a gap

    @property
    def group(self) -> FoldKey | None:
        """The rows' groups, if a test named any."""
        group: FoldKey | None = self.data.fold_keys and self.data.fold_keys.group
        return group


def complete_cases(data: Instances) -> Cases:
    """Return the rows of ``data`` that have a class and a value for every input."""
    data = data.labelled()
    inputs = data.header.inputs()
    incomplete = rows_with_gaps(data, inputs)
    if 0 < len(data) == len(incomplete):
        worst = max(inputs.tolist(), key=lambda at: np.isnan(data.attributeToDoubleArray(at)).sum())
        raise CapabilityError(
            f"no training row is complete, and {data.header.names[worst]!r} has the most gaps. Leave out "
            "such attributes, or do without complete_cases (-complete-cases)."
        )
    kept = data.take(np.delete(np.arange(len(data)), incomplete)) if len(incomplete) else data
    return Cases(kept, len(incomplete))
