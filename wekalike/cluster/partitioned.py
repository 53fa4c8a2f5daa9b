"""A data set whose attribute values stay on the workers."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.cluster import remote
from wekalike.cluster.connection import Client
from wekalike.cluster.training import ClusterTrainingRows
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.evaluation.predictions import distributions_of
from wekalike.runtime import progress, trust
from wekalike.runtime.arrays import Floats, Ints


class _Partition(NamedTuple):
    data: Instances
    concerns: list[trust.Concern]


def _made(make: Callable[..., Instances], *arguments: Any) -> remote.WorkerValue:
    with trust.collecting() as concerns:
        data = make(*arguments)
    texts = sum(len(item) for pool in data.pools.values() for item in pool)
    return remote.WorkerValue(_Partition(data, concerns), data.store.nbytes + data.weights.nbytes + texts)


def _index(place: range | Ints) -> slice | Ints:
    return slice(place.start, place.stop) if isinstance(place, range) else place


class PartitionedInstances:
    """Rows that lie in partitions on a Dask cluster. `wekalike.cluster.read` makes them.

    The logistic learners train on them, and `Evaluation` tests on them. This process holds only the
    header and, once evaluation asks for them, each row's class and weight.
    """

    def __init__(
        self, client: Client, header: Header, name: str, partitions: list[Any], places: list[range | Ints]
    ):
        self.client, self.header, self._name = client, header, name
        self._partitions = partitions
        self._places = places  # of each partition's rows in the whole

    @classmethod
    def making(
        cls, client: Client, header: Header, make: Callable[..., Instances], *sources: Iterable[Any]
    ) -> PartitionedInstances:
        """Have the workers make a partition from each item of ``sources``, as `map` would, and keep it."""
        partitions = remote.submit(client, functools.partial(_made, make), *sources)
        described = remote.submit(
            client, lambda part: (len(part.data), part.data.relationName(), part.concerns), partitions
        )
        with progress.task("Reading on the workers"):
            sizes, names, concerns = zip(*remote.gather(described), strict=True)
        remote.warn_once(concerns)
        ends = np.cumsum(sizes).tolist()
        return cls(
            client,
            header,
            names[0],
            partitions,
            [range(end - size, end) for end, size in zip(ends, sizes, strict=True)],
        )

    def __len__(self) -> int:
        return sum(map(len, self._places))

    def __repr__(self) -> str:
        shape = f"{len(self):,} rows × {len(self.header):,} attributes"
        return f"<PartitionedInstances {self._name!r}: {shape} in {len(self._partitions)} partitions>"

    def relationName(self) -> str:
        """Return the data set's name."""
        return self._name

    def numInstances(self) -> int:
        """Return the number of rows."""
        return len(self)

    def classAttribute(self) -> Attribute:
        """Return the class attribute."""
        return self.header.class_attribute

    def _per_row(self, work: Callable[[Instances], Any], *shape: int) -> Floats:
        """Return what ``work`` gives for the rows of each partition, in the order of the whole."""
        result = np.empty((len(self), *shape))
        futures = remote.submit(self.client, lambda part: work(part.data), self._partitions)
        for place, future in zip(self._places, futures, strict=True):
            (result[_index(place)],) = remote.gather([future])
        return result

    @functools.cached_property
    def weights(self) -> Floats:
        """One weight per row."""
        weights = self._per_row(lambda data: 1.0 if (data.weights == 1).all() else data.weights)
        return np.broadcast_to(1.0, len(self)) if (weights == 1).all() else weights

    def class_values(self) -> Floats:
        """Return the class cells."""
        return self._per_row(Instances.class_values)

    def predict(self, classifier: Classifier) -> Floats:
        """Return rows × labels probabilities, which the workers compute."""
        header = classifier.trained_header()
        width = header.class_attribute.numValues() or 1
        return self.matched(header)._per_row(functools.partial(distributions_of, classifier), width)

    def matched(self, header: Header) -> PartitionedInstances:
        """Return these rows fitted to another header, by name and label."""
        if header == self.header:
            return self
        fitted = self.making(self.client, header, lambda part: match(part.data, header), self._partitions)
        fitted._places = self._places
        return fitted

    def take(self, rows: Ints) -> PartitionedInstances:
        """Return the rows at these positions. Each is copied within its own partition."""
        homes, offsets = np.empty(len(self), dtype=np.int32), np.empty(len(self), dtype=np.int32)
        for home, place in enumerate(self._places):
            at = _index(place)
            homes[at], offsets[at] = home, np.arange(len(place))
        homes, offsets = homes[rows], offsets[rows]
        ends = np.bincount(homes, minlength=len(self._places)).cumsum()
        places = np.split(np.argsort(homes, kind="stable"), ends[:-1])
        work = functools.partial(_made, lambda part, chosen: part.data.take(chosen))
        partitions = remote.submit(self.client, work, self._partitions, [offsets[place] for place in places])
        return PartitionedInstances(self.client, self.header, self._name, partitions, list(places))

    def training_rows(self, learner: Classifier) -> ClusterTrainingRows:
        """Return the labelled rows, as a logistic learner reads them."""
        return ClusterTrainingRows(self.client, self._partitions, self._places, learner)
