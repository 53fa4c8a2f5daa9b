"""Finding, before any training, the data sets and schemes that cannot work."""

from collections.abc import Iterator, Sequence

from wekalike.base import registry
from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.scheme import Scheme
from wekalike.data.instances import Instances
from wekalike.evaluation.evaluation import Evaluation
from wekalike.experiment.inputs import Dataset
from wekalike.experiment.splits import Split, folds_of_run
from wekalike.runtime import progress, trust
from wekalike.runtime.errors import CapabilityError, WekalikeError

_REHEARSAL_ROWS = 200


def check(datasets: Sequence[Dataset], classifiers: Sequence[tuple[str, Classifier]], split: Split) -> None:
    """Raise one error that names every fault. Each classifier comes with its label."""
    faults = [
        f"{dataset.path or dataset.name}: {fault}"
        for dataset in datasets
        for fault in _faults(dataset.data, classifiers, split)
    ]
    if faults:
        raise CapabilityError("\n  ".join(["the experiment cannot start:", *faults]))


def _faults(data: Instances, classifiers: Sequence[tuple[str, Classifier]], split: Split) -> Iterator[str]:
    try:
        Evaluation(data.header)
        folds_of_run(data, split, shuffle_training=False)
    except WekalikeError as error:
        yield str(error)
        return
    for label, classifier in classifiers:
        try:
            classifier.getCapabilities().testWithFail(data, label)
            _rehearse(classifier, data)
        except WekalikeError as error:
            yield str(error) if str(error).startswith(label) else f"{label}: {error}"


class _StandIn(Classifier):
    """Takes the data that another classifier takes, and learns nothing."""

    def __init__(self, original: Classifier):
        self._takes, self._title = original.getCapabilities(), original.title()

    def title(self) -> str:  # type: ignore[override]
        return self._title

    def getCapabilities(self) -> Capabilities:
        return self._takes

    def buildClassifier(self, data: Instances) -> None:
        pass


def _rehearse(classifier: Classifier, data: Instances) -> None:
    """Run built-in wrappers and filters around a stand-in, to see whether what they pass on will suit."""
    hollow = _hollowed(classifier.makeCopy())
    if isinstance(hollow, _StandIn) or not _is_built_in(hollow):
        return
    with trust.collecting(), progress.showing(None):
        try:
            hollow.buildClassifier(data[:: 1 + len(data) // _REHEARSAL_ROWS])
        except WekalikeError:  # The sample may be at fault.
            hollow.buildClassifier(data)


def _hollowed(classifier: Classifier) -> Classifier:
    inner = getattr(classifier, "classifier", None)
    if not (isinstance(inner, Classifier) and registry.built_in_entry(type(classifier))):
        return _StandIn(classifier)
    vars(classifier)["classifier"] = _hollowed(inner)
    return classifier


def _is_built_in(scheme: Scheme) -> bool:
    is_ours = isinstance(scheme, _StandIn) or registry.built_in_entry(type(scheme)) is not None
    return is_ours and all(map(_is_built_in, scheme.parts()))
