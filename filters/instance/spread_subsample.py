"""Undersampling the large classes."""

import copy
import math

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.options import Option
from wekalike.data.instances import Instances
from wekalike.filters.instance.training_rows import TrainingRowsFilter, warn_if_emptied
from wekalike.java.random import Random
from wekalike.runtime.arrays import Ints


class SpreadSubsample(TrainingRowsFilter):
    """Draws from the first batch, without replacement, so that no class is much larger than the smallest.

    The rows are those that Weka draws with that seed, grouped by class. Sizes count rows, whatever their
    weights. Later batches, such as test data, pass unchanged.

    >>> import wekalike
    >>> diabetes, even = wekalike.read("datasets/diabetes.arff"), SpreadSubsample(max_spread=1)
    >>> even.setInputFormat(diabetes)
    >>> np.bincount(even.process(diabetes).class_values().astype(int)).tolist()
    [268, 268]
    """

    capabilities = Capabilities(missing_class=False, minimum_rows=0)

    max_spread = Option(
        0.0,
        "-M",
        "The largest ratio of a class to the smallest: 1 makes them equal, 0 is no limit.",
        minimum=0,
    )
    max_count = Option(0.0, "-X", "The most rows that a class keeps; 0 is no limit.", minimum=0)
    seed = Option(1, "-S", "The random seed.")
    adjust_weights = Option(False, "-W", "Reweight the kept rows, so that each class keeps its total weight.")

    def apply_first(self, data: Instances) -> Instances:
        """Draw from each class in turn, with one generator."""
        if not len(data):
            return data
        classes = data.class_values().astype(np.intp)
        sizes = np.bincount(classes)
        rows_of_class = np.split(np.argsort(classes, kind="stable"), sizes.cumsum()[:-1])
        random, drawn = Random(self.seed), []
        for rows, count in zip(rows_of_class, self._kept_sizes(sizes).tolist(), strict=True):
            drawn.append(rows[_distinct_draws(len(rows), count, random)])
        kept = np.concatenate(drawn)
        sample = data.take(kept)
        warn_if_emptied(self, data, sample, "Raise -M or -X.")
        if self.adjust_weights:
            before = np.bincount(classes, data.weights)
            after = np.bincount(classes[kept], sample.weights, len(sizes))
            sample.weights *= np.divide(before, after, out=np.ones(len(sizes)), where=after > 0)[
                classes[kept]
            ]
        return sample

    def _kept_sizes(self, sizes: Ints) -> Ints:
        smallest = int(np.where(sizes > 0, sizes, sizes.max() + 1).argmin())
        kept = sizes.copy()
        if self.max_spread:
            kept = np.minimum(kept, math.floor(min(self.max_spread * sizes.item(smallest), sizes.max())))
            kept[smallest] = sizes[smallest]  # This matters when the ratio is below 1.
        if self.max_count >= 1:
            kept = np.minimum(kept, math.floor(min(self.max_count, sizes.max())))
        return kept


def _distinct_draws(bound: int, count: int, random: Random) -> Ints:
    """Return ``count`` different numbers below ``bound``, as drawing again after each repeat would.

    A copy of the generator draws a round ahead. The generator then makes only the draws that were needed.
    """
    is_drawn, found = np.zeros(bound, dtype=bool), [np.empty(0, dtype=np.intp)]
    while count:
        draws = copy.copy(random).draws(np.full(max(bound, 1000), bound))
        turns = np.flatnonzero(~is_drawn[draws])
        first_turn = np.full(bound, len(draws))
        np.minimum.at(first_turn, draws[turns], turns)
        turns = turns[first_turn[draws[turns]] == turns][:count]
        found.append(draws[turns])
        is_drawn[found[-1]] = True
        count -= len(turns)
        random.draws(np.full(len(draws) if count else turns[-1] + 1, bound))
    return np.concatenate(found)
