"""The fitted model that all the logistic learners share."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from wekalike.base.storable import storable
from wekalike.classifiers.functions.logistic.layout import Layout
from wekalike.data.attribute import Attribute
from wekalike.data.header import Header
from wekalike.data.instance import Instance
from wekalike.data.storage import Store
from wekalike.filters.column_map import ColumnMap
from wekalike.optim.losses import softmax
from wekalike.optim.matrix import Scaling
from wekalike.runtime.arrays import Bools, Floats, Ints
from wekalike.runtime.errors import DataError, OptionError, suggestion
from wekalike.runtime.threads import map_threads

if TYPE_CHECKING:
    import pandas as pd

# An attribute, the value that replaces a missing one, and its (label or None, column of the weights) pairs.
Input: TypeAlias = tuple[Attribute, float, list[tuple[str | None, int]]]
RegressionTerms: TypeAlias = tuple[list[Input], dict[str, Floats]]


@storable("linear-model")
@dataclass
class LinearModel:
    """A score per declared label, linear in the filtered columns. Probabilities are the scores' softmax.

    ``weights`` is labels × columns, on the filtered scale. A label with no training rows has the
    intercept −∞. The ``reference`` label's score is always 0; it is -1 if no label is singled out.
    """

    header: Header
    columns: ColumnMap
    weights: Floats
    intercepts: Floats
    reference: int
    means: Floats  # of the filtered training columns
    used: Bools  # False for the indicator of a label that no training row has
    imputed: Ints  # the attributes that had missing values in training

    @property
    def labels(self) -> tuple[str, ...]:
        """The declared class labels."""
        return self.header.class_attribute.labels

    @cached_property
    def present(self) -> Ints:
        """The labels that had training rows."""
        return np.flatnonzero(self.intercepts > -np.inf)

    def scores(self, store: Store) -> Floats:
        """Return labels × rows scores."""
        layout = Layout.choose(self.columns, store.shape[0], store)
        theta = layout.scaling.fold(layout.arranged(np.column_stack([self.weights, self.intercepts])))

        def block(rows: slice) -> Floats:
            with np.errstate(invalid="ignore", over="ignore"):
                return layout.matrix(store.block(rows)).times(theta[:, :-1])

        sums = np.concatenate(map_threads(block, layout.blocks(store, len(theta))), axis=1)
        if not np.isfinite(sums).all():
            raise self._not_finite(store.row(int(np.isfinite(sums).all(axis=0).argmin())))
        return sums + theta[:, -1:]

    def probabilities(self, store: Store) -> Floats:
        """Return rows × labels probabilities."""
        return softmax(self.scores(store)).T

    def row_probabilities(self, row: Floats) -> Floats:
        """Return one row's probabilities."""
        inputs = self.columns.cells(row)
        if np.count_nonzero(np.isinf(inputs)):
            raise self._not_finite(row)
        return softmax(self.weights.dot(inputs) + self.intercepts)

    def _not_finite(self, row: Floats) -> DataError:
        worst = self.columns.source[np.nan_to_num(abs(row[self.columns.source])).argmax()]
        return DataError(
            f"cannot score a row in which {self.header.names[worst]!r} is {row[worst]:g}. "
            "Replace that value, or make it missing."
        )

    @cached_property
    def raw(self) -> Floats:
        """The weights in the data's own units, as labels × columns, with the intercepts last."""
        scaling = Scaling(self.columns.shift, self.columns.scale)
        return scaling.fold(np.column_stack([self.weights, self.intercepts]))

    @property
    def scored_labels(self) -> list[int]:
        """The labels that have coefficients of their own."""
        return [label for label in self.present.tolist() if label != self.reference]

    def coefficients(self) -> pd.DataFrame:
        """Return a row per scored class and term, in the data's own units."""
        import pandas as pd

        terms, values = [*self.columns.header.names, "Intercept"], self.raw[self.scored_labels].ravel()
        classes = [self.labels[label] for label in self.scored_labels for _ in terms]
        table = {"class": classes, "term": terms * len(self.scored_labels), "coefficient": values}
        return pd.DataFrame({**table, "odds_ratio": odds_ratios(values)})

    def regression_terms(self) -> RegressionTerms:
        """Return each attribute that the model reads, and each present label's `raw` weights."""
        columns, inputs = self.columns, []
        for outputs in np.split(np.arange(len(columns.source)), np.flatnonzero(np.diff(columns.source)) + 1):
            if not len(outputs):
                continue
            attribute, fill = self.header.attributes[columns.source[outputs[0]]], columns.fill[outputs]
            # An indicator stands for its label; the one column of two labels stands for the second.
            values = attribute.labels[-len(outputs) :] if attribute.isNominal() else (None,)
            terms = list(zip(values, outputs.tolist(), strict=False))
            if attribute.numValues() or not attribute.isNominal():
                inputs.append((attribute, float(fill.argmax() if len(fill) > 1 else fill[0]), terms))
        return inputs, {self.labels[label]: self.raw[label] for label in self.present}

    def explain(self, instance: Instance, label: int) -> pd.DataFrame:
        """Split a label's lead over the others' mean score into a baseline and a share per attribute."""
        import pandas as pd

        if label not in self.present:
            raise OptionError(f"no training row had the class {self.labels[label]!r}, so it has no score")
        contrast = np.full(len(self.present), -1 / max(len(self.present) - 1, 1))
        contrast[self.present == label] = 1
        weights = contrast @ self.weights[self.present]
        effects = weights * (self.columns.cells(instance.toDoubleArray()) - self.means)
        shares = np.bincount(self.columns.source, effects, len(self.header))
        inputs = self.header.inputs()
        inputs = inputs[np.argsort(-abs(shares[inputs]), kind="stable")]
        baseline = weights @ self.means + contrast @ self.intercepts[self.present]
        return pd.DataFrame(
            {
                "attribute": ["(baseline)", *(self.header.names[at] for at in inputs)],
                "value": ["", *(instance.stringValue(at) for at in inputs.tolist())],
                "contribution": np.append(baseline, shares[inputs]),
            }
        )


def label_position(header: Header, label: str) -> int:
    """Return the position of a class label, or raise an `OptionError`."""
    target = header.class_attribute
    if target.indexOfValue(label) < 0:
        raise OptionError(
            f"{label!r} is not a label of {target.name()!r}.{suggestion(str(label), target.labels)}"
        )
    return target.indexOfValue(label)


def odds_ratios(coefficients: Floats) -> Floats:
    """Return e to the coefficients, which may be infinite."""
    with np.errstate(over="ignore"):
        return np.exp(coefficients)
