"""Many classes, with a learner that only tells two apart."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.guards.distributions import normalized
from wekalike.base.meta import require_members
from wekalike.base.options import Option
from wekalike.base.records import record, require, require_indices, require_shape
from wekalike.base.scheme import SchemeOption
from wekalike.classifiers.coupling import couple
from wekalike.classifiers.meta.members import Ensemble, map_members, rows_for
from wekalike.classifiers.meta.reductions import output_codes
from wekalike.classifiers.meta.reductions.output_codes import FIRST, SECOND, UNUSED
from wekalike.classifiers.meta.reductions.recoding import each_prediction, with_class
from wekalike.classifiers.trees.engine.measures import TOLERANCE
from wekalike.classifiers.trees.greedy.seeds import tree_generator
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.evaluation.baseline import prior_of
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError

ONE_AGAINST_ALL, RANDOM_CODE, EXHAUSTIVE_CODE, ONE_AGAINST_ONE = range(4)
MOST_MEMBERS = 20_000

# How the members' probabilities become each label's score.
Decoding: TypeAlias = Literal["single member", "own side", "sum", "log loss", "votes", "coupling"]


@record("multi-class", version=1)
@dataclass(frozen=True)
class CodedMembers:
    """A member for each row of ``code``, or None where it had no rows, and the weight of each one's rows."""

    members: list[Classifier | None]
    code: Ints
    member_weights: Floats
    decoding: Decoding
    prior: Floats  # for a row that no label scores on

    def check(self, header: Header) -> None:
        """Require a code for this class, and members of two labels."""
        labels, trained = header.class_attribute.numValues(), self.trained()
        require_shape(self.code, [len(self.members), labels], "code")
        require_indices(self.code, SECOND + 1, "code", start=UNUSED)
        require_shape(self.member_weights, [len(self.members)], "member_weights")
        require_shape(self.prior, [labels], "prior")
        if self.decoding == "single member":
            require_members(trained, header.class_attribute)
            return
        for member in trained:
            require(
                member.header and member.header.class_attribute.numValues() == 2, "a member needs two labels"
            )
        if self.decoding in ("votes", "coupling"):
            require(np.array_equal(self.code, output_codes.one_against_one(labels)), "code lacks a pair")

    def trained(self) -> list[Classifier]:
        """Return the members that had rows."""
        return [member for member in self.members if member is not None]


