"""A tree or a forest as PMML.

A row that lacks a tested value goes down every branch, in fractions. No missing-value strategy of PMML's
TreeModel does that for a numeric class, and scorers differ on those for a nominal one. So the file holds the
model twice. Complete rows go through TreeModels. The others go through RegressionModels, in which a derived
field for each node holds the fraction of the row that reaches it.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from wekalike.base.outline import IS_MISSING, Condition, Outline
from wekalike.data.header import Header
from wekalike.io.pmml.derived import Derivations, is_label
from wekalike.io.pmml.expressions import apply, constant, reference
from wekalike.io.pmml.fields import Field, mining_schema, output

# Scorers read nested nodes by recursion. A deeper tree is written in the second form alone, which is flat.
_DEEPEST_NESTING = 200
_OPERATORS = {
    "<": "lessThan",
    "<=": "lessOrEqual",
    ">": "greaterThan",
    ">=": "greaterOrEqual",
    "=": "equal",
    "!=": "notEqual",
    IS_MISSING: "isMissing",
}


def tree_model(classifier: Any) -> tuple[Element, list[Field]]:
    """Return the element for a trained classifier that has ``tree_terms``, and the fields it uses."""
    header, (outlines, origins) = classifier.trained_header(), classifier.tree_terms()
    derivations = Derivations(header.names)
    tested = {column: derivations.field(origin) for column, origin in origins.items()}
    writer, inputs = _Writer(header, outlines, tested), derivations.inputs
    segments = [(Element("True"), writer.averaged(writer.in_fractions))]
    if max(max(outline.depths) for outline in outlines) <= _DEEPEST_NESTING:
        known = [
            Element("SimplePredicate", field=field.name, operator="isNotMissing") for field in tested.values()
        ]
        segments.insert(0, (_all_of(known), writer.averaged(writer.as_tree)))

    model = Element("MiningModel", functionName=writer.function)
    model.append(_schema(inputs, writer.target))
    model.append(output(inputs, writer.target))
    if len(derivations.element):
        model.append(derivations.element)
    model.append(_segmentation("selectFirst", segments))
    return model, [*inputs, writer.target]


def _tested(outlines: Sequence[Outline]) -> list[int]:
    return sorted({condition.column for outline in outlines for condition in outline.conditions.values()})


def _schema(inputs: Sequence[Field], target: Field) -> Element:
    """Leave gaps as they are, and make a gap of a label that training never saw."""
    return mining_schema(inputs, [math.nan] * len(inputs), target, unseen="asMissing")


class _Writer:
    def __init__(self, header: Header, outlines: Sequence[Outline], fields: dict[int, Field]):
        self.outlines, self.fields = outlines, fields
        self.labels = header.class_attribute.labels
        name = header.class_attribute.name()
        self.target = Field(name, "string", self.labels) if self.labels else Field(name, "double", None)
        self.function = "classification" if self.labels else "regression"
        # The start of the derived fields' names, which must differ from those of the attributes.
        self.prefix = "node_"
        while any(name.startswith(self.prefix) for name in header.names):
            self.prefix += "_"

    def _model(self, tag: str, outlines: Sequence[Outline], **settings: str) -> Element:
        """Return a model inside another, with the fields that ``outlines`` test."""
        model = Element(tag, settings, functionName=self.function)
        model.append(_schema([self.fields[column] for column in _tested(outlines)], self.target))
        return model

    def averaged(self, write: Callable[[Outline], Element]) -> Element:
        """Return the mean of the trees, each in the form that ``write`` gives it."""
        if len(self.outlines) == 1:
            return write(self.outlines[0])
        model = self._model("MiningModel", self.outlines)
        model.append(_segmentation("average", ((Element("True"), write(each)) for each in self.outlines)))
        return model

    def _operand(self, condition: Condition) -> str:
        labels = self.fields[condition.column].values
        return repr(condition.operand) if labels is None else labels[int(condition.operand)]

    def as_tree(self, outline: Outline) -> Element:
        """Return a tree for rows that have every value."""
        model, leaves = self._model("TreeModel", [outline]), set(outline.leaves().tolist())
        elements: list[Element] = []
        for node, parent in enumerate(outline.parents):
            weight, prediction = float(outline.weights[node]), outline.predictions[node]
            score = self.labels[prediction.argmax()] if self.labels else repr(float(prediction[0]))
            holder = elements[parent] if node else model
            element = SubElement(holder, "Node", id=str(node), score=score, recordCount=repr(weight))
            element.append(self._predicate(outline.conditions[node]) if node else Element("True"))
            if self.labels and node in leaves:
                for label, share in zip(self.labels, prediction.tolist(), strict=True):
                    figures = {"recordCount": repr(share * weight), "probability": repr(share)}
                    SubElement(element, "ScoreDistribution", figures, value=label)
            elements.append(element)
        return model

    def _predicate(self, condition: Condition) -> Element:
        name, operator = self.fields[condition.column].name, _OPERATORS[condition.operator]
        value = {} if condition.operator == IS_MISSING else {"value": self._operand(condition)}
        return Element("SimplePredicate", value, field=name, operator=operator)

    def in_fractions(self, outline: Outline) -> Element:
        """Return a tree as the sum, over its leaves, of the row's fraction there times their prediction."""
        method = "simplemax" if self.labels else "none"
        model = self._model("RegressionModel", [outline], normalizationMethod=method)
        derived = SubElement(model, "LocalTransformations")
        for node in range(len(outline.parents)):
            field = SubElement(
                derived, "DerivedField", name=f"{self.prefix}{node}", optype="continuous", dataType="double"
            )
            field.append(self._fraction(outline, node) if node else constant(1))
        leaves = outline.leaves()
        for at, predictions in enumerate(outline.predictions[leaves].T.tolist()):
            category = {"targetCategory": self.labels[at]} if self.labels else {}
            table = SubElement(model, "RegressionTable", category, intercept="0")
            for leaf, value in zip(leaves.tolist(), predictions, strict=True):
                if value:
                    SubElement(
                        table, "NumericPredictor", name=f"{self.prefix}{leaf}", coefficient=repr(value)
                    )
        return model

    def _fraction(self, outline: Outline, node: int) -> Element:
        """Return the parent's fraction times the branch's share if the value is missing, or else 1 or 0."""
        condition = outline.conditions[node]
        value = reference(self.fields[condition.column].name)
        share = constant(outline.shares[node])
        part = apply("if", apply("isMissing", value), share, self._indicator(condition))
        return apply("*", reference(f"{self.prefix}{outline.parents[node]}"), part)

    def _indicator(self, condition: Condition) -> Element:
        """Return 1 if a known value meets the condition, and otherwise 0."""
        field = self.fields[condition.column]
        if condition.operator == IS_MISSING:
            return constant(0)
        if field.values is None:
            holds = apply(_OPERATORS[condition.operator], reference(field.name), constant(condition.operand))
            return apply("if", holds, constant(1), constant(0))
        indicator = is_label(field, int(condition.operand))
        return indicator if condition.operator == "=" else apply("-", constant(1), indicator)


def _all_of(predicates: list[Element]) -> Element:
    if len(predicates) < 2:
        return predicates[0] if predicates else Element("True")
    compound = Element("CompoundPredicate", booleanOperator="and")
    compound.extend(predicates)
    return compound


def _segmentation(method: str, segments: Iterable[tuple[Element, Element]]) -> Element:
    """Return models, each after the predicate that says which rows it scores."""
    segmentation = Element("Segmentation", multipleModelMethod=method)
    for number, parts in enumerate(segments, 1):
        SubElement(segmentation, "Segment", id=str(number)).extend(parts)
    return segmentation
