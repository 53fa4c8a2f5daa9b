"""Filters that turn numbers into intervals."""

import itertools
import math

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption, selection
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header, claimed
from wekalike.data.instances import Instances
from wekalike.data.summary import extremes
from wekalike.data.tallies import map_tallies
from wekalike.filters.attribute.cut_points import equal_weight, equal_width, least_entropy
from wekalike.filters.recode import recode
from wekalike.java.numbers import each_trimmed, java_double
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError

MAX_BINS = 1_000_000
# The order in which Weka writes the options of both filters.
_FLAG_ORDER = ("-D", "-Y", "-F", "-E", "-K", "-V", "-B", "-M", "-R", "-precision", "-unset-class-temporarily")


class _Binning(Filter):
    """Labels each number with its interval. A value equal to a cut belongs to the lower one."""

    make_binary = Option(False, "-D", "Make one two-label attribute per cut.")
    use_bin_numbers = Option(False, "-Y", "Name the bins by number, as B1of10, instead of by range.")
    invert = Option(False, "-V", "Cut the attributes outside the range instead.")
    attributes = RangeOption("first-last", "-R", "The attributes to cut.")
    precision = Option(6, "-precision", "The most decimals in a label.", minimum=0, maximum=100)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        places = {flag: place for place, flag in enumerate(_FLAG_ORDER)}
        cls.declared = dict(sorted(cls.declared.items(), key=lambda item: places.get(str(item[1].flag), 99)))

    def candidates(self, header: Header) -> Ints:
        """Return the attributes that may be cut."""
        return header.inputs("numeric", "date")

    def find_cuts(self, data: Instances, columns: Ints) -> list[Floats]:
        """Return the rising cuts of each column."""
        raise NotImplementedError

    def learn(self, data: Instances) -> None:
        """Find the cuts, and name the intervals."""
        header = data.header
        chosen = self.candidates(header)
        chosen = chosen[selection(self.attributes, header, self.invert)[chosen]]
        self.cuts = dict(zip(chosen.tolist(), self.find_cuts(data, chosen), strict=True))
        attributes: list[Attribute] = []
        source: list[int] = []
        self.output_cuts: dict[int, Floats] = {}
        taken, by_number, places = set(header.names), self.use_bin_numbers, self.precision
        for column, old in enumerate(header.attributes):
            cuts = self.cuts.get(column)
            if cuts is not None and not all(map(math.isfinite, cuts.tolist())):
                raise CapabilityError(
                    f"{self.title()} cannot take {old.name()!r}: it has an infinite value. "
                    "Replace that value, or make it missing."
                )
            if cuts is None:
                attributes.append(old)
            else:
                for name, own in self._parts(old.name(), cuts, taken, column == header.class_index):
                    self.output_cuts[len(attributes)] = own
                    attributes.append(Attribute(name, _labels(own, by_number, places), weight=old.weight()))
            source += [column] * (len(attributes) - len(source))
        self.source = np.array(source, dtype=np.intp)
        self.output_header = Header(
            attributes, source.index(header.class_index) if header.class_index >= 0 else -1
        )

    def _parts(self, name: str, cuts: Floats, taken: set[str], is_class: bool) -> list[tuple[str, Floats]]:
        if not (self.make_binary and len(cuts)) or is_class:
            return [(name, cuts)]
        return [(claimed(f"{name}_{at + 1}", taken), cuts[at : at + 1]) for at in range(len(cuts))]

    def getCutPoints(self, column: int | str) -> Floats | None:
        """Return the cuts of an input attribute, or None if it is not cut."""
        cuts = self.cuts.get(self.trained_header().position(column))
        return cuts.copy() if cuts is not None and len(cuts) else None

    def apply(self, data: Instances) -> Instances:
        """Find each value's interval."""
        store = data.store if len(self.source) == len(data.header) else data.store.take_columns(self.source)
        columns = np.array(list(self.output_cuts), dtype=np.intp)
        binned = recode(store, columns, lambda column, cells: _bins(self.output_cuts[column], cells))
        return data.derive(self.output_header, binned)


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
    if len(cuts) < 40 and len(cells) > 2000:  # A search mispredicts its branches; comparisons have none.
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

    def candidates(self, header: Header) -> Ints:
        """Return the numeric inputs, and the class if asked."""
        return super().candidates(header.with_class(None) if self.ignore_class else header)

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
