"""Reports as single HTML pages that need no network and run no script."""

from __future__ import annotations

import math
import numbers
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from wekalike.base.classifier import Classifier
from wekalike.base.diagram.svg import tree_svg
from wekalike.base.exhibits import BarChart, Chart, Exhibit, IntervalChart, ModelTable, TreeDiagram, facts_in
from wekalike.data.instances import Instances
from wekalike.data.matching import match
from wekalike.data.ranges import columns_of
from wekalike.evaluation.evaluation import Evaluation
from wekalike.evaluation.figures import text
from wekalike.evaluation.predictions import Data
from wekalike.java.numbers import fixed, trimmed
from wekalike.report.html import render
from wekalike.report.layout import EmbeddedPicture, Page, Section, picture
from wekalike.report.plots import (
    boundary_plot,
    evaluation_plots,
    experiment_plots,
    model_plots,
    numeric_plots,
)
from wekalike.report.tables import TextTable
from wekalike.runtime import trust
from wekalike.runtime.errors import DataError, import_extra
from wekalike.runtime.files import FilePath
from wekalike.runtime.text import cut_short, rounded

if TYPE_CHECKING:
    from wekalike.report.comparison import Comparison

_MOST_TABLE_ROWS = 200
_PLOTS_TO_COMPARE: list[tuple[Callable[..., Any], Callable[..., Any]]] = [
    (evaluation_plots.plot_confusion, numeric_plots.plot_predictions),
    (evaluation_plots.plot_roc, numeric_plots.plot_residuals),
]


def check_page(path: FilePath, data: Data | None = None, boundary: str | None = None) -> None:
    """Raise now what writing the page would raise after all the work."""
    import_extra("matplotlib", "plot")
    if os.path.isdir(path):
        raise DataError("cannot write the page: this is a folder", path)
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise DataError("cannot write the page: its folder does not exist", path)
    if data is not None and boundary is not None:
        boundary_plot.boundary_columns(data.header, columns_of(boundary, data.header))


def write_classifier_page(
    path: FilePath,
    model: Classifier,
    evaluation: Evaluation,
    data: Data,
    boundary: str | None = None,
    *,
    charts: Sequence[Chart] = (),
) -> None:
    """Write a trained model's evaluation, curves, exhibits and decision boundary.

    ``boundary`` names two numeric attributes, as in ``"age,duration"``. ``charts`` go beside the model's own.

    The page is one HTML file at ``path``. ``data`` supplies the rows of the decision boundary.
    """
    check_page(path)
    classifier_page(model, evaluation, data, boundary, charts=charts).write(path)


def classifier_page(
    model: Classifier,
    evaluation: Evaluation,
    data: Data,
    boundary: str | None = None,
    *,
    charts: Sequence[Chart] = (),
) -> Page:
    """Return what `write_classifier_page` writes. Its sections are the predictions, model and figures."""
    model.trained_header()
    rows = data if isinstance(data, Instances) else None
    lines = text.summary_lines(evaluation)
    summary = TextTable("Summary", ["Statistic", "Value", ""], [_summary_row(line) for line in lines])
    target, exhibits = evaluation.header.class_attribute, [*model.exhibits(), *charts]
    predictions, pictures, tables = [], _exhibit_pictures(model, exhibits, rows), [summary]
    figures = {line.name: trimmed(line.value, 4) for line in lines[:3]}
    if target.isNominal() and evaluation.numInstances() > 0:
        figures = {
            "Correct": f"{fixed(evaluation.pctCorrect(), 1)}%",
            "Kappa": fixed(evaluation.kappa(), 3),
            "ROC area, weighted": fixed(evaluation.weightedAreaUnderROC(), 3),
            "Root mean squared error": fixed(evaluation.rootMeanSquaredError(), 3),
            "Instances": trimmed(evaluation.numInstances(), 2),
        }
        predictions = _prediction_pictures(evaluation)
        pictures += _boundary_pictures(model, rows, boundary)
        tables.append(_class_table(evaluation))
        if target.numValues() <= evaluation_plots.MOST_LABELS:
            tables.append(_probability_table(evaluation))
    elif evaluation.numInstances() > evaluation.unclassified():
        figures, predictions = _numeric_figures(evaluation), _numeric_pictures(evaluation)
    cautions = {concern.topic: concern.message for concern in (*evaluation.concerns, *model.concerns)}
    if "training" in evaluation.method:
        cautions["training"] = (
            "These figures are for the rows that the model learned from, so they flatter it."
        )
    return Page(
        title=f"{model.title()} on {data.relationName()}",
        subtitle=" · ".join(filter(None, [f"Predicts {target.name()!r}", evaluation.method, model.spec()])),
        figures=figures,
        cautions=list(cautions.values()),
        sections=[
            Section("Predictions", predictions),
            Section("Model", pictures, _exhibit_tables(exhibits), _exhibit_trees(exhibits)),
            Section("Figures", tables=tables),
        ],
        model=_model_text(model, exhibits),
    )


