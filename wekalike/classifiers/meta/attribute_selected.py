"""Attribute selection and a classifier as one."""

import dataclasses
import itertools
from dataclasses import dataclass

from wekalike.base.capabilities import ALL_KINDS, Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.exhibits import Exhibit, Facts, facts_in
from wekalike.base.guards.preparation import announce_left_out
from wekalike.base.meta import Wrapper, columns_for_filters, require_members
from wekalike.base.records import record, require
from wekalike.base.scheme import SchemeOption, from_spec
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.runtime import trust
from wekalike.selection.selecting import Selection, check_pair, evaluator_option, search_option, select


@record("attribute-selected-model", version=1)
@dataclass(frozen=True)
class SelectedModel:
    """The selection, and the classifier that was trained on it. ``relation`` names the training data."""

    selection: Selection
    classifier: Classifier
    relation: str

    def check(self, header: Header) -> None:
        """Require a classifier that was trained on the selected attributes to predict this class."""
        self.selection.check(header)
        require_members([self.classifier], header.class_attribute)
        inner = self.classifier.header
        kept = {header.names[at] for at in self.selection.columns(header)}
        require(inner and set(inner.names) <= kept, "the classifier needs an attribute that was not selected")


class AttributeSelectedClassifier(Wrapper):
    """Selects attributes, and trains a classifier on those alone.

    The selection sees only the training rows, so in cross-validation it is made again in each fold, and the
    figures are fair. Data to be scored needs only the selected attributes. If none is selected, ZeroR stands
    in for the classifier.

    >>> import wekalike
    >>> model = AttributeSelectedClassifier(
    ...     evaluator="InfoGainAttributeEval", search="Ranker -N 2", classifier="NaiveBayes"
    ... )
    >>> model.buildClassifier(wekalike.read("datasets/iris.arff"))
    >>> model.selected_names()
    ['petallength', 'petalwidth']
    """

    capabilities = Capabilities(classes=ALL_KINDS)

    evaluator = evaluator_option()
    search = search_option()
    classifier = SchemeOption[Classifier]("J48", "-W", "The classifier.", role="classifier", takes_rest=True)

    learned: SelectedModel

    def getCapabilities(self) -> Capabilities:
        """Take what the evaluator takes, with a class that suits the classifier too."""
        check_pair(self.evaluator, self.search)
        selecting, learning = self.evaluator.getCapabilities(), super().getCapabilities()
        kinds = learning.classes or ALL_KINDS
        return dataclasses.replace(
            selecting,
            classes=[kind for kind in kinds if kind in (selecting.classes or ALL_KINDS)] or kinds,
            minimum_rows=max(selecting.minimum_rows, learning.minimum_rows),
            maximum_labels=selecting.maximum_labels or learning.maximum_labels,
        )

    def used_columns(self, data: Instances) -> Instances:
        """Keep every column in its place, so that ranges and the report count as the file does."""
        return columns_for_filters(data, [])

    def buildClassifier(self, data: Instances) -> None:
        """Select, and train a copy of the classifier."""
        announce_left_out(data.header, self.title())
        selection, classifier = select(self.evaluator, self.search, data), self.classifier
        if not len(selection.selected):
            trust.warn("nothing selected", "No attribute was selected, so the model is ZeroR.")
            classifier = from_spec("ZeroR")
        model = self.train_child(classifier, data.select(selection.columns(data.header)))
        self.learned = SelectedModel(selection, model, data.relationName())

    def finish_training(self) -> None:
        """Stop needing the inputs that were not selected."""
        self.header = self.learned.selection.with_rest_ignored(self.trained_header())

    def selected_names(self) -> list[str]:
        """Return the names of the selected attributes, without the class."""
        header = self.trained_header()
        return [header.names[at] for at in self.learned.selection.selected.tolist()]

    def trained_classifier(self) -> Classifier:
        """Return the classifier that was trained on the selected attributes."""
        return self.learned.classifier

    def inner_rows(self, data: Instances) -> Instances:
        """Keep the selected attributes and the class."""
        return data.select(self.learned.selection.columns(data.header))

    def why_no_inference(self) -> str:
        """Say that the class has been used already."""
        return "the attributes had already been selected for how well they predict the class"

    def exhibits(self) -> list[Exhibit]:
        """Put the selection before the exhibits of the classifier, unless that has selected again."""
        inner = super().exhibits()
        if "selected_attributes" in facts_in(inner):
            return inner
        selection = self.learned.selection.exhibit(self.trained_header())
        return [selection, *inner, Facts({"selected_attributes": self.selected_names()})]

    def toString(self) -> str:
        """Show the report of the selection, the selected attributes and the inner model."""
        from wekalike.io.arff.header import header_text

        header, selection = self.trained_header(), self.learned.selection
        columns = selection.columns(header)
        relation = f"{self.learned.relation}-weka.filters.unsupervised.attribute.Remove-V-R{_range(columns)}"
        return (
            f"AttributeSelectedClassifier:\n\n{selection.report(header)}\n\nHeader of reduced data:\n"
            f"{header_text(relation, header.select(columns))}\n\nClassifier Model\n{self.model}"
        )


def _range(columns: list[int]) -> str:
    """Write positions as Weka's range, with a dash for each run: ``1,3-5``."""
    runs = itertools.groupby(enumerate(columns), key=lambda item: item[1] - item[0])
    numbers = ([column + 1 for _, column in run] for _, run in runs)
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in numbers)
