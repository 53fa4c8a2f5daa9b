"""A fitted model as text, in the layout of Weka's Logistic."""

from collections.abc import Callable

from wekalike.classifiers.functions.logistic.linear_model import LinearModel, odds_ratios
from wekalike.runtime.text import listing


def coefficient_tables(model: LinearModel, write: Callable[[float], str]) -> str:
    """Return the coefficients and odds ratios, with a column per class other than the reference."""
    shown = [label for label in range(len(model.labels)) if label != model.reference]
    labels, terms = [model.labels[label] for label in shown], [*model.columns.header.names, "Intercept"]
    values = model.raw[shown].T
    tables = {
        "Coefficients...": [list(map(write, row)) for row in values.tolist()],
        "Odds Ratios...": [list(map(write, row)) for row in odds_ratios(values[:-1]).tolist()],
    }
    name_width = max(map(len, terms)) + 2
    width = (
        max(len(cell) for table in [[["Class", *labels]], *tables.values()] for row in table for cell in row)
        + 2
    )

    def line(name: str, cells: list[str]) -> str:
        return name.ljust(name_width) + "".join(cell.rjust(width) for cell in cells) + "\n"

    head = line("", ["Class"]) + line("Variable", labels) + "=" * (name_width + width * len(labels)) + "\n"
    return "\n\n".join(f"{title}\n{head}" + "".join(map(line, terms, rows)) for title, rows in tables.items())


def meaning(model: LinearModel) -> str:
    """Say which class the coefficients are for."""
    if model.reference < 0:
        return (
            "Each class has its own score. An odds ratio between two classes is the ratio of their entries."
        )
    scored = [model.labels[label] for label in model.scored_labels]
    subject = repr(scored[0]) if len(scored) == 1 else "each class"
    return f"The coefficients are log odds of {subject} against {model.labels[model.reference]!r}."


def notes(model: LinearModel) -> list[str]:
    """Say what training did to the data."""
    names, inputs = model.header.names, set(model.header.inputs().tolist())
    kept = set(model.columns.source.tolist())
    found = {
        "Missing values were replaced by the mean or mode in": [
            names[at] for at in model.imputed if at in kept
        ],
        "Left out, being constant or having nearly a label per row": [
            names[at] for at in sorted(inputs - kept)
        ],
        "Never predicted, having no training rows": [
            label for at, label in enumerate(model.labels) if at not in model.present
        ],
    }
    return [f"{what}: {listing(which)}." for what, which in found.items() if which]
