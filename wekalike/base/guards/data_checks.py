"""Checks on the data that hold for every learner, and warn when a result would mislead.

They run once for a whole job: not again for each fold, nor for the models inside a wrapper. Most read
a sample of the rows, which is plenty for faults this gross and keeps their cost out of sight.
"""

import functools
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekalike.base.records import record, require_shape
from wekalike.data.cells import cell_text, is_unseen
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.screening import suspicion
from wekalike.data.storage import Store
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.text import listing

# The ranges are read from about this many rows. Wider sparse data holds counts of words, which have no units.
_RANGE_ROWS, _MAX_SPARSE_WIDTH = 2000, 1000
# A value is far out once it lies this many widths of the training range beyond that range. A change of units
# moves most rows a little way; a code such as 999999 moves a few rows a long way.
_FAR_FOR_MOST, _FAR_FOR_ANY = 1, 100

# A training value is extreme once the range is this many times the spread of a few rows, less their extremes.
# The long tails of the sample data stay below this, and a code such as 999999 mostly lies above it.
EXTREME_RATIO, _USUAL_ROWS = 5000.0, 32

_done: ContextVar[bool] = ContextVar("data checks done", default=False)
_in_fold: ContextVar[bool] = ContextVar("training for a fold", default=False)


@contextmanager
def already_done() -> Iterator[None]:
    """Skip the checks for the models that are trained inside this block."""
    token = _done.set(True)
    try:
        yield
    finally:
        _done.reset(token)


@contextmanager
def training_fold() -> Iterator[None]:
    """Skip the checks as `already_done` does, and mark the models in this block as scored but never read."""
    token = _in_fold.set(True)
    try:
        with already_done():
            yield
    finally:
        _in_fold.reset(token)


def is_training_fold() -> bool:
    """Tell whether this code runs inside `training_fold`, where work for a printed model would be wasted."""
    return _in_fold.get()


def are_done() -> bool:
    """Tell whether this code runs inside `already_done`."""
    return _done.get()


def check_training(data: Any, to_split: Any = None) -> None:
    """Warn about an attribute that gives the class away or is an id, and about rows that leak between folds.

    ``to_split`` is the same rows with all their columns, if they will be split between training and testing.
    Data in partitions is checked on a sample, which cannot show such leaks.
    """
    if are_done() or data.header.class_index < 0:
        return
    if not isinstance(data, Instances):
        data.on_sample(check_training, _RANGE_ROWS)
        return
    names, target = data.header.names, data.classAttribute().name()
    if leaks := [names[at] for at in suspicion.giveaways(data)]:
        trust.warn(
            "class given away",
            f"{listing(leaks)} {'gives' if len(leaks) == 1 else 'each give'} the class {target!r} away "
            "almost perfectly. If that would not be known when a prediction is needed, the results are too "
            "good: leave it out with -ignore.",
        )
    if ids := [names[at] for at in suspicion.declared_ids(data)]:
        trust.warn(
            "id as input",
            f"{listing(ids)} {'looks like an id' if len(ids) == 1 else 'look like ids'}, but the model takes "
            "every attribute that the data declares. Leave ids out with -id.",
        )
    if to_split is None or to_split.fold_keys is not None:
        return
    check_shared_ids(to_split)
    if copied := suspicion.copied_rows(data):
        trust.warn(
            "duplicate rows",
            f"{copied:,} of {len(data):,} rows have an exact duplicate. Test rows then have copies among the "
            "training rows, so the results are too good. Remove the duplicates, or resample inside "
            "FilteredClassifier.",
        )


def check_shared_ids(whole: Any) -> None:
    """Warn if rows that are taken for independent share a patient or the like. ``whole`` has all columns."""
    if not isinstance(whole, Instances) or whole.fold_keys is not None:
        return
    if shared := [whole.header.names[at] for at in suspicion.shared_ids(whole)]:
        trust.warn(
            "shared id",
            f"Several rows have the same {shared[0]!r}, so they are not independent. Random folds then give "
            f"results that are too good, and intervals are too narrow. Add -group {shlex.quote(shared[0])}.",
        )


@record("input-ranges", version=1)
@dataclass(frozen=True)
class InputRanges:
    """What each attribute looked like in training. The limits are NaN for an attribute that is no number."""

    lowest: Floats
    highest: Floats
    missing_share: Floats

    def check(self, header: Header) -> None:
        """Require one entry per attribute."""
        for name, values in vars(self).items():
            require_shape(values, (len(header),), name)


def input_ranges(data: Any) -> InputRanges | None:
    """Return the ranges of the training data, or None where no check would use them."""
    if are_done():
        return None
    if not isinstance(data, Instances):
        ranges: InputRanges | None = data.on_sample(input_ranges, _RANGE_ROWS)
        return ranges
    if (cells := _spread_rows(data.store)) is None:
        return None
    is_number = data.header.mask("numeric", "date")
    lowest = np.where(is_number, np.fmin.reduce(cells), np.nan)
    highest = np.where(is_number, np.fmax.reduce(cells), np.nan)
    return InputRanges(lowest, highest, np.isnan(cells).mean(axis=0))


