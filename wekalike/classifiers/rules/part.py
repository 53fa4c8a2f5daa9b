"""PART, Frank and Witten's decision list from partial C4.5 trees."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from wekalike.base.exhibits import Exhibit, ModelTable
from wekalike.classifiers.explanations import explained_labels
from wekalike.classifiers.rules import partial_trees, rule_tables
from wekalike.classifiers.rules.decision_list import DecisionList
from wekalike.classifiers.trees.c45.learner import UNDERLINE, C45Classifier, style_of
from wekalike.classifiers.trees.c45.problem import workspace_for
from wekalike.classifiers.trees.c45.pruning import confidence_of
from wekalike.classifiers.trees.engine.cells import cells_of
from wekalike.classifiers.trees.engine.nodes import new_nodes
from wekalike.classifiers.trees.engine.printing import Style, condition_text
from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.data.instances import Instance, Instances
from wekalike.runtime.arrays import Floats
from wekalike.runtime.parallel.threads import map_threads, row_blocks
from wekalike.runtime.parallel.watching import watched

if TYPE_CHECKING:
    import pandas as pd


class PART(C45Classifier):
    """A list of rules, each taken from a partial C4.5 tree. The first rule that fits a row decides.

    PART grows only as much of a pruned tree as it needs, the purest branches first. The path to the
    heaviest leaf becomes a rule, the rows that it covers are removed, and a new tree is grown on the rest.
    A row that lacks a tested value is covered in part, and the remainder goes on to the later rules.

    The rules are Weka's, with two differences. -R works as in Weka 3.9.6, since it fails in 3.9.7. An
    attribute whose values span less than 0.001 is cut as well as one in larger units.

    >>> import wekalike
    >>> model = PART()
    >>> model.buildClassifier(wekalike.read("datasets/contact-lenses.arff"))
    >>> str(model).splitlines()[3], model.measureNumRules()
    ('tear-prod-rate = reduced: none (12.0)', 4)
    """

    learned: DecisionList

    def buildClassifier(self, data: Instances) -> None:
        """Add rules until every row is covered."""
        training = self._training(data.labelled(), shuffle=True)
        problem, growing, held_out = training
        method = partial_trees.BY_HELD_OUT if self.reduced_error_pruning else partial_trees.BY_ESTIMATE
        pruning = partial_trees.Pruning(
            partial_trees.NO_PRUNING if self.unpruned else method, confidence_of(self.confidence)
        )
        work, nodes = workspace_for(problem, len(data)), new_nodes(64, problem.class_count)
        found, bounds, leaves = watched(
            lambda status: partial_trees.find_rules(problem, work, nodes, growing, held_out, pruning, status),
            "Finding rules",
            len(growing.rows),
            is_long=training.is_long,
        )
        arrays = {name: array[: bounds[-1]].copy() for name, array in found._asdict().items()}
        trees = Trees(**arrays, bounds=np.array(bounds, np.int64), smoothing=0.0)
        self.learned = DecisionList(trees, np.array(leaves, np.int64), self._needs_all_digits(problem, trees))

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Give each row the class shares of the first rule that covers it, or a mix if several do in part."""
        trees, leaves, cells = self.learned.trees, self.learned.leaves.copy(), cells_of(data.store)
        totals = np.zeros((len(data), data.numClasses()))

        def add_block(block: slice) -> None:
            rows = np.arange(block.start, block.stop, dtype=np.int32)
            partial_trees.add_votes(trees.nodes, trees.parents, leaves, cells, rows, totals)

        map_threads(add_block, row_blocks(len(data), len(leaves)))
        return totals

    def style(self) -> Style:
        """Return how the rules write their thresholds and leaves."""
        return style_of(self.learned.trees, self.trained_header(), self.learned.all_digits)

    def rules(self) -> pd.DataFrame:
        """Return a table with each rule's conditions, prediction, training weight and class shares."""
        header = self.trained_header()
        return rule_tables.rule_table(self.learned, header, self.decide)

    def explain(
        self, instance: Instance | Instances | pd.DataFrame, label: str | None = None
    ) -> pd.DataFrame:
        """Return the rule that decides a row, or the several that share it if it lacks a tested value.

        The contributions add up to the probability of ``label`` (default: the predicted one). ``instance``
        may also be a data set or a DataFrame, which gives one long table with a ``row`` column.
        """
        data = self.matched(instance.as_instances() if isinstance(instance, Instance) else instance)
        table = rule_tables.deciding_rules(
            self.learned, data, explained_labels(self, data, label), self.decide
        )
        return table.drop(columns="row") if isinstance(instance, Instance) else table

    def exhibits(self) -> list[Exhibit]:
        """Return the rules as a table."""
        rules = self.rules()
        shares = rules.filter(regex=r"^p\(").max(axis=1)
        rows = list(zip(rules.conditions, map(str, rules.prediction), rules.weight, shares, strict=True))
        note = "The first rule that fits a row decides."
        return [ModelTable("Rules", ["If", "Then", "Rows", "Share right"], rows, [note])]

    def measureNumRules(self) -> int:
        """Return the number of rules."""
        self.trained_header()
        return len(self.learned.leaves)

    def toString(self) -> str:
        """List the rules, as Weka does."""
        header, style, trees = self.trained_header(), self.style(), self.learned.trees
        rules = []
        for rule, leaf in enumerate(self.learned.leaves.tolist()):
            conditions = (condition_text(trees, header, style, *step) for step in self.learned.path(rule))
            rules.append(" AND\n".join(conditions) + style.before_leaf + style.leaf(leaf) + "\n\n")
        return f"PART decision list\n{UNDERLINE}\n\n{''.join(rules)}Number of Rules  : \t{len(rules)}\n"
