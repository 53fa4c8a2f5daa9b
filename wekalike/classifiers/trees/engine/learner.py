"""The base class of the learners whose model is a tree or a forest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.exhibits import Exhibit, TreeDiagram
from wekalike.base.filter import Filter
from wekalike.base.outline import Outline
from wekalike.classifiers.explanations import explained_labels
from wekalike.classifiers.trees.engine.predicting import predict
from wekalike.classifiers.trees.engine.printing import Style
from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.classifiers.trees.views import dot, outlines, paths, rules
from wekalike.data.instances import Instance, Instances
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError

if TYPE_CHECKING:
    import pandas as pd

    from wekalike.io.pmml.derived import Origin


class TreeClassifier(Classifier):
    """A learner whose ``learned`` record is a `Trees`, or has one in its field ``trees``.

    A subclass writes `buildClassifier`, `style` and `toString`.
    """

    capabilities = Capabilities(
        attributes=("numeric", "nominal", "date"), classes=("nominal", "numeric", "date")
    )

    dot_form: ClassVar[dot.DotForm] = dot.PLAIN_FORM
    is_forest: ClassVar[bool] = False

    learned: Any

    @property
    def trees(self) -> Trees:
        """The trained tree, or all the trees of a forest."""
        self.trained_header()
        trees: Trees = self.learned if isinstance(self.learned, Trees) else self.learned.trees
        return trees

    def style(self) -> Style:
        """Return how the trained model writes its thresholds and leaves."""
        raise NotImplementedError

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Send each row down each tree, and average what its leaves predict."""
        return predict(self.trees, data)

    def graph(self, tree: int | None = None) -> str:
        """Return the tree as Weka's dot text. A forest gives one graph per tree, or that of ``tree``."""
        header, style = self.trained_header(), self.style()
        return "".join(
            dot.dot_text(self.trees, header, style, self.dot_form, at) for at in self._chosen(tree)
        )

    def diagram(self, tree: int = 0) -> TreeDiagram:
        """Return the exhibit that draws the tree, or a forest's tree number ``tree``, counted from 0."""
        [outline] = self._outlines(tree)
        caption = f"This is tree {tree} of the forest's {len(self.trees):,}, counted from 0." * self.is_forest
        return outlines.diagram_of(outline, self.trained_header(), self.decide, caption)

    def exhibits(self) -> list[Exhibit]:
        """Return the diagram of the tree, or of a forest's first."""
        return [self.diagram()]

    def rules(self, tree: int | None = None) -> pd.DataFrame:
        """Return a table with each leaf's conditions, prediction, training weight and class shares.

        A forest's table also has the column ``tree``, and covers all the trees unless one is named.
        """
        import pandas as pd

        tables = [rules.tree_rules(each, self.trained_header(), self.decide) for each in self._outlines(tree)]
        if not self.is_forest:
            return tables[0]
        joined = pd.concat(tables, keys=self._chosen(tree), names=["tree"])
        return joined.reset_index("tree").reset_index(drop=True)

    def explain(
        self, instance: Instance | Instances | pd.DataFrame, label: str | None = None
    ) -> pd.DataFrame:
        """Return the path that a row takes, with a line for each node. A missing value divides the row.

        The contributions add up to the probability of ``label`` (default: the predicted one), or to the
        predicted number. A forest has a line for each attribute instead, with its mean contribution along
        the paths. ``instance`` may also be a data set or a DataFrame, which gives one long table with a
        ``row`` column.
        """
        data = self.matched(instance.as_instances() if isinstance(instance, Instance) else instance)
        labels = explained_labels(self, data, label)
        if self.is_forest:
            table = paths.forest_table(self.trees, data, labels)
        else:
            table = paths.path_table(self.trees, data, labels, self.decide)
        return table.drop(columns="row") if isinstance(instance, Instance) else table

    def tree_terms(self, filters: Sequence[Filter] = ()) -> tuple[list[Outline], dict[int, Origin]]:
        """Return, for PMML, the trees and how the trained ``filters`` make each column that they test."""
        from wekalike.classifiers.trees.views import export

        export.check_size(self.trees)
        attributes = self.trained_header().attributes
        origins = {
            at: export.origin_of(attributes[at], filters)
            for at in outlines.tested_columns(self.trees).tolist()
        }
        return self._outlines(None), origins

    def _outlines(self, tree: int | None) -> list[Outline]:
        return [outlines.outline_of(self.trees, self.trained_header(), at) for at in self._chosen(tree)]

    def _chosen(self, tree: int | None) -> Sequence[int]:
        """Return the number of one tree, or those of all."""
        numbers = range(len(self.trees))
        if tree is not None and tree not in numbers:
            raise OptionError(f"{self.title()} has no tree {tree!r}: it has {len(numbers):,}, counted from 0")
        return numbers if tree is None else [tree]
