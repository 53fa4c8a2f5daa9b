"""Finding what makes a data set flatter any learner: giveaway attributes, ids and copied rows."""

import numpy as np

from wekalike.data.cells import codes_of
from wekalike.data.screening.identifiers import NEARLY_UNIQUE, guessed_roles, names_a_subject
from wekalike.data.storage import Dense, Sparse, Store
from wekalike.data.table import Table
from wekalike.runtime.arrays import Ints
from wekalike.runtime.parallel.threads import map_threads, row_blocks

# With fewer rows than this, anything can happen by chance.
_MIN_ROWS = 30
_SAMPLE_ROWS = 400
# Neighbours can agree only if the sample has several rows of each class, so it grows with the classes.
_SAMPLE_ROWS_PER_CLASS = 10
# Without a single slip, it is enough that a useless input would show about so many changes of class.
_CHANGES_BY_CHANCE = 6
# A class with fewer distinct rows than this may have a twin of each by chance.
_MIN_OVERSAMPLED_ROWS = 10
# With fewer values than this, a column named "customer" more likely holds kinds of customer.
_MIN_SUBJECTS = 15
# Of wide sparse data, only so many of the fullest columns are looked at.
_SPARSE_COLUMNS = 100
# An attribute gives the class away if it leaves less than this share of the class's variation.
# Sound data comes close: one measurement of iris, and one of the congressional votes, lie a little above.
_UNEXPLAINED_BY_LABELS, _UNEXPLAINED_BY_CUTS, _UNEXPLAINED_NUMBERS = 0.1, 0.06, 0.002
# Multiplying by this odd number (2⁶⁴ over the golden ratio) scatters whole numbers evenly.
_SCATTER = np.uint64(0x9E37_79B9_7F4A_7C15)


def giveaways(data: Table) -> list[int]:
    """Return the inputs from which alone the class can be read off.

    A sample is sorted by each input, and each row's class is compared with its neighbour's. With a useless
    input, neighbours differ as much as any two rows; with a giveaway, they hardly differ. A gap counts as
    a value, since a column that is filled in for one class only is a giveaway too.
    """
    target = data.classAttribute()
    rows = _sample(data)
    if len(rows) < _MIN_ROWS or target.kind not in ("nominal", "numeric"):
        return []
    sample = data.store.take_rows(rows)
    columns = _worth_a_look(sample, data.header.inputs("numeric", "date", "nominal"))
    classes = sample.column(data.classIndex())
    if not target.isNominal():  # Ranks keep a few outliers from deciding.
        classes = np.sort(classes).searchsorted(classes).astype(np.float64)
    cells = np.fmin(sample.take_columns(columns).dense().T, np.inf, order="C")  # inputs × rows; gaps last
    order = cells.argsort(axis=1)
    cells.sort(axis=1)
    # Where values repeat a lot, as labels do, only rows with the same value count as neighbours.
    is_tie = cells[:, 1:] == cells[:, :-1]
    is_discrete = data.header.mask("nominal")[columns] | (is_tie.mean(axis=1) >= 0.9)
    is_pair = is_tie | ~is_discrete[:, None]
    pairs, steps = is_pair.sum(axis=1), np.diff(classes[order], axis=1) * is_pair
    if target.isNominal():
        shares = np.bincount(codes_of(classes)) / len(classes)
        # Even a perfect cut leaves one change of class between each label and the next.
        cuts = np.where(is_discrete, 0, np.count_nonzero(shares) - 1)
        changes = np.maximum(np.count_nonzero(steps, axis=1) - cuts, 0)
        pairs -= cuts
        # Two standard errors are added, since a small sample may be lucky.
        observed, by_chance = changes + 2 * np.sqrt(changes + 1), pairs * (1 - shares @ shares)
        limit = np.where(is_discrete, _UNEXPLAINED_BY_LABELS, _UNEXPLAINED_BY_CUTS)
        # No change at all has a chance of about e^−by_chance, and each input gets a try.
        is_flawless = (changes == 0) & (by_chance >= _CHANGES_BY_CHANCE + np.log1p(len(columns)))
        observed[is_flawless] = 0
    else:
        observed, by_chance = np.square(steps).sum(axis=1), pairs * 2 * classes.var()
        limit = np.full(len(columns), _UNEXPLAINED_NUMBERS)
    found: list[int] = columns[(2 * pairs >= len(rows)) & (observed < limit * by_chance)].tolist()
    return found


def _sample(data: Table) -> Ints:
    """Return some labelled rows in scattered order, with as many of a rare class as of a common one."""
    rows = _scattered(len(data), 50 * _SAMPLE_ROWS)
    classes = (
        data.store.take_rows(rows).column(data.classIndex())
        if isinstance(data.store, Sparse)
        else data.store.matrix[rows, data.classIndex()]
    )
    is_known = ~np.isnan(classes)
    rows, classes = rows[is_known], classes[is_known]
    if len(rows) <= _SAMPLE_ROWS or not data.classAttribute().isNominal():
        return rows[:_SAMPLE_ROWS]
    codes = codes_of(classes)
    counts = np.bincount(codes)
    # The rows are in scattered order, so a class's share of the first places is a fair sample of it.
    wanted_share = max(_SAMPLE_ROWS / np.count_nonzero(counts), _SAMPLE_ROWS_PER_CLASS) / counts[codes]
    return rows[np.arange(len(rows)) < wanted_share * len(rows)]


def _scattered(count: int, most: int) -> Ints:
    """Return up to ``most`` distinct row numbers, spread over the data, in an order unrelated to its own."""
    size = min(count, most)
    mixed = _mixed(np.arange(size, dtype=np.uint64))
    return mixed.argsort() * count // max(size, 1)


