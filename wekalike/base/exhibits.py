"""Plain data by which a trained model describes itself.

`Classifier.exhibits` returns a list of these. Pages, JSON, notebooks and plots show whatever it holds, so
they need to know no learner, and a learner needs no plotting library. All text is shown as text.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from wekalike.runtime.arrays import Floats

Numbers: TypeAlias = Sequence[float] | Floats

# The titles by which `plot_exhibit` finds the built-in charts.
COEFFICIENTS = "Coefficients"
TRAINING_LOSS = "Training loss"
TREE = "Tree"


@dataclass(frozen=True)
class ModelTable:
    """Rows of text and numbers under the names in ``columns``. ``notes`` go below the table.

    ``inference_columns`` names the columns that hold intervals or tests, for `without_inference`.
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | float]]
    notes: Sequence[str] = ()
    inference_columns: Sequence[str] = ()

    def __post_init__(self) -> None:
        if any(len(row) != len(self.columns) for row in self.rows):
            raise ValueError(f"each row of {self.title!r} needs {len(self.columns)} cells, one per column")


@dataclass(frozen=True)
class BarChart:
    """One of ``values`` for each of ``names``, such as importances. ``axis`` says what they measure.

    A plot of many bars shows the longest.
    """

    title: str
    names: Sequence[str]
    values: Numbers
    axis: str = ""
    caption: str = ""

    def __post_init__(self) -> None:
        _check_lengths(self.title, names=self.names, values=self.values)


@dataclass(frozen=True)
class IntervalChart:
    """An estimate for each of ``names``, between ``lower`` and ``upper``. A limit that is unknown is NaN.

    A plot of many intervals shows those farthest from 0. Where an estimate is the effect of one unit of
    a numeric attribute, ``per_unit_of`` maps its name to that attribute's. A plot that is given data then
    draws it per standard deviation, so that the effects can be compared.
    """

    title: str
    names: Sequence[str]
    values: Numbers
    lower: Numbers
    upper: Numbers
    axis: str = ""
    caption: str = ""
    per_unit_of: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        _check_lengths(self.title, names=self.names, values=self.values, lower=self.lower, upper=self.upper)


@dataclass(frozen=True)
class LineChart:
    """A line through the points ``x``, ``y``. ``end_note`` marks the last point, and says why it is last."""

    title: str
    x: Numbers
    y: Numbers
    x_axis: str = ""
    y_axis: str = ""
    caption: str = ""
    end_note: str = ""

    def __post_init__(self) -> None:
        _check_lengths(self.title, x=self.x, y=self.y)


@dataclass(frozen=True)
class TreeDiagram:
    """A decision tree, with one entry per node in each field. Nodes come depth first, from the root.

    ``parents`` has -1 for the root. ``tests`` names what a node asks about, and is empty for a leaf.
    ``branches`` has the answer that leads to a node, such as "<= 75". ``predictions``, ``weights`` and
    ``values`` describe its training rows: ``values`` has each node's share of each of ``labels`` or, if there
    are none, one column of means. A picture of a large tree folds the parts with the least weight.
    """

    title: str
    parents: Sequence[int]
    tests: Sequence[str]
    branches: Sequence[str]
    predictions: Sequence[str]
    weights: Floats
    values: Floats
    labels: Sequence[str] = ()
    caption: str = ""

    def __post_init__(self) -> None:
        names = ("parents", "tests", "branches", "predictions", "weights", "values")
        _check_lengths(self.title, **{name: getattr(self, name) for name in names})
        is_ordered = all(0 <= parent < node for node, parent in enumerate(self.parents[1:], 1))
        if not (len(self.parents) and is_ordered):
            raise ValueError(f"{self.title!r} needs a root, and each other node must come after its parent")


@dataclass(frozen=True)
class Drawing:
    """Any other picture: ``draw`` is called with matplotlib axes, and draws on them."""

    title: str
    draw: Callable[[Any], object]
    caption: str = ""


@dataclass(frozen=True)
class Facts:
    """Named results for programs: they become the keys of ``"model"`` in JSON, and no page shows them.

    ``values`` holds text, numbers and arrays, or lists and dicts of those. The name ``"text"`` is special:
    pages and JSON show it in place of ``str(model)``, for a model whose printed form follows another
    convention than its exhibits.
    """

    values: Mapping[str, Any]


Chart: TypeAlias = BarChart | IntervalChart | LineChart | TreeDiagram | Drawing
Exhibit: TypeAlias = ModelTable | Chart | Facts


def facts_in(exhibits: Sequence[Exhibit]) -> dict[str, Any]:
    """Return the values of all the `Facts` among some exhibits."""
    return {
        name: value for each in exhibits if isinstance(each, Facts) for name, value in each.values.items()
    }


def without_inference(exhibit: Exhibit, reason: str) -> Exhibit:
    """Return an exhibit with its intervals and tests taken out, and a note that gives the ``reason``.

    A wrapper needs this when what it does to the rows makes the inner model's standard errors wrong.
    """
    note = f"There are no intervals, because {reason}."
    if isinstance(exhibit, IntervalChart):
        unknown = [math.nan] * len(exhibit.names)
        return replace(exhibit, lower=unknown, upper=unknown, caption=note)
    if isinstance(exhibit, ModelTable) and exhibit.inference_columns:
        kept = [at for at, name in enumerate(exhibit.columns) if name not in exhibit.inference_columns]
        rows = [[row[at] for at in kept] for row in exhibit.rows]
        return ModelTable(exhibit.title, [exhibit.columns[at] for at in kept], rows, [*exhibit.notes, note])
    if isinstance(exhibit, Facts) and "inference" in exhibit.values:
        return Facts({**exhibit.values, "inference": {"table": [], "withheld": [reason]}})
    return exhibit


def _check_lengths(title: str, **fields: Sequence[Any] | Floats) -> None:
    lengths = {name: len(values) for name, values in fields.items()}
    if len(set(lengths.values())) > 1:
        raise ValueError(f"the fields of {title!r} must be equally long, but their lengths are {lengths}")
