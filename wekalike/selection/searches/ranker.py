"""Ranking attributes by their own merits."""

import numpy as np

from wekalike.base.ranges import RangeOption
from wekalike.data.instances import Instances
from wekalike.java.sorting import unstable_order
from wekalike.selection.evaluator import AttributeEvaluator
from wekalike.selection.search import RankingSearch, SearchResult, comparable, inputs_listed
from wekalike.selection.text import numbers_from_one


class Ranker(RankingSearch):
    """Ranks the attributes by the merit that an attribute evaluator gives each.

    Equal merits come in Weka's order, which has no meaning. Unlike Weka, it ranks correlations by their
    size, so that a strong negative one does not come last.

    >>> import wekalike
    >>> wekalike.select_attributes("InfoGainAttributeEval", "datasets/iris.arff", "Ranker -N 2").names
    ['petallength', 'petalwidth']
    """

    evaluator_class = AttributeEvaluator

    start_set = RangeOption("", "-P", "Attributes to leave out of the ranking.")

    def search(self, evaluator: AttributeEvaluator, data: Instances) -> SearchResult:
        """Sort the inputs by falling merit."""
        ignored = inputs_listed(self.start_set, data.header)
        columns = np.setdiff1d(data.header.inputs(), ignored)
        merits = np.array([evaluator.evaluateAttribute(at) for at in columns.tolist()], dtype=float)
        strengths = comparable(abs(merits) if evaluator.ranks_by_size else merits)
        order = unstable_order(strengths)[::-1]
        ranked = columns[order].tolist()
        text = "\tAttribute ranking.\n"
        if ignored:
            text += f"\tIgnored attributes: {numbers_from_one(ignored)}\n"
        kept = ranked[: self.count_kept(strengths)]
        return SearchResult(kept, ranked, merits[order].tolist(), text + self.threshold_line())
