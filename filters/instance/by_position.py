"""Filters that reorder or choose the first batch's rows by their position. The rows keep their weights."""

import math
import re

import numpy as np

from wekalike.base.capabilities import ALL_KINDS, Capabilities
from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption
from wekalike.data.instances import Instances
from wekalike.data.sampling.stratification import fold_bounds, stratified_order
from wekalike.filters.instance.training_rows import TrainingRowsFilter, warn_if_emptied
from wekalike.java.random import Random
from wekalike.runtime.arrays import Ints
from wekalike.runtime.errors import OptionError

_ROW_SPAN = re.compile(r"(first|last|[0-9]{1,18})(?:\s*-\s*(first|last|[0-9]{1,18}))?")


class Randomize(TrainingRowsFilter):
    """Shuffles the first batch, into the same order as Weka does with that seed.

    >>> import wekalike
    >>> iris, shuffle = wekalike.read("datasets/iris.arff"), Randomize(seed=1)
    >>> shuffle.setInputFormat(iris)
    >>> len(set(shuffle.process(iris).class_values()[:10]))
    3
    """

    seed = Option(42, "-S", "The random seed.")

    def apply_first(self, data: Instances) -> Instances:
        """Shuffle the rows."""
        return data.take(Random(self.seed).permutation(len(data)))


class RemovePercentage(TrainingRowsFilter):
    """Drops a percentage of the first batch, from its top. It does not shuffle: put Randomize first.

    >>> import wekalike
    >>> iris, rest = wekalike.read("datasets/iris.arff"), RemovePercentage(percent=30)
    >>> rest.setInputFormat(iris)
    >>> len(rest.process(iris))
    105
    """

    percent = Option(50.0, "-P", "The percentage of the rows to drop.", minimum=0, maximum=100)
    invert = Option(False, "-V", "Keep those rows, and drop the rest.")

    def apply_first(self, data: Instances) -> Instances:
        """Cut the rows in two, rounding a half up."""
        cut = math.floor(len(data) * self.percent / 100 + 0.5)
        kept = data[:cut] if self.invert else data[cut:]
        warn_if_emptied(self, data, kept, "Check -P and -V.")
        return kept


class RemoveRange(TrainingRowsFilter):
    """Drops a range of the first batch's rows, which are numbered from 1.

    >>> import wekalike
    >>> iris, rest = wekalike.read("datasets/iris.arff"), RemoveRange(rows="1-10,141-last")
    >>> rest.setInputFormat(iris)
    >>> len(rest.process(iris))
    130
    """

    invert = Option(False, "-V", "Keep the range, and drop the rest.")
    rows = RangeOption("first-last", "-R", "The rows to drop, such as 1,3-5,last.")

    def apply_first(self, data: Instances) -> Instances:
        """Keep the other rows, in their order."""
        if not len(data):
            return data
        is_listed = np.zeros(len(data), dtype=bool)
        for item in self.rows.split(","):
            if item.strip():
                is_listed[self._span(item, len(data))] = True
        kept = data.take(is_listed if self.invert else ~is_listed)
        warn_if_emptied(self, data, kept, "Name the rows with -R.")
        return kept

    def _span(self, item: str, count: int) -> slice:
        found = _ROW_SPAN.fullmatch(item.strip().lower())
        words = {"first": 1, "last": count}
        ends = [words.get(end) or int(end) for end in found.groups() if end] if found else []
        if not ends or min(ends) < 1 or max(ends) > count:
            raise OptionError(
                f"RemoveRange: {item!r} in rows (-R) is no row or span of rows. "
                f"Give first, last or numbers from 1 to {count}, as in 1,3-5,last."
            )
        return slice(min(ends) - 1, max(ends))


class RemoveFolds(TrainingRowsFilter):
    """Cuts the first batch into folds, and keeps one of them: despite its name, the fold is the output.

    >>> import wekalike
    >>> iris, training = wekalike.read("datasets/iris.arff"), RemoveFolds(folds=5, fold=2, invert=True)
    >>> training.setInputFormat(iris)
    >>> len(training.process(iris))
    120
    """

    seed = Option(0, "-S", "The seed for shuffling first. With 0 or less there is no shuffle.")
    invert = Option(False, "-V", "Keep the other folds instead: the training rows.")
    folds = Option(10, "-N", "The number of folds.", minimum=2)
    fold = Option(1, "-F", "The fold to keep, counted from 1.", minimum=1)

    def apply_first(self, data: Instances) -> Instances:
        """Take the fold, or the other folds joined in order."""
        if self.fold > self.folds:
            raise OptionError(
                f"{self.title()}: fold (-F) must be at most the number of folds (-N), {self.folds}, "
                f"not {self.fold}"
            )
        bounds = fold_bounds(len(data), self.folds, self.fold - 1)
        order = self._row_order(data)
        return data.take(np.delete(order, bounds) if self.invert else order[bounds])

    def _row_order(self, data: Instances) -> Ints:
        return Random(self.seed).permutation(len(data)) if self.seed > 0 else np.arange(len(data))


class StratifiedRemoveFolds(RemoveFolds):
    """Keeps one fold of the first batch, with a like share of each class.

    With the same seed, it is the test fold of a cross-validation. A numeric class is not stratified.

    >>> import wekalike
    >>> iris, test = wekalike.read("datasets/iris.arff"), StratifiedRemoveFolds(folds=25, seed=1)
    >>> test.setInputFormat(iris)
    >>> sorted(test.process(iris).class_values().tolist())
    [0.0, 0.0, 1.0, 1.0, 2.0, 2.0]
    """

    capabilities = Capabilities(classes=ALL_KINDS, minimum_rows=0)

    def _row_order(self, data: Instances) -> Ints:
        order = super()._row_order(data)
        if not data.classAttribute().isNominal():
            return order
        return stratified_order(data.class_values(), self.folds, order)
