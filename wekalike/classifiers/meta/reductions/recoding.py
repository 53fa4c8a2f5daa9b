"""Giving members another class than the data's own, such as "this label or the rest"."""

from collections.abc import Iterator, Sequence

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats


def with_class(data: Instances, labels: Sequence[str] | None, cells: Floats) -> Instances:
    """Return a copy of ``data`` whose class has these ``labels``, or is numeric, and these ``cells``."""
    target = Attribute(data.classAttribute().name(), labels)
    return data.with_cells(_header_with(data.header, target), {data.classIndex(): cells})


def each_prediction(members: Sequence[Classifier], data: Instances) -> Iterator[Floats]:
    """Yield what each member, trained on data from `with_class`, predicts for the rows of ``data``."""
    unlabelled = data.with_cells(data.header, {data.classIndex(): np.full(len(data), np.nan)})
    for member in members:
        header = _header_with(data.header, member.trained_header().class_attribute)
        yield member.distributionsForInstances(unlabelled.derive(header))


def _header_with(header: Header, target: Attribute) -> Header:
    """Return the header with another class, which counts as declared, so that no member converts it."""
    return header.replacing({header.class_index: target}).with_guessed(header.guessed - {target.name()})
