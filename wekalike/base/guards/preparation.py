"""What is settled about a whole data set before any learner trains on it or on its folds."""

import functools
import shlex
from collections.abc import Collection
from typing import Any, TypeVar

import numpy as np

from wekalike.data.attribute import ID_ROLES, Attribute, Kind
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.runtime import trust
from wekalike.runtime.errors import CapabilityError
from wekalike.runtime.text import listing

# Instances, or rows in partitions on a cluster.
Data = TypeVar("Data", bound=Any)

LEFT_OUT = "columns left out"
# Ends the command in that message, for a caller that knows the file to replace.
SOME_FILE = "FILE"
# Whole numbers with more distinct values than this are a quantity. Letters coded 1 to 26 still fit.
MAX_NUMBERED_LABELS = 30
# With fewer labels than this, a small sample of a real class could have a label for each row.
_MIN_ID_LABELS = 50


def on_each_part(data: Data, change: Any) -> Data:
    """Return ``change(data)``. Data in partitions has it applied to each, on its worker."""
    changed: Data = change(data) if isinstance(data, Instances) else data.mapped(change)
    return changed


def refuse_id_class(data: Any) -> None:
    """Raise a `CapabilityError` if the class names rows and so cannot be learned."""
    target = data.header.class_attribute
    if target.role == "free text":
        fault = "is free text"
    elif target.role in ID_ROLES:
        fault = "looks like an id"
    elif target.numValues() >= max(_MIN_ID_LABELS, 0.9 * len(data)) and _is_nearly_unique(data):
        fault = "has a label of its own for nearly every row, like an id"
    else:
        return
    where = " It was chosen because it is the last column." * (
        data.header.class_index == len(data.header) - 1
    )
    raise CapabilityError(
        f"the class {target.name()!r} {fault}, so there is nothing to learn.{where} "
        "Name the column to predict with -c, or with target= in Python."
    )


def _is_nearly_unique(data: Any) -> bool:
    classes = data.class_values()
    return len(np.unique(classes[~np.isnan(classes)])) >= max(_MIN_ID_LABELS, 0.9 * len(data))


def with_class_of_kind(data: Data, kinds: Collection[Kind]) -> Data:
    """Return the data with a class of one of these kinds, if its type was guessed and numbers allow that.

    A few whole numbers become labels, and the labels 0 and 1 become numbers.
    """
    header: Header = data.header
    target = header.class_attribute
    if target.kind in kinds or target.name() not in header.guessed:
        return data
    if target.kind == "numeric" and "nominal" in kinds:
        classes = data.class_values()
        values = np.unique(classes[~np.isnan(classes)])
        is_few = 0 < len(values) <= min(MAX_NUMBERED_LABELS, max(2, len(classes) // 2))
        if not (is_few and (values == np.rint(values)).all() and (abs(values) < 2**53).all()):
            return data
        converted = Attribute(target.name(), [str(int(value)) for value in values])
    elif target.labels == ("0", "1") and "numeric" in kinds:
        converted = Attribute(target.name())
    else:
        return data
    return on_each_part(
        data, functools.partial(match, header=header.replacing({header.class_index: converted}))
    )


def with_class_for_costs(data: Data, costs: Any) -> Data:
    """Return the data with a guessed class of a few whole numbers as labels, if there are ``costs``."""
    return data if costs is None or data.header.class_index < 0 else with_class_of_kind(data, ["nominal"])


def announce_two_numbers_as_class(data: Any, kinds: Collection[Kind]) -> None:
    """Warn if a class such as 0/1 is predicted as a number, by a learner whose ``kinds`` include labels."""
    target = data.header.class_attribute
    if not (target.isNumeric() and "nominal" in kinds and target.name() in data.header.guessed):
        return
    classes = data.class_values()
    low, high = np.fmin.reduce(classes, initial=np.inf), np.fmax.reduce(classes, initial=-np.inf)
    is_whole_pair = low < high and low.is_integer() and high.is_integer()
    if is_whole_pair and not ((classes > low) & (classes < high)).any():
        trust.warn(
            "class of two numbers",
            f"The class {target.name()!r} has only the values {low:.0f} and {high:.0f}, and is predicted as "
            f"a number. To classify, add -as-nominal {shlex.quote(target.name())}.",
        )


def with_shares_as_weights(data: Data) -> Data:
    """Return the data with weights that average 1, if they were given as shares of a total near 1.

    Weka's formulas read a weight as a number of rows. They would take such data for a single row, whose
    variance is unknown and which any penalty or prior outweighs.
    """
    total, rows = data.sumOfWeights(), len(data)
    if not 0 < total < min(2, rows / 2):
        return data
    weights = data.weights
    if (weights[weights > 0] >= 1).all():  # These are counts, in data where most rows have the weight 0.
        return data
    return on_each_part(data, functools.partial(_reweighted, factor=rows / total))


def _reweighted(data: Instances, factor: float) -> Instances:
    return data.derive(weights=data.weights * factor)


def announce_left_out(header: Header, scheme: str) -> None:
    """Say in one line which columns a reader guessed to be no predictors, and how to use them after all."""
    ids, texts = (
        [header.names[at] for at in header.left_out() if header.declared[at].role == role]
        for role in ("guessed id", "free text")
    )
    found, remedies = [], []
    if ids:
        found.append(f"{listing(ids)} ({'an id' if len(ids) == 1 else 'ids'})")
    if texts:
        found.append(f"{listing(texts)} (free text)")
        remedies.append(
            f" To use the words, run: wekalike FilteredClassifier -F StringToWordVector -W {scheme} "
            f"-c {shlex.quote(header.class_attribute.name())} -t {SOME_FILE}"
        )
    if not found:
        return
    example = (ids or texts)[0]
    flag = "-as-numeric" if header.attribute(example).isNumeric() else "-as-nominal"
    nothing_left = "" if len(header.inputs()) else " No other attribute is left to learn from."
    trust.warn(
        LEFT_OUT,
        f"Left out of the model: {' and '.join(found)}.{nothing_left} To use a column as it is, add a flag "
        f"such as {flag} {shlex.quote(example)}.{''.join(remedies)}",
    )
