"""What the classifiers with many members share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, TypeVar

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.guards import data_checks
from wekalike.base.lookup import registry
from wekalike.base.meta import MetaClassifier
from wekalike.base.options import OptionHandler
from wekalike.base.scheme import Scheme, SchemeListOption
from wekalike.base.tokens import joinOptions
from wekalike.classifiers.trees.greedy.seeds import tree_generator
from wekalike.data.instances import Instances
from wekalike.evaluation.folds import Fold
from wekalike.evaluation.predictions import distributions_of
from wekalike.runtime import progress, trust
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import map_threads

T = TypeVar("T")
R = TypeVar("R")


class Ensemble(MetaClassifier):
    """A built-in classifier with many members. It takes a numeric class if they do."""

    capabilities = Capabilities(classes=("nominal", "numeric", "date"))
    # Weka's number of threads. Here the members always share all cores.
    idle_flags: ClassVar[dict[str, int]] = {**Scheme.idle_flags, "-num-slots": 1}


class MembersOption(SchemeListOption[Classifier]):
    """Weka's repeatable ``-B``: at least one classifier, and ZeroR if none is named."""

    def __init__(self) -> None:
        super().__init__("-B", "A member and its options. Give it once for each.", role="classifier")

    def initial(self) -> list[Classifier]:
        """Start with Weka's default."""
        return self.convert(["ZeroR"])

    def convert(self, value: Any) -> list[Classifier]:
        """Take classifiers or their specs."""
        if not (members := super().convert(value)):
            raise ValueError(value)
        return members

    def allowed(self) -> str:
        """Describe the value."""
        return "a list of one or more classifiers"

    def read(self, handler: OptionHandler, texts: Sequence[str], after: Sequence[str]) -> list[Classifier]:
        """Make one classifier for each use of the flag."""
        return super().read(handler, texts, after) if texts else self.initial()


@contextmanager
def training_members(description: str, total: int) -> Iterator[progress.Advance]:
    """Show one progress bar in place of the members' own, and give each kind of concern of theirs once."""
    with progress.task(description, total) as advance, progress.showing(None), trust.collecting() as concerns:
        yield advance
    first: dict[str, str] = {}
    for topic, message in concerns:
        first.setdefault(topic, message)
    for topic, message in first.items():
        trust.warn(topic, message)


def map_if_safe(parts: Sequence[Scheme], work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Return ``work(item)`` for each item, where the work trains copies of ``parts``.

    Built-in schemes train on all cores. Nothing says that a plug-in or one of scikit-learn's estimators is
    safe in threads, so with one of those anywhere inside, the items take turns.
    """
    if all(registry.built_in_entry(type(scheme)) for part in parts for scheme in part.family()):
        return map_threads(work, items)
    return [work(item) for item in items]


def map_members(owner: Scheme, work: Callable[[T], R], items: Sequence[T], description: str) -> list[R]:
    """Run `map_if_safe` for the parts of ``owner``, inside `training_members`."""

    def counted(item: T) -> R:
        result = work(item)
        advance(1)
        return result

    with training_members(description, len(items)) as advance:
        return map_if_safe(owner.parts(), counted, items)


def rows_for(part: Classifier, data: Instances, seed: int) -> Instances:
    """Return ``data`` or, if ``part`` cannot use its weights, rows drawn by weight as in Weka."""
    if part.getCapabilities().weights or (data.weights == 1).all():
        return data
    return MetaClassifier.resample_by_weight(data, tree_generator(data, np.arange(len(data)), seed))


def out_of_fold_predictions(
    owner: MetaClassifier, members: Sequence[Classifier], data: Instances, folds: Sequence[Fold], title: str
) -> tuple[Floats, Ints]:
    """Predict each fold's test rows with copies of ``members`` that ``owner`` trains on its training rows.

    Return the members' distributions side by side, and the row of ``data`` that each line is for.
    ``title`` names the work in the progress display.
    """

    def predict(fold: Fold) -> Floats:
        train, test = data.take(fold.train), data.take(fold.test)
        with data_checks.training_fold():
            return np.hstack([distributions_of(owner.train_child(member, train), test) for member in members])

    with trust.collecting():  # The models that are kept will give their own reasons for doubt.
        predictions = np.vstack(map_members(owner, predict, folds, title))
    return predictions, np.concatenate([fold.test for fold in folds])


def printed_spec(scheme: Scheme) -> str:
    """Return a scheme's name and options as Weka's models print them, with a space even before no options."""
    return f"{registry.full_name(type(scheme))} {joinOptions(scheme.getOptions())}"
