"""The training data with every column sorted once, so that no node has to sort.

The sorted columns lie end to end in one table. A node lists the table's positions that belong to its rows,
in rising order, and hands each child a part of that list. A column's commonest value has one position for
all its rows, and no node lists it. So sparse data costs only its stored cells.
"""

from typing import NamedTuple

import numpy as np

from wekalike.classifiers.trees.engine.cells import Cells, cell
from wekalike.classifiers.trees.engine.ranks import Ranked, rank_columns
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError
from wekalike.runtime.kernels import kernel

# C4.5 never cuts between two values that are this close.
LEAST_GAP = 1e-5
# A column whose values span less than this is in tiny units. Its least gap is LEAST_GAP times its span.
_TINY_SPAN = 1e-3
# Values that differ by less than this fraction of their size differ only by rounding.
_ROUNDING = 1e-12
_MOST_POSITIONS = 2**32 - 1


class SortedColumns(NamedTuple):
    """Column c has the positions from ``starts[c]`` to ``starts[c + 1]``, with its missing values last."""

    starts: Ints  # int64
    missing_starts: Ints  # int64: each column's first position of a missing value
    usual: Ints  # int64: the position of each column's commonest value, which may be the missing value
    usual_values: Floats
    least_gaps: Floats
    rows: Ints  # uint32: each position's row. At a usual position, it is the number of rows.
    # uint32. Nominal: the label. Numeric: the first position whose value is more than the least gap higher.
    codes: Ints


def sort_columns(data: Instances) -> SortedColumns:
    """Sort the inputs of ``data``. The table takes at most as much memory as the cells."""
    ranked, width = rank_columns(data), len(data.header)
    ranked = ranked._replace(by_row=np.empty(0, np.int32))  # Free it before the table is made.
    size = len(ranked.ranks) + width
    if size > _MOST_POSITIONS:
        raise CapabilityError(
            f"C4.5 takes at most {_MOST_POSITIONS:,} cells, but the data has {size:,}. Train on a sample."
        )
    table = SortedColumns(
        np.zeros(width + 1, np.int64),
        np.zeros(width, np.int64),
        np.zeros(width, np.int64),
        np.zeros(width),
        np.full(width, LEAST_GAP),
        np.empty(size, np.uint32),
        np.empty(size, np.uint32),
    )
    places, values = np.empty(ranked.levels.max() + 1, np.int64), np.empty(len(data) + 1)
    _fill(table, ranked, len(data), data.classIndex(), places, values)
    used = table.starts[-1]
    return table._replace(rows=table.rows[:used], codes=table.codes[:used])


@kernel(allocates=False)
def value_at(table: SortedColumns, cells: Cells, column: int, position: int) -> float:
    """Return the value at a position of ``column``."""
    if position == table.usual[column]:
        return float(table.usual_values[column])
    return cell(cells, np.int32(table.rows[position]), column)  # type: ignore[arg-type]


@kernel(allocates=False)
def _fill(
    table: SortedColumns, ranked: Ranked, row_count: int, class_column: int, places: Ints, values: Floats
) -> None:
    for column in range(len(table.usual)):
        start = table.starts[column]
        if column == class_column:
            table.starts[column + 1] = start
            continue
        _sort_column(table, ranked, column, row_count, places[: ranked.levels[column] + 1])
        known = table.missing_starts[column] - start
        if known and not ranked.is_nominal[column]:
            for at in range(known):
                values[at] = value_at(table, ranked.cells, column, start + at)
            table.least_gaps[column] = _mark_gaps(values[:known], start, table.codes)


@kernel(allocates=False)
def _sort_column(table: SortedColumns, ranked: Ranked, column: int, row_count: int, places: Ints) -> None:
    """Counting sort by rank, which also becomes the code. ``places`` is scratch, with an item per rank."""
    ranks, first = ranked.ranks[ranked.starts[column] : ranked.starts[column + 1]], ranked.starts[column]
    for rank in range(len(places)):
        places[rank] = 0
    usual = 0
    for rank in ranks:
        places[rank] += 1
        if places[rank] > places[usual]:
            usual = rank
    if len(ranks) < row_count:  # The rows that a sparse column leaves out have no other way into the table.
        usual = ranked.usual[column]
        table.usual_values[column] = ranked.cells.background[column]
    places[usual] = 1

    position = table.starts[column]
    for rank in range(len(places)):
        position, places[rank] = position + places[rank], position
    table.starts[column + 1], table.missing_starts[column] = position, places[-1]
    table.usual[column] = places[usual]

    table.rows[places[usual]], table.codes[places[usual]] = row_count, usual
    usual_row = -1
    for at in range(len(ranks)):
        rank, row = ranks[at], ranked.rows[first + at] if ranked.cells.is_sparse else at
        if rank == usual:
            usual_row = row
        else:
            table.rows[places[rank]], table.codes[places[rank]] = row, rank
            places[rank] += 1
    if usual_row >= 0:
        table.usual_values[column] = cell(ranked.cells, np.int32(usual_row), column)  # type: ignore[arg-type]


@kernel(allocates=False)
def _mark_gaps(values: Floats, start: int, codes: Ints) -> float:
    """Write the codes of a numeric column's rising ``values``, and return its least gap."""
    span, gap = values[-1] - values[0], LEAST_GAP
    if 0 < span < _TINY_SPAN:
        gap = min(gap, max(LEAST_GAP * span, _ROUNDING * abs(values[0])))
    higher = 0
    for at in range(len(values)):
        while higher < len(values) and not values[at] + gap < values[higher]:
            higher += 1
        codes[start + at] = start + higher
    return gap
