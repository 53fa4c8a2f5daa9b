"""A logistic model as a paper shows it: a table of odds ratios, and a forest plot."""

from __future__ import annotations

import csv
import io
import math
import os
from typing import TYPE_CHECKING, Any, NamedTuple

from wekalike.base.classifier import Classifier
from wekalike.base.meta import innermost
from wekalike.classifiers.functions.logistic.learner import LogisticLearner
from wekalike.classifiers.functions.logistic.model.inference import Inference
from wekalike.io.csv.values import escaped
from wekalike.report import tables
from wekalike.report.plots.drawing import axes_or_new, colour, plain
from wekalike.runtime import trust
from wekalike.runtime.colours import GREY
from wekalike.runtime.errors import CapabilityError, OptionError, import_extra
from wekalike.runtime.files import FilePath, replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TABLE_ENDINGS = {".txt": "text", ".md": "markdown", ".tex": "latex", ".csv": "csv"}
PICTURE_ENDINGS = {".png": "png", ".svg": "svg", ".pdf": "pdf"}
MAX_FOREST_ROWS = 150


class _Line(NamedTuple):
    """A term's odds ratio for the class ``label``. A reference level has the ratio 1 and no other figure."""

    label: str
    term: str
    odds_ratio: float = 1.0
    lower: float = math.nan
    upper: float = math.nan
    p: float = math.nan
    is_reference: bool = True
    is_separated: bool = False

    @property
    def ratio_text(self) -> str:
        if self.is_reference:
            return "1 (reference)"
        return "separated" if self.is_separated else _figure(self.odds_ratio)

    @property
    def interval_text(self) -> str:
        return (
            "" if math.isnan(self.lower + self.upper) else f"{_figure(self.lower)} to {_figure(self.upper)}"
        )


def odds_ratio_table(model: Classifier, format: str = "text") -> str:
    """Return a trained logistic model's odds ratios, with their intervals and p-values, as a table.

    ``format`` is "text", "markdown", "latex" or "csv". The tests of the terms and the marginal effects follow
    if the model has them, except in CSV, which holds the one table at full precision.
    """
    if format not in TABLE_ENDINGS.values():
        raise OptionError(f"format must be one of {', '.join(TABLE_ENDINGS.values())}, not {format!r}")
    inference = _inference(model)
    if format == "csv":
        return _csv(inference)
    parts = [
        _main_table(inference, model.trained_header().class_attribute.name()),
        *_further_tables(inference),
    ]
    if format == "latex":
        return tables.latex_file(parts) + "\n"
    return "\n\n".join(map(tables.as_markdown if format == "markdown" else tables.as_text, parts)) + "\n"


def write_odds_ratios(model: Classifier, path: FilePath) -> None:
    """Write a trained ``model``'s `odds_ratio_table` to ``path``, which ends in .txt, .md, .tex or .csv."""
    text = odds_ratio_table(model, _format_by_ending(path, TABLE_ENDINGS))
    with replacing(path) as stream:
        stream.write(text.encode())