def side_by_side(evaluations: Mapping[str, Evaluation]) -> Section:
    """Return the summaries of two evaluations, given by name, with their differences and their plots."""
    first, second = ({line.name: line for line in text.summary_lines(each)} for each in evaluations.values())
    rows = []
    for name in (name for name in first if name in second):
        # A count of rows is compared by its share, since the two tests may differ in size.
        one, other = (
            line.value if line.second is None else line.second for line in (first[name], second[name])
        )
        unit = first[name].unit if first[name].second is None else first[name].second_unit
        figures = [trimmed(one, 4), trimmed(other, 4), "+" * (other > one) + trimmed(other - one, 4)]
        rows.append([name, *(f"{figure} {unit}".rstrip() for figure in figures)])
    pictures = []
    for of_labels, of_numbers in _PLOTS_TO_COMPARE:
        for name, evaluation in evaluations.items():
            labels = evaluation.header.class_attribute.numValues()
            side = min(max(2.4, 0.2 * labels), 4.0)
            pictures.append(
                picture(partial(of_labels if labels else of_numbers, evaluation), side, side, name)
            )
    return Section(
        "", pictures, [TextTable("Summary", ["Statistic", *evaluations, "Second less first"], rows)]
    )


def _summary_row(line: text.SummaryLine) -> list[str]:
    second = "" if line.second is None else f"{trimmed(line.second, 4)} {line.second_unit}"
    return [line.name, f"{trimmed(line.value, 4)} {line.unit}".rstrip(), second]


def _class_table(evaluation: Evaluation) -> TextTable:
    details = text.class_details(evaluation)
    names = [*evaluation.header.class_attribute.labels, "Weighted average"]
    rows = [[name, *(fixed(column[at], 3) for column in details.values())] for at, name in enumerate(names)]
    return TextTable("By class", ["Class", *details], rows)


def _probability_table(evaluation: Evaluation) -> TextTable:
    details, labels = text.probability_details(evaluation), evaluation.header.class_attribute.labels
    rows = [[name, *(fixed(column[at], 3) for column in details.values())] for at, name in enumerate(labels)]
    return TextTable("Quality of the probabilities", ["Class", *details], rows, [text.PROBABILITY_NOTE])


def _prediction_pictures(evaluation: Evaluation) -> list[EmbeddedPicture]:
    count, most = evaluation.header.class_attribute.numValues(), evaluation_plots.MOST_LABELS
    side = min(max(2.05, 0.2 * count), 5.0)
    chosen = f" Only the {most} commonest labels are drawn." * (count > most)
    pooled = " The folds' predictions are pooled." * ("validation" in evaluation.method.lower())
    curves: dict[Callable[..., Any], str] = {
        evaluation_plots.plot_roc: f"Each label against the rest, with its area.{pooled}{chosen}",
        evaluation_plots.plot_precision_recall: f"With the average precision.{chosen}",
        evaluation_plots.plot_calibration: "The diagonal is ideal. Larger dots hold more rows.",
        evaluation_plots.plot_lift: "How much more common a label is among its likeliest rows.",
    }
    size = min(side, 3.6)
    pictures = [picture(partial(plot, evaluation), size, size, caption) for plot, caption in curves.items()]
    confusion = partial(evaluation_plots.plot_confusion, evaluation)
    return [picture(confusion, side, side, "Shaded by the share of each actual class."), *pictures]


def _numeric_figures(evaluation: Evaluation) -> dict[str, str]:
    unit, in_units = numeric_plots.error_unit(evaluation)
    return {
        "Correlation": fixed(evaluation.correlationCoefficient(), 3),
        f"Mean absolute error{in_units}": rounded(evaluation.meanAbsoluteError() / unit, 4),
        f"Root mean squared error{in_units}": rounded(evaluation.rootMeanSquaredError() / unit, 4),
        "Root relative sq. error": f"{fixed(evaluation.rootRelativeSquaredError(), 1)}%",
        "Instances": trimmed(evaluation.numInstances(), 2),
    }


def _numeric_pictures(evaluation: Evaluation) -> list[EmbeddedPicture]:
    plots: dict[Callable[..., Any], str] = {
        numeric_plots.plot_predictions: "A perfect prediction lies on the diagonal.",
        numeric_plots.plot_residuals: "A curve or a funnel shows errors that follow a pattern.",
        numeric_plots.plot_residual_histogram: "Above 0, the prediction was too low.",
    }
    return [picture(partial(plot, evaluation), 2.8, 2.8, caption) for plot, caption in plots.items()]


def _model_text(model: Classifier, exhibits: Sequence[Exhibit]) -> str:
    return cut_short(str(facts_in(exhibits).get("text", model)))


def _exhibit_pictures(
    model: Classifier, exhibits: Sequence[Exhibit], data: Instances | None
) -> list[EmbeddedPicture]:
    pictures = []
    for chart in (each for each in exhibits if isinstance(each, Chart) and not isinstance(each, TreeDiagram)):
        caption, most = chart.caption, model_plots.USUAL_COUNT
        if isinstance(chart, BarChart | IntervalChart) and len(chart.names) > most:
            caption = f"The {most} strongest of {len(chart.names):,}. {caption}"
        draw = partial(model_plots.draw_chart, model_plots.comparable(chart, model, data))
        pictures.append(picture(draw, 2.3, 2.7, caption))
    return pictures


