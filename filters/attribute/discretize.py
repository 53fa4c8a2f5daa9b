"""Filters that turn numbers into intervals."""

import itertools
from dataclasses import dataclass

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption, inputs_in, left_out_but_named
from wekalike.base.records import record, require, require_indices, require_shape
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header, claimed
from wekalike.data.instances import Instances
from wekalike.data.statistics.summary import extremes
from wekalike.data.statistics.tallies import map_tallies
from wekalike.filters.attribute.cut_points import equal_weight, equal_width
from wekalike.filters.output_columns import OutputColumns
from wekalike.filters.recode import recode
from wekalike.java.numbers import each_trimmed, java_double
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError
from wekalike.selection.mdl import least_entropy

MAX_BINS = 1_000_000
# The order in which Weka writes the options of both filters.
_FLAG_ORDER = ("-D", "-Y", "-F", "-E", "-K", "-V", "-B", "-M", "-R", "-precision", "-unset-class-temporarily")


@record("intervals", version=1)
@dataclass(frozen=True)
class Intervals:
    """The rising cuts of each output column that is binned. With -D, each such column has one cut."""

    output: OutputColumns
    cuts: dict[int, Floats]

    def check(self, header: Header) -> None:
        """Require a label for each interval."""
        self.output.check(header)
        require_indices(list(self.cuts), len(self.output.header), "cuts")
        for column, cuts in self.cuts.items():
            require_shape(cuts, [self.output.header.label_counts.item(column) - 1], "cuts")
            require((cuts[1:] >= cuts[:-1]).all(), "the cuts do not rise")


class _Binning(Filter):
    """Labels each number with its interval. A value equal to a cut belongs to the lower one."""

    make_binary = Option(False, "-D", "Make one two-label attribute per cut.")
    use_bin_numbers = Option(False, "-Y", "Name the bins by number, as B1of10, instead of by range.")
    invert = Option(False, "-V", "Cut the attributes outside the range instead.")
    attributes = RangeOption("first-last", "-R", "The attributes to cut.")
    precision = Option(6, "-precision", "The most decimals in a label.", minimum=0, maximum=100)

    learned: Intervals

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        places = {flag: place for place, flag in enumerate(_FLAG_ORDER)}
        cls.declared = dict(sorted(cls.declared.items(), key=lambda item: places.get(str(item[1].flag), 99)))

    def taken_up(self, header: Header) -> list[int]:
        """Take up the numeric columns that the range names."""
        return left_out_but_named(self.attributes, header, self.invert, "numeric", "date")

    def kept_columns(self, header: Header) -> Ints | None:
        """Keep every column in its place, unless there is to be a column per cut."""
        return None if self.make_binary else np.arange(len(header))

    def chosen_columns(self, header: Header) -> Ints:
        """Return the positions of the attributes to cut."""
        return inputs_in(self.attributes, header, self.invert, "numeric", "date")

    def find_cuts(self, data: Instances, columns: Ints) -> list[Floats]:
        """Return the cut points, in rising order, for each of these ``columns`` of ``data``."""
        raise NotImplementedError

    def learn(self, data: Instances) -> None:
        """Find the cuts, and name the intervals."""
        header, taken = data.header, set(data.header.names)
        chosen = self.chosen_columns(header)
        new_attributes: dict[int, list[Attribute]] = {}
        new_cuts: dict[int, list[Floats]] = {}
        for column, cuts in zip(chosen.tolist(), self.find_cuts(data, chosen), strict=True):
            old = header.attributes[column]
            if not np.isfinite(cuts).all():
                raise CapabilityError(
                    f"{self.title()} cannot take {old.name()!r}: it has an infinite value. "
                    "Replace that value, or make it missing."
                )
            parts = {old.name(): cuts}
            if self.make_binary and len(cuts) and column != header.class_index:
                parts = {
                    claimed(f"{old.name()}_{at + 1}", taken): cuts[at : at + 1] for at in range(len(cuts))
                }
            new_cuts[column] = list(parts.values())
            new_attributes[column] = [
                Attribute(name, _labels(part, self.use_bin_numbers, self.precision), weight=old.weight())
                for name, part in parts.items()
            ]
        output = OutputColumns.replacing(header, new_attributes)
        by_output: dict[int, Floats] = {}
        for column, own in new_cuts.items():
            by_output.update(enumerate(own, output.first_of(column)))
        self.learned = Intervals(output, by_output)

    def getCutPoints(self, column: int | str) -> Floats | None:
        """Return the cuts of the input attribute with this name or position, or None if it is not cut."""
        outputs = np.flatnonzero(self.learned.output.source == self.trained_header().position(column))
        cuts = np.concatenate([self.learned.cuts.get(at, np.empty(0)) for at in outputs.tolist()])
        return cuts if len(cuts) else None

    def apply(self, data: Instances) -> Instances:
        """Find each value's interval."""
        output, cuts = self.learned.output, self.learned.cuts
        binned = np.array(list(cuts), dtype=np.intp)
        store = recode(output.gather(data.store), binned, lambda column, cells: _bins(cuts[column], cells))
        return data.derive(output.header, store)


