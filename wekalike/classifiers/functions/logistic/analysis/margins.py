"""Average marginal effects: how the mean predicted probability moves with each attribute.

An attribute is changed in every training row, before the filters, so its products, powers and splines follow.
A label is compared with the reference level. A number gets the derivative, by a central difference. The
standard errors come from the delta method: the effect's gradient by the weights is a contrast.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wekalike.classifiers.functions.date_units import date_unit
from wekalike.classifiers.functions.logistic.analysis.covariance import Covariance
from wekalike.classifiers.functions.logistic.analysis.results import MarginalEffects
from wekalike.classifiers.functions.logistic.model.fit import LogisticFit
from wekalike.data.instances import Instances
from wekalike.filters.terms.design import level_text
from wekalike.optim.losses import softmax
from wekalike.runtime import progress, trust
from wekalike.runtime.arrays import Floats
from wekalike.runtime.parallel.threads import row_blocks

_STEP = 1e-4  # half the width of the central difference, in standard deviations


class _Change(NamedTuple):
    """The effect ``name`` is the change in probability from ``low`` to ``high`` cells, times ``factor``."""

    name: str
    low: Floats
    high: Floats
    factor: Floats  # by row, with its share of the weight multiplied in


def marginal_effects(fit: LogisticFit, data: Instances, covariance: Covariance) -> MarginalEffects:
    """Return the effects of the inputs of ``data``, which holds the rows that ``fit`` was trained on."""
    names, effects, errors = [], [], []
    with progress.task("Marginal effects") as advance:
        for column in data.header.inputs("numeric", "date", "nominal").tolist():
            for change in _changes(fit, data, column):
                with trust.collecting() as concerns:
                    low, high = (_sums(fit, data, column, cells, change.factor) for cells in change[1:3])
                error = covariance.standard_errors(high[1] - low[1])
                # A derivative may not exist, as for sqrt(x) at 0.
                is_known = ~np.isnan(error) & (not concerns)
                names.append(change.name)
                effects.append(np.where(is_known, high[0] - low[0], np.nan))
                errors.append(np.where(is_known, error, np.nan))
                advance(1)
    shape = len(names), len(fit.model.labels)
    return MarginalEffects(names, np.reshape(effects, shape), np.reshape(errors, shape))


def _changes(fit: LogisticFit, data: Instances, column: int) -> Iterator[_Change]:
    """Yield a change for each label but the reference level, or one for a number that varies."""
    attribute, cells = data.attribute(column), data.attributeToDoubleArray(column)
    name, weights = attribute.name(), np.where(np.isnan(cells), 0, data.weights)
    values = np.unique(cells[weights > 0])
    if len(values) < 2:
        return
    chosen = fit.term_design.levels.get(name) if fit.term_design else None
    if attribute.isNominal() or chosen is not None:
        reference, *others = (values if chosen is None else chosen).tolist()
        for level in others:
            low, high = np.full(len(data), reference), np.full(len(data), level)
            yield _Change(
                f"{name}={level_text(attribute, level)}", low, high, data.weights / data.weights.sum()
            )
        return
    deviation, unit = float(np.nanstd(cells)), 1.0
    if attribute.isDate():
        unit_name, unit = date_unit(deviation)
        name += f" (per {unit_name})"
    # A small number gets a smaller step, which cannot carry it past 0 and out of a logarithm's reach.
    sizes = np.where(np.isnan(cells) | (cells == 0), deviation, abs(cells))
    steps = _STEP * np.clip(sizes, 1e-6 * deviation, deviation)
    yield _Change(name, cells - steps, cells + steps, weights / weights.sum() * unit / (2 * steps))


def _sums(
    fit: LogisticFit, data: Instances, column: int, cells: Floats, factor: Floats
) -> tuple[Floats, Floats]:
    """With these ``cells`` in ``column``, return Σ factor·p by label, and its gradient by the weights.

    The derivative of p[k] by the weights of class j is p[k]·([k = j] − p[j])·x.
    """
    model, scored = fit.model, fit.likelihood.labels
    labels, width = model.theta.shape
    totals, gradients = np.zeros(labels), np.zeros((labels, len(scored), width))
    for rows in row_blocks(len(data), max(width, labels * len(scored))):
        changed = data.take(np.arange(len(data))[rows]).with_cells(data.header, {column: cells[rows]})
        inputs = model.inputs(fit.filtered(changed).store.dense())
        inputs = np.column_stack([inputs, np.ones(len(inputs))])
        chances = softmax(model.theta[:, :-1] @ inputs[:, :-1].T + model.theta[:, -1:])
        slopes = chances[:, None] * (np.eye(labels)[:, scored, None] - chances[scored])
        totals += chances @ factor[rows]
        gradients += slopes * factor[rows] @ inputs
    return totals, gradients.reshape(labels, -1)
