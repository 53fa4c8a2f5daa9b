"""Reports as single HTML pages that need no network and run no script."""

from __future__ import annotations

import base64
import io
import os
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from wekalike.base.classifier import Classifier
from wekalike.base.ranges import columns_of
from wekalike.data.instances import Instances
from wekalike.evaluation import text
from wekalike.evaluation.evaluation import Evaluation
from wekalike.evaluation.predictions import Data, fitted_to
from wekalike.java.numbers import fixed, trimmed
from wekalike.report import evaluation_plots, experiment_plots, model_plots
from wekalike.report.html import render
from wekalike.report.tables import Table
from wekalike.runtime import trust
from wekalike.runtime.errors import DataError, import_extra
from wekalike.runtime.files import FilePath, replacing
from wekalike.runtime.version import VERSION

if TYPE_CHECKING:
    from wekalike.report.comparison import Comparison

_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "wekalike", "font.size": 9, "text.hinting": "no_hinting"}
_MOST_MODEL_TEXT = 300_000
_TERMS = 15


class _Picture(NamedTuple):
    title: str
    svg: str  # in base 64
    least_width: int
    caption: str


class _Section(NamedTuple):
    title: str
    pictures: Sequence[_Picture] = ()
    tables: Sequence[Table] = ()


def check_page(path: FilePath, data: Data | None = None, boundary: str | None = None) -> None:
    """Raise now what writing the page would raise after all the work."""
    import_extra("matplotlib", "plot")
    if os.path.isdir(path):
        raise DataError("cannot write the page: this is a folder", path)
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise DataError("cannot write the page: its folder does not exist", path)
    if data is not None and boundary is not None:
        model_plots.boundary_columns(data.header, columns_of(boundary, data.header))


def _picture(draw: Callable[..., Any], width: float, height: float, caption: str = "") -> _Picture:
    """Draw on axes of so many inches. The picture grows around them to hold the longest names."""
    style, svg = import_extra("matplotlib.style", "plot"), io.BytesIO()
    from matplotlib.figure import Figure

    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((width, height))
        ax = draw(ax=figure.add_axes((0, 0, 1, 1)))
        box = figure.get_tightbbox().padded(0.08)
        figure.savefig(svg, format="svg", bbox_inches=box, metadata={"Date": None, "Creator": None})
    title = ax.get_title("left").replace(r"\$", "$")
    return _Picture(title, base64.b64encode(svg.getvalue()).decode(), int(box.width * 84 + 30), caption)


def _write(path: FilePath, **content: object) -> None:
    page = render("page.html", version=VERSION, **({"figures": {}, "model": ""} | content))
    with replacing(path) as stream:
        stream.write(page.encode(errors="replace"))


def write_classifier_page(
    path: FilePath, model: Classifier, evaluation: Evaluation, data: Data, boundary: str | None = None
) -> None:
    """Write a trained model's evaluation, curves, coefficients and decision boundary.

    ``boundary`` names two numeric attributes, as in ``"age,duration"``.
    """
    check_page(path)
    with trust.collecting():  # The evaluation has told of any mismatch.
        matched = fitted_to(data, model.trained_header())
    rows = matched if isinstance(matched, Instances) else None
    lines = text.summary_lines(evaluation)
    summary = Table("Summary", ["Statistic", "Value", ""], [_summary_row(line) for line in lines])
    sections = [_Section("Figures", tables=[summary])]
    figures = {line.name: trimmed(line.value, 4) for line in lines[:3]}
    if evaluation.header.class_attribute.isNominal() and evaluation.numInstances() > 0:
        figures = {
            "Correct": f"{fixed(evaluation.pctCorrect(), 1)}%",
            "Kappa": fixed(evaluation.kappa(), 3),
            "ROC area, weighted": fixed(evaluation.weightedAreaUnderROC(), 3),
            "Root mean squared error": fixed(evaluation.rootMeanSquaredError(), 3),
            "Instances": trimmed(evaluation.numInstances(), 2),
        }
        sections = [
            _Section("Predictions", _prediction_pictures(evaluation)),
            _Section("Model", _model_pictures(model, rows, boundary)),
            _Section(
                "Figures", tables=[summary, _class_table(evaluation), *_coefficient_tables(model, rows)]
            ),
        ]
    cautions = {concern.topic: concern.message for concern in (*evaluation.concerns, *model.concerns)}
    if "training" in evaluation.method:
        cautions["training"] = (
            "These figures are for the rows that the model learned from, so they flatter it."
        )
    printed = str(model)
    _write(
        path,
        title=f"{model.title()} on {data.relationName()}",
        subtitle=" · ".join(filter(None, [evaluation.method, model.spec()])),
        figures=figures,
        cautions=list(cautions.values()),
        sections=sections,
        model=printed[:_MOST_MODEL_TEXT] + "\n(cut short)" * (len(printed) > _MOST_MODEL_TEXT),
    )


def _summary_row(line: text.Line) -> list[str]:
    second = "" if line.second is None else f"{trimmed(line.second, 4)} {line.second_unit}"
    return [line.name, f"{trimmed(line.value, 4)} {line.unit}".rstrip(), second]


