"""What Bagging and RandomForest share: the members' seeds, their bags, and the out-of-bag estimate.

A bag is a sample of the training rows, drawn with replacement. Each has a generator of its own, so members
can be trained in any order, on any number of threads.
"""

import math
from dataclasses import dataclass

import numpy as np

from wekalike.base.guards import data_checks
from wekalike.base.guards.distributions import normalized
from wekalike.base.records import record
from wekalike.data.instances import Instances
from wekalike.data.sampling.by_weight import AliasTable
from wekalike.evaluation.baseline import prior_of
from wekalike.evaluation.figures import text
from wekalike.evaluation.figures.statistics import Statistics
from wekalike.evaluation.predictions import Predictions
from wekalike.java.random import Random
from wekalike.java.random_kernels import new_state, next_double
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import OptionError
from wekalike.runtime.kernels import kernel


def member_seeds(seed: int, count: int) -> list[int]:
    """Return the seeds of the ``count`` members of an ensemble that has this ``seed``."""
    random = Random(seed)
    return [random.nextInt() for _ in range(count)]


class Bags:
    """Weka's bags, each with ``percent`` of the rows, which are drawn in proportion to their ``weights``.

    As in Weka, rows without a class are drawn too, and the member drops them. Threads may share one object.

    >>> bags = Bags(np.array([1, 2, 3, 4, 10, 0.5]), seed=1)
    >>> bags.rows(0).tolist(), bags.counts(0).tolist()
    ([4, 2, 1, 4, 4, 0], [1, 1, 1, 0, 3, 0])
    """

    def __init__(self, weights: Floats, seed: int, percent: int = 100):
        self._table, self._seed, self._row_count = AliasTable(weights), seed, len(weights)
        self._size = math.floor(len(weights) * (percent / 100))
        if not self._size:
            raise OptionError(f"a bag with {percent}% of {len(weights)} rows would be empty: raise -P")

    def rows(self, bag: int) -> Ints:
        """Return the rows of a bag, which is counted from 0, in the order of drawing."""
        return self._table.rows_at(_reals(self._seed + bag, self._size))

    def counts(self, bag: int) -> Ints:
        """Return how often each training row is in a bag. Those with 0 are out of the bag."""
        return np.bincount(self.rows(bag), minlength=self._row_count)


@kernel
def _reals(seed: int, count: int) -> Floats:
    state, reals = new_state(seed), np.empty(count)
    for at in range(count):
        reals[at] = next_double(state)
    return reals


def mean_predictions(totals: Floats, voters: Ints, is_nominal: bool) -> Floats:
    """Turn the sums of members' predictions, rows × classes or rows × 1, into the ensemble's.

    ``voters`` counts the members that predicted each row. A row with none gets zeros, or NaN for a number.
    """
    if is_nominal:
        return normalized(totals)
    counts = voters[:, None]
    return np.asarray(np.divide(totals, counts, out=np.full_like(totals, math.nan), where=counts > 0))


@record("out-of-bag", version=1)
@dataclass(frozen=True)
class OutOfBag:
    """How well each training row is predicted by the members whose bags lack it.

    ``error`` is the share of the weight that is classified wrongly or, for a numeric class, the mean
    absolute error. ``summary`` has Weka's figures, as they are printed.
    """

    error: float
    summary: str

    @classmethod
    def of(cls, data: Instances, totals: Floats, voters: Ints) -> "OutOfBag":
        """Score the training ``data``, from the arguments of `mean_predictions` for out-of-bag members."""
        if data.fold_keys is not None and not data_checks.is_training_fold():
            trust.warn(
                "out of bag",
                "The out-of-bag estimate takes no account of -group or -time, so it may be too good. "
                "Go by the test's figures.",
            )
        is_nominal = data.classAttribute().isNominal()
        rows = np.flatnonzero(totals.any(axis=1) if is_nominal else voters)
        means = mean_predictions(totals[rows], voters[rows], is_nominal)
        predicted = means.argmax(axis=1).astype(float) if is_nominal else means[:, 0]
        scores = Statistics(data.header, None)
        scores.record(
            Predictions(data.class_values()[rows], data.weights[rows], means, predicted, rows, prior_of(data))
        )
        error = scores.errorRate() if is_nominal else scores.meanAbsoluteError()
        return cls(error, text.summary(scores, "", False, text.HIDDEN))

    def __str__(self) -> str:
        return f"\n\n*** Out-of-bag estimates ***\n{self.summary}"
