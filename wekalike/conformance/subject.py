"""A classifier or filter under the conformance checks, seen through one interface."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from wekalike.base.lookup import plugins
from wekalike.conformance import samples
from wekalike.data.attribute import Kind
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError, WekalikeError


class Failed(AssertionError):
    """A broken promise."""


class Skipped(Exception):
    """A check that does not apply, and why."""


class Snapshot(NamedTuple):
    """Distributions or a data set, in a form that can be compared."""

    numbers: Floats  # the probabilities, or the cells and the weight, of each row
    texts: list[Any]  # each row's string and relational values
    header: Any

    @classmethod
    def of(cls, result: Floats | Instances) -> "Snapshot":
        """Copy what a scheme returned or was given."""
        if not isinstance(result, Instances):
            return cls(np.array(result, ndmin=2), [], None)
        cells = np.column_stack([result.to_numpy(), result.weights])
        cells[:, list(result.pools)] = 0
        texts = [[row.stringValue(at) for at in result.pools] for row in result] if result.pools else []
        return cls(cells, texts, result.header)

    @classmethod
    def joined(cls, parts: list["Snapshot"]) -> "Snapshot":
        """Put results one below the other."""
        texts = [text for part in parts for text in part.texts]
        return cls(np.concatenate([part.numbers for part in parts]), texts, parts[0].header)

    def expect(self, other: "Snapshot", fault: str, tolerance: float = 0) -> None:
        """Raise `Failed` with ``fault`` unless the two agree."""
        if (self.header, self.texts, self.numbers.shape) != (other.header, other.texts, other.numbers.shape):
            raise Failed(fault)
        close = np.isclose(self.numbers, other.numbers, tolerance, tolerance, equal_nan=True)
        if not close.all():
            row, column = np.argwhere(~close)[0]
            pair = f"{self.numbers[row, column]} against {other.numbers[row, column]}"
            raise Failed(f"{fault} (row {row + 1}: {pair})")


class Subject:
    """A scheme, and training and test rows that suit it."""

    # The checks that mean nothing for this kind of scheme, and why.
    inapplicable: ClassVar[dict[str, str]] = {}

    def __init__(self, scheme: Any, data: Instances | None):
        # A scheme that cannot run on its defaults, as one that needs costs, offers a copy that can.
        self.scheme = scheme.checkable() if hasattr(scheme, "checkable") else scheme
        self.is_classifier = scheme.role == "classifier"
        self.capabilities = self.scheme.getCapabilities()
        self.own_data = data

    @cached_property
    def data(self) -> Instances:
        """The user's data, or else the richest example that the scheme does not refuse."""
        if self.own_data is not None:
            return self.own_data.labelled()
        taken = self.capabilities
        every: list[Kind] = [k for k in ("numeric", "nominal", "string") if k in taken.attributes]
        target: Kind = (
            "nominal" if taken.classes is None or "nominal" in taken.classes else next(iter(taken.classes))
        )
        examples = [
            samples.example(kinds or taken.attributes, target, labels)
            for kinds in (every, every[:2], every[:1], every[1:2], every[2:])
            for labels in (3, 2)
        ]
        return next(filter(self.takes, examples), examples[0])

    def takes(self, data: Instances) -> bool:
        """Tell whether training goes without a refusal. Other faults are left for the checks to find."""
        try:
            self.trained(data.copy())
        except Exception as error:
            return not isinstance(error, DataError)
        return True

    def split(self, data: Instances | None = None) -> tuple[Instances, Instances]:
        """Return fresh training and test rows."""
        data = self.data if data is None else data
        is_test = np.arange(len(data)) % 3 == 2
        return data[~is_test], data[is_test][:100]

    def train(self, model: Any, data: Instances) -> Any:
        """Train a scheme. Return a filter's first batch."""
        if self.is_classifier:
            return model.buildClassifier(data)
        model.setInputFormat(data)
        return model.process(data)

    def new_model(self) -> Any:
        """Return an untrained copy of the scheme."""
        return self.scheme.makeCopy()

    def trained(self, data: Instances) -> Any:
        """Return a trained copy of the scheme."""
        model = self.new_model()
        self.train(model, data)
        return model

    def batch(self, model: Any, data: Instances) -> Snapshot:
        """Predict or filter all rows at once."""
        return Snapshot.of(
            model.distributionsForInstances(data) if self.is_classifier else model.process(data)
        )

    def row_by_row(self, model: Any, data: Instances) -> Snapshot:
        """Predict or filter one row at a time."""
        use = (
            model.distributionForInstance
            if self.is_classifier
            else lambda row: model.process(row.as_instances())
        )
        return Snapshot.joined([Snapshot.of(use(row)) for row in data])

    def result(self, train: Instances, test: Instances) -> Snapshot:
        """Train a copy, and use it on a copy of the test rows."""
        return self.batch(self.trained(train.copy()), test.copy())


def described(error: BaseException) -> str:
    """Say what went wrong, and for an unexpected error, where."""
    return str(error) if isinstance(error, Failed | WekalikeError) else plugins.failure(error)


@contextmanager
def case(description: str) -> Iterator[None]:
    """Put the name of a case before any fault in it."""
    try:
        yield
    except Exception as error:
        raise Failed(f"with {description}: {described(error)}") from error
