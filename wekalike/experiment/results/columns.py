"""The columns of a result file, under the names of Weka's Experimenter, and what they mean."""

from collections.abc import Iterable

from wekalike.runtime.errors import OptionError, suggestion

DATASET, RUN, FOLD = "Key_Dataset", "Key_Run", "Key_Fold"
SCHEME, OPTIONS, VERSION_ID = "Key_Scheme", "Key_Scheme_options", "Key_Scheme_version_ID"
TRAINING_SIZE, TESTING_SIZE = "Number_of_training_instances", "Number_of_testing_instances"
SUMMARY = "Summary"  # Why a fold failed; otherwise missing.
FAILED = "failed: "
# These columns are there only with a numeric class, a learning curve or named schemes.
CORRELATION, TRAINING_PERCENT, SCHEME_NAME = "Correlation_coefficient", "Key_Training_percent", "Scheme_name"
VALIDATION = "Validation"  # How groups or times divided the rows; there only if any did.

TEXTS = (SUMMARY, SCHEME_NAME, VALIDATION)

# Each column's direction is 1 if larger is better, -1 if smaller is, and 0 if neither.
_OVERALL = {
    "Date_time": 0,
    TRAINING_SIZE: 0,
    TESTING_SIZE: 0,
    "Number_correct": 1,
    "Number_incorrect": -1,
    "Number_unclassified": -1,
    "Percent_correct": 1,
    "Percent_incorrect": -1,
    "Percent_unclassified": -1,
    "Kappa_statistic": 1,
    "Mean_absolute_error": -1,
    "Root_mean_squared_error": -1,
    "Relative_absolute_error": -1,
    "Root_relative_squared_error": -1,
    "SF_prior_entropy": 0,
    "SF_scheme_entropy": -1,
    "SF_entropy_gain": 1,
    "SF_mean_prior_entropy": 0,
    "SF_mean_scheme_entropy": -1,
    "SF_mean_entropy_gain": 1,
    "KB_information": 1,
    "KB_mean_information": 1,
    "KB_relative_information": 1,
}
OF_FIRST_LABEL = {
    "True_positive_rate": 1,
    "Num_true_positives": 1,
    "False_positive_rate": -1,
    "Num_false_positives": -1,
    "True_negative_rate": 1,
    "Num_true_negatives": 1,
    "False_negative_rate": -1,
    "Num_false_negatives": -1,
    "IR_precision": 1,
    "IR_recall": 1,
    "F_measure": 1,
    "Matthews_correlation": 1,
    "Area_under_ROC": 1,
    "Area_under_PRC": 1,
}
_AVERAGED = {
    "Weighted_avg_true_positive_rate": 1,
    "Weighted_avg_false_positive_rate": -1,
    "Weighted_avg_true_negative_rate": 1,
    "Weighted_avg_false_negative_rate": -1,
    "Weighted_avg_IR_precision": 1,
    "Weighted_avg_IR_recall": 1,
    "Weighted_avg_F_measure": 1,
    "Weighted_avg_matthews_correlation": 1,
    "Weighted_avg_area_under_ROC": 1,
    "Weighted_avg_area_under_PRC": 1,
    "Unweighted_macro_avg_F_measure": 1,
    "Unweighted_micro_avg_F_measure": 1,
}
_COSTS = {
    "Elapsed_Time_training": -1,
    "Elapsed_Time_testing": -1,
    "UserCPU_Time_training": -1,
    "UserCPU_Time_testing": -1,
    "UserCPU_Time_millis_training": -1,
    "UserCPU_Time_millis_testing": -1,
    "Serialized_Model_Size": -1,
    "Serialized_Train_Set_Size": 0,
    "Serialized_Test_Set_Size": 0,
}
_REGIONS = {"Coverage_of_Test_Cases_By_Regions": 1, "Size_of_Predicted_Regions": -1}

USUAL_MEASURES = {**_OVERALL, **OF_FIRST_LABEL, **_AVERAGED, **_COSTS, **_REGIONS}
MEASURES = {**USUAL_MEASURES, CORRELATION: 1}


def find_metric(name: str, known: Iterable[str]) -> str:
    """Return a column's name as the file spells it. Case does not matter."""
    by_lower = {column.lower(): column for column in known}
    if name.lower() not in by_lower:
        raise OptionError(
            f"there is no metric {name!r}.{suggestion(name, by_lower.values())} "
            f"The metrics are: {', '.join(by_lower.values())}."
        )
    return by_lower[name.lower()]
