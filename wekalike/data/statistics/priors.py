"""The share of each class, which ZeroR predicts and evaluation measures against."""

import numpy as np

from wekalike.runtime.arrays import Floats


def class_prior(classes: Floats, weights: Floats, labels: int) -> Floats:
    """Return (class weight + 1) / (total weight + labels) over the known classes.

    A numeric class has no labels, and gives its weighted mean.
    """
    known = ~np.isnan(classes)
    if not known.all():
        classes, weights = classes[known], weights[known]
    if not labels:
        return np.array([weights @ classes / weights.sum() if weights.sum() > 0 else 0.0])
    counts = np.bincount(classes.astype(np.intp), weights, labels) + 1.0
    return counts / counts.sum()  # type: ignore[no-any-return]
