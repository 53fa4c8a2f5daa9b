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
from wekalike.runtime.parallel.threads import map_threads, row_blocks

# A sort key is an int64 with the rank above this many bits, and the row's place in its node below.
PLACE_BITS = 32
PLACE_MASK = (1 << PLACE_BITS) - 1

NO_RANK = -1

_RANKS_PER_CACHE_LINE = 16
_MOST_KEYS_TO_COMPARE = 48
_MOST_DIGIT_BITS = 11
# The length of the scratch array ``counts`` of `sort_keys`.
SORT_COUNTS = 1 << _MOST_DIGIT_BITS


class Ranked(NamedTuple):
    """The ranks of all columns, by their position in the header. The class column has none.

    Column c has the entries of ``ranks`` from ``starts[c]`` to ``starts[c + 1]``. For dense data there is
    one per row. For sparse data, ``rows`` says whose each is, and all other rows have the ``usual`` rank.
    A dense numeric column's usual rank is that of 0 if most rows have it, and otherwise NO_RANK.

    ``by_row`` has the same ranks row by row. The ranks of a few rows stay in the cache that way.
    """

    cells: Cells
    is_nominal: Bools
    levels: Ints  # int64: each column's number of ranks, which is also the rank of a missing value
    starts: Ints  # int64
    ranks: Ints  # int32
    rows: Ints  # int32, rising within a column
    usual: Ints  # int32
    by_row: Ints  # int32: rows × columns, or one for each stored cell


def rank_columns(data: Instances) -> Ranked:
    """Rank the inputs of ``data``. That takes as much memory as its cells do."""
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
    if isinstance(store, Sparse):
        by_column.data = ranks
        by_row = by_column.tocsr().data
    else:
        by_row = ranks.reshape(len(header), len(data)).T.ravel()
    return Ranked(cells_of(store), is_nominal, levels, starts, ranks, rows, usual, by_row)


def _ranks_of(values: Floats, is_nominal: bool, labels: int) -> tuple[Ints, int, int]:
    """Return the rank of each value, the rank of a missing one, and that of 0 if most values are 0."""
    if is_nominal:
        return np.fmin(values, labels).astype(np.int32), labels, NO_RANK
    # numpy's quickest sort is slowed down by many zeros, and given up at a single NaN.
    is_zero = values == 0
    others = np.flatnonzero(~(is_zero | np.isnan(values)))
    return _number_in_order(values, others[values[others].argsort()], int(is_zero.sum()))


@kernel
def _number_in_order(values: Floats, order: Ints, zeros: int) -> tuple[Ints, int, int]:
    """As `_ranks_of`, from the ``order`` of the values that are neither 0 nor missing."""
    ranks = np.empty(len(values), np.int32)
    distinct, negative, previous = 0, 0, 0.0
    for row in order:
        distinct += values[row] != previous
        previous = values[row]
        ranks[row] = distinct - 1 + (zeros > 0 and previous > 0)
        negative = distinct if previous < 0 else negative
    levels = distinct + (zeros > 0)
    for row in range(len(values)):
        ranks[row] = negative if values[row] == 0 else levels if np.isnan(values[row]) else ranks[row]
    return ranks, levels, negative if 2 * zeros > len(values) else NO_RANK


@kernel(inline=True, allocates=False)
def gather_keys(ranked: Ranked, column: int, rows: Ints, omitted: int, keys: Ints) -> int:
    """Write the sort keys of ``rows`` into ``keys``, and return their number.

    A key holds the row's rank in ``column``, and its place. Rows with the ``omitted`` rank get none.
    """
    start, stop, cells = ranked.starts[column], ranked.starts[column + 1], ranked.cells
    if cells.is_sparse:
        count = 0
        for place in range(len(rows)):
            end = cells.row_starts[rows[place] + 1]
            at = first_at_least(cells.columns, cells.row_starts[rows[place]], end, column)
            rank = ranked.by_row[at] if at < end and cells.columns[at] == column else ranked.usual[column]
            keys[count] = np.int64(rank) << PLACE_BITS | place
            count += rank != omitted
        return count
    if len(rows) * _RANKS_PER_CACHE_LINE < stop - start:
        return _gather_every(ranked.by_row[column:], len(ranked.levels), rows, omitted, keys)
    return _gather_every(ranked.ranks[start:], 1, rows, omitted, keys)


@kernel(allocates=False)
def _gather_every(ranks: Ints, step: int, rows: Ints, omitted: int, keys: Ints) -> int:
    count = 0
    for place in range(len(rows)):
        # An unsigned index is spared the test for a negative one.
        rank = ranks[np.uint64(rows[place] * step)]
        keys[np.uint64(count)] = np.int64(rank) << PLACE_BITS | place
        count += rank != omitted
    return count


@kernel(allocates=False)
def sort_keys(keys: Ints, highest_rank: int, spare: Ints, counts: Ints) -> None:
    """Sort distinct keys by rank, in place. Those of one rank stay in order, if their places rise.

    The int64 arrays ``spare``, at least as long as ``keys``, and ``counts``, of SORT_COUNTS, are scratch.
    """
    count = len(keys)
    if count <= _MOST_KEYS_TO_COMPARE:
        # A key's place is the number of smaller ones. That takes more steps than insertion, but no guesses.
        for at in range(count):
            spare[at] = keys[at]
        for at in range(count):
            smaller = 0
            for other in range(count):
                smaller += spare[other] < spare[at]
            keys[smaller] = spare[at]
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
