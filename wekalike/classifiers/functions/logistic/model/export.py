"""A logistic model in terms of the original attributes, for PMML."""

from collections.abc import Sequence

from wekalike.base.filter import Filter
from wekalike.classifiers.functions.effects import InputEffect, RegressionTerms, original_terms
from wekalike.classifiers.functions.logistic.model.linear_model import LinearModel

__all__ = ["RegressionTerms", "regression_terms"]


def regression_terms(model: LinearModel, filters: Sequence[Filter]) -> RegressionTerms:
    """Return the terms of ``model`` on the attributes that enter the trained ``filters`` before it."""
    effects = [
        InputEffect(attribute, float(model.means[at]), model.theta[model.present, at : at + 1], None)
        for at, attribute in enumerate(model.columns.header.attributes)
    ]
    intercepts = {model.labels[label]: float(model.theta[label, -1]) for label in model.present}
    return original_terms(effects, intercepts, filters, (model.header, model.columns))
