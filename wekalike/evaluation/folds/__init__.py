"""Which rows train and which test. Folds are row numbers, so that many learners can share them.

By default they are Weka's. Data that carries fold keys, from `with_fold_keys`, gets grouped or rolling folds.
A wrapper that cross-validates its own training data calls `inner_folds`.
"""

from wekalike.evaluation.folds.choosing import (
    folds_of,
    inner_folds,
    method_name,
    refuse_repeated_time_folds,
    split_of,
)
from wekalike.evaluation.folds.keys import with_fold_keys
from wekalike.evaluation.folds.shuffled import Fold, Folds, ShuffledFolds, percentage_split

__all__ = [
    "Fold",
    "Folds",
    "ShuffledFolds",
    "folds_of",
    "inner_folds",
    "method_name",
    "percentage_split",
    "refuse_repeated_time_folds",
    "split_of",
    "with_fold_keys",
]
