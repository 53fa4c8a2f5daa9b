"""A random tree's generator, which Weka seeds from the text of one training row."""

import functools
import math

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.instances import Instances
from wekalike.java.dates import format_date
from wekalike.java.numbers import trimmed
from wekalike.java.quoting import string_hash, weka_token
from wekalike.java.random import Random
from wekalike.runtime.arrays import Ints

_DECIMALS = 6
# The trees of a forest write the same labels again and again.
_label_text = functools.lru_cache(maxsize=4096)(weka_token)


def tree_generator(data: Instances, rows: Ints, seed: int) -> Random:
    """Return the generator of the tree with this ``seed`` that grows on some ``rows`` of the data."""
    row = int(rows[Random(seed).nextInt(len(rows))])
    return Random(string_hash(_row_text(data, row)) + seed)


def _row_text(data: Instances, row: int) -> str:
    """Return a row as Weka writes it in an ARFF file, without its weight."""
    attributes, cells = data.header.attributes, data.store.row(row)
    if not data.is_sparse:
        return ",".join(map(_cell_text, attributes, cells.tolist()))
    stored = (f"{at} {_cell_text(attributes[at], cells[at])}" for at in np.flatnonzero(cells).tolist())
    return f"{{{','.join(stored)}}}"


def _cell_text(attribute: Attribute, cell: float) -> str:
    if math.isnan(cell):
        return "?"
    if attribute.kind == "nominal":
        return _label_text(attribute.labels[int(cell)])
    if attribute.kind == "date":
        return weka_token(format_date(cell, attribute.getDateFormat()))
    return trimmed(cell, _DECIMALS)
