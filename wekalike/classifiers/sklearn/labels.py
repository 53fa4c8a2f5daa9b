"""How class labels go to an estimator, and how its decisions come back."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from wekalike.data.attribute import Attribute
from wekalike.runtime.arrays import Ints
from wekalike.runtime.errors import OptionError
from wekalike.runtime.text import listing

_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,18})(\.0*)?")
_TRUTHS = {"false": False, "true": True}


def label_values(estimator: Any, target: Attribute, present: Ints) -> dict[int, Any]:
    """Return the ``y`` that the estimator gets for each label position in ``present``.

    The fit must be the one that scikit-learn gives on the labels themselves, in whatever order we declare
    them. So an estimator whose parameters name labels gets the labels. Any other gets 0, 1, 2, ... in the
    labels' sorted order: that fit is the same, and libraries such as XGBoost take nothing else.
    """
    named = list(_named_labels(estimator.get_params()))
    values = _as_python_values(target.labels)
    if any(isinstance(label, str) for label in named):
        values = list(target.labels)
    elif named and isinstance(values[0], str):
        if values != sorted(values):
            raise OptionError(
                f"{type(estimator).__name__} names the class {named[0]!r}, but the labels of "
                f"{target.name()!r} are {listing(target.labels)}. Name one of those."
            )
        values = list(range(len(values)))  # Our order and scikit-learn's agree on what a position means.
    # A score such as "f1" is for the label 1, without naming it.
    is_scored_by_number = getattr(estimator, "scoring", None) and not isinstance(values[0], str)
    if named or is_scored_by_number:
        return {position: values[position] for position in present.tolist()}
    ranks = {position: rank for rank, position in enumerate(sorted(present.tolist(), key=values.__getitem__))}
    return {position: ranks[position] for position in present.tolist()}


def _as_python_values(labels: tuple[str, ...]) -> list[Any]:
    """Return labels as pandas would read them: as whole numbers, as truth values, or else as text."""
    numbers = {label: int(found[1]) for label in labels if (found := _WHOLE_NUMBER.fullmatch(label))}
    truths = {label: _TRUTHS[label.lower()] for label in labels if label.lower() in _TRUTHS}
    for values in (numbers, truths):
        if len(set(values.values())) == len(labels):
            return list(values.values())
    return list(labels)


def _named_labels(parameters: dict[str, Any]) -> Iterator[Any]:
    """Yield the labels that parameters mention, also those in a search's grid or a scorer."""
    for path, setting in parameters.items():
        name = path.rpartition("__")[2]
        for value in setting if isinstance(setting, list | tuple) else [setting]:
            if name == "class_weight" and isinstance(value, dict):
                yield from value
            elif name in ("pos_label", "constant") and value is not None:
                yield value
            elif name in ("param_grid", "param_distributions") and isinstance(value, dict):
                yield from _named_labels(value)
            elif name == "scoring":
                yield from _named_labels(getattr(value, "_kwargs", {}))


class ThresholdRule(NamedTuple):
    """Predict ``positive``, one of the estimator's two classes, when its score reaches ``threshold``."""

    positive: Any
    threshold: float
    is_probability: bool  # whether that score is a probability


def threshold_rule(fitted: Any) -> ThresholdRule | None:
    """Return the rule of a classifier with a fixed or tuned threshold, also inside a pipeline or a search."""
    from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
    from sklearn.pipeline import Pipeline

    if isinstance(fitted, Pipeline):
        return threshold_rule(fitted[-1])
    if hasattr(fitted, "best_estimator_"):
        return threshold_rule(fitted.best_estimator_)
    if isinstance(fitted, FixedThresholdClassifier):
        positive, threshold = fitted.pos_label, 0.5 if fitted.threshold == "auto" else fitted.threshold
    elif isinstance(fitted, TunedThresholdClassifierCV):
        positive, threshold = getattr(fitted.scoring, "_kwargs", {}).get("pos_label"), fitted.best_threshold_
    else:
        return None
    is_probability = fitted.response_method != "decision_function" and hasattr(fitted, "predict_proba")
    return ThresholdRule(fitted.classes_[1] if positive is None else positive, threshold, is_probability)


def has_deciding_probabilities(fitted: Any) -> bool:
    """Tell whether an estimator gives probabilities, and does not decide by a threshold on another score."""
    rule = threshold_rule(fitted)
    return hasattr(fitted, "predict_proba") and (rule is None or rule.is_probability)
