"""Averaging classifiers that were each trained on a random sample of the rows."""

from dataclasses import dataclass

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.base.exhibits import Exhibit, Facts
from wekalike.base.meta import require_members
from wekalike.base.options import Option
from wekalike.base.records import record
from wekalike.base.scheme import SchemeOption
from wekalike.classifiers.bags import Bags, OutOfBag, mean_predictions, member_seeds
from wekalike.classifiers.meta.members import Ensemble, map_members, printed_spec
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.evaluation.predictions import distributions_of
from wekalike.runtime import progress
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import CapabilityError, OptionError


@record("bagging", version=1)
@dataclass(frozen=True)
class BaggedMembers:
    """The trained members, and their out-of-bag estimate if it was asked for."""

    members: list[Classifier]
    out_of_bag: OutOfBag | None

    def check(self, header: Header) -> None:
        """Require members of this class."""
        require_members(self.members, header.class_attribute)


class Bagging(Ensemble):
    """Trains each member on a bag of rows drawn with replacement, and averages their predictions.

    Rows are drawn in proportion to their weights. The bags and the members' seeds are Weka's, and so seeds
    that differ by 1 share all their bags but one. With -O, each training row is also predicted by the members
    that did not see it, which estimates the error without a test set.

    >>> import wekalike
    >>> model = Bagging(classifier="NaiveBayes", out_of_bag=True)
    >>> model.buildClassifier(wekalike.read("datasets/diabetes.arff"))
    >>> round(model.measureOutOfBagError(), 2)
    0.25
    """

    bag_size_percent = Option(100, "-P", "Each bag's size, in percent of the rows.", minimum=1, maximum=100)
    out_of_bag = Option(False, "-O", "Estimate the error from the rows that each member did not see.")
    copies_as_weights = Option(
        False, "-represent-copies-using-weights", "Give a member each drawn row once, weighted by its count."
    )
    print_members = Option(False, "-print", "Print every member.", at_prediction=True)
    seed = Option(1, "-S", "The seed of the bags and the members.")
    iterations = Option(10, "-I", "The number of members.", minimum=1)
    classifier = SchemeOption[Classifier]("REPTree", "-W", "The member.", role="classifier", takes_rest=True)

    skipped_checks = (("weights", "a weight is a row's chance to be drawn"),)

    learned: BaggedMembers

    def buildClassifier(self, data: Instances) -> None:
        """Train a member on each bag."""
        if self.copies_as_weights and not self.classifier.getCapabilities().weights:
            raise CapabilityError(
                f"{self.classifier.title()} cannot use row weights, so leave out "
                "-represent-copies-using-weights."
            )
        bags, seeds = (
            Bags(data.weights, self.seed, self.bag_size_percent),
            member_seeds(self.seed, self.iterations),
        )
        members = map_members(
            self,
            lambda bag: self.train_child(self.classifier, self._rows_in(bags, bag, data), seed=seeds[bag]),
            range(self.iterations),
            "Bagging",
        )
        self.learned = BaggedMembers(members, _out_of_bag(members, bags, data) if self.out_of_bag else None)

    def _rows_in(self, bags: Bags, bag: int, data: Instances) -> Instances:
        if self.copies_as_weights:
            counts = bags.counts(bag)
            return data.take(counts > 0).derive(weights=counts[counts > 0].astype(float))
        rows = bags.rows(bag)
        return data.take(rows).derive(weights=np.ones(len(rows)))

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Average the members' distributions, or their numbers."""
        votes = _Votes(data)
        for member in self.learned.members:
            votes.add(slice(None), member.distributionsForInstances(data))
        return mean_predictions(votes.totals, votes.voters, data.classAttribute().isNominal())

    def measureOutOfBagError(self) -> float:
        """Return the share of the rows that is wrong out of bag or, for a number, the mean absolute error."""
        self.trained_header()
        if self.learned.out_of_bag is None:
            raise OptionError("Bagging has no out-of-bag error: train it with -O, or out_of_bag=True.")
        return self.learned.out_of_bag.error

    def exhibits(self) -> list[Exhibit]:
        """Give the out-of-bag error, if there is one."""
        self.trained_header()
        return [Facts({"out_of_bag_error": self.measureOutOfBagError()})] if self.learned.out_of_bag else []

    def toString(self) -> str:
        """Name the member, and add the members and the out-of-bag estimate if they were asked for."""
        members = self.learned.members
        text = f"Bagging with {len(members)} iterations and base learner\n\n{printed_spec(self.classifier)}"
        if self.print_members:
            text += "All the base classifiers: \n\n" + "".join(f"{member}\n\n" for member in members)
        return f"{text}{self.learned.out_of_bag or ''}"


class _Votes:
    """For each row of some data, the sum of the members' predictions, and how many members made one."""

    def __init__(self, data: Instances):
        self.totals, self.voters = np.zeros((len(data), data.numClasses())), np.zeros(len(data), np.intp)

    def add(self, rows: Ints | slice, predictions: Floats) -> None:
        is_missing = np.isnan(predictions)
        self.totals[rows] += np.where(is_missing, 0.0, predictions)
        self.voters[rows] += ~is_missing[:, 0]


def _out_of_bag(members: list[Classifier], bags: Bags, data: Instances) -> OutOfBag:
    votes = _Votes(data)
    with progress.showing(None):
        for bag, member in enumerate(members):
            unseen = np.flatnonzero(bags.counts(bag) == 0)
            votes.add(unseen, distributions_of(member, data.take(unseen)))
    return OutOfBag.of(data, votes.totals, votes.voters)
