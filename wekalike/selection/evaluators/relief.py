"""ReliefF (Kononenko, 1994) and its form for a numeric class, RReliefF (Robnik-Šikonja and Kononenko)."""

from collections.abc import Callable

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.options import Option
from wekalike.data.instances import Instances
from wekalike.data.neighbours import Distance, Neighbours, NeighbourSearch
from wekalike.data.neighbours.distance import DistanceParameters, term
from wekalike.data.statistics.moments import per_weight
from wekalike.data.storage import Sparse, Store
from wekalike.java.random import Random
from wekalike.java.sorting import unstable_order
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.kernels import kernel
from wekalike.selection.evaluator import AttributeEvaluator


class ReliefFAttributeEval(AttributeEvaluator):
    """Scores an attribute by how well it tells neighbouring rows of different classes apart.

    Each probed row is compared with its -K nearest neighbours in every class, by the sum of the scaled
    differences. An attribute gains its mean difference to those of other classes, and loses that to those
    of the row's own. So it can find attributes that matter only together. With a numeric class, it gains
    by differing where the class differs. The time grows with rows × probes, so use -M on large data.
    Dates count as numbers, whereas Weka ignores them, and sparse rows score as dense ones do.

    >>> import wekalike
    >>> evaluator = ReliefFAttributeEval()
    >>> evaluator.buildEvaluator(wekalike.read("datasets/iris.arff"))
    >>> round(evaluator.evaluateAttribute("petalwidth"), 3)
    0.376
    """

    capabilities = Capabilities(
        attributes=("numeric", "nominal", "date"), classes=("nominal", "numeric", "date"), weights=False
    )

    weight_by_distance = Option(False, "-W", "Let nearer neighbours count for more.")
    sample_size = Option(-1, "-M", "The number of rows to probe, drawn at random; -1 probes each row once.")
    seed = Option(1, "-D", "The seed for drawing the rows.")
    neighbours = Option(10, "-K", "The number of neighbours in each class.", minimum=1)
    sigma = Option(2, "-A", "With -W, the neighbour of rank i counts exp(−(i/this)²).", minimum=1, quiet=True)

    def buildEvaluator(self, data: Instances) -> None:
        """Compare the probed rows with their neighbours."""
        probes = np.arange(len(data))
        if 0 <= self.sample_size < len(data):
            random = Random(self.seed)
            probes = np.array([abs(random.nextInt()) % len(data) for _ in range(self.sample_size)], np.intp)
        self.merits = np.zeros(len(data.header))
        inputs, known = data.header.inputs(), probes[~np.isnan(data.class_values()[probes])]
        if len(inputs) and len(known):
            score = self._for_labels if data.classAttribute().isNominal() else self._for_numbers
            self.merits[inputs] = score(data, known, len(probes))

    def _for_labels(self, data: Instances, probes: Ints, probe_count: int) -> Floats:
        """Average Σ P(c)/(1 − P(own)) · difference to class c, less the difference to the own class."""
        inputs, classes = _Differences(data, data.header.inputs()), data.class_values()
        own = classes[probes].astype(np.intp)
        priors = np.bincount(classes[~np.isnan(classes)].astype(np.intp)) / len(data)
        totals = np.zeros(len(data.header.inputs()))
        for label in np.flatnonzero(priors).tolist():
            others = (
                1.0
                if data.numClasses() == 2
                else per_weight(np.full(len(own), priors[label]), 1 - priors[own])
            )
            factors = np.where(own == label, -1.0, others)
            totals += self._sum(
                data, inputs, probes, np.flatnonzero(classes == label), factors, inputs.summed
            )
        return totals / probe_count

    def _for_numbers(self, data: Instances, probes: Ints, probe_count: int) -> Floats:
        """Return P(input differs | class differs) − P(input differs | class is alike)."""
        inputs = _Differences(data, data.header.inputs())
        target = _distance(data, np.array([data.classIndex()]))
        classes = target.scaled(data.store)

        def sums(first: Ints, second: Ints, weights: Floats) -> Floats:
            by_class = weights * target.differences(classes[first], classes[second])[:, 0]
            both = inputs.summed(first, second, by_class)
            return np.stack([np.full(len(both), by_class.sum()), inputs.summed(first, second, weights), both])

        of_class, of_input, of_both = self._sum(
            data, inputs, probes, np.arange(len(data)), np.ones(len(probes)), sums
        )
        return per_weight(of_both, of_class) - per_weight(of_input - of_both, probe_count - of_class)

    def _sum(
        self,
        data: Instances,
        inputs: "_Differences",
        probes: Ints,
        candidates: Ints,
        factors: Floats,
        of_pairs: Callable[[Ints, Ints, Floats], Floats],
    ) -> Floats:
        """Add up ``of_pairs(probes, neighbours, weights)`` over each probe's nearest ``candidates``.

        The weights of one probe's neighbours add up to its entry in ``factors``.
        """
        k = min(self.neighbours, len(candidates))
        places = np.full(len(data), -1)
        places[candidates] = np.arange(len(candidates))

        def of_block(block: slice, contenders: Neighbours) -> Floats:
            nearest, distances = _keep_nearest(contenders.starts, contenders.rows, contenders.sums, k)
            influence = self._influence(nearest, distances)
            weights = per_weight(influence, influence.sum(axis=1, keepdims=True)) * factors[block, None]
            at, slots = np.nonzero(nearest >= 0)
            return of_pairs(probes[block][at], candidates[nearest[at, slots]], weights[at, slots])

        search = NeighbourSearch(inputs.distance, data.store.take_rows(candidates))
        parts = search.map_contenders(of_block, data.store.take_rows(probes), k, places[probes])
        return np.asarray(sum(parts))

    def _influence(self, nearest: Ints, distances: Floats) -> Floats:
        """Return how much each neighbour counts, as probes × k. An empty slot counts 0."""
        influence = (nearest >= 0).astype(float)
        if self.weight_by_distance:
            by_rank = np.exp(-((np.arange(nearest.shape[1]) / self.sigma) ** 2))
            for probe, taken in enumerate((nearest >= 0).sum(axis=1).tolist()):
                influence[probe, unstable_order(distances[probe, :taken])] = by_rank[:taken]
        return influence

    def toString(self) -> str:
        """Name the method and its settings."""
        influence = "Equal influence nearest neighbours"
        if self.weight_by_distance:
            influence = (
                "Exponentially decreasing (with distance) influence for\n"
                f"\tnearest neighbours. Sigma: {self.sigma}"
            )
        sampled = "all" if self.sample_size < 0 else self.sample_size
        return (
            f"\tReliefF Ranking Filter\n\tInstances sampled: {sampled}\n"
            f"\tNumber of nearest neighbours (k): {self.neighbours}\n\t{influence}\n"
        )


