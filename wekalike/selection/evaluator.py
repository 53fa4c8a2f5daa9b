"""The base classes of evaluators, which tell how well attributes predict the class."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np

from wekalike.base.capabilities import ALL_KINDS, Capabilities
from wekalike.base.guards import preparation
from wekalike.base.scheme import Scheme
from wekalike.data.header import Column
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError, SchemeError


class ASEvaluation(Scheme):
    """What all evaluators share. A new one is an `AttributeEvaluator` or a `SubsetEvaluator`.

    Around `buildEvaluator`, this class checks the data against the capabilities. Ids and ignored columns
    stay in their places, so that positions are those of the file. Read only ``data.header.inputs()``.
    """

    role = "evaluator"
    capabilities = Capabilities(attributes=("numeric", "nominal", "date"))
    idle_flags: ClassVar[dict[str, int]] = {"-do-not-check-capabilities": 0}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if not hasattr(cls.buildEvaluator, "is_guarded"):
            cls.buildEvaluator = _guarded(cls.buildEvaluator)  # type: ignore[method-assign]

    def buildEvaluator(self, data: Instances) -> None:
        """Learn from ``data``, forgetting any earlier data and leaving this data unchanged."""

    def prepared(self, data: Instances) -> Instances:
        """Return a whole data set as this evaluator takes it, as `Classifier.prepared` does."""
        if data.classIndex() < 0:
            return data
        data = preparation.with_class_of_kind(data, self.getCapabilities().classes or ALL_KINDS)
        return preparation.with_shares_as_weights(data)

    def toString(self) -> str:
        """Return this evaluator's part of the report. By custom each line starts with a tab."""
        return f"\t{self.title()}\n"


def _guarded(build: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(build)
    def guarded(self: ASEvaluation, data: Instances) -> None:
        if type(self).buildEvaluator is not guarded:  # Reached through super().
            build(self, data)
            return
        require_instances(data, self.title())
        data = self.prepared(data)
        self.getCapabilities().testWithFail(data, self.title())
        self._start_training()
        self.header = data.header
        try:
            build(self, data)
        except BaseException:
            self.header = None
            raise

    vars(guarded)["is_guarded"] = True
    return guarded


class AttributeEvaluator(ASEvaluation):
    """Gives each attribute a merit of its own, for Ranker.

    Override `buildEvaluator`. Either set ``merits`` there, with one number for each attribute of the data,
    or override `evaluateAttribute` too. A higher merit is better.
    """

    # True if the sign of a merit is only a direction, as a correlation's is, so that its size decides.
    ranks_by_size: ClassVar[bool] = False

    merits: Floats

    def evaluateAttribute(self, column: Column) -> float:
        """Return the merit of the attribute at a position from 0, or with a name."""
        position = self.trained_header().position(column)
        if not hasattr(self, "merits"):
            raise SchemeError(f"{self.title()} must set merits, or override evaluateAttribute(column)")
        return float(self.merits[position])


class SubsetEvaluator(ASEvaluation):
    """Gives a merit to a set of attributes, for BestFirst and GreedyStepwise.

    Override `buildEvaluator` and `evaluateSubset`. A higher merit is better.
    """

    def evaluateSubset(self, subset: Sequence[int]) -> float:
        """Return the merit of the attributes at these positions from 0. There may be none."""
        raise SchemeError(f"{self.title()} must override evaluateSubset(subset)")

    def evaluate_neighbours(self, subset: Sequence[int], changes: Ints) -> Floats:
        """Return the merit of ``subset`` after each single one of ``changes``.

        A change is an attribute to add or, if the subset has it, to remove. Override this only for speed.
        """
        return np.array([self.evaluateSubset(changed(subset, at)) for at in changes.tolist()], dtype=float)

    def postProcess(self, subset: Sequence[int]) -> Sequence[int]:
        """Return the attributes to select, given the best subset of a search. By default they are those."""
        return subset


def changed(subset: Sequence[int], column: int) -> list[int]:
    """Return the rising positions of a subset with one attribute added or, if it has it, removed."""
    return sorted(set(subset) ^ {column})


def require_instances(data: object, scheme: str) -> None:
    """Raise a `CapabilityError` for anything but `Instances`."""
    if not isinstance(data, Instances):
        raise CapabilityError(
            f"{scheme} takes Instances, not {type(data).__name__}: use wekalike.read, "
            "Instances.from_pandas or Instances.from_numpy"
        )
