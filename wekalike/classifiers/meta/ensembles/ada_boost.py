"""Boosting: each member is trained to mind the rows that the earlier ones got wrong."""

import math
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.exhibits import Exhibit, LineChart
from wekalike.base.guards.distributions import normalized
from wekalike.base.meta import require_members
from wekalike.base.options import Option
from wekalike.base.records import record, require, require_shape
from wekalike.base.scheme import SchemeOption
from wekalike.classifiers.meta.members import Ensemble, training_members
from wekalike.classifiers.trees.engine.measures import TOLERANCE
from wekalike.classifiers.trees.j48 import J48
from wekalike.classifiers.trees.stump.columns import sorting_once
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.java.numbers import java_double
from wekalike.java.random import Random
from wekalike.java.sorting import unstable_order
from wekalike.runtime import trust
from wekalike.runtime.arrays import Bools, Floats
from wekalike.runtime.errors import CapabilityError

# A resampled member that makes no mistake is drawn anew, up to this many times in all.
_MOST_TRIES = 10


@record("ada-boost", version=1)
@dataclass(frozen=True)
class BoostedMembers:
    """The trained members, and the share of the weight that each got wrong in its round."""

    members: list[Classifier]
    errors: Floats

    def check(self, header: Header) -> None:
        """Require members of this class, and errors that give each of several a finite vote."""
        require_members(self.members, header.class_attribute)
        require_shape(self.errors, [len(self.members)], "errors")
        require(len(self.members) == 1 or all(map(_can_boost, self.errors)), "an error is out of range")

    def votes(self) -> list[float]:
        """Return the weight of each member's vote. A lone member needs none."""
        return [math.log((1 - error) / error) for error in self.errors.tolist()]


