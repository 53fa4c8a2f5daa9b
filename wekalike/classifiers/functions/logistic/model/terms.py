"""The model as people read it: a coefficient per term, against a reference class and reference levels.

The model has a weight for every label of a nominal attribute, on a standardised scale. A term is a
linear combination of those weights: a number's effect per unit, or one label's effect less that of the
reference level. Coefficients, standard errors and marks of separation all go through `Terms.combine`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from wekalike.classifiers.functions.date_units import date_unit
from wekalike.classifiers.functions.logistic.model.linear_model import LinearModel
from wekalike.runtime.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    import pandas as pd

# A term counts as separated if it grows at least this fast, as a share of the one that grows fastest.
_SEPARATED_SHARE = 0.01


@dataclass
class Terms:
    """The terms of ``model``, with the intercept last."""

    model: LinearModel
    names: list[str]
    reference_levels: dict[str, str]  # by nominal attribute: its first label with rows
    own: Ints  # the column of each term but the intercept
    against: Ints  # the column of that term's reference level, or -1
    per_unit: Floats  # by column, its change for one unit of its attribute
    at_origin: Floats  # the columns where numbers are 0 and labels at their reference levels, and last 1

    @classmethod
    def of(cls, model: LinearModel) -> Terms:
        """Work out the terms of ``model``."""
        columns, header = model.columns, model.header
        indicators = np.flatnonzero(columns.is_indicator & model.used)
        attributes, firsts = np.unique(columns.source[indicators], return_index=True)
        reference_column = np.full(len(header), -1)
        reference_column[attributes] = indicators[firsts]
        is_reference = np.arange(len(columns.source)) == reference_column[columns.source]
        own = np.flatnonzero(model.used & ~is_reference)

        levels = {}
        for attribute in sorted(set(columns.source[own].tolist())):
            if header.label_counts[attribute]:
                # Two labels have no indicators, but one column that compares the second with the first.
                column = reference_column[attribute]
                label = columns.label[column] if column >= 0 else 0
                levels[header.names[attribute]] = header.attributes[attribute].labels[label]

        names, per_unit = list(columns.header.names), 1 / columns.scale
        for column in np.flatnonzero(header.mask("date")[columns.source]).tolist():
            unit, milliseconds = date_unit(model.deviations[column] * columns.scale[column])
            names[column] += f" (per {unit})"
            per_unit[column] *= milliseconds

        at_origin = np.where(model.used, (is_reference - columns.shift) / columns.scale, model.means)
        return cls(
            model,
            [*(names[column] for column in own), "Intercept"],
            levels,
            own,
            reference_column[columns.source[own]],
            per_unit,
            np.append(at_origin, 1),
        )

    def combine(self, weights: Floats) -> Floats:
        """Turn n × (columns + 1) ``weights`` into n × terms."""
        scaled = weights * np.append(self.per_unit, 0)  # The place -1, for no reference level, holds 0.
        return np.column_stack([scaled[:, self.own] - scaled[:, self.against], weights @ self.at_origin])

    def compared(self, reference: int) -> Ints:
        """Return the classes that get coefficients against the class ``reference``."""
        return self.model.present.compress(self.model.present != reference)

    def coefficients(self, reference: int) -> Floats:
        """Return `compared` classes × terms: the log odds against the class ``reference``."""
        theta = self.model.theta
        return self.combine(theta[self.compared(reference)] - theta[reference])

    def separated(self, reference: int) -> Bools:
        """Mark those `coefficients` that would grow without limit if there were no penalty."""
        model, direction, compared = self.model, self.model.separating_direction, self.compared(reference)
        if direction is None:
            return np.zeros((len(compared), len(self.names)), dtype=bool)
        # Numbers are compared over two standard deviations, which is about as far as labels lie apart.
        is_label = model.header.label_counts[model.columns.source] > 0
        span = np.where(is_label, 1, 2 * model.deviations / self.per_unit)[self.own]
        growth = abs(self.combine(direction[compared] - direction[reference])) * np.append(span, 1)
        return np.asarray(growth > _SEPARATED_SHARE * growth[:, :-1].max(initial=0))

    def table(self, reference: int) -> pd.DataFrame:
        """Return a row per compared class and term, as `LogOddsClassifier.coefficients` describes."""
        import pandas as pd

        return pd.DataFrame(self.table_columns(reference))

    def table_columns(self, reference: int) -> dict[str, Any]:
        """Return the columns of `table`."""
        model, compared = self.model, self.compared(reference)
        attributes = [model.header.names[at] for at in model.columns.source[self.own]]
        levels = [*(self.reference_levels.get(name, "") for name in attributes), ""]
        coefficients = self.coefficients(reference).ravel()
        return {
            "class": [model.labels[label] for label in compared for _ in self.names],
            "term": self.names * len(compared),
            "coefficient": coefficients,
            "odds_ratio": odds_ratios(coefficients),
            "reference_level": levels * len(compared),
            "separated": self.separated(reference).ravel(),
        }


def odds_ratios(coefficients: Floats) -> Floats:
    """Return e to the ``coefficients``, which may be infinite."""
    with np.errstate(over="ignore"):
        return np.exp(coefficients)
