"""A filter and a classifier as one."""

import dataclasses

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.filter import Filter
from wekalike.base.options import Option
from wekalike.base.scheme import Scheme, SchemeOption
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError, SchemeError


class FilteredClassifier(Classifier):
    """Passes the data through a filter, and then to a classifier.

    The filter learns from the training rows alone, so in cross-validation it learns again in each fold.
    Use MultiFilter for several filters. Rows with no class are left out before filtering.
    """

    filter = SchemeOption[Filter]("SupervisedDiscretize", "-F", "The filter and its options.", role="filter")
    seed = Option(1, "-S", "Moves the seeds of the filter and classifier on by this less 1.")
    classifier = SchemeOption[Classifier](
        "NaiveBayes", "-W", "The classifier.", role="classifier", takes_rest=True
    )

    def getCapabilities(self) -> Capabilities:
        """Take the inputs that the filter takes. The classifier checks what reaches it."""
        first, kinds = self.filter.getCapabilities(), self.classifier.getCapabilities().classes or ()
        classes = [kind for kind in kinds if first.classes is None or kind in first.classes]
        return dataclasses.replace(first, classes=classes or kinds, missing_class=True)

    def buildClassifier(self, data: Instances) -> None:
        """Train fresh copies of the filter and the classifier."""
        self.trained_filter, self.model = self.filter.makeCopy(), self.classifier.makeCopy()
        for part in (self.trained_filter, self.model):
            _move_seeds(part, self.seed - 1)
        self.trained_filter.setInputFormat(data)
        filtered = self.trained_filter.process(data.labelled())
        target = data.classAttribute()
        if filtered.classIndex() < 0 or filtered.classAttribute() != target:
            raise CapabilityError(
                f"FilteredClassifier: the filter {self.filter.title()} removes or changes the class "
                f"{target.name()!r}. Leave the class out of its range, or filter the data beforehand."
            )
        try:
            self.model.buildClassifier(filtered)
        except CapabilityError as error:
            raise CapabilityError(f"after the filter {self.filter.title()}: {error}") from error

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Filter the rows as a later batch, and ask the classifier."""
        filtered = self.trained_filter.process(data)
        if len(filtered) != len(data):
            raise SchemeError(
                f"{self.filter.title()} turned {len(data)} test rows into {len(filtered)}. A filter inside "
                "FilteredClassifier may drop or add training rows only, in apply_first."
            )
        return self.model.distributionsForInstances(filtered)

    def decide(self, distributions: Floats) -> Floats:
        """Let the inner classifier decide."""
        return self.model.decide(distributions)

    def toString(self) -> str:
        """Show the filtered attributes and the inner model."""
        from wekalike.io.arff.header import header_text

        filtered = self.trained_filter.getOutputFormat()
        return (
            f"FilteredClassifier using {self.model.spec()} on data filtered through "
            f"{self.trained_filter.spec()}\n\nFiltered Header\n"
            f"{header_text(filtered.relationName(), filtered.header)}\n\nClassifier Model\n{self.model}"
        )


def _move_seeds(scheme: Scheme, offset: int) -> None:
    seed = scheme.option_values().get("seed")
    if isinstance(seed, int):
        vars(scheme)["seed"] = seed + offset
    if not isinstance(scheme, FilteredClassifier):  # That one moves its own parts' seeds.
        for part in scheme.parts():
            _move_seeds(part, offset)
