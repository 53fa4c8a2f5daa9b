"""One fold's figures, under the Experimenter's column names."""

import time

from wekalike.evaluation.evaluation import Evaluation
from wekalike.evaluation.figures.metrics import MEASURES
from wekalike.evaluation.fold_result import FoldResult
from wekalike.experiment.results.columns import MODEL_SIZES, TESTING_SIZE, TRAINING_SIZE


def measure(result: FoldResult, training_rows: int) -> dict[str, float]:
    """Return the figures that the kind of class allows."""
    header = result.model.trained_header()
    evaluation = Evaluation(header)
    evaluation.record(result.predictions)
    figures = {
        "Date_time": float(time.strftime("%Y%m%d.%H%M", time.gmtime())),
        TRAINING_SIZE: training_rows,
        TESTING_SIZE: len(result.predictions.loaded().rows),
        "Elapsed_Time_training": result.training_seconds,
        "Elapsed_Time_testing": result.testing_seconds,
        "UserCPU_Time_training": result.training_cpu_seconds,
        "UserCPU_Time_testing": result.testing_cpu_seconds,
        "UserCPU_Time_millis_training": result.training_cpu_seconds * 1000,
        "UserCPU_Time_millis_testing": result.testing_cpu_seconds * 1000,
    }
    inner = result.model.unwrapped()
    figures |= {name: float(getattr(inner, name)()) for name in MODEL_SIZES if hasattr(inner, name)}
    return figures | {name: each.of(evaluation) for name, each in MEASURES.items() if each.suits(header)}