def plot_forest(model: Classifier, ax: Axes | None = None) -> Axes:
    """Draw a trained logistic model's odds ratios and intervals, in the table's order, on a log scale.

    It draws on the matplotlib axes ``ax``, or on a new figure, and returns the axes.
    """
    inference = _inference(model)
    lines, labels = _lines(inference), inference.table["class"].unique()
    if len(lines) > MAX_FOREST_ROWS:
        raise CapabilityError(
            f"a forest plot has room for {MAX_FOREST_ROWS} rows, but this model has {len(lines):,}. Choose "
            "some with -terms, or draw the strongest with plot_coefficients."
        )
    subject = labels[0] if len(labels) == 1 else "each class"
    ax = ax or _axes_for(import_extra("matplotlib.pyplot", "plot").figure(), len(lines))
    title = f"Odds of {subject} against {inference.reference_class}"
    ax = axes_or_new(ax, title, f"Odds ratio, with its {inference.level * 100:g}% interval")
    ax.set_xscale("log")
    ax.axvline(1, color=GREY, linewidth=0.8)
    for row, line in enumerate(lines):
        if not line.is_separated:
            ax.plot(_drawable([line.lower, line.upper]), [row, row], color=colour(0))
            face = "white" if line.is_reference else colour(0)
            ax.plot(
                _drawable([line.odds_ratio]), [row], "s", color=colour(0), markerfacecolor=face, markersize=5
            )
    names = [line.term if len(labels) == 1 else f"{line.label}: {line.term}" for line in lines]
    ax.set_yticks(range(len(lines)), [plain(name, 48) for name in names], fontsize="small")
    ax.set_ylim(max(len(lines), 1) - 0.5, -0.5)
    figures = ax.secondary_yaxis("right")
    texts = [line.ratio_text + (f" ({line.interval_text})" if line.interval_text else "") for line in lines]
    figures.set_yticks(range(len(lines)), texts, fontsize="small")
    for side, axes in (("left", ax), ("right", figures)):
        axes.spines[side].set_visible(False)
        axes.tick_params(axis="y", length=0)
    _label_ratios(ax)
    return ax


def write_forest(model: Classifier, path: FilePath) -> None:
    """Write a trained ``model``'s `plot_forest` to ``path``, which ends in .png, .svg or .pdf."""
    kind = _format_by_ending(path, PICTURE_ENDINGS)
    figure = import_extra("matplotlib.figure", "plot").Figure()
    plot_forest(model, _axes_for(figure, len(_lines(_inference(model)))))
    with replacing(path) as stream:
        figure.savefig(stream, format=kind, dpi=200)


def check_writable(model: Classifier, table: FilePath | None, forest: FilePath | None) -> None:
    """Raise, before training, if the files ``table`` and ``forest`` could not be written for ``model``."""
    _require_odds_ratios(model)
    if table is not None:
        _format_by_ending(table, TABLE_ENDINGS)
    if forest is not None:
        _format_by_ending(forest, PICTURE_ENDINGS)
        import_extra("matplotlib", "plot")


def _format_by_ending(path: FilePath, endings: dict[str, str]) -> str:
    """Return the format that the ending of ``path`` has in ``endings``, or raise an `OptionError`."""
    ending = os.path.splitext(path)[1].lower()
    if ending not in endings:
        raise OptionError(f"{os.fspath(path)!r} must end in one of {', '.join(endings)}")
    return endings[ending]


def _require_odds_ratios(model: Classifier) -> None:
    """Raise unless ``model``, which need not be trained, is a logistic learner or wraps one."""
    if not isinstance(innermost(model), LogisticLearner):
        raise CapabilityError(
            f"{innermost(model).title()} has no odds ratios with intervals. Choose Logistic."
        )


def _inference(model: Any) -> Inference:
    _require_odds_ratios(model)
    inference: Inference = model.inference()
    for reason in inference.withheld:
        trust.warn("inference", f"Intervals and p-values are withheld, because {reason}.")
    return inference


def _lines(inference: Inference) -> list[_Line]:
    """List the terms but the intercept, with each reference level above its attribute's other levels."""
    lines: list[_Line] = []
    for label, terms in inference.table.groupby("class", sort=False):
        waiting = dict(inference.reference_levels)
        for term in terms.iloc[:-1].to_dict("records"):
            name, level = term["term"], term["reference_level"]
            owner = next((at for at in waiting if waiting[at] == level and name.startswith(f"{at}=")), None)
            if owner is not None:
                lines.append(_Line(str(label), f"{owner}={waiting.pop(owner)}"))
            figures = (term[column] for column in ("odds_ratio", "odds_ratio_lower", "odds_ratio_upper", "p"))
            lines.append(
                _Line(str(label), name, *figures)._replace(is_reference=False, is_separated=term["separated"])
            )
    return lines


