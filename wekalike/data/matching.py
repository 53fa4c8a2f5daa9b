"""Fitting new data to the attributes that a model was trained on, by name and label."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.cells import UNSEEN, codes_of, is_unseen, looked_up
from wekalike.data.header import Header
from wekalike.data.spelling import normalizer
from wekalike.data.table import AnyTable, replace_columns
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import DataError, suggestion
from wekalike.runtime.text import listing

_TEXT_KINDS = ("nominal", "string")


def match(data: AnyTable, header: Header) -> AnyTable:
    """Return ``data`` with exactly the attributes of ``header``; the very same object if it has them.

    Extra columns are dropped. The class and the columns that are no inputs may be absent, and are then
    missing. Labels that ``header`` lacks become `UNSEEN`, with one warning. Any other absent column, or a
    clash of types, raises a `DataError`.
    """
    if data.header == header:
        return data
    if data.header.has_attributes_of(header):
        return data.derive(header)
    return _matcher((id(data.header), id(header)), data.header, header).apply(data)


class _Matcher:
    """What has to be done to any rows of the ``source`` header to fit the ``target`` header."""

    def __init__(self, source: Header, target: Header):
        self.source, self.target = source, target
        found = source.counterparts(target)
        self.optional = set(target.left_out())
        may_lack = {target.class_index, *self.optional}
        if absent := [target.names[at] for at, old in enumerate(found) if old < 0 and at not in may_lack]:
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

    def apply(self, data: AnyTable) -> AnyTable:
        pools = {at: data.pools.get(self.found.item(at), []) for at in self.pooled}
        store = data.store.take_columns(np.maximum(self.found, 0))
        columns: dict[int, Floats] = {}
        unseen: dict[int, tuple[int, list[str]]] = {}
        for (at, old), cells in zip(self.changed.items(), store.columns(list(self.changed)), strict=True):
            pool = data.pools.get(self.found.item(at), [])
            columns[at], new_pool = self._converted(at, old, cells, pool)
            if at in pools:
                pools[at] = new_pool
            lost = cells[is_unseen(columns[at]) & ~np.isnan(cells)]
            if old and len(lost) and at not in self.optional:
                unseen[at] = len(lost), _texts(list(dict.fromkeys(lost.tolist())), old, pool)
        if unseen:
            trust.warn("unseen labels", _report(unseen, self.target))
        matched = data.derive(self.target, replace_columns(store, columns))
        matched.pools = pools
        return matched

    def _converted(
        self, at: int, old: Attribute | None, cells: Floats, pool: list[Any]
    ) -> tuple[Floats, list[Any]]:
        """Return the cells and the pool of one column, as the target's attribute has them."""
        new, missing = self.target.attributes[at], np.isnan(cells)
        if old is None:
            return np.full(len(cells), math.nan), []
        if at in self.tables:
            return np.where(missing, cells, looked_up(self.tables[at], codes_of(cells))), []
        if missing.all():
            return np.full(len(cells), math.nan), []
        if new.isString() and old.isNominal():
            return cells, list(old.labels)
        used = np.unique(cells[~missing])
        places = np.where(missing, -1, used.searchsorted(cells))
        if new.isRelationValued() and old.isRelationValued():
            inner = Header(new.inner)
            return np.where(missing, math.nan, places), [match(pool[int(cell)], inner) for cell in used]
        if new.isNominal() and old.isString():
            return looked_up(label_table(_texts(used.tolist(), old, pool), new), places), []
        if self._may_change_kind(at):
            if new.isNominal() and old.kind == "numeric":
                codes = {_number(label): code for code, label in enumerate(new.labels)}
                if not all(map(math.isnan, codes)):
                    return looked_up([codes.get(value, UNSEEN) for value in used.tolist()], places), []
            if new.kind == "numeric" and old.kind in _TEXT_KINDS:
                numbers = list(map(_number, _texts(used.tolist(), old, pool)))
                if not any(map(math.isnan, numbers)):
                    return looked_up(numbers, places), []
        if at in self.optional:
            return np.full(len(cells), math.nan), []
        raise DataError(f"attribute {new.name()!r} is {old.kind} here, but {new.kind} in the training data")

    def _may_change_kind(self, at: int) -> bool:
        """Tell whether numbers may stand for labels here: their kind was guessed, or depends on the class."""
        old_at = self.found.item(at)
        is_class = at == self.target.class_index or old_at == self.source.class_index
        return is_class or self.source.names[old_at] in self.source.guessed


@functools.lru_cache(maxsize=16)
def _matcher(identities: tuple[int, int], source: Header, target: Header) -> _Matcher:
    """Keep a matcher for rows that come one at a time. The identities spare comparing headers."""
    return _Matcher(source, target)


def label_table(texts: Sequence[str], attribute: Attribute) -> Floats:
    """Return each text's position among the labels, or `UNSEEN`.

    A text that is no label matches the label, if there is just one, of which it is another spelling.
    """
    codes = np.array(list(map(attribute.indexOfValue, texts)), dtype=np.float64)
    if (codes < 0).any():
        normal_form = normalizer(attribute.labels)
        by_spelling: dict[str, float] = {}
        for code, label in enumerate(attribute.labels):
            spelling = normal_form(label)
            by_spelling[spelling] = UNSEEN if spelling in by_spelling else code
        for at in np.flatnonzero(codes < 0).tolist():
            codes[at] = by_spelling.get(normal_form(texts[at]), UNSEEN)
    return codes


def _texts(cells: Sequence[float], attribute: Attribute, pool: Sequence[str]) -> list[str]:
    if attribute.kind in _TEXT_KINDS:
        return [(attribute.labels or pool)[int(cell)] for cell in cells]
    return [repr(cell).removesuffix(".0") for cell in cells]


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _report(unseen: dict[int, tuple[int, list[str]]], header: Header) -> str:
    total = sum(rows for rows, _ in unseen.values())
    places = [
        f"{rows:,} in {header.names[at]!r} ({listing([text[:40] for text in dict.fromkeys(texts)], 3)})"
        for at, (rows, texts) in unseen.items()
    ]
    message = (
        f"{total:,} {'value has a label' if total == 1 else 'values have labels'} that the training data "
        f"lacks, and {'counts' if total == 1 else 'count'} as unknown: {', '.join(places[:5])}"
        f"{', ...' * (len(places) > 5)}."
    )
    if header.class_index in unseen:
        message += (
            " The model can never predict an unseen class, and evaluation leaves those rows out "
            f"({unseen[header.class_index][0]:,} here), so its figures are too good."
        )
    return message
