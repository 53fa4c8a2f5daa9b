"""What one run of a classifier found, for the text, JSON and HTML views."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from wekalike.base.classifier import Classifier
from wekalike.data.header import Header
from wekalike.evaluation.evaluation import Evaluation
from wekalike.evaluation.predictions import Data
from wekalike.runtime.trust import Concern

Kind: TypeAlias = Literal["training", "test", "split", "cross_validation"]


class Test(NamedTuple):
    """One evaluation, the seconds that it took, and its data as read, with any columns the model ignores."""

    kind: Kind
    evaluation: Evaluation
    data: Data
    seconds: float


class Outcome(NamedTuple):
    """The classifier, trained only if something needed that, and its tests with the fairest last."""

    model: Classifier
    header: Header
    training_seconds: float
    tests: list[Test]
    concerns: list[Concern]