def _class_table(evaluation: Evaluation) -> Table:
    details = text.class_details(evaluation)
    names = [*evaluation.header.class_attribute.labels, "Weighted average"]
    rows = [[name, *(fixed(column[at], 3) for column in details.values())] for at, name in enumerate(names)]
    return Table("By class", ["Class", *details], rows)


def _prediction_pictures(evaluation: Evaluation) -> list[_Picture]:
    count, most = evaluation.header.class_attribute.numValues(), evaluation_plots.MOST_LABELS
    side = min(max(2.05, 0.2 * count), 5.0)
    chosen = f" Only the {most} commonest labels are drawn." * (count > most)
    pooled = " The folds' predictions are pooled." * ("validation" in evaluation.method.lower())
    plots: dict[Callable[..., Any], str] = {
        evaluation_plots.plot_confusion: "Shaded by the share of each actual class.",
        evaluation_plots.plot_roc: f"Each label against the rest, with its area.{pooled}{chosen}",
        evaluation_plots.plot_precision_recall: f"With the average precision.{chosen}",
        evaluation_plots.plot_calibration: "The diagonal is ideal. Larger dots hold more rows.",
    }
    sides = [side, *[min(side, 3.6)] * 3]
    return [
        _picture(partial(plot, evaluation), size, size, caption)
        for size, (plot, caption) in zip(sides, plots.items(), strict=True)
    ]


def _model_pictures(model: Classifier, data: Instances | None, boundary: str | None) -> list[_Picture]:
    pictures = []
    if learner := model_plots.logistic_in(model):
        inference = learner.inference()
        intervals = " ".join(f"Intervals are withheld, because {reason}." for reason in inference.withheld)
        caption = f"The strongest terms, against the class {inference.reference_class!r}. "
        caption += intervals or "With 95% intervals."
        pictures += [
            _picture(partial(model_plots.plot_coefficients, model, data, _TERMS), 2.3, 2.7, caption),
            _picture(partial(model_plots.plot_loss, model), 2.2, 2.7),
        ]
    if data is not None:
        chosen = model_plots.telling_columns(data) if boundary is None else columns_of(boundary, data.header)
        if boundary is not None or len(chosen) == 2:
            caption = "Every other attribute is held at its mean or mode."
            pictures.append(
                _picture(partial(model_plots.plot_boundary, model, data, chosen), 3.0, 2.7, caption)
            )
    return pictures


def _coefficient_tables(model: Classifier, data: Instances | None) -> list[Table]:
    if not (learner := model_plots.logistic_in(model)):
        return []
    inference = learner.inference()
    titles = {
        "coefficient": "Coefficient",
        "odds_ratio": "Odds ratio",
        "lower": "95% from",
        "upper": "to",
        "p": "p",
    }
    terms = model_plots.strongest_terms(model, data, _TERMS)
    titles = {name: title for name, title in titles.items() if terms[name].notna().any()}
    rows = [
        [term["class"], term["term"], *(f"{term[name]:.4g}".replace("nan", "?") for name in titles)]
        for _, term in terms.iterrows()
    ]
    notes = [f"Log odds against the class {inference.reference_class!r}, in the data's own units."]
    compared = [
        f"{name}={label}"
        for name, label in inference.reference_levels.items()
        if terms["term"].str.startswith(f"{name}=").any()
    ]
    notes += [f"Labels are compared with {', '.join(compared)}."] * bool(compared)
    return [
        Table("The strongest coefficients", ["Class", "Term", *titles.values()], rows, notes, text_columns=2)
    ]


def write_experiment_page(path: FilePath, comparison: Comparison) -> None:
    """Write a comparison's tables, box plots, learning curves and critical-difference diagram."""
    check_page(path)
    means, *across = comparison.tables()
    count = len(comparison.schemes)
    datasets = [comparison.cases[case].dataset for case in comparison.full_cases]
    with_curves = datasets if comparison.cases[0].percent is not None else []
    diagrams = []
    if comparison.ranking:
        draw = partial(experiment_plots.plot_critical_difference, comparison)
        caption = "A bar joins schemes of which no two differ by the Holm-corrected Wilcoxon tests below."
        diagrams.append(_picture(draw, 5.5, 0.7 + 0.17 * count, caption))
    boxes, curves = (
        partial(experiment_plots.plot_boxes, comparison),
        partial(experiment_plots.plot_learning_curves, comparison),
    )
    cautions = comparison.cautions()
    _write(
        path,
        title=f"{count} scheme{'s' * (count > 1)} on {len(datasets)} data set{'s' * (len(datasets) > 1)}",
        subtitle=comparison.meaning(),
        cautions=cautions,
        sections=[
            _Section("Results", tables=[means._replace(notes=[n for n in means.notes if n not in cautions])]),
            _Section("Across data sets", diagrams, across),
            _Section(
                "Scores of the folds",
                [_picture(partial(boxes, name), 2.7, 0.4 + 0.3 * count) for name in datasets],
            ),
            _Section("Learning curves", [_picture(partial(curves, name), 2.4, 2.1) for name in with_curves]),
        ],
    )