def _labels(cuts: Floats, by_number: bool, places: int) -> list[str]:
    if not len(cuts):
        return ["'All'"]
    if by_number:
        return [f"'B{number + 1}of{len(cuts) + 1}'" for number in range(len(cuts) + 1)]
    labels = _intervals(each_trimmed(cuts.tolist(), places))
    return labels if len(set(labels)) == len(labels) else _intervals([*map(java_double, cuts.tolist())])


def _intervals(cuts: list[str]) -> list[str]:
    closed = [f"'({low}-{high}]'" for low, high in itertools.pairwise(["-inf", *cuts])]
    return [*closed, f"'({cuts[-1]}-inf)'"]


def _bins(cuts: Floats, cells: Floats) -> Floats:
    """Return the number of cuts below each cell."""
    # With few cuts, comparing with each is several times quicker than a binary search.
    if len(cuts) < 40 and len(cells) > 2000:
        counts: Ints = np.zeros(len(cells), dtype=np.uint8)
        for cut in cuts:
            counts += (cells > cut).view(np.uint8)
    else:
        counts = cuts.searchsorted(cells)
    bins = counts.astype(float)
    bins[np.isnan(cells)] = np.nan
    return bins


class Discretize(_Binning):
    """Cuts numeric attributes into bins of equal width or equal weight.

    A value equal to a cut goes to the lower bin, and the end bins are open. The class is left alone.
    """

    bins = Option(10, "-B", "The number of bins.", minimum=1, maximum=MAX_BINS)
    bin_weight = Option(-1.0, "-M", "With -F and if positive, the weight per bin, in place of -B.")
    equal_frequency = Option(False, "-F", "Give the bins equal weight instead of equal width.")
    ignore_class = Option(False, "-unset-class-temporarily", "Cut a numeric class too.")

    def chosen_columns(self, header: Header) -> Ints:
        """Return the numeric inputs in the range, and the class if asked."""
        return super().chosen_columns(header.with_class(None) if self.ignore_class else header)

    def find_cuts(self, data: Instances, columns: Ints) -> list[Floats]:
        """Divide each range, or each attribute's weight."""
        if self.equal_frequency:
            return map_tallies(
                lambda tally: equal_weight(tally, self.bins, self.bin_weight), data, columns, by_class=False
            )
        low, high = extremes(data.store)
        return equal_width(low[columns], high[columns], self.bins)


class SupervisedDiscretize(_Binning):
    """Cuts numeric attributes where that best separates the classes (Fayyad and Irani).

    Each interval is split at the point of least class entropy, for as long as the split shortens the
    description of the classes. An attribute with no such split gets the one label 'All'.
    """

    capabilities = Capabilities(missing_class=False, minimum_rows=0)

    skipped_checks = (("weights", "as in Weka, a split is charged for by the number of rows"),)

    better_encoding = Option(False, "-E", "Charge for a split by the distinct values, not the rows.")
    kononenko = Option(False, "-K", "Measure the description's length as Kononenko does.")

    def find_cuts(self, data: Instances, columns: Ints) -> list[Floats]:
        """Split by class entropy."""
        return map_tallies(
            lambda tally: least_entropy(tally, self.better_encoding, self.kononenko), data, columns
        )
