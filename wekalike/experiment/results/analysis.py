"""Comparing the schemes of an experiment on one metric."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wekalike.evaluation.figures.metrics import find_metric
from wekalike.experiment.results import columns, significance
from wekalike.experiment.results.labels import SchemeKey, choose_schemes, labels_of
from wekalike.experiment.results.table import Results
from wekalike.java.numbers import trimmed
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.errors import DataError, OptionError
from wekalike.runtime.text import listing

if TYPE_CHECKING:
    import pandas as pd

MARKS = {1: "v", -1: "*", 0: ""}


class Case(NamedTuple):
    """One row of the table: a data set, at one training percentage if there is a learning curve."""

    dataset: str
    percent: float | None

    def __str__(self) -> str:
        return self.dataset if self.percent is None else f"{self.dataset} {trimmed(self.percent, 6)}%"


class Cell(NamedTuple):
    """A scheme's figures on the folds that it shares with the baseline.

    ``sign`` is 1 if it is significantly larger than the baseline, -1 if smaller, and else 0.
    """

    count: int  # type: ignore[assignment]
    mean: float
    deviation: float
    p: float
    sign: int


class Failure(NamedTuple):
    """How many folds of a scheme failed on a case, and why the first did."""

    folds: int
    reason: str


class Pair(NamedTuple):
    """Wilcoxon's test of two schemes across the data sets, before and after Holm's correction."""

    first: int
    second: int
    p: float
    holm_p: float


class RankTests(NamedTuple):
    """The schemes across data sets. Rank 1 is the best, or the largest where neither way is better."""

    datasets: int
    mean_ranks: Floats
    friedman: significance.Friedman
    pairs: list[Pair]


class Analysis:
    """Every scheme's scores on every case, paired by run and fold, and the tests between them.

    ``scores[case]`` is schemes × folds, with NaN where a fold has no score. ``direction`` is 1 if larger
    is better, -1 if smaller is, and 0 if neither. ``schemes`` chooses some of the schemes, and their order.
    """

    def __init__(
        self,
        results: Results,
        metric: str | None,
        baseline: int | str,
        significance: float,
        schemes: Sequence[int | str] | None = None,
    ):
        if not 0 < significance < 1:
            raise OptionError(f"the significance level must be above 0 and below 1, not {significance:g}")
        names = [name for name in results.table.header.names if not name.startswith("Key_")]
        self.metric = find_metric(
            metric or _usual_metric(results), (n for n in names if n not in columns.TEXTS)
        )
        self.direction = columns.MEASURES.get(self.metric, 0)
        self._mixes_classes = results.has(columns.CORRELATION) and results.has("Percent_correct")
        self.significance, self.first_labels = significance, results.first_labels

        parts = columns.SCHEME, columns.OPTIONS, columns.VERSION_ID, columns.SCHEME_NAME
        keys = list(map(SchemeKey, *map(results.texts, parts)))
        every_scheme = list(dict.fromkeys(keys))
        every_label = labels_of(every_scheme)
        chosen, self.baseline = choose_schemes(every_label, schemes, baseline)
        self.schemes, self.labels = [every_scheme[at] for at in chosen], [every_label[at] for at in chosen]
        self._notes = list(results.notes)
        if 1 < len(chosen) < len(every_scheme):
            self._notes.append(
                f"The tests cover the {len(chosen)} schemes shown, of {len(every_scheme)} that were run."
            )
        positions = {scheme: position for position, scheme in enumerate(self.schemes)}
        scheme_of_row = np.array([positions.get(key, -1) for key in keys])

        is_curve = results.has(columns.TRAINING_PERCENT)
        percents = results.numbers(columns.TRAINING_PERCENT).tolist() if is_curve else [None] * len(keys)
        rows_of: dict[Case, list[int]] = {}
        for row, case in enumerate(map(Case, results.texts(columns.DATASET), percents)):
            if scheme_of_row[row] >= 0:
                rows_of.setdefault(case, []).append(row)
        self.cases = list(rows_of)
        self._methods = dict(
            zip(results.texts(columns.DATASET), results.texts(columns.VALIDATION), strict=True)
        )
        self._arrange(results, scheme_of_row, list(rows_of.values()))
        self._read_texts(results, scheme_of_row.tolist(), list(rows_of.values()))

    def _read_texts(self, results: Results, schemes: list[int], rows_by_case: list[list[int]]) -> None:
        # For each case and tuned scheme, by their positions, how many folds chose each setting.
        self.choices: dict[tuple[int, int], Counter[str]] = {}
        # The warnings about each data set, and about each scheme on each data set.
        self._warnings: dict[tuple[str, int | None], list[str]] = {}
        chosen, of_folds, of_data = map(
            results.texts, (columns.CHOICES, columns.WARNINGS, columns.DATA_WARNINGS)
        )
        for case, rows in enumerate(rows_by_case):
            dataset = self.cases[case].dataset
            for row in rows:
                if chosen[row]:
                    self.choices.setdefault((case, schemes[row]), Counter())[chosen[row]] += 1
                if of_data[row]:
                    self._warnings.setdefault((dataset, None), []).extend(of_data[row].splitlines())
                if of_folds[row]:
                    place = f"{self.labels[schemes[row]]} on {dataset}"
                    lines = [f"{place}: {line}" for line in of_folds[row].splitlines()]
                    self._warnings.setdefault((dataset, schemes[row]), []).extend(lines)

    def _arrange(self, results: Results, schemes: Ints, rows_by_case: list[list[int]]) -> None:
        folds = list(zip(results.texts(columns.RUN), results.texts(columns.FOLD), strict=True))
        values, summaries = results.numbers(self.metric), results.texts(columns.SUMMARY)
        trained, tested = results.numbers(columns.TRAINING_SIZE), results.numbers(columns.TESTING_SIZE)
        self.scores: list[Floats] = []
        self.failures: dict[tuple[int, int], Failure] = {}
        self._test_to_train: list[float] = []
        for case, rows in enumerate(rows_by_case):
            repeated, times = Counter((schemes[row], folds[row]) for row in rows).most_common(1)[0]
            if times > 1:
                raise DataError(
                    f"{self.labels[repeated[0]]} has {times} rows for one fold of run {repeated[1][0]} on "
                    f"{str(self.cases[case])!r}, so the folds cannot be paired. Remove the repeated rows, or "
                    "give each data set its own name."
                )
            places = {fold: place for place, fold in enumerate(dict.fromkeys(folds[row] for row in rows))}
            scores = np.full((len(self.schemes), len(places)), math.nan)
            scores[schemes[rows], [places[folds[row]] for row in rows]] = values[rows]
            self.scores.append(scores)
            self._test_to_train.append(float(np.nansum(tested[rows]) / max(np.nansum(trained[rows]), 1)))
            for row in rows:
                if summaries[row].startswith(columns.FAILED):
                    key = case, int(schemes[row])
                    known = self.failures.get(key, Failure(0, summaries[row].removeprefix(columns.FAILED)))
                    self.failures[key] = known._replace(folds=known.folds + 1)

    def cell(self, case: int, scheme: int, baseline: int) -> Cell:
        """Test one scheme against another on a case. A fold without a score for either is left out."""
        scores, base = self.scores[case][scheme], self.scores[case][baseline]
        known = ~np.isnan(scores)
        paired = known & ~np.isnan(base)
        shown = scores[paired if paired.any() else known]
        gaps = significance.differences(scores[paired], base[paired])
        p = math.nan if scheme == baseline else significance.corrected_t_test(gaps, self._test_to_train[case])
        return Cell(
            len(shown),
            float(shown.mean()) if len(shown) else math.nan,
            float(shown.std(ddof=1)) if len(shown) > 1 else math.nan,
            p,
            int(np.sign(gaps.mean())) if p <= self.significance else 0,
        )

    @cached_property
    def cells(self) -> list[list[Cell]]:
        """Each case's cell for each scheme, against the baseline."""
        schemes = range(len(self.schemes))
        return [[self.cell(case, at, self.baseline) for at in schemes] for case in range(len(self.cases))]

    @cached_property
    def full_cases(self) -> list[int]:
        """Each data set's case with the most training rows. Only these count across data sets."""
        rising = sorted(range(len(self.cases)), key=lambda case: self.cases[case].percent or 0)
        return sorted({self.cases[case].dataset: case for case in rising}.values())

    @cached_property
    def wins(self) -> Ints:
        """On how many data sets each scheme (row) is significantly better than each other (column)."""
        wins = np.zeros((len(self.schemes),) * 2, dtype=np.intp)
        for case in self.full_cases:
            for one, other in itertools.combinations(range(len(self.schemes)), 2):
                lead = self.cell(case, one, other).sign * (self.direction or 1)
                wins[one, other] += lead > 0
                wins[other, one] += lead < 0
        return wins

    @cached_property
    def ranked_cases(self) -> list[int]:
        """The full cases on which no fold failed and every scheme has scores on some of the same folds."""
        failed = {case for case, _ in self.failures}
        shared = [np.isfinite(scores).all(axis=0).any() for scores in self.scores]
        return [case for case in self.full_cases if case not in failed and shared[case]]

    @cached_property
    def ranking(self) -> RankTests | None:
        """The mean ranks and their tests; None with fewer than two schemes or two ranked data sets."""
        if min(len(self.schemes), len(self.ranked_cases)) < 2:
            return None
        tables = [self.scores[case] for case in self.ranked_cases]
        means = np.array([scores[:, np.isfinite(scores).all(axis=0)].mean(axis=1) for scores in tables])
        losses = means * -(self.direction or 1)
        ranks = np.array([significance.ranks(significance.differences(row, row[:1])) for row in losses])
        pairs = list(itertools.combinations(range(len(self.schemes)), 2))
        p = [significance.wilcoxon(significance.differences(means[:, a], means[:, b])) for a, b in pairs]
        adjusted = significance.holm(np.array(p)).tolist()
        tests = [Pair(*pair, *both) for pair, *both in zip(pairs, p, adjusted, strict=True)]
        return RankTests(len(means), ranks.mean(axis=0), significance.friedman(ranks), tests)

    def differ(self, pair: Pair) -> bool:
        """Tell whether two schemes differ across the data sets: both Friedman's test and their own say so."""
        return self.ranking is not None and max(self.ranking.friedman.p, pair.holm_p) <= self.significance

    def meaning(self) -> str:
        """Name the metric, say which way is better, and name the label that it is about, if any."""
        way = {1: "larger is better", -1: "smaller is better", 0: "neither larger nor smaller is better"}
        if self.metric not in columns.OF_FIRST_LABEL:
            return f"{self.metric} ({way[self.direction]})"
        sets = dict.fromkeys(case.dataset for case in self.cases)
        labels = [f"{self.first_labels[name]!r} in {name}" for name in sets if name in self.first_labels]
        named = f": {', '.join(labels)}" if labels else ""
        return f"{self.metric} ({way[self.direction]}), for the first class label only{named}"

    def cautions(self) -> list[str]:
        """Return what a reader must know before trusting the figures."""
        notes = [
            f"{method}, on {listing([name for name, own in self._methods.items() if own == method])}."
            for method in dict.fromkeys(self._methods.values())
            if method
        ]
        notes += [*self._notes, *dict.fromkeys(itertools.chain(*self._warnings.values()))]
        notes += [
            f"{self.labels[scheme]} on {self.cases[case]}: {failure.folds} of {self.scores[case].shape[1]} "
            f"folds failed. The first: {' '.join(failure.reason.split())}"
            for (case, scheme), failure in self.failures.items()
        ]
        gaps = [
            str(self.cases[case])
            for case, scores in enumerate(self.scores)
            if np.isnan(scores).sum() > sum(f.folds for (at, _), f in self.failures.items() if at == case)
        ]
        if gaps:
            notes.append(f"Some folds of {listing(gaps)} have no {self.metric}, and are left out.")
        if self._mixes_classes and self.metric == "Percent_correct":
            notes.append(
                "Some data sets have a numeric class. The metric Root_relative_squared_error covers all."
            )
        if len(self.schemes) < 2:
            return notes
        if single := [
            str(c) for c, scores in zip(self.cases, self.scores, strict=True) if scores.shape[1] < 2
        ]:
            notes.append(f"One result is too few for a test on {listing(single)}. Use more runs.")
        left_out = [str(self.cases[case]) for case in self.full_cases if case not in self.ranked_cases]
        if left_out and len(self.full_cases) > 1:
            notes.append(f"The ranks leave out {listing(left_out)}, where some results are missing.")
        if self.ranking:
            needed = math.ceil(math.log2(2 * len(self.ranking.pairs) / self.significance))
            if self.ranking.datasets < needed:
                notes.append(
                    f"With {self.ranking.datasets} data sets, no pair of schemes can differ significantly "
                    f"across them: that takes at least {needed}."
                )
        return notes

    def records(self) -> list[dict[str, object]]:
        """Return a record for each case and scheme, at full precision."""
        across = [self._across_datasets(scheme) for scheme in range(len(self.schemes))]
        return [
            {
                "dataset": case.dataset,
                **({} if case.percent is None else {"training_percent": case.percent}),
                "scheme": self.labels[scheme],
                "baseline": self.labels[self.baseline],
                "metric": self.metric,
                "better": {1: "larger", -1: "smaller", 0: "neither"}[self.direction],
                "folds": cell.count,
                "failed": self.failures.get((at, scheme), Failure(0, "")).folds,
                "mean": cell.mean,
                "deviation": cell.deviation,
                "p": cell.p,
                "mark": MARKS[cell.sign],
                **across[scheme],
                **({"warnings": self._warnings_on(case, scheme)} if self._warnings else {}),
            }
            for at, case in enumerate(self.cases)
            for scheme, cell in enumerate(self.cells[at])
        ]

    def _warnings_on(self, case: Case, scheme: int) -> str:
        found = (self._warnings.get((case.dataset, subject), []) for subject in (None, scheme))
        return " ".join(dict.fromkeys(itertools.chain(*found)))

    def _across_datasets(self, scheme: int) -> dict[str, float]:
        figures: dict[str, float] = {
            "wins": int(self.wins[scheme].sum()),
            "losses": int(self.wins[:, scheme].sum()),
        }
        if self.ranking:
            against = (pair.holm_p for pair in self.ranking.pairs if {*pair[:2]} == {scheme, self.baseline})
            figures["mean_rank"] = float(self.ranking.mean_ranks[scheme])
            figures |= {"friedman_p": self.ranking.friedman.p, "holm_p": next(against, math.nan)}
        return figures

    def to_pandas(self) -> pd.DataFrame:
        """Return each scheme's mean, deviation and test against the baseline, on each data set."""
        import pandas as pd

        return pd.DataFrame(self.records())


def _usual_metric(results: Results) -> str:
    """Return the share correct or, if the classes are numeric, the root mean squared error."""
    is_numeric = results.has(columns.CORRELATION) and (
        not results.has("Percent_correct") or np.isnan(results.numbers("Percent_correct")).all()
    )
    return "Root_mean_squared_error" if is_numeric else "Percent_correct"
