"""A linear regression as text, in Weka's layout, and as tables."""

from __future__ import annotations

from typing import Any

import numpy as np

from wekalike.base import exhibits
from wekalike.classifiers.functions.date_units import date_unit
from wekalike.classifiers.functions.regression.model import LeastSquaresAnalysis, RegressionModel
from wekalike.java.numbers import aligned, trimmed
from wekalike.runtime.arrays import Floats
from wekalike.runtime.text import printable

_MOST_TABLE_ROWS = 60
_TITLES = {
    "term": "Term",
    "coefficient": "Coefficient",
    "standardized": "Standardized",
    "std_error": "Standard error",
    "t": "t",
}


def model_text(model: RegressionModel) -> str:
    """Return the formula and, if the model has one, its analysis."""
    names = [printable(model.names[column]) for column in model.kept]
    terms = [f"{_field(value)} * {name}" for value, name in zip(model.coefficients, names, strict=True)]
    text = f"\nLinear Regression Model\n\n{printable(model.names[model.target])} =\n\n"
    text += " +\n".join(terms) + f" +\n{_field(model.intercept)}"
    return text if model.analysis is None else text + _analysis_text(model, model.analysis, names)


def _analysis_text(model: RegressionModel, analysis: LeastSquaresAnalysis, names: list[str]) -> str:
    width = max(map(len, ["Variable", *names])) + 3
    values = np.append(model.coefficients, model.intercept)
    rows = zip(values, analysis.standard_errors, _t_values(values, analysis.standard_errors), strict=True)
    lines = [
        "\n\nRegression Analysis:\n",
        f"{'Variable':{width}}  Coefficient     SE of Coef        t-Stat",
        *(
            name.ljust(width) + "   ".join(map(_field, row))
            for name, row in zip([*names, "const"], rows, strict=True)
        ),
        f"\nDegrees of freedom = {analysis.degrees_of_freedom}",
        f"R^2 value = {trimmed(analysis.r_squared, 4)}",
        f"Adjusted R^2 = {trimmed(analysis.adjusted_r_squared, 5)}",
        f"F-statistic = {trimmed(analysis.f_statistic, 4)}",
    ]
    return "\n".join(lines)


def _field(value: float) -> str:
    return aligned(value, 12, 4)


def _t_values(coefficients: Floats, standard_errors: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return coefficients / standard_errors


def term_columns(model: RegressionModel) -> dict[str, list[Any]]:
    """Return the columns of `LinearRegression.coefficients`, by name."""
    names = [*(model.names[column] for column in model.kept), "Intercept"]
    deviations, units = model.deviations[model.kept], np.ones(len(names))
    for at in np.flatnonzero(model.columns.output.header.mask("date")[model.kept]):
        unit, units[at] = date_unit(deviations[at])
        names[at] += f" (per {unit})"
    values = np.append(model.coefficients, model.intercept)
    figures = {
        "coefficient": values * units,
        "standardized": np.append(model.coefficients * deviations / model.deviations[model.target], np.nan),
    }
    if model.analysis is not None:
        errors = model.analysis.standard_errors
        figures |= {"std_error": errors * units, "t": _t_values(values, errors)}
    return {"term": names, **{name: column.tolist() for name, column in figures.items()}}


def model_exhibits(model: RegressionModel) -> list[exhibits.Exhibit]:
    """Return a chart and a table of the coefficients, a table of the dropped columns, and facts for JSON."""
    columns, dropped = term_columns(model), model.dropped()
    rows = list(zip(*columns.values(), strict=True))
    facts = {"coefficients": [dict(zip(columns, row, strict=True)) for row in rows], "dropped": dropped}
    meaning = (
        f"A standardized coefficient is the change in {model.names[model.target]!r} for a rise of one "
        "standard deviation, in standard deviations."
    )
    notes, strengths = [meaning], columns["standardized"][:-1]
    if len(strengths) > _MOST_TABLE_ROWS:
        notes.append(f"These are the {_MOST_TABLE_ROWS} strongest of {len(strengths):,} terms.")
        rows = [rows[at] for at in np.argsort(-np.abs(strengths), kind="stable")[:_MOST_TABLE_ROWS]]
    tests = [_TITLES[name] for name in ("std_error", "t") if name in columns]
    shown: list[exhibits.Exhibit] = [
        exhibits.ModelTable("Coefficients by term", [_TITLES[name] for name in columns], rows, notes, tests)
    ]
    if strengths:
        axis, terms = "Standardized coefficient", columns["term"][:-1]
        shown.insert(0, exhibits.BarChart(exhibits.COEFFICIENTS, terms, strengths, axis, meaning))
    if dropped:
        listed = list(dropped.items())[:_MOST_TABLE_ROWS]
        more = [f"These are the first of {len(dropped):,}."] if len(listed) < len(dropped) else []
        shown.append(exhibits.ModelTable("Dropped columns", ["Column", "Reason"], listed, more))
    return [*shown, exhibits.Facts(facts)]
