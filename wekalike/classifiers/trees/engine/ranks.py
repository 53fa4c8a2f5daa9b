"""Training data with each column ranked once, so that a node sorts small integers and not numbers.

A number's rank is its position among its column's distinct known values. A label's rank is its position
among the declared labels. A missing value has the rank after the last, so it sorts to the end.
"""

from typing import NamedTuple

import numpy as np

from wekalike.classifiers.trees.engine.cells import Cells, cells_of, first_at_least
from wekalike.data.instances import Instances
from wekalike.data.storage import Sparse
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.kernels import kernel
from wekalike.runtime.threads import map_threads, row_blocks

# A sort key is an int64 with the rank above this many bits, and the row's place in its node below.
PLACE_BITS = 32
PLACE_MASK = (1 << PLACE_BITS) - 1

NO_RANK = -1

_MOST_KEYS_FOR_INSERTION = 32
_MOST_DIGIT_BITS = 11
# The length of the scratch array ``counts`` of `sort_keys`.
SORT_COUNTS = 1 << _MOST_DIGIT_BITS


class Ranked(NamedTuple):
    """The ranks of all columns, by their position in the header. The class column has none.

    Column c has the entries of ``ranks`` from ``starts[c]`` to ``starts[c + 1]``. For dense data there is
    one per row. For sparse data, ``rows`` says whose each is, and all other rows have the ``usual`` rank.
    A dense numeric column's usual rank is one that most rows have, or NO_RANK.
    """

    cells: Cells
    is_nominal: Bools
    levels: Ints  # int64: each column's number of ranks, which is also the rank of a missing value
    starts: Ints  # int64
    ranks: Ints  # int32
    rows: Ints  # int32, rising within a column
    usual: Ints  # int32


def rank_columns(data: Instances) -> Ranked:
    """Rank the inputs of ``data``. That takes half the memory of dense cells."""
    header, store = data.header, data.store
    is_nominal, levels = header.mask("nominal").copy(), header.label_counts.astype(np.int64)
    usual = np.full(len(header), NO_RANK, np.int32)
    if isinstance(store, Sparse):
        by_column = store.stored.tocsc()
        starts, rows = by_column.indptr.astype(np.int64), by_column.indices.astype(np.int32, copy=False)
    else:
        starts, rows = np.arange(len(header) + 1, dtype=np.int64) * len(data), np.empty(0, np.int32)
    ranks = np.zeros(starts[-1], np.int32)

    def rank(columns: Ints) -> None:
        for column in columns.tolist():
            entries = slice(starts[column], starts[column + 1])
            if isinstance(store, Sparse):
                values = np.append(by_column.data[entries], store.background[column])
                found, levels[column], _ = _ranks_of(values, is_nominal[column], levels[column])
                ranks[entries], usual[column] = found[:-1], found[-1]
            else:
                values = store.column(column).copy()
                found, levels[column], usual[column] = _ranks_of(values, is_nominal[column], levels[column])
                ranks[entries] = found

    inputs = header.inputs()
    map_threads(rank, [inputs[part] for part in row_blocks(len(inputs), len(ranks) / len(header))])
    return Ranked(cells_of(store), is_nominal, levels, starts, ranks, rows, usual)


def _ranks_of(values: Floats, is_nominal: bool, labels: int) -> tuple[Ints, int, int]:
    """Return the rank of each value, the rank of a missing one, and that of a number that most rows have."""
    if is_nominal:
        return np.fmin(values, labels).astype(np.int32), labels, NO_RANK
    return _number_in_order(values, values.argsort())


@kernel
def _number_in_order(values: Floats, order: Ints) -> tuple[Ints, int, int]:
    ranks = np.empty(len(values), np.int32)
    levels, previous, run, usual = 0, np.nan, 0, NO_RANK
    for row in order:
        if np.isnan(values[row]):  # These come last, when all the levels are counted.
            ranks[row] = levels
            continue
        if values[row] != previous:
            levels, previous, run = levels + 1, values[row], 0
        ranks[row] = levels - 1
        run += 1
        if 2 * run > len(values):
            usual = levels - 1
    return ranks, levels, usual


