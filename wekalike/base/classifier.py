"""The base class of classifiers."""

from __future__ import annotations

import functools
import html
import math
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.exhibits import Exhibit
from wekalike.base.scheme import Scheme
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instance import Instance
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError, SchemeError


class Classifier(Scheme):
    """A learner. Override `buildClassifier`, and `distributionForInstance` or `distributionsForInstances`.

    Around those methods, this class checks the capabilities, matches test data to the training
    attributes by name and label, and checks the distributions that come back.
    """

    role = "classifier"
    capabilities = Capabilities()

    # False if the order of the training rows cannot change the model, which saves shuffling each fold.
    order_matters: ClassVar[bool] = True
    # True if buildClassifier also takes data that lies in partitions on a cluster.
    trains_in_partitions: ClassVar[bool] = False
    # False if the model is more than data, so that saving is refused before training and not after.
    savable: ClassVar[bool] = True

    # The reasons for doubt that the last training gave, as (topic, message).
    concerns: tuple[trust.Concern, ...] = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own: dict[str, Callable[..., Any]] = {}
        for name, guard in _GUARDS.items():
            method = getattr(cls, name)  # It may come from a mixin that is no Classifier.
            if method is not getattr(Classifier, name) and not hasattr(method, "is_guarded"):
                own[name] = functools.wraps(method)(guard(method))
        # The form of prediction that a class leaves out follows its other form, not that of a parent.
        one, many = own.get("distributionForInstance"), own.get("distributionsForInstances")
        if one and not many:
            own["distributionsForInstances"] = lambda self, data: _row_by_row(self, one, data)
        if many and not one:
            own["distributionForInstance"] = lambda self, instance: many(self, instance.as_instances())[0]
        for name, method in own.items():
            vars(method)["is_guarded"] = True
            method.__doc__ = method.__doc__ or getattr(Classifier, name).__doc__
            setattr(cls, name, method)

    def buildClassifier(self, data: Instances) -> None:
        """Learn from ``data``, forgetting any earlier model and leaving the data unchanged."""
        raise SchemeError(f"{self.title()} must override buildClassifier(data)")

    def distributionForInstance(self, instance: Instance) -> Floats:
        """Return one probability per declared label, or the one prediction for a numeric class."""
        if not self._overrides("classifyInstance"):
            raise SchemeError(
                f"{self.title()} must override distributionForInstance or distributionsForInstances"
            )
        header = self.trained_header()
        return _certain(self, self.classifyInstance(_matched(instance, header)), header.class_attribute)

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Return the distributions of all rows, as rows × labels."""
        return _row_by_row(self, Classifier.distributionForInstance, data)

    def decide(self, distributions: Floats) -> Floats:
        """Return the class chosen for each distribution: the likeliest label, or NaN if all are 0."""
        if not self.trained_header().class_attribute.isNominal():
            return distributions[:, 0]
        return np.where(distributions.any(axis=1), distributions.argmax(axis=1), math.nan)

    def classifyInstance(self, instance: Instance) -> float:
        """Return the position of the predicted label, or NaN for no prediction."""
        return float(self.decide(self.distributionForInstance(instance)[None])[0])

    def toString(self) -> str:
        """Return the model as people read it. Override this, or ``__str__``."""
        return str(self) if self._overrides("__str__") else repr(self)

    def exhibits(self) -> list[Exhibit]:
        """Return tables and pictures of the trained model, for pages, JSON and notebooks. Default: none."""
        return []

    def _overrides(self, name: str) -> bool:
        return getattr(type(self), name) is not getattr(Classifier, name)

    def __str__(self) -> str:
        return self.toString() if self.header is not None and self._overrides("toString") else repr(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"


def _guard_build(build: Callable[..., None]) -> Callable[..., None]:
    def guarded(self: Classifier, data: Instances) -> None:
        if type(self).buildClassifier is not guarded:  # Reached through super().
            build(self, data)
            return
        _check_training_data(self, data)
        self._start_training()
        self.header = data.header
        try:
            with trust.collecting() as concerns:
                build(self, data)
        except BaseException:
            self.header = None
            raise
        self.concerns = tuple(concerns)
        for concern in concerns:
            trust.warn(*concern)

    return guarded


def _check_training_data(classifier: Classifier, data: Any) -> None:
    if isinstance(data, Instances):
        classifier.getCapabilities().testWithFail(data, classifier.title())
    elif not hasattr(data, "header"):
        raise CapabilityError(
            f"{classifier.title()} trains on Instances, not on {type(data).__name__}: "
            "use wekalike.read, Instances.from_pandas or Instances.from_numpy"
        )
    elif classifier.trains_in_partitions:
        classifier.getCapabilities().test_header(data.header, classifier.title())
    else:
        raise CapabilityError(
            f"{classifier.title()} cannot train on data in partitions. Run it without a cluster, "
            "or choose one of the logistic learners."
        )


def _guard_one(predict: Callable[..., Any]) -> Callable[..., Floats]:
    def guarded(self: Classifier, instance: Instance) -> Floats:
        return _checked(self, predict(self, _matched(instance, self.trained_header())), ())

    return guarded


def _row_by_row(classifier: Classifier, predict: Callable[..., Floats], data: Instances) -> Floats:
    data = match(data, classifier.trained_header())
    return np.array([predict(classifier, row) for row in data]).reshape(len(data), data.numClasses())


def _matched(instance: Instance, header: Header) -> Instance:
    return instance if instance.dataset().header == header else match(instance.as_instances(), header)[0]


def _certain(classifier: Classifier, prediction: Any, target: Attribute) -> Floats:
    """Return the distribution of a learner that, as Weka allows, only names a class."""
    is_number = isinstance(prediction, int | float | np.number)
    if is_number and not target.isNominal():
        return np.array([prediction], dtype=float)
    if not (is_number and (math.isnan(prediction) or prediction in range(target.numValues()))):
        raise SchemeError(
            f"{classifier.title()}.classifyInstance returned {prediction!r:.80}, not a label's position "
            f"(0 to {target.numValues() - 1}) or NaN"
        )
    return np.equal(np.arange(target.numValues()), prediction).astype(float)  # type: ignore[no-any-return]


def _guard_many(predict: Callable[..., Any]) -> Callable[..., Floats]:
    def guarded(self: Classifier, data: Instances) -> Floats:
        return _checked(self, predict(self, match(data, self.trained_header())), (len(data),))

    return guarded


def _checked(classifier: Classifier, result: Any, rows: tuple[int, ...]) -> Floats:
    """Return a classifier's result as an array, or name the classifier and what is wrong with it."""
    target = classifier.trained_header().class_attribute
    shape = (*rows, target.numValues() if target.isNominal() else 1)
    try:
        distributions = np.asarray(result, dtype=np.float64)
    except (TypeError, ValueError):
        raise SchemeError(
            f"{classifier.title()} returned {result!r:.80}, not an array of probabilities"
        ) from None
    if distributions.shape != shape:
        raise SchemeError(
            f"{classifier.title()} returned a distribution of shape {distributions.shape}, but the class "
            f"{target.name()!r} needs shape {shape}: one probability for each declared label"
        )
    if target.isNominal() and distributions.size:
        totals = distributions @ np.ones(shape[-1])
        if not (distributions.min() >= 0 and (totals * abs(totals - 1)).max() < 1e-5):
            table, sums = np.atleast_2d(distributions), np.atleast_1d(totals)
            row = table[((table >= 0).all(axis=1) & (sums * abs(sums - 1) < 1e-5)).argmin()]
            fault = "a negative value" if row.min() < 0 else f"a sum of {row.sum():g}"
            fault = "NaN" if np.isnan(row).any() else fault
            raise SchemeError(
                f"{classifier.title()} returned a distribution with {fault}: {row}. Probabilities must be "
                "0 or more and add up to 1, or all be 0 for no prediction."
            )
    return distributions


_GUARDS: dict[str, Callable[[Callable[..., Any]], Callable[..., Any]]] = {
    "buildClassifier": _guard_build,
    "distributionForInstance": _guard_one,
    "distributionsForInstances": _guard_many,
}
