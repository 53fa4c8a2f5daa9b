"""What the learners' ``explain`` methods share: the long table of each attribute's share of each row.

A table's ``attrs["measure"]`` names what its contributions add up to.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.data.cells import cell_text, is_unseen
from wekalike.data.instances import Instances
from wekalike.evaluation.figures.statistics import label_position
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import map_threads, row_blocks

if TYPE_CHECKING:
    import pandas as pd

Measure: TypeAlias = Literal["log odds", "probability", "prediction"]

BASELINE, MISSING, NEW_LABEL = "(baseline)", "?", "(new label)"


def explained_labels(model: Classifier, data: Instances, label: str | None) -> Ints:
    """Return, for each row, the position of ``label`` or else of the predicted one; 0 for a numeric class."""
    if label is not None:
        return np.full(len(data), label_position(data.header, label))
    if not data.classAttribute().isNominal():
        return np.zeros(len(data), np.intp)
    return np.nan_to_num(model.decide(model.distributionsForInstances(data))).astype(np.intp)


def value_texts(data: Instances, rows: Ints, columns: Ints) -> list[str]:
    """Return the cells at these rows and columns as an explanation shows them."""
    used, places = np.unique(columns, return_inverse=True)
    cells = data.store.take_columns(used).dense()[rows, places]
    return _cell_texts(data, columns, cells).to_numpy(zero_copy_only=False).tolist()  # type: ignore[no-any-return]


def _cell_texts(data: Instances, columns: Ints, cells: Floats) -> Any:
    """Return a pyarrow array of the cells' texts. Each distinct label or date is written only once."""
    import pyarrow as pa

    from wekalike.io.text.row_text_bulk import number_texts

    is_known = ~np.isnan(cells)
    is_number = is_known & data.header.mask("numeric")[columns]
    numbers = number_texts(cells[is_number])
    words = [MISSING, NEW_LABEL]
    places = len(numbers) + is_unseen(cells).astype(np.intp)
    places[is_number] = np.arange(len(numbers))

    others = np.flatnonzero(is_known & ~is_number)
    values, value_codes = np.unique(cells[others], return_inverse=True)
    pairs, pair_codes = np.unique(columns[others] * np.int64(len(values)) + value_codes, return_inverse=True)
    places[others] = len(numbers) + len(words) + pair_codes
    words += [cell_text(data, pair // len(values), values[pair % len(values)]) for pair in pairs.tolist()]
    return pa.concat_arrays([numbers, pa.array(words, pa.string())]).cast(pa.large_string()).take(places)


def contribution_table(
    data: Instances,
    baselines: Floats,
    shares_of: Callable[[slice, Floats], Floats],
    measure: Measure,
    *,
    columns: Ints | None = None,
    width: int = 0,
) -> pd.DataFrame:
    """List, for each row, its entry in ``baselines`` and then each attribute's share, the largest first.

    ``columns`` are the attributes to list, by default all inputs. ``shares_of`` gets a run of rows and their
    dense cells, and returns rows × those attributes. ``width`` is the number of columns that it works on, if
    that is more than the attributes.
    """
    import pyarrow as pa

    listed = data.header.inputs() if columns is None else columns
    names = pa.array([*data.header.names, BASELINE], pa.large_string())

    def lines(block: slice) -> Any:
        cells = data.store.block(block).dense()
        shares = shares_of(block, cells)
        order = np.argsort(-abs(shares), axis=1, kind="stable")
        attributes, count = listed[order], len(cells)
        texts = _cell_texts(data, attributes.ravel(), np.take_along_axis(cells, attributes, axis=1).ravel())
        texts = pa.concat_arrays([texts, pa.array([""], texts.type)])

        def after(first: Any, rest: Any) -> Any:
            return np.column_stack([np.broadcast_to(first, count), rest]).ravel()

        return pa.table(
            {
                "row": np.arange(block.start, block.stop).repeat(len(listed) + 1),
                "attribute": names.take(after(len(names) - 1, attributes)),
                "value": texts.take(after(order.size, np.arange(order.size).reshape(order.shape))),
                "contribution": after(baselines[block], np.take_along_axis(shares, order, axis=1)),
            }
        )

    blocks = row_blocks(len(data), max(len(data.header), width))
    table: pd.DataFrame = pa.concat_tables(map_threads(lines, blocks)).to_pandas()
    table.attrs["measure"] = measure
    return table
