"""Each prediction's main reasons, as sentences, from the table that a model's ``explain`` gives."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.base.guards import data_checks
from wekalike.base.meta import innermost
from wekalike.classifiers.explanations import BASELINE, MISSING, NEW_LABEL, value_texts
from wekalike.data.attribute import Attribute
from wekalike.data.instances import Instances
from wekalike.evaluation.predictions import Data
from wekalike.java.calendar import DAY
from wekalike.runtime import progress, trust
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import OptionError
from wekalike.runtime.parallel.threads import row_blocks

if TYPE_CHECKING:
    import pandas as pd

MAX_REASONS = 100
_LINES_AT_ONCE = 2_000_000
_ROUNDING = 1e-12  # A share this small beside the row's largest is what is left of terms that cancel.
_DECIMAL = re.compile(r"-?\d+\.\d+(e[-+]?\d+)?")
_WITHOUT_VALUE = {MISSING: "{} (missing)", NEW_LABEL: "{} (a new label)"}


def check_reasons(model: Classifier, count: int) -> None:
    """Raise unless ``model``, trained or not, will be able to give ``count`` reasons."""
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or not 1 <= count <= MAX_REASONS:
        raise OptionError(f"the number of reasons must be from 1 to {MAX_REASONS}, not {count!r}")
    if not hasattr(innermost(model), "explain"):
        raise OptionError(
            f"{innermost(model).title()} cannot explain its predictions, so it gives no reasons. Choose a "
            "linear model, a tree, a forest, PART, OneR or NaiveBayes. -permutation-importance ranks the "
            "attributes of any model."
        )


def reason_table(model: Classifier, data: Data, predicted: Floats, count: int) -> pd.DataFrame:
    """Return the columns reason_1 to reason_``count``: what most moved each row to or from its prediction.

    ``predicted`` has a label's position or a number for each row. A row with fewer reasons has empty cells.
    """
    import pandas as pd

    if not isinstance(data, Instances):
        raise OptionError("reasons need attribute values, and those stay on the cluster's workers")
    target = model.trained_header().class_attribute
    sentences = np.full((len(data), count), None, object)
    # The predictions have warned about these rows already.
    with trust.collecting(), data_checks.already_done(), progress.task("Explaining", len(data)) as advance:
        data = model.matched(data)
        # A wrapper may decide otherwise than the model inside it, so that model is told the label.
        labels = predicted if target.isNominal() else np.where(np.isnan(predicted), np.nan, 0)
        for position in np.unique(labels[~np.isnan(labels)]):
            label = target.value(position) if target.isNominal() else None
            alike = np.flatnonzero(labels == position)
            for block in row_blocks(len(alike), len(model.unwrapped().trained_header()), _LINES_AT_ONCE):
                rows = alike[block]
                lines = _main_lines(model, data.take(rows), label, count)
                sentences[rows[lines["row"].to_numpy()], lines["rank"]] = _sentences(lines, target, label)
                advance(len(rows))
    return pd.DataFrame(sentences, columns=[f"reason_{rank + 1}" for rank in range(count)], dtype="string")


def _main_lines(model: Any, data: Instances, label: str | None, count: int) -> pd.DataFrame:
    """Return each row's ``count`` largest contributions, with their ``rank`` from 0 and their ``subject``."""
    lines: pd.DataFrame = model.explain(data) if label is None else model.explain(data, label)
    measure = lines.attrs.get("measure", "score")
    if "attribute" in lines:
        lines = lines[lines["attribute"] != BASELINE]
    if "node" in lines:  # A path may test one attribute several times.
        by_attribute = lines.groupby(["row", "attribute"], as_index=False, sort=False)
        lines = by_attribute.agg(value=("value", "first"), contribution=("contribution", "sum"))

    chosen, ranks = _largest(lines["row"].to_numpy(), lines["contribution"].abs().to_numpy(), count)
    lines = lines.take(chosen).assign(rank=ranks)
    lines["subject"] = _attribute_subjects(lines, data) if "attribute" in lines else _rule_subjects(lines)
    lines.attrs["measure"] = measure
    return lines


def _largest(rows: Ints, sizes: Floats, count: int) -> tuple[Ints, Ints]:
    """Return the positions of each row's ``count`` largest ``sizes``, and their ranks within the row."""
    order, lengths = rows.argsort(kind="stable"), np.bincount(rows)
    # Many short sorts, one for each line of a padded table, are far quicker than one long sort.
    table = np.zeros((len(lengths), lengths.max(initial=0)))
    table[np.arange(table.shape[1]) < lengths[:, None]] = sizes[order]
    places = (-table).argsort(axis=1, kind="stable")[:, :count]
    largest = np.take_along_axis(table, places, axis=1)
    kept_rows, ranks = np.nonzero(largest > _ROUNDING * largest[:, :1])
    return order[(lengths.cumsum() - lengths)[kept_rows] + places[kept_rows, ranks]], ranks


def _attribute_subjects(lines: pd.DataFrame, data: Instances) -> list[str]:
    """Name each attribute with its value: the user's own, wherever a filter has kept the attribute's name."""
    names, values = lines["attribute"].tolist(), np.array(lines["value"].tolist(), object)
    columns = np.array([data.header.positions.get(name, -1) for name in names], np.intp)
    own = columns >= 0
    values[own] = value_texts(data, lines["row"].to_numpy()[own], columns[own])
    values[~own] = [_shortened(value) for value in values[~own].tolist()]
    return [
        _WITHOUT_VALUE.get(value, "{} = {}").format(name, value)
        for name, value in zip(names, values.tolist(), strict=True)
    ]


def _shortened(value: object) -> str:
    """Round a number that a filter has worked out, such as a spline's or a component's."""
    text = str(value)
    if not _DECIMAL.fullmatch(text):
        return text
    return "-" * text.startswith("-") + _size(abs(float(text)))


def _rule_subjects(lines: pd.DataFrame) -> list[str]:
    return [f"the rule [{conditions}]" for conditions in lines["conditions"].tolist()]


def _sentences(lines: pd.DataFrame, target: Attribute, label: str | None) -> list[str]:
    """Write lines such as "age = 61 raises the log odds of yes by 0.82"."""
    moved = f"the predicted {target.name()}" if label is None else f"the {lines.attrs['measure']} of {label}"
    changes, unit = lines["contribution"].to_numpy(), ""
    if target.isDate():
        changes, unit = changes / DAY, " days"
    return [
        f"{subject} {'raises' if change > 0 else 'lowers'} {moved} by {_size(abs(change))}{unit}"
        for subject, change in zip(lines["subject"].tolist(), changes.tolist(), strict=True)
    ]


def _size(size: float) -> str:
    """Keep three digits, or all those before the point."""
    return f"{size:.0f}" if 100 <= size < 1e15 else f"{size:.3g}"
