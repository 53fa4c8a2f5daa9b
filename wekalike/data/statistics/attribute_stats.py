"""Weka's statistics of one attribute, and its summary table of them all. The names are Weka's."""

import math
from dataclasses import dataclass

import numpy as np

from wekalike.data.cells import codes_of, looked_up
from wekalike.data.statistics.summary import summarize
from wekalike.data.table import Table
from wekalike.runtime.arrays import Floats
from wekalike.runtime.text import table_lines

_HEADING = "Type  Nom  Int Real     Missing      Unique  Dist"
_NAME_WIDTH = 25


@dataclass(frozen=True)
class NumericStats:
    """The weighted statistics of a numeric attribute's known values. ``count`` is their total weight."""

    count: float
    min: float
    max: float
    sum: float
    sumSq: float
    mean: float
    stdDev: float


@dataclass(frozen=True)
class AttributeStats:
    """Counts of an attribute's rows. A unique value is one that a single row has.

    ``nominalCounts`` and ``nominalWeights`` have an entry per label, and are None unless the attribute is
    nominal. ``numericStats`` is None unless it is numeric or a date.
    """

    totalCount: int
    missingCount: int
    intCount: int
    realCount: int
    distinctCount: int
    uniqueCount: int
    nominalCounts: list[int] | None
    nominalWeights: list[float] | None
    numericStats: NumericStats | None


def attribute_stats(data: Table, column: int) -> AttributeStats:
    """Return the statistics of the attribute at this position."""
    attribute, cells = data.attribute(column), data.attributeToDoubleArray(column)
    if attribute.isString():  # A pool may hold the same text twice.
        first_places: dict[str, int] = {}
        places = [first_places.setdefault(text, at) for at, text in enumerate(data.pools[column])]
        cells = looked_up(places, codes_of(cells))
    is_known = ~np.isnan(cells)
    known, weights = cells[is_known], data.weights[is_known]
    values, counts = np.unique(known, return_counts=True)
    # For Weka, a whole number is one that a 32-bit integer can hold.
    whole = int(counts[(values == np.trunc(values)) & (abs(values) < 2**31)].sum())
    labels = attribute.numValues()
    return AttributeStats(
        totalCount=len(cells),
        missingCount=len(cells) - len(known),
        intCount=whole,
        realCount=len(known) - whole,
        distinctCount=len(values),
        uniqueCount=int(np.count_nonzero(counts == 1)),
        nominalCounts=np.bincount(codes_of(known), minlength=labels).tolist() if labels else None,
        nominalWeights=np.bincount(codes_of(known), weights, labels).tolist() if labels else None,
        numericStats=_numeric_stats(data, column, known, weights) if attribute.isNumeric() else None,
    )


def _numeric_stats(data: Table, column: int, known: Floats, weights: Floats) -> NumericStats:
    if not len(known):
        return NumericStats(0, math.nan, math.nan, 0, 0, math.nan, math.nan)
    summary = summarize(data.select([column]))
    with np.errstate(over="ignore", invalid="ignore"):
        sums = weights @ known, weights @ np.square(known)
    figures = weights.sum(), known.min(), known.max(), *sums, summary.mean[0], summary.sample_deviation()[0]
    return NumericStats(*map(float, figures))


def summary_text(data: Table) -> str:
    """Return the table that Weka's ``toSummaryString`` gives."""
    rows = [_summary_row(data, column) for column in range(len(data.header))]
    widths = [len(str(len(rows))), _NAME_WIDTH + 1, 3, 4, 4, 4, 11, 11, 5]
    return (
        f"Relation Name:  {data.relationName()}\nNum Instances:  {len(data)}\nNum Attributes: {len(rows)}\n\n"
        f"     Name                      {_HEADING}\n"
        + "".join(f"{line} \n" for line in table_lines(rows, left=(1,), widths=widths, gap=" "))
    )


def _summary_row(data: Table, column: int) -> list[str]:
    attribute, stats = data.attribute(column), attribute_stats(data, column)

    def percent(count: int) -> str:
        return f"{math.floor(100 * count / max(stats.totalCount, 1) + 0.5):3}%"

    labelled, whole = (0, stats.intCount) if attribute.isNumeric() else (stats.intCount, 0)
    return [
        str(column + 1),
        attribute.name()[:_NAME_WIDTH],
        attribute.kind[:3].capitalize(),
        *map(percent, (labelled, whole, stats.realCount)),
        *(f"{count} /{percent(count)}" for count in (stats.missingCount, stats.uniqueCount)),
        str(stats.distinctCount),
    ]
