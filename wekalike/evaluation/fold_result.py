"""Training and testing on one fold."""

from collections.abc import Sequence
from typing import NamedTuple

from wekalike.base.classifier import Classifier
from wekalike.data.priors import class_prior
from wekalike.evaluation.failures import explaining
from wekalike.evaluation.folds import Fold
from wekalike.evaluation.predictions import Data, Predictions, predict
from wekalike.runtime import progress, stopwatch, trust
from wekalike.runtime.arrays import Floats


class FoldResult(NamedTuple):
    """One fold's model and predictions, the reasons to doubt them, and what they cost."""

    model: Classifier
    predictions: Predictions
    concerns: list[trust.Concern]
    training_seconds: float
    testing_seconds: float
    training_cpu_seconds: float
    testing_cpu_seconds: float


def prior_of(data: Data) -> Floats:
    """Return ZeroR's distribution, against which the relative errors are measured."""
    return class_prior(data.class_values(), data.weights, data.header.class_attribute.numValues())


def run_fold(classifier: Classifier, data: Data, fold: Fold, number: int = 0) -> FoldResult:
    """Train a fresh copy of the classifier on a fold's training rows, and predict its test rows."""
    with trust.collecting() as concerns, progress.showing(None), explaining():
        model, train = classifier.makeCopy(), data.take(fold.train)
        prior = prior_of(train)
        start = stopwatch.now()
        model.buildClassifier(train)  # type: ignore[arg-type]
        built = stopwatch.now()
        del train
        predictions = predict(model, data.take(fold.test), prior)._replace(rows=fold.test, fold=number)
    training, testing = built.minus(start), stopwatch.now().minus(built)
    return FoldResult(model, predictions, concerns, training.wall, testing.wall, training.cpu, testing.cpu)


def once_per_topic(by_fold: Sequence[Sequence[trust.Concern]]) -> list[trust.Concern]:
    """Return the first concern of each topic, saying how many folds raised one."""
    first: dict[str, str] = {}
    counts: dict[str, int] = {}
    for concerns in by_fold:
        for topic, message in concerns:
            first.setdefault(topic, message)
        for topic in {concern.topic for concern in concerns}:
            counts[topic] = counts.get(topic, 0) + 1
    return [
        trust.Concern(topic, f"In {counts[topic]} of {len(by_fold)} folds: {message}")
        for topic, message in first.items()
    ]
