"""A data set whose attribute values stay on the workers."""

from __future__ import annotations

import functools
import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.base.guards import data_checks
from wekalike.cluster import remote
from wekalike.cluster.connection import Client
from wekalike.cluster.training import ClusterTrainingRows
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.data.roles import blanked
from wekalike.data.storage import join_rows
from wekalike.data.table import FoldKeys
from wekalike.evaluation.predictions import Predictions, predict
from wekalike.runtime import progress, trust
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import DataError

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


class _Partition(NamedTuple):
    data: Instances
    concerns: list[trust.Concern]


def _made(make: Callable[..., Instances], *arguments: Any) -> remote.WorkerValue:
    with trust.collecting() as concerns:
        data = make(*arguments)
    texts = sum(len(item) for pool in data.pools.values() for item in pool)
    return remote.WorkerValue(_Partition(data, concerns), data.store.nbytes + data.weights.nbytes + texts)


def _positions(place: range | Ints) -> Ints:
    return np.arange(place.start, place.stop) if isinstance(place, range) else place


def _at_steps(part: _Partition, steps: Ints) -> Instances:
    return part.data.take(steps.cumsum(dtype=np.intp))


class PartitionedInstances:
    """Rows that lie in partitions on a Dask cluster. `wekalike.cluster.read` makes them.

    The logistic learners train on them, and `Evaluation` tests on them. This process holds only the
    header, and fetches a column such as the class when it is needed.

    ``client`` is the Dask client, and ``name`` the relation's name. For each of the ``partitions``,
    ``places`` gives the positions of its rows in the whole data set.
    """

    def __init__(
        self, client: Client, header: Header, name: str, partitions: list[Any], places: list[range | Ints]
    ):
        self.client, self.header, self._name = client, header, name
        self._partitions = partitions
        self._places = places  # For each partition, the positions of its rows in the whole data set.
        self.fold_keys: FoldKeys | None = None
        self._samples: dict[int, PartitionedInstances] = {}

    @classmethod
    def making(
        cls, client: Client, header: Header, make: Callable[..., Instances], *sources: Iterable[Any]
    ) -> PartitionedInstances:
        """Have the workers make a partition from each item of ``sources``, as `map` would, and keep it.

        The workers of ``client`` call ``make``, which must return rows that fit ``header``.
        """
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

    def each(self, work: Callable[[Instances], T]) -> Iterator[tuple[Ints, T]]:
        """Yield the positions of each partition's rows with what ``work`` gives for them, one at a time."""
        futures = deque(remote.submit(self.client, lambda part: work(part.data), self._partitions))
        for place in self._places:
            yield _positions(place), remote.gather([futures.popleft()])[0]

    def _per_row(self, work: Callable[[Instances], Any]) -> Floats:
        """Return the number that ``work`` gives for each row, in the order of the whole."""
        result = np.empty(len(self))
        for rows, values in self.each(work):
            result[rows] = values
        return result

    @functools.cached_property
    def weights(self) -> Floats:
        """One weight per row."""
        weights = self._per_row(lambda data: 1.0 if (data.weights == 1).all() else data.weights)
        return np.broadcast_to(1.0, len(self)) if (weights == 1).all() else weights

    def class_values(self) -> Floats:
        """Return the class cells."""
        return self._per_row(Instances.class_values)

    def sumOfWeights(self) -> float:
        """Return the total weight."""
        return float(sum(remote.run(self.client, lambda part: part.data.sumOfWeights(), self._partitions)))

    def predictions(self, classifier: Classifier) -> Iterator[Predictions]:
        """Yield the workers' predictions with a trained ``classifier``, a partition at a time."""
        matched = self.matched(classifier.trained_header())
        data_checks.check_scoring(matched, classifier.input_ranges)

        def predicted(data: Instances) -> Predictions:
            with data_checks.already_done():
                return predict(classifier, data, None)

        return (found._replace(rows=rows) for rows, found in matched.each(predicted))

    def predict(self, classifier: Classifier) -> Floats:
        """Return rows × labels probabilities, which the workers compute."""
        distributions = np.empty((len(self), classifier.trained_header().class_attribute.numValues() or 1))
        for found in self.predictions(classifier):
            distributions[found.rows] = found.distributions
        return distributions

    def matched(self, header: Header) -> PartitionedInstances:
        """Return these rows fitted to another header, by name and label."""
        return self if header == self.header else self.mapped(functools.partial(match, header=header))

    def mapped(self, change: Callable[[Instances], Instances]) -> PartitionedInstances:
        """Return the data with ``change`` made to each partition. It must keep the rows."""
        header = change(Instances.empty(self._name, self.header)).header
        changed = self.making(self.client, header, lambda part: change(part.data), self._partitions)
        changed._places, changed.fold_keys = self._places, self.fold_keys
        return changed

    def fetch(self, columns: Sequence[int]) -> pd.DataFrame:
        """Bring the ``columns`` at these positions, such as the ids, to this process, for all rows."""
        import pandas as pd

        frames = remote.run(self.client, lambda part: part.data.select(columns).to_pandas(), self._partitions)
        placed = [frame.set_axis(place) for frame, place in zip(frames, self._places, strict=True)]
        return pd.DataFrame(pd.concat(placed).sort_index())

    def on_sample(self, work: Callable[[Instances], T], rows: int) -> T:
        """Return what ``work`` gives for at most so many evenly spaced rows, and pass on its warnings.

        The rows are gathered on one worker. They come without their text and relational values.
        """
        if rows not in self._samples:  # It is kept, since taking it brings every partition back from disk.
            self._samples[rows] = self.take(
                np.linspace(0, len(self) - 1, min(rows, len(self))).astype(np.intp)
            )
        sample = self._samples[rows]
        order = sample._stored_positions(np.arange(len(sample)))

        def on_joined(*parts: _Partition) -> tuple[T, list[trust.Concern]]:
            store = join_rows([part.data.store for part in parts])
            weights = np.concatenate([part.data.weights for part in parts])
            data = parts[0].data.derive(store=store, weights=weights).take(order)
            with trust.collecting() as concerns:
                return work(blanked(data, list(data.pools))), concerns

        (answer,) = remote.run(self.client, on_joined, *([each] for each in sample._partitions))
        result: T = answer[0]
        remote.warn_once([answer[1]])
        return result

    def take(self, rows: Ints) -> PartitionedInstances:
        """Return the rows at these positions. Each is copied within its own partition."""
        stored = self._stored_positions(rows)
        # Rows that are taken in order need no table of their places, which saves this process much memory.
        order = None if (stored[1:] >= stored[:-1]).all() else stored.argsort()
        starts = np.cumsum([0, *map(len, self._places)])
        bounds = stored.searchsorted(starts, sorter=order).tolist()
        place_type = np.min_scalar_type(-len(rows))
        places: list[range | Ints] = []
        steps = []  # From each row that is taken to the next. These mostly fit a byte, unlike positions.
        for start, (first, end) in zip(starts[:-1], itertools.pairwise(bounds), strict=True):
            places.append(range(first, end) if order is None else order[first:end].astype(place_type))
            gaps = np.diff(stored[_positions(places[-1])], prepend=start)
            steps.append(gaps.astype(np.min_scalar_type(gaps.max(initial=0))))
        partitions = remote.submit(self.client, functools.partial(_made, _at_steps), self._partitions, steps)
        taken = PartitionedInstances(self.client, self.header, self._name, partitions, places)
        taken.fold_keys = self.fold_keys and self.fold_keys.take(rows)
        return taken

    def _stored_positions(self, rows: Ints) -> Ints:
        """Return where these rows lie among the rows of all the partitions, one partition after another."""
        rows = np.asarray(rows, np.intp)
        if len(rows) and not 0 <= rows.min() <= rows.max() < len(self):
            raise DataError(
                f"the data has {len(self):,} rows, so positions must be from 0 to {len(self) - 1:,}"
            )
        if all(isinstance(place, range) for place in self._places):
            return rows
        return np.concatenate(list(map(_positions, self._places))).argsort()[rows]

    def training_rows(self, learner: Classifier) -> ClusterTrainingRows:
        """Return the labelled rows, as a logistic learner reads them."""
        return ClusterTrainingRows(self, self.client, self._partitions, self._places, learner)
