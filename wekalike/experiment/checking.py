"""Settling and checking each data set once, before any training, for all the schemes that share its folds."""

from collections.abc import Sequence

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.guards import data_checks
from wekalike.base.guards.preparation import LEFT_OUT
from wekalike.base.lookup import registry
from wekalike.base.meta import MetaClassifier
from wekalike.base.scheme import Scheme
from wekalike.classifiers.meta.tuning.selection import CVParameterSelection
from wekalike.data.instances import Instances
from wekalike.data.roles import inputs_and_class
from wekalike.evaluation.evaluation import Evaluation
from wekalike.experiment.inputs import Dataset
from wekalike.experiment.splits import Split, folds_of_run
from wekalike.runtime import progress, trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError, WekalikeError

_DRY_RUN_ROWS = 200


def prepared(
    datasets: Sequence[Dataset], classifiers: Sequence[tuple[str, Classifier]], split: Split
) -> list[Dataset]:
    """Return the data sets as the classifiers take them, or raise one error that names every fault.

    Each classifier comes with its label. ``split`` is any one of the experiment's splits.
    """
    ready, faults = [], []
    for dataset in datasets:
        with trust.collecting() as concerns, progress.showing(None):
            try:
                data = _prepared(dataset.data, [classifier for _, classifier in classifiers], split)
                found = [_fault(label, classifier, data) for label, classifier in classifiers]
                dataset = dataset.with_data(data)
            except WekalikeError as error:
                found = [str(error)]
        faults += [f"{dataset.path or dataset.name}: {fault}" for fault in found if fault]
        first_of_topic: dict[str, str] = {}
        for topic, message in concerns:
            first_of_topic.setdefault(topic, message)
        named = (
            trust.Concern(f"{topic}: {dataset.name}", f"{dataset.name}: {message}")
            for topic, message in first_of_topic.items()
        )
        ready.append(dataset.warned(named))
    if faults:
        raise CapabilityError("\n  ".join(["the experiment cannot start:", *faults]))
    return ready


def _prepared(data: Instances, classifiers: Sequence[Classifier], split: Split) -> Instances:
    """If one classifier needs the class as labels, all get it so, and their figures can be compared."""
    for classifier in classifiers:
        data = classifier.prepared(data)
    Evaluation(data.header)  # It refuses a class that cannot be scored.
    folds_of_run(data, split, shuffle_training=False)  # It refuses too many folds.
    data_checks.check_training(inputs_and_class(data), to_split=data)
    return data


def _fault(label: str, classifier: Classifier, data: Instances) -> str | None:
    """Say why a classifier cannot train on the data, if that shows without training it."""
    try:
        classifier.getCapabilities().testWithFail(classifier.used_columns(data), label)
        _dry_run(classifier, data)
    except WekalikeError as error:
        return str(error) if str(error).startswith(label) else f"{label}: {error}"
    return None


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

    def distributionsForInstances(self, data: Instances) -> Floats:
        return np.full((len(data), data.numClasses()), 1 / data.numClasses())


def _dry_run(classifier: Classifier, data: Instances) -> None:
    """Run built-in wrappers and filters around stand-ins, to see whether what they pass on will suit.

    This also says which columns are left out. Any other warning would be about the stand-ins.
    """
    wrapper = _with_stand_ins(classifier.makeCopy())
    if not _is_built_in(wrapper):
        return
    with trust.collecting() as concerns, data_checks.already_done():
        try:
            wrapper.buildClassifier(data[:: 1 + len(data) // _DRY_RUN_ROWS])
        except WekalikeError:  # The sample may be at fault.
            wrapper.buildClassifier(data)
    for concern in concerns:
        if concern.topic == LEFT_OUT:
            trust.warn(*concern)


def _with_stand_ins(classifier: Classifier) -> Classifier:
    """Replace each learner inside built-in wrappers by a stand-in."""
    if type(classifier) is CVParameterSelection:  # A stand-in has no options to tune.
        return _with_stand_ins(classifier.classifier)
    if not (isinstance(classifier, MetaClassifier) and registry.built_in_entry(type(classifier))):
        return _StandIn(classifier)
    for name, value in classifier.option_values().items():
        # Setting the option as usual would ask for the stand-in's name in the registry.
        if isinstance(value, Classifier):
            vars(classifier)[name] = _with_stand_ins(value)
        elif isinstance(value, list) and all(isinstance(member, Classifier) for member in value):
            vars(classifier)[name] = [_with_stand_ins(member) for member in value]
    return classifier


def _is_built_in(scheme: Scheme) -> bool:
    is_ours = isinstance(scheme, _StandIn) or registry.built_in_entry(type(scheme)) is not None
    return is_ours and all(map(_is_built_in, scheme.parts()))
