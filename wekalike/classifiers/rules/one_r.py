"""Holte's one-attribute rule."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.options import Option
from wekalike.base.records import record, require_indices, require_shape
from wekalike.classifiers.explanations import contribution_table, explained_labels
from wekalike.classifiers.rules.intervals import NO_CLASS, commonest_classes, interval_starts
from wekalike.data.cells import codes_of, is_unseen
from wekalike.data.header import Header
from wekalike.data.instances import Instance, Instances
from wekalike.data.statistics.priors import class_prior
from wekalike.data.statistics.tallies import Tally, map_tallies, midpoints
from wekalike.java.numbers import java_double
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats, Ints

if TYPE_CHECKING:
    import pandas as pd


@record("one-r-rule", version=1)
@dataclass(frozen=True)
class Rule:
    """The class for each label or interval of one attribute, and then for a missing value."""

    column: int
    cuts: Floats  # between the intervals of a numeric attribute
    classes: Ints  # NO_CLASS for a branch that no training row took
    correct: int  # the number of training rows that the rule gets right

    def check(self, header: Header) -> None:
        """Require an attribute of ``header``, and a class for each of its branches."""
        require_indices(self.column, len(header), "column")
        require_shape(self.cuts, [None], "cuts")
        attribute = header.attribute(self.column)
        branches = attribute.numValues() if attribute.isNominal() else len(self.cuts) + 1
        require_shape(self.classes, [branches + 1], "classes")
        require_indices(self.classes, header.class_attribute.numValues(), "classes", start=NO_CLASS)


@record("one-r", version=1)
@dataclass(frozen=True)
class BestRule:
    """The best rule, or None if no attribute has a known value, and the training rows' class shares."""

    rule: Rule | None
    prior: Floats
    rows: int

    def check(self, header: Header) -> None:
        """Require the rule and the prior to fit ``header``."""
        require_shape(self.prior, [header.class_attribute.numValues()], "prior")
        if self.rule is not None:
            self.rule.check(header)


class _Branches(NamedTuple):
    """A `Rule` without its column."""

    cuts: Floats
    classes: Ints
    correct: int


