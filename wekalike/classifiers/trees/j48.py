"""J48, Weka's version of the C4.5 decision tree."""

from dataclasses import dataclass

from wekalike.base.options import Option
from wekalike.base.records import record, require
from wekalike.classifiers.trees.c45.growing import grow
from wekalike.classifiers.trees.c45.learner import UNDERLINE, C45Classifier, C45Training, style_of
from wekalike.classifiers.trees.c45.pruning import collapse, confidence_of, prune, prune_on_held_out
from wekalike.classifiers.trees.c45.subsets import subset_of
from wekalike.classifiers.trees.engine.learner import TreeClassifier
from wekalike.classifiers.trees.engine.nodes import Nodes, reachable
from wekalike.classifiers.trees.engine.printing import Style, tree_text
from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.classifiers.trees.views.dot import J48_FORM
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.runtime.parallel.watching import watched


@record("j48", version=1)
@dataclass(frozen=True)
class J48Tree:
    """The tree, and what its text depends on."""

    trees: Trees
    is_pruned: bool
    all_digits: bool  # whether thresholds are written in full

    def check(self, header: Header) -> None:
        """Require one tree that fits ``header``."""
        self.trees.check(header)
        require(len(self.trees) == 1, "J48 has one tree")


class J48(C45Classifier, TreeClassifier):
    """Quinlan's C4.5 decision tree.

    Each node takes the test with the best gain ratio, among those with at least average information gain.
    A nominal attribute gets a branch per label, and a numeric one is cut in two. A row that lacks the
    value goes down every branch, in proportion to the other rows. The full tree is then pruned: a subtree
    gives way to a leaf, or to its heaviest branch, unless it is estimated to make fewer errors on new rows.

    The trees are Weka's, with three differences. -R works as in Weka 3.9.6, since it fails in 3.9.7. An
    attribute whose values span less than 0.001 is cut as well as one in larger units. -L is accepted, but
    the tree never keeps its training rows.

    >>> import wekalike
    >>> model = J48()
    >>> model.buildClassifier(wekalike.read("datasets/weather.numeric.arff"))
    >>> print(*str(model).splitlines()[3:7], sep="\\n")
    outlook = sunny
    |   humidity <= 75: yes (2.0)
    |   humidity > 75: no (3.0)
    outlook = overcast: yes (4.0)
    """

    collapse_tree = Option(True, "-O", "Keep even the subtrees that get no more training rows right.")
    subtree_raising = Option(True, "-S", "Never replace a subtree by its heaviest branch when pruning.")
    laplace = Option(False, "-A", "Add 1 to the weight of each class in a leaf's probabilities.")
    save_instances = Option(False, "-L", "No effect. Weka keeps the training rows for its tree viewer.")

    dot_form = J48_FORM

    learned: J48Tree

    def _unused_options(self) -> dict[str, str]:
        return super()._unused_options() | ({"subtree_raising": "-U does not prune"} if self.unpruned else {})

    def buildClassifier(self, data: Instances) -> None:
        """Grow the tree and prune it."""
        training = self._training(data, shuffle=False)
        nodes = self._pruned(training, _grown(training))
        trees = Trees.of(reachable(nodes, 0)[0], smoothing=float(self.laplace))
        self.learned = J48Tree(trees, not self.unpruned, self._needs_all_digits(training.problem, trees))

    def _pruned(self, training: C45Training, nodes: Nodes) -> Nodes:
        problem = training.problem
        if self.reduced_error_pruning:
            prune_on_held_out(problem.rows, nodes, training.held_out)
            return nodes
        if self.collapse_tree:
            collapse(nodes)
        if not self.unpruned:
            nodes, confidence = reachable(nodes, 0)[0], confidence_of(self.confidence)
            watched(
                lambda status: prune(
                    problem.rows, nodes, training.growing, confidence, self.subtree_raising, status
                ),
                "Pruning the tree",
                len(nodes.test),
                is_long=training.is_long,
            )
        return nodes

    def style(self) -> Style:
        """Write leaves as ``label (weight/errors)``."""
        return style_of(self.trees, self.trained_header(), self.learned.all_digits)

    def measureTreeSize(self) -> int:
        """Return the number of nodes, leaves included."""
        return self.trees.size()

    def measureNumLeaves(self) -> int:
        """Return the number of leaves."""
        return self.trees.leaf_count()

    def measureNumRules(self) -> int:
        """Return the number of rules, which is one for each leaf."""
        return self.measureNumLeaves()

    def toString(self) -> str:
        """Write the tree as Weka does."""
        tree = tree_text(self.trees, self.trained_header(), self.style())
        return (
            f"J48 {'pruned' if self.learned.is_pruned else 'unpruned'} tree\n{UNDERLINE}\n{tree}\n\n"
            f"Number of Leaves  : \t{self.measureNumLeaves()}\n\n"
            f"Size of the tree : \t{self.measureTreeSize()}\n"
        )


def _grown(training: C45Training) -> Nodes:
    problem, rows = training.problem, training.growing
    root = subset_of(problem.rows, 0, rows.rows, rows.weights)
    return watched(
        lambda status: grow(problem, root, status),
        "Growing the tree",
        float(rows.weights.sum()),
        is_long=training.is_long,
    )
