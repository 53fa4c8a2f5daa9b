"""What filters make of the original attributes, as PMML's derived fields."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from wekalike.data.attribute import Attribute
from wekalike.data.header import claimed
from wekalike.io.pmml.expressions import apply, constant, reference
from wekalike.io.pmml.fields import Field


class Scaled(NamedTuple):
    """The number (value − shift)/scale, where the value is the source's, or ``fill`` if that is missing.

    Of a source with labels, the value is 1 for the one at position ``label``, and otherwise 0.
    """

    attribute: Attribute
    source: Origin
    label: int
    fill: float
    shift: float
    scale: float


class Binned(NamedTuple):
    """The label of the interval that the source lies in. Each of the rising ``cuts`` closes an interval."""

    attribute: Attribute
    source: Origin
    cuts: tuple[float, ...]


# How a column comes about: it is one of the original attributes, or is made from another column.
Origin = Attribute | Scaled | Binned


class Derivations:
    """Collects the ``inputs`` that some columns need, and the ``element`` that computes those columns."""

    def __init__(self, taken: Iterable[str]):
        """``taken`` has the names that no derived field may have."""
        self.inputs: list[Field] = []
        self.element = Element("LocalTransformations")
        self._fields: dict[Origin, Field] = {}
        self._taken = set(taken)

    def field(self, origin: Origin) -> Field:
        """Return the field that holds a column, declaring it and its sources if they are new."""
        if origin not in self._fields:
            self._fields[origin] = (
                self._input(origin) if isinstance(origin, Attribute) else self._derived(origin)
            )
        return self._fields[origin]

    def _input(self, attribute: Attribute) -> Field:
        field = Field.of_input(attribute)
        # In a predicate on a categorical number, pypmml would compare the label's position.
        self.inputs.append(field._replace(is_compared_as_number=field.data_type == "double"))
        return self.inputs[-1]

    def _derived(self, origin: Scaled | Binned) -> Field:
        source, name = self.field(origin.source), claimed(f"filtered_{origin.attribute.name()}", self._taken)
        if isinstance(origin, Binned):
            field, expression = Field(name, "string", origin.attribute.labels), _bins(source, origin)
        else:
            field, expression = Field(name, "double", None), _scaled(source, origin)
        declared = SubElement(
            self.element, "DerivedField", name=name, optype=field.optype, dataType=field.data_type
        )
        declared.append(expression)
        return field


def is_label(field: Field, label: int) -> Element:
    """Return 1 if a field has the label at this position, 0 if it has another, and missing if it has none."""
    assert field.values is not None
    if field.optype == "continuous":
        holds = apply("equal", reference(field.name), constant(float(field.values[label])))
        return apply("if", holds, constant(1), constant(0))
    # The label goes into an XML attribute, because pypmml misreads a Constant whose text has an "&".
    return Element("NormDiscrete", field=field.name, value=field.values[label])


def _scaled(source: Field, origin: Scaled) -> Element:
    value = reference(source.name) if source.values is None else is_label(source, origin.label)
    if not math.isnan(origin.fill):
        value = apply("if", apply("isMissing", reference(source.name)), constant(origin.fill), value)
    else:
        value = apply("if", apply("isNotMissing", reference(source.name)), value)
    return apply("/", apply("-", value, constant(origin.shift)), constant(origin.scale))


def _bins(source: Field, origin: Binned) -> Element:
    bins = Element("Discretize", field=source.name)
    lows, highs = (None, *origin.cuts), (*origin.cuts, None)
    for label, low, high in zip(origin.attribute.labels, lows, highs, strict=True):
        ends = {
            name: repr(end) for name, end in (("leftMargin", low), ("rightMargin", high)) if end is not None
        }
        SubElement(SubElement(bins, "DiscretizeBin", binValue=label), "Interval", ends, closure="openClosed")
    return bins
