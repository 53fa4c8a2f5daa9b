"""Checking what a classifier returns. ``scheme`` is its name, for the message."""

import math
from typing import Any

import numpy as np

from wekalike.data.attribute import Attribute
from wekalike.runtime.arrays import Floats
from wekalike.runtime.errors import SchemeError


def normalized(scores: Floats) -> Floats:
    """Scale each row of rows × labels to add up to 1. A row of zeros, which is no prediction, stays."""
    totals = scores.cumsum(axis=1)[:, -1:]  # In order, as Weka adds, so that ties fall the same way.
    return np.asarray(np.divide(scores, totals, out=np.zeros(scores.shape), where=totals > 0))


def certain_distribution(scheme: str, prediction: Any, target: Attribute) -> Floats:
    """Return the distribution of a learner that, as Weka allows, only names a class."""
    is_number = isinstance(prediction, int | float | np.number)
    if is_number and not target.isNominal():
        return np.array([prediction], dtype=float)
    if not (is_number and (math.isnan(prediction) or prediction in range(target.numValues()))):
        raise SchemeError(
            f"{scheme}.classifyInstance returned {prediction!r:.80}, not a label's position "
            f"(0 to {target.numValues() - 1}) or NaN"
        )
    return np.equal(np.arange(target.numValues()), prediction).astype(float)  # type: ignore[no-any-return]


def checked_distributions(scheme: str, result: Any, target: Attribute, rows: tuple[int, ...]) -> Floats:
    """Return a classifier's result as an array, or name the classifier and what is wrong with it."""
    shape = (*rows, target.numValues() if target.isNominal() else 1)
    try:
        distributions = np.asarray(result, dtype=np.float64)
    except (TypeError, ValueError):
        raise SchemeError(f"{scheme} returned {result!r:.80}, not an array of probabilities") from None
    if distributions.shape != shape:
        raise SchemeError(
            f"{scheme} returned a distribution of shape {distributions.shape}, but the class "
            f"{target.name()!r} needs shape {shape}: one probability for each declared label"
        )
    if target.isNominal() and distributions.size:
        totals = distributions @ np.ones(shape[-1])
        if not (distributions.min() >= 0 and (totals * abs(totals - 1)).max() < 1e-5):
            table, sums = np.atleast_2d(distributions), np.atleast_1d(totals)
            row = table[((table >= 0).all(axis=1) & (sums * abs(sums - 1) < 1e-5)).argmin()]
            fault = "a negative value" if row.min() < 0 else f"a sum of {row.sum():g}"
            fault = "NaN" if np.isnan(row).any() else fault
            raise SchemeError(
                f"{scheme} returned a distribution with {fault}: {row}. Probabilities must be "
                "0 or more and add up to 1, or all be 0 for no prediction."
            )
    return distributions
