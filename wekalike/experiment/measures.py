"""One fold's figures, under the Experimenter's column names."""

import time

from wekalike.evaluation.evaluation import Evaluation
from wekalike.evaluation.fold_result import FoldResult
from wekalike.experiment.results.columns import CORRELATION, TESTING_SIZE, TRAINING_SIZE

_OF_ANY_CLASS = {
    "Number_unclassified": Evaluation.unclassified,
    "Percent_unclassified": Evaluation.pctUnclassified,
    "Mean_absolute_error": Evaluation.meanAbsoluteError,
    "Root_mean_squared_error": Evaluation.rootMeanSquaredError,
    "Relative_absolute_error": Evaluation.relativeAbsoluteError,
    "Root_relative_squared_error": Evaluation.rootRelativeSquaredError,
}
_OF_NOMINAL_CLASS = {
    "Number_correct": Evaluation.correct,
    "Number_incorrect": Evaluation.incorrect,
    "Percent_correct": Evaluation.pctCorrect,
    "Percent_incorrect": Evaluation.pctIncorrect,
    "Kappa_statistic": Evaluation.kappa,
    "SF_prior_entropy": Evaluation.SFPriorEntropy,
    "SF_scheme_entropy": Evaluation.SFSchemeEntropy,
    "SF_entropy_gain": Evaluation.SFEntropyGain,
    "SF_mean_prior_entropy": Evaluation.SFMeanPriorEntropy,
    "SF_mean_scheme_entropy": Evaluation.SFMeanSchemeEntropy,
    "SF_mean_entropy_gain": Evaluation.SFMeanEntropyGain,
    "KB_information": Evaluation.KBInformation,
    "KB_mean_information": Evaluation.KBMeanInformation,
    "KB_relative_information": Evaluation.KBRelativeInformation,
    "Weighted_avg_true_positive_rate": Evaluation.weightedTruePositiveRate,
    "Weighted_avg_false_positive_rate": Evaluation.weightedFalsePositiveRate,
    "Weighted_avg_true_negative_rate": Evaluation.weightedTrueNegativeRate,
    "Weighted_avg_false_negative_rate": Evaluation.weightedFalseNegativeRate,
    "Weighted_avg_IR_precision": Evaluation.weightedPrecision,
    "Weighted_avg_IR_recall": Evaluation.weightedRecall,
    "Weighted_avg_F_measure": Evaluation.weightedFMeasure,
    "Weighted_avg_matthews_correlation": Evaluation.weightedMatthewsCorrelation,
    "Weighted_avg_area_under_ROC": Evaluation.weightedAreaUnderROC,
    "Weighted_avg_area_under_PRC": Evaluation.weightedAreaUnderPRC,
    "Unweighted_macro_avg_F_measure": Evaluation.unweightedMacroFmeasure,
    "Unweighted_micro_avg_F_measure": Evaluation.unweightedMicroFmeasure,
    "Coverage_of_Test_Cases_By_Regions": Evaluation.coverageOfTestCasesByPredictedRegions,
    "Size_of_Predicted_Regions": Evaluation.sizeOfPredictedRegions,
}
_OF_FIRST_LABEL = {
    "True_positive_rate": Evaluation.truePositiveRate,
    "Num_true_positives": Evaluation.numTruePositives,
    "False_positive_rate": Evaluation.falsePositiveRate,
    "Num_false_positives": Evaluation.numFalsePositives,
    "True_negative_rate": Evaluation.trueNegativeRate,
    "Num_true_negatives": Evaluation.numTrueNegatives,
    "False_negative_rate": Evaluation.falseNegativeRate,
    "Num_false_negatives": Evaluation.numFalseNegatives,
    "IR_precision": Evaluation.precision,
    "IR_recall": Evaluation.recall,
    "F_measure": Evaluation.fMeasure,
    "Matthews_correlation": Evaluation.matthewsCorrelationCoefficient,
    "Area_under_ROC": Evaluation.areaUnderROC,
    "Area_under_PRC": Evaluation.areaUnderPRC,
}


def measure(result: FoldResult, training_rows: int) -> dict[str, float]:
    """Return the figures that the kind of class allows."""
    header = result.model.trained_header()
    evaluation = Evaluation(header)
    evaluation.record(result.predictions)
    figures = {
        "Date_time": float(time.strftime("%Y%m%d.%H%M", time.gmtime())),
        TRAINING_SIZE: training_rows,
        TESTING_SIZE: len(result.predictions.rows),
        "Elapsed_Time_training": result.training_seconds,
        "Elapsed_Time_testing": result.testing_seconds,
        "UserCPU_Time_training": result.training_cpu_seconds,
        "UserCPU_Time_testing": result.testing_cpu_seconds,
        "UserCPU_Time_millis_training": result.training_cpu_seconds * 1000,
        "UserCPU_Time_millis_testing": result.testing_cpu_seconds * 1000,
    }
    figures |= {name: method(evaluation) for name, method in _OF_ANY_CLASS.items()}
    if not header.class_attribute.isNominal():
        return figures | {CORRELATION: evaluation.correlationCoefficient()}
    figures |= {name: method(evaluation) for name, method in _OF_NOMINAL_CLASS.items()}
    return figures | {name: method(evaluation, 0) for name, method in _OF_FIRST_LABEL.items()}
