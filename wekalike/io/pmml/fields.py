"""How attributes, labels and results are declared in PMML, whatever the kind of model."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple, Self
from xml.etree.ElementTree import Element, SubElement

from wekalike.data.attribute import Attribute
from wekalike.data.header import claimed

# Only the plain spelling of a number: a code such as 007, or one too long for a double, must stay text.
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")


class Field(NamedTuple):
    """A column as PMML declares it. ``values`` holds its labels as PMML spells them, or None for a number."""

    name: str
    data_type: str
    values: tuple[str, ...] | None
    is_compared_as_number: bool = False  # although it has ``values``

    @property
    def optype(self) -> str:
        """PMML's word for whether the field has numbers or labels."""
        return "continuous" if self.values is None or self.is_compared_as_number else "categorical"

    @classmethod
    def of_input(cls, attribute: Attribute) -> Self:
        """Declare an attribute with the type that its values have in the program that scores them.

        There a label such as True or 3 is a real boolean or number, which would not equal our text.
        """
        if not attribute.isNominal():
            return cls(attribute.name(), "double", None)
        labels = attribute.labels
        lowered = tuple(label.lower() for label in labels)
        if set(lowered) <= {"true", "false"} and len(set(lowered)) == len(labels):
            return cls(attribute.name(), "boolean", lowered)
        if all(map(_PLAIN_NUMBER.fullmatch, labels)) and len(set(map(float, labels))) == len(labels):
            return cls(attribute.name(), "double", labels)
        return cls(attribute.name(), "string", labels)


def data_dictionary(fields: Sequence[Field]) -> Element:
    """Return the element that declares every field's type and labels."""
    dictionary = Element("DataDictionary", numberOfFields=str(len(fields)))
    for field in fields:
        declared = SubElement(
            dictionary, "DataField", name=field.name, optype=field.optype, dataType=field.data_type
        )
        for value in field.values or ():
            SubElement(declared, "Value", value=value)
    return dictionary


def mining_schema(
    inputs: Sequence[Field], fills: Sequence[float], target: Field, unseen: str = "asIs"
) -> Element:
    """Return the element that says how the model reads its fields.

    ``fills`` holds, for each input, the number or label position that replaces a gap; NaN leaves it a gap.
    ``unseen`` says how a label that training never saw reaches the model: "asIs" or "asMissing".
    """
    schema = Element("MiningSchema")
    for field, fill in zip(inputs, fills, strict=True):
        used = SubElement(schema, "MiningField", name=field.name)
        if not math.isnan(fill):
            is_number = field.values is None
            used.set(
                "missingValueReplacement", repr(fill) if field.values is None else field.values[int(fill)]
            )
            used.set("missingValueTreatment", "asMean" if is_number else "asMode")
        if field.values is not None:
            used.set("invalidValueTreatment", unseen)
    SubElement(schema, "MiningField", name=target.name, usageType="predicted")
    return schema


def output(inputs: Sequence[Field], target: Field) -> Element:
    """Return the element that names the results: the prediction, and each label's probability."""
    results, taken = Element("Output"), {field.name for field in (*inputs, target)}
    predicted = {"feature": "predictedValue", "optype": target.optype, "dataType": target.data_type}
    SubElement(results, "OutputField", predicted, name=claimed(f"predicted_{target.name}", taken))
    probability = {"feature": "probability", "optype": "continuous", "dataType": "double"}
    for label in target.values or ():
        SubElement(
            results, "OutputField", probability, name=claimed(f"probability_{label}", taken), value=label
        )
    return results
