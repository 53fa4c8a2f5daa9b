"""A linear or logistic model as PMML's RegressionModel, with its filters folded in."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from wekalike.io.pmml.fields import Field, mining_schema, output
from wekalike.runtime.arrays import Floats


def regression_model(classifier: Any) -> tuple[Element, list[Field]]:
    """Return the element for a trained classifier that has ``regression_terms``, and the fields it uses."""
    terms = classifier.regression_terms()
    labels = tuple(terms.intercepts)
    class_attribute = classifier.trained_header().class_attribute
    name = class_attribute.name()
    target = Field(name, "string", labels) if class_attribute.isNominal() else Field(name, "double", None)
    # An attribute whose coefficients are all 0 is left out, so that whoever scores need not supply it.
    effects = [effect for effect in terms.inputs if _over_unseen(effect).any()]
    inputs = [Field.of_input(effect.attribute) for effect in effects]

    intercepts = np.array(list(terms.intercepts.values()))  # by class
    intercepts = intercepts + sum(effect.unseen for effect in effects if effect.unseen is not None)
    coefficients = [_over_unseen(effect) for effect in effects]  # each classes × labels, or classes × 1
    if len(labels) == 2:  # Readers agree on a logit only if each table is the negation of the other.
        intercepts = intercepts - intercepts[::-1]
        coefficients = [values - values[::-1] for values in coefficients]

    if target.values is None:
        model = Element("RegressionModel", functionName="regression")
    else:
        method = "logit" if len(labels) == 2 else "softmax"
        model = Element("RegressionModel", functionName="classification", normalizationMethod=method)
    model.append(mining_schema(inputs, [float(effect.fill) for effect in effects], target))
    model.append(output(inputs, target))
    for at, label in enumerate(labels):
        table = _table(float(intercepts[at]), inputs, [values[at] for values in coefficients])
        if target.values is not None:
            table.set("targetCategory", label)
        model.append(table)
    return model, [*inputs, target]


def _over_unseen(effect: Any) -> Floats:
    """Return each label's effect less that of an unseen label, which goes into the intercept.

    In PMML a label that no predictor names adds 0, so it then scores exactly as an unseen label does here.
    """
    coefficients: Floats = effect.coefficients
    return coefficients if effect.unseen is None else coefficients - effect.unseen[:, None]


def _table(intercept: float, inputs: list[Field], coefficients: list[Floats]) -> Element:
    """Return the score of one class, or the prediction of a numeric class."""
    table = Element("RegressionTable", intercept=repr(intercept))
    predictors = [(field, values.tolist()) for field, values in zip(inputs, coefficients, strict=True)]
    for field, values in predictors:  # PMML's schema wants all the numeric predictors first.
        if field.values is None and values[0]:
            SubElement(table, "NumericPredictor", name=field.name, coefficient=repr(values[0]))
    for field, values in predictors:
        for value, coefficient in zip(field.values or (), values, strict=False):
            if coefficient:
                SubElement(
                    table, "CategoricalPredictor", name=field.name, value=value, coefficient=repr(coefficient)
                )
    return table
