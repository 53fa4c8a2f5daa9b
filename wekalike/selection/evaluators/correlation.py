"""Scoring attributes by Pearson's correlation with the class."""

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.options import Option
from wekalike.data.instances import Instances
from wekalike.java.numbers import trimmed
from wekalike.runtime import trust
from wekalike.runtime.text import printable
from wekalike.selection.evaluator import AttributeEvaluator
from wekalike.selection.evaluators.pearson import Correlations


class CorrelationAttributeEval(AttributeEvaluator):
    """Scores an attribute by Pearson's correlation with the class.

    A nominal attribute or class counts as one 0/1 indicator per label, and the sizes of their correlations
    are averaged by the labels' shares. Missing values are filled with the mean or mode; as in Weka, row
    weights count for nothing else. Between two numbers the correlation keeps its sign. Weka then ranks a
    strong negative one last, whereas here its size decides.

    >>> import wekalike
    >>> evaluator = CorrelationAttributeEval()
    >>> evaluator.buildEvaluator(wekalike.read("datasets/cpu.arff"))
    >>> round(evaluator.evaluateAttribute("MYCT"), 3)
    -0.307
    """

    capabilities = Capabilities(
        attributes=("numeric", "nominal", "date"), classes=("nominal", "numeric", "date")
    )
    skipped_checks = (("weights", "as in Weka, row weights count only in filling missing values"),)
    ranks_by_size = True

    detailed = Option(False, "-D", "Also report the correlation of each label of the nominal attributes.")

    _details = ""

    def buildEvaluator(self, data: Instances) -> None:
        """Score every input on the rows that have a class."""
        data = data.labelled()
        if (data.weights != data.weights[0]).any():
            trust.warn(
                "weights unused",
                "As in Weka, CorrelationAttributeEval counts every row once, whatever its weight. "
                "InfoGainAttributeEval and CfsSubsetEval use the weights.",
            )
        correlations = Correlations(data, np.ones(len(data)))
        self.merits = correlations.of(data.classIndex(), joint_shares=False)
        lines = []
        for column in data.header.inputs("nominal").tolist() if self.detailed else ():
            attribute, sizes = data.attribute(column), correlations.of_each_label(column, data.classIndex())
            lines.append(f"\n\n{printable(attribute.name())}")
            for label, size in zip(attribute.labels, sizes, strict=True):
                lines.append(f"\n\t{printable(label)}: {trimmed(size, 6)}")
        self._details = "".join(lines)

    def toString(self) -> str:
        """Name the measure, and list the labels' correlations if asked."""
        details = f"\n\tDetailed output for nominal attributes{self._details}\n" if self._details else ""
        return f"\tCorrelation Ranking Filter{details}"
