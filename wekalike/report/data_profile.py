"""The figures behind the pictures of a data set: histograms by class, samples of rows, and tables."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wekalike.base.guards import data_checks
from wekalike.base.guards.preparation import refuse_id_class
from wekalike.data.cells import cell_text
from wekalike.data.instances import Instances
from wekalike.report.tables import TextTable
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError
from wekalike.runtime.parallel.threads import row_blocks
from wekalike.runtime.text import rounded, shortened

MOST_BARS = 30
MOST_CLASSES = 20
_MOST_CLASS_VALUES = 7  # A numeric class with more is cut into bands.
_LONGEST_CELL = 60
_THUMBNAIL_ROWS = 5000


class Groups(NamedTuple):
    """What colours the rows: the name of each group, and each row's position among those."""

    names: list[str]
    codes: Ints


class Histogram(NamedTuple):
    """Row counts, as groups × bars. A numeric attribute has ``edges``, and any other has ``labels``."""

    counts: Ints
    groups: list[str]
    edges: Floats | None
    labels: list[str]


class AttributeLine(NamedTuple):
    """An attribute in a list. ``outlines`` has each class's bars, as an SVG path in a unit square."""

    column: int
    name: str
    kind: str
    role: str
    missing: str
    outlines: list[tuple[int, str]]


def attribute_lines(data: Instances, columns: Sequence[int]) -> list[AttributeLine]:
    """Describe some attributes. The missing values are counted in all rows, and the bars in a sample."""
    sample = sample_rows(data, _THUMBNAIL_ROWS)
    groups, lines = class_groups(sample), []
    for column, missing in zip(columns, _missing_counts(data, columns).tolist(), strict=True):
        attribute = data.attribute(column)
        role = "class" if column == data.classIndex() else attribute.role
        outlines = _outlines(histogram(sample, column, groups).counts) if has_histogram(data, column) else []
        gaps = (
            ""
            if not missing
            else f"{missing:,}"
            if missing < len(data) / 1000
            else f"{missing / len(data):.1%}"
        )
        lines.append(AttributeLine(column, attribute.name(), attribute.kind, role, gaps, outlines))
    return lines


def _missing_counts(data: Instances, columns: Sequence[int]) -> Ints:
    """Count by blocks of rows, since reading one column at a time would fetch every row again and again."""
    wanted, counts = np.array(columns, dtype=np.intp), np.zeros(len(columns), dtype=np.intp)
    for rows in row_blocks(len(data), max(len(columns), 1)) if len(columns) else ():
        counts += np.isnan(data.store.block(rows).take_columns(wanted).dense()).sum(axis=0)
    return counts


def _outlines(counts: Ints) -> list[tuple[int, str]]:
    heights = counts / max(counts.sum(axis=0).max(initial=0), 1)
    tops, width = 1 - heights.cumsum(axis=0), 1 / max(counts.shape[1], 1)

    def rectangle(group: int, bar: int) -> str:
        corner = f"M{bar * width:.3f} {tops[group, bar]:.3f}"
        return f"{corner}h{0.9 * width:.3f}v{heights[group, bar]:.3f}h{-0.9 * width:.3f}z"

    filled = [np.flatnonzero(of_group).tolist() for of_group in counts]
    return [(group, "".join(rectangle(group, bar) for bar in bars)) for group, bars in enumerate(filled)]


def drawable_columns(data: Instances) -> list[int]:
    """Return the positions of the attributes that have labels, numbers or dates."""
    return np.flatnonzero(data.header.mask("nominal", "numeric", "date")).tolist()


def sample_rows(data: Instances, most: int) -> Instances:
    """Return all the rows, or ``most`` of them drawn at random: the same ones every time."""
    if len(data) <= most:
        return data
    return data.take(np.sort(np.random.default_rng(1).choice(len(data), most, replace=False)))


def class_groups(data: Instances) -> Groups:
    """Group the rows by their class. Many numbers are cut at their quartiles, and rare labels are merged."""
    if data.classIndex() < 0 or data.classAttribute().kind not in ("nominal", "numeric", "date"):
        return Groups(["all rows"], np.zeros(len(data), dtype=np.intp))
    column = data.classIndex()
    cells = data.store.column(column)
    is_known = np.isfinite(cells)
    known = cells[is_known]
    if data.classAttribute().isNominal():
        names, known_codes = _commonest(data.classAttribute().labels, known, MOST_CLASSES)
    elif len(values := np.unique(known)) <= _MOST_CLASS_VALUES:
        names = [value_text(data, column, value) for value in values.tolist()]
        known_codes = values.searchsorted(known)
    else:
        upper_ends = np.unique(np.quantile(known, [0.25, 0.5, 0.75, 1], method="lower"))
        names = [f"up to {value_text(data, column, end)}" for end in upper_ends.tolist()]
        known_codes = upper_ends.searchsorted(known)
    codes = np.full(len(data), len(names))
    codes[is_known] = known_codes
    return Groups(names if is_known.all() else [*names, "(missing)"], codes)