def _exhibit_trees(exhibits: Sequence[Exhibit]) -> list[str]:
    return [tree_svg(exhibit) for exhibit in exhibits if isinstance(exhibit, TreeDiagram)]


def _exhibit_tables(exhibits: Sequence[Exhibit]) -> list[TextTable]:
    return [_formatted(exhibit) for exhibit in exhibits if isinstance(exhibit, ModelTable)]


def _formatted(table: ModelTable) -> TextTable:
    """Write a model's table as text, with numbers to four digits and the leading text aligned left."""
    shown, notes = table.rows[:_MOST_TABLE_ROWS], list(table.notes)
    if len(shown) < len(table.rows):
        notes.append(f"These are the first {len(shown)} of {len(table.rows):,} rows.")
    is_text = [all(isinstance(row[at], str) for row in shown) for at in range(len(table.columns))]
    rows = [[_cell_text(cell) for cell in row] for row in shown]
    return TextTable(
        table.title, list(table.columns), rows, notes, text_columns=[*is_text, False].index(False)
    )


def _cell_text(cell: str | float) -> str:
    if isinstance(cell, str | numbers.Integral):
        return str(cell)
    return "?" if math.isnan(cell) else rounded(cell, 4)


def _boundary_pictures(
    model: Classifier, data: Instances | None, boundary: str | None
) -> list[EmbeddedPicture]:
    if data is None:
        return []
    with trust.collecting():  # The evaluation has told of any mismatch.
        matched = match(data, model.trained_header())
    if boundary is not None:
        # Numbers count the data's columns, of which the model may have left some out.
        chosen = [matched.header.position(data.header.names[at]) for at in columns_of(boundary, data.header)]
    else:
        chosen = boundary_plot.most_separating_columns(matched)
        if len(chosen) < 2:
            return []
    draw = partial(boundary_plot.plot_boundary, model, matched, chosen)
    return [picture(draw, 3.0, 2.7, "Every other attribute is held at its mean or mode.")]


class ModelView:
    """What `model_view` returns: HTML that a notebook displays."""

    def __init__(self, html: str):
        self.html = html

    def _repr_html_(self) -> str:
        return self.html


def model_view(model: Classifier, data: Instances | None = None) -> ModelView:
    """Return a trained model's own charts and tables, to be the last value of a notebook's cell.

    With ``data``, the effect of a numeric attribute is drawn per standard deviation.
    """
    page = model_page(model, data)
    return ModelView(render("sections.html", sections=page.sections, model=page.model))


def model_page(model: Classifier, data: Instances | None = None) -> Page:
    """Return the content of `model_view`."""
    model.trained_header()
    exhibits = model.exhibits()
    pictures = _exhibit_pictures(model, exhibits, data)
    section = Section("Model", pictures, _exhibit_tables(exhibits), _exhibit_trees(exhibits))
    return Page(model.title(), model.spec(), [], [section], model=_model_text(model, exhibits))


def write_experiment_page(path: FilePath, comparison: Comparison) -> None:
    """Write a comparison's tables, box plots, learning curves and critical-difference diagram.

    ``comparison`` comes from `wekalike.compare`. The page is one HTML file at ``path``.
    """
    check_page(path)
    experiment_page(comparison).write(path)


def experiment_page(comparison: Comparison) -> Page:
    """Return what `write_experiment_page` writes."""
    means, *across = comparison.tables()
    count = len(comparison.schemes)
    datasets = [comparison.cases[case].dataset for case in comparison.full_cases]
    with_curves = datasets if comparison.cases[0].percent is not None else []
    diagrams = []
    if comparison.ranking:
        draw = partial(experiment_plots.plot_critical_difference, comparison)
        caption = "A bar joins schemes of which no two differ by the Holm-corrected Wilcoxon tests below."
        diagrams.append(picture(draw, 5.5, 0.7 + 0.17 * count, caption))
    boxes, curves = (
        partial(experiment_plots.plot_boxes, comparison),
        partial(experiment_plots.plot_learning_curves, comparison),
    )
    cautions = comparison.cautions()
    return Page(
        title=f"{count} scheme{'s' * (count > 1)} on {len(datasets)} data set{'s' * (len(datasets) > 1)}",
        subtitle=comparison.meaning(),
        cautions=cautions,
        sections=[
            Section("Results", tables=[means._replace(notes=[n for n in means.notes if n not in cautions])]),
            Section("Across data sets", diagrams, across),
            Section(
                "Scores of the folds",
                [picture(partial(boxes, name), 2.7, 0.4 + 0.3 * count) for name in datasets],
            ),
            Section("Learning curves", [picture(partial(curves, name), 2.4, 2.1) for name in with_curves]),
        ],
    )
