"""Asking a classifier for predictions, and keeping them as plain arrays."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.base.guards import data_checks
from wekalike.data.attribute import Attribute
from wekalike.data.cells import codes_of
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.data.storage import Dense, Sparse, Store, make_csr
from wekalike.data.table import FoldKeys
from wekalike.runtime import progress
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import row_blocks

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")

# Rows are copied for prediction, to blank their class, this many cells at a time.
_COPIED_CELLS = 2_500_000


class Partitioned(Protocol):
    """All that evaluation asks of data that lies in partitions elsewhere."""

    @property
    def header(self) -> Header:
        """The attributes and the class position."""

    @property
    def weights(self) -> Floats:
        """One weight per row."""

    fold_keys: FoldKeys | None

    def __len__(self) -> int: ...

    def relationName(self) -> str:
        """Return the data set's name."""

    def class_values(self) -> Floats:
        """Return the class cells."""

    def sumOfWeights(self) -> float:
        """Return the total weight."""

    def mapped(self, change: Callable[[Instances], Instances]) -> Self:
        """Return the data with ``change`` made to each partition. It must keep the rows."""

    def fetch(self, columns: Sequence[int]) -> pd.DataFrame:
        """Bring these columns of all rows to this process."""

    def on_sample(self, work: Callable[[Instances], T], rows: int) -> T:
        """Return what ``work`` gives for at most so many evenly spaced rows, and pass on its warnings."""

    def take(self, rows: Ints) -> Self:
        """Return the rows at these positions."""

    def matched(self, header: Header) -> Self:
        """Return the rows fitted to another header, by name and label."""

    def each(self, work: Callable[[Instances], T]) -> Iterator[tuple[Ints, T]]:
        """Yield the positions of each partition's rows with what ``work`` gives for them, one at a time."""

    def predictions(self, classifier: Classifier) -> Iterator[Predictions]:
        """Yield what `predict` gives for each partition. ``rows`` are positions in the whole data."""

    def predict(self, classifier: Classifier) -> Floats:
        """Return the distributions of all rows."""


Data = Instances | Partitioned
# A function that takes one of these returns the kind that it was given.
AnyData = TypeVar("AnyData", bound=Data)


class Predictions(NamedTuple):
    """What one model said about some rows.

    ``actual`` and ``predicted`` are label positions or numbers; NaN is an unknown class, or no prediction.
    ``distributions`` is rows × labels. ``rows`` are positions in the file, from 0. ``prior`` is ZeroR's
    distribution on the model's training data, if that is known. ``fold`` and ``run`` count from 1, and
    are 0 outside cross-validation.
    """

    actual: Floats
    weights: Floats
    distributions: Floats
    predicted: Floats
    rows: Ints
    prior: Floats | None
    fold: int = 0
    run: int = 0

    def pieces(self) -> Iterator[Predictions]:
        """Yield these predictions. Those that lie on disk come in several pieces."""
        yield self

    def column(self, field: str) -> Any:
        """Return a copy of one of the arrays."""
        return getattr(self, field).copy()

    def loaded(self) -> Predictions:
        """Return these predictions, which are in memory already."""
        return self


def fitted_to(data: Data, header: Header) -> Data:
    """Return data matched to a header, wherever it lies."""
    return match(data, header) if isinstance(data, Instances) else data.matched(header)


def distributions_of(classifier: Classifier, data: Data) -> Floats:
    """Return a trained classifier's distributions. It never sees the class of a row."""
    if not isinstance(data, Instances):
        return data.predict(classifier)
    data = match(data, classifier.trained_header())
    data_checks.check_scoring(data, classifier.input_ranges)  # Once, and not for each block.
    distributions = np.empty((len(data), data.numClasses()))
    with progress.task("Predicting", len(data)) as advance, data_checks.already_done():
        for rows in row_blocks(len(data), data.store.cells_per_row, _COPIED_CELLS) if len(data) else ():
            store = _without_column(data.store.block(rows), data.classIndex())
            block = data.derive(store=store, weights=data.weights[rows].copy())
            distributions[rows] = classifier.distributionsForInstances(block)
            advance(len(block))
    return distributions


def predict(classifier: Classifier, data: Data, prior: Floats | None) -> Predictions:
    """Return the predictions for every row, once the data is matched to the columns that the model uses."""
    data = fitted_to(data, classifier.trained_header())
    distributions = distributions_of(classifier, data)
    predicted = classifier.decide(distributions)
    return Predictions(
        data.class_values(), data.weights.copy(), distributions, predicted, np.arange(len(data)), prior
    )


def _without_column(store: Store, column: int) -> Store:
    """Return a copy in which one column is missing throughout."""
    if isinstance(store, Dense):
        blanked = store.copy()
        blanked.matrix[:, column] = math.nan
        return blanked
    # Every row stores the NaN, since a row that stored nothing would give away that its cell is 0.
    stored = store.stored
    values, columns, starts = stored.data, stored.indices, stored.indptr
    at = starts[:-1] + np.diff(np.flatnonzero(columns < column).searchsorted(starts))
    absent = np.diff(np.flatnonzero(columns == column).searchsorted(starts)) == 0
    values, columns = np.insert(values, at[absent], 0), np.insert(columns, at[absent], column)
    added = np.concatenate([[0], absent.cumsum()])
    values[at + added[:-1]] = math.nan
    return Sparse(make_csr(values, columns, starts + added, store.shape[1]), store.background)


def as_frame(batches: Sequence[Predictions], target: Attribute) -> pd.DataFrame:
    """Return predictions as a table, in the order made. Rows count from 0, as in `Instances`."""
    import pandas as pd

    def joined(field: str) -> Floats:
        return np.concatenate([getattr(batch, field) for batch in batches])

    def values(cells: Floats) -> object:
        if not target.isNominal():
            return cells
        return pd.Categorical.from_codes(codes_of(cells), pd.Index(target.labels))

    sizes = [len(batch.rows) for batch in batches]
    columns = {
        "row": joined("rows"),
        "run": np.repeat([batch.run for batch in batches], sizes),
        "fold": np.repeat([batch.fold for batch in batches], sizes),
        "weight": joined("weights"),
        "actual": values(joined("actual")),
        "predicted": values(joined("predicted")),
    }
    if target.isNominal():
        names = [f"p({label})" for label in target.labels]
        columns |= dict(zip(names, joined("distributions").T, strict=True))
    return pd.DataFrame(columns)
