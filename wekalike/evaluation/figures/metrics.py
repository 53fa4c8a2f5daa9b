"""The figures by which models are ranked, under the column names of Weka's Experimenter."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from wekalike.data.header import Header
from wekalike.evaluation.figures.statistics import Label, Statistics, label_position
from wekalike.evaluation.predictions import Predictions
from wekalike.runtime.errors import CapabilityError, OptionError, suggestion


class Measure(NamedTuple):
    """A method of `Statistics`. ``direction`` is 1 if larger is better, -1 if smaller is, and 0 if neither.

    ``needs`` is the kind of class that it takes. "label" means a nominal class, and one of its labels.
    """

    method: Callable[..., float]
    direction: int
    needs: Literal["any", "nominal", "label", "numeric"] = "nominal"

    def suits(self, header: Header) -> bool:
        """Tell whether this can be measured for the class of ``header``."""
        return self.needs == "any" or header.class_attribute.isNominal() == (self.needs != "numeric")

    def of(self, statistics: Statistics, label: Label = 0) -> float:
        """Return the figure. ``label`` counts only where one is needed."""
        return self.method(statistics, label) if self.needs == "label" else self.method(statistics)


OVERALL = {
    "Number_correct": Measure(Statistics.correct, 1),
    "Number_incorrect": Measure(Statistics.incorrect, -1),
    "Number_unclassified": Measure(Statistics.unclassified, -1, "any"),
    "Percent_correct": Measure(Statistics.pctCorrect, 1),
    "Percent_incorrect": Measure(Statistics.pctIncorrect, -1),
    "Percent_unclassified": Measure(Statistics.pctUnclassified, -1, "any"),
    "Kappa_statistic": Measure(Statistics.kappa, 1),
    "Mean_absolute_error": Measure(Statistics.meanAbsoluteError, -1, "any"),
    "Root_mean_squared_error": Measure(Statistics.rootMeanSquaredError, -1, "any"),
    "Relative_absolute_error": Measure(Statistics.relativeAbsoluteError, -1, "any"),
    "Root_relative_squared_error": Measure(Statistics.rootRelativeSquaredError, -1, "any"),
    "SF_prior_entropy": Measure(Statistics.SFPriorEntropy, 0),
    "SF_scheme_entropy": Measure(Statistics.SFSchemeEntropy, -1),
    "SF_entropy_gain": Measure(Statistics.SFEntropyGain, 1),
    "SF_mean_prior_entropy": Measure(Statistics.SFMeanPriorEntropy, 0),
    "SF_mean_scheme_entropy": Measure(Statistics.SFMeanSchemeEntropy, -1),
    "SF_mean_entropy_gain": Measure(Statistics.SFMeanEntropyGain, 1),
    "KB_information": Measure(Statistics.KBInformation, 1),
    "KB_mean_information": Measure(Statistics.KBMeanInformation, 1),
    "KB_relative_information": Measure(Statistics.KBRelativeInformation, 1),
}
OF_ONE_LABEL = {
    "True_positive_rate": Measure(Statistics.truePositiveRate, 1, "label"),
    "Num_true_positives": Measure(Statistics.numTruePositives, 1, "label"),
    "False_positive_rate": Measure(Statistics.falsePositiveRate, -1, "label"),
    "Num_false_positives": Measure(Statistics.numFalsePositives, -1, "label"),
    "True_negative_rate": Measure(Statistics.trueNegativeRate, 1, "label"),
    "Num_true_negatives": Measure(Statistics.numTrueNegatives, 1, "label"),
    "False_negative_rate": Measure(Statistics.falseNegativeRate, -1, "label"),
    "Num_false_negatives": Measure(Statistics.numFalseNegatives, -1, "label"),
    "IR_precision": Measure(Statistics.precision, 1, "label"),
    "IR_recall": Measure(Statistics.recall, 1, "label"),
    "F_measure": Measure(Statistics.fMeasure, 1, "label"),
    "Matthews_correlation": Measure(Statistics.matthewsCorrelationCoefficient, 1, "label"),
    "Area_under_ROC": Measure(Statistics.areaUnderROC, 1, "label"),
    "Area_under_PRC": Measure(Statistics.areaUnderPRC, 1, "label"),
}
AVERAGED = {
    "Weighted_avg_true_positive_rate": Measure(Statistics.weightedTruePositiveRate, 1),
    "Weighted_avg_false_positive_rate": Measure(Statistics.weightedFalsePositiveRate, -1),
    "Weighted_avg_true_negative_rate": Measure(Statistics.weightedTrueNegativeRate, 1),
    "Weighted_avg_false_negative_rate": Measure(Statistics.weightedFalseNegativeRate, -1),
    "Weighted_avg_IR_precision": Measure(Statistics.weightedPrecision, 1),
    "Weighted_avg_IR_recall": Measure(Statistics.weightedRecall, 1),
    "Weighted_avg_F_measure": Measure(Statistics.weightedFMeasure, 1),
    "Weighted_avg_matthews_correlation": Measure(Statistics.weightedMatthewsCorrelation, 1),
    "Weighted_avg_area_under_ROC": Measure(Statistics.weightedAreaUnderROC, 1),
    "Weighted_avg_area_under_PRC": Measure(Statistics.weightedAreaUnderPRC, 1),
    "Unweighted_macro_avg_F_measure": Measure(Statistics.unweightedMacroFmeasure, 1),
    "Unweighted_micro_avg_F_measure": Measure(Statistics.unweightedMicroFmeasure, 1),
}
REGIONS = {
    "Coverage_of_Test_Cases_By_Regions": Measure(Statistics.coverageOfTestCasesByPredictedRegions, 1),
    "Size_of_Predicted_Regions": Measure(Statistics.sizeOfPredictedRegions, -1),
}
CORRELATION = "Correlation_coefficient"
MEASURES = {
    **OVERALL,
    **OF_ONE_LABEL,
    **AVERAGED,
    **REGIONS,
    CORRELATION: Measure(Statistics.correlationCoefficient, 1, "numeric"),
}

# What people call the commonest metrics.
_EVERYDAY_NAMES = {
    "accuracy": "Percent_correct",
    "kappa": "Kappa_statistic",
    "auc": "Weighted_avg_area_under_ROC",
    "f1": "F_measure",
    "log_loss": "SF_mean_scheme_entropy",
    "mae": "Mean_absolute_error",
    "rmse": "Root_mean_squared_error",
}


def find_metric(name: str, known: Iterable[str]) -> str:
    """Return the one of the ``known`` names that ``name`` means. Case does not matter."""
    by_lower = {column.lower(): column for column in known}
    for spelling in (name, _EVERYDAY_NAMES.get(name.lower(), name)):
        if spelling.lower() in by_lower:
            return by_lower[spelling.lower()]
    raise OptionError(
        f"there is no metric {name!r}.{suggestion(name, by_lower.values())} "
        f"The metrics are: {', '.join(by_lower.values())}."
    )


def parse_metric(text: str) -> tuple[str, str | None]:
    """Return the name and the label, if any, in a text such as ``auc`` or ``F_measure:yes``."""
    name, has_label, label = text.partition(":")
    name = find_metric(name.strip(), (each for each, measure in MEASURES.items() if measure.direction))
    if has_label and MEASURES[name].needs != "label":
        raise OptionError(f"the metric {name} covers all the labels, so leave out ':{label}'.")
    return name, label if has_label else None


class Metric:
    """One figure by which to rank models of the class of ``header``.

    ``text`` is as for `parse_metric`. A metric of one label takes the first, unless the text names another.
    None means Percent_correct or, for a numeric class, Root_mean_squared_error.
    """

    def __init__(self, text: str | None, header: Header):
        target = header.class_attribute
        name, label = parse_metric(text or ("accuracy" if target.isNominal() else "rmse"))
        self._header, self._measure = header, MEASURES[name]
        if not self._measure.suits(header):
            example = "Percent_correct" if target.isNominal() else "Root_mean_squared_error"
            raise CapabilityError(
                f"the metric {name} does not suit the {target.kind} class {target.name()!r}. "
                f"Choose another, such as {example}."
            )
        self._label = 0 if label is None else label_position(header, label)
        self.name = f"{name}:{target.labels[self._label]}" if self._measure.needs == "label" else name
        self.direction = self._measure.direction

    def score(self, batches: Iterable[Predictions]) -> float:
        """Return the figure for some predictions, pooled."""
        statistics = Statistics(self._header, None)
        for batch in batches:
            statistics.record(batch)
        return self._measure.of(statistics, self._label)
