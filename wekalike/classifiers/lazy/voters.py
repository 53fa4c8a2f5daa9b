"""IBk's model: the training rows, and how the nearest of them vote."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from wekalike.base.records import record, require
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.neighbours import Distance, Neighbours, NeighbourSearch
from wekalike.data.storage import Store, join_rows
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats

Weighting: TypeAlias = Literal["equal", "inverse-distance", "similarity"]
Error: TypeAlias = Literal["absolute", "squared"]


@record("ibk", version=1)
@dataclass(frozen=True)
class StoredInstances:
    """The kept ``rows``, which all have a class, and the options that they were given under."""

    rows: Instances
    window: int  # the most rows to keep, or 0 for all
    squared: bool  # Euclidean, and not Manhattan
    normalize: bool
    skip_identical: bool
    weighting: Weighting
    most_k: int
    error: Error  # for choosing k with a numeric class
    chooses_k: bool
    chosen_k: int | None  # None until leave-one-out has run on these rows

    def check(self, header: Header) -> None:
        """Require rows that have the attributes of ``header`` and a class, and counts that make sense."""
        require(self.rows.header == header, "the rows have other attributes than the model")
        require(not np.isnan(self.rows.class_values()).any(), "a row lacks its class")
        require(self.window >= 0, "the window is negative")
        least = 1 if self.chosen_k is None else self.chosen_k
        require(1 <= least <= self.most_k, "the number of neighbours is out of range")

    def with_rows(self, new: Instances) -> "StoredInstances":
        """Return the model with more rows, less the oldest that fall out of the window."""
        Distance.of(new)  # This refuses infinite values before anything has changed.
        rows = self.rows
        if len(new) == 1 and not new.is_sparse:
            rows.add(
                new[0]
            )  # It keeps spare room, so a stream of rows takes time in proportion to its length.
        else:
            rows = rows.derive(
                store=join_rows([rows.store, new.store]), weights=np.concatenate([rows.weights, new.weights])
            )
        return replace(self, rows=rows[-self.window :] if self.window else rows, chosen_k=None)

    @cached_property
    def search(self) -> NeighbourSearch:
        """The search among the rows, by their own ranges."""
        distance = Distance.of(self.rows, squared=self.squared, normalize=self.normalize)
        return NeighbourSearch(distance, self.rows.store, skip_identical=self.skip_identical)

    @cached_property
    def _classes(self) -> Floats:
        return self.rows.class_values()

    @cached_property
    def k(self) -> int:
        """The number of neighbours: as given, or the smallest with the least leave-one-out error."""
        if not self.chooses_k:
            return self.most_k
        if self.chosen_k is not None or len(self.rows) < 2:
            return self.chosen_k or 1
        own = np.arange(len(self.rows))
        with trust.collecting():  # Doubts about votes are raised when real rows are predicted.
            errors = self.search.map_blocks(self._errors_by_k, self.rows.store, self.most_k, exclude=own)
        return int(np.sum(errors, axis=0).argmin()) + 1

    def predict(self, queries: Store) -> Floats:
        """Return rows × classes distributions, or rows × 1 predictions of a numeric class."""
        return np.concatenate(self.search.map_blocks(lambda _, found: self._vote(found), queries, self.k))

    def _errors_by_k(self, block: slice, found: Neighbours) -> list[float]:
        """Return the summed error on a block of left-out rows, for each k from 1."""
        actual, errors = self._classes[block], []
        for k in range(1, min(self.most_k, len(self.rows) - 1) + 1):
            predictions = self._vote(_nearest(found, k))
            if self.rows.classAttribute().isNominal():
                errors.append(float(np.count_nonzero(predictions.argmax(axis=1) != actual)))
            else:
                errors.append(
                    float((abs(predictions[:, 0] - actual) ** (1 + (self.error == "squared"))).sum())
                )
        return errors

    def _vote(self, found: Neighbours) -> Floats:
        count, queries, classes = len(found.starts) - 1, found.queries(), self._classes[found.rows]
        votes = self.rows.weights[found.rows] * self._closeness(found)
        if self.rows.classAttribute().isNominal():
            labels = self.rows.numClasses()
            totals = np.bincount(queries * labels + classes.astype(np.intp), votes, count * labels)
            smoothed = totals.reshape(count, labels) + 1 / max(len(self.rows), 1)
            return smoothed / smoothed.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]
        # Where no neighbour has a vote, they count equally. Where there are none, there is no prediction.
        votes = np.where(np.bincount(queries, votes, count)[queries] > 0, votes, 1)
        with np.errstate(invalid="ignore"):
            return (np.bincount(queries, votes * classes, count) / np.bincount(queries, votes, count))[
                :, None
            ]

    def _closeness(self, found: Neighbours) -> Floats | float:
        """Return the factor on each neighbour's weight."""
        if self.weighting == "equal":
            return 1.0
        inputs = max(self.rows.numAttributes() - 1, 1)
        distances = self.search.distance.lengths(found.sums) / math.sqrt(inputs)
        if self.weighting == "inverse-distance":
            return 1 / (distances + 0.001)
        if (distances > 1).any():
            trust.warn(
                "negative-votes",
                "IBk -F weights a neighbour by 1 minus its distance, and some distances are above 1. Such "
                "neighbours get no vote or, if all are so far, equal votes. -I suits any distance.",
            )
        are_all_far = distances[found.starts[found.queries()]] > 1
        return np.where(are_all_far, 1, np.maximum(1 - distances, 0))


def _nearest(found: Neighbours, k: int) -> Neighbours:
    """Return only the ``k`` nearest of each query, and those that tie with the k-th."""
    kth = np.minimum(found.starts[:-1] + k, found.starts[1:]) - 1
    kept = np.flatnonzero(found.sums <= found.sums[kth[found.queries()]])
    return Neighbours(kept.searchsorted(found.starts), found.rows[kept], found.sums[kept])
