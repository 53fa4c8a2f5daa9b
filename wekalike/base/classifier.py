"""The base class of classifiers."""

from __future__ import annotations

import functools
import html
import math
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from wekalike.base import changes
from wekalike.base.capabilities import ALL_KINDS, Capabilities
from wekalike.base.exhibits import Exhibit
from wekalike.base.guards import data_checks, preparation
from wekalike.base.guards.distributions import certain_distribution, checked_distributions
from wekalike.base.guards.preparation import Data
from wekalike.base.lookup import registry
from wekalike.base.scheme import Scheme
from wekalike.data.header import Header
from wekalike.data.instances import Instance, Instances
from wekalike.data.matching import match
from wekalike.data.roles import inputs_and_class
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError, SchemeError
from wekalike.runtime.text import cut_short, listing


class Classifier(Scheme):
    """A learner. Override `buildClassifier`, and `distributionForInstance` or `distributionsForInstances`.

    Around those methods, this class sets ids and ignored columns aside, checks the capabilities and the
    data, matches test data to the training attributes by name and label, and checks the distributions that
    come back.
    """

    role = "classifier"
    capabilities = Capabilities()

    # False if the order of the training rows cannot change the model, which saves shuffling each fold.
    order_matters: ClassVar[bool] = True
    # True if buildClassifier also takes data that lies in partitions on a cluster.
    trains_in_partitions: ClassVar[bool] = False
    # False if the model is more than data, so that saving is refused before training and not after.
    savable: ClassVar[bool] = True
    # True if one extreme value can hide its column's effect, as where columns are scaled. It gets a warning.
    extremes_matter: ClassVar[bool] = False

    # The reasons for doubt that the last training gave, as (topic, message).
    concerns: tuple[trust.Concern, ...] = ()
    # The names of the training data's id columns, which go into prediction files.
    id_names: tuple[str, ...] = ()
    # What the inputs looked like in training, for the checks on data that is scored.
    input_ranges: data_checks.InputRanges | None = None
    # Changes to the options up to this time are in the model, or have been warned of.
    _options_time = 0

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
            batch = many.__wrapped__  # type: ignore[attr-defined]
            own["distributionForInstance"] = lambda self, instance: _as_batch_of_one(self, batch, instance)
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
        return certain_distribution(
            self.title(), self.classifyInstance(_matched(instance, header)), header.class_attribute
        )

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Return the distributions of all rows, as rows × labels."""
        return _row_by_row(self, Classifier.distributionForInstance, data)

    def decide(self, distributions: Floats) -> Floats:
        """Return the class chosen for each distribution: the likeliest label, or NaN if all are 0."""
        if not self.trained_header().class_attribute.isNominal():
            return distributions[:, 0]
        totals = np.einsum("ij->i", distributions)  # On short rows, this is far quicker than sum or any.
        return np.where(totals != 0, distributions.argmax(axis=1), math.nan)

    def classifyInstance(self, instance: Instance) -> float:
        """Return the position of the predicted label, or NaN for no prediction."""
        return float(self.decide(self.distributionForInstance(instance)[None])[0])

    def toString(self) -> str:
        """Return the model as people read it. Override this, or ``__str__``."""
        return str(self) if self._overrides("__str__") else repr(self)

    def exhibits(self) -> list[Exhibit]:
        """Return tables and pictures of the trained model, for pages, JSON and notebooks. Default: none."""
        return []

    def prepared(self, data: Data) -> Data:
        """Return a whole data set as this learner takes it. Call this before cutting it into folds.

        A class that is an id is refused. Where no type was declared, a class of a few whole numbers becomes
        labels for a learner that needs labels. Weights that are shares are scaled to average 1.
        """
        if data.header.class_index < 0:
            return data
        if not data_checks.are_done():  # A small fold of a real class may have a label for each row.
            preparation.refuse_id_class(data)
        data = preparation.with_class_of_kind(data, self.getCapabilities().classes or ALL_KINDS)
        return preparation.with_shares_as_weights(data)

    def extreme_ratio(self) -> float:
        """Return how many times its usual spread a column's range may be before its effect is lost."""
        return data_checks.EXTREME_RATIO if self.extremes_matter else math.inf

    def used_columns(self, data: Instances) -> Instances:
        """Return the columns that `buildClassifier` gets: the inputs and the class."""
        return inputs_and_class(data)

    def finish_training(self) -> None:
        """Do what a base class needs once `buildClassifier` has succeeded. By default there is nothing."""

    def matched(self, data: Any) -> Instances:
        """Return `Instances` or a DataFrame with the training attributes, matched by name and label."""
        header = self.trained_header()
        if isinstance(data, Instances):
            return match(data, header)
        if not hasattr(data, "columns"):
            raise CapabilityError(
                f"{self.title()} scores Instances or a DataFrame, not {type(data).__name__}"
            )
        # A batch is too small to guess types from, so text is taken as it is wherever training had text.
        textual = {header.names[at].casefold() for at in np.flatnonzero(header.mask("nominal", "string"))}
        wanted = {name.casefold() for name in header.names}
        used = [name for name in data.columns if str(name).casefold() in wanted] or list(data.columns)
        strings = [name for name in used if str(name).casefold() in textual and data[name].dtype.kind == "O"]
        return match(Instances.from_pandas(data[used], strings=strings), header)

    def warn_of_changed_options(self) -> None:
        """Say, once, if an option that only training reads was changed after this model was trained.

        A plug-in is left alone, since it may well read its options when it predicts.
        """
        if self._options_time == changes.now() or not _is_built_in(self):
            return
        changed = [name for scheme in self.family() for name in changes.since(scheme, self._options_time)]
        self._options_time = changes.now()
        if changed:
            trust.warn(
                "changed options",
                f"{listing(changed)} changed after {self.title()} was trained, and the model does not follow "
                "that. Call buildClassifier again.",
            )

    def unwrapped(self) -> Classifier:
        """Return the trained model inside any wrappers: this one, unless it wraps a single other."""
        return self

    def _overrides(self, name: str) -> bool:
        return getattr(type(self), name) is not getattr(Classifier, name)

    def __str__(self) -> str:
        return self.toString() if self.header is not None and self._overrides("toString") else repr(self)

    def _repr_html_(self) -> str:
        text, picture = f"<pre>{html.escape(cut_short(str(self)))}</pre>", self._repr_svg_()
        if picture is None:
            return text
        details = f"<details><summary>The model as text</summary>{text}</details>"
        return f'<div style="overflow-x: auto">{picture}</div>{details}'

    def _repr_svg_(self) -> str | None:
        """Return the picture of a trained tree. None tells a notebook that there is no picture."""
        if self.header is None or not hasattr(self.unwrapped(), "diagram"):
            return None
        from wekalike.base.diagram.svg import tree_svg

        return tree_svg(self.diagram())  # type: ignore[attr-defined]


