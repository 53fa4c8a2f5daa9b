"""To and from the dict form of the liac-arff library, which OpenML and other tools hand out."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.cells import encode_cell
from wekalike.data.instances import Instances
from wekalike.data.storage import Sparse, make_csr
from wekalike.io.formats import warn_of_losses
from wekalike.runtime.errors import DataError


def to_liac(data: Instances) -> dict[str, Any]:
    """Return a dict that ``arff.dump`` takes. Sparse data gives a dict per row."""
    if data.header.mask("date", "relational").any():
        raise DataError("liac-arff has no dates or relational attributes: remove those first")
    warn_of_losses(data, "liac-arff")
    texts = [data.pools.get(at, each.labels) for at, each in enumerate(data.header.attributes)]

    def value(column: int, cell: float) -> Any:
        return None if cell != cell else texts[column][int(cell)] if texts[column] else cell

    def row(cells: Any) -> Any:
        if not data.is_sparse:
            return list(map(value, range(len(cells)), cells.tolist()))
        stored = sorted({*np.flatnonzero(cells).tolist(), *data.pools})
        return {column: value(column, cells.item(column)) for column in stored}

    return {
        "relation": data.relationName(),
        "attributes": [
            (each.name(), list(each.labels) if each.isNominal() else each.kind.upper())
            for each in data.header.attributes
        ],
        "data": [row(data.store.row(at)) for at in range(len(data))],
    }


def from_liac(content: Mapping[str, Any]) -> Instances:
    """Copy what ``arff.load`` returns, with rows as lists or dicts. The class is the last attribute."""
    attributes = [
        Attribute(name, kind)
        if not isinstance(kind, str)
        else Attribute.string(name)
        if kind.upper() == "STRING"
        else Attribute(name)
        for name, kind in content["attributes"]
    ]
    rows = list(content.get("data", ()))
    is_sparse = bool(rows) and isinstance(rows[0], Mapping)
    data = Instances(content["relation"], attributes, () if is_sparse else rows, target=len(attributes) - 1)
    if not is_sparse:
        return data
    entries = [sorted({**dict.fromkeys(data.pools), **row}.items()) for row in rows]
    columns = [data.header.position(column) for row in entries for column, _ in row]
    cells = [encode_cell(data, column, value) for row in entries for column, value in row]
    starts = np.cumsum([0, *map(len, entries)])
    stored = make_csr(np.array(cells, dtype=float), np.array(columns, dtype=np.intp), starts, len(attributes))
    return data.derive(store=Sparse(stored), weights=np.ones(len(rows)))
