"""PMML 4.4 export of a logistic model, with its imputation, scaling and indicators folded in."""

import re
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from wekalike.data.attribute import Attribute
from wekalike.runtime.errors import DataError, OptionError
from wekalike.runtime.files import FilePath, replacing
from wekalike.runtime.version import VERSION

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def check_exportable(classifier: Any) -> None:
    """Raise an `OptionError` unless this kind of classifier can be written as PMML."""
    if not hasattr(classifier, "regression_terms"):
        raise OptionError(
            f"{classifier.title()} cannot be exported as PMML; only the logistic learners can. "
            "Save it with -d instead."
        )


def write_pmml(classifier: Any, path: FilePath) -> None:
    """Write a trained logistic learner as a PMML RegressionModel that takes the original attributes."""
    check_exportable(classifier)
    target = classifier.trained_header().class_attribute
    inputs, tables = classifier.regression_terms()
    root = Element("PMML", version="4.4", xmlns="http://www.dmg.org/PMML-4_4")
    SubElement(SubElement(root, "Header"), "Application", name="wekalike", version=VERSION)
    dictionary = SubElement(root, "DataDictionary", numberOfFields=str(len(inputs) + 1))
    method = "logit" if len(tables) == 2 else "softmax"
    model = SubElement(root, "RegressionModel", functionName="classification", normalizationMethod=method)
    schema = SubElement(model, "MiningSchema")
    for attribute, fill, _ in inputs:
        _declare(dictionary, attribute.name(), attribute.labels if attribute.isNominal() else None)
        _use(schema, attribute, fill)
    _declare(dictionary, target.name(), tuple(tables))
    SubElement(schema, "MiningField", name=target.name(), usageType="predicted")
    if len(tables) == 2:  # Readers agree on a logit only if each table is the negation of the other.
        (first, ahead), (second, behind) = tables.items()
        tables = {first: ahead - behind, second: behind - ahead}
    for label, coefficients in tables.items():
        _tabulate(model, label, inputs, coefficients.tolist())
    indent(root)
    text = tostring(root, encoding="unicode")
    if found := _NOT_XML.search(text):
        raise DataError(f"a name or label holds {found[0]!r}, which XML cannot. Rename it.", path)
    with replacing(path) as stream:
        stream.write(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode())


def _declare(dictionary: Element, name: str, labels: tuple[str, ...] | None) -> None:
    optype, kind = ("continuous", "double") if labels is None else ("categorical", "string")
    field = SubElement(dictionary, "DataField", name=name, optype=optype, dataType=kind)
    for label in labels or ():
        SubElement(field, "Value", value=label)


def _use(schema: Element, attribute: Attribute, fill: float) -> None:
    """Replace a missing value, and treat an unseen label as missing, as the model itself does."""
    field = SubElement(schema, "MiningField", name=attribute.name())
    field.set("missingValueReplacement", attribute.value(fill) if attribute.isNominal() else repr(fill))
    field.set("missingValueTreatment", "asMode" if attribute.isNominal() else "asMean")
    if attribute.isNominal():
        field.set("invalidValueTreatment", "asMissing")


def _tabulate(model: Element, label: str, inputs: Any, coefficients: list[float]) -> None:
    table = SubElement(model, "RegressionTable", intercept=repr(coefficients[-1]), targetCategory=label)
    # The schema wants the numeric predictors first.
    for attribute, _, terms in sorted(inputs, key=lambda entry: entry[0].isNominal()):
        for value, column in terms:
            if coefficients[column]:
                kind, extra = ("Numeric", {}) if value is None else ("Categorical", {"value": value})
                SubElement(
                    table,
                    f"{kind}Predictor",
                    extra,
                    name=attribute.name(),
                    coefficient=repr(coefficients[column]),
                )