def _guard_build(build: Callable[..., None]) -> Callable[..., None]:
    def guarded(self: Classifier, data: Instances) -> None:
        if type(self).buildClassifier is not guarded:  # Reached through super().
            build(self, data)
            return
        _check_is_data(self, data)
        whole = self.prepared(data)
        data = _training_data(self, whole)
        self._start_training()
        self.header = data.header
        try:
            with trust.collecting() as concerns:
                data_checks.check_training(data)
                ranges = data_checks.input_ranges(data)
                ratios = (each.extreme_ratio() for each in self.family() if isinstance(each, Classifier))
                data_checks.check_extremes(data, ranges, min(ratios))
                with data_checks.already_done():
                    build(self, data)
            self.finish_training()
        except BaseException:
            self.header = None
            raise
        self.id_names = tuple(whole.header.names[at] for at in whole.header.ids())
        self.input_ranges = ranges
        if _is_built_in(self):
            self._options_time = changes.now()
        distinct = list(dict.fromkeys(concerns))
        # Leaving a column out is news while training, but no reason to doubt the model later.
        self.concerns = tuple(concern for concern in distinct if concern.topic != preparation.LEFT_OUT)
        for concern in distinct:
            trust.warn(*concern)

    return guarded


def _is_built_in(classifier: Classifier) -> bool:
    return registry.built_in_entry(type(classifier)) is not None


def _check_is_data(classifier: Classifier, data: Any) -> None:
    if not hasattr(data, "header"):
        raise CapabilityError(
            f"{classifier.title()} trains on Instances, not on {type(data).__name__}: "
            "use wekalike.read, Instances.from_pandas or Instances.from_numpy"
        )
    if not (isinstance(data, Instances) or classifier.trains_in_partitions):
        raise CapabilityError(
            f"{classifier.title()} cannot train on data in partitions. Run it without a cluster, "
            "or choose one of the logistic learners."
        )


def _training_data(classifier: Classifier, whole: Any) -> Any:
    """Return the columns that the learner uses, once they are seen to suit it."""
    capabilities, title = classifier.getCapabilities(), classifier.title()
    if isinstance(whole, Instances):
        data = classifier.used_columns(whole)
        capabilities.testWithFail(data, title)
    else:
        data = whole.mapped(inputs_and_class) if whole.header.left_out() else whole
        capabilities.test_header(data.header, title)
    if len(data.header) < len(whole.header):
        preparation.announce_left_out(whole.header, title)
    return data


def _guard_one(predict: Callable[..., Any]) -> Callable[..., Floats]:
    def guarded(self: Classifier, instance: Instance) -> Floats:
        header = self.trained_header()
        self.warn_of_changed_options()
        result = predict(self, _matched(instance, header))
        return checked_distributions(self.title(), result, header.class_attribute, ())

    return guarded


def _row_by_row(classifier: Classifier, predict: Callable[..., Floats], data: Instances) -> Floats:
    data = _batch_to_score(classifier, data)
    return np.array([predict(classifier, row) for row in data]).reshape(len(data), data.numClasses())


def _as_batch_of_one(classifier: Classifier, predict: Callable[..., Any], instance: Instance) -> Floats:
    header = classifier.trained_header()
    classifier.warn_of_changed_options()
    result = predict(classifier, _matched(instance, header).as_instances())
    return checked_distributions(classifier.title(), result, header.class_attribute, (1,))[0]  # type: ignore[no-any-return]


def _batch_to_score(classifier: Classifier, data: Any) -> Instances:
    matched = classifier.matched(data)
    classifier.warn_of_changed_options()
    if classifier.input_ranges is not None and not data_checks.are_done():
        data_checks.check_scoring(matched, classifier.input_ranges)
    return matched


def _matched(instance: Instance, header: Header) -> Instance:
    if not isinstance(instance, Instance):
        raise CapabilityError(
            f"expected one Instance, not {type(instance).__name__}. distributionsForInstances takes many "
            "rows, or a DataFrame."
        )
    return instance if instance.dataset().header == header else match(instance.as_instances(), header)[0]


def _guard_many(predict: Callable[..., Any]) -> Callable[..., Floats]:
    def guarded(self: Classifier, data: Instances) -> Floats:
        data = _batch_to_score(self, data)
        with data_checks.already_done():
            result = predict(self, data)
        return checked_distributions(self.title(), result, data.classAttribute(), (len(data),))

    return guarded


_GUARDS: dict[str, Callable[[Callable[..., Any]], Callable[..., Any]]] = {
    "buildClassifier": _guard_build,
    "distributionForInstance": _guard_one,
    "distributionsForInstances": _guard_many,
}