class AdaBoostM1(Ensemble):
    """Freund and Schapire's AdaBoost.M1, which trains members in turn on reweighted rows.

    A member that gets the share e of the weight wrong has the vote ln r, with r = (1 − e) / e, and the
    weights of those rows are multiplied by r. The probabilities are the softmax of each class's votes.
    Boosting ends early at a member with no error, or with e ≥ 0.5. A member that cannot use weights gets
    rows drawn by weight. The results are Weka's.

    >>> import wekalike
    >>> model = AdaBoostM1(iterations=20)
    >>> model.buildClassifier(wekalike.read("datasets/diabetes.arff"))
    >>> print(str(model).splitlines()[-1])
    Number of performed Iterations: 20
    """

    resample = Option(False, "-Q", "Draw rows by weight, in place of handing the weights to the member.")
    weight_percent = Option(
        100, "-P", "Train on the heaviest rows, up to this percentage of the weight.", minimum=1, maximum=100
    )
    seed = Option(1, "-S", "The seed of the draws and the members.")
    iterations = Option(10, "-I", "The greatest number of members.", minimum=1)
    classifier = SchemeOption[Classifier](
        "DecisionStump", "-W", "The member.", role="classifier", takes_rest=True
    )

    capabilities = Capabilities()

    learned: BoostedMembers

    def buildClassifier(self, data: Instances) -> None:
        """Train members until there are enough, or one cannot be boosted."""
        data = data.labelled()
        if not data.weights.any():
            raise CapabilityError("AdaBoostM1 needs a training row with a weight above 0, but all are 0.")
        resamples = self.resample or not self.classifier.getCapabilities().weights
        train = self._train_on_draws if resamples else self._train_on_weights
        weights = data.weights / _total(data.weights) if resamples else data.weights
        random, rounds = Random(self.seed), self.iterations if len(data.header.inputs()) else 1
        members: list[Classifier] = []
        errors: list[float] = []
        sees_same_rows = not resamples and self.weight_percent == 100
        with (
            training_members("Boosting", rounds) as advance,
            sorting_once() if sees_same_rows else nullcontext(),
        ):
            for _ in range(rounds):
                member, error, is_wrong = train(data.derive(weights=weights), random)
                if _can_boost(error) or not members:
                    members.append(member)
                    errors.append(error)
                if not _can_boost(error):
                    break
                raised = np.where(is_wrong, weights * ((1 - error) / error), weights)
                weights = raised * _total(weights) / _total(raised)
                advance(1)
        self.learned = BoostedMembers(members, np.array(errors))
        if rounds > 1 and errors[0] > 0.5 - TOLERANCE:
            trust.warn(
                "no boosting",
                f"AdaBoostM1 stopped after one member, since that {self.classifier.title()} gets half of the "
                "training rows wrong. With many classes, boost a stronger learner, such as -W J48.",
            )

    def _train_on_weights(self, data: Instances, random: Random) -> tuple[Classifier, float, Bools]:
        member = self.train_child(self.classifier, self._heaviest(data), seed=random.nextInt())
        return member, *_mistakes(member, data)

    def _train_on_draws(self, data: Instances, random: Random) -> tuple[Classifier, float, Bools]:
        candidates = self._heaviest(data)
        for _ in range(_MOST_TRIES):
            member = self.train_child(self.classifier, self.resample_by_weight(candidates, random))
            error, is_wrong = _mistakes(member, data)
            if error >= TOLERANCE:
                break
        return member, error, is_wrong

    def _heaviest(self, data: Instances) -> Instances:
        """Return the rows that -P keeps, the heaviest first. Rows of equal weight are kept together."""
        if self.weight_percent == 100:
            return data
        order = unstable_order(data.weights)[::-1]
        weights = data.weights[order]
        last = weights.cumsum().searchsorted(_total(data.weights) * (self.weight_percent / 100), side="right")
        return data.take(order[weights >= weights[last]])

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Return the softmax of the votes for each class, or a lone member's own distributions."""
        members = self.learned.members
        if len(members) == 1:
            return members[0].distributionsForInstances(data)
        scores = np.zeros((len(data), data.numClasses()))
        for member, vote in zip(members, self.learned.votes(), strict=True):
            chosen = _voted_classes(member, member.distributionsForInstances(data))
            scores += vote * (chosen[:, None] == np.arange(data.numClasses()))
        return normalized(np.exp(scores - scores.max(axis=1, keepdims=True)))

    def exhibits(self) -> list[Exhibit]:
        """Draw each member's error, which shows how much the later rounds still add."""
        self.trained_header()
        errors = self.learned.errors
        caption = "The nearer a member's error is to 0.5, the less its vote counts."
        rounds = np.arange(1.0, len(errors) + 1)
        return (
            [LineChart("Boosting", rounds, errors, "Round", "Weighted error", caption)]
            if len(errors) > 1
            else []
        )

    def toString(self) -> str:
        """Show each member and its vote."""
        members = self.learned.members
        if len(members) == 1:
            return f"AdaBoostM1: No boosting possible, one classifier used!\n{members[0]}\n"
        listed = "".join(
            f"{member}\n\nWeight: {java_double(math.floor(100 * vote + 0.5) / 100)}\n\n"
            for member, vote in zip(members, self.learned.votes(), strict=True)
        )
        return (
            f"AdaBoostM1: Base classifiers and their weights: \n\n{listed}"
            f"Number of performed Iterations: {len(members)}\n"
        )


def _total(weights: Floats) -> float:
    """Add up in order, as Weka does. numpy's sum rounds differently, which would change later members."""
    return float(weights.cumsum()[-1])


def _can_boost(error: float) -> bool:
    return TOLERANCE <= error <= 0.5 - TOLERANCE


def _mistakes(member: Classifier, data: Instances) -> tuple[float, Bools]:
    """Return the share of the weight that a member gets wrong, and those rows."""
    distributions, actual = member.distributionsForInstances(data), data.class_values()
    error = _total(data.weights * (member.decide(distributions) != actual)) / _total(data.weights)
    return error, _voted_classes(member, distributions) != actual


def _voted_classes(member: Classifier, distributions: Floats) -> Floats:
    """Return the class that a member votes for. Weka's J48 takes the first of nearly equal ones."""
    if not isinstance(member, J48):
        return member.decide(distributions)
    is_likeliest = distributions >= distributions.max(axis=1, keepdims=True) - TOLERANCE
    return np.asarray(is_likeliest.argmax(axis=1), dtype=float)
