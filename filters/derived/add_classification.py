"""A classifier's predictions as new attributes."""

from dataclasses import dataclass

import numpy as np

from wekalike.base.capabilities import ALL_KINDS, Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.records import record, require
from wekalike.base.scheme import SchemeOption
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header, claimed
from wekalike.data.instances import Instances
from wekalike.filters.derived.appending import extended, with_columns
from wekalike.filters.text.to_string import with_strings
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError


@record("added-predictions", version=1)
@dataclass(frozen=True)
class Predictor:
    """A trained classifier, what to add of its output, and the output's ``header``."""

    header: Header
    classifier: Classifier
    adds_classification: bool
    adds_distribution: bool
    adds_error: bool

    def check(self, header: Header) -> None:
        """Require a trained classifier, and an output that holds what it adds after columns of the input."""
        require(self.classifier.header is not None, "the classifier is not trained")
        labels = self.classifier.trained_header().class_attribute.numValues()
        added = self.adds_classification + self.adds_distribution * max(labels, 1) + self.adds_error
        kept = [name for name in self.header.names if name in header.positions]
        require(len(kept) + added == len(self.header), "the output does not fit what the classifier adds")

    def new_cells(self, data: Instances) -> Floats:
        """Return the cells of the new attributes, as rows × attributes."""
        data = self.classifier.matched(data)
        distributions = self.classifier.distributionsForInstances(data)
        predicted = self.classifier.decide(distributions)
        columns = [np.empty((len(data), 0))]
        if self.adds_classification:
            columns.append(predicted)
        if self.adds_distribution:
            columns.append(distributions)
        if self.adds_error:
            error = predicted - data.class_values()
            columns.append(np.sign(abs(error)) if data.classAttribute().isNominal() else error)
        return np.column_stack(columns)


class AddClassification(Filter):
    """Adds a classifier's predictions as attributes. It trains on the first batch, or loads a saved model.

    Predictions for the first batch are for rows that the classifier trained on, so they look too good.
    Unlike in Weka, the error of a row with no class is missing.

    >>> import wekalike
    >>> iris = wekalike.read("datasets/iris.arff")
    >>> predictions = AddClassification(classifier="NaiveBayes", classification=True, error=True)
    >>> predictions.setInputFormat(iris)
    >>> predictions.process(iris).header.names[-3:]
    ['class', 'classification', 'error']
    """

    capabilities = Capabilities(classes=ALL_KINDS)

    classification = Option(False, "-classification", "Add the predicted class.")
    remove_old_class = Option(False, "-remove-old-class", "Drop the class; the predicted class becomes it.")
    distribution = Option(False, "-distribution", "Add each label's probability.")
    error = Option(False, "-error", "Add whether the prediction is wrong, or the predicted less the actual.")
    model_file = Option[str | None](
        None, "-serialized", "A saved model to use, instead of training one.", metavar="FILE"
    )
    classifier = SchemeOption[Classifier]("ZeroR", "-W", "The classifier and its options.", role="classifier")

    learned: Predictor

    def getCapabilities(self) -> Capabilities:
        """Need no class if the model is trained already. The classifier checks the inputs."""
        return Filter.capabilities if self.model_file else self.capabilities

    def input_header(self, header: Header) -> Header:
        """Take free text as strings if the classifier may read it, since later batches have other texts."""
        if not (self.model_file or any(isinstance(part, Filter) for part in self.classifier.family())):
            return header
        return with_strings(
            header, [at for at in header.left_out() if header.declared[at].role == "free text"]
        )

    def learn(self, data: Instances) -> None:
        """Train or load the classifier, and name the new attributes."""
        model = self._loaded(self.model_file) if self.model_file else self._trained(data)
        target, header = model.trained_header().class_attribute, data.header
        taken = set(header.names)
        added = [each.copy(claimed(each.name(), taken)) for each in self._new_attributes(target)]
        if not added:
            trust.warn(
                "nothing added",
                "AddClassification adds nothing without -classification, -distribution or -error.",
            )
        if self.remove_old_class:
            old = header.counterparts(Header([target]))[0]
            header = header.select([at for at in range(len(header)) if at != old])
        output = extended(header, added)
        if self.remove_old_class and self.classification:
            output = output.with_class(len(header))
        self.learned = Predictor(output, model, self.classification, self.distribution, self.error)

    def _trained(self, data: Instances) -> Classifier:
        model = self.classifier.makeCopy()
        model.buildClassifier(data)
        return model

    @staticmethod
    def _loaded(path: str) -> Classifier:
        from wekalike.io.models.file import load

        model = load(path)
        if not isinstance(model, Classifier):
            raise OptionError(f"AddClassification: -serialized needs a classifier, but {path} holds a filter")
        return model

    def _new_attributes(self, target: Attribute) -> list[Attribute]:
        added = []
        if self.classification:
            added.append(target.copy("classification"))
        if self.distribution:
            names = [f"distribution_{label}" for label in target.labels] or ["distribution"]
            added += map(Attribute, names)
        if self.error:
            added.append(Attribute("error", ("no", "yes") if target.isNominal() else None))
        return added

    def passes_on_class(self) -> bool:
        """Tell whether the error is added, which gives the class away."""
        return self.learned.adds_error

    def apply(self, data: Instances) -> Instances:
        """Predict each row."""
        header, cells = self.learned.header, self.learned.new_cells(data)
        kept = header.names[: len(header) - cells.shape[1]]
        return with_columns(data if kept == data.header.names else data.select(kept), header, cells)
