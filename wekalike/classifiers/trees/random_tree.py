"""A tree that examines a few attributes, drawn at random, at each node."""

from wekalike.classifiers.trees.engine.trees import Trees
from wekalike.classifiers.trees.greedy.growing import Grower
from wekalike.classifiers.trees.greedy.learner import RandomLearner
from wekalike.classifiers.trees.greedy.ties import random_tree_ties
from wekalike.classifiers.trees.greedy.workspace import training_set
from wekalike.classifiers.trees.views.dot import RANDOM_TREE_FORM
from wekalike.data.instances import Instances


class RandomTree(RandomLearner):
    """An unpruned tree that chooses each split among a few attributes, drawn at random.

    A node takes the split that most lowers the entropy of the class or, for a numeric class, the squared
    error. It draws more attributes if none of the first helps. A nominal attribute gets a branch for each
    label, and a numeric one is cut in two. A row that lacks the tested value is divided among the branches.

    With a nominal class, the tree is Weka's for the same seed. With a numeric class, ties may fall another
    way, no row is counted twice when a nominal value is missing, and the class's scale and offset do not
    matter.

    >>> import wekalike
    >>> model = RandomTree(max_depth=1)
    >>> model.buildClassifier(wekalike.read("datasets/iris.arff"))
    >>> print(str(model).strip())
    RandomTree
    ==========
    <BLANKLINE>
    petallength < 2.45 : Iris-setosa (50/0)
    petallength >= 2.45 : Iris-versicolor (100/50)
    <BLANKLINE>
    Size of the tree : 3
    Max depth of tree: 1
    """

    dot_form = RANDOM_TREE_FORM

    learned: Trees

    def buildClassifier(self, data: Instances) -> None:
        """Grow the tree on the rows that have a class."""
        rows = self._usable_rows(data)
        ties = random_tree_ties(data, data.weights)
        grower = Grower(training_set(data), data.header.inputs(), self._settings(data), ties)
        grown = self._grow(grower, data, rows, data.weights[rows], self.seed)
        self.learned = Trees.of(grown.nodes, self._smoothing(data))
        self._doubt_many_labels(self.learned, data)

    def toString(self) -> str:
        """Print the tree. A leaf shows its weight, and the weight that it gets wrong or its variance."""
        return self._random_tree_text()