class OneR(Classifier):
    """Predicts from the one attribute whose rule gets the most training rows right.

    For a nominal attribute, the rule gives each label its commonest class. A numeric attribute is cut into
    intervals, each with at least -B rows of its commonest class. Missing values get a branch of their own.

    As in Weka, a branch with no training rows predicts the first class, with a warning. An entirely new
    label, which the training file did not even declare, predicts the commonest class.

    >>> import wekalike
    >>> model = OneR()
    >>> model.buildClassifier(wekalike.read("datasets/weather.nominal.arff"))
    >>> str(model).splitlines()[0], str(model).splitlines()[-1]
    ('outlook:', '(10/14 instances correct)')
    """

    capabilities = Capabilities(attributes=("numeric", "nominal", "date"), weights=False)
    order_matters = False

    min_bucket_size = Option(6, "-B", "The fewest rows of its commonest class in an interval.", minimum=1)

    learned: BestRule

    def buildClassifier(self, data: Instances) -> None:
        """Make a rule for each attribute and keep the best, the earliest on ties."""
        data, header = data.labelled(), data.header
        prior = class_prior(data.class_values(), data.weights, data.numClasses())
        nominal, numeric = header.inputs("nominal"), header.inputs("numeric", "date")
        found = [*map_tallies(_by_label, data, nominal), *map_tallies(self._by_interval, data, numeric)]
        columns = [*nominal.tolist(), *numeric.tolist()]
        rules = [Rule(column, *branches) for column, branches in zip(columns, found, strict=True) if branches]
        best = max(rules, key=lambda rule: (rule.correct, -rule.column), default=None)
        if best is None:
            trust.warn("no-attributes", "OneR has no attribute with a known value, so it predicts as ZeroR.")
        elif header.names[best.column] in header.guessed:
            # A label that only the test rows of this file have must fare as one from another file does.
            labels = best.classes[:-1]
            labels[labels == NO_CLASS] = prior.argmax()
        self.learned = BestRule(best, prior, len(data))

    def _by_interval(self, tally: Tally) -> _Branches | None:
        """Cut a numeric attribute, and join neighbouring intervals that have the same class."""
        if not len(tally.values):
            return None
        counts = tally.cells.merged(tally.shape)
        starts = interval_starts(counts, tally.shape, self.min_bucket_size)
        # The missing values, which are the last group, make one more interval.
        interval_of = np.repeat(
            np.arange(len(starts) + 1), np.diff([*starts, len(tally.values), tally.shape[0]])
        )
        shape = len(starts) + 1, tally.class_count
        by_interval = counts._replace(groups=interval_of[counts.groups]).merged(shape)
        classes, correct = commonest_classes(by_interval, shape)
        known, for_missing = classes[:-1], classes[-1:]
        changes = np.flatnonzero(known[1:] != known[:-1]) + 1
        return _Branches(
            midpoints(tally.values, np.array(starts)[changes]),
            np.concatenate([known[:1], known[changes], for_missing]),
            int(correct.sum()),
        )

    def distributionForInstance(self, instance: Instance) -> Floats:
        """Follow the rule for one row."""
        rule = self.learned.rule
        if rule is None:
            return self.learned.prior.copy()
        return self._follow(rule, np.array([instance.value(rule.column)])).ravel()

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Give the rule's class probability 1."""
        rule = self.learned.rule
        if rule is None:
            return np.tile(self.learned.prior, (len(data), 1))
        return self._follow(rule, data.store.column(rule.column))

    def _follow(self, rule: Rule, cells: Floats) -> Floats:
        """Return rows × classes distributions for the cells of the rule's attribute."""
        header, prior = self.trained_header(), self.learned.prior
        attribute = header.attribute(rule.column)
        # A missing cell gets the branch -1, which is the last.
        if attribute.isNominal():
            classes = np.where(is_unseen(cells), prior.argmax(), rule.classes[codes_of(cells)])
        else:
            classes = rule.classes[np.where(np.isnan(cells), -1, rule.cuts.searchsorted(cells, side="right"))]
        if untaken := int(np.count_nonzero(classes == NO_CLASS)):
            trust.warn(
                "unseen-branch",
                f"OneR met a label or missing value of {attribute.name()!r} that no training row had, in "
                f"{untaken:,} row{'s' * (untaken > 1)}. As in Weka, it predicts the first class there, "
                f"{header.class_attribute.value(0)!r}, which need not be the commonest.",
            )
        distributions = np.zeros((len(cells), len(prior)))
        distributions[np.arange(len(cells)), np.maximum(classes, 0)] = 1
        return distributions

    def explain(
        self, instance: Instance | Instances | pd.DataFrame, label: str | None = None
    ) -> pd.DataFrame:
        """Return how far the attribute moves the probability of ``label`` (default: the predicted one).

        The baseline is the label's share of the training rows. ``instance`` may also be a data set or a
        DataFrame, which gives one long table with a ``row`` column.
        """
        data = self.matched(instance.as_instances() if isinstance(instance, Instance) else instance)
        labels, rule = explained_labels(self, data, label), self.learned.rule
        baselines = self.learned.prior[labels]
        changes = self.distributionsForInstances(data)[np.arange(len(data)), labels] - baselines
        columns = np.array([] if rule is None else [rule.column], np.intp)
        shares = changes[:, None].repeat(len(columns), axis=1)
        table = contribution_table(
            data, baselines, lambda rows, _: shares[rows], "probability", columns=columns
        )
        return table.drop(columns="row") if isinstance(instance, Instance) else table

    def toString(self) -> str:
        """List the branches, as Weka does."""
        header, rule = self.trained_header(), self.learned.rule
        target = header.class_attribute
        if rule is None:
            return f"OneR has no attribute, and predicts {target.value(int(self.learned.prior.argmax()))}"
        attribute = header.attribute(rule.column)
        cuts = [java_double(cut) for cut in rule.cuts]
        intervals = [*(f"< {cut}" for cut in cuts), f">= {cuts[-1]}" if cuts else "not ?"]
        branches = list(attribute.labels) if attribute.isNominal() else intervals
        if rule.classes[-1] != NO_CLASS:
            branches.append("?")
        lines = [
            f"\t{branch}\t-> {target.value(max(chosen, 0))}\n"
            for branch, chosen in zip(branches, rule.classes.tolist(), strict=False)
        ]
        return (
            f"{attribute.name()}:\n{''.join(lines)}({rule.correct}/{self.learned.rows} instances correct)\n"
        )


def _by_label(tally: Tally) -> _Branches:
    """Give each label of a nominal attribute its commonest class."""
    classes, correct = commonest_classes(tally.cells.merged(tally.shape), tally.shape)
    return _Branches(np.empty(0), classes, int(correct.sum()))
