"""Learning how to combine the predictions of different classifiers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.lookup import registry
from wekalike.base.meta import require_members
from wekalike.base.options import Option
from wekalike.base.records import record, require
from wekalike.base.scheme import SchemeOption
from wekalike.classifiers.meta.members import Ensemble, MembersOption, map_members, out_of_fold_predictions
from wekalike.classifiers.rules.zero_r import ZeroR
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instances import Instances
from wekalike.data.storage import Dense
from wekalike.evaluation.folds import inner_folds
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats


@record("stacking", version=1)
@dataclass(frozen=True)
class Stack:
    """The trained members, the header of their predictions, and the classifier that combines those."""

    members: list[Classifier]
    meta_header: Header
    meta_classifier: Classifier

    def check(self, header: Header) -> None:
        """Require classifiers of this class, and a column for each number that a member predicts."""
        target = header.class_attribute
        require_members([*self.members, self.meta_classifier], target)
        columns = len(self.members) * max(target.numValues(), 1)
        fits = len(self.meta_header) == columns + 1 and self.meta_header.class_index == columns
        require(
            self.members and fits and not self.meta_header.label_counts[:-1].any(), "meta_header does not fit"
        )


class Stacking(Ensemble):
    """Trains a meta classifier to predict the class from the members' predictions.

    The members are cross-validated on the training rows, so that the meta classifier learns from
    predictions of rows that they had not seen. Then they are trained on all rows. Choose the meta classifier
    with -M: Weka's default, ZeroR, ignores the members. Unlike Weka's, this one takes row weights.

    >>> import wekalike
    >>> model = Stacking(classifiers=["NaiveBayes", "OneR"], meta_classifier="Logistic -R 1")
    >>> model.buildClassifier(wekalike.read("datasets/diabetes.arff"))
    >>> model.children()[-1].header.names[0]
    'weka.classifiers.bayes.NaiveBayes-1:tested_negative'
    """

    folds = Option(10, "-X", "The number of inner folds.", minimum=2)
    meta_classifier = SchemeOption[Classifier](
        "ZeroR", "-M", "The classifier that combines the members, and its options.", role="classifier"
    )
    seed = Option(1, "-S", "The seed of the inner folds.")
    classifiers = MembersOption()

    skipped_checks = (("weights", "repeated rows fall into other inner folds"),)

    learned: Stack

    def classifier_parts(self) -> list[Classifier]:
        """Return the members, which are the classifiers that see the data."""
        return self.classifiers

    def getCapabilities(self) -> Capabilities:
        """Take the data that all members take, with a class that the meta classifier takes too."""
        members, top = super().getCapabilities(), self.meta_classifier.getCapabilities().classes
        kinds = [kind for kind in members.classes or () if top is None or kind in top]
        return replace(members, classes=kinds or members.classes, minimum_rows=members.minimum_rows + 1)

    def buildClassifier(self, data: Instances) -> None:
        """Cross-validate the members, train the meta classifier on their predictions, and train them anew."""
        if type(self.meta_classifier) is ZeroR:
            trust.warn(
                "stacking",
                "Stacking's meta classifier is ZeroR, which ignores the members. Choose one with -M, such as "
                f"-M {'Logistic' if data.classAttribute().isNominal() else 'LinearRegression'}.",
            )
        data = data.labelled()
        folds = list(inner_folds(data, self.folds, self.seed))
        held_out, tested = out_of_fold_predictions(self, self.classifiers, data, folds, "Stacking")
        header = _meta_header(self.classifiers, data.classAttribute())
        meta_data = _meta_rows(header, held_out, data.take(tested))
        meta_classifier = self.train_child(self.meta_classifier, meta_data)
        # Weka's members see the rows in the order of the folds. Folds by time never test on the earliest.
        in_order = data.take(np.append(np.setdiff1d(np.arange(len(data)), tested), tested))
        members = map_members(
            self, lambda part: self.train_child(part, in_order), self.classifiers, "Training members"
        )
        self.learned = Stack(members, header, meta_classifier)

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Ask the members, and then the meta classifier."""
        predictions = np.hstack([member.distributionsForInstances(data) for member in self.learned.members])
        rows = _meta_rows(self.learned.meta_header, predictions, data)
        return self.learned.meta_classifier.distributionsForInstances(rows)

    def decide(self, distributions: Floats) -> Floats:
        """Let the meta classifier decide."""
        self.trained_header()
        return self.learned.meta_classifier.decide(distributions)

    def toString(self) -> str:
        """Show the members and the meta classifier."""
        members = "".join(f"{member}\n\n" for member in self.learned.members)
        return (
            f"Stacking\n\nBase classifiers\n\n{members}\n\nMeta classifier\n\n{self.learned.meta_classifier}"
        )


def _meta_header(parts: Sequence[Classifier], target: Attribute) -> Header:
    """Return a column for each member and label, named as in Weka, and then the class."""
    endings = [f":{label}" for label in target.labels] or [""]
    columns = [
        Attribute(f"{registry.full_name(type(part))}-{number}{ending}")
        for number, part in enumerate(parts, 1)
        for ending in endings
    ]
    return Header([*columns, target], len(columns))


def _meta_rows(header: Header, predictions: Floats, rows: Instances) -> Instances:
    """Return the members' ``predictions`` of some rows as data, with those rows' classes and weights."""
    return rows.derive(header, Dense(np.column_stack([predictions, rows.class_values()])))
