"""Guessing which columns are identifiers or free text, and so no predictors.

Dropping a predictor does more harm than keeping an id, so each rule asks for more than distinct values.
Text must be so varied that most new rows would bring a new label. Whole numbers must be named like an id or
count the rows, since incomes and prices are often all distinct too. Fractions and dates are never ids.

The guess has two steps, so that the parts of a table can be judged as a whole: `gather_evidence` looks at
rows, and `roles_from` decides.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from wekalike.data.attribute import Role
from wekalike.data.cells import codes_of
from wekalike.data.header import Header
from wekalike.data.table import Table
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import row_blocks, sum_threads

# For a nominal column, the number of rows with each label. For a numeric one, its known values.
Evidence: TypeAlias = Any

# With fewer rows, a real predictor may well differ in all of them.
MIN_ROWS = 20
# The share of distinct values from which a column is nearly unique. Real ids have a few duplicates.
NEARLY_UNIQUE = 0.9
# From this many labels on, it is enough that there are more than half as many labels as rows.
MANY_LABELS = 50
# A label with this many rows has an effect that can be learned.
COMMON_LABEL_ROWS = 10
_SAMPLE_ROWS, _BLOCK_ROWS = 200, 16_000

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")  # also splits PassengerId
_ID_WORDS = frozenset(["id", "uid", "uuid", "guid", "identifier"])
_NUMBER_WORDS = frozenset(["no", "nr", "num", "number", "code", "key", "ref"])
# What a row may stand for. A subject often has several rows.
_SUBJECT_NOUNS = frozenset(
    "client cust customer employee member participant patient person respondent student subject user".split()  # noqa: SIM905
)
_ROW_NOUNS = _SUBJECT_NOUNS | frozenset(
    "account acct applicant booking case claim index invoice loan obs order passenger phone policy record "  # noqa: SIM905
    "row sample serial ticket transaction unnamed".split()
)
# Quantities that may go up by one from row to row.
_QUANTITY_WORDS = frozenset(
    "age amount cost count cycle date day degree depth distance dose duration epoch experience height hour "  # noqa: SIM905
    "income length level minute month period position price quantity quarter rank salary score second size "
    "speed step t temp temperature time timestamp trend value week weight width year yr".split()
)


def guessed_roles(data: Table, columns: Iterable[int]) -> dict[int, Role]:
    """Return "guessed id" or "free text" for each of these ``columns`` that plainly is one, by position."""
    return roles_from(data.header, gather_evidence(data, columns))


def gather_evidence(data: Table, columns: Iterable[int]) -> dict[int, Evidence]:
    """Return what `roles_from` needs of these ``columns``. Numbers that can be no ids are left out."""
    header = data.header
    chosen = np.fromiter(columns, np.intp)
    nominal = chosen[header.mask("nominal")[chosen]].tolist()
    evidence: dict[int, Evidence] = dict(zip(nominal, _label_counts(data, nominal), strict=True))
    candidates = _possible_ids(data, chosen[header.mask("numeric")[chosen]])
    for at, cells in zip(candidates, data.store.columns(candidates), strict=True):
        known = cells[~np.isnan(cells)]
        if np.isfinite(known).all() and (known == np.floor(known)).all():
            evidence[at] = known
    return evidence


def _label_counts(data: Table, nominal: list[int]) -> list[Ints]:
    """Count the rows with each label, in blocks: a column of a row-major matrix lies all over the memory."""
    sizes = data.header.label_counts[nominal].tolist()

    def counted(rows: slice) -> list[Ints]:
        block = data.store.block(rows).take_columns(np.array(nominal, np.intp))
        columns = zip(block.columns(range(len(nominal))), sizes, strict=True)
        return [
            np.bincount(codes_of(cells, missing=size), minlength=size + 1)[:size] for cells, size in columns
        ]

    # A block must have enough rows to outweigh the calls for each column, and its table of counts.
    blocks = row_blocks(data.store.shape[0], 1, max([_BLOCK_ROWS, *sizes]))
    return sum_threads(counted, blocks, lambda total, part: list(map(np.add, total, part)))


def _possible_ids(data: Table, numeric: Ints) -> list[int]:
    """Rule out most numeric columns by their first rows, where they have a fraction or repeat a value."""
    if data.is_sparse:  # A column that is mostly zeros is no id, and there may be a million of them.
        stored = np.bincount(data.store.block(slice(0, 2)).csr().indices, minlength=len(data.header))
        numeric = numeric[stored[numeric] > 0]
    first = np.sort(data.store.block(slice(0, _SAMPLE_ROWS)).take_columns(numeric).dense(), axis=0)
    is_whole = ~(first > np.floor(first)).any(axis=0)
    repeats = (first[1:] == first[:-1]).any(axis=0)
    return [
        at
        for at, has_repeats in zip(numeric[is_whole].tolist(), repeats[is_whole].tolist(), strict=True)
        if not has_repeats or _is_named_like_id(_words(data.header.names[at]))
    ]


def roles_from(header: Header, evidence: Mapping[int, Evidence]) -> dict[int, Role]:
    """Return the role of each column that the ``evidence`` shows to be no predictor, by position."""
    roles: dict[int, Role] = {}
    counters = []
    for at, found in evidence.items():
        attribute, words = header.attribute(at), _words(header.names[at])
        if attribute.isNominal():
            if _is_too_varied(found, words):
                roles[at] = "free text" if _is_prose(attribute.labels) else "guessed id"
        elif _is_named_like_id(words):
            if _is_nearly_unique(len(np.unique(found)), len(found), words):
                roles[at] = "guessed id"
        elif _counts_rows(found, words):
            counters.append(at)
    # In a table of x = 1, 2, 3, ... and y, x is what there is to predict from.
    if set(header.inputs().tolist()).difference(roles, counters):
        roles.update(dict.fromkeys(counters, "guessed id"))
    return roles


def may_be_id(name: str, distinct: int, rows: int) -> bool:
    """Tell whether a column's name and its number of ``distinct`` values both suggest an id.

    Such a column may mix 536365 with C536379, and the letter is then no slip among numbers.
    """
    return distinct > rows / 2 and _is_named_like_id(_words(name))


def names_a_subject(name: str) -> bool:
    """Tell whether a name is like ``Patient no`` or ``user_id``, or is just ``id``."""
    words = _words(name)
    return "".join(words) in _ID_WORDS or _is_one_of(words, _SUBJECT_NOUNS)


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _says_id(words: Sequence[str]) -> bool:
    return bool(words) and (words[0] in _ID_WORDS or words[-1] in _ID_WORDS)


def _is_named_like_id(words: Sequence[str]) -> bool:
    """Tell whether a name is like ``PassengerId``, ``userid``, ``account_no`` or ``customer``."""
    return _says_id(words) or _is_one_of(words, _ROW_NOUNS)


def _is_one_of(words: Sequence[str], nouns: frozenset[str]) -> bool:
    """Tell whether a name is one of the ``nouns``, alone or before a word such as id or number."""
    joined = "".join(words)
    return any(joined.removesuffix(ending) in nouns for ending in ("", "id", *_NUMBER_WORDS))


def _is_nearly_unique(distinct: int, rows: int, words: Sequence[str]) -> bool:
    return rows >= (3 if _says_id(words) else MIN_ROWS) and distinct >= NEARLY_UNIQUE * rows


def _is_too_varied(counts: Ints, words: Sequence[str]) -> bool:
    """Tell whether labels with these numbers of rows are too rare to learn from, as tickets and names are."""
    distinct, rows = int(np.count_nonzero(counts)), int(counts.sum())
    if _is_nearly_unique(distinct, rows, words):
        return True
    rows_with_common_labels = int(counts[counts >= COMMON_LABEL_ROWS].sum())
    return distinct >= MANY_LABELS and distinct > rows / 2 and rows_with_common_labels < rows / 4


def _is_prose(labels: Sequence[str]) -> bool:
    """Tell sentences from codes and names, which have few words or capitalise them."""
    sample = labels[:: max(1, len(labels) // _SAMPLE_ROWS)]
    words = [word for label in sample for word in label.split()]
    is_lower_case = sum(word[0].islower() for word in words) > len(words) / 2
    return len(words) >= (3 if is_lower_case else 7) * len(sample)


def _counts_rows(values: Floats, words: Sequence[str]) -> bool:
    """Tell whether whole numbers are serial numbers. Up to half may be absent, as after a split."""
    if len(values) < MIN_ROWS or any({word, word.removesuffix("s")} & _QUANTITY_WORDS for word in words):
        return False
    low, high = values.min(), values.max()
    are_years = low >= 1500 and high <= 2100
    if low < 0 or are_years or high - low >= 2 * len(values) or len(np.unique(values)) < len(values):
        return False
    is_rising = bool((np.diff(values) > 0).all())
    # A few dozen measurements can fill a range too, so a short counter must start where counters do.
    starts_at_one = low <= 1 and (is_rising or high - low + 1 == len(values))
    return starts_at_one or len(values) >= (100 if is_rising else 500)
