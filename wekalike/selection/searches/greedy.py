"""Forward selection and backward elimination."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from wekalike.base.options import Option
from wekalike.base.ranges import RangeOption
from wekalike.data.instances import Instances
from wekalike.runtime import progress
from wekalike.runtime.arrays import Ints
from wekalike.selection.evaluator import SubsetEvaluator, changed
from wekalike.selection.search import (
    RankingSearch,
    SearchResult,
    comparable,
    inputs_listed,
    possible_changes,
)
from wekalike.selection.text import merit_line, numbers_from_one

# How to read a ranking, in the words of Weka's report.
_ORDER_ADDED = """
\tRanking is the order that attributes were added, starting\x20
\twith no attributes. The merit scores in the left column
\tare the goodness of the subset after the adding the
\tcorresponding attribute in the right column to the subset.
"""
_ORDER_REMOVED = """
\tRanking is the order that attributes were removed, starting\x20
\twith all attributes. The merit scores in the left
\tcolumn are the goodness of the remaining attributes in the
\tsubset after removing the corresponding in the right column
\tattribute from the subset.
"""


class GreedyStepwise(RankingSearch):
    """Adds the attribute that helps a subset most, again and again, until none helps.

    Backwards, it removes attributes for as long as the merit does not fall. With -R it goes on to the end,
    and ranks the attributes in the order in which they were added or removed. -N and -T then keep the first
    added or, unlike Weka, which would keep the least useful, the last removed.

    >>> import wekalike
    >>> wekalike.select_attributes("CfsSubsetEval", "datasets/iris.arff", "GreedyStepwise -B").names
    ['petallength', 'petalwidth']
    """

    idle_flags: ClassVar[dict[str, int]] = {"-num-slots": 1, "-D": 0}

    backwards = Option(False, "-B", "Start with all attributes, and remove them one by one.")
    conservative = Option(False, "-C", "Also add an attribute that leaves the merit as it is.")
    start_set = RangeOption("", "-P", "The attributes to start with.")
    ranking = Option(False, "-R", "Go on to the end, and rank the attributes outside the start set.")

    def search(self, evaluator: SubsetEvaluator, data: Instances) -> SearchResult:
        """Take the best single step each time."""
        inputs = data.header.inputs()
        subset = inputs_listed(self.start_set, data.header)
        start = numbers_from_one(subset) or ("all attributes" if self.backwards else "no attributes")
        text = f"\tGreedy Stepwise ({'backwards' if self.backwards else 'forwards'}).\n\tStart set: {start}\n"
        if self.backwards and not subset:
            subset = inputs.tolist()
        with progress.task("Searching") as advance:
            merit = float(comparable(evaluator.evaluateSubset(subset)))
            ranked, merits = [], []
            for column, next_merit in self._steps(evaluator, subset, inputs):
                if not (self.ranking or next_merit > merit or (self._takes_ties and next_merit == merit)):
                    break
                subset, merit = changed(subset, column), next_merit
                ranked.append(column)
                merits.append(merit)
                advance(1)
        if not self.ranking:
            return SearchResult(subset, text=text + merit_line(merit))
        count = self.count_kept(np.array(merits))
        kept = ranked[len(ranked) - count :] if self.backwards else ranked[:count]
        text += (_ORDER_REMOVED if self.backwards else _ORDER_ADDED) + self.threshold_line()
        return SearchResult(kept, ranked, merits, text)

    @property
    def _takes_ties(self) -> bool:
        return self.backwards or self.conservative

    def _steps(
        self, evaluator: SubsetEvaluator, subset: list[int], inputs: Ints
    ) -> Iterator[tuple[int, float]]:
        """Yield each attribute to add or remove in turn, with the merit after that step."""
        while len(changes := possible_changes(subset, inputs, add=not self.backwards, remove=self.backwards)):
            merits = comparable(evaluator.evaluate_neighbours(subset, changes))
            best = np.flatnonzero(merits == merits.max())[-1 if self._takes_ties else 0]
            yield int(changes[best]), float(merits[best])
            subset = changed(subset, int(changes[best]))
