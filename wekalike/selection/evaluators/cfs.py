"""Correlation-based feature selection (Hall, 1999)."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from wekalike.base.capabilities import Capabilities
from wekalike.base.options import Option
from wekalike.data.instances import Instances
from wekalike.data.statistics.moments import per_weight
from wekalike.runtime.arrays import Floats, Ints
from wekalike.selection.evaluator import SubsetEvaluator, changed
from wekalike.selection.evaluators.contingency import discretized
from wekalike.selection.evaluators.information import Entropies
from wekalike.selection.evaluators.pearson import Correlations

# A symmetrical uncertainty below this counts as none.
_NEGLIGIBLE = 1e-6


class CfsSubsetEval(SubsetEvaluator):
    """Prefers subsets whose attributes each predict the class, but not each other.

    merit = Σ s(i)·r(i, class) / √(Σ Σ s(i)·s(j)·r(i, j)), over the attributes i and j of the subset.
    With a nominal class, r is the symmetrical uncertainty after numbers are cut into intervals, and s is 1.
    With a numeric class, r is the size of Pearson's correlation, and s the attribute's deviation.

    As in Weka, two inputs with no correlation at all count as fully redundant. After the search, unless -L
    is given, an attribute is added if it is nearer to the class than to any selected one. The report's merit
    is from before that. Unlike Weka, it uses row weights.

    >>> import wekalike
    >>> evaluator = CfsSubsetEval()
    >>> evaluator.buildEvaluator(wekalike.read("datasets/iris.arff"))
    >>> round(evaluator.evaluateSubset([2, 3]), 3)
    0.887
    """

    capabilities = Capabilities(
        attributes=("numeric", "nominal", "date"), classes=("nominal", "numeric", "date")
    )
    idle_flags: ClassVar[dict[str, int]] = {**SubsetEvaluator.idle_flags, "-P": 1, "-E": 1, "-Z": 0, "-D": 0}

    missing_separate = Option(
        False, "-M", "Take a missing value for one more label, instead of sharing it out or filling it in."
    )
    locally_predictive = Option(True, "-L", "Add no locally predictive attributes after the search.")

    def buildEvaluator(self, data: Instances) -> None:
        """Correlate each input with the class. Pairs of inputs are correlated when a search needs them."""
        data = data.labelled()
        measure = _uncertainties if data.classAttribute().isNominal() else _correlations
        self._scales, with_class, self._correlate = measure(data, self.missing_separate)
        # Weka keeps correlations in single precision, which decides some ties.
        self._with_class = with_class.astype(np.float32).astype(float)
        self._rows: dict[int, NDArray[np.float32]] = {}

    def _row(self, column: int) -> NDArray[np.float32]:
        """Return r between one input and all others. Only the rows of a subset's members are ever made."""
        if column not in self._rows:
            self._rows[column] = self._correlate(column).astype(np.float32)
            self._rows[column][column] = 1
        return self._rows[column]

    def _sums(self, subset: Sequence[int]) -> tuple[float, float, Floats]:
        """Return the merit's numerator, its squared denominator, and Σ s(i)·r(i, j) for each attribute j."""
        members = np.array(subset, dtype=np.intp)
        overlaps = np.zeros(len(self._scales))
        for column in subset:
            overlaps += self._scales[column] * self._row(column).astype(float)
        scales = self._scales[members]
        return float(scales @ self._with_class[members]), float(scales @ overlaps[members]), overlaps

    def evaluateSubset(self, subset: Sequence[int]) -> float:
        """Return the merit, which is 0 for no attributes."""
        header = self.trained_header()
        relevance, redundancy, _ = self._sums(sorted(map(header.position, subset)))
        return float(relevance / np.sqrt(redundancy)) if redundancy > 0 else 0.0

    def evaluate_neighbours(self, subset: Sequence[int], changes: Ints) -> Floats:
        """Update the subset's two sums by each change."""
        relevance, redundancy, overlaps = self._sums(subset)
        is_removal = np.isin(changes, subset)
        steps = np.where(is_removal, -1, 1) * self._scales[changes]
        redundancies = redundancy + 2 * steps * overlaps[changes] + steps**2
        merits = per_weight(relevance + steps * self._with_class[changes], np.sqrt(redundancies.clip(0)))
        if is_removal.any():
            # One deviation may dwarf the others, and then subtracting it would leave only rounding.
            largest = int(steps.argmin())
            merits[largest] = self.evaluateSubset(changed(subset, int(changes[largest])))
        return merits

    def postProcess(self, subset: Sequence[int]) -> Sequence[int]:
        """Add each input that correlates with the class at least as much as with any selected attribute."""
        selected = list(subset)
        if not self.locally_predictive:
            return selected
        nearest = np.zeros(len(self._scales))
        for column in selected:
            np.maximum(nearest, self._row(column), out=nearest)
        others = np.setdiff1d(self.trained_header().inputs(), selected)
        for column in others[np.argsort(-self._with_class[others], kind="stable")].tolist():
            if nearest[column] <= self._with_class[column]:
                selected.append(column)
                np.maximum(nearest, self._row(column), out=nearest)
        return sorted(selected)

    def toString(self) -> str:
        """Name the method and its settings."""
        return (
            "\tCFS Subset Evaluator\n"
            + "\tTreating missing values as a separate value\n" * self.missing_separate
            + "\tIncluding locally predictive attributes\n" * self.locally_predictive
        )


def _uncertainties(data: Instances, missing_is_label: bool) -> tuple[Floats, Floats, Callable[[int], Floats]]:
    """For a nominal class, return s, r with the class, and the function that gives r with an input."""
    columns = discretized(data)

    def measure(tables: Floats) -> Floats:
        return Entropies.of(tables, missing_is_label).symmetrical_uncertainty()

    def with_input(column: int) -> Floats:
        own = columns.coded[column]
        found = columns.against(own.expanded(len(data)), own.labels, data.weights, measure, column)
        return np.where(found < _NEGLIGIBLE, 1, found)

    with_class = columns.against(
        data.class_values().astype(np.intp), data.numClasses(), data.weights, measure
    )
    return np.ones(len(data.header)), np.where(with_class < _NEGLIGIBLE, 0, with_class), with_input


def _correlations(data: Instances, missing_is_label: bool) -> tuple[Floats, Floats, Callable[[int], Floats]]:
    """As `_uncertainties`, for a numeric class."""
    correlations, is_nominal = Correlations(data, data.weights, missing_is_label), data.header.mask("nominal")

    def with_input(column: int) -> Floats:
        found = abs(correlations.of(column, joint_shares=True, if_constant=1))
        return np.where((found == 0) & (is_nominal | is_nominal[column]), 1, found)

    scales = np.where(correlations.deviations > 0, correlations.deviations, 1)
    # A common factor leaves the merit as it is. This one keeps the squares from overflowing.
    scales = np.ldexp(scales, -int(np.frexp([scales.min(), scales.max()])[1].mean()))
    return scales, abs(correlations.of(data.classIndex(), joint_shares=True)), with_input
