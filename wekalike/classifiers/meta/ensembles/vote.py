"""Combining the predictions of different classifiers by a fixed rule."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.base.guards.distributions import normalized
from wekalike.base.meta import require_members
from wekalike.base.options import Option
from wekalike.base.records import record, require
from wekalike.classifiers.meta.members import (
    Ensemble,
    MembersOption,
    map_members,
    printed_spec,
    rows_for,
)
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import CapabilityError

_RULE_NAMES = {
    "AVG": "Average",
    "PROD": "Product",
    "MAJ": "Majority Voting",
    "MIN": "Minimum",
    "MAX": "Maximum",
    "MED": "Median",
}
_FOR_LABELS = ("AVG", "PROD", "MAJ", "MIN", "MAX")
_FOR_NUMBERS = ("AVG", "MIN", "MAX", "MED")


class _RuleOption(Option[str]):
    def convert(self, value: Any) -> str:
        return super().convert(value.upper() if isinstance(value, str) else value)


@record("vote", version=1)
@dataclass(frozen=True)
class Voters:
    """The trained members, and the rule that combines them."""

    members: list[Classifier]
    rule: str

    def check(self, header: Header) -> None:
        """Require members of this class, and a rule that suits it."""
        require_members(self.members, header.class_attribute)
        require(self.rule in _rules_for(header), "the rule does not suit the class")


class Vote(Ensemble):
    """Trains several classifiers on the same rows, and combines their predictions.

    AVG, PROD, MIN and MAX apply to each class's probabilities, which are then scaled to add up to 1. Under
    MAJ, the class that most members find likeliest gets probability 1, and AVG breaks a tie. A numeric class
    takes AVG, MIN, MAX or MED. MED is the true median, where Weka's takes the least of three predictions.

    >>> import wekalike
    >>> data = wekalike.read("datasets/iris.arff")
    >>> model = Vote(classifiers=["NaiveBayes", "OneR", "DecisionStump"], rule="MAJ")
    >>> model.buildClassifier(data)
    >>> model.distributionForInstance(data[149]).tolist()
    [0.0, 0.0, 1.0]
    """

    seed = Option(1, "-S", "The seed of the rows drawn for a member that cannot use weights.")
    classifiers = MembersOption()
    rule = _RuleOption("AVG", "-R", "How the predictions are combined.", choices=list(_RULE_NAMES))
    print_members = Option(
        True, "-do-not-print", "Leave the members out of the printed model.", at_prediction=True
    )

    learned: Voters

    def buildClassifier(self, data: Instances) -> None:
        """Train every member, each with its own seed."""
        if self.rule not in (rules := _rules_for(data.header)):
            target = data.classAttribute()
            raise CapabilityError(
                f"Vote's rule {self.rule} does not suit the {target.kind} class {target.name()!r}. "
                f"Give -R one of {', '.join(rules)}."
            )
        data = data.labelled()
        members = map_members(
            self,
            lambda part: self.train_child(part, rows_for(part, data, self.seed)),
            self.classifiers,
            "Training members",
        )
        self.learned = Voters(members, self.rule)

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Combine the members' predictions."""
        predictions = np.array([member.distributionsForInstances(data) for member in self.learned.members])
        combine = _combine_distributions if data.classAttribute().isNominal() else _combine_numbers
        return combine(predictions, self.learned.rule)

    def toString(self) -> str:
        """List the members and the rule, and then each model."""
        members = self.learned.members
        text = "Vote combines the probability distributions of these base learners:\n"
        text += "".join(f"\t{printed_spec(member)}\n" for member in members)
        text += f"using the '{_RULE_NAMES[self.learned.rule]}' combination rule \n"
        if self.print_members:
            text += "\nAll the models:\n\n" + "".join(f"{member}\n" for member in members)
        return text


def _rules_for(header: Header) -> tuple[str, ...]:
    return _FOR_LABELS if header.class_attribute.isNominal() else _FOR_NUMBERS


def _combine_distributions(predictions: Floats, rule: str) -> Floats:
    """Combine members × rows × classes into rows × classes."""
    if rule == "MAJ":
        return _majority(predictions)
    operation: Any = {"AVG": np.add, "PROD": np.multiply, "MIN": np.minimum, "MAX": np.maximum}[rule]
    return normalized(functools.reduce(operation, predictions))


def _majority(predictions: Floats) -> Floats:
    """A member votes for every class that shares its highest probability."""
    votes = ((predictions == predictions.max(axis=2, keepdims=True)) & (predictions > 0)).sum(axis=0)
    most = votes.max(axis=1, keepdims=True)
    is_tied = (votes == most).sum(axis=1) > 1
    winners = np.where(
        is_tied, _combine_distributions(predictions, "AVG").argmax(axis=1), votes.argmax(axis=1)
    )
    return np.asarray((winners[:, None] == np.arange(votes.shape[1])) & (most > 0), dtype=float)


def _combine_numbers(predictions: Floats, rule: str) -> Floats:
    """Combine members × rows × 1 into rows × 1, without the members that predict nothing."""
    operation: Any = {"AVG": np.nanmean, "MIN": np.nanmin, "MAX": np.nanmax, "MED": np.nanmedian}[rule]
    combined = np.full(predictions.shape[1:], np.nan)
    is_answered = ~np.isnan(predictions).all(axis=0)
    if is_answered.any():
        combined[is_answered] = operation(predictions[:, is_answered], axis=0)
    return combined
