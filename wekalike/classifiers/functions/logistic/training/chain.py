"""A learner's chain of filters, split into those that run one by one and those that can be fused.

Imputation, scaling and indicators each make one output column from one input column. A run of them
reduces to a single `ColumnMap`, which reads the data once, works on a cluster, and lets the coefficients
be given in the data's own units. Any other filter is simply applied in its turn.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from wekalike.base.filter import Filter
from wekalike.classifiers import filter_effects
from wekalike.data.instances import Instances
from wekalike.data.roles import inputs_and_class
from wekalike.filters.attribute.nominal_to_binary import NominalToBinary
from wekalike.filters.attribute.remove import RemoveUseless
from wekalike.filters.attribute.replace_missing import ReplaceMissingValues
from wekalike.filters.attribute.scaling import Center, Standardize
from wekalike.filters.column_filter import ColumnFilter
from wekalike.runtime.errors import OptionError

_SCALERS = {Center, Standardize}
_BEFORE_INDICATORS = {ReplaceMissingValues, RemoveUseless, *_SCALERS}


@dataclass
class FilterChain:
    """The ``separate`` filters, and after them the ``fused`` ones, which leave only numbers without gaps."""

    separate: list[Filter]
    fused: list[ColumnFilter]
    why_no_inference: str | None = None  # what a separate filter did that standard errors cannot allow for

    @classmethod
    def of(cls, filters: Sequence[Filter]) -> FilterChain:
        """Copy ``filters``, fuse as many of the last as possible, and add what the model still needs."""
        copies = [step.makeCopy() for step in filters]
        first_fused = next(at for at in range(len(copies) + 1) if _can_fuse(copies[at:]))
        fused = cast(list[ColumnFilter], copies[first_fused:])
        kinds = set(map(type, fused))
        fused += [needed() for needed in (ReplaceMissingValues, NominalToBinary) if needed not in kinds]
        return cls(copies[:first_fused], fused)

    def train_separate(self, data: Instances) -> Instances:
        """Train the separate filters on ``data`` in turn, and return the inputs and class that they leave."""
        labels = data.classAttribute().labels
        for step in self.separate:
            filled = filter_effects.filled_share(step, data)
            step.setInputFormat(data)
            data = step.process(data)
            self.why_no_inference = self.why_no_inference or filter_effects.why_no_inference(step, filled)
            if data.classIndex() < 0 or data.classAttribute().labels != labels:
                raise OptionError(f"the filter {step.title()} removed or changed the class; leave it alone")
        return inputs_and_class(data)


def _can_fuse(filters: Sequence[Filter]) -> bool:
    """Tell whether these filters reduce to one map. Indicators must follow imputation, and be complete."""
    kinds = [type(step) for step in filters]  # A subclass may do anything, so it is not fused.
    if NominalToBinary not in kinds:
        return set(kinds) <= _BEFORE_INDICATORS
    at = kinds.index(NominalToBinary)
    indicators = cast(NominalToBinary, filters[at])
    return (
        ReplaceMissingValues in kinds[:at]
        and set(kinds[:at]) <= _BEFORE_INDICATORS
        and set(kinds[at + 1 :]) <= _SCALERS
        and indicators.attributes == "first-last"
        and not (indicators.invert or indicators.binary_nominal)
    )
