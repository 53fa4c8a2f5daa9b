"""A test's predictions and confusions, laid out for a page."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wekalike.evaluation.evaluation import Evaluation
from wekalike.java.numbers import trimmed
from wekalike.report.plots.evaluation_plots import MOST_LABELS
from wekalike.report.tables import TextTable
from wekalike.runtime.text import rounded

if TYPE_CHECKING:
    import pandas as pd

_MOST_CELLS, _MOST_COLUMNS = 100, 40


class ConfusionCell(NamedTuple):
    """A cell of the confusion matrix: its labels' positions, weight, and share of the actual class."""

    actual: int
    predicted: int
    weight: str
    share: float


class ConfusionTable(NamedTuple):
    """The cells that have rows, by their two labels. With very many labels, these are only the fullest."""

    cells: dict[tuple[int, int], ConfusionCell]
    is_whole: bool


def confusion_cells(evaluation: Evaluation) -> ConfusionTable:
    """Return the cells of the confusion matrix, fullest first."""
    actual, predicted, weights = evaluation.confusions()
    totals = np.bincount(actual, weights)
    is_whole = evaluation.header.class_attribute.numValues() <= MOST_LABELS
    order = np.argsort(-weights, kind="stable")[: None if is_whole else _MOST_CELLS]
    cells = [
        ConfusionCell(
            int(actual[at]),
            int(predicted[at]),
            trimmed(weights[at], 2),
            float(weights[at] / totals[actual[at]]),
        )
        for at in order[weights[order] > 0]
    ]
    return ConfusionTable({(cell.actual, cell.predicted): cell for cell in cells}, is_whole)


def predictions_table(predictions: pd.DataFrame, lines: range) -> TextTable:
    """Return some lines of what `Test.predictions` gives, with the rows counted from 1."""
    shown = predictions.iloc[lines.start : lines.stop, :_MOST_COLUMNS]
    shown = shown.assign(row=shown["row"] + 1).astype(object).where(shown.notna(), "?")
    rows = [
        [rounded(cell, 6) if isinstance(cell, float) else str(cell) for cell in row]
        for row in shown.itertuples(index=False)
    ]
    return TextTable("", list(map(str, shown.columns)), rows, text_columns=0)
