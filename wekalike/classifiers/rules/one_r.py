"""Holte's one-attribute rule."""

from dataclasses import dataclass

import numpy as np

from wekalike.base.capabilities import Capabilities
from wekalike.base.classifier import Classifier
from wekalike.base.options import Option
from wekalike.base.storable import storable
from wekalike.data.instance import Instance
from wekalike.data.instances import Instances
from wekalike.data.priors import class_prior
from wekalike.data.tallies import Tally, map_tallies, midpoints
from wekalike.java.numbers import java_double
from wekalike.runtime import trust
from wekalike.runtime.arrays import Floats, Ints

_UNSEEN = -1


@storable("one-r-rule")
@dataclass
class Rule:
    """The class for each label or interval of one attribute, and then for a missing value."""

    cuts: Floats
    classes: Ints  # -1 where no training row went
    correct: int


class OneR(Classifier):
    """Predicts from the one attribute whose rule gets the most training rows right.

    A nominal attribute gives each label its commonest class. A numeric one is cut into intervals, each
    with at least the minimum number of rows of its commonest class. A missing value is one more branch.
    As in Weka, a branch that no training row took predicts the first class; a warning says so.
    """

    capabilities = Capabilities(attributes=("numeric", "nominal", "date"), weights=False)
    order_matters = False

    min_bucket_size = Option(6, "-B", "The fewest rows of its commonest class in an interval.", minimum=1)

    def buildClassifier(self, data: Instances) -> None:
        """Make a rule for each attribute and keep the best, the earliest on ties."""
        data = data.labelled()
        nominal, numeric = data.header.inputs("nominal"), data.header.inputs("numeric", "date")
        rules = map_tallies(_label_rule, data, nominal) + map_tallies(self._interval_rule, data, numeric)
        found = dict(zip([*nominal.tolist(), *numeric.tolist()], rules, strict=True))
        self.column: int = max(sorted(found), key=lambda column: _score(found[column]), default=-1)
        self.rule: Rule | None = found.get(self.column)
        self.rows = len(data)
        self.prior = class_prior(data.class_values(), data.weights, data.numClasses())
        if self.rule is None:
            trust.warn("no-attributes", "OneR has no attribute with a known value, so it predicts as ZeroR.")

    def _interval_rule(self, tally: Tally) -> Rule | None:
        if not len(tally.values):
            return None
        counts = tally.weights.astype(np.int32)
        below = np.zeros((len(counts) + 1, counts.shape[1]), dtype=np.int32)
        counts.cumsum(axis=0, out=below[1:])
        edges = _interval_edges(counts, below, self.min_bucket_size)
        intervals = np.diff(below[edges], axis=0)
        classes = intervals.argmax(axis=1)
        changes = np.flatnonzero(classes[1:] != classes[:-1]) + 1
        return Rule(
            midpoints(tally.values, edges[changes]),
            np.concatenate([classes[:1], classes[changes], _commonest(tally.missing[None])]),
            int(intervals.max(axis=1).sum() + tally.missing.max()),
        )

    def distributionForInstance(self, instance: Instance) -> Floats:
        """Follow the rule for one row."""
        if self.rule is None:
            return self.prior.copy()
        return self._follow(self.rule, np.array([instance.value(self.column)]))[0]  # type: ignore[no-any-return]

    def distributionsForInstances(self, data: Instances) -> Floats:
        """Give the rule's class probability 1."""
        if self.rule is None:
            return np.tile(self.prior, (len(data), 1))
        return self._follow(self.rule, data.store.column(self.column))

    def _follow(self, rule: Rule, values: Floats) -> Floats:
        header = self.trained_header()
        attribute = header.attributes[self.column]
        branches = values if attribute.isNominal() else rule.cuts.searchsorted(values, side="right")
        classes = rule.classes[np.where(np.isnan(values), -1, branches).astype(np.intp)]
        if unseen := int(np.count_nonzero(classes == _UNSEEN)):
            trust.warn(
                "unseen-branch",
                f"OneR met a label or missing value of {attribute.name()!r} that no training row had, in "
                f"{unseen:,} row{'s' * (unseen > 1)}. As in Weka, it predicts the first class there, "
                f"{header.class_attribute.value(0)!r}, which need not be the commonest.",
            )
        return (np.maximum(classes, 0)[:, None] == np.arange(len(self.prior))).astype(float)  # type: ignore[no-any-return]

    def toString(self) -> str:
        """List the branches, as Weka does."""
        header = self.trained_header()
        target, attribute = header.class_attribute, header.attributes[self.column]
        if self.rule is None:
            return f"OneR has no attribute, and predicts {target.value(int(self.prior.argmax()))}"
        cuts = [java_double(cut) for cut in self.rule.cuts]
        intervals = [*(f"< {cut}" for cut in cuts), f">= {cuts[-1]}" if cuts else "not ?"]
        branches = [*(attribute.labels if attribute.isNominal() else intervals), "?"]
        if self.rule.classes[-1] == _UNSEEN:
            branches.pop()
        lines = [
            f"\t{branch}\t-> {target.value(max(chosen, 0))}\n"
            for branch, chosen in zip(branches, self.rule.classes.tolist(), strict=False)
        ]
        return f"{attribute.name()}:\n{''.join(lines)}({self.rule.correct}/{self.rows} instances correct)\n"


def _score(rule: Rule | None) -> int:
    return -1 if rule is None else rule.correct


def _commonest(counts: Floats) -> Ints:
    return np.where(counts.any(axis=1), counts.argmax(axis=1), _UNSEEN)


def _label_rule(tally: Tally) -> Rule | None:
    counts = np.vstack([tally.weights, tally.missing])
    return Rule(np.empty(0), _commonest(counts), int(counts.max(axis=1).sum()))


def _interval_edges(counts: Ints, below: Ints, least: int) -> Ints:
    """Return where each interval starts among the distinct values, and where the last one ends.

    An interval grows until some class has ``least`` rows, and then for as long as each next value has the
    same commonest class. That end is worked out for every possible start at once, and then followed.
    """
    size, positions = len(counts), np.arange(len(counts), dtype=np.int32)
    filled = np.full(size, size, dtype=np.int32)
    for label in np.flatnonzero(below[-1] >= least):
        ends = np.append(np.repeat(positions + 1, counts[:, label]), np.int32(size))
        np.minimum(filled, ends[least - 1 :].take(below[:-1, label], mode="clip"), out=filled)
    commonest = (below.take(filled, axis=0) - below[:-1]).argmax(axis=1)
    own = np.append(counts.argmax(axis=1), -1)
    run_ends = np.append(np.flatnonzero(own[1:] != own[:-1]) + 1, size + 1)
    run_end = np.repeat(run_ends, np.diff(run_ends, prepend=0))
    following = np.where(own[filled] == commonest, run_end[filled], filled).data
    edges, edge = [0], 0
    while edge < size:
        edge = following[edge]
        edges.append(edge)
    return np.array(edges)