def _commonest(labels: Sequence[str], cells: Floats, most: int) -> tuple[list[str], Ints]:
    """Return at most so many names, of which the last may stand for rare labels, and the cells' codes."""
    codes = cells.astype(np.intp)
    if len(labels) <= most:
        return list(labels), codes
    kept = np.argsort(-np.bincount(codes, minlength=len(labels)), kind="stable")[: most - 1]
    new_codes = np.full(len(labels), len(kept))
    new_codes[kept] = np.arange(len(kept))
    return [*(labels[at] for at in kept.tolist()), f"({len(labels) - len(kept):,} others)"], new_codes[codes]


def can_draw(data: Instances, column: int) -> bool:
    """Tell whether an attribute has labels, numbers or dates."""
    return data.attribute(column).kind in ("nominal", "numeric", "date")


def has_histogram(data: Instances, column: int) -> bool:
    """Tell whether a histogram would say anything. That of ids or free text would be one bar for each row."""
    attribute = data.attribute(column)
    return can_draw(data, column) and (attribute.role in ("input", "ignored") or not attribute.isNominal())


def histogram(data: Instances, column: int, groups: Groups | None = None) -> Histogram:
    """Count an attribute's known values in each bar, by class. ``groups`` is what `class_groups` gave."""
    if not can_draw(data, column):
        raise CapabilityError(f"{data.header.names[column]!r} has neither labels nor numbers to draw")
    names, codes = groups or class_groups(data)
    cells = data.store.column(column)
    is_known = np.isfinite(cells)
    known, edges = cells[is_known], None
    labels: list[str] = []
    if data.attribute(column).isNominal():
        labels, bars = _commonest(data.attribute(column).labels, known, MOST_BARS)
        count = len(labels)
    else:
        edges = _edges(known)
        bars, count = edges[1:-1].searchsorted(known, "right"), len(edges) - 1
    counts = np.bincount(codes[is_known] * count + bars, minlength=len(names) * count)
    return Histogram(counts.reshape(len(names), count), names, edges, labels)


def _edges(known: Floats) -> Floats:
    """Return the edges of bars of one width. Whole numbers get whole widths, or some bars would hold more."""
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    count = min(MOST_BARS, max(5, round(math.sqrt(len(known)))))
    if max(-low, high) < 2**52 and (low == high or (known == np.rint(known)).all()):
        values = high - low + 1
        width = 1 if values <= MOST_BARS else math.ceil(values / count)
        return low - 0.5 + width * np.arange(math.ceil(values / width) + 1, dtype=float)
    shares = np.linspace(0, 1, count + 1)
    return low * (1 - shares) + high * shares  # high − low could overflow.


def value_text(data: Instances, column: int, value: float) -> str:
    """Write a statistic of an attribute: as a date, or as a number to six digits."""
    if data.attribute(column).isDate() and math.isfinite(value):
        return cell_text(data, column, value)
    return "?" if math.isnan(value) else rounded(value, 6)


def attribute_facts(data: Instances, column: int) -> dict[str, str]:
    """Return an attribute's missing and distinct values and, for numbers, their range, mean and deviation."""
    stats = data.attributeStats(column)
    facts = {"Missing": share_text(stats.missingCount, len(data)), "Distinct": f"{stats.distinctCount:,}"}
    if numbers := stats.numericStats:
        figures = {"Minimum": numbers.min, "Maximum": numbers.max, "Mean": numbers.mean}
        facts |= {name: value_text(data, column, value) for name, value in figures.items()}
        if not data.attribute(column).isDate():
            facts["Deviation"] = value_text(data, column, numbers.stdDev)
    return facts


def share_text(count: int, total: int) -> str:
    """Write a count, with its share of the total unless it is 0."""
    return f"{count:,} ({count / total:.1%})" if count else "0"


def label_table(bars: Histogram) -> TextTable:
    """Return the rows that each label of a nominal attribute has."""
    totals = bars.counts.sum(axis=0).tolist()
    rows = [[label, share_text(count, sum(totals))] for label, count in zip(bars.labels, totals, strict=True)]
    return TextTable("Labels", ["Label", "Rows"], rows)


def rows_table(data: Instances, rows: Sequence[int], columns: Sequence[int]) -> TextTable:
    """Return some cells as text, beside their rows' numbers from 1."""
    shown = data.take(rows).select(columns)
    cells = [
        [
            str(number + 1),
            *(_short_cell(shown, at, cell) for at, cell in enumerate(row)),
        ]
        for number, row in zip(rows, shown.store.dense().tolist(), strict=True)
    ]
    return TextTable("", ["Row", *shown.header.names], cells, text_columns=0)


def _short_cell(data: Instances, column: int, cell: float) -> str:
    if data.attribute(column).kind == "numeric" and math.isfinite(cell) and not cell.is_integer():
        return f"{cell:.10g}"
    return shortened(cell_text(data, column, cell), _LONGEST_CELL)


def data_concerns(data: Instances) -> list[str]:
    """Return what the checks before a cross-validation would say of this data."""
    if data.classIndex() < 0 or not len(data):
        return []
    try:
        refuse_id_class(data)
    except CapabilityError as error:
        return [str(error)]
    with trust.collecting() as found:
        data_checks.check_training(data, to_split=data)
    return [concern.message for concern in found]
