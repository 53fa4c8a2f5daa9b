"""Adding attributes at the end of a data set."""

from collections.abc import Sequence

from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense, join_columns
from wekalike.runtime.arrays import Floats


def extended(header: Header, attributes: Sequence[Attribute]) -> Header:
    """Return ``header`` with more attributes at its end."""
    added = {at: each for at, each in enumerate(attributes, len(header)) if not each.is_plain()}
    names = header.names + [attribute.name() for attribute in attributes]
    return Header.of_names(names, header.declared | added, header.class_index).with_guessed(header.guessed)


def with_columns(data: Instances, header: Header, cells: Floats) -> Instances:
    """Return ``data`` under an `extended` header, with ``cells`` (rows × new attributes) at its end."""
    return data.derive(header, join_columns([data.store, Dense(cells)]))
