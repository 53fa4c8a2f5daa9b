"""Evaluators that measure how much an attribute lowers the entropy of the class."""

from typing import ClassVar

import numpy as np

from wekalike.base.options import Option
from wekalike.data.instances import Instances
from wekalike.data.statistics.moments import per_weight
from wekalike.runtime.arrays import Floats
from wekalike.selection.evaluator import AttributeEvaluator
from wekalike.selection.evaluators.contingency import CodedColumns, discretized
from wekalike.selection.evaluators.information import Entropies


class _EntropyEvaluator(AttributeEvaluator):
    """Scores each attribute's table of counts against the class."""

    report_title: ClassVar[str]

    missing_separate = Option(
        False, "-M", "Take a missing value for one more label, instead of sharing it among the labels."
    )

    def score(self, entropies: Entropies) -> Floats:
        """Return the merit of each table."""
        raise NotImplementedError

    def coded(self, data: Instances) -> CodedColumns:
        """Return the inputs as nominal attributes."""
        return discretized(data)

    def buildEvaluator(self, data: Instances) -> None:
        """Score every input on the rows that have a class."""
        data = data.labelled()
        self.merits = self.coded(data).against(
            data.class_values().astype(np.intp),
            data.numClasses(),
            data.weights,
            lambda tables: self.score(Entropies.of(tables, self.missing_separate)),
        )

    def toString(self) -> str:
        """Name the measure, and the treatment of missing values."""
        return f"\t{self.report_title}\n" + "\tMissing values treated as separate\n" * self.missing_separate


class InfoGainAttributeEval(_EntropyEvaluator):
    """Scores an attribute by its information gain: H(class) − H(class | attribute), in bits.

    Numeric attributes are first cut into intervals by class entropy, and one with no good cut scores 0.
    Unlike Weka, it uses row weights, and leaves out rows that lack the class instead of failing.

    >>> import wekalike
    >>> evaluator = InfoGainAttributeEval()
    >>> evaluator.buildEvaluator(wekalike.read("datasets/weather.nominal.arff"))
    >>> round(evaluator.evaluateAttribute("outlook"), 4)
    0.2467
    """

    report_title = "Information Gain Ranking Filter"

    binarize = Option(False, "-B", "Split numbers into zero and the rest, instead of cutting them.")

    def coded(self, data: Instances) -> CodedColumns:
        """Cut or binarize the numbers."""
        return discretized(data, self.binarize)

    def score(self, entropies: Entropies) -> Floats:
        """Return the gain."""
        return entropies.gain

    def toString(self) -> str:
        """Also say whether numbers are binarized."""
        return super().toString() + "\tNumeric attributes are just binarized\n" * self.binarize


class GainRatioAttributeEval(_EntropyEvaluator):
    """Scores an attribute by its information gain over its own entropy.

    That takes away the advantage of having many labels. In all else it is like InfoGainAttributeEval.

    >>> import wekalike
    >>> evaluator = GainRatioAttributeEval()
    >>> evaluator.buildEvaluator(wekalike.read("datasets/weather.nominal.arff"))
    >>> round(evaluator.evaluateAttribute("outlook"), 4)
    0.1564
    """

    report_title = "Gain Ratio feature evaluator"

    def score(self, entropies: Entropies) -> Floats:
        """Return gain / H(attribute)."""
        return per_weight(entropies.gain, entropies.attribute)


class SymmetricalUncertAttributeEval(_EntropyEvaluator):
    """Scores an attribute by its symmetrical uncertainty with the class, from 0 to 1.

    That is 2·gain / (H(attribute) + H(class)). In all else it is like InfoGainAttributeEval.

    >>> import wekalike
    >>> evaluator = SymmetricalUncertAttributeEval()
    >>> evaluator.buildEvaluator(wekalike.read("datasets/weather.nominal.arff"))
    >>> round(evaluator.evaluateAttribute("outlook"), 4)
    0.196
    """

    report_title = "Symmetrical Uncertainty Ranking Filter"

    def score(self, entropies: Entropies) -> Floats:
        """Return the symmetrical uncertainty."""
        return entropies.symmetrical_uncertainty()
