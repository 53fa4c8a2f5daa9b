"""PMML's expressions, from which derived fields are computed."""

from xml.etree.ElementTree import Element


def constant(value: float) -> Element:
    """Return a number."""
    element = Element("Constant", dataType="double")
    element.text = repr(float(value))
    return element


def reference(name: str) -> Element:
    """Return the value of a field."""
    return Element("FieldRef", field=name)


def apply(function: str, *arguments: Element) -> Element:
    """Return a call of one of PMML's built-in functions."""
    call = Element("Apply", function=function)
    call.extend(arguments)
    return call
