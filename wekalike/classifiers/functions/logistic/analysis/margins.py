"""Average marginal effects: how the mean predicted probability moves with each attribute.

An attribute is changed in every training row, before the filters, so its products, powers and splines follow.
A label is compared with the reference level. A number gets the derivative, by a central difference. The
standard errors come from the delta method: the effect's gradient by the weights is a contrast.
"""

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
from wekalike.runtime.arrays import Floats, Ints
from wekalike.runtime.parallel.threads import row_blocks

_STEP = 1e-4  # half the width of the central difference, in standard deviations
_BLOCK_CELLS = 2_000_000


class _Levels(NamedTuple):
    """The effects ``names`` of setting a ``column`` to each of the ``levels``, against the first."""

    column: int
    names: list[str]
    levels: Floats
    total_weight: float

    def settings(self, cells: Floats, weights: Floats) -> tuple[list[Floats], Floats]:
        """Return the cells for each level, and the factor on each row's probability."""
        return [np.broadcast_to(level, len(cells)) for level in self.levels], weights / self.total_weight


class _Slope(NamedTuple):
    """The one effect of a number, per ``unit``. Rows that lack the number do not count."""

    column: int
    names: list[str]
    deviation: float
    unit: float
    total_weight: float

    def settings(self, cells: Floats, weights: Floats) -> tuple[list[Floats], Floats]:
        """Return the cells a step lower and a step higher, and the factor on each row's probability."""
        is_missing = np.isnan(cells)
        # A small number gets a smaller step, which cannot carry it past 0 and out of a logarithm's reach.
        sizes = np.where(is_missing | (cells == 0), self.deviation, abs(cells))
        steps = _STEP * np.clip(sizes, 1e-6 * self.deviation, self.deviation)
        shares = np.where(is_missing, 0, weights) / self.total_weight
        return [cells - steps, cells + steps], shares * self.unit / (2 * steps)


def marginal_effects(fit: LogisticFit, data: Instances, covariance: Covariance) -> MarginalEffects:
    """Return the effects of the inputs of ``data``, which holds the rows that ``fit`` was trained on."""
    columns = data.header.inputs("numeric", "date", "nominal").tolist()
    changes = [change for column in columns if (change := _change_of(fit, data, column))]
    names = [name for change in changes for name in change.names]
    (labels, width), scored = fit.model.theta.shape, len(fit.likelihood.labels)
    sums = np.zeros((len(names), labels, 1 + scored * width))  # each effect, and then its gradient
    blocks = row_blocks(len(data), max(width, labels * scored), _BLOCK_CELLS)
    with progress.task("Marginal effects", len(blocks) * len(names)) as advance:
        for rows in blocks:
            part = data.take(np.arange(rows.start, rows.stop))
            block, effect = _Block(fit, part), 0
            for change in changes:
                settings, factor = change.settings(part.attributeToDoubleArray(change.column), part.weights)
                reference = block.sums(change.column, settings[0], factor)
                for cells in settings[1:]:
                    sums[effect] += block.sums(change.column, cells, factor) - reference
                    effect += 1
                advance(len(change.names))
    errors = np.reshape([covariance.standard_errors(each[:, 1:]) for each in sums], (len(names), labels))
    return MarginalEffects(names, np.where(np.isnan(errors), np.nan, sums[..., 0]), errors)


def _change_of(fit: LogisticFit, data: Instances, column: int) -> _Levels | _Slope | None:
    """Return how to change an attribute, or None if it does not vary."""
    attribute, cells = data.attribute(column), data.attributeToDoubleArray(column)
    name, weights = attribute.name(), np.where(np.isnan(cells), 0, data.weights)
    values = np.unique(cells[weights > 0])
    if len(values) < 2:
        return None
    chosen = fit.term_design.levels.get(name) if fit.term_design else None
    if attribute.isNominal() or chosen is not None:
        levels = values if chosen is None else chosen
        names = [f"{name}={level_text(attribute, level)}" for level in levels[1:].tolist()]
        return _Levels(column, names, levels.astype(float), float(data.weights.sum()))
    deviation, unit = float(np.nanstd(cells)), 1.0
    if attribute.isDate():
        unit_name, unit = date_unit(deviation)
        name += f" (per {unit_name})"
    return _Slope(column, [name], deviation, unit, float(weights.sum()))


class _Block:
    """Some rows, with their inputs x and their scores. A change works out only the inputs that it moves."""

    def __init__(self, fit: LogisticFit, data: Instances):
        self._fit, self._data, theta = fit, data, fit.model.theta
        with trust.collecting():
            self._filtered = fit.filtered(data).store.dense()
        inputs = fit.model.inputs(self._filtered)
        self._scores = theta[:, :-1] @ inputs.T + theta[:, -1:]
        self._inputs = np.vstack([inputs.T, np.ones(len(inputs))])  # (columns + 1) × rows

    def sums(self, column: int, cells: Floats, factor: Floats) -> Floats:
        """With these ``cells`` in ``column``, return Σ factor·p by label, beside its gradient by the weights.

        The derivative of p[k] by the weights of class j is p[k]·([k = j] − p[j])·x. The sums are NaN if the
        filters object to the cells, as sqrt(x) does just below 0.
        """
        theta, scored = self._fit.model.theta, self._fit.likelihood.labels
        with trust.collecting() as concerns:
            moved, inputs = self._moved_inputs(column, cells)
        shifts = inputs.T - self._inputs[moved]
        chances = softmax(self._scores + theta[:, moved] @ shifts)
        slopes = chances[:, None] * (np.eye(len(theta))[:, scored, None] - chances[scored]) * factor
        slopes = slopes.reshape(-1, len(factor))
        gradients = slopes @ self._inputs.T
        gradients[:, moved] += slopes @ shifts.T
        sums = np.column_stack([chances @ factor, gradients.reshape(len(theta), -1)])
        return sums * np.nan if concerns else sums

    def _moved_inputs(self, column: int, cells: Floats) -> tuple[Ints, Floats]:
        """Return the positions of the inputs that may change with ``cells``, and their new values."""
        if not self._fit.separate_filters:
            return self._fit.model.inputs_from(np.array([column]), cells[:, None])
        changed = self._fit.filtered(self._data.with_cells(self._data.header, {column: cells})).store.dense()
        # The bits are compared, so that a gap equals a gap.
        attributes = np.flatnonzero((changed.view(np.int64) != self._filtered.view(np.int64)).any(axis=0))
        return self._fit.model.inputs_from(attributes, changed[:, attributes])
