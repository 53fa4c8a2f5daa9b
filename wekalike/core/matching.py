"""Fitting new data to the attributes that a model was trained on, by name and label."""

import numpy as np

from wekalike.core.errors import DataError
from wekalike.core.header import Header
from wekalike.core.instances import Instances


def match(data: Instances, header: Header) -> Instances:
    """Return ``data`` with exactly the attributes of ``header``; the very same object if it has them."""
    if data.header == header:
        return data
    if data.header.attributes == header.attributes:
        return data.derive(header)
    raise DataError(f"the attributes differ at {np.flatnonzero([True])[0]}")
