"""An experiment's comparison as text, CSV, Markdown or LaTeX."""

from __future__ import annotations

import io
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.data.instances import Instances
from wekalike.experiment.results.analysis import MARKS, Analysis
from wekalike.experiment.results.columns import CORRELATION
from wekalike.experiment.results.combining import ResultsInput, combined
from wekalike.experiment.results.labels import without_folders
from wekalike.experiment.results.table import Results
from wekalike.io import formats
from wekalike.java.numbers import fixed
from wekalike.report import tables
from wekalike.report.tables import Marked, TextTable
from wekalike.runtime.text import one_line, table_lines

_WIDEST_LABEL = 24
_LISTED_CHOICES = 5
_MOST_DECIMALS = 12
_ERRORS = ("Mean_absolute_error", "Root_mean_squared_error")


def compare(
    results: ResultsInput | Sequence[ResultsInput],
    metric: str | Sequence[str] | None = None,
    baseline: int | str = 1,
    *,
    significance: float = 0.05,
    decimals: int | None = None,
    schemes: str | Sequence[int | str] | None = None,
    deviations: bool = True,
    folds: bool = True,
) -> Comparison:
    """Test each scheme against a baseline on each data set, and all against each other across them.

    ``results`` is a results folder, a result file of ours or Weka's, or what `Experiment.run` returned. A
    list of these is joined, provided that they have the same folds. ``metric`` is a column: by default
    Percent_correct, or Root_mean_squared_error for a numeric class. Several metrics are set side by side.

    ``schemes`` lists those to show, in their order, each by its label or its number from 1. ``baseline``
    names one of those shown in the same way. ``decimals`` is 2 by default, or more for small errors.
    ``deviations`` and ``folds`` keep the standard deviations and the column that counts the folds.

    A difference is marked if its p-value is below ``significance``.
    """
    table, view = combined(results), View(listed(schemes), decimals, deviations, folds)
    metrics = listed(metric) or [None]
    if len(metrics) == 1:
        return Comparison(table, metrics[0], baseline, significance, view)
    return SeveralMetrics(table, metrics, baseline, significance, view)


def listed(names: str | Sequence[Any] | None) -> list[Any] | None:
    """Return the items of a list, or of a text that has commas between them."""
    if isinstance(names, str):
        return [name.strip() for name in names.split(",")]
    return None if names is None else list(names)


class View(NamedTuple):
    """What the tables show. The fields are the keywords of `compare`."""

    schemes: Sequence[int | str] | None
    decimals: int | None
    deviations: bool
    folds: bool


def p_text(p: float) -> str:
    """Write a p value to four places."""
    return "<0.0001" if p < 0.0001 else fixed(p, 4)


