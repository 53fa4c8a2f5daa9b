"""The standard errors and tests of a least-squares fit to unweighted rows."""

import numpy as np

from wekalike.classifiers.functions.regression.design import Design
from wekalike.classifiers.functions.regression.fitting import RidgeFit, squared_error
from wekalike.classifiers.functions.regression.model import LeastSquaresAnalysis


def analyse(design: Design, fit: RidgeFit) -> LeastSquaresAnalysis:
    """Return the statistics of ``fit``. As in Weka, the covariance s²·(XᵀX)⁻¹ leaves the ridge out."""
    rows, terms = len(design.data), len(fit.kept)
    freedom = rows - terms - 1
    error = np.float64(squared_error(fit, fit.products))
    inverse = RidgeFit.of(fit.products, fit.target, 0.0, fit.kept).inverse
    deviations = design.deviations[fit.kept]
    origin = design.means[fit.kept] / deviations  # how far 0 lies from each column's mean
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = error / freedom if freedom > 0 else np.nan
        total = fit.products[fit.target, fit.target]
        of_slopes = np.sqrt(variance * inverse.diagonal()) / deviations
        of_intercept = np.sqrt(variance * (1 / rows + origin @ inverse @ origin))
        return LeastSquaresAnalysis(
            standard_errors=np.append(of_slopes, of_intercept) * design.deviations[fit.target],
            degrees_of_freedom=freedom,
            r_squared=float(1 - error / total),
            adjusted_r_squared=float(1 - variance * (rows - 1) / total),
            f_statistic=float((total - error) / terms / variance) if terms else np.nan,
        )
