"""The last step of reading a table that declares no types: the choices that depend on all of its rows.

A reader gives a `Draft`. `finish` then marks ids and free text, and merges the spellings of each label. Where
workers read a table in parts, each sends `summarize_part` of its draft, and `merge_headers` makes the same
choices for the whole.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.cells import codes_of, looked_up
from wekalike.data.conversion.columns import BINARY, ColumnData, Guess, in_order
from wekalike.data.header import Header
from wekalike.data.matching import label_table
from wekalike.data.screening.identifiers import Evidence, gather_evidence, roles_from
from wekalike.data.spelling import respellings
from wekalike.data.storage import Dense
from wekalike.data.table import AnyTable, Table, replace_columns
from wekalike.java.dates import ISO_PATTERNS
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError
from wekalike.runtime.parallel.threads import map_threads, row_blocks
from wekalike.runtime.text import listing


@dataclass
class Draft(Generic[AnyTable]):
    """Data as a reader found it. ``guesses`` and ``notes`` are those of each `ColumnData`, by name."""

    data: AnyTable
    guesses: dict[str, Guess] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)


def assemble(
    kind: type[AnyTable],
    name: str,
    columns: Sequence[ColumnData],
    class_index: int,
    room: Floats | None = None,
) -> Draft[AnyTable]:
    """Copy ``columns`` of one length into a data set of this ``kind``.

    ``room`` is a matrix in which some of the columns lie already. It is used if it has a place for each.
    """
    guesses = {column.attribute.name(): column.guess for column in columns}
    header = Header([column.attribute for column in columns], class_index)
    header = header.with_guessed(name for name, guess in guesses.items() if Guess.TYPE in guess)
    shape = len(columns[0].cells), len(columns)
    matrix = room if room is not None and room.shape == shape else np.empty(shape)
    absent = [at for at, column in enumerate(columns) if not np.may_share_memory(column.cells, matrix)]
    places = absent if len(absent) < len(columns) else slice(None)

    def fill(rows: slice) -> None:
        matrix[rows, places] = np.array([columns[at].cells[rows] for at in absent]).T

    if absent:
        map_threads(fill, row_blocks(len(matrix), min(len(columns), 200), 100_000))
    pools = {at: column.pool for at, column in enumerate(columns) if column.pool is not None}
    notes = {column.attribute.name(): column.note for column in columns if column.note}
    return Draft(kind.from_store(name, header, Dense(matrix), None, pools), guesses, notes)


def finish(draft: Draft[AnyTable], source: str) -> AnyTable:
    """Return the draft's data with its final roles and labels. Messages call it ``source``."""
    data = draft.data
    header = _final_header(data.header, _evidence(draft), draft.guesses, draft.notes, source)
    relabelled = {}
    for at, new in header.declared.items():
        old = data.header.attribute(at)
        if len(new.labels) < len(old.labels):
            relabelled[at] = looked_up(label_table(old.labels, new), codes_of(data.store.column(at)))
    return data.derive(header, replace_columns(data.store, relabelled))


def _evidence(draft: Draft[AnyTable]) -> dict[int, Evidence]:
    header = draft.data.header
    undecided = {header.positions[name] for name, guess in draft.guesses.items() if Guess.ROLE in guess}
    return gather_evidence(draft.data, sorted(undecided.difference(header.left_out())))


def _final_header(
    header: Header,
    evidence: Mapping[int, Evidence],
    guesses: Mapping[str, Guess],
    notes: Mapping[str, str],
    source: str,
) -> Header:
    """Decide on roles and spellings, and tell the user how the columns that are used were changed."""
    roles = roles_from(header, evidence)
    changed = {at: header.attribute(at).with_role(role) for at, role in roles.items()}
    merges = []
    for at, counts in evidence.items():
        name, labels = header.names[at], header.attribute(at).labels
        # Ids and free text stay as they were written.
        if at not in roles and Guess.SPELLING in guesses[name] and (usual := respellings(labels, counts)):
            changed[at] = Attribute(name, in_order(set(labels).difference(usual)))
            example = min(usual)
            others = f", and {len(usual) - 1} more" if len(usual) > 1 else ""
            merges.append(f"in {name!r}, {example[:40]!r} as {usual[example][:40]!r}{others}")
    header = header.replacing(changed) if changed else header
    if merges:
        trust.warn(
            "similar labels",
            f"{source}: spellings of one label were read as the commonest: {_first_few(merges)}. "
            "-as-nominal (in a DataFrame, the category type) keeps them apart.",
        )
    left_out = {header.names[at] for at in header.left_out()}
    columns_by_note: dict[str, list[str]] = {}
    for name, note in notes.items():
        if name not in left_out:
            columns_by_note.setdefault(note, []).append(name)
    for note, names in columns_by_note.items():
        trust.warn("reading", f"{source}: in {listing(names)}, {note}")
    return header


