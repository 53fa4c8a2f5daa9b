"""How linear models are read: each attribute's share of a row's score, and the unit of a date's slope."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from wekalike.data.cells import cell_text, is_unseen
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats
from wekalike.runtime.threads import row_blocks

if TYPE_CHECKING:
    import pandas as pd

_MILLISECONDS = {"year": 365.25 * 86_400_000, "day": 86_400_000, "hour": 3_600_000, "second": 1000}


def contribution_table(
    data: Instances, baselines: Floats, shares_of: Callable[[slice, Floats], Floats], width: int = 0
) -> pd.DataFrame:
    """List, for each row, its entry in ``baselines`` and then each input's share, the largest first.

    ``shares_of`` gets a run of rows and their dense cells, and returns rows × attributes shares. ``width``
    is the number of columns that it works on, if that is more than the attributes.
    """
    import pandas as pd

    header, inputs = data.header, data.header.inputs()
    records = []
    for block in row_blocks(len(data), max(len(header), width)):
        cells = data.store.block(block).dense()
        shares, unseen = shares_of(block, cells), is_unseen(cells)
        for at, row in enumerate(range(len(data))[block]):
            records.append((row, "(baseline)", "", baselines[row]))
            for column in inputs[np.argsort(-abs(shares[at, inputs]), kind="stable")].tolist():
                value = "(new label)" if unseen[at, column] else cell_text(data, column, cells[at, column])
                records.append((row, header.names[column], value, shares[at, column]))
    return pd.DataFrame(records, columns=["row", "attribute", "value", "contribution"])


def date_unit(deviation: float) -> tuple[str, float]:
    """Return the name and length of the largest unit that dates with this standard deviation spread over.

    The deviation and the length are in milliseconds.
    """
    unit = next((unit for unit, length in _MILLISECONDS.items() if length <= 4 * deviation), "second")
    return unit, _MILLISECONDS[unit]
