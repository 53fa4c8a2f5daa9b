"""The filter that keeps the attributes which an evaluator and a search select."""

from wekalike.base.capabilities import Capabilities
from wekalike.base.filter import Filter
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.selection.selecting import (
    Selection,
    check_pair,
    evaluator_option,
    search_option,
    select,
    with_default_class,
)


class AttributeSelection(Filter):
    """Keeps the attributes that an evaluator and a search select from the first batch.

    They come in the order of the ranking if there is one, after any ids and ignored columns, and before the
    class. Without a class, the last column is taken. Later batches need only the selected attributes.
    Selecting on all the data and then cross-validating flatters a model: use AttributeSelectedClassifier.

    >>> import wekalike
    >>> iris, step = wekalike.read("datasets/iris.arff"), AttributeSelection()
    >>> step.setInputFormat(iris)
    >>> Filter.useFilter(iris, step).header.names
    ['petallength', 'petalwidth', 'class']
    """

    # The evaluator refuses what it cannot take, once it has had the chance to read numbers as labels.
    capabilities = Capabilities(classes=("nominal", "numeric", "date"))

    evaluator = evaluator_option()
    search = search_option()

    learned: Selection

    def input_header(self, header: Header) -> Header:
        """Take the last column for the class if there is none."""
        check_pair(self.evaluator, self.search)
        return with_default_class(header)

    def learn(self, data: Instances) -> None:
        """Select, and stop needing the other inputs."""
        self.learned = select(self.evaluator, self.search, data)
        self.header = self.learned.with_rest_ignored(data.header)

    def apply(self, data: Instances) -> Instances:
        """Keep the selected attributes, and the columns that never were inputs."""
        return data.select([*self.learned.left_out.tolist(), *self.learned.columns(data.header)])

    def toResultsString(self) -> str:
        """Return Weka's report of the selection."""
        self.getOutputFormat()
        return self.learned.report(self.trained_header())
