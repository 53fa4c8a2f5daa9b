"""A linear model in terms of the original attributes, with its filters folded in, for PMML."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekalike.base.filter import Filter
from wekalike.classifiers.filter_effects import leaves_values, plain_column_map
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.filters.column_map import ColumnMap
from wekalike.filters.multi_filter import MultiFilter
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError


@dataclass
class InputEffect:
    """What one attribute adds to the score of each class."""

    attribute: Attribute
    fill: float  # the number or label position that replaces a gap; NaN if a gap scores as ``unseen``
    coefficients: Floats  # classes × declared labels; for a number, classes × 1
    unseen: Floats | None  # by class, what any other label adds; None for a number


@dataclass
class RegressionTerms:
    """A class's score is its entry in ``intercepts``, by label, plus the effects of all ``inputs``.

    A numeric class has a single score, under the name of the class.
    """

    inputs: list[InputEffect]
    intercepts: dict[str, float]


def original_terms(
    effects: Sequence[InputEffect],
    intercepts: dict[str, float],
    filters: Sequence[Filter],
    own_map: tuple[Header, ColumnMap] | None = None,
) -> RegressionTerms:
    """Return a model's terms on the attributes that enter the trained ``filters`` before it.

    ``effects`` and ``intercepts`` are for the columns that the model multiplies. ``own_map`` is the input
    header and the map by which the model itself makes those columns, if it does.
    """
    by_name = {effect.attribute.name(): effect for effect in effects}
    totals = np.array(list(intercepts.values()))
    for header, columns in reversed([*_column_maps(filters), *([own_map] if own_map else [])]):
        by_name, constants = _before(header, columns, by_name)
        totals = totals + constants
    # A nominal attribute without labels can add nothing, and PMML cannot declare it.
    inputs = [effect for effect in by_name.values() if effect.coefficients.size]
    return RegressionTerms(inputs, dict(zip(intercepts, totals.tolist(), strict=True)))


def _column_maps(filters: Sequence[Filter]) -> list[tuple[Header, ColumnMap]]:
    """Return each filter's input header and map, or say which filter is more than a map."""
    maps = []
    for step in filters:
        if isinstance(step, MultiFilter):
            maps += _column_maps(step.learned.steps)
        elif (columns := plain_column_map(step)) is not None:
            if columns.header.label_counts[columns.is_indicator].any():
                raise _not_linear(step)
            maps.append((step.trained_header(), columns))
        elif not (leaves_values(step) and _keeps_attributes(step)):
            raise _not_linear(step)
    return maps


def _keeps_attributes(step: Filter) -> bool:
    """Tell whether each output is one of the filter's inputs, with the same name and labels."""
    return set(step.getOutputFormat().header.attributes) <= set(step.trained_header().attributes)


def _not_linear(step: Filter) -> OptionError:
    return OptionError(
        f"a model behind the filter {step.spec()} cannot be exported as PMML; only imputation, scaling, "
        "numeric indicators and filters that choose rows or attributes can be folded in. Save it with -d "
        "instead."
    )


def _before(
    header: Header, columns: ColumnMap, after: dict[str, InputEffect]
) -> tuple[dict[str, InputEffect], Floats | float]:
    """Turn effects of a map's outputs, by name, into effects of its inputs and a constant for each class.

    An output is (value − shift)/scale. So its coefficient c gives the value the coefficient c/scale, and
    leaves the constant −c·shift/scale.
    """
    before: dict[str, InputEffect] = {}
    constants: Floats | float = 0.0
    for at, name in enumerate(columns.header.names):
        if name not in after:
            continue
        output, attribute = after[name], header.attributes[columns.source[at]]
        fill, shift, scale = (float(part[at]) for part in (columns.fill, columns.shift, columns.scale))
        if output.unseen is not None:  # A nominal attribute passes through.
            fill = output.fill if math.isnan(fill) else fill
            before[attribute.name()] = InputEffect(attribute, fill, output.coefficients, output.unseen)
            continue

        slope = output.coefficients[:, 0] / scale
        constants = constants - slope * shift
        # What a missing output comes to be replaced by, on the input's scale. Normalize gives a constant
        # attribute an infinite scale.
        later_fill = output.fill * scale + shift if math.isfinite(scale) else shift
        if not attribute.isNominal():
            fill = later_fill if math.isnan(fill) else fill
            before[attribute.name()] = InputEffect(attribute, fill, slope[:, None], None)
            continue

        if attribute.name() not in before:
            by_label = np.zeros((len(slope), attribute.numValues()))
            before[attribute.name()] = InputEffect(attribute, math.nan, by_label, np.zeros(len(slope)))
        effect = before[attribute.name()]
        assert effect.unseen is not None
        effect.unseen += slope * later_fill
        if columns.is_indicator[at]:
            effect.coefficients[:, columns.label[at]] = slope
            effect.fill = float(columns.label[at]) if fill == 1 else effect.fill
        else:  # The one column of two labels stands for the second.
            effect.coefficients[:, 1:] = slope[:, None]
            effect.fill = fill
    return before, constants