class MultiClassClassifier(Ensemble):
    """Divides a problem with many classes into problems with two, and trains a member on each.

    With -M 0 each label's score is the probability from its own member. With the codes -M 1 and -M 2, it is
    the sum of the probabilities of its side, or with -L their product. With -M 3 each pair of labels votes,
    or -P couples the pairs' probabilities. The scores are scaled to add up to 1. With two labels, the one
    member does the work. The results are Weka's.

    >>> import wekalike
    >>> data = wekalike.read("datasets/iris.arff")
    >>> model = MultiClassClassifier(method=3, classifier="NaiveBayes")
    >>> model.buildClassifier(data)
    >>> model.distributionForInstance(data[0]).round(2).tolist()
    [0.67, 0.33, 0.0]
    """

    method = Option(
        ONE_AGAINST_ALL,
        "-M",
        "0 is one against all, 1 a random code, 2 the exhaustive code, and 3 one against one.",
        minimum=0,
        maximum=3,
    )
    pairwise_coupling = Option(
        False, "-P", "With -M 3: combine the pairs' probabilities, and not their votes."
    )
    log_loss_decoding = Option(False, "-L", "With -M 1 or 2: multiply the probabilities, in place of adding.")
    random_width = Option(
        2.0, "-R", "With -M 1: the number of members per label.", above=0, maximum=MOST_MEMBERS
    )
    seed = Option(1, "-S", "The seed of the random code.")
    classifier = SchemeOption[Classifier]("Logistic", "-W", "The member.", role="classifier", takes_rest=True)

    capabilities = Capabilities()

    learned: CodedMembers

    def getCapabilities(self) -> Capabilities:
        """Take what the member takes, with any number of labels."""
        return replace(super().getCapabilities(), maximum_labels=None)

    def buildClassifier(self, data: Instances) -> None:
        """Train a member for each row of the code."""
        data, labels = rows_for(self.classifier, data.labelled(), self.seed), data.numClasses()
        decoding = self._decoding(labels)
        if decoding == "single member":
            code: Ints = np.arange(labels)[None]
            members: list[Classifier | None] = [self.train_child(self.classifier, data)]
        else:
            code = self._code(data)
            members = map_members(
                self, lambda sides: self._train_member(data, sides), list(code), "Training members"
            )
        class_weights = np.bincount(data.class_values().astype(np.intp), data.weights, labels)
        self.learned = CodedMembers(members, code, (code != UNUSED) @ class_weights, decoding, prior_of(data))

    def _code(self, data: Instances) -> Ints:
        labels = data.numClasses()
        counts = [
            labels,
            max(2, int(labels * self.random_width)),
            2 ** (labels - 1) - 1,
            labels * (labels - 1) // 2,
        ]
        if counts[self.method] > MOST_MEMBERS:
            raise CapabilityError(
                f"with {labels:,} labels, -M {self.method} needs more than the {MOST_MEMBERS:,} members that "
                "MultiClassClassifier allows. Choose -M 0, or -M 1 with a small -R."
            )
        if self.method == RANDOM_CODE:
            random = tree_generator(data, np.arange(len(data)), self.seed)
            return output_codes.random_code(labels, counts[RANDOM_CODE], random)
        if self.method == EXHAUSTIVE_CODE:
            return output_codes.exhaustive(labels)
        is_pairwise = self.method == ONE_AGAINST_ONE
        return output_codes.one_against_one(labels) if is_pairwise else output_codes.one_against_all(labels)

    def _decoding(self, labels: int) -> Decoding:
        if labels <= 2:
            return "single member"
        if self.method == ONE_AGAINST_ALL:
            return "own side"
        if self.method == ONE_AGAINST_ONE:
            return "coupling" if self.pairwise_coupling else "votes"
        return "log loss" if self.log_loss_decoding else "sum"

    def _train_member(self, data: Instances, sides: Ints) -> Classifier | None:
        """Train on the problem that gives each label one of these ``sides``, which get Weka's names."""
        labels, cells = data.classAttribute().labels, sides[data.class_values().astype(np.intp)].astype(float)
        if self.method == ONE_AGAINST_ONE:
            if not (used := cells != UNUSED).any():
                return None
            names = [labels[label] for label in np.flatnonzero(sides != UNUSED)]
            return self.train_child(self.classifier, with_class(data.take(used), names, cells[used]))
        second = np.flatnonzero(sides == SECOND).tolist()
        name = labels[second[0]] if len(second) == 1 else "_".join(str(label + 1) for label in second)
        return self.train_child(self.classifier, with_class(data, [f"neg_{name}", f"pos_{name}"], cells))

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Decode what the members predict."""
        learned = self.learned
        if learned.decoding == "single member":
            return learned.trained()[0].distributionsForInstances(data)
        has_member = np.array([member is not None for member in learned.members])
        predictions = each_prediction(learned.trained(), data)
        if learned.decoding == "coupling":
            first_wins = np.zeros((len(data), len(has_member)))
            first_wins[:, has_member] = np.column_stack([pair[:, FIRST] for pair in predictions])
            return couple(first_wins, learned.member_weights)
        scores = np.zeros((len(data), data.numClasses()))
        for sides, pair in zip(learned.code[has_member], predictions, strict=True):
            used = np.flatnonzero(sides == SECOND if learned.decoding == "own side" else sides != UNUSED)
            scores[:, used] += _side_scores(pair, learned.decoding)[:, sides[used]]
        if learned.decoding == "log loss":
            scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.where(scores.sum(axis=1, keepdims=True) > TOLERANCE, normalized(scores), learned.prior)

    def decide(self, distributions: Floats) -> Floats:
        """Choose the likeliest label or, with two labels, let the one member decide."""
        self.trained_header()
        if self.learned.decoding == "single member":
            return self.learned.trained()[0].decide(distributions)
        return super().decide(distributions)

    def toString(self) -> str:
        """Show each member under the labels that it tells apart."""
        text = "MultiClassClassifier\n\n"
        for number, (member, sides) in enumerate(
            zip(self.learned.members, self.learned.code, strict=True), 1
        ):
            about = (
                " Skipped (no training examples)\n"
                if member is None
                else f"{self._heading(sides)}\n{member}\n\n"
            )
            text += f"Classifier {number}{about}"
        return text

    def _heading(self, sides: Ints) -> str:
        first, second = (
            [str(label + 1) for label in np.flatnonzero(sides == side)] for side in (FIRST, SECOND)
        )
        if self.learned.decoding == "single member":
            return ""
        if self.learned.decoding in ("votes", "coupling"):
            return f", {first[0]} vs {second[0]}"
        spaced, listed = " ".join(second), ",".join(second)
        return f", using indicator values: Strings: {spaced} \nInvert: false\nCols: {listed}\n"


def _side_scores(pair: Floats, decoding: Decoding) -> Floats:
    """Turn one member's rows × 2 probabilities into what it adds to the labels of either side."""
    if decoding == "votes":  # A tie goes to the second label.
        first_wins = pair[:, FIRST] > pair[:, SECOND]
        return np.column_stack([first_wins, ~first_wins]).astype(float)
    if decoding == "log loss":  # One certain member must not rule a label out.
        return np.asarray(np.log(TOLERANCE + (1 - 2 * TOLERANCE) * pair))
    return pair