def _distance(data: Instances, columns: Ints) -> Distance:
    """Return the sum of differences, in which a missing label differs as a random one would."""
    label_gaps = 1 - 1 / np.maximum(data.header.label_counts[columns], 1)
    return Distance.of(data, columns, squared=False, label_gaps=label_gaps)


class _Differences:
    """The scaled cells of some columns, for comparing pairs of rows."""

    def __init__(self, data: Instances, columns: Ints):
        self.distance = _distance(data, columns)
        store: Store = data.store
        self._cells = (
            self.distance.scaled_sparse(store) if isinstance(store, Sparse) else self.distance.scaled(store)
        )

    def summed(self, first: Ints, second: Ints, weights: Floats) -> Floats:
        """Return each column's weighted sum of the differences between the rows ``first`` and ``second``."""
        cells = self._cells
        if not isinstance(cells, Sparse):
            return weights @ self.distance.differences(cells[first], cells[second])
        starts, columns = cells.stored.indptr.astype(np.intp), cells.stored.indices
        metric, values = self.distance.metric, cells.stored.data
        return _sum_sparse(metric, starts, columns, values, cells.background, first, second, weights)


@kernel
def _keep_nearest(starts: Ints, rows: Ints, sums: Floats, k: int) -> tuple[Ints, Floats]:
    """Return the rows and distances of each probe's k nearest contenders, as probes × k; -1 is no row.

    The first k contenders fill the slots. A later one must be strictly nearer than the farthest one kept,
    and of equally far ones it replaces that in the lowest slot. That is how Weka settles ties.
    """
    nearest, distances = np.full((len(starts) - 1, k), -1), np.full((len(starts) - 1, k), np.inf)
    for probe in range(len(nearest)):
        farthest = 0
        for at in range(starts[probe], starts[probe + 1]):
            if sums[at] < distances[probe, farthest]:
                nearest[probe, farthest], distances[probe, farthest] = rows[at], sums[at]
                farthest = 0
                for slot in range(k):
                    if distances[probe, slot] > distances[probe, farthest]:
                        farthest = slot
    return nearest, distances


@kernel
def _sum_sparse(
    metric: DistanceParameters,
    starts: Ints,
    columns: Ints,
    values: Floats,
    background: Floats,
    first: Ints,
    second: Ints,
    weights: Floats,
) -> Floats:
    """As `_Differences.summed`, on a CSR matrix. Only the columns that either row stores can differ."""
    width = len(background)
    totals = np.zeros(width)
    for pair in range(len(weights)):
        here, there = starts[first[pair]], starts[second[pair]]
        while here < starts[first[pair] + 1] or there < starts[second[pair] + 1]:
            in_first = np.intp(columns[here]) if here < starts[first[pair] + 1] else width
            in_second = np.intp(columns[there]) if there < starts[second[pair] + 1] else width
            column = int(min(in_first, in_second))
            one = other = background[column]
            if in_first == column:
                one, here = values[here], here + 1
            if in_second == column:
                other, there = values[there], there + 1
            totals[column] += weights[pair] * term(metric, column, one, other)
    return totals