def check_extremes(data: Any, ranges: InputRanges | None, ratio: float) -> None:
    """Warn about an input whose range is over ``ratio`` times the spread of its usual values."""
    if ranges is None or ratio == np.inf:
        return
    if not isinstance(data, Instances):
        data.on_sample(functools.partial(check_extremes, ranges=ranges, ratio=ratio), _RANGE_ROWS)
        return
    if (cells := _spread_rows(data.store, _USUAL_ROWS)) is None:
        return
    inputs = data.header.inputs("numeric")
    cells = np.sort(cells[:, inputs], axis=0)
    # Gaps sort last, so the quantiles are placed among each column's known values.
    known, columns = (~np.isnan(cells)).sum(axis=0), np.arange(len(inputs))
    low, high = cells[known // 16, columns], cells[known - 1 - known // 16, columns]
    # Where most rows share one value, such as 0, too few others are seen to tell what is usual.
    is_varied = cells[3 * known // 4, columns] > cells[known // 4, columns]
    lowest, highest = ranges.lowest[inputs], ranges.highest[inputs]
    with np.errstate(invalid="ignore", over="ignore"):
        found = np.flatnonzero(is_varied & (highest - lowest > ratio * (high - low)))
    if len(found):
        at, names = found[0], [data.header.names[column] for column in inputs[found]]
        worst = highest[at] if highest[at] - high[at] > low[at] - lowest[at] else lowest[at]
        trust.warn(
            "extreme value",
            f"{listing(names)} {'has' if len(names) == 1 else 'have'} an extreme value: {names[0]!r} reaches "
            f"{worst:.6g}, while its usual values run from about {low[at]:.3g} to {high[at]:.3g}. Beside "
            "that the others look alike, so the model may miss the attribute's effect. Correct the value, "
            "mark it as missing, or take logarithms.",
        )


def check_scoring(data: Any, ranges: InputRanges | None) -> None:
    """Warn about inputs that are all blank, or far outside their training range, in matched data."""
    if ranges is None or are_done():
        return
    if not isinstance(data, Instances):
        data.on_sample(functools.partial(check_scoring, ranges=ranges), _RANGE_ROWS)
        return
    cells = _spread_rows(data.store)
    if cells is None:
        return
    inputs, rows = data.header.inputs(), len(cells)
    known_rows = rows - np.isnan(cells).sum(axis=0)
    # Gaps that were common in training may fill a few rows by chance.
    is_surprise = (known_rows == 0) & (ranges.missing_share**rows < 0.01) & (rows > 1)
    if blank := [data.header.names[at] for at in inputs[is_surprise[inputs]] if _is_blank(data, at)]:
        trust.warn(
            "blank column",
            f"{listing(blank)} {'has' if len(blank) == 1 else 'have'} no value in any row to be scored, but "
            "had values in training. The predictions are made without that; check the file.",
        )
    with np.errstate(invalid="ignore", over="ignore", divide="ignore"):
        width = np.where(ranges.highest > ranges.lowest, ranges.highest - ranges.lowest, np.nan)
        widths_out = np.maximum(ranges.lowest - cells, cells - ranges.highest) / width
    is_far = (2 * (widths_out > _FAR_FOR_MOST).sum(axis=0) > known_rows) | (widths_out > _FAR_FOR_ANY).any(
        axis=0
    )
    if far := inputs[is_far[inputs]].tolist():
        at, names = far[0], [data.header.names[column] for column in far]
        worst, low, high = (
            cell_text(data, at, value) if data.attribute(at).isDate() else f"{value:.6g}"
            for value in (cells[np.nanargmax(widths_out[:, at]), at], ranges.lowest[at], ranges.highest[at])
        )
        trust.warn(
            "outside the training range",
            f"{listing(names)} {'has' if len(far) == 1 else 'have'} values far outside the training range: "
            f"{names[0]!r} reaches {worst}, but ran from about {low} to {high}. Such predictions are not to "
            "be trusted; check the units and the codes for missing values.",
        )


def _is_blank(data: Instances, column: int) -> bool:
    cells = data.attributeToDoubleArray(column)
    return bool(np.isnan(cells).all() and not is_unseen(cells).any())


def _spread_rows(store: Store, most: int = _RANGE_ROWS) -> Floats | None:
    """Return up to ``most`` evenly spaced rows as a matrix, or None if there is nothing to look at."""
    rows, width = store.shape
    if not rows or (width > _MAX_SPARSE_WIDTH and store.cells_per_row < width):
        return None
    if rows > most:
        store = store.take_rows(np.linspace(0, rows - 1, most).astype(np.intp))
    return store.dense()
