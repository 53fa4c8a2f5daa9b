"""The uncertainty of the weights, and of combinations of them.

Near the maximum of the likelihood, the weights θ are normal with the covariance V = H⁻¹, where H is the
Hessian of minus the log-likelihood. With clusters it is the sandwich V = H⁻¹·M·H⁻¹, where M sums g·gᵀ over
the gradient g of each cluster's loss. A contrast c stands for the combination cᵀθ, whose variance is cᵀVc.
"""

import numpy as np

from wekalike.classifiers.functions.logistic.analysis.results import Clusters
from wekalike.classifiers.functions.logistic.model.terms import Terms
from wekalike.optim.curvature.hessian import principal_axes
from wekalike.runtime.arrays import Bools, Floats, Ints


class Covariance:
    """V for a ``hessian`` over scored classes × (columns + 1) weights. Contrasts are rows of that length."""

    def __init__(self, hessian: Floats, clusters: Clusters | None):
        self.axes = principal_axes(hessian)
        root = self.axes.inverse_root
        self._middle = None if clusters is None else root.T @ clusters.meat @ root

    def is_determined(self, contrasts: Floats) -> Bools:
        """Mark the contrasts that stay put along every flat direction. Only those can be estimated."""
        flat, curved = (((contrasts @ axes) ** 2).sum(axis=1) for axes in (self.axes.flat, self.axes.curved))
        return np.asarray(flat <= 1e-10 * (flat + curved))

    def between(self, contrasts: Floats) -> Floats:
        """Return the covariance matrix of some determined contrasts."""
        loadings = contrasts @ self.axes.inverse_root
        return self._through_middle(loadings) @ loadings.T

    def standard_errors(self, contrasts: Floats) -> Floats:
        """Return √(cᵀVc) for each contrast, or NaN where it is not determined."""
        loadings = contrasts @ self.axes.inverse_root
        variances = np.maximum(np.vecdot(self._through_middle(loadings), loadings), 0)
        return np.where(self.is_determined(contrasts), np.sqrt(variances), np.nan)

    def _through_middle(self, loadings: Floats) -> Floats:
        return loadings if self._middle is None else loadings @ self._middle


def term_contrasts(terms: Terms, scored: Ints, reference: int) -> Floats:
    """Return a contrast per compared class and term, over the weights of the ``scored`` labels."""
    of_one_class = terms.combine(np.eye(len(terms.at_origin))).T
    signs = (terms.compared(reference)[:, None] == scored).astype(float) - (scored == reference)
    contrasts: Floats = signs[:, None, :, None] * of_one_class[:, None]  # compared × terms × scored × columns
    return contrasts.reshape(len(signs) * len(of_one_class), -1)
