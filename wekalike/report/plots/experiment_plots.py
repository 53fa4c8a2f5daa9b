"""Pictures of a `Comparison`. Each draws on ``ax``, or on a new figure, and returns the axes."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

import numpy as np

from wekalike.experiment.results.analysis import Analysis, RankTests
from wekalike.java.numbers import fixed
from wekalike.report.plots.drawing import axes_or_new, colour, legend, line_style, marker, plain
from wekalike.runtime.errors import DataError, OptionError, suggestion

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _cases_of(comparison: Analysis, dataset: str | None) -> list[int]:
    """Return a data set's cases, by rising training percentage."""
    names = list(dict.fromkeys(case.dataset for case in comparison.cases))
    if dataset is None and len(names) == 1:
        dataset = names[0]
    if dataset not in names:
        raise OptionError(
            f"name a data set: one of {', '.join(map(repr, names))}.{suggestion(dataset or '', names)}"
        )
    found = [at for at, case in enumerate(comparison.cases) if case.dataset == dataset]
    return sorted(found, key=lambda at: comparison.cases[at].percent or 0)


def plot_boxes(comparison: Analysis, dataset: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw a box plot of each scheme's scores over the folds of one data set.

    ``comparison`` comes from `wekalike.compare`. ``dataset`` may be left out if there is only one. It draws
    on the matplotlib axes ``ax``, or on a new figure, and returns the axes.
    """
    case = _cases_of(comparison, dataset)[-1]
    ax = axes_or_new(ax, str(comparison.cases[case]), comparison.metric)
    drawn = ax.boxplot(
        [scores[np.isfinite(scores)] for scores in comparison.scores[case]],
        orientation="horizontal",
        tick_labels=[plain(label) for label in comparison.labels],
        widths=0.6,
        patch_artist=True,
        medianprops={"color": "black", "linewidth": 1.5},
        flierprops={"markersize": 3},
    )
    for position, box in enumerate(drawn["boxes"]):
        box.set(facecolor=(colour(position), 0.5), edgecolor=colour(position))
    for position, scores in enumerate(comparison.scores[case], 1):
        if not np.isfinite(scores).any():
            ax.text(0.02, position, "no results", va="center", transform=ax.get_yaxis_transform())
    ax.invert_yaxis()
    ax.grid(axis="x", alpha=0.3)
    return ax


def plot_learning_curves(comparison: Analysis, dataset: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw each scheme's mean score against the share of the training rows, within one standard deviation.

    ``comparison``, ``dataset`` and ``ax`` are as for `plot_boxes`.
    """
    cases = _cases_of(comparison, dataset)
    name, percent = comparison.cases[cases[0]]
    if percent is None:
        raise DataError("these results have no learning curve: run the experiment with learning_curve")
    ax = axes_or_new(ax, name, "Share of the training rows (%)", comparison.metric)
    percents, lines = np.array([comparison.cases[case].percent for case in cases]), []
    for scheme in range(len(comparison.schemes)):
        cells = [comparison.cell(case, scheme, scheme) for case in cases]
        means, deviations = np.array([(cell.mean, cell.deviation) for cell in cells]).T
        lines += ax.plot(percents, means, marker=marker(scheme), markersize=4, **line_style(scheme))
        ax.fill_between(
            percents, means - deviations, means + deviations, color=colour(scheme), alpha=0.12, lw=0
        )
    ax.grid(alpha=0.3)
    legend(ax, lines, [plain(label) for label in comparison.labels])
    return ax


def plot_critical_difference(comparison: Analysis, ax: Axes | None = None) -> Axes:
    """Draw the mean ranks. A bar joins schemes of which no two differ significantly across the data sets.

    ``comparison`` and ``ax`` are as for `plot_boxes`.
    """
    ranking, count = comparison.ranking, len(comparison.schemes)
    if ranking is None:
        raise DataError("ranks need two or more schemes, with complete results on two or more data sets")
    ax = axes_or_new(ax, f"Critical difference: mean rank over {ranking.datasets} data sets")
    order = np.argsort(ranking.mean_ranks, kind="stable").tolist()
    groups = _alike(comparison, ranking, order)
    for row, (first, last) in enumerate(groups, 1):
        ends = ranking.mean_ranks[[order[first], order[last]]] + np.array([-0.01, 0.01]) * count
        ax.plot(ends, [row / 2] * 2, color="black", linewidth=4, zorder=3, clip_on=False, gid=f"alike-{row}")
    top = len(groups) / 2 + 1
    for place, scheme in enumerate(order):
        rank, is_left = ranking.mean_ranks[scheme], place < count / 2
        end, depth = (
            (1 - count / 40, top + place) if is_left else (count + count / 40, top + count - 1 - place)
        )
        ax.plot([rank, rank, end], [0, depth, depth], color=colour(scheme), clip_on=False)
        ax.annotate(
            f"{plain(comparison.labels[scheme])} ({fixed(rank, 2)})",
            (end, depth),
            (-4 if is_left else 4, 0),
            textcoords="offset points",
            ha="right" if is_left else "left",
            va="center",
            annotation_clip=False,
        )
    ax.set(xlim=(1, count), ylim=(top + count / 2, 0), xticks=range(1, count + 1, 1 + count // 20), yticks=[])
    ax.xaxis.tick_top()
    ax.spines[:].set_visible(False)
    ax.spines["top"].set_visible(True)
    return ax


def _alike(comparison: Analysis, ranking: RankTests, order: list[int]) -> list[tuple[int, int]]:
    """Return the first and last places of each longest run of schemes in which no pair differs."""
    differing = {frozenset(pair[:2]) for pair in ranking.pairs if comparison.differ(pair)}
    groups: list[tuple[int, int]] = []
    last = 0
    for first in range(len(order)):
        last = max(last, first)
        while last + 1 < len(order) and not any(
            frozenset(pair) in differing
            for pair in itertools.product(order[first : last + 1], [order[last + 1]])
        ):
            last += 1
        if last > first and not (groups and groups[-1][1] == last):
            groups.append((first, last))
    return groups
