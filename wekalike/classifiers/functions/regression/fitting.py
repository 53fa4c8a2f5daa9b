"""Ridge regression from sums of products, and Weka's ways of dropping columns from it.

With standardised columns Z and class y, the coefficients are β = H·ZᵀWy, where H = (ZᵀWZ + ridge·I)⁻¹.
Dropping column j needs no new inverse. With h the j-th column of H, β loses h·βⱼ/hⱼ and H loses h·hᵀ/hⱼ.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wekalike.runtime.arrays import Floats, Ints

MAX_STRENGTH = 1.5  # Weka takes a larger standardised coefficient as a sign of collinearity.
# Once H has shrunk by this factor, as when a collinear column goes, too few of its digits are left.
_MAX_SHRINKAGE = 1e4
# An error below this share of the class's own sum of squares is rounding, and cannot rank models.
_ROUNDING = 1e-14
_EXACT_FIT = 1e-10  # Below this share, a fit passes through every row.


@dataclass
class RidgeFit:
    """The best coefficients for the columns ``kept``, given the weighted ``products`` of all columns."""

    products: Floats
    target: int  # the column of the class
    ridge: float
    kept: Ints
    inverse: Floats  # H, as kept × kept
    coefficients: Floats  # β; its sizes are the columns' strengths
    fresh_size: float  # the largest entry that H had when it was last computed from the products

    @classmethod
    def of(cls, products: Floats, target: int, ridge: float, kept: Ints) -> RidgeFit:
        """Solve the normal equations, raising ``ridge`` tenfold for as long as they are singular."""
        gram = products[np.ix_(kept, kept)]
        noise = 4 * np.finfo(float).eps * gram.diagonal().max(initial=0)
        while not _is_definite(system := gram + ridge * np.eye(len(kept)), noise):
            ridge = max(10 * ridge, noise)
        # Solving for β beside H keeps the predictions accurate where H is nearly singular.
        solved = np.linalg.solve(system, np.column_stack([np.eye(len(kept)), products[kept, target]]))
        inverse = solved[:, :-1]
        return cls(products, target, ridge, kept, inverse, solved[:, -1], inverse.diagonal().max(initial=0))

    def without(self, place: int) -> RidgeFit:
        """Return the fit that lacks the column at this ``place`` in ``kept``."""
        others = np.delete(np.arange(len(self.kept)), place)
        step = self.inverse[others, place] / self.inverse[place, place]
        inverse = np.delete(np.delete(self.inverse, place, axis=0), place, axis=1)
        inverse -= np.outer(step, self.inverse[place, others])
        kept = self.kept[others]
        if inverse.diagonal().max(initial=0) * _MAX_SHRINKAGE < self.fresh_size:
            return RidgeFit.of(self.products, self.target, self.ridge, kept)
        coefficients = self.coefficients[others] - step * self.coefficients[place]
        return RidgeFit(self.products, self.target, self.ridge, kept, inverse, coefficients, self.fresh_size)

    def coefficients_without(self, places: Ints) -> Floats:
        """Return kept × places: the coefficients that dropping each of these would leave."""
        ratios = self.coefficients[places] / self.inverse.diagonal()[places]
        return self.coefficients[:, None] - self.inverse[:, places] * ratios


def _is_definite(matrix: Floats, noise: float) -> bool:
    try:
        return bool((np.linalg.cholesky(matrix).diagonal() ** 2 > noise).all())
    except np.linalg.LinAlgError:
        return False


def without_collinear(fit: RidgeFit, advance: Callable[[float], None]) -> RidgeFit:
    """Drop the strongest column for as long as it is too strong. ``advance`` is told of each drop."""
    while abs(fit.coefficients).max(initial=0) > MAX_STRENGTH:
        fit = fit.without(int(abs(fit.coefficients).argmax()))
        advance(1)
    return fit


def squared_error(fit: RidgeFit, products: Floats) -> float:
    """Return the residual sum of squares of ``fit``, with the row weights that ``products`` has."""
    columns, residual = np.append(fit.kept, fit.target), np.append(-fit.coefficients, 1)
    error = residual @ products[np.ix_(columns, columns)] @ residual
    return float(max(error, _ROUNDING * products[fit.target, fit.target]))


def selected(
    fit: RidgeFit, unweighted: Floats, rows: int, greedy: bool, advance: Callable[[float], None]
) -> RidgeFit:
    """Drop columns while that lowers Weka's form of Akaike's criterion, (n − k₀)·E/E₀ + 2k.

    E is the unweighted residual sum of squares and k the number of terms; E₀ and k₀ are those of ``fit``.
    A ``greedy`` step tries every column, and any other only the weakest. ``unweighted`` holds the products
    of the ``rows`` rows without their weights.
    """
    first, spare_rows = fit, rows - len(fit.kept) - 1
    first_error = squared_error(first, unweighted)
    if spare_rows <= 0 and first_error <= _EXACT_FIT * unweighted[fit.target, fit.target]:
        return fit  # Many subsets fit so few rows exactly, and only rounding would choose among them.
    gram = unweighted[np.ix_(first.kept, first.kept)]
    slope = gram @ first.coefficients - unweighted[first.kept, first.target]

    # E − E₀ is worked out from the change in β, since E itself is the small difference of large sums.
    excess = 0.0
    while len(fit.kept):
        places = np.arange(len(fit.kept)) if greedy else abs(fit.coefficients).argmin(0, keepdims=True)
        changes = np.repeat(-first.coefficients[:, None], len(places), axis=1)
        changes[first.kept.searchsorted(fit.kept)] += fit.coefficients_without(places)
        excesses = 2 * slope @ changes + (changes * (gram @ changes)).sum(axis=0)
        best = (spare_rows * excesses).argmin()
        if not spare_rows * (excesses[best] - excess) < 2 * first_error:
            break
        fit, excess = fit.without(int(places[best])), excesses[best]
        advance(1)
    return fit
