"""Training and testing on one fold."""

from collections.abc import Sequence
from typing import NamedTuple

from wekalike.base.classifier import Classifier
from wekalike.base.guards import data_checks
from wekalike.base.guards.preparation import LEFT_OUT
from wekalike.data.instances import Instances
from wekalike.evaluation.baseline import prior_of
from wekalike.evaluation.batches import Batch, predict_batch
from wekalike.evaluation.failures import explaining
from wekalike.evaluation.folds import Fold
from wekalike.evaluation.predictions import Data
from wekalike.runtime import progress, stopwatch, trust


class FoldResult(NamedTuple):
    """One fold's model and predictions, the reasons to doubt them, and what they cost."""

    model: Classifier
    predictions: Batch
    concerns: list[trust.Concern]
    training_seconds: float
    testing_seconds: float
    training_cpu_seconds: float
    testing_cpu_seconds: float


def prepared_for_folds(classifier: Classifier, data: Data) -> Data:
    """Return the whole data as the classifier takes it, after the checks that its folds will skip."""
    data = classifier.prepared(data)
    used = classifier.used_columns(data) if isinstance(data, Instances) else data
    classifier.getCapabilities().test_header(used.header, classifier.title())
    data_checks.check_training(used, to_split=data)
    return data


def run_fold(classifier: Classifier, data: Data, fold: Fold, number: int = 0, run: int = 0) -> FoldResult:
    """Train a fresh copy of the classifier on a fold's training rows, and predict its test rows."""
    with trust.collecting() as concerns, progress.showing(None), data_checks.training_fold(), explaining():
        model, train = classifier.makeCopy(), data.take(fold.train)
        prior = prior_of(train)
        start = stopwatch.now()
        model.buildClassifier(train)  # type: ignore[arg-type]
        built = stopwatch.now()
        del train
        predictions = predict_batch(model, data.take(fold.test), prior, fold.test, number, run)
    training, testing = built.minus(start), stopwatch.now().minus(built)
    return FoldResult(model, predictions, concerns, training.wall, testing.wall, training.cpu, testing.cpu)


def once_per_topic(by_fold: Sequence[Sequence[trust.Concern]]) -> list[trust.Concern]:
    """Return the first concern of each topic, saying how many folds raised one.

    Which columns are left out is the same in every fold, and is said without a count.
    """
    first: dict[str, str] = {}
    counts: dict[str, int] = {}
    for concerns in by_fold:
        for topic, message in concerns:
            first.setdefault(topic, message)
        for topic in {concern.topic for concern in concerns}:
            counts[topic] = counts.get(topic, 0) + 1
    return [
        trust.Concern(
            topic, message if topic == LEFT_OUT else f"In {counts[topic]} of {len(by_fold)} folds: {message}"
        )
        for topic, message in first.items()
    ]
