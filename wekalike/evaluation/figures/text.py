"""The statistics in Weka's layout, which people's scripts parse."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wekalike.evaluation.figures.statistics import Statistics
from wekalike.java.numbers import aligned, fixed, trimmed
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import OptionError
from wekalike.runtime.text import printable, table_lines

# Weka's names for the figures that can be switched on and off, and those that start off.
METRICS = (
    *("Correct", "Incorrect", "Kappa", "Total cost", "Average cost", "KB relative", "KB information"),
    *("Correlation", "Complexity 0", "Complexity scheme", "Complexity improvement", "MAE", "RMSE", "RAE"),
    *("RRSE", "Coverage", "Region size", "TP rate", "FP rate", "Precision", "Recall", "F-measure", "MCC"),
    *("ROC area", "PRC area"),
    "Probabilities",  # This one is ours: the whole table of `probability_details`.
)
_REGION_METRICS = frozenset({"coverage", "region size"})
HIDDEN = _REGION_METRICS | {"probabilities"}
# With more labels, a report lists the commonest confusions in place of the K × K matrix.
MAX_MATRIX_LABELS = 100
_LISTED_CONFUSIONS = 20


class SummaryLine(NamedTuple):
    """One line of the summary. A count or a total of bits has a second figure: its share or mean."""

    name: str
    value: float
    unit: str = ""
    second: float | None = None
    second_unit: str = ""


def toggled(names: Iterable[str], hidden: frozenset[str] = HIDDEN) -> frozenset[str]:
    """Return the metrics that are hidden once these have been switched on or off."""
    known = [metric.lower() for metric in METRICS]
    for name in names:
        if name.strip().lower() not in known:
            raise OptionError(f"there is no metric {name!r}. The metrics are: {', '.join(METRICS)}.")
        hidden ^= {name.strip().lower()}
    return hidden


def summary_lines(
    of: Statistics, complexity: bool = False, hidden: frozenset[str] = HIDDEN
) -> list[SummaryLine]:
    """Return the summary's figures, in Weka's order."""
    figures = _figures(of, complexity, hidden) if of.numInstances() > 0 else {}
    lines = [line for metric, line in figures.items() if metric not in hidden]
    if of.unclassified() > 0:
        lines.append(SummaryLine("UnClassified Instances", of.unclassified(), "", of.pctUnclassified(), "%"))
    lines.append(SummaryLine("Total Number of Instances", of.numInstances()))
    if of.missingClass() > 0:
        lines.append(SummaryLine("Ignored Class Unknown Instances", of.missingClass()))
    return lines


def _figures(of: Statistics, complexity: bool, hidden: frozenset[str]) -> dict[str, SummaryLine]:
    """Return the lines that apply, by metric."""
    is_nominal = of.header.class_attribute.isNominal()
    lines: dict[str, SummaryLine] = {}
    if is_nominal:
        lines["correct"] = SummaryLine(
            "Correctly Classified Instances", of.correct(), "", of.pctCorrect(), "%"
        )
        lines["incorrect"] = SummaryLine(
            "Incorrectly Classified Instances", of.incorrect(), "", of.pctIncorrect(), "%"
        )
        lines["kappa"] = SummaryLine("Kappa statistic", of.kappa())
    else:
        lines["correlation"] = SummaryLine("Correlation coefficient", of.correlationCoefficient())
    if of.costs is not None:
        lines["total cost"] = SummaryLine("Total Cost", of.totalCost())
        lines["average cost"] = SummaryLine("Average Cost", of.avgCost())
    if complexity and is_nominal:
        lines["kb relative"] = SummaryLine("K&B Relative Info Score", of.KBRelativeInformation(), "%")
        for metric, name, total, mean in (
            ("kb information", "K&B Information Score", of.KBInformation, of.KBMeanInformation),
            ("complexity 0", "Class complexity | order 0", of.SFPriorEntropy, of.SFMeanPriorEntropy),
            ("complexity scheme", "Class complexity | scheme", of.SFSchemeEntropy, of.SFMeanSchemeEntropy),
            (
                "complexity improvement",
                "Complexity improvement     (Sf)",
                of.SFEntropyGain,
                of.SFMeanEntropyGain,
            ),
        ):
            lines[metric] = SummaryLine(name, total(), "bits", mean(), "bits/instance")
    lines["mae"] = SummaryLine("Mean absolute error", of.meanAbsoluteError())
    lines["rmse"] = SummaryLine("Root mean squared error", of.rootMeanSquaredError())
    if of.has_priors():
        lines["rae"] = SummaryLine("Relative absolute error", of.relativeAbsoluteError(), "%")
        lines["rrse"] = SummaryLine("Root relative squared error", of.rootRelativeSquaredError(), "%")
    if is_nominal and not hidden >= _REGION_METRICS:
        coverage = of.coverageOfTestCasesByPredictedRegions()
        lines["coverage"] = SummaryLine("Coverage of cases (0.95 level)", coverage, "%")
        lines["region size"] = SummaryLine(
            "Mean rel. region size (0.95 level)", of.sizeOfPredictedRegions(), "%"
        )
    return lines


def summary(of: Statistics, title: str, complexity: bool, hidden: frozenset[str]) -> str:
    """Write the summary under a title."""
    text = title + "\n"
    for line in summary_lines(of, complexity, hidden):
        text += line.name.ljust(43 if line.name.startswith("Ignored") else 35) + aligned(line.value, 12, 4)
        if line.unit or line.second is not None:
            text += " " + line.unit
        if line.second is not None:
            text += f"{'' if line.unit else '    '}{aligned(line.second, 12, 4)} {line.second_unit}"
        text += "\n"
    return text


def class_details(of: Statistics, hidden: frozenset[str] = HIDDEN) -> dict[str, Floats]:
    """Return each column of the per-class table: a figure per label, then the weighted average."""
    columns = {
        "TP Rate": (of.truePositiveRate, of.weightedTruePositiveRate),
        "FP Rate": (of.falsePositiveRate, of.weightedFalsePositiveRate),
        "Precision": (of.precision, of.weightedPrecision),
        "Recall": (of.recall, of.weightedRecall),
        "F-Measure": (of.fMeasure, of.weightedFMeasure),
        "MCC": (of.matthewsCorrelationCoefficient, of.weightedMatthewsCorrelation),
        "ROC Area": (of.areaUnderROC, of.weightedAreaUnderROC),
        "PRC Area": (of.areaUnderPRC, of.weightedAreaUnderPRC),
    }
    labels = range(of.header.class_attribute.numValues())
    return {
        title: np.array([*map(one, labels), mean()])
        for title, (one, mean) in columns.items()
        if title.lower() not in hidden
    }


def class_table(of: Statistics, title: str, hidden: frozenset[str]) -> str:
    """Write the per-class table under a title."""
    columns = class_details(of, hidden)
    labels = of.header.class_attribute.labels

    figures = np.reshape([*columns.values()], (-1, len(labels) + 1)).T.tolist()
    *by_label, averages = ([fixed(value, 3) for value in row] for row in figures)
    rows = [
        ["", *columns, "Class"],
        *(["", *cells, label] for cells, label in zip(by_label, labels, strict=True)),
        ["Weighted Avg.", *averages],
    ]
    widths = [17, *(max(9, len(name) + 2) for name in columns), 0]
    lines = table_lines(rows, left=range(len(widths)), widths=widths, gap="", strip=False)
    return "\n".join([title, *lines, ""])


def probability_details(of: Statistics) -> dict[str, Floats]:
    """Return each column of the table that judges the probabilities, with a figure per label."""
    labels = range(of.header.class_attribute.numValues())
    lower, upper = np.transpose([of.roc_interval(label) for label in labels])
    figures = {
        "Brier Score": of.brier_score,
        "Calibration Slope": of.calibration_slope,
        "Calibration Intercept": of.calibration_intercept,
        "ROC Area": of.areaUnderROC,
    }
    columns = {title: np.array(list(map(figure, labels))) for title, figure in figures.items()}
    return columns | {"ROC Lower": lower, "ROC Upper": upper}


PROBABILITY_NOTE = (
    "The ideal slope is 1, and the ideal intercept 0. The limits of the ROC area are for 95% confidence."
)


def probability_table(of: Statistics) -> str:
    """Write the Brier score, the calibration and the interval of the ROC area for each label."""
    columns = probability_details(of)
    rows = [
        [*(fixed(column[at], 3) for column in columns.values()), label]
        for at, label in enumerate(of.header.class_attribute.labels)
    ]
    lines = table_lines([[*columns, "Class"], *rows], left=(len(columns),))
    return "\n".join(["=== Quality of the Probabilities ===", "", *lines, "", PROBABILITY_NOTE, ""])


def matrix(of: Statistics, title: str) -> str:
    """Write the confusion matrix under a title."""
    confusion, labels = of.confusionMatrix(), of.header.class_attribute.labels
    fractional = bool((abs(confusion - np.floor(confusion + 0.5)) >= 0.01).any())
    largest = confusion.max()
    digits = int(math.log(largest) / math.log(10) + 3 * fractional) if largest > 0 else 0
    width = 1 + max(digits, int(math.log(len(labels)) / math.log(26)))
    names = [_letters(position).rjust(width) for position in range(len(labels))]
    head = "".join(f" {name[3:]}   " if fractional else f" {name}" for name in names)
    lines = [f"{title}\n{head}   <-- classified as"]
    for row, name, label in zip(confusion.tolist(), names, labels, strict=True):
        cells = "".join(f" {aligned(cell, width, 2 * fractional)}" for cell in row)
        lines.append(f"{cells} | {name} = {printable(label)}")
    return "\n".join(lines) + "\n"


def commonest_confusions(of: Statistics) -> str:
    """Write the pairs of labels that are confused most often, for a class with too many for a matrix."""
    labels = of.header.class_attribute.labels
    actual, predicted, weights = of.confusions()
    mistakes = np.flatnonzero(actual != predicted)
    listed = mistakes[np.argsort(-weights[mistakes], kind="stable")[:_LISTED_CONFUSIONS]]
    rows = [[trimmed(weights[at], 2), labels[actual[at]], labels[predicted[at]]] for at in listed]
    lines = [
        "=== Commonest Confusions ===\n",
        f"With {len(labels):,} labels, the confusion matrix is too large to show.\n",
        *table_lines([["Count", "Actual", "Classified as"], *rows], left=(1, 2)),
    ]
    return "\n".join(lines) + "\n"


def margins(of: Statistics) -> str:
    """Write the cumulative margin distribution, with a line wherever it rises."""
    steps, reached = of.margin_distribution()
    rises = np.flatnonzero(np.diff(reached, prepend=-1))
    return "".join(f"{aligned(steps[at], 7, 3)} {aligned(reached[at], 7, 3)}\n" for at in rises)


def _letters(position: int) -> str:
    """Name a column as a spreadsheet does: a to z, then aa."""
    before, last = divmod(position, 26)
    return (_letters(before - 1) if before else "") + chr(ord("a") + last)
