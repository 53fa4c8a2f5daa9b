"""Training, testing, saving and predicting, as the command line does them but without flags.

>>> from wekalike import workflow
>>> result = workflow.train("NaiveBayes", "datasets/iris.arff", workflow.CrossValidation(folds=10))
>>> result.evaluation.pctCorrect()
96.0
>>> result.command()
'wekalike NaiveBayes -t datasets/iris.arff'
"""

from wekalike.workflow.job import Job, evaluate, train
from wekalike.workflow.methods import CrossValidation, PercentageSplit, SuppliedTestSet
from wekalike.workflow.predictions import predict
from wekalike.workflow.result import Result, Test
from wekalike.workflow.source import Source
from wekalike.workflow.thresholds import Thresholds

__all__ = [
    "CrossValidation",
    "Job",
    "PercentageSplit",
    "Result",
    "Source",
    "SuppliedTestSet",
    "Test",
    "Thresholds",
    "evaluate",
    "predict",
    "train",
]