def _mixed(bits: Ints) -> Ints:
    """Return a hash of each 64-bit word."""
    mixed = (bits ^ (bits >> 32)) * _SCATTER
    return (mixed ^ (mixed >> 29)) * _SCATTER  # type: ignore[no-any-return]


def _worth_a_look(sample: Store, columns: Ints) -> Ints:
    if isinstance(sample, Dense) or len(columns) <= _SPARSE_COLUMNS:
        return columns
    stored = np.bincount(sample.stored.indices, minlength=sample.shape[1])[columns]
    return np.sort(columns[np.argsort(-stored, kind="stable")[:_SPARSE_COLUMNS]])


def declared_ids(data: Table) -> list[int]:
    """Return the inputs that a reader would have left out as ids, had their types not been declared."""
    header = data.header
    if len(data) < _MIN_ROWS:
        return []
    # Counting the rows of each label takes a pass, which an attribute with few labels can be spared.
    nominal = header.inputs("nominal")
    suspects = np.append(header.inputs("numeric"), nominal[header.label_counts[nominal] > len(data) / 10])
    if header.guessed:
        suspects = suspects[[header.names[at] not in header.guessed for at in suspects.tolist()]]
    return sorted(guessed_roles(data, suspects)) if len(suspects) else []


def shared_ids(data: Table) -> list[int]:
    """Return the columns that name a patient, a customer or the like, where many have several rows."""
    header = data.header
    if len(data) < _MIN_ROWS or data.is_sparse:  # Sparse columns count words, such as "patient".
        return []
    found = []
    for at in [*header.ids(), *header.inputs("numeric", "nominal").tolist()]:
        if names_a_subject(header.names[at]):
            cells = data.store.column(at)
            known = cells[~np.isnan(cells)]
            is_whole = (known == np.floor(known)).all()
            if is_whole and _MIN_SUBJECTS <= len(np.unique(known)) < NEARLY_UNIQUE * len(known):
                found.append(at)
    return sorted(found)


def copied_rows(data: Table) -> int:
    """Return the number of rows that have an exact twin, or 0 if chance could well account for them.

    A few yes-or-no answers coincide all the time, and that is no leak: new data will coincide too.
    """
    if len(data) < _MIN_ROWS:
        return 0
    _, distinct_rows, counts = np.unique(_row_hashes(data), return_index=True, return_counts=True)
    copied = int(counts[counts > 1].sum())
    if copied < 0.25 * len(data):
        return 0
    twins_by_chance = len(data) * _chance_of_agreeing(data, distinct_rows)
    # Attributes that go together coincide more often than independent ones would, so leave a wide margin.
    if twins_by_chance < 1e-3:
        return copied
    is_wholesale = copied >= 0.9 * len(data) or _has_oversampled_class(data, distinct_rows, counts)
    return copied if twins_by_chance < 0.1 and is_wholesale else 0


def _has_oversampled_class(data: Table, distinct_rows: Ints, counts: Ints) -> bool:
    """Tell whether nearly all the ``distinct_rows`` of some class have ``counts`` above 1."""
    target = data.classAttribute()
    if not target.isNominal():
        return False
    codes = codes_of(data.store.column(data.classIndex())[distinct_rows], missing=target.numValues())
    distinct, repeated = np.bincount(codes), np.bincount(codes, weights=counts > 1)
    return bool(((distinct >= _MIN_OVERSAMPLED_ROWS) & (repeated >= 0.8 * distinct)).any())


def _row_hashes(data: Table) -> Ints:
    """Return a hash of each row's inputs, text and class. Ids differ between copies, so they play no part."""
    header = data.header
    factors = _mixed(np.arange(1, len(header) + 1, dtype=np.uint64)) | np.uint64(1)
    factors[[*header.left_out(), *data.pools]] = 0

    def of_block(rows: slice) -> Ints:
        block = data.store.block(rows)
        if isinstance(block, Dense):
            return np.asarray(_mixed(np.ascontiguousarray(block.matrix).view(np.uint64)) @ factors)
        stored = block.stored
        running = np.cumsum(_mixed(stored.data.view(np.uint64)) * factors[stored.indices])
        return np.asarray(np.diff(np.append(np.uint64(0), running)[stored.indptr]))

    hashes = np.concatenate(map_threads(of_block, row_blocks(len(data), data.store.cells_per_row, 50_000)))
    for at in _text_columns(data):
        of_text = np.array([*map(hash, data.pools[at]), 0], dtype=np.int64).view(np.uint64)
        hashes = _mixed(hashes) + of_text[codes_of(data.store.column(at))]
    return hashes


def _text_columns(data: Table) -> list[int]:
    attributes = {at: data.attribute(at) for at in data.pools}
    return [at for at, each in attributes.items() if each.isString() and each.role in ("input", "free text")]


def _chance_of_agreeing(data: Table, rows: Ints) -> float:
    """Return the chance that two of these rows agree in each input and text, if those are independent."""
    sample = data.store.take_rows(rows[_scattered(len(rows), 5 * _SAMPLE_ROWS)])
    columns = sorted({*data.header.inputs().tolist(), *_text_columns(data)})
    chance = 1.0
    for at, cells in zip(columns, sample.columns(columns), strict=True):
        _, counts = np.unique(cells, return_counts=True, equal_nan=True)
        agreeing = float(counts @ (counts - 1)) / max(len(cells) * (len(cells) - 1), 1)
        # Numbers that differ in all distinct rows may be rounded ones, which repeat by chance. Texts are not.
        chance *= agreeing if at in data.pools else max(agreeing, 0.1 / len(cells))
    return chance
