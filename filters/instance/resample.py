"""Filters that draw a random sample of the training rows. Later batches pass unchanged."""

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.options import Option
from wekalike.data.instances import Instances
from wekalike.filters.instance.training_rows import TrainingRowsFilter
from wekalike.java.random import Random
from wekalike.runtime import trust
from wekalike.runtime.arrays import Ints
from wekalike.runtime.errors import OptionError

MAX_SAMPLE_ROWS = 1_000_000_000


class Resample(TrainingRowsFilter):
    """Draws a random sample of the first batch: the same rows as Weka does with that seed.

    Later batches, such as test data, pass unchanged.
    """

    capabilities = Capabilities(classes=None, weights=False, minimum_rows=0)

    seed = Option(1, "-S", "The random seed.")
    percent = Option(100.0, "-Z", "The sample's size, as a percentage of the rows.", minimum=0)
    no_replacement = Option(False, "-no-replacement", "Draw each row at most once.")
    invert = Option(False, "-V", "With -no-replacement, keep the rows that were not drawn instead.")

    def apply_first(self, data: Instances) -> Instances:
        """Take the sample."""
        if self.invert and not self.no_replacement:
            raise OptionError(f"{self.title()}: invert (-V) needs no_replacement (-no-replacement)")
        if len(data) * self.percent / 100 > MAX_SAMPLE_ROWS:
            raise OptionError(f"{self.title()}: percent (-Z) asks for more than {MAX_SAMPLE_ROWS:,} rows")
        return data.take(self._sample(data, Random(self.seed)))

    def _sample(self, data: Instances, random: Random) -> Ints:
        if self.no_replacement and self.percent > 100:
            raise OptionError("Resample: with -no-replacement, percent (-Z) must be at most 100")
        return self._draw(len(data), int(len(data) * self.percent / 100), random)

    def _draw(self, rows: int, size: int, random: Random) -> Ints:
        if not self.no_replacement:
            return random.draws(np.full(size, rows))
        order = random.permutation(rows, size)
        if size == rows:  # Weka also draws the one row that is left, which moves the generator on.
            random.nextInt(1)
        return order[: rows - size] if self.invert else order[rows - size :]


class SupervisedResample(Resample):
    """Draws a random sample from each class of the first batch, optionally evening the classes out.

    The output is grouped by class. Later batches, such as test data, pass unchanged.
    """

    capabilities = Capabilities(missing_class=False, weights=False, minimum_rows=0)

    bias = Option(0.0, "-B", "0 keeps the class shares, and 1 makes them equal.", minimum=0, maximum=1)

    def getOptions(self) -> list[str]:
        """Put the bias first, as Weka does."""
        tokens = super().getOptions()
        at = tokens.index("-B")
        return tokens[at : at + 2] + tokens[:at] + tokens[at + 2 :]

    def _sample(self, data: Instances, random: Random) -> Ints:
        classes = data.class_values()
        labels, parts = np.unique(classes), [np.empty(0, dtype=np.intp)]
        for label in labels:
            rows = np.flatnonzero(classes == label)
            share = (1 - self.bias) * len(rows) + self.bias * len(data) / len(labels)
            size = int(self.percent / 100 * share)
            if self.no_replacement and size > len(rows):
                trust.warn(
                    "small-class",
                    f"{self.title()} wants {size:,} rows of class {data.classAttribute().value(label)!r}, "
                    f"which has {len(rows):,}, and takes them all. Lower -Z or -B, or allow replacement.",
                )
                size = len(rows)
            parts.append(rows[self._draw(len(rows), size, random)])
        return np.concatenate(parts)