class Comparison(Analysis):
    """The tests on one metric. Printing it gives Weka's table."""

    def __init__(
        self,
        results: Results,
        metric: str | None,
        baseline: int | str,
        significance: float,
        view: View,
    ):
        super().__init__(results, metric, baseline, significance, view.schemes)
        self.view = view
        self._is_in_class_units = self.metric in _ERRORS and results.has(CORRELATION)
        self._order = list(range(len(self.schemes)))
        if view.schemes is None:  # As in Weka, the baseline comes first.
            self._order.insert(0, self._order.pop(self.baseline))

    def short_label(self, scheme: int) -> str:
        """Return a scheme's number, and as much of its label as suits a column."""
        label = one_line(self.labels[scheme])
        if len(label) > _WIDEST_LABEL:  # The points of a grid differ at the end.
            label = f"{label[:8]}...{label[11 - _WIDEST_LABEL :]}"
        return f"({scheme + 1}) {label}"

    def _decimals(self, case: int) -> int:
        """Return the places for a data set's figures. Errors of a numeric class keep two digits."""
        if self.view.decimals is not None:
            return self.view.decimals
        errors = [
            cell.mean for cell in self.cells[case] if self._is_in_class_units and 0 < cell.mean < math.inf
        ]
        return min(max(2, 1 - math.floor(math.log10(min(errors, default=1)))), _MOST_DECIMALS)

    def _figure(self, case: int, scheme: int, form: str) -> Marked:
        cell = self.cells[case][scheme]
        mean, deviation = (fixed(value, self._decimals(case)) for value in (cell.mean, cell.deviation))
        has_failed = (case, scheme) in self.failures
        figure = "failed" if has_failed and not cell.count else mean
        verdict = {1: "better", -1: "worse", 0: ""}[cell.sign * self.direction]
        marks = MARKS[cell.sign] + "!" * has_failed
        if self.view.deviations and not math.isnan(cell.deviation):
            figure = form.format(mean, deviation)
        return Marked(figure, marks, verdict)

    def _tally(self, scheme: int) -> str:
        """Count the cases on which a scheme is larger than the baseline, no different, and smaller."""
        signs = [row[scheme].sign for row in self.cells if not math.isnan(row[scheme].p)]
        return f"({signs.count(1)}/{signs.count(0)}/{signs.count(-1)})"

    def _verdicts(self) -> tuple[str, str]:
        """Return what it means to be larger than the baseline, and smaller."""
        return {1: (" (better)", " (worse)"), -1: (" (worse)", " (better)"), 0: ("", "")}[self.direction]

    def _legend(self) -> list[str]:
        spread = ", with the standard deviation" if self.view.deviations else ""
        lines = [f"Each figure is the mean{spread} over the folds."]
        if len(self.schemes) > 1:
            larger, smaller = self._verdicts()
            lines += [
                f"v is significantly larger{larger} and * significantly smaller{smaller} than "
                f"{self.short_label(self.baseline)}.",
                f"The test is the corrected resampled t-test, two-sided at {self.significance:g}.",
            ]
        if (len(self.schemes) - 1) * len(self.cases) > 1:
            lines.append("The marks are not corrected for the number of comparisons.")
        if self.failures:
            lines.append("! means that folds failed, and that the figure leaves them out.")
        return lines

    def _key(self) -> list[str]:
        names = (f"{key.name}: " if key.name else "" for key in self.schemes)
        specs = without_folders([key.spec() for key in self.schemes])
        return [f"({at}) {name}{spec}" for at, (name, spec) in enumerate(zip(names, specs, strict=True), 1)]

    def tables(self) -> list[TextTable]:
        """Return the table of means, and then those that compare the schemes across the data sets."""
        notes = [" ".join(self._legend()), *self._key(), *self.cautions()]
        return [self._means()._replace(notes=notes), *self._across(), *self._tuning()]

    def _means(self) -> TextTable:
        rows: list[list[str | Marked]] = [
            [str(case), str(self.scores[at].shape[1]), *(self._figure(at, s, "{} ± {}") for s in self._order)]
            for at, case in enumerate(self.cases)
        ]
        if len(self.schemes) > 1:
            rows.append(
                ["(v/ /*)", "", *("" if s == self.baseline else Marked(self._tally(s)) for s in self._order)]
            )
        head = ["Dataset", "Folds", *map(self.short_label, self._order)]
        return self._as_viewed(TextTable(self.meaning(), head, rows))

    def _as_viewed(self, table: TextTable) -> TextTable:
        """Drop the count of folds, which follows the text columns, if it is not wanted."""
        if self.view.folds:
            return table
        at = table.text_columns
        rows = [[*row[:at], *row[at + 1 :]] for row in table.rows]
        return table._replace(head=table.head[:at] + table.head[at + 1 :], rows=rows)

    def _tuning(self) -> list[TextTable]:
        """Count the settings that the folds of each tuned scheme chose."""
        rows = []
        for (case, scheme), counts in sorted(self.choices.items()):
            listed = counts.most_common(_LISTED_CHOICES)
            if others := counts.total() - sum(count for _, count in listed):
                listed.append((f"{len(counts) - len(listed)} other settings", others))
            rows += [
                [str(self.cases[case]), self.short_label(scheme), text, str(count)] for text, count in listed
            ]
        note = "Each fold chose from its own training rows, so the figures above are fair."
        head = ["Dataset", "Scheme", "Setting", "Folds"]
        return [TextTable("Chosen by tuning", head, rows, [note], text_columns=3)] if rows else []

    def _across(self) -> list[TextTable]:
        if len(self.schemes) < 2:
            return []
        won, lost, ranking = self.wins.sum(axis=1), self.wins.sum(axis=0), self.ranking
        order = np.argsort(ranking.mean_ranks if ranking else lost - won, kind="stable").tolist()
        head = ["Scheme", "Wins", "Losses", "Wins - losses"]
        rows = [[self.short_label(at), str(won[at]), str(lost[at]), str(won[at] - lost[at])] for at in order]
        best = "larger" if self.direction == 0 else "better"
        notes = [f"A win is one data set on which a scheme is significantly {best} than one other."]
        if len(self.full_cases) < len(self.cases):
            notes.append("Only the largest training percentage counts.")
        if ranking is None:
            return [TextTable("Wins and losses", head, rows, notes)]
        rows = [[*row, fixed(ranking.mean_ranks[at], 2)] for row, at in zip(rows, order, strict=True)]
        statistic, freedom, p = ranking.friedman
        first = "largest" if self.direction == 0 else "best"
        notes.append(
            f"Friedman test over {ranking.datasets} data sets: chi-squared {fixed(statistic, 2)}, "
            f"df {freedom}, p {p_text(p)}. Rank 1 is the {first}."
        )
        pairs = []
        for pair in sorted(ranking.pairs, key=lambda pair: pair.p):
            names = map(self.short_label, sorted(pair[:2], key=order.index))
            pairs.append([*names, p_text(pair.p), p_text(pair.holm_p), "yes" if self.differ(pair) else "no"])
        return [
            TextTable("Wins, losses and ranks", [*head, "Mean rank"], rows, notes),
            TextTable(
                "Wilcoxon signed-rank tests across data sets",
                ["Ranked higher", "Ranked lower", "p", "Holm p", "Differ"],
                pairs,
                [f"A pair differs if both Friedman's p and its Holm p are at most {self.significance:g}."],
                text_columns=2,
            ),
        ]

    def _means_text(self) -> str:
        """Lay the means out as Weka's Experimenter does: a row per data set, and the tallies below."""
        names = ["Dataset", *map(one_line, self.cases), ""]
        counts = ["", *(f"({scores.shape[1]})" * self.view.folds for scores in self.scores), ""]
        columns = [names, counts]
        widths = [max(25, max(map(len, names)) + 1), max(map(len, counts))]
        has_rivals = len(self.schemes) > 1
        for scheme in self._order:
            column = self._weka_column(scheme)
            columns.append(column)
            widths.append(max(map(len, column)) + 2)
            if scheme == self.baseline and has_rivals:
                columns.append(["|"] * len(column))
                widths.append(2)
        head, *body, tallies = table_lines([*zip(*columns, strict=True)], widths=widths, gap="", strip=False)
        rule = "-" * len(head)
        return "\n".join([head, rule, *body, rule, *([tallies] if has_rivals else [])])

    def _weka_column(self, scheme: int) -> list[str]:
        """Return a scheme's label, its figures with their marks in line, and its tally."""
        figures = [self._figure(case, scheme, "{}({})") for case in range(len(self.cases))]
        is_baseline = scheme == self.baseline
        room = max(0 if is_baseline else 1, *(len(marked.marks) for marked in figures))
        cells = [f"{marked.figure} {marked.marks:{room}}" if room else marked.figure for marked in figures]
        return [self.short_label(scheme), *cells, "(v/ /*)" if is_baseline else self._tally(scheme)]

    def _subject(self) -> str:
        return self.meaning()

    def to_text(self) -> str:
        """Return Weka's table, its key, the tests across data sets, and any cautions."""
        parts = [
            f"Analysing:  {one_line(self._subject())}\nDatasets:   {len(self.full_cases)}\n"
            f"Resultsets: {len(self.schemes)}",
            self._means_text(),
            "\n".join(self._legend()),
            "\n".join(["Key:", *map(one_line, self._key())]),
            *map(tables.as_text, [*self._across(), *self._tuning()]),
            "\n".join(f"Note: {one_line(note)}" for note in self.cautions()),
        ]
        return "\n\n".join(filter(None, parts)) + "\n"

    def to_markdown(self) -> str:
        """Return the tables in Markdown."""
        return "\n\n".join(map(tables.as_markdown, self.tables())) + "\n"

    def to_latex(self) -> str:
        """Return the tables as a file that compiles alone or by ``\\input``, with no packages."""
        return tables.latex_file(self.tables()) + "\n"

    def to_csv(self) -> str:
        """Return the rows of `to_pandas`."""
        records, text = self.records(), io.StringIO()
        kinds = (
            Attribute.string(name) if isinstance(value, str) else Attribute(name)
            for name, value in records[0].items()
        )
        rows = [[None if value == "" else value for value in record.values()] for record in records]
        formats.write(Instances("comparison", kinds, rows), text, format="csv")
        return text.getvalue()

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from wekalike.report.html import render

        return render("tables.html", tables=self.tables())


