"""A filter and a classifier as one."""

import dataclasses
from dataclasses import dataclass

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.filter import Filter
from wekalike.base.meta import Wrapper, require_members
from wekalike.base.options import Option
from wekalike.base.records import record, require
from wekalike.base.scheme import Scheme, SchemeOption
from wekalike.classifiers import filter_effects
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.runtime import trust
from wekalike.runtime.errors import CapabilityError, SchemeError


@record("filtered-model", version=1)
@dataclass(frozen=True)
class FilteredModel:
    """A trained filter, and the classifier that was trained on its output."""

    filter: Filter
    classifier: Classifier
    filled_share: float  # of the training rows, in which the filter filled a gap

    def check(self, header: Header) -> None:
        """Require both to be trained, and to predict this class."""
        require(self.filter.isFirstBatchDone(), "the filter is not trained")
        require_members([self.classifier], header.class_attribute)


class FilteredClassifier(Wrapper):
    """Passes the data through a filter, and then to a classifier.

    The filter learns from the training rows alone, so in cross-validation it learns again in each fold.
    Use MultiFilter for several filters. Rows with no class are left out before filtering.

    >>> import wekalike
    >>> model = FilteredClassifier(filter="Remove -R sepallength,sepalwidth", classifier="NaiveBayes")
    >>> model.buildClassifier(wekalike.read("datasets/iris.arff"))
    >>> model.unwrapped().header.names
    ['petallength', 'petalwidth', 'class']
    """

    filter = SchemeOption[Filter]("SupervisedDiscretize", "-F", "The filter and its options.", role="filter")
    seed = Option(1, "-S", "Moves the seeds of the filter and classifier on by this less 1.")
    classifier = SchemeOption[Classifier](
        "NaiveBayes", "-W", "The classifier.", role="classifier", takes_rest=True
    )

    learned: FilteredModel

    def getCapabilities(self) -> Capabilities:
        """Take the inputs that the filter takes. The classifier checks what reaches it."""
        first, kinds = self.filter.getCapabilities(), self.classifier.getCapabilities().classes or ()
        classes = [kind for kind in kinds if first.classes is None or kind in first.classes]
        return dataclasses.replace(first, classes=classes or kinds, missing_class=True)

    def unused_inputs(self, header: Header) -> list[int]:
        """Return the columns that the filter removes unread."""
        return [at for at in self.filter.unused_inputs(header) if at != header.class_index]

    def buildClassifier(self, data: Instances) -> None:
        """Train fresh copies of the filter and the classifier."""
        step, model = self.filter.makeCopy(), self.classifier.makeCopy()
        for child in (step, model):
            _move_seeds(child, self.seed - 1)
        step.setInputFormat(data)
        labelled = data.labelled()
        filtered = step.process(labelled)
        target = data.classAttribute()
        if filtered.classIndex() < 0 or filtered.classAttribute() != target:
            raise CapabilityError(
                f"FilteredClassifier: the filter {self.filter.title()} removes or changes the class "
                f"{target.name()!r}. Leave the class out of its range, or filter the data beforehand."
            )
        if step.passes_on_class():
            raise CapabilityError(
                f"FilteredClassifier: the filter {self.filter.title()} computes an input from the class "
                f"{target.name()!r}, which would give each test row's answer away. Leave the class out of "
                "its formula, or drop -error."
            )
        try:
            model.buildClassifier(filtered)
        except CapabilityError as error:
            raise CapabilityError(f"after the filter {self.filter.title()}: {error}") from error
        self.learned = FilteredModel(step, model, filter_effects.filled_share(step, labelled))
        if model.option_values().get("report_inference") and (reason := self.why_no_inference()):
            trust.warn("inference", f"The standard errors and p-values do not hold, because {reason}.")

    def finish_training(self) -> None:
        """Also stop needing the inputs that the filter has learned to ignore, as a selection does."""
        super().finish_training()
        header, taken = self.trained_header(), self.trained_filter.trained_header()
        ignored = [at for at in taken.left_out() if taken.attribute(at).role == "ignored"]
        if unneeded := {at: taken.attribute(at) for at in ignored if header.attribute(at).role == "input"}:
            self.header = header.replacing(unneeded)

    def reads(self, name: str) -> bool:
        """Tell whether the filter made something of a column, or handed it to a classifier that reads it."""
        header, filtered = self.trained_header(), self.trained_filter.getOutputFormat().header
        modelled = self.learned.classifier.trained_header()
        return filter_effects.is_read(name, header, self.unused_inputs(header), filtered, modelled)

    @property
    def trained_filter(self) -> Filter:
        """The trained copy of ``filter``."""
        self.trained_header()
        return self.learned.filter

    def trained_filters(self) -> list[Filter]:
        """Return the one filter."""
        return [self.trained_filter]

    def trained_classifier(self) -> Classifier:
        """Return the classifier that was trained on the filter's output."""
        return self.learned.classifier

    def why_no_inference(self) -> str | None:
        """Name a filter that used the class, changed the rows or filled many gaps."""
        return filter_effects.why_no_inference(self.trained_filter, self.learned.filled_share)

    def inner_rows(self, data: Instances) -> Instances:
        """Filter the rows as a later batch."""
        filtered = self.trained_filter.process(data, keep_rows=True)
        if len(filtered) != len(data):
            raise SchemeError(
                f"{self.filter.title()} turned {len(data)} test rows into {len(filtered)}. A filter inside "
                "FilteredClassifier may drop or add training rows only, in apply_first."
            )
        return filtered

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
    if isinstance(seed, int) and scheme.follows_outer_seed:
        vars(scheme)["seed"] = seed + offset
    if not isinstance(scheme, FilteredClassifier):  # That one moves its own parts' seeds.
        for part in scheme.parts():
            _move_seeds(part, offset)
