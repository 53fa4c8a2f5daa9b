"""Permutation importance: how much worse held-out rows are predicted once an attribute is shuffled."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.base.exhibits import IntervalChart
from wekalike.base.guards import data_checks
from wekalike.data.instances import Instances
from wekalike.data.table import replace_columns
from wekalike.evaluation.figures.metrics import Metric
from wekalike.evaluation.predictions import Predictions, predict
from wekalike.java.numbers import fixed
from wekalike.java.random import Random
from wekalike.runtime import progress, trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import DataError, OptionError
from wekalike.runtime.text import table_lines

if TYPE_CHECKING:
    import pandas as pd

TITLE = "Permutation importance"
USUAL_REPEATS = 5


class HeldOut(NamedTuple):
    """A trained model, rows that it has not seen, and ZeroR's distribution on its training rows, if known."""

    model: Classifier
    data: Instances
    prior: Floats | None = None


class Importance(NamedTuple):
    """By how much ``metric`` worsens from ``baseline`` for each of ``names``, the most important first.

    ``means`` and ``deviations`` are taken over the ``repeats``.
    """

    metric: str
    baseline: float
    repeats: int
    names: list[str]
    means: Floats
    deviations: Floats

    def to_pandas(self) -> pd.DataFrame:
        """Return a row per attribute. The metric, baseline and repeats go into ``attrs``."""
        import pandas as pd

        frame = pd.DataFrame({"attribute": self.names, "importance": self.means, "std": self.deviations})
        frame.attrs.update(metric=self.metric, baseline=self.baseline, repeats=self.repeats)
        return frame

    def chart(self) -> IntervalChart:
        """Return the exhibit that draws the importances."""
        return importance_chart(self.names, self.means, self.deviations, self.metric)

    def __str__(self) -> str:
        rows = [
            [fixed(mean, 4), fixed(deviation, 4), name]
            for name, mean, deviation in zip(self.names, self.means, self.deviations, strict=True)
        ]
        lines = [
            f"=== {TITLE} ===\n",
            f"How much {self.metric} worsens from {fixed(self.baseline, 4)} when an attribute is shuffled "
            f"among the test rows ({self.repeats} shuffle{'s' * (self.repeats > 1)} each).\n",
            *table_lines([["Importance", "Std. dev.", "Attribute"], *rows], left=(2,)),
        ]
        return "\n".join(lines) + "\n"


def importance_chart(names: Sequence[str], means: Floats, deviations: Floats, metric: str) -> IntervalChart:
    """Return a chart of each mean, with one standard deviation on either side."""
    caption = "Each line spans one standard deviation of the shuffles on either side of their mean."
    return IntervalChart(
        TITLE, names, means, means - deviations, means + deviations, f"Loss in {metric}", caption
    )


def permutation_importance(
    model: Classifier, data: Any, metric: str | None = None, repeats: int = USUAL_REPEATS, seed: int = 1
) -> pd.DataFrame:
    """Measure how much a trained ``model`` relies on each attribute, on ``data`` that it has not seen.

    ``data`` is `Instances` or a DataFrame, with the class. Each attribute in turn is shuffled among the rows,
    ``repeats`` times, by a generator with this ``seed``. Its importance is the mean amount by which
    ``metric`` worsens: by default Percent_correct or, for a numeric class, Root_mean_squared_error. The
    result has the columns ``attribute``, ``importance`` and ``std``, the most important attribute first.

    >>> import wekalike
    >>> data = wekalike.read("datasets/diabetes.arff")
    >>> model = wekalike.classifiers.NaiveBayes()
    >>> model.buildClassifier(data[:500])
    >>> permutation_importance(model, data[500:], "auc")["attribute"][0]
    'plas'
    """
    return pooled_importance([HeldOut(model, model.matched(data))], metric, repeats, seed).to_pandas()


def pooled_importance(tests: Sequence[HeldOut], metric: str | None, repeats: int, seed: int) -> Importance:
    """Return the importances over the pooled predictions of several tests, such as folds.

    Values are shuffled among the rows of all the tests, so even a fold of one row gets another value.
    """
    if repeats < 1:
        raise OptionError(f"the number of repeats must be at least 1, not {repeats}")
    header = tests[0].model.trained_header()
    measure, trials = Metric(metric, header), [_Trial(test) for test in tests]
    baseline = measure.score(trial.unshuffled for trial in trials)
    if math.isnan(baseline):
        raise DataError(
            f"{measure.name} is undefined on these rows, so it gives no importance. Check that they have "
            f"values for the class {header.class_attribute.name()!r}, or choose another metric."
        )
    ends = np.cumsum([len(trial.rows) for trial in trials])
    # All attributes get the same shuffles, so that chance adds less to the differences between them.
    random = Random(seed)
    shuffles = [random.permutation(int(ends[-1])) for _ in range(repeats)]
    inputs = header.inputs().tolist()
    losses = np.zeros((len(inputs), repeats))
    with progress.task(TITLE, len(inputs)) as advance, data_checks.already_done(), trust.collecting():
        for at, column in enumerate(inputs):
            values = np.concatenate([trial.rows.attributeToDoubleArray(column) for trial in trials])
            for repeat, shuffle in enumerate(shuffles):
                parts = zip(trials, np.split(values[shuffle], ends[:-1]), strict=True)
                score = measure.score(trial.predict_with(column, cells) for trial, cells in parts)
                losses[at, repeat] = measure.direction * (baseline - score) + 0.0
            for trial, cells in zip(trials, np.split(values, ends[:-1]), strict=True):
                trial.set_column(column, cells)
            advance(1)
    order = np.argsort(-losses.mean(axis=1), kind="stable")
    names = [header.names[inputs[at]] for at in order]
    return Importance(
        measure.name, baseline, repeats, names, losses.mean(axis=1)[order], losses.std(axis=1)[order]
    )


class _Trial:
    """A model, and a working copy of its test ``rows`` in which the class is hidden."""

    def __init__(self, test: HeldOut):
        self._model, matched = test.model, test.model.matched(test.data)
        with progress.showing(None):
            self.unshuffled = predict(test.model, matched, test.prior)
        self.rows = matched.copy()
        self.set_column(matched.classIndex(), np.full(len(matched), math.nan))

    def set_column(self, column: int, cells: Floats) -> None:
        self.rows = self.rows.derive(store=replace_columns(self.rows.store, {column: cells}))

    def predict_with(self, column: int, cells: Floats) -> Predictions:
        self.set_column(column, cells)
        distributions = self._model.distributionsForInstances(self.rows)
        return self.unshuffled._replace(
            distributions=distributions, predicted=self._model.decide(distributions)
        )
