"""The entropies of tables of counts in which values may be missing."""

from typing import NamedTuple

import numpy as np

from wekalike.data.statistics.moments import per_weight
from wekalike.runtime.arrays import Floats
from wekalike.selection.mdl import x_log_x

# An entropy or a gain in nats that is smaller than this comes from rounding.
_ROUNDING = 1e-13


def with_missing_shared(tables: Floats) -> Floats:
    """Return tables whose last row and column, the missing values, are shared among the other cells.

    A value that is missing on one side goes to that side's labels in proportion to their totals. Rows that
    lack both go to the cells in proportion to those. A table stays as it is if one side is never known.
    """
    known = tables[:, :-1, :-1]
    row_totals, column_totals = tables[:, :-1].sum(axis=2), tables[:, :, :-1].sum(axis=1)
    shared = np.zeros_like(tables)
    shared[:, :-1, :-1] = (
        known
        + _shares(row_totals)[:, :, None] * tables[:, -1:, :-1]
        + _shares(column_totals)[:, None, :] * tables[:, :-1, -1:]
        + _shares(known.reshape(len(known), -1)).reshape(known.shape) * tables[:, -1:, -1:]
    )
    is_shared = row_totals.any(axis=1) & column_totals.any(axis=1)
    return np.where(is_shared[:, None, None], shared, tables)


def _shares(weights: Floats) -> Floats:
    """Divide each row by its sum."""
    return per_weight(weights, weights.sum(axis=1, keepdims=True))


class Entropies(NamedTuple):
    """For each table, in bits: H(attribute), H(variable), and the gain, which is their sum less H(both)."""

    attribute: Floats
    variable: Floats
    gain: Floats

    @classmethod
    def of(cls, tables: Floats, missing_is_label: bool) -> "Entropies":
        """Measure the tables that `CodedColumns.against` makes."""
        if not missing_is_label:
            tables = with_missing_shared(tables)
        attribute, variable, both = (
            -x_log_x(_shares(weights)).sum(axis=1)
            for weights in (tables.sum(axis=2), tables.sum(axis=1), tables.reshape(len(tables), -1))
        )
        nats = attribute, variable, attribute + variable - both
        return cls(*(np.where(each < _ROUNDING, 0, each) / np.log(2) for each in nats))

    def symmetrical_uncertainty(self) -> Floats:
        """Return 2·gain / (H(attribute) + H(variable)), which lies between 0 and 1."""
        return per_weight(2 * self.gain, self.attribute + self.variable)