def _main_table(inference: Inference, target: str) -> tables.TextTable:
    labels = inference.table["class"].unique()
    head = ["Class", "Term", "Odds ratio", f"{inference.level * 100:g}% interval", "p"]
    rows = [
        [line.label, line.term, line.ratio_text, line.interval_text, _p_text(line.p)]
        for line in _lines(inference)
    ]
    first = int(len(labels) == 1)  # One class needs no column.
    subject = labels[0] if first else "each class"
    title = f"Odds ratios for {target}: {subject} against {inference.reference_class}"
    notes = [*inference.notes(), *(f"Withheld, because {reason}." for reason in inference.withheld)]
    return tables.TextTable(title, head[first:], [row[first:] for row in rows], notes, 2 - first)


def _further_tables(inference: Inference) -> list[tables.TextTable]:
    found = []
    if (tests := inference.term_tests) is not None and len(tests):
        rows = [
            [test["term"], _signed(test["statistic"]), str(test["df"]), _p_text(test["p"])]
            for test in tests.to_dict("records")
        ]
        title = f"Tests for leaving out each term ({tests['test'].iloc[0]})"
        found.append(tables.TextTable(title, ["Term", "Chi-squared", "df", "p"], rows))
    if (effects := inference.marginal_effects) is not None:
        head = ["Class", "Term", "Effect", f"{inference.level * 100:g}% interval", "p"]
        rows = [
            [
                *(effect["class"], effect["term"], _signed(effect["effect"])),
                " to ".join(filter(None, [_signed(effect["lower"]), _signed(effect["upper"])])),
                _p_text(effect["p"]),
            ]
            for effect in effects.to_dict("records")
        ]
        found.append(tables.TextTable("Average marginal effects on the probability", head, rows, (), 2))
    return found


def _csv(inference: Inference) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(
        ["class", "term", "odds_ratio", "lower", "upper", "p", "note", "rows", "events", "method"]
    )
    method = " ".join([inference.method, *(f"Withheld, because {reason}." for reason in inference.withheld)])
    for line in _lines(inference):
        figures = [math.nan if line.is_separated else line.odds_ratio, line.lower, line.upper, line.p]
        writer.writerow(
            [
                *(escaped(text, as_text=False) for text in (line.label, line.term)),
                *("" if math.isnan(figure) else figure for figure in figures),
                "reference" if line.is_reference else "separated" * line.is_separated,
                inference.rows,
                inference.class_counts.get(line.label) and f"{inference.class_counts[line.label]:.15g}",
                method.strip(),
            ]
        )
    return stream.getvalue()


def _figure(ratio: float) -> str:
    """Write an odds ratio to two decimals, or more where those would hide its distance from 0 or 1."""
    if not 1e-4 <= ratio < 1e5:
        return f"{ratio:.2g}"
    distance = max(min(ratio, abs(ratio - 1)), 1e-5)
    return f"{ratio:.{max(2, -math.floor(math.log10(distance)) + (ratio < 0.1))}f}"


def _signed(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.2f}" if abs(value) >= 1 else f"{value:.3g}"


def _p_text(p: float) -> str:
    return "" if math.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def _axes_for(figure: Any, rows: int) -> Axes:
    """Make an empty figure as tall as so many ``rows`` need, and return its axes."""
    figure.set(layout_engine="constrained", size_inches=(8, 1.3 + 0.27 * rows))
    axes: Axes = figure.add_subplot()
    return axes


def _drawable(ratios: list[float]) -> list[float]:
    """Bring ratios that overflowed within what a logarithmic axis can show. NaN stays, and is not drawn."""
    return [min(max(ratio, 1e-30), 1e30) for ratio in ratios]


def _label_ratios(ax: Axes) -> None:
    """Label the logarithmic axis with plain numbers, as many as its range has room for."""
    ticker = import_extra("matplotlib.ticker", "plot")
    low, high = ax.get_xlim()
    if high / low < 5:
        ax.xaxis.set_major_locator(ticker.MaxNLocator(6))
    else:
        ax.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high / low < 500 else (1,)))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_locator(ticker.NullLocator())