def distinct_values(ranked: Ranked, data: Instances) -> tuple[Floats, Ints]:
    """Return ``values`` and ``starts``: rank r of the numeric column c is ``values[starts[c] + r]``."""
    numeric = data.header.inputs("numeric", "date")
    sizes = np.zeros(len(data.header), np.int64)
    sizes[numeric] = ranked.levels[numeric] + 1  # The last is for a missing value.
    starts = np.append(0, sizes.cumsum())
    values, store = np.full(starts[-1], np.nan), data.store
    by_column = store.stored.tocsc() if isinstance(store, Sparse) else None
    for column in numeric.tolist():
        entries = slice(ranked.starts[column], ranked.starts[column + 1])
        if by_column is None:
            values[starts[column] + ranked.ranks[entries]] = store.column(column)
        else:
            values[starts[column] + ranked.ranks[entries]] = by_column.data[entries]
            values[starts[column] + ranked.usual[column]] = ranked.cells.background[column]
    return values, starts


@kernel(allocates=False)
def gather_keys(ranked: Ranked, column: int, rows: Ints, keys: Ints) -> None:
    """Write the sort key of each of ``rows`` into ``keys``: its rank in ``column``, and its place."""
    start, stop = ranked.starts[column], ranked.starts[column + 1]
    if not ranked.cells.is_sparse:
        for place in range(len(rows)):
            keys[place] = np.int64(ranked.ranks[start + rows[place]]) << PLACE_BITS | place
        return
    for place in range(len(rows)):
        at = first_at_least(ranked.rows, start, stop, rows[place])
        rank = ranked.ranks[at] if at < stop and ranked.rows[at] == rows[place] else ranked.usual[column]
        keys[place] = np.int64(rank) << PLACE_BITS | place


@kernel(allocates=False)
def sort_keys(keys: Ints, highest_rank: int, spare: Ints, counts: Ints) -> None:
    """Sort keys by rank, in place and stably: by insertion if they are few, and otherwise by radix.

    The int64 arrays ``spare``, at least as long as ``keys``, and ``counts``, of SORT_COUNTS, are scratch.
    """
    count = len(keys)
    if count <= _MOST_KEYS_FOR_INSERTION:
        for at in range(1, count):
            key, place = keys[at], at
            while place > 0 and keys[place - 1] > key:
                keys[place] = keys[place - 1]
                place -= 1
            keys[place] = key
        return
    # A digit with many more values than there are keys would cost more to count than it saves.
    rank_bits, widest = _bit_length(highest_rank), min(_bit_length(count), _MOST_DIGIT_BITS)
    passes = (rank_bits + widest - 1) // widest
    source, target = keys, spare[:count]
    for done in range(passes):
        digit_bits = (rank_bits + passes - 1) // passes
        _sort_by_digit(source, target, PLACE_BITS + done * digit_bits, counts[: 1 << digit_bits])
        source, target = target, source
    if passes % 2:
        for at in range(count):
            keys[at] = spare[at]


@kernel(allocates=False)
def _sort_by_digit(source: Ints, target: Ints, shift: int, counts: Ints) -> None:
    mask = len(counts) - 1
    for digit in range(len(counts)):
        counts[digit] = 0
    for at in range(len(source)):
        counts[source[at] >> shift & mask] += 1
    start = 0
    for digit in range(len(counts)):
        start, counts[digit] = start + counts[digit], start
    for at in range(len(source)):
        digit = source[at] >> shift & mask
        target[counts[digit]] = source[at]
        counts[digit] += 1


@kernel
def _bit_length(number: int) -> int:
    bits = 0
    while number >> bits:
        bits += 1
    return bits
