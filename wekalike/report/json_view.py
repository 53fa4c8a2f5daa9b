"""Every figure of a run as JSON, at full precision. One that is undefined or infinite is null."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from wekalike.base.classifier import Classifier
from wekalike.base.exhibits import BarChart, IntervalChart, LineChart, ModelTable, TreeDiagram, facts_in
from wekalike.evaluation.evaluation import Evaluation
from wekalike.evaluation.figures.text import MAX_MATRIX_LABELS, class_details, probability_details
from wekalike.evaluation.importance import Importance
from wekalike.runtime.version import VERSION
from wekalike.workflow import Result, Test

FORMAT = 1

_KINDS: dict[type, str] = {
    ModelTable: "table",
    BarChart: "bars",
    IntervalChart: "intervals",
    LineChart: "line",
    TreeDiagram: "tree",
}

_COMMON: dict[str, Callable[[Evaluation], float]] = {
    "total": Evaluation.numInstances,
    "missing_class": Evaluation.missingClass,
    "unclassified": Evaluation.unclassified,
    "pct_unclassified": Evaluation.pctUnclassified,
    "mae": Evaluation.meanAbsoluteError,
    "rmse": Evaluation.rootMeanSquaredError,
    "rae": Evaluation.relativeAbsoluteError,
    "rrse": Evaluation.rootRelativeSquaredError,
}
_NOMINAL: dict[str, Callable[[Evaluation], float]] = {
    "correct": Evaluation.correct,
    "incorrect": Evaluation.incorrect,
    "pct_correct": Evaluation.pctCorrect,
    "pct_incorrect": Evaluation.pctIncorrect,
    "kappa": Evaluation.kappa,
    "brier_score": Evaluation.brier_score,
    "kb_information": Evaluation.KBInformation,
    "kb_mean_information": Evaluation.KBMeanInformation,
    "kb_relative": Evaluation.KBRelativeInformation,
    "sf_prior_entropy": Evaluation.SFPriorEntropy,
    "sf_scheme_entropy": Evaluation.SFSchemeEntropy,
    "sf_entropy_gain": Evaluation.SFEntropyGain,
    "sf_mean_prior_entropy": Evaluation.SFMeanPriorEntropy,
    "sf_mean_scheme_entropy": Evaluation.SFMeanSchemeEntropy,
    "sf_mean_entropy_gain": Evaluation.SFMeanEntropyGain,
    "coverage": Evaluation.coverageOfTestCasesByPredictedRegions,
    "region_size": Evaluation.sizeOfPredictedRegions,
}


def statistics(evaluation: Evaluation) -> dict[str, Any]:
    """Return an evaluation's summary and, for a nominal class, its per-class figures and confusion matrix."""
    if not evaluation.header.class_attribute.isNominal():
        figures = _COMMON | {"correlation": Evaluation.correlationCoefficient}
        return {"summary": {name: figure(evaluation) for name, figure in figures.items()}}
    summary = {name: figure(evaluation) for name, figure in (_COMMON | _NOMINAL).items()}
    if evaluation.costs is not None:
        summary |= {"total_cost": evaluation.totalCost(), "average_cost": evaluation.avgCost()}
    columns = _by_key(class_details(evaluation))
    content = {
        "summary": summary,
        "per_class": {name: column[:-1] for name, column in columns.items()},
        "weighted": {name: column[-1] for name, column in columns.items()},
    }
    if evaluation.header.class_attribute.numValues() <= MAX_MATRIX_LABELS:
        probabilities = _by_key(probability_details(evaluation))
        return {**content, "probabilities": probabilities, "confusion": evaluation.confusionMatrix()}
    # A whole matrix grows with the square of the labels, so only the cells that have rows are listed.
    return {**content, "confusion": None, "confusions": evaluation.confusions()._asdict()}


def _by_key(columns: Mapping[str, Any]) -> dict[str, Any]:
    return {title.lower().replace(" ", "_").replace("-", "_"): column for title, column in columns.items()}


def document(
    result: Result, with_model: bool, listed_columns: list[int] | None, importance: Importance | None = None
) -> str:
    """Write a run. With ``listed_columns``, its last test holds each prediction and those attributes."""
    model, target = result.model, result.header.class_attribute
    content: dict[str, Any] = {
        "format": FORMAT,
        "wekalike": VERSION,
        "classifier": model.spec(),
        "class": target.name(),
        "labels": target.labels,
    }
    if with_model:
        content["model"] = {"seconds": result.training_seconds, **_model(model)}
    for test in result.tests:
        about = {"relation": test.data.relationName(), "rows": len(test.data), "seconds": test.seconds}
        if test.kind == "cross_validation":
            last = test.evaluation.recorded[-1]
            about |= {"folds": last.fold, "runs": last.run, "pooled": True}
        content[test.kind] = about | statistics(test.evaluation)
    if listed_columns is not None:
        content[result.tests[-1].kind]["predictions"] = _predictions(result.tests[-1], listed_columns)
    if importance is not None:
        content["permutation_importance"] = importance._asdict()
    content["warnings"] = [concern._asdict() for concern in result.concerns]
    return json.dumps(_plain(content), indent=1, allow_nan=False)


def _model(model: Classifier) -> dict[str, Any]:
    """Return the model's text, its facts, and those of its tables and charts that are plain data."""
    exhibits = model.exhibits()
    content = facts_in(exhibits)
    if "text" not in content:
        content = {"text": model.toString(), **content}
    content["exhibits"] = [
        {"kind": _KINDS[type(exhibit)], **vars(exhibit)} for exhibit in exhibits if type(exhibit) in _KINDS
    ]
    return content


def _predictions(test: Test, columns: list[int]) -> dict[str, Any]:
    """Return the predictions by column, with rows counted from 1."""
    frame = test.evaluation.predictions()
    content: dict[str, Any] = {name: frame[name].tolist() for name in frame.columns} | {
        "row": (frame["row"] + 1).tolist()
    }
    if columns:
        values = test.data.select(columns).take(frame["row"].to_numpy()).to_pandas()  # type: ignore[union-attr]
        content["attributes"] = {
            name: (column if column.dtype == float else column.astype(str).where(column.notna())).tolist()
            for name, column in values.items()
        }
    return content


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
