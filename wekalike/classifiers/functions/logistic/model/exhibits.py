"""The tables and charts by which a logistic model describes itself to reports."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from wekalike.base import exhibits
from wekalike.base.exhibits import IntervalChart, LineChart, ModelTable
from wekalike.classifiers.functions.logistic.model.inference import Inference
from wekalike.data.header import Header
from wekalike.runtime.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd

_MOST_TABLE_TERMS = 60
_FIGURES = {
    "coefficient": "Coefficient",
    "odds_ratio": "Odds ratio",
    "odds_ratio_lower": "from",
    "odds_ratio_upper": "to",
    "p": "p",
}
_SEPARATED = "Only the ridge keeps a coefficient marked * finite, so its size means nothing."


def loss_chart(history: Floats, stop_reason: str, iterations: int) -> LineChart:
    """Return the objective after each update, with the reason why the updates ended."""
    ending = f"stopped by {stop_reason} at {iterations}"
    updates = range(len(history))
    return LineChart(exhibits.TRAINING_LOSS, updates, history, "Update", "Objective", end_note=ending)


def coefficient_chart(inference: Inference, header: Header) -> IntervalChart:
    """Return every term but the intercepts, with its interval. ``header`` is that of the training data."""
    terms = inference.table[inference.table["term"] != "Intercept"]
    labels = inference.table["class"].unique()
    names = _term_names(terms)
    if len(labels) > 1:
        names = [f"{label}: {name}" for label, name in zip(terms["class"], names, strict=True)]
    numeric = {header.names[at] for at in header.inputs("numeric").tolist()}
    caption = [_meaning(inference), *(_doubts(inference, terms))]
    if not inference.withheld:
        caption.insert(1, f"With {inference.level * 100:g}% intervals.")
    return IntervalChart(
        exhibits.COEFFICIENTS,
        names,
        terms["coefficient"].to_numpy(),
        terms["lower"].to_numpy(),
        terms["upper"].to_numpy(),
        axis=f"Log odds of {labels[0]}" if len(labels) == 1 else "Log odds",
        caption=" ".join(caption),
        per_unit_of={name: term for name, term in zip(names, terms["term"], strict=True) if term in numeric},
    )


def coefficient_table(inference: Inference) -> ModelTable:
    """Return the coefficients and odds ratios in the data's own units: all, or the strongest of many."""
    terms, notes = inference.table, [f"{_meaning(inference)} Numbers are in the data's own units."]
    if len(terms) > _MOST_TABLE_TERMS:
        notes.append(f"These are the {_MOST_TABLE_TERMS} strongest of {len(terms):,} terms.")
        terms = terms[terms["term"] != "Intercept"]
        strengths = terms["z"] if terms["z"].notna().any() else terms["coefficient"]
        terms = terms.iloc[np.argsort(-strengths.abs().to_numpy(), kind="stable")[:_MOST_TABLE_TERMS]]
    columns: dict[str, Any] = {"Class": terms["class"], "Term": _term_names(terms)}
    interval = f"{inference.level * 100:g}% from"
    titles = _FIGURES | {"odds_ratio_lower": interval}
    columns |= {title: terms[name] for name, title in titles.items() if terms[name].notna().any()}
    rows = list(zip(*columns.values(), strict=True))
    notes += [*inference.notes(), *_doubts(inference, terms)]
    tests = [title for title in (interval, "to", "p") if title in columns]
    return ModelTable("Coefficients and odds ratios", list(columns), rows, notes, inference_columns=tests)


def further_tables(inference: Inference) -> list[ModelTable]:
    """Return the tests of the terms and the marginal effects, where the model has them."""
    frames = {
        "Tests of the terms": inference.term_tests,
        "Average marginal effects": inference.marginal_effects,
    }
    tests = ["statistic", "p", "std_error", "z", "lower", "upper"]
    return [
        ModelTable(title, list(frame.columns), frame.to_numpy().tolist(), inference_columns=tests)
        for title, frame in frames.items()
        if frame is not None
    ]


def inference_facts(inference: Inference) -> dict[str, Any]:
    """Return the tables, and what they rest on, for JSON."""
    frames = {name: getattr(inference, name) for name in ("table", "term_tests", "marginal_effects")}
    plain = ("withheld", "level", "method", "clustered_by", "rows", "events", "incomplete_rows")
    return {
        **{name: frame.to_dict("records") for name, frame in frames.items() if frame is not None},
        **{name: getattr(inference, name) for name in plain},
    }


def _term_names(terms: pd.DataFrame) -> list[str]:
    """Name each level with its reference level, as in ``arm=b vs a``, and mark the separated terms."""
    names = []
    for term, reference, is_separated in terms[["term", "reference_level", "separated"]].to_numpy():
        name = f"{term} vs {reference}" if reference else term
        names.append(f"{name} *" if is_separated else name)
    return names


def _meaning(inference: Inference) -> str:
    labels = inference.table["class"].unique()
    subject = repr(labels[0]) if len(labels) == 1 else "each class"
    return f"Log odds of {subject} against {inference.reference_class!r}."


def _doubts(inference: Inference, terms: pd.DataFrame) -> list[str]:
    doubts = [f"Intervals are withheld, because {reason}." for reason in inference.withheld]
    return [*doubts, _SEPARATED] if terms["separated"].any() else doubts
