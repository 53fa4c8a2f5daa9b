"""Significance tests on arrays of scores."""

import math
from typing import NamedTuple

import numpy as np

from wekalike.runtime.arrays import Floats

# Scores that agree to this many digits differ by rounding alone, and count as equal.
_DIGITS = 11
# Wilcoxon's test is exact up to this many pairs.
_MOST_EXACT = 300


class Friedman(NamedTuple):
    """Friedman's test of whether the schemes' ranks differ at all."""

    statistic: float
    degrees_of_freedom: int
    p: float


def differences(scores: Floats, base: Floats) -> Floats:
    """Return ``scores - base``, rounded so that equal differences are exactly equal."""
    size = max(abs(scores).max(initial=0), abs(base).max(initial=0))
    if not 0 < size < math.inf:
        return scores - base
    unit = 10.0 ** (math.floor(math.log10(size)) - _DIGITS)
    return np.round((scores - base) / unit) * unit


def corrected_t_test(gaps: Floats, test_to_train: float) -> float:
    """Return the two-sided p of Nadeau and Bengio's corrected resampled t-test; NaN below two pairs.

    t = mean / √((1/n + ``test_to_train``) · sample variance), with n − 1 degrees of freedom.
    """
    count = len(gaps)
    if count < 2 or not np.isfinite(gaps).all():
        return math.nan
    if gaps.min() == gaps.max():
        return float(gaps[0] == 0)
    from scipy.special import stdtr

    t = gaps.mean() / math.sqrt((1 / count + test_to_train) * gaps.var(ddof=1))
    return float(2 * stdtr(count - 1, -abs(t)))


def ranks(values: Floats) -> Floats:
    """Rank from 1 for the smallest. Ties share the mean of their places."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - (sizes - 1) / 2)[groups]  # type: ignore[no-any-return]


def friedman(table: Floats) -> Friedman:
    """Test a table of ranks, data sets × schemes, with the correction for ties."""
    from scipy.special import chdtrc

    freedom = table.shape[1] - 1
    centred = table - table.mean()
    spread = float((centred**2).sum())
    statistic = freedom * float((centred.sum(axis=0) ** 2).sum()) / spread if spread else 0.0
    return Friedman(statistic, freedom, float(chdtrc(freedom, statistic)))


def wilcoxon(gaps: Floats) -> float:
    """Return the two-sided p of Wilcoxon's signed-rank test. Zeros are left out."""
    gaps = gaps[gaps != 0]
    doubled = (2 * ranks(abs(gaps))).astype(np.intp)
    lesser = int(min(doubled[gaps > 0].sum(), doubled[gaps < 0].sum()))
    if len(gaps) > _MOST_EXACT:
        return math.erfc((doubled.sum() / 2 - lesser) / math.sqrt((doubled**2).sum() / 2))
    chances = np.zeros(lesser + 1)  # of each sum of the positive ranks, when signs fall at random
    chances[0] = 1
    for rank in doubled.tolist():
        chances[rank:] += chances[:-rank].copy()
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def holm(p: Floats) -> Floats:
    """Adjust p values for their number, by Holm's step-down method."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
