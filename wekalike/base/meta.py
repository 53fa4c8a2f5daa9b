"""The base classes of classifiers that are built from other classifiers."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from wekalike.base.capabilities import ALL_KINDS, Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.exhibits import Exhibit, Facts, TreeDiagram, without_inference
from wekalike.base.filter import Filter
from wekalike.base.guards.preparation import Data
from wekalike.base.lookup import registry
from wekalike.base.options import link_options
from wekalike.base.records import require
from wekalike.base.scheme import Scheme
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instance, Instances
from wekalike.data.roles import as_strings, blanked
from wekalike.data.sampling.by_weight import weighted_draws
from wekalike.java.random import Random
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError

S = TypeVar("S", bound=Scheme)


class MetaClassifier(Classifier):
    """A classifier that trains other classifiers.

    Declare those with `SchemeOption` or `SchemeListOption`. They are then the `parts`: their options nest in
    this one's, and by default this classifier takes the data that all of them take. The parts stay untrained.
    In `buildClassifier`, make each child with `train_child` and keep it in an attribute, where `children`
    finds it.
    """

    def classifier_parts(self) -> list[Classifier]:
        """Return the untrained classifiers in the options."""
        return [part for part in self.parts() if isinstance(part, Classifier)]

    def children(self) -> list[Scheme]:
        """Return the trained classifiers and filters that this model holds."""
        self.trained_header()
        kept = [value for name, value in vars(self).items() if name not in self.declared and name[0] != "_"]
        return [child for child in _schemes_in(kept) if child.header is not None]

    def choices(self) -> dict[str, str]:
        """Return the options that tuning chose while this model trained, by name. Experiments record them.

        Where there are several classifiers inside, each name starts with its classifier's number, from 0.
        """
        inner = [child for child in self.children() if isinstance(child, Classifier)]
        return {
            f"{number}.{name}" if len(inner) > 1 else name: value
            for number, child in enumerate(inner)
            if isinstance(child, MetaClassifier)
            for name, value in child.choices().items()
        }

    def getCapabilities(self) -> Capabilities:
        """Take the data that this class and all of its classifiers take. `train_child` deals with weights."""
        own, inner = self.capabilities, [part.getCapabilities() for part in self.classifier_parts()]
        everyone = [own, *inner]
        limits = [each.maximum_labels for each in everyone if each.maximum_labels is not None]
        return dataclasses.replace(
            own,
            attributes=[kind for kind in ALL_KINDS if all(kind in each.attributes for each in everyone)],
            classes=[
                kind for kind in ALL_KINDS if all(kind in (each.classes or ALL_KINDS) for each in everyone)
            ]
            or own.classes,
            missing_values=all(each.missing_values for each in everyone),
            minimum_rows=max(each.minimum_rows for each in everyone),
            maximum_labels=min(limits, default=None),
        )

    @staticmethod
    def seeded_copy(part: S, seed: int | None = None) -> S:
        """Return an untrained copy of a part. Its ``seed`` or ``random_state`` is set to ``seed``."""
        child = part.makeCopy()
        if seed is not None and child.follows_outer_seed:
            # Weka's seeds may be negative, which numpy's generators refuse.
            seed = seed if registry.built_in_entry(type(child)) else seed % 2**31
            for name in {"seed", "random_state"} & child.declared.keys():
                child.set_option(name, seed)
        return child

    def train_child(
        self, part: Classifier, data: Instances, *, seed: int | None = None, random: Random | None = None
    ) -> Classifier:
        """Return a `seeded_copy` of a part, trained on ``data``.

        A part that cannot use row weights gets rows drawn by weight, with ``random`` or else with this
        classifier's seed. One that cannot take rows without a class gets the others.
        """
        child = self.seeded_copy(part, seed)
        takes = child.getCapabilities()
        if not takes.missing_class:
            data = data.labelled()
        if not takes.weights and (data.weights != 1).any():
            data = self.resample_by_weight(data, random or Random(self.option_values().get("seed", 1)))
        child.buildClassifier(data)
        return child

    @staticmethod
    def resample_by_weight(data: Instances, random: Random, size: int | None = None) -> Instances:
        """Draw ``size`` rows of ``data`` (default: all) with replacement, in proportion to their weights.

        The draws are Weka's for the same generator ``random``. Each drawn row has the weight 1.
        """
        drawn = data.take(weighted_draws(data.weights, random, len(data) if size is None else size))
        return drawn.derive(weights=np.ones(len(drawn)))

    def prepared(self, data: Data) -> Data:
        """Also let the classifiers inside look at the whole data, before it is cut up for them."""
        data = super().prepared(data)
        for member in self.family():
            if isinstance(member, MetaClassifier):
                data = member.check_whole_data(data)
        return data

    def check_whole_data(self, data: Data) -> Data:
        """Check what a fold or a sample could not show, and return the data. By default there is nothing."""
        return data

    def used_columns(self, data: Instances) -> Instances:
        """Keep every column in its place if there is a filter inside."""
        if not any(isinstance(member, Filter) for member in self.family()):
            return super().used_columns(data)
        return columns_for_filters(data, self.unused_inputs(data.header))

    def unused_inputs(self, header: Header) -> list[int]:
        """Return the inputs that every classifier inside is known, before training, never to read."""
        found = [
            set(part.unused_inputs(header)) if isinstance(part, MetaClassifier) else set()
            for part in self.classifier_parts()
        ]
        return sorted(set.intersection(*found)) if found else []

    def finish_training(self) -> None:
        """Make an input of each column that was left out by a guess, but that a child reads after all."""
        self.header = with_read_inputs(self.trained_header(), self.reads)

    def reads(self, name: str) -> bool:
        """Tell whether the trained children use the column of this name."""
        headers = (child.trained_header() for child in self.children())
        return any(name in each.positions and each.attribute(name).role == "input" for each in headers)


def columns_for_filters(data: Instances, unused_inputs: Sequence[int]) -> Instances:
    """Return ``data`` for filters, which may refer to positions or read free text, so every column stays.

    Those that no learner will see, ``unused_inputs`` among them, are `blanked`: no model stores their labels.
    """
    header = data.header
    unused = {at for at in header.left_out() if header.declared[at].role in ("id", "ignored")}
    unused.update(unused_inputs)
    # A guess stays readable, since a filter may be told to use that very column. As strings, its texts stay
    # out of the model.
    guessed = [at for at in header.left_out() if at not in unused and header.declared[at].isNominal()]
    return blanked(as_strings(data, guessed), sorted(unused))


def with_read_inputs(header: Header, reads: Callable[[str], bool]) -> Header:
    """Return ``header`` with each left-out column that a model ``reads``, by name, made an input."""
    read = {
        at: header.attribute(at).with_role("input") for at in header.left_out() if reads(header.names[at])
    }
    return header.replacing(read) if read else header


def _schemes_in(value: Any) -> Iterator[Scheme]:
    if isinstance(value, Scheme):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _schemes_in(item)
    elif dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            yield from _schemes_in(getattr(value, field.name))


class Wrapper(MetaClassifier):
    """A meta-classifier around one classifier, whose explanations, coefficients and threshold it passes on.

    A subclass declares the option ``classifier`` and returns its trained copy from `trained_classifier`.
    """

    classifier: Any

    def trained_classifier(self) -> Classifier:
        """Return the trained copy of ``classifier``."""
        return next(child for child in self.children() if isinstance(child, Classifier))

    def trained_filters(self) -> Sequence[Filter]:
        """Return the filters that rows pass through on their way to the classifier."""
        return ()

    def why_no_inference(self) -> str | None:
        """Say why the classifier's standard errors would not hold for this model, if they would not."""
        return None

    def why_other_probabilities(self) -> str | None:
        """Say how this model's probabilities differ from the classifier's, if they do."""
        return None

    @property
    def model(self) -> Classifier:
        """The trained classifier inside. Options that count at prediction follow those of ``classifier``."""
        self.trained_header()
        child = self.trained_classifier()
        if self.follows_part():
            _follow(self.classifier, child)
        return child

    def follows_part(self) -> bool:
        """Tell whether the options that count at prediction are those of ``classifier``, and not learned."""
        return True

    @property
    def threshold(self) -> float | None:
        """The threshold of the classifier inside."""
        return self._part_with("threshold").threshold  # type: ignore[no-any-return]

    @threshold.setter
    def threshold(self, value: float | None) -> None:
        self._part_with("threshold").threshold = value

    def _part_with(self, option: str) -> Any:
        inner = self.classifier if self.header is None or self.follows_part() else self.model
        if not isinstance(inner, Wrapper) and option not in inner.declared:
            raise _NoSuchOption(str(inner.unknown_option(option)))
        return inner

    def unwrapped(self) -> Classifier:
        """Return the trained model inside this wrapper and any others."""
        return self.model.unwrapped()

    def inner_rows(self, data: Instances) -> Instances:
        """Return matched rows as the classifier inside gets them."""
        return data

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Ask the classifier inside."""
        return self.model.distributionsForInstances(self.inner_rows(data))

    def decide(self, distributions: Floats) -> Floats:
        """Let the classifier inside decide."""
        return self.model.decide(distributions)

    def explain(self, rows: Any, *arguments: Any, **keywords: Any) -> Any:
        """Return the inner model's explanation of an `Instance`, or of many rows, by its own attributes."""
        explain = self._offered("explain")
        if isinstance(rows, Instance):
            return explain(self.inner_rows(self.matched(rows.as_instances()))[0], *arguments, **keywords)
        return explain(self.inner_rows(self.matched(rows)), *arguments, **keywords)

    def coefficients(self, *arguments: Any, **keywords: Any) -> Any:
        """Return the inner model's coefficients, which are those of the attributes that reach it."""
        return self._offered("coefficients")(*arguments, **keywords)

    def inference(self, *arguments: Any, **keywords: Any) -> Any:
        """Return the inner model's standard errors and tests, unless the wrapper has made them void."""
        infer = self._offered("inference")
        if reason := self.why_no_inference():
            raise OptionError(f"{self.title()} gives no inference, because {reason}.")
        return infer(*arguments, **keywords)

    def graph(self, *arguments: Any, **keywords: Any) -> Any:
        """Return the inner tree as dot text."""
        return self._offered("graph")(*arguments, **keywords)

    def diagram(self, *arguments: Any, **keywords: Any) -> Any:
        """Return the exhibit that draws the inner tree."""
        return self._passed_on(self._offered("diagram")(*arguments, **keywords))

    def rules(self, *arguments: Any, **keywords: Any) -> Any:
        """Return the inner model's rules, which test the attributes that reach it."""
        return self._offered("rules")(*arguments, **keywords)

    def regression_terms(self, filters: Sequence[Filter] = ()) -> Any:
        """Return the inner model in terms of the attributes before the filters, for export."""
        return self._exported("regression_terms", filters)

    def tree_terms(self, filters: Sequence[Filter] = ()) -> Any:
        """Return the inner trees, and what the filters do to their attributes, for export."""
        return self._exported("tree_terms", filters)

    def _exported(self, method: str, filters: Sequence[Filter]) -> Any:
        terms = self._offered(method)
        if reason := self.why_other_probabilities():
            raise OptionError(f"{self.title()} cannot be exported, because {reason}.")
        return terms(filters=[*filters, *self.trained_filters()])

    def exhibits(self) -> list[Exhibit]:
        """Return those of the inner model, without intervals where `inference` would be refused."""
        return list(map(self._passed_on, self.model.exhibits()))

    def _passed_on(self, exhibit: Exhibit) -> Exhibit:
        if reason := self.why_no_inference():
            exhibit = without_inference(exhibit, reason)
        if isinstance(exhibit, TreeDiagram) and (change := self.why_other_probabilities()):
            caption = f"{exhibit.caption} After this tree, {self.title()}'s {change}."
            return dataclasses.replace(exhibit, caption=caption.lstrip())
        if isinstance(exhibit, Facts) and "text" in exhibit.values:
            return Facts(
                {**exhibit.values, "text": str(self).replace(str(self.model), exhibit.values["text"])}
            )
        return exhibit

    def _offered(self, method: str) -> Any:
        if not hasattr(self.model, method):
            raise OptionError(f"{self.title()} wraps {self.model.title()}, which has no {method}()")
        return getattr(self.model, method)


def innermost(classifier: Classifier) -> Classifier:
    """Return the classifier that any wrappers were given. Unlike `unwrapped`, this needs no training."""
    while isinstance(classifier, Wrapper):
        classifier = classifier.classifier
    return classifier


class _NoSuchOption(OptionError, AttributeError):
    """Also an AttributeError, so that ``hasattr`` answers for a property that the inner classifier lacks."""


def _follow(part: Scheme, child: Scheme) -> None:
    """Keep the options that count at prediction alike in a part and its trained copy, at any depth."""
    if type(part) is type(child):
        link_options(part, child)
        for inner_part, inner_child in zip(part.parts(), child.parts(), strict=False):
            _follow(inner_part, inner_child)


def require_members(members: Sequence[Classifier], target: Attribute) -> None:
    """Require, of a record, one or more members that have been trained to predict ``target``."""
    require(members, "there are no members")
    for member in members:
        require(member.header and member.header.class_attribute == target, "a classifier has another class")
