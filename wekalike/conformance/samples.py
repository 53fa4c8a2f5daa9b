"""Small data sets for the conformance checks."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.data.attribute import Attribute, Kind
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense

_WORDS = ("apple", "bread", "cheese", "dates", "eggs", "figs", "grapes")
_BAG = (Attribute("size"),)
_ROWS = 90


def example(kinds: Collection[Kind], target: Kind = "nominal", labels: int = 3) -> Instances:
    """Return two attributes of each kind, each telling something of a class that is not the last column."""
    rng = np.random.default_rng(1)
    classes = rng.permutation(np.arange(_ROWS) ** 2 // 7 % labels)
    columns = [_column(f"{kind}{number}", kind, classes, rng) for kind in kinds for number in (1, 2)]
    own = Attribute("class", "abc"[:labels]), classes.tolist()
    columns.insert(1, own if target == "nominal" else _column("class", target, classes, rng))
    attributes, values = zip(*columns, strict=True)
    return Instances("example", attributes, zip(*values, strict=True), target="class")


def _column(name: str, kind: Kind, classes: Any, rng: Any) -> tuple[Attribute, list[Any]]:
    """Numbers are never negative and often 0, as counts are."""
    numbers = np.maximum(classes + rng.normal(0.5, 1, len(classes)), 0).round(3)
    steps = np.minimum(numbers, 2).astype(int).tolist()
    if kind == "nominal":
        return Attribute(name, ("low", "middle", "high")), steps
    if kind == "string":
        return Attribute.string(name), [" ".join(rng.choice(_WORDS[2 * at : 2 * at + 3], 2)) for at in steps]
    if kind == "date":
        return Attribute.date(name), (1e12 + np.round(numbers * 1000) * 1e6).tolist()
    if kind == "relational":
        return Attribute.relational(name, _BAG), [Instances("bag", _BAG, [[x], [1]]) for x in numbers]
    return Attribute(name), numbers.tolist()


def changed(data: Instances, rows: Any, columns: Any, value: Any) -> Instances:
    """Return a copy with some cells replaced."""
    cells = data.to_numpy().copy()
    cells[rows, columns] = value
    return data.derive(store=Dense(cells), weights=data.weights.copy())


def with_gaps(data: Instances) -> Instances:
    """Return a copy that lacks about one input value in eight."""
    rows, columns = np.nonzero(np.random.default_rng(2).random((len(data), len(data.header.inputs()))) < 0.12)
    return changed(data, rows, data.header.inputs()[columns], np.nan)


def with_new_labels(data: Instances) -> Instances:
    """Return a copy in which the first label of each nominal input has a name that no model has seen."""
    renamed = {}
    for column in data.header.inputs("nominal").tolist():
        attribute = data.attribute(column)
        renamed[column] = Attribute(attribute.name(), ["(a new label)", *attribute.labels[1:]])
    return data.copy().derive(data.header.replacing(renamed))


def degenerate(data: Instances, capabilities: Capabilities) -> Iterator[tuple[str, Instances]]:
    """Yield odd but legal variants of a data set, each with its description."""
    inputs, target, every = data.header.inputs(), data.classIndex(), slice(None)
    classes, numeric = data.class_values(), data.header.inputs("numeric")
    yield "no rows", data[:0]
    yield "one row", data[:1]
    yield "two rows", data[:2]
    yield "one class only", data[classes == classes[0]]
    yield "a class label with no rows", data[classes != classes[0]]
    yield "no attribute but the class", data.select([target])
    yield "constant attributes", changed(data, every, inputs, 0)
    yield "numbers near 1e12", changed(data, every, numeric, data.to_numpy()[:, numeric] + 1e12)
    if capabilities.missing_class:
        yield "every class missing", changed(data, every, target, np.nan)
    if capabilities.missing_values:
        yield "one attribute always missing", changed(data, every, inputs[:1], np.nan)
        yield "every value missing", changed(data, every, inputs, np.nan)
    if capabilities.weights:
        yield "some weights of 0", data.derive(weights=np.resize([0.0, 1.0], len(data)))
        yield "every weight 0", data.derive(weights=np.zeros(len(data)))
