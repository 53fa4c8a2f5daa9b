"""SMO's machines as Weka prints them, and as exhibits."""

import numpy as np

from wekalike.base.exhibits import COEFFICIENTS, BarChart, Exhibit, Facts, ModelTable
from wekalike.classifiers.functions.svm.calibration import shuffled_pairs
from wekalike.classifiers.functions.svm.model import Machines, Support
from wekalike.data.attribute import Attribute
from wekalike.data.storage import Store
from wekalike.filters.mapping import map_store
from wekalike.java.numbers import aligned, each_trimmed
from wekalike.runtime.arrays import Floats, Ints

_SCALED = "(normalized) ", "(standardized) ", ""
# A weight that is smaller than this share of the largest is 0 but for rounding.
_ROUNDING = 1e-12


def model_text(machines: Machines, target: Attribute) -> str:
    """Return Weka's text for machines that predict ``target``."""
    parts = [f"SMO\n\nKernel used:\n  {machines.kernel_function.description()}\n\n"]
    terms = machines.terms
    vectors = (
        _vector_texts(map_store(machines.columns, terms.rows.store)) if isinstance(terms, Support) else []
    )
    for pair, (first, second, order) in enumerate(shuffled_pairs(machines.class_rows, machines.seed)):
        parts.append(f"Classifier for classes: {target.value(first)}, {target.value(second)}\n\n")
        intercept = machines.intercepts[pair]
        last_line = f" {'-' if intercept < 0 else '+'} {_number(abs(intercept))}\n\n"
        if not len(order):
            parts.append("BinarySMO: No model built yet.\n")
        else:
            if isinstance(terms, Support):
                lines = _support_lines(terms, vectors, first, second, order, machines.class_rows[first])
                body = f"{''.join(lines)}{last_line}Number of support vectors: {len(lines)}\n\n"
            else:
                body = _weight_lines(machines, terms[pair]) + last_line
            parts.append(f"BinarySMO\n\n{body}Number of kernel evaluations: {machines.evaluations[pair]}")
        if machines.calibrators is not None:
            calibrator = machines.calibrators[pair]
            fitted = f"Calibration model fit to the output:\n{calibrator}"
            parts.append("\n\n" + ("No calibration model has been fit.\n" if calibrator is None else fitted))
        parts.append("\n\n")
    return "".join(parts)


def _number(value: float) -> str:
    return aligned(value, 12, 4)


def _weight_lines(machines: Machines, weights: Floats) -> str:
    names, scaled = machines.columns.header.names, _SCALED[machines.scaling]
    shown = np.flatnonzero(abs(weights) > _ROUNDING * abs(weights).max(initial=0)).tolist()
    lines = [f"{_number(weights[at])} * {scaled}{names[at]}\n" for at in shown]
    title = "Machine linear: showing attribute weights, not support vectors.\n\n"
    return title + ("   " + " + ".join(lines) if lines else "")


def _vector_texts(numbers: Store) -> list[str]:
    return [" ".join([*each_trimmed(numbers.row(row).tolist(), 6), ""]) for row in range(numbers.shape[0])]


def _support_lines(
    support: Support, vectors: list[str], first: int, second: int, order: Ints, first_rows: int
) -> list[str]:
    rows, multipliers = _pair_support(support, first, second)
    places = support.places[rows] + first_rows * (support.classes[rows] == second)
    lines: list[str] = []
    for at in np.argsort(np.argsort(order)[places]).tolist():
        sign = " - " if multipliers[at] < 0 else " + " if lines else ""
        lines.append(f"{sign}{_number(abs(multipliers[at]))} * <{vectors[rows[at]]}> * X]\n")
    return lines


def _pair_support(support: Support, first: int, second: int) -> tuple[Ints, Floats]:
    """Return the rows of ``support`` that one pair uses, and their multipliers there."""
    classes, table = support.classes, support.multipliers
    multipliers = table[:, second] * (classes == first) + table[:, first] * (classes == second)
    rows = np.flatnonzero(multipliers)
    return rows, multipliers[rows]


def model_exhibits(machines: Machines, target: Attribute) -> list[Exhibit]:
    """Return a table of the pairs that have rows of both classes and, for one linear machine, its weights."""
    first, second = machines.pairs
    fitted = np.flatnonzero(machines.class_rows[first] * machines.class_rows[second]).tolist()
    terms, names = machines.terms, machines.columns.header.names
    rows: list[list[str | float]] = [
        [target.value(first[pair]), target.value(second[pair]), float(machines.intercepts[pair])]
        for pair in fitted
    ]
    columns, notes = (
        ["first class", "second class", "intercept"],
        ["Above 0, a machine votes for the second."],
    )
    facts = {"kernel": machines.kernel}
    if isinstance(terms, Support):
        for row, pair in zip(rows, fitted, strict=True):
            row.append(len(_pair_support(terms, first[pair], second[pair])[0]))
        table = ModelTable("Machines", [*columns, "support vectors"], rows, notes)
        return [table, Facts({**facts, "support_vectors": len(terms.rows)})]
    exhibits: list[Exhibit] = [
        ModelTable("Machines", columns, rows, notes),
        Facts({**facts, "terms": names, "weights": terms[fitted], "intercepts": machines.intercepts[fitted]}),
    ]
    if len(fitted) == 1 and names:
        axis = f"weight of the {_SCALED[machines.scaling].strip('() ') or 'unscaled'} attribute"
        exhibits.append(
            BarChart(COEFFICIENTS, names, terms[fitted[0]], axis, f"Above 0 favours {rows[0][1]}.")
        )
    return exhibits
