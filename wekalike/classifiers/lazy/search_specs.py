"""IBk's ``-A``, as Weka writes it: a search, and inside it a distance.

Weka's searches differ only in speed. Here the data decides how to search, so they all mean the same, and
the flags that tune their trees have no effect.
"""

from typing import ClassVar

from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption
from wekalike.base.specs import Spec, SpecOption


class DistanceSpec(Spec):
    """The options that the distances share."""

    package = "weka.core"
    squared: ClassVar[bool]

    normalize = Option(True, "-D", "Leave numbers in their own units.")
    attributes = RangeOption("first-last", "-R", "The attributes to compare.")
    invert = Option(False, "-V", "Compare the attributes outside the range instead.")


class EuclideanDistance(DistanceSpec):
    """The root of the sum of squared differences."""

    squared = True


class ManhattanDistance(DistanceSpec):
    """The sum of differences."""

    squared = False


class SearchSpec(Spec):
    """The options that the searches share."""

    package = "weka.core.neighboursearch"

    distance = SpecOption[DistanceSpec]([EuclideanDistance, ManhattanDistance], "-A", "The distance.")

    def distance_spec(self) -> DistanceSpec:
        """Return the options of the distance."""
        return SearchSpec.distance.parsed(self.distance)

    def skips_identical(self) -> bool:
        """Tell whether rows at distance 0 are passed over."""
        return False


class LinearNNSearch(SearchSpec):
    """Weka's default search."""

    idle_flags: ClassVar[dict[str, int]] = {"-P": 0}

    skip_identical = Option(False, "-S", "Pass over rows at distance 0.")

    def skips_identical(self) -> bool:
        """Follow ``-S``."""
        return self.skip_identical


class KDTree(SearchSpec):
    """Weka's k-d tree."""

    idle_flags: ClassVar[dict[str, int]] = {"-P": 0, "-S": 1, "-W": 1, "-L": 1, "-N": 0}


class BallTree(SearchSpec):
    """Weka's ball tree."""

    idle_flags: ClassVar[dict[str, int]] = {"-P": 0, "-C": 1}


class CoverTree(SearchSpec):
    """Weka's cover tree."""

    idle_flags: ClassVar[dict[str, int]] = {"-P": 0, "-B": 1}


SEARCHES = LinearNNSearch, KDTree, BallTree, CoverTree
