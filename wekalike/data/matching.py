"""Fitting new data to the attributes that a model was trained on, by name and label."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.header import Header, caseless
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense, Sparse, Store, join_columns
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import DataError, suggestion
from wekalike.runtime.text import listing

# In a table from old labels to new ones, this marks a label that training did not see.
_UNSEEN = -1.0


def match(data: Instances, header: Header) -> Instances:
    """Return ``data`` with exactly the attributes of ``header``; the very same object if it has them.

    Extra columns are dropped, and an absent class is missing. Labels that ``header`` lacks become missing,
    with one warning. Any other absent column, or a clash of types, raises a `DataError`.
    """
    if data.header == header:
        return data
    if data.header.has_attributes_of(header):
        return data.derive(header)
    return _plan((id(data.header), id(header)), data.header, header).apply(data)


class _Plan:
    """What has to be done to any rows of one header to fit another."""

    def __init__(self, source: Header, target: Header):
        self.target = target
        found = source.counterparts(target)
        if absent := [
            target.names[at] for at, old in enumerate(found) if old < 0 and at != target.class_index
        ]:
            spare = [name for name in source.names if name not in target.positions]
            raise DataError(
                f"the data lacks the attribute{'s' * (len(absent) > 1)} {listing(absent)} of the training "
                f"data.{suggestion(absent[0], spare[:1000])}"
            )
        self.found: Ints = np.array(found, dtype=np.intp)
        self.pooled: list[int] = np.flatnonzero(target.mask("string", "relational")).tolist()
        self.changed: dict[int, Attribute | None] = {}  # the old attribute, where cells have to change
        self.tables: dict[int, Floats] = {}  # the new cell for each old label
        for at, (old_at, new) in enumerate(zip(found, target.attributes, strict=True)):
            old = source.attributes[old_at] if old_at >= 0 else None
            if old and old.isNominal() and new.isNominal():
                table = label_table(old.labels, new)
                if np.array_equal(table, np.arange(len(table))):
                    continue
                self.tables[at] = table
            elif old and old.kind == new.kind and old.inner == new.inner:
                continue
            self.changed[at] = old
        self.classes = {target.class_index, *np.flatnonzero(self.found == source.class_index).tolist()}

    def apply(self, data: Instances) -> Instances:
        pools = {at: data.pools.get(self.found.item(at), []) for at in self.pooled}
        store = data.store.take_columns(np.maximum(self.found, 0))
        unseen: dict[int, tuple[int, list[str]]] = {}
        columns = []
        for (at, old), cells in zip(self.changed.items(), store.columns(list(self.changed)), strict=True):
            new, pool = self.target.attributes[at], data.pools.get(self.found.item(at), [])
            if old is None or (at not in self.tables and np.isnan(cells).all()):
                cells = np.full(len(data), math.nan)
                pools.update({at: []} if at in pools else {})
            elif new.isNominal() and old.kind in ("nominal", "string"):
                cells, rows, texts = _relabelled(cells, old.labels or pool, self.tables.get(at), new)
                unseen.update({at: (rows, texts)} if rows else {})
            elif new.isString() and old.isNominal():
                pools[at] = list(old.labels)
            elif new.isRelationValued() and old.isRelationValued():
                inner = Header(new.inner)
                used = np.unique(cells[~np.isnan(cells)])
                pools[at] = [match(pool[int(cell)], inner) for cell in used]
                cells = np.where(np.isnan(cells), math.nan, used.searchsorted(cells))
            elif not (at in self.classes and _is_binary_twin(old, new, cells)):
                raise DataError(
                    f"attribute {new.name()!r} is {old.kind} here, but {new.kind} in the training data"
                )
            if isinstance(store, Dense):
                store.matrix[:, at] = cells
            else:
                columns.append(Sparse(Dense(cells[:, None]).csr()))
        if columns:
            store = _replaced(store, list(self.changed), columns)
        if unseen:
            trust.warn("unseen labels", _report(unseen, self.target))
        return Instances.from_store(data.relationName(), self.target, store, data.weights, pools)


@functools.lru_cache(maxsize=16)
def _plan(identities: tuple[int, int], source: Header, target: Header) -> _Plan:
    """Keep a plan for rows that come one at a time. The identities spare comparing headers."""
    return _Plan(source, target)


def label_table(texts: Sequence[str], attribute: Attribute) -> Floats:
    """Return each text's position among the labels, in any letter case. A lone letter's case is a code."""
    codes = list(map(attribute.indexOfValue, texts))
    if _UNSEEN in codes:
        words = caseless((label, at) for at, label in enumerate(attribute.labels) if len(label) > 1)
        codes = [words.get(text.casefold(), code) for text, code in zip(texts, codes, strict=True)]
    return np.array(codes, dtype=np.float64)


def _relabelled(
    cells: Floats, texts: Sequence[str], table: Floats | None, attribute: Attribute
) -> tuple[Floats, int, list[str]]:
    """Return the new cells, the number of rows with an unseen label, and those labels."""
    known = ~np.isnan(cells)
    codes = cells[known].astype(np.intp)
    if table is None:
        used, places = np.unique(codes, return_inverse=True)
        new = label_table([texts[code] for code in used.tolist()], attribute)[places]
    else:
        new = table[codes]
    lost = codes[new == _UNSEEN]
    if len(lost):
        new[new == _UNSEEN] = math.nan
    cells = cells.copy()
    cells[known] = new
    return cells, len(lost), list(dict.fromkeys(texts[code] for code in dict.fromkeys(lost.tolist())))


def _is_binary_twin(old: Attribute, new: Attribute, cells: Floats) -> bool:
    """Tell whether a column of 0 and 1 is nominal on one side only because it was read as the class."""
    kinds = {old.labels or old.kind, new.labels or new.kind}
    return kinds == {("0", "1"), "numeric"} and bool(np.isin(cells[~np.isnan(cells)], (0, 1)).all())


def _replaced(store: Store, positions: list[int], columns: Sequence[Store]) -> Store:
    order = np.arange(store.shape[1])
    order[positions] = np.arange(len(positions)) + len(order)
    return join_columns([store, *columns]).take_columns(order)


def _report(unseen: dict[int, tuple[int, list[str]]], header: Header) -> str:
    total = sum(rows for rows, _ in unseen.values())
    places = [
        f"{rows:,} in {header.names[at]!r} ({listing([text[:40] for text in texts], 3)})"
        for at, (rows, texts) in unseen.items()
    ]
    message = (
        f"{total:,} {'value has a label' if total == 1 else 'values have labels'} that the training data "
        f"lacks, and {'counts' if total == 1 else 'count'} as missing: {', '.join(places[:5])}"
        f"{', ...' * (len(places) > 5)}."
    )
    if header.class_index in unseen:
        message += (
            " The model can never predict an unseen class, and evaluation leaves those rows out "
            f"({unseen[header.class_index][0]:,} here), so its figures are too good."
        )
    return message