class SeveralMetrics(Comparison):
    """The tests on several metrics, with a row for each data set and scheme, and a column for each metric.

    ``parts`` has each metric's own `Comparison`. The attributes and the plots are those of the first.
    """

    def __init__(
        self,
        results: Results,
        metrics: Sequence[str | None],
        baseline: int | str,
        significance: float,
        view: View,
    ):
        super().__init__(results, metrics[0], baseline, significance, view)
        self.parts = [Comparison(results, metric, baseline, significance, view) for metric in metrics]

    def _means(self) -> TextTable:
        rows: list[list[str | Marked]] = [
            [
                *(str(case), self.short_label(scheme), str(self.scores[at].shape[1])),
                *(part._figure(at, scheme, "{} ± {}") for part in self.parts),
            ]
            for at, case in enumerate(self.cases)
            for scheme in self._order
        ]
        head = ["Dataset", "Scheme", "Folds", *(part.metric for part in self.parts)]
        return self._as_viewed(TextTable("Means by data set and scheme", head, rows, text_columns=2))

    def _means_text(self) -> str:
        return tables.as_text(self._means())

    def _verdicts(self) -> tuple[str, str]:
        return "", ""

    def _legend(self) -> list[str]:
        return [*(f"{part.meaning()}." for part in self.parts), *super()._legend()]

    def _across(self) -> list[TextTable]:
        return [
            table._replace(title=f"{table.title}, by {part.metric}")
            for part in self.parts
            for table in part._across()
        ]

    def _subject(self) -> str:
        return ", ".join(part.metric for part in self.parts)

    def cautions(self) -> list[str]:
        """Return those of every metric, each once."""
        return list(dict.fromkeys(note for part in self.parts for note in part.cautions()))

    def records(self) -> list[dict[str, object]]:
        """Return those of each metric in turn. A figure that only some metrics have is NaN in the others."""
        records = [record for part in self.parts for record in part.records()]
        fullest = max(records, key=len)
        blank: dict[str, object] = dict.fromkeys(fullest, math.nan)
        return [blank | record for record in records]
