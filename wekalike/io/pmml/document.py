"""The PMML file around a model's element."""

import re
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from wekalike.base.classifier import Classifier
from wekalike.base.meta import innermost
from wekalike.io.pmml.fields import Field, data_dictionary
from wekalike.io.pmml.regression import regression_model
from wekalike.io.pmml.trees import tree_model
from wekalike.runtime.errors import DataError, OptionError
from wekalike.runtime.files import FilePath, replacing
from wekalike.runtime.version import VERSION

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

# For each method by which a classifier offers its model, the function that returns its element and fields.
_WRITERS: dict[str, Callable[[Any], tuple[Element, list[Field]]]] = {
    "regression_terms": regression_model,
    "tree_terms": tree_model,
}


def check_exportable(classifier: Classifier) -> None:
    """Raise an `OptionError` unless this kind of classifier, trained or not, can be written as PMML."""
    _offered_method(classifier)


def _offered_method(classifier: Classifier) -> str:
    """Return the method by which the classifier, or the one inside its wrappers, offers its model."""
    for method in _WRITERS:
        if hasattr(innermost(classifier), method):
            return method
    raise OptionError(
        f"{classifier.title()} cannot be exported as PMML; only the logistic learners, LinearRegression, "
        "the trees and RandomForest can, alone or in a wrapper. Save it with -d instead."
    )


def write_pmml(classifier: Classifier, path: FilePath) -> None:
    """Write a trained ``classifier`` to ``path`` as a PMML model that takes the original attributes."""
    model, fields = _WRITERS[_offered_method(classifier)](classifier)
    root = Element("PMML", version="4.4", xmlns="http://www.dmg.org/PMML-4_4")
    SubElement(SubElement(root, "Header"), "Application", name="wekalike", version=VERSION)
    root.extend([data_dictionary(fields), model])
    indent(root, "\t")
    text = tostring(root, encoding="unicode")
    if found := _NOT_XML.search(text):
        raise DataError(f"a name or label holds {found[0]!r}, which XML cannot. Rename it.", path)
    with replacing(path) as stream:
        stream.write(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode())