def _first_few(remarks: Sequence[str]) -> str:
    return "; ".join(remarks[:5]) + ("; ..." if len(remarks) > 5 else "")


class PartSummary(NamedTuple):
    """What `merge_headers` needs of one part. The dicts go by column name."""

    header: Header  # A column with no known value is nominal here, with no labels.
    evidence: dict[str, Evidence]
    guesses: dict[str, Guess]
    notes: dict[str, str]


def summarize_part(draft: Draft[AnyTable]) -> PartSummary:
    """Describe one part of a table, without its rows."""
    header = draft.data.header
    evidence = {header.names[at]: found for at, found in _evidence(draft).items()}
    blank = {at: Attribute(header.names[at], ()) for at in _blank_columns(draft.data)}
    blank = {at: attribute.with_role(header.attribute(at).role) for at, attribute in blank.items()}
    return PartSummary(header.replacing(blank), evidence, draft.guesses, draft.notes)


def _blank_columns(data: Table) -> list[int]:
    numeric = np.flatnonzero(data.header.mask("numeric")).tolist()
    columns = zip(numeric, data.store.columns(numeric), strict=True)
    return [at for at, cells in columns if np.isnan(cells).all()]


def attributes_by_name(parts: Sequence[PartSummary]) -> dict[str, list[Attribute]]:
    """Return each column's attribute in every part in which it has a value."""
    names = parts[0].header.names
    for part in parts:
        if odd := sorted(set(part.header.names) ^ set(names)):
            raise DataError(f"the parts of the data have different columns: not all have {listing(odd)}")
    found = {name: [part.header.attribute(name) for part in parts] for name in names}
    return {name: [each for each in found[name] if each.labels or not each.isNominal()] for name in names}


def merge_headers(parts: Sequence[PartSummary], source: str = "the data") -> Header:
    """Return the header of the table that these ``parts`` make up. `match` then fits each part to it."""
    first = parts[0].header
    attributes = [
        _merged_attribute(first.attribute(name), found, first.positions[name] == first.class_index)
        for name, found in attributes_by_name(parts).items()
    ]
    header = Header(attributes, first.class_index)
    header = header.with_guessed(first.guessed.intersection(*(part.header.guessed for part in parts)))
    guesses = dict.fromkeys(header.names, Guess.ALL)
    for part in parts:
        for name in guesses:
            guesses[name] &= part.guesses.get(name, Guess.NOTHING)
    evidence = {
        at: _merged_evidence(attribute, parts)
        for at, attribute in enumerate(attributes)
        if all(attribute.name() in part.evidence for part in parts)
    }
    notes = {name: note for part in parts for name, note in part.notes.items()}
    return _final_header(header, evidence, guesses, notes, source)


def _merged_attribute(first: Attribute, found: Sequence[Attribute], is_class: bool) -> Attribute:
    """Return the attribute that holds the values of all those ``found``, in the role of the ``first``."""
    name, kinds = first.name(), {attribute.kind for attribute in found}
    if is_class and "numeric" in kinds:  # One part's numbers may happen to be all 0 or 1.
        kinds = {attribute.kind for attribute in found if attribute.labels != BINARY}
    if len(kinds) > 1 and first.role == "input":
        raise DataError(f"{name!r} is {' in one part of the data and '.join(sorted(kinds)[:2])} in another")
    if len(kinds) > 1:
        merged = Attribute.string(name)
    elif found and all(attribute == found[0] for attribute in found):
        merged = found[0]
    elif kinds == {"nominal"}:
        merged = Attribute(name, in_order(label for each in found for label in each.labels))
    elif kinds == {"date"}:
        patterns = [attribute.getDateFormat() for attribute in found]
        finest = max(ISO_PATTERNS.index(each) if each in ISO_PATTERNS else 2 for each in patterns)
        merged = Attribute.date(name, ISO_PATTERNS[finest])
    else:
        merged = Attribute(name) if kinds <= {"numeric"} else found[0]
    return merged.with_role(first.role)


def _merged_evidence(attribute: Attribute, parts: Sequence[PartSummary]) -> Evidence:
    name = attribute.name()
    counts = np.zeros(attribute.numValues(), dtype=np.intp)
    values = []
    for part in parts:
        labels, found = part.header.attribute(name).labels, part.evidence[name]
        if not attribute.isNominal():
            values.append(np.repeat([0.0, 1.0], found) if labels == BINARY else found)
        elif labels:
            counts[list(map(attribute.indexOfValue, labels))] += found
    return counts if attribute.isNominal() else np.concatenate(values)
