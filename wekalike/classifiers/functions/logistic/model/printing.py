"""A fitted model as text: by term, or by filtered column as Weka's Logistic prints it."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from wekalike.classifiers.functions.logistic.model.linear_model import LinearModel
from wekalike.classifiers.functions.logistic.model.terms import Terms, odds_ratios
from wekalike.java.numbers import java_double, trimmed
from wekalike.runtime.arrays import Bools, Floats
from wekalike.runtime.text import listing, table_lines

SEPARATED_MARK = "*"
_SEPARATED = "Only the penalty keeps these finite, because the classes are separated"


def lines(sentences: Iterable[str]) -> str:
    """Put each of ``sentences`` on a line."""
    return "".join(f"{sentence}\n" for sentence in sentences)


def paragraphs(*texts: str) -> str:
    """Put an empty line between those ``texts`` that are not empty. Each ends with a line break."""
    return "\n".join(filter(None, texts))


def term_tables(model: LinearModel, reference: int) -> str:
    """Return the coefficients and odds ratios of the terms of ``model``, against the class ``reference``."""
    terms = Terms.of(model)
    classes, separated = (
        [model.labels[label] for label in terms.compared(reference)],
        terms.separated(reference),
    )
    subject = repr(classes[0]) if len(classes) == 1 else "each class"
    meaning = f"The coefficients are log odds of {subject} against {model.labels[reference]!r}.\n"
    tables = _tables(classes, terms.names, terms.coefficients(reference), "{:.5g}".format, separated)
    return paragraphs(meaning, tables, lines(table_notes(terms.reference_levels, bool(separated.any()))))


def table_notes(reference_levels: Mapping[str, str], has_marks: bool) -> list[str]:
    """Name the ``reference_levels`` of a table of terms and, if it ``has_marks``, say what those mean."""
    notes = []
    if reference_levels:
        levels = ", ".join(f"{name}={label}" for name, label in reference_levels.items())
        notes.append(f"Reference levels: {levels}")
    if has_marks:
        notes.append(f"{SEPARATED_MARK} {_SEPARATED}. Their size means nothing, so do not quote it.")
    return notes


def weka_tables(model: LinearModel, decimals: int) -> str:
    """Return the tables of Weka's Logistic for ``model``, with up to ``decimals`` decimal places."""

    def write(value: float) -> str:
        return java_double(value) if value > 1e10 else trimmed(value, decimals)

    shown = [label for label in range(len(model.labels)) if label != model.reference]
    names, values = [*model.columns.header.names, "Intercept"], model.raw[shown]
    return _tables(
        [model.labels[label] for label in shown], names, values, write, np.zeros(values.shape, bool)
    )


def weka_notes(model: LinearModel, names_separated: bool) -> list[str]:
    """Say what `weka_tables` cannot show for ``model``: a date's effect and, if asked, separation."""
    terms, notes = Terms.of(model), []
    reference = int(model.present[-1])
    if model.reference < 0:
        notes.append(
            "Each class has its own score. An odds ratio between two classes is the ratio of their entries."
        )
    sources = model.columns.source[terms.own]
    separated = sorted(set(sources[terms.separated(reference)[:, :-1].any(axis=0)].tolist()))
    if names_separated and separated:
        notes.append(
            f"{_SEPARATED}: the coefficients of {listing([model.header.names[at] for at in separated])}."
        )
    ratios = odds_ratios(terms.coefficients(reference))
    classes = [model.labels[label] for label in terms.compared(reference)]
    for term in np.flatnonzero(model.header.mask("date")[sources]):
        figures = ", ".join(
            f"{ratio:.5g} for {name!r}" for name, ratio in zip(classes, ratios[:, term], strict=True)
        )
        notes.append(
            f"The table counts dates in milliseconds. The odds ratio of {terms.names[term]} is {figures}."
        )
    return notes


def _tables(
    classes: Sequence[str], names: Sequence[str], values: Floats, write: Callable[[float], str], marks: Bools
) -> str:
    """Lay out classes × names coefficients, and their odds ratios. The last name is the intercept's."""
    suffixes = np.where(marks, SEPARATED_MARK, " " if marks.any() else "").T.tolist()

    def cells(numbers: Floats) -> list[list[str]]:
        rows = []
        for at, row in enumerate(numbers.T.tolist()):
            rows.append([names[at], *map(operator.add, map(write, row), suffixes[at])])
        return rows

    head = [["", "Class"], ["Variable", *classes]]
    tables = {"Coefficients...": cells(values), "Odds Ratios...": cells(odds_ratios(values[:, :-1]))}
    width = max(len(cell) for table in [head, *tables.values()] for row in table for cell in row[1:]) + 2
    widths = [max(map(len, names)) + 2, *[width] * max(len(classes), 1)]
    texts = []
    for title, rows in tables.items():
        padded = table_lines([*head, *rows], widths=widths, gap="", strip=False)
        texts.append(lines([title, *padded[:2], "=" * (widths[0] + width * len(classes)), *padded[2:]]))
    return "\n\n".join(texts)


def notes(model: LinearModel) -> list[str]:
    """Say what training did to the data of ``model``."""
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
            model.labels[at] for at in np.flatnonzero(np.isneginf(model.intercepts))
        ],
    }
    return [f"{what}: {listing(which)}." for what, which in found.items() if which]
