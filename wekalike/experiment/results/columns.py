"""The columns of a result file, under the names of Weka's Experimenter, and what they mean."""

from collections.abc import Mapping

from wekalike.evaluation.figures import metrics

DATASET, RUN, FOLD = "Key_Dataset", "Key_Run", "Key_Fold"
SCHEME, OPTIONS, VERSION_ID = "Key_Scheme", "Key_Scheme_options", "Key_Scheme_version_ID"
TRAINING_SIZE, TESTING_SIZE = "Number_of_training_instances", "Number_of_testing_instances"
SUMMARY = "Summary"  # Why a fold failed; otherwise missing.
FAILED = "failed: "
# These columns are there only with a numeric class, a learning curve or named schemes.
CORRELATION, TRAINING_PERCENT, SCHEME_NAME = metrics.CORRELATION, "Key_Training_percent", "Scheme_name"
VALIDATION = "Validation"  # How groups or times divided the rows; there only if any did.
CHOICES = "Tuned_options"  # What tuning chose inside the fold; there only if a scheme is tuned.
# Warnings, one to a line: those from a scheme's folds, and those about the data set itself. They are in the
# scheme's first row for that data set, and each column is there only if it holds any.
WARNINGS, DATA_WARNINGS = "Warnings", "Data_warnings"

FREE_TEXTS = (SUMMARY, WARNINGS, DATA_WARNINGS)
TEXTS = (*FREE_TEXTS, SCHEME_NAME, VALIDATION, CHOICES)


def _directions(measures: Mapping[str, metrics.Measure]) -> dict[str, int]:
    return {name: measure.direction for name, measure in measures.items()}


# Each column's direction is 1 if larger is better, -1 if smaller is, and 0 if neither.
_OVERALL = {"Date_time": 0, TRAINING_SIZE: 0, TESTING_SIZE: 0, **_directions(metrics.OVERALL)}
OF_FIRST_LABEL = _directions(metrics.OF_ONE_LABEL)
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

USUAL_MEASURES = {
    **_OVERALL,
    **OF_FIRST_LABEL,
    **_directions(metrics.AVERAGED),
    **_COSTS,
    **_directions(metrics.REGIONS),
}
# Each is the name of a method of some classifiers, and is a column only if a scheme has that method.
MODEL_SIZES = {"measureTreeSize": -1, "measureNumLeaves": -1, "measureNumRules": -1}
MEASURES = {**USUAL_MEASURES, CORRELATION: 1, **MODEL_SIZES}
